//! A small kernel for 2,000 steps and for one, in turns; and its memory over a million.

#[allow(dead_code, reason = "the other benchmarks use the rest")]
mod processes;

use std::path::Path;

use processes::{Result, Spread, compile, is_chosen, measure, median};

const ROUNDS: usize = 9;
const FLAGS: [&str; 8] = ["--groups", "4", "--len", "now=256", "--set", "now[0]=1000", "--swap", "now,next"];
const KERNELS: [(&str, &str); 3] =
    [("silent", "SILENT"), ("a message each step", "PRINTS"), ("an assertion", "ASSERTS")];

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    println!("| Kernel | One step | 2,000 steps | Ratio | 1,000,000 steps | More memory than for 2,000 |");
    println!("|---|---|---|---|---|---|");
    for (name, macros) in KERNELS.iter().filter(|(name, _)| is_chosen(&format!("steps: {name}"))) {
        let shader = compile("steps.comp", macros, folder.path())?;
        let cost_of = |steps: u32| run(&shader, steps, &folder.path().join("output"));
        // The first round warms the driver's shader cache.
        let rounds = (0..=processes::rounds(ROUNDS))
            .map(|_| Ok([cost_of(1)?, cost_of(2000)?]))
            .collect::<Result<Vec<_>>>()?;
        let [one, many] = [0, 1].map(|side| median(rounds[1..].iter().map(|round| round[side].0)));
        let (seconds, mebibytes) = cost_of(1_000_000)?;
        let more_memory = (mebibytes - median(rounds[1..].iter().map(|round| round[1].1))).round() as i64;
        println!(
            "| {name} | {one:.3} s | {many:.3} s | {:.1} | {seconds:.0} s | {more_memory} MiB |",
            Spread::of(rounds[1..].iter().map(|[one, many]| many.0 / one.0))
        );
    }
    Ok(())
}

fn run(shader: &Path, steps: u32, output: &Path) -> Result<(f64, f64)> {
    let mut command = processes::vkprintf();
    measure(command.arg("run").arg(shader).args(FLAGS).args(["--steps", &steps.to_string()]), output)
}
