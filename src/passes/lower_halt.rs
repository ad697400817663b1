//! Lowers `halt`, which compute shaders lack: set a private flag, return, and test the flag after
//! each call that may have set it.
//!
//! No return may stand in a continue construct. There a halted invocation skips every effect, is
//! steered along the shortest way to the loop's header, and returns from that.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Context, Progress};
use crate::Result;
use crate::format::Scalar;
use crate::ir::analysis::{CallGraph, Flow, Loop};
use crate::ir::emit::Emitter;
use crate::ir::parts::{TypeInfo, Types};
use crate::ir::{Function, Shader, variables};
use crate::spirv::view::{self, Operation, View};
use crate::spirv::{ExecutionModel, Id, Instruction, Intrinsic, Op};

fn is_halt(one: &Instruction) -> bool {
    one.intrinsic() == Some(Intrinsic::Halt)
}

pub fn run(shader: &mut Shader, _: &mut Context) -> Result<Progress> {
    if !shader.contains(Intrinsic::Halt) {
        return Ok(false);
    }
    let halting = CallGraph::new(shader).reaching(shader, is_halt);
    let no = shader.declare().const_bool(false);
    let lowering = Lowering { flag: variables::add_private(shader, "halted", no), halting };
    for index in shader.functions.indices_where(|function| lowering.halting.contains(&function.id())) {
        lowering.lower_function(shader, index)?;
    }
    Ok(true)
}

struct Lowering {
    flag: Id,
    /// The functions that may halt.
    halting: FxHashSet<Id>,
}

/// The continue constructs of one function in which an invocation may halt.
#[derive(Default)]
struct Continues {
    /// Each of their blocks, with the successor that is nearest to the loop's header, if any leads there.
    ways_out: FxHashMap<usize, Option<Id>>,
    /// The headers of their loops.
    headers: FxHashSet<usize>,
}

impl Continues {
    /// Searches back from the header, breadth first, so that each block learns its shortest way there.
    fn add(&mut self, function: &Function, flow: &Flow, header: usize, construct: FxHashSet<usize>) {
        let mut pending = VecDeque::from([header]);
        while let Some(nearer) = pending.pop_front() {
            for &block in flow.predecessors[nearer].iter().filter(|block| construct.contains(block)) {
                if let Entry::Vacant(unseen) = self.ways_out.entry(block) {
                    unseen.insert(Some(function.blocks[nearer].label));
                    pending.push_back(block);
                }
            }
        }
        for block in construct {
            self.ways_out.entry(block).or_insert(None);
        }
        self.headers.insert(header);
    }
}

impl Lowering {
    fn may_halt(&self, one: &Instruction) -> bool {
        is_halt(one) || view::Call::of(one).is_some_and(|call| self.halting.contains(&call.function))
    }

    /// Makes a halted invocation leave the function at once or, from a continue construct, on
    /// reaching the loop's header. Each `halt` becomes a store to the flag.
    fn lower_function(&self, shader: &mut Shader, index: usize) -> Result<()> {
        let continues = self.find_continues(shader, &shader.functions[index]);
        let leave = leaving_instruction(shader, index);
        let leave_if_halted = |e: &mut Emitter| {
            let halted = e.load(self.flag);
            e.exit_if(halted, leave.clone());
        };
        let mut follows_halt = false;
        shader.rewrite_function(index, |e, position, mut instruction| {
            let way_out = continues.ways_out.get(&position.block).copied();
            let is_in_continue = way_out.is_some();
            if position.is_first && continues.headers.contains(&position.block) && !is_in_continue {
                leave_if_halted(e);
            }
            if follows_halt && instruction.op() == Op::Unreachable {
                // Only a halted invocation gets here, so there is nothing to test.
                instruction = leave.clone();
            } else if follows_halt {
                leave_if_halted(e);
            }
            follows_halt = !is_in_continue && self.may_halt(&instruction);

            if is_halt(&instruction) {
                let yes = e.declare().const_bool(true);
                e.store(self.flag, yes);
            } else if let Some(way_out) = way_out {
                self.push_in_continue(e, instruction, way_out);
            } else {
                e.push(instruction);
            }
            Ok(())
        })
    }

    fn find_continues(&self, shader: &Shader, function: &Function) -> Continues {
        let flow = Flow::new(shader, function);
        let mut continues = Continues::default();
        for Loop { header, merge, continuing } in flow.loops() {
            // A loop inside a continue construct leaves by the outer loop's way, which came first.
            if header == continuing || continues.ways_out.contains_key(&header) {
                continue;
            }
            let construct = flow.region(continuing, &[header, merge]);
            let mut code = construct.iter().flat_map(|&block| &function.blocks[block].body);
            if code.any(|one| self.may_halt(one)) {
                continues.add(function, &flow, header, construct);
            }
        }
        continues
    }

    fn push_in_continue(&self, e: &mut Emitter, instruction: Instruction, way_out: Option<Id>) {
        match (instruction.view(), way_out) {
            (View::BranchIf(branch), Some(way_out)) => {
                let steering = u64::from(branch.then == way_out);
                self.steer(e, branch.condition, steering, |condition| view::BranchIf { condition, ..branch });
            }
            (View::Switch(switch), Some(way_out)) => {
                let steering = selector_for(e.types(), switch, way_out);
                self.steer(e, switch.selector, steering, |selector| view::Switch { selector, ..switch });
            }
            _ if needs_guard(e.types(), &instruction) => self.push_guarded(e, instruction),
            _ => e.push(instruction),
        }
    }

    /// Ends the block with `branch`, on `choice` as before but on the bits `steering` once halted.
    fn steer<B: view::Encode>(
        &self,
        e: &mut Emitter,
        choice: Id,
        steering: u64,
        branch: impl FnOnce(Id) -> B,
    ) {
        let (scalar, _) = e.types().shape_of(choice).unwrap_or((Scalar::Bool, 1));
        // The merge instruction must stay next to its branch.
        let merge = e.take_merge();
        let halted = e.load(self.flag);
        let steering = e.declare().constant(scalar, steering);
        let steered = e.select(halted, steering, choice);
        if let Some(merge) = merge {
            e.push(merge);
        }
        e.effect(branch(steered));
    }

    /// Runs the instruction only in an invocation that has not halted. Its result keeps its id.
    fn push_guarded(&self, e: &mut Emitter, mut instruction: Instruction) {
        let halted = e.load(self.flag);
        let running = e.unary(Op::LogicalNot, Scalar::Bool, 1, halted);
        if !e.types().is_data(instruction.ty) {
            return e.if_then(running, |e| e.push(instruction));
        }
        let computed = e.fresh_id();
        let result = std::mem::replace(&mut instruction.result, computed);
        let skipped = placeholder(e.shader, instruction.ty);
        let open = e.push_if(running);
        e.push(instruction);
        let arms = e.pop_if(open);
        e.phi_as(result, arms, computed, skipped);
    }
}

/// A selector that leads a switch to `target`: the value of its case, or for the default one that no case has.
fn selector_for(types: Types, switch: view::Switch, target: Id) -> u64 {
    if let Some((value, _)) = types.switch_cases(switch).find(|(_, label)| *label == target) {
        return value;
    }
    let taken: FxHashSet<u64> = types.switch_cases(switch).map(|(value, _)| value).collect();
    (0..).find(|value| !taken.contains(value)).expect("a switch has fewer than 2^64 cases")
}

/// Whether an instruction touches memory or has an effect.
fn needs_guard(types: Types, one: &Instruction) -> bool {
    let is_structure =
        matches!(one.op(), Op::Phi | Op::Undef) || one.is_line() || one.is_merge() || one.is_terminator();
    let is_void = !one.ty.is_some() || types.info(one.ty) == TypeInfo::Void;
    let is_debug = is_void && view::Extended::of(one).is_some();
    // Handles and logical pointers cannot pass through a phi, and making any pointer has no effect.
    let makes_reference = view::AccessChain::of(one).is_some() || !(is_void || types.is_data(one.ty));
    !(one.is_arithmetic() || is_structure || is_debug || makes_reference || one.is_opaque())
}

/// A value for a result that a halted invocation never looks at. Branching on an undefined value
/// would be undefined behaviour, so scalars and vectors get zero.
fn placeholder(shader: &mut Shader, ty: Id) -> Id {
    let is_plain = shader.types().shape(ty).is_some_and(|(scalar, _)| scalar.size() >= 4);
    shader.declare().value(ty, if is_plain { Op::ConstantNull } else { Op::Undef })
}

/// The terminator by which a halted invocation leaves a function.
fn leaving_instruction(shader: &mut Shader, index: usize) -> Instruction {
    let function = &shader.functions[index];
    let returns = function.return_type();
    if shader.entries.is_entry(function.id(), ExecutionModel::TaskEXT) {
        let no_groups = [shader.declare().const_u32(0); 3];
        Instruction::effect(Operation(Op::EmitMeshTasksEXT, &no_groups))
    } else if shader.types().info(returns) == TypeInfo::Void {
        Instruction::effect(Op::Return)
    } else {
        Instruction::effect(view::ReturnValue { value: placeholder(shader, returns) })
    }
}

#[cfg(all(test, feature = "frontend"))]
mod tests {
    use super::*;
    use crate::ir::testing::{function, glsl, named};
    use crate::passes::testing::after;

    const CHECK: &str = "layout(binding = 0) buffer B { uint n; };
    void check() { if (n > 3u) abortEXT(); }\nvoid calm() { n++; }\n";

    fn tests_of_the_flag(shader: &Shader, function_name: &str) -> usize {
        let loads = function(shader, function_name).instructions().filter_map(view::Load::of);
        loads.filter(|load| load.pointer == named(shader, "halted")).count()
    }

    #[test]
    fn the_flag_is_tested_after_each_call_that_may_halt_and_no_other() {
        let source = format!(
            "{CHECK}void twice() {{ check(); calm(); check(); }}\nvoid main() {{ twice(); calm(); }}"
        );
        let shader = after("lower_halt", glsl(&source));
        assert!(!shader.contains(Intrinsic::Halt));
        assert_eq!(
            ["main", "twice", "check", "calm"].map(|name| tests_of_the_flag(&shader, name)),
            [1, 2, 0, 0]
        );
    }

    #[test]
    fn a_continue_construct_gains_no_return_and_its_effects_are_guarded() {
        let source = format!("{CHECK}void main() {{ for (;; check(), n = 0u) {{ if (n == 1u) break; }} }}");
        let shader = after("lower_halt", glsl(&source));
        let main = function(&shader, "main");
        let flow = Flow::new(&shader, main);
        let Loop { header, merge, continuing } = flow.loops().next().unwrap();
        let construct = flow.region(continuing, &[header, merge]);
        let holding = |op: Op| {
            construct.iter().copied().find(|&block| main.blocks[block].body.iter().any(|one| one.op() == op))
        };
        assert_eq!(holding(Op::Return), None);
        let back_edge = *flow.predecessors[header].last().unwrap();
        let dominators = crate::ir::analysis::Dominators::new(&flow);
        assert!(!dominators.dominates(holding(Op::Store).unwrap(), back_edge), "a way leads past the store");
    }
}
