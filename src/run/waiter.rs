//! Waits for the submissions of one attempt, until one times out or the user interrupts.

use std::time::{Duration, Instant};

use super::interrupt::{Listener, Waiting};
use crate::Result;
use crate::gpu::{Context, Ending, Execution, LogBuffer, Part};

/// Is shown a log at short intervals while its dispatch runs.
pub type Onlooker<'a> = &'a mut dyn FnMut(&LogBuffer);

pub struct Waiter<'a, 'b> {
    listener: &'a Listener<'a>,
    timeout: Option<Duration>,
    onlooker: Option<Onlooker<'b>>,
    /// From the first submission on.
    waiting: Option<Waiting<'a>>,
}

impl<'a, 'b> Waiter<'a, 'b> {
    pub fn new(
        listener: &'a Listener<'a>,
        timeout: Option<Duration>,
        onlooker: Option<Onlooker<'b>>,
    ) -> Self {
        Self { listener, timeout, onlooker, waiting: None }
    }

    /// Each submission has the whole timeout.
    pub fn submit(&mut self, execution: &Execution, parts: &[Part], log: &mut LogBuffer) -> Result<Ending> {
        let mut started: Option<Instant> = None;
        execution.submit(parts, log, |log| {
            let waited = started.map(|started| started.elapsed());
            let is_overdue = waited.zip(self.timeout).is_some_and(|(waited, timeout)| waited >= timeout);
            started.get_or_insert_with(Instant::now);
            self.waiting.get_or_insert_with(|| self.listener.start_waiting());
            // After the clock is read, so that a slow reader cannot time out a shader that has ended meanwhile.
            self.onlooker.iter_mut().for_each(|look| look(log));
            !is_overdue && self.listener.request().is_none()
        })
    }

    /// For a log that is about to be emptied.
    pub fn dismiss_onlooker(&mut self) {
        self.onlooker = None;
    }

    pub fn finish(self, context: &Context) -> &'a Listener<'a> {
        // Before the wait ends, so that a handler always sees one or the other.
        if context.is_abandoned() {
            self.listener.abandon();
        }
        self.listener
    }
}
