//! Waits for the program, passes signals on to it, and ends it after an abort.
//!
//! No signal ends this process first: it must outlive the program to print what that left.

use std::io;
use std::process::Child;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use libc::{SI_KERNEL, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use rustix::process::{Pid, Signal, WaitOptions, WaitStatus};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use super::family;
use crate::cli::system;
use crate::exec::Session;

const TICK: Duration = Duration::from_millis(10);
/// How long a child that the program leaves behind has to open a device.
const LINGER: Duration = Duration::from_secs(2);
/// What a shell adds to the number of the signal that ended a program.
const SIGNALLED: i32 = 128;

pub struct Ending {
    pub code: u8,
    pub was_signalled: bool,
    /// The program's children that are still running.
    pub survivors: usize,
}

/// A signal to this process.
struct Caught {
    signal: i32,
    /// A terminal signals the program too.
    is_from_a_terminal: bool,
}

pub struct Supervisor {
    caught: Receiver<Caught>,
}

impl Supervisor {
    pub fn new() -> io::Result<Self> {
        // One that is ignored, as under `nohup`, stays so for the program.
        let requests = [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2];
        let heard = requests.into_iter().filter(|&signal| !system::is_ignored(signal)).chain([SIGCHLD]);
        let mut signals = SignalsInfo::<WithRawSiginfo>::new(heard)?;
        let (sender, caught) = mpsc::channel();
        std::thread::Builder::new().spawn(move || {
            for info in signals.forever() {
                _ = sender
                    .send(Caught { signal: info.si_signo, is_from_a_terminal: info.si_code == SI_KERNEL });
            }
        })?;
        rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
        Ok(Self { caught })
    }

    pub fn wait(&self, child: Child, session: &Session) -> Ending {
        let program = Pid::from_child(&child);
        let mut has_been_asked = false;
        let status = loop {
            if let Some(status) = reap(program) {
                break status;
            }
            if let Some((signal, is_from_a_terminal)) = self.next_request() {
                has_been_asked = true;
                if !is_from_a_terminal {
                    _ = rustix::process::kill_process(program, signal);
                }
            }
            if session.tally().must_stop {
                family::end();
            }
        };
        let survivors = self.wait_for_children(program, session, has_been_asked && status.signaled());
        let code = status.terminating_signal().map(|signal| SIGNALLED + signal).or(status.exit_status());
        Ending { code: code.unwrap_or_default() as u8, was_signalled: status.signaled(), survivors }
    }

    /// Waits for as long as one has a device open, and gives the number that are left.
    fn wait_for_children(&self, program: Pid, session: &Session, was_ended_on_request: bool) -> usize {
        if was_ended_on_request && session.tally().open_devices > 0 {
            // A script that dies of a signal does not pass it on.
            family::signal_all(Signal::TERM);
        }
        let mut last_seen_busy = Instant::now();
        loop {
            reap(program);
            let (tally, survivors) = (session.tally(), family::members().len());
            if survivors > 0 && tally.must_stop {
                family::end();
                return 0;
            }
            if survivors == 0 || last_seen_busy.elapsed() > LINGER {
                return survivors;
            }
            if tally.open_devices > 0 {
                last_seen_busy = Instant::now();
            }
            if self.next_request().is_some() {
                family::end();
            }
        }
    }

    /// Waits a tick, or until a child ends.
    fn next_request(&self) -> Option<(Signal, bool)> {
        let caught = self.caught.recv_timeout(TICK).ok().filter(|caught| caught.signal != SIGCHLD)?;
        Some((Signal::from_named_raw(caught.signal)?, caught.is_from_a_terminal))
    }
}

/// Reaps every child that has ended, and gives the program's status if it is one of them.
fn reap(program: Pid) -> Option<WaitStatus> {
    let ended = std::iter::from_fn(|| rustix::process::wait(WaitOptions::NOHANG).ok().flatten());
    ended.filter(|(child, _)| *child == program).map(|(_, status)| status).last()
}
