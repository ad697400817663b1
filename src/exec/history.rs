//! What the options have matched among a program's modules, so that a pattern which matched nothing is told of.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Options, WGPU_HELP};
use crate::Diagnostic;
use crate::diagnostic::error;
use crate::ir::Stage;
use crate::passes::module_names::ModuleNames;
use crate::passes::{self, Products};

/// Of the names that are kept to suggest. A program may make new modules for ever.
const MOST_NAMES: usize = 4096;

#[derive(Default)]
pub struct History {
    /// Each with its module's hash. Another device may give a module another.
    pub warnings: FxHashSet<(u64, String)>,
    matched_shaders: BTreeSet<String>,
    matched_traces: BTreeSet<String>,
    /// The patterns that reach past an end, each with the largest such length.
    overshot_traces: FxHashMap<String, u64>,
    /// By their places among the options: those that have matched, and the others' matches of another stage.
    matched_replacements: BTreeSet<usize>,
    other_stages: FxHashMap<usize, (String, Stage)>,
    module_names: BTreeSet<String>,
    traceable_names: BTreeSet<String>,
    has_met_dxc: bool,
    pub has_met_nameless_naga: bool,
    /// Whether a selected module had anything to lower.
    pub has_had_work: bool,
}

impl History {
    /// Whether `--shader` selects a module.
    pub fn selects(&mut self, options: &Options, names: &ModuleNames) -> bool {
        let matched: Vec<String> =
            options.shaders.iter().filter(|one| names.match_pattern(one)).cloned().collect();
        let is_selected = options.shaders.is_empty() || !matched.is_empty();
        self.matched_shaders.extend(matched);
        keep_some(&mut self.module_names, names.all());
        is_selected
    }

    /// The place of the first replacement for a module of these stages.
    pub fn replacement(&mut self, options: &Options, names: &ModuleNames, stages: &[Stage]) -> Option<usize> {
        for (index, one) in
            options.replacements.iter().enumerate().filter(|(_, one)| names.match_pattern(&one.pattern))
        {
            if stages.iter().any(|&stage| one.has_stage(stage)) {
                self.matched_replacements.insert(index);
                return Some(index);
            }
            self.other_stages.extend(stages.first().map(|&stage| (index, (names.shown().to_owned(), stage))));
        }
        None
    }

    pub fn note_traces(&mut self, products: &Products) {
        self.matched_traces.extend(products.matched_traces.iter().cloned());
        for (pattern, &length) in &products.overshot_traces {
            let largest = self.overshot_traces.entry(pattern.clone()).or_default();
            *largest = length.max(*largest);
        }
        keep_some(&mut self.traceable_names, products.traceable_names.iter());
        self.has_met_dxc |= products.is_traced_from_dxc;
    }

    /// An error for each replacement that took no module's place.
    pub fn unused_replacements(&self, options: &Options) -> Vec<Diagnostic> {
        let unused = options
            .replacements
            .iter()
            .enumerate()
            .filter(|(index, _)| !self.matched_replacements.contains(index));
        let errors = unused.map(|(index, one)| match self.other_stages.get(&index) {
            Some((module, stage)) => {
                let own = Vec::from_iter(one.shader.entries.all().iter().map(ToString::to_string)).join(", ");
                error!(Usage, "{} has {own}, but the program's module {module} is a {stage} shader", one.file)
            }
            None => error!(Usage, "--replace `{}` matched no module", one.pattern)
                .suggest(&one.pattern, &self.module_names),
        });
        errors.map(|error| error.diagnostic().clone()).collect()
    }

    /// A warning for each pattern that has matched nothing.
    pub fn unmatched(&self, options: &Options) -> Vec<Diagnostic> {
        let shaders = options.shaders.iter().filter(|pattern| !self.matched_shaders.contains(*pattern));
        let shaders = shaders.map(|pattern| {
            error!(Usage, "--shader `{pattern}` matched no module").suggest(pattern, &self.module_names)
        });
        // With no module selected, no name was looked for.
        let were_sought = options.shaders.is_empty() || !self.matched_shaders.is_empty();
        let is_unmatched = |pattern: &&String| were_sought && !self.matched_traces.contains(*pattern);
        let traces = options.trace.iter().filter(is_unmatched).map(|pattern| {
            if let Some(&length) = self.overshot_traces.get(pattern) {
                return passes::trace_past_the_end(pattern, length);
            }
            let error =
                error!(Usage, "--trace `{pattern}` matched no store in any {}", selected_module(options));
            match self.has_met_nameless_naga {
                true => error.help(WGPU_HELP),
                false => passes::with_trace_help(error, pattern, &self.traceable_names, self.has_met_dxc),
            }
        });
        shaders.chain(traces).map(|error| error.diagnostic().clone()).collect()
    }

    /// Why a run printed nothing, where no warning has said so and more can be said.
    pub fn explain_silence(&self, options: &Options) -> Option<Diagnostic> {
        let has_warned = !self.unmatched(options).is_empty();
        let is_filtered = options.at.is_some() || options.at_vertex.is_some();
        if has_warned
            || options.lists
            || options.counts_lines
            || options.capture_folder.is_some()
            || !options.checks.is_empty()
            || !self.warnings.is_empty()
        {
            None
        } else if !self.has_had_work {
            let cause = format!("nothing printed, since no {} had a printf", selected_module(options));
            let help = "--trace needs none, and some programs emit it only with --as-validation-layer";
            Some(Diagnostic::new(cause).help(help))
        } else {
            let help = "--at alone silences vertex shaders, and --at-vertex alone the other stages";
            is_filtered.then(|| Diagnostic::new("nothing printed in the chosen invocations").help(help))
        }
    }
}

fn selected_module(options: &Options) -> &'static str {
    if options.shaders.is_empty() { "module" } else { "module that --shader selects" }
}

fn keep_some<'a>(kept: &mut BTreeSet<String>, names: impl Iterator<Item = &'a String>) {
    let room = MOST_NAMES.saturating_sub(kept.len());
    kept.extend(names.take(room).cloned());
}
