//! Adds an invocation's counts to the module's as it ends.
//!
//! It comes after halts have been lowered, so an invocation that aborts leaves its counts too.

use super::map::SLOT_BYTES;
use crate::Result;
use crate::format::Scalar;
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::variables::PrivateWords;
use crate::ir::{EntryPoint, Shader};
use crate::passes::channel::tool_memory::{Tool, ToolMemory};
use crate::passes::channel::{self, WordBuffer, WordBufferDeclaration, lower_command};
use crate::passes::{Context, Progress, entry_exit};
use crate::spirv::view::{self, Operation};
use crate::spirv::{self, Capability, GroupOperation, Id, LoopControl, Op, Scope};

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    let (settings, slots) = (context.settings, std::mem::take(&mut context.coverage_slots));
    let Some(counting) = settings.coverage.as_ref().filter(|_| !slots.is_empty()) else { return Ok(false) };
    let mut buffer = match counting.address {
        Some(address) => {
            let address = shader.declare().const_address(address);
            WordBufferDeclaration::of_words_at(shader, settings, address)?
        }
        None => {
            let bytes = slots.len() as u64 * u64::from(SLOT_BYTES);
            let (memory, buffer) = ToolMemory::declare_buffer(shader, context, bytes)?;
            context.products.tool_memories.push((Tool::Coverage, memory));
            buffer
        }
    };
    buffer.helper_flag = repeated_vertex_flag(shader, context)?.or(buffer.helper_flag);

    let entries = shader.entries.all();
    let sums =
        |entry: &EntryPoint| entry.stage.is_some_and(|stage| counting.stages_that_sum.contains(&stage));
    let by_subgroup = entries.iter().all(sums);
    if by_subgroup {
        shader.preamble.require_version(spirv::version(1, 3));
        shader.preamble.require_capability(Capability::GroupNonUniformArithmetic);
    }
    let table = PrivateWords::add(shader, "coverage_counts", slots.len() as u32);
    let leave = shader.add_function("flush_counts", None, &[], |e, _| {
        let words = buffer.open_even_if_demoted(e);
        let counts = lower_command::and_is_chosen(e, settings, words.exists);
        e.if_then(counts, |e| {
            move_to_table(e, &slots, table);
            add_table(e, &words, table, slots.len() as u32, by_subgroup);
        });
        None
    });
    entry_exit::surround(shader, &entries, None, leave)?;
    Ok(true)
}

/// A vertex that is shaded again counts once, as it prints once.
fn repeated_vertex_flag(shader: &mut Shader, context: &mut Context) -> Result<Option<Id>> {
    let Some(of_an_instance) = context.settings.claims_of_an_instance() else { return Ok(None) };
    if context.repeated_vertex_flag.is_some() {
        return Ok(context.repeated_vertex_flag);
    }
    let mut log = WordBufferDeclaration::new(shader, context.settings)?;
    log.claim_vertex_in_control_block(shader, of_an_instance)?;
    context.products.writes_log = true;
    Ok(log.helper_flag)
}

/// It leaves zeros, since an intersection shader may go on.
fn move_to_table(e: &mut Emitter, slots: &[Id], table: PrivateWords) {
    for (index, &slot) in (0u32..).zip(slots) {
        let (count, zero) = (e.load(slot), 0.into_id(e));
        table.store(e, index, count);
        e.store(slot, zero);
    }
}

/// As a loop, since each atomic takes a CPU driver milliseconds to compile.
fn add_table(e: &mut Emitter, words: &WordBuffer, table: PrivateWords, length: u32, by_subgroup: bool) {
    let zero = 0.into_id(e);
    let next = e.local_holding(zero);
    e.do_while(LoopControl::DONT_UNROLL, |e| {
        let index = e.load(next);
        let own = table.load(e, index);
        let amount = if by_subgroup { sum_in_one_lane(e, own) } else { own };
        let has_any = e.compare(Op::INotEqual, amount, 0);
        e.if_then(has_any, |e| {
            let offset = e.binary(Op::IMul, index, SLOT_BYTES);
            channel::add_to_counter(e, words, offset, 0, amount);
        });
        let following = e.binary(Op::IAdd, index, 1);
        e.store(next, following);
        e.compare(Op::ULessThan, following, length)
    });
}

/// The others get 0.
fn sum_in_one_lane(e: &mut Emitter, value: Id) -> Id {
    let scope = e.declare().const_u32(Scope::Subgroup as u32);
    let (op, operation) = (Op::GroupNonUniformIAdd, GroupOperation::Reduce.into());
    let sum =
        e.typed(Scalar::U32, 1, view::GroupArithmetic { op, scope, operation, value, cluster_size: None });
    let is_first = e.typed(Scalar::Bool, 1, Operation(Op::GroupNonUniformElect, &[scope]));
    e.select(is_first, sum, 0)
}
