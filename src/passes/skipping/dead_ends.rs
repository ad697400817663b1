//! Gives a halted invocation a way on from code that used to end with it.

use rustc_hash::FxHashSet;

use super::{Site, is_call_to, is_halt};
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

/// Turns `if (bad) { halt } else { rest }` into `if (bad) { halt }  rest`. No invocation that goes on
/// takes the first arm, so the branch need not be uniform, even where `rest` holds a barrier.
///
/// What followed the halt stays in place, behind a branch on a constant.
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
        if let Some(arm) = doom.arm_of(block).filter(|_| !doomed_blocks.contains(&block)) {
            let (last, _) = arm.end;
            doomed_blocks.insert(last);
            if arm.start != last {
                doomed_blocks.extend(doom.flow.region(arm.start, &[last]));
            }
            arms.extend((!doom.rejoins_already(&arm)).then_some(arm));
        }
    }
    arms.into_iter().for_each(|arm| rejoin(shader, function, arm));
}

fn rejoin(shader: &mut Shader, function: usize, DoomedArm { fork, start, end: (last, at) }: DoomedArm) {
    let mut edit = shader.relink(function);
    let (joined, after_halt) = (edit.add_block(Vec::new()), edit.add_in_front(start));
    let joined_label = edit.label(joined);
    edit.block(after_halt).body = edit.block(last).body.split_off(at);
    edit.block(last).body.push(Instruction::effect(view::Branch { target: joined_label }));

    let ending = edit.block(fork).ending();
    let mut old_ending = edit.block(fork).body.split_off(ending);
    let terminator = old_ending.pop().expect("a block has a terminator");
    let branch = view::BranchIf::of(&terminator).expect("an arm is of a branch");
    let is_first_arm = branch.then == edit.label(after_halt);
    let condition = edit.shader.declare().const_bool(!is_first_arm);
    old_ending.push(Instruction::effect(view::BranchIf { condition, ..branch }));
    edit.block(joined).body = old_ending;

    let arms =
        if is_first_arm { [edit.label(start), joined_label] } else { [joined_label, edit.label(start)] };
    edit.block(fork).body.push(Instruction::effect(Op::Unreachable));
    edit.fork(fork, branch.condition, arms, joined_label);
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
    block.body.last().is_some_and(|last| last.op() == Op::Unreachable)
}

/// One of the two ways from a branch, which holds no barrier and which nobody comes through.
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
            let halt = body.iter().position(|one| is_halt(one) || is_call_to(one, always_halting));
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

    /// The arm of a block's branch that is doomed, if the other is not.
    fn arm_of(&self, fork: usize) -> Option<DoomedArm> {
        view::BranchIf::of(self.function.blocks[fork].body.last()?)?;
        let &[then, otherwise] = &self.flow.successors[fork][..] else { return None };
        if self.nesting.is_loop(fork) || self.nesting.continued_loop(fork).is_some() {
            return None;
        }
        let is_own = |arm: usize| {
            self.flow.predecessors[arm] == [fork] && self.declarers[arm].is_none_or(|header| header == fork)
        };
        match [then, otherwise].map(|arm| self.ends[arm].filter(|_| is_own(arm))) {
            [Some(end), None] => Some(DoomedArm { fork, start: then, end }),
            [None, Some(end)] => Some(DoomedArm { fork, start: otherwise, end }),
            _ => None,
        }
    }

    /// Whether it is the only arm of an `if`, and leads to the merge block or will by [`lead_on`].
    fn rejoins_already(&self, &DoomedArm { fork, start, end: (last, _) }: &DoomedArm) -> bool {
        let &[merge] = &self.flow.declared[fork][..] else { return false };
        let is_only_arm = start != merge && self.flow.successors[fork].contains(&merge);
        is_only_arm && (ends_nowhere(&self.function.blocks[last]) || self.flow.successors[last] == [merge])
    }
}
