//! Copies functions, and changes their parameters. The calls are for the caller to mend.

use rustc_hash::FxHashMap;

use super::lines::LineTracker;
use super::{Function, Shader};
use crate::spirv::view::{self, DebugInfo};
use crate::spirv::{Decoration, Id, Instruction, Op};

impl Shader {
    /// Adds a copy with new ids and the same names and lines, and gives its index. The function may hold
    /// no opaque instruction, whose ids could not be told.
    pub(crate) fn copy_function(&mut self, index: usize) -> usize {
        let mut copy = self.functions[index].clone();
        copy.trailing.clear();
        copy.head.push(LineTracker::at_start_of(self, index).marked().marker());
        self.keep_only_lines(&mut copy);

        let defined =
            copy.instructions().map(|one| one.result).chain(copy.blocks.iter().map(|block| block.label));
        let defined: Vec<Id> = defined.filter(|id| id.is_some()).collect();
        let new_ids: FxHashMap<Id, Id> = defined.iter().map(|&old| (old, self.ids.fresh())).collect();
        defined.iter().for_each(|old| self.copy_annotations(*old, new_ids[old]));

        let renamed = |id: Id| new_ids.get(&id).copied().unwrap_or(id);
        copy.blocks.iter_mut().for_each(|block| block.label = renamed(block.label));
        let in_blocks =
            copy.blocks.iter_mut().flat_map(|block| block.body.iter_mut().chain(&mut block.trailing));
        for instruction in std::iter::once(&mut copy.definition).chain(&mut copy.head).chain(in_blocks) {
            self.relink(index).map_labels(instruction, renamed);
            instruction.result = renamed(instruction.result);
            self.ids.note(instruction, &self.globals);
        }
        self.functions.push(copy);
        self.functions.iter().len() - 1
    }

    /// Other debug information describes the original's variables.
    fn keep_only_lines(&self, function: &mut Function) {
        let debug_sets = self.globals.debug_sets();
        let is_kept = |one: &Instruction| {
            let meaning = view::Extended::of(one).and_then(view::Extended::as_debug_info);
            !one.is_of_set(&debug_sets) || matches!(meaning, Some(DebugInfo::Line { .. } | DebugInfo::NoLine))
        };
        function.blocks.iter_mut().for_each(|block| block.body.retain(is_kept));
    }

    /// Its name, and the decorations that a value or a pointer may have.
    pub(crate) fn copy_annotations(&mut self, from: Id, to: Id) {
        if let Some(name) = self.annotations.name(from).map(str::to_owned) {
            self.annotations.set_name(to, &name);
        }
        for (decoration, value) in self.annotations.all(from).to_vec() {
            match decoration {
                Decoration::FPRoundingMode | Decoration::FPFastMathMode => {
                    self.annotations.decorate(to, decoration, &[value])
                }
                Decoration::NonUniform | Decoration::NoContraction | Decoration::RelaxedPrecision => {
                    self.annotations.decorate(to, decoration, &[]);
                }
                Decoration::AliasedPointer
                | Decoration::RestrictPointer
                | Decoration::Aliased
                | Decoration::Restrict => {
                    self.annotations.decorate(to, decoration, &[]);
                }
                _ => {}
            }
        }
    }

    /// It becomes the last.
    pub(crate) fn add_parameter(&mut self, function: usize, ty: Id) -> Id {
        let parameter = Instruction::value(ty, self.ids.fresh(), Op::FunctionParameter);
        let id = parameter.result;
        self.ids.note(&parameter, &self.globals);
        self.functions[function].head.push(parameter);
        self.retype(function);
        id
    }

    /// Its id is left for the caller to define, and loses its decorations.
    pub(crate) fn remove_parameter(&mut self, function: usize, parameter: Id) {
        self.functions[function].head.retain(|one| one.result != parameter);
        if !self.annotations.all(parameter).is_empty() {
            self.annotations
                .remove_where(|one| view::Decorate::of(one).is_some_and(|one| one.target == parameter));
        }
        self.retype(function);
    }

    fn retype(&mut self, index: usize) {
        let function = &self.functions[index];
        let (result, parameters): (Id, Vec<Id>) =
            (function.return_type(), function.parameters().map(|one| one.ty).collect());
        let control = view::Function::of(&function.definition).map_or(0, |definition| definition.control);
        let signature = self.declare().ty(view::TypeFunction { result, parameters: &parameters });
        self.functions[index].definition.set(view::Function { control, signature });
    }
}
