//! Starts a long compute shader with a barrier, which lavapipe then compiles a third sooner.
//!
//! lavapipe puts a shader with no barrier inside a loop over subgroups. LLVM hoists every constant out of
//! that loop, in a time that grows with the square of their number. A shader with a barrier is a coroutine
//! instead, which runs more slowly, so this is only for a run whose work is known to be small.

use super::halt_together::plain_barrier;
use super::{Context, Driver, Progress, invocation};
use crate::Result;
use crate::ir::analysis::{inlined_copies, inlined_sum};
use crate::ir::printf::{arg_type, record_part};
use crate::ir::{Shader, Stage};
use crate::quirks::Quirks;
use crate::spirv::{Instruction, Op, StorageClass};

/// With every call inlined. A shorter shader gains too little.
const LEAST_INSTRUCTIONS: u64 = 2_000;
/// Past this, making a coroutine of it takes longer than it saves.
const MOST_INSTRUCTIONS: u64 = 20_000;
const MOST_INVOCATIONS: u64 = 1 << 14;
/// For one invocation. A coroutine's arrays are allocated and cleared anew for each workgroup.
const MOST_COMPOSITE_BYTES: u64 = 4 << 10;

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    let (Some(harness), Driver::Lavapipe) = (&context.settings.harness, context.settings.driver) else {
        return Ok(false);
    };
    if context.settings.quirks != Quirks::OF_LAVAPIPE
        || harness.entry.stage != Some(Stage::Compute)
        || harness.invocations > MOST_INVOCATIONS
    {
        return Ok(false);
    }
    let copies = inlined_copies(shader, &[harness.entry.function]);
    let inlined = |weight: &dyn Fn(&Instruction) -> u64| inlined_sum(shader, &copies, weight);
    let private_bytes = || {
        let of_globals: u64 =
            shader.globals.declarations().iter().map(|one| composite_bytes(shader, one)).sum();
        of_globals.saturating_add(inlined(&|one| composite_bytes(shader, one)))
    };
    let pays = (LEAST_INSTRUCTIONS..=MOST_INSTRUCTIONS).contains(&inlined(&|one| (!one.is_line()).into()))
        && inlined(&|one| (one.op() == Op::ControlBarrier || is_an_authors_loop(one)).into()) == 0
        && private_bytes() <= MOST_COMPOSITE_BYTES;
    if !pays {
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

/// It may go round any number of times. Those that passes add are short.
fn is_an_authors_loop(one: &Instruction) -> bool {
    one.op() == Op::LoopMerge && !one.is_generated()
}

/// Of an invocation's own variable that is more than a scalar or a vector. 0 for any other instruction.
fn composite_bytes(shader: &Shader, one: &Instruction) -> u64 {
    let types = shader.types();
    let is_private = one.op() == Op::Variable
        && matches!(types.class_of(one.result), Some(StorageClass::Private | StorageClass::Function));
    if !is_private || record_part(types, types.pointee_of(one.result)).is_some() {
        return 0;
    }
    arg_type(types, types.pointee_of(one.result)).map_or(u32::MAX, |whole| whole.size).into()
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
            (settings.driver, settings.quirks, settings.harness) =
                (driver, Quirks::OF_LAVAPIPE, Some(harness))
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
    fn large_local_arrays_rule_it_out() {
        let with_arrays = |count: usize, length: u32| {
            let array = format!("{{ uint a[{length}]; a[n] = 1u; n = a[n / 2u]; }}");
            barriers(Driver::Lavapipe, 1, 300, &array.repeat(count))
        };
        assert_eq!([with_arrays(1, 500), with_arrays(2, 500), with_arrays(1, 65_536)], [1, 0, 0]);
    }

    #[test]
    fn none_is_added_for_another_driver_or_beside_the_shaders_own() {
        for driver in [Driver::Any, Driver::OtherCpu] {
            assert_eq!(barriers(driver, 1, 300, ""), 0);
        }
        assert_eq!(barriers(Driver::Lavapipe, 1, 300, "barrier();"), 1);
    }
}
