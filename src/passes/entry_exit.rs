//! Runs generated code before all of an entry point's own, and after it.

use rustc_hash::FxHashSet;

use crate::Result;
use crate::ir::analysis::usage;
use crate::ir::{EntryPoint, Shader, Stage};
use crate::spirv::{Id, Op};

/// Whether an invocation may have no further effect after it.
pub fn is_exit(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        Kill | TerminateInvocation
            | DemoteToHelperInvocation
            | EmitMeshTasksEXT
            | IgnoreIntersectionKHR
            | TerminateRayKHR
            | ReportIntersectionKHR
    )
}

/// Makes these entry points call `enter` first, and `leave` once an invocation can have no further effect.
///
/// Each gets a new function that calls its old one, so invocations that return early come to `leave`
/// together, and outside any loop. [`KnownPipeline::entry`](super::context::KnownPipeline::entry) is then out of date.
pub fn surround(shader: &mut Shader, entries: &[EntryPoint], enter: Option<Id>, leave: Id) -> Result<()> {
    let reached = entries.iter().flat_map(|entry| usage::functions(shader, entry));
    let reached: FxHashSet<Id> = reached.map(|function| function.id()).collect();
    let with_exits = shader.functions.indices_where(|function| {
        reached.contains(&function.id()) && function.instructions().any(|one| is_exit(one.op()))
    });
    for function in with_exits {
        shader.rewrite_function(function, |e, _, instruction| {
            if is_exit(instruction.op()) {
                e.call(leave, &[]);
            }
            e.push(instruction);
            Ok(())
        })?;
    }

    let mut done: FxHashSet<Id> = FxHashSet::default();
    for entry in entries.iter().filter(|entry| done.insert(entry.function)) {
        // A task shader never returns.
        if entry.stage == Some(Stage::Task) {
            let is_it = |one: &EntryPoint| one.function == entry.function;
            super::invocation::at_each_start(shader, is_it, |e, _, _| {
                _ = enter.map(|enter| e.call(enter, &[]))
            })?;
            continue;
        }
        let outer = shader.add_function("entry_and_exit", None, &[], |e, _| {
            for function in enter.into_iter().chain([entry.function, leave]) {
                e.call(function, &[]);
            }
            None
        });
        shader.entries.replace_function(entry.function, outer);
    }
    Ok(())
}
