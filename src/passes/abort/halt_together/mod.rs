//! Makes a workgroup halt as one, since Vulkan leaves a barrier undefined unless all of it arrives.
//!
//! An invocation that halts does not return. It [skips](crate::passes::skipping) to the barrier that the
//! others will come to. That barrier becomes a *vote barrier*: all learn there whether any has halted, and
//! if so all halt. To find the barrier, it works out loop counters and other steady conditions as the
//! others do; before a branch that it cannot work out, the workgroup meets once more.
//!
//! A vote barrier is added only where the flow is [shown to be uniform](Uniformity), since a barrier that is never
//! reached may stand anywhere. Elsewhere a halted invocation *strays*: it leaves its vote for the others'
//! next vote barrier, and takes the shortest way out.

mod borrowed_word;
mod escapes;
mod shadows;
mod steady;
mod survey;
mod teams;
mod vote_barrier;

use rustc_hash::FxHashSet;

use crate::Result;
use crate::ir::analysis::{CallGraph, Premises, Trust, Uniformity, divergence};
use crate::ir::{Function, Shader};
use crate::passes::skipping::{self, BarrierGraph, Halts, is_call_to};
use crate::passes::{Context, Progress};
use crate::spirv::{ExecutionModel, Id, Instruction, Op, Scope, view};
use escapes::Escapes;
use survey::{Calls, HaltAnalysis};
use teams::Team;
use vote_barrier::VoteBarriers;
pub use vote_barrier::{plain_barrier, shared_atomic};

/// Whether all of a workgroup, or of a patch, must come to it. A valid barrier's operands are constants.
pub fn is_workgroup_barrier(shader: &Shader, one: &Instruction) -> bool {
    let Some(view::ControlBarrier { execution, memory, semantics }) = view::ControlBarrier::of(one) else {
        return false;
    };
    let operands = [execution, memory, semantics].map(|id| shader.constants().stated_bits(id));
    matches!(operands, [Some(scope), Some(_), Some(_)] if scope <= Scope::Workgroup as u64)
}

/// These too need the whole workgroup, so each is given a barrier.
fn is_collective(one: &Instruction) -> bool {
    matches!(one.op(), Op::EmitMeshTasksEXT | Op::SetMeshOutputsEXT)
}

pub fn needs_everyone(shader: &Shader, one: &Instruction) -> bool {
    is_workgroup_barrier(shader, one) || is_collective(one)
}

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    let halting = skipping::halting_functions(shader);
    if halting.is_empty() {
        return Ok(false);
    }
    let with_barriers = CallGraph::new(shader).reaching(shader, |one| needs_everyone(shader, one));
    let teams = teams::find(shader, &with_barriers, &halting);
    if teams.is_empty() {
        return Ok(false);
    }

    let mut calls = Calls {
        with_barriers,
        halting: halting.clone(),
        returning_handles: skipping::returning_handles(shader),
        divergent: divergence::divergent_values(shader),
        ..Calls::default()
    };
    // The halts that this pass leaves are uniform, so nobody can be waiting for them.
    let has_waiters = std::mem::take(&mut context.has_waiters);
    let halts =
        Halts::new(shader, "skipping", halting, &|shader, one| calls.is_barrier(shader, one), has_waiters);
    let mut escapes = Escapes::new(halts.flag);
    for team in &teams {
        for &function in &team.functions {
            prepare(shader, function, &halts, &mut calls, &mut escapes)?;
        }
        lower_team(shader, context, team, &halts, &mut calls)?;
    }
    let in_a_team: FxHashSet<usize> = teams.iter().flat_map(|team| team.functions.clone()).collect();
    let halting = shader.functions.indices_where(|function| halts.halting.contains(&function.id()));
    for function in halting.into_iter().filter(|function| !in_a_team.contains(function)) {
        halts.lower_plain(shader, function)?;
    }
    halt_on_verdicts(shader, &calls.vote_barriers)
}

fn lower_team(
    shader: &mut Shader,
    context: &mut Context,
    team: &Team,
    halts: &Halts,
    calls: &mut Calls,
) -> Result<()> {
    let mut vote_barriers = VoteBarriers::new(shader, context, team, halts.flag)?;
    calls.meets_at_barriers = team.shares_memory();
    let is_barrier = |one: &Instruction| calls.is_barrier(shader, one);
    let premises = Premises { is_barrier: &is_barrier, trust: Trust::BranchesAndBlocks };
    calls.uniformity = Uniformity::new(shader, premises);
    for (function, survey) in survey_all(shader, &team.functions, calls) {
        vote_barriers.hold(shader, function, &survey, calls, &mut context.products.warnings);
    }
    // The vote barriers have moved the instructions.
    for &function in &team.functions {
        let survey = HaltAnalysis::new(shader, &shader.functions[function], calls);
        halts.lower(shader, function, &survey.barrier_graph, survey.errand)?;
    }
    vote_barriers.open(shader, team)
}

/// Brings a function into the shape that a survey takes: no phis, a way on from every halt, no
/// construct without a barrier that is left in two ways, and a block in front of each loop with one.
fn prepare(
    shader: &mut Shader,
    function: usize,
    halts: &Halts,
    calls: &mut Calls,
    escapes: &mut Escapes,
) -> Result<()> {
    add_barriers(shader, function, calls, is_collective);
    halts.prepare(shader, function, &|shader, one| calls.is_barrier(shader, one))?;
    if shader.entries.is_only(shader.functions[function].id(), ExecutionModel::TaskEXT) {
        // A halted task shader ends with a collective too, wherever its code ends.
        add_barriers(shader, function, calls, |one| matches!(one.op(), Op::Return | Op::Unreachable));
    }
    if escapes.defer(shader, function, calls) {
        skipping::lead_on(shader, function);
        shader.order_blocks(function);
    }
    let barrier_graph = calls.barrier_graph(shader, &shader.functions[function]);
    add_preheaders(shader, function, &barrier_graph);
    shader.order_blocks(function);
    Ok(())
}

/// Puts a barrier before each instruction that passes the test. Some drivers let one invocation run a
/// collective for all, and there a barrier would hang.
fn add_barriers(shader: &mut Shader, function: usize, calls: &Calls, test: impl Fn(&Instruction) -> bool) {
    if !shader.functions[function].instructions().any(&test) {
        return;
    }
    let (barrier, barrier_graph) =
        (vote_barrier::plain_barrier(shader), calls.barrier_graph(shader, &shader.functions[function]));
    let blocks = &mut shader.functions[function].blocks;
    let diverges =
        |header: usize| blocks[header].condition().is_some_and(|value| calls.divergent.contains(&value));
    // For such a collective the barrier stands before the outermost branch that diverges.
    let fork_above = |block: usize| {
        let sets_outputs = blocks[block].body.iter().any(|one| one.op() == Op::SetMeshOutputsEXT);
        barrier_graph.nesting.around(block).filter(|&header| sets_outputs && diverges(header)).last()
    };
    let forks: Vec<Option<usize>> = barrier_graph.blocks().map(fork_above).collect();
    for (block, fork) in forks.into_iter().enumerate() {
        if let Some(fork) = fork {
            let ending = blocks[fork].ending();
            blocks[fork]
                .body
                .splice(ending..ending, (!barrier_graph.nesting.is_loop(fork)).then(|| barrier.clone()));
            continue;
        }
        let with_barrier = |one: Instruction| test(&one).then(|| barrier.clone()).into_iter().chain([one]);
        blocks[block].body =
            std::mem::take(&mut blocks[block].body).into_iter().flat_map(with_barrier).collect();
    }
}

fn add_preheaders(shader: &mut Shader, function: usize, barrier_graph: &BarrierGraph) {
    let mut edit = shader.relink(function);
    for header in barrier_graph
        .flow
        .loops()
        .map(|one| one.header)
        .filter(|&header| barrier_graph.holds_a_barrier(header))
    {
        edit.add_preheader(header, &barrier_graph.inside(header));
    }
}

/// Surveys the functions until each knows whether it may be called, and may return, halted.
fn survey_all(shader: &Shader, functions: &[usize], calls: &mut Calls) -> Vec<(usize, HaltAnalysis)> {
    loop {
        let mut has_learnt = false;
        let mut survey = |&index: &usize| {
            let function: &Function = &shader.functions[index];
            let survey = HaltAnalysis::new(shader, function, calls);
            has_learnt |= calls.learn(function, &survey);
            (index, survey)
        };
        let surveys = functions.iter().map(&mut survey).collect();
        if !has_learnt {
            return surveys;
        }
    }
}

/// These halts are uniform, so `lower_halt` may turn them into returns.
fn halt_on_verdicts(shader: &mut Shader, vote_barriers: &FxHashSet<Id>) -> Result<Progress> {
    shader.rewrite_where(
        |one| is_call_to(one, vote_barriers),
        |e, vote_barrier| {
            let must_halt = vote_barrier.result;
            e.push(vote_barrier);
            e.if_then(must_halt, |e| e.halt());
            Ok(())
        },
    )?;
    Ok(true)
}

#[cfg(all(test, feature = "frontend"))]
mod tests;
