//! Shows a terminal that a run goes on, and how far it is.

use std::io::IsTerminal;
use std::sync::mpsc;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// A run that ends sooner shows nothing.
const DELAY: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(80);

#[derive(Clone)]
pub struct Progress {
    bar: ProgressBar,
    device: String,
    steps: u32,
}

impl Progress {
    pub fn new(device: &str, steps: u32) -> Self {
        let bar = ProgressBar::with_draw_target(Some(steps.into()), ProgressDrawTarget::hidden());
        let progress = Self { bar, device: device.to_owned(), steps };
        progress.note_compiling(false);
        progress
    }

    pub fn note_compiling(&self, is_compiling: bool) {
        let template = if self.steps > 1 && !is_compiling {
            "{spinner} step {pos} of {len}, {eta} left, {wide_msg}"
        } else {
            "{spinner} {wide_msg}"
        };
        self.bar.set_style(ProgressStyle::with_template(template).expect("the template is well formed"));
        self.bar.reset_eta();
        self.bar.set_message(match is_compiling {
            true => format!("the driver is compiling the shader for {}", self.device),
            false => format!("running on {}; Ctrl-C prints the messages so far", self.device),
        });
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
                    self.bar.set_draw_target(ProgressDrawTarget::stderr());
                    while is_running(TICK) && !self.bar.is_finished() {
                        self.bar.tick();
                    }
                    self.bar.finish_and_clear();
                }
            });
            let result = work();
            drop(done);
            result
        })
    }

    pub fn note_step(&self, step: u32) {
        self.bar.set_position(step.into());
    }

    /// For output, which it would draw over unless that `ends_its_lines`.
    pub fn make_way<T>(&self, ends_its_lines: bool, print: impl FnOnce() -> T) -> T {
        if !ends_its_lines {
            self.bar.finish_and_clear();
        }
        self.bar.suspend(print)
    }
}
