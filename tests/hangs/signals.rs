//! Ctrl-C, SIGTERM and SIGHUP in a hang: the messages so far are printed, and nothing is left behind.

use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Output};

use crate::support::processes::{assert_nothing_is_left, processes_in, send, start, wait_until};
use crate::support::{Folder, Ran, with_enough_time};

const HANGS: &str = "run abort_hang.comp --device lavapipe --groups 65535";
/// Of the times in `/proc`.
const TICKS_A_SECOND: f64 = 100.0;

fn hanging_folder() -> Folder {
    let folder = Folder::new();
    folder.copy("shaders/suite/abort/abort_hang.comp");
    folder
}

/// Nothing tells when the shader has printed, so `end` is called once the run has had enough processor time.
fn end_a_hang(flags: &str, end: impl Fn(&Child)) -> (Folder, Output) {
    let run = |seconds: f64| {
        let folder = hanging_folder();
        let child = start(&folder, folder.command(&format!("{HANGS} {flags}")));
        let user_seconds = |stat: &Vec<String>| stat[13].parse::<f64>().unwrap() / TICKS_A_SECOND;
        wait_until(|| processes_in(&folder).iter().any(|stat| user_seconds(stat) >= seconds));
        end(&child);
        (folder, child.wait_with_output().unwrap())
    };
    with_enough_time(run, |(_, output)| String::from_utf8_lossy(&output.stdout).contains("about to wait"))
}

/// The kernel would merge the second with a first that is still pending.
fn send_twice(child: &Child, signal: i32) {
    let status = || std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    send(child, signal);
    wait_until(|| ["ShdPnd:\t0000000000000000", "State:\tZ"].iter().any(|field| status().contains(field)));
    send(child, signal);
}

#[test]
fn each_signal_prints_the_messages_so_far_even_when_it_comes_twice() {
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        let (folder, output) = end_a_hang("--json --save-buffer log.bin", |child| send_twice(child, signal));
        let ran = Ran::from(output).fails(4, "interrupted");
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
    let (folder, output) = end_a_hang("--watch", |child| send(child, libc::SIGTERM));
    assert_eq!((output.status.signal(), &output.stdout[..]), (Some(libc::SIGTERM), &b"about to wait\n"[..]));
    assert_nothing_is_left(&folder);
}
