//! The helpers that report a site's faults to the report buffer.
//!
//! A report counts, and adds a record only if its invocation is the lowest so far. So a site that
//! fires a million times costs a counter.

use rustc_hash::FxHashMap;

use super::deferred::{DeferredReport, DeferredReports, Room};
use super::report_buffer::ReportBuffer;
use crate::Result;
use crate::buffer::layout::WORD_BYTES;
use crate::buffer::ring::layout::{MIXER, SILENT_COMMAND, UNKNOWN_COMMAND};
use crate::format::{Scalar, Tag};
use crate::ir::Shader;
use crate::ir::emit::{Emitter, IntoId};
use crate::passes::Settings;
use crate::passes::channel::{self, WordBuffer, lower_command};
use crate::passes::invocation::Invocation;
use crate::passes::sanitize::layout;
use crate::passes::sanitize::spread::MARK_BITS;
use crate::spirv::{Id, Op};

pub struct ReportHelpers<'a> {
    report_buffer: &'a ReportBuffer,
    settings: &'a Settings,
    invocation: Invocation,
    /// The helper for each number of words of values.
    helpers: FxHashMap<usize, Id>,
    deferred: Option<DeferredReports>,
    /// The function of each site that defers its report.
    deferring: Vec<Id>,
    flush: Option<Id>,
}

impl<'a> ReportHelpers<'a> {
    pub fn new(shader: &mut Shader, report_buffer: &'a ReportBuffer, settings: &'a Settings) -> Result<Self> {
        Ok(Self {
            report_buffer,
            settings,
            invocation: Invocation::declare(shader, true)?,
            helpers: FxHashMap::default(),
            deferred: None,
            deferring: Vec::new(),
            flush: None,
        })
    }

    /// From now on, reports wait in `room` for a [flush](Self::flush).
    pub fn defer(&mut self, shader: &mut Shader, room: Room) {
        self.deferred = Some(DeferredReports::declare(shader, room));
    }

    pub fn helpers(&self) -> impl Iterator<Item = Id> {
        self.helpers.values().chain(&self.deferring).chain(&self.flush).copied()
    }

    pub fn call(&mut self, e: &mut Emitter, site: u32, count: Id, words: &[Id]) {
        if let Some(deferred) = self.deferred.as_mut().filter(|own| own.has_room_for(words.len())) {
            let parameters = vec![e.declare().scalar_type(Scalar::U32); words.len() + 1];
            let defer = e.shader.add_function("defer_report", None, &parameters, |e, parameters| {
                deferred.add(e, site, parameters[0], &parameters[1..]);
                None
            });
            self.deferring.push(defer);
            e.call(defer, &[&[count], words].concat());
            return;
        }
        let (helper, site) = (self.helper(e.shader, words.len()), site.into_id(e));
        e.call(helper, &[&[count, site], words].concat());
    }

    /// It takes how many faults to count, which may be none, the site, and the words of the values.
    fn helper(&mut self, shader: &mut Shader, words: usize) -> Id {
        if let Some(&helper) = self.helpers.get(&words) {
            return helper;
        }
        let parameters = vec![shader.declare().scalar_type(Scalar::U32); words + 2];
        let helper =
            shader.add_function(&format!("report_{words}_words"), None, &parameters, |e, parameters| {
                let (count, site, values) = (parameters[0], parameters[1], &parameters[2..]);
                let value_words = (values.len() as u32).into_id(e);
                self.report(e, site, count, value_words, |e, report_buffer, start| {
                    for (&word, index) in values.iter().zip(0..) {
                        let pointer = report_buffer.word(e, start, index * WORD_BYTES);
                        report_buffer.store(e, pointer, word);
                    }
                });
                None
            });
        self.helpers.insert(words, helper);
        helper
    }

    /// Writes the reports that have been deferred.
    pub fn flush(&mut self, e: &mut Emitter) {
        let Some(deferred) = &self.deferred else { return };
        let write = |e: &mut Emitter, one: &DeferredReport| {
            self.report(e, one.site, one.count, one.value_words, |e, report_buffer, start| {
                one.for_each_value_word(e, |e, index, word| {
                    let offset = e.binary(Op::IMul, index, WORD_BYTES);
                    let place = e.binary(Op::IAdd, start, offset);
                    let pointer = report_buffer.word(e, place, 0);
                    report_buffer.store(e, pointer, word);
                });
            });
        };
        let flush = self.flush.unwrap_or_else(|| {
            e.shader.add_function("flush_reports", None, &[], |e, _| {
                deferred.flush(e, write);
                None
            })
        });
        e.call(*self.flush.insert(flush), &[]);
    }

    /// `write_values` is given the offset at which they start.
    pub fn report(
        &self,
        e: &mut Emitter,
        site: Id,
        count: Id,
        value_words: Id,
        write_values: impl FnOnce(&mut Emitter, &WordBuffer, Id),
    ) {
        let (report_buffer, has_any) = (&self.report_buffer.open(e), e.compare(Op::INotEqual, count, 0));
        let must_report = e.binary(Op::LogicalAnd, has_any, report_buffer.exists);
        let must_report = lower_command::and_is_chosen(e, self.settings, must_report);
        e.if_then(must_report, |e| {
            let row_offset = e.binary(Op::IMul, site, layout::SITE_BYTES);
            let row = e.binary(Op::IAdd, row_offset, layout::SITES);
            channel::add_to_counter(e, report_buffer, row, layout::COUNT, count);
            self.mark(e, site);
            let is_lowest = match self.settings.channel.ring() {
                Some(_) => self.is_lowest_of_first_command(e, report_buffer, site, row),
                None => self.is_lowest(e, report_buffer, row, layout::RANK),
            };
            e.if_then(is_lowest, |e| self.add_record(e, report_buffer, site, value_words, write_values));
        });
    }

    fn mark(&self, e: &mut Emitter, site: Id) {
        let Some(marks) = &self.report_buffer.marks else { return };
        marks.at_own_pixel(e, self.settings, |e, buffer, start| {
            let number = e.binary(Op::UMod, site, MARK_BITS);
            let (word, shift) =
                (e.binary(Op::UDiv, number, u32::BITS), e.binary(Op::UMod, number, u32::BITS));
            let (within, bit) =
                (e.binary(Op::IMul, word, WORD_BYTES), e.binary(Op::ShiftLeftLogical, 1, shift));
            let offset = e.binary(Op::IAdd, start, within);
            let pointer = buffer.word(e, offset, 0);
            buffer.atomic_update(e, Op::AtomicOr, pointer, bit);
        });
    }

    fn add_record(
        &self,
        e: &mut Emitter,
        report_buffer: &WordBuffer,
        site: Id,
        value_words: Id,
        write_values: impl FnOnce(&mut Emitter, &WordBuffer, Id),
    ) {
        let tag = self.invocation.tag_words(e, self.settings, Tag::Staged { aborts: false });
        let words_before = 1 + tag.len() as u32;
        let length = e.binary(Op::IAdd, value_words, words_before);
        let placed_length = e.binary(Op::ShiftLeftLogical, length, layout::LENGTH_SHIFT);
        let (head, bytes) =
            (e.binary(Op::BitwiseOr, site, placed_length), e.binary(Op::IMul, length, WORD_BYTES));
        let counter = report_buffer.word(e, layout::RESERVED, 0);
        let start = report_buffer.atomic_update(e, Op::AtomicIAdd, counter, bytes);
        let last_start = e.binary(Op::ISub, layout::RECORD_ROOM, bytes);
        let fits = e.compare(Op::ULessThanEqual, start, last_start);
        e.if_then(fits, |e| {
            for (&word, index) in [head].iter().chain(&tag).zip(0..) {
                let pointer = report_buffer.word(e, start, layout::RECORDS + index * WORD_BYTES);
                report_buffer.store(e, pointer, word);
            }
            let values = e.binary(Op::IAdd, start, layout::RECORDS + words_before * WORD_BYTES);
            write_values(e, report_buffer, values);
        });
    }

    /// Raises the rank at `base + offset`, and says whether this invocation is the lowest that has done so.
    fn is_lowest(&self, e: &mut Emitter, report_buffer: &WordBuffer, base: Id, offset: u32) -> Id {
        let (order, pointer) = (self.order(e), report_buffer.word(e, base, offset));
        let rank = e.binary(Op::ISub, u32::MAX, order);
        let best = report_buffer.atomic_update(e, Op::AtomicUMax, pointer, rank);
        e.compare(Op::UGreaterThan, rank, best)
    }

    fn is_lowest_of_first_command(
        &self,
        e: &mut Emitter,
        report_buffer: &WordBuffer,
        site: Id,
        row: Id,
    ) -> Id {
        let word = lower_command::load(e, self.settings);
        let command = e.binary(Op::BitwiseAnd, word, !SILENT_COMMAND);
        // An earlier command ranks higher, and an unknown one lowest.
        let (is_unknown, if_known) = (
            e.compare(Op::IEqual, command, UNKNOWN_COMMAND),
            e.binary(Op::ISub, SILENT_COMMAND + 1, command),
        );
        let (rank, pointer) =
            (e.select(is_unknown, 1, if_known), report_buffer.word(e, row, layout::COMMAND_RANK));
        let best = report_buffer.atomic_update(e, Op::AtomicUMax, pointer, rank);
        let rank_the_invocation = |e: &mut Emitter| {
            let spread = e.binary(Op::IMul, site, MIXER);
            let hash = e.binary(Op::IAdd, spread, command);
            let index = e.binary(Op::BitwiseAnd, hash, layout::RANK_COUNT - 1);
            let offset = e.binary(Op::IMul, index, WORD_BYTES);
            let is_lowest = self.is_lowest(e, report_buffer, offset, layout::RANKS);
            // Another site may have that rank too, which must not cost this one its only record.
            let is_new = e.compare(Op::UGreaterThan, rank, best);
            e.binary(Op::LogicalOr, is_new, is_lowest)
        };
        let is_first = e.compare(Op::UGreaterThanEqual, rank, best);
        e.if_else(is_first, rank_the_invocation, |_| is_first)
    }

    /// A number below `u32::MAX` that is lower for a lower invocation.
    fn order(&self, e: &mut Emitter) -> Id {
        if let linear @ Tag::Linear { .. } = self.settings.abort_tag {
            return self.invocation.tag_words(e, self.settings, linear)[0];
        }
        // The grid is not known. Its first row has half of the numbers, and the rest are fields.
        let id = self.invocation.tag_words(e, self.settings, Tag::Xyz);
        let capped = |e: &mut Emitter, value: Id, most: u32| {
            let fits = e.compare(Op::ULessThan, value, most);
            e.select(fits, value, most)
        };
        let in_first_row = capped(e, id[0], (1 << 31) - 1);
        let mut fields = (1 << 31).into_id(e);
        for (axis, most, shift) in [(0, 4095, 0), (1, 4095, 12), (2, 126, 24)] {
            let field = capped(e, id[axis], most);
            let placed = e.binary(Op::ShiftLeftLogical, field, shift);
            fields = e.binary(Op::BitwiseOr, fields, placed);
        }
        let row = e.binary(Op::BitwiseOr, id[1], id[2]);
        let is_in_first_row = e.compare(Op::IEqual, row, 0);
        e.select(is_in_first_row, in_first_row, fields)
    }
}
