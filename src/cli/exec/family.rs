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

    /// As [`Self::members`], from the kernel's lists of children. It is quick, but may miss some.
    pub fn glance(&self) -> Vec<Pid> {
        let mut members = children_of(rustix::process::getpid());
        members.retain(|member| !self.strangers.contains(member));
        let mut searched = 0;
        while let Some(&member) = members.get(searched) {
            members.extend(children_of(member));
            searched += 1;
        }
        members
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

fn children_of(process: Pid) -> Vec<Pid> {
    read_each_thread(process, "children").collect::<String>().split_whitespace().filter_map(pid).collect()
}

pub fn thread_names(process: Pid) -> impl Iterator<Item = String> {
    read_each_thread(process, "comm")
}

fn read_each_thread(process: Pid, file: &'static str) -> impl Iterator<Item = String> {
    let threads = std::fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    threads.filter_map(move |thread| std::fs::read_to_string(thread.path().join(file)).ok())
}

/// One of a process's files in `/proc`.
pub fn read_proc(process: Pid, file: &str) -> Option<String> {
    std::fs::read(format!("/proc/{process}/{file}")).ok().map(|bytes| String::from_utf8_lossy(&bytes).into())
}

/// The fields of `/proc/PID/stat` from the state on. The name before them may hold anything.
fn stat_of(process: Pid) -> Option<Vec<String>> {
    Some(read_proc(process, "stat")?.rsplit_once(')')?.1.split_whitespace().map(str::to_owned).collect())
}

/// None for a process that has ended.
fn parent_of(process: Pid) -> Option<Pid> {
    let fields = stat_of(process)?;
    let (state, parent, threads) = (fields.first()?, fields.get(1)?, fields.get(17)?);
    // The state is the main thread's, which others may outlive.
    pid(parent).filter(|_| state != "Z" || threads != "1")
}

/// Whether it has run a program of its own since it was forked.
pub fn has_called_exec(process: Pid) -> bool {
    let flags = stat_of(process).and_then(|fields| fields.get(6)?.parse::<u32>().ok());
    flags.is_some_and(|flags| flags & libc::PF_FORKNOEXEC.cast_unsigned() == 0)
}
