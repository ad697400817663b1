//! A flag that ends the wait for a dispatch. Every method is safe in a signal handler.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use super::Status;

#[derive(Debug, Default)]
struct Flags {
    cancelled: AtomicBool,
    crashed: AtomicBool,
    waiting: AtomicBool,
    abandoned: AtomicBool,
}

/// A handle that stops a run early, with its messages so far. Clones share one flag.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<Flags>);

impl Interrupt {
    /// Ends the run as [`Status::Interrupted`].
    pub fn cancel(&self) {
        self.0.cancelled.store(true, SeqCst);
    }

    /// Ends the run as [`Status::Crashed`]: for a handler that has caught a fault in a driver's thread.
    pub fn report_crash(&self) {
        self.0.crashed.store(true, SeqCst);
    }

    /// Whether a dispatch has been submitted and has not ended, so that there may be messages to save.
    pub fn is_waiting(&self) -> bool {
        self.0.waiting.load(SeqCst)
    }

    /// Whether a dispatch was given up on, so that the driver's threads may still be running it.
    pub fn was_abandoned(&self) -> bool {
        self.0.abandoned.load(SeqCst)
    }

    pub(super) fn abandon(&self) {
        self.0.abandoned.store(true, SeqCst);
    }

    pub(super) fn set_waiting(&self, waiting: bool) {
        self.0.waiting.store(waiting, SeqCst);
    }

    pub(super) fn status(&self) -> Option<Status> {
        let crashed = self.0.crashed.load(SeqCst).then_some(Status::Crashed);
        crashed.or(self.0.cancelled.load(SeqCst).then_some(Status::Interrupted))
    }
}
