//! Whole processes, in turns: `vkprintf run` against a minimal host under the Khronos validation
//! layer, on the same SPIR-V and the same driver, each writing to a file. `scripts/bench` runs this.

mod host;
#[allow(dead_code, reason = "the other benchmarks use the rest")]
mod processes;

use std::path::{Path, PathBuf};
use std::process::Command;

use processes::{LAYER_RECORD_BYTES, Result, digest, measure};

/// Twice this is still well short of a GPU's watchdog.
const LONGEST_KERNEL_SECONDS: f64 = 0.3;
const MOST_SCALE: u32 = 1 << 15;

/// Seconds and peak MiB: ours, then the peer's.
type Round = [(f64, f64); 2];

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

const WORKLOADS: [Workload; 19] = [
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
        groups: [15_625, 10],
        flags: &["--json"],
        peer: Peer::Ourselves { shader: "MIXED", groups: [15_625, 10] },
        // The summary is a line too.
        ..against_layer("10M mixed, --json / plain text", "MIXED", 0, 10_000_001)
    },
    Workload {
        groups: [62_500, 10],
        peer: Peer::Ourselves { shader: "MIXED", groups: [62_500, 1] },
        ..against_layer("40M mixed / 4M", "MIXED", 0, 40_000_000)
    },
];

fn main() -> Result<()> {
    host::be_it_if_asked()?;
    let folder = tempfile::tempdir()?;
    println!(
        "| Workload | vkprintf | Peer | Peer's time / ours | Our peak memory | Peer's |\n|---|---|---|---|---|---|"
    );
    let mut chosen = WORKLOADS.iter().filter(|workload| processes::is_chosen(workload.name));
    chosen.try_for_each(|workload| compare(workload, folder.path()))
}

fn module(shader: &str, folder: &Path) -> Result<PathBuf> {
    processes::compile("workloads.comp", shader, folder)
}

fn ours(module: &Path, [x, y]: [u32; 2], flags: &[&str]) -> Command {
    let mut command = processes::vkprintf();
    command.arg("run").arg(module).args(["--groups", &format!("{x},{y}")]).args(flags);
    command
}

fn layer(module: &Path, workload: &Workload, groups: [u32; 2]) -> Result<Command> {
    let record_bytes = LAYER_RECORD_BYTES[usize::from(workload.shader == "VECTORS")];
    host::command(module, groups, workload.messages * record_bytes)
}

/// It asks the binary, since this process's own memory would count in the peak of each child.
fn is_on_a_gpu() -> Result<bool> {
    let listing = String::from_utf8(processes::vkprintf().arg("devices").output()?.stdout)?;
    Ok(listing.contains(" GPU, "))
}

/// How many times over a silent kernel must run to take as long as the driver takes to start.
fn scale_for_a_gpu(module: &Path, [x, y]: [u32; 2], output: &Path) -> Result<u32> {
    let seconds = |scale: u32| measure(&mut ours(module, [x, y * scale], &[]), output).map(|cost| cost.0);
    let start = seconds(1)?.min(seconds(1)?);
    let mut scale = 2;
    while scale < MOST_SCALE && seconds(scale)? < start + start.min(LONGEST_KERNEL_SECONDS) {
        scale *= 2;
    }
    Ok(scale)
}

fn compare(workload: &Workload, folder: &Path) -> Result<()> {
    let spirv = module(workload.shader, folder)?;
    let output = folder.join("output");
    let is_too_brief = workload.messages == 0 && is_on_a_gpu()?;
    let scale = if is_too_brief { scale_for_a_gpu(&spirv, workload.groups, &output)? } else { 1 };
    let scaled = |[x, y]: [u32; 2]| [x, y * scale];
    let peer = match workload.peer {
        Peer::Layer => layer(&spirv, workload, scaled(workload.groups))?,
        Peer::Ourselves { shader, groups } => ours(&module(shader, folder)?, scaled(groups), &[]),
    };
    let mut commands = [ours(&spirv, scaled(workload.groups), workload.flags), peer];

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
    for _ in 0..processes::rounds(workload.rounds) {
        rounds.push([measure(&mut commands[0], &output)?, measure(&mut commands[1], &output)?]);
    }
    let median = |of: &dyn Fn(&Round) -> f64| processes::median(rounds.iter().map(of));
    let (seconds, mebibytes) =
        (|side: usize| median(&|round| round[side].0), |side: usize| median(&|round| round[side].1));
    let ratio = processes::Spread::of(rounds.iter().map(|[ours, peer]| peer.0 / ours.0));
    println!(
        "| {}{} | {:.3} s | {:.3} s | {ratio:.2} | {:.0} MiB | {:.0} MiB |",
        workload.name,
        if scale > 1 { format!(", {scale} times over") } else { String::new() },
        seconds(0),
        seconds(1),
        mebibytes(0),
        mebibytes(1)
    );
    Ok(())
}
