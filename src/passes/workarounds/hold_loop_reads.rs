//! Keeps what an invocation has read in its last round of a loop, for a driver that
//! [reads again](crate::quirks::Quirks::rereads_after_loops) in the lanes that have left.
//!
//! Such a driver masks a phi by the lanes that come to it. So each read goes in a branch that is always taken.

use rustc_hash::FxHashSet;

use crate::Result;
use crate::format::Scalar;
use crate::ir::analysis::{CallGraph, Dominators, Flow, Provenance};
use crate::ir::emit::Emitter;
use crate::ir::{Function, Shader};
use crate::passes::invocation::Invocation;
use crate::passes::{Context, Progress};
use crate::spirv::view::{self, Operation, View};
use crate::spirv::{Id, Instruction, Op, StorageClass};

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    if !context.settings.quirks.rereads_after_loops {
        return Ok(false);
    }
    let mut code = Vec::from_iter(shader.functions.iter().flat_map(|one| before_every_exit(shader, one)));
    let calls = code.iter().copied().filter_map(view::Call::of);
    let callees = CallGraph::new(shader).reached_from(calls.map(|call| call.function));
    code.extend(
        shader.functions.iter().filter(|one| callees.contains(&one.id())).flat_map(Function::instructions),
    );

    let provenance = Provenance::new(shader);
    // The passes' own code is left alone: with a branch for each of its reads, it takes minutes to compile.
    let reads =
        code.into_iter().filter(|one| !one.is_generated() && depends_on_the_lanes(shader, &provenance, one));
    let reads: FxHashSet<Id> = reads.map(|one| one.result).collect();
    if reads.is_empty() {
        return Ok(false);
    }
    let invocation = Invocation::declare(shader, false)?;
    shader.rewrite_where(
        |one| reads.contains(&one.result),
        |e, read| {
            hold(e, invocation, &read);
            Ok(())
        },
    )
}

/// Only the values of this code can be used after a loop with no phi between.
fn before_every_exit<'a>(shader: &Shader, function: &'a Function) -> Vec<&'a Instruction> {
    let flow = Flow::new(shader, function);
    let (dominators, mut blocks) = (Dominators::new(&flow), FxHashSet::<usize>::default());
    let is_the_authors =
        |header: usize| function.blocks[header].merge().is_some_and(|own| !own.is_generated());
    for one in flow.loops().filter(|one| is_the_authors(one.header)) {
        let inside = flow.region(one.header, &[one.merge]);
        let leaves =
            |&block: &usize| flow.successors[block].is_empty() || flow.successors[block].contains(&one.merge);
        let exits = Vec::from_iter(inside.iter().copied().filter(leaves));
        // A return is an exit too, once its function has been inlined.
        let (returns, breaks): (Vec<usize>, Vec<usize>) =
            exits.iter().partition(|&&exit| flow.successors[exit].is_empty());
        let precedes = |block: usize, exits: &[usize]| {
            !exits.is_empty() && exits.iter().all(|&exit| dominators.dominates(block, exit))
        };
        blocks.extend(inside.iter().filter(|&&block| precedes(block, &breaks) || precedes(block, &returns)));
    }
    blocks.into_iter().flat_map(|block| &function.blocks[block].body).collect()
}

/// Arithmetic gives a lane that has left the same value again, and so does a variable of its own at a fixed place.
fn depends_on_the_lanes(shader: &Shader, provenance: &Provenance, instruction: &Instruction) -> bool {
    let is_in_a_register = |pointer: Id| {
        matches!(shader.types().class_of(pointer), Some(StorageClass::Function | StorageClass::Private))
            && provenance.path(pointer).steps.iter().all(|step| shader.constants().bits(step.index).is_some())
    };
    let reads = match instruction.view() {
        View::Load(load) => !is_in_a_register(load.pointer),
        View::Atomic(_) => true,
        _ => instruction.is_subgroup_operation() || instruction.op() == Op::ImageRead,
    };
    reads && instruction.ty.is_some() && shader.types().is_data(instruction.ty)
}

fn hold(e: &mut Emitter, invocation: Invocation, read: &Instruction) {
    // Neither driver's optimizer knows how many bits can be set.
    let x = invocation.x(e);
    let bits = e.typed(Scalar::U32, 1, Operation(Op::BitCount, &[x]));
    let always = e.compare(Op::INotEqual, bits, u32::BITS + 1);
    let (inner, never) = (e.fresh_id(), e.shader.placeholder(read.ty));
    let open = e.push_if(always);
    e.push(read.copy_as(inner));
    let arms = e.pop_if(open);
    e.phi_as(read.result, arms, inner, never);
}
