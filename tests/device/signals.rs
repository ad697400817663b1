//! Ctrl-C, SIGTERM and SIGHUP: the messages so far are printed, and nothing is left behind.

use std::os::unix::fs::PermissionsExt;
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
fn each_signal_prints_the_messages_so_far_even_when_it_comes_twice_on_a_cpu() {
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
fn a_watch_that_is_ended_lets_its_run_print_on_a_cpu() {
    let folder = hanging_folder();
    let child = start(&folder, folder.command(&format!("{HANGS} --watch")));
    wait_for_the_shader(&folder);
    send(&child, libc::SIGTERM);
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.signal(), &output.stdout[..]), (Some(libc::SIGTERM), &b"about to wait\n"[..]));
    assert_nothing_is_left(&folder);
}

#[test]
fn a_compiler_is_ended_with_its_children_and_its_folder() {
    let folder = Folder::new();
    folder.write("a.slang", "// EXIT: 0").write("slangc", "#!/bin/sh\n/bin/sleep 600\n");
    std::fs::set_permissions(folder.path("slangc"), PermissionsExt::from_mode(0o755)).unwrap();
    for arguments in ["run a.slang", "run a.slang --watch", "lower a.slang -o a.spv", "test a.slang"] {
        let mut command = folder.command(arguments);
        command.env("PATH", folder.path("."));
        let mut child = start(&folder, command);
        wait_until(|| processes_in(&folder).iter().any(|stat| stat[1] == "(sleep)"));
        send(&child, libc::SIGHUP);
        assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGHUP), "{arguments}");
        assert_nothing_is_left(&folder);
    }
}

#[test]
fn the_built_in_suite_is_cleared_away() {
    let folder = Folder::new();
    let mut child = start(&folder, folder.command("test --jobs 1"));
    wait_until(|| processes_in(&folder).len() > 1);
    send(&child, libc::SIGTERM);
    assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGTERM));
    assert_nothing_is_left(&folder);
}
