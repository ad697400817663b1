//! Finds the loops whose faults can wait for their end: those that surely end soon, and at their merge.
//!
//! A driver unrolls such a loop, unless it holds a report. On lavapipe that alone can triple its time.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::analysis::{ConstantValues, Crashes, Flow, Loop, TripCounts};
use crate::ir::{Function, Shader};
use crate::passes::Settings;
use crate::passes::abort::poll_abort;
use crate::passes::sanitize::Check;
use crate::spirv::{Id, Instruction, Intrinsic, Op};

/// Of a loop and those inside it, multiplied.
const MOST_ITERATIONS: u32 = 1 << 16;

/// By the label of each block that is in any: the merge label of the outermost one.
pub fn find(shader: &Shader, functions: &[usize], settings: &Settings) -> FxHashMap<Id, Id> {
    let constants = settings.known_constants(shader);
    let skips_wild_indices = settings.sanitize.checks.contains(Check::Bounds);
    let knows_buffers = settings.pipeline.is_some();
    let crashes = match (skips_wild_indices, knows_buffers) {
        (true, true) => None,
        // A reference can be checked only against buffers that are known.
        (true, false) => Some(Crashes::new(shader, true)),
        (false, _) if settings.has_robust_access => {
            Some(Crashes::new(shader, settings.quirks.survives_wild_shared_indices))
        }
        (false, _) => return FxHashMap::default(),
    };
    let polled = poll_abort::polled_loops(shader, settings);
    let of_function = |&index: &usize| {
        let function = &shader.functions[index];
        let headers = polled.iter().find(|loops| loops.function == index).map(|loops| &loops.headers);
        let may_stop = |block: usize| {
            let may_crash =
                |one: &Instruction| crashes.as_ref().is_some_and(|crashes| crashes.may_crash(one));
            headers.is_some_and(|headers| headers.contains(&block))
                || function.blocks[block].body.iter().any(|one| may_leave_or_wait(one) || may_crash(one))
        };
        let ends = ends_by_block(shader, function, &constants, may_stop);
        ends.into_iter().map(|(block, end)| (function.blocks[block].label, end))
    };
    functions.iter().flat_map(of_function).collect()
}

/// `may_stop` tells the blocks that an invocation may never get past.
fn ends_by_block(
    shader: &Shader,
    function: &Function,
    constants: &ConstantValues,
    may_stop: impl Fn(usize) -> bool,
) -> FxHashMap<usize, Id> {
    let flow = Flow::new(shader, function);
    let iterations = TripCounts::new(shader, function, &flow, constants);
    let iterations: FxHashMap<usize, Option<u32>> =
        flow.loops().map(|one| (one.header, iterations.at_most(one))).collect();
    let is_short = |inside: &FxHashSet<usize>| {
        let mut of_each = inside.iter().filter_map(|block| iterations.get(block));
        let in_all = of_each.try_fold(1, |product: u32, &iterations| product.checked_mul(iterations?));
        in_all.is_some_and(|iterations| iterations <= MOST_ITERATIONS)
            && !inside.iter().any(|&block| may_stop(block))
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
