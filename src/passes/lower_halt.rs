//! Lowers `halt`, which compute shaders lack: set a private flag, return, and test the flag after
//! each call that may have set it.
//!
//! No return may stand in a continue construct. There a halted invocation skips every effect, is
//! steered along the shortest way to the loop's header, and returns from that.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Progress;
use crate::Result;
use crate::format::Scalar;
use crate::ir::analysis::Flow;
use crate::ir::emit::Emitter;
use crate::ir::parts::TypeInfo;
use crate::ir::{Section, Shader};
use crate::spirv::{ExecutionModel, Id, Instruction, Intrinsic, Op};

fn is_halt(one: &Instruction) -> bool {
    one.intrinsic() == Some(Intrinsic::Halt)
}

pub fn lower_halt(shader: &mut Shader) -> Result<Progress> {
    let halting = shader.functions_reaching(is_halt);
    if halting.is_empty() {
        return Ok(false);
    }
    let no = shader.declare().const_bool(false);
    let flag = crate::ir::variables::add_private(shader, "halted", no);
    let lowering = Lowering { flag, halting };
    for index in 0..shader.functions.iter().len() {
        if lowering.halting.contains(&shader.functions[index].id()) {
            lowering.lower_function(shader, index)?;
        }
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
    /// Each of their blocks, with the successor that is nearest to the loop's header.
    ways_out: FxHashMap<usize, Option<Id>>,
    headers: FxHashSet<usize>,
}

impl Lowering {
    fn may_halt(&self, one: &Instruction) -> bool {
        is_halt(one) || (one.op() == Op::FunctionCall && self.halting.contains(&one.id(0)))
    }

    fn lower_function(&self, shader: &mut Shader, index: usize) -> Result<()> {
        let continues = self.find_continues(shader, index);
        let leave = leaving_instruction(shader, index);
        let leave_if_halted = |e: &mut Emitter| {
            let halted = e.load(self.flag);
            e.exit_if(halted, leave.clone());
        };
        let mut just_halted = false;
        shader.rewrite_function(index, |e, position, mut instruction| {
            let way_out = continues.ways_out.get(&position.block);
            if position.is_first && continues.headers.contains(&position.block) && way_out.is_none() {
                leave_if_halted(e);
            }
            if std::mem::take(&mut just_halted) {
                if instruction.op() == Op::Unreachable {
                    instruction = leave.clone();
                } else {
                    leave_if_halted(e);
                }
            }
            just_halted = way_out.is_none() && self.may_halt(&instruction);
            if is_halt(&instruction) {
                let yes = e.declare().constant(Scalar::Bool, 1);
                e.store(self.flag, yes);
            } else if let Some(way_out) = way_out {
                self.push_in_continue(e, instruction, *way_out);
            } else {
                e.push(instruction);
            }
            Ok(())
        })
    }

    fn find_continues(&self, shader: &Shader, index: usize) -> Continues {
        let function = &shader.functions[index];
        let graph = Flow::new(shader, function);
        let mut continues = Continues::default();
        // An outer loop's header comes first, and its way out serves the loops inside its construct.
        for crate::ir::analysis::Loop { header, merge, continuing } in
            graph.loops().filter(|one| one.header != one.continuing)
        {
            if continues.ways_out.contains_key(&header) {
                continue;
            }
            let construct = graph.region(continuing, &[header, merge]);
            if !construct.iter().flat_map(|&block| &function.blocks[block].body).any(|one| self.may_halt(one))
            {
                continue;
            }
            let mut pending = VecDeque::from([header]);
            while let Some(nearer) = pending.pop_front() {
                for &block in graph.predecessors[nearer].iter().filter(|block| construct.contains(block)) {
                    continues.ways_out.entry(block).or_insert_with(|| {
                        pending.push_back(block);
                        Some(function.blocks[nearer].label)
                    });
                }
            }
            for block in construct {
                continues.ways_out.entry(block).or_insert(None);
            }
            continues.headers.insert(header);
        }
        continues
    }

    fn push_in_continue(&self, e: &mut Emitter, instruction: Instruction, way_out: Option<Id>) {
        match (instruction.op(), way_out) {
            (Op::BranchConditional | Op::Switch, Some(way_out)) => self.push_steered(e, instruction, way_out),
            _ if needs_guard(e, &instruction) => self.push_guarded(e, instruction),
            _ => e.push(instruction),
        }
    }

    fn push_guarded(&self, e: &mut Emitter, instruction: Instruction) {
        let halted = e.load(self.flag);
        let running = e.raw_typed(Op::LogicalNot, Scalar::Bool, 1, &[halted.0]);
        if !e.types().is_data(instruction.ty) {
            return e.if_then(running, |e| e.push(instruction));
        }
        let (result, inner, skipped) = (instruction.result, e.fresh_id(), placeholder(e, instruction.ty));
        let open = e.push_if(running);
        e.push(Instruction { result: inner, ..instruction });
        let arms = e.pop_if(open);
        e.phi_as(result, arms, inner, skipped);
    }

    fn push_steered(&self, e: &mut Emitter, mut branch: Instruction, way_out: Id) {
        let (scalar, _) = e.types().shape(e.types().of(branch.id(0))).unwrap_or((Scalar::Bool, 1));
        let bits = if branch.op() == Op::Switch {
            let cases = e
                .types()
                .switch_cases(crate::spirv::view::Switch::of(&branch).expect("a switch"))
                .collect::<Vec<_>>();
            let taken: FxHashSet<u64> = cases.iter().map(|case| case.0).collect();
            let case = cases.iter().find(|case| case.1 == way_out).map(|case| case.0);
            case.or_else(|| (0..).find(|value| !taken.contains(value))).unwrap_or(0)
        } else {
            (branch.id(1) == way_out).into()
        };
        // The merge instruction must stay next to its branch.
        let merge = e.take_merge();
        let (halted, steering) = (e.load(self.flag), e.declare().constant(scalar, bits));
        branch.operands[0] = e.select(halted, steering, branch.id(0)).0;
        merge.into_iter().chain([branch]).for_each(|one| e.push(one));
    }
}

/// Whether an instruction touches memory or has an effect. Handles and pointers cannot pass through
/// a phi, and making them has no effect.
fn needs_guard(shader: &Shader, one: &Instruction) -> bool {
    let number = one.op() as u32;
    let is_arithmetic = (Op::VectorExtractDynamic as u32..=Op::Transpose as u32).contains(&number)
        || (Op::ConvertFToU as u32..=Op::BitCount as u32).contains(&number);
    let is_structure =
        matches!(one.op(), Op::Phi | Op::Undef) || one.is_line() || one.is_merge() || one.is_terminator();
    let is_void = !one.ty.is_some() || shader.types().info(one.ty) == TypeInfo::Void;
    let is_debug = one.is_extended() && is_void;
    !(is_arithmetic || is_structure || is_debug || one.is_access_chain() || one.is_opaque())
        && (is_void || shader.types().is_data(one.ty))
}

/// A value for a result that a halted invocation never looks at. Branching on an undefined value
/// would be undefined behaviour, so scalars and vectors get zero.
fn placeholder(shader: &mut Shader, ty: Id) -> Id {
    let is_plain = shader.types().shape(ty).is_some_and(|(scalar, _)| scalar.size() >= 4);
    shader.raw_declare(if is_plain { Op::ConstantNull } else { Op::Undef }, ty, &[])
}

fn leaving_instruction(shader: &mut Shader, index: usize) -> Instruction {
    let Instruction { ty, result, .. } = shader.functions[index].definition;
    let task_entry = [ExecutionModel::TaskEXT as u32, result.0];
    if shader.section(Section::EntryPoints).iter().any(|entry| entry.operands.starts_with(&task_entry)) {
        Instruction::new(Op::EmitMeshTasksEXT, &[shader.declare().const_u32(0).0; 3])
    } else if shader.types().info(ty) == TypeInfo::Void {
        Instruction::new(Op::Return, &[])
    } else {
        Instruction::new(Op::ReturnValue, &[placeholder(shader, ty).0])
    }
}
