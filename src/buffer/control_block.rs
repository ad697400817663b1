//! The control block: the words after the trailer of a run's log, through which the host and the shaders tell each
//! other what is going on.
//!
//! It is no part of the log, and is never stored. Offsets are in bytes, from the log's end.

use super::layout::WORD_BYTES;

/// Shaders write the words up to [`REPORTS_END`], which are zeros as a run starts.
/// This one is nonzero if the driver has ended a loop early.
pub const CUT_LOOPS: u32 = 0;
/// Counts the fragments and vertices that the recorder has told apart.
pub const TICKETS: u32 = 4;
/// For each resource whose size nobody chose: how far its stores have gone along three axes, its loads, and
/// [`overrun_descriptor`].
const EXTENTS: u32 = 8;
const EXTENT_WORDS: u32 = 7;
pub const MOST_EXTENTS: u32 = 1024;
pub const REPORTS_END: u32 = extent(MOST_EXTENTS, true, 0);

/// Commands write the rest before each pass.
pub const STEP: u32 = REPORTS_END;
/// Only the host reads this one, to time each pass and to say which one never ended.
#[cfg(feature = "gpu")]
pub const PASS: u32 = STEP + WORD_BYTES;
/// The filters: one range for the steps, and then one for each axis. A range is its start and its length.
pub const CHOSEN_STEPS: u32 = STEP + 2 * WORD_BYTES;
pub const CHOSEN_INVOCATIONS: u32 = CHOSEN_STEPS + RANGE_BYTES;
pub const CHOSEN_VERTICES: u32 = CHOSEN_INVOCATIONS + 3 * RANGE_BYTES;
pub const RANGE_BYTES: u32 = 8;
/// A bit for each workgroup that is recorded, over all steps and passes. Their numbers wrap around.
pub const CHOSEN_WORKGROUPS: u32 = CHOSEN_VERTICES + 3 * RANGE_BYTES;
pub const WORKGROUP_BITS: u32 = 1 << 18;
/// A bit for each vertex of a draw. A driver may shade a vertex twice, and only the first may print.
pub const CLAIMS: u32 = CHOSEN_WORKGROUPS + WORKGROUP_BITS / u8::BITS;

pub const fn extent(slot: u32, of_stores: bool, axis: u32) -> u32 {
    EXTENTS + WORD_BYTES * (EXTENT_WORDS * slot + if of_stores { axis } else { 3 + axis })
}

/// In an array of descriptors: one more than the last whose size a store has gone past, or 0 if that is not known.
pub const fn overrun_descriptor(slot: u32) -> u32 {
    extent(slot + 1, true, 0) - WORD_BYTES
}

#[cfg(feature = "gpu")]
pub fn claim_bytes(vertices: u64) -> u64 {
    vertices.div_ceil(u32::BITS.into()) * size_of::<u32>() as u64
}
