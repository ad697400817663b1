//! The streams and the race detector of a pass that lists events.

use std::sync::Arc;

use super::allocator::{self, StreamAllocator, WorkgroupBatch};
use super::grid::Grid;
use crate::Diagnostic;
use crate::buffer::layout::WORD_BYTES;
use crate::diagnostic::counted;
use crate::passes::sanitize::Unchecked;
use crate::passes::sanitize::layout::index_of;
use crate::passes::sanitize::{Catalog, Findings, Group, RaceDetector, layout};

pub struct StreamMonitor {
    pub grid: Grid,
    pub allocator: StreamAllocator,
    detector: RaceDetector,
    has_overflowed: bool,
    /// These two are over all steps so far.
    cut_groups: u64,
    is_out_of_room: bool,
}

impl StreamMonitor {
    pub fn new(grid: Grid, catalog: Arc<Catalog>) -> Self {
        let (allocator, detector) = (StreamAllocator::new(grid.lanes()), RaceDetector::new(catalog, true));
        Self { grid, allocator, detector, has_overflowed: false, cut_groups: 0, is_out_of_room: false }
    }

    /// Tells the shader where its streams are.
    pub fn describe(&self, batch: &WorkgroupBatch, report_buffer: &mut [u32]) {
        let in_bytes = |words: usize| words as u32 * WORD_BYTES;
        report_buffer[index_of(layout::FIRST_GROUP)] = batch.groups.start;
        report_buffer[index_of(layout::GROUP_BYTES)] = in_bytes(batch.words_each);
        report_buffer[index_of(layout::GROUPS)..][..3].copy_from_slice(&self.grid.groups);
        let rows = report_buffer[index_of(layout::LANES)..].chunks_mut(index_of(layout::LANE_BYTES));
        for (row, stream) in rows.zip(&batch.streams) {
            row.copy_from_slice(&[stream.start, stream.end].map(in_bytes));
        }
    }

    /// Analyzes a batch that has ended, and clears its words. False if it must run again with more room.
    pub fn take_in(&mut self, batch: &WorkgroupBatch, words: &mut [u32]) -> bool {
        let lengths = batch.lengths(words);
        let all_fit = self.allocator.note_needs(batch, words, &lengths);
        let is_final = all_fit || batch.is_at_limit;
        if is_final {
            self.has_overflowed |= !all_fit;
            self.analyze(batch, words);
        } else {
            self.allocator.note_restart();
        }
        batch.clear(words, &lengths);
        is_final
    }

    pub fn analyze(&mut self, batch: &WorkgroupBatch, words: &[u32]) {
        let (grid, at_once) = (self.grid, (allocator::BATCH_WORDS as usize / batch.words_each).max(2));
        let id_of = |number: u32| grid.id_of(number);
        let mut firsts = batch.groups.clone().map(|number| number * grid.lanes());
        for words in words.chunks(at_once * batch.words_each) {
            let streams: Vec<&[u32]> =
                words.chunks(batch.words_each).flat_map(|group| batch.streams_of(group)).collect();
            let groups = streams.chunks(batch.streams.len()).zip(&mut firsts);
            self.detector.analyze(&Vec::from_iter(groups.map(|(streams, first)| Group {
                streams,
                first,
                id_of: &id_of,
            })));
        }
    }

    /// Adds the findings of the pass that has just run, and gives what could not be analyzed. The next
    /// step is analyzed on its own.
    pub fn conclude(&mut self, findings: &mut Findings) -> Vec<Unchecked> {
        let unchecked = self.detector.add_to(findings);
        self.cut_groups += self.detector.cut_groups();
        self.is_out_of_room |= self.detector.is_out_of_room();
        self.detector.start_again();
        unchecked
    }

    /// Forgets all but how much room the streams need.
    pub fn start_again(&mut self) {
        (self.cut_groups, self.is_out_of_room) = (0, false);
        self.detector.start_again();
    }

    pub fn gaps(&self, was_cut: bool) -> Vec<Diagnostic> {
        let mut gaps: Vec<Diagnostic> = Vec::new();
        let groups = counted(self.cut_groups, "workgroup");
        if self.has_overflowed {
            let text = format!(
                "the checks ran out of room: the accesses and barriers of {groups} do not fit in the limit of 256 MiB"
            );
            gaps.push(Diagnostic::new(text).help("give each workgroup less to do"));
        } else if self.cut_groups > 0 && !was_cut {
            gaps.push(Diagnostic::new(format!(
                "the driver ended {groups} early, so results may be wrong and findings missing"
            )));
        }
        if self.is_out_of_room {
            let text =
                "`race` ran out of room: comparing workgroups with each other is past its limit of 768 MiB";
            gaps.push(Diagnostic::new(text).help("run fewer workgroups"));
        }
        gaps
    }
}
