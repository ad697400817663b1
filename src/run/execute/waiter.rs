//! Waits for the submissions of one attempt, until a pass times out or the user interrupts.

use std::time::{Duration, Instant};

use crate::Result;
use crate::gpu::{Context, Ending, Execution, LogBuffer, Part};
use crate::run::interrupt::{Listener, Waiting};

pub struct Waiter<'a> {
    listener: &'a Listener<'a>,
    /// From the first submission on.
    waiting: Option<Waiting<'a>>,
}

impl<'a> Waiter<'a> {
    pub fn new(listener: &'a Listener<'a>) -> Self {
        Self { listener, waiting: None }
    }

    /// Each pass of each submission has the whole timeout. `look` is shown the log at short intervals.
    pub fn submit(
        &mut self,
        execution: &Execution,
        parts: &[Part],
        timeout: Option<Duration>,
        log: &mut LogBuffer,
        mut look: impl FnMut(&LogBuffer),
    ) -> Result<Ending> {
        let mut under_way: Option<((u32, u32), Instant)> = None;
        execution.submit(parts, log, |log| {
            let announced = log.announced();
            under_way.take_if(|(pass, _)| *pass != announced);
            let waited = under_way.map(|(_, started)| started.elapsed());
            let is_overdue = waited.zip(timeout).is_some_and(|(waited, timeout)| waited >= timeout);
            under_way.get_or_insert_with(|| (announced, Instant::now()));
            self.waiting.get_or_insert_with(|| self.listener.start_waiting());
            // After the clock is read, so that a slow reader cannot time out a shader that has ended meanwhile.
            look(log);
            !is_overdue && self.listener.request().is_none()
        })
    }

    pub fn finish(self, context: &Context) -> &'a Listener<'a> {
        // Before the wait ends, so that a handler always sees one or the other.
        if context.is_abandoned() {
            self.listener.abandon();
        }
        self.listener
    }
}
