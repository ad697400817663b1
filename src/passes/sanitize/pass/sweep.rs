//! Hands each of the author's instructions to the checks in turn.

use super::events::Events;
use super::formula::Formula;
use super::places::CheckedPointers;
use super::reporter::Reporter;
use super::scene::Scene;
use super::shadows::Shadows;
use super::subgroups::Subgroups;
use super::{bounds, images, incoming, matrices, nan, portable, shared_fill, texels, undefined};
use crate::ir::emit::Emitter;
use crate::passes::sanitize::Check;
use crate::spirv::view::View;
use crate::spirv::{Instruction, Op};

pub struct Sweep<'a> {
    pub reporter: Reporter<'a>,
    pub places: CheckedPointers<'a>,
    pub shadows: Shadows,
    pub subgroups: Subgroups,
    pub events: Events<'a>,
}

/// What may become of an invocation at an instruction.
#[derive(Clone, Copy)]
pub struct Hazard {
    pub is_flush_point: bool,
    pub is_exit: bool,
}

impl Sweep<'_> {
    /// Pushes an instruction, or what stands for it, with its checks. A flush follows the checks of its operands.
    pub fn visit(&mut self, e: &mut Emitter, scene: &Scene, mut instruction: Instruction, hazard: Hazard) {
        let is_authored = !instruction.is_generated() && !scene.is_for_tools(&instruction);
        let original = instruction.clone();
        let merge = instruction.is_terminator().then(|| e.take_merge()).flatten();
        if is_authored {
            self.shadows.before(e, scene, &mut self.reporter, &mut instruction);
            self.events.before(e, scene, &mut self.reporter, &instruction);
            scene.module.spots.note_call(e, &instruction);
        } else {
            self.shadows.pass_shadows(e, &mut instruction);
        }
        if !instruction.opens_block() {
            self.reporter.flush(e, hazard.is_flush_point, hazard.is_exit);
        }
        merge.into_iter().for_each(|merge| e.push(merge));
        if !is_authored {
            return e.push(instruction);
        }
        self.push_guarded(e, scene, instruction);
        if !original.is_terminator() && !original.is_merge() && !original.opens_block() {
            self.check_result(e, scene, &original);
        }
        self.shadows.after(e, scene, &mut self.reporter, &self.places, &original);
        self.events.after_choice(e, original.result);
        self.reporter.after(e, original.result);
    }

    fn push_guarded(&mut self, e: &mut Emitter, scene: &Scene, instruction: Instruction) {
        let reporter = &mut self.reporter;
        if let Some(formula) = Formula::of(e.shader, scene, &instruction) {
            let is_undefined = undefined::push(e, scene, reporter, &formula, instruction);
            if scene.checks.contains(Check::Nan) {
                nan::check(e, scene, reporter, &formula, is_undefined);
            }
            return;
        }
        let pointer = match instruction.view() {
            View::AccessChain(_) | View::CopyValue(_) => {
                return self.places.derive(e, scene, reporter, instruction);
            }
            View::ImageRead(_) | View::ImageFetch(_) | View::ImageChange(_) => {
                return images::push(e, scene, reporter, &mut self.places, &mut self.events, instruction);
            }
            _ if matches!(instruction.op(), Op::CooperativeMatrixLoadKHR | Op::CooperativeMatrixStoreKHR) => {
                let (places, events, subgroups) = (&mut self.places, &mut self.events, &mut self.subgroups);
                return matrices::push_access(e, scene, reporter, places, events, subgroups, instruction);
            }
            View::Load(load) => load.pointer,
            View::Store(store) => store.pointer,
            View::Atomic(atomic) => atomic.pointer,
            _ => return self.places.push_other(e, scene, reporter, instruction),
        };
        let reach = self.places.reach(e, scene, reporter, pointer, &instruction);
        let may_read_the_fill = self.events.access(e, scene, reporter, &reach, &instruction);
        let replacement = self.events.replace_load(e, &reach, &instruction);
        bounds::push_access(e, &reach, replacement.unwrap_or(instruction));
        if may_read_the_fill {
            shared_fill::check_load(e, scene, reporter, pointer);
        }
    }

    /// The checks that change nothing of an instruction, which has been pushed.
    fn check_result(&mut self, e: &mut Emitter, scene: &Scene, instruction: &Instruction) {
        let reporter = &mut self.reporter;
        incoming::check(e, scene, reporter, instruction);
        if scene.checks.contains(Check::Undefined) {
            self.subgroups.check(e, scene, reporter, instruction);
        }
        if scene.checks.contains(Check::Nan) {
            nan::leave_out_others(e, scene, reporter, instruction);
            texels::check_overflow(e, scene, reporter, instruction);
            matrices::check_overflow(e, scene, reporter, &mut self.subgroups, instruction);
        }
        if scene.checks.contains(Check::Portable) {
            portable::check(e, scene, reporter, instruction);
        }
    }
}
