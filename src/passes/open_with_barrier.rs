//! Starts a long compute shader with a barrier, which lavapipe then compiles a third sooner.
//!
//! It puts a shader with no barrier inside a loop over subgroups. LLVM hoists every constant out of that
//! loop, in a time that grows with the square of their number. One with a barrier is a coroutine instead,
//! which runs more slowly, so this is only for a run whose work is known to be small.

use super::halt_together::plain_barrier;
use super::{Context, Driver, Progress, invocation};
use crate::Result;
use crate::ir::analysis::inlined_copies;
use crate::ir::{Function, Shader, Stage};
use crate::spirv::{Instruction, Op};

/// With every call inlined. A shorter shader gains too little.
const LEAST_INSTRUCTIONS: u64 = 2_000;
/// A coroutine's private arrays are allocated and cleared for each workgroup.
const MOST_INVOCATIONS: u64 = 1 << 14;

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    let (Some(harness), Driver::Lavapipe) = (&context.settings.harness, context.settings.driver) else {
        return Ok(false);
    };
    if harness.entry.stage != Some(Stage::Compute) || harness.invocations > MOST_INVOCATIONS {
        return Ok(false);
    }
    let copies = inlined_copies(shader, &[harness.entry.function]);
    let code = || shader.functions.iter().filter(|function| copies.contains_key(&function.id()));
    let length = |function: &Function| {
        function.instructions().filter(|one| !one.is_line()).count() as u64
            * u64::from(copies[&function.id()])
    };
    let is_long = code().map(length).fold(0, u64::saturating_add) >= LEAST_INSTRUCTIONS;
    let is_a_barrier_or_own_loop = |one: &Instruction| {
        one.op() == Op::ControlBarrier || (one.op() == Op::LoopMerge && !one.is_generated())
    };
    if !is_long || code().flat_map(Function::instructions).any(is_a_barrier_or_own_loop) {
        return Ok(false);
    }
    invocation::at_each_start(
        shader,
        |entry| entry.function == harness.entry.function,
        |e, _, _| {
            let barrier = plain_barrier(e.shader);
            e.push(barrier);
        },
    )?;
    Ok(true)
}

#[cfg(all(test, feature = "frontend"))]
mod tests {
    use super::*;
    use crate::ir::testing::{all, glsl};
    use crate::passes::Harness;
    use crate::passes::testing::try_after;

    fn barriers(driver: Driver, invocations: u64, calls: usize, more: &str) -> usize {
        let shader = glsl(&format!(
            "layout(binding = 0) buffer B {{ uint n; }};
            void say() {{ debugPrintfEXT(\"%u\", n); }} void main() {{ {} {more} }}",
            "say();".repeat(calls)
        ));
        let harness = Harness { invocations, ..Harness::of(shader.entries.all().remove(0)) };
        let after = try_after("open_with_barrier", shader, |settings| {
            (settings.driver, settings.harness) = (driver, Some(harness))
        });
        all(&after.unwrap().shader, Op::ControlBarrier).len()
    }

    #[test]
    fn only_a_long_shader_with_little_work_gains_a_barrier() {
        assert_eq!(barriers(Driver::Lavapipe, MOST_INVOCATIONS, 300, ""), 1);
        assert_eq!(barriers(Driver::Lavapipe, MOST_INVOCATIONS + 1, 300, ""), 0);
        assert_eq!(barriers(Driver::Lavapipe, 1, 10, ""), 0);
        assert_eq!(barriers(Driver::Lavapipe, 1, 300, "while (n > 0u) n--;"), 0);
    }

    #[test]
    fn none_is_added_for_another_driver_or_beside_the_shaders_own() {
        for driver in [Driver::Any, Driver::OldLavapipe, Driver::OtherCpu] {
            assert_eq!(barriers(driver, 1, 300, ""), 0);
        }
        assert_eq!(barriers(Driver::Lavapipe, 1, 300, "barrier();"), 1);
    }
}
