//! The seal of a saved log, which ties it to the formats that it was written with.
//!
//! ```text
//! 0, "vkpf", (id, fingerprint) for each format, the number of formats
//! ```
//!
//! It stands between the records and the trailer. Its zero ends the records for any reader.

use xxhash_rust::xxh32::xxh32;

use super::layout::{HEADER_BYTES, word};
use crate::Result;
use crate::diagnostic::error;
use crate::format::{Format, Origin, Registry, Tag};
use crate::spirv::Stage;

const START: [u8; 8] = *b"\0\0\0\0vkpf";
const ENTRY_BYTES: usize = 8;
const COUNT_BYTES: usize = 4;

pub fn of(formats: &Registry) -> Vec<u8> {
    let entries = formats.entries.iter().flat_map(|(id, format)| [*id, fingerprint(format)]);
    let words = entries.chain([formats.entries.len() as u32]);
    START.into_iter().chain(words.flat_map(u32::to_le_bytes)).collect()
}

pub fn starts(bytes: &[u8]) -> bool {
    bytes.starts_with(&START)
}

/// Where the seal starts that ends `body`. Fails if `formats` gives one of its ids another meaning.
pub fn check(body: &[u8], formats: &Registry) -> Result<usize> {
    let end = body.len() - COUNT_BYTES;
    let length = (word(body, end) as usize).saturating_mul(ENTRY_BYTES).saturating_add(START.len());
    let start =
        end.checked_sub(length).filter(|&start| start >= HEADER_BYTES as usize && starts(&body[start..]));
    let start = start.ok_or_else(|| {
        error!(Malformed, "the log is of version 2, but its seal before offset {end} is damaged")
    })?;
    for entry in body[start + START.len()..end].chunks_exact(ENTRY_BYTES) {
        let id = word(entry, 0);
        if let Some(format) = formats.holder_of(id).filter(|format| fingerprint(format) != word(entry, 4)) {
            return Err(error!(
                Usage,
                "the registry is of another shader or run: its format {id}, {format}, differs from the log's in text, types or invocations"
            )
            .help("give the registry that was saved with this log"));
        }
    }
    Ok(start)
}

/// Of all that decides a record's text and invocation. Stored logs hold it, so it must never change.
fn fingerprint(format: &Format) -> u32 {
    let tag: &[u32] = match format.tag {
        Tag::None => &[0],
        Tag::Linear { width, height } => &[1, width, height],
        Tag::Xyz => &[3],
        Tag::Staged { .. } => &[4],
    };
    let mut bytes: Vec<u8> = tag.iter().flat_map(|word| word.to_le_bytes()).collect();
    for arg in &format.args {
        bytes.extend(arg.size.to_le_bytes());
        bytes.extend(format!("{arg}\0").bytes());
    }
    bytes.extend(&format.strings);
    if format.origin.is_stated() {
        let Origin { has_step, pass, stage } = format.origin;
        let words = [has_step.into(), pass.unwrap_or(u32::MAX), stage.map_or(0, Stage::code)];
        bytes.extend(words.into_iter().flat_map(u32::to_le_bytes));
    }
    xxh32(&bytes, 0)
}
