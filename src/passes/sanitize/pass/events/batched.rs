//! Batches the events of an entry point's long flush regions, for lavapipe to compile sooner. Those in loops
//! are left alone, since a batched one takes longer to run.

use rustc_hash::{FxHashMap, FxHashSet};

use super::streams::Streams;
use crate::Result;
use crate::format::Scalar;
use crate::ir::Shader;
use crate::ir::analysis::Flow;
use crate::ir::emit::{Emitter, IntoId};
use crate::passes::batching::hazards::Hazards;
use crate::passes::batching::records::Records;
use crate::passes::batching::{Slots, flush_regions, has_bit};
use crate::quirks::Quirks;
use crate::spirv::{Id, LoopControl, Op, view};

/// A flush takes about as long to compile as so many events.
const LEAST_EVENTS: usize = 3;

/// `helpers` are the functions that list an event.
pub fn batch_up(
    shader: &mut Shader,
    function: usize,
    streams: &Streams,
    quirks: Quirks,
    helpers: &FxHashSet<Id>,
) -> Result<()> {
    let code = &shader.functions[function];
    let in_loops = Flow::new(shader, code).blocks_in_loops();
    let mut words: FxHashMap<Id, u32> = FxHashMap::default();
    for (_, block) in code.blocks.iter().enumerate().filter(|(index, _)| !in_loops.contains(index)) {
        for one in &block.body {
            let event = view::Call::of(one).filter(|call| helpers.contains(&call.function));
            words.extend(event.map(|call| (one.result, call.arguments.len() as u32)));
        }
    }
    let records = Records { hazards: Hazards::new(shader, quirks), words, callees: FxHashMap::default() };
    let found = flush_regions::find(code, &records, LEAST_EVENTS);
    if found.flushes.is_empty() {
        return Ok(());
    }

    let (slots, word) = (Slots::declare(shader, "sanitize"), shader.declare().scalar_type(Scalar::U32));
    let flush = shader.add_function("list_batched", None, &[word], |e, parameters| {
        list_all(e, slots, streams, parameters[0]);
        None
    });
    shader.rewrite_function(function, |e, position, instruction| {
        if let Some(batch) = found.flushes.get(&(position.block, position.index)) {
            let count = batch.slots.into_id(e);
            e.call(flush, &[count]);
        }
        match view::Call::of(&instruction).zip(found.first_slots.get(&instruction.result)) {
            Some((call, &first)) => slots.fill(e, first..first + call.arguments.len() as u32, call.arguments),
            None => e.push(instruction),
        }
        Ok(())
    })
}

/// Those that are filled of the first `count` slots, a pair at a time.
fn list_all(e: &mut Emitter, slots: Slots, streams: &Streams, count: Id) {
    let (filled, zero) = (slots.take_filled(e), 0.into_id(e));
    let next = e.local_holding(zero);
    e.do_while(LoopControl::DONT_UNROLL, |e| {
        let first = e.load(next);
        let (second, after) = (e.binary(Op::IAdd, first, 1), e.binary(Op::IAdd, first, 2));
        e.store(next, after);
        let is_filled = has_bit(e, &filled, first);
        e.if_then(is_filled, |e| {
            let pair = [slots.load(e, first), slots.load(e, second)];
            streams.write(e, &pair);
        });
        e.compare(Op::ULessThan, after, count)
    });
}
