//! Among terminals, pipes and limits, where the program must fare as it would alone.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::FromRawFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};
use std::time::Duration;

use super::aborts::aborting;
use crate::support::exec::{Running, counting, program, send};
use crate::support::faults::choose_the_ring;
use crate::support::{Folder, Ran, binary};

fn bash_command(folder: &Folder, script: &str) -> Command {
    let mut command = Command::new("bash");
    command.args(["-c", script]).current_dir(folder.path("."));
    command.env("VKPRINTF", binary()).env("PROGRAM", program());
    choose_the_ring(&mut command, folder, &[]);
    command
}

pub fn bash(folder: &Folder, script: &str) -> Ran {
    Running::start(bash_command(folder, script)).finish()
}

/// Starts it as the leader of a session, and gives the keyboard's end of its terminal.
fn start_on_a_terminal(mut command: Command) -> (Running, File) {
    // SAFETY: the descriptors are new, and between fork and exec there are only system calls.
    unsafe {
        let flags = libc::O_RDWR | libc::O_NOCTTY | libc::O_CLOEXEC;
        let keyboard = libc::posix_openpt(flags);
        assert_eq!(libc::unlockpt(keyboard), 0);
        command.stdin(File::from_raw_fd(libc::ioctl(keyboard, libc::TIOCGPTPEER, flags)));
        command.pre_exec(|| {
            libc::setsid();
            libc::ioctl(libc::STDIN_FILENO, libc::TIOCSCTTY, 0);
            Ok(())
        });
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        (Running::as_leader(&mut command), File::from_raw_fd(keyboard))
    }
}

#[test]
fn ctrl_c_and_a_hang_up_reach_the_program_even_in_a_process_group_of_its_own() {
    for (before, signal) in [("", libc::SIGINT), ("timeout 200", libc::SIGINT), ("", libc::SIGHUP)] {
        let folder = counting();
        let command =
            folder.exec_command(&format!("--at 0 -- {before} $PROGRAM minor=3 compute=a.comp.spv until=0"));
        let (mut running, mut keyboard) = start_on_a_terminal(command);
        assert_eq!(running.next_lines(1), ["0: 0"]);
        if signal == libc::SIGINT {
            keyboard.write_all(b"\x03").unwrap();
        } else {
            drop(keyboard);
        }
        running.finish().fails(128 + signal, "");
        folder.assert_layer_is_removed();
    }
}

#[test]
fn a_process_substitution_is_no_child_of_the_program() {
    let run = |steps: &str| {
        format!("exec $VKPRINTF exec --json -- $PROGRAM minor=3 {steps} > >(cat) 2> >(cat >&2)")
    };
    let ran = bash(&aborting(), &run("value=1 compute=a.comp.spv")).fails(3, "abort: 1 is odd");
    assert!(
        ran.stdout.contains(r#""kind":"abort""#) && ran.stdout.contains(r#""kind":"summary""#),
        "{ran:#?}"
    );
    assert!(!bash(&aborting(), &run("open")).fails(0, "").stderr.contains("children"));
}

#[test]
fn a_further_signal_ends_it_when_nobody_reads_its_output() {
    let folder = counting();
    let mut running = Running::start(folder.steps_command("", "stream=a.comp.spv,20000,100"));
    // Were the program ended sooner, all that it had printed would fit, and nothing would block.
    running.wait_until_its_output_is_full();
    let status = loop {
        send(running.child.id() as i32, libc::SIGTERM);
        std::thread::sleep(Duration::from_millis(100));
        if let Some(status) = running.child.try_wait().unwrap() {
            break status;
        }
    };
    assert_eq!(status.signal(), Some(libc::SIGTERM));
    folder.assert_layer_is_removed();
}

#[test]
fn an_output_that_is_a_descriptor_is_added_to() {
    let folder = counting();
    folder.write("log", "old\n");
    bash(&folder, "$VKPRINTF exec --at 0 --output /dev/fd/3 -- $PROGRAM minor=3 compute=a.comp.spv 3>>log")
        .ok();
    assert_eq!(folder.read("log"), b"old\n0: 0\n");
}

#[test]
fn an_output_that_is_also_the_programs_keeps_the_lines_of_both() {
    let folder = counting();
    bash(&folder, "$VKPRINTF exec --at 0 --output log -- $PROGRAM minor=3 compute=a.comp.spv say=own >log")
        .ok();
    assert_eq!(folder.read("log"), b"0: 0\nown\n");
}

#[test]
fn a_terminal_is_told_why_nothing_printed() {
    let folder = counting();
    folder.spirv("quiet.comp", "void main() {}");
    let shown = |flags: &str, module: &str| {
        let line = format!("$VKPRINTF exec {flags} -- $PROGRAM minor=3 compute={module}.comp.spv 2>/dev/tty");
        let (running, mut keyboard) = start_on_a_terminal(bash_command(&folder, &line));
        running.finish().ok();
        // Reading ends with an error, since the terminal's other end is closed.
        let mut text = Vec::new();
        _ = keyboard.read_to_end(&mut text);
        String::from_utf8(text).unwrap()
    };
    assert!(shown("", "quiet").contains("nothing printed, since no module had a printf"));
    assert!(shown("--at 99", "a").contains("nothing printed in the chosen invocations"));
    assert!(!shown("--at 1", "a").contains("nothing printed"));
    assert!(!shown("--trace missing --at 1", "quiet").contains("nothing printed"));
    assert!(!folder.exec("", "compute=quiet.comp.spv").stderr.contains("nothing printed"));
}

#[test]
fn a_summary_that_cannot_be_written_is_a_failure() {
    counting().exec("--json --output /dev/full", "open").fails(2, "cannot write /dev/full");
}

#[test]
fn a_limit_on_the_size_of_files_is_told_of() {
    let script = "ulimit -f 30000; $VKPRINTF exec -- $PROGRAM open say=opened";
    assert_eq!(bash(&Folder::new(), script).fails(5, "lower --buffer-size").stdout, "opened\n");
}
