//! The code that writes to the log. `docs/formats.md` gives the protocol and its reasons.
//!
//! A record is given as its words, id first. An abort's are made by a function, so that they are worked
//! out only on the path that needs them.

use super::log::Log;
use crate::buffer::layout::{self, WORD_BYTES};
use crate::format::Scalar;
use crate::ir::emit::{Emitter, IntoId};
use crate::spirv::view::{self, Operation};
use crate::spirv::{GroupOperation, Id, Op, Scope};

/// The offset of a reservation that failed. It is past any capacity, and no multiple of a word.
pub const NOWHERE: u32 = u32::MAX;

/// What printf gives, as an `i32`.
pub const NOT_DROPPED: i32 = 0;
pub const DROPPED: i32 = -1;

pub fn result(e: &mut Emitter, value: i32) -> Id {
    e.declare().constant(Scalar::I32, value.cast_unsigned().into())
}

/// Appends a record, or counts it as dropped, and gives printf's result.
pub fn append(e: &mut Emitter, log: &Log, words: &[Id], by_subgroup: bool) -> Id {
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
pub fn abort(e: &mut Emitter, log: &Log, record: impl FnOnce(&mut Emitter) -> Vec<Id>) {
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

/// Whether any invocation has aborted. With no log, none can tell.
pub fn load_aborted(e: &mut Emitter, log: &Log) -> Id {
    let no = e.declare().const_bool(false);
    let load = |e: &mut Emitter| {
        let pointer = log.word(e, layout::ABORTED, 0);
        let flag = log.atomic_load(e, pointer);
        e.compare(Op::INotEqual, flag, 0)
    };
    e.if_else(log.exists, load, |_| no)
}

/// Adds `bytes` to the log's size and gives the old size, which may leave too little room.
/// Gives [`NOWHERE`] once the log has overflowed: its size then stays put, so it never wraps.
pub fn reserve(e: &mut Emitter, log: &Log, bytes: Id) -> Id {
    let counter = log.word(e, layout::SIZE, 0);
    let size = log.atomic_load(e, counter);
    let is_open = e.compare(Op::ULessThanEqual, size, log.capacity);
    let add = |e: &mut Emitter| log.atomic_update(e, Op::AtomicIAdd, counter, bytes);
    e.if_else(is_open, add, |e| NOWHERE.into_id(e))
}

/// Where an invocation's record goes, given a way to reserve. By subgroup, one lane reserves for all the
/// active ones, which share a helper and so a record size.
pub fn reserve_with(
    e: &mut Emitter,
    bytes: u32,
    by_subgroup: bool,
    reserve: impl FnOnce(&mut Emitter, Id) -> Id,
) -> Id {
    if !by_subgroup {
        let bytes = bytes.into_id(e);
        return reserve(e, bytes);
    }
    let scope = e.declare().const_u32(Scope::Subgroup as u32);
    let yes = e.declare().const_bool(true);
    let ballot = e.typed(Scalar::U32, 4, Operation(Op::GroupNonUniformBallot, &[scope, yes]));
    let mut bytes_of_lanes = |which: GroupOperation| {
        let lanes = e.typed(Scalar::U32, 1, view::BallotBitCount { scope, operation: which.into(), ballot });
        e.binary(Op::IMul, lanes, bytes)
    };
    let bytes_in_all = bytes_of_lanes(GroupOperation::Reduce);
    let bytes_before = bytes_of_lanes(GroupOperation::ExclusiveScan);

    let is_first_lane = e.compare(Op::IEqual, bytes_before, 0);
    let reserved = e.if_else(is_first_lane, |e| reserve(e, bytes_in_all), |e| NOWHERE.into_id(e));
    let start = e.typed(Scalar::U32, 1, Operation(Op::GroupNonUniformBroadcastFirst, &[scope, reserved]));
    // Adding to NOWHERE would wrap around to the log's start.
    let has_failed = e.compare(Op::IEqual, start, NOWHERE);
    let offset = e.binary(Op::IAdd, start, bytes_before);
    e.select(has_failed, start, offset)
}

/// Whether a record at `offset` ends within the capacity.
pub fn fits(e: &mut Emitter, log: &Log, offset: Id, bytes: impl IntoId) -> Id {
    // Both halves are needed: alone, the subtraction would wrap for an offset past the capacity.
    let starts_inside = e.compare(Op::ULessThanEqual, offset, log.capacity);
    let room = e.binary(Op::ISub, log.capacity, offset);
    let has_room = e.compare(Op::ULessThanEqual, bytes, room);
    e.binary(Op::LogicalAnd, starts_inside, has_room)
}

fn write_record(e: &mut Emitter, log: &Log, offset: Id, words: &[Id]) {
    let (&id, arguments) = words.split_first().expect("a record starts with its id");
    // The id goes last: a host that reads during a hang must never see half a record. Where the driver is
    // not known, a fence may break it, so the id is made to depend on what each argument's exchange gave.
    let mut zero =
        (!log.may_fence && !log.is_marked).then(|| e.binary(Op::BitwiseAnd, offset, WORD_BYTES - 1));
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

fn count_drop(e: &mut Emitter, log: &Log, bytes: u32) {
    let drops_before = add_to_counter(e, log, log.capacity, layout::DROPPED_COUNT, 1);
    add_to_counter(e, log, log.capacity, layout::DROPPED_BYTES, bytes);
    if !log.is_marked {
        let is_first = e.compare(Op::IEqual, drops_before, 0);
        e.if_then(is_first, |e| mark_trailer(e, log));
    }
}

/// Adds to the 64-bit counter at `base + counter` with 32-bit atomics, and gives its old low word.
pub fn add_to_counter(e: &mut Emitter, log: &Log, base: Id, counter: u32, amount: impl IntoId) -> Id {
    let low = log.word(e, base, counter);
    let before = log.atomic_update(e, Op::AtomicIAdd, low, amount);
    let after = e.binary(Op::IAdd, before, amount);
    let carries = e.compare(Op::ULessThan, after, before);
    e.if_then(carries, |e| {
        let high = log.word(e, base, counter + WORD_BYTES);
        log.atomic_update(e, Op::AtomicIAdd, high, 1);
    });
    before
}

/// The host may have only zeroed the buffer, so whoever first uses the trailer marks it.
fn mark_trailer(e: &mut Emitter, log: &Log) {
    let marker = log.word(e, log.capacity, layout::MARKER);
    log.publish(e, marker, layout::MARKER_VALUE);
}
