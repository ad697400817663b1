//! Submits the work of one attempt, and waits until it ends, a pass times out or the user interrupts.

use std::time::{Duration, Instant};

use super::delivery::Delivery;
use crate::Result;
use crate::gpu::{Ending, Execution, LogBuffer, Part, StepParameters};
use crate::run::interrupt::{Listener, Waiting};

pub struct Submitter<'a, 'b> {
    pub log: &'a mut LogBuffer,
    pub delivery: &'a mut Delivery<'b>,
    execution: &'a Execution<'a>,
    listener: &'a Listener<'a>,
    /// From the first submission on, which also gives the blobs their first contents.
    waiting: Option<Waiting<'a>>,
    /// For each pass of each submission.
    pub timeout: Option<Duration>,
}

impl<'a, 'b> Submitter<'a, 'b> {
    pub fn new(
        execution: &'a Execution<'a>,
        log: &'a mut LogBuffer,
        delivery: &'a mut Delivery<'b>,
        listener: &'a Listener<'a>,
    ) -> Self {
        Self { log, delivery, execution, listener, waiting: None, timeout: None }
    }

    pub fn submit(&mut self, parts: &[Part]) -> Result<Ending> {
        let start = self.waiting.is_none().then_some(Part::Start);
        let parts = Vec::from_iter(start.into_iter().chain(parts.iter().copied()));
        let mut under_way: Option<((u32, u32), Instant)> = None;
        self.execution.submit(&parts, self.log, |log| {
            let announced = log.announced();
            under_way.take_if(|(pass, _)| *pass != announced);
            let waited = under_way.map(|(_, started)| started.elapsed());
            let is_overdue = waited.zip(self.timeout).is_some_and(|(waited, timeout)| waited >= timeout);
            under_way.get_or_insert_with(|| (announced, Instant::now()));
            self.waiting.get_or_insert_with(|| self.listener.start_waiting());
            // After the clock is read, so that a slow reader cannot time out a shader that has ended meanwhile.
            self.delivery.show(log);
            !is_overdue && self.listener.request().is_none()
        })
    }

    /// How long the device had the last submission. A slow reader of the messages adds nothing.
    pub fn last_time(&self) -> Duration {
        self.execution.last_time()
    }
}

pub fn whole_pass(parameters: &StepParameters) -> [Part<'_>; 2] {
    [Part::Prepare(parameters), Part::Run(parameters, None)]
}
