//! Checks of functions: their blocks, phis, calls and returns.

use rustc_hash::{FxHashMap, FxHashSet};

use super::require;
use crate::Result;
use crate::diagnostic::{ensure, error};
use crate::ir::analysis::{CallGraph, Flow, successor_labels};
use crate::ir::parts::TypeInfo;
use crate::ir::{Block, Function, Shader};
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Instruction, Op};

type FunctionsById<'a> = FxHashMap<Id, &'a Function>;

pub fn check_functions(shader: &Shader) -> Result<()> {
    let functions: FunctionsById = shader.functions.iter().map(|one| (one.id(), one)).collect();
    for entry in shader.entries.all() {
        let has_body = functions.get(&entry.function).is_some_and(|function| !function.blocks.is_empty());
        ensure!(has_body, Malformed, "the SPIR-V module lacks the code of entry point `{}`", entry.name);
    }
    for function in shader.functions.iter() {
        check_outside_blocks(function)?;
        let flow = Flow::new(shader, function);
        for (index, block) in function.blocks.iter().enumerate() {
            check_ending(shader, block, &flow)?;
            check_order(block, index == 0)?;
            check_phis(block, flow.predecessors[index].iter().map(|&parent| function.blocks[parent].label))?;
        }
        for instruction in function.instructions() {
            let agrees = types_agree(shader, instruction, function, &functions);
            require!(agrees, instruction, "disagrees with the types of its operands");
        }
    }
    match CallGraph::new(shader).recursive_function() {
        Some(id) => Err(error!(Malformed, "invalid SPIR-V: function {id} is reached by recursion")),
        None => Ok(()),
    }
}

/// Whether it may be debug information, which can stand almost anywhere.
fn may_be_debug(instruction: &Instruction) -> bool {
    instruction.is_line() || view::Extended::of(instruction).is_some() || instruction.is_opaque()
}

fn check_outside_blocks(function: &Function) -> Result<()> {
    let between_blocks = function.blocks.iter().flat_map(|block| &block.trailing);
    for one in between_blocks.chain(&function.trailing).chain(&function.head) {
        require!(may_be_debug(one) || one.op() == Op::FunctionParameter, one, "stands outside any block");
    }
    Ok(())
}

fn check_ending(shader: &Shader, block: &Block, flow: &Flow) -> Result<()> {
    let label = block.label;
    let terminator = block.body.last().filter(|last| last.is_terminator() || last.is_opaque());
    let terminator =
        terminator.ok_or_else(|| error!(Malformed, "invalid SPIR-V: block {label} has no terminator"))?;
    for target in successor_labels(shader, block).into_iter().chain(block.declared_labels()) {
        require!(
            flow.index_of(target).is_some(),
            terminator,
            "in block {label} names {target}, no block here"
        );
    }
    Ok(())
}

/// Phis and variables come first, and the merge instruction and the terminator last.
fn check_order(block: &Block, is_first_block: bool) -> Result<()> {
    let label = block.label;
    let (opening, ending) = (block.opening(), block.ending());
    for (at, one) in block.body.iter().enumerate() {
        let may_open = one.opens_block() || one.op() == Op::Undef || may_be_debug(one);
        let is_last = at + 1 == block.body.len();
        require!(at >= opening || may_open, one, "precedes a phi or variable of block {label}");
        require!(!one.is_merge() || at == ending, one, "does not end block {label}");
        require!(!one.is_terminator() || is_last, one, "does not end block {label}");
        require!(one.op() != Op::Variable || is_first_block, one, "is not in its function's first block");
    }
    Ok(())
}

fn check_phis(block: &Block, predecessors: impl Iterator<Item = Id>) -> Result<()> {
    let predecessors: FxHashSet<Id> = predecessors.collect();
    for instruction in &block.body {
        let Some(phi) = view::Phi::of(instruction) else { continue };
        let parents: FxHashSet<Id> = phi.incoming.iter().map(|incoming| incoming.parent).collect();
        require!(
            parents == predecessors,
            instruction,
            "does not name the predecessors of block {}",
            block.label
        );
    }
    Ok(())
}

fn types_agree(shader: &Shader, one: &Instruction, within: &Function, functions: &FunctionsById) -> bool {
    let types = shader.types();
    // A type that is not known, as with untyped pointers, agrees with any.
    let agree = |a: Id, b: Id| a == b || !a.is_some() || !b.is_some();
    match one.view() {
        View::Load(load) => agree(types.pointee_of(load.pointer), one.ty),
        View::Phi(phi) => phi.incoming.iter().all(|incoming| agree(types.of(incoming.value), one.ty)),
        View::ReturnValue(returned) => agree(types.of(returned.value), within.return_type()),
        View::Call(call) => functions.get(&call.function).is_some_and(|callee| {
            callee.return_type() == one.ty && callee.parameters().count() == call.arguments.len()
        }),
        _ if one.op() == Op::Return => types.info(within.return_type()) == TypeInfo::Void,
        _ => true,
    }
}
