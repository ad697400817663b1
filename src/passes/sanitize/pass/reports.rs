//! The helpers that report a site's faults to the report buffer.
//!
//! A report counts, and adds a record only if its invocation is the lowest so far. So a site that
//! fires a million times costs a counter.

use rustc_hash::FxHashMap;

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
use crate::spirv::{Id, Op};

pub struct ReportHelpers<'a> {
    report_buffer: &'a ReportBuffer,
    settings: &'a Settings,
    invocation: Invocation,
    /// The helper for each number of words of values.
    helpers: FxHashMap<usize, Id>,
}

impl<'a> ReportHelpers<'a> {
    pub fn new(shader: &mut Shader, report_buffer: &'a ReportBuffer, settings: &'a Settings) -> Result<Self> {
        Ok(Self {
            report_buffer,
            settings,
            invocation: Invocation::declare(shader, true)?,
            helpers: FxHashMap::default(),
        })
    }

    pub fn helpers(&self) -> impl Iterator<Item = Id> {
        self.helpers.values().copied()
    }

    pub fn call(&mut self, e: &mut Emitter, site: u32, count: Id, words: &[Id]) {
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
                let (report_buffer, has_any) =
                    (self.report_buffer.open(e), e.compare(Op::INotEqual, count, 0));
                let must_report = e.binary(Op::LogicalAnd, has_any, report_buffer.exists);
                let must_report = lower_command::and_is_chosen(e, self.settings, must_report);
                e.if_then(must_report, |e| self.report(e, &report_buffer, site, count, values));
                None
            });
        self.helpers.insert(words, helper);
        helper
    }

    fn report(&self, e: &mut Emitter, report_buffer: &WordBuffer, site: Id, count: Id, values: &[Id]) {
        let row_offset = e.binary(Op::IMul, site, layout::SITE_BYTES);
        let row = e.binary(Op::IAdd, row_offset, layout::SITES);
        channel::add_to_counter(e, report_buffer, row, layout::COUNT, count);

        let is_lowest = match self.settings.channel.ring() {
            Some(_) => self.is_lowest_of_first_command(e, report_buffer, site, row),
            None => self.is_lowest(e, report_buffer, row, layout::RANK),
        };
        e.if_then(is_lowest, |e| {
            let tag = self.invocation.tag_words(e, self.settings, Tag::Staged { aborts: false });
            let length = (1 + tag.len() + values.len()) as u32;
            let head = e.binary(Op::BitwiseOr, site, length << layout::LENGTH_SHIFT);
            let counter = report_buffer.word(e, layout::RESERVED, 0);
            let start = report_buffer.atomic_update(e, Op::AtomicIAdd, counter, length * WORD_BYTES);
            let fits = e.compare(Op::ULessThanEqual, start, layout::RECORD_ROOM - length * WORD_BYTES);
            e.if_then(fits, |e| {
                for (&word, index) in [head].iter().chain(&tag).chain(values).zip(0..) {
                    let pointer = report_buffer.word(e, start, layout::RECORDS + index * WORD_BYTES);
                    report_buffer.store(e, pointer, word);
                }
            });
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
