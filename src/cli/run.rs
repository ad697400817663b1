//! `vkprintf run`.

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::Result;

use super::args::{DeviceArgs, RunArgs};
use super::debug::worker;
use super::live::Live;
use super::messages::{Origins, Summary};
use super::progress::Progress;
use super::read_run::{self, Read};
use super::recording::Answers;
use super::system::{self, LastWords};
use super::watchdog::Watchdog;
use super::{Exit, captures, conclude, coverage, plot, recording, replay, report};
use crate::passes::coverage::map::Map;
use crate::run::capture::folder;
use crate::run::execute::delivery::MessageSink;
use crate::run::{CompiledPlan, Data, Device, Outcome, Plan};

/// The name of a fragment shader's first colour output.
const FIRST_TARGET: &str = "location0";
const LONGEST_CLOSING: Duration = Duration::from_secs(2);

/// Something to read back, and the file that it goes to, if not standard output.
pub struct Dump<'a> {
    flag: &'static str,
    pub name: &'a str,
    pub file: Option<(&'a Path, String)>,
}

/// A run that is ready to be made.
pub struct Prepared {
    pub plan: Plan,
    pub compiled: CompiledPlan,
    pub device: Device,
    files: Origins,
    unused: Vec<Map>,
}

pub fn prepare(args: &RunArgs, tells_warnings: bool) -> Result<Prepared> {
    let (resolved, opened, unused) = std::thread::scope(|scope| {
        // Loading a driver takes about as long as compiling, so the two overlap.
        let opening = scope.spawn(|| open_device(&args.device));
        let mut read = read_run::read(args).unwrap_or_else(|error| system::exit(super::fail(&error)));
        let opened = opening.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        read.options.capacity = opened.as_ref().ok().map(Device::capacity);
        read.warnings.retain(|_| tells_warnings);
        let unused = std::mem::take(&mut read.unused);
        (resolve(args, read), opened, unused)
    });
    // Bad input is reported first, with or without a device.
    let (plan, files) = resolved?;
    let compiled = opened.as_ref().map_or_else(|_| plan.compile(), |device| device.compile(&plan))?;
    if tells_warnings {
        report::warnings(compiled.warnings());
    }
    Ok(Prepared { plan, compiled, device: opened?, files, unused })
}

pub fn run(args: &RunArgs) -> Result<Exit> {
    let queries = args.serve_debugger.then(|| worker::check(args).map(|()| worker::listen())).transpose()?;
    let Prepared { plan, compiled, mut device, files, unused } = prepare(args, true)?;
    captures::save_before(args, &plan)?;

    let name = device.info().name.clone();
    let last_words = LastWords {
        stderr: format!(
            "error: the driver crashed before the shader ran\n  = help: {}\n",
            conclude::WHY_A_COMPILER_FAILS
        ),
        stdout: if args.style.json {
            Summary::new("crashed", None, Some(&name), Exit::Died).line()
        } else {
            String::new()
        },
        exit: Exit::Died,
    };
    let progress = Progress::new(&name, plan.0.steps);
    let mut live = Live::new(args, &files, compiled.formats(), &progress);
    live.watchdog = watchdog(args, &name, &progress);
    let has_a_verdict = compiled.modules().any(|module| module.may_abort)
        || args.checks.sanitize.is_some()
        || args.device.validate
        || args.captures.expect_captured
        || args.recording.is_on()
        || args.counts_lines()
        || !args.inputs.expect.is_empty();
    live.is_all_for_the_reader =
        !has_a_verdict && output_files(args).is_empty() && args.captures.capture.is_none();
    // The messages of a followed invocation are among its events.
    let sink = Some(&mut live as &mut dyn MessageSink)
        .filter(|_| !args.recording.following.is_on() && !args.serve_debugger);
    let run_all = || -> Result<(Outcome, Answers)> {
        let (outcome, mut answers) =
            recording::run(args, &plan, &mut device, |device| device.execute(&compiled, sink))?;
        answers.attempt(|answers| plot::save(args, &mut device, &outcome, answers));
        Ok((outcome, answers))
    };
    let ran = progress.during(|| system::guarded(last_words, run_all));
    live.watchdog = None;
    let (outcome, mut answers) = ran?;
    let totals = coverage::of_run(&outcome, &unused);
    answers.attempt(|_| coverage::save_of_run(args, totals.as_ref()));
    answers
        .text
        .extend(totals.iter().flat_map(|totals| args.coverage.printed(totals, args.style.json).into_bytes()));
    let exit = conclude::conclude(args, &outcome, &answers, live, &name);
    if let Some((recorded, queries)) = answers.for_the_debugger.zip(queries) {
        return worker::serve(args, (&plan, &mut device), outcome, recorded, exit, &queries).map(|()| exit);
    }
    close(device, outcome, exit);
    Ok(exit)
}

/// `held` is all else that holds the device. A wild store may have damaged the driver, so neither a crash nor a hang
/// here changes how the run ends.
pub fn close(device: Device, held: impl Send + 'static, exit: Exit) {
    if !device.quirks().writes_cache_late {
        // Closing a GPU takes time, and the process is about to end.
        return std::mem::forget((held, device));
    }
    let (closing, closed) = mpsc::channel::<()>();
    system::settle(exit);
    _ = std::thread::Builder::new().spawn(move || drop((held, device, closing)));
    _ = closed.recv_timeout(LONGEST_CLOSING);
}

fn watchdog(args: &RunArgs, device: &str, progress: &Progress) -> Option<Watchdog> {
    let summary = Summary { compiling: true, ..Summary::new("timeout", None, Some(device), Exit::Died) };
    let summary = if args.style.json { summary.line() } else { String::new() };
    let limit = read_run::limit_of(args.compile_timeout)?;
    Watchdog::new(limit, conclude::slow_compilation(args, ""), summary, progress.clone())
}

pub fn open_device(args: &DeviceArgs) -> crate::Result<Device> {
    let stderr = "error: a Vulkan driver crashed while it was being loaded\n  = help: choose another with VK_DRIVER_FILES\n".to_owned();
    let open = if args.validate { Device::open_validated } else { Device::open };
    system::guarded(LastWords { stderr, stdout: String::new(), exit: Exit::NoDevice }, || {
        open(args.device.as_deref())
    })
}

/// The one that the run will ask for. A capture that cannot be read is reported later.
pub fn subgroup_size(args: &RunArgs) -> Option<u32> {
    let captured = || folder::read_manifest(replay::folder_of(&args.shaders[0])?).ok()?.subgroup_size;
    args.device.subgroup_size.or_else(captured)
}

pub fn dumps(args: &RunArgs) -> Vec<Dump<'_>> {
    let with_suffix = |path| (path, Path::extension(path).unwrap_or_default().to_string_lossy().into_owned());
    let dump = |flag, name, path: Option<_>| Dump { flag, name, file: path.map(with_suffix) };
    let asked = args.inputs.dump.iter().map(|asked| match asked.split_once('=') {
        Some((name, file)) => dump("--dump", name, Some(Path::new(file))),
        None => dump("--dump", asked, None),
    });
    asked.chain(args.draws.image.as_deref().map(|path| dump("--image", FIRST_TARGET, Some(path)))).collect()
}

/// Each with its flag.
pub fn output_files(args: &RunArgs) -> Vec<(&str, &Path)> {
    let dumped = dumps(args).into_iter().filter_map(|dump| Some((dump.flag, dump.file?.0)));
    let of_the_log = [
        ("--save-buffer", &args.log.save_buffer),
        ("--formats", &args.log.formats),
        ("--record", &args.recording.record),
    ];
    let of_the_log = of_the_log.into_iter().filter_map(|(flag, path)| Some((flag, path.as_deref()?)));
    let plots = args.plots.plot.iter().map(|(_, path)| ("--plot", path.as_path()));
    dumped
        .chain(of_the_log)
        .chain(plots)
        .chain(args.coverage.file().map(|path| ("--coverage", path)))
        .collect()
}

/// The shaders, the data files, and the files of a capture.
pub fn input_files(args: &RunArgs) -> impl Iterator<Item = PathBuf> {
    let named = [&args.inputs.set, &args.inputs.expect, &args.passes.each].into_iter().flatten();
    let values = named.map(|(_, value)| value).chain(&args.draws.indices);
    let captured = replay::folder_of(&args.shaders[0]).map(folder::files_of).unwrap_or_default();
    values
        .filter_map(|value| Some(Data::file_of(value)?.0.to_owned()))
        .chain(shader_files(args).cloned())
        .chain(captured)
}

pub fn shader_files(args: &RunArgs) -> impl Iterator<Item = &PathBuf> {
    args.shaders.iter().chain(&args.passes.then).chain(args.captures.replace.iter().map(|(_, file)| file))
}

/// Makes the plan and checks the kinds of its output files, so that bad input never costs a run.
fn resolve(
    args: &RunArgs,
    Read { passes, options, capture, files, warnings, .. }: Read,
) -> Result<(Plan, Origins)> {
    let plan = Plan::resolve(passes, &options, capture.as_ref())?;
    for Dump { name, file, .. } in dumps(args) {
        if let Some(((path, suffix), contents)) = file.zip(plan.0.contents(name, &[])) {
            contents
                .check_writable(&suffix)
                .map_err(|error| error.within(format_args!("cannot write `{name}` to {}", path.display())))?;
        }
    }
    recording::check(args, &plan)?;
    args.plots.check(&plan)?;
    report::warnings(&warnings);
    Ok((plan, files))
}
