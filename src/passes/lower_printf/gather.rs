//! Gathers the records of a stretch of code in private slots, and writes them all with one loop.
//!
//! lavapipe inlines every helper, and makes eight branches of each store to memory where it has no
//! scatter instruction. A store to a slot at a constant index costs it next to nothing.

use super::log::Log;
use super::protocol;
use crate::buffer::layout::WORD_BYTES;
use crate::format::Scalar;
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::{Shader, variables};
use crate::spirv::{Id, LoopControl, Op, StorageClass, view};

pub const SLOTS: u32 = 256;
const MASK_WORDS: usize = (SLOTS / u32::BITS) as usize;

/// A bit for each slot.
type Mask = [u32; MASK_WORDS];

fn set_bit(mask: &mut Mask, slot: u32) {
    mask[(slot / u32::BITS) as usize] |= 1 << (slot % u32::BITS);
}

/// The private variables.
#[derive(Clone, Copy)]
pub struct Slots {
    array: Id,
    /// A mask of those that have been filled since the last flush.
    filled: [Id; MASK_WORDS],
    /// What has been dropped and is yet to be counted in the log.
    dropped: Id,
    dropped_bytes: Id,
}

/// The records of one stretch. Each has slots of its own, in the order in which they may be made.
#[derive(Clone, Copy, Default)]
pub struct Batch {
    slots: u32,
    last_slots: Mask,
}

impl Batch {
    /// The first slot of another record, if it has room.
    pub fn add(&mut self, words: u32) -> Option<u32> {
        let first = Some(self.slots).filter(|first| first + words <= SLOTS)?;
        self.slots += words;
        set_bit(&mut self.last_slots, self.slots - 1);
        Some(first)
    }

    pub fn is_empty(self) -> bool {
        self.slots == 0
    }

    /// For the function that [`Slots::flush`] is the body of.
    pub fn arguments(self, e: &mut Emitter) -> Vec<Id> {
        [self.slots].into_iter().chain(self.last_slots).map(|word| word.into_id(e)).collect()
    }
}

pub const FLUSH_PARAMETERS: usize = 1 + MASK_WORDS;

impl Slots {
    pub fn declare(shader: &mut Shader) -> Self {
        let (element, length) =
            (shader.declare().scalar_type(Scalar::U32), shader.declare().const_u32(SLOTS));
        let (ty, zero) =
            (shader.declare().ty(view::TypeArray { element, length }), shader.declare().const_u32(0));
        Self {
            array: variables::add_undefined_private(shader, "printf_slots", ty),
            filled: [(); MASK_WORDS].map(|()| variables::add_private(shader, "printf_filled_slots", zero)),
            dropped: variables::add_private(shader, "printf_dropped", zero),
            dropped_bytes: variables::add_private(shader, "printf_dropped_bytes", zero),
        }
    }

    pub fn fill(self, e: &mut Emitter, first: u32, words: &[Id]) {
        let mut own = Mask::default();
        for (&word, slot) in words.iter().zip(first..) {
            let pointer = self.slot(e, slot);
            e.store(pointer, word);
            set_bit(&mut own, slot);
        }
        for (variable, bits) in self.filled.into_iter().zip(own).filter(|(_, bits)| *bits != 0) {
            let before = e.load(variable);
            let after = e.binary(Op::BitwiseOr, before, bits);
            e.store(variable, after);
        }
    }

    fn slot(self, e: &mut Emitter, index: impl IntoId) -> Id {
        let (word, index) = (e.declare().scalar_type(Scalar::U32), index.into_id(e));
        let ty = e.declare().pointer_type(StorageClass::Private, word);
        e.value(ty, view::AccessChain { base: self.array, element: None, indices: &[index] })
    }

    /// Appends the records that have been made, or drops them, if the invocation `is_chosen`.
    pub fn flush(self, e: &mut Emitter, log: &Log, is_chosen: Id, parameters: &[Id]) {
        let zero = 0.into_id(e);
        let filled = self.filled.map(|variable| e.load(variable));
        self.filled.iter().for_each(|&variable| e.store(variable, zero));
        let words = filled.iter().fold(zero, |sum, &bits| {
            let count = e.unary(Op::BitCount, Scalar::U32, 1, bits);
            e.binary(Op::IAdd, sum, count)
        });
        let (bytes, has_any) = (e.binary(Op::IMul, words, WORD_BYTES), e.compare(Op::INotEqual, words, 0));
        let may_print = e.binary(Op::LogicalAnd, is_chosen, log.exists);
        let must_print = e.binary(Op::LogicalAnd, may_print, has_any);
        e.if_then(must_print, |e| {
            let start = protocol::reserve(e, log, bytes);
            let walk = Walk::new(e, parameters[0], bytes);
            e.do_while(LoopControl::DONT_UNROLL, |e| {
                self.write_a_word(e, log, &walk, start, [&filled, &parameters[1..]])
            });
        });
    }

    /// Adds what the flushes have dropped to the log's counters.
    pub fn count_drops(self, e: &mut Emitter, log: &Log) {
        let zero = 0.into_id(e);
        let [count, bytes] = [self.dropped, self.dropped_bytes].map(|variable| {
            let value = e.load(variable);
            e.store(variable, zero);
            value
        });
        let has_dropped = e.compare(Op::INotEqual, count, 0);
        e.if_then(has_dropped, |e| protocol::count_drops(e, log, count, bytes));
    }

    /// One round of the loop, which goes from the last slot to the first, so that each id follows its
    /// arguments. Gives whether any slot is left.
    fn write_a_word(
        self,
        e: &mut Emitter,
        log: &Log,
        walk: &Walk,
        start: Id,
        [filled, last]: [&[Id]; 2],
    ) -> Id {
        let slot = add_to(e, walk.slots, u32::MAX);
        let (is_filled, is_last) = (has_bit(e, filled, slot), has_bit(e, last, slot));
        let (end, own_bytes) = (e.load(walk.bytes), e.select(is_filled, WORD_BYTES, 0));
        let within = e.binary(Op::ISub, end, own_bytes);
        e.store(walk.bytes, within);

        // The records that fit come before those that do not.
        let (fits_so_far, fitted_before) = (protocol::fits(e, log, start, end), e.load(walk.fits));
        let fits = e.select(is_last, fits_so_far, fitted_before);
        e.store(walk.fits, fits);
        let lost_bytes = e.select(fits, 0, own_bytes);
        add_to(e, self.dropped_bytes, lost_bytes);
        let lost_words = e.binary(Op::UDiv, lost_bytes, WORD_BYTES);
        let lost_records = e.select(is_last, lost_words, 0);
        add_to(e, self.dropped, lost_records);

        let must_write = e.binary(Op::LogicalAnd, is_filled, fits);
        e.if_then(must_write, |e| {
            let (source, offset) = (self.slot(e, slot), e.binary(Op::IAdd, start, within));
            let (word, target) = (e.load(source), log.word(e, offset, 0));
            log.publish(e, target, word);
        });
        e.compare(Op::INotEqual, slot, 0)
    }
}

/// The local variables of the loop.
struct Walk {
    /// How many are left, and the bytes of those that are filled.
    slots: Id,
    bytes: Id,
    /// Whether the record at hand ends within the log.
    fits: Id,
}

impl Walk {
    fn new(e: &mut Emitter, slots: Id, bytes: Id) -> Self {
        let no = e.declare().const_bool(false);
        let [slots, bytes, fits] = [slots, bytes, no].map(|first| {
            let variable = e.local_variable(e.types().of(first));
            e.store(variable, first);
            variable
        });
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

fn has_bit(e: &mut Emitter, mask: &[Id], index: Id) -> Id {
    let word = mask.iter().zip(0..).skip(1).fold(mask[0], |lower, (&word, number)| {
        let is_lower = e.compare(Op::ULessThan, index, number * u32::BITS);
        e.select(is_lower, lower, word)
    });
    let place = e.binary(Op::UMod, index, u32::BITS);
    let shifted = e.binary(Op::ShiftRightLogical, word, place);
    let bit = e.binary(Op::BitwiseAnd, shifted, 1);
    e.compare(Op::INotEqual, bit, 0)
}
