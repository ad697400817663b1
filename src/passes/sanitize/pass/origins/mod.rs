//! What an invocation keeps of the bad values that it has made, until one of them matters.
//!
//! The first birth at a site takes the next bit for its shadows, and each birth leaves its values in the site's
//! entry. A sink only notes bits. A flush then reports the entries of those bits, once in an invocation.

mod bits;
mod entry_array;
mod entry_variables;

use super::reports::ReportHelpers;
use super::values::{and, count_up};
use crate::buffer::layout::WORD_BYTES;
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::{Shader, variables};
use crate::passes::sanitize::catalog::Site;
use crate::passes::sanitize::layout::{self, ORIGIN_COUNT};
use crate::quirks::Quirks;
use crate::spirv::{Id, LoopControl, Op};
use bits::{NumberByBit, add_bits, lacks, less, lowest_bit, number_of};
use entry_array::EntryArray;
use entry_variables::EntryVariables;

const LAST_BIT: u32 = 1 << (ORIGIN_COUNT - 1);

/// Each flush selects among all variables. At about so many flushes, that takes as long to compile as an array.
const MOST_FLUSHES_OF_VARIABLES: u32 = 64;

pub struct Origins {
    entries: Entries,
    /// Of the values of any one site.
    most_words: u32,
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

enum Entries {
    Array(EntryArray),
    Variables(EntryVariables),
}

/// The value words of an entry, as a flush reads them. The first has the number 1.
enum Values<'a> {
    InArray { array: &'a EntryArray, first_slot: Id },
    Selected(Vec<Id>),
}

impl Values<'_> {
    fn get(&self, e: &mut Emitter, number: Id) -> Id {
        match self {
            Self::InArray { array, first_slot } => array.value(e, *first_slot, number),
            Self::Selected(words) => entry_variables::value(e, words, number),
        }
    }

    /// One that takes no code to get.
    fn at_hand(&self, number: u32) -> Option<Id> {
        let Self::Selected(words) = self else { return None };
        words.get(number.checked_sub(1)? as usize).copied()
    }
}

/// What the code that follows bad values will hold.
pub struct Demand<'a> {
    /// All that may give birth.
    pub sites: &'a [&'a Site],
    /// These two are upper bounds. Flushes are counted once calls are inlined.
    pub sinks: u32,
    pub flushes: u32,
    pub crosses_lanes: bool,
}

/// Two private variables: the bits that are to be reported, and those of them that have been.
#[derive(Clone, Copy)]
struct ReportQueue {
    all: Id,
    reported: Id,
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

impl Birth<'_> {
    /// The first word of its entry.
    fn head(&self) -> u32 {
        self.site | (self.values.len() as u32) << layout::LENGTH_SHIFT
    }
}

impl Origins {
    pub fn declare(shader: &mut Shader, demand: Demand, quirks: Quirks) -> Self {
        let Demand { sites, sinks, flushes, crosses_lanes } = demand;
        // `pass_on` reads an entry during the sweep, before all sites are known.
        let suits_variables = !crosses_lanes && flushes <= MOST_FLUSHES_OF_VARIABLES;
        let entries = if quirks.compiles_arrays_slowly && suits_variables {
            Entries::Variables(EntryVariables::default())
        } else {
            Entries::Array(EntryArray::declare(shader, sites, quirks.compiles_reports_slowly, crosses_lanes))
        };
        let zero = shader.declare().const_u32(0);
        let mut word = |name: &str| variables::add_private(shader, name, zero);
        let mut queue =
            |name: &str| ReportQueue { all: word(name), reported: word(&format!("{name}_reported")) };
        Self {
            reached: queue("sanitize_reached"),
            passed_on: crosses_lanes.then(|| queue("sanitize_passed_on")),
            taken: word("sanitize_taken"),
            incoming: word("sanitize_incoming"),
            sinks: NumberByBit::declare(shader, "sanitize_sinks", sinks),
            entries,
            most_words: sites.iter().map(|site| site.words()).max().unwrap_or(0),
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
        match &mut self.entries {
            Entries::Array(array) => array.keep(e, must_keep, kept_bit, birth),
            Entries::Variables(variables) => variables.keep(e, must_keep, own_bit, birth),
        }
        e.select(has_entry, bit, if birth.may_share { LAST_BIT } else { 0 })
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
        let (Entries::Array(array), Some(passed_on)) = (&self.entries, self.passed_on) else {
            unreachable!("values cross lanes");
        };
        let own = less(e, word, self.incoming);
        let taken = e.load(self.taken);
        let own = e.binary(Op::BitwiseAnd, own, taken);
        let has_origin = e.compare(Op::INotEqual, own, 0);
        let find_site = |e: &mut Emitter| {
            let bit = lowest_bit(e, own);
            add_bits(e, passed_on.all, bit);
            let first = array.entry(e, bit);
            array.origin(e, first)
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

    /// Its head and its values.
    fn entry(&self, e: &mut Emitter, bit: Id) -> (Id, Values<'_>) {
        match &self.entries {
            Entries::Array(array) => {
                let first_slot = array.entry(e, bit);
                (array.head(e, first_slot), Values::InArray { array, first_slot })
            }
            Entries::Variables(variables) => {
                let (head, words) = variables.select(e, bit, self.most_words);
                (head, Values::Selected(words))
            }
        }
    }

    /// Its first value has its sink and the number of its bit.
    fn report_one(&self, e: &mut Emitter, reports: &ReportHelpers, may_loop: bool) {
        let (bit, to_next) = self.take_due(e);
        let ((head, values), number) = (self.entry(e, bit), number_of(e, bit));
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
            let write = |e: &mut Emitter, index: Id, at_hand: Option<Id>| {
                let value = at_hand.unwrap_or_else(|| values.get(e, index));
                let is_opening = e.compare(Op::IEqual, index, 0);
                let (word, offset) =
                    (e.select(is_opening, opening, value), e.binary(Op::IMul, index, WORD_BYTES));
                let place = e.binary(Op::IAdd, start, offset);
                let pointer = report_buffer.word(e, place, 0);
                report_buffer.store(e, pointer, word);
            };
            if may_loop {
                return count_up(e, 0, length, 1, |e, index| write(e, index, None));
            }
            for index in 0..=self.most_words {
                let is_its_own = e.compare(Op::ULessThan, index, length);
                let own_index = e.select(is_its_own, index, 0);
                write(e, own_index, values.at_hand(index));
            }
        });
    }
}
