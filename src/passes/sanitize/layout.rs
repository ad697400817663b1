//! Where things stand in a report buffer, for the pass, the host and the layer. Offsets are in bytes.
//!
//! A report buffer is the checks' own memory, apart from the log, and starts as zeros. It is never stored.

/// The bytes of records that have been reserved. It may pass their room.
pub const RESERVED: u32 = 0;
/// Inside a program: twice the number of tickets that workgroups have drawn, and whether an event found no room.
pub const TICKET: u32 = 4;
pub const LOST_EVENTS: u32 = 8;
/// How many invocations have ended, where they count that.
pub const ENDS: u32 = 16;

/// The host sets these for a run: the first workgroup of the batch, and the bytes that each has.
pub const FIRST_GROUP: u32 = 64;
pub const GROUP_BYTES: u32 = 68;
/// Three words: the workgroups of the whole dispatch, or the pixels of the target.
pub const GROUPS: u32 = 72;
/// Inside a program: the first row of the list of buffers, above the bits of its length.
pub const LISTED: u32 = 128;
pub const LIST_LENGTH_BITS: u32 = 15;
/// Takes the events of an invocation that has no stream.
pub const NOWHERE: u32 = 512;

/// For each invocation of a workgroup: where its stream starts and ends, among the workgroup's bytes.
pub const LANES: u32 = 1024;
pub const LANE_BYTES: u32 = 8;

pub const MOST_SITES: u32 = 1 << 17;
/// A bit for each site that has no report of its own, set if it may have been at fault.
pub const SUSPECTS: u32 = 64 << 10;

/// For each site: its count in 64 bits, and the rank of its lowest invocation, which is the highest.
pub const SITES: u32 = 128 << 10;
pub const SITE_BYTES: u32 = 16;
pub const COUNT: u32 = 0;
pub const RANK: u32 = 8;
/// Inside a program: the same for its first command. Invocations are then ranked in [`RANKS`].
pub const COMMAND_RANK: u32 = 12;

/// Each is a head, the command, the stage's code, x, y, z and the values. One is added when a site's rank rises.
pub const RECORDS: u32 = SITES + MOST_SITES * SITE_BYTES;
pub const RECORD_ROOM: u32 = 2 << 20;
/// A head is the site, with the record's length in words above it.
pub const LENGTH_SHIFT: u32 = 20;

/// The bits for the bad values of an invocation. The last is for all the sites that find no other.
pub const ORIGIN_COUNT: u32 = 29;
/// The values of a site that waits for a sink start with that sink's number, and above it the number of its bit.
pub const ORIGIN_SHIFT: u32 = 24;

pub const REPORTS_END: u32 = RECORDS + RECORD_ROOM;

/// The buffers that references may point at, by address. Each has the two words of an address a little
/// before it, from which on a reference is taken to be its own; its size; and how far before it that is.
pub const BUFFERS: u32 = REPORTS_END;
pub const BUFFER_BYTES: u32 = 16;
pub const MOST_BUFFERS: u32 = 1 << 17;

/// A stream is events up to a zero. Those that do not fit land at its end, where there is room for one.
///
/// An event is one pair of words, or two. A pair takes one store, and each store that is added takes
/// lavapipe milliseconds to compile.
pub const STREAMS: u32 = BUFFERS + MOST_BUFFERS * BUFFER_BYTES;
pub const LONGEST_EVENT_WORDS: u32 = 4;

/// A program has no streams. It has a rank for each site in each command, placed by a hash of the two, since a
/// command may fault before an earlier one does.
pub const RANKS: u32 = STREAMS;
pub const RANK_COUNT: u32 = 1 << 18;
#[cfg_attr(not(has_layer), allow(dead_code, reason = "only `exec` makes such a buffer"))]
pub const END_IN_A_PROGRAM: u32 = RANKS + RANK_COUNT * size_of::<u32>() as u32;

/// A bit for each vertex, as in a log's control block. A draw of vertices has no streams.
pub const CLAIMS: u32 = STREAMS;

/// The heads of the events that every shader may have. A catalog's own follow them.
/// In a stream, this one has the offset at which it would have stood, had all fitted.
pub const END: u32 = 1;
/// With the subgroup's id.
pub const SUBGROUP_BARRIER: u32 = 2;
/// Only in a ring: with the command, the module's number, the workgroup's size, and its first invocation's id.
pub const START: u32 = 3;
pub const FIRST_EVENT: u32 = 4;

/// The offset of an access that was left out, or whose value was thrown away.
pub const NO_OFFSET: u32 = u32::MAX;

/// The index of the word at an offset.
pub const fn index_of(offset: u32) -> usize {
    offset as usize / size_of::<u32>()
}

/// A record's site, and its length in words.
pub fn split_head(head: u32) -> (u32, u32) {
    (head % (1 << LENGTH_SHIFT), head >> LENGTH_SHIFT)
}
