//! Halts invocations that would otherwise wait for an aborted one, or run on without its work.
//!
//! The abort flag may lie across a bus, so it is read rarely: now and then in a loop that may wait, and
//! by one invocation at some of a workgroup's barriers, which is left to `halt_together`.

mod waiting;

use super::halt_together::{is_workgroup_barrier, needs_everyone};
use crate::Result;
use crate::format::Scalar;
use crate::ir::analysis::usage;
use crate::ir::emit::Emitter;
use crate::ir::{Shader, Stage, variables};
use crate::passes::{Context, Progress, Settings};
use crate::spirv::{Id, Intrinsic, Op};
use waiting::WaitingLoops;

/// A waiting loop reads the flag once in so many iterations, and halts when it finds it set a second time.
/// So one that was nearly done finishes as usual. It is a power of two, and far fewer iterations than
/// lavapipe 22.3 would silently end a loop at.
const ITERATIONS_A_POLL: u32 = 1024;
/// Counted in these steps, the iterations wrap around to 0 when a poll is due.
const ITERATION_STEP: u32 = u32::MAX / ITERATIONS_A_POLL + 1;

/// Whether any loop may be waiting for another invocation.
pub fn may_wait(shader: &Shader) -> bool {
    !waiting::find(shader, false).is_empty()
}

/// The loops in which this pass will halt an invocation.
pub fn polled_loops(shader: &Shader, settings: &Settings) -> Vec<WaitingLoops> {
    if shader.contains(Intrinsic::PrintfAbort) {
        waiting::find(shader, !settings.goes_on_after_abort)
    } else {
        Vec::new()
    }
}

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    if !shader.contains(Intrinsic::PrintfAbort) {
        return Ok(false);
    }
    let mut waiting = polled_loops(shader, context.settings);
    // The stores of the checks can make a short loop look as if it waited.
    waiting.retain_mut(|WaitingLoops { function, headers }| {
        let blocks = &shader.functions[*function].blocks;
        headers.retain(|&header| !context.short_loop_blocks.contains(&blocks[header].label));
        !headers.is_empty()
    });
    if waiting.is_empty() && !shader.functions.instructions().any(|one| needs_everyone(shader, one)) {
        return Ok(false);
    }
    let reader = shader.add_function("has_any_aborted", Some(Scalar::Bool), &[], |e, _| {
        Some(e.typed(Scalar::Bool, 1, Intrinsic::LoadPrintfAborted))
    });
    context.abort_reader = Some(reader);
    context.products.hears_aborts = true;
    context.has_waiters = !waiting.is_empty();
    poll_in_loops(shader, reader, waiting)?;
    poll_in_patches(shader, reader)?;
    Ok(true)
}

fn poll_in_loops(shader: &mut Shader, reader: Id, waiting: Vec<WaitingLoops>) -> Result<()> {
    if waiting.is_empty() {
        return Ok(());
    }
    let (zero, no) = (shader.declare().const_u32(0), shader.declare().const_bool(false));
    let iterations = variables::add_private(shader, "waiting_iterations", zero);
    let was_aborted = variables::add_private(shader, "aborted_at_last_poll", no);
    let poll = shader.add_function("halt_if_waiting_in_vain", None, &[], |e, _| {
        let is_spent = e.load(was_aborted);
        e.if_then(is_spent, Emitter::halt);
        let is_aborted = e.call(reader, &[]);
        e.store(was_aborted, is_aborted);
        None
    });
    // The test for a halt follows the call, so most iterations pass neither.
    let poll_when_due = |e: &mut Emitter| {
        let before = e.load(iterations);
        let after = e.binary(Op::IAdd, before, ITERATION_STEP);
        e.store(iterations, after);
        let is_due = e.compare(Op::IEqual, after, 0);
        e.if_then(is_due, |e| _ = e.call(poll, &[]));
    };
    for WaitingLoops { function, headers } in waiting {
        shader.prepend_to_blocks(function, &headers, poll_when_due)?;
    }
    Ok(())
}

/// A tessellation patch has no shared memory to agree through, so each invocation reads the flag
/// after each barrier. They are few, and stand in no loop.
fn poll_in_patches(shader: &mut Shader, reader: Id) -> Result<()> {
    let patches =
        shader.entries.all().into_iter().filter(|entry| entry.stage == Some(Stage::TessellationControl));
    let called: Vec<Id> =
        patches.flat_map(|entry| usage::functions(shader, &entry)).map(|one| one.id()).collect();
    for function in shader.functions.indices_where(|function| called.contains(&function.id())) {
        shader.rewrite_function(function, |e, _, instruction| {
            let is_barrier = is_workgroup_barrier(e.shader, &instruction);
            e.push(instruction);
            if is_barrier {
                let is_aborted = e.call(reader, &[]);
                e.if_then(is_aborted, Emitter::halt);
            }
            Ok(())
        })?;
    }
    Ok(())
}

#[cfg(all(test, feature = "frontend"))]
mod tests {
    use crate::ir::testing::{calls, glsl};
    use crate::passes::testing::after;

    /// How many of the shader's loops poll, given its declarations and a loop's condition.
    fn polled_loops(declarations: &str, condition: &str) -> usize {
        let source = format!("{declarations}\nvoid main() {{ while ({condition}) {{}} abortEXT(); }}");
        let shader = after("poll_abort", glsl(&source));
        calls(&shader, "main").iter().filter(|callee| **callee == "halt_if_waiting_in_vain").count()
    }

    #[test]
    fn a_loop_polls_if_it_reads_what_others_write() {
        for (declarations, condition) in [
            ("shared uint flag;", "flag == 0u"),
            ("layout(binding = 0) coherent buffer B { uint flags[]; };", "flags[3] == 0u"),
            ("layout(binding = 0) buffer B { volatile uint flag; };", "flag == 0u"),
            ("layout(binding = 0) buffer B { uint flag; };", "atomicAdd(flag, 0u) == 0u"),
            ("layout(binding = 0, r32ui) coherent uniform uimage1D flags;", "imageLoad(flags, 0).x == 0u"),
            ("shared uint flag;\nbool is_set() { return flag != 0u; }", "!is_set()"),
        ] {
            assert_eq!(polled_loops(declarations, condition), 1, "{declarations}");
        }
    }

    #[test]
    fn a_loop_that_cannot_be_waiting_does_not() {
        assert_eq!(polled_loops("layout(binding = 0) buffer B { uint count; };", "count++ < 9u"), 0);
        let unused_result = "layout(binding = 0) buffer B { uint sum; };\nuint k;";
        assert_eq!(polled_loops(unused_result, "atomicAdd(sum, 1u), k++ < 9u"), 0);
    }

    #[test]
    fn only_what_decides_a_loops_end_counts() {
        let polls = |body: &str| {
            let source = format!(
                "shared uint tile[9];\nuint sum, at;\nuint read() {{ return tile[0]; }}
            bool is_done() {{ return at > 3u; }}\nvoid main() {{ {body} if (sum == 0u) abortEXT(); }}"
            );
            calls(&after("poll_abort", glsl(&source)), "main").contains(&"halt_if_waiting_in_vain")
        };
        for counted in [
            "for (uint k = 0u; k < 9u; k++) sum += tile[k];",
            "for (uint k = 0u; k < 9u; k++) sum += read();",
            "for (uint k = 0u; k < 9u; k++) if (tile[k] > sum) sum = tile[k];",
            "for (uint k = 0u; k < 9u; k++) if (tile[k] == 0u) abortEXT();",
            "uint n = tile[0]; for (uint k = 0u; k < n; k++) tile[k]++;",
            "while (tile[0] == 0u) barrier();",
        ] {
            assert!(!polls(counted), "{counted}");
        }
        for waiting in [
            "for (uint k = 0u; k < 9u; k++) if (tile[k] == 0u) break;",
            "for (uint k = 0u; k < 9u; k++) if (read() == 0u) return;",
            "for (uint k = 0u; k < 9u;) if (tile[k] != 0u) k++;",
            "for (bool is_set = false; !is_set;) { uint copy[1]; copy[0] = tile[0]; is_set = copy[0] != 0u; }",
            "while (!is_done()) at = tile[0];",
            "for (;;) if (tile[0] == 0u) abortEXT();",
            "while (tile[0] == 0u) {} abortEXT();",
            "if (sum == 1u) { while (tile[0] == 0u) {} abortEXT(); }",
            "while (tile[0] == 0u) if (sum == 1u) barrier();",
        ] {
            assert!(polls(waiting), "{waiting}");
        }
    }

    #[test]
    fn a_shader_that_cannot_abort_is_left_alone() {
        let calm = glsl("shared uint flag;\nvoid main() { barrier(); while (flag == 0u) {} }");
        assert_eq!(after("lower_halt", calm.clone()), calm);
    }
}
