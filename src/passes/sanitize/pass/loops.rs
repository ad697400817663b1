//! Keeps a driver from unrolling the loops that report or list events.
//!
//! Each copy of such code costs as much to compile as the first: for a radix sort, lavapipe took 15 s
//! against 2.

use rustc_hash::FxHashSet;

use crate::ir::Shader;
use crate::ir::analysis::{CallGraph, Flow, Loop};
use crate::spirv::{Id, Instruction, view};

/// `helpers` are the functions that report and list.
pub fn keep_rolled(shader: &mut Shader, helpers: &FxHashSet<Id>) {
    let calls_one_of = |one: &Instruction, functions: &FxHashSet<Id>| {
        view::Call::of(one).is_some_and(|call| functions.contains(&call.function))
    };
    let mut costly = CallGraph::new(shader).reaching(shader, |one| calls_one_of(one, helpers));
    let callers = shader.functions.indices_where(|function| costly.contains(&function.id()));
    costly.extend(helpers);
    for index in callers {
        let (function, flow) = (&shader.functions[index], Flow::new(shader, &shader.functions[index]));
        let is_costly =
            |block: &usize| function.blocks[*block].body.iter().any(|one| calls_one_of(one, &costly));
        let holds_any = |one: &Loop| flow.region(one.header, &[one.merge]).iter().any(is_costly);
        for one in Vec::from_iter(flow.loops().filter(holds_any)) {
            shader.functions[index].blocks[one.header].forbid_unrolling();
        }
    }
}
