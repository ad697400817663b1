//! Tells each finding once its first command has finished, and keeps that order for the end.

use std::sync::Mutex;
use std::sync::atomic::AtomicU32;

use rustc_hash::FxHashMap;

use super::{Command, Commands, Session, lock};
use crate::Diagnostic;
use crate::buffer::ring::layout::UNKNOWN_COMMAND;
use crate::ir::Stage;
use crate::passes::sanitize::reports::{self, Reports};
use crate::passes::sanitize::ring::workgroups::Workgroups;
use crate::passes::sanitize::{self, Check, Finding, FindingKey, Findings};

/// A finding inside a program.
#[derive(Clone)]
pub struct Found {
    /// With the values of its first command's lowest invocation.
    pub finding: Finding,
    pub command: Option<Command>,
    /// Whether the count is that of the whole run.
    pub is_counted: bool,
    pub is_from_naga: bool,
    /// Also by a rule for a name that the program has given.
    pub is_allowed: bool,
    /// The rule that would allow it.
    pub rule: String,
}

/// Of all devices.
#[derive(Default)]
pub struct Told {
    /// Each with its place in the order.
    by_place: Mutex<FxHashMap<FindingKey, (usize, Found)>>,
}

impl Told {
    /// Says whether it is the first of its place, and is not allowed.
    fn tell(&self, session: &Session, mut finding: Finding, command: Option<&Command>) -> bool {
        let mut by_place = lock(&self.by_place);
        let (place, order) = (finding.place(), by_place.len());
        if by_place.contains_key(&place) {
            return false;
        }
        // Only compute shaders list events.
        finding.stage = finding.stage.or(Some(Stage::Compute));
        let is_from_naga = session.modules.recall(command, finding.stage, &*session.sink);
        let (is_allowed, rule) = session.modules.allowance(command, &finding);
        let found =
            Found { finding, command: command.cloned(), is_counted: false, is_from_naga, is_allowed, rule };
        if !is_allowed {
            session.sink.finding(&found);
        }
        by_place.insert(place, (order, found));
        !is_allowed
    }

    /// In the order in which they were told, with the counts of `whole`.
    pub fn finish(&self, whole: impl Iterator<Item = Finding>) -> Vec<Found> {
        let mut by_place = std::mem::take(&mut *lock(&self.by_place));
        for finding in whole {
            if let Some((_, found)) = by_place.get_mut(&finding.place()) {
                (found.finding.count, found.is_counted) = (finding.count, true);
            }
        }
        let mut all = Vec::from_iter(by_place.into_values());
        all.sort_by_key(|(order, _)| *order);
        all.into_iter().map(|(_, found)| found).collect()
    }
}

/// The checks of one device.
pub struct DeviceChecks<'a> {
    session: &'a Session,
    report_buffer: &'a [AtomicU32],
    pub workgroups: Workgroups<'a>,
    /// The bytes of records that hold nothing more to tell.
    settled_bytes: u32,
    pub has_told: bool,
    /// The first command in which a check gave an access or an operation another result than the driver would.
    /// Only a site's first command is known, so any later one may have done so too.
    pub first_altered: Option<u64>,
}

impl<'a> DeviceChecks<'a> {
    pub fn new(session: &'a Session, report_buffer: &'a [AtomicU32]) -> Self {
        let workgroups = Workgroups::new(&session.modules.checker);
        Self { session, report_buffer, workgroups, settled_bytes: 0, has_told: false, first_altered: None }
    }

    /// Tells the new findings of the commands that have finished.
    pub fn tell_of_finished(&mut self, commands: &Commands) {
        let has_concluded = self.workgroups.conclude(|word| commands.has_finished(word));
        let reserved = reports::reserved_bytes(self.report_buffer);
        if !has_concluded && reserved == self.settled_bytes {
            return;
        }
        // Work in flight may be halfway through a record.
        if commands.unfinished().next().is_none() {
            self.settled_bytes = reserved;
        }
        let mut findings = self.so_far().0.finish();
        findings.retain(|finding| commands.has_finished(finding.command_word.unwrap_or(UNKNOWN_COMMAND)));
        self.tell(findings, commands);
    }

    /// Once nothing more will be read from the device.
    pub fn finish(&mut self, commands: &Commands, has_aborted: bool) {
        let (checker, has_seen_all) = (&self.session.modules.checker, self.workgroups.finish());
        let (findings, is_whole) = self.so_far();
        self.tell(findings.clone().finish(), commands);
        checker.collect(findings);
        if !is_whole {
            checker.note_gap(sanitize::lost_reports());
        }
        if reports::has_lost_events(self.report_buffer) {
            let text = "the checks ran out of room: the ring was too full for some accesses and barriers";
            let help = "raise --buffer-size, check fewer commands with --shader or --at-command, or name only `nan,bounds,undefined`";
            checker.note_gap(Diagnostic::new(text).help(help));
        } else if !has_seen_all && !has_aborted {
            checker.note_gap(Diagnostic::new(
                "the checks did not see all of some workgroups, which never ended",
            ));
        }
    }

    /// With whether every site that has counted has a record.
    fn so_far(&self) -> (Findings, bool) {
        let mut findings = self.workgroups.findings.clone();
        let is_whole =
            self.session.modules.checker.add_reports(&Reports::new(self.report_buffer), &mut findings);
        (findings, is_whole)
    }

    fn tell(&mut self, findings: Vec<Finding>, commands: &Commands) {
        for finding in findings {
            if let Some(unchecked) = finding.as_unchecked() {
                (!finding.is_allowed()).then(|| self.session.modules.checker.leave_out(unchecked));
                continue;
            }
            let command = finding.command_word.and_then(|word| commands.find(word));
            if matches!(finding.check, Check::Bounds | Check::Undefined) {
                // A command that is no longer known was seen here when it was.
                let own = command.map(Command::number).or(self.first_altered).unwrap_or(0);
                self.first_altered = Some(self.first_altered.map_or(own, |first| first.min(own)));
            }
            self.has_told |= self.session.told.tell(self.session, finding, command);
        }
    }
}
