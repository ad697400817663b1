//! Keeps branches within the depth that a driver [can follow](crate::quirks::Quirks::nesting_limit), or refuses the shader.
//!
//! The depth is Mesa's. It inlines every call, makes a row of branches of a switch, and puts what follows an
//! early exit into that branch's other arm. Only a `break` or a `return` in a loop that repeats nests nothing,
//! unless that loop is unrolled.

use rustc_hash::FxHashMap;

use crate::Result;
use crate::diagnostic::error;
use crate::ir::analysis::{ConstantValues, Flow, Loop, Nesting, inlined_copies, inlined_sum};
use crate::ir::{Function, Shader};
use crate::passes::{Context, Progress};
use crate::spirv::{Id, Instruction, LoopControl, Op, view};

/// Mesa unrolls a loop of up to so many iterations with no hint.
const UNROLLED_UNASKED: u32 = 32;

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    let Some(limit) = context.settings.quirks.safe_nesting().filter(|_| context.works_around_quirks()) else {
        return Ok(false);
    };
    let kills = if context.settings.quirks.nests_after_kills { count_kills(shader) } else { 0 };
    let depth = deepest(shader, &context.settings.known_constants(shader)).saturating_add(kills);
    if depth > limit {
        let cause = format!("this driver gives wrong results where branches nest over {limit} deep");
        return Err(error!(Driver, "{cause}, and the shader's nest {depth} deep").help(
            "each `else if`, and each early `return`, `continue` or `discard`, adds one: use a GPU, an array, or a `switch` whose cases `break`",
        ));
    }
    Ok(keep_rolled(shader, depth + UNROLLED_UNASKED > limit))
}

/// With every call inlined.
fn count_kills(shader: &Shader) -> u32 {
    let roots = Vec::from_iter(shader.entries.all().into_iter().map(|entry| entry.function));
    let is_kill = |one: &Instruction| matches!(one.op(), Op::Kill | Op::TerminateInvocation).into();
    inlined_sum(shader, &inlined_copies(shader, &roots), is_kill).try_into().unwrap_or(u32::MAX)
}

/// Forbids unrolling the loops with several exits: those with a hint, or `all`.
fn keep_rolled(shader: &mut Shader, all: bool) -> Progress {
    let mut changed = false;
    for index in shader.functions.indices_where(|_| true) {
        let function = &shader.functions[index];
        let flow = Flow::new(shader, function);
        let may_be_unrolled = |one: &Loop| {
            let control = function.blocks[one.header]
                .merge()
                .and_then(view::LoopMerge::of)
                .map_or(0, |merge| merge.control);
            control & LoopControl::UNROLL.bits() != 0 || (all && control != LoopControl::DONT_UNROLL.bits())
        };
        let has_several_exits = |one: &Loop| {
            let ends = flow
                .region(one.header, &[one.merge])
                .into_iter()
                .filter(|&block| flow.successors[block].is_empty());
            flow.predecessors[one.merge].len() + ends.count() > 1
        };
        for one in Vec::from_iter(flow.loops().filter(may_be_unrolled).filter(has_several_exits)) {
            shader.functions[index].blocks[one.header].forbid_unrolling();
            changed = true;
        }
    }
    changed
}

fn deepest(shader: &Shader, constants: &ConstantValues) -> u32 {
    let mut depths = Depths { shader, constants, known: FxHashMap::default() };
    shader.entries.all().iter().map(|entry| depths.of_call(entry.function)).max().unwrap_or(0)
}

/// For each header: the early exits from its construct that nest what follows it.
fn early_exits(shader: &Shader, function: &Function, flow: &Flow) -> Vec<u32> {
    let (nesting, taken) = (Nesting::new(flow), flow.taken(shader, function));
    let repeats = |header: usize| {
        nesting.is_loop(header) && taken.predecessors[header].iter().any(|&from| nesting.holds(header, from))
    };
    let mut exits = vec![0; function.blocks.len()];
    for (block, code) in function.blocks.iter().enumerate() {
        let around = || nesting.around(block);
        if code.ends_in(Op::Return) || code.ends_in(Op::ReturnValue) {
            let inside_loops = around().enumerate().filter(|&(_, header)| repeats(header)).last();
            around().skip(inside_loops.map_or(0, |(depth, _)| depth)).for_each(|header| exits[header] += 1);
        }
        for next in &flow.successors[block] {
            let Some(target) = around().find(|&header| flow.declared[header].contains(next)) else {
                continue;
            };
            if !repeats(target) || flow.declared[target][0] != *next {
                around().take_while(|&header| header != target).for_each(|header| exits[header] += 1);
            }
        }
    }
    exits
}

struct Depths<'a> {
    shader: &'a Shader,
    constants: &'a ConstantValues,
    known: FxHashMap<Id, u32>,
}

impl Depths<'_> {
    fn of_call(&mut self, function: Id) -> u32 {
        if !self.known.contains_key(&function) {
            let callee = self.shader.functions.index_of(function).map(|index| &self.shader.functions[index]);
            let depth = callee.map_or(0, |callee| self.of_function(callee));
            self.known.insert(function, depth);
        }
        self.known[&function]
    }

    /// Loops count as branches do, though a driver has a limit for each.
    fn of_function(&mut self, function: &Function) -> u32 {
        let flow = Flow::new(self.shader, function);
        let exits = early_exits(self.shader, function, &flow);
        let mut depths: Vec<Option<u32>> = vec![None; function.blocks.len()];
        let mut deepest = 0;
        // A header settles its merge block before anything inside it can branch there.
        for block in flow.structured_order() {
            let (code, depth) = (&function.blocks[block], depths[block].unwrap_or(0));
            for call in code.body.iter().filter_map(view::Call::of) {
                deepest = deepest.max(depth.saturating_add(self.of_call(call.function)));
            }
            deepest = deepest.max(depth);
            let mut inside = depth;
            if let [merge, continuing @ ..] = &flow.declared[block][..] {
                let is_constant = |value: Id| self.constants.scalar(value).is_some();
                let is_folded = continuing.is_empty() && code.condition().is_some_and(is_constant);
                let after = if code.ends_in(Op::Switch) { exits[block] } else { exits[block].min(1) };
                inside += if is_folded { 0 } else { after.max(1) };
                depths[*merge].get_or_insert(if is_folded { depth } else { depth + after });
                continuing.iter().for_each(|&target| _ = depths[target].get_or_insert(inside));
            }
            flow.successors[block].iter().for_each(|&next| _ = depths[next].get_or_insert(inside));
        }
        deepest
    }
}

#[cfg(all(test, feature = "frontend"))]
mod tests {
    use super::*;
    use crate::ir::testing::glsl;

    fn depth_of(code: &str) -> u32 {
        let shader = glsl(&format!(
            "layout(binding = 0) buffer B {{ uint n; }}; layout(constant_id = 0) const bool ON = true;
            void inner() {{ if (n == 1u) return; if (n == 2u) n++; }} void main() {{ {code} }}"
        ));
        deepest(&shader, &ConstantValues::new(&shader, &Default::default()))
    }

    #[test]
    fn calls_and_early_exits_nest_and_constant_branches_do_not() {
        assert_eq!(depth_of(&"if (n == 1u) n++;".repeat(5)), 1);
        assert_eq!(depth_of(&"if (n == 1u) return;".repeat(5)), 5);
        assert_eq!(depth_of(&format!("while (n > 0u) {{ {} }}", "if (n == 1u) return;".repeat(5))), 2);
        assert_eq!(depth_of(&format!("do {{ {} }} while (false);", "if (n == 1u) break;".repeat(5))), 6);
        assert_eq!(depth_of(&format!("while (n > 0u) {{ {} }}", "if (n == 1u) continue;".repeat(5))), 6);
        assert_eq!(
            depth_of("switch (n) { case 1u: return; case 2u: return; case 3u: return; case 4u: break; }"),
            3
        );
        assert_eq!(depth_of("inner(); if (n == 3u) inner();"), 3);
        assert_eq!(depth_of("if (ON) { if (n == 1u) n++; }"), 1);
    }
}
