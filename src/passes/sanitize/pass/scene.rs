//! What every check may ask about the function and the instruction at hand.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::spots::Spots;
use super::uses::Uses;
use crate::ir::analysis::Provenance;
use crate::ir::emit::Emitter;
use crate::ir::{Shader, Stage};
use crate::passes::Settings;
use crate::passes::place_name::{self, PlaceName};
use crate::passes::sanitize::Checks;
use crate::passes::sanitize::catalog::Spot;
use crate::passes::sanitize::dialect::Dialect;
use crate::spirv::{Id, Instruction, MathOp, Op, Opcode, view};

/// What is known of the whole module.
pub struct ModuleFacts<'a> {
    pub settings: &'a Settings,
    pub provenance: &'a Provenance,
    pub spots: Spots<'a>,
    pub dialect: Dialect,
    /// Of its entry points, each once.
    pub stages: Vec<Option<Stage>>,
    /// None unless it is known, and the same for all its entry points.
    pub workgroup_size: Option<[u32; 3]>,
    /// The values that a colour or a position may be made from, if `nan` is on.
    pub shown_values: FxHashSet<Id>,
    /// For a debugger: the variable that counts the lines which an invocation has come to.
    pub clock: Option<Id>,
}

pub struct Scene<'a> {
    pub module: &'a ModuleFacts<'a>,
    pub settings: &'a Settings,
    pub provenance: &'a Provenance,
    pub checks: Checks,
    /// Of the function as its author wrote it.
    pub uses: Uses,
    pub function_id: Id,
    pub function: Option<Rc<str>>,
    /// Of the function, once it is inlined.
    pub copies: u32,
    pub math_sets: Vec<Id>,
    /// The function's own.
    pub atomics: Vec<view::Atomic>,
    /// The label of the block at hand.
    pub block: Id,
    debug_sets: Vec<Id>,
    /// The instruction's opcode, and its result or else its first operand.
    current: (Opcode, Id, bool),
}

impl<'a> Scene<'a> {
    pub fn new(shader: &Shader, index: usize, module: &'a ModuleFacts<'a>, copies: u32) -> Self {
        let function = &shader.functions[index];
        Self {
            module,
            settings: module.settings,
            provenance: module.provenance,
            checks: module.settings.sanitize.checks,
            uses: Uses::new(shader, function),
            function_id: function.id(),
            function: place_name::function_name(shader, function.id()),
            copies,
            math_sets: shader.globals.imports(|name| name == "GLSL.std.450"),
            atomics: function.instructions().filter_map(view::Atomic::of).collect(),
            block: Id::NONE,
            debug_sets: shader.globals.debug_sets(),
            current: (Op::Nop.into(), Id::NONE, false),
        }
    }

    pub fn enter(&mut self, block: Id, instruction: &Instruction) {
        let is_result = instruction.result.is_some();
        let id = if is_result { instruction.result } else { instruction.ids().next().unwrap_or_default() };
        (self.block, self.current) = (block, (instruction.opcode, id, is_result));
    }

    /// Of the instruction at hand, which has one.
    pub fn result(&self) -> Id {
        self.current.1
    }

    pub fn is_strict(&self) -> bool {
        self.settings.sanitize.policy.is_strict
    }

    pub fn math_op(&self, instruction: &Instruction) -> Option<MathOp> {
        MathOp::from_u32(
            view::Extended::of(instruction).filter(|call| self.math_sets.contains(&call.set))?.number,
        )
    }

    pub fn is_for_tools(&self, instruction: &Instruction) -> bool {
        instruction.is_line() || instruction.is_of_set(&self.debug_sets)
    }

    /// Where the instruction at hand stands.
    pub fn spot(&self, e: &Emitter) -> Spot {
        let (opcode, id, is_result) = self.current;
        self.module.spots.at(e, self.function_id, id, || {
            let within = self.function.as_ref().map(|name| format!(" in `{name}`")).unwrap_or_default();
            if is_result { format!("{id} = {opcode}{within}") } else { format!("{opcode} {id}{within}") }
        })
    }

    /// The number of the current call, if the function has callers on several lines.
    pub fn caller(&self, e: &mut Emitter) -> Option<Id> {
        self.module.spots.caller(e, self.function_id)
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
