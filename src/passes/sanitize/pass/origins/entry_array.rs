//! The entries of an invocation in one private array, where a flush finds each by its index.
//!
//! A store with a variable index takes a CPU driver long to compile, so for such a driver entries have fixed places,
//! as far as there is room.

use super::Birth;
use super::bits::{NumberByBit, number_of};
use crate::ir::Shader;
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::variables::PrivateWords;
use crate::passes::sanitize::catalog::Site;
use crate::passes::sanitize::layout::ORIGIN_COUNT;
use crate::spirv::{Id, Op};

/// Of the entries that stand at a fixed place, which a CPU driver compiles far sooner.
const MOST_FIXED_SLOTS: u32 = 1 << 14;

/// Fixed entries start at multiples of it, so that their places have fewer digits.
const ENTRY_ALIGNMENT: u32 = 4;

/// An entry's slots, from its first.
const HEAD: u32 = 0;
/// The site that it stands for, which is another's if it came from another invocation.
const ORIGIN: u32 = 1;
const VALUES: u32 = 2;

pub struct EntryArray {
    slots: PrivateWords,
    /// The entries that have a fixed place lie between the first alignment and this. Then each bit has one.
    fixed_end: u32,
    fixed_taken: u32,
    entry_slots: u32,
    has_entries_by_bit: bool,
    /// Where each bit's fixed entry starts, in alignments. It is 0 for a bit that has none.
    places: NumberByBit,
    /// Whether an entry may come from another invocation.
    has_origins: bool,
}

impl EntryArray {
    pub fn declare(shader: &mut Shader, sites: &[&Site], has_fixed_entries: bool, has_origins: bool) -> Self {
        let sizes = sites.iter().map(|site| VALUES + site.words());
        let (wanted, entry_slots) = (
            sizes.clone().map(|size| size.next_multiple_of(ENTRY_ALIGNMENT)).sum::<u32>(),
            sizes.max().unwrap_or(VALUES),
        );
        let fixed = if has_fixed_entries { wanted.min(MOST_FIXED_SLOTS) } else { 0 };
        let by_bit = if fixed < wanted { ORIGIN_COUNT.min(sites.len() as u32) * entry_slots } else { 0 };
        let fixed_end = ENTRY_ALIGNMENT + fixed;
        Self {
            slots: PrivateWords::add(shader, "sanitize_origins", fixed_end + by_bit),
            places: NumberByBit::declare(shader, "sanitize_places", fixed_end / ENTRY_ALIGNMENT),
            fixed_end,
            fixed_taken: ENTRY_ALIGNMENT,
            entry_slots,
            has_entries_by_bit: by_bit > 0,
            has_origins,
        }
    }

    /// It has no branch, which would take as long to compile as the rest. `bit` is zero unless it `must_keep`.
    pub fn keep(&mut self, e: &mut Emitter, must_keep: Id, bit: Id, birth: Birth) {
        let Birth { site, origin, values, .. } = birth;
        let size = (VALUES + values.len() as u32).next_multiple_of(ENTRY_ALIGNMENT);
        let fixed = (self.fixed_taken + size <= self.fixed_end).then_some(self.fixed_taken);
        let first = match fixed {
            Some(first) => {
                self.fixed_taken += size;
                let place = (first / ENTRY_ALIGNMENT).into_id(e);
                self.places.set(e, bit, place);
                first.into_id(e)
            }
            None => self.entry_by_bit(e, bit),
        };
        let store = |e: &mut Emitter, offset: u32, word: Id| {
            let slot = match fixed {
                Some(first) => (first + offset).into_id(e),
                None => e.binary(Op::IAdd, first, offset),
            };
            let earlier = self.slots.load(e, slot);
            let kept = e.select(must_keep, word, earlier);
            self.slots.store(e, slot, kept);
        };
        let head = birth.head().into_id(e);
        store(e, HEAD, head);
        if self.has_origins {
            let origin = origin.unwrap_or_else(|| site.into_id(e));
            store(e, ORIGIN, origin);
        }
        values.iter().zip(VALUES..).for_each(|(&word, offset)| store(e, offset, word));
    }

    fn entry_by_bit(&self, e: &mut Emitter, bit: Id) -> Id {
        let number = number_of(e, bit);
        let before = e.binary(Op::IMul, number, self.entry_slots);
        e.binary(Op::IAdd, before, self.fixed_end)
    }

    /// Its first slot. Lanes that are not active may come here with no bit, and still get one.
    pub fn entry(&self, e: &mut Emitter, bit: Id) -> Id {
        let place = self.places.get(e, bit);
        let fixed = e.binary(Op::IMul, place, ENTRY_ALIGNMENT);
        if !self.has_entries_by_bit {
            return fixed;
        }
        let (is_fixed, by_bit) = (e.compare(Op::INotEqual, place, 0), self.entry_by_bit(e, bit));
        e.select(is_fixed, fixed, by_bit)
    }

    /// These three are for the entry that starts at the slot `first`.
    pub fn head(&self, e: &mut Emitter, first: Id) -> Id {
        self.slots.load(e, first)
    }

    pub fn origin(&self, e: &mut Emitter, first: Id) -> Id {
        let slot = e.binary(Op::IAdd, first, ORIGIN);
        self.slots.load(e, slot)
    }

    /// Its first value word has the `number` 1.
    pub fn value(&self, e: &mut Emitter, first: Id, number: Id) -> Id {
        let before_values = e.binary(Op::IAdd, first, VALUES - 1);
        let slot = e.binary(Op::IAdd, before_values, number);
        self.slots.load(e, slot)
    }
}
