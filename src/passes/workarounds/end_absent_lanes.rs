//! Ends the lanes that fill up a subgroup, on a driver that [runs them](crate::quirks::Quirks::runs_absent_lanes).
//!
//! They have no effect of their own, but with the zeros that they read they may stay in a loop for longer than
//! the rest, and so pass more barriers or spend the driver's budget. A ballot leaves them out.

use crate::Result;
use crate::diagnostic::error;
use crate::format::Scalar;
use crate::ir::analysis::usage;
use crate::ir::{EntryPoint, Function, Shader, Stage};
use crate::passes::{Context, Progress, invocation};
use crate::quirks::WITHOUT_ABSENT_LANES;
use crate::spirv::view::{self, Operation};
use crate::spirv::{self, BuiltIn, Capability, Decoration, Instruction, Op, Scope};

/// Such a driver gives each row of a workgroup its own subgroups, of so many lanes or half as many.
const LANES: u32 = 8;

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    if !context.settings.quirks.runs_absent_lanes || !context.works_around_quirks() {
        return Ok(false);
    }
    let mut entries: Vec<EntryPoint> = Vec::new();
    for entry in shader.entries.all().into_iter().filter(|entry| entry.stage == Some(Stage::Compute)) {
        let size = context.settings.known_workgroup_size(shader, &entry);
        if size.is_none_or(|[width, ..]| !width.is_multiple_of(LANES)) {
            refuse_subgroup_numbers(shader, &entry, size)?;
            entries.push(entry);
        }
    }
    if entries.is_empty() || !shader.functions.instructions().any(|one| one.op() == Op::LoopMerge) {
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

/// The driver numbers subgroups as if no lane were absent: their count is too low, and rows share ids.
fn refuse_subgroup_numbers(shader: &Shader, entry: &EntryPoint, size: Option<[u32; 3]>) -> Result<()> {
    let code = usage::functions(shader, entry).into_iter().flat_map(Function::instructions);
    let mut loads = code.filter(|one| !one.is_generated()).filter_map(view::Load::of);
    let is_wrong = |load: view::Load| {
        let built_in = shader.annotations.get(load.pointer, Decoration::BuiltIn);
        let has_rows = size.is_none_or(|[_, height, depth]| height > 1 || depth > 1);
        built_in == Some(BuiltIn::NumSubgroups as u32)
            || (has_rows && built_in == Some(BuiltIn::SubgroupId as u32))
    };
    if !loads.any(is_wrong) {
        return Ok(());
    }
    Err(error!(Driver, "this driver numbers subgroups wrongly unless a workgroup's width is a multiple of {LANES}, and the shader reads those numbers")
        .help(format!("give it such a width, which no program can specialize, or use {WITHOUT_ABSENT_LANES}")))
}
