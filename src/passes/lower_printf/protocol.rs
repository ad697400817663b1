//! The code that writes to the log. `docs/formats.md` gives the protocol and its reasons.

use super::log::Log;
use crate::buffer::layout;
use crate::format::Scalar;
use crate::ir::emit::{Emitter, IntoId};
use crate::spirv::{Id, Op, Scope};

const REDUCE: u32 = 0;
const EXCLUSIVE_SCAN: u32 = 2;

/// Appends a record, id first, and gives 0; or counts it as dropped and gives -1.
pub fn append(
    e: &mut Emitter,
    log: &Log,
    record: impl FnOnce(&mut Emitter) -> Vec<Id>,
    by_subgroup: bool,
) -> Id {
    let words = record(e);
    let bytes = 4 * words.len() as u32;
    let nowhere = e.declare().const_u32(u32::MAX);
    let offset = e.if_else(
        log.exists,
        |e| if by_subgroup { reserve_by_subgroup(e, log, bytes) } else { reserve(e, log, bytes) },
        |_| nowhere,
    );
    // Both halves are needed: alone, the subtraction would wrap for an offset past the capacity.
    let starts_inside = e.compare(Op::ULessThanEqual, offset, log.capacity);
    let room = e.binary(Op::ISub, log.capacity, offset);
    let has_room = e.compare(Op::ULessThanEqual, bytes, room);
    let fits = e.binary(Op::LogicalAnd, starts_inside, has_room);
    e.if_else(
        fits,
        |e| {
            write_record(e, log, offset, &words);
            e.declare().constant(Scalar::I32, 0)
        },
        |e| {
            e.if_then(log.has_trailer, |e| count_drop(e, log, bytes));
            e.declare().constant(Scalar::I32, u32::MAX.into())
        },
    )
}

/// Sets the flag. The first invocation to do so leaves its record in the trailer.
pub fn abort(e: &mut Emitter, log: &Log, record: impl FnOnce(&mut Emitter) -> Vec<Id>) {
    e.if_then(log.exists, |e| {
        let flag = log.word(e, layout::ABORTED, 0);
        let before = log.atomic(e, Op::AtomicExchange, flag, 1);
        let is_first = e.compare(Op::IEqual, before, 0);
        let keeps_record = e.binary(Op::LogicalAnd, is_first, log.has_trailer);
        e.if_then(keeps_record, |e| {
            let (words, start) = (record(e), e.binary(Op::IAdd, log.capacity, layout::ABORT_RECORD));
            mark_trailer(e, log);
            write_record(e, log, start, &words);
        });
    });
}

pub fn load_aborted(e: &mut Emitter, log: &Log) -> Id {
    let no = e.declare().constant(Scalar::Bool, 0);
    let load = |e: &mut Emitter| {
        let pointer = log.word(e, layout::ABORTED, 0);
        let flag = log.atomic_load(e, pointer);
        e.compare(Op::INotEqual, flag, 0)
    };
    e.if_else(log.exists, load, |_| no)
}

/// The old `size`, or `u32::MAX` in a full log. A full log's counter stays put, so it never wraps.
fn reserve(e: &mut Emitter, log: &Log, bytes: impl IntoId) -> Id {
    let counter = log.word(e, layout::SIZE, 0);
    let size = log.atomic_load(e, counter);
    let is_open = e.compare(Op::ULessThanEqual, size, log.capacity);
    e.if_else(is_open, |e| log.atomic(e, Op::AtomicIAdd, counter, bytes), |e| e.declare().const_u32(u32::MAX))
}

/// One lane reserves for all the active ones, which share a helper and so a record size.
fn reserve_by_subgroup(e: &mut Emitter, log: &Log, bytes: u32) -> Id {
    let (scope, yes) =
        (e.declare().const_u32(Scope::Subgroup as u32).0, e.declare().constant(Scalar::Bool, 1));
    let active = e.raw_typed(Op::GroupNonUniformBallot, Scalar::U32, 4, &[scope, yes.0]);
    let [total, before] = [REDUCE, EXCLUSIVE_SCAN].map(|operation| {
        let lanes =
            e.raw_typed(Op::GroupNonUniformBallotBitCount, Scalar::U32, 1, &[scope, operation, active.0]);
        e.binary(Op::IMul, lanes, bytes)
    });
    let is_first = e.compare(Op::IEqual, before, 0);
    let reserved = e.if_else(is_first, |e| reserve(e, log, total), |e| e.declare().const_u32(u32::MAX));
    let start = e.raw_typed(Op::GroupNonUniformBroadcastFirst, Scalar::U32, 1, &[scope, reserved.0]);
    let (is_full, offset) = (e.compare(Op::IEqual, start, u32::MAX), e.binary(Op::IAdd, start, before));
    e.select(is_full, start, offset)
}

fn write_record(e: &mut Emitter, log: &Log, offset: Id, words: &[Id]) {
    for (&word, index) in words.iter().zip(0..).skip(1) {
        let pointer = log.word(e, offset, 4 * index);
        log.store(e, pointer, word);
    }
    // The id goes last: a host that reads during a hang must never see half a record.
    let pointer = log.word(e, offset, 0);
    log.publish(e, pointer, words[0]);
}

fn count_drop(e: &mut Emitter, log: &Log, bytes: u32) {
    let [count_before, _] =
        [(layout::DROPPED_COUNT, 1), (layout::DROPPED_BYTES, bytes)].map(|(counter, amount)| {
            let low = log.word(e, log.capacity, counter);
            let before = log.atomic(e, Op::AtomicIAdd, low, amount);
            let carries = e.compare(Op::UGreaterThan, before, u32::MAX - amount);
            e.if_then(carries, |e| {
                let high = log.word(e, log.capacity, counter + 4);
                log.atomic(e, Op::AtomicIAdd, high, 1);
            });
            before
        });
    let is_first = e.compare(Op::IEqual, count_before, 0);
    e.if_then(is_first, |e| mark_trailer(e, log));
}

fn mark_trailer(e: &mut Emitter, log: &Log) {
    let marker = log.word(e, log.capacity, layout::MARKER);
    log.publish(e, marker, layout::MARKER_VALUE);
}
