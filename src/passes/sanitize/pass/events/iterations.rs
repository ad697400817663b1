//! Tells the iterations of the loops around a barrier apart, where an iteration may pass it by.

use rustc_hash::FxHashMap;

use super::fences::scope_of_barrier;
use crate::ir::analysis::{CallGraph, Flow};
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::{Shader, variables};
use crate::passes::sanitize::pass::scene::Scene;
use crate::spirv::{Id, Instruction, Op, Scope, view};

const HASH_FACTOR: u32 = 0x9e37_79b1;

/// Each counter is a private variable.
#[derive(Default)]
pub struct Iterations {
    /// These three are by a block's label: the counter that it steps, those that it resets, and those of its loops.
    headers: FxHashMap<Id, Id>,
    resets: FxHashMap<Id, Vec<Id>>,
    around: FxHashMap<Id, Vec<Id>>,
    /// By function: the variable with the hash of its callers' iterations.
    of_callers: FxHashMap<Id, Id>,
}

impl Iterations {
    pub fn declare(shader: &mut Shader, live: &[usize]) -> Self {
        let is_barrier =
            |shader: &Shader, one: &Instruction| scope_of_barrier(shader, one) == Some(Scope::Workgroup);
        let with_barriers = CallGraph::new(shader).reaching(shader, |one| is_barrier(shader, one));
        let (mut own, zero) = (Self::default(), shader.declare().const_u32(0));
        for &index in live {
            let function = &shader.functions[index];
            if !with_barriers.contains(&function.id()) {
                continue;
            }
            let flow = Flow::new(shader, function);
            let has_barrier =
                |block: usize| function.blocks[block].body.iter().any(|one| is_barrier(shader, one));
            let may_wait = |&block: &usize| {
                let mut calls = function.blocks[block].body.iter().filter_map(view::Call::of);
                has_barrier(block) || calls.any(|call| with_barriers.contains(&call.function))
            };
            let labels = Vec::from_iter(function.blocks.iter().map(|block| block.label));
            let loops = flow.loops().map(|one| (one, flow.region(one.header, &[one.merge])));
            let counted = loops
                .filter(|(one, inside)| inside.iter().any(may_wait) && flow.can_iterate(*one, has_barrier));
            let (id, counted) = (function.id(), Vec::from_iter(counted));

            own.of_callers.insert(id, variables::add_private(shader, "sanitize_callers_iterations", zero));
            for (one, inside) in counted {
                let counter = variables::add_private(shader, "sanitize_iteration", zero);
                own.headers.insert(labels[one.header], counter);
                // A return leaves a loop without coming to its merge.
                [0, one.merge]
                    .iter()
                    .for_each(|&block| own.resets.entry(labels[block]).or_default().push(counter));
                inside.iter().for_each(|&block| own.around.entry(labels[block]).or_default().push(counter));
            }
        }
        if own.headers.is_empty() { Self::default() } else { own }
    }

    pub fn start_block(&self, e: &mut Emitter, label: Id) {
        for &counter in self.resets.get(&label).into_iter().flatten() {
            let zero = 0.into_id(e);
            e.store(counter, zero);
        }
        if let Some(&counter) = self.headers.get(&label) {
            let so_far = e.load(counter);
            let more = e.binary(Op::IAdd, so_far, 1);
            e.store(counter, more);
        }
    }

    /// Call it before each instruction.
    pub fn note_call(&self, e: &mut Emitter, scene: &Scene, instruction: &Instruction) {
        if let Some(&variable) =
            view::Call::of(instruction).and_then(|call| self.of_callers.get(&call.function))
        {
            let hash = self.hash(e, scene);
            e.store(variable, hash);
        }
    }

    /// Of the current iterations.
    pub fn hash(&self, e: &mut Emitter, scene: &Scene) -> Id {
        let of_callers = self.of_callers.get(&scene.function_id).map(|&variable| e.load(variable));
        let mut hash = of_callers.unwrap_or_else(|| 0.into_id(e));
        for &counter in self.around.get(&scene.block).into_iter().flatten() {
            let (mixed, count) = (e.binary(Op::IMul, hash, HASH_FACTOR), e.load(counter));
            hash = e.binary(Op::IAdd, mixed, count);
        }
        hash
    }
}
