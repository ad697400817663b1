//! Finds whether a pass may run a region of its workgroups or pixels at a time, and makes it fit to.
//!
//! It may not if a loop may be waiting for another invocation, whose region might never start.

use crate::Result;
use crate::ir::Shader;
use crate::ir::analysis::Provenance;
use crate::passes::abort::poll_abort::may_wait;
use crate::passes::{Context, Progress};
use crate::spirv::view::{self, Operation, View};
use crate::spirv::{BuiltIn, Decoration, Id, Instruction, Op};

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    let Some(groups) = context.settings.groups_to_split.filter(|_| !may_wait(shader)) else {
        return Ok(false);
    };
    // The built-in counts only the workgroups of one region.
    let is_count =
        |id: &Id| shader.annotations.get(*id, Decoration::BuiltIn) == Some(BuiltIn::NumWorkgroups as u32);
    let built_ins = Vec::from_iter(shader.globals.variables().map(|one| one.id).filter(is_count));
    let provenance = Provenance::new(shader);
    let pointers = provenance.derived_from(built_ins.iter().copied());
    let is_plain_load = |one: &Instruction| {
        view::Load::of(one).is_some_and(|load| built_ins.contains(&provenance.path(load.pointer).root))
    };
    let reads_otherwise = |one: &Instruction| match one.view() {
        View::Load(load) => pointers.contains(&load.pointer) && !is_plain_load(one),
        View::CopyMemory(copy) => pointers.contains(&copy.source),
        _ => false,
    };
    if shader.functions.instructions().any(reads_otherwise) {
        return Ok(false);
    }
    context.products.runs_in_regions = true;
    shader.rewrite_where(is_plain_load, |e, mut load| {
        let path = provenance.path(view::Load::of(&load).expect("the test chose it").pointer);
        let ty = e.types().pointee_of(path.root);
        let (scalar, _) = e.types().shape(ty).expect("the built-in is a vector");
        let parts = groups.map(|count| e.declare().constant(scalar, count.into()));
        let source = e.construct(ty, &parts);
        match path.steps.first() {
            Some(step) => load.set(Operation(Op::VectorExtractDynamic, &[source, step.index])),
            None => load.set(view::CopyValue { source }),
        }
        e.push(load);
        Ok(())
    })
}
