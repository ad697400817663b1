//! Lowers a shader whose records are batched: chooses the calls, and puts slots and flushes in their places.
//!
//! Where the driver has a loop budget, only a shader with no loop of its own is batched, and only if the
//! flushes stay within that budget.

use rustc_hash::{FxHashMap, FxHashSet};

use super::flush::{COUNTING_ITERATIONS, Flush};
use super::{Lowering, needs_log};
use crate::Result;
use crate::buffer::control_block;
use crate::buffer::layout::WORD_BYTES;
use crate::format::{Scalar, Tag};
use crate::ir::analysis::{inlined_copies, inlined_sum};
use crate::ir::printf::Call;
use crate::ir::{Function, Shader, variables};
use crate::passes::batching::flush_regions::{self, FlushRegions};
use crate::passes::batching::hazards::Hazards;
use crate::passes::batching::records::Records;
use crate::passes::batching::{FLUSH_PARAMETERS, SLOTS, callees};
use crate::passes::{Context, Settings, channel, invocation};
use crate::spirv::{Id, Instruction, Intrinsic, Op, view};

/// Up to so many compile soon enough one by one, which runs faster.
const FEW_CALLS: u64 = 4;

fn is_a_printf(one: &Instruction) -> bool {
    one.intrinsic() == Some(Intrinsic::Printf)
}

pub fn pays(shader: &Shader, settings: &Settings) -> bool {
    let Some(pipeline) = settings.pipeline.as_ref().filter(|_| settings.quirks.compiles_stores_slowly) else {
        return false;
    };
    let copies = inlined_copies(shader, &[pipeline.entry.function]);
    let calls = inlined_sum(shader, &copies, |one| is_a_printf(one).into());
    let iterations = |one: &Instruction| match is_a_printf(one) {
        true => {
            record_words(shader, one, settings).map_or(u32::MAX, |words| words + COUNTING_ITERATIONS).into()
        }
        false => 0,
    };
    let has_loops = || shader.functions.instructions().any(|one| one.op() == Op::LoopMerge);
    // A flush makes an iteration for each word, and some to count drops.
    let is_within = |budget: u32| !has_loops() && inlined_sum(shader, &copies, iterations) <= budget.into();
    calls > FEW_CALLS && settings.quirks.safe_iterations().is_none_or(is_within)
}

pub fn lower(shader: &mut Shader, context: &mut Context, lowering: &mut Lowering) -> Result<()> {
    let (settings, writer) = (lowering.settings, Flush::declare(shader));
    let step = settings.origin.has_step.then(|| declare_step(shader, lowering)).transpose()?;
    let mut all = flush_regions_by_function(shader, settings)?;
    let first_slots: FxHashMap<Id, u32> = all.values_mut().flat_map(|own| own.first_slots.drain()).collect();
    let has_work =
        |index: &usize| all.contains_key(index) || shader.functions[*index].instructions().any(needs_log);
    let functions = Vec::from_iter((0..shader.functions.iter().len()).filter(has_work));

    let parameters = [shader.declare().scalar_type(Scalar::U32); FLUSH_PARAMETERS];
    let flush = shader.add_function("printf_flush", None, &parameters, |e, parameters| {
        let (log, is_chosen) = (lowering.log.open(e), lowering.selection.is_chosen(e, settings));
        let last_word = lowering.invocation.and_then(|own| own.tag_words(e, settings, settings.tag).pop());
        writer.write(e, &log, is_chosen, last_word, parameters);
        None
    });
    let count_drops = shader.add_function("printf_count_drops", None, &[], |e, _| {
        let log = lowering.log.open(e);
        writer.count_drops(e, &log);
        None
    });
    for index in functions {
        let FlushRegions { flushes, ends, .. } = all.remove(&index).unwrap_or_default();
        shader.rewrite_function(index, |e, position, instruction| {
            if let Some(batch) = flushes.get(&(position.block, position.index)) {
                let arguments = batch.arguments(e);
                e.call(flush, &arguments);
            }
            if ends.contains(&(position.block, position.index)) {
                e.call(count_drops, &[]);
            }
            match view::Print::of(&instruction).zip(first_slots.get(&instruction.result)) {
                Some((print, &first)) => {
                    let mut words = lowering.register(e, context, print, instruction.result)?;
                    words.extend(step.map(|variable| e.load(variable)));
                    words.extend(
                        lowering
                            .invocation
                            .into_iter()
                            .flat_map(|own| own.tag_words(e, settings, settings.tag)),
                    );
                    let slots = first..first + words.len() as u32;
                    words.truncate(words.len() - usize::from(settings.tag != Tag::None));
                    writer.slots.fill(e, slots, &words);
                    // Only a name or a decoration can refer to the result.
                    let source = channel::result(e, channel::NOT_DROPPED);
                    e.push(Instruction::value(
                        e.types().of(source),
                        instruction.result,
                        view::CopyValue { source },
                    ));
                }
                None if needs_log(&instruction) => lowering.lower(e, context, &instruction)?,
                None => e.push(instruction),
            }
            Ok(())
        })?;
    }
    Ok(())
}

/// By the index of each function that flushes.
fn flush_regions_by_function(
    shader: &mut Shader,
    settings: &Settings,
) -> Result<FxHashMap<usize, FlushRegions>> {
    let entry =
        settings.pipeline.as_ref().expect("records are batched only for a known pipeline").entry.function;
    let callees = callees::copy_for_each_call(shader, entry, settings.quirks)?;
    let mut words: FxHashMap<Id, u32> = FxHashMap::default();
    for &index in &callees.order {
        words.extend(record_lengths(shader, &shader.functions[index], settings)?);
    }
    let records = Records { hazards: Hazards::new(shader, settings.quirks), words, callees: callees.single };
    let (mut all, mut joined) = (FxHashMap::default(), FxHashSet::<usize>::default());
    for index in callees.order {
        let function = &shader.functions[index];
        if !joined.contains(&index) && function.instructions().any(|one| records.are_made_by(one)) {
            let found = flush_regions::find(function, &records, 1);
            joined.extend(&found.callees);
            all.insert(index, found);
        }
    }
    Ok(all)
}

/// In words, by the result of each call that can be batched: one that fits, and whose result is not used.
fn record_lengths(shader: &Shader, function: &Function, settings: &Settings) -> Result<FxHashMap<Id, u32>> {
    let others = function.instructions().filter(|one| !one.is_line());
    let used: FxHashSet<Id> = others
        .flat_map(|one| {
            view::Print::of(one)
                .map_or_else(|| one.possible_ids().collect(), |print| print.arguments.to_vec())
        })
        .collect();
    let mut lengths: FxHashMap<Id, u32> = FxHashMap::default();
    for one in function.instructions().filter(|one| is_a_printf(one) && !used.contains(&one.result)) {
        let words = record_words(shader, one, settings)?;
        lengths.extend((words <= SLOTS).then_some((one.result, words)));
    }
    Ok(lengths)
}

fn record_words(shader: &Shader, printf: &Instruction, settings: &Settings) -> Result<u32> {
    let mut format = Call::describe(shader, view::Print::of(printf).expect("it is a printf"))?.format;
    (format.tag, format.origin) = (settings.tag, settings.origin);
    Ok(format.record_size() / WORD_BYTES)
}

/// A private variable with the step, since a load from the control block at each call would cost a branch.
fn declare_step(shader: &mut Shader, lowering: &Lowering) -> Result<Id> {
    let zero = shader.declare().const_u32(0);
    let variable = variables::add_private(shader, "printf_step", zero);
    invocation::at_each_start(
        shader,
        |_| true,
        |e, _, _| {
            let step = lowering.log.open(e).load_from_control_block(e, control_block::STEP);
            e.store(variable, step);
        },
    )?;
    Ok(variable)
}
