//! Who uses each value of a function.

mod gates;
mod parts;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::analysis::{Control, Dominators, Flow};
use crate::ir::{Function, Shader};
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Instruction, Op};
pub use gates::Gate;

/// Of the uses that are followed from one value. Past it, the value counts as used.
const MOST_STEPS: u32 = 96;
/// Of the definitions that are compared for two values. Past it, they count as unlike.
const MOST_ALIKE_DEPTH: u32 = 10;

/// A block, and an index in it.
type Position = (usize, usize);

pub struct Uses {
    code: Vec<Vec<Instruction>>,
    definitions: FxHashMap<Id, Position>,
    /// Less debug information, and what passes have added.
    users: FxHashMap<Id, Vec<Position>>,
    /// The local variables that are only loaded and stored.
    whole_variables: FxHashSet<Id>,
    /// Of those that have just one.
    only_stores: FxHashMap<Id, Position>,
    successors: Vec<Vec<usize>>,
    dominators: Dominators,
    control: Control,
    math_sets: Vec<Id>,
    debug_sets: Vec<Id>,
}

impl Uses {
    pub fn new(shader: &Shader, function: &Function) -> Self {
        let (debug_sets, flow) = (shader.globals.debug_sets(), Flow::new(shader, function));
        let mut uses = Self {
            code: function.blocks.iter().map(|block| block.body.clone()).collect(),
            definitions: FxHashMap::default(),
            users: FxHashMap::default(),
            whole_variables: FxHashSet::default(),
            only_stores: FxHashMap::default(),
            successors: flow.successors.clone(),
            dominators: Dominators::new(&flow),
            control: Control::new(&flow),
            debug_sets: debug_sets.clone(),
            math_sets: shader.globals.imports(|name| name == "GLSL.std.450"),
        };
        for (block, body) in uses.code.iter().enumerate() {
            let is_own =
                |(_, one): &(usize, &Instruction)| !one.is_generated() && !one.is_of_set(&debug_sets);
            for (index, instruction) in body.iter().enumerate().filter(is_own) {
                uses.definitions.insert(instruction.result, (block, index));
                for id in instruction.possible_ids() {
                    let users = uses.users.entry(id).or_default();
                    users.extend((users.last() != Some(&(block, index))).then_some((block, index)));
                }
            }
        }
        uses.definitions.remove(&Id::NONE);
        let variables = function.instructions().filter(|one| one.op() == Op::Variable && !one.is_generated());
        let is_whole =
            |&variable: &Id| uses.users(variable).all(|user| matches!(user.op(), Op::Load | Op::Store));
        let whole_variables: FxHashSet<Id> = variables.map(|one| one.result).filter(is_whole).collect();
        let only_stores =
            whole_variables.iter().filter_map(|&one| Some((one, uses.only_store(one)?))).collect();
        Self { whole_variables, only_stores, ..uses }
    }

    pub fn definition(&self, value: Id) -> Option<&Instruction> {
        self.definitions.get(&value).map(|&position| self.at(position))
    }

    pub fn users(&self, value: Id) -> impl Iterator<Item = &Instruction> + Clone {
        self.positions(value).iter().map(|&position| self.at(position))
    }

    /// A store to a local variable that nothing reads is no use.
    pub fn is_used(&self, value: Id) -> bool {
        self.users(value)
            .any(|user| view::Store::of(user).is_none_or(|store| self.is_ever_read(store.pointer)))
    }

    /// False only for a local variable.
    pub fn is_ever_read(&self, pointer: Id) -> bool {
        self.loads_of_whole(pointer).is_none_or(|loads| !loads.is_empty())
    }

    /// None unless it is a local variable that is only loaded and stored.
    pub fn loads_of_whole(&self, variable: Id) -> Option<Vec<Id>> {
        let loads = self.users(variable).filter(|user| user.op() == Op::Load).map(|load| load.result);
        self.whole_variables.contains(&variable).then(|| loads.collect())
    }

    /// The code that runs or not, at any remove, by the choice of one of the function's branches.
    pub fn decided_by(&self, branch: &Instruction) -> impl Iterator<Item = &Instruction> {
        self.blocks_decided_by(branch).flat_map(|block| &self.code[block])
    }

    /// Whether a value may depend on the way that a branch took.
    pub fn decides_a_phi(&self, branch: &Instruction) -> bool {
        let next = self.blocks_decided_by(branch).flat_map(|block| &self.successors[block]);
        next.flat_map(|&block| &self.code[block]).any(|one| one.op() == Op::Phi)
    }

    fn blocks_decided_by(&self, branch: &Instruction) -> impl Iterator<Item = usize> {
        let own =
            self.code.iter().position(|body| body.last().is_some_and(|last| std::ptr::eq(last, branch)));
        let is_decided =
            move |block: &usize| own.is_some_and(|own| self.control.deciding([*block]).contains(&own));
        (0..self.code.len()).filter(is_decided)
    }

    /// The code that may run after a value is made, and before the next barrier.
    pub fn code_after(&self, value: Id) -> Vec<&Instruction> {
        let (block, index) = self.definitions[&value];
        let (mut pending, mut seen, mut after) = (vec![(block, index + 1)], FxHashSet::default(), Vec::new());
        while let Some((block, start)) = pending.pop() {
            let rest = &self.code[block][start..];
            let barrier = rest.iter().position(|one| one.op() == Op::ControlBarrier);
            after.extend(&rest[..barrier.unwrap_or(rest.len())]);
            if barrier.is_none() {
                let next = self.successors[block].iter().filter(|&&next| seen.insert(next));
                pending.extend(next.map(|&next| (next, 0)));
            }
        }
        after
    }

    /// Whether two values are one, or are worked out alike from the same places.
    pub fn are_alike(&self, first: Id, second: Id) -> bool {
        self.are_alike_within(first, second, MOST_ALIKE_DEPTH)
    }

    fn are_alike_within(&self, first: Id, second: Id, depth: u32) -> bool {
        let both = self.definition(first).zip(self.definition(second)).filter(|_| depth > 0);
        first == second
            || both.is_some_and(|(a, b)| {
                let is_repeatable =
                    a.is_arithmetic() || matches!(a.view(), View::Load(_) | View::AccessChain(_));
                let mut a_with_ids_of_b = a.clone();
                let mut others = b.ids();
                a_with_ids_of_b.map_ids(|own| others.next().unwrap_or(own));
                is_repeatable
                    && a_with_ids_of_b.but_for_result() == b.but_for_result()
                    && a.ids().zip(b.ids()).all(|(a, b)| self.are_alike_within(a, b, depth - 1))
            })
    }

    /// Whether two values come in one block, with no call, atomic or barrier between them.
    pub fn are_adjacent(&self, first: Id, second: Id) -> bool {
        let (Some(&(block, from)), Some(&(other, to))) =
            (self.definitions.get(&first), self.definitions.get(&second))
        else {
            return false;
        };
        block == other && from < to && self.code[block][from..to].iter().all(is_quiet)
    }

    /// If a load is the first half of an update: the pointer of the store to its place, on its line, of what it leads to.
    pub fn update_of(&self, load: &Instruction) -> Option<Id> {
        let (pointer, &(block, index)) = (view::Load::of(load)?.pointer, self.definitions.get(&load.result)?);
        // For `+=`, glslang makes the pointer twice.
        let is_its_place = |other: Id| {
            let both = self.definition(pointer).zip(self.definition(other));
            pointer == other
                || both.is_some_and(|(a, b)| {
                    view::AccessChain::of(a).is_some() && a.but_for_result() == b.but_for_result()
                })
        };
        let stays_on_its_line = |one: &&Instruction| !one.is_line() && !one.is_of_set(&self.debug_sets);
        let mut derived = FxHashSet::from_iter([load.result]);
        for one in
            self.code[block][index + 1..].iter().take_while(|one| is_quiet(one) && stays_on_its_line(one))
        {
            if one.ids().any(is_its_place) {
                let store = view::Store::of(one)?;
                return derived.contains(&store.value).then_some(store.pointer);
            }
            if one.result.is_some() && one.ids().any(|id| derived.contains(&id)) {
                derived.insert(one.result);
            }
        }
        None
    }

    /// What a load gives, if its local variable has one store, which always comes first.
    pub fn only_value_of(&self, load: Id) -> Option<Id> {
        let variable = view::Load::of(self.definition(load)?)?.pointer;
        let store = *self.only_stores.get(&variable)?;
        let stored = view::Store::of(self.at(store))?.value;
        self.precedes(store, self.definitions[&load]).then_some(stored)
    }

    fn precedes(&self, first: Position, second: Position) -> bool {
        if first.0 == second.0 { first.1 < second.1 } else { self.dominators.dominates(first.0, second.0) }
    }

    fn only_store(&self, variable: Id) -> Option<Position> {
        let mut stores = self.positions(variable).iter().filter(|&&one| self.at(one).op() == Op::Store);
        stores.next().copied().filter(|_| stores.next().is_none())
    }

    fn positions(&self, value: Id) -> &[Position] {
        self.users.get(&value).map_or(&[], Vec::as_slice)
    }

    fn at(&self, (block, index): Position) -> &Instruction {
        &self.code[block][index]
    }
}

fn is_quiet(one: &Instruction) -> bool {
    !matches!(one.view(), View::Atomic(_) | View::Call(_) | View::ControlBarrier(_) | View::MemoryBarrier(_))
}

pub fn moves_components(one: &Instruction) -> bool {
    use Op::*;
    matches!(one.op(), VectorShuffle | CompositeExtract | CompositeInsert | CompositeConstruct | Dot)
        || matches!(one.op(), VectorExtractDynamic | VectorTimesMatrix | MatrixTimesVector)
}
