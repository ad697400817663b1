//! Gives a halted invocation a way on from code that used to end with it.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::rewrite::selector_for;
use super::{BarrierGraph, Flag, Site, halts_by};
use crate::Result;
use crate::format::Scalar;
use crate::ir::analysis::{Flow, Nesting};
use crate::ir::{Block, Function, Shader};
use crate::spirv::{Id, Instruction, Op, view};

/// Whether an instruction is a barrier or leads to one.
pub type IsBarrier<'a> = &'a dyn Fn(&Shader, &Instruction) -> bool;

/// The functions with no barrier from which nobody returns but halted.
pub fn always_halting(shader: &Shader, halting: &FxHashSet<Id>, is_barrier: IsBarrier) -> FxHashSet<Id> {
    let mut found: FxHashSet<Id> = FxHashSet::default();
    loop {
        let is_new = |function: &&Function| {
            let is_candidate = halting.contains(&function.id()) && !found.contains(&function.id());
            is_candidate && Doom::new(shader, function, is_barrier, &found).ends[0].is_some()
        };
        let new: Vec<Id> = shader.functions.iter().filter(is_new).map(Function::id).collect();
        if new.is_empty() {
            return found;
        }
        found.extend(new);
    }
}

/// In a function with barriers, gives each loop that holds none and has no `break` one for the halted.
pub fn open_endless_loops(
    shader: &mut Shader,
    function: usize,
    flag: Flag,
    is_barrier: IsBarrier,
) -> Result<()> {
    let blocks = &shader.functions[function].blocks;
    let barrier_graph = BarrierGraph::new(shader, &shader.functions[function], |one| is_barrier(shader, one));
    let endless = barrier_graph
        .flow
        .loops()
        .filter(|one| !barrier_graph.holds_a_barrier(one.header) && !barrier_graph.is_reached(one.merge));
    let merges: FxHashMap<usize, Id> = endless.map(|one| (one.header, blocks[one.merge].label)).collect();
    if merges.is_empty() || !barrier_graph.has_barrier_ahead((0, 0)) {
        return Ok(());
    }
    shader.rewrite_function(function, |e, position, instruction| {
        if let Some(&target) = merges.get(&position.block).filter(|_| position.is_first) {
            let halted = e.load(flag.0);
            e.exit_if(halted, Instruction::effect(view::Branch { target }));
        }
        e.push(instruction);
        Ok(())
    })
}

/// Turns `if (bad) { halt } else { rest }` into `if (bad) { halt }  rest`. No invocation that goes on
/// takes the first arm, so the branch need not be uniform, even where `rest` holds a barrier. The
/// cases of a switch that only halt are moved out likewise.
///
/// What followed the halt stays in place, where nobody comes any more.
pub fn rejoin_doomed_arms(
    shader: &mut Shader,
    function: usize,
    is_barrier: IsBarrier,
    always_halting: &FxHashSet<Id>,
) {
    let doom = Doom::new(shader, &shader.functions[function], is_barrier, always_halting);
    let mut arms: Vec<DoomedArm> = Vec::new();
    let mut doomed_blocks: FxHashSet<usize> = FxHashSet::default();
    for block in doom.flow.structured_order() {
        if doomed_blocks.contains(&block) {
            continue;
        }
        for arm in doom.arms_of(block) {
            let (last, _) = arm.end;
            doomed_blocks.insert(last);
            if arm.start != last {
                doomed_blocks.extend(doom.flow.region(arm.start, &[last]));
            }
            arms.extend((!doom.rejoins_already(&arm)).then_some(arm));
        }
    }
    let label = |block: usize| doom.function.blocks[block].label;
    let is_doomed: FxHashSet<usize> = arms.iter().map(|arm| arm.start).collect();
    let only_way_left = |fork: usize| {
        let mut ways = doom.flow.successors[fork].iter().filter(|way| !is_doomed.contains(way));
        ways.next().filter(|&first| ways.all(|way| way == first)).map(|&way| (fork, label(way)))
    };
    let forks: BTreeSet<usize> = arms.iter().map(|arm| arm.fork).collect();
    let only_ways: Vec<(usize, Id)> = forks.into_iter().filter_map(only_way_left).collect();

    // A switch moves on to a new block with each case that is taken out of it.
    let mut moved: FxHashMap<usize, usize> = FxHashMap::default();
    for arm in arms {
        let fork = moved.get(&arm.fork).copied().unwrap_or(arm.fork);
        moved.insert(arm.fork, rejoin(shader, function, DoomedArm { fork, ..arm }));
    }
    for (fork, target) in only_ways {
        choose_always(shader, function, moved[&fork], target);
    }
}

/// Gives a block's branch or switch the constant that leads to `target`.
fn choose_always(shader: &mut Shader, function: usize, block: usize, target: Id) {
    let original =
        shader.functions[function].blocks[block].body.last().expect("a block has a terminator").clone();
    if let Some(branch) = view::BranchIf::of(&original) {
        let condition = shader.declare().const_bool(branch.then == target);
        shader.relink(function).set_terminator(block, view::BranchIf { condition, ..branch });
    } else if let Some(switch) = view::Switch::of(&original) {
        let (scalar, _) = shader.types().shape_of(switch.selector).unwrap_or((Scalar::U32, 1));
        let bits = selector_for(shader.types(), switch, target);
        let selector = shader.declare().constant(scalar, bits);
        shader.relink(function).set_terminator(block, view::Switch { selector, ..switch });
    }
}

/// Gives the block that has the fork's old ending.
fn rejoin(
    shader: &mut Shader,
    function: usize,
    DoomedArm { fork, start, end: (last, at) }: DoomedArm,
) -> usize {
    let mut edit = shader.relink(function);
    let (joined, after_halt) = (edit.add_block(Vec::new()), edit.add_in_front(start));
    let [joined_label, old_start, new_start] = [joined, after_halt, start].map(|block| edit.label(block));
    edit.block(after_halt).body = edit.block(last).body.split_off(at);
    edit.block(last).body.push(Instruction::effect(view::Branch { target: joined_label }));

    let (ending, choice) = (edit.block(fork).ending(), edit.block(fork).condition());
    let old_ending = edit.block(fork).body.split_off(ending);
    let mut sorting = old_ending.last().expect("a block has a terminator").clone();
    edit.block(joined).body = old_ending;

    edit.map_labels(&mut sorting, |id| match id {
        _ if Some(id) == choice => id,
        _ if id == old_start => new_start,
        _ => joined_label,
    });
    edit.block(fork)
        .body
        .extend([Instruction::effect(view::SelectionMerge { merge: joined_label, control: 0 }), sorting]);
    joined
}

/// Makes each block that ends in `OpUnreachable` branch to the merge block of the construct around it.
pub fn lead_on(shader: &mut Shader, function: usize) {
    let flow = Flow::new(shader, &shader.functions[function]);
    let (taken, nesting) = (flow.taken(shader, &shader.functions[function]), Nesting::new(&flow));
    let mut edit = shader.relink(function);
    let mut pending: Vec<usize> =
        (0..flow.successors.len()).filter(|&block| !taken.predecessors[block].is_empty()).collect();
    let mut seen: FxHashSet<usize> = pending.iter().copied().collect();
    while let Some(block) = pending.pop() {
        let header =
            nesting.around(block).next().filter(|&header| nesting.continued_loop(block) != Some(header));
        let mut next = flow.successors[block].clone();
        if let Some(header) = header.filter(|_| ends_nowhere(edit.block(block))) {
            let merge = flow.declared[header][0];
            edit.set_terminator(block, view::Branch { target: edit.label(merge) });
            next.push(merge);
        }
        pending.extend(next.into_iter().filter(|&block| seen.insert(block)));
    }
}

fn ends_nowhere(block: &Block) -> bool {
    block.ends_in(Op::Unreachable)
}

/// One of the ways from a branch, which holds no barrier and which nobody comes through.
struct DoomedArm {
    fork: usize,
    start: usize,
    /// The first instruction that is never run.
    end: Site,
}

struct Doom<'a> {
    function: &'a Function,
    flow: Flow,
    nesting: Nesting,
    /// The header that names each block as its merge block or continue target.
    declarers: Vec<Option<usize>>,
    /// For each block: where an invocation that starts on it surely stops, short of any barrier and
    /// without leaving the construct around it.
    ends: Vec<Option<Site>>,
}

impl<'a> Doom<'a> {
    fn new(
        shader: &Shader,
        function: &'a Function,
        is_barrier: IsBarrier,
        always_halting: &FxHashSet<Id>,
    ) -> Self {
        let flow = Flow::new(shader, function);
        let mut declarers: Vec<Option<usize>> = vec![None; function.blocks.len()];
        for (header, declared) in flow.declared.iter().enumerate() {
            declared.iter().for_each(|&block| declarers[block] = Some(header));
        }
        let ends = vec![None; function.blocks.len()];
        let mut doom = Self { function, nesting: Nesting::new(&flow), flow, declarers, ends };
        let is_barrier = |one: &Instruction| is_barrier(shader, one);
        for block in doom.flow.structured_order().into_iter().rev() {
            let body = &function.blocks[block].body;
            let halt = body.iter().position(|one| halts_by(one, always_halting));
            doom.ends[block] = match halt.filter(|_| !doom.nesting.is_loop(block)) {
                Some(at) => (!body[..at].iter().any(is_barrier)).then_some((block, at + 1)),
                None if body.iter().any(is_barrier) => None,
                None if ends_nowhere(&function.blocks[block]) => Some((block, body.len() - 1)),
                None => doom.next_in_line(block, is_barrier).and_then(|next| doom.ends[next]),
            };
        }
        doom
    }

    /// The block that all who pass this one come to, at the same depth and with no barrier between.
    fn next_in_line(&self, block: usize, is_barrier: impl Fn(&Instruction) -> bool) -> Option<usize> {
        let Some(&merge) = self.flow.declared[block].first() else {
            let &[next] = &self.flow.successors[block][..] else { return None };
            return self.declarers[next]
                .is_none()
                .then_some(next)
                .filter(|&next| self.follows_alone(block, next));
        };
        let is_sealed = |inner: usize| {
            let is_outside = |next: &usize| *next != merge && !self.nesting.holds(block, *next);
            let (code, successors) = (&self.function.blocks[inner], &self.flow.successors[inner]);
            let returns = successors.is_empty() && !ends_nowhere(code);
            !returns && !successors.iter().any(is_outside) && !code.body.iter().any(&is_barrier)
        };
        self.nesting.inside(&self.flow, block).into_iter().all(is_sealed).then_some(merge)
    }

    /// Whether `next` has no other way in than from `block`, and its own back edge.
    fn follows_alone(&self, block: usize, next: usize) -> bool {
        let is_back_edge = |from: usize| self.nesting.is_loop(next) && self.nesting.holds(next, from);
        self.flow.predecessors[next].iter().all(|&from| from == block || is_back_edge(from))
    }

    /// The arms of a block's branch or switch that are doomed, unless all are.
    fn arms_of(&self, fork: usize) -> Vec<DoomedArm> {
        if self.nesting.is_loop(fork) {
            return Vec::new();
        }
        let is_switch = self.function.blocks[fork].ends_in(Op::Switch);
        let is_own = |arm: usize| {
            let is_free = self.declarers[arm].is_none_or(|header| header == fork && !is_switch);
            is_free && self.flow.predecessors[arm].iter().all(|&from| from == fork)
        };
        let starts: BTreeSet<usize> = self.flow.successors[fork].iter().copied().collect();
        let arm = |&start: &usize| {
            Some(DoomedArm { fork, start, end: self.ends[start].filter(|_| is_own(start))? })
        };
        let doomed: Vec<DoomedArm> = starts.iter().filter_map(arm).collect();
        if doomed.len() < starts.len() { doomed } else { Vec::new() }
    }

    /// Whether it is the only arm of an `if`, and leads to the merge block or will by [`lead_on`].
    fn rejoins_already(&self, &DoomedArm { fork, start, end: (last, _) }: &DoomedArm) -> bool {
        let &[merge] = &self.flow.declared[fork][..] else { return false };
        let is_only_arm =
            start != merge && self.flow.successors[fork].iter().all(|&next| next == start || next == merge);
        is_only_arm && (ends_nowhere(&self.function.blocks[last]) || self.flow.successors[last] == [merge])
    }
}
