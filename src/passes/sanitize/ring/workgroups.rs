//! Sorts a ring's events into workgroups, and analyzes each once all its invocations have ended.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::checker::Checker;
use crate::buffer::ring::layout::{EVENT_IDS, UNKNOWN_COMMAND};
use crate::passes::sanitize::{Findings, Group, RaceDetector, layout};
use crate::{Diagnostic, limits};

/// More than any device allows.
const MOST_LANES: u32 = 4096;
/// What an unfinished workgroup is taken to cost for each lane, beside its events.
const WORDS_A_LANE: usize = 8;

pub struct Workgroups<'a> {
    checker: &'a Checker,
    /// By ticket.
    unfinished: FxHashMap<u32, Workgroup>,
    words_held: usize,
    /// By the command's word, and the module.
    detectors: BTreeMap<(u32, u32), RaceDetector>,
    /// Of the commands that have been concluded.
    pub findings: Findings,
    has_cut_groups: bool,
}

struct Workgroup {
    command_word: u32,
    module: u32,
    size: [u32; 3],
    first_id: [u32; 3],
    streams: Vec<Vec<u32>>,
    lanes_running: usize,
}

impl<'a> Workgroups<'a> {
    pub fn new(checker: &'a Checker) -> Self {
        let (unfinished, words_held, detectors, findings, has_cut_groups) = Default::default();
        Self { checker, unfinished, words_held, detectors, findings, has_cut_groups }
    }

    /// `records` are whole, but may hold anything.
    pub fn take_in(&mut self, mut records: &[u32]) {
        while let Some(&id) = records.split_off_first() {
            match *records.split_off(..id.wrapping_sub(EVENT_IDS) as usize).unwrap_or_default() {
                [ticket, _, layout::START, command_word, module, width, height, depth, x, y, z] => {
                    self.start(ticket, (command_word, module), [width, height, depth], [x, y, z]);
                }
                [ticket, lane, ref event @ ..] => self.add(ticket, lane, event),
                _ => {}
            }
        }
        if self.words_held * size_of::<u32>() > limits::EVENT_BYTES as usize {
            self.analyze_the_unfinished();
            let text = "the checks ran out of room: the accesses and barriers of unfinished workgroups are past the limit of 256 MiB";
            self.checker.note_gap(Diagnostic::new(text));
        }
    }

    /// For when events have gone missing, which would make the rest mislead.
    pub fn forget_the_unfinished(&mut self) {
        if !self.unfinished.is_empty() {
            self.checker.note_gap(Diagnostic::new(
                "the checks did not see all of some workgroups, whose records were cut off",
            ));
        }
        (self.unfinished, self.words_held) = Default::default();
    }

    /// Analyzes what there is of the rest. Says whether every workgroup was seen whole.
    pub fn finish(&mut self) -> bool {
        self.analyze_the_unfinished();
        self.conclude(|_| true);
        !self.has_cut_groups
    }

    /// Adds the findings of the commands whose words pass the test. Says whether there were any such commands.
    pub fn conclude(&mut self, has_finished: impl Fn(u32) -> bool) -> bool {
        let (finished, running): (BTreeMap<_, _>, _) =
            std::mem::take(&mut self.detectors).into_iter().partition(|&((word, _), _)| has_finished(word));
        self.detectors = running;
        for ((word, _), detector) in &finished {
            self.findings.command_word = Some(*word).filter(|&word| word != UNKNOWN_COMMAND);
            detector
                .add_to(&mut self.findings)
                .into_iter()
                .for_each(|unchecked| self.checker.leave_out(unchecked));
            self.has_cut_groups |= detector.cut_groups() > 0;
        }
        self.findings.command_word = None;
        !finished.is_empty()
    }

    fn start(&mut self, ticket: u32, (command_word, module): (u32, u32), size: [u32; 3], first_id: [u32; 3]) {
        let lanes = size.into_iter().fold(1, u32::saturating_mul);
        if (1..=MOST_LANES).contains(&lanes) {
            let streams = vec![Vec::new(); lanes as usize];
            self.words_held += streams.len() * WORDS_A_LANE;
            self.unfinished.insert(
                ticket,
                Workgroup { command_word, module, size, first_id, lanes_running: streams.len(), streams },
            );
        }
    }

    fn add(&mut self, ticket: u32, lane: u32, event: &[u32]) {
        let Some(workgroup) = self.unfinished.get_mut(&ticket) else { return };
        let Some(stream) = workgroup.streams.get_mut(lane as usize) else { return };
        stream.extend_from_slice(event);
        self.words_held += event.len();
        workgroup.lanes_running -= usize::from(event.first() == Some(&layout::END));
        if workgroup.lanes_running == 0
            && let Some(workgroup) = self.unfinished.remove(&ticket)
        {
            self.analyze(workgroup);
        }
    }

    fn analyze_the_unfinished(&mut self) {
        std::mem::take(&mut self.unfinished).into_values().for_each(|workgroup| self.analyze(workgroup));
    }

    fn analyze(
        &mut self,
        Workgroup { command_word, module, size: [width, height, _], first_id, streams, .. }: Workgroup,
    ) {
        self.words_held -= streams.iter().map(|stream| stream.len() + WORDS_A_LANE).sum::<usize>();
        let Some(catalog) = self.checker.catalog(module) else { return };
        let id_of = |lane: u32| {
            let local = [lane % width, lane / width % height, lane / width / height];
            [0, 1, 2].map(|axis| first_id[axis].wrapping_add(local[axis]))
        };
        let streams: Vec<&[u32]> = streams.iter().map(Vec::as_slice).collect();
        let detector =
            self.detectors.entry((command_word, module)).or_insert_with(|| RaceDetector::new(catalog, false));
        detector.analyze(&[Group { streams: &streams, first: 0, id_of: &id_of }]);
    }
}
