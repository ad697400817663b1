//! Finds the loops whose faults can wait for their end: those that surely end soon, and at their merge.
//!
//! A driver unrolls such a loop, unless it holds a report. On lavapipe that alone can triple its time.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::analysis::{ConstantValues, Flow, Loop, Rounds};
use crate::ir::{Function, Shader};
use crate::spirv::{Id, Instruction, Intrinsic, Op};

/// Of a loop and those inside it, multiplied.
const MOST_ROUNDS: u32 = 1 << 16;

/// For each block that is in any: the merge label of the outermost one.
pub fn ends_by_block(
    shader: &Shader,
    function: &Function,
    constants: &ConstantValues,
) -> FxHashMap<usize, Id> {
    let flow = Flow::new(shader, function);
    let rounds = Rounds::new(shader, function, &flow, constants);
    let rounds: FxHashMap<usize, Option<u32>> =
        flow.loops().map(|one| (one.header, rounds.at_most(one))).collect();
    let is_short = |inside: &FxHashSet<usize>| {
        let mut of_each = inside.iter().filter_map(|block| rounds.get(block));
        let in_all = of_each.try_fold(1, |product: u32, &rounds| product.checked_mul(rounds?));
        in_all.is_some_and(|rounds| rounds <= MOST_ROUNDS)
            && !inside.iter().flat_map(|&block| &function.blocks[block].body).any(may_leave_or_wait)
    };
    let mut ends: FxHashMap<usize, Id> = FxHashMap::default();
    for Loop { header, merge, .. } in flow.loops() {
        let inside = (!ends.contains_key(&header)).then(|| flow.region(header, &[merge])).filter(is_short);
        ends.extend(inside.into_iter().flatten().map(|block| (block, function.blocks[merge].label)));
    }
    ends
}

fn may_leave_or_wait(one: &Instruction) -> bool {
    let branches = matches!(one.op(), Op::Branch | Op::BranchConditional | Op::Switch | Op::Unreachable);
    (one.is_terminator() && !branches)
        || matches!(one.op(), Op::FunctionCall | Op::ControlBarrier | Op::DemoteToHelperInvocation)
        || matches!(one.op(), Op::ReportIntersectionKHR)
        || matches!(one.intrinsic(), Some(Intrinsic::PrintfAbort | Intrinsic::Halt))
}
