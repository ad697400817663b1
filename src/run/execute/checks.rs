//! Runs passes that check themselves, and collects what they find after each.

use std::sync::Arc;

use super::fit::Fitted;
use super::splitter::Splitter;
use super::submitter::Submitter;
use crate::buffer::control_block;
use crate::buffer::layout::WORD_BYTES;
use crate::gpu::{Context, Ending, Execution, Part, Region, Scratch, StepParameters};
use crate::passes::sanitize::layout::index_of;
use crate::passes::sanitize::reports::{self, Reports};
use crate::passes::sanitize::rerun::RerunRequest;
use crate::passes::sanitize::streams::monitor::StreamMonitor;
use crate::passes::sanitize::{self, Findings, Unchecked, Verdict, layout};
use crate::run::compile::CompiledPlan;
use crate::run::launch::volume;
use crate::run::resolve::resolved::StepAndPass;
use crate::{Result, limits};

/// How far before its buffer a reference may point, as one to a list whose first index is 1 does.
const LONGEST_LEAD: u64 = 512;
/// The streams' first room where memory is pinned. It holds any first batch.
const FIRST_STREAM_BYTES: u64 = 32 << 20;
const STREAMS: usize = index_of(layout::STREAMS);

/// What the checks made of one attempt.
#[derive(Default)]
pub struct Checked {
    pub verdict: Verdict,
    /// By module, over all passes.
    pub rerun: Vec<RerunRequest>,
}

pub struct CheckRunner {
    context: Arc<Context>,
    compiled: CompiledPlan,
    report_buffer: Scratch,
    /// Of a batch that the report buffer could not hold, or 0.
    wanted_words: usize,
    /// By pass, for those that list events.
    monitors: Vec<Option<StreamMonitor>>,
    collected: Collected,
}

/// What the passes so far have left.
#[derive(Default)]
struct Collected {
    findings: Findings,
    /// By pass and module.
    rerun: Vec<Vec<RerunRequest>>,
    unchecked: Vec<Unchecked>,
    has_lost_reports: bool,
}

impl Collected {
    fn new(compiled: &CompiledPlan) -> Self {
        let rerun =
            compiled.passes.iter().map(|pass| pass.modules.iter().map(|_| RerunRequest::default()).collect());
        Self { rerun: rerun.collect(), ..Self::default() }
    }
}

impl CheckRunner {
    /// None if no pass checks itself.
    pub fn new(context: &Arc<Context>, compiled: &CompiledPlan) -> Result<Option<Self>> {
        if compiled.checks().next().is_none() {
            return Ok(None);
        }
        let mut monitors: Vec<Option<StreamMonitor>> = Vec::new();
        for (pass, own) in compiled.plan.passes.iter().zip(&*compiled.passes) {
            let listing =
                own.modules.iter().flat_map(|module| &module.checks).find(|checks| checks.has_events());
            monitors.push(
                listing.map(|checks| StreamMonitor::new(pass.launch.workgroups(), checks.catalog.clone())),
            );
        }
        let room = if context.adapter.imports_pages() { limits::EVENT_BYTES } else { FIRST_STREAM_BYTES };
        let for_streams = if monitors.iter().any(Option::is_some) { room } else { 0 };
        let for_claims = control_block::claim_bytes(compiled.plan.claims());
        let report_buffer = Scratch::new(context, u64::from(layout::STREAMS) + for_streams.max(for_claims))?;
        let (context, collected) = (context.clone(), Collected::new(compiled));
        Ok(Some(Self {
            context,
            compiled: compiled.clone(),
            report_buffer,
            wanted_words: 0,
            monitors,
            collected,
        }))
    }

    pub fn report_buffer_address(&self) -> u64 {
        self.report_buffer.address()
    }

    pub fn has_outgrown_its_buffer(&self) -> bool {
        self.wanted_words > 0
    }

    /// Takes a new report buffer, at another address, with room to spare for the batch that did not fit.
    pub fn grow(self) -> Result<Self> {
        drop(self.report_buffer);
        let wanted = self.wanted_words as u64 * u64::from(WORD_BYTES);
        let for_streams = (2 * wanted).min(limits::EVENT_BYTES).max(wanted);
        let report_buffer = Scratch::new(&self.context, u64::from(layout::STREAMS) + for_streams)?;
        Ok(Self { report_buffer, wanted_words: 0, ..self })
    }

    pub fn list_buffers(&mut self, fitted: &Fitted, execution: &Execution) -> Result<()> {
        let with_address = |(blob, size, in_program): (usize, u64, Option<u64>)| {
            Some((in_program.or(execution.address(blob))?, size))
        };
        let mut buffers: Vec<(u64, u64)> = fitted.addressable_blobs().filter_map(with_address).collect();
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

    /// None if a stream, or the report buffer, has run out of room.
    pub fn run_pass(
        &mut self,
        submitter: &mut Submitter,
        splitter: &mut Splitter,
        parameters: &StepParameters,
    ) -> Result<Option<Ending>> {
        self.clear()?;
        let ending = match self.monitors[parameters.pass] {
            Some(_) => self.run_in_batches(submitter, parameters)?,
            None => Some(splitter.run_pass(submitter, parameters)?),
        };
        self.report_buffer.refresh();
        self.collect(parameters);
        Ok(ending)
    }

    /// Forgets all but how much room the streams need.
    pub fn start_again(&mut self) {
        self.collected = Collected::new(&self.compiled);
        self.monitors.iter_mut().flatten().for_each(StreamMonitor::start_again);
    }

    fn run_in_batches(
        &mut self,
        submitter: &mut Submitter,
        parameters: &StepParameters,
    ) -> Result<Option<Ending>> {
        let monitor =
            self.monitors[parameters.pass].as_mut().expect("only a pass with a monitor runs in batches");
        let (mut groups, mut parts) = (0..monitor.grid.group_count(), vec![Part::Prepare(parameters)]);
        while !groups.is_empty() {
            let batch = monitor.allocator.batch(groups.clone());
            let length = STREAMS + batch.words();
            if length > self.report_buffer.capacity_in_words() {
                self.wanted_words = batch.words();
                return Ok(None);
            }
            monitor.describe(&batch, self.report_buffer.words(length));
            self.report_buffer.flush()?;
            let regions = monitor
                .grid
                .boxes(batch.groups.clone())
                .into_iter()
                .map(|(start, size)| Region { start, size });
            parts.extend(regions.map(|region| Part::Run(parameters, Some(region))));
            let ending = submitter.submit(&std::mem::take(&mut parts))?;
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
        let (plan, collected) = (&self.compiled.plan, &mut self.collected);
        let (reports, StepAndPass { step, pass }) = (
            Reports::new(self.report_buffer.live_words()),
            plan.step_and_pass(parameters.step, parameters.pass as u32),
        );
        let modules =
            plan.passes[parameters.pass].shaders.iter().zip(&self.compiled.passes[parameters.pass].modules);
        for ((shader, module), rerun) in modules.zip(&mut collected.rerun[parameters.pass]) {
            let Some(catalog) = module.checks.as_ref().map(|checks| &checks.catalog) else { continue };
            rerun.suspects.extend(reports.suspects(catalog));
            rerun.may_lack_suspects |= catalog.counts_ends && reports.ends() != volume(shader.grid) as u32;
            let stage = plan.passes[parameters.pass].launch.has_mesh().then_some(shader.stage);
            collected.findings.origin = Some((step, pass, stage));
            collected.has_lost_reports |= !reports.add_to(&mut collected.findings, catalog);
        }
        if let Some(monitor) = &mut self.monitors[parameters.pass] {
            monitor
                .conclude(&mut collected.findings)
                .iter()
                .for_each(|one| _ = one.add_to(&mut collected.unchecked));
        }
    }

    /// Makes zeros of all that a pass writes to the report buffer, but for its streams.
    fn clear(&mut self) -> Result<()> {
        let catalogs = self.compiled.checks().map(|checks| &checks.catalog);
        let sites =
            catalogs.map(|catalog| catalog.first_site + catalog.sites.len() as u32).max().unwrap_or(0);
        let claims = index_of(control_block::claim_bytes(self.compiled.plan.claims()) as u32);
        let report_buffer = self.report_buffer.words(index_of(layout::CLAIMS) + claims);
        reports::clear(report_buffer, sites);
        report_buffer[index_of(layout::CLAIMS)..].fill(0);
        self.report_buffer.flush()
    }

    /// Where the run `was_cut` by an abort, a hang or the driver, unfinished workgroups need no word.
    pub fn finish(self, was_cut: bool) -> Checked {
        let Collected { findings, rerun, unchecked, has_lost_reports, .. } = self.collected;
        let mut gaps = Vec::from_iter(has_lost_reports.then(sanitize::lost_reports));
        gaps.extend(self.monitors.iter().flatten().flat_map(|monitor| monitor.gaps(was_cut)));
        let settle = |rerun: RerunRequest| RerunRequest {
            may_lack_suspects: rerun.may_lack_suspects || was_cut,
            ..rerun
        };
        let rerun = rerun.into_iter().flatten().map(settle).collect();
        Checked { verdict: Verdict::new(findings.finish(), unchecked, gaps), rerun }
    }
}
