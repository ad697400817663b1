//! What an invocation keeps of the bad values that it has made, until one of them matters.
//!
//! The first birth at a site takes the next bit for its shadows, and each birth leaves its values in the site's
//! entry. A sink only notes bits. A flush then reports the entries of those bits, once in an invocation.
//!
//! A store with a variable index takes a CPU driver long to compile, so for such a driver a site makes none.

use super::reports::ReportHelpers;
use super::values::{and, count_up};
use crate::buffer::layout::WORD_BYTES;
use crate::format::Scalar;
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::variables::PrivateWords;
use crate::ir::{Shader, variables};
use crate::passes::sanitize::catalog::Site;
use crate::passes::sanitize::layout::{self, ORIGIN_COUNT};
use crate::spirv::{Id, LoopControl, Op};

/// Of the entries that stand at a fixed place, which a CPU driver compiles far sooner.
const MOST_FIXED_SLOTS: u32 = 1 << 14;
const LAST_BIT: u32 = 1 << (ORIGIN_COUNT - 1);

/// Fixed entries start at multiples of it, so that their places have fewer digits.
const ENTRY_ALIGNMENT: u32 = 4;

/// An entry's slots, from its first.
const HEAD: u32 = 0;
/// The site that it stands for, which is another's if it came from another invocation.
const ORIGIN: u32 = 1;
const VALUES: u32 = 2;

pub struct Origins {
    slots: PrivateWords,
    /// The entries that have a fixed place lie between the first alignment and this. Then each bit has one.
    fixed_end: u32,
    fixed_taken: u32,
    entry_slots: u32,
    has_entries_by_bit: bool,
    /// Where each bit's fixed entry starts, in alignments. It is 0 for a bit that has none.
    places: NumberByBit,
    /// The first sink that each bit has reached.
    sinks: NumberByBit,
    /// The bits that have reached a sink.
    reached: ReportQueue,
    /// Those that have gone to other invocations. None unless values cross lanes.
    passed_on: Option<ReportQueue>,
    /// A private variable with the bits that sites have taken, from the lowest up.
    taken: Id,
    /// Another, with the bits of the NaNs that came in with the data.
    incoming: Id,
}

/// Two private variables: the bits that are to be reported, and those of them that have been.
#[derive(Clone, Copy)]
struct ReportQueue {
    all: Id,
    reported: Id,
}

/// A number for each bit of a word, each of which is set once. A private variable holds one binary digit of them all.
struct NumberByBit(Vec<Id>);

impl NumberByBit {
    /// For numbers below `count`.
    fn declare(shader: &mut Shader, name: &str, count: u32) -> Self {
        let zero = shader.declare().const_u32(0);
        Self(
            (0..count.next_power_of_two().ilog2())
                .map(|_| variables::add_private(shader, name, zero))
                .collect(),
        )
    }

    fn set(&self, e: &mut Emitter, bits: Id, number: Id) {
        for (&variable, digit) in self.0.iter().zip(0..) {
            match e.shader.constants().bits(number) {
                Some(known) if known >> digit & 1 == 0 => {}
                Some(_) => add_bits(e, variable, bits),
                None => {
                    let own_digit = e.binary(Op::BitwiseAnd, number, 1 << digit);
                    let is_one = e.compare(Op::INotEqual, own_digit, 0);
                    let own = e.select(is_one, bits, 0);
                    add_bits(e, variable, own);
                }
            }
        }
    }

    fn get(&self, e: &mut Emitter, bit: Id) -> Id {
        let mut number = 0.into_id(e);
        for (&variable, digit) in self.0.iter().zip(0..) {
            let is_zero = lacks(e, variable, bit);
            let own = e.select(is_zero, 0, 1 << digit);
            number = e.binary(Op::BitwiseOr, number, own);
        }
        number
    }
}

/// How a birth counts.
#[derive(Clone, Copy)]
pub struct Birth<'a> {
    pub site: u32,
    pub origin: Option<Id>,
    pub is_incoming: bool,
    /// Whether it is a finding if it matters, so that it may have the last bit, which names no site.
    pub may_share: bool,
    pub values: &'a [Id],
}

impl Origins {
    /// `sites` are all that may give birth, and there are at most `sinks`.
    pub fn declare(
        shader: &mut Shader,
        sites: &[&Site],
        sinks: u32,
        has_fixed_entries: bool,
        crosses_lanes: bool,
    ) -> Self {
        let sizes = sites.iter().map(|site| VALUES + site.words());
        let (wanted, entry_slots) = (
            sizes.clone().map(|size| size.next_multiple_of(ENTRY_ALIGNMENT)).sum::<u32>(),
            sizes.max().unwrap_or(VALUES),
        );
        let fixed = if has_fixed_entries { wanted.min(MOST_FIXED_SLOTS) } else { 0 };
        let by_bit = if fixed < wanted { ORIGIN_COUNT.min(sites.len() as u32) * entry_slots } else { 0 };
        let (zero, fixed_end) = (shader.declare().const_u32(0), ENTRY_ALIGNMENT + fixed);
        let mut word = |name: &str| variables::add_private(shader, name, zero);
        let mut queue =
            |name: &str| ReportQueue { all: word(name), reported: word(&format!("{name}_reported")) };
        Self {
            reached: queue("sanitize_reached"),
            passed_on: crosses_lanes.then(|| queue("sanitize_passed_on")),
            taken: word("sanitize_taken"),
            incoming: word("sanitize_incoming"),
            slots: PrivateWords::add(shader, "sanitize_origins", fixed_end + by_bit),
            places: NumberByBit::declare(shader, "sanitize_places", fixed_end / ENTRY_ALIGNMENT),
            sinks: NumberByBit::declare(shader, "sanitize_sinks", sinks),
            fixed_end,
            fixed_taken: ENTRY_ALIGNMENT,
            entry_slots,
            has_entries_by_bit: by_bit > 0,
        }
    }

    /// Emits a site's code, and gives its bit. An entry that has reached a sink keeps its values. Once all the bits
    /// are taken, a new site has no entry, and shares the last.
    pub fn add(&mut self, e: &mut Emitter, is_born: Id, birth: Birth) -> Id {
        let zero = 0.into_id(e);
        let own_bit = variables::add_private(e.shader, "sanitize_origin", zero);
        let (known, taken) = (e.load(own_bit), e.load(self.taken));
        let (is_new, next) = (e.compare(Op::IEqual, known, 0), e.binary(Op::IAdd, taken, 1));
        let bit = e.select(is_new, next, known);
        let (has_entry, is_open) = (
            e.compare(if birth.may_share { Op::ULessThanEqual } else { Op::ULessThan }, bit, LAST_BIT),
            lacks(e, self.reached.all, bit),
        );
        let may_keep = and(e, has_entry, is_open);
        let must_keep = and(e, is_born, may_keep);
        let (kept_bit, own) = (e.select(must_keep, bit, 0), e.select(must_keep, bit, known));
        e.store(own_bit, own);
        add_bits(e, self.taken, kept_bit);
        if birth.is_incoming {
            add_bits(e, self.incoming, kept_bit);
        }
        self.keep(e, must_keep, kept_bit, birth);
        e.select(has_entry, bit, if birth.may_share { LAST_BIT } else { 0 })
    }

    /// It has no branch, which would take as long to compile as the rest. `bit` is zero unless it `must_keep`.
    fn keep(&mut self, e: &mut Emitter, must_keep: Id, bit: Id, Birth { site, origin, values, .. }: Birth) {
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
        let head = (site | (values.len() as u32) << layout::LENGTH_SHIFT).into_id(e);
        store(e, HEAD, head);
        if self.passed_on.is_some() {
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
    fn entry(&self, e: &mut Emitter, bit: Id) -> Id {
        let place = self.places.get(e, bit);
        let fixed = e.binary(Op::IMul, place, ENTRY_ALIGNMENT);
        if !self.has_entries_by_bit {
            return fixed;
        }
        let (is_fixed, by_bit) = (e.compare(Op::INotEqual, place, 0), self.entry_by_bit(e, bit));
        e.select(is_fixed, fixed, by_bit)
    }

    /// Notes that the origins in `word` have reached a sink. Incoming NaNs count only if they are in `of_nans`.
    pub fn reach(&self, e: &mut Emitter, sink: Id, word: Id, of_nans: Option<Id>) {
        let own = less(e, word, self.incoming);
        let own = of_nans.map_or(own, |of_nans| e.binary(Op::BitwiseOr, own, of_nans));
        let new = less(e, own, self.reached.all);
        add_bits(e, self.reached.all, new);
        self.sinks.set(e, new, sink);
    }

    /// For a word that goes to other invocations: whether it has an origin, and the site of its first.
    pub fn pass_on(&self, e: &mut Emitter, word: Id) -> (Id, Id) {
        let own = less(e, word, self.incoming);
        let taken = e.load(self.taken);
        let own = e.binary(Op::BitwiseAnd, own, taken);
        let has_origin = e.compare(Op::INotEqual, own, 0);
        let find_site = |e: &mut Emitter| {
            let bit = lowest_bit(e, own);
            add_bits(e, self.passed_on.expect("values cross lanes").all, bit);
            let first = self.entry(e, bit);
            let slot = e.binary(Op::IAdd, first, ORIGIN);
            self.slots.load(e, slot)
        };
        (has_origin, e.if_else(has_origin, find_site, |e| 0.into_id(e)))
    }

    /// Emits the reports that are due. If it `may_loop`, that is all of them, and otherwise one.
    pub fn flush(&self, e: &mut Emitter, reports: &ReportHelpers, may_loop: bool) {
        let has_any = self.has_any_due(e);
        e.if_then(has_any, |e| {
            if !may_loop {
                return self.report_one(e, reports, false);
            }
            e.do_while(LoopControl::DONT_UNROLL, |e| {
                self.report_one(e, reports, true);
                self.has_any_due(e)
            });
            // SwiftShader spoils what the loop stored for a lane that left it before the others.
            for ReportQueue { all, reported } in self.queues() {
                let bits = e.load(all);
                e.store(reported, bits);
            }
        });
    }

    fn queues(&self) -> impl Iterator<Item = ReportQueue> {
        [self.reached].into_iter().chain(self.passed_on)
    }

    fn due(&self, e: &mut Emitter, queue: ReportQueue) -> Id {
        let (bits, taken) = (e.load(queue.all), e.load(self.taken));
        let unreported = less(e, bits, queue.reported);
        // A wild index into a shadow gives any bits.
        e.binary(Op::BitwiseAnd, unreported, taken)
    }

    fn has_any_due(&self, e: &mut Emitter) -> Id {
        let of_each = Vec::from_iter(self.queues().map(|queue| self.due(e, queue)));
        let of_any =
            of_each.into_iter().reduce(|a, b| e.binary(Op::BitwiseOr, a, b)).expect("it has a queue");
        e.compare(Op::INotEqual, of_any, 0)
    }

    /// Gives the next bit to report, and what to add to its site: one that was passed on is reported as the next.
    fn take_due(&self, e: &mut Emitter) -> (Id, Id) {
        let reached = self.due(e, self.reached);
        let bit = lowest_bit(e, reached);
        add_bits(e, self.reached.reported, bit);
        let Some(queue) = self.passed_on else { return (bit, 0.into_id(e)) };
        let (passed_on, has_reached) = (self.due(e, queue), e.compare(Op::INotEqual, reached, 0));
        let otherwise = e.select(has_reached, 0, passed_on);
        let other_bit = lowest_bit(e, otherwise);
        add_bits(e, queue.reported, other_bit);
        (e.binary(Op::BitwiseOr, bit, other_bit), e.select(has_reached, 0, 1))
    }

    /// Its first value has its sink and the number of its bit.
    fn report_one(&self, e: &mut Emitter, reports: &ReportHelpers, may_loop: bool) {
        let (bit, to_next) = self.take_due(e);
        let (first, number) = (self.entry(e, bit), number_of(e, bit));
        let head = self.slots.load(e, first);
        let own_site = e.binary(Op::BitwiseAnd, head, (1 << layout::LENGTH_SHIFT) - 1);
        let (site, count) = (
            e.binary(Op::IAdd, own_site, to_next),
            e.binary(Op::ShiftRightLogical, head, layout::LENGTH_SHIFT),
        );
        let (sink, placed_number) =
            (self.sinks.get(e, bit), e.binary(Op::ShiftLeftLogical, number, layout::ORIGIN_SHIFT));
        let (opening, once, length) =
            (e.binary(Op::BitwiseOr, sink, placed_number), 1.into_id(e), e.binary(Op::IAdd, count, 1));
        reports.report(e, site, once, length, |e, report_buffer, start| {
            let write = |e: &mut Emitter, index: Id| {
                let before_values = e.binary(Op::IAdd, first, VALUES - 1);
                let slot = e.binary(Op::IAdd, before_values, index);
                let (value, is_opening) = (self.slots.load(e, slot), e.compare(Op::IEqual, index, 0));
                let (word, offset) =
                    (e.select(is_opening, opening, value), e.binary(Op::IMul, index, WORD_BYTES));
                let place = e.binary(Op::IAdd, start, offset);
                let pointer = report_buffer.word(e, place, 0);
                report_buffer.store(e, pointer, word);
            };
            if may_loop {
                return count_up(e, 0, length, 1, write);
            }
            for index in 0..=self.entry_slots - VALUES {
                let is_its_own = e.compare(Op::ULessThan, index, length);
                let index = e.select(is_its_own, index, 0);
                write(e, index);
            }
        });
    }
}

fn lacks(e: &mut Emitter, variable: Id, bit: Id) -> Id {
    let bits = e.load(variable);
    let own = e.binary(Op::BitwiseAnd, bits, bit);
    e.compare(Op::IEqual, own, 0)
}

fn add_bits(e: &mut Emitter, variable: Id, more: Id) {
    let bits = e.load(variable);
    let both = e.binary(Op::BitwiseOr, bits, more);
    e.store(variable, both);
}

/// `bits`, less those that a variable has.
fn less(e: &mut Emitter, bits: Id, variable: Id) -> Id {
    let others = e.load(variable);
    let mask = e.unary(Op::Not, Scalar::U32, 1, others);
    e.binary(Op::BitwiseAnd, bits, mask)
}

fn lowest_bit(e: &mut Emitter, bits: Id) -> Id {
    let negated = e.binary(Op::ISub, 0, bits);
    e.binary(Op::BitwiseAnd, bits, negated)
}

fn number_of(e: &mut Emitter, bit: Id) -> Id {
    let (below, is_none) = (e.binary(Op::ISub, bit, 1), e.compare(Op::IEqual, bit, 0));
    let count = e.unary(Op::BitCount, Scalar::U32, 1, below);
    e.select(is_none, 0, count)
}
