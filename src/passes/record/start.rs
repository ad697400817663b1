//! What an invocation finds out as it starts: whether it is recorded, its ticket, and its place in its subgroup.

use super::program::{Move, Space, Step};
use super::types::Layout;
use super::{Builder, Recorder, Workgroups};
use crate::Result;
use crate::buffer::control_block::{self, WORKGROUP_BITS};
use crate::buffer::layout::WORD_BYTES;
use crate::format::Scalar;
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::{EntryPoint, Shader, Stage, variables};
use crate::passes::channel::{WordBuffer, WordBufferDeclaration};
use crate::passes::{Settings, invocation};
use crate::spirv::{BuiltIn, Capability, Id, Op, Scope, view};

/// Private variables, each only where it is needed.
pub struct State {
    log: Option<WordBufferDeclaration>,
    pub is_chosen: Option<Id>,
    pub ticket: Option<Id>,
    /// These three go in the records of writes.
    pub barriers: Option<Id>,
    pub subgroup_barriers: Option<Id>,
    pub subgroup: Option<Id>,
}

/// Whether it makes a whole workgroup wait, or only a subgroup.
pub fn is_of_workgroup(shader: &Shader, barrier: view::ControlBarrier) -> bool {
    shader.constants().stated_bits(barrier.execution) != Some(Scope::Subgroup as u64)
}

impl State {
    pub fn declare(shader: &mut Shader, settings: &Settings, recorder: &Recorder) -> Result<Self> {
        let (lists_writes, has_a_choice) = (recorder.lists_writes, recorder.workgroups.is_some());
        let has_barrier = |of_workgroup: bool| {
            let mut barriers = shader.functions.instructions().filter_map(view::ControlBarrier::of);
            lists_writes && barriers.any(|barrier| is_of_workgroup(shader, barrier) == of_workgroup)
        };
        let (has_barriers, has_subgroup_barriers) = (has_barrier(true), has_barrier(false));
        let has_subgroups =
            has_subgroup_barriers || shader.functions.instructions().any(|one| one.is_subgroup_operation());
        let is_compute =
            settings.pipeline.as_ref().is_some_and(|own| own.entry.stage == Some(Stage::Compute));

        let log = (has_a_choice || recorder.has_tickets)
            .then(|| WordBufferDeclaration::new(shader, settings))
            .transpose()?;
        let (zero, no) = (shader.declare().const_u32(0), shader.declare().const_bool(false));
        let mut add = |is_needed: bool, name: &str, first: Id| {
            is_needed.then(|| variables::add_private(shader, name, first))
        };
        Ok(Self {
            log,
            is_chosen: add(has_a_choice, "record_is_chosen", no),
            ticket: add(recorder.has_tickets, "record_ticket", zero),
            barriers: add(has_barriers, "record_barriers", zero),
            subgroup_barriers: add(has_subgroup_barriers, "record_subgroup_barriers", zero),
            subgroup: add(lists_writes && is_compute && has_subgroups, "record_subgroup", zero),
        })
    }
}

impl Builder<'_> {
    pub(super) fn entry_of(&self, function: Id) -> Option<EntryPoint> {
        self.entries.iter().find(|entry| entry.function == function).cloned()
    }

    pub(super) fn start_function(&mut self, e: &mut Emitter, function: Id) {
        let Some(entry) = self.entry_of(function) else { return };
        // The host learns from it that the invocation ran, and which entry point.
        self.current().has_record = true;
        self.copy_initializers(e.shader);
        if self.settings.is_debugged {
            self.note_givens(e);
        }
        let Some(log) = self.state.log.as_ref().map(|log| log.open(e)) else { return };
        if let Some(variable) = self.state.ticket {
            let counter = log.tickets(e);
            let ticket = log.atomic_update(e, Op::AtomicIAdd, counter, 1);
            e.store(variable, ticket);
        }
        if let Some((variable, workgroups)) = self.state.is_chosen.zip(self.recorder.workgroups) {
            let is_chosen = is_chosen(e, &log, &entry, workgroups);
            e.store(variable, is_chosen);
        }
        if let Some(variable) = self.state.subgroup {
            e.shader.preamble.require_capability(Capability::GroupNonUniform);
            let [subgroup, lane] =
                [BuiltIn::SubgroupId, BuiltIn::SubgroupLocalInvocationId].map(|built_in| {
                    invocation::load_coordinates(e, &entry, &[&entry], (built_in, Scalar::U32, 1))[0]
                });
            e.store(variable, subgroup);
            self.program.lane = Some([subgroup, lane].map(|id| self.take(e, id).first));
        }
    }

    fn copy_initializers(&mut self, shader: &Shader) {
        let own = shader.globals.declarations().iter().filter(|one| !one.is_generated());
        for (id, initializer) in
            own.filter_map(|one| Some((one.result, view::Variable::of(one)?.initializer?)))
        {
            let variable = self.variable_of(shader, id);
            if let Space::Private(to) = self.program.variable(variable).space {
                let (from, ty) = (
                    self.value(shader, initializer).first,
                    self.ty(shader, shader.types().of(initializer), Layout::Plain),
                );
                self.step(Step::Copy(Move { to, from, count: self.program.ty(ty).scalars }));
            }
        }
    }
}

fn is_chosen(e: &mut Emitter, log: &WordBuffer, entry: &EntryPoint, workgroups: Workgroups) -> Id {
    let id = invocation::load_id(e, entry, &[entry]);
    let mut number = 0.into_id(e);
    for axis in (0..3).rev() {
        let coordinate = e.extract(id, axis as u32);
        let own = e.binary(Op::UDiv, coordinate, workgroups.size[axis]);
        let before = e.binary(Op::IMul, number, workgroups.counts[axis]);
        number = e.binary(Op::IAdd, before, own);
    }
    let step = log.load_from_control_block(e, control_block::STEP);
    let earlier_steps = e.binary(Op::IMul, step, workgroups.bits_a_step);
    let first = e.binary(Op::IAdd, earlier_steps, workgroups.first_bit);
    let unwrapped = e.binary(Op::IAdd, first, number);
    let bit = e.binary(Op::UMod, unwrapped, WORKGROUP_BITS);

    let (index, shift) = (e.binary(Op::UDiv, bit, u32::BITS), e.binary(Op::UMod, bit, u32::BITS));
    let offset = e.binary(Op::IMul, index, WORD_BYTES);
    let word = log.load_from_control_blocks_array(e, control_block::CHOSEN_WORKGROUPS, offset);
    let shifted = e.binary(Op::ShiftRightLogical, word, shift);
    let own = e.binary(Op::BitwiseAnd, shifted, 1);
    e.compare(Op::INotEqual, own, 0)
}
