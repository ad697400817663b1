//! Prints a run's messages while it runs: pass by pass, and in arrival order even sooner.

use std::io;
use std::time::{Duration, Instant};

use super::args::{OrderArg, RunArgs};
use super::messages::{self, Origins};
use super::progress::Progress;
use super::watchdog::Watchdog;
use super::{Exit, system};
use crate::buffer::Log;
use crate::buffer::preview::Preview;
use crate::format::Registry;
use crate::gpu::LogBuffer;
use crate::run::execute::delivery::MessageSink;

/// A dispatch that ends sooner is printed at its end, with every core free for that.
const DELAY: Duration = Duration::from_millis(200);

pub struct Live<'a> {
    printer: LivePrinter<'a>,
    formats: &'a Registry,
    preview: Preview,
    first_look: Option<Instant>,
    pub watchdog: Option<Watchdog>,
    /// Whether the run has nothing more to give once nobody reads its messages.
    pub is_all_for_the_reader: bool,
}

struct LivePrinter<'a> {
    args: &'a RunArgs,
    files: &'a Origins,
    progress: &'a Progress,
    count: u64,
    /// What ended the printing.
    failure: Option<io::Error>,
}

impl<'a> Live<'a> {
    pub fn new(args: &'a RunArgs, files: &'a Origins, formats: &'a Registry, progress: &'a Progress) -> Self {
        let printer = LivePrinter { args, files, progress, count: 0, failure: None };
        Self {
            printer,
            formats,
            preview: Preview::default(),
            first_look: None,
            watchdog: None,
            is_all_for_the_reader: false,
        }
    }

    /// How many messages have come so far.
    pub fn count(&self) -> u64 {
        self.printer.count
    }

    /// See [`Preview::deduct_from`].
    pub fn deduct_from(&mut self, log: &mut Log) -> u64 {
        self.preview.deduct_from(log)
    }

    /// Prints the log that the run has ended with.
    pub fn finish(self, log: &mut Log) -> io::Result<()> {
        let LivePrinter { args, files, failure, .. } = self.printer;
        failure.map_or_else(|| messages::print(log, &args.style, files), Err)
    }
}

impl LivePrinter<'_> {
    fn print(&mut self, log: &mut Log) {
        self.count += log.messages().len() as u64;
        if log.messages().len() > 0 && self.failure.is_none() {
            let print = || messages::print(log, &self.args.style, self.files);
            self.failure = self.progress.make_way(!self.args.style.raw, print).err();
        }
    }
}

impl MessageSink for Live<'_> {
    fn takes_pieces(&self) -> bool {
        self.printer.args.log.save_buffer.is_none()
    }

    fn take(&mut self, piece: &mut Log) {
        self.preview.deduct_from_piece(piece);
        self.printer.print(piece);
        let is_closed =
            self.printer.failure.as_ref().is_some_and(|failure| failure.kind() == io::ErrorKind::BrokenPipe);
        if is_closed && self.is_all_for_the_reader {
            self.printer.progress.make_way(false, || system::exit(Exit::Done));
        }
    }

    fn look(&mut self, log: &LogBuffer) {
        let is_due = self.first_look.get_or_insert_with(Instant::now).elapsed() >= DELAY;
        let is_wanted = self.printer.args.order == OrderArg::Arrival && self.printer.failure.is_none();
        if let Some(words) = (is_due && is_wanted).then(|| log.live_words()).flatten() {
            self.printer.print(&mut self.preview.next(words, log.may_hold_stores_back(), self.formats));
        }
    }

    fn note_compiling(&mut self, is_compiling: bool) {
        self.printer.progress.note_compiling(is_compiling);
        self.watchdog.iter().for_each(|watchdog| watchdog.note_compiling(is_compiling));
    }

    fn note_step(&mut self, step: u32) {
        self.printer.progress.note_step(step);
    }
}
