//! Finds the flush regions of code whose records can wait for one flush, since nothing in them can lose one.
//!
//! A flush region cannot crash, hang, wait or end an invocation. It holds whole selections only: invocations
//! run in lockstep, so one arm that hangs would keep the records of the other.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Batch;
use super::records::{Placed, Records};
use crate::ir::Function;
use crate::ir::analysis::Flow;
use crate::spirv::{Id, Instruction};

/// A block, and an index in it.
type Position = (usize, usize);

/// For one function.
#[derive(Default)]
pub struct FlushRegions {
    /// By the result of each call that is batched.
    pub first_slots: FxHashMap<Id, u32>,
    /// By the instruction that each goes before.
    pub flushes: FxHashMap<Position, Batch>,
    /// The flushes that end a flush region. The others only make room.
    pub ends: FxHashSet<Position>,
    /// The index of each function whose records are among its own.
    pub callees: Vec<usize>,
}

/// A batch of fewer than `least_calls` is not batched.
pub fn find(function: &Function, records: &Records, least_calls: usize) -> FlushRegions {
    let flow = Flow::new(records.hazards.shader, function);
    let order = flow.structured_order();
    let mut finder = Finder {
        function,
        records,
        rank: order.iter().enumerate().map(|(rank, &block)| (block, rank)).collect(),
        declared: flow.declared.iter().flatten().copied().collect(),
        flow,
        seen: FxHashSet::default(),
        least_calls,
        open: Placed::default(),
        found: FlushRegions::default(),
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
    records: &'a Records<'a>,
    flow: Flow,
    /// Each block's place in an order in which they may run.
    rank: FxHashMap<usize, usize>,
    /// The merge blocks and continue targets.
    declared: FxHashSet<usize>,
    seen: FxHashSet<usize>,
    least_calls: usize,
    open: Placed,
    found: FlushRegions,
}

impl Finder<'_> {
    /// Gives the block in which the flush region goes on, if it does.
    fn go_through(&mut self, block: usize) -> Option<usize> {
        self.seen.insert(block);
        let code = &self.function.blocks[block];
        for (index, one) in code.body[..code.ending()].iter().enumerate() {
            let is_batched = self.records.are_made_by(one)
                && self.add((block, index), |finder, free, placed| finder.records.place(one, free, placed));
            if !is_batched && !self.records.hazards.is_harmless(one) {
                self.end_flush_region((block, index));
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
            self.end_flush_region(ending);
        }
        next
    }

    /// Whether the whole of it can be in a flush region. If so, it now is.
    fn take_selection(&mut self, ending @ (header, _): Position, merge: usize) -> bool {
        // Breaks and continues lead to a block that this one does not declare, so they are found below.
        let (mut inside, mut own_merges) = (vec![header], FxHashSet::from_iter([merge]));
        let mut reached = FxHashSet::from_iter([header, merge]);
        let mut next = 0;
        while let Some(&block) = inside.get(next) {
            let may_stand =
                |one: &Instruction| self.records.are_made_by(one) || self.records.hazards.is_harmless(one);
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
        let is_taken = self.add(ending, |finder, free, placed| {
            finder.records.place_blocks(finder.function, &finder.flow, &inside[1..], free, placed)
        });
        self.seen.extend(inside.into_iter().filter(|_| is_taken));
        is_taken
    }

    /// Lets `place` take slots in one batch, after a flush at `start` if need be. False if none will do.
    fn add(&mut self, start: Position, place: impl Fn(&Self, u32, &mut Placed) -> Option<u32>) -> bool {
        let place_in = |batch: Batch| {
            let mut placed = Placed { batch, ..Placed::default() };
            place(self, batch.slots, &mut placed).map(|_| placed)
        };
        let placed = match place_in(self.open.batch) {
            Some(placed) => placed,
            None => {
                let Some(placed) = place_in(Batch::default()) else { return false };
                self.close_batch(start);
                placed
            }
        };
        self.open.batch = placed.batch;
        self.open.first_slots.extend(placed.first_slots);
        self.open.callees.extend(placed.callees);
        true
    }

    fn end_flush_region(&mut self, before: Position) {
        if self.close_batch(before) {
            self.found.ends.insert(before);
        }
    }

    /// Whether it is batched.
    fn close_batch(&mut self, before: Position) -> bool {
        let Placed { batch, first_slots, callees, .. } = std::mem::take(&mut self.open);
        let is_batched = first_slots.len() >= self.least_calls;
        if is_batched {
            self.found.flushes.insert(before, batch);
            self.found.first_slots.extend(first_slots);
            self.found.callees.extend(callees);
        }
        is_batched
    }
}

#[cfg(all(test, feature = "frontend"))]
mod tests {
    use crate::ir::testing::{calls, glsl};
    use crate::passes::KnownPipeline;
    use crate::passes::testing::try_after;
    use crate::quirks::Quirks;

    /// How often `main` flushes, with this between five calls and one more.
    fn flushes(declarations: &str, code: &str) -> usize {
        flushes_with(Quirks::OF_LAVAPIPE, declarations, code)
    }

    fn flushes_with(quirks: Quirks, declarations: &str, code: &str) -> usize {
        let print = "debugPrintfEXT(\"%u\", n);";
        let shader = glsl(&format!(
            "layout(binding = 0) buffer B {{ uint n; uint all[]; }}; {declarations}
            uint loud() {{ {print} return n; }} uint slow() {{ while (n > 1u) {{}} return loud(); }}
             void main() {{ {} {code} {print} }}",
            print.repeat(5)
        ));
        let pipeline = KnownPipeline::of(shader.entries.all().remove(0));
        let after = try_after("lower_printf", shader, |settings| {
            (settings.quirks, settings.pipeline) = (quirks, Some(pipeline))
        });
        calls(&after.unwrap().shader, "main").iter().filter(|callee| **callee == "printf_flush").count()
    }

    #[test]
    fn a_flush_region_ends_only_before_what_could_lose_its_records() {
        assert_eq!(flushes("", "if (n > 1u) { all[n]++; debugPrintfEXT(\"a\"); } else n = min(n, 4u);"), 1);
        assert_eq!(flushes("uint twice(uint x) { return 2u * x; }", "n = twice(n);"), 1);
        for hazard in ["barrier();", "if (n > 1u) return;", "while (n > 1u) {}", "abortEXT();", "n = slow();"]
        {
            assert_eq!(flushes("", &format!("if (n > 0u) {{ {hazard} }}")), 2, "{hazard}");
        }
        assert_eq!(
            [true, false].map(|survives_wild_shared_indices| flushes_with(
                Quirks { survives_wild_shared_indices, ..Quirks::OF_LAVAPIPE },
                "shared uint tile[4];",
                "tile[n] = 1u;"
            )),
            [1, 2]
        );
        assert_eq!(flushes_with(Quirks::default(), "", ""), 0);
    }

    #[test]
    fn a_function_that_only_prints_joins_the_flush_region_of_each_call() {
        assert_eq!(flushes("", &"if (n > 1u) n = loud() + loud();".repeat(20)), 1);
    }

    #[test]
    fn a_very_deep_chain_of_calls_flushes_by_itself() {
        let chain = |depth: u32| {
            let links = String::from_iter((0..depth).map(|n| format!("void f{}() {{ f{n}(); }}", n + 1)));
            let declarations = format!("void f0() {{ debugPrintfEXT(\"a\"); }} {links}");
            flushes(&declarations, &format!("f{depth}();"))
        };
        assert_eq!([chain(20), chain(100)], [1, 2]);
    }

    #[test]
    fn the_arms_of_a_selection_share_their_slots() {
        let arm = |n: u32| format!("case {n}u: debugPrintfEXT(\"{n} %u\", n); break;");
        let arms = String::from_iter((0..300).map(arm));
        assert_eq!(flushes("", &format!("switch (n) {{ {arms} }}")), 1);
    }

    #[test]
    fn an_image_from_an_array_ends_a_flush_region_where_it_is_loaded_and_where_it_is_read() {
        let code = "n = uint(texelFetch(pictures[n], ivec2((debugPrintfEXT(\"a\"), 0)), 0).x);";
        assert_eq!(flushes("layout(binding = 1) uniform sampler2D pictures[2];", code), 3);
    }
}
