//! Takes the hints to unroll off loops, for a CPU driver: its compiler may take minutes over them.

use rustc_hash::FxHashMap;

use super::{Context, Driver, Progress, Settings};
use crate::Result;
use crate::ir::analysis::{ConstantValues, Flow, Rounds};
use crate::ir::{Function, Shader};
use crate::spirv::{Id, Instruction, LoopControl, view};

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    let is_hinted = |one: &Instruction| {
        view::LoopMerge::of(one).is_some_and(|merge| merge.control & LoopControl::UNROLL.bits() != 0)
    };
    let settings = context.settings;
    let may_drop = || match settings.driver {
        Driver::Any => false,
        Driver::OldLavapipe => has_few_rounds(shader, settings),
        Driver::Lavapipe | Driver::OtherCpu => true,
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

/// An unrolled loop spends none of the budget.
fn has_few_rounds(shader: &Shader, settings: &Settings) -> bool {
    let Some(harness) = settings.harness.as_ref().filter(|harness| !harness.varies_constants) else {
        return false;
    };
    let constants = ConstantValues::new(shader, &harness.specialization);
    let mut tally = Tally { shader, constants: &constants, known: FxHashMap::default() };
    tally.of_call(harness.entry.function).is_some_and(|rounds| rounds <= Driver::OLD_LAVAPIPE_ROUNDS.into())
}

/// Counts the most rounds that one call of a function makes, in all its loops and those of its callees.
struct Tally<'a> {
    shader: &'a Shader,
    constants: &'a ConstantValues,
    known: FxHashMap<Id, Option<u64>>,
}

impl Tally<'_> {
    fn of_call(&mut self, function: Id) -> Option<u64> {
        if !self.known.contains_key(&function) {
            let rounds = self.of_function(&self.shader.functions[self.shader.functions.index_of(function)?]);
            self.known.insert(function, rounds);
        }
        self.known[&function]
    }

    fn of_function(&mut self, function: &Function) -> Option<u64> {
        let flow = Flow::new(self.shader, function);
        let rounds = Rounds::new(self.shader, function, &flow, self.constants);
        let mut runs: Vec<u64> = vec![1; function.blocks.len()];
        for one in flow.loops() {
            let most = rounds.at_most(one)?.into();
            flow.region(one.header, &[one.merge])
                .into_iter()
                .for_each(|block| runs[block] = runs[block].saturating_mul(most));
        }
        let mut total = flow.loops().map(|one| runs[one.header]).fold(0, u64::saturating_add);
        for (block, runs) in function.blocks.iter().zip(runs) {
            for call in block.body.iter().filter_map(view::Call::of) {
                total = total.saturating_add(runs.saturating_mul(self.of_call(call.function)?));
            }
        }
        Some(total)
    }
}

#[cfg(all(test, feature = "frontend"))]
mod tests {
    use super::*;
    use crate::ir::testing::glsl;
    use crate::passes::Harness;
    use crate::passes::testing::try_after;

    fn keeps_the_hint(driver: Driver, outer_rounds: &str) -> bool {
        let shader = glsl(&format!(
            "#extension GL_EXT_control_flow_attributes : require
            layout(binding = 0) buffer B {{ uint n; }};
            void inner() {{ [[unroll]] for (uint i = 0u; i < 250u; i++) n++; }}
            void main() {{ for (uint j = 0u; j < {outer_rounds}; j++) inner(); }}"
        ));
        let harness = Harness::of(shader.entries.all().remove(0));
        let after = try_after("drop_hints", shader, |settings| {
            (settings.driver, settings.harness) = (driver, Some(harness))
        });
        let shader = after.unwrap().shader;
        shader.functions.instructions().filter_map(view::LoopMerge::of).any(|merge| merge.control != 0)
    }

    #[test]
    fn a_hint_stays_for_a_gpu_and_where_it_may_spare_an_old_lavapipes_budget() {
        assert!(keeps_the_hint(Driver::Any, "2u"));
        assert!(!keeps_the_hint(Driver::Lavapipe, "n") && !keeps_the_hint(Driver::OtherCpu, "n"));
        assert!(!keeps_the_hint(Driver::OldLavapipe, "200u"));
        assert!(keeps_the_hint(Driver::OldLavapipe, "250u") && keeps_the_hint(Driver::OldLavapipe, "n"));
    }
}
