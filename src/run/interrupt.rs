//! Requests to end the wait for a dispatch. Every public method is safe in a signal handler.
//!
//! Requests are counted, not flagged, so that one ends every run under way and no run after those.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use super::Status;

#[derive(Debug, Default)]
struct Requests {
    made: AtomicUsize,
    /// How many of them have ended a run.
    spent: AtomicUsize,
}

#[derive(Debug, Default)]
struct Shared {
    cancels: Requests,
    crashes: Requests,
    waiting_runs: AtomicUsize,
    abandoned: AtomicBool,
}

/// A handle that stops a run early, with its messages so far. Clones share one state.
///
/// A request ends the runs that are under way or, if it ends none, the next. Later runs start afresh.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<Shared>);

impl Interrupt {
    /// Ends the run as [`Status::Interrupted`].
    pub fn cancel(&self) {
        self.0.cancels.made.fetch_add(1, SeqCst);
    }

    /// Ends the run as [`Status::Crashed`]: for a handler that has caught a fault in a driver's thread.
    pub fn report_crash(&self) {
        self.0.crashes.made.fetch_add(1, SeqCst);
    }

    /// Whether a dispatch has been submitted and has not ended, so that there may be messages to save.
    pub fn is_waiting(&self) -> bool {
        self.0.waiting_runs.load(SeqCst) > 0
    }

    /// Whether a dispatch was ever given up on, so that the driver's threads may still be running it.
    pub fn was_abandoned(&self) -> bool {
        self.0.abandoned.load(SeqCst)
    }

    /// Call it first thing in a run, or another run may spend a request that is meant for both.
    pub(crate) fn listen(&self) -> Listener<'_> {
        let Shared { cancels, crashes, .. } = &*self.0;
        Listener {
            shared: &self.0,
            old_cancels: cancels.spent.load(SeqCst),
            old_crashes: crashes.spent.load(SeqCst),
        }
    }
}

/// One run's side of an [`Interrupt`].
pub(crate) struct Listener<'a> {
    shared: &'a Shared,
    /// The requests that were spent when the run began.
    old_cancels: usize,
    old_crashes: usize,
}

/// [`Interrupt::is_waiting`] holds for as long as this lives.
pub(crate) struct Waiting<'a>(&'a Shared);

impl<'a> Listener<'a> {
    /// How the run is asked to end, if it is.
    pub fn request(&self) -> Option<Status> {
        if self.shared.crashes.made.load(SeqCst) > self.old_crashes {
            return Some(Status::Crashed);
        }
        (self.shared.cancels.made.load(SeqCst) > self.old_cancels).then_some(Status::Interrupted)
    }

    /// As [`Self::request`], for a run that has stopped: later runs will not hear what was asked so far.
    pub fn spend_request(&self) -> Option<Status> {
        let status = self.request()?;
        for requests in [&self.shared.cancels, &self.shared.crashes] {
            requests.spent.fetch_max(requests.made.load(SeqCst), SeqCst);
        }
        Some(status)
    }

    pub fn start_waiting(&self) -> Waiting<'a> {
        self.shared.waiting_runs.fetch_add(1, SeqCst);
        Waiting(self.shared)
    }

    pub fn abandon(&self) {
        self.shared.abandoned.store(true, SeqCst);
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.waiting_runs.fetch_sub(1, SeqCst);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cancel_ends_every_run_under_way_and_none_after() {
        let interrupt = Interrupt::default();
        let (first, second) = (interrupt.listen(), interrupt.listen());
        assert_eq!(first.request(), None);
        interrupt.cancel();
        interrupt.cancel();
        assert_eq!(first.spend_request(), Some(Status::Interrupted));
        assert_eq!(interrupt.listen().request(), None);
        assert_eq!(second.spend_request(), Some(Status::Interrupted));
    }

    #[test]
    fn a_crash_outranks_a_cancel_and_both_are_spent() {
        let interrupt = Interrupt::default();
        interrupt.cancel();
        interrupt.report_crash();
        assert_eq!(interrupt.listen().spend_request(), Some(Status::Crashed));
        assert_eq!(interrupt.listen().request(), None);
    }

    #[test]
    fn it_waits_until_the_last_run_has_ended() {
        let interrupt = Interrupt::default();
        let (first, second) = (interrupt.listen().start_waiting(), interrupt.listen().start_waiting());
        drop(first);
        assert!(interrupt.is_waiting());
        drop(second);
        assert!(!interrupt.is_waiting());
    }
}
