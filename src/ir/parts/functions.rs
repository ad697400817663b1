//! Functions and their blocks.

use std::ops::{Index, IndexMut};

use super::remove_from;
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Instruction, LoopControl, Op, Origin};

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub label: Id,
    /// Ends in the terminator.
    pub body: Vec<Instruction>,
    /// Line markers between the terminator and the next block.
    pub trailing: Vec<Instruction>,
}

impl Block {
    pub fn new(label: Id, body: Vec<Instruction>) -> Self {
        Self { label, body, trailing: Vec::new() }
    }

    /// The index after the phis and variables that must open the block.
    pub fn opening(&self) -> usize {
        self.body.iter().rposition(Instruction::opens_block).map_or(0, |last| last + 1)
    }

    /// Where the block's ending starts: its merge instruction, or else its terminator.
    pub fn ending(&self) -> usize {
        let terminator = self.body.len().saturating_sub(1);
        let before = self.body[..terminator].iter().rposition(|instruction| !instruction.is_line());
        before.filter(|&index| self.body[index].is_merge()).unwrap_or(terminator)
    }

    /// The merge instruction, if the block is the header of a construct.
    pub fn merge(&self) -> Option<&Instruction> {
        self.body.get(self.ending()).filter(|instruction| instruction.is_merge())
    }

    /// Of a loop's header. All else that a loop may say is a hint, and some hints are at odds with this one.
    pub fn forbid_unrolling(&mut self) {
        for instruction in &mut self.body {
            if let Some(view::LoopMerge { merge, continuing, .. }) = view::LoopMerge::of(instruction) {
                let control = LoopControl::DONT_UNROLL.bits();
                instruction.set(view::LoopMerge { merge, continuing, control, parameters: &[] });
            }
        }
    }

    pub fn ends_in(&self, op: Op) -> bool {
        self.body.last().is_some_and(|last| last.op() == op)
    }

    /// What chooses among its successors, if it ends in a conditional branch or a switch.
    pub fn condition(&self) -> Option<Id> {
        match self.body.last()?.view() {
            View::BranchIf(branch) => Some(branch.condition),
            View::Switch(switch) => Some(switch.selector),
            _ => None,
        }
    }

    /// Of a header: its merge block and, for a loop, its continue target.
    pub fn declared_labels(&self) -> Vec<Id> {
        match self.merge().map(Instruction::view) {
            Some(View::LoopMerge(merge)) => vec![merge.merge, merge.continuing],
            Some(View::SelectionMerge(merge)) => vec![merge.merge],
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub definition: Instruction,
    /// The parameters, and any line markers among them.
    pub head: Vec<Instruction>,
    pub blocks: Vec<Block>,
    /// Debug instructions between this function and the next.
    pub trailing: Vec<Instruction>,
}

impl Function {
    /// With no parameters and no blocks yet.
    pub fn new(definition: Instruction) -> Self {
        Self { definition, head: Vec::new(), blocks: Vec::new(), trailing: Vec::new() }
    }

    pub fn id(&self) -> Id {
        self.definition.result
    }

    pub fn return_type(&self) -> Id {
        self.definition.ty
    }

    pub fn parameters(&self) -> impl Iterator<Item = &Instruction> {
        self.head.iter().filter(|one| one.op() == Op::FunctionParameter)
    }

    /// From the definition to what trails it, less labels and the function's end.
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        let in_blocks = self.blocks.iter().flat_map(|block| block.body.iter().chain(&block.trailing));
        std::iter::once(&self.definition).chain(&self.head).chain(in_blocks).chain(&self.trailing)
    }

    /// The definition, and every list of instructions after it, in order.
    fn parts_mut(&mut self) -> (&mut Instruction, impl Iterator<Item = &mut Vec<Instruction>>) {
        let in_blocks = self.blocks.iter_mut().flat_map(|block| [&mut block.body, &mut block.trailing]);
        (&mut self.definition, std::iter::once(&mut self.head).chain(in_blocks).chain([&mut self.trailing]))
    }
}

/// A function's index stays the same when others are added.
#[derive(Clone, Debug, PartialEq)]
pub struct Functions(Vec<Function>);

impl Functions {
    pub(in crate::ir) fn new(functions: Vec<Function>) -> Self {
        Self(functions)
    }

    pub(in crate::ir) fn remove_where(&mut self, unwanted: impl Fn(&Instruction) -> bool) -> bool {
        remove_from(self.0.iter_mut().flat_map(|function| function.parts_mut().1), unwanted)
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Function> {
        self.0.iter()
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.0.iter().flat_map(Function::instructions)
    }

    /// Gives each instruction, in the order of [`Self::instructions`], the next of `origins`.
    pub(in crate::ir) fn set_origins(&mut self, mut origins: impl Iterator<Item = Origin>) {
        for function in &mut self.0 {
            let (definition, lists) = function.parts_mut();
            for (instruction, origin) in std::iter::once(definition).chain(lists.flatten()).zip(&mut origins)
            {
                instruction.origin = origin;
            }
        }
    }

    pub fn index_of(&self, id: Id) -> Option<usize> {
        self.0.iter().position(|function| function.id() == id)
    }

    /// The index of each function that passes the test.
    pub fn indices_where(&self, test: impl Fn(&Function) -> bool) -> Vec<usize> {
        (0..self.0.len()).filter(|&index| test(&self.0[index])).collect()
    }

    pub(in crate::ir) fn push(&mut self, function: Function) {
        self.0.push(function);
    }

    pub(in crate::ir) fn extract_if(&mut self, test: impl Fn(&Function) -> bool) -> Vec<Function> {
        self.0.extract_if(.., |function| test(function)).collect()
    }
}

impl Index<usize> for Functions {
    type Output = Function;

    fn index(&self, index: usize) -> &Function {
        &self.0[index]
    }
}

impl IndexMut<usize> for Functions {
    fn index_mut(&mut self, index: usize) -> &mut Function {
        &mut self.0[index]
    }
}
