//! Prints a run's messages while its shader runs, in arrival order.

use std::io;
use std::time::{Duration, Instant};

use super::args::RunArgs;
use super::{load, messages};
use crate::buffer::Log;
use crate::buffer::preview::Preview;
use crate::format::Registry;
use crate::gpu::LogBuffer;

/// A dispatch that ends sooner is printed at its end, with every core free for that.
const DELAY: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct Live {
    preview: Preview,
    first_look: Option<Instant>,
    /// How many messages have been printed.
    pub count: u64,
    /// What ended the printing.
    pub failure: Option<io::Error>,
}

impl Live {
    /// Prints what is new in the log. `make_way` is called before anything is.
    pub fn look(&mut self, args: &RunArgs, log: &LogBuffer, formats: &Registry, make_way: impl FnOnce()) {
        let is_due = self.first_look.get_or_insert_with(Instant::now).elapsed() >= DELAY;
        let Some(words) = (is_due && self.failure.is_none()).then(|| log.live_words()).flatten() else {
            return;
        };
        let mut news = self.preview.next(words, log.may_hold_stores_back(), formats);
        if news.messages().len() > 0 {
            make_way();
            self.count += news.messages().len() as u64;
            self.failure = print(args, &mut news).err();
        }
    }

    /// See [`Preview::deduct_from`].
    pub fn deduct_from(&self, log: &mut Log) -> u64 {
        self.preview.deduct_from(log)
    }
}

pub fn print(args: &RunArgs, log: &mut Log) -> io::Result<()> {
    messages::print(log, &args.style, &load::shown_path(&args.shader).to_string_lossy())
}
