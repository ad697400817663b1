//! The program and all that it has started.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};

/// How long they have to clear up, before they are killed.
const GRACE: Duration = Duration::from_secs(2);

pub struct Family {
    /// The children that this process had before the program, such as the `tee` of `> >(tee log)`.
    strangers: Vec<Pid>,
}

impl Family {
    /// Call it before the program is started.
    pub fn new() -> Self {
        Self { strangers: descendants(&[]) }
    }

    /// Each after its parent. Orphans are among them, since this process is their subreaper.
    pub fn members(&self) -> Vec<Pid> {
        descendants(&self.strangers)
    }

    pub fn signal_all(&self, signal: Signal) {
        self.members().into_iter().for_each(|member| _ = kill_process(member, signal));
    }

    /// Parents are asked first, so that no script goes on to its next command.
    pub fn end(&self) {
        self.signal_all(Signal::TERM);
        let asked = Instant::now();
        while asked.elapsed() < GRACE && !self.members().is_empty() {
            std::thread::sleep(Duration::from_millis(10));
        }
        self.signal_all(Signal::KILL);
    }
}

/// The living ones, but for those of `left_out` and all below them.
fn descendants(left_out: &[Pid]) -> Vec<Pid> {
    // Usually there is no child, and reading all of /proc takes milliseconds.
    let only_look = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    if waitid(WaitId::All, only_look).is_err_and(|cause| cause == rustix::io::Errno::CHILD) {
        return Vec::new();
    }
    let mut children: HashMap<Pid, Vec<Pid>> = HashMap::new();
    for entry in std::fs::read_dir("/proc").into_iter().flatten().flatten() {
        let process = entry.file_name().to_str().and_then(pid).filter(|process| !left_out.contains(process));
        if let Some((process, parent)) = process.and_then(|process| Some((process, parent_of(process)?))) {
            children.entry(parent).or_default().push(process);
        }
    }
    let mut members = children.remove(&rustix::process::getpid()).unwrap_or_default();
    let mut searched = 0;
    while let Some(member) = members.get(searched) {
        members.extend(children.remove(member).unwrap_or_default());
        searched += 1;
    }
    members
}

fn pid(text: &str) -> Option<Pid> {
    Pid::from_raw(text.parse().ok()?)
}

/// None for a process that has ended.
fn parent_of(process: Pid) -> Option<Pid> {
    let status = std::fs::read(format!("/proc/{}/stat", process.as_raw_nonzero())).ok()?;
    let status = String::from_utf8_lossy(&status);
    // The name before these fields may hold anything.
    let fields: Vec<&str> = status.rsplit_once(')')?.1.split_whitespace().collect();
    let (state, parent, threads) = (*fields.first()?, *fields.get(1)?, *fields.get(17)?);
    // The state is the main thread's, which others may outlive.
    pid(parent).filter(|_| (state, threads) != ("Z", "1"))
}
