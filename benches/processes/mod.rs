//! What the benchmarks of whole processes share.

#[path = "../../tests/support/places.rs"]
pub mod places;

use std::error::Error;
use std::fmt;
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use vkprintf::frontend::{CompileOptions, compile_file};

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Turns off the shader caches of Mesa and of NVIDIA's driver.
pub const NO_SHADER_CACHE: [(&str, &str); 2] =
    [("MESA_SHADER_CACHE_DISABLE", "true"), ("__GL_SHADER_DISK_CACHE", "0")];

/// The layer's records take 56 bytes for three scalars, and 64 for the five of the vector workload.
pub const LAYER_RECORD_BYTES: [u64; 2] = [56, 64];

pub fn vkprintf() -> Command {
    Command::new(places::binary())
}

pub fn arguments() -> Vec<String> {
    std::env::args().skip(1).filter(|argument| argument != "--bench").collect()
}

/// Whether the arguments choose a workload.
pub fn is_chosen(name: &str) -> bool {
    let parts = arguments();
    parts.is_empty() || parts.iter().any(|part| name.contains(part))
}

/// The usual number, or `VKPRINTF_BENCH_ROUNDS` if that is less.
pub fn rounds(usual: usize) -> usize {
    let most = std::env::var("VKPRINTF_BENCH_ROUNDS").ok();
    most.map_or(usual, |most| most.parse::<usize>().expect("a number of rounds").clamp(1, usual))
}

/// Compiles a file of `benches/shaders` with macros, given with spaces between.
pub fn compile(file: &str, macros: &str, folder: &Path) -> Result<PathBuf> {
    let mut options = CompileOptions::default();
    options.defines.extend(macros.split(' ').map(str::to_owned));
    let source = places::project("benches/shaders").join(file);
    let path = folder.join(format!("{macros}.comp.spv"));
    std::fs::write(&path, bytemuck::cast_slice(&compile_file(source, &options)?.spirv))?;
    Ok(path)
}

/// Puts a command under the Khronos layer, which does nothing but print, and has room for `record_bytes`.
pub fn print_through_khronos(command: &mut Command, record_bytes: u64) {
    command.env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation").env("VK_LAYER_PRINTF_ONLY_PRESET", "1");
    command.env("VK_LAYER_PRINTF_TO_STDOUT", "1");
    command.env("VK_LAYER_PRINTF_BUFFER_SIZE", (1024 + record_bytes).to_string());
    // Its notes about its own settings would mix with the messages.
    command.env("VK_LAYER_LOG_FILENAME", "/dev/null");
}

/// One figure over all rounds. It is shown as its median, and then its least and its greatest value.
#[derive(Clone, Copy)]
pub struct Spread {
    pub median: f64,
    range: [f64; 2],
}

impl Spread {
    pub fn of(values: impl Iterator<Item = f64>) -> Self {
        let mut values: Vec<f64> = values.collect();
        values.sort_by(f64::total_cmp);
        Self { median: values[values.len() / 2], range: [values[0], values[values.len() - 1]] }
    }
}

impl fmt::Display for Spread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self { median, range: [least, most] }, digits) = (self, f.precision().unwrap_or(2));
        write!(f, "{median:.digits$} ({least:.digits$} to {most:.digits$})")
    }
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    Spread::of(values).median
}

/// A process's wall-clock seconds and peak memory in MiB.
pub fn measure(command: &mut Command, output: &Path) -> Result<(f64, f64)> {
    measure_exit(command, output, 0)
}

/// As [`measure`], for a command that must end with this code.
pub fn measure_exit(command: &mut Command, output: &Path, code: i32) -> Result<(f64, f64)> {
    let (seconds, usage) = run_to_its_end(command, output, code)?;
    Ok((seconds, usage.ru_maxrss as f64 / 1024.0))
}

/// Of a process and those that it has waited for.
pub fn cpu_seconds(command: &mut Command, output: &Path) -> Result<f64> {
    let (_, usage) = run_to_its_end(command, output, 0)?;
    Ok([usage.ru_utime, usage.ru_stime]
        .iter()
        .map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6)
        .sum())
}

fn run_to_its_end(command: &mut Command, output: &Path, code: i32) -> Result<(f64, libc::rusage)> {
    // A new file each time, since rewriting an old one makes the file system flush it.
    drop(std::fs::remove_file(output));
    command.stdout(File::create(output)?);
    let started = Instant::now();
    let child = command.spawn()?;
    // SAFETY: a zeroed `rusage` is valid, and the child is ours and is waited for here alone.
    let (status, usage) = unsafe {
        let (mut status, mut usage) = (0, std::mem::zeroed());
        libc::wait4(child.id() as i32, &mut status, 0, &mut usage);
        (status, usage)
    };
    let seconds = started.elapsed().as_secs_f64();
    assert!(libc::WIFEXITED(status) && libc::WEXITSTATUS(status) == code, "{command:?} failed");
    Ok((seconds, usage))
}

/// The number of lines, and a hash of them that ignores their order.
pub fn digest(path: &Path) -> Result<(u64, u64)> {
    let is_message = |line: &std::io::Result<Vec<u8>>| {
        !line.as_ref().is_ok_and(|line| line.starts_with(b"Validation Layer Info"))
    };
    BufReader::new(File::open(path)?).split(b'\n').filter(is_message).try_fold(
        (0, 0u64),
        |(count, sum), line| {
            let mut hasher = DefaultHasher::new();
            line?.hash(&mut hasher);
            Ok((count + 1, sum.wrapping_add(hasher.finish())))
        },
    )
}
