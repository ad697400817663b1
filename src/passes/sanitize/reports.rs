//! Reads what sites have left in a report buffer. Anyone may be writing anything to its words.

use std::sync::atomic::{AtomicU32, Ordering};

use rustc_hash::{FxHashMap, FxHashSet};

use super::catalog::{Role, SinkSite, Site, Spot};
use super::finding::{order_of, order_of_command};
use super::spread::Spread;
use super::{Catalog, Check, Checks, Finding, Findings, Reached, layout};
use crate::Diagnostic;
use crate::buffer::layout::WORD_BYTES;
use crate::buffer::ring::layout::UNKNOWN_COMMAND;
use crate::spirv::Stage;

pub struct Reports<'a> {
    report_buffer: &'a [AtomicU32],
    /// By site: the record of its first command's lowest invocation.
    lowest: FxHashMap<u32, Record>,
}

struct Record {
    command_word: Option<u32>,
    stage_code: u32,
    invocation: [u32; 3],
    values: Vec<u32>,
}

impl Record {
    fn order(&self) -> (u32, [u32; 3]) {
        (order_of_command(self.command_word), order_of(self.invocation))
    }
}

/// The bytes of records so far. While they stay the same, no site has a new finding.
pub fn reserved_bytes(report_buffer: &[AtomicU32]) -> u32 {
    load(report_buffer, layout::RESERVED)
}

/// Inside a program: whether an event found the ring too full.
#[cfg(has_layer)]
pub fn has_lost_events(report_buffer: &[AtomicU32]) -> bool {
    load(report_buffer, layout::LOST_EVENTS) != 0
}

/// For when [`Reports::add_to`] finds a site without its record.
pub fn lost_reports() -> Diagnostic {
    Diagnostic::new(
        "the checks ran out of room: some findings are missing, past the limit of 2 MiB for their values",
    )
}

fn load(report_buffer: &[AtomicU32], offset: u32) -> u32 {
    report_buffer.get((offset / WORD_BYTES) as usize).map_or(0, |word| word.load(Ordering::Acquire))
}

/// Makes zeros again of all that the first `sites` sites may have written, and touches no other page.
#[cfg(feature = "gpu")]
pub fn clear(report_buffer: &mut [u32], sites: u32) {
    let reserved = report_buffer[(layout::RESERVED / WORD_BYTES) as usize].min(layout::RECORD_ROOM);
    for (start, bytes) in [
        (0, layout::FIRST_GROUP),
        (layout::SUSPECTS, sites.div_ceil(u32::BITS) * WORD_BYTES),
        (layout::SITES, sites * layout::SITE_BYTES),
        (layout::RECORDS, reserved),
    ] {
        report_buffer[(start / WORD_BYTES) as usize..][..(bytes / WORD_BYTES) as usize].fill(0);
    }
}

impl<'a> Reports<'a> {
    pub fn new(report_buffer: &'a [AtomicU32]) -> Self {
        let end = layout::RECORDS + reserved_bytes(report_buffer).min(layout::RECORD_ROOM);
        let offsets = (layout::RECORDS..end).step_by(WORD_BYTES as usize);
        let words: Vec<u32> = offsets.map(|offset| load(report_buffer, offset)).collect();

        let mut lowest: FxHashMap<u32, Record> = FxHashMap::default();
        let mut rest = &words[..];
        while let Some((site, length)) = rest.first().copied().map(layout::split_head) {
            // A head of zero is in the room of a record that was cut off.
            let Some(own) = rest.split_off(..length.max(1) as usize) else { break };
            let &[_, command, stage_code, x, y, z, ref values @ ..] = own else { continue };
            let command_word = Some(command).filter(|&word| word != UNKNOWN_COMMAND);
            let record = Record { command_word, stage_code, invocation: [x, y, z], values: values.to_vec() };
            if lowest.get(&site).is_none_or(|kept| record.order() < kept.order()) {
                lowest.insert(site, record);
            }
        }
        Self { report_buffer, lowest }
    }

    /// Adds the findings of one module, and says whether every record found room.
    pub fn add_to(&self, findings: &mut Findings, catalog: &Catalog) -> bool {
        let mut is_whole = reserved_bytes(self.report_buffer) <= layout::RECORD_ROOM;
        // The sites that have a finding, here or in the invocations that took their values.
        let mut told: FxHashSet<u32> = FxHashSet::default();
        let numbered =
            || catalog.sites.iter().zip(catalog.first_site..).filter(|&(_, number)| self.count(number) > 0);
        for (site, number) in
            numbered().filter(|(site, _)| !matches!(site.role, Role::PassedOn | Role::FromAnotherLane))
        {
            told.insert(number);
            match self
                .lowest
                .get(&number)
                .and_then(|record| finding_of(catalog, site, record, self.count(number), None))
            {
                Some(finding) => findings
                    .add(Finding { spread: Spread::of_site(number), ..finding }, site.template.clone()),
                None => is_whole = false,
            }
        }
        for (_, number) in numbered().filter(|(site, _)| site.role == Role::FromAnotherLane) {
            let Some(&[opening, origin]) = self.lowest.get(&number).map(|record| &record.values[..]) else {
                continue;
            };
            let site = catalog
                .sites
                .get(origin.wrapping_sub(catalog.first_site) as usize)
                .filter(|_| told.insert(origin));
            let Some((site, passed_on)) = site.zip(self.lowest.get(&(origin + 1))) else { continue };
            if let Some(finding) = finding_of(catalog, site, passed_on, self.count(origin + 1), Some(opening))
            {
                findings
                    .add(Finding { spread: Spread::of_site(origin + 1), ..finding }, site.template.clone());
            }
        }
        is_whole
    }

    fn count(&self, site: u32) -> u64 {
        let counter = layout::SITES + site * layout::SITE_BYTES + layout::COUNT;
        let [low, high] = [counter, counter + WORD_BYTES].map(|at| u64::from(load(self.report_buffer, at)));
        high << 32 | low
    }

    /// How many invocations have counted their ends, modulo 2^32.
    pub fn ends(&self) -> u32 {
        load(self.report_buffer, layout::ENDS)
    }

    /// The sites that have no report of their own, and may have been at fault.
    pub fn suspects(&self, catalog: &Catalog) -> FxHashSet<u32> {
        let is_suspect = |own: &u32| {
            let site = catalog.first_site + own;
            let word = load(self.report_buffer, layout::SUSPECTS + site / u32::BITS * WORD_BYTES);
            word >> (site % u32::BITS) & 1 != 0
        };
        (0..catalog.sites.len() as u32).filter(is_suspect).collect()
    }
}

/// None if the record has too few values. A value that another invocation has taken has that one's `opening`.
fn finding_of(
    catalog: &Catalog,
    site: &Site,
    record: &Record,
    count: u64,
    opening: Option<u32>,
) -> Option<Finding> {
    let mut values = &record.values[..];
    let own_opening = if site.spoils.is_some() { Some(*values.split_off_first()?) } else { None };
    let sink = opening
        .or(own_opening)
        .and_then(|word| catalog.sinks.get((word % (1 << layout::ORIGIN_SHIFT)) as usize));
    let has_the_last_bit = |word: &u32| word >> layout::ORIGIN_SHIFT == layout::ORIGIN_COUNT - 1;
    let finding = match sink.filter(|_| opening.iter().chain(&own_opening).any(has_the_last_bit)) {
        Some(sink) => of_the_shared_origin(catalog, site.check, sink, record.invocation, count),
        None => {
            let lines_passed = if site.has_time { Some(*values.split_off_first()?) } else { None };
            let caller = if site.spot.has_several_callers() { *values.split_off_first()? } else { 0 };
            let callers =
                site.spot.helper.iter().filter_map(|helper| helper.callers.get(caller as usize)?.clone());
            Finding {
                lines_passed,
                callers: callers.collect(),
                reached: sink.map(reached),
                role: site.role,
                note: site.advice.note.map(str::to_owned),
                help: site.advice.help.map(str::to_owned),
                ..Finding::new(
                    site.check,
                    &site.spot,
                    site.template.render(values)?,
                    record.invocation,
                    count,
                )
            }
        }
    };
    Some(Finding { stage: Stage::from_code(record.stage_code), command_word: record.command_word, ..finding })
}

/// Only its first sink is told, so to allow that one leaves the others unchecked.
fn of_the_shared_origin(
    catalog: &Catalog,
    check: Check,
    sink: &SinkSite,
    invocation: [u32; 3],
    count: u64,
) -> Finding {
    let may_be_hidden = |site: &Site| site.spoils.is_some() && !site.spot.allowed.contains(site.check);
    if sink.spot.allowed.contains(check) && catalog.sites.iter().any(may_be_hidden) {
        let text = "bad values past this allowed one, from too many places to tell apart".to_owned();
        let spot = Spot { allowed: Checks::default(), ..sink.spot.clone() };
        return Finding { role: Role::Unchecked, ..Finding::new(check, &spot, text, invocation, count) };
    }
    let text =
        format!("a bad value reaches {} here, from one of too many places to tell which", sink.kind.noun());
    let help = Some("a strict run names every place that makes one".to_owned());
    Finding { help, ..Finding::new(check, &sink.spot, text, invocation, count) }
}

fn reached(SinkSite { kind, spot }: &SinkSite) -> Reached {
    Reached { what: kind.noun(), location: spot.location.clone(), sink: *kind, spot: spot.clone() }
}
