//! `vkprintf exec` on the program in `tests/program`. The validation layer stands below ours, and
//! prints what it finds among the messages, so each comparison of them is a check of that too.

mod aborts;
mod driver_faults;
mod endings;
mod harm;
mod load;
mod losses;
mod sanitize;
mod selection;
mod shell;
mod stages;

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use vkprintf::frontend::{CompileOptions, compile};

use crate::signals::heed_signals;
use crate::support::{Folder, HEADER, Ran, example};

const VALIDATION: &str = "VK_LAYER_KHRONOS_validation";
const PUSHED: &str = "layout(push_constant) uniform Pushed { uint value; };";
const BUFFER: &str = "layout(binding = 0) coherent buffer Data { uint words[]; };";

/// Prints `VALUE: INVOCATION`, on line 7.
const COUNT: &str = r#"layout(local_size_x = 2) in;
void main() {
    debugPrintfEXT("%u: %u\n", value, gl_GlobalInvocationID.x);
}"#;

fn program() -> PathBuf {
    example("test_program")
}

impl Folder {
    /// Compiles `NAME.spv`. The source starts on line 5, after the push constant `value`.
    fn spirv(&self, name: &str, source: &str) -> &Self {
        self.spirv_for("vulkan1.2", name, source)
    }

    fn spirv_for(&self, target: &str, name: &str, source: &str) -> &Self {
        let mut options = CompileOptions::default();
        options.target_env = Some(target.parse().unwrap());
        let text = format!("{HEADER}{PUSHED}\n{source}");
        let words = compile(name, text.as_bytes(), &options).unwrap_or_else(|error| panic!("{error}")).spirv;
        self.write(&format!("{name}.spv"), bytemuck::cast_slice(&words))
    }

    /// `vkprintf exec`, with the test program as `$PROGRAM`.
    fn exec_command(&self, arguments: &str) -> Command {
        let arguments = arguments.replace("$PROGRAM", program().to_str().unwrap());
        let mut command = self.command(&format!("exec {arguments}"));
        std::fs::create_dir_all(self.path("tmp")).unwrap();
        command.env("TMPDIR", self.path("tmp")).env("VK_INSTANCE_LAYERS", VALIDATION);
        command.env("VK_KHRONOS_VALIDATION_VALIDATE_SYNC", "true").env("XDG_CACHE_HOME", self.path("."));
        command
    }

    fn steps_command(&self, flags: &str, steps: &str) -> Command {
        self.exec_command(&format!("{flags} -- $PROGRAM minor=3 {steps}"))
    }

    fn exec(&self, flags: &str, steps: &str) -> Ran {
        self.steps_command(flags, steps).output().unwrap().into()
    }

    /// The sorted lines of a run that succeeds with no warning.
    #[track_caller]
    fn lines(&self, flags: &str, steps: &str) -> Vec<String> {
        let ran = self.exec(flags, steps);
        assert!(!ran.stderr.contains("warning:"), "{ran:#?}");
        sorted(&ran.ok())
    }

    #[track_caller]
    fn assert_layer_is_removed(&self) {
        assert_eq!(std::fs::read_dir(self.path("tmp")).unwrap().count(), 0);
    }
}

fn counting() -> Folder {
    let folder = Folder::new();
    folder.spirv("a.comp", COUNT);
    folder
}

fn sorted(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    lines.sort();
    lines
}

/// Says so if the driver lacks it. `scripts/test` names a driver that may lack none.
fn driver_has(extension: &str) -> bool {
    let asked = Command::new(program()).arg(format!("has={extension}")).output().unwrap();
    let has_it: bool = Ran::from(asked).ok().trim().parse().unwrap();
    if !has_it {
        assert!(std::env::var_os("VKPRINTF_TEST_EVERY_EXTENSION").is_none(), "the driver lacks {extension}");
        // The test runner would hide what `eprintln!` says.
        _ = writeln!(std::io::stderr(), "not tested on this driver, which lacks it: {extension}");
    }
    has_it
}

/// A command whose output is read while it runs.
struct Running {
    child: Child,
    stdout: BufReader<ChildStdout>,
    _watchdog: Watchdog,
}

/// Kills a process group when it is dropped or time is up, so that a test fails rather than hangs, and
/// leaves no shader spinning.
struct Watchdog {
    group: i32,
    _until_dropped: Sender<()>,
}

impl Watchdog {
    fn new(leader: &Child) -> Self {
        let (group, (sender, receiver)) = (-(leader.id() as i32), mpsc::channel());
        std::thread::spawn(move || {
            if receiver.recv_timeout(Duration::from_secs(300)) == Err(RecvTimeoutError::Timeout) {
                send(group, libc::SIGKILL);
            }
        });
        Self { group, _until_dropped: sender }
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        if std::thread::panicking() {
            // SAFETY: the group is this test's own.
            unsafe { libc::kill(self.group, libc::SIGKILL) };
        }
    }
}

impl Running {
    fn start(mut command: Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Self::as_leader(command.process_group(0))
    }

    /// The command must lead a process group.
    fn as_leader(command: &mut Command) -> Self {
        let mut child = heed_signals(command).spawn().unwrap();
        Self { stdout: BufReader::new(child.stdout.take().unwrap()), _watchdog: Watchdog::new(&child), child }
    }

    fn next_lines(&mut self, count: usize) -> Vec<String> {
        (&mut self.stdout).lines().take(count).map(Result::unwrap).collect()
    }

    /// Ends a `pause`.
    fn resume(&mut self) {
        self.child.stdin.as_ref().unwrap().write_all(b"\n").unwrap();
    }

    /// The process that vkprintf has started.
    fn program(&self) -> i32 {
        let tasks = std::fs::read_dir(format!("/proc/{}/task", self.child.id())).unwrap();
        let children =
            tasks.filter_map(|task| std::fs::read_to_string(task.ok()?.path().join("children")).ok());
        children.collect::<String>().trim().parse().unwrap()
    }

    /// With what has not been read yet.
    fn finish(self) -> Ran {
        let stdout = std::io::read_to_string(self.stdout).unwrap();
        Ran { stdout, ..self.child.wait_with_output().unwrap().into() }
    }
}

fn send(process: i32, signal: i32) {
    // SAFETY: the process or group is this test's own.
    assert_eq!(unsafe { libc::kill(process, signal) }, 0);
}
