//! Bounds for buffer references, from the report buffer's list of the buffers that a run or a program has made.
//!
//! An access must lie in the buffer that its reference points into, which is the last that is listed
//! at or before it.

use super::events::footprint::Measure;
use super::message_builder::MessageBuilder;
use super::places::Reach;
use super::report_buffer::ReportBuffer;
use super::reporter::{Fault, Reporter};
use super::scene::Scene;
use super::values::{and, not, or};
use crate::buffer::layout::WORD_BYTES;
use crate::format::Scalar;
use crate::ir::emit::{Emitter, IntoId};
use crate::passes::Settings;
use crate::passes::channel::WordBuffer;
use crate::passes::sanitize::{Check, layout};
use crate::spirv::{Id, LoopControl, Op};

pub struct References<'a> {
    report_buffer: &'a ReportBuffer,
    /// The helper that gives an address's buffer, once it is needed.
    search: Option<Id>,
    may_loop: bool,
}

/// Where a pointer lies among the buffers.
#[derive(Clone, Copy)]
pub struct Located {
    /// Its buffer's place in the list.
    pub buffer: Id,
    pub offset: Id,
    /// Whether the offset is all of the distance from the buffer's start.
    is_near: Id,
    size: Id,
    is_null: Id,
    /// Inside a program: whether its buffers are not known.
    is_unlisted: Option<Id>,
}

/// The low word, then the high one.
pub fn address_of(e: &mut Emitter, pointer: Id) -> [Id; 2] {
    let pair = e.unary(Op::Bitcast, Scalar::U32, 2, pointer);
    [0, 1].map(|half| e.extract(pair, half))
}

/// A word of a buffer's row in the list.
fn listed(e: &mut Emitter, report_buffer: &WordBuffer, buffer: Id, word: u32) -> Id {
    let row = e.binary(Op::IMul, buffer, layout::BUFFER_BYTES);
    let pointer = report_buffer.word(e, row, layout::BUFFERS + word * WORD_BYTES);
    report_buffer.load(e, pointer)
}

impl<'a> References<'a> {
    pub fn new(report_buffer: &'a ReportBuffer, settings: &Settings) -> Self {
        Self { report_buffer, search: None, may_loop: settings.quirks.loop_budget.is_none() }
    }

    /// `pointer` was made from the reference `root`.
    pub fn locate(&mut self, e: &mut Emitter, root: Id, pointer: Id) -> Located {
        let (search, report_buffer) = (self.search(e), self.report_buffer.open(e));
        let (base, [low, high]) = (address_of(e, root), address_of(e, pointer));
        let (first, count) = self.rows(e, &report_buffer);
        let buffer = e.call(search, &[base[0], base[1], first, count]);
        let [start_low, start_high, size, lead] =
            [0, 1, 2, 3].map(|word| listed(e, &report_buffer, buffer, word));

        let borrows = e.compare(Op::ULessThan, low, start_low);
        let borrow = e.select(borrows, 1, 0);
        let expected_high = e.binary(Op::IAdd, start_high, borrow);
        let base_bits = e.binary(Op::BitwiseOr, base[0], base[1]);
        let with_lead = e.binary(Op::ISub, low, start_low);
        Located {
            buffer,
            offset: e.binary(Op::ISub, with_lead, lead),
            is_near: e.compare(Op::IEqual, high, expected_high),
            size,
            is_null: e.compare(Op::IEqual, base_bits, 0),
            is_unlisted: self.report_buffer.buffer_count.is_none().then(|| e.compare(Op::IEqual, count, 0)),
        }
    }

    /// The list's first row, and its length. A program's list changes as it makes buffers.
    fn rows(&self, e: &mut Emitter, report_buffer: &WordBuffer) -> (Id, Id) {
        if let Some(count) = self.report_buffer.buffer_count {
            return (0.into_id(e), count);
        }
        let pointer = report_buffer.word(e, layout::LISTED, 0);
        let both = report_buffer.load(e, pointer);
        let first = e.binary(Op::ShiftRightLogical, both, layout::LIST_LENGTH_BITS);
        (first, e.binary(Op::BitwiseAnd, both, (1 << layout::LIST_LENGTH_BITS) - 1))
    }

    /// A binary search. It takes the two words of an address, and the list's rows.
    fn search(&mut self, e: &mut Emitter) -> Id {
        let word = e.declare().scalar_type(Scalar::U32);
        let body = |e: &mut Emitter, parameters: &[Id]| {
            let search = Search {
                report_buffer: self.report_buffer.open(e),
                address: [parameters[0], parameters[1]],
                first: parameters[2],
                count: parameters[3],
            };
            let found = match self.report_buffer.buffer_count {
                Some(_) => search.unrolled(e, layout::MOST_BUFFERS.ilog2()),
                None if self.may_loop => search.in_a_loop(e),
                None => search.unrolled(e, layout::LIST_LENGTH_BITS),
            };
            Some(e.binary(Op::IAdd, search.first, found))
        };
        let search = self
            .search
            .unwrap_or_else(|| e.shader.add_function("find_buffer", Some(Scalar::U32), &[word; 4], body));
        *self.search.insert(search)
    }
}

struct Search {
    report_buffer: WordBuffer,
    address: [Id; 2],
    first: Id,
    count: Id,
}

impl Search {
    /// Where the list's length is a constant, the driver drops the steps that it is too short for.
    fn unrolled(&self, e: &mut Emitter, steps: u32) -> Id {
        let mut found = 0.into_id(e);
        for step in (0..steps).rev().map(|bit| 1 << bit) {
            let (step, is_needed) = (step.into_id(e), e.compare(Op::ULessThan, step, self.count));
            found = e.if_else(is_needed, |e| self.try_step(e, found, step), |_| found);
        }
        found
    }

    fn in_a_loop(&self, e: &mut Emitter) -> Id {
        let zero = 0.into_id(e);
        let (found, step) = (e.local_holding(zero), e.local_holding(self.count));
        e.do_while(LoopControl::DONT_UNROLL, |e| {
            let (so_far, last_step) = (e.load(found), e.load(step));
            let rounded_up = e.binary(Op::IAdd, last_step, 1);
            let half = e.binary(Op::ShiftRightLogical, rounded_up, 1);
            let better = self.try_step(e, so_far, half);
            e.store(found, better);
            e.store(step, half);
            e.compare(Op::UGreaterThan, half, 1)
        });
        e.load(found)
    }

    /// Moves on by `step` rows, if that one too starts in time.
    fn try_step(&self, e: &mut Emitter, found: Id, step: Id) -> Id {
        let candidate = e.binary(Op::IAdd, found, step);
        let is_listed = e.compare(Op::ULessThan, candidate, self.count);
        let readable = e.select(is_listed, candidate, found);
        let row = e.binary(Op::IAdd, self.first, readable);
        let start = [0, 1].map(|word| listed(e, &self.report_buffer, row, word));
        let starts_in_time = is_at_most(e, start, self.address);
        e.select(starts_in_time, readable, found)
    }
}

fn is_at_most(e: &mut Emitter, [low, high]: [Id; 2], [other_low, other_high]: [Id; 2]) -> Id {
    let (is_below, is_level) =
        (e.compare(Op::ULessThan, high, other_high), e.compare(Op::IEqual, high, other_high));
    let is_not_later = e.compare(Op::ULessThanEqual, low, other_low);
    let is_level_and_not_later = and(e, is_level, is_not_later);
    or(e, is_below, is_level_and_not_later)
}

impl Located {
    /// Reports an access that leaves its buffer, and gives whether it stays inside.
    pub fn report(
        self,
        e: &mut Emitter,
        scene: &Scene,
        reporter: &mut Reporter,
        reach: &Reach,
        verb: &str,
        spoils: Id,
    ) -> Id {
        let footprint = Measure::in_bytes(e.shader, None).footprint(
            &reach.place.steps,
            e.types().pointee_of(reach.pointer),
            None,
        );
        let bytes = footprint.and_then(|footprint| Some(footprint.runs.last()?.end)).unwrap_or(1);
        let room = e.binary(Op::ISub, self.size, self.offset);
        let (starts_inside, has_room) =
            (e.compare(Op::ULessThan, self.offset, self.size), e.compare(Op::UGreaterThanEqual, room, bytes));
        let fits = and(e, starts_inside, has_room);
        let is_inside = and(e, self.is_near, fits);
        let is_inside = self.is_unlisted.map_or(is_inside, |is_unlisted| {
            let is_not_null = not(e, self.is_null);
            let is_trusted = and(e, is_unlisted, is_not_null);
            or(e, is_inside, is_trusted)
        });

        let subject = MessageBuilder::default()
            .name(e.shader, &scene.name(e.shader, reach.pointer))
            .text(&format!(" is {verb}"));
        let through_null = subject.clone().text(" through a null reference");
        let fault = Fault::new(e, scene, Check::Bounds, self.is_null, through_null);
        reporter.raise(e, scene, fault, spoils);

        let is_excused = or(e, is_inside, self.is_null);
        let is_astray = not(e, is_excused);
        let (is_past_the_end, is_far) = (and(e, is_astray, self.is_near), not(e, self.is_near));
        let offset = e.unary(Op::Bitcast, Scalar::I32, 1, self.offset);
        let past_the_end =
            subject.clone().text(" at byte ").value(e.shader, offset).text(", but its buffer has ");
        let past_the_end = past_the_end.counted(e.shader, self.size, "byte");
        let fault = Fault::new(e, scene, Check::Bounds, is_past_the_end, past_the_end);
        reporter.raise(e, scene, fault, spoils);

        let (is_elsewhere, elsewhere) =
            (and(e, is_astray, is_far), subject.text(" outside the buffer that its reference is for"));
        let fault = Fault::new(e, scene, Check::Bounds, is_elsewhere, elsewhere);
        reporter.raise(e, scene, fault, spoils);
        is_inside
    }
}
