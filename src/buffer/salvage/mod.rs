//! Makes a sound log from one whose dispatch never ended.
//!
//! A record whose writer was stopped, or whose stores a cache held back, leaves a gap that starts with a
//! zero id and may hold any arguments. Those must never pass for a record.

mod readings;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::ops::Range;

use super::catalog::FormatTable;
use super::layout::{self, HEADER_BYTES, WORD_BYTES, set_word, word};
use crate::format::Registry;
use readings::Readings;

const WORD: usize = WORD_BYTES as usize;
/// The smallest piece of memory that a GPU's cache writes back or keeps.
pub(super) const SECTOR_BYTES: usize = 32;

/// What can have written to a log. The less that is, the fewer ways there are to read a gap.
pub struct Writers<'a> {
    pub formats: &'a Registry,
    /// The ids of the printf calls. An abort's record stands elsewhere.
    pub message_ids: BTreeSet<u32>,
    /// The most invocations that one dispatch has.
    pub invocations: u64,
}

/// A copy of a log.
pub struct Remains {
    /// The header and the room for records. It may stop short of `capacity` where only zeros follow,
    /// but not within the header's size or a record's length of the last word that is set.
    pub body: Vec<u8>,
    pub trailer: Vec<u8>,
    pub capacity: usize,
    /// Whether a cache may have let a record's id through and kept its arguments.
    pub may_be_torn: bool,
}

pub struct Salvage {
    /// A header, whole records and the trailer.
    pub log: Vec<u8>,
    /// How many bytes were taken for messages and give none.
    pub lost_bytes: usize,
}

impl Remains {
    pub fn salvage(&self, writers: &Writers) -> Salvage {
        let (body, catalog, header) =
            (&self.body[..], FormatTable::new(writers.formats), HEADER_BYTES as usize);
        let (offsets, length) = catalog.find_records(&body[header..]);
        let first_gap = header + length;
        let written =
            body.iter().rposition(|&byte| byte != 0).map_or(0, |last| (last + 1).next_multiple_of(WORD));
        // The size may be stale, but whatever it was, a record ended there.
        let stated_end =
            Some(self.size()).filter(|size| (written.max(first_gap)..=self.capacity).contains(size));
        let (later_records, end) =
            Readings::new(body, &catalog, writers, first_gap..written, stated_end).agreed();

        // Of the records before the first gap, only the last borders on a sector that may be missing.
        let last_start = offsets.last().map_or(header, |&last| header + last as usize);
        let mut log = body[..last_start].to_vec();
        for record in std::iter::once(last_start..first_gap).chain(later_records) {
            if !self.is_torn(&record, end) {
                log.extend(&body[record]);
            }
        }
        let lost_bytes = self.taken_bytes(&catalog).max(end) - log.len();
        // What no reading explains is damage, which the decoder reports.
        log.extend(body.get(end..written).unwrap_or_default());

        let has_aborted =
            word(body, layout::ABORTED as usize) | word(&self.trailer, layout::ABORT_RECORD as usize) != 0;
        let size = log.len() as u32;
        set_word(&mut log, layout::SIZE as usize, size);
        set_word(&mut log, layout::ABORTED as usize, has_aborted.into());
        log.extend(&self.trailer);
        Salvage { log, lost_bytes }
    }

    fn size(&self) -> usize {
        word(&self.body, layout::SIZE as usize) as usize
    }

    /// The least that the header and the messages not counted as dropped have taken.
    fn taken_bytes(&self, catalog: &FormatTable) -> usize {
        let largest = catalog.largest_record();
        match layout::counter(&self.trailer, layout::DROPPED_COUNT) {
            0 => self.size().min(self.capacity + largest),
            // The record that first overflowed leaves room that was never a message's.
            _ => self.capacity.saturating_sub(largest),
        }
    }

    /// Whether a record ends in a sector that is all zeros, though a later record has room in it.
    fn is_torn(&self, record: &Range<usize>, end: usize) -> bool {
        let start = record.end / SECTOR_BYTES * SECTOR_BYTES;
        let is_shared = record.start < start && start < record.end && record.end < end;
        self.may_be_torn
            && is_shared
            && self.body[start..end.min(start + SECTOR_BYTES)].iter().all(|&byte| byte == 0)
    }
}
