//! What every check may ask about the function and the instruction at hand.

use std::rc::Rc;

use super::spots::Spots;
use super::uses::Uses;
use crate::ir::Shader;
use crate::ir::analysis::Provenance;
use crate::ir::emit::Emitter;
use crate::passes::Settings;
use crate::passes::place_name::{self, PlaceName};
use crate::passes::sanitize::Checks;
use crate::passes::sanitize::catalog::Spot;
use crate::spirv::{Id, Instruction, Op, Opcode, view};

pub struct Scene<'a> {
    pub checks: Checks,
    /// Of the function as its author wrote it.
    pub uses: Uses,
    pub provenance: &'a Provenance,
    pub function: Option<Rc<str>>,
    /// Of the function, once it is inlined.
    pub copies: u32,
    pub math_sets: Vec<Id>,
    /// The pointers that the function compares and swaps through.
    pub swapped: Vec<Id>,
    debug_sets: Vec<Id>,
    pub settings: &'a Settings,
    pub spots: &'a Spots<'a>,
    pub function_id: Id,
    /// The instruction's opcode, and its result or else its first operand.
    current: (Opcode, Id, bool),
}

impl<'a> Scene<'a> {
    pub fn new(
        shader: &Shader,
        index: usize,
        provenance: &'a Provenance,
        spots: &'a Spots<'a>,
        settings: &'a Settings,
    ) -> Self {
        let function = &shader.functions[index];
        let swaps = function
            .instructions()
            .filter_map(view::Atomic::of)
            .filter(|one| one.op == Op::AtomicCompareExchange);
        Self {
            checks: settings.sanitize.checks,
            uses: Uses::new(shader, function),
            provenance,
            function: place_name::function_name(shader, function.id()),
            copies: 1,
            math_sets: shader.globals.imports(|name| name == "GLSL.std.450"),
            swapped: swaps.map(|swap| swap.pointer).collect(),
            debug_sets: shader.globals.debug_sets(),
            settings,
            spots,
            function_id: function.id(),
            current: (Op::Nop.into(), Id::NONE, false),
        }
    }

    pub fn enter(&mut self, instruction: &Instruction) {
        let is_result = instruction.result.is_some();
        let id = if is_result { instruction.result } else { instruction.ids().next().unwrap_or_default() };
        self.current = (instruction.opcode, id, is_result);
    }

    pub fn is_for_tools(&self, instruction: &Instruction) -> bool {
        instruction.is_line() || instruction.is_of_set(&self.debug_sets)
    }

    /// Where the instruction at hand stands.
    pub fn spot(&self, e: &Emitter) -> Spot {
        let (opcode, id, is_result) = self.current;
        self.spots.at(e, self.function_id, id, || {
            let within = self.function.as_ref().map(|name| format!(" in `{name}`")).unwrap_or_default();
            if is_result { format!("{id} = {opcode}{within}") } else { format!("{opcode} {id}{within}") }
        })
    }

    /// The number of the current call, if the function has callers on several lines.
    pub fn caller(&self, e: &mut Emitter) -> Option<Id> {
        self.spots.caller(e, self.function_id)
    }

    pub fn name(&self, shader: &Shader, pointer: Id) -> PlaceName {
        self.name_less_steps(shader, pointer, 0)
    }

    /// The name of what holds the pointer's place, so many steps up.
    pub fn name_less_steps(&self, shader: &Shader, pointer: Id, steps: usize) -> PlaceName {
        let mut path = self.provenance.path(pointer);
        path.steps.truncate(path.steps.len().saturating_sub(steps));
        PlaceName::of_path(shader, &path, self.function.as_ref())
    }
}
