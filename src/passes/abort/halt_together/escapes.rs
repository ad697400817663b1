//! Moves a `return`, `break` or `continue` out of a construct that holds no barrier, to just after it.
//!
//! Such an escape decides which barrier comes next, but no vote barrier can stand before it: invocations may
//! have diverged there. So it only notes which escape was meant, and skips to the construct's end as
//! if it had halted. There the workgroup can meet, and then all take the escape.

use std::collections::BTreeSet;

use super::survey::Calls;
use crate::format::Scalar;
use crate::ir::relink::Relinker;
use crate::ir::{Shader, variables};
use crate::passes::skipping::{BarrierGraph, Flag};
use crate::spirv::view::{self, Access, Operation};
use crate::spirv::{Id, Instruction, Intrinsic, Op};

/// Escapes count from 1 in each construct.
const NO_ESCAPE: u32 = 0;

pub struct Escapes {
    flag: Flag,
    /// Declared on first use.
    note: Option<Note>,
}

#[derive(Clone, Copy)]
struct Note {
    /// The private variable with the number of the escape that is under way.
    variable: Id,
    /// The function that takes the number out, and ends the skipping if there was one.
    resume: Id,
}

impl Escapes {
    pub fn new(flag: Flag) -> Self {
        Self { flag, note: None }
    }

    /// Says whether there were any. Each leaves a halt that leads nowhere.
    pub fn defer(&mut self, shader: &mut Shader, function: usize, calls: &mut Calls) -> bool {
        let barrier_graph = calls.barrier_graph(shader, &shader.functions[function]);
        let blocks = &shader.functions[function].blocks;
        let may_halt = |block: usize| blocks[block].body.iter().any(|one| calls.may_halt(one));
        // Where only its header decides and nobody halts inside, a vote barrier before it is enough.
        let is_troubled = |&(block, header): &(usize, usize)| {
            barrier_graph.deciding.contains(&block)
                || (barrier_graph.deciding.contains(&header) && may_halt(block))
        };
        let in_free_constructs =
            barrier_graph.blocks().filter_map(|block| Some((block, barrier_graph.free_construct(block)?)));
        let headers: BTreeSet<usize> =
            in_free_constructs.filter(is_troubled).map(|(_, header)| header).collect();
        let labels: Vec<Id> = blocks.iter().map(|block| block.label).collect();

        for &header in &headers {
            let note = *self.note.get_or_insert_with(|| Note::declare(shader, self.flag));
            calls.resume = Some(note.resume);
            let mut deferral = Deferral { edit: shader.relink(function), note, terminators: Vec::new() };
            deferral.close(&barrier_graph, &labels, header);
        }
        !headers.is_empty()
    }
}

impl Note {
    fn declare(shader: &mut Shader, flag: Flag) -> Self {
        let none = shader.declare().const_u32(NO_ESCAPE);
        let variable = variables::add_private(shader, "deferred_escape", none);
        let resume = shader.add_function("resume_escape", Some(Scalar::U32), &[], |e, _| {
            let (escape, is_skipping) = (e.load(variable), e.load(flag.0));
            let is_no_escape = e.compare(Op::IEqual, escape, none);
            let has_halted = e.binary(Op::LogicalAnd, is_skipping, is_no_escape);
            e.store(flag.0, has_halted);
            e.store(variable, none);
            Some(escape)
        });
        Self { variable, resume }
    }
}

/// The work on one construct.
struct Deferral<'a> {
    edit: Relinker<'a>,
    note: Note,
    /// What each escape did.
    terminators: Vec<Instruction>,
}

impl Deferral<'_> {
    fn close(&mut self, barrier_graph: &BarrierGraph, labels: &[Id], header: usize) {
        let (mut inside, merge) = (barrier_graph.inside(header), barrier_graph.merge_of(header));
        for block in inside.clone().into_iter().filter(|&block| barrier_graph.is_reached(block)) {
            let successors = &barrier_graph.flow.successors[block];
            let is_outside = |next: &&usize| **next != merge && !barrier_graph.nesting.holds(header, **next);
            let targets: BTreeSet<Id> =
                successors.iter().filter(is_outside).map(|&next| labels[next]).collect();
            match self.terminator(block).op() {
                Op::BranchConditional | Op::Switch => {
                    let mut from = block;
                    for target in targets {
                        from = self.defer_edge(from, target, &mut inside);
                    }
                }
                Op::Branch if targets.is_empty() => {}
                Op::Unreachable => {}
                _ => self.defer_terminator(block),
            }
        }
        let resumed = self.edit.add_merge(labels[merge], &inside);
        self.resume_in(resumed);
    }

    fn terminator(&mut self, block: usize) -> Instruction {
        self.edit.block(block).body.last().expect("a block has a terminator").clone()
    }

    /// Gives the edge from a block to `target` a block of its own, and defers that. Returns the block
    /// that the other edges now leave from.
    fn defer_edge(&mut self, block: usize, target: Id, inside: &mut Vec<usize>) -> usize {
        let terminator = self.terminator(block);
        if terminator.op() == Op::Branch {
            self.defer_terminator(block);
            return block;
        }
        let escape = self.edit.add_jump(target);
        self.defer_terminator(escape);
        let escape = self.edit.label(escape);
        self.edit.retarget(&[block], target, escape);

        let terminator = self.terminator(block);
        let Some(branch) =
            view::BranchIf::of(&terminator).filter(|_| self.edit.block(block).merge().is_none())
        else {
            return block;
        };
        // A branch needed no merge block only because one of its ways left the construct.
        let other = if branch.then == escape { branch.otherwise } else { branch.then };
        let joined = if other == escape {
            self.edit.add_block(vec![Instruction::effect(Op::Unreachable)])
        } else {
            self.edit.add_jump(other)
        };
        inside.push(joined);
        let arms = [branch.then, branch.otherwise]
            .map(|arm| if arm == escape { arm } else { self.edit.label(joined) });
        self.edit.fork(block, branch.condition, arms, self.edit.label(joined));
        joined
    }

    fn defer_terminator(&mut self, block: usize) {
        self.terminators.push(self.edit.set_terminator(block, Op::Unreachable));
        let value = self.edit.shader.declare().const_u32(self.terminators.len() as u32);
        let store = view::Store { pointer: self.note.variable, value, access: Access::default() };
        self.edit.append(block, Instruction::effect(store));
        let void = self.edit.shader.declare().void_type();
        self.edit.append_value(block, void, Intrinsic::Halt);
    }

    /// Puts `if (escape == n)` and its terminator, for each escape, in a block that only branches on.
    fn resume_in(&mut self, mut block: usize) {
        let mut declare = self.edit.shader.declare();
        let (word, boolean) = (declare.scalar_type(Scalar::U32), declare.scalar_type(Scalar::Bool));
        let escape =
            self.edit.append_value(block, word, view::Call { function: self.note.resume, arguments: &[] });
        for (terminator, number) in std::mem::take(&mut self.terminators).into_iter().zip(1..) {
            let number = self.edit.shader.declare().const_u32(number);
            let is_meant = self.edit.append_value(block, boolean, Operation(Op::IEqual, &[escape, number]));
            let (taken, next) = (self.edit.add_block(vec![terminator]), self.edit.add_block(Vec::new()));
            let [taken, next_label] = [taken, next].map(|block| self.edit.label(block));
            let onward = self.edit.fork(block, is_meant, [taken, next_label], next_label);
            self.edit.block(next).body.push(onward);
            block = next;
        }
    }
}
