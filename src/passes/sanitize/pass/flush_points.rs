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
        let with_loops = graph.reaching(shader, |one| one.op() == Op::LoopMerge);
        let of_function = |function: &Function| {
            let mut all = positions(function, |one| may_never_finish(one, &crashes));
            all.extend(endless_loops(shader, function, &constants, &with_loops));
            (function.id(), all)
        };
        let hazards: FxHashMap<Id, Vec<Position>> = live().map(of_function).collect();
        let starts_one_with_hazards =
            |one: &Instruction| hazards.get(&one.result).is_some_and(|own| !own.is_empty());
        let may_not_return = graph.reaching(shader, starts_one_with_hazards);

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

/// It may crash, or wait for other invocations or shaders that hang.
fn may_never_finish(one: &Instruction, crashes: &Crashes) -> bool {
    let waits = matches!(one.op(), Op::ControlBarrier | Op::TraceRayKHR | Op::ExecuteCallableKHR);
    !one.is_generated() && (waits || crashes.may_crash(one))
}

/// Where each starts an iteration. `with_loops` are the functions that have any, at any depth.
fn endless_loops(
    shader: &Shader,
    function: &Function,
    constants: &ConstantValues,
    with_loops: &FxHashSet<Id>,
) -> Vec<Position> {
    let flow = Flow::new(shader, function);
    let trip_counts = TripCounts::new(shader, function, &flow, constants);
    let counts: FxHashMap<usize, u32> =
        flow.loops().filter_map(|one| Some((one.header, trip_counts.at_most(one)?))).collect();
    let is_endless = |&Loop { header, merge, .. }: &Loop| {
        let inside = flow.region(header, &[merge]);
        let in_all =
            inside.iter().filter_map(|block| counts.get(block)).copied().fold(1, u32::saturating_mul);
        let mut calls =
            inside.iter().flat_map(|&block| &function.blocks[block].body).filter_map(view::Call::of);
        !counts.contains_key(&header)
            || in_all > MOST_ITERATIONS
            || calls.any(|call| with_loops.contains(&call.function))
    };
    flow.loops().filter(is_endless).map(|one| (one.header, function.blocks[one.header].ending())).collect()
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

/// How many instructions [may end](may_end) an invocation, once calls are inlined.
pub fn exit_copies(shader: &Shader, roots: &[Id], copies: &FxHashMap<Id, u32>) -> u32 {
    let of_function = |function: &Function| {
        let exits = function.instructions().filter(|one| may_end(one, roots.contains(&function.id())));
        Some(copies.get(&function.id())?.saturating_mul(exits.count() as u32))
    };
    shader.functions.iter().filter_map(of_function).fold(0, u32::saturating_add)
}

/// Whether the invocation may never write anything after it.
pub fn may_end(one: &Instruction, is_in_a_root: bool) -> bool {
    match one.op() {
        Op::Return => is_in_a_root,
        Op::ReturnValue | Op::Branch | Op::BranchConditional | Op::Switch | Op::Unreachable => false,
        Op::DemoteToHelperInvocation | Op::ReportIntersectionKHR => true,
        _ => one.is_terminator(),
    }
}
