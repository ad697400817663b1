//! The code that writes to a ring. `docs/formats.md` gives the protocol and its reasons.

use super::reserve::reserve_with;
use super::{DROPPED, NOT_DROPPED, NOWHERE, WordBuffer, add_to_counter, result};
use crate::buffer::layout::WORD_BYTES;
use crate::buffer::ring::layout;
use crate::ir::emit::{Emitter, IntoId};
use crate::spirv::{Id, Op};

/// Where a record's words go: at `base`, from `position` on, wrapped by `mask`.
struct RecordSlot {
    base: Id,
    position: Id,
    mask: Id,
}

/// Appends a record, or counts it as dropped, and gives printf's result.
pub fn append(e: &mut Emitter, log: &WordBuffer, capacity: u32, words: &[Id], by_subgroup: bool) -> Id {
    let dropped = result(e, DROPPED);
    let write_or_drop = |e: &mut Emitter| {
        let bytes = bytes_of(words);
        let reserve_bytes = |e: &mut Emitter, bytes: Id| reserve(e, log, capacity, bytes);
        let position = reserve_with(e, bytes, by_subgroup, reserve_bytes);
        let write = |e: &mut Emitter| {
            let (base, mask) = (layout::RECORDS.into_id(e), (capacity - 1).into_id(e));
            write_record(e, log, RecordSlot { base, position, mask }, words);
            result(e, NOT_DROPPED)
        };
        let drop = |e: &mut Emitter| {
            count_drop(e, log);
            dropped
        };
        let fits = e.compare(Op::INotEqual, position, NOWHERE);
        e.if_else(fits, write, drop)
    };
    e.if_else(log.exists, write_or_drop, |_| dropped)
}

/// Appends the words of a check's event, unless more than `room` of the ring would then be in use.
pub fn append_event(
    e: &mut Emitter,
    log: &WordBuffer,
    capacity: u32,
    room: u32,
    body: &[Id],
    lose: impl FnOnce(&mut Emitter),
) {
    let words = [&[(layout::EVENT_IDS + body.len() as u32).into_id(e)], body].concat();
    let bytes = bytes_of(&words).into_id(e);
    let position = reserve(e, log, room, bytes);
    let fits = e.compare(Op::INotEqual, position, NOWHERE);
    let mut choice = e.push_if(fits);
    let (base, mask) = (layout::RECORDS.into_id(e), (capacity - 1).into_id(e));
    write_record(e, log, RecordSlot { base, position, mask }, &words);
    e.push_else(&mut choice);
    lose(e);
    e.pop_if(choice);
}

/// Sets the flag and appends the record: of the first abort, or of `each`.
pub fn abort(
    e: &mut Emitter,
    log: &WordBuffer,
    capacity: u32,
    each: bool,
    record: impl FnOnce(&mut Emitter) -> Vec<Id>,
) {
    e.if_then(log.exists, |e| {
        let is_first = claim(e, log, layout::ABORTED);
        let is_kept = if each { e.declare().const_bool(true) } else { is_first };
        e.if_then(is_kept, |e| {
            let words = record(e);
            append_abort(e, log, capacity, &words);
        });
    });
}

fn append_abort(e: &mut Emitter, log: &WordBuffer, capacity: u32, words: &[Id]) {
    let bytes = bytes_of(words).into_id(e);
    let position = reserve(e, log, capacity, bytes);
    let fits = e.compare(Op::INotEqual, position, NOWHERE);
    let has_room = e.if_else(fits, |_| fits, |e| claim(e, log, layout::SPARE_TAKEN));
    let mut choice = e.push_if(has_room);
    let place = RecordSlot {
        base: e.select(fits, layout::RECORDS, layout::SPARE),
        position: e.select(fits, position, 0),
        mask: e.select(fits, capacity - 1, u32::MAX),
    };
    write_record(e, log, place, words);
    e.push_else(&mut choice);
    count_drop(e, log);
    e.pop_if(choice);
}

/// Sets a word of the header, and says whether it was clear.
fn claim(e: &mut Emitter, log: &WordBuffer, offset: u32) -> Id {
    let flag = log.word(e, offset, 0);
    let was_set = log.atomic_update(e, Op::AtomicExchange, flag, 1);
    e.compare(Op::IEqual, was_set, 0)
}

/// With the check word.
fn bytes_of(words: &[Id]) -> u32 {
    WORD_BYTES * (words.len() as u32 + 1)
}

/// The position of that many bytes, or [`NOWHERE`]. A failure leaves no gap, since the head moves
/// only for room that is certain.
fn reserve(e: &mut Emitter, log: &WordBuffer, capacity: u32, bytes: Id) -> Id {
    let [taken, head, freed] = [layout::TAKEN, layout::HEAD, layout::FREED].map(|at| log.word(e, at, 0));
    let taken_before = log.atomic_update(e, Op::AtomicIAdd, taken, bytes);
    let end = e.binary(Op::IAdd, taken_before, bytes);
    let start = log.atomic_load(e, freed);
    // Signed, since the host may have freed past `end` by now.
    let in_use = e.binary(Op::ISub, end, start);
    let fits = e.compare(Op::SLessThanEqual, in_use, capacity);
    let give_back = |e: &mut Emitter| {
        log.atomic_update(e, Op::AtomicISub, taken, bytes);
        NOWHERE.into_id(e)
    };
    e.if_else(fits, |e| log.atomic_update(e, Op::AtomicIAdd, head, bytes), give_back)
}

/// As `layout::salt` and `layout::mix` say.
fn write_record(e: &mut Emitter, log: &WordBuffer, place: RecordSlot, words: &[Id]) {
    let odd_position = e.binary(Op::IAdd, place.position, 1);
    let salt = e.binary(Op::IMul, odd_position, layout::MIXER);
    let salted: Vec<Id> = words.iter().map(|&word| e.binary(Op::IAdd, word, salt)).collect();
    let check = words.iter().fold(place.position, |check, &word| {
        let sum = e.binary(Op::BitwiseXor, check, word);
        let product = e.binary(Op::IMul, sum, layout::MIXER);
        let high_bits = e.binary(Op::ShiftRightLogical, product, layout::FOLD);
        e.binary(Op::BitwiseXor, product, high_bits)
    });
    for (word, index) in salted.into_iter().chain([check]).zip(0..) {
        let position = e.binary(Op::IAdd, place.position, WORD_BYTES * index);
        let wrapped = e.binary(Op::BitwiseAnd, position, place.mask);
        let offset = e.binary(Op::IAdd, place.base, wrapped);
        let pointer = log.word(e, offset, 0);
        log.atomic_store(e, pointer, word);
    }
}

fn count_drop(e: &mut Emitter, log: &WordBuffer) {
    let header = 0.into_id(e);
    add_to_counter(e, log, header, layout::DROPPED, 1);
}
