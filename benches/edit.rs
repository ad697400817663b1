//! The waits after an edit, when the driver's cache has nothing: CPU seconds of whole processes, in turns.

mod host;
#[allow(dead_code, reason = "the other benchmarks use the rest")]
mod processes;

use std::path::{Path, PathBuf};
use std::process::Command;

use processes::{LAYER_RECORD_BYTES, Result, Spread, cpu_seconds, digest, median};
use vkprintf::frontend::{CompileOptions, compile};

const LINES: u32 = 300;
const LANES: u64 = 64;
const TESTS: u32 = 100;
const TRACE: [&str; 4] = ["--trace", "*", "--at", "0"];

/// The code of one line of a kernel.
type Line = fn(u32) -> String;
type Row = fn(&Path) -> Result<String>;

const PRINTS: Line =
    |n| format!("x = x * 0.5 + {n}.25; debugPrintfEXT(\"call {n}: %u %f\\n\", me + {n}u, x);");
const CALLS_A_PRINTER: Line = |n| format!("x = x * 0.5 + {n}.25; say(me + {n}u, x);");
const STORES_TO_A_LOCAL: Line = |n| format!("x = x * 0.5 + {n}.25;");
const STORES_TO_A_BUFFER: Line = |n| format!("results[me + {n}u * 64u] = x * {n}.25;");

const ROWS: [(&str, Row); 9] = [
    ("300 printf calls, beside the layer", against_the_layer),
    ("300 calls of a function with a printf, beside those", |folder| {
        beside_300_calls(folder, CALLS_A_PRINTER, LINES)
    }),
    ("3,000 printf calls, beside 300", |folder| beside_300_calls(folder, PRINTS, 10 * LINES)),
    ("`--trace` of 300 stores to a local, beside a plain run", |folder| {
        traced(folder, &kernel(folder, STORES_TO_A_LOCAL, LINES)?)
    }),
    ("`--trace` of 300 stores to a buffer, beside a plain run", |folder| {
        traced(folder, &kernel(folder, STORES_TO_A_BUFFER, LINES)?)
    }),
    ("`--trace` of `softmax.comp`, beside a plain run", |folder| {
        traced(folder, &processes::places::project("shaders/softmax.comp"))
    }),
    ("Another `--at` and `--at-step`, beside the same again", another_filter),
    ("100 small GLSL tests, beside 100 runs", |folder| tests(folder, TESTS)),
    ("1,000 small GLSL tests, beside 100", ten_times_the_tests),
];

fn main() -> Result<()> {
    host::be_it_if_asked()?;
    println!("| Work | vkprintf | Peer | Ratio |\n|---|---|---|---|");
    for (name, row) in ROWS.iter().filter(|(name, _)| processes::is_chosen(&format!("edit: {name}"))) {
        println!("| {name} | {} |", row(tempfile::tempdir()?.path())?);
    }
    Ok(())
}

fn kernel(folder: &Path, line: Line, lines: u32) -> Result<PathBuf> {
    let source = format!(
        "#version 460
        #extension GL_EXT_debug_printf : require
        void say(uint n, float x) {{ debugPrintfEXT(\"%u %f\\n\", n, x); }}
        layout(local_size_x = {LANES}) in;
        layout(binding = 0) buffer Results {{ float results[]; }};
        void main() {{
            uint me = gl_GlobalInvocationID.x;
            float x = float(me);
            {}
            results[me] = x;
        }}",
        Vec::from_iter((0..lines).map(line)).join("\n")
    );
    let path = folder.join(format!("{}.spv", folder.read_dir()?.count()));
    let words = compile("kernel.comp", source.as_bytes(), &CompileOptions::default())?.spirv;
    std::fs::write(&path, bytemuck::cast_slice(&words))?;
    Ok(path)
}

fn run(shader: &Path, flags: &[&str]) -> Command {
    let mut command = processes::vkprintf();
    command.arg("run").arg(shader).args(flags);
    command
}

fn cold(command: &mut Command, output: &Path) -> Result<f64> {
    cpu_seconds(command.envs(processes::NO_SHADER_CACHE), output)
}

/// The cells for the medians of both sides' seconds, and of the first's over the second's.
fn in_turns(rounds: usize, round: impl FnMut(usize) -> Result<[f64; 2]>) -> Result<String> {
    let all = (0..rounds).map(round).collect::<Result<Vec<[f64; 2]>>>()?;
    let [ours, peer] = [0, 1].map(|side| median(all.iter().map(|round| round[side])));
    Ok(format!("{ours:.2} s | {peer:.2} s | {:.3}", Spread::of(all.iter().map(|[ours, peer]| ours / peer))))
}

fn against_the_layer(folder: &Path) -> Result<String> {
    let (module, outputs) = (kernel(folder, PRINTS, LINES)?, ["ours", "peer"].map(|name| folder.join(name)));
    let mut layer = host::command(&module, [1, 1], LANES * u64::from(LINES) * LAYER_RECORD_BYTES[0])?;
    // The layer may take more than a minute.
    let cells =
        in_turns(1, |_| Ok([cold(&mut run(&module, &[]), &outputs[0])?, cold(&mut layer, &outputs[1])?]))?;
    assert_eq!(digest(&outputs[0])?, digest(&outputs[1])?, "the layer's text differs");
    Ok(cells)
}

fn beside_300_calls(folder: &Path, line: Line, lines: u32) -> Result<String> {
    let (own, peer, output) =
        (kernel(folder, line, lines)?, kernel(folder, PRINTS, LINES)?, folder.join("output"));
    in_turns(3, |_| Ok([cold(&mut run(&own, &[]), &output)?, cold(&mut run(&peer, &[]), &output)?]))
}

fn traced(folder: &Path, shader: &Path) -> Result<String> {
    let output = folder.join("output");
    in_turns(3, |_| Ok([cold(&mut run(shader, &TRACE), &output)?, cold(&mut run(shader, &[]), &output)?]))
}

/// This one has a cache, which must not grow.
fn another_filter(folder: &Path) -> Result<String> {
    let (module, cache) = (kernel(folder, PRINTS, LINES)?, folder.join("cache"));
    let at = |place: usize| {
        let mut command =
            run(&module, &["--steps", "9", "--at", &place.to_string(), "--at-step", &place.to_string()]);
        cpu_seconds(command.env("MESA_SHADER_CACHE_DIR", &cache), &folder.join("output"))
    };
    let cached_files = || walkdir::WalkDir::new(&cache).into_iter().count();
    at(0)?;
    let before = cached_files();
    let cells = in_turns(5, |round| Ok([at(round + 1)?, at(0)?]))?;
    assert!(before > 1 && cached_files() == before, "the driver has compiled again");
    Ok(cells)
}

fn write_tests(folder: &Path, count: u32) -> Result<Vec<PathBuf>> {
    std::fs::create_dir_all(folder)?;
    let write = |n: u32| {
        let (path, square) = (folder.join(format!("square_{n}.comp")), n * n);
        let source = format!(
            "#version 460
            #extension GL_EXT_debug_printf : require
            // CHECK: {square}
            void main() {{ uint n = gl_LocalInvocationIndex + {n}u; debugPrintfEXT(\"%u\\n\", n * n); }}"
        );
        Ok(std::fs::write(&path, source).map(|()| path)?)
    };
    (0..count).map(write).collect()
}

/// The cache starts empty, so only what the driver compiles for every shader is ever found in it.
fn with_a_new_cache(command: &mut Command, beside: &Path) -> Result<f64> {
    cpu_seconds(
        command.env("MESA_SHADER_CACHE_DIR", beside.with_extension("cache")),
        &beside.with_extension("output"),
    )
}

fn test_all(folder: &Path) -> Result<f64> {
    with_a_new_cache(processes::vkprintf().arg("test").arg(folder), folder)
}

fn tests(folder: &Path, count: u32) -> Result<String> {
    let files = write_tests(&folder.join("tests"), count)?;
    let one_by_one = || {
        files
            .iter()
            .map(|file| with_a_new_cache(&mut run(file, &[]), &folder.join("runs")))
            .sum::<Result<f64>>()
    };
    in_turns(1, |_| Ok([test_all(&folder.join("tests"))?, one_by_one()?]))
}

fn ten_times_the_tests(folder: &Path) -> Result<String> {
    let [many, few] = ["many", "few"].map(|name| folder.join(name));
    write_tests(&many, 10 * TESTS).and(write_tests(&few, TESTS))?;
    in_turns(1, |_| Ok([test_all(&many)?, test_all(&few)?]))
}
