//! `vkprintf run`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::Result;
use indicatif::ProgressBar;

use super::args::{DeviceArgs, OrderArg, RunArgs};
use super::live::Live;
use super::load::{Loaded, Purpose};
use super::messages::Summary;
use super::system::{self, LastWords};
use super::{Exit, conclude, load, output, pass_debug, report};
use crate::diagnostic::error;
use crate::gpu::LogBuffer;
use crate::run::plan::Plan;
use crate::run::{Data, Device, Job, Order, RunOptions};

/// The name of a fragment shader's first colour output.
const FIRST_TARGET: &str = "location0";

/// Something to read back, and the file that it goes to, if not standard output.
pub struct Dump<'a> {
    flag: &'static str,
    pub name: &'a str,
    pub file: Option<(&'a Path, String)>,
}

pub fn run(args: &RunArgs) -> Result<Exit> {
    let (job, opened) = std::thread::scope(|scope| {
        // Loading a driver takes about as long as compiling, so the two overlap.
        let opening = scope.spawn(|| open_device(&args.device));
        let (loaded, mut options) = read(args).unwrap_or_else(|error| system::exit(super::fail(&error)));
        let opened = opening.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        options.reserve_by_subgroup =
            args.log.reserve_by_subgroup.unwrap_or(opened.as_ref().is_ok_and(Device::favours_subgroups));
        options.shared_memory_limit = opened.as_ref().ok().map(|device| device.info().shared_memory_limit);
        (prepare(args, loaded, &options), opened)
    });
    // Bad input is reported first, with or without a device.
    let job = job?;
    let mut device = opened?;
    report::warnings(&device.warnings(&job));

    let name = device.info().name.clone();
    let last_words = LastWords {
        stderr: "error: the driver crashed before the shader ran\n  = help: --validate or spirv-val may find a fault in the module\n".to_owned(),
        stdout: if args.style.json { Summary::new("crashed", None, Some(&name), Exit::Died).line() } else { String::new() },
        exit: Exit::Died,
    };
    let mut live = Live::default();
    let outcome = with_spinner(&name, |spinner| {
        let mut look =
            |log: &LogBuffer| live.look(args, log, &job.plan.formats, || spinner.finish_and_clear());
        let onlooker = (args.order == OrderArg::Arrival).then_some(&mut look as _);
        system::guarded(last_words, || device.run_before(&job, onlooker))
    })?;
    let exit = conclude::conclude(args, &job, &outcome, live, &name);
    // Freeing a large log takes time, and the process is about to end.
    std::mem::forget((outcome, device));
    Ok(exit)
}

pub fn open_device(args: &DeviceArgs) -> crate::Result<Device> {
    let stderr = "error: a Vulkan driver crashed while it was being loaded\n  = help: choose another with VK_DRIVER_FILES\n".to_owned();
    let open = if args.validate { Device::open_validated } else { Device::open };
    system::guarded(LastWords { stderr, stdout: String::new(), exit: Exit::NoDevice }, || {
        open(args.device.as_deref())
    })
}

pub fn dumps(args: &RunArgs) -> Vec<Dump<'_>> {
    let with_suffix = |path| (path, Path::extension(path).unwrap_or_default().to_string_lossy().into_owned());
    let dump = |flag, name, path: Option<_>| Dump { flag, name, file: path.map(with_suffix) };
    let asked = args.inputs.dump.iter().map(|asked| match asked.split_once('=') {
        Some((name, file)) => dump("--dump", name, Some(Path::new(file))),
        None => dump("--dump", asked, None),
    });
    asked.chain(args.image.as_deref().map(|path| dump("--image", FIRST_TARGET, Some(path)))).collect()
}

/// Each with its flag.
fn output_files(args: &RunArgs) -> Vec<(&str, &Path)> {
    let dumped = dumps(args).into_iter().filter_map(|dump| Some((dump.flag, dump.file?.0)));
    let of_the_log = [("--save-buffer", &args.log.save_buffer), ("--formats", &args.log.formats)];
    dumped.chain(of_the_log.into_iter().filter_map(|(flag, path)| Some((flag, path.as_deref()?)))).collect()
}

/// The shader and the data files.
pub fn input_files(args: &RunArgs) -> impl Iterator<Item = PathBuf> {
    let values = args.inputs.set.iter().chain(&args.inputs.expect);
    values.filter_map(|(_, value)| Some(Data::file_of(value)?.0.to_owned())).chain([args.shader.clone()])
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
    let (checks, mut included) = (args.checks.sanitize.unwrap_or_default(), Vec::new());
    let loaded = load::load(&args.shader, &args.source, Purpose { overrides, checks }, &mut included);
    let paths: Vec<PathBuf> = included.into_iter().map(|file| file.path).collect();
    if let Some(list) = &args.list_includes {
        output::write_file(list, |out| Ok(serde_json::to_writer(out, &paths)?))?;
    }
    let mut loaded = loaded?;
    output::check_files(&output_files(args), input_files(args).chain(paths))?;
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
        sanitize: checks,
        order: if args.order == OrderArg::Arrival { Order::Arrival } else { Order::Invocation },
        tag_invocations: style.prefix || style.json || log.save_buffer.is_some() || log.formats.is_some(),
        buffer_size: log.buffer_size,
        max_buffer_size: log.max_buffer_size,
        repeat_in_device_memory: log.repeat_in_device_memory,
        reserve_by_subgroup: false,
        shared_memory_limit: None,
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
        relative_tolerance: args.inputs.rtol,
    };
    Ok((loaded, options))
}

/// Makes the job and checks the kinds of its output files, so that bad input never costs a run.
fn prepare(args: &RunArgs, loaded: Loaded, options: &RunOptions) -> Result<Job> {
    let plan = Plan::of_one(loaded.shader, options)?;
    for Dump { name, file, .. } in dumps(args) {
        if let Some(((path, suffix), contents)) = file.zip(plan.contents(name, &[])) {
            contents
                .check_writable(&suffix)
                .map_err(|error| error.within(format_args!("cannot write `{name}` to {}", path.display())))?;
        }
    }
    report::warnings(&loaded.warnings);
    report::warnings(&plan.warnings);
    Ok(Job::from_plan(plan))
}

/// Shows a spinner on a terminal once `work` has taken a second, unless `work` has finished it by then.
fn with_spinner<T>(device: &str, work: impl FnOnce(&ProgressBar) -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return work(&ProgressBar::hidden());
    }
    let spinner = &ProgressBar::new_spinner()
        .with_message(format!("running on {device}; Ctrl-C prints the messages so far"));
    let (done, is_done) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let is_running = |milliseconds| {
                is_done.recv_timeout(Duration::from_millis(milliseconds))
                    == Err(mpsc::RecvTimeoutError::Timeout)
            };
            if is_running(1000) {
                while is_running(80) && !spinner.is_finished() {
                    spinner.tick();
                }
                spinner.finish_and_clear();
            }
        });
        let result = work(spinner);
        drop(done);
        result
    })
}
