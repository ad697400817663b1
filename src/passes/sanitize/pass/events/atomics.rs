//! What a shader means by an atomic, and the plain reads that are as good as one.

use crate::ir::Shader;
use crate::passes::sanitize::catalog::AtomicUse;
use crate::passes::sanitize::pass::scene::Scene;
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Instruction, Op};

/// Of the uses that are followed from a read to its comparisons.
const MOST_STEPS: usize = 16;

/// It is never [`AtomicUse::Observes`], which depends on where its result goes.
pub fn use_of(shader: &Shader, atomic: view::Atomic, is_result_used: bool) -> AtomicUse {
    match atomic.op {
        Op::AtomicStore => AtomicUse::Sets,
        Op::AtomicExchange if !is_result_used => AtomicUse::Sets,
        Op::AtomicExchange | Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => {
            AtomicUse::Synchronizes
        }
        _ if only_reads(shader, atomic) => AtomicUse::Synchronizes,
        _ => AtomicUse::Accumulates,
    }
}

/// Whether it is a load, or an update that changes nothing.
pub fn only_reads(shader: &Shader, atomic: view::Atomic) -> bool {
    match (atomic.op, atomic.value.and_then(|value| shader.constants().bits(value))) {
        (Op::AtomicLoad, _) => true,
        (Op::AtomicAnd | Op::AtomicUMin, Some(bits)) => bits as u32 == u32::MAX,
        (Op::AtomicOr | Op::AtomicXor | Op::AtomicIAdd | Op::AtomicISub | Op::AtomicUMax, Some(bits)) => {
            bits == 0
        }
        _ => false,
    }
}

/// Whether a plain load may be stale with no harm: a compare-and-swap of its place may follow, or it spares an atomic.
pub fn may_be_stale(shader: &Shader, scene: &Scene, instruction: &Instruction) -> bool {
    let Some(load) = view::Load::of(instruction) else { return false };
    let place = |pointer: Id| (scene.provenance.path(pointer).root, scene.name(shader, pointer).format);
    let is_at_its_place = |atomic: &view::Atomic| place(atomic.pointer) == place(load.pointer);
    if !scene.atomics.iter().any(is_at_its_place) {
        return false;
    }
    let swaps_there = |atomic: view::Atomic| atomic.comparator.is_some() && is_at_its_place(&atomic);
    if scene.uses.code_after(instruction.result).into_iter().filter_map(view::Atomic::of).any(swaps_there) {
        return true;
    }
    let Some(Guard { operands, decided }) = guard(scene, instruction.result) else { return false };
    let is_spared = |one: &&Instruction| match one.view() {
        View::Atomic(atomic) => {
            // A float may be compared where its bits are stored.
            let is_compared = |value: Id| {
                let cast = scene.uses.definition(value).filter(|one| one.op() == Op::Bitcast);
                let mut forms = [value].into_iter().chain(cast.into_iter().flat_map(Instruction::ids));
                forms.any(|form| operands.iter().any(|&operand| scene.uses.are_alike(operand, form)))
            };
            is_monotonic(atomic.op)
                && is_at_its_place(&atomic)
                && atomic.value.is_some_and(is_compared)
                && !scene.uses.is_used(one.result)
        }
        View::Store(store) => !scene.uses.is_ever_read(store.pointer),
        View::Call(_) | View::ReturnValue(_) | View::ImageChange(_) | View::ControlBarrier(_) => false,
        _ => !matches!(one.op(), Op::Kill | Op::TerminateInvocation | Op::DemoteToHelperInvocation),
    };
    decided.iter().any(|one| view::Atomic::of(one).is_some()) && decided.iter().all(is_spared)
}

/// Doing it again, or late, changes nothing.
pub fn is_monotonic(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        AtomicUMin
            | AtomicUMax
            | AtomicSMin
            | AtomicSMax
            | AtomicFMinEXT
            | AtomicFMaxEXT
            | AtomicOr
            | AtomicAnd
    )
}

/// What a value is compared with, and the code whose running that decides.
#[derive(Default)]
struct Guard<'a> {
    operands: Vec<Id>,
    decided: Vec<&'a Instruction>,
}

/// None if the value is also used in another way.
fn guard<'a>(scene: &'a Scene, value: Id) -> Option<Guard<'a>> {
    let (mut pending, mut guard) = (vec![value], Guard::default());
    for _ in 0..MOST_STEPS {
        let Some(value) = pending.pop() else { return Some(guard) };
        for user in scene.uses.users(value) {
            match user.view() {
                View::BranchIf(_) => guard.decided.extend(scene.uses.decided_by(user)),
                View::Store(store) => pending.extend(scene.uses.loads_of_whole(store.pointer)?),
                View::Phi(_) => pending.push(user.result),
                _ if user.is_arithmetic() => {
                    guard.operands.extend(user.ids());
                    pending.push(user.result);
                }
                _ => return None,
            }
        }
    }
    None
}
