//! Runs `vkprintf exec` on the program in `tests/program`, with the validation layer below ours.

use std::io::{BufRead, BufReader, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde_json::{Value, json};
use vkprintf::frontend::{CompileOptions, compile};

use super::faults::{add_faults, choose_the_ring};
use super::processes::{heed_signals, wait_until};
use super::{Folder, HEADER, Ran, example};

pub const VALIDATION: &str = "VK_LAYER_KHRONOS_validation";
pub const PUSHED: &str = "layout(push_constant) uniform Pushed { uint value; };";
pub const BUFFER: &str = "layout(binding = 0) coherent buffer Data { uint words[]; };";

/// Prints `VALUE: INVOCATION`, on line 7.
pub const COUNT: &str = r#"layout(local_size_x = 2) in;
void main() {
    debugPrintfEXT("%u: %u\n", value, gl_GlobalInvocationID.x);
}"#;

pub fn program() -> PathBuf {
    example("test_program")
}

impl Folder {
    /// Compiles `NAME.spv`. The source starts on line 5, after the push constant `value`.
    pub fn spirv(&self, name: &str, source: &str) -> &Self {
        self.spirv_for("vulkan1.2", name, source)
    }

    pub fn spirv_for(&self, target: &str, name: &str, source: &str) -> &Self {
        self.whole_spirv(target, name, &format!("{HEADER}{PUSHED}\n{source}"))
    }

    pub fn whole_spirv(&self, target: &str, name: &str, text: &str) -> &Self {
        let mut options = CompileOptions::default();
        options.target_env = Some(target.parse().unwrap());
        let words = compile(name, text.as_bytes(), &options).unwrap_or_else(|error| panic!("{error}")).spirv;
        self.write(&format!("{name}.spv"), bytemuck::cast_slice(&words))
    }

    /// `vkprintf exec`, with the test program as `$PROGRAM`.
    pub fn exec_command(&self, arguments: &str) -> Command {
        let arguments = arguments.replace("$PROGRAM", program().to_str().unwrap());
        let mut command = self.command(&format!("exec {arguments}"));
        std::fs::create_dir_all(self.path("tmp")).unwrap();
        command.env("TMPDIR", self.path("tmp")).env("VK_INSTANCE_LAYERS", VALIDATION);
        command.env("VK_KHRONOS_VALIDATION_VALIDATE_SYNC", "true").env("XDG_CACHE_HOME", self.path("."));
        choose_the_ring(&mut command, self, &[VALIDATION]);
        command
    }

    pub fn steps_command(&self, flags: &str, steps: &str) -> Command {
        self.exec_command(&format!("{flags} -- $PROGRAM minor=3 {steps}"))
    }

    pub fn exec(&self, flags: &str, steps: &str) -> Ran {
        self.steps_command(flags, steps).output().unwrap().into()
    }

    /// The sorted lines of a run that succeeds with no warning.
    #[track_caller]
    pub fn lines(&self, flags: &str, steps: &str) -> Vec<String> {
        let ran = self.exec(flags, steps);
        assert!(!ran.stderr.contains("warning:"), "{ran:#?}");
        sorted(&ran.ok())
    }

    #[track_caller]
    pub fn assert_layer_is_removed(&self) {
        assert_eq!(std::fs::read_dir(self.path("tmp")).unwrap().count(), 0);
    }
}

pub fn counting() -> Folder {
    let folder = Folder::new();
    folder.spirv("a.comp", COUNT);
    folder
}

pub fn sorted(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    lines.sort();
    lines
}

/// A command whose output is read while it runs.
pub struct Running {
    pub child: Child,
    pub stdout: BufReader<ChildStdout>,
    pub _watchdog: Watchdog,
}

/// Kills a process group when it is dropped or time is up, so that a test fails rather than hangs, and
/// leaves no shader spinning.
pub struct Watchdog {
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
    pub fn start(mut command: Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Self::as_leader(command.process_group(0))
    }

    /// The command must lead a process group.
    pub fn as_leader(command: &mut Command) -> Self {
        let mut child = heed_signals(command).spawn().unwrap();
        Self { stdout: BufReader::new(child.stdout.take().unwrap()), _watchdog: Watchdog::new(&child), child }
    }

    pub fn next_lines(&mut self, count: usize) -> Vec<String> {
        (&mut self.stdout).lines().take(count).map(Result::unwrap).collect()
    }

    /// Ends a `pause`.
    pub fn resume(&mut self) {
        self.child.stdin.as_ref().unwrap().write_all(b"\n").unwrap();
    }

    /// The process that vkprintf has started.
    pub fn program(&self) -> i32 {
        let tasks = std::fs::read_dir(format!("/proc/{}/task", self.child.id())).unwrap();
        let children =
            tasks.filter_map(|task| std::fs::read_to_string(task.ok()?.path().join("children")).ok());
        children.collect::<String>().trim().parse().unwrap()
    }

    pub fn wait_until_its_output_is_full(&self) {
        // Only an end that writes can tell whether there is room.
        let pipe = format!("/proc/self/fd/{}", self.stdout.get_ref().as_raw_fd());
        let pipe = std::fs::File::options().write(true).open(pipe).unwrap();
        wait_until(|| poll(&mut [PollFd::new(&pipe, PollFlags::OUT)], Some(&Timespec::default())) == Ok(0));
    }

    /// With what has not been read yet.
    pub fn finish(self) -> Ran {
        let stdout = std::io::read_to_string(self.stdout).unwrap();
        Ran { stdout, ..self.child.wait_with_output().unwrap().into() }
    }
}

pub fn send(process: i32, signal: i32) {
    // SAFETY: the process or group is this test's own.
    assert_eq!(unsafe { libc::kill(process, signal) }, 0);
}

pub fn with_faults(folder: &Folder, faults: &str, flags: &str, steps: &str) -> Ran {
    let mut command = folder.steps_command(flags, steps);
    add_faults(&mut command, folder, faults);
    command.output().unwrap().into()
}

/// For a program that died with work in flight. Only a ring that is copied may lose the last of it, and says so.
#[track_caller]
pub fn assert_last_words(ran: &Ran, words: &str) {
    let is_copied = std::env::var("VKPRINTF_TEST_RING").is_ok_and(|way| way == "copied");
    assert_eq!(ran.stderr.contains("may be missing"), is_copied, "{ran:#?}");
    assert!(ran.stdout == words || (is_copied && words.starts_with(&ran.stdout)), "{ran:#?}");
}

/// Each as its check, stage, line, invocation and count.
pub fn findings(ran: &Ran) -> Vec<Value> {
    let lines = ran.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let brief =
        |one: Value| json!([one["check"], one["stage"], one["line"], one["invocation"], one["count"]]);
    lines.filter(|line| line["kind"] == "finding").map(brief).collect()
}

/// With the value 0 it is sound. 1 makes a race, 2 an uneven barrier, and 3 an unwritten read.
pub fn sharing() -> Folder {
    let body = "uint me = gl_LocalInvocationIndex;
        if (value != 3u || me != 1u) tile[me] = me;
        if (value == 2u && me == 5u) return;
        if (value != 1u) barrier();
        if (tile[me ^ 1u] == 99u) words[0] = 1u;";
    let folder = Folder::new();
    folder.spirv(
        "a.comp",
        &format!("layout(local_size_x = 32) in; {BUFFER} shared uint tile[32];\nvoid main() {{ {body} }}"),
    );
    folder
}

pub fn found_in_sharing(checks: &str, value: u32) -> Vec<Value> {
    let steps = format!("value={value} compute=a.comp.spv,3");
    findings(&sharing().exec(&format!("--sanitize{checks} --json"), &steps))
}

/// It covers all four pixels.
pub const VERTEX: &str = r#"void main() {
    gl_Position = vec4(gl_VertexIndex == 1 ? 3.0 : -1.0, gl_VertexIndex == 2 ? 3.0 : -1.0, 0.0, 1.0);
    debugPrintfEXT("vertex %d\n", gl_VertexIndex);
}"#;

pub const FRAGMENT: &str = r#"void main() { debugPrintfEXT("pixel %v2f\n", gl_FragCoord.xy); }"#;

pub const DRAW: &str = "draw=a.vert.spv,a.frag.spv";

pub const DRAWN: [&str; 7] = [
    "pixel 0.500000, 0.500000",
    "pixel 0.500000, 1.500000",
    "pixel 1.500000, 0.500000",
    "pixel 1.500000, 1.500000",
    "vertex 0",
    "vertex 1",
    "vertex 2",
];

pub fn drawing() -> Folder {
    let folder = counting();
    folder.spirv("a.vert", VERTEX).spirv("a.frag", FRAGMENT);
    folder
}

/// A driver may run a vertex or a ray more than once.
pub fn distinct(mut lines: Vec<String>) -> Vec<String> {
    lines.dedup();
    lines
}

#[track_caller]
pub fn assert_computes_and_draws(folder: &Folder, steps: &str) {
    assert_eq!(folder.lines("", &format!("{steps} value=7 compute=a.comp.spv")), ["7: 0", "7: 1"], "{steps}");
    assert_eq!(distinct(folder.lines("", &format!("{steps} {DRAW}"))), DRAWN, "{steps}");
}
