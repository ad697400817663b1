//! Turns the checks' tests into sites. Each reports at once, at its loop's end, at a flush, or only as a suspect.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Reporting;
use super::deferred::Room;
use super::held::Held;
use super::message_builder::MessageBuilder;
use super::report_buffer::ReportBuffer;
use super::reports::ReportHelpers;
use super::scene::Scene;
use super::uses::Gate;
use super::values::{and, booleans, count_of, through};
use crate::Result;
use crate::buffer::layout::WORD_BYTES;
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::{Shader, variables};
use crate::passes::Settings;
use crate::passes::channel::pack;
use crate::passes::sanitize::catalog::{Advice, Site, Spot};
use crate::passes::sanitize::{Check, Unchecked, layout};
use crate::spirv::{Id, Op};

/// Emits a costlier test, for when a fault is suspected.
pub type Confirm = Rc<dyn Fn(&mut Emitter) -> Id>;

#[derive(Clone)]
pub struct Fault {
    check: Check,
    spot: Spot,
    /// A boolean, or one for each component of the result.
    is_suspected: Id,
    confirm: Option<Confirm>,
    description: MessageBuilder,
    /// The value that it spoils, and the later one that is suspected whenever that is.
    own_value: Id,
    consumer: Option<Id>,
    /// For each component of the value, whether it comes to use. None if all may.
    is_used: Option<Id>,
    copies: u32,
    caller: Option<Id>,
    advice: Advice,
}

impl Fault {
    /// Of the instruction at hand.
    pub fn new(
        e: &mut Emitter,
        scene: &Scene,
        check: Check,
        is_suspected: Id,
        description: MessageBuilder,
    ) -> Self {
        Self {
            check,
            spot: scene.spot(e),
            is_suspected,
            confirm: None,
            description,
            own_value: Id::NONE,
            consumer: None,
            is_used: None,
            copies: scene.copies,
            caller: scene.caller(e),
            advice: Advice::default(),
        }
    }

    pub fn with_note(self, note: Option<&'static str>) -> Self {
        Self { advice: Advice { note, ..self.advice }, ..self }
    }

    pub fn confirmed_by(self, confirm: Confirm) -> Self {
        Self { confirm: Some(confirm), ..self }
    }

    /// As a suspect, it needs no test if its `consumer` has one. It takes on those that have `own_value` as theirs.
    pub fn passed_on(self, own_value: Id, consumer: Option<Id>) -> Self {
        Self { own_value, consumer, ..self }
    }
}

pub struct Reporter<'a> {
    report_buffer: &'a ReportBuffer,
    settings: &'a Settings,
    reports: ReportHelpers<'a>,
    reporting: Reporting,
    sites: Vec<Site>,
    /// By the last choice that they wait for.
    waiting: FxHashMap<Id, Vec<(Fault, Gate)>>,
    /// The private words of the suspects' bits.
    suspects: Vec<Id>,
    /// By their consumer: the suspects that have no test yet, each with the one that it would have.
    untested: FxHashMap<Id, Vec<(u32, Id)>>,
    /// The merge label of the short loop that the sweep is in.
    pub loop_end: Option<Id>,
    /// By that label.
    held: FxHashMap<Id, Vec<Held>>,
    left_out: Vec<Unchecked>,
}

impl<'a> Reporter<'a> {
    pub fn new(
        shader: &mut Shader,
        report_buffer: &'a ReportBuffer,
        settings: &'a Settings,
        reporting: Reporting,
        deferred_room: Option<Room>,
    ) -> Result<Self> {
        Ok(Self {
            report_buffer,
            settings,
            reports: ReportHelpers::new(shader, report_buffer, settings, deferred_room)?,
            reporting,
            sites: Vec::new(),
            waiting: FxHashMap::default(),
            suspects: Vec::new(),
            untested: FxHashMap::default(),
            loop_end: None,
            held: FxHashMap::default(),
            left_out: Vec::new(),
        })
    }

    /// Reports a fault that spoils `value`: now, or where that value is chosen.
    pub fn raise(&mut self, e: &mut Emitter, scene: &Scene, mut fault: Fault, value: Id) {
        let count = count_of(e, fault.is_suspected);
        let is_by_component = count > 1 && count == count_of(e, value);
        let used = is_by_component.then(|| scene.uses.parts_used(e.shader, value)).flatten();
        fault.is_used = used.filter(|&used| used != 0).map(|used| booleans(e, used, count));
        let Some(gates) = scene.uses.gates(value) else { return self.emit(e, fault, None) };
        for gate in gates {
            self.waiting.entry(gate.last).or_default().push((fault.clone(), gate));
        }
    }

    /// Call it after each instruction.
    pub fn after_choice(&mut self, e: &mut Emitter, result: Id) {
        for (fault, gate) in self.waiting.remove(&result).unwrap_or_default() {
            self.emit(e, fault, Some(&gate));
        }
        for (site, is_suspected) in self.untested.remove(&result).unwrap_or_default() {
            self.mark_suspects(e, &[site], is_suspected);
        }
    }

    /// Notes something that a check cannot judge, unless the user allows its findings there anyway.
    pub fn leave_out(&mut self, e: &Emitter, scene: &Scene, check: Check, what: &str) {
        let spot = scene.spot(e);
        if scene.checks.contains(check) && !spot.allowed.contains(check) {
            Unchecked::new(check, what, spot.location).add_to(&mut self.left_out);
        }
    }

    pub fn helpers(&self) -> impl Iterator<Item = Id> {
        self.reports.helpers()
    }

    pub fn finish(self) -> (Vec<Site>, Vec<Unchecked>) {
        (self.sites, self.left_out)
    }

    fn emit(&mut self, e: &mut Emitter, fault: Fault, gate: Option<&Gate>) {
        let Fault {
            check,
            spot,
            is_suspected,
            confirm,
            description,
            own_value,
            consumer,
            is_used,
            copies,
            caller,
            advice,
        } = fault;
        let own_number = self.sites.len() as u32;
        self.sites.push(Site { check, spot, template: description.template, copies, advice });
        let where_it_counts = |e: &mut Emitter, holds: Id| {
            let holds = is_used.map_or(holds, |is_used| and(e, holds, is_used));
            through(e, holds, gate)
        };
        let is_suspected = where_it_counts(e, is_suspected);
        let confirm = |e: &mut Emitter| match &confirm {
            Some(confirm) => {
                let holds = confirm(e);
                where_it_counts(e, holds)
            }
            None => is_suspected,
        };
        if let Reporting::Only { sites, confirms } = &self.reporting
            && !sites.contains(&own_number)
        {
            if *confirms {
                let is_confirmed = confirm(e);
                return self.mark_suspects(e, &[own_number], is_confirmed);
            }
            let inherited = gate.is_none().then(|| self.untested.remove(&own_value)).flatten();
            let mut suspects = inherited.unwrap_or_default();
            suspects.push((own_number, is_suspected));
            return match consumer.filter(|_| gate.is_none()) {
                Some(consumer) => self.untested.entry(consumer).or_default().append(&mut suspects),
                None => self.mark_suspects(
                    e,
                    &Vec::from_iter(suspects.iter().map(|(site, _)| *site)),
                    is_suspected,
                ),
            };
        }
        let site = self.settings.sanitize.first_site + own_number;
        let pack_values = |e: &mut Emitter| {
            let mut words = Vec::from_iter(caller);
            description.values.iter().for_each(|&value| pack::pack_value(e, value, &mut words));
            words
        };
        if let Some(loop_end) = self.loop_end {
            let (is_confirmed, words) = (confirm(e), pack_values(e));
            return self.held.entry(loop_end).or_default().push(Held::new(e, site, is_confirmed, &words));
        }
        e.if_then(is_suspected, |e| {
            let (is_confirmed, words) = (confirm(e), pack_values(e));
            let count = e.select(is_confirmed, 1, 0);
            self.reports.call(e, site, count, &words);
        });
    }

    /// Call it after the sweep of a function.
    pub fn report_at_loop_ends(&mut self, shader: &mut Shader, function: usize) -> Result<()> {
        let labels = Vec::from_iter(shader.functions[function].blocks.iter().map(|block| block.label));
        // A call splits no block, and a merge block may be the header of the next loop.
        let mut calls: FxHashMap<usize, Id> = FxHashMap::default();
        for (block, label) in labels.iter().enumerate() {
            let Some(all) = self.held.remove(label) else { continue };
            let report_all = shader.add_function("report_held", None, &[], |e, _| {
                for held in all {
                    let (count, words) = held.take(e);
                    self.reports.call(e, held.site, count, &words);
                }
                None
            });
            calls.insert(block, report_all);
        }
        shader.rewrite_function(function, |e, position, instruction| {
            if let Some(&report_all) = calls.get(&position.block).filter(|_| position.is_first) {
                e.call(report_all, &[]);
            }
            e.push(instruction);
            Ok(())
        })
    }

    fn mark_suspects(&mut self, e: &mut Emitter, sites: &[u32], is_suspected: Id) {
        for of_word in sites.chunk_by(|a, b| a / u32::BITS == b / u32::BITS) {
            let index = (of_word[0] / u32::BITS) as usize;
            while self.suspects.len() <= index {
                // Otherwise LLVM puts off every test until the exit, and keeps all their operands until then.
                self.leave_words(e, self.suspects.len().saturating_sub(1)..self.suspects.len());
                let none = 0.into_id(e);
                self.suspects.push(variables::add_private(e.shader, "sanitize_suspects", none));
            }
            let own_bits: u32 = of_word.iter().map(|site| 1 << (site % u32::BITS)).sum();
            let (bits, more) = (e.load(self.suspects[index]), e.select(is_suspected, own_bits, 0));
            let bits = e.binary(Op::BitwiseOr, bits, more);
            e.store(self.suspects[index], bits);
        }
    }

    /// Writes the reports that have been deferred.
    pub fn flush(&mut self, e: &mut Emitter) {
        self.reports.flush(e);
    }

    /// For an invocation that is about to end.
    pub fn leave_suspects(&self, e: &mut Emitter) {
        self.leave_words(e, 0..self.suspects.len());
    }

    /// Moves these words of the suspects' bits to the report buffer.
    fn leave_words(&self, e: &mut Emitter, indices: Range<usize>) {
        let (variables, none) = (&self.suspects[indices.clone()], 0.into_id(e));
        let words: Vec<Id> = variables.iter().map(|&variable| e.load(variable)).collect();
        variables.iter().for_each(|&variable| e.store(variable, none));
        let Some(union) = words.iter().copied().reduce(|a, b| e.binary(Op::BitwiseOr, a, b)) else { return };
        let (report_buffer, has_any) = (self.report_buffer.open(e), e.compare(Op::INotEqual, union, 0));
        let must_leave = e.binary(Op::LogicalAnd, has_any, report_buffer.exists);
        e.if_then(must_leave, |e| {
            for (word, index) in words.into_iter().zip(indices) {
                let index = self.settings.sanitize.first_site / u32::BITS + index as u32;
                let pointer = report_buffer.word(e, layout::SUSPECTS, index * WORD_BYTES);
                report_buffer.atomic_update(e, Op::AtomicOr, pointer, word);
            }
        });
    }
}
