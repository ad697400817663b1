//! Chooses how many dispatches go into each submission: twice as many each time, until one takes 25 ms.

use std::ops::Range;
use std::time::Duration;

use super::submitter::Submitter;
use crate::run::compile::CompiledPlan;

/// A submission that takes less has too few passes to be worth its cost.
const BRIEF: Duration = Duration::from_millis(25);
const MOST_AT_ONCE: u64 = 1024;

pub struct Pace<'a> {
    compiled: &'a CompiledPlan,
    bytes_of_a_step: u64,
    at_once: u64,
    submits_singly: bool,
}

impl<'a> Pace<'a> {
    pub fn new(compiled: &'a CompiledPlan, submits_singly: bool) -> Self {
        Self { compiled, bytes_of_a_step: compiled.bytes_of_a_step(), at_once: 1, submits_singly }
    }

    /// The dispatches of the submission that starts at `first`.
    pub fn next(&mut self, first: u64, submitter: &mut Submitter) -> Range<u64> {
        let (plan, passes) = (&self.compiled.plan, &self.compiled.passes);
        // The silent steps before the chosen ones say nothing of how much those print.
        let first_step = plan.tools.step_filter.as_ref().map_or(0, |steps| steps.start);
        let first_loud = u64::from(first_step) * passes.len() as u64;
        if first == first_loud || self.submits_singly {
            self.at_once = 1;
        }
        let end_of_silence = if first < first_loud { first_loud } else { u64::MAX };
        let end = (first + self.at_once).min(plan.dispatches()).min(end_of_silence);
        let end = end.min(submitter.delivery.begin_at(first));
        // Nothing may follow a pass that can abort until it is known not to have.
        let may_abort = |dispatch: &u64| {
            passes[(dispatch % passes.len() as u64) as usize].modules.iter().any(|module| module.may_abort)
        };
        first..(first..end).find(may_abort).map_or(end, |last| last + 1)
    }

    /// Takes in how long the last submission took, and how much it printed.
    pub fn adjust(
        &mut self,
        took: Duration,
        printed_bytes: u32,
        Submitter { log, delivery, .. }: &Submitter,
    ) {
        let piece_bytes = delivery.piece_bytes(log);
        // Quiet steps may all start to print. If one of them then hangs, an overflow cannot be made good.
        let steps_that_fit = u64::from(log.capacity() / 2) / self.bytes_of_a_step.max(1);
        let most = if delivery.is_in_pieces() {
            steps_that_fit * self.compiled.passes.len() as u64
        } else {
            u64::MAX
        };
        if took < BRIEF && printed_bytes <= piece_bytes / 4 {
            self.at_once = (2 * self.at_once).min(most).clamp(1, MOST_AT_ONCE);
        } else if took > 4 * BRIEF || printed_bytes > piece_bytes {
            self.at_once = self.at_once.div_ceil(2);
        }
    }
}
