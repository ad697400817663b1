//! The kernels in `shaders/`, in turns: plain, with `--follow`, with `--why`, and in a `diff` against a mutant.

mod kernels;
#[allow(dead_code, reason = "the other benchmarks use the rest")]
mod processes;

use std::path::Path;

use kernels::{KERNELS, write_input};
use processes::{NO_SHADER_CACHE, Result, Spread, measure_exit, median};

const MILLION: u64 = 1 << 20;
const ROUNDS: usize = 5;

/// For each kernel: a result, and an early statement before and after its mutation.
const QUESTIONS: [(&str, &str, [&str; 2]); 8] = [
    ("matrix_product", "c[5000]", ["first + x] : 0.0", "first + y] : 0.0"]),
    ("reduction", "sums[100]", ["sum += values[i]", "sum -= values[i]"]),
    ("scan", "values[5000]", ["+= tree[right - reach]", "^= tree[right - reach]"]),
    ("softmax", "shares[5000]", ["sum += exp(", "sum += exp2("]),
    ("radix_sort", "keys[5000]", ["keys[first + i] : ~0u", "~keys[first + i] : ~0u"]),
    ("histogram", "bins[0]", ["values[i] % BINS", "(values[i] + 1u) % BINS"]),
    ("blur", "result[500][500]", ["sum = vec4(0.0)", "sum = vec4(1.0)"]),
    ("nbody", "moved[1000].position", ["pull = vec3(0.0)", "pull = vec3(1.0)"]),
];

/// A command's seconds and MiB in each round.
type Costs = Vec<(f64, f64)>;

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    println!(
        "| Kernel | Plain | `--follow` | With no cache | `--why` | `diff` | Its memory | Each at 10× the size |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    for ((name, flags), (_, result, [old, new])) in KERNELS.iter().zip(QUESTIONS) {
        if !processes::is_chosen(&format!("recorder: {name}")) {
            continue;
        }
        let source = std::fs::read_to_string(kernels::source(name))?;
        assert!(source.contains(old), "{name} has no `{old}`");
        std::fs::write(folder.path().join("a.comp"), &source)?;
        std::fs::write(folder.path().join("b.comp"), source.replace(old, new))?;
        let commands = [
            "run".to_owned(),
            "run --follow 300".to_owned(),
            format!("run --why {result}"),
            "diff --against b.comp".to_owned(),
        ];
        let at_size = |elements: u64, commands: &[String], rounds: usize, environment: &[(&str, &str)]| {
            write_input(folder.path(), elements)?;
            compare(folder.path(), commands, &flags(elements), rounds, environment)
        };
        let (warm, cold) = (
            at_size(MILLION, &commands, ROUNDS, &[])?,
            at_size(MILLION, &commands[..2], ROUNDS, &NO_SHADER_CACHE)?,
        );
        let large = at_size(10 * MILLION, &commands[1..], 1, &[])?;
        let seconds = |costs: &Costs| median(costs.iter().map(|cost| cost.0));
        let multiple = |all: &[Costs], own: usize| {
            Spread::of(all[own].iter().zip(&all[0]).map(|(own, plain)| own.0 / plain.0))
        };
        let growth = Vec::from_iter(
            large
                .iter()
                .zip(&warm[1..])
                .map(|(large, small)| format!("{:.1}", seconds(large) / seconds(small))),
        );
        println!(
            "| {name} | {:.3} s | {:.1} | {:.1} | {:.1} | {:.1} | {:.0} MiB | {} |",
            seconds(&warm[0]),
            multiple(&warm, 1),
            multiple(&cold, 1),
            multiple(&warm, 2),
            multiple(&warm, 3),
            // It has two processes, and the system tells the peak of the larger.
            2.0 * median(warm[3].iter().map(|cost| cost.1)),
            growth.join(", ")
        );
    }
    Ok(())
}

/// Each command must give its answer: a `diff` names its difference.
fn compare(
    folder: &Path,
    commands: &[String],
    flags: &str,
    rounds: usize,
    environment: &[(&str, &str)],
) -> Result<Vec<Costs>> {
    let (mut all, output) = (vec![Costs::new(); commands.len()], folder.join("output"));
    for _ in 0..=processes::rounds(rounds) {
        for (line, costs) in commands.iter().zip(&mut all) {
            let (mut command, is_a_diff) = (processes::vkprintf(), line.starts_with("diff"));
            command.current_dir(folder).args(line.split(' ')).arg("a.comp").args(flags.split_whitespace());
            costs.push(measure_exit(command.envs(environment.iter().copied()), &output, is_a_diff.into())?);
            assert!(
                !is_a_diff || std::fs::read_to_string(&output)?.contains("first difference"),
                "{command:?}"
            );
        }
    }
    // The first round warms the driver's shader cache.
    Ok(all.into_iter().map(|costs| costs[1..].to_vec()).collect())
}
