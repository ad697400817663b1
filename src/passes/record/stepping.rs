//! The events that only a debugger needs.

use super::Builder;
use super::program::{Role, Step};
use crate::ir::analysis::usage;
use crate::ir::emit::Emitter;
use crate::ir::lines::Line;
use crate::ir::{EntryPoint, Shader};
use crate::spirv::{Id, Instruction, StorageClass, view};

/// The inputs and the push constants that a debugged entry point uses.
pub fn givens(shader: &Shader, entries: &[EntryPoint]) -> Vec<Id> {
    let is_given = |id: &Id| {
        matches!(shader.types().class_of(*id), Some(StorageClass::Input | StorageClass::PushConstant))
    };
    entries
        .iter()
        .flat_map(|entry| usage::variables(shader, entry))
        .map(|variable| variable.id)
        .filter(is_given)
        .collect()
}

impl Builder<'_> {
    /// It costs the device nothing.
    pub(super) fn mark_line(&mut self, e: &Emitter, line: Line) {
        let ty = self.no_type(e.shader);
        let site = self.site_at(e.shader, line, Role::Line, String::new(), ty);
        self.step(Step::Mark(site));
    }

    /// Records the inputs, the push constants and the named constants whole, whichever parts the invocation reads.
    pub(super) fn note_givens(&mut self, e: &mut Emitter) {
        for variable in self.givens.clone() {
            let (value, number) = (e.load(variable), self.variable_of(e.shader, variable));
            self.note_given(e, self.program.variable(number).name.clone(), value);
        }
        let named_constant = |one: &Instruction| {
            let is_a_value =
                one.ty.is_some() && view::Variable::of(one).is_none() && e.types().is_data(one.ty);
            Some((e.shader.annotations.name(one.result).filter(|_| is_a_value)?.to_owned(), one.result))
        };
        for (name, constant) in
            Vec::from_iter(e.shader.globals.declarations().iter().filter_map(named_constant))
        {
            self.note_given(e, name, constant);
        }
    }

    fn note_given(&mut self, e: &mut Emitter, name: String, id: Id) {
        let (site, value) = (self.site_of(e, Role::Given, name, id), self.take_own(e, id));
        self.site_mut(site).is_hidden = true;
        self.step(Step::Name { site, value, pointer: None });
    }
}
