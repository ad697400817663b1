//! The kernels in `shaders/`, in turns: plain, with the three checks of values, and with all six.

mod kernels;
#[allow(dead_code, reason = "the other benchmarks use the rest")]
mod processes;

use std::path::{Path, PathBuf};

use kernels::{KERNELS, write_input};
use processes::{Result, Spread, measure, median};
use vkprintf::frontend::{CompileOptions, compile, compile_file};

const CHECKS: [&[&str]; 3] = [&[], &["--sanitize=nan,bounds,undefined"], &["--sanitize"]];
const MILLION: u64 = 1 << 20;
const ROUNDS: usize = 3;
/// Of a long kernel's code.
const INSTRUCTIONS: usize = 2000;

/// The code of one round of a long kernel.
type Round = fn(u32) -> String;

const LONG_KERNELS: [(&str, Round); 4] = [
    ("arithmetic", |n| format!("x = x * 0.5 + y * 0.{n}; y = (y - x) / (2.0 + x * x);")),
    ("loads", |n| format!("x = x * 0.5 + given[(me + {n}u) % 1024u];")),
    ("a mixture", |n| {
        let sharing =
            if n % 8 == 0 { "tile[me] = x; barrier(); y += tile[63u - me]; barrier();" } else { "" };
        format!(
            "taps[(me + {n}u) % 4u] = sqrt(abs(y) + 1.0) / (2.0 + x * x) + given[me * {n}u % 1024u];
            x = exp(-x * x) * taps[(me + {n}u) % 4u] + float(uint(abs(x) * 8.0) >> (me & 3u)) * 0.01; {sharing}"
        )
    }),
    ("updates of a buffer", |n| format!("results[me + {}u] += x * 0.{n}; x = x * 0.5 + 1.0;", n % 16 * 64)),
];

/// For each entry of `CHECKS`: the median seconds and MiB, and the time as a multiple of the plain run's.
type Costs = [(f64, f64, Spread); 3];

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    println!(
        "| Kernel | Plain | Three checks | All six | More memory | All six at 10× the size | More memory |"
    );
    println!("|---|---|---|---|---|---|---|");
    for (name, flags) in KERNELS.iter().filter(|(name, _)| processes::is_chosen(&format!("sanitize: {name}")))
    {
        let source = kernels::source(name);
        let shader = write_module(folder.path(), &compile_file(source, &CompileOptions::default())?.spirv)?;
        let at_size = |elements: u64, rounds: usize| {
            write_input(folder.path(), elements)?;
            compare(folder.path(), &shader, &flags(elements), rounds, &[])
        };
        let ([plain, three, six], [large_plain, _, large]) =
            (at_size(MILLION, ROUNDS)?, at_size(10 * MILLION, 1)?);
        println!(
            "| {name} | {:.3} s | {:.1} | {:.1} | {:.0} MiB | {:.1}× as long | {:.0} MiB |",
            plain.0,
            three.2,
            six.2,
            six.1 - plain.1,
            large.0 / six.0,
            large.1 - large_plain.1
        );
    }
    for (name, round) in
        LONG_KERNELS.iter().filter(|(name, _)| processes::is_chosen(&format!("sanitize: compile {name}")))
    {
        let shader = write_module(folder.path(), &long_kernel(*round)?)?;
        let [plain, three, six] = compare(folder.path(), &shader, "", ROUNDS, &processes::NO_SHADER_CACHE)?;
        println!("| Compiling {name} | {:.3} s | {:.1} | {:.1} | | | |", plain.0, three.2, six.2);
    }
    Ok(())
}

/// Every run must exit with 0, so none has a finding or runs out of room.
fn compare(
    folder: &Path,
    shader: &Path,
    flags: &str,
    rounds: usize,
    environment: &[(&str, &str)],
) -> Result<Costs> {
    let cost_of = |checks: &[&str]| {
        let mut command = processes::vkprintf();
        command.current_dir(folder).arg("run").arg(shader).args(flags.split_whitespace()).args(checks);
        measure(command.envs(environment.iter().copied()), &folder.join("output"))
    };
    let mut all: Vec<[(f64, f64); 3]> = Vec::new();
    // The first round warms the driver's shader cache.
    for _ in 0..=processes::rounds(rounds) {
        all.push([cost_of(CHECKS[0])?, cost_of(CHECKS[1])?, cost_of(CHECKS[2])?]);
    }
    let of_side = |side: usize| all[1..].iter().map(move |round| round[side]);
    Ok([0, 1, 2].map(|side| {
        let multiple = Spread::of(all[1..].iter().map(|round| round[side].0 / round[0].0));
        (median(of_side(side).map(|cost| cost.0)), median(of_side(side).map(|cost| cost.1)), multiple)
    }))
}

fn write_module(folder: &Path, words: &[u32]) -> Result<PathBuf> {
    let path = folder.join("kernel.spv");
    std::fs::write(&path, bytemuck::cast_slice(words))?;
    Ok(path)
}

fn long_kernel(round: Round) -> Result<Vec<u32>> {
    let (mut rounds, mut body) = (0, String::new());
    loop {
        rounds += 1;
        body += &round(rounds);
        let source = format!(
            "#version 460
            layout(local_size_x = 64) in;
            layout(binding = 0) readonly buffer Given {{ float given[]; }};
            layout(binding = 1) buffer Results {{ float results[]; }};
            shared float tile[64];
            void main() {{
                uint me = gl_LocalInvocationIndex;
                float x = given[me], y = 0.0, taps[4];
                {body}
                results[me] = x + y;
            }}"
        );
        let words = compile("long.comp", source.as_bytes(), &CompileOptions::default())?.spirv;
        if count_code(&words) >= INSTRUCTIONS {
            return Ok(words);
        }
    }
}

/// The instructions in functions, less those that give lines.
fn count_code(module: &[u32]) -> usize {
    let module = rspirv::dr::load_words(module).expect("glslang made it");
    let code = module.functions.iter().flat_map(|function| function.all_inst_iter());
    code.filter(|instruction| instruction.class.opcode != rspirv::spirv::Op::Line).count()
}
