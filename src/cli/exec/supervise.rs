//! Waits for the program, passes signals on to it, and ends it after an abort.
//!
//! A signal that asks for an end is the program's: this process must outlive it to print what it left.

use std::io;
use std::process::Child;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use libc::{SI_KERNEL, SIGALRM, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXFSZ};
use rustix::process::{Pid, Signal, WaitOptions, WaitStatus};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use super::family::Family;
use super::unreached::Unreached;
use crate::cli::system;
use crate::exec::Session;

const TICK: Duration = Duration::from_millis(10);
/// How long a child that the program leaves behind has to open a device.
const LINGER: Duration = Duration::from_secs(2);
/// What a shell adds to the number of the signal that ended a program.
const SIGNALLED: i32 = 128;
/// A signal that comes this soon after the program's end may be the one that ended it.
const ECHO: Duration = Duration::from_millis(250);

const ENDING_SIGNALS: [i32; 5] = [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGALRM];
const OTHER_SIGNALS: [i32; 2] = [SIGUSR1, SIGUSR2];

pub struct Ending {
    pub code: u8,
    /// The one that killed the program.
    pub signal: Option<i32>,
    /// The program's children that are still running.
    pub survivors: Vec<Pid>,
}

/// A signal to this process.
struct Caught {
    signal: i32,
    /// Whether a terminal sent it to this whole process group.
    is_from_a_terminal: bool,
}

impl Caught {
    fn new(info: &libc::siginfo_t) -> Self {
        // A hang-up goes to the session's leader alone.
        let is_for_group = matches!(info.si_signo, SIGINT | SIGQUIT)
            || (info.si_signo == SIGHUP && !system::leads_its_session());
        Self { signal: info.si_signo, is_from_a_terminal: is_for_group && info.si_code == SI_KERNEL }
    }

    fn asks_for_an_end(&self) -> bool {
        ENDING_SIGNALS.contains(&self.signal)
    }

    /// Sees that the program gets it as it would have in this process's place.
    fn pass_on(&self, program: Pid, signal: Signal) {
        if !self.is_from_a_terminal {
            _ = rustix::process::kill_process(program, signal);
        } else if let Some(group) = system::other_group_of(program) {
            _ = rustix::process::kill_process_group(group, signal);
        }
    }
}

pub struct Supervisor {
    caught: Receiver<Caught>,
    family: Family,
}

impl Supervisor {
    pub fn new() -> io::Result<Self> {
        // One that is ignored, as under `nohup`, stays so for the program. With SIGXFSZ caught, a file
        // past the size limit fails as on a full disk.
        let wanted = ENDING_SIGNALS.into_iter().chain(OTHER_SIGNALS).chain([SIGXFSZ]);
        let heard = wanted.filter(|&signal| !system::is_ignored(signal)).chain([SIGCHLD]);
        let mut signals = SignalsInfo::<WithRawSiginfo>::new(heard)?;
        let (sender, caught) = mpsc::channel();
        std::thread::Builder::new()
            .spawn(move || signals.forever().for_each(|info| _ = sender.send(Caught::new(&info))))?;
        rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
        Ok(Self { caught, family: Family::new() })
    }

    pub fn wait(&self, child: Child, session: &Session, unreached: &mut Unreached) -> Ending {
        let program = Pid::from_child(&child);
        let mut has_been_asked = false;
        let status = loop {
            if let Some(status) = reap(program) {
                break status;
            }
            unreached.look(&self.family, session);
            if session.tally().must_stop {
                self.family.end();
                // In case /proc does not show it.
                _ = rustix::process::kill_process(program, Signal::KILL);
            }
            if let Some((caught, signal)) = self.next_request() {
                has_been_asked |= caught.asks_for_an_end();
                caught.pass_on(program, signal);
            }
        };
        let survivors =
            self.wait_for_children(program, session, unreached, has_been_asked && status.signaled());
        let code = status.terminating_signal().map(|signal| SIGNALLED + signal).or(status.exit_status());
        Ending { code: code.unwrap_or_default() as u8, signal: status.terminating_signal(), survivors }
    }

    /// For when the program has ended: a further signal then ends this process, whose output may be blocked.
    pub fn give_way(self) {
        let die_on_request = move || {
            std::thread::sleep(ECHO);
            self.caught.try_iter().for_each(drop);
            self.caught
                .iter()
                .filter(Caught::asks_for_an_end)
                .for_each(|caught| system::die_by(caught.signal));
        };
        _ = std::thread::Builder::new().spawn(die_on_request);
    }

    /// Waits for as long as one has a device open, or is opening or closing one, and gives those that are left.
    fn wait_for_children(
        &self,
        program: Pid,
        session: &Session,
        unreached: &mut Unreached,
        was_ended_on_request: bool,
    ) -> Vec<Pid> {
        if was_ended_on_request && session.tally().has_a_device() {
            // A script that dies of a signal does not pass it on.
            self.family.signal_all(Signal::TERM);
        }
        let mut last_seen_busy = Instant::now();
        loop {
            reap(program);
            let (tally, survivors) = (session.tally(), self.family.members());
            if !survivors.is_empty() && tally.must_stop {
                self.family.end();
                return Vec::new();
            }
            if survivors.is_empty() || last_seen_busy.elapsed() > LINGER {
                return survivors;
            }
            unreached.look(&self.family, session);
            if tally.has_a_device() {
                last_seen_busy = Instant::now();
            }
            match self.next_request() {
                Some((caught, _)) if caught.asks_for_an_end() => self.family.end(),
                Some((_, signal)) => self.family.signal_all(signal),
                None => {}
            }
        }
    }

    /// Waits a tick, or until a child ends.
    fn next_request(&self) -> Option<(Caught, Signal)> {
        let caught = self.caught.recv_timeout(TICK).ok()?;
        let signal = Signal::from_named_raw(caught.signal)?;
        (!matches!(caught.signal, SIGCHLD | SIGXFSZ)).then_some((caught, signal))
    }
}

/// Reaps every child that has ended, and gives the program's status if it is one of them.
fn reap(program: Pid) -> Option<WaitStatus> {
    let ended = std::iter::from_fn(|| rustix::process::wait(WaitOptions::NOHANG).ok().flatten());
    ended.filter(|(child, _)| *child == program).map(|(_, status)| status).last()
}
