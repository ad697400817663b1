//! The most iterations that an invocation makes in all its loops together, where constants decide it.

use rustc_hash::FxHashMap;

use super::{ConstantValues, Flow, TripCounts};
use crate::ir::{Function, Shader};
use crate::spirv::{Id, view};

/// For one call of a function, with those of its callees. Each branch counts as taken.
pub fn most_iterations(shader: &Shader, function: Id, constants: &ConstantValues) -> Option<u64> {
    IterationCounter { shader, constants, known: FxHashMap::default() }.of_call(function)
}

struct IterationCounter<'a> {
    shader: &'a Shader,
    constants: &'a ConstantValues,
    known: FxHashMap<Id, Option<u64>>,
}

impl IterationCounter<'_> {
    fn of_call(&mut self, function: Id) -> Option<u64> {
        if !self.known.contains_key(&function) {
            let iterations =
                self.of_function(&self.shader.functions[self.shader.functions.index_of(function)?]);
            self.known.insert(function, iterations);
        }
        self.known[&function]
    }

    fn of_function(&mut self, function: &Function) -> Option<u64> {
        let flow = Flow::new(self.shader, function);
        let iterations = TripCounts::new(self.shader, function, &flow, self.constants);
        let mut runs: Vec<u64> = vec![1; function.blocks.len()];
        for one in flow.loops() {
            let most = iterations.at_most(one)?.into();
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
