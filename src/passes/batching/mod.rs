//! Batches the records of a flush region in private slots, for one loop to write them all.
//!
//! lavapipe inlines every helper, and makes eight branches of each store to memory where it has no
//! scatter instruction. A store to a slot at a constant index costs it next to nothing.

pub mod callees;
pub mod flush_regions;
pub mod hazards;
pub mod records;

use std::ops::Range;

use crate::ir::emit::{Emitter, IntoId};
use crate::ir::variables::PrivateWords;
use crate::ir::{Shader, variables};
use crate::spirv::{Id, Op};

pub const SLOTS: u32 = 256;
const MASK_WORDS: usize = (SLOTS / u32::BITS) as usize;

/// A bit for each slot.
type Mask = [u32; MASK_WORDS];

fn set_bit(mask: &mut Mask, slot: u32) {
    mask[(slot / u32::BITS) as usize] |= 1 << (slot % u32::BITS);
}

fn is_set(mask: &Mask, slot: u32) -> bool {
    mask[(slot / u32::BITS) as usize] & 1 << (slot % u32::BITS) != 0
}

/// The private variables.
#[derive(Clone, Copy)]
pub struct Slots {
    array: PrivateWords,
    /// A mask of those that have been filled since the last flush.
    filled: [Id; MASK_WORDS],
}

/// The records of one flush region. Those of one invocation have slots of their own, in the order in which it
/// makes them.
#[derive(Clone, Copy, Default)]
pub struct Batch {
    pub slots: u32,
    last_slots: Mask,
}

impl Batch {
    /// The first slot of another record, from `free` on, if it has room. It shares those of one as long.
    fn add(&mut self, free: u32, words: u32) -> Option<u32> {
        let mut first = free;
        for last in (free..self.slots).filter(|&slot| is_set(&self.last_slots, slot)) {
            if last + 1 - first == words {
                return Some(first);
            }
            first = last + 1;
        }
        let first = Some(self.slots).filter(|first| first + words <= SLOTS)?;
        self.slots += words;
        set_bit(&mut self.last_slots, self.slots - 1);
        Some(first)
    }

    /// For a flush: how many slots it has, and the mask of those that end a record.
    pub fn arguments(self, e: &mut Emitter) -> Vec<Id> {
        [self.slots].into_iter().chain(self.last_slots).map(|word| word.into_id(e)).collect()
    }
}

pub const FLUSH_PARAMETERS: usize = 1 + MASK_WORDS;

impl Slots {
    pub fn declare(shader: &mut Shader, owner: &str) -> Self {
        let array = PrivateWords::add(shader, &format!("{owner}_slots"), SLOTS);
        let zero = shader.declare().const_u32(0);
        Self {
            array,
            filled: [(); MASK_WORDS]
                .map(|()| variables::add_private(shader, &format!("{owner}_filled_slots"), zero)),
        }
    }

    /// For a record that has these `slots`. Those past its `words` are left for the flush to fill in.
    pub fn fill(self, e: &mut Emitter, slots: Range<u32>, words: &[Id]) {
        for (&word, slot) in words.iter().zip(slots.clone()) {
            self.array.store(e, slot, word);
        }
        let mut own = Mask::default();
        slots.for_each(|slot| set_bit(&mut own, slot));
        for (variable, bits) in self.filled.into_iter().zip(own).filter(|(_, bits)| *bits != 0) {
            let before = e.load(variable);
            let after = e.binary(Op::BitwiseOr, before, bits);
            e.store(variable, after);
        }
    }

    pub fn load(self, e: &mut Emitter, index: Id) -> Id {
        self.array.load(e, index)
    }

    /// The words of the mask of those that are filled. After this none is.
    pub fn take_filled(self, e: &mut Emitter) -> [Id; MASK_WORDS] {
        let (filled, zero) = (self.filled.map(|variable| e.load(variable)), 0.into_id(e));
        self.filled.iter().for_each(|&variable| e.store(variable, zero));
        filled
    }
}

pub fn has_bit(e: &mut Emitter, mask: &[Id], index: Id) -> Id {
    let word = mask.iter().zip(0..).skip(1).fold(mask[0], |lower, (&word, number)| {
        let is_lower = e.compare(Op::ULessThan, index, number * u32::BITS);
        e.select(is_lower, lower, word)
    });
    let place = e.binary(Op::UMod, index, u32::BITS);
    let shifted = e.binary(Op::ShiftRightLogical, word, place);
    let bit = e.binary(Op::BitwiseAnd, shifted, 1);
    e.compare(Op::INotEqual, bit, 0)
}
