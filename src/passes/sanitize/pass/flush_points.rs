//! Finds where [deferred reports](super::deferred) must be written: before an invocation may end, hang or crash.
//!
//! Invocations run in lockstep, so one that is stuck in a branch holds up those that did not take it. These flush
//! before the outermost such branch.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::analysis::{CallGraph, ConstantValues, Crashes, Flow, Loop, TripCounts};
use crate::ir::{Function, Shader};
use crate::passes::Settings;
use crate::passes::abort::poll_abort;
use crate::passes::sanitize::Check;
use crate::spirv::{Id, Instruction, Intrinsic, Op, view};

/// Of a loop and those inside it, multiplied. One that may take more is taken for one that may never end.
const MOST_ITERATIONS: u32 = 1 << 16;

/// A block, and the index of an instruction in it.
type Position = (usize, usize);

pub struct FlushPoints {
    /// By function: the instructions that each goes before.
    positions: FxHashMap<Id, BTreeSet<Position>>,
    /// How many there are once calls are inlined.
    pub copies: u32,
}

/// Whether any report of a shader, as its author wrote it, may wait.
pub fn may_defer(shader: &Shader) -> bool {
    // Later passes make an abort halt other invocations, at places that are not yet known.
    let may_abort = shader.contains(Intrinsic::PrintfAbort) || shader.contains(Intrinsic::Halt);
    !may_abort && !poll_abort::may_wait(shader)
}

impl FlushPoints {
    /// `copies` has each function that may run. A position holds only until code is added to its function.
    pub fn find(shader: &Shader, roots: &[Id], copies: &FxHashMap<Id, u32>, settings: &Settings) -> Self {
        let crashes = match settings.sanitize.checks.contains(Check::Bounds) {
            // A reference can be checked only against buffers that are known.
            true => Crashes::new(shader, true),
            false => {
                Crashes::new(shader, settings.quirks.survives_wild_shared_indices).without_robust_access()
            }
        };
        let (constants, graph) = (settings.known_constants(shader), CallGraph::new(shader));
        let live = || shader.functions.iter().filter(|function| copies.contains_key(&function.id()));
        let hazards: FxHashMap<Id, Vec<Position>> =
            live().map(|function| (function.id(), hazards(shader, function, &constants, &crashes))).collect();
        let has_a_hazard =
            |function: &&Function| hazards.get(&function.id()).is_some_and(|own| !own.is_empty());
        let may_not_return =
            live().filter(|one| graph.reachable_from(shader, one.id()).iter().any(has_a_hazard));
        let may_not_return = FxHashSet::from_iter(may_not_return.map(Function::id));

        let mut found = Self { positions: FxHashMap::default(), copies: 0 };
        for function in live() {
            let (id, own_hazards) = (function.id(), &hazards[&function.id()]);
            let calls = positions(function, |one| {
                view::Call::of(one).is_some_and(|call| may_not_return.contains(&call.function))
            });
            let stuck_blocks = own_hazards.iter().chain(&calls).map(|&(block, _)| block).collect();
            let mut all = BTreeSet::from_iter(positions(function, |one| may_end(one, roots.contains(&id))));
            all.extend(own_hazards);
            all.extend(outermost_branches(shader, function, &stuck_blocks));
            found.copies = found.copies.saturating_add(copies[&id].saturating_mul(all.len() as u32));
            found.positions.insert(id, all);
        }
        found
    }

    pub fn has(&self, function: Id, position: Position) -> bool {
        self.positions.get(&function).is_some_and(|all| all.contains(&position))
    }
}

fn positions(function: &Function, test: impl Fn(&Instruction) -> bool) -> Vec<Position> {
    let mut found = Vec::new();
    for (block, code) in function.blocks.iter().enumerate() {
        found.extend(
            code.body.iter().enumerate().filter(|(_, one)| test(one)).map(|(index, _)| (block, index)),
        );
    }
    found
}

/// What an invocation may never get past: a crash, a barrier, or the start of an iteration.
fn hazards(
    shader: &Shader,
    function: &Function,
    constants: &ConstantValues,
    crashes: &Crashes,
) -> Vec<Position> {
    let mut found = positions(function, |one| {
        !one.is_generated() && (crashes.may_crash(one) || one.op() == Op::ControlBarrier)
    });
    let flow = Flow::new(shader, function);
    let trip_counts = TripCounts::new(shader, function, &flow, constants);
    let counts: FxHashMap<usize, u32> =
        flow.loops().filter_map(|one| Some((one.header, trip_counts.at_most(one)?))).collect();
    let is_endless = |&Loop { header, merge, .. }: &Loop| {
        let inside = flow.region(header, &[merge]);
        let in_all =
            inside.iter().filter_map(|block| counts.get(block)).copied().fold(1, u32::saturating_mul);
        !counts.contains_key(&header) || in_all > MOST_ITERATIONS
    };
    found.extend(
        flow.loops().filter(is_endless).map(|one| (one.header, function.blocks[one.header].ending())),
    );
    found
}

/// The endings of the headers of the outermost selections and loops that hold any of the blocks.
fn outermost_branches(shader: &Shader, function: &Function, blocks: &FxHashSet<usize>) -> Vec<Position> {
    let (flow, mut nested, mut found) = (Flow::new(shader, function), FxHashSet::default(), Vec::new());
    for header in flow.structured_order() {
        let Some(&merge) = flow.declared[header].first().filter(|_| !nested.contains(&header)) else {
            continue;
        };
        let inside = flow.region(header, &[merge]);
        if inside.iter().any(|block| *block != header && blocks.contains(block)) {
            found.push((header, function.blocks[header].ending()));
        }
        nested.extend(inside);
    }
    found
}

/// Whether the invocation may never write anything after it.
fn may_end(one: &Instruction, is_in_a_root: bool) -> bool {
    match one.op() {
        Op::Return => is_in_a_root,
        Op::ReturnValue | Op::Branch | Op::BranchConditional | Op::Switch | Op::Unreachable => false,
        Op::DemoteToHelperInvocation | Op::ReportIntersectionKHR => true,
        _ => one.is_terminator(),
    }
}
