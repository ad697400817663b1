//! Follows every way to divide a log's words into records and gaps, to find the records that all agree on.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{WORD, Writers};
use crate::buffer::catalog::FormatTable;
use crate::buffer::layout::word;
use crate::format::{Format, Tag};

/// Any argument of 0 may be read as the start of a gap, and so on for ever. But whole subgroups are
/// stopped together, so a reading is dismissed only if it has this many more gaps than the best.
const MOST_EXTRA_GAPS: u32 = 128;
const NO_READING: u32 = u32::MAX;

/// What tells one kind of record from another when its id is missing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct RecordLayout {
    size: usize,
    ends_in_invocation: bool,
}

impl RecordLayout {
    fn of(format: &Format) -> Self {
        Self {
            size: format.record_size() as usize,
            ends_in_invocation: matches!(format.tag, Tag::Linear { .. }),
        }
    }
}

/// Offsets are in bytes, from the log's start.
pub struct Readings<'a> {
    body: &'a [u8],
    catalog: &'a FormatTable<'a>,
    writers: &'a Writers<'a>,
    shapes: BTreeSet<RecordLayout>,
    /// From the first gap to the end of the last word that is set.
    written: Range<usize>,
    /// Where the last record ends, if the header can be believed.
    stated_end: Option<usize>,
}

impl<'a> Readings<'a> {
    pub fn new(
        body: &'a [u8],
        catalog: &'a FormatTable<'a>,
        writers: &'a Writers<'a>,
        written: Range<usize>,
        stated_end: Option<usize>,
    ) -> Self {
        let entries = writers.message_ids.iter().filter_map(|&id| catalog.entry(id));
        let shapes = entries.map(|entry| RecordLayout::of(entry.format)).collect();
        Self { body, catalog, writers, shapes, written, stated_end }
    }

    /// The records that every likely reading has, and how far the words can be explained.
    pub fn agreed(&self) -> (Vec<Range<usize>>, usize) {
        let gaps_before = self.fewest_gaps_before();
        let ends = self.ends(&gaps_before);
        let gaps_after = self.fewest_gaps_after(&ends);
        let most_gaps = gaps_after[0].saturating_add(MOST_EXTRA_GAPS);

        let (mut records, mut covered_until) = (Vec::new(), self.written.start);
        for at in self.starts() {
            let gaps_so_far = gaps_before[self.place(at)].saturating_add(self.gaps_at(at));
            let is_likely =
                |&end: &usize| gaps_so_far.saturating_add(gaps_after[self.place(end)]) <= most_gaps;
            let Some(end) = self.piece_ends(at).filter(is_likely).max() else { continue };
            if covered_until <= at && self.gaps_at(at) == 0 {
                records.push(at..end);
            }
            covered_until = covered_until.max(end);
        }
        let end = records.last().map_or(0, |last| last.end).max(ends[0]);
        (records, end)
    }

    fn starts(&self) -> impl DoubleEndedIterator<Item = usize> + use<> {
        (self.written.start..self.stated_end.unwrap_or(self.written.end)).step_by(WORD)
    }

    fn place(&self, offset: usize) -> usize {
        (offset - self.written.start) / WORD
    }

    fn gaps_at(&self, at: usize) -> u32 {
        (word(self.body, at) == 0).into()
    }

    /// Where the record or the gap that starts at an offset may end.
    fn piece_ends(&self, at: usize) -> impl Iterator<Item = usize> {
        let id = word(self.body, at);
        let record = self.catalog.entry(id).filter(|_| self.writers.message_ids.contains(&id));
        let gaps = self.shapes.iter().copied().take_while(move |_| id == 0);
        gaps.chain(record.map(|entry| RecordLayout::of(entry.format))).filter_map(move |shape| {
            let end = at + shape.size;
            let is_anyones = u64::from(word(self.body, end - WORD)) < self.writers.invocations;
            (end <= self.body.len() && (is_anyones || !shape.ends_in_invocation)).then_some(end)
        })
    }

    /// By word: of the readings that have a piece start there, the fewest gaps on the way.
    fn fewest_gaps_before(&self) -> Vec<u32> {
        let mut fewest = vec![NO_READING; self.place(self.body.len()) + 1];
        fewest[0] = 0;
        for at in self.starts() {
            let gaps = fewest[self.place(at)].saturating_add(self.gaps_at(at));
            for end in self.piece_ends(at).take_while(|_| gaps != NO_READING) {
                fewest[self.place(end)] = fewest[self.place(end)].min(gaps);
            }
        }
        fewest
    }

    /// Where a reading may end, in order: at the stated end, or past all that is written, or else as far
    /// as any gets. There is at least one.
    fn ends(&self, gaps_before: &[u32]) -> Vec<usize> {
        let is_reached =
            |&offset: &usize| gaps_before.get(self.place(offset)).is_some_and(|&gaps| gaps != NO_READING);
        if let Some(end) = self.stated_end.filter(is_reached) {
            return vec![end];
        }
        let reached = (self.written.start..self.body.len() + 1).step_by(WORD).filter(is_reached);
        let furthest = reached.clone().next_back().unwrap_or(self.written.start);
        reached.filter(|&offset| offset >= self.written.end.min(furthest)).collect()
    }

    /// By word: the fewest gaps from there to one of `ends`.
    fn fewest_gaps_after(&self, ends: &[usize]) -> Vec<u32> {
        let mut fewest = vec![NO_READING; self.place(self.body.len()) + 1];
        ends.iter().for_each(|&end| fewest[self.place(end)] = 0);
        for at in self.starts().rev() {
            let onward = self.piece_ends(at).map(|end| fewest[self.place(end)]).min().unwrap_or(NO_READING);
            fewest[self.place(at)] = fewest[self.place(at)].min(onward.saturating_add(self.gaps_at(at)));
        }
        fewest
    }
}
