//! Turns the checks' tests into sites, and emits the code that reports one.
//!
//! A report counts, and adds a record only if its invocation is the lowest so far. So a site that
//! fires a million times costs a counter.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Reporting;
use super::ledger::Ledger;
use super::saying::Saying;
use super::scene::Scene;
use super::uses::Gate;
use super::values::{and, booleans, count_of, through};
use crate::buffer::layout::WORD_BYTES;
use crate::format::{Scalar, Tag};
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::{Shader, variables};
use crate::passes::Settings;
use crate::passes::invocation::Invocation;
use crate::passes::lower_printf::log::Log;
use crate::passes::lower_printf::{pack, protocol};
use crate::sanitize::catalog::{Site, Spot};
use crate::sanitize::{Check, layout};
use crate::spirv::{Id, Op};
use crate::{Diagnostic, Result};

/// Emits a costlier test, for when a fault is suspected.
pub type Confirm = Rc<dyn Fn(&mut Emitter) -> Id>;

#[derive(Clone)]
pub struct Fault {
    check: Check,
    spot: Spot,
    /// A boolean, or one for each component of the result.
    is_suspected: Id,
    confirm: Option<Confirm>,
    saying: Saying,
    /// The value that it spoils, and the later one that is suspected whenever that is.
    own_value: Id,
    heir: Option<Id>,
    /// For each component of the value, whether it comes to use. None if all may.
    is_used: Option<Id>,
    copies: u32,
}

impl Fault {
    /// Of the instruction at hand.
    pub fn new(e: &Emitter, scene: &Scene, check: Check, is_suspected: Id, saying: Saying) -> Self {
        Self {
            check,
            spot: scene.spot(e),
            is_suspected,
            confirm: None,
            saying,
            own_value: Id::NONE,
            heir: None,
            is_used: None,
            copies: scene.copies,
        }
    }

    pub fn confirmed_by(self, confirm: Confirm) -> Self {
        Self { confirm: Some(confirm), ..self }
    }

    /// As a suspect, it needs no test if its `heir` has one. It takes on those that have `own_value` as theirs.
    pub fn passed_on(self, own_value: Id, heir: Option<Id>) -> Self {
        Self { own_value, heir, ..self }
    }
}

pub struct Reporter<'a> {
    ledger: &'a Ledger,
    settings: &'a Settings,
    invocation: Invocation,
    reporting: Reporting,
    sites: Vec<Site>,
    /// By the last choice that they wait for.
    waiting: FxHashMap<Id, Vec<(Fault, Gate)>>,
    /// The private words of the suspects' bits.
    suspects: Vec<Id>,
    /// By their heir: the suspects that have no test yet, each with the one that it would have.
    untested: FxHashMap<Id, Vec<(u32, Id)>>,
    /// The helper for each number of words of values.
    helpers: FxHashMap<usize, Id>,
    left_out: Vec<Diagnostic>,
}

impl<'a> Reporter<'a> {
    pub fn new(
        shader: &mut Shader,
        ledger: &'a Ledger,
        settings: &'a Settings,
        reporting: Reporting,
    ) -> Result<Self> {
        Ok(Self {
            ledger,
            settings,
            invocation: Invocation::declare(shader, true)?,
            reporting,
            sites: Vec::new(),
            waiting: FxHashMap::default(),
            suspects: Vec::new(),
            untested: FxHashMap::default(),
            helpers: FxHashMap::default(),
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

    /// Warns, once a module, of something that a check cannot judge.
    pub fn leave_out(&mut self, e: &Emitter, scene: &Scene, what: &str) {
        if self.left_out.iter().all(|told| told.message != what) {
            self.left_out.push(Diagnostic::new(what).at(scene.spot(e).location));
        }
    }

    pub fn helpers(&self) -> impl Iterator<Item = Id> {
        self.helpers.values().copied()
    }

    pub fn finish(self) -> (Vec<Site>, Vec<Diagnostic>) {
        (self.sites, self.left_out)
    }

    fn emit(&mut self, e: &mut Emitter, fault: Fault, gate: Option<&Gate>) {
        let Fault { check, spot, is_suspected, confirm, saying, own_value, heir, is_used, copies } = fault;
        let own_number = self.sites.len() as u32;
        self.sites.push(Site { check, spot, wording: saying.wording, copies });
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
            return match heir.filter(|_| gate.is_none()) {
                Some(heir) => self.untested.entry(heir).or_default().append(&mut suspects),
                None => self.mark_suspects(
                    e,
                    &Vec::from_iter(suspects.iter().map(|(site, _)| *site)),
                    is_suspected,
                ),
            };
        }
        let site = self.settings.sanitize.first_site + own_number;
        e.if_then(is_suspected, |e| {
            let mut arguments = vec![confirm(e), site.into_id(e)];
            saying.values.iter().for_each(|&value| pack::pack_value(e, value, &mut arguments));
            let helper = self.helper(e.shader, arguments.len() - 2);
            e.call(helper, &arguments);
        });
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

    /// For an invocation that is about to end.
    pub fn leave_suspects(&self, e: &mut Emitter) {
        self.leave_words(e, 0..self.suspects.len());
    }

    /// Moves these words of the suspects' bits to the ledger.
    fn leave_words(&self, e: &mut Emitter, indices: Range<usize>) {
        let (variables, none) = (&self.suspects[indices.clone()], 0.into_id(e));
        let words: Vec<Id> = variables.iter().map(|&variable| e.load(variable)).collect();
        variables.iter().for_each(|&variable| e.store(variable, none));
        let Some(union) = words.iter().copied().reduce(|a, b| e.binary(Op::BitwiseOr, a, b)) else { return };
        let (ledger, has_any) = (self.ledger.open(e), e.compare(Op::INotEqual, union, 0));
        let must_leave = e.binary(Op::LogicalAnd, has_any, ledger.exists);
        e.if_then(must_leave, |e| {
            for (word, index) in words.into_iter().zip(indices) {
                let index = self.settings.sanitize.first_site / u32::BITS + index as u32;
                let pointer = ledger.word(e, layout::SUSPECTS, index * WORD_BYTES);
                ledger.atomic_update(e, Op::AtomicOr, pointer, word);
            }
        });
    }

    /// It takes whether to report, the site, and the words of the values.
    fn helper(&mut self, shader: &mut Shader, words: usize) -> Id {
        if let Some(&helper) = self.helpers.get(&words) {
            return helper;
        }
        let mut parameters = vec![shader.declare().scalar_type(Scalar::U32); words + 2];
        parameters[0] = shader.declare().scalar_type(Scalar::Bool);
        let helper =
            shader.add_function(&format!("report_{words}_words"), None, &parameters, |e, parameters| {
                let ledger = self.ledger.open(e);
                let must_report = e.binary(Op::LogicalAnd, parameters[0], ledger.exists);
                e.if_then(must_report, |e| self.report(e, &ledger, parameters[1], &parameters[2..]));
                None
            });
        self.helpers.insert(words, helper);
        helper
    }

    fn report(&self, e: &mut Emitter, ledger: &Log, site: Id, values: &[Id]) {
        let row_offset = e.binary(Op::IMul, site, layout::SITE_BYTES);
        let row = e.binary(Op::IAdd, row_offset, layout::SITES);
        protocol::add_to_counter(e, ledger, row, layout::COUNT, 1);

        let (order, pointer) = (self.order(e), ledger.word(e, row, layout::RANK));
        let rank = e.binary(Op::ISub, u32::MAX, order);
        let best = ledger.atomic_update(e, Op::AtomicUMax, pointer, rank);
        let is_lowest = e.compare(Op::UGreaterThan, rank, best);
        e.if_then(is_lowest, |e| {
            let tag = self.invocation.tag_words(e, Tag::Staged { aborts: false });
            let length = (1 + tag.len() + values.len()) as u32;
            let head = e.binary(Op::BitwiseOr, site, length << layout::LENGTH_SHIFT);
            let counter = ledger.word(e, layout::RESERVED, 0);
            let start = ledger.atomic_update(e, Op::AtomicIAdd, counter, length * WORD_BYTES);
            let fits = e.compare(Op::ULessThanEqual, start, layout::RECORD_ROOM - length * WORD_BYTES);
            e.if_then(fits, |e| {
                for (&word, index) in [head].iter().chain(&tag).chain(values).zip(0..) {
                    let pointer = ledger.word(e, start, layout::RECORDS + index * WORD_BYTES);
                    ledger.store(e, pointer, word);
                }
            });
        });
    }

    /// A number below `u32::MAX` that is lower for a lower invocation.
    fn order(&self, e: &mut Emitter) -> Id {
        if let linear @ Tag::Linear { .. } = self.settings.abort_tag {
            return self.invocation.tag_words(e, linear)[0];
        }
        // The grid is not known. Its first row has half of the numbers, and the rest are fields.
        let id = self.invocation.tag_words(e, Tag::Xyz);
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
