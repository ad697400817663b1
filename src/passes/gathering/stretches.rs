//! Finds the stretches of code whose records can wait for one flush, since nothing in them can lose one.
//!
//! A stretch cannot crash, hang, wait or end an invocation. It holds whole selections only: invocations
//! run in lockstep, so one arm that hangs would keep the records of the other.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Batch;
use crate::ir::analysis::{CallGraph, Crashes, Flow};
use crate::ir::{Function, Shader};
use crate::passes::Driver;
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Instruction, Op};

/// A block, and an index in it.
type Position = (usize, usize);

/// For one function.
#[derive(Default)]
pub struct Stretches {
    /// By the result of each call that is gathered.
    pub first_slots: FxHashMap<Id, u32>,
    /// By the instruction that each goes before.
    pub flushes: FxHashMap<Position, Batch>,
    /// The flushes that end a stretch. The others only make room.
    pub ends: FxHashSet<Position>,
}

/// Tells the instructions that may stand in a stretch.
pub struct Hazards<'a> {
    shader: &'a Shader,
    crashes: Crashes<'a>,
    /// Those that hold a hazard, a loop or a printf, at any depth.
    functions: FxHashSet<Id>,
    harmless_sets: Vec<Id>,
}

impl<'a> Hazards<'a> {
    pub fn new(shader: &'a Shader, driver: Driver) -> Self {
        let mut hazards = Self {
            shader,
            crashes: Crashes::new(shader, driver == Driver::Lavapipe),
            functions: FxHashSet::default(),
            harmless_sets: [
                shader.globals.debug_sets(),
                shader.globals.imports(|name| name == "GLSL.std.450"),
            ]
            .concat(),
        };
        let returns = |one: &Instruction| matches!(one.op(), Op::Return | Op::ReturnValue);
        hazards.functions =
            CallGraph::new(shader).reaching(shader, |one| !returns(one) && !hazards.is_harmless(one));
        hazards
    }

    fn is_harmless(&self, one: &Instruction) -> bool {
        match one.view() {
            _ if self.crashes.may_crash(one) => false,
            View::Load(_) | View::Store(_) | View::Atomic(_) | View::ArrayLength(_) => {
                !self.orders_memory(one)
            }
            View::Call(call) => !self.functions.contains(&call.function),
            View::AccessChain(_) | View::Phi(_) | View::Variable(_) | View::SelectionMerge(_) => true,
            View::Branch(_) | View::BranchIf(_) | View::Switch(_) => true,
            _ => {
                let only_computes = one.is_arithmetic()
                    || one.is_subgroup_operation()
                    || one.is_derivative()
                    || one.is_of_an_image();
                only_computes || one.is_line() || one.is_of_set(&self.harmless_sets) || one.op() == Op::Undef
            }
        }
    }

    /// An old lavapipe takes such an atomic for a barrier.
    fn orders_memory(&self, one: &Instruction) -> bool {
        view::Atomic::of(one).is_some_and(|atomic| self.shader.constants().bits(atomic.semantics) != Some(0))
    }
}

/// `words` has the length of the record of each call that may be gathered, by its result. A batch of
/// fewer than `least_calls` is not gathered.
pub fn find(
    function: &Function,
    hazards: &Hazards,
    words: &FxHashMap<Id, u32>,
    least_calls: usize,
) -> Stretches {
    let flow = Flow::new(hazards.shader, function);
    let order = flow.structured_order();
    let mut finder = Finder {
        function,
        hazards,
        words,
        rank: order.iter().enumerate().map(|(rank, &block)| (block, rank)).collect(),
        declared: flow.declared.iter().flatten().copied().collect(),
        flow,
        seen: FxHashSet::default(),
        least_calls,
        batch: Batch::default(),
        first_slots: Vec::new(),
        found: Stretches::default(),
    };
    for start in order {
        let mut next = Some(start).filter(|start| !finder.seen.contains(start));
        while let Some(block) = next {
            next = finder.go_through(block);
        }
    }
    finder.found
}

struct Finder<'a> {
    function: &'a Function,
    hazards: &'a Hazards<'a>,
    words: &'a FxHashMap<Id, u32>,
    flow: Flow,
    /// Each block's place in an order in which they may run.
    rank: FxHashMap<usize, usize>,
    /// The merge blocks and continue targets.
    declared: FxHashSet<usize>,
    seen: FxHashSet<usize>,
    least_calls: usize,
    /// The one that is open, with its calls.
    batch: Batch,
    first_slots: Vec<(Id, u32)>,
    found: Stretches,
}

impl Finder<'_> {
    /// Gives the block in which the stretch goes on, if it does.
    fn go_through(&mut self, block: usize) -> Option<usize> {
        self.seen.insert(block);
        let code = &self.function.blocks[block];
        for (index, one) in code.body[..code.ending()].iter().enumerate() {
            if self.words.contains_key(&one.result) {
                self.add_calls(&[one.result], (block, index));
            } else if !self.hazards.is_harmless(one) {
                self.end_stretch((block, index));
            }
        }
        let ending = (block, code.ending());
        let next = match (&self.flow.declared[block][..], &self.flow.successors[block][..]) {
            (&[merge], _) => self.take_selection(ending, merge).then_some(merge),
            ([], &[next]) if self.flow.predecessors[next] == [block] && !self.declared.contains(&next) => {
                Some(next)
            }
            _ => None,
        };
        if next.is_none() {
            self.end_stretch(ending);
        }
        next
    }

    /// Whether the whole of it can be in a stretch. If so, it now is.
    fn take_selection(&mut self, ending @ (header, _): Position, merge: usize) -> bool {
        // Breaks and continues lead to a block that this one does not declare, so they are found below.
        let (mut inside, mut own_merges) = (vec![header], FxHashSet::from_iter([merge]));
        let mut reached = FxHashSet::from_iter([header, merge]);
        let mut next = 0;
        while let Some(&block) = inside.get(next) {
            let may_stand =
                |one: &Instruction| self.words.contains_key(&one.result) || self.hazards.is_harmless(one);
            if block != header && !self.function.blocks[block].body.iter().all(may_stand) {
                return false;
            }
            own_merges.extend(&self.flow.declared[block]);
            for &after in &self.flow.successors[block] {
                if self.declared.contains(&after) && !own_merges.contains(&after) {
                    return false;
                }
                inside.extend(reached.insert(after).then_some(after));
            }
            next += 1;
        }
        let is_closed = |block: &usize| {
            let before = &self.flow.predecessors[*block];
            !before.is_empty() && before.iter().all(|one| *one != merge && reached.contains(one))
        };
        if !inside[1..].iter().chain([&merge]).all(is_closed) {
            return false;
        }
        inside[1..].sort_by_key(|block| self.rank[block]);
        let results =
            inside[1..].iter().flat_map(|&block| &self.function.blocks[block].body).map(|one| one.result);
        let calls = Vec::from_iter(results.filter(|result| self.words.contains_key(result)));
        let is_taken = self.add_calls(&calls, ending);
        self.seen.extend(inside.into_iter().filter(|_| is_taken));
        is_taken
    }

    /// Gives them slots in one batch, after a flush at `start` if need be. False if they are too many for any.
    fn add_calls(&mut self, calls: &[Id], start: Position) -> bool {
        let words = self.words;
        let place_in = |mut batch: Batch| {
            let slots = calls.iter().map(|call| Some((*call, batch.add(words[call])?)));
            Some((slots.collect::<Option<Vec<(Id, u32)>>>()?, batch))
        };
        let (slots, batch) = match (place_in(self.batch), place_in(Batch::default())) {
            (Some(placed), _) => placed,
            (None, Some(placed)) => {
                self.close_batch(start);
                placed
            }
            (None, None) => return false,
        };
        self.first_slots.extend(slots);
        self.batch = batch;
        true
    }

    fn end_stretch(&mut self, before: Position) {
        if self.close_batch(before) {
            self.found.ends.insert(before);
        }
    }

    /// Whether it is gathered.
    fn close_batch(&mut self, before: Position) -> bool {
        let (batch, first_slots) = (std::mem::take(&mut self.batch), std::mem::take(&mut self.first_slots));
        let is_gathered = first_slots.len() >= self.least_calls;
        if is_gathered {
            self.found.flushes.insert(before, batch);
            self.found.first_slots.extend(first_slots);
        }
        is_gathered
    }
}

#[cfg(all(test, feature = "frontend"))]
mod tests {
    use crate::ir::testing::{calls, glsl};
    use crate::passes::testing::try_after;
    use crate::passes::{Driver, Harness};

    /// How often `main` flushes, with this between five calls and one more.
    fn flushes(driver: Driver, declarations: &str, code: &str) -> usize {
        let print = "debugPrintfEXT(\"%u\", n);";
        let shader = glsl(&format!(
            "layout(binding = 0) buffer B {{ uint n; uint all[]; }}; {declarations}
            uint loud() {{ {print} return n; }} void main() {{ {} {code} {print} }}",
            print.repeat(5)
        ));
        let harness = Harness::of(shader.entries.all().remove(0));
        let after = try_after("lower_printf", shader, |settings| {
            (settings.driver, settings.harness) = (driver, Some(harness))
        });
        calls(&after.unwrap().shader, "main").iter().filter(|callee| **callee == "printf_flush").count()
    }

    #[test]
    fn a_stretch_ends_only_before_what_could_lose_its_records() {
        let on_lavapipe = |declarations: &str, code: &str| flushes(Driver::Lavapipe, declarations, code);
        assert_eq!(
            on_lavapipe("", "if (n > 1u) { all[n]++; debugPrintfEXT(\"a\"); } else n = min(n, 4u);"),
            1
        );
        for hazard in ["barrier();", "if (n > 1u) return;", "while (n > 1u) {}", "abortEXT();", "n = loud();"]
        {
            assert_eq!(on_lavapipe("", &format!("if (n > 0u) {{ {hazard} }}")), 2, "{hazard}");
        }
        assert_eq!(
            [Driver::Lavapipe, Driver::OldLavapipe].map(|one| flushes(
                one,
                "shared uint tile[4];",
                "tile[n] = 1u;"
            )),
            [1, 2]
        );
        assert_eq!(flushes(Driver::Any, "", ""), 0);
    }

    #[test]
    fn an_image_from_an_array_ends_a_stretch_where_it_is_loaded_and_where_it_is_read() {
        let code = "n = uint(texelFetch(pictures[n], ivec2((debugPrintfEXT(\"a\"), 0)), 0).x);";
        assert_eq!(flushes(Driver::Lavapipe, "layout(binding = 1) uniform sampler2D pictures[2];", code), 3);
    }
}
