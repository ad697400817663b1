//! Keeps a run of tiny steps on one core, for as long as that is faster.
//!
//! lavapipe hands each dispatch to its threads, and waking one on another core can cost ten times as
//! much as a small pass.

use std::time::{Duration, Instant};

/// The least time that a pace is measured over.
const WINDOW: Duration = Duration::from_millis(3);
/// A pass that takes longer is worth more cores.
const TINY_PASS: Duration = Duration::from_micros(300);

pub struct Huddle {
    passes: u32,
    /// The step at which the current window began, and when.
    since: Option<(u32, Instant)>,
    /// While on one core: how long a step took on all of them, and which they were.
    before: Option<(Duration, cores::Set)>,
    /// How many windows to let pass before the next try, and how many after that one fails.
    wait: u32,
    next_wait: u32,
}

impl Huddle {
    pub fn new(passes: u32) -> Self {
        Self { passes, since: None, before: None, wait: 0, next_wait: 16 }
    }

    pub fn note_step(&mut self, step: u32) {
        let (first, started) = *self.since.get_or_insert((step, Instant::now()));
        if started.elapsed() < WINDOW {
            return;
        }
        // A window with no step in it is as slow as can be told.
        let pace = started.elapsed() / step.saturating_sub(first).max(1);
        match &self.before {
            Some((on_all, _)) if pace > *on_all => {
                self.spread();
                (self.wait, self.next_wait) = (self.next_wait, self.next_wait.saturating_mul(2).min(1024));
            }
            Some(_) => {}
            None if self.wait > 0 => self.wait -= 1,
            None if pace < TINY_PASS * self.passes => {
                self.before = cores::keep_to_one().map(|all| (pace, all))
            }
            None => {}
        }
        self.since = Some((step, Instant::now()));
    }

    /// Gives every thread its cores back.
    pub fn spread(&mut self) {
        self.before.take().iter().for_each(|(_, all)| cores::give_every_thread(all));
    }
}

#[cfg(target_os = "linux")]
mod cores {
    pub use rustix::thread::CpuSet as Set;
    use rustix::thread::{Pid, sched_getaffinity, sched_getcpu, sched_setaffinity};

    /// Gives the cores that the process had.
    pub fn keep_to_one() -> Option<Set> {
        let (all, mut one, own) = (sched_getaffinity(None).ok()?, Set::new(), sched_getcpu());
        one.set((own < Set::MAX_CPU).then_some(own)?);
        give_every_thread(&one);
        Some(all)
    }

    /// A thread that refuses, or has ended, costs only speed.
    pub fn give_every_thread(cores: &Set) {
        let threads = std::fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
        for thread in threads.filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)) {
            _ = sched_setaffinity(Some(thread), cores);
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod cores {
    pub struct Set;

    pub fn keep_to_one() -> Option<Set> {
        None
    }

    pub fn give_every_thread(_: &Set) {}
}
