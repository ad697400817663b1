//! Where things stand in a ring, for the lowering, the reader and the layer. Offsets are in bytes.
//!
//! A position counts the bytes that were ever reserved, modulo 2^32. A record is its id and its
//! arguments, each plus the [`salt`] of its position, and a check word. That proves it whole and of
//! this position, so the device needs no fence and the host clears nothing.

/// Nonzero after an abort. It stands where a log has it.
pub const ABORTED: u32 = 4;
/// Only the device changes these. `TAKEN` runs ahead of `HEAD` by the reservations that are being tried.
pub const TAKEN: u32 = 64;
pub const HEAD: u32 = 68;
/// The messages that did not fit, in 64 bits.
pub const DROPPED: u32 = 72;
/// Nonzero once an abort has taken the spare record.
pub const SPARE_TAKEN: u32 = 80;
/// Nonzero if the driver has ended a loop early.
pub const CUT_LOOPS: u32 = 84;
/// Counts the invocations that the recorder has told apart.
pub const TICKETS: u32 = 88;
/// The [`command_word`] of a command that has no push constant for it, while that runs. Else it is unknown.
pub const COMMAND: u32 = 128;
/// Nonzero while another queue's shaders could take that word for their own. Only the layer changes it.
pub const IS_COMMAND_CONTESTED: u32 = 192;
/// The position up to which the host has read. Only the host changes it, so it has its own cache line.
pub const FREED: u32 = 256;
/// The position up to which the host has printed. It lags behind `FREED`, and shaders do not read it.
pub const PRINTED: u32 = 384;
/// Nonzero in the copy of a ring while the device's own may hold more. Only the layer changes it.
pub const UNCOPIED: u32 = 448;
/// Room for the first abort that finds the ring full. Its position is 0.
pub const SPARE: u32 = 512;
/// The ring proper, whose capacity is a power of two.
pub const RECORDS: u32 = 8192;

/// After a hang, a GPU's cache may keep `HEAD` and give up later records. They are looked for this far past it.
pub const LOOKAHEAD: u32 = 1 << 20;

/// A record with one of the ids from here on is a check's event, of as many more words as the id is past this.
pub const EVENT_IDS: u32 = 0xffff_fff0;

/// Odd, so that a product keeps every bit of the other factor.
pub const MIXER: u32 = 0x9e37_79b1;
pub const FOLD: u32 = 15;

pub const UNKNOWN_COMMAND: u32 = 0;
/// The bit of a command word that keeps all but aborts from printing.
pub const SILENT_COMMAND: u32 = 1 << 31;

/// What a shader is told of its command. Numbers wrap around, so it names one only among those in flight.
#[allow(dead_code, reason = "the layer uses it")]
pub fn command_word(number: u64, is_silent: bool) -> u32 {
    let own = (number % u64::from(SILENT_COMMAND - 1)) as u32 + 1;
    if is_silent { own | SILENT_COMMAND } else { own }
}

/// The whole allocation, in a multiple of any page size.
pub fn size(capacity: u32) -> usize {
    (RECORDS as usize + capacity as usize).next_multiple_of(64 << 10)
}

/// Makes a word differ from the one that it replaces. Were they alike, the record would pass for whole
/// with that store still on its way, to land on a later record.
pub fn salt(position: u32) -> u32 {
    position.wrapping_add(1).wrapping_mul(MIXER)
}

/// One step towards the check word, which starts as the position and takes in the id and each argument.
#[inline]
pub fn mix(check: u32, word: u32) -> u32 {
    let product = (check ^ word).wrapping_mul(MIXER);
    product ^ (product >> FOLD)
}
