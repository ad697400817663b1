//! Proves that a driver with a budget of iterations has ended no loop early.
//!
//! Once the budget is spent, every loop ends after one iteration. So an invocation ends with a short loop,
//! and tells the host if that was cut.

use crate::Result;
use crate::ir::analysis::{ConstantValues, most_iterations};
use crate::ir::emit::IntoId;
use crate::ir::{EntryPoint, Shader};
use crate::passes::channel::WordBufferDeclaration;
use crate::passes::{Context, Progress, Settings, entry_exit};
use crate::spirv::{LoopControl, Op};

/// A driver may peel off the first, and the second may be all that it then takes for a loop.
const ITERATIONS: u32 = 3;

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    if !context.works_around_quirks() {
        return Ok(false);
    }
    let mut entries = shader.entries.all();
    entries.retain(|entry| may_spend_the_budget(shader, entry, context.settings));
    if entries.is_empty() {
        return Ok(false);
    }
    let log = WordBufferDeclaration::new(shader, context.settings)?;
    let probe = shader.add_function("probe_loops", None, &[], |e, _| {
        let zero = 0.into_id(e);
        let count = e.local_holding(zero);
        e.do_while(LoopControl::DONT_UNROLL, |e| {
            let so_far = e.load(count);
            let one_more = e.binary(Op::IAdd, so_far, 1);
            e.store(count, one_more);
            e.compare(Op::ULessThan, one_more, ITERATIONS)
        });

        let (count, log) = (e.load(count), log.open(e));
        let is_cut = e.compare(Op::INotEqual, count, ITERATIONS);
        let must_tell = e.binary(Op::LogicalAnd, is_cut, log.exists);
        e.if_then(must_tell, |e| {
            let (flag, one) = (log.cut_loops_flag(e), 1.into_id(e));
            log.atomic_store(e, flag, one);
        });
        None
    });
    entry_exit::surround(shader, &entries, None, probe)?;
    context.products.writes_log = true;
    Ok(true)
}

/// False where the driver has no budget, or constants show that all loops stay within it.
pub fn may_spend_the_budget(shader: &Shader, entry: &EntryPoint, settings: &Settings) -> bool {
    settings.quirks.safe_iterations().is_some_and(|safe| {
        let constants: ConstantValues = settings.known_constants(shader);
        most_iterations(shader, entry.function, &constants).is_none_or(|most| most > safe.into())
    })
}

#[cfg(all(test, feature = "frontend"))]
mod tests {
    use crate::ir::testing::glsl;
    use crate::passes::KnownPipeline;
    use crate::passes::testing::try_after;

    fn is_probed(loop_budget: Option<u32>, code: &str) -> bool {
        let shader = glsl(&format!("layout(binding = 0) buffer B {{ uint n; }}; void main() {{ {code} }}"));
        let pipeline = KnownPipeline::of(shader.entries.all().remove(0));
        let after = try_after("probe_loops", shader, |settings| {
            (settings.quirks.loop_budget, settings.pipeline) = (loop_budget, Some(pipeline));
            settings.always_works_around = true;
        });
        after.unwrap().products.writes_log
    }

    #[test]
    fn only_loops_that_may_pass_the_drivers_budget_are_probed() {
        let nested =
            |outer: u32| format!("for (int i = 0; i < {outer}; i++) for (int j = 0; j < 250; j++) n++;");
        assert!(is_probed(Some(65_535), "while (n > 0u) n--;") && is_probed(Some(65_535), &nested(250)));
        assert!(!is_probed(Some(65_535), "n++;") && !is_probed(Some(65_535), &nested(200)));
        assert!(!is_probed(None, "while (n > 0u) n--;"));
    }
}
