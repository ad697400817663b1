//! What the test programs share.

#![allow(dead_code, reason = "each test program uses a part")]

pub mod barrier_programs;
#[cfg(has_layer)]
pub mod captures;
#[cfg(has_layer)]
pub mod exec;
#[cfg(target_os = "linux")]
pub mod faults;
pub mod lcov;
mod places;
#[cfg(target_os = "linux")]
pub mod processes;
pub mod shaders;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use vkprintf::frontend::{CompileOptions, compile};
use vkprintf::ir::Shader;
use vkprintf::{BufferPlace, Options, instrument};

pub use places::*;

pub const HEADER: &str =
    "#version 460\n#extension GL_EXT_debug_printf : require\n#extension GL_EXT_abort : require\n";

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
}

/// A compute shader, from what follows its extensions.
pub fn glsl(source: &str) -> Vec<u32> {
    compile("test.comp", format!("{HEADER}{source}").as_bytes(), &CompileOptions::default()).unwrap().spirv
}

pub fn assert_valid(words: &[u32], what: &str) {
    spirv_val(words).unwrap_or_else(|said| panic!("{what}: {said}"));
}

pub fn spirv_val(words: &[u32]) -> Result<(), String> {
    let mut words = words.to_vec();
    let mut at = 5;
    while at < words.len() {
        // An older spirv-val refuses source languages that it has not heard of.
        if words[at] & 0xffff == 3 {
            words[at + 1] = 0;
        }
        at += (words[at] >> 16) as usize;
    }
    let mut command = Command::new("spirv-val");
    command
        .args(["--target-env", "vulkan1.3", "--scalar-block-layout", "-"])
        .stdin(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().expect("spirv-val is on the PATH");
    child.stdin.take().unwrap().write_all(bytemuck::cast_slice(&words)).unwrap();
    let output = child.wait_with_output().unwrap();
    if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).into_owned()) }
}

/// The module passes through whole, and lowers to valid SPIR-V with no trace of printf or abort.
pub fn assert_lowers(words: &[u32], what: &str) {
    assert_eq!(Shader::from_words(words).unwrap().to_words(), words, "{what} changed on its way through");
    let mut traced = Options::default();
    (traced.trace, traced.tag_invocations) = (vec!["*".into()], true);
    let mut bound = Options::default();
    bound.buffer = BufferPlace::Descriptor { set: 7, binding: 99 };
    for options in [traced, bound] {
        let lowered = instrument(words, &options).unwrap_or_else(|error| panic!("{what}: {error}")).spirv;
        assert_valid(&lowered, what);
        let text = String::from_utf8_lossy(bytemuck::cast_slice(&lowered)).into_owned();
        assert!(
            ["SPV_KHR_abort", "SPV_KHR_constant_data", "NonSemantic.DebugPrintf"]
                .iter()
                .all(|name| !text.contains(name)),
            "{what}"
        );
    }
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Ran {
    /// Standard output, after success.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{self:#?}");
        self.stdout
    }

    #[track_caller]
    pub fn fails(self, code: i32, saying: &str) -> Self {
        assert!(
            self.code == Some(code) && self.stderr.contains(saying),
            "expected {code} and `{saying}`: {self:#?}"
        );
        self
    }
}

/// A scratch folder that commands run in.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.path(name), bytes).unwrap();
        self
    }

    pub fn shader(&self, name: &str, source: &str) -> &Self {
        self.write(name, format!("{HEADER}{source}"))
    }

    pub fn copy(&self, from_project: &str) -> &Self {
        let from = project(from_project);
        self.write(from.file_name().unwrap().to_str().unwrap(), std::fs::read(&from).unwrap())
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn words(&self, name: &str) -> Vec<u32> {
        bytemuck::pod_collect_to_vec(&self.read(name))
    }

    /// `vkprintf` with arguments as a shell would split them.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(binary());
        command.current_dir(self.0.path()).args(shlex::split(arguments).unwrap());
        command
    }

    pub fn vkprintf(&self, arguments: &str) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    /// The command gives one error, that exit code, and no output.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, code: i32, saying: &str) {
        let ran = self.vkprintf(arguments).fails(code, saying);
        assert_eq!((ran.stdout.as_str(), ran.stderr.matches("error:").count()), ("", 1), "{ran:#?}");
    }

    #[track_caller]
    pub fn tool(&self, line: &str) {
        let words = shlex::split(line).unwrap();
        let output = Command::new(&words[0]).args(&words[1..]).current_dir(self.0.path()).output();
        Ran::from(output.unwrap_or_else(|cause| panic!("cannot run {}: {cause}", words[0]))).ok();
    }
}

/// A multiple of the usual number of seeds and mutants. At 32 every mutant is tried.
pub fn thoroughness() -> usize {
    std::env::var("VKPRINTF_TEST_THOROUGHNESS").map_or(1, |text| text.parse().unwrap())
}

pub fn json_lines(stdout: &str) -> Vec<serde_json::Value> {
    stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// For a run that must get somewhere before its time is up, with no event to wait for. It is given longer
/// until it has, so a fast machine waits little and a slow one does not fail. Gives the last try in any case.
pub fn with_enough_time<T>(mut run: impl FnMut(f64) -> T, had_enough: impl Fn(&T) -> bool) -> T {
    [0.1, 0.4, 1.6, 6.4].into_iter().map(&mut run).find(had_enough).unwrap_or_else(|| run(25.6))
}
