//! Shows a terminal that a run goes on, and how far it is.

use std::io::IsTerminal;
use std::sync::mpsc;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// A run that ends sooner shows nothing.
const DELAY: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(80);

pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(device: &str, steps: u32) -> Self {
        let template = if steps > 1 {
            "{spinner} step {pos} of {len}, {eta} left, {wide_msg}"
        } else {
            "{spinner} {wide_msg}"
        };
        let style = ProgressStyle::with_template(template).expect("the template is well formed");
        let bar =
            ProgressBar::with_draw_target(Some(steps.into()), ProgressDrawTarget::hidden()).with_style(style);
        Self(bar.with_message(format!("running on {device}; Ctrl-C prints the messages so far")))
    }

    /// Shows it for as long as `work` takes.
    pub fn during<T>(&self, work: impl FnOnce() -> T) -> T {
        if !std::io::stderr().is_terminal() {
            return work();
        }
        let (done, is_done) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let is_running =
                    |wait: Duration| is_done.recv_timeout(wait) == Err(mpsc::RecvTimeoutError::Timeout);
                if is_running(DELAY) {
                    self.0.set_draw_target(ProgressDrawTarget::stderr());
                    while is_running(TICK) && !self.0.is_finished() {
                        self.0.tick();
                    }
                    self.0.finish_and_clear();
                }
            });
            let result = work();
            drop(done);
            result
        })
    }

    pub fn note_step(&self, step: u32) {
        self.0.set_position(step.into());
    }

    /// For output, which it would draw over unless that `ends_its_lines`.
    pub fn make_way<T>(&self, ends_its_lines: bool, print: impl FnOnce() -> T) -> T {
        if !ends_its_lines {
            self.0.finish_and_clear();
        }
        self.0.suspend(print)
    }
}
