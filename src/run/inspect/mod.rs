//! Runs a workload whose steps check themselves, and collects what they find.
//!
//! A step that lists events runs a batch of workgroups at a time, each judged before the next, so
//! that memory does not grow with the dispatch.

mod grid;
mod rooms;

use std::borrow::Cow;
use std::sync::Arc;

use super::checks::{Doubts, StepChecks};
use super::fit::Fitted;
use super::launch::volume;
use super::step::Step;
use super::waiter::Waiter;
use crate::buffer::layout::WORD_BYTES;
use crate::diagnostic::counted;
use crate::gpu::{Context, Ending, Execution, LogBuffer, Part, Scratch};
use crate::sanitize::reports::Reports;
use crate::sanitize::{self, Finding, Findings, Group, Judge, Verdict, layout};
use crate::{Diagnostic, Result, limits};
use grid::Grid;
use rooms::{Batch, Rooms};

/// How far before its buffer a reference may point, as one to a list whose first index is 1 does.
const LONGEST_LEAD: u64 = 512;
const STREAMS: usize = index_of(layout::STREAMS);

const fn index_of(offset: u32) -> usize {
    (offset / WORD_BYTES) as usize
}

/// What the checks made of one attempt.
#[derive(Default)]
pub struct Inspected {
    pub verdict: Verdict,
    /// By step.
    pub doubts: Vec<Doubts>,
}

pub struct Inspection<'a> {
    context: &'a Context,
    fitted: &'a Fitted<'a>,
    ledger: Scratch,
    /// By step, for those that list events.
    watches: Vec<Option<Watch>>,
    /// Whether each workgroup ends before the next starts.
    is_in_turn: bool,
}

struct Watch {
    grid: Grid,
    rooms: Rooms,
    judge: Judge,
    has_overflowed: bool,
}

/// Why a pass over the steps has stopped.
enum Stop {
    Ended(Ending),
    OutOfRoom,
}

impl<'a> Inspection<'a> {
    /// None if no step checks itself.
    pub fn new(context: &'a Arc<Context>, fitted: &'a Fitted) -> Result<Option<Self>> {
        if fitted.steps.iter().all(|step| step.checks.is_none()) {
            return Ok(None);
        }
        let mut watches: Vec<Option<Watch>> = Vec::new();
        for step in &fitted.steps {
            watches.push(step.checks.as_ref().filter(|checks| checks.has_events()).map(|checks| {
                let (grid, judge) = (Grid::of(&step.launch), Judge::new(checks.catalog.clone(), true));
                Watch { grid, rooms: Rooms::new(grid.lanes()), judge, has_overflowed: false }
            }));
        }
        let for_streams = if watches.iter().any(Option::is_some) { limits::EVENT_BYTES } else { 0 };
        let ledger = Scratch::new(context, u64::from(layout::STREAMS) + for_streams)?;
        Ok(Some(Self { context, fitted, ledger, watches, is_in_turn: false }))
    }

    pub fn ledger_address(&self) -> u64 {
        self.ledger.address()
    }

    pub fn run(&mut self, execution: &Execution, log: &mut LogBuffer, waiter: &mut Waiter) -> Result<Ending> {
        self.list_buffers(execution)?;
        loop {
            if let Stop::Ended(ending) = self.run_steps(execution, log, waiter)? {
                self.ledger.refresh();
                if !matches!(ending, Ending::Finished(_))
                    || log.has_aborted()
                    || !self.would_go_better_in_turn()
                {
                    return Ok(ending);
                }
                self.is_in_turn = true;
            }
            waiter.dismiss_onlooker();
            log.empty()?;
            self.ledger.words(index_of(layout::REPORTS_END)).fill(0);
            self.watches.iter_mut().flatten().for_each(|watch| watch.judge.start_again());
        }
    }

    /// lavapipe 22.3 may cut a workgroup short while it waits for an earlier one. In turn, none has to wait.
    fn would_go_better_in_turn(&self) -> bool {
        let has_cut_loops = Reports::new(self.ledger.live_words()).has_cut_loops();
        let may_have_waited = |watch: &Watch| {
            let is_cut = has_cut_loops || (watch.judge.cut_groups() > 0 && !watch.has_overflowed);
            is_cut && watch.grid.group_count() > 1 && watch.grid.lanes() > 1
        };
        !self.is_in_turn
            && self.context.adapter.limits_loops()
            && self.watches.iter().flatten().any(may_have_waited)
    }

    fn list_buffers(&mut self, execution: &Execution) -> Result<()> {
        let with_address = |(blob, size): (usize, u64)| Some((execution.address(blob)?, size));
        let mut buffers: Vec<(u64, u64)> = self.fitted.addressable_blobs().filter_map(with_address).collect();
        buffers.sort_unstable();
        let rows = self.ledger.words(STREAMS)[index_of(layout::BUFFERS)..]
            .chunks_mut(index_of(layout::BUFFER_BYTES));
        let mut last_end = 0;
        for (row, (address, size)) in rows.zip(buffers) {
            let lead = (address.saturating_sub(last_end) / 2).min(LONGEST_LEAD);
            let first = address - lead;
            row.copy_from_slice(&[first as u32, (first >> 32) as u32, size as u32, lead as u32]);
            last_end = address + size;
        }
        self.ledger.flush()
    }

    fn run_steps(&mut self, execution: &Execution, log: &mut LogBuffer, waiter: &mut Waiter) -> Result<Stop> {
        let mut parts = vec![Part::Start];
        for (step, watch) in self.watches.iter_mut().enumerate() {
            let Some(watch) = watch else {
                parts.push(Part::Step(step));
                continue;
            };
            let mut groups = 0..watch.grid.group_count();
            while !groups.is_empty() {
                let batch = watch.rooms.batch(groups.clone());
                let length = STREAMS + batch.words();
                watch.describe(&batch, self.ledger.words(length));
                self.ledger.flush()?;
                let regions = match self.is_in_turn {
                    true => {
                        batch.groups.clone().flat_map(|group| watch.grid.regions(group..group + 1)).collect()
                    }
                    false => watch.grid.regions(batch.groups.clone()),
                };
                parts.extend(regions.into_iter().map(|region| Part::Region(step, region)));
                let ending = waiter.submit(execution, &std::mem::take(&mut parts), log)?;
                self.ledger.refresh();
                if !matches!(ending, Ending::Finished(_)) {
                    // It may be an uneven barrier that it hangs on.
                    if self.context.is_abandoned() {
                        watch.judge(&batch, &self.ledger.snapshot(length)[STREAMS..]);
                    }
                    return Ok(Stop::Ended(ending));
                }
                if !watch.take_in(&batch, &mut self.ledger.words(length)[STREAMS..]) {
                    return Ok(Stop::OutOfRoom);
                }
                groups.start = batch.groups.end;
            }
        }
        parts.push(Part::End);
        waiter.submit(execution, &parts, log).map(Stop::Ended)
    }

    /// Where the run `was_cut` by an abort or a hang, unfinished workgroups need no word.
    pub fn finish(self, was_cut: bool) -> Inspected {
        let (mut verdict, mut findings, mut doubts) = (Verdict::default(), Findings::default(), Vec::new());
        let reports = Reports::new(self.ledger.live_words());
        let counts_ends =
            |step: &&Cow<Step>| step.checks.as_ref().is_some_and(|checks| checks.catalog.counts_ends);
        let counted =
            self.fitted.steps.iter().filter(counts_ends).map(|step| volume(step.launch.grid()) as u32);
        let may_lack_suspects = was_cut || reports.ends() != counted.fold(0, u32::wrapping_add);
        let has_cut_loops = reports.has_cut_loops();
        verdict.gaps.extend(has_cut_loops.then(sanitize::cut_loops));
        for (step, watch) in self.fitted.steps.iter().zip(&self.watches) {
            let catalog = step.checks.as_ref().map(|StepChecks { catalog, .. }| catalog);
            let suspects = catalog.map(|catalog| reports.suspects(catalog)).unwrap_or_default();
            doubts.push(Doubts { suspects, may_lack_suspects, has_cut_loops });
            if catalog.is_some_and(|catalog| !reports.add_to(&mut findings, catalog)) {
                verdict.gaps.push(sanitize::lost_reports());
            }
            if let Some(watch) = watch {
                verdict.warnings.extend(watch.judge.add_to(&mut findings));
                verdict.gaps.extend(watch.gaps(was_cut));
            }
        }
        // As a run's messages, they name no stage.
        verdict.findings =
            findings.finish().into_iter().map(|one| Finding { stage: None, ..one }).collect();
        Inspected { verdict, doubts }
    }
}

impl Watch {
    /// Tells the shader where its streams are.
    fn describe(&self, batch: &Batch, ledger: &mut [u32]) {
        let in_bytes = |words: usize| words as u32 * WORD_BYTES;
        ledger[index_of(layout::FIRST_GROUP)] = batch.groups.start;
        ledger[index_of(layout::GROUP_BYTES)] = in_bytes(batch.words_each);
        ledger[index_of(layout::GROUPS)..][..3].copy_from_slice(&self.grid.groups);
        // While one workgroup waits for a page, another may spend lavapipe 22.3's loop budget waiting for it.
        for group in ledger[STREAMS..].chunks_mut(batch.words_each) {
            batch.streams.iter().for_each(|stream| group[stream.start] = 0);
        }
        let rows = ledger[index_of(layout::LANES)..].chunks_mut(index_of(layout::LANE_BYTES));
        for (row, stream) in rows.zip(&batch.streams) {
            row.copy_from_slice(&[stream.start, stream.end].map(in_bytes));
        }
    }

    /// Judges a batch that has ended, and clears its words. False if it must run again with more room.
    fn take_in(&mut self, batch: &Batch, words: &mut [u32]) -> bool {
        let all_fit = self.rooms.measure(batch, words);
        let is_final = all_fit || batch.is_at_limit;
        if is_final {
            self.has_overflowed |= !all_fit;
            self.judge(batch, words);
        } else {
            self.rooms.note_restart();
        }
        batch.clear(words);
        is_final
    }

    fn judge(&mut self, batch: &Batch, words: &[u32]) {
        let (grid, at_once) = (self.grid, (rooms::BATCH_WORDS as usize / batch.words_each).max(2));
        let id_of = |number: u32| grid.id_of(number);
        let mut firsts = batch.groups.clone().map(|number| number * grid.lanes());
        for words in words.chunks(at_once * batch.words_each) {
            let streams: Vec<&[u32]> =
                words.chunks(batch.words_each).flat_map(|group| batch.streams_of(group)).collect();
            let groups = streams.chunks(batch.streams.len()).zip(&mut firsts);
            self.judge.judge(&Vec::from_iter(groups.map(|(streams, first)| Group {
                streams,
                first,
                id_of: &id_of,
            })));
        }
    }

    fn gaps(&self, was_cut: bool) -> Vec<Diagnostic> {
        let mut gaps: Vec<Diagnostic> = Vec::new();
        let groups = counted(self.judge.cut_groups(), "workgroup");
        if self.has_overflowed {
            let text = format!(
                "the checks ran out of room: the accesses and barriers of {groups} do not fit in the limit of 256 MiB"
            );
            gaps.push(Diagnostic::new(text).help("give each workgroup less to do"));
        } else if self.judge.cut_groups() > 0 && !was_cut {
            gaps.push(Diagnostic::new(format!(
                "the driver ended {groups} early, so results may be wrong and findings missing"
            )));
        }
        if self.judge.is_out_of_room() {
            let text =
                "`race` ran out of room: comparing workgroups with each other is past its limit of 768 MiB";
            gaps.push(Diagnostic::new(text).help("run fewer workgroups"));
        }
        gaps
    }
}
