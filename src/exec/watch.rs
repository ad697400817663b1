//! Follows one device's ring: prints what is whole, and accounts for all that is not.

use std::collections::BTreeSet;
use std::mem::take;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use super::captures::Circumstances;
use super::findings::DeviceChecks;
use super::{Command, Commands, OnAbort, Session};
use crate::buffer::decode_records;
use crate::buffer::ring::{Batch, Reader, layout};
use crate::diagnostic::counted;
use crate::format::Registry;
use crate::{Diagnostic, quirks};

/// A record that stays unfinished this long, while shaders go on printing, never will be finished.
pub(super) const GAP_PATIENCE: Duration = Duration::from_secs(1);
/// After an abort's message, the rest of its work may print until the ring is this long quiet, or time is up.
pub(super) const QUIET: Duration = Duration::from_millis(100);
const STOP_PATIENCE: Duration = Duration::from_secs(2);

pub struct Watch<'a> {
    session: &'a Session,
    reader: Reader<'a>,
    /// The ring's words of these names.
    uncopied: &'a AtomicU32,
    cut_loops: &'a AtomicU32,
    commands: Commands,
    checks: DeviceChecks<'a>,
    device: String,
    batch: Batch,
    stall: Option<Stall>,
    stopping: Option<Stopping>,
    has_told_of_drops: bool,
    has_told_of_cut_loops: bool,
    has_met_abort: bool,
    /// The numbers of the commands that have aborted, while captures may wait for them.
    aborted: BTreeSet<u64>,
    /// The first abort's, as `VK_KHR_shader_abort` lays it out. Only for a device that is to be lost.
    pub abort_message: Vec<u8>,
}

/// The tail stands at a record that is not whole.
#[derive(Clone, Copy)]
struct Stall {
    since: Instant,
    head: u32,
    dropped: u64,
    /// Whether shaders were seen to print after a first wait. A process in a debugger does not.
    is_overtaken: bool,
}

/// An abort is ending the program. Its record waits, so that it follows the messages of its work.
struct Stopping {
    since: Instant,
    last_news: Instant,
    abort: Option<Abort>,
}

struct Abort {
    record: Vec<u32>,
    formats: Registry,
    command: Option<Command>,
}

impl<'a> Watch<'a> {
    pub fn open(
        session: &'a Session,
        ring: &'a [AtomicU32],
        report_buffer: &'a [AtomicU32],
        device: String,
    ) -> Self {
        let mut tally = session.lock_tally();
        tally.open_devices += 1;
        tally.device.get_or_insert_with(|| device.clone());
        Self {
            session,
            reader: Reader::new(ring, session.capacity),
            uncopied: &ring[layout::UNCOPIED as usize / size_of::<u32>()],
            cut_loops: &ring[layout::CUT_LOOPS as usize / size_of::<u32>()],
            commands: Commands::default(),
            checks: DeviceChecks::new(session, report_buffer),
            device,
            batch: Batch::default(),
            stall: None,
            stopping: None,
            has_told_of_drops: false,
            has_told_of_cut_loops: false,
            has_met_abort: false,
            aborted: BTreeSet::new(),
            abort_message: Vec::new(),
        }
    }

    /// Prints the whole records that were reserved before now, and says whether there were any.
    pub fn catch_up(&mut self) -> bool {
        let (start, head) = (self.reader.tail(), self.reader.head());
        let due = self.reader.bytes_until(head).unwrap_or(0);
        let mut has_news = false;
        while self.print_a_batch() {
            has_news = true;
            let taken = self.reader.tail().wrapping_sub(start);
            if taken > due || (taken == due && !self.reader.has_unread_spare()) {
                break;
            }
        }
        if has_news || due == 0 {
            self.stall = None;
        } else {
            self.mind_a_stall(head);
        }
        self.tell_of_first_drop();
        self.tell_of_cut_loops();
        self.mind_a_stop(has_news);
        has_news
    }

    pub fn has_printed_up_to(&self, position: u32) -> bool {
        self.reader.tail().wrapping_sub(position).cast_signed() >= 0
    }

    /// For the commands of a submission that is about to be made.
    pub fn expect(&mut self, commands: Vec<Command>) {
        let tail = self.reader.tail();
        self.commands.forget_the_printed(|position| tail.wrapping_sub(position).cast_signed() >= 0);
        self.commands.add(commands);
    }

    /// Tells the findings of these submissions, which have finished, and writes their captures.
    pub fn conclude(&mut self, submissions: &[u64]) {
        let finished = self.commands.finish(submissions, self.reader.head());
        let options = &self.session.options;
        // Messages alone can wait, which keeps the device busy.
        if options.checks.is_empty() && options.capture_folder.is_none() && !self.must_stop() {
            return;
        }
        self.catch_up();
        self.checks.tell_of_finished(&self.commands);
        self.write_captures(&finished);
        self.mind_a_stop(false);
    }

    fn write_captures(&self, commands: &[Command]) {
        for command in commands {
            let has_aborted = self.aborted.contains(&command.number());
            // An abort that stops the work may cut any other command short.
            let may_be_cut_short =
                self.reader.has_aborted() && self.session.options.on_abort != OnAbort::Continue;
            let has_other_results =
                may_be_cut_short || self.checks.first_altered.is_some_and(|first| first <= command.number());
            self.session.captures.write(
                self.session,
                command,
                Circumstances { device: &self.device, has_aborted, has_other_results },
            );
        }
    }

    /// Whether an abort or a finding must end the program.
    pub fn must_stop(&self) -> bool {
        self.has_stopping_abort() || (self.session.options.stops_on_finding && self.checks.has_told)
    }

    fn has_stopping_abort(&self) -> bool {
        self.session.options.on_abort == OnAbort::Stop && self.reader.has_aborted()
    }

    /// Whether the program's end has been, or soon will be, asked for.
    pub fn is_stopped(&self) -> bool {
        self.stopping.is_some()
    }

    /// Reads the ring for the last time.
    pub fn finish(mut self) {
        self.catch_up();
        // An unfinished copy has each count from another moment.
        let is_unfinished = self.uncopied.load(Ordering::Acquire) != 0;
        let head = if is_unfinished { self.reader.head() } else { self.reader.last_head() };
        let capacity = self.session.capacity;
        let is_damaged = self.reader.bytes_until(head).is_none();
        let end = if is_damaged { self.reader.tail().wrapping_add(capacity) } else { head };
        let mut missing = 0;
        while let Some(rest @ 1..) = self.reader.bytes_until(end) {
            missing += self.pass_gap(rest);
            self.print_a_batch();
        }
        missing += self.print_past_the_head();
        if is_damaged {
            self.session.lock_tally().is_damaged = true;
            self.warn(
                "its ring is damaged, so messages may be missing",
                "look for a store through a wild address",
            );
        } else {
            self.tell_of_gap(missing);
        }
        if is_unfinished {
            let cause =
                format!("{}: what it printed after the program's last wait may be missing", self.device);
            let help =
                "it can neither import nor export memory, so its ring was read only while the program ran";
            self.session.report_lost(&Diagnostic::new(cause).help(help));
        }
        self.checks.finish(&self.commands, self.reader.has_aborted());
        self.print_waiting_abort();
        self.write_captures(&Vec::from_iter(self.commands.unfinished().cloned()));
        if self.reader.has_aborted() && !self.has_met_abort {
            let help = "it was cut off, or a store through a wild address set the flag";
            self.warn("a shader aborted, but its message never came", help);
        }
        let mut tally = self.session.lock_tally();
        tally.dropped = tally.dropped.saturating_add(self.reader.dropped());
        tally.must_stop |= self.has_stopping_abort();
        if self.reader.has_aborted() {
            tally.aborts = tally.aborts.max(1);
        }
    }

    /// Prints the records that a stale head does not count, and gives the bytes of the gaps before them.
    fn print_past_the_head(&mut self) -> u64 {
        let (session, start, mut missing) = (self.session, self.reader.tail(), 0);
        // No shader has been given room beyond one more lap.
        while let Some(lap) = session.capacity.checked_sub(self.reader.tail().wrapping_sub(start)) {
            let most = if self.reader.has_stale_head() { lap } else { lap.min(layout::LOOKAHEAD) };
            let next =
                session.modules.with_formats(|formats| self.reader.bytes_until_a_record(formats, most));
            let Some(gap) = next else { break };
            missing += self.pass_gap(gap);
            if !self.print_a_batch() {
                break;
            }
        }
        missing
    }

    fn print_a_batch(&mut self) -> bool {
        let session = self.session;
        session.modules.with_formats(|formats| self.reader.take(formats, &mut self.batch));
        if self.batch.is_empty() {
            return false;
        }
        // The batch is a copy, so shaders need not wait for the output.
        self.reader.free();
        let Batch { messages, events, formats, .. } = &self.batch;
        self.checks.workgroups.take_in(events);
        if let Ok((mut log, 1..)) = decode_records(bytemuck::cast_slice(messages), formats) {
            session.lock_tally().messages +=
                if session.options.follows { 0 } else { log.messages().len() as u64 };
            session.sink.messages(&mut log, &self.commands);
        }
        if !self.batch.abort.is_empty() {
            let (record, formats) = (take(&mut self.batch.abort), take(&mut self.batch.formats));
            let decoded = decode_records(bytemuck::cast_slice(&record), &formats).ok();
            let word = decoded.and_then(|(log, _)| log.messages().next()?.command_word());
            let command = word.and_then(|word| self.commands.find(word)).cloned();
            self.meet_abort(Abort { record, formats, command });
        }
        self.reader.mark_printed();
        true
    }

    fn meet_abort(&mut self, abort: Abort) {
        self.has_met_abort = true;
        self.aborted
            .extend(abort.command.as_ref().filter(|_| self.session.captures.is_open()).map(Command::number));
        match self.session.options.on_abort {
            OnAbort::Stop => return self.begin_stop().abort = Some(abort),
            OnAbort::LoseDevice if self.abort_message.is_empty() => {
                self.abort_message = self.session.modules.abort_message(&abort.record, &abort.formats);
            }
            _ => {}
        }
        self.print_abort(&abort);
    }

    fn print_abort(&self, Abort { record, formats, command }: &Abort) {
        if let Ok((mut log, 1..)) = decode_records(bytemuck::cast_slice(record), formats) {
            self.session.lock_tally().aborts += 1;
            let stage = log.messages().next().and_then(|message| message.stage());
            self.session.modules.recall(command.as_ref(), stage, &*self.session.sink);
            self.session.sink.abort(&mut log, command.as_ref());
        }
    }

    fn print_waiting_abort(&mut self) {
        if let Some(abort) = self.stopping.as_mut().and_then(|stopping| stopping.abort.take()) {
            self.print_abort(&abort);
        }
    }

    fn begin_stop(&mut self) -> &mut Stopping {
        let now = Instant::now();
        self.stopping.get_or_insert(Stopping { since: now, last_news: now, abort: None })
    }

    fn mind_a_stop(&mut self, has_news: bool) {
        if !self.must_stop() {
            return;
        }
        let stopping = self.begin_stop();
        if has_news {
            stopping.last_news = Instant::now();
        }
        let (is_quiet, is_late) =
            (stopping.last_news.elapsed() > QUIET, stopping.since.elapsed() > STOP_PATIENCE);
        // A shader sets the flag before it writes its message.
        if (is_quiet && self.has_met_abort) || is_late || !self.has_stopping_abort() {
            self.print_waiting_abort();
            self.session.lock_tally().must_stop = true;
        }
    }

    /// Gives up on a record that a wild store has spoiled, since it would block the ring for ever.
    fn mind_a_stall(&mut self, head: u32) {
        let now = Stall { since: Instant::now(), head, dropped: self.reader.dropped(), is_overtaken: false };
        let stall = *self.stall.get_or_insert(now);
        if stall.since.elapsed() < GAP_PATIENCE {
            return;
        }
        if stall.is_overtaken {
            let missing = self.pass_gap(self.reader.bytes_until(stall.head).unwrap_or(0));
            self.tell_of_gap(missing);
            self.stall = None;
        } else if (stall.head, stall.dropped) != (now.head, now.dropped) {
            self.stall = Some(Stall { is_overtaken: true, ..now });
        }
    }

    /// As [`Self::catch_up`], as if the ring had had no news for so long.
    #[cfg(test)]
    pub fn catch_up_after(&mut self, time: Duration) {
        self.stall.iter_mut().for_each(|stall| stall.since -= time);
        self.stopping.iter_mut().for_each(|stopping| stopping.last_news -= time);
        self.catch_up();
    }

    fn pass_gap(&mut self, most: u32) -> u64 {
        let passed = self.session.modules.with_formats(|formats| self.reader.pass_gap(formats, most));
        if passed > 0 {
            self.checks.workgroups.forget_the_unfinished();
        }
        self.reader.free();
        self.reader.mark_printed();
        passed.into()
    }

    fn tell_of_gap(&self, bytes: u64) {
        if bytes > 0 {
            self.session.lock_tally().missing_bytes += bytes;
            let what =
                format!("some messages are missing: {} of its ring were unfinished", counted(bytes, "byte"));
            self.warn(&what, "a shader was cut off while it printed, or stored through a wild address");
        }
    }

    fn tell_of_first_drop(&mut self) {
        if !self.has_told_of_drops && self.reader.dropped() > 0 {
            self.has_told_of_drops = true;
            self.warn("its ring is full, so messages are being dropped", "they are counted at the end");
        }
    }

    fn tell_of_cut_loops(&mut self) {
        if !self.has_told_of_cut_loops && self.cut_loops.load(Ordering::Acquire) != 0 {
            self.has_told_of_cut_loops = true;
            self.session.lock_tally().has_driver_fault = true;
            self.session.sink.error(&quirks::cut_loops(""));
        }
    }

    fn warn(&self, what: &str, help: &str) {
        self.session.sink.warn(&Diagnostic::new(format!("{}: {what}", self.device)).help(help));
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        self.session.lock_tally().open_devices -= 1;
    }
}
