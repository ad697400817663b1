//! Ends the process if the driver takes too long to make a pipeline. That call blocks the run's own
//! thread, which can then see no clock.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use super::progress::Progress;
use super::{Exit, output, report, system};
use crate::Diagnostic;

/// The run bounds the waits that it can, and says more about them.
const LENIENCE: Duration = Duration::from_secs(1);

pub struct Watchdog(Sender<bool>);

impl Watchdog {
    /// None where no thread can be had.
    pub fn new(limit: Duration, error: Diagnostic, summary: String, progress: Progress) -> Option<Self> {
        let (sender, changes) = mpsc::channel::<bool>();
        let watch = move || {
            let mut patience = Duration::MAX;
            loop {
                match changes.recv_timeout(patience) {
                    Ok(is_compiling) => {
                        patience = if is_compiling { limit.saturating_add(LENIENCE) } else { Duration::MAX }
                    }
                    Err(RecvTimeoutError::Disconnected) => return,
                    Err(RecvTimeoutError::Timeout) => break,
                }
            }
            progress.make_way(false, || {
                _ = output::print(summary);
                report::error(&error);
                system::exit(Exit::Died)
            })
        };
        std::thread::Builder::new().spawn(watch).ok().map(|_| Self(sender))
    }

    pub fn note_compiling(&self, is_compiling: bool) {
        _ = self.0.send(is_compiling);
    }
}
