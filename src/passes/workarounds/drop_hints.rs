//! Takes the hints to unroll off loops, for a driver that [unrolls slowly](crate::quirks::Quirks::unrolls_slowly).

use super::probe_loops::may_spend_the_budget;
use crate::Result;
use crate::ir::Shader;
use crate::passes::context::KnownPipeline;
use crate::passes::{Context, Progress};
use crate::spirv::{Instruction, LoopControl, view};

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    let is_hinted = |one: &Instruction| {
        view::LoopMerge::of(one).is_some_and(|merge| merge.control & LoopControl::UNROLL.bits() != 0)
    };
    let settings = context.settings;
    // An unrolled loop spends none of a driver's budget.
    let may_drop = || {
        let spares_the_budget =
            |pipeline: &KnownPipeline| !may_spend_the_budget(shader, &pipeline.entry, settings);
        settings.quirks.unrolls_slowly && settings.pipeline.as_ref().is_some_and(spares_the_budget)
    };
    if settings.keeps_hints || !shader.functions.instructions().any(is_hinted) || !may_drop() {
        return Ok(false);
    }
    shader.rewrite_where(is_hinted, |e, mut instruction| {
        let hinted = instruction.clone();
        if let Some(merge) = view::LoopMerge::of(&hinted) {
            instruction
                .set(view::LoopMerge { control: merge.control & !LoopControl::UNROLL.bits(), ..merge });
        }
        e.push(instruction);
        Ok(())
    })
}

#[cfg(all(test, feature = "frontend"))]
mod tests {
    use super::*;
    use crate::ir::testing::glsl;
    use crate::passes::testing::try_after;

    fn keeps_the_hint(unrolls_slowly: bool, loop_budget: Option<u32>, outer_iterations: &str) -> bool {
        let shader = glsl(&format!(
            "#extension GL_EXT_control_flow_attributes : require
            layout(binding = 0) buffer B {{ uint n; }};
            void inner() {{ [[unroll]] for (uint i = 0u; i < 250u; i++) n++; }}
            void main() {{ for (uint j = 0u; j < {outer_iterations}; j++) inner(); }}"
        ));
        let pipeline = KnownPipeline::of(shader.entries.all().remove(0));
        let after = try_after("drop_hints", shader, |settings| {
            (settings.quirks.unrolls_slowly, settings.quirks.loop_budget, settings.pipeline) =
                (unrolls_slowly, loop_budget, Some(pipeline))
        });
        let shader = after.unwrap().shader;
        shader.functions.instructions().filter_map(view::LoopMerge::of).any(|merge| merge.control != 0)
    }

    #[test]
    fn a_hint_stays_for_a_gpu_and_where_it_may_spare_an_old_lavapipes_budget() {
        assert!(keeps_the_hint(false, None, "2u"));
        assert!(!keeps_the_hint(true, None, "n"));
        let with_a_budget = |outer_iterations: &str| keeps_the_hint(true, Some(65_535), outer_iterations);
        assert!(!with_a_budget("200u") && with_a_budget("250u") && with_a_budget("n"));
    }
}
