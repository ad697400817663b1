//! Chooses what to count in a function, and works out the rest from that.
//!
//! As many invocations leave a block as enter it. So only calls, the headers of loops and all but one way of each
//! branch need counters, and the code after whatever may end an invocation.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lines::Lines;
use super::map::{BranchCount, Count, CountId, FunctionCount, Map, NEVER};
use crate::Location;
use crate::ir::Shader;
use crate::ir::analysis::Flow;
use crate::passes::assignments::DXC_ENTRY_PREFIX;
use crate::passes::{entry_exit, place_name};
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Instruction};

/// When a counter goes up.
pub enum Trigger {
    Always,
    When {
        condition: Id,
        is: bool,
    },
    /// When a selector is among these values, or is not.
    Case {
        selector: Id,
        values: Vec<u64>,
        is_among: bool,
    },
}

pub struct Increment {
    pub slot: u32,
    pub is_wide: bool,
    pub trigger: Trigger,
}

/// By a block and the index of the instruction that they go before.
pub type Increments = FxHashMap<(usize, usize), Vec<Increment>>;

/// What holds of a whole module.
pub struct Facts {
    /// The functions that an entry point reaches, those of them that a loop calls, and those that may not return.
    pub reached: FxHashSet<Id>,
    pub repeated: FxHashSet<Id>,
    pub ending: FxHashSet<Id>,
    /// An abort may then stop any invocation at a loop or a barrier, so each block and each way has a counter.
    pub may_abort: bool,
}

/// A function's own line, and by block that of each instruction.
pub struct Locations {
    pub of_function: Option<Location>,
    pub of_code: Vec<Vec<Option<Location>>>,
}

struct Chooser<'a> {
    shader: &'a Shader,
    facts: &'a Facts,
    map: &'a mut Map,
    function: Id,
    lines: Lines<'a>,
    increments: Increments,
}

/// Whether the invocation counts no more after it.
pub fn ends_an_invocation(instruction: &Instruction) -> bool {
    view::Print::of(instruction).is_some_and(|print| print.aborts) || entry_exit::is_exit(instruction.op())
}

pub fn choose(
    shader: &Shader,
    index: usize,
    locations: &Locations,
    facts: &Facts,
    map: &mut Map,
) -> Increments {
    let function = &shader.functions[index];
    let flow = Flow::new(shader, function);
    let order = flow.structured_order();
    let (lines, increments) = (Lines::new(&flow, &order), Increments::default());
    let mut chooser = Chooser { shader, facts, map, function: function.id(), lines, increments };
    let headers: FxHashSet<usize> = flow.loops().map(|one| one.header).collect();
    let mut entered: Vec<CountId> = vec![NEVER; function.blocks.len()];
    for &number in &order {
        let block = &function.blocks[number];
        let mut count = match number == 0 || headers.contains(&number) || facts.may_abort {
            true => chooser.counter(number, block.opening(), Trigger::Always),
            false => entered[number],
        };
        if let Some(location) = locations.of_function.as_ref().filter(|_| number == 0) {
            chooser.add_function(location, count);
        }
        for (at, (instruction, location)) in block.body.iter().zip(&locations.of_code[number]).enumerate() {
            if let Some(location) = location {
                chooser.lines.add(location, number, count);
            }
            if at < block.ending() && chooser.may_not_go_on(instruction) {
                count = chooser.counter(number, at + 1, Trigger::Always);
            }
        }
        let Some((last, location)) = block.body.last().zip(locations.of_code[number].last()) else {
            continue;
        };
        let ways = chooser.ways((number, block.ending()), last, count);
        let is_chosen = block.condition().is_some_and(|own| shader.constants().stated_bits(own).is_none());
        if let Some(location) =
            location.clone().filter(|_| is_chosen && ways.len() > 1 && !last.is_generated())
        {
            chooser.map.branches.push(BranchCount { location, ways: ways.iter().map(|way| way.1).collect() });
        }
        for (target, count) in
            ways.into_iter().filter_map(|(label, count)| Some((flow.index_of(label)?, count)))
        {
            entered[target] = chooser.map.add(Count::Sum(entered[target], count));
        }
    }
    chooser.lines.finish(chooser.map);
    chooser.increments
}

impl Chooser<'_> {
    fn counter(&mut self, block: usize, before: usize, trigger: Trigger) -> CountId {
        if !self.facts.reached.contains(&self.function) {
            return NEVER;
        }
        let is_wide = self.lines.is_in_a_loop(block) || self.facts.repeated.contains(&self.function);
        let slot = self.map.slots;
        self.map.slots += 1 + u32::from(is_wide);
        self.increments.entry((block, before)).or_default().push(Increment { slot, is_wide, trigger });
        self.map.add(Count::Counted { slot, is_wide })
    }

    fn add_function(&mut self, location: &Location, calls: CountId) {
        let name = place_name::function_name(self.shader, self.function);
        let name = name.map_or_else(
            || self.function.to_string(),
            |name| name.trim_start_matches(DXC_ENTRY_PREFIX).to_owned(),
        );
        self.lines.add(location, 0, calls);
        self.map.functions.push(FunctionCount { name, location: location.clone(), calls });
    }

    fn may_not_go_on(&self, instruction: &Instruction) -> bool {
        match instruction.view() {
            View::Call(call) => self.facts.may_abort || self.facts.ending.contains(&call.function),
            View::ControlBarrier(_) => self.facts.may_abort,
            _ => ends_an_invocation(instruction),
        }
    }

    /// Each block that a terminator leads to, with how often it does so. It is reached `all` times.
    fn ways(
        &mut self,
        (block, before): (usize, usize),
        last: &Instruction,
        all: CountId,
    ) -> Vec<(Id, CountId)> {
        let triggers = triggers_of(self.shader, last);
        let (mut left, mut ways, number) = (all, Vec::new(), triggers.len());
        for (index, (target, trigger)) in triggers.into_iter().enumerate() {
            let takes_the_rest = index + 1 == number && (number == 1 || !self.facts.may_abort);
            let count = if takes_the_rest { left } else { self.counter(block, before, trigger) };
            left = if takes_the_rest { NEVER } else { self.map.add(Count::Difference(left, count)) };
            ways.push((target, count));
        }
        ways
    }
}

fn triggers_of(shader: &Shader, terminator: &Instruction) -> Vec<(Id, Trigger)> {
    match terminator.view() {
        View::Branch(branch) => vec![(branch.target, Trigger::Always)],
        View::BranchIf(view::BranchIf { condition, then, otherwise, .. }) => Vec::from(
            [(then, true), (otherwise, false)].map(|(target, is)| (target, Trigger::When { condition, is })),
        ),
        View::Switch(switch) => {
            let mut cases: Vec<(Id, Vec<u64>)> = Vec::new();
            for (value, target) in shader.types().switch_cases(switch).filter(|case| case.1 != switch.default)
            {
                match cases.iter_mut().find(|case| case.0 == target) {
                    Some((_, values)) => values.push(value),
                    None => cases.push((target, vec![value])),
                }
            }
            let selector = switch.selector;
            let values = cases.iter().flat_map(|case| &case.1).copied().collect();
            let default = (switch.default, Trigger::Case { selector, values, is_among: false });
            let of_case = |(target, values)| (target, Trigger::Case { selector, values, is_among: true });
            cases.into_iter().map(of_case).chain([default]).collect()
        }
        _ => Vec::new(),
    }
}
