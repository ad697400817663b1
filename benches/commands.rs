//! What it costs to check one command of a program, and to capture it. `scripts/bench` builds the program.

#[allow(dead_code, reason = "the other benchmarks use the rest")]
mod processes;

use std::path::Path;
use std::process::Command;

use processes::{Result, Spread, measure, median};

const DISPATCHES: u32 = 400;
/// Of 64 invocations, each with a word in both halves of the buffer.
const GROUPS: u32 = 256;
const BOUND_BYTES: u64 = GROUPS as u64 * 64 * 2 * 4;
const ROUNDS: usize = 11;

const CHECK: &str = "commands: 400 dispatches, one checked";
const CAPTURE: &str = "commands: size of a capture";

const NO_CACHE: [(&str, &str); 2] = [("MESA_SHADER_CACHE_DISABLE", "true"), ("__GL_SHADER_DISK_CACHE", "0")];

/// With its threads, how soon lavapipe spreads over the cores can hide the time to compile.
const CHECKED: [(&str, &[(&str, &str)]); 3] = [
    ("cold", &NO_CACHE),
    ("cold, no driver threads", &[NO_CACHE[0], NO_CACHE[1], ("LP_NUM_THREADS", "0")]),
    ("warm", &[]),
];

/// A dispatch, and its buffer. Noise cannot be packed, and the rest starts as zeros.
struct Captured {
    name: &'static str,
    macros: &'static str,
    bound_bytes: u64,
    noise_bytes: u64,
}

const OVER_NOISE: Captured = Captured {
    name: "an output that held noise",
    macros: "SMOOTH",
    bound_bytes: BOUND_BYTES,
    noise_bytes: BOUND_BYTES,
};

const CAPTURED: [Captured; 4] = [
    Captured { name: "an output that was cleared", noise_bytes: BOUND_BYTES / 2, ..OVER_NOISE },
    Captured {
        name: "a 16th of a buffer of noise",
        bound_bytes: 8 * BOUND_BYTES,
        noise_bytes: 8 * BOUND_BYTES,
        ..OVER_NOISE
    },
    OVER_NOISE,
    Captured { name: "noise, in place", macros: "NOISE", ..OVER_NOISE },
];

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    if processes::is_chosen(CHECK) {
        println!("| Workload | No layer | vkprintf | Ours / no layer |\n|---|---|---|---|");
        CHECKED.into_iter().try_for_each(|(name, variables)| check_one(folder, name, variables))?;
    }
    if processes::is_chosen(CAPTURE) {
        println!("\n| Workload | Bound ranges | On disk | Ratio |\n|---|---|---|---|");
        CAPTURED.iter().try_for_each(|dispatch| capture_one(folder, dispatch))?;
    }
    Ok(())
}

/// A step of the test program.
fn chain(folder: &Path, macros: &str, groups: u32, dispatches: u32) -> Result<String> {
    let module = processes::compile("network.comp", macros, folder)?;
    let own = folder.join(format!("{macros}.comp.spv"));
    std::fs::rename(module, &own)?;
    Ok(format!("chain={},{groups},{dispatches},10", own.display()))
}

/// Alone, and under `exec` with the flags.
fn commands(folder: &Path, flags: &str, steps: &[String]) -> [Command; 2] {
    let program = processes::places::example("test_program");
    let mut commands = [Command::new(&program), processes::vkprintf()];
    commands[1].arg("exec").args(flags.split(' ')).arg("--").arg(&program);
    for command in &mut commands {
        command.current_dir(folder).arg("minor=3").args(steps);
    }
    commands
}

fn check_one(folder: &Path, name: &str, variables: &[(&str, &str)]) -> Result<()> {
    let steps = [format!("bytes={BOUND_BYTES}"), chain(folder, "SMOOTH", GROUPS, DISPATCHES)?];
    let mut commands = commands(folder, "--sanitize --at-command 96", &steps);
    let mut rounds: Vec<[f64; 2]> = Vec::new();
    for _ in 0..=processes::rounds(ROUNDS) {
        let mut time_of = |side: usize| {
            commands[side].envs(variables.iter().copied());
            measure(&mut commands[side], &folder.join("output")).map(|(seconds, _)| seconds)
        };
        rounds.push([time_of(0)?, time_of(1)?]);
    }
    // The first round has filled the cache.
    let rounds = &rounds[1..];
    let [alone, ours] = [0, 1].map(|side| median(rounds.iter().map(|round| round[side])));
    let ratio = Spread::of(rounds.iter().map(|round| round[1] / round[0]));
    println!("| {CHECK}, {name} | {alone:.3} s | {ours:.3} s | {ratio:.2} |");
    Ok(())
}

fn capture_one(folder: &Path, dispatch: &Captured) -> Result<()> {
    let (&Captured { name, macros, bound_bytes: bound, noise_bytes }, mut bytes) = (dispatch, 0);
    let noise_groups = (noise_bytes * u64::from(GROUPS) / BOUND_BYTES) as u32;
    let steps = [
        format!("bytes={bound}"),
        chain(folder, "NOISE", noise_groups, 1)?,
        chain(folder, macros, GROUPS, 1)?,
    ];
    let [_, mut command] = commands(folder, "--capture caps --at-command 1", &steps);
    measure(&mut command, &folder.join("output"))?;
    for file in std::fs::read_dir(folder.join("caps/1"))? {
        bytes += file?.metadata()?.len();
    }
    println!("| {CAPTURE}: {name} | {bound} B | {bytes} B | {:.2} |", bytes as f64 / bound as f64);
    Ok(())
}
