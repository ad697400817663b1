//! Which commands print, are checked, are listed and are captured.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Mutex;

use rustc_hash::FxHashMap;

use super::modules::ShaderChoice;
use super::notices::Choice;
use super::{Command, Session, lock};
use crate::Diagnostic;
use crate::diagnostic::{counted, error};
use crate::passes::matches_pattern;

/// Of the labels that are kept to suggest.
const MOST_LABELS: usize = 4096;

/// A command must pass each kind of filter that is given, by any one of that kind.
#[derive(Clone, Default)]
pub struct CommandFilter {
    pub numbers: Vec<Range<u64>>,
    pub frames: Vec<Range<u64>>,
    pub labels: Vec<String>,
}

impl CommandFilter {
    pub fn is_set(&self) -> bool {
        !(self.numbers.is_empty() && self.frames.is_empty() && self.labels.is_empty())
    }

    fn admits(&self, command: &Command) -> bool {
        let has = |ranges: &[Range<u64>], own: u64| {
            ranges.is_empty() || ranges.iter().any(|one| one.contains(&own))
        };
        let is_around = |pattern: &String| has_labels(command.labels(), pattern);
        has(&self.numbers, command.number())
            && has(&self.frames, command.frame().unwrap_or(0))
            && (self.labels.is_empty() || self.labels.iter().any(is_around))
    }
}

/// As a list shows them.
const LABEL_SEPARATOR: &str = " > ";

/// A pattern matches one label. If it has several parts, each may instead match a label inside the last one's.
fn has_labels(labels: &[String], pattern: &str) -> bool {
    let mut inner = labels.iter();
    labels.iter().any(|label| matches_pattern(pattern, label))
        || pattern.split(LABEL_SEPARATOR).all(|part| inner.any(|label| matches_pattern(part, label)))
}

#[derive(Default)]
pub struct Chooser {
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    commands: u64,
    frames: u64,
    has_frames: bool,
    labels: BTreeSet<String>,
    matched_patterns: BTreeSet<String>,
    has_admitted: bool,
    has_chosen: bool,
}

impl Chooser {
    /// For those of one submission. Lists the chosen ones, if that is asked for.
    pub fn choose(&self, session: &Session, commands: &[Command]) -> Vec<Choice> {
        let (options, mut seen) = (&session.options, lock(&self.seen));
        let (mut by_shaders, mut chosen) = (FxHashMap::<usize, ShaderChoice>::default(), Vec::new());
        let choose = |command: &Command| {
            let shaders = by_shaders
                .entry(command.shaders_key())
                .or_insert_with(|| session.modules.choose(command.stages()));
            let is_admitted = options.commands.admits(command);
            let is_chosen = is_admitted && shaders.is_selected;
            seen.note(command, &options.commands);
            (seen.has_admitted, seen.has_chosen) =
                (seen.has_admitted || is_admitted, seen.has_chosen || is_chosen);
            chosen.extend((is_chosen && options.lists).then(|| command.clone()));
            Choice {
                is_silent: !is_admitted,
                is_captured: is_chosen && session.captures.is_open(),
                twin_stages: shaders.replaced_stages | if is_admitted { shaders.deferred_stages } else { 0 },
            }
        };
        let choices = commands.iter().map(choose).collect();
        if !chosen.is_empty() {
            session.sink.list(&chosen);
        }
        choices
    }

    /// Why nothing was chosen, unless `--shader` has a warning of its own that says so.
    pub fn unmatched(&self, session: &Session, has_warned: bool) -> Option<Diagnostic> {
        let (seen, options) = (lock(&self.seen), &session.options);
        let filter = &options.commands;
        let needs_one = filter.is_set() || options.lists || options.capture_folder.is_some();
        if !needs_one || seen.has_chosen || (seen.has_admitted && has_warned) {
            return None;
        }
        let frames = if seen.frames > 1 { format!(" in {} frames", seen.frames) } else { String::new() };
        let had = format!("the program submitted {}{frames}", counted(seen.commands, "command"));
        let mut warning = match seen.commands {
            0 => error!(Usage, "the program submitted no dispatch, draw or ray trace"),
            _ if !filter.frames.is_empty() && !seen.has_frames => {
                error!(Usage, "no command was chosen: {had}")
                    .help("it has no swapchain, so all are in frame 0")
            }
            _ => error!(Usage, "no command was chosen: {had}").help("both count from 0; --list shows them"),
        };
        let is_unmet = |pattern: &&String| !seen.matched_patterns.contains(*pattern);
        if let Some(pattern) =
            filter.labels.iter().find(is_unmet).filter(|_| seen.commands > 0 && !seen.has_admitted)
        {
            warning = error!(Usage, "--at-label `{pattern}` matched no label around a command")
                .suggest(pattern, &seen.labels);
        }
        Some(warning.diagnostic().clone())
    }
}

impl Seen {
    fn note(&mut self, command: &Command, filter: &CommandFilter) {
        self.commands = self.commands.max(command.number().saturating_add(1));
        self.has_frames |= command.frame().is_some();
        self.frames = self.frames.max(command.frame().unwrap_or(0).saturating_add(1));
        for pattern in &filter.labels {
            if !self.matched_patterns.contains(pattern) && has_labels(command.labels(), pattern) {
                self.matched_patterns.insert(pattern.clone());
            }
        }
        for label in command.labels().iter().filter(|_| !filter.labels.is_empty()) {
            if self.labels.len() < MOST_LABELS && !self.labels.contains(label) {
                self.labels.insert(label.clone());
            }
        }
    }
}
