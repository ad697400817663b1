//! Whole processes, in turns: `vkprintf run` against a minimal host under the Khronos validation
//! layer, on the same SPIR-V and the same driver, each writing to a file. `scripts/bench` runs this.

#[allow(dead_code, reason = "the example uses the rest")]
#[path = "../examples/shared_log/vulkan.rs"]
mod vulkan;

use std::error::Error;
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use vkprintf::frontend::{CompileOptions, compile_file};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Seconds and peak MiB: ours, then the peer's.
type Round = [(f64, f64); 2];

const HOST_FLAG: &str = "--be-the-layers-host";
/// The layer's records take 56 bytes for three scalars, and 64 for the five of the vector workload.
const LAYER_RECORD_BYTES: [u64; 2] = [56, 64];

#[derive(Clone, Copy, PartialEq)]
enum Peer {
    Layer,
    /// vkprintf itself, on another workload, whose output is not compared.
    Ourselves {
        shader: &'static str,
        groups: [u32; 2],
    },
}

struct Workload {
    name: &'static str,
    shader: &'static str,
    groups: [u32; 2],
    flags: &'static [&'static str],
    messages: u64,
    peer: Peer,
    rounds: usize,
}

const fn against_layer(name: &'static str, shader: &'static str, groups: u32, messages: u64) -> Workload {
    Workload { name, shader, groups: [groups, 1], flags: &[], messages, peer: Peer::Layer, rounds: 5 }
}

const NO_PRINTF: Peer = Peer::Ourselves { shader: "NO_PRINTF", groups: [4096, 1] };
/// A kernel with an assertion that never fires, beside the same kernel without it.
const fn asserting(name: &'static str, with: &'static str, without: &'static str) -> Workload {
    let peer = Peer::Ourselves { shader: without, groups: [1024, 1] };
    Workload { peer, rounds: 15, ..against_layer(name, with, 1024, 0) }
}

const WORKLOADS: [Workload; 18] = [
    Workload { rounds: 21, ..against_layer("one workgroup", "MIXED", 1, 64) },
    against_layer("1M mixed", "MIXED", 15_625, 1_000_000),
    against_layer("4M mixed", "MIXED", 62_500, 4_000_000),
    Workload {
        flags: &["--order", "arrival"],
        ..against_layer("4M mixed, arrival", "MIXED", 62_500, 4_000_000)
    },
    against_layer("1M integers", "INTEGERS", 15_625, 1_000_000),
    against_layer("1M vectors", "VECTORS", 15_625, 1_000_000),
    against_layer("1M from a loop", "LOOP", 1, 1_000_000),
    against_layer("heavy, never taken", "NEVER_TAKEN", 4096, 0),
    Workload {
        peer: NO_PRINTF,
        rounds: 11,
        ..against_layer("heavy, never taken / no printf", "NEVER_TAKEN", 4096, 0)
    },
    Workload {
        peer: NO_PRINTF,
        rounds: 11,
        flags: &["--at", "7"],
        ..against_layer("heavy, --at / no printf", "FILTERED", 4096, 1)
    },
    asserting("assertion in a counted loop", "COUNTED CHECK_INSIDE", "COUNTED"),
    asserting("assertion before a counted loop", "COUNTED CHECK_BEFORE", "COUNTED"),
    asserting("assertion before a search loop", "SEARCH CHECK_BEFORE", "SEARCH"),
    asserting("assertion before barriers", "BARRIERS CHECK_BEFORE", "BARRIERS"),
    asserting("assertion between barriers", "BARRIERS CHECK_INSIDE", "BARRIERS"),
    asserting("assertion after a round's barriers", "BARRIERS CHECK_LAST", "BARRIERS"),
    asserting("assertion in a reduction", "REDUCTION CHECK_INSIDE", "REDUCTION"),
    Workload {
        groups: [62_500, 10],
        peer: Peer::Ourselves { shader: "MIXED", groups: [62_500, 1] },
        ..against_layer("40M mixed / 4M", "MIXED", 0, 40_000_000)
    },
];

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    if let [flag, module, x, y] = &arguments[..]
        && flag == HOST_FLAG
    {
        let words = ash::util::read_spv(&mut File::open(module)?)?;
        let vulkan = vulkan::Vulkan::new()?;
        return Ok(vulkan.dispatch(
            &words,
            &[],
            Some((&vulkan.buffer(256)?, 256)),
            [x.parse()?, y.parse()?, 1],
        )?);
    }

    let folder = tempfile::tempdir()?;
    println!(
        "| Workload | vkprintf | Peer | Peer's time / ours | Our peak memory | Peer's |\n|---|---|---|---|---|---|"
    );
    let is_chosen = |workload: &&Workload| {
        arguments.is_empty() || arguments.iter().any(|part| workload.name.contains(part))
    };
    WORKLOADS.iter().filter(is_chosen).try_for_each(|workload| compare(workload, folder.path()))
}

fn module(shader: &str, folder: &Path) -> Result<PathBuf> {
    let mut options = CompileOptions::default();
    options.defines.extend(shader.split(' ').map(str::to_owned));
    let words =
        compile_file(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/shaders/workloads.comp"), &options)?.spirv;
    let path = folder.join(format!("{shader}.spv"));
    std::fs::write(&path, bytemuck::cast_slice(&words))?;
    Ok(path)
}

fn ours(module: &Path, [x, y]: [u32; 2], flags: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_vkprintf"));
    command.arg("run").arg(module).args(["--groups", &format!("{x},{y}")]).args(flags);
    command
}

fn layer(module: &Path, workload: &Workload) -> Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(HOST_FLAG).arg(module).args(workload.groups.map(|count| count.to_string()));
    command.env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation").env("VK_LAYER_PRINTF_ONLY_PRESET", "1");
    let bytes = 1024 + workload.messages * LAYER_RECORD_BYTES[usize::from(workload.shader == "VECTORS")];
    command.env("VK_LAYER_PRINTF_TO_STDOUT", "1").env("VK_LAYER_PRINTF_BUFFER_SIZE", bytes.to_string());
    // Its notes about its own settings would mix with the messages.
    command.env("VK_LAYER_LOG_FILENAME", "/dev/null");
    Ok(command)
}

fn compare(workload: &Workload, folder: &Path) -> Result<()> {
    let spirv = module(workload.shader, folder)?;
    let peer = match workload.peer {
        Peer::Layer => layer(&spirv, workload)?,
        Peer::Ourselves { shader, groups } => ours(&module(shader, folder)?, groups, &[]),
    };
    let (mut commands, output) =
        ([ours(&spirv, workload.groups, workload.flags), peer], folder.join("output"));

    // The first round warms the driver's shader cache, and is the one that is checked.
    let mut digest_of = |side: usize| measure(&mut commands[side], &output).and_then(|_| digest(&output));
    let (our_text, peers_text) = (digest_of(0)?, digest_of(1)?);
    assert_eq!(our_text.0, workload.messages, "{}: messages were lost", workload.name);
    assert!(
        workload.peer != Peer::Layer || our_text == peers_text,
        "{}: the layer's text differs",
        workload.name
    );

    let mut rounds: Vec<Round> = Vec::new();
    for _ in 0..workload.rounds {
        rounds.push([measure(&mut commands[0], &output)?, measure(&mut commands[1], &output)?]);
    }
    let median = |of: &dyn Fn(&Round) -> f64| {
        let mut values: Vec<f64> = rounds.iter().map(of).collect();
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    };
    let (seconds, mebibytes) =
        (|side: usize| median(&|round| round[side].0), |side: usize| median(&|round| round[side].1));
    let ratio = median(&|[ours, peer]| peer.0 / ours.0);
    println!(
        "| {} | {:.3} s | {:.3} s | {ratio:.3} | {:.0} MiB | {:.0} MiB |",
        workload.name,
        seconds(0),
        seconds(1),
        mebibytes(0),
        mebibytes(1)
    );
    Ok(())
}

/// A process's wall-clock seconds and peak memory in MiB.
fn measure(command: &mut Command, output: &Path) -> Result<(f64, f64)> {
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
    assert_eq!(status, 0, "{command:?} failed");
    Ok((seconds, usage.ru_maxrss as f64 / 1024.0))
}

/// The number of lines, and a hash of them that ignores their order.
fn digest(path: &Path) -> Result<(u64, u64)> {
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
