//! Finds the whole records of a log, at once or as they arrive. Nothing in the bytes is trusted.

use super::Log;
use super::ending::{Stop, check_id};
use super::layout::{HEADER_BYTES, Parts, word};
use super::log::Ending;
use crate::format::Registry;
use crate::{Error, Result, limits};

/// Decodes a log with the registry of the shaders that wrote it.
///
/// Fails on a damaged log; [`decode_damaged`] gives the messages before the damage as well.
pub fn decode<'a>(log: &'a [u8], formats: &'a Registry) -> Result<Log<'a>> {
    let (log, damage) = decode_damaged(log, formats);
    damage.map_or(Ok(log), Err)
}

/// Decodes every whole record up to the first fault, and returns the fault, with its offset, beside them.
pub fn decode_damaged<'a>(log: &'a [u8], formats: &'a Registry) -> (Log<'a>, Option<Error>) {
    Decoder::new().finish(log, formats)
}

/// Decodes records that have no header before them, as in a ring, and says how many bytes they took.
///
/// The rest of `bytes` starts with a record that is not whole: give it again, with what has come since.
/// Fails only if the very first id is unknown, so no message before a fault is lost.
pub fn decode_records<'a>(bytes: &'a [u8], formats: &'a Registry) -> Result<(Log<'a>, usize)> {
    let within_limit = bytes.get(..limits::LOG_BYTES as usize).unwrap_or(bytes);
    let found = whole_records(within_limit, 0, formats)?;
    let taken = found.records.len();
    Ok((found, taken))
}

/// Decodes one log while it is being written, and gives each message once.
///
/// Every call takes the log from its first byte on, and the registry as it is by then. Copy a log that
/// a device is writing word by word in rising order, so that no record's id is newer than its arguments.
/// Vulkan promises that order only after a fence; before one, it depends on the device.
///
/// ```
/// use vkprintf::buffer::Decoder;
/// use vkprintf::format::Registry;
///
/// let file = r#"{"version": 1, "formats": [{"id": 1, "format": "%u", "args": [{"type": "u32", "size": 4}]}]}"#;
/// let formats = Registry::from_bytes(file.as_bytes())?;
/// let bytes = |words: [u32; 6]| words.map(u32::to_le_bytes).concat();
/// let (early, late) = (bytes([24, 0, 1, 10, 0, 0]), bytes([24, 0, 1, 10, 1, 11]));
///
/// let mut decoder = Decoder::new();
/// assert!(decoder.resume(&early, &formats)?.messages().map(|one| one.to_string()).eq(["10"]));
/// let (rest, damage) = decoder.finish(&late, &formats);
/// assert!(rest.messages().map(|one| one.to_string()).eq(["11"]) && damage.is_none());
/// # Ok::<(), vkprintf::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Decoder {
    /// The bytes of the records that have been given out.
    taken: usize,
}

impl Decoder {
    /// Starts at a log's first record.
    pub fn new() -> Self {
        Self::default()
    }

    /// The messages that have become whole since the last call. Aborts and drops wait for [`Self::finish`].
    ///
    /// Fails only if damage stands before any new message.
    pub fn resume<'a>(&mut self, log: &'a [u8], formats: &'a Registry) -> Result<Log<'a>> {
        let reserved = Parts::of(log, formats)?.surely_reserved();
        let start = self.start_in(reserved);
        let found = whole_records(&reserved[start..], start, formats)?;
        self.taken += found.records.len();
        Ok(found)
    }

    /// As [`decode_damaged`], less the messages that were given already. Nothing may write to the log now.
    pub fn finish<'a>(self, log: &'a [u8], formats: &'a Registry) -> (Log<'a>, Option<Error>) {
        let parts = match Parts::of(log, formats) {
            Ok(parts) => parts,
            Err(damage) => return (Log::of_records(&[], formats), Some(damage)),
        };
        let start = self.start_in(parts.reserved());
        let mut found = Log::of_records(&parts.reserved()[start..], formats);
        let stop = Stop { log: &parts, catalog: &found.catalog, offset: start + found.records.len() };
        let (dropped, damage) = (stop.dropped(), stop.check().err());
        found.ending = Ending { size: parts.size, aborted: parts.aborted, trailer: parts.trailer, dropped };
        (found, damage)
    }

    fn start_in(&self, reserved: &[u8]) -> usize {
        reserved.len().min(HEADER_BYTES as usize + self.taken)
    }
}

/// The whole records at the start of `bytes`. Errors say that it lies at `offset`.
fn whole_records<'a>(bytes: &'a [u8], offset: usize, formats: &'a Registry) -> Result<Log<'a>> {
    let found = Log::of_records(bytes, formats);
    check_id(&found.catalog, word(bytes, 0), offset)?;
    Ok(found)
}
