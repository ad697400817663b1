//! The commands and their flags. The doc comments are the help text.

#![allow(rustdoc::broken_intra_doc_links, reason = "brackets in help text are no links")]

use std::ops::Range;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};

use super::coverage::CoverageArgs;
use super::exec_args::{self, ExecArgs};
use super::plot::PlotArgs;
use super::recording::RecordingArgs;
use super::recording::diff::DiffArgs;
use super::values;
use crate::Filter;
use crate::frontend::{Language, TargetEnv};
use crate::ir::Stage;
use crate::run::Checks;

const EXAMPLES: &str = "\
Examples:
  vkprintf run shader.comp                 print a shader's messages
  vkprintf run shader.comp --sanitize      find NaNs, overruns, races and more
  vkprintf run shader.comp --trace sum     print every store to `sum`
  vkprintf run shader.comp --follow 5      show all that one invocation does
  vkprintf run shader.comp --why 'out[5]'  show where a result came from
  vkprintf run shader.frag --plot d=d.png  save a variable as a picture
  vkprintf run shader.comp --coverage -    count how often each line runs
  vkprintf diff a.comp --against b.comp    find the first place where two runs part
  vkprintf exec -- ./game                  print the messages of a program's shaders
  vkprintf test                            check printf and abort on this device
  vkprintf lower a.frag -o a.spv --formats a.json

Exit codes:
  0 done    1 a finding, a difference, or a failed test, check or --expect    2 bad usage or input
  3 the shader aborted    4 timeout, crash or device loss
  5 messages were dropped, or a check ran out of room    6 no usable device";

const RUN_EXAMPLES: &str = "\
Examples:
  vkprintf run scan.comp --groups 64 --at 0..4 --prefix
  vkprintf run scan.comp --set values=@input.csv --expect sums=@sums.npy
  vkprintf run blur.comp --set source=@in.png --len result=640x480 --dump result=out.png
  vkprintf run shade.frag --size 256x256 --at 10,20 --trace '*' --image out.png
  vkprintf run shade.frag --size 256x256 --follow 10,20
  vkprintf run scan.comp --set values=@input.csv --why 'sums[37]'
  vkprintf run cloth.comp --steps 500 --swap now,next --at-step 499 --trace force
  vkprintf run count.comp --groups 64 --then scan.comp --dump offsets
  vkprintf run mesh.vert mesh.frag --set position=@mesh.npy --size 256x256 --image out.png
  vkprintf run scan.comp --groups 4 --set values=@in.npy --capture bug/
  vkprintf run bug/ --replace scan.comp --sanitize --dump sums";

const DIFF_EXAMPLES: &str = "\
Examples:
  vkprintf diff scan.comp --set values=@in.npy --against scan_new.comp
  vkprintf diff caps/96 --device lavapipe --against-device swiftshader --rtol 1e-5
  vkprintf diff scan.comp --subgroup-size 8 --against-subgroup-size 16
  vkprintf diff caps/96 --against theirs.rec      from `vkprintf run caps/96 --record theirs.rec`

It exits with 0 if the results agree within --tolerance and --rtol, and with 1 if not.";

const DEBUG_HELP: &str = "\
An editor starts this command, and launches a shader or a capture with:
  {\"program\": \"scan.comp\", \"args\": [\"--groups\", \"4\", \"--at\", \"70\"], \"cwd\": \".\", \"stopOnEntry\": true}
`args` are flags of `run`. docs/editors.md has the set-up for VS Code, Neovim and Emacs.";

const TEST_EXAMPLES: &str = "\
Examples:
  vkprintf test                            the conformance suite built into this program
  vkprintf test --report my-gpu.json       the same, with a file to send
  vkprintf test shaders/ --junit report.xml
  vkprintf test captures/ --rtol 1e-5      each capture must give the results that it holds
  vkprintf test new.comp --bless";

const LOWER_EXAMPLES: &str = "\
Examples:
  vkprintf lower a.comp -o a.spv --formats a.json
  vkprintf lower a.frag -o a.spv --formats a.json --descriptor 3.0 --hash-formats";

const DECODE_EXAMPLES: &str = "\
Examples:
  vkprintf decode log.bin --formats a.json b.json --prefix";

/// printf and abort for Vulkan shaders, alone or inside any program
#[derive(Parser)]
#[command(name = "vkprintf", version, after_help = EXAMPLES, args_override_self = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run shaders, alone or as passes and steps, and print their messages
    #[command(after_help = RUN_EXAMPLES)]
    Run(Box<RunArgs>),
    /// Find the first place where two versions, devices or subgroup sizes part
    #[command(after_help = DIFF_EXAMPLES)]
    Diff(Box<DiffArgs>),
    /// Let an editor step through a shader, by the Debug Adapter Protocol on standard input and output
    #[command(after_help = DEBUG_HELP)]
    Debug,
    /// Run any Vulkan program and print its shaders' messages
    #[command(after_help = exec_args::EXAMPLES)]
    Exec(Box<ExecArgs>),
    /// Run test files, captures, or the built-in conformance suite
    #[command(after_help = TEST_EXAMPLES)]
    Test(TestArgs),
    /// Check each format against its arguments
    Check(CheckArgs),
    /// Print a shader's IR, before or after lowering
    Print(PrintArgs),
    /// Lower a shader of any stage, for your own application
    #[command(after_help = LOWER_EXAMPLES)]
    Lower(LowerArgs),
    /// Print the messages of a saved buffer
    #[command(after_help = DECODE_EXAMPLES)]
    Decode(DecodeArgs),
    /// List devices, and why any cannot be used
    Devices,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "Source")]
pub struct SourceArgs {
    /// The entry point, where there are several; for a draw in `run`, VERTEX,FRAGMENT
    #[arg(long, value_name = "NAME")]
    pub entry: Option<String>,
    /// The stage, where the suffix does not give it: comp, frag, vert, ...
    #[arg(long)]
    pub stage: Option<Stage>,
    /// The language, where the suffix does not give it: glsl, hlsl, wgsl, slang or spvasm
    #[arg(long)]
    pub language: Option<Language>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    pub defines: Vec<String>,
    /// Look for included files here
    #[arg(short = 'I', value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub include_dirs: Vec<PathBuf>,
    /// The Vulkan to compile for [default: vulkan1.2, or 1.3 where GLSL needs it]
    #[arg(long, value_name = "vulkan1.N")]
    pub target_env: Option<TargetEnv>,
    /// Give one flag to the shader's compiler
    #[arg(long = "compiler-flag", value_name = "FLAG", allow_hyphen_values = true)]
    pub compiler_flags: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Debugging the lowering")]
pub struct PassArgs {
    /// Print each pass, and the shader after each that made progress; at 2, internal shaders too [env: NIR_PRINT]
    #[arg(long, value_name = "LEVEL", num_args = 0..=1, require_equals = true, default_missing_value = "1", value_parser = values::level)]
    pub print_passes: Option<u32>,
    /// Skip these passes [env: NIR_SKIP]
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = values::pass_name)]
    pub skip_pass: Vec<String>,
    /// Go on from a clone after each pass [env: NIR_TEST_CLONE]
    #[arg(long)]
    pub test_clone: bool,
    /// Go on from a serialized and reread copy after each pass [env: NIR_TEST_SERIALIZE]
    #[arg(long)]
    pub test_serialize: bool,
}

#[derive(Args)]
#[command(next_help_heading = "What prints")]
pub struct SelectionArgs {
    /// Only this invocation or pixel; each part may be a range A..B, and a part left out matches all
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = values::filter)]
    pub at: Option<Filter>,
    /// Print every value of this variable, parameter, input, member, element (cells[5]), function.variable or %ID; * matches any characters
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub trace: Vec<String>,
    /// Use hashes as format ids, so that shaders can share a log
    #[arg(long)]
    pub hash_formats: bool,
}

#[derive(Args)]
pub struct SanitizeArgs {
    /// Make the shader report its own faults: all of nan, bounds, undefined, uninit, race and barrier, or those named, which may be portable too
    #[arg(long, value_name = "CHECKS", num_args = 0..=1, require_equals = true, default_missing_value = "all", value_parser = values::checks)]
    pub sanitize: Option<Checks>,
    #[command(flatten)]
    pub policy: super::checks::PolicyArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum OrderArg {
    Invocation,
    Arrival,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Output")]
pub struct StyleArgs {
    /// Start each message with FILE:LINE (X,Y,Z):
    #[arg(long)]
    pub prefix: bool,
    /// Add no newline to a message that lacks one
    #[arg(long)]
    pub raw: bool,
    /// What stands between a vector's components [default: ", "]
    #[arg(long, value_name = "S", allow_hyphen_values = true)]
    pub vector_separator: Option<String>,
    /// Print JSON Lines
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Device")]
pub struct DeviceArgs {
    /// A device's index or part of its name [default: the best GPU, else lavapipe]
    #[arg(long, value_name = "INDEX|NAME")]
    pub device: Option<String>,
    /// Run with subgroups of N, as lavapipe can of 4, 8 and 16 [default: the device's own]
    #[arg(long, value_name = "N")]
    pub subgroup_size: Option<u32>,
    /// Run under the Khronos validation layer, whose errors fail the run
    #[arg(long)]
    pub validate: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Inputs and results")]
pub struct InputArgs {
    /// Fill a buffer, member, constant, image or input: 1,2,3, JSON, or @FILE[:COLUMNS] (.bin .npy[:raw] .npz[:KEY] .csv .tsv .txt .json .png)
    #[arg(long, value_name = "NAME=VALUE", value_parser = values::assignment)]
    pub set: Vec<(String, String)>,
    /// The length of a runtime array or the size of an image [default: an element an invocation and at least 1024; 64x64]
    #[arg(long, value_name = "NAME=N|WxH[xD]|cube:N", value_parser = values::length)]
    pub len: Vec<(String, Vec<u64>)>,
    /// How samplers read: nearest, linear or mipmap, and clamp, repeat, mirror or border [default: nearest,clamp]
    #[arg(long, value_name = "[NAME=]WORD[,WORD]")]
    pub sampler: Vec<String>,
    /// After the messages, print NAME = JSON, or write a file of the kind that its suffix names
    #[arg(long, value_name = "NAME[=FILE]")]
    pub dump: Vec<String>,
    /// Compare after the run, and exit with 1 on a difference
    #[arg(long, value_name = "NAME=VALUE", value_parser = values::assignment)]
    pub expect: Vec<(String, String)>,
    /// The absolute difference that is allowed in a result
    #[arg(long, value_name = "T", default_value = "0", value_parser = values::non_negative)]
    pub tolerance: f64,
    /// The relative difference that it allows on top: T + R * abs(expected) in all
    #[arg(long, value_name = "R", default_value = "0", value_parser = values::non_negative)]
    pub rtol: f64,
}

#[derive(Args)]
#[command(next_help_heading = "The log")]
pub struct LogArgs {
    /// The first log's size, header included, such as 64 or 4KiB; the run repeats if it overflows
    #[arg(long, value_name = "N", value_parser = values::bytes)]
    pub buffer_size: Option<u64>,
    /// The largest log's size, past which messages are dropped [default: 1GiB]
    #[arg(long, value_name = "N", value_parser = values::bytes)]
    pub max_buffer_size: Option<u64>,
    /// Whether a repeat keeps its log in device memory [default: on discrete GPUs]
    #[arg(long, value_name = "BOOL")]
    pub repeat_in_device_memory: Option<bool>,
    /// Whether log space is reserved with one atomic a subgroup, where records are not batched [default: on lavapipe]
    #[arg(long, value_name = "BOOL")]
    pub reserve_by_subgroup: Option<bool>,
    /// Keep the raw log, for `decode`
    #[arg(long, value_name = "FILE")]
    pub save_buffer: Option<PathBuf>,
    /// Keep the format registry, for `decode`
    #[arg(long, value_name = "FILE")]
    pub formats: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Passes and steps")]
pub struct StepArgs {
    /// Another pass, with its own --groups, --entry and --bind; -D and constants hold from a pass on
    #[arg(long, value_name = "FILE")]
    pub then: Vec<PathBuf>,
    /// In this pass, NAME is the run's resource SHARED [default: passes share by name]
    #[arg(long, value_name = "NAME=SHARED", value_parser = values::binding)]
    pub bind: Vec<(String, String)>,
    /// Run all the passes N times, on the same resources
    #[arg(long, value_name = "N", value_parser = values::word)]
    pub steps: Option<u32>,
    /// After every step, these two resources change places
    #[arg(long, value_name = "A,B", value_parser = values::pair)]
    pub swap: Vec<(String, String)>,
    /// A scalar takes the next value in each step: 1,2,4 or 0..10 or @FILE. This sets --steps
    #[arg(long, value_name = "NAME=VALUES", value_parser = values::assignment)]
    pub each: Vec<(String, String)>,
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Draws")]
pub struct DrawArgs {
    /// A fragment shader's target size [default: 16x16]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    pub size: Option<[u32; 2]>,
    /// Save the last draw's picture
    #[arg(long, value_name = "OUT.png")]
    pub image: Option<PathBuf>,
    /// How many vertices to draw, as a list of triangles [default: as many as --set gave, else 3]
    #[arg(long, value_name = "N", value_parser = values::word)]
    pub vertices: Option<u32>,
    /// Three vertices for each triangle: 0,1,2 or @FILE
    #[arg(long, value_name = "VALUE")]
    pub indices: Option<String>,
    /// How often to draw the vertices [default: as often as --per-instance has values, else 1]
    #[arg(long, value_name = "N", value_parser = values::word)]
    pub instances: Option<u32>,
    /// An attribute that has a value for each instance
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub per_instance: Vec<String>,
    /// Mix the colours with what the targets hold
    #[arg(long, value_enum, value_name = "HOW")]
    pub blend: Option<BlendArg>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum BlendArg {
    /// A colour covers the target's by as much as its alpha
    Alpha,
    /// A colour is added to the target's
    Add,
}

#[derive(Args)]
#[command(next_help_heading = "Captures")]
pub struct CaptureArgs {
    /// Save the whole run in this folder, to be run again anywhere as `vkprintf run DIR`
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub capture: Option<PathBuf>,
    /// Run a capture with this shader in the place of its own; resources go by set and binding
    #[arg(long, value_name = "[PASS=]FILE", value_parser = values::replacement, value_hint = ValueHint::FilePath)]
    pub replace: Vec<(Option<usize>, PathBuf)>,
    /// Compare with the results that the capture holds, as --expect does
    #[arg(long)]
    pub expect_captured: bool,
}

#[derive(Args)]
pub struct RunArgs {
    /// SPIR-V, GLSL, WGSL, HLSL, Slang, SPIR-V assembly or a capture's folder; - for standard input. Two make a draw
    #[arg(required = true, value_name = "SHADER")]
    pub shaders: Vec<PathBuf>,
    /// Workgroups [default: 1]
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = values::groups)]
    pub groups: Option<[u32; 3]>,
    /// How long a pass may take; 0 for no limit
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = values::non_negative)]
    pub timeout: f64,
    /// How long the driver may take to compile, before the timeout starts; 0 for no limit
    #[arg(long, value_name = "SECONDS", default_value = "120", value_parser = values::non_negative)]
    pub compile_timeout: f64,
    /// Keep the hints to unroll loops, which a CPU driver is slow to compile
    #[arg(long)]
    pub keep_hints: bool,
    /// Run again whenever the shader, an include or an input changes
    #[arg(long)]
    pub watch: bool,
    /// All that follows `run`, as it was given
    #[arg(skip)]
    pub words: Vec<std::ffi::OsString>,
    /// Whether it is one side of a `diff`, and the files that take the places of its shaders there
    #[arg(skip)]
    pub is_compared: bool,
    #[arg(skip)]
    pub other_versions: Vec<(Option<usize>, PathBuf)>,
    /// Where a run under --watch lists the files that it included
    #[arg(long, hide = true)]
    pub list_includes: Option<PathBuf>,
    /// Where a run of a test lists its findings
    #[arg(long, hide = true)]
    pub list_findings: Option<PathBuf>,
    /// Whether it is the worker of `vkprintf debug`
    #[arg(long, hide = true)]
    pub serve_debugger: bool,
    /// Where a run of a test lists its counts
    #[arg(long, hide = true)]
    pub list_coverage: Option<PathBuf>,
    #[command(flatten)]
    pub checks: SanitizeArgs,
    #[command(flatten)]
    pub coverage: CoverageArgs,
    #[command(flatten)]
    pub selection: SelectionArgs,
    /// Only these steps, counted from 0
    #[arg(long, value_name = "N|A..B", value_parser = values::range, help_heading = "What prints")]
    pub at_step: Option<Range<u32>>,
    /// Only this vertex or range A..B, and perhaps instance. Either this or --at alone silences the other stages
    #[arg(long, value_name = "N[,INSTANCE]", value_parser = values::vertex_filter, help_heading = "What prints")]
    pub at_vertex: Option<Filter>,
    #[command(flatten)]
    pub recording: RecordingArgs,
    #[command(flatten)]
    pub plots: PlotArgs,
    #[command(flatten)]
    pub inputs: InputArgs,
    #[command(flatten)]
    pub passes: StepArgs,
    #[command(flatten)]
    pub draws: DrawArgs,
    #[command(flatten)]
    pub captures: CaptureArgs,
    /// Messages by id or pixel, or as they arrive, while the shader runs
    #[arg(long, value_enum, default_value = "invocation", help_heading = "Output")]
    pub order: OrderArg,
    #[command(flatten)]
    pub style: StyleArgs,
    #[command(flatten)]
    pub source: SourceArgs,
    #[command(flatten)]
    pub device: DeviceArgs,
    #[command(flatten)]
    pub log: LogArgs,
    #[command(flatten)]
    pub debug: PassArgs,
}

impl RunArgs {
    /// Whether a recorder is built into its shaders, for which their compilers must keep every name.
    pub fn is_recorded(&self) -> bool {
        self.is_compared || self.serve_debugger || self.recording.is_on()
    }

    /// Whether their compilers must keep every name and line.
    pub fn needs_names(&self) -> bool {
        !self.selection.trace.is_empty()
            || !self.plots.variables().is_empty()
            || self.is_recorded()
            || self.counts_lines()
    }

    /// Takes in what one flag asks of another. `words` are all that follow `run`.
    pub fn settle(&mut self, words: &[std::ffi::OsString]) {
        self.words = words.to_vec();
        if self.plots.shows_findings() {
            self.checks.sanitize.get_or_insert_with(|| values::checks("all").expect("it is a known word"));
        }
    }

    pub fn counts_lines(&self) -> bool {
        self.coverage.is_on() || self.list_coverage.is_some()
    }

    /// A capture takes them as it does those of `--replace`.
    pub fn take_other_versions(&mut self, files: &[(Option<usize>, PathBuf)]) {
        match super::replay::folder_of(&self.shaders[0]) {
            Some(_) if !files.is_empty() => self.captures.replace = files.to_vec(),
            _ => self.other_versions = files.to_vec(),
        }
    }
}

#[derive(Args)]
pub struct TestArgs {
    /// Test files, captures, or folders of them [default: the built-in suite]
    pub paths: Vec<PathBuf>,
    /// Only the tests whose path or case contains this
    #[arg(long, value_name = "TEXT")]
    pub filter: Option<String>,
    /// How many tests run at once [default: one a core]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<std::num::NonZeroUsize>,
    /// Write a JUnit report
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Write the device, its driver and every result as JSON, for a bug report
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Rewrite the CHECK lines from the output
    #[arg(long, requires = "paths")]
    pub bless: bool,
    /// The absolute difference that is allowed in a capture's results, and where a test gives none
    #[arg(long, value_name = "T", value_parser = values::non_negative)]
    pub tolerance: Option<f64>,
    /// The relative difference that is allowed on top
    #[arg(long, value_name = "R", value_parser = values::non_negative)]
    pub rtol: Option<f64>,
    /// Also capture each run that ends, move the capture, and hold its run to the same test
    #[arg(long)]
    pub test_capture: bool,
    /// For a driver with no GPU behind it: a run passes if it gets as far as losing the device
    #[arg(long, conflicts_with_all = ["bless", "test_capture"])]
    pub test_compiler: bool,
    /// On a CPU driver, check only that no test without `REQUIRES: cpu` has an uneven barrier, which may hang a GPU
    #[arg(long, conflicts_with_all = ["bless", "test_capture", "test_compiler"])]
    pub test_barriers: bool,
    /// Run every test with hashes as format ids
    #[arg(long)]
    pub hash_formats: bool,
    #[command(flatten)]
    pub checks: SanitizeArgs,
    #[command(flatten)]
    pub coverage: CoverageArgs,
    #[command(flatten)]
    pub device: DeviceArgs,
    #[command(flatten)]
    pub passes: PassArgs,
}

#[derive(Args)]
pub struct CheckArgs {
    /// Shaders of any stage
    #[arg(required = true)]
    pub shaders: Vec<PathBuf>,
    #[command(flatten)]
    pub source: SourceArgs,
    #[command(flatten)]
    pub passes: PassArgs,
}

#[derive(Args)]
#[command(next_help_heading = "The buffer's place [default: specialization constants]")]
pub struct PlaceArgs {
    /// Its device address, compiled in
    #[arg(long, value_name = "ADDR", requires = "buffer_size", conflicts_with = "descriptor", value_parser = values::integer)]
    pub address: Option<u64>,
    /// Its whole size, compiled in; the shader never writes past it
    #[arg(long, value_name = "N", value_parser = values::bytes)]
    pub buffer_size: Option<u64>,
    /// A storage buffer at this set and binding
    #[arg(long, value_name = "SET.BINDING", value_parser = values::descriptor)]
    pub descriptor: Option<(u32, u32)>,
    /// Record which invocation printed each message
    #[arg(long)]
    pub tag_invocations: bool,
}

#[derive(Args)]
pub struct LoweringArgs {
    #[command(flatten)]
    pub place: PlaceArgs,
    #[command(flatten)]
    pub selection: SelectionArgs,
    #[command(flatten)]
    pub source: SourceArgs,
    #[command(flatten)]
    pub passes: PassArgs,
}

#[derive(Args)]
pub struct PrintArgs {
    /// A shader of any stage; - for standard input
    pub shader: PathBuf,
    /// Print it after lowering
    #[arg(long)]
    pub lowered: bool,
    #[command(flatten)]
    pub checks: SanitizeArgs,
    #[command(flatten)]
    pub lowering: LoweringArgs,
}

#[derive(Args)]
pub struct LowerArgs {
    /// A shader of any stage; - for standard input
    pub shader: PathBuf,
    /// The lowered SPIR-V; - for standard output
    #[arg(short, long, value_name = "OUT.spv")]
    pub output: PathBuf,
    /// Its format registry, for `decode`
    #[arg(long, value_name = "OUT.json")]
    pub formats: Option<PathBuf>,
    #[command(flatten)]
    pub lowering: LoweringArgs,
}

#[derive(Args)]
pub struct DecodeArgs {
    /// The saved buffer; - for standard input
    pub buffer: PathBuf,
    /// The registry of each shader that wrote to it: our JSON, or Mesa's serialized table
    #[arg(long, value_name = "FILE", required = true, num_args = 1..)]
    pub formats: Vec<PathBuf>,
    /// Messages by id or pixel, or as they stand in the buffer
    #[arg(long, value_enum, default_value = "invocation", help_heading = "Output")]
    pub order: OrderArg,
    #[command(flatten)]
    pub style: StyleArgs,
}
