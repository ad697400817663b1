//! How often a loop iterates, where constants alone decide it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::constant_values::apply;
use super::{ConstantValues, Dominators, Flow, Loop, reach};
use crate::ir::{Function, Shader};
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Instruction, Op};

/// A counter is followed for no more iterations than this.
const MOST_ITERATIONS: u32 = 256;

/// An instruction, with its block.
type Placed<'a> = (usize, &'a Instruction);

pub struct TripCounts<'a> {
    shader: &'a Shader,
    function: &'a Function,
    flow: &'a Flow,
    constants: &'a ConstantValues,
    dominators: Dominators,
    /// For each block in any loop, the header of the innermost.
    innermost_loops: FxHashMap<usize, usize>,
    definitions: FxHashMap<Id, Placed<'a>>,
    /// For each local variable that is only ever loaded and stored whole: each store's block and value.
    stores: FxHashMap<Id, Vec<(usize, Id)>>,
}

/// An operation on a counter and a constant.
struct Formula {
    op: Op,
    /// A phi, or a variable.
    counter: Id,
    width: u32,
    constant: u64,
    is_counter_first: bool,
}

impl Formula {
    fn of(&self, count: u64) -> Option<u64> {
        let (a, b) = if self.is_counter_first { (count, self.constant) } else { (self.constant, count) };
        Some(apply(self.op, self.width, a, Some(b), None)? & (u64::MAX >> (u64::BITS - self.width)))
    }

    /// Whether this is an unsigned limit that the step rises to and cannot wrap around from. No start then
    /// takes longer than 0, as in `for (uint i = lane; i < N; i += LANES)`.
    fn is_neared_by(&self, step: &Self) -> bool {
        let is_a_limit = self.is_counter_first && matches!(self.op, Op::ULessThan | Op::ULessThanEqual);
        is_a_limit && step.op == Op::IAdd && step.of(self.constant).is_some_and(|past| past > self.constant)
    }
}

impl<'a> TripCounts<'a> {
    pub fn new(
        shader: &'a Shader,
        function: &'a Function,
        flow: &'a Flow,
        constants: &'a ConstantValues,
    ) -> Self {
        let debug_sets = shader.globals.debug_sets();
        let mut definitions: FxHashMap<Id, Placed> = FxHashMap::default();
        let mut stores: FxHashMap<Id, Vec<(usize, Id)>> = FxHashMap::default();
        let mut otherwise_used: FxHashSet<Id> = FxHashSet::default();
        for (block, code) in function.blocks.iter().enumerate() {
            for one in &code.body {
                definitions.insert(one.result, (block, one));
                match one.view() {
                    View::Variable(variable) => {
                        stores.insert(
                            one.result,
                            Vec::from_iter(variable.initializer.map(|value| (block, value))),
                        );
                    }
                    View::Store(store) => {
                        stores.entry(store.pointer).and_modify(|all| all.push((block, store.value)));
                    }
                    View::Load(_) => {}
                    _ if one.is_of_set(&debug_sets) || one.is_line() => {}
                    _ => otherwise_used.extend(one.possible_ids()),
                }
            }
        }
        stores.retain(|variable, _| !otherwise_used.contains(variable));
        let blocks_of = |one: Loop| {
            flow.region(one.header, &[one.merge]).into_iter().map(move |block| (block, one.header))
        };
        let innermost_loops = flow.loops().flat_map(blocks_of).collect();
        Self {
            shader,
            function,
            flow,
            constants,
            dominators: Dominators::new(flow),
            innermost_loops,
            definitions,
            stores,
        }
    }

    /// A number of iterations that the loop does not pass. None if no counter shows one, or it is large.
    pub fn at_most(&self, one: Loop) -> Option<u32> {
        let inside = self.flow.region(one.header, &[one.merge]);
        let latch = *self.flow.predecessors[one.header].iter().find(|block| inside.contains(block))?;
        let iterates =
            reach(&self.flow.predecessors, [latch], |block| block != one.header && inside.contains(&block));
        let stays = |label: Id| {
            self.flow.index_of(label).is_some_and(|block| block == one.header || iterates.contains(&block))
        };
        let in_every_iteration =
            inside.iter().copied().filter(|&block| self.dominators.dominates(block, latch));
        let is_in_no_inner_loop = |block: &usize| self.innermost_loops.get(block) == Some(&one.header);
        let in_every_iteration: FxHashSet<usize> = in_every_iteration.filter(is_in_no_inner_loop).collect();
        let by_the_test_in = |&block: &usize| {
            let branch = view::BranchIf::of(self.function.blocks[block].body.last()?)?;
            let goes_on_if = Some(stays(branch.then)).filter(|&then| then != stays(branch.otherwise))?;
            let test = self.formula(branch.condition, &inside)?;
            let (start, step) =
                self.start_and_step(test.counter, one.header, &inside, &in_every_iteration)?;
            let start =
                self.constants.scalar(start).or((goes_on_if && test.is_neared_by(&step)).then_some(0))?;
            // The first iteration is passed over, since its test may come before the step or after it.
            let later_counts = std::iter::successors(step.of(start), |&count| step.of(count));
            let ends_at = |count: u64| test.of(count) == Some((!goes_on_if).into());
            (2..=MOST_ITERATIONS)
                .zip(later_counts)
                .find(|&(_, count)| ends_at(count))
                .map(|(iterations, _)| iterations)
        };
        in_every_iteration.iter().filter_map(by_the_test_in).min()
    }

    /// For a counter that gets one value before the loop, and takes one step in each iteration.
    fn start_and_step(
        &self,
        counter: Id,
        header: usize,
        inside: &FxHashSet<usize>,
        in_every_iteration: &FxHashSet<usize>,
    ) -> Option<(Id, Formula)> {
        let given = match view::Phi::of(self.definitions.get(&counter)?.1) {
            Some(phi) => {
                let with_block = |one: &view::Incoming| Some((self.flow.index_of(one.parent)?, one.value));
                phi.incoming.iter().map(with_block).collect::<Option<Vec<(usize, Id)>>>()?
            }
            None => self.stores.get(&counter)?.clone(),
        };
        let (steps, starts): (Vec<_>, Vec<_>) = given.iter().partition(|(block, _)| inside.contains(block));
        let (&[(step_block, step)], &[(start_block, start)]) = (&steps[..], &starts[..]) else { return None };
        let step = self.formula(step, inside).filter(|step| step.counter == counter)?;
        let before = self.dominators.immediate(header)?;
        let starts_each_time = self.dominators.dominates(start_block, header)
            && self.innermost_loops.get(&start_block) == self.innermost_loops.get(&before);
        (starts_each_time && in_every_iteration.contains(&step_block)).then_some((start, step))
    }

    fn formula(&self, value: Id, inside: &FxHashSet<usize>) -> Option<Formula> {
        let (_, operation) = self.definitions.get(&value)?;
        let [first, second] = Vec::from_iter(operation.ids()).try_into().ok()?;
        let is_counter_first = self.constants.scalar(first).is_none();
        let (count, constant) = if is_counter_first { (first, second) } else { (second, first) };
        let (_, source) = self.definitions.get(&count).filter(|(block, _)| inside.contains(block))?;
        Some(Formula {
            op: operation.op(),
            counter: view::Load::of(source).map_or(count, |load| load.pointer),
            width: self.shader.types().shape_of(count)?.0.bits(),
            constant: self.constants.scalar(constant)?,
            is_counter_first,
        })
    }
}
