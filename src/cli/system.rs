//! Signals and process exit: how the last words get out when a driver or a compiler dies.

use std::cell::Cell;
use std::sync::{LazyLock, OnceLock};

use super::Exit;
use crate::run::Interrupt;

/// Shared by the handlers and the run.
pub static INTERRUPT: LazyLock<Interrupt> = LazyLock::new(Interrupt::default);

/// What to say if this thread crashes. It is made beforehand, since a handler may not allocate.
#[cfg_attr(not(unix), allow(dead_code))]
pub struct LastWords {
    pub stderr: String,
    pub stdout: String,
    pub exit: Exit,
}

static SETTLED: OnceLock<Exit> = OnceLock::new();

thread_local! {
    static LAST_WORDS: Cell<Option<&'static LastWords>> = const { Cell::new(None) };
}

/// Runs code that calls into a compiler or a driver. A crash on this thread ends the process with `words`.
pub fn guarded<T>(words: LastWords, work: impl FnOnce() -> T) -> T {
    let before = LAST_WORDS.replace(Some(Box::leak(Box::new(words))));
    let result = work();
    LAST_WORDS.set(before);
    result
}

/// All has been said. From now on a crash on any thread ends the process quietly, with this code.
pub fn settle(code: Exit) {
    _ = SETTLED.set(code);
    #[cfg(unix)]
    if let Ok(nothing) = std::fs::File::create("/dev/null") {
        // SAFETY: both descriptors are open.
        unsafe { libc::dup2(std::os::fd::AsRawFd::as_raw_fd(&nothing), libc::STDERR_FILENO) };
    }
}

/// Ends the process with no clean-up: a driver's would take time at best, and at worst hang or crash.
pub fn exit(code: Exit) -> ! {
    // SAFETY: all output is unbuffered or has been flushed.
    unsafe { libc::_exit(code as i32) }
}

#[cfg(not(unix))]
pub fn install_handlers() {}

#[cfg(unix)]
pub use unix::{die_by, install_handlers, is_ignored, is_running, send};

// Sessions and groups are asked of libc: one whose leader is outside the container has the id 0, which
// rustix's `Pid` may not hold.

#[cfg(has_layer)]
pub fn leads_its_session() -> bool {
    // SAFETY: the calls touch no memory.
    unsafe { libc::getsid(0) == libc::getpid() }
}

/// The process group of a child that has left this process's own.
#[cfg(has_layer)]
pub fn other_group_of(child: rustix::process::Pid) -> Option<rustix::process::Pid> {
    // SAFETY: the calls touch no memory.
    let (group, own) = unsafe { (libc::getpgid(child.as_raw_pid()), libc::getpgrp()) };
    rustix::process::Pid::from_raw(group.max(0)).filter(|_| group != own)
}

/// A larger pipe takes a batch of messages in one write.
pub fn widen_stdout_pipe() {
    // SAFETY: the call only resizes a pipe, and fails harmlessly on anything else.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::fcntl(libc::STDOUT_FILENO, libc::F_SETPIPE_SZ, 1 << 20)
    };
}

#[cfg(unix)]
mod unix {
    use std::sync::LazyLock;

    use libc::c_int;

    use super::{Exit, INTERRUPT, LAST_WORDS, SETTLED};

    pub fn install_handlers() {
        LazyLock::force(&INTERRUPT);
        let faults = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGABRT, libc::SIGTRAP];
        faults.into_iter().for_each(|signal| handle(signal, on_fault));
        // A file past the size limit then fails as on a full disk, and the run's ending is still told.
        // SAFETY: ignoring a signal runs no code.
        unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
    }

    pub fn is_ignored(signal: c_int) -> bool {
        // SAFETY: a zeroed `sigaction` is valid, and with no new action the call only reads.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action);
            action.sa_sigaction == libc::SIG_IGN
        }
    }

    /// Signals a child, with the process group that it leads if it has one.
    pub fn send(child: u32, signal: c_int) {
        let child = child as libc::pid_t;
        // SAFETY: `kill` touches no memory.
        unsafe {
            if libc::kill(-child, signal) != 0 {
                libc::kill(child, signal);
            }
        }
    }

    /// Reaps the child if it has ended.
    pub fn is_running(child: u32) -> bool {
        // SAFETY: the status may be null.
        unsafe { libc::waitpid(child as libc::pid_t, std::ptr::null_mut(), libc::WNOHANG) == 0 }
    }

    fn handle(signal: c_int, handler: extern "C" fn(c_int)) {
        // SAFETY: a zeroed `sigaction` is valid, and the handler makes only async-signal-safe calls.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = handler as usize;
            action.sa_flags = libc::SA_ONSTACK | libc::SA_RESTART;
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
    }

    fn say(stream: c_int, text: &str) {
        // SAFETY: the pointer and length are those of `text`.
        unsafe { libc::write(stream, text.as_ptr().cast(), text.len()) };
    }

    pub fn die_by(signal: c_int) {
        // SAFETY: both calls are async-signal-safe.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }

    extern "C" fn on_fault(signal: c_int) {
        if let Some(&code) = SETTLED.get() {
            super::exit(code);
        }
        if let Some(words) = LAST_WORDS.get() {
            say(libc::STDOUT_FILENO, &words.stdout);
            say(libc::STDERR_FILENO, &words.stderr);
            super::exit(words.exit);
        }
        // With no dispatch under way, or ever given up on, there are no messages to save.
        if !INTERRUPT.is_waiting() && !INTERRUPT.was_abandoned() {
            return die_by(signal);
        }
        // This is one of the driver's threads. Parked, it leaves the log for the main thread to read.
        INTERRUPT.report_crash();
        loop {
            // SAFETY: `sleep` is async-signal-safe.
            unsafe { libc::sleep(10) };
            if INTERRUPT.is_waiting() {
                say(libc::STDERR_FILENO, "error: the driver crashed, and its messages cannot be reached\n");
                super::exit(Exit::Died);
            }
        }
    }
}
