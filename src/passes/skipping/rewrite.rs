//! Puts a route into the code.

use rustc_hash::FxHashSet;

use super::route::{Route, Step};
use super::{BarrierGraph, Flag, is_halt};
use crate::Result;
use crate::format::Scalar;
use crate::ir::Shader;
use crate::ir::emit::{Emitter, OpenIf};
use crate::ir::parts::{TypeInfo, Types};
use crate::spirv::view::{self, Access, DebugInfo, Operation, View};
use crate::spirv::{ExecutionModel, Id, Instruction, Op};

/// Each `halt` becomes a store to the flag. Values from skipped code no longer dominate their uses.
pub fn follow(shader: &mut Shader, function: usize, flag: Flag, route: &Route) -> Result<()> {
    let leave = leaving_instruction(shader, function);
    let debug_sets = shader.globals.debug_sets();
    // One test of the flag serves a whole run of skipped instructions.
    let mut guard: Option<OpenIf> = None;
    shader.rewrite_function(function, |e, position, mut instruction| {
        let step = route.steps.get(&(position.block, position.index)).copied();
        let is_note = instruction.is_line() || instruction.is_of_set(&debug_sets);
        if step != Some(Step::Skip) {
            guard.take().map(|open| e.pop_if(open));
        }
        match step {
            Some(Step::Return) => flag.retreat(e, &mut instruction, leave.clone()),
            Some(Step::Break(target)) => {
                flag.retreat(e, &mut instruction, Instruction::effect(view::Branch { target }))
            }
            Some(Step::Steer(target)) => flag.steer(e, &mut instruction, target),
            Some(Step::Skip) if guard.is_none() && !is_note => guard = Some(flag.open_guard(e)),
            Some(Step::Skip) | None => {}
        }
        if is_halt(&instruction) {
            let yes = e.declare().const_bool(true);
            e.store(flag.0, yes);
        } else {
            e.push(instruction);
        }
        if route.errand.roles[position.block][position.index].may_halt() {
            guard.take().map(|open| e.pop_if(open));
        }
        Ok(())
    })?;
    keep_definition_first(shader, function, &debug_sets);
    Ok(())
}

impl Flag {
    fn retreat(self, e: &mut Emitter, next: &mut Instruction, terminator: Instruction) {
        if next.op() == Op::Unreachable {
            // Only a halted invocation gets here, so there is nothing to test.
            *next = terminator;
        } else {
            let halted = e.load(self.0);
            e.exit_if(halted, terminator);
        }
    }

    fn open_guard(self, e: &mut Emitter) -> OpenIf {
        let halted = e.load(self.0);
        let running = e.unary(Op::LogicalNot, Scalar::Bool, 1, halted);
        e.push_if(running)
    }

    /// Makes a branch or a switch lead a halted invocation to `target`.
    fn steer(self, e: &mut Emitter, terminator: &mut Instruction, target: Id) {
        let original = terminator.clone();
        match original.view() {
            View::BranchIf(branch) => {
                let condition = self.choose(e, branch.condition, u64::from(branch.then == target));
                terminator.set(view::BranchIf { condition, ..branch });
            }
            View::Switch(switch) => {
                let steering = selector_for(e.types(), switch, target);
                let selector = self.choose(e, switch.selector, steering);
                terminator.set(view::Switch { selector, ..switch });
            }
            _ => {}
        }
    }

    /// `choice`, or once halted the bits `steering`.
    fn choose(self, e: &mut Emitter, choice: Id, steering: u64) -> Id {
        let (scalar, _) = e.types().shape_of(choice).unwrap_or((Scalar::Bool, 1));
        // The merge instruction must stay next to its branch.
        let merge = e.take_merge();
        let halted = e.load(self.0);
        let steering = e.declare().constant(scalar, steering);
        let chosen = e.select(halted, steering, choice);
        merge.into_iter().for_each(|merge| e.push(merge));
        chosen
    }
}

/// A selector that leads a switch to `target`: the value of its case, or for the default one that no case has.
pub fn selector_for(types: Types, switch: view::Switch, target: Id) -> u64 {
    if let Some((value, _)) = types.switch_cases(switch).find(|(_, label)| *label == target) {
        return value;
    }
    let taken: FxHashSet<u64> = types.switch_cases(switch).map(|(value, _)| value).collect();
    (0..).find(|value| !taken.contains(value)).expect("a switch has fewer than 2^64 cases")
}

/// The terminator by which a halted invocation leaves a function.
fn leaving_instruction(shader: &mut Shader, index: usize) -> Instruction {
    let (function, returns) = (shader.functions[index].id(), shader.functions[index].return_type());
    if shader.entries.is_only(function, ExecutionModel::TaskEXT) {
        let no_groups = [shader.declare().const_u32(0); 3];
        Instruction::effect(Operation(Op::EmitMeshTasksEXT, &no_groups))
    } else if shader.entries.is_only(function, ExecutionModel::Fragment) {
        // A return would write whatever its outputs hold.
        Instruction::effect(Op::Kill)
    } else if shader.types().info(returns) == TypeInfo::Void {
        Instruction::effect(Op::Return)
    } else {
        Instruction::effect(view::ReturnValue { value: shader.placeholder(returns) })
    }
}

fn names_its_function(note: &Instruction) -> bool {
    matches!(
        view::Extended::of(note).and_then(view::Extended::as_debug_info),
        Some(DebugInfo::FunctionDefinition)
    )
}

/// A function's debug definition must stand in its first block, which a guard may have split.
fn keep_definition_first(shader: &mut Shader, function: usize, debug_sets: &[Id]) {
    let is_definition = |one: &mut Instruction| one.is_of_set(debug_sets) && names_its_function(one);
    let Some((first, rest)) = shader.functions[function].blocks.split_first_mut() else { return };
    let strayed = rest.iter_mut().flat_map(|block| block.body.extract_if(.., is_definition));
    let ending = first.ending();
    first.body.splice(ending..ending, strayed);
}

/// Puts each of these loops, given by its header's label, in a selection that a halted invocation skips.
pub fn add_bypasses(shader: &mut Shader, function: usize, flag: Flag, loops: &[Id]) {
    if loops.is_empty() {
        return;
    }
    let bool_type = shader.declare().scalar_type(Scalar::Bool);
    let barrier_graph = BarrierGraph::new(shader, &shader.functions[function], |_| false);
    let labels: Vec<Id> = shader.functions[function].blocks.iter().map(|block| block.label).collect();
    for header in loops.iter().filter_map(|&label| barrier_graph.flow.index_of(label)) {
        let (inside, after) = (barrier_graph.inside(header), labels[barrier_graph.merge_of(header)]);
        let mut edit = shader.relink(function);
        // The old merge block may head the next loop, so the selection gets one of its own.
        let joined = edit.add_jump(after);
        let joined = edit.label(joined);
        edit.retarget(&inside, after, joined);
        edit.add_merge(joined, &inside);
        let preheader = edit.add_preheader(header, &inside);
        let load = view::Load { pointer: flag.0, access: Access::default() };
        let halted = edit.append_value(preheader, bool_type, load);
        edit.fork(preheader, halted, [joined, edit.label(header)], joined);
    }
}
