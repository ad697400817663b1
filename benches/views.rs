//! The kernels in `shaders/`, in turns: plain, with `--coverage`, with `--plot`, and up to a debugger's first stop.
//! Then the debugger's steps in a long recording.

mod editor;
mod kernels;
#[allow(dead_code, reason = "the other benchmarks use the rest")]
mod processes;

use std::path::Path;
use std::time::Instant;

use editor::Editor;
use kernels::{KERNELS, write_input};
use processes::{NO_SHADER_CACHE, Result, Spread, measure, median, places};
use serde_json::json;

const MILLION: u64 = 1 << 20;
const ROUNDS: usize = 5;
const STEPS: usize = 200;

/// A variable of each kernel.
const PLOTTED: [&str; 8] = ["sum", "sum", "left", "sum", "digit", "me", "sum", "pull"];

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    write_input(folder.path(), MILLION)?;
    println!("| Kernel | Plain | `--coverage` | `--plot` | First stop | Each with no cache |");
    println!("|---|---|---|---|---|---|");
    for ((name, flags), variable) in KERNELS.iter().zip(PLOTTED) {
        if !processes::is_chosen(&format!("views: {name}")) {
            continue;
        }
        let (shader, flags) = (kernels::source(name), flags(MILLION));
        let warm = compare(folder.path(), &shader, &flags, variable, &[])?;
        let cold = compare(folder.path(), &shader, &flags, variable, &NO_SHADER_CACHE)?;
        let multiple =
            |rounds: &[[f64; 4]], own: usize| Spread::of(rounds.iter().map(|round| round[own] / round[0]));
        println!(
            "| {name} | {:.3} s | {:.1} | {:.1} | {:.1} | {} |",
            median(warm.iter().map(|round| round[0])),
            multiple(&warm, 1),
            multiple(&warm, 2),
            multiple(&warm, 3),
            [1, 2, 3].map(|own| format!("{:.1}", multiple(&cold, own).median)).join(", ")
        );
    }
    if processes::is_chosen("views: steps") {
        time_steps(folder.path())?;
    }
    Ok(())
}

/// Each round's seconds, in the order of the table.
fn compare(
    folder: &Path,
    shader: &Path,
    flags: &str,
    variable: &str,
    environment: &[(&str, &str)],
) -> Result<Vec<[f64; 4]>> {
    let vkprintf = || {
        let mut command = processes::vkprintf();
        command.current_dir(folder).envs(environment.iter().copied());
        command
    };
    let run = |more: &str| -> Result<f64> {
        let mut command = vkprintf();
        command.arg("run").arg(shader).args(flags.split_whitespace()).args(more.split_whitespace());
        Ok(measure(command.stderr(std::process::Stdio::null()), &folder.join("output"))?.0)
    };
    let first_stop = || -> Result<f64> {
        let started = Instant::now();
        let mut editor = Editor::launch(vkprintf(), shader, flags)?;
        editor.look()?;
        Ok(started.elapsed().as_secs_f64())
    };
    let round = || {
        Ok([
            run("")?,
            run("--coverage out.info")?,
            run(&format!("--plot {variable}=out.png"))?,
            first_stop()?,
        ])
    };
    // The first round warms the driver's shader cache.
    round()?;
    (0..processes::rounds(ROUNDS)).map(|_| round()).collect()
}

/// A step is timed until the editor has the stack and the locals too.
fn time_steps(folder: &Path) -> Result<()> {
    let shader = places::project("benches/shaders/long.comp");
    let mut follow = processes::vkprintf();
    measure(follow.arg("run").arg(&shader).args(["--follow", "0", "--json"]), &folder.join("output"))?;
    let events = processes::digest(&folder.join("output"))?.0;
    assert!(events >= 1_000_000, "it has {events} events");

    let mut editor = Editor::launch(processes::vkprintf(), &shader, "")?;
    let last_line = std::fs::read_to_string(&shader)?.lines().count() - 1;
    editor
        .ask("setBreakpoints", json!({"source": {"path": shader}, "breakpoints": [{"line": last_line}]}))?;
    println!("\n| At the end of {events} events | Median | Slowest |\n|---|---|---|");
    for (command, times) in [("continue", 1), ("stepBack", STEPS), ("next", STEPS / 4), ("stepIn", STEPS / 4)]
    {
        let mut milliseconds = Vec::new();
        for _ in 0..times {
            let started = Instant::now();
            editor.go(command)?;
            editor.look()?;
            milliseconds.push(started.elapsed().as_secs_f64() * 1e3);
        }
        let slowest = milliseconds.iter().copied().fold(0.0, f64::max);
        println!("| `{command}` | {:.2} ms | {slowest:.2} ms |", median(milliseconds.into_iter()));
    }
    Ok(())
}
