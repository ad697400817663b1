//! Starts, watches and signals processes, through `/proc`.

use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use super::{Folder, files_under};

/// Tests that run in the background, or under `nohup`, would hand these down as ignored.
pub fn heed_signals(command: &mut Command) -> &mut Command {
    // SAFETY: between fork and exec there are only system calls.
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGINT, libc::SIG_DFL);
            libc::signal(libc::SIGHUP, libc::SIG_DFL);
            Ok(())
        })
    }
}

pub fn start(folder: &Folder, mut command: Command) -> Child {
    std::fs::create_dir_all(folder.path("tmp")).unwrap();
    command.env("TMPDIR", folder.path("tmp")).stdout(Stdio::piped()).stderr(Stdio::piped());
    heed_signals(&mut command).spawn().unwrap()
}

/// The `stat` fields of each live process that works in the folder.
pub fn processes_in(folder: &Folder) -> Vec<Vec<String>> {
    let own = folder.path(".").canonicalize().unwrap();
    let all = std::fs::read_dir("/proc").unwrap().filter_map(|entry| Some(entry.ok()?.path()));
    all.filter(|process| process.join("cwd").read_link().is_ok_and(|cwd| cwd.starts_with(&own)))
        .filter_map(|process| std::fs::read_to_string(process.join("stat")).ok())
        .map(|stat| stat.split(' ').map(str::to_owned).collect())
        .collect()
}

/// The limit is only so that a test fails rather than hangs.
#[track_caller]
pub fn wait_until(holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(300), "it never came about");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn send(child: &Child, signal: i32) {
    // SAFETY: the process is this test's own child.
    unsafe { libc::kill(child.id() as i32, signal) };
}

#[track_caller]
pub fn assert_nothing_is_left(folder: &Folder) {
    wait_until(|| processes_in(folder).is_empty());
    assert_eq!(std::fs::read_dir(folder.path("tmp")).unwrap().count(), 0);
    assert!(files_under(&folder.path(".")).iter().all(|file| !file.to_string_lossy().contains("/.vkprintf")));
}
