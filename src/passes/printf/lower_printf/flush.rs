//! Writes batched records to the log with one loop.

use crate::buffer::layout::{self, WORD_BYTES};
use crate::format::Scalar;
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::{Shader, variables};
use crate::passes::batching::{Slots, has_bit};
use crate::passes::channel::{WordBuffer, log};
use crate::spirv::{Id, LoopControl, Op};

/// The words of the two counters of drops, which lie side by side.
pub const COUNTING_ITERATIONS: u32 = 4;
const _: () = assert!(layout::DROPPED_BYTES == layout::DROPPED_COUNT + 2 * WORD_BYTES);

#[derive(Clone, Copy)]
pub struct Flush {
    pub slots: Slots,
    /// Private variables: what has been dropped and is yet to be counted in the log.
    dropped: Id,
    dropped_bytes: Id,
}

impl Flush {
    pub fn declare(shader: &mut Shader) -> Self {
        let zero = shader.declare().const_u32(0);
        Self {
            slots: Slots::declare(shader, "printf"),
            dropped: variables::add_private(shader, "printf_dropped", zero),
            dropped_bytes: variables::add_private(shader, "printf_dropped_bytes", zero),
        }
    }

    /// Appends the records that have been made, or drops them, if the invocation `is_chosen`. A `last_word`
    /// ends each of them, and is in no slot.
    pub fn write(
        self,
        e: &mut Emitter,
        log: &WordBuffer,
        is_chosen: Id,
        last_word: Option<Id>,
        parameters: &[Id],
    ) {
        let zero = 0.into_id(e);
        let filled = self.slots.take_filled(e);
        let words = filled.iter().fold(zero, |sum, &bits| {
            let count = e.unary(Op::BitCount, Scalar::U32, 1, bits);
            e.binary(Op::IAdd, sum, count)
        });
        let (bytes, has_any) = (e.binary(Op::IMul, words, WORD_BYTES), e.compare(Op::INotEqual, words, 0));
        let may_print = e.binary(Op::LogicalAnd, is_chosen, log.exists);
        let must_print = e.binary(Op::LogicalAnd, may_print, has_any);
        e.if_then(must_print, |e| {
            let start = log::reserve(e, log, bytes);
            let walk = LoopState::new(e, parameters[0], bytes);
            e.do_while(LoopControl::DONT_UNROLL, |e| {
                self.write_a_word(e, log, &walk, (start, last_word), [&filled, &parameters[1..]])
            });
        });
    }

    /// Adds what the flushes have dropped to the log's counters, a word in each iteration: lavapipe compiles
    /// one atomic in a loop much sooner than four.
    pub fn count_drops(self, e: &mut Emitter, log: &WordBuffer) {
        let zero = 0.into_id(e);
        let [count, bytes] = [self.dropped, self.dropped_bytes].map(|variable| {
            let value = e.load(variable);
            e.store(variable, zero);
            value
        });
        let has_dropped = e.compare(Op::INotEqual, count, 0);
        e.if_then(has_dropped, |e| {
            let [offset, amount] =
                [layout::DROPPED_COUNT.into_id(e), count].map(|first| e.local_holding(first));
            e.do_while(LoopControl::DONT_UNROLL, |e| {
                let (next, added) = (add_to(e, offset, WORD_BYTES), e.load(amount));
                let own = e.binary(Op::ISub, next, WORD_BYTES);
                let in_trailer = e.binary(Op::IAdd, log.capacity, own);
                let word = log.word(e, in_trailer, 0);
                let before = log.atomic_update(e, Op::AtomicIAdd, word, added);
                let after = e.binary(Op::IAdd, before, added);
                let carries = e.compare(Op::ULessThan, after, before);
                let (carry, starts_bytes) =
                    (e.select(carries, 1, 0), e.compare(Op::IEqual, next, layout::DROPPED_BYTES));
                let next_amount = e.select(starts_bytes, bytes, carry);
                e.store(amount, next_amount);
                e.compare(Op::INotEqual, next, layout::DROPPED_COUNT + COUNTING_ITERATIONS * WORD_BYTES)
            });
        });
    }

    /// One iteration of the loop, which goes from the last slot to the first, so that each id follows its
    /// arguments. Gives whether any slot is left.
    fn write_a_word(
        self,
        e: &mut Emitter,
        log: &WordBuffer,
        walk: &LoopState,
        (start, last_word): (Id, Option<Id>),
        [filled, last]: [&[Id]; 2],
    ) -> Id {
        let slot = add_to(e, walk.slots, u32::MAX);
        let (is_filled, is_last) = (has_bit(e, filled, slot), has_bit(e, last, slot));
        let (end, own_bytes) = (e.load(walk.bytes), e.select(is_filled, WORD_BYTES, 0));
        let within = e.binary(Op::ISub, end, own_bytes);
        e.store(walk.bytes, within);

        // The records that fit come before those that do not.
        let (fits_so_far, fitted_before) = (log::fits(e, log, start, end), e.load(walk.fits));
        let fits = e.select(is_last, fits_so_far, fitted_before);
        e.store(walk.fits, fits);
        let lost_bytes = e.select(fits, 0, own_bytes);
        add_to(e, self.dropped_bytes, lost_bytes);
        let lost_words = e.binary(Op::UDiv, lost_bytes, WORD_BYTES);
        let lost_records = e.select(is_last, lost_words, 0);
        add_to(e, self.dropped, lost_records);

        let must_write = e.binary(Op::LogicalAnd, is_filled, fits);
        e.if_then(must_write, |e| {
            let (word, offset) = (self.slots.load(e, slot), e.binary(Op::IAdd, start, within));
            let word = last_word.map_or(word, |last_word| e.select(is_last, last_word, word));
            let target = log.word(e, offset, 0);
            log.publish(e, target, word);
        });
        e.compare(Op::INotEqual, slot, 0)
    }
}

/// The local variables of the loop.
struct LoopState {
    /// How many are left, and the bytes of those that are filled.
    slots: Id,
    bytes: Id,
    /// Whether the record at hand ends within the log.
    fits: Id,
}

impl LoopState {
    fn new(e: &mut Emitter, slots: Id, bytes: Id) -> Self {
        let no = e.declare().const_bool(false);
        let [slots, bytes, fits] = [slots, bytes, no].map(|first| e.local_holding(first));
        Self { slots, bytes, fits }
    }
}

/// Gives the sum.
fn add_to(e: &mut Emitter, variable: Id, amount: impl IntoId) -> Id {
    let before = e.load(variable);
    let after = e.binary(Op::IAdd, before, amount);
    e.store(variable, after);
    after
}
