//! Where things stand in a log. The lowering and the decoder both take their offsets from here.
//!
//! ```text
//! header    size, aborted
//! records   format id, arguments
//! seal      only in a saved log
//! trailer   abort record, dropped count, dropped bytes, marker
//! ```
//!
//! A log's capacity is its header and the room for records. The trailer is the end of the buffer,
//! and a buffer too small to hold one goes without.

use std::ops::Range;

use super::catalog::FormatTable;
use super::seal;
use crate::diagnostic::{ensure, error};
use crate::format::Registry;
use crate::{Result, limits};

pub const WORD_BYTES: u32 = 4;

pub const SIZE: u32 = 0;
pub const ABORTED: u32 = 4;
pub const HEADER_BYTES: u32 = 8;

/// Offsets from the trailer's start. The abort record has room for any record and its tag.
pub const ABORT_RECORD: u32 = 0;
pub const DROPPED_COUNT: u32 = limits::RECORD_BYTES + 12;
pub const DROPPED_BYTES: u32 = DROPPED_COUNT + 8;
pub const MARKER: u32 = DROPPED_BYTES + 8;
pub const TRAILER_BYTES: u32 = MARKER + 4;

/// Ends a trailer; its last byte is the layout's version. The shader writes it too whenever it
/// uses the trailer, so a host need only zero the buffer and set `size`.
pub const MARKER_VALUE: u32 = u32::from_le_bytes(*b"vkp\x01");

/// Ends the trailer of a log that has a seal.
pub const SEALED_MARKER_VALUE: u32 = u32::from_le_bytes(*b"vkp\x02");

pub const SMALLEST_WITH_TRAILER: u32 = HEADER_BYTES + TRAILER_BYTES;

/// The size of a buffer that holds `capacity` bytes of header and records, and the trailer.
pub fn size_for_capacity(capacity: u32) -> u64 {
    u64::from(capacity.max(HEADER_BYTES) & !3) + u64::from(TRAILER_BYTES)
}

pub fn check_size(size: u64) -> Result<()> {
    ensure!(size >= HEADER_BYTES.into(), Usage, "a log of {size} bytes has no room for its 8-byte header");
    ensure!(
        size <= limits::LOG_BYTES + u64::from(TRAILER_BYTES),
        Limit,
        "a log of {size} bytes is past the limit of 2 GiB"
    );
    Ok(())
}

/// Empties a log. Call it before each dispatch, on the whole buffer.
pub fn reset(log: &mut [u8]) {
    log.fill(0);
    prepare_zeroed(log);
}

/// As [`reset`], for memory known to be zero: it touches only the first and last words.
pub fn prepare_zeroed(log: &mut [u8]) {
    let length = log.len() & !3;
    if length >= HEADER_BYTES as usize {
        set_word(log, SIZE as usize, HEADER_BYTES);
    }
    if length >= SMALLEST_WITH_TRAILER as usize {
        set_word(log, length - 4, MARKER_VALUE);
    }
}

/// As [`reset`], for a log that has a trailer: it leaves the room that no record took.
#[cfg(feature = "gpu")]
pub fn reset_used(log: &mut [u8]) {
    let (used, trailer) = (word(log, SIZE as usize) as usize, log.len() - TRAILER_BYTES as usize);
    log[..used.min(trailer)].fill(0);
    log[trailer..].fill(0);
    prepare_zeroed(log);
}

/// A copy of a log that has a trailer, less the room that no record took.
#[cfg(feature = "gpu")]
pub fn without_unused_room(log: &[u8]) -> Vec<u8> {
    let (body, trailer) = log.split_at(log.len() - TRAILER_BYTES as usize);
    let size = word(log, SIZE as usize).max(HEADER_BYTES) as usize;
    [body.get(..size & !3).unwrap_or(body), trailer].concat()
}

/// A copy of words that a device may be writing. They are read in order, and an id is written after its
/// arguments, so no record is torn by the copy.
#[cfg(feature = "gpu")]
pub fn copy_live(words: &[std::sync::atomic::AtomicU32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.load(std::sync::atomic::Ordering::Acquire).to_le_bytes()).collect()
}

/// The word at `offset`, or 0 past the end.
#[inline]
pub fn word(bytes: &[u8], offset: usize) -> u32 {
    bytes.get(offset..).and_then(<[u8]>::first_chunk).map_or(0, |word| u32::from_le_bytes(*word))
}

pub fn set_word(bytes: &mut [u8], offset: usize, value: u32) {
    bytes[offset..offset + 4].copy_from_slice(&value.to_le_bytes());
}

/// A counter of the trailer.
pub fn counter(trailer: &[u8], offset: u32) -> u64 {
    u64::from(word(trailer, offset as usize)) | u64::from(word(trailer, offset as usize + 4)) << 32
}

/// A log's bytes, with a sound header.
pub struct Parts<'a> {
    /// The header, and the room for records.
    pub body: &'a [u8],
    pub trailer: Option<&'a [u8]>,
    /// Where what may be a trailer starts, or else the log's length.
    marked_from: usize,
    /// The header's words.
    pub size: u32,
    pub aborted: u32,
}

impl<'a> Parts<'a> {
    pub fn of(log: &'a [u8], formats: &Registry) -> Result<Self> {
        let length = log.len();
        ensure!(length >= HEADER_BYTES as usize, Malformed, "the log ends at offset {length}, in its header");
        check_size(length as u64)?;
        let marked =
            find_marked(log).filter(|marked| !formats.from_mesa && !is_among_records(log, marked, formats));
        let trailer = marked.clone().filter(|marked| is_trailer(log, marked.clone()));
        let body_end = trailer.clone().map_or(Ok(length), |trailer| end_of_body(log, trailer, formats))?;
        let size = word(log, SIZE as usize);
        ensure!(size >= HEADER_BYTES, Malformed, "the log's size, at offset 0, is {size}; it starts at 8");
        Ok(Self {
            body: &log[..body_end],
            trailer: trailer.map(|trailer| &log[trailer]),
            marked_from: marked.map_or(length, |marked| marked.start),
            size,
            aborted: word(log, ABORTED as usize),
        })
    }

    /// The header, and the room that shaders have taken so far.
    pub fn reserved(&self) -> &'a [u8] {
        self.body.get(..self.size as usize).unwrap_or(self.body)
    }

    /// As [`Self::reserved`], for a log that is being written. Between its overflow and the count of
    /// that first drop, its trailer passes for records.
    pub fn surely_reserved(&self) -> &'a [u8] {
        let reserved = self.reserved();
        reserved.get(..self.marked_from).unwrap_or(reserved)
    }
}

/// What ends in a trailer's marker, of any version. Zeros after it are passed over.
fn find_marked(log: &[u8]) -> Option<Range<usize>> {
    let end = log.iter().rposition(|&byte| byte != 0)? + 1;
    if end < SMALLEST_WITH_TRAILER as usize || !end.is_multiple_of(WORD_BYTES as usize) {
        return None;
    }
    let [name @ .., _] = word(log, end - WORD_BYTES as usize).to_le_bytes();
    let [own_name @ .., _] = MARKER_VALUE.to_le_bytes();
    (name == own_name).then_some(end - TRAILER_BYTES as usize..end)
}

/// Whether the marker is only an argument. Records stop at a zero before a real trailer's counters.
fn is_among_records(log: &[u8], marked: &Range<usize>, formats: &Registry) -> bool {
    let counters = marked.start + DROPPED_COUNT as usize;
    if word(log, SIZE as usize) as usize <= counters {
        return false;
    }
    let (catalog, records) = (FormatTable::new(formats), &log[HEADER_BYTES as usize..]);
    let (_, end) = catalog.find_records(records);
    let last_is_cut = catalog.entry(word(records, end)).is_some();
    HEADER_BYTES as usize + end > counters || last_is_cut
}

/// The header counts past a trailer's start only when some messages were dropped.
fn is_trailer(log: &[u8], marked: Range<usize>) -> bool {
    let (count, bytes) =
        (counter(&log[marked.clone()], DROPPED_COUNT), counter(&log[marked.clone()], DROPPED_BYTES));
    // In a log that is being written the bytes may lag behind the count, but not by billions.
    let are_counters = count != 0 && (count <= u32::MAX.into() || bytes / 2 >= count);
    word(log, SIZE as usize) as usize <= marked.start || are_counters
}

/// Where the room for records ends, by the version of the trailer.
fn end_of_body(log: &[u8], trailer: Range<usize>, formats: &Registry) -> Result<usize> {
    let start = trailer.start;
    match word(&log[trailer], MARKER as usize) {
        MARKER_VALUE => Ok(start),
        SEALED_MARKER_VALUE => seal::check(&log[..start], formats),
        marker => Err(error!(
            Malformed,
            "the log's trailer at offset {start} is of version {}; this release reads versions 1 and 2",
            marker.to_le_bytes()[3]
        )),
    }
}
