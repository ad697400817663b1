//! The board: the words after the trailer of a run's log, which tell its shaders what is going on.
//!
//! Commands write it before each pass. It is no part of the log, and is never stored.
//! Offsets are in bytes, from the log's end.

pub const STEP: u32 = 0;
/// Only the host reads this one, to time each pass and to say which one never ended.
#[cfg(feature = "gpu")]
pub const PASS: u32 = 4;
/// The filters: one range for the steps, and then one for each axis. A range is its start and its length.
pub const CHOSEN_STEPS: u32 = 8;
pub const CHOSEN_INVOCATIONS: u32 = CHOSEN_STEPS + RANGE_BYTES;
pub const CHOSEN_VERTICES: u32 = CHOSEN_INVOCATIONS + 3 * RANGE_BYTES;
pub const RANGE_BYTES: u32 = 8;
/// A bit for each vertex of a draw. A driver may shade a vertex twice, and only the first may print.
pub const CLAIMS: u32 = CHOSEN_VERTICES + 3 * RANGE_BYTES;

#[cfg(feature = "gpu")]
pub fn claim_bytes(vertices: u64) -> u64 {
    vertices.div_ceil(u32::BITS.into()) * size_of::<u32>() as u64
}
