//! Finds the escapes that no valid shader takes, and that no vote barrier may stand before.
//!
//! In `barrier(); if (id > 3) continue; ...; if (bad) break;` only some invocations come to the `break`.
//! If any took it they would miss the others at the next barrier, so a halted one need not ask.

use rustc_hash::FxHashSet;

use crate::ir::Function;
use crate::ir::analysis::reach;
use crate::passes::skipping::BarrierGraph;
use crate::spirv::{Id, Op};

/// Each is an edge, from a block to a block.
pub fn untaken_escapes(
    function: &Function,
    barrier_graph: &BarrierGraph,
    divergent: &FxHashSet<Id>,
) -> FxHashSet<(usize, usize)> {
    let flow = &barrier_graph.flow;
    let diverges =
        |block: usize| function.blocks[block].condition().is_some_and(|value| divergent.contains(&value));
    let mut untaken = FxHashSet::default();
    for header in barrier_graph.blocks().filter(|&header| barrier_graph.holds_a_barrier(header)) {
        // Where those who jump early meet the rest again.
        let rejoin = match flow.declared[header][..] {
            [_, continuing] => continuing,
            [merge] if function.blocks[header].ends_in(Op::Switch) => merge,
            _ => continue,
        };
        let is_inside =
            |block: usize| block != rejoin && block != header && barrier_graph.nesting.holds(header, block);
        let jumps = flow.predecessors[rejoin].iter().copied().filter(|&jump| is_inside(jump));
        for fork in jumps.flat_map(|jump| forks_before(barrier_graph, jump)).filter(|&fork| diverges(fork)) {
            let shadow = reach(&flow.successors, [fork], is_inside);
            if shadow.iter().any(|&block| block != fork && barrier_graph.has_barrier(block)) {
                continue;
            }
            let returning = reach(&flow.predecessors, [rejoin], |block| shadow.contains(&block));
            for &from in returning.iter().filter(|&&from| from != rejoin) {
                untaken.extend(
                    flow.successors[from].iter().filter(|to| !returning.contains(to)).map(|&to| (from, to)),
                );
            }
        }
    }
    untaken
}

/// The block itself, and the branches of the construct around it that decide whether it runs.
fn forks_before(barrier_graph: &BarrierGraph, jump: usize) -> Vec<usize> {
    let mut forks = vec![jump];
    if let Some(header) = barrier_graph.free_construct(jump) {
        forks.extend(
            barrier_graph
                .control
                .deciding([jump])
                .into_iter()
                .filter(|&fork| barrier_graph.nesting.holds(header, fork)),
        );
    }
    forks
}
