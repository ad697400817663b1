//! Turns the checks' tests into sites.
//!
//! A fault that matters at once reports there, at its loop's end or at a flush. One that [makes a bad value](births)
//! reports if that reaches a sink. In a first run, either may be only a suspect.

mod births;
mod fault;

use rustc_hash::FxHashMap;

use super::Reporting;
use super::held::Held;
use super::report_buffer::ReportBuffer;
use super::reports::ReportHelpers;
use super::scene::Scene;
use super::shadows::words;
use super::suspects::{Chain, Suspects};
use super::uses::Gate;
use super::values::{and, any, booleans, count_of, test_bits, through};
use crate::Result;
use crate::ir::Shader;
use crate::ir::emit::Emitter;
use crate::passes::Settings;
use crate::passes::sanitize::catalog::{SinkSite, Site};
use crate::passes::sanitize::{Check, Unchecked};
use crate::spirv::{Id, Op};
pub use births::{Born, Taint, Tracking};
pub use fault::{Fault, LeafTest};

pub struct Reporter<'a> {
    settings: &'a Settings,
    reports: ReportHelpers<'a>,
    reporting: Reporting,
    sites: Vec<Site>,
    sinks: Vec<SinkSite>,
    suspects: Suspects<'a>,
    /// None if no bad value is followed in this run.
    tracking: Option<Tracking>,
    crosses_lanes: bool,
    /// By the last choice that they wait for.
    waiting: FxHashMap<Id, Vec<(Fault, Gate)>>,
    /// These two are for the instruction at hand.
    pub operand_shadows: Vec<Id>,
    born: Vec<Born>,
    /// The merge label of the short loop that the sweep is in.
    pub loop_end: Option<Id>,
    /// By that label.
    held: FxHashMap<Id, Vec<Held>>,
    left_out: Vec<Unchecked>,
}

impl<'a> Reporter<'a> {
    pub fn new(
        report_buffer: &'a ReportBuffer,
        settings: &'a Settings,
        reports: ReportHelpers<'a>,
        reporting: Reporting,
        tracking: Option<Tracking>,
        crosses_lanes: bool,
    ) -> Self {
        Self {
            settings,
            reports,
            reporting,
            sites: Vec::new(),
            sinks: Vec::new(),
            suspects: Suspects::new(report_buffer, settings.sanitize.first_site),
            tracking,
            crosses_lanes,
            waiting: FxHashMap::default(),
            operand_shadows: Vec::new(),
            born: Vec::new(),
            loop_end: None,
            held: FxHashMap::default(),
            left_out: Vec::new(),
        }
    }

    /// Reports a fault that matters at once. A language may work out both sides of a select, or a whole vector, where
    /// the author wrote no such thing. So one that spoils only `value` counts where that is chosen.
    pub fn raise(&mut self, e: &mut Emitter, scene: &Scene, mut fault: Fault, value: Id) {
        let count = count_of(e, fault.is_suspected);
        let is_by_component = count > 1 && count == count_of(e, value);
        let used = is_by_component.then(|| scene.uses.parts_used(e.shader, value)).flatten();
        let is_used = used.filter(|&used| used != 0).map(|used| booleans(e, used, count));
        fault.counts = is_used.into_iter().chain(self.is_unexplained(e, count)).reduce(|a, b| and(e, a, b));
        let Some(gates) = scene.uses.gates(value) else { return self.emit(e, fault, None) };
        for gate in gates {
            self.waiting.entry(gate.last).or_default().push((fault.clone(), gate));
        }
    }

    /// Whether no operand at hand [explains](words::EXPLAINS) a fault, for each of `count` components or for all.
    fn is_unexplained(&self, e: &mut Emitter, count: u32) -> Option<Id> {
        let (mut by_component, mut of_all) = (None, None);
        for &shadow in &self.operand_shadows {
            let (so_far, own) = match e.types().shape_of(shadow) {
                Some((_, own)) if own == count => (&mut by_component, shadow),
                _ => (&mut of_all, words::union(e, shadow)),
            };
            *so_far = Some(so_far.map_or(own, |earlier| e.binary(Op::BitwiseOr, earlier, own)));
        }
        let is_sound = |joined: Id| {
            let flag = words::masked(e, joined, words::EXPLAINS);
            test_bits(e, Op::IEqual, flag, 0)
        };
        Vec::from_iter(by_component.into_iter().chain(of_all).map(is_sound))
            .into_iter()
            .reduce(|a, b| and(e, a, b))
    }

    /// Call it after each instruction.
    pub fn after(&mut self, e: &mut Emitter, result: Id) {
        self.operand_shadows.clear();
        for (fault, gate) in self.waiting.remove(&result).unwrap_or_default() {
            self.emit(e, fault, Some(&gate));
        }
        self.suspects.after(e, result);
    }

    /// Notes something that a check cannot judge, unless the user allows its findings there anyway.
    pub fn leave_out(&mut self, e: &Emitter, scene: &Scene, check: Check, what: &str) {
        let spot = scene.spot(e);
        if scene.checks.contains(check) && !spot.allowed.contains(check) {
            Unchecked::new(check, what, spot.location).add_to(&mut self.left_out);
        }
    }

    /// The functions that hold a report.
    pub fn helpers(&self) -> impl Iterator<Item = Id> {
        self.reports.helpers().chain(self.tracking.iter().flat_map(Tracking::helpers))
    }

    pub fn finish(self) -> (Vec<Site>, Vec<SinkSite>, Vec<Unchecked>) {
        (self.sites, self.sinks, self.left_out)
    }

    fn is_only_a_suspect(&self, site: u32) -> bool {
        matches!(&self.reporting, Reporting::Only { sites, .. } if !sites.contains(&site))
    }

    fn suspect(&mut self, e: &mut Emitter, site: u32, fault: &Fault, gate: Option<&Gate>) {
        let confirms = matches!(self.reporting, Reporting::Only { confirms: true, .. });
        let holds =
            fault.confirm.as_ref().filter(|_| confirms).map_or(fault.is_suspected, |confirm| confirm(e));
        let holds = where_it_counts(e, fault, holds, gate);
        let chain =
            if confirms || gate.is_some() || fault.counts.is_some() { Chain::default() } else { fault.chain };
        self.suspects.add(e, site, holds, chain);
    }

    fn emit(&mut self, e: &mut Emitter, fault: Fault, gate: Option<&Gate>) {
        let number = self.sites.len() as u32;
        self.sites.push(fault.site(None));
        if self.is_only_a_suspect(number) {
            return self.suspect(e, number, &fault, gate);
        }
        let is_suspected = where_it_counts(e, &fault, fault.is_suspected, gate);
        let confirm = |e: &mut Emitter| match &fault.confirm {
            Some(confirm) => {
                let holds = confirm(e);
                where_it_counts(e, &fault, holds, gate)
            }
            None => is_suspected,
        };
        let site = self.settings.sanitize.first_site + number;
        if let Some(loop_end) = self.loop_end {
            let (is_confirmed, words) = (confirm(e), fault.pack_values(e));
            return self.held.entry(loop_end).or_default().push(Held::new(e, site, is_confirmed, &words));
        }
        e.if_then(is_suspected, |e| {
            let (is_confirmed, words) = (confirm(e), fault.pack_values(e));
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
            let all = self.held.remove(label).unwrap_or_default();
            let tracking = self.tracking.as_ref().filter(|own| own.due_at_loop_ends.contains(label));
            if all.is_empty() && tracking.is_none() {
                continue;
            }
            let report_all = shader.add_function("report_held", None, &[], |e, _| {
                for held in all {
                    let (count, words) = held.take(e);
                    self.reports.call(e, held.site, count, &words);
                }
                tracking.iter().for_each(|tracking| tracking.flush(e));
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

    /// Writes the reports that must not wait past the instruction at hand.
    pub fn flush(&mut self, e: &mut Emitter, is_flush_point: bool, is_exit: bool) {
        if is_flush_point {
            self.reports.flush(e);
        }
        self.tracking.iter_mut().for_each(|tracking| tracking.flush_if_due(e, is_flush_point, is_exit));
    }

    /// For an invocation that is about to end.
    pub fn leave_suspects(&self, e: &mut Emitter) {
        self.suspects.leave(e);
    }
}

/// Whether `holds` is true of any component that counts.
fn where_it_counts(e: &mut Emitter, fault: &Fault, holds: Id, gate: Option<&Gate>) -> Id {
    let holds = match fault.counts {
        Some(counts) if count_of(e, holds) == 1 => {
            let counts = any(e, counts);
            e.binary(Op::LogicalAnd, holds, counts)
        }
        Some(counts) => and(e, holds, counts),
        None => holds,
    };
    through(e, holds, gate)
}
