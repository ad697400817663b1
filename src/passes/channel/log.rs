//! The code that writes to the log. `docs/formats.md` gives the protocol and its reasons.

use super::counter::add_to_counter;
use super::reserve::{NOWHERE, reserve_with};
use super::{DROPPED, NOT_DROPPED, WordBuffer, result};
use crate::buffer::layout::{self, WORD_BYTES};
use crate::ir::emit::{Emitter, IntoId};
use crate::spirv::{Id, Op};

/// Appends a record, or counts it as dropped, and gives printf's result.
pub fn append(e: &mut Emitter, log: &WordBuffer, words: &[Id], by_subgroup: bool) -> Id {
    let bytes = WORD_BYTES * words.len() as u32;
    let nowhere = NOWHERE.into_id(e);
    let reserve_record =
        |e: &mut Emitter| reserve_with(e, bytes, by_subgroup, |e, bytes| reserve(e, log, bytes));
    let offset = e.if_else(log.exists, reserve_record, |_| nowhere);

    let write = |e: &mut Emitter| {
        write_record(e, log, offset, words);
        result(e, NOT_DROPPED)
    };
    let drop = |e: &mut Emitter| {
        e.if_then(log.has_trailer, |e| count_drop(e, log, bytes));
        result(e, DROPPED)
    };
    let fits = fits(e, log, offset, bytes);
    e.if_else(fits, write, drop)
}

/// Sets the flag. The first invocation to do so leaves its record in the trailer.
pub fn abort(e: &mut Emitter, log: &WordBuffer, record: impl FnOnce(&mut Emitter) -> Vec<Id>) {
    e.if_then(log.exists, |e| {
        let flag = log.word(e, layout::ABORTED, 0);
        let was_set = log.atomic_update(e, Op::AtomicExchange, flag, 1);
        let is_first = e.compare(Op::IEqual, was_set, 0);
        let keeps_record = e.binary(Op::LogicalAnd, is_first, log.has_trailer);
        e.if_then(keeps_record, |e| {
            let words = record(e);
            let start = e.binary(Op::IAdd, log.capacity, layout::ABORT_RECORD);
            mark_trailer(e, log);
            write_record(e, log, start, &words);
        });
    });
}

/// Adds `bytes` to the log's size and gives the old size, which may leave too little room.
/// Gives [`NOWHERE`] once the log has overflowed: its size then stays put, so it never wraps.
pub fn reserve(e: &mut Emitter, log: &WordBuffer, bytes: Id) -> Id {
    let counter = log.word(e, layout::SIZE, 0);
    let size = log.atomic_load(e, counter);
    let is_open = e.compare(Op::ULessThanEqual, size, log.capacity);
    let add = |e: &mut Emitter| log.atomic_update(e, Op::AtomicIAdd, counter, bytes);
    e.if_else(is_open, add, |e| NOWHERE.into_id(e))
}

/// Whether a record at `offset` ends within the capacity.
pub fn fits(e: &mut Emitter, log: &WordBuffer, offset: Id, bytes: impl IntoId) -> Id {
    // Both halves are needed: alone, the subtraction would wrap for an offset past the capacity.
    let starts_inside = e.compare(Op::ULessThanEqual, offset, log.capacity);
    let room = e.binary(Op::ISub, log.capacity, offset);
    let has_room = e.compare(Op::ULessThanEqual, bytes, room);
    e.binary(Op::LogicalAnd, starts_inside, has_room)
}

fn write_record(e: &mut Emitter, log: &WordBuffer, offset: Id, words: &[Id]) {
    let (&id, arguments) = words.split_first().expect("a record starts with its id");
    // The id goes last: a host that reads during a hang must never see half a record. Where there may be
    // no fence and stores may pass each other, the id is made to depend on what each argument's exchange gave.
    let mut zero =
        (!log.may_fence && !log.keeps_store_order).then(|| e.binary(Op::BitwiseAnd, offset, WORD_BYTES - 1));
    for (&argument, index) in arguments.iter().zip(1..) {
        let pointer = log.word(e, offset, WORD_BYTES * index);
        match &mut zero {
            Some(zero) => {
                let replaced = log.atomic_update(e, Op::AtomicExchange, pointer, argument);
                *zero = e.binary(Op::BitwiseAnd, *zero, replaced);
            }
            None => log.store(e, pointer, argument),
        }
    }
    let id = zero.map_or(id, |zero| e.binary(Op::BitwiseOr, id, zero));
    let pointer = log.word(e, offset, 0);
    log.publish(e, pointer, id);
}

fn count_drop(e: &mut Emitter, log: &WordBuffer, bytes: u32) {
    let drops_before = add_to_counter(e, log, log.capacity, layout::DROPPED_COUNT, 1);
    add_to_counter(e, log, log.capacity, layout::DROPPED_BYTES, bytes);
    // A host that keeps a control block has marked the trailer itself.
    if !log.channel.has_control_block() {
        let is_first = e.compare(Op::IEqual, drops_before, 0);
        e.if_then(is_first, |e| mark_trailer(e, log));
    }
}

/// The host may have only zeroed the buffer, so whoever first uses the trailer marks it.
fn mark_trailer(e: &mut Emitter, log: &WordBuffer) {
    let marker = log.word(e, log.capacity, layout::MARKER);
    log.publish(e, marker, layout::MARKER_VALUE);
}
