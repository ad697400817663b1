//! The server that the runs of `vkprintf test` are forked from. `suite/launcher.rs` has the other side.
//!
//! It has one thread, and never opens a device or compiles a test's own text, so a fork is safe and no
//! test can harm the next.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::path::Path;

use libc::{SIGCHLD, SIGHUP, SIGINT, SIGTERM, c_int};
use rustc_hash::FxHashSet;

use super::{Exit, system};
use crate::frontend;
use crate::suite::Request;

/// Returns only in a fork, with the arguments that it is to run with.
pub fn serve() -> Vec<OsString> {
    match serve_until_forked() {
        Ok(Some(arguments)) => arguments,
        Ok(None) => system::exit(Exit::Done),
        Err(cause) => system::exit(super::fail(&anyhow::Error::from(cause).context("cannot start a run"))),
    }
}

fn serve_until_forked() -> io::Result<Option<Vec<OsString>>> {
    let socket = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let (nothing, server) = (File::open("/dev/null")?, std::process::id());
    let mut warmed: FxHashSet<(&str, String)> = FxHashSet::default();
    let mut has_preloaded = false;
    for line in BufReader::new(&socket).lines() {
        let Request { folder, shader, arguments, preloads_drivers } = serde_json::from_str(&line?)?;
        if let Some((name, source)) = empty_like(&Path::new(&folder).join(shader))
            && warmed.insert((name, source.clone()))
        {
            _ = frontend::compile(name, source.as_bytes(), &Default::default());
        }
        if preloads_drivers && !std::mem::replace(&mut has_preloaded, true) {
            crate::gpu::preload_drivers();
        }
        let held = HeldSignals::new();
        // SAFETY: the process has one thread.
        match unsafe { libc::fork() } {
            ..0 => return Err(io::Error::last_os_error()),
            0 => {
                // SAFETY: the calls touch no memory, and both descriptors are open.
                let parent = unsafe {
                    libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                    libc::dup2(nothing.as_raw_fd(), libc::STDIN_FILENO);
                    libc::getppid()
                };
                std::env::set_current_dir(folder)?;
                return Ok((parent.cast_unsigned() == server).then_some(arguments));
            }
            run => (&socket).write_all(&held.wait_for(run).to_ne_bytes())?,
        }
    }
    Ok(None)
}

/// The name and text of a shader that needs the same built-in symbols, and nothing else.
fn empty_like(shader: &Path) -> Option<(&'static str, String)> {
    let bytes = shader.is_file().then(|| frontend::read_shader(shader))?.ok()?;
    let text = crate::text::decode(&bytes).content;
    let mut words =
        text.lines().find_map(|line| line.trim_start().strip_prefix("#version"))?.split_whitespace();
    let number: u16 = words.next()?.parse().ok()?;
    let profile = words.next().filter(|word| ["core", "es"].contains(word)).unwrap_or_default();
    Some(("empty.comp", format!("#version {number} {profile}\nvoid main() {{}}")))
}

/// For as long as it lives, a request to stop waits until it is asked for.
struct HeldSignals {
    held: libc::sigset_t,
    before: libc::sigset_t,
}

impl HeldSignals {
    fn new() -> Self {
        // SAFETY: a zeroed set is valid to pass, and the calls fill both.
        unsafe {
            let (mut held, mut before) = (std::mem::zeroed(), std::mem::zeroed());
            libc::signal(SIGCHLD, libc::SIG_DFL);
            libc::sigemptyset(&mut held);
            for signal in
                [SIGCHLD, SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&one| !system::is_ignored(one))
            {
                libc::sigaddset(&mut held, signal);
            }
            libc::sigprocmask(libc::SIG_BLOCK, &held, &mut before);
            Self { held, before }
        }
    }

    /// Gives a run's wait status. A request to stop goes on to the run, and ends the server after it.
    fn wait_for(&self, run: libc::pid_t) -> c_int {
        let (mut status, mut signal, mut must_stop) = (0, 0, false);
        // SAFETY: the pointers are to locals, and the run is this process's child.
        unsafe {
            while libc::waitpid(run, &mut status, libc::WNOHANG) == 0 {
                if libc::sigwait(&self.held, &mut signal) == 0 && signal != SIGCHLD {
                    libc::kill(run, signal);
                    must_stop = true;
                }
            }
        }
        if must_stop {
            system::exit(Exit::Died);
        }
        status
    }
}

impl Drop for HeldSignals {
    fn drop(&mut self) {
        // SAFETY: the set is the one that `new` was given.
        unsafe { libc::sigprocmask(libc::SIG_SETMASK, &self.before, std::ptr::null_mut()) };
    }
}
