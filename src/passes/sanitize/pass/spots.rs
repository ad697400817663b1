//! Says where an instruction stands: its line, its function and that function's callers, and what is allowed there.
//!
//! A function with several calls keeps the number of the current one in a private variable. Once a driver has
//! inlined the calls, that is a constant.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::emit::{Emitter, IntoId};
use crate::ir::lines::LineTracker;
use crate::ir::{Function, Shader, variables};
use crate::passes::sanitize::Checks;
use crate::passes::sanitize::allow::AllowComments;
use crate::passes::sanitize::catalog::{Helper, Spot};
use crate::passes::{Settings, place_name};
use crate::spirv::{Id, Instruction, view};
use crate::{Location, Result};

/// The text of a module's files, and what their comments allow.
pub struct Sources {
    pub texts: BTreeMap<String, String>,
    comments: AllowComments,
}

pub struct Spots<'a> {
    settings: &'a Settings,
    sources: &'a Sources,
    module: Arc<str>,
    /// By function.
    helpers: FxHashMap<Id, Arc<Helper>>,
    /// By function, for those with callers on several lines.
    caller_variables: FxHashMap<Id, Id>,
    /// By a function that has no lines: the function and the line of its one call.
    built_ins: FxHashMap<Id, (Id, Option<Location>)>,
}

impl Sources {
    pub fn read(shader: &Shader, settings: &Settings) -> Result<Self> {
        let mut texts = shader.embedded_sources();
        if let Some(read_source) = settings.sanitize.policy.read_source {
            let files =
                BTreeSet::from_iter(shader.instructions().filter_map(view::Line::of).map(|one| one.file));
            for name in files.into_iter().filter_map(|file| shader.file_name(file)) {
                if !texts.contains_key(&name) {
                    texts.extend(read_source(&name).map(|text| (name, text)));
                }
            }
        }
        Ok(Self { comments: AllowComments::read(&texts)?, texts })
    }
}

impl<'a> Spots<'a> {
    /// `live` has the indices of the functions that may run, and `roots` those of the entry points.
    pub fn new(
        shader: &mut Shader,
        settings: &'a Settings,
        sources: &'a Sources,
        live: &[usize],
        roots: &[Id],
    ) -> Self {
        let mut callers: BTreeMap<Id, Vec<Option<Location>>> = BTreeMap::new();
        let (without_lines, mut built_ins) = (functions_with_no_lines(shader), FxHashMap::default());
        for &index in live {
            let function = &shader.functions[index];
            for (callee, location) in calls_of(shader, index) {
                if without_lines.contains(&callee) {
                    built_ins.insert(callee, (function.id(), location));
                } else if !is_body_of_entry(shader, function, callee, roots) {
                    let known = callers.entry(callee).or_default();
                    known.extend((!known.contains(&location)).then_some(location));
                }
            }
        }
        let (mut helpers, mut caller_variables) = (FxHashMap::default(), FxHashMap::default());
        for (function, callers) in callers {
            let Some(name) = place_name::function_name(shader, function) else { continue };
            if callers.len() > 1 {
                let first = shader.declare().const_u32(0);
                caller_variables.insert(function, variables::add_private(shader, "sanitize_caller", first));
            }
            helpers.insert(function, Arc::new(Helper { name: name.to_string(), callers }));
        }
        let module = settings.sanitize.names.as_ref().map_or("*", |names| names.shown()).into();
        Self { settings, sources, module, helpers, caller_variables, built_ins }
    }

    /// `instruction` describes it, for a module with no lines.
    pub fn at(&self, e: &Emitter, function: Id, id: Id, instruction: impl FnOnce() -> String) -> Spot {
        let (function, line) = self.authors(function, e.line.location(e.shader));
        let of_module = |file: &String| Location { file: file.clone(), line: 0 };
        let mut spot = Spot {
            allowed: line.as_ref().map_or(Checks::default(), |line| self.sources.comments.at(line)),
            instruction: line.is_none().then(instruction),
            location: line.or_else(|| self.settings.fallback_file.as_ref().map(of_module)),
            id: id.0,
            module: self.module.clone(),
            helper: self.helpers.get(&function).cloned(),
        };
        if let Some(names) = &self.settings.sanitize.names {
            let rules = self.settings.sanitize.policy.allowed.iter();
            spot.allowed = rules.map(|rule| rule.checks_at(names, &spot)).fold(spot.allowed, Checks::union);
        }
        spot
    }

    /// For a place in a compiler's own function, that of its call.
    fn authors(&self, function: Id, line: Option<Location>) -> (Id, Option<Location>) {
        match self.built_ins.get(&function) {
            Some((caller, line)) => self.authors(*caller, line.clone()),
            None => (function, line),
        }
    }

    /// The number of the current call among a function's callers, if it has several.
    pub fn caller(&self, e: &mut Emitter, function: Id) -> Option<Id> {
        self.caller_variables.get(&self.authors(function, None).0).map(|&variable| e.load(variable))
    }

    /// Call it before each instruction.
    pub fn note_call(&self, e: &mut Emitter, instruction: &Instruction) {
        let Some(view::Call { function, .. }) = view::Call::of(instruction) else { return };
        let Some(&variable) = self.caller_variables.get(&function) else { return };
        let location = e.line.location(e.shader);
        let number = self.helpers[&function].callers.iter().position(|caller| *caller == location);
        let number = (number.unwrap_or(0) as u32).into_id(e);
        e.store(variable, number);
    }
}

/// None are, in a module that has no lines at all.
pub fn functions_with_no_lines(shader: &Shader) -> FxHashSet<Id> {
    let has_lines = |index: &usize| {
        let mut has_any = false;
        LineTracker::for_each(shader, *index, |_, _, line| has_any |= line.file.is_some());
        has_any
    };
    let (with, without): (Vec<usize>, Vec<usize>) = (0..shader.functions.iter().len()).partition(has_lines);
    without.into_iter().filter(|_| !with.is_empty()).map(|index| shader.functions[index].id()).collect()
}

/// Each callee with the line of its call.
fn calls_of(shader: &Shader, index: usize) -> Vec<(Id, Option<Location>)> {
    let mut calls = Vec::new();
    LineTracker::for_each(shader, index, |_, instruction, line| {
        calls.extend(view::Call::of(instruction).map(|call| (call.function, line.location(shader))));
    });
    calls
}

/// Whether a compiler has wrapped the author's entry point in one of its own, as for HLSL.
fn is_body_of_entry(shader: &Shader, caller: &Function, callee: Id, roots: &[Id]) -> bool {
    let name = |function: Id| place_name::function_name(shader, function);
    let is_marked =
        shader.annotations.name(callee).is_some_and(|own| own.starts_with('@') || own.starts_with("src."));
    roots.contains(&caller.id()) && (is_marked || name(callee) == name(caller.id()))
}
