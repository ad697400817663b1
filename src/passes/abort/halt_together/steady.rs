//! Finds the conditions that a halted invocation can work out for itself, as the others do.
//!
//! Such a condition is the same in the whole workgroup by its making, not merely because an abort has
//! removed those who differ. What is left to do of it after a halt has no effect and cannot go wrong.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::analysis::{Provenance, divergence, usage};
use crate::ir::parts::TypeInfo;
use crate::ir::{Function, Shader};
use crate::passes::skipping::{BarrierGraph, Site};
use crate::spirv::view::View;
use crate::spirv::{Id, Instruction, Op, StorageClass};

/// Past this, a vote barrier is cheaper to plan, and may be to run.
const MOST_STEPS: usize = 512;

pub struct Steady<'a> {
    shader: &'a Shader,
    function: &'a Function,
    barrier_graph: &'a BarrierGraph,
    /// Where an invocation may be halted.
    halted: &'a FxHashSet<Site>,
    provenance: Provenance,
    definitions: FxHashMap<Id, Site>,
    /// The stores to each local variable that is only ever loaded and stored whole.
    stores: FxHashMap<Id, Vec<Site>>,
    /// The imports of GLSL's built-in functions.
    math_sets: Vec<Id>,
}

impl<'a> Steady<'a> {
    pub fn new(
        shader: &'a Shader,
        function: &'a Function,
        barrier_graph: &'a BarrierGraph,
        halted: &'a FxHashSet<Site>,
    ) -> Self {
        let debug_sets = shader.globals.debug_sets();
        let mut definitions: FxHashMap<Id, Site> = FxHashMap::default();
        let mut stores: FxHashMap<Id, Vec<Site>> = FxHashMap::default();
        let mut otherwise_used: FxHashSet<Id> = FxHashSet::default();
        for (block, code) in function.blocks.iter().enumerate() {
            for (at, one) in code.body.iter().enumerate() {
                definitions.insert(one.result, (block, at));
                match one.view() {
                    View::Variable(_) => _ = stores.entry(one.result).or_default(),
                    View::Store(store) => {
                        stores.entry(store.pointer).and_modify(|sites| sites.push((block, at)));
                        otherwise_used.insert(store.value);
                    }
                    View::Load(_) => {}
                    _ if one.is_of_set(&debug_sets) => {}
                    _ => otherwise_used.extend(one.possible_ids()),
                }
            }
        }
        stores.retain(|variable, _| !otherwise_used.contains(variable));
        let provenance = Provenance::within(shader, &[function]);
        let math_sets = shader.globals.imports(|name| name == "GLSL.std.450");
        Self { shader, function, barrier_graph, halted, provenance, definitions, stores, math_sets }
    }

    /// The instructions that a halted invocation must run to take a block's branch; none if it cannot.
    pub fn work_for_branch(&self, block: usize) -> Option<Vec<Site>> {
        let mut work: Vec<Site> = Vec::new();
        let mut pending = Vec::from_iter(self.function.blocks[block].condition());
        let mut seen: FxHashSet<Id> = FxHashSet::default();
        let mut steps = 0;
        while let Some(value) = pending.pop() {
            if !seen.insert(value) || self.shader.globals.get(value).is_some() {
                continue;
            }
            // A variable stands for all that is stored to it. A parameter has no site.
            let sites = match self.stores.get(&value) {
                Some(stores) => &stores[..],
                None => std::slice::from_ref(self.definitions.get(&value)?),
            };
            steps += sites.len();
            for site @ (block, at) in
                sites.iter().copied().filter(|site| self.barrier_graph.is_reached(site.0))
            {
                let (one, may_be_halted) =
                    (&self.function.blocks[block].body[at], self.halted.contains(&site));
                let is_steady = self.is_run_by_all(block)
                    && self.is_uniform(one)
                    && (!may_be_halted || self.is_harmless(one));
                if !is_steady || steps > MOST_STEPS {
                    return None;
                }
                work.extend(may_be_halted.then_some(site));
                pending.extend(one.ids());
            }
        }
        Some(work)
    }

    fn is_run_by_all(&self, block: usize) -> bool {
        let barrier_graph = self.barrier_graph;
        let is_uniform = |&controller: &usize| barrier_graph.must_follow(controller);
        barrier_graph.free_construct(block).is_none()
            && barrier_graph.control.controllers(block).iter().all(is_uniform)
    }

    /// Whether it does the same in every invocation, given the same operands.
    fn is_uniform(&self, one: &Instruction) -> bool {
        match one.view() {
            View::Load(load) => {
                self.stores.contains_key(&load.pointer) || self.is_common_memory(load.pointer)
            }
            View::Store(_) | View::AccessChain(_) | View::ArrayLength(_) => true,
            _ => one.is_arithmetic() || one.is_of_set(&self.math_sets),
        }
    }

    /// Invocations that read one place of it without a race read one value.
    fn is_common_memory(&self, pointer: Id) -> bool {
        use StorageClass::*;
        match self.shader.types().class_of(pointer) {
            Some(Input) => divergence::is_common_input(self.shader, self.provenance.path(pointer).root),
            class => matches!(
                class,
                Some(PushConstant | Uniform | StorageBuffer | PhysicalStorageBuffer | Workgroup)
            ),
        }
    }

    /// Whether no abort could have been there to guard it. It is uniform already.
    fn is_harmless(&self, one: &Instruction) -> bool {
        let divides = matches!(one.op(), Op::UDiv | Op::SDiv | Op::UMod | Op::SRem | Op::SMod);
        match one.view() {
            View::Load(load) => self.stores.contains_key(&load.pointer) || self.is_fixed_input(load.pointer),
            View::Store(_) | View::AccessChain(_) => true,
            // That of an element of a descriptor array reads a descriptor.
            View::ArrayLength(length) => self.shader.globals.get(length.block).is_some(),
            _ if divides => {
                // Neither 0 nor, in any width, -1.
                let divisor = one.ids().last().and_then(|divisor| self.shader.constants().bits(divisor));
                divisor.is_some_and(|divisor| (1..=i8::MAX as u64).contains(&divisor))
            }
            _ => one.is_arithmetic(),
        }
    }

    /// Whether it points at a place that is read only and surely exists.
    fn is_fixed_input(&self, pointer: Id) -> bool {
        let (types, path) = (self.shader.types(), self.provenance.path(pointer));
        let is_unsized = |ty: Id| matches!(types.info(ty), TypeInfo::Array { length: Id::NONE, .. });
        let is_descriptor_array = matches!(types.info(types.pointee_of(path.root)), TypeInfo::Array { .. });
        types.class_of(pointer) == types.class_of(path.root)
            && !is_descriptor_array
            && usage::is_read_only(self.shader, path.root)
            && path
                .steps
                .iter()
                .all(|step| self.shader.constants().bits(step.index).is_some() && !is_unsized(step.container))
    }
}
