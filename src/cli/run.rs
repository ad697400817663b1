//! `vkprintf run`.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::Result;

use super::args::{DeviceArgs, OrderArg, RunArgs};
use super::load::Loaded;
use super::messages::{self, Summary};
use super::output::{self, Pending};
use super::system::{self, LastWords};
use super::{Exit, load, pass_debug, report};
use crate::Diagnostic;
use crate::diagnostic::error;
use crate::run::plan::Plan;
use crate::run::{Data, Device, Job, Order, Outcome, RunOptions, Status};

/// The name of a fragment shader's first colour output.
const FIRST_TARGET: &str = "location0";

/// Something to read back, and the file that it goes to, if not standard output.
struct Dump<'a> {
    name: &'a str,
    file: Option<(&'a Path, String)>,
}

pub fn run(args: &RunArgs) -> Result<Exit> {
    let (job, opened) = std::thread::scope(|scope| {
        // Loading a driver takes about as long as compiling, so the two overlap.
        let opening = scope.spawn(|| open_device(&args.device));
        let (loaded, mut options) = read(args).unwrap_or_else(|error| system::exit(super::fail(&error)));
        let opened = opening.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        options.reserve_by_subgroup =
            args.log.reserve_by_subgroup.unwrap_or(opened.as_ref().is_ok_and(Device::favours_subgroups));
        (prepare(args, loaded, &options), opened)
    });
    // Bad input is reported first, with or without a device.
    let job = job?;
    let mut device = opened?;
    report::warnings(&device.warnings(&job));

    let name = device.info().name.clone();
    let last_words = LastWords {
        stderr: "error: the driver crashed before the shader ran\n  = help: --validate or spirv-val may find a fault in the module\n".to_owned(),
        stdout: if args.style.json { Summary::new("crashed", None, Some(&name)).line() } else { String::new() },
        exit: Exit::Died,
    };
    let outcome = with_spinner(&name, || system::guarded(last_words, || device.run(&job)))?;
    let exit = conclude(args, &job, &outcome, &name);
    // Freeing a large log takes time, and the process is about to end.
    std::mem::forget((outcome, device));
    exit
}

pub fn open_device(args: &DeviceArgs) -> crate::Result<Device> {
    let stderr = "error: a Vulkan driver crashed while it was being loaded\n  = help: choose another with VK_DRIVER_FILES\n".to_owned();
    let open = if args.validate { Device::open_validated } else { Device::open };
    system::guarded(LastWords { stderr, stdout: String::new(), exit: Exit::NoDevice }, || {
        open(args.device.as_deref())
    })
}

fn dumps(args: &RunArgs) -> Vec<Dump<'_>> {
    let with_suffix = |path| (path, Path::extension(path).unwrap_or_default().to_string_lossy().into_owned());
    let asked = args.inputs.dump.iter().map(|dump| match dump.split_once('=') {
        Some((name, file)) => Dump { name, file: Some(with_suffix(Path::new(file))) },
        None => Dump { name: dump, file: None },
    });
    asked
        .chain(args.image.as_deref().map(|path| Dump { name: FIRST_TARGET, file: Some(with_suffix(path)) }))
        .collect()
}

pub fn output_files(args: &RunArgs) -> Vec<&Path> {
    let dumped = dumps(args).into_iter().filter_map(|dump| Some(dump.file?.0));
    dumped.chain(args.log.save_buffer.as_deref()).chain(args.log.formats.as_deref()).collect()
}

fn read_values(option: &str, given: &[(String, String)]) -> crate::Result<Vec<(String, Data)>> {
    let read = |(name, value): &(String, String)| {
        Ok((name.clone(), Data::parse(value).map_err(|error| error.within(format_args!("{option} {name}")))?))
    };
    given.iter().map(read).collect()
}

/// Compiles the shader and reads its inputs.
fn read(args: &RunArgs) -> Result<(Loaded, RunOptions)> {
    let mut set = read_values("--set", &args.inputs.set)?;
    let overrides =
        set.iter().filter_map(|(name, data)| Some((name.clone(), data.single_number()?.to_f64()))).collect();
    let mut included = Vec::new();
    let loaded = load::load(&args.shader, &args.source, overrides, &mut included);
    if let Some(list) = &args.list_includes {
        let paths: Vec<PathBuf> = included.into_iter().map(|file| file.path).collect();
        output::write_file(list, |out| Ok(serde_json::to_writer(out, &paths)?))?;
    }
    let mut loaded = loaded?;
    let is_an_override =
        |(name, data): &mut (String, Data)| loaded.overrides.contains(name) && data.single_number().is_some();
    let spent: Vec<(String, Data)> = set.extract_if(.., is_an_override).collect();
    loaded.warnings.extend(spent.into_iter().filter_map(|(_, data)| data.warning));
    let stage = loaded.shader.get().entries.choose(args.source.entry.as_deref())?.stage;
    if args.image.is_some() && stage != Some(crate::ir::Stage::Fragment) {
        return Err(error!(Usage, "--image is for fragment shaders")
            .help("save a storage image with --dump NAME=FILE.png")
            .into());
    }

    let (style, log) = (&args.style, &args.log);
    let options = RunOptions {
        entry: args.source.entry.clone(),
        groups: args.groups,
        size: args.size,
        filter: args.selection.at.clone().unwrap_or_default(),
        trace: args.selection.trace.clone(),
        order: if style.order == OrderArg::Arrival { Order::Arrival } else { Order::Invocation },
        tag_invocations: style.prefix || style.json || log.save_buffer.is_some() || log.formats.is_some(),
        buffer_size: log.buffer_size,
        max_buffer_size: log.max_buffer_size,
        repeat_in_device_memory: log.repeat_in_device_memory,
        reserve_by_subgroup: false,
        timeout: Duration::try_from_secs_f64(args.timeout).ok().filter(|_| args.timeout > 0.0),
        interrupt: system::INTERRUPT.clone(),
        hash_formats: args.selection.hash_formats,
        debug: pass_debug::read(&args.passes)?,
        set,
        lengths: args.inputs.len.clone(),
        samplers: args.inputs.sampler.clone(),
        read_back: dumps(args).iter().map(|dump| dump.name.to_owned()).collect(),
        expect: read_values("--expect", &args.inputs.expect)?,
        tolerance: args.inputs.tolerance,
    };
    Ok((loaded, options))
}

/// Makes the job and tries its output files, so that bad input never costs a run.
fn prepare(args: &RunArgs, loaded: Loaded, options: &RunOptions) -> Result<Job> {
    let plan = Plan::of_one(loaded.shader, options)?;
    for Dump { name, file } in dumps(args) {
        if let Some(((path, suffix), contents)) = file.zip(plan.contents(name, &[])) {
            contents
                .check_writable(&suffix)
                .map_err(|error| error.within(format_args!("cannot write `{name}` to {}", path.display())))?;
        }
    }
    output_files(args).into_iter().try_for_each(|path| Pending::new(path).map(drop))?;
    report::warnings(&loaded.warnings);
    report::warnings(&plan.warnings);
    Ok(Job::from_plan(plan))
}

/// Shows a spinner on a terminal once `work` has taken a second.
fn with_spinner<T>(device: &str, work: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return work();
    }
    let (done, is_done) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let is_running = |milliseconds| {
                is_done.recv_timeout(Duration::from_millis(milliseconds))
                    == Err(mpsc::RecvTimeoutError::Timeout)
            };
            if is_running(1000) {
                let spinner = indicatif::ProgressBar::new_spinner()
                    .with_message(format!("running on {device}; Ctrl-C prints the messages so far"));
                while is_running(80) {
                    spinner.tick();
                }
                spinner.finish_and_clear();
            }
        });
        let result = work();
        drop(done);
        result
    })
}

/// Prints and saves what the run left. A file that cannot be written costs no message and no other file.
fn conclude(args: &RunArgs, job: &Job, outcome: &Outcome, device: &str) -> Result<Exit> {
    let (mut log, damage) = outcome.log_and_damage();
    let mut saved: Vec<Result<()>> = Vec::new();
    saved.extend(args.log.save_buffer.as_deref().map(|path| output::write_file(path, |out| log.save(out))));
    saved.extend(
        args.log
            .formats
            .as_deref()
            .map(|path| output::write_file(path, |out| out.write_all(job.plan.formats.to_json().as_bytes()))),
    );
    let (to_files, to_stdout): (Vec<Dump>, Vec<Dump>) =
        dumps(args).into_iter().partition(|dump| dump.file.is_some());
    for ((path, suffix), contents) in
        to_files.into_iter().filter_map(|dump| dump.file.zip(outcome.contents(dump.name)))
    {
        saved.push(output::write_file(path, |out| contents.write(&suffix, out)));
    }

    messages::print(&mut log, &args.style, &load::shown_path(&args.shader).to_string_lossy())?;
    for (name, contents) in
        to_stdout.iter().filter_map(|dump| Some((dump.name, outcome.contents(dump.name)?)))
    {
        messages::print_dump(name, &contents, &args.style)?;
    }
    let (status, death) = describe(outcome.status(), args.timeout);
    if args.style.json {
        let mut summary = Summary::new(status, Some(&log), Some(device));
        summary.interrupted = outcome.status() == Status::Interrupted;
        output::stdout().write_all(summary.line().as_bytes())?;
    }

    report::warnings(outcome.warnings());
    let advice = |_| {
        if death.is_some() {
            "a run that does not end cannot be repeated: raise --buffer-size"
        } else {
            "raise --max-buffer-size, or print less with --at"
        }
    };
    let exit = messages::report_abort_and_drops(&log, |dropped| advice(dropped).to_owned());
    let mut failures: Vec<Diagnostic> = outcome
        .validation_errors()
        .iter()
        .map(|text| Diagnostic::new(format!("{}{text}", crate::suite::VALIDATION_MARK)))
        .collect();
    failures.extend(damage.map(|damage| {
        Diagnostic::new(format!("the log is damaged: {damage}"))
            .help("the shader may have stored through a wild address")
    }));
    failures.extend(death.is_none().then(|| outcome.differences()).into_iter().flatten());
    failures.iter().chain(&death).for_each(report::error);
    let unsaved = saved
        .iter()
        .filter_map(|result| result.as_ref().err())
        .map(super::fail)
        .max_by_key(|exit| *exit as u8);
    Ok(death
        .map(|_| Exit::Died)
        .or(exit)
        .or(failures.first().map(|_| Exit::Failed))
        .or(unsaved)
        .unwrap_or(Exit::Done))
}

/// The summary's status, and what to say of a dispatch that never ended.
fn describe(status: Status, timeout: f64) -> (&'static str, Option<Diagnostic>) {
    let died = |what: &str, help: &str| {
        Some(Diagnostic::new(format!("{what}; the messages so far were printed")).help(help))
    };
    match status {
        Status::Ok => ("ok", None),
        Status::Aborted => ("aborted", None),
        Status::Timeout => (
            "timeout",
            died(
                &format!("timeout: the shader was still running after {timeout} s"),
                "look for a loop that never ends, or raise --timeout",
            ),
        ),
        Status::Interrupted => {
            ("timeout", died("interrupted while the shader was running", "look for a loop that never ends"))
        }
        Status::Crashed => (
            "crashed",
            died(
                "the driver crashed while the shader was running",
                "look for a wild buffer reference or index",
            ),
        ),
        Status::DeviceLost => (
            "device-lost",
            died(
                "the device was lost",
                "look for a wild buffer reference, or a loop that outlasts the GPU's watchdog",
            ),
        ),
    }
}
