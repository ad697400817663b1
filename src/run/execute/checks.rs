//! Runs passes that check themselves, and collects what they find after each.
//!
//! A pass that lists events runs a batch of workgroups at a time, each analyzed before the next, so
//! that memory does not grow with the dispatch.

use std::sync::Arc;

use super::executor::{Lap, whole_pass};
use super::fit::Fitted;
use crate::buffer::control_block;
use crate::gpu::{Context, Ending, Execution, Part, Region, Scratch, StepParameters};
use crate::passes::sanitize::layout::index_of;
use crate::passes::sanitize::reports::{self, Reports};
use crate::passes::sanitize::rerun::Doubts;
use crate::passes::sanitize::streams::monitor::StreamMonitor;
use crate::passes::sanitize::{self, Findings, Verdict, layout};
use crate::run::launch::volume;
use crate::run::resolve::resolved::StepAndPass;
use crate::{Diagnostic, Result, limits};

/// How far before its buffer a reference may point, as one to a list whose first index is 1 does.
const LONGEST_LEAD: u64 = 512;
const STREAMS: usize = index_of(layout::STREAMS);

/// What the checks made of one attempt.
#[derive(Default)]
pub struct Inspected {
    pub verdict: Verdict,
    /// By module, over all passes.
    pub doubts: Vec<Doubts>,
}

pub struct Inspection<'a> {
    context: &'a Context,
    fitted: &'a Fitted<'a>,
    report_buffer: Scratch,
    /// By pass, for those that list events.
    monitors: Vec<Option<StreamMonitor>>,
    harvest: Harvest,
}

/// What the passes so far have left.
#[derive(Default)]
struct Harvest {
    findings: Findings,
    /// By pass and module.
    doubts: Vec<Vec<Doubts>>,
    warnings: Vec<Diagnostic>,
    has_lost_reports: bool,
}

impl Harvest {
    fn new(fitted: &Fitted) -> Self {
        let doubts = fitted.modules.iter().map(|modules| modules.iter().map(|_| Doubts::default()).collect());
        Self { doubts: doubts.collect(), ..Self::default() }
    }
}

impl<'a> Inspection<'a> {
    /// None if no pass checks itself.
    pub fn new(context: &'a Arc<Context>, fitted: &'a Fitted) -> Result<Option<Self>> {
        if fitted.modules.iter().flatten().all(|module| module.checks.is_none()) {
            return Ok(None);
        }
        let mut monitors: Vec<Option<StreamMonitor>> = Vec::new();
        for (pass, modules) in fitted.plan.passes.iter().zip(&fitted.modules) {
            let listing = modules.iter().flat_map(|module| &module.checks).find(|checks| checks.has_events());
            monitors.push(
                listing.map(|checks| StreamMonitor::new(pass.launch.workgroups(), checks.catalog.clone())),
            );
        }
        let for_streams = if monitors.iter().any(Option::is_some) { limits::EVENT_BYTES } else { 0 };
        let for_claims = control_block::claim_bytes(fitted.plan.vertices());
        let report_buffer = Scratch::new(context, u64::from(layout::STREAMS) + for_streams.max(for_claims))?;
        Ok(Some(Self { context, fitted, report_buffer, monitors, harvest: Harvest::new(fitted) }))
    }

    pub fn report_buffer_address(&self) -> u64 {
        self.report_buffer.address()
    }

    pub fn list_buffers(&mut self, execution: &Execution) -> Result<()> {
        let with_address = |(blob, size): (usize, u64)| Some((execution.address(blob)?, size));
        let mut buffers: Vec<(u64, u64)> = self.fitted.addressable_blobs().filter_map(with_address).collect();
        buffers.sort_unstable();
        let rows = self.report_buffer.words(STREAMS)[index_of(layout::BUFFERS)..]
            .chunks_mut(index_of(layout::BUFFER_BYTES));
        let mut last_end = 0;
        for (row, (address, size)) in rows.zip(buffers) {
            let lead = (address.saturating_sub(last_end) / 2).min(LONGEST_LEAD);
            let first = address - lead;
            row.copy_from_slice(&[first as u32, (first >> 32) as u32, size as u32, lead as u32]);
            last_end = address + size;
        }
        self.report_buffer.flush()
    }

    /// None if the run must start again.
    pub fn run_pass(&mut self, lap: &mut Lap, parameters: &StepParameters) -> Result<Option<Ending>> {
        self.clear()?;
        let ending = match self.monitors[parameters.pass] {
            Some(_) => self.run_in_batches(lap, parameters)?,
            None => Some(lap.submit(&whole_pass(parameters))?),
        };
        self.report_buffer.refresh();
        self.collect(parameters);
        if ending.is_none() {
            self.harvest = Harvest::new(self.fitted);
            self.monitors.iter_mut().flatten().for_each(StreamMonitor::start_again);
        }
        Ok(ending)
    }

    /// None if a stream has run out of room.
    fn run_in_batches(&mut self, lap: &mut Lap, parameters: &StepParameters) -> Result<Option<Ending>> {
        let monitor =
            self.monitors[parameters.pass].as_mut().expect("only a pass with a monitor runs in batches");
        let (mut groups, mut parts) = (0..monitor.grid.group_count(), vec![Part::Prepare(parameters)]);
        while !groups.is_empty() {
            let batch = monitor.allocator.batch(groups.clone());
            let length = STREAMS + batch.words();
            monitor.describe(&batch, self.report_buffer.words(length));
            self.report_buffer.flush()?;
            let regions = monitor
                .grid
                .boxes(batch.groups.clone())
                .into_iter()
                .map(|(start, size)| Region { start, size });
            parts.extend(regions.map(|region| Part::Run(parameters, Some(region))));
            let ending = lap.submit(&std::mem::take(&mut parts))?;
            self.report_buffer.refresh();
            if !matches!(ending, Ending::Finished(_)) {
                // It may be an uneven barrier that it hangs on.
                if self.context.is_abandoned() {
                    monitor.analyze(&batch, &self.report_buffer.snapshot(length)[STREAMS..]);
                }
                return Ok(Some(ending));
            }
            if !monitor.take_in(&batch, &mut self.report_buffer.words(length)[STREAMS..]) {
                return Ok(None);
            }
            groups.start = batch.groups.end;
        }
        Ok(Some(Ending::Finished(Vec::new())))
    }

    /// Takes what a pass has left in the report buffer.
    fn collect(&mut self, parameters: &StepParameters) {
        let (plan, harvest) = (self.fitted.plan, &mut self.harvest);
        let (reports, StepAndPass { step, pass }) = (
            Reports::new(self.report_buffer.live_words()),
            plan.dispatch(parameters.step, parameters.pass as u32),
        );
        for (module, doubts) in
            self.fitted.modules[parameters.pass].iter().zip(&mut harvest.doubts[parameters.pass])
        {
            let Some(catalog) = module.checks.as_ref().map(|checks| &checks.catalog) else { continue };
            doubts.suspects.extend(reports.suspects(catalog));
            doubts.may_lack_suspects |= catalog.counts_ends && reports.ends() != volume(module.grid) as u32;
            let stage = plan.passes[parameters.pass].launch.has_mesh().then_some(module.stage);
            harvest.findings.origin = Some((step, pass, stage));
            harvest.has_lost_reports |= !reports.add_to(&mut harvest.findings, catalog);
        }
        for warning in self.monitors[parameters.pass]
            .iter_mut()
            .flat_map(|monitor| monitor.conclude(&mut harvest.findings))
        {
            if !harvest.warnings.contains(&warning) {
                harvest.warnings.push(warning);
            }
        }
    }

    /// Makes zeros of all that a pass writes to the report buffer, but for its streams.
    fn clear(&mut self) -> Result<()> {
        let catalogs = self
            .fitted
            .modules
            .iter()
            .flatten()
            .flat_map(|module| &module.checks)
            .map(|checks| &checks.catalog);
        let sites =
            catalogs.map(|catalog| catalog.first_site + catalog.sites.len() as u32).max().unwrap_or(0);
        let claims = index_of(control_block::claim_bytes(self.fitted.plan.vertices()) as u32);
        let report_buffer = self.report_buffer.words(index_of(layout::CLAIMS) + claims);
        reports::clear(report_buffer, sites);
        report_buffer[index_of(layout::CLAIMS)..].fill(0);
        self.report_buffer.flush()
    }

    /// Where the run `was_cut` by an abort, a hang or the driver, unfinished workgroups need no word.
    pub fn finish(self, was_cut: bool) -> Inspected {
        let Harvest { findings, doubts, warnings, has_lost_reports, .. } = self.harvest;
        let mut gaps = Vec::from_iter(has_lost_reports.then(sanitize::lost_reports));
        gaps.extend(self.monitors.iter().flatten().flat_map(|monitor| monitor.gaps(was_cut)));
        let settle =
            |doubts: Doubts| Doubts { may_lack_suspects: doubts.may_lack_suspects || was_cut, ..doubts };
        let doubts = doubts.into_iter().flatten().map(settle).collect();
        Inspected { verdict: Verdict { findings: findings.finish(), warnings, gaps }, doubts }
    }
}
