//! Findings, and how those of one place become one.

use rustc_hash::FxHashMap;

use super::catalog::{Role, Sink, Spot, SpotKey};
use super::spread::Spread;
use super::template::MessageTemplate;
use super::{Check, Unchecked};
use crate::spirv::Stage;
use crate::{Diagnostic, Location};

/// A fault that a check found. It stands once for its place, however often it happened.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// The check that found it.
    pub check: Check,
    /// What happened in `invocation`, with the names and the values.
    pub text: String,
    /// Where, if the module has line information.
    pub location: Option<Location>,
    /// The lowest global id or pixel that it happened in: by z, then y, then x.
    pub invocation: [u32; 3],
    /// How often it happened. For a barrier, in how many workgroups.
    pub count: u64,
    /// The second access of a race.
    pub other: Option<OtherAccess>,
    /// The first step that it happened in, in a run of several. `invocation` is the lowest of that step.
    pub step: Option<u32>,
    /// The pass of that step, in a run of several.
    pub pass: Option<u32>,
    /// The stage, in a draw that has a vertex shader.
    pub stage: Option<Stage>,
    /// Where the bad value came to matter, unless the fault matters at once.
    pub reached: Option<Reached>,
    /// The function that the line is in, unless that is the entry point.
    pub function: Option<String>,
    /// The line that called that function. A race has those of all its calls.
    pub callers: Vec<Location>,
    /// More that bears on it.
    pub note: Option<String>,
    /// How to mend it, where one way is usual.
    pub help: Option<String>,
    pub(crate) spot: Spot,
    pub(crate) role: Role,
    /// Inside a program: the word of the first command that it happened in, where that is known.
    pub(crate) command_word: Option<u32>,
    pub(crate) spread: Spread,
    /// Under a debugger: how many lines `invocation` had come to, where that is known.
    pub(crate) lines_passed: Option<u32>,
}

/// The access that a [`Finding`]'s own races with.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OtherAccess {
    /// Where, if the module has line information.
    pub location: Option<Location>,
    /// Its global id or pixel.
    pub invocation: [u32; 3],
    pub(crate) spot: Spot,
}

/// The first place at which a [`Finding`]'s bad value mattered.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reached {
    /// Such as "a buffer" or "a branch".
    pub what: &'static str,
    /// Where, if the module has line information.
    pub location: Option<Location>,
    pub(crate) sink: Sink,
    pub(crate) spot: Spot,
}

/// What the checks made of a run, or of a whole program.
#[derive(Default)]
pub struct Verdict {
    pub findings: Vec<Finding>,
    /// The findings that the user lets pass.
    pub allowed: Vec<Finding>,
    /// What they could not judge.
    pub unchecked: Vec<Unchecked>,
    /// Where they ran out of room, or otherwise did not see all.
    pub gaps: Vec<Diagnostic>,
}

/// Orders invocations as messages are ordered.
pub fn order_of([x, y, z]: [u32; 3]) -> [u32; 3] {
    [z, y, x]
}

/// An unknown command comes last.
pub fn order_of_command(word: Option<u32>) -> u32 {
    word.unwrap_or(u32::MAX)
}

impl Finding {
    pub(super) fn new(check: Check, spot: &Spot, text: String, invocation: [u32; 3], count: u64) -> Self {
        let (other, step, pass, stage, reached, note, help, role, command_word, spread) = Default::default();
        Self {
            check,
            text,
            location: spot.location.clone(),
            invocation,
            count,
            other,
            step,
            pass,
            stage,
            function: spot.helper.as_ref().map(|helper| helper.name.clone()),
            callers: spot.helper.iter().flat_map(|helper| &helper.callers).flatten().cloned().collect(),
            reached,
            role,
            note,
            help,
            spot: spot.clone(),
            command_word,
            spread,
            lines_passed: None,
        }
    }

    /// Whether both first happened in one command, or in one pass of one step.
    pub(super) fn is_of_the_work_of(&self, other: &Self) -> bool {
        (self.command_word, self.step, self.pass) == (other.command_word, other.step, other.pass)
    }

    /// What it says cannot be judged, if it is no fault.
    pub(crate) fn as_unchecked(&self) -> Option<Unchecked> {
        (self.role == Role::Unchecked).then(|| Unchecked::new(self.check, &self.text, self.location.clone()))
    }

    /// A race is allowed by either of its lines.
    pub(crate) fn spots(&self) -> impl Iterator<Item = &Spot> {
        [&self.spot].into_iter().chain(self.other.as_ref().map(|other| &other.spot))
    }

    pub(crate) fn is_allowed(&self) -> bool {
        self.spots().any(|spot| spot.allowed.contains(self.check))
    }

    /// Lowest for the one that a place shows.
    fn rank(&self) -> impl Ord + use<> {
        (order_of_command(self.command_word), self.step, self.pass, order_of(self.invocation))
    }

    pub(crate) fn place(&self) -> FindingKey {
        (self.check, self.spot.key(), self.other.as_ref().map(|other| other.spot.key()), self.is_allowed())
    }
}

/// A race has a place for each pair of lines. Two modules may have a line in common that only one may pass.
pub type FindingKey = (Check, SpotKey, Option<SpotKey>, bool);

impl Verdict {
    pub fn new(mut all: Vec<Finding>, mut unchecked: Vec<Unchecked>, gaps: Vec<Diagnostic>) -> Self {
        let said = all.iter().filter(|one| !one.is_allowed()).filter_map(Finding::as_unchecked);
        said.for_each(|one| _ = one.add_to(&mut unchecked));
        all.retain(|one| one.role == Role::Fault);
        let (allowed, findings) = all.into_iter().partition(Finding::is_allowed);
        Self { findings, allowed, unchecked, gaps }
    }
}

/// Collects findings from many sites, modules and devices.
///
/// A place shows its lowest invocation's first fault. Its count adds up the sites that say the same,
/// which are copies that a compiler has made, and leaves out the line's other faults.
#[derive(Clone, Default)]
pub struct Findings {
    all: Vec<Finding>,
    by_description: FxHashMap<(FindingKey, Role, MessageTemplate), usize>,
    /// In a run: the step, pass and stage of those that are added next.
    pub origin: Option<(Option<u32>, Option<u32>, Option<Stage>)>,
    /// Inside a program: their command, unless they have their own.
    pub command_word: Option<u32>,
}

impl Findings {
    /// `description` is its text less the values.
    pub(super) fn add(&mut self, mut finding: Finding, description: MessageTemplate) {
        if let Some(origin) = self.origin {
            (finding.step, finding.pass, finding.stage) = origin;
            finding.spread.move_to(finding.pass.unwrap_or(0));
        }
        finding.command_word = finding.command_word.or(self.command_word);
        let index = *self
            .by_description
            .entry((finding.place(), finding.role, description))
            .or_insert(self.all.len());
        let Some(earlier) = self.all.get_mut(index) else { return self.all.push(finding) };
        let count = earlier.count.saturating_add(finding.count);
        let mut spread = std::mem::take(&mut earlier.spread);
        spread.take_in(&finding.spread);
        if finding.rank() < earlier.rank() {
            *earlier = finding;
        }
        (earlier.count, earlier.spread) = (count, spread);
    }

    #[cfg(has_layer)]
    pub fn take_in(&mut self, other: Self) {
        let mut described = Vec::from_iter(other.by_description);
        described.sort_by_key(|(_, index)| *index);
        described
            .into_iter()
            .for_each(|((.., description), index)| self.add(other.all[index].clone(), description));
    }

    /// By command, and then by file and line.
    pub fn finish(mut self) -> Vec<Finding> {
        let (mut weighed, mut places) = (super::evidence::weigh(&self.all), FxHashMap::default());
        weighed.sort_by_key(Finding::rank);
        self.all.clear();
        for finding in weighed {
            let index = *places.entry((finding.place(), finding.role)).or_insert(self.all.len());
            match self.all.get_mut(index) {
                Some(first) => first.spread.take_in(&finding.spread),
                None => self.all.push(finding),
            }
        }
        let line = |location: &Option<Location>| location.clone().map(|at| (at.file, at.line));
        self.all.sort_by_cached_key(|finding| {
            (
                order_of_command(finding.command_word),
                line(&finding.location),
                finding.check,
                finding.other.as_ref().map(|other| line(&other.location)),
            )
        });
        self.all
    }
}
