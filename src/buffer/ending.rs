//! Judges why a finished log's records stop where they do: it is complete, full or damaged.

use super::catalog::FormatTable;
use super::layout::{self, Parts, word};
use super::{Dropped, seal};
use crate::Result;
use crate::diagnostic::{ensure, error};
use crate::format::{LogBinding, Tag};

/// Where the whole records of a log end.
pub(super) struct Stop<'a> {
    pub log: &'a Parts<'a>,
    pub catalog: &'a FormatTable<'a>,
    /// From the log's start, and not past its body.
    pub offset: usize,
}

impl Stop<'_> {
    pub fn dropped(&self) -> Option<Dropped> {
        let uncounted = Dropped { count: None, needed_capacity: self.log.size.into() };
        if self.is_early() && self.overflowed_uncounted() { Some(uncounted) } else { self.counted_drops() }
    }

    /// Fails unless every record that was reserved has been found, or was dropped for want of room.
    pub fn check(&self) -> Result<()> {
        let (offset, id) = (self.offset, self.next_id());
        let length = self.log.body.len();
        ensure!(
            !self.is_trailer_cut(),
            Malformed,
            "the log is cut short at offset {length}, in its trailer: an abort's message and the count of drops are lost"
        );
        check_id(self.catalog, id, offset)?;
        let overflowed = || self.overflowed_uncounted() || (self.counted_drops().is_some() && self.is_full());
        if self.is_early() && !overflowed() {
            let is_unfinished = id == 0 && self.has_room_for_an_id();
            ensure!(!is_unfinished, Malformed, "the record at offset {offset} was never finished");
            let size = self.log.size;
            return Err(error!(
                Malformed,
                "the log is cut short at offset {offset}: its header counts {size} bytes"
            ));
        }
        let abort_id = self.log.trailer.map_or(0, |trailer| word(trailer, layout::ABORT_RECORD as usize));
        ensure!(
            abort_id == 0 || self.catalog.entry(abort_id).is_some(),
            Malformed,
            "the abort record at offset {} has the unknown format id {abort_id}",
            self.log.body.len()
        );
        Ok(())
    }

    /// Whether the log ends with only a part of its trailer, or with none where it must have had one.
    fn is_trailer_cut(&self) -> bool {
        let (registry, rest) = (self.catalog.registry, &self.log.body[self.offset..]);
        if self.log.trailer.is_some() || registry.from_mesa || (self.is_early() && self.next_id() != 0) {
            return false;
        }
        // Only a run's records are tagged so, and a run's log always has a trailer.
        let is_from_a_run =
            registry.entries.iter().any(|(_, format)| matches!(format.tag, Tag::Linear { .. }));
        let is_short = rest.len() < layout::TRAILER_BYTES as usize;
        let has_aborted = self.log.aborted != 0;
        match rest {
            _ if seal::starts(rest) => true,
            [] => is_from_a_run && has_aborted && !self.is_early(),
            _ if is_from_a_run && is_short => !self.is_early() || self.is_full(),
            _ => has_aborted && !self.is_early() && rest.iter().any(|&byte| byte != 0),
        }
    }

    fn next_id(&self) -> u32 {
        word(self.log.reserved(), self.offset)
    }

    /// Whether the header counts more bytes than the records take.
    fn is_early(&self) -> bool {
        self.offset < self.log.size as usize
    }

    fn has_room_for_an_id(&self) -> bool {
        self.offset + layout::WORD_BYTES as usize <= self.log.body.len()
    }

    /// The record that first overflowed leaves a gap, of zeros and smaller than itself.
    fn is_full(&self) -> bool {
        let gap = &self.log.body[self.offset..];
        gap.len() <= self.catalog.largest_record() && gap.iter().all(|&byte| byte == 0)
    }

    fn counted_drops(&self) -> Option<Dropped> {
        let trailer = self.log.trailer?;
        let count = layout::counter(trailer, layout::DROPPED_COUNT);
        let bytes = layout::counter(trailer, layout::DROPPED_BYTES);
        let needed_capacity = bytes.saturating_add(self.offset as u64);
        (count > 0).then_some(Dropped { count: Some(count), needed_capacity })
    }

    /// Whether a log that has no trailer ran out of room, which shows only in its header's size.
    fn overflowed_uncounted(&self) -> bool {
        let registry = self.catalog.registry;
        let size_is_past_the_end = self.log.size as usize > self.log.body.len();
        if registry.from_mesa {
            return self.is_full() || (size_is_past_the_end && self.next_id() == 0);
        }
        // Any larger buffer would have counted its drops.
        let is_small =
            self.log.trailer.is_none() && self.log.body.len() < layout::SMALLEST_WITH_TRAILER as usize;
        // A small buffer that is exactly full looks like a saved log that was cut between records.
        // The logs that `run` saves were bound through specialization constants.
        let is_an_applications =
            matches!(registry.binding, Some(LogBinding::Constants { .. } | LogBinding::Descriptor { .. }));
        is_small
            && size_is_past_the_end
            && self.is_full()
            && (is_an_applications || self.has_room_for_an_id())
    }
}

/// Fails if the word where a record should start is neither 0 nor a known id.
pub(super) fn check_id(catalog: &FormatTable, id: u32, offset: usize) -> Result<()> {
    if id == 0 || catalog.entry(id).is_some() {
        return Ok(());
    }
    Err(error!(Malformed, "the record at offset {offset} has the unknown format id {id} ({id:#x})")
        .help("give the registry of every shader that wrote to this log"))
}
