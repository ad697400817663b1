//! Ends the lanes that fill up a subgroup, on a driver that [runs them](crate::quirks::Quirks::runs_absent_lanes).
//!
//! They have no effect of their own, but with the zeros that they read they may go round a loop for longer than
//! the rest, and so pass more barriers or spend the driver's budget. A ballot leaves them out.

use super::{Context, Progress, invocation};
use crate::Result;
use crate::format::Scalar;
use crate::ir::analysis::usage;
use crate::ir::{EntryPoint, Shader, Stage};
use crate::spirv::view::Operation;
use crate::spirv::{self, Capability, Instruction, Op, Scope};

/// Such a driver gives each row of a workgroup its own subgroups, of so many lanes or half as many.
const LANES: u32 = 8;

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    let has_loops = || shader.functions.instructions().any(|one| one.op() == Op::LoopMerge);
    if !context.settings.quirks.runs_absent_lanes || !context.is_run_by_us() || !has_loops() {
        return Ok(false);
    }
    let constants = context.settings.known_constants(shader);
    let has_full_rows = |entry: &EntryPoint| {
        let is_known =
            usage::workgroup_size_constants(shader, entry).iter().all(|&one| constants.scalar(one).is_some());
        is_known
            && usage::workgroup_size(shader, entry, &constants)
                .is_some_and(|[width, ..]| width.is_multiple_of(LANES))
    };
    let mut entries = shader.entries.all();
    entries.retain(|entry| entry.stage == Some(Stage::Compute) && !has_full_rows(entry));
    if entries.is_empty() {
        return Ok(false);
    }
    shader.preamble.require_version(spirv::version(1, 3));
    shader.preamble.require_capability(Capability::GroupNonUniformBallot);
    let is_chosen = |entry: &EntryPoint| entries.iter().any(|chosen| chosen.index == entry.index);
    invocation::at_each_start(shader, is_chosen, |e, _, _| {
        let (scope, yes) = (e.declare().const_u32(Scope::Subgroup as u32), e.declare().const_bool(true));
        let present = e.typed(Scalar::U32, 4, Operation(Op::GroupNonUniformBallot, &[scope, yes]));
        let is_present =
            e.typed(Scalar::Bool, 1, Operation(Op::GroupNonUniformInverseBallot, &[scope, present]));
        let is_absent = e.unary(Op::LogicalNot, Scalar::Bool, 1, is_present);
        e.exit_if(is_absent, Instruction::effect(Op::Return));
    })?;
    Ok(true)
}
