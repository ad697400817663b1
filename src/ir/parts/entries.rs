//! Entry points, with their interfaces and execution modes.

use std::fmt;

use rustc_hash::FxHashSet;

use super::remove_from;
use crate::Result;
use crate::api_names::ENTRY;
use crate::diagnostic::error;
use crate::ir::Stage;
use crate::spirv::view::{self, Text, View};
use crate::spirv::{ExecutionMode, ExecutionModel, Id, Instruction, string_words};

#[derive(Clone, Debug)]
pub struct EntryPoint {
    /// The place of its instruction in the section.
    pub index: usize,
    /// None for an OpenCL kernel, or for a model from a later grammar.
    pub stage: Option<Stage>,
    pub function: Id,
    pub name: String,
}

impl fmt::Display for EntryPoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.stage {
            Some(stage) => write!(f, "{} ({stage})", self.name),
            None => f.write_str(&self.name),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entries {
    points: Vec<Instruction>,
    modes: Vec<Instruction>,
}

impl Entries {
    pub(in crate::ir) fn new(points: Vec<Instruction>, modes: Vec<Instruction>) -> Self {
        Self { points, modes }
    }

    pub(in crate::ir) fn sections(&self) -> [&[Instruction]; 2] {
        [&self.points, &self.modes]
    }

    pub(in crate::ir) fn remove_where(&mut self, unwanted: impl Fn(&Instruction) -> bool) -> bool {
        remove_from([&mut self.points, &mut self.modes], unwanted)
    }

    pub fn all(&self) -> Vec<EntryPoint> {
        let describe = |(index, instruction): (usize, &Instruction)| {
            let entry = view::EntryPoint::of(instruction)?;
            let stage = entry.model.known().and_then(Stage::from_model);
            Some(EntryPoint { index, stage, function: entry.function, name: entry.name.to_string() })
        };
        self.points.iter().enumerate().filter_map(describe).collect()
    }

    /// The entry point of that name; with no name, the only one, or else the only one that can run.
    pub fn choose(&self, name: Option<&str>) -> Result<EntryPoint> {
        let all = self.all();
        let mut candidates: Vec<&EntryPoint> =
            all.iter().filter(|entry| name.is_none_or(|name| entry.name == name)).collect();
        let has_stage = |stage: &Stage| candidates.iter().any(|entry| entry.stage == Some(*stage));
        if let Some(likeliest) = [Stage::Compute, Stage::Fragment].into_iter().find(has_stage) {
            candidates.retain(|entry| entry.stage == Some(likeliest));
        }
        match (&candidates[..], name) {
            ([only], _) => Ok((*only).clone()),
            ([], Some(name)) => Err(error!(Usage, "the module has no entry point `{name}`")
                .suggest(name, all.iter().map(|entry| &entry.name))),
            ([], None) => Err(error!(Usage, "the module has no entry point")),
            _ => {
                let listed: Vec<String> = all.iter().map(ToString::to_string).collect();
                Err(error!(Usage, "the module has several entry points: {}", listed.join(", "))
                    .help(format!("choose one with {ENTRY}")))
            }
        }
    }

    /// Whether a function is that of an entry point of this model, and of no other model's.
    pub fn is_only(&self, function: Id, model: ExecutionModel) -> bool {
        let entries = self.points.iter().filter_map(view::EntryPoint::of);
        let mut models =
            entries.filter(|entry| entry.function == function).map(|entry| entry.model).peekable();
        models.peek().is_some() && models.all(|own| own == model)
    }

    pub(in crate::ir) fn add(&mut self, stage: Stage, function: Id, name: &str) {
        let name = string_words(name);
        let entry = view::EntryPoint {
            model: stage.model().into(),
            function,
            name: Text::new(&name),
            interface: &[],
        };
        self.points.push(Instruction::effect(entry));
    }

    #[cfg(has_layer)]
    pub fn rename(&mut self, entry: &EntryPoint, name: &str) {
        let (original, name) = (self.points[entry.index].clone(), string_words(name));
        if let Some(own) = view::EntryPoint::of(&original) {
            self.points[entry.index].set(view::EntryPoint { name: Text::new(&name), ..own });
        }
    }

    /// Drops the other entry points and their modes, but not their code. Says whether there were any.
    pub fn keep_only(&mut self, entry: &EntryPoint) -> bool {
        let had_others = self.points.len() > 1;
        self.points = vec![self.points.swap_remove(entry.index)];
        let is_of_another = |one: &Instruction| {
            view::ExecutionMode::of(one).is_some_and(|mode| mode.function != entry.function)
        };
        let had_modes = remove_from([&mut self.modes], is_of_another);
        had_others || had_modes
    }

    /// Gives the entry points of one function, and their modes, another.
    pub fn replace_function(&mut self, old: Id, function: Id) {
        for one in self.points.iter_mut().chain(&mut self.modes) {
            let original = one.clone();
            match original.view() {
                View::EntryPoint(entry) if entry.function == old => {
                    one.set(view::EntryPoint { function, ..entry })
                }
                View::ExecutionMode(mode) if mode.function == old => {
                    one.set(view::ExecutionMode { function, ..mode });
                    // The view stands for `OpExecutionModeId` too.
                    one.opcode = original.opcode;
                }
                _ => {}
            }
        }
    }

    pub fn interface(&self, entry: &EntryPoint) -> &[Id] {
        view::EntryPoint::of(&self.points[entry.index]).map_or(&[], |entry| entry.interface)
    }

    pub(in crate::ir) fn add_to_interface(&mut self, entry: &EntryPoint, variable: Id) {
        if !self.interface(entry).contains(&variable) {
            edit_interface(&mut self.points[entry.index], |interface| interface.push(variable));
        }
    }

    /// Says whether any interface listed one of them.
    pub(in crate::ir) fn remove_from_interfaces(&mut self, variables: &FxHashSet<Id>) -> bool {
        let mut removed = false;
        for point in &mut self.points {
            edit_interface(point, |interface| {
                removed |= interface.iter().any(|listed| variables.contains(listed));
                interface.retain(|listed| !variables.contains(listed));
            });
        }
        removed
    }

    /// The parameters of each of an entry point's execution modes of one kind.
    pub fn modes(&self, entry: &EntryPoint, kind: ExecutionMode) -> impl Iterator<Item = &[u32]> {
        let function = entry.function;
        let modes = self.modes.iter().filter_map(view::ExecutionMode::of);
        modes.filter(move |one| one.function == function && one.mode == kind).map(|one| one.parameters)
    }

    /// The parameters of an execution mode that takes ids, if the entry point has it.
    pub fn mode_ids(&self, entry: &EntryPoint, kind: ExecutionMode) -> Option<&[Id]> {
        self.modes(entry, kind).next().map(bytemuck::cast_slice)
    }

    pub fn add_mode(&mut self, function: Id, mode: ExecutionMode, parameters: &[u32]) {
        self.modes.push(Instruction::effect(view::ExecutionMode { function, mode: mode.into(), parameters }));
    }
}

fn edit_interface(point: &mut Instruction, edit: impl FnOnce(&mut Vec<Id>)) {
    let original = point.clone();
    if let Some(entry) = view::EntryPoint::of(&original) {
        let mut interface = entry.interface.to_vec();
        edit(&mut interface);
        point.set(view::EntryPoint { interface: &interface, ..entry });
    }
}
