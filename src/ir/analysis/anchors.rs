//! What a valid shader's barriers prove: a block that runs whenever a barrier does is uniform, and so is
//! a branch that alone decides whether a barrier comes next.
//!
//! A barrier proves nothing of the constructs further out, since it may never be reached.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Control, Dominators, Flow, Nesting, reach};
use crate::ir::{Function, Shader};
use crate::spirv::{Id, Instruction, view};

/// Both go by labels.
#[derive(Default)]
pub struct Anchors {
    /// All of a workgroup run these in step.
    pub blocks: FxHashSet<Id>,
    /// All who come to the branch of one of these take the same way.
    pub branches: FxHashSet<Id>,
}

/// `flows` and `controls` are by function. `is_barrier` may hold of a call that need not come to one.
pub fn find(
    shader: &Shader,
    flows: &[Flow],
    controls: &[Control],
    is_barrier: &dyn Fn(&Instruction) -> bool,
) -> Anchors {
    let mut sure_functions: FxHashSet<Id> = FxHashSet::default();
    let sure_blocks = |function: &Function, flow: &Flow, sure_functions: &FxHashSet<Id>| -> Vec<usize> {
        let is_sure = |one: &Instruction| match view::Call::of(one) {
            Some(call) => sure_functions.contains(&call.function),
            None => is_barrier(one),
        };
        let blocks = (0..function.blocks.len()).filter(|&block| flow.is_entered(block));
        blocks.filter(|&block| function.blocks[block].body.iter().any(is_sure)).collect()
    };
    let functions = || shader.functions.iter().zip(flows).zip(controls);
    loop {
        let known = sure_functions.len();
        for ((function, flow), control) in functions() {
            if sure_blocks(function, flow, &sure_functions)
                .into_iter()
                .any(|block| control.always_runs(block))
            {
                sure_functions.insert(function.id());
            }
        }
        if sure_functions.len() == known {
            break;
        }
    }

    let mut anchors = Anchors::default();
    for ((function, flow), control) in functions() {
        let barriers = sure_blocks(function, flow, &sure_functions);
        if barriers.is_empty() {
            continue;
        }
        let label = |block: usize| function.blocks[block].label;
        anchors.blocks.extend(running_with(&barriers, flow, control).into_iter().map(label));
        let nesting = Nesting::new(&Flow::new(shader, function));
        for &barrier in &barriers {
            let decides = |&&fork: &&usize| decides_alone(fork, barrier, flow, &nesting);
            anchors
                .branches
                .extend(control.controllers(barrier).iter().filter(decides).map(|&fork| label(fork)));
        }
    }
    anchors
}

/// The blocks that run exactly as often as one of `blocks`: they have its controllers, and lie on its way.
fn running_with(blocks: &[usize], flow: &Flow, control: &Control) -> Vec<usize> {
    let conditions = |block: usize| {
        let mut controllers = control.controllers(block).to_vec();
        controllers.sort_unstable();
        (control.always_runs(block), controllers)
    };
    let mut by_conditions: FxHashMap<(bool, Vec<usize>), Vec<usize>> = FxHashMap::default();
    blocks.iter().for_each(|&block| by_conditions.entry(conditions(block)).or_default().push(block));
    let dominators = Dominators::new(flow);
    let runs_with_one = |&block: &usize| {
        let mut peers = by_conditions.get(&conditions(block)).into_iter().flatten();
        peers.any(|&peer| dominators.dominates(peer, block) || dominators.dominates(block, peer))
    };
    (0..flow.successors.len()).filter(|&block| flow.is_entered(block)).filter(runs_with_one).collect()
}

/// Whether only one of two ways from `fork` leads to the barrier, short of coming back or leaving the fork's loop.
fn decides_alone(fork: usize, barrier: usize, flow: &Flow, nesting: &Nesting) -> bool {
    let is_in_its_loop =
        |block: usize| nesting.innermost_loop(fork).is_none_or(|one| nesting.holds(one, block));
    // Of a switch, a barrier shows only that all or none take its own case.
    let has_two_ways = FxHashSet::from_iter(&flow.successors[fork]).len() == 2;
    if !has_two_ways || !is_in_its_loop(barrier) {
        return false;
    }
    let before = reach(&flow.predecessors, [barrier], |block| block != fork && is_in_its_loop(block));
    let ways: FxHashSet<usize> =
        flow.successors[fork].iter().copied().filter(|way| before.contains(way)).collect();
    ways.len() == 1
}
