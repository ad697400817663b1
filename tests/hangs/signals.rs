//! Ctrl-C, SIGTERM and SIGHUP in a hang: the messages so far are printed, and nothing is left behind.

use std::os::unix::process::ExitStatusExt;
use std::time::Duration;

use crate::support::processes::{assert_nothing_is_left, processes_in, send, start, wait_until};
use crate::support::{Folder, Ran};

const HANGS: &str = "run abort_hang.comp --device lavapipe --groups 65535";

fn hanging_folder() -> Folder {
    let folder = Folder::new();
    folder.copy("shaders/suite/abort/abort_hang.comp");
    folder
}

/// Two seconds of processor time mean that the shader is spinning, however busy the machine is.
fn wait_for_the_shader(folder: &Folder) {
    wait_until(|| processes_in(folder).iter().any(|stat| stat[13].parse::<u32>().unwrap() >= 200));
}

#[test]
fn each_signal_prints_the_messages_so_far_even_when_it_comes_twice() {
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        let folder = hanging_folder();
        let child = start(&folder, folder.command(&format!("{HANGS} --json --save-buffer log.bin")));
        wait_for_the_shader(&folder);
        send(&child, signal);
        std::thread::sleep(Duration::from_millis(2));
        send(&child, signal);
        let ran = Ran::from(child.wait_with_output().unwrap()).fails(4, "interrupted");
        let lines: Vec<serde_json::Value> =
            ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert_eq!(
            (&lines[0]["text"], &lines[1]["interrupted"], lines.len()),
            (&"about to wait\n".into(), &true.into(), 2)
        );
        assert_nothing_is_left(&folder);
    }
}

#[test]
fn a_watch_that_is_ended_lets_its_run_print() {
    let folder = hanging_folder();
    let child = start(&folder, folder.command(&format!("{HANGS} --watch")));
    wait_for_the_shader(&folder);
    send(&child, libc::SIGTERM);
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.signal(), &output.stdout[..]), (Some(libc::SIGTERM), &b"about to wait\n"[..]));
    assert_nothing_is_left(&folder);
}
