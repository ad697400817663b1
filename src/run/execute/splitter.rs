//! Splits a long pass among submissions, so that none outlasts a GPU's watchdog.
//!
//! A pass starts with a small region of its workgroups, and the time of each region sizes the next. Once one
//! would hold them all, the pass runs whole in later steps.

use std::time::{Duration, Instant};

use super::submitter::{Submitter, whole_pass};
use crate::Result;
use crate::gpu::{Ending, Part, Region, StepParameters};
use crate::passes::sanitize::streams::grid::Grid;
use crate::run::compile::CompiledPlan;
use crate::run::launch::INVOCATIONS_AT_ONCE;

/// An eighth of what the strictest watchdogs allow.
const SUBMISSION_TIME: Duration = Duration::from_millis(250);
/// Later workgroups may have more to do than those that have been timed.
const MOST_GROWTH: f64 = 8.0;

pub struct Splitter {
    /// By pass. None for one that is never split.
    passes: Vec<Option<Regions>>,
}

struct Regions {
    grid: Grid,
    /// The workgroups of the next submission.
    at_once: u32,
    /// Of all its submissions so far.
    shortest: Duration,
}

impl Splitter {
    pub fn new(compiled: &CompiledPlan) -> Self {
        let of_passes = compiled.plan.passes.iter().zip(&*compiled.passes).map(|(pass, own)| {
            own.modules
                .iter()
                .all(|module| module.runs_in_regions)
                .then(|| Regions::new(pass.launch.workgroups()))
        });
        Self { passes: of_passes.collect() }
    }

    pub fn splits(&self, pass: usize) -> bool {
        self.passes[pass].as_ref().is_some_and(|regions| regions.at_once < regions.grid.group_count())
    }

    /// Runs one pass, whose timeout is for all its submissions together.
    pub fn run_pass(&mut self, submitter: &mut Submitter, parameters: &StepParameters) -> Result<Ending> {
        let splits = self.splits(parameters.pass);
        let Some(regions) = self.passes[parameters.pass].as_mut().filter(|_| splits) else {
            return submitter.submit(&whole_pass(parameters));
        };
        let timeout = submitter.timeout;
        let ending = regions.run(submitter, parameters);
        submitter.timeout = timeout;
        ending
    }
}

impl Regions {
    fn new(grid: Grid) -> Self {
        Self { grid, at_once: INVOCATIONS_AT_ONCE.div_ceil(grid.lanes().max(1)), shortest: Duration::MAX }
    }

    fn run(&mut self, submitter: &mut Submitter, parameters: &StepParameters) -> Result<Ending> {
        // Apart, since it may bring the uploads, whose time says nothing of the workgroups.
        let mut ending = submitter.submit(&[Part::Prepare(parameters)])?;
        let mut left = 0..self.grid.group_count();
        while matches!(ending, Ending::Finished(_)) && !left.is_empty() {
            if submitter.timeout == Some(Duration::ZERO) {
                return Ok(Ending::GivenUp);
            }
            let (count, started) = (self.at_once.min(left.end - left.start), Instant::now());
            let boxes = self.grid.boxes(left.start..left.start + count).into_iter();
            let parts = boxes.map(|(start, size)| Part::Run(parameters, Some(Region { start, size })));
            ending = submitter.submit(&Vec::from_iter(parts))?;
            // With a slow reader the device's time lies between these two. Each is used where it errs safely.
            let (at_least, at_most) = (submitter.last_time(), started.elapsed());
            submitter.timeout = submitter.timeout.map(|timeout| timeout.saturating_sub(at_least));
            self.adjust(count, at_most);
            left.start += count;
        }
        Ok(ending)
    }

    /// Takes in the time of so many workgroups.
    fn adjust(&mut self, count: u32, took: Duration) {
        self.shortest = self.shortest.min(took);
        // Where even one workgroup is slow, regions must still grow until they fill the device.
        let allowed = SUBMISSION_TIME.max(2 * self.shortest);
        let fitting = f64::from(count) * allowed.div_duration_f64(took).min(MOST_GROWTH);
        let is_a_brief_remainder = count < self.at_once && took <= allowed;
        let least = if is_a_brief_remainder { self.at_once } else { Self::new(self.grid).at_once };
        self.at_once = (fitting as u32).max(least);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The time of each submission, on a device that runs so many workgroups at once, each in `latency`.
    fn times(groups: u32, resident: u32, latency: Duration) -> Vec<Duration> {
        let mut regions = Regions::new(Grid { groups: [groups, 1, 1], workgroup: [64, 1, 1] });
        let (mut left, mut times) = (groups, Vec::new());
        while left > 0 {
            let count = regions.at_once.min(left);
            let took = latency * count.div_ceil(resident);
            regions.adjust(count, took);
            times.push(took);
            left -= count;
        }
        times
    }

    #[test]
    fn a_brief_pass_takes_few_submissions_and_a_long_one_only_brief_ones() {
        // 64, 512, 4096 and 32,768 workgroups, and the rest.
        assert_eq!(times(65_535, 4096, Duration::from_micros(20)).len(), 5);
        let long = times(65_535, 128, Duration::from_millis(50));
        assert!(long.iter().all(|&took| took <= SUBMISSION_TIME + Duration::from_millis(50)), "{long:?}");
    }

    #[test]
    fn slow_workgroups_still_come_to_fill_the_device() {
        // 64 and its doubles, up to 2048.
        assert_eq!(times(4032, 4096, Duration::from_secs(1)).len(), 6);
    }
}
