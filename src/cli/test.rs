//! `vkprintf test`.

use std::io::{IsTerminal, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};

use super::args::{RunArgs, TestArgs};
use super::coverage::Totals;
use super::report::{self, Colour};
use super::stop::{self, LEFTOVERS};
use super::{Exit, output, run};
use crate::diagnostic::counted;
use crate::frontend;
use crate::run::{Check, Device, DeviceInfo};
use crate::suite::{self, Goal, Harness, Launcher, Report, RunFacts, Test, Verdict};

pub fn test(args: &TestArgs) -> Result<Exit> {
    let built_in = args.paths.is_empty().then(|| suite::unpack_built_in(&LEFTOVERS)).transpose()?;
    let files = match &built_in {
        Some((folder, _)) => suite::discover_under(folder.path())?,
        None => suite::discover(&args.paths)?,
    };
    let tests = load(files, args)?;
    if tests.iter().all(|test| test.fault.is_some()) {
        return refuse(&tests, args);
    }
    let device = open_device(args).inspect_err(|error| {
        // A JUnit report with no test would pass for success.
        _ = super::report_failure(save_json(args, &[], None, Some(error.to_string())));
    })?;
    ensure!(
        !args.test_barriers || device.supports("cpu"),
        "--test-barriers looks for what may hang a GPU, so it runs on none; add --device lavapipe"
    );
    let with_requirements = |mut test: Test| {
        let unmet = suite::unmet(&test, &device).unwrap_or_else(|fault| {
            test.fault.get_or_insert(fault);
            None
        });
        (test, unmet)
    };
    let tests: Vec<(Test, Option<String>)> = tests.into_iter().map(with_requirements).collect();
    if tests.iter().all(|(test, _)| test.fault.is_some()) {
        return refuse(tests.iter().map(|(test, _)| test), args);
    }

    let usual = device.info();
    let info = &DeviceInfo {
        subgroup_size: args.device.subgroup_size.unwrap_or(usual.subgroup_size),
        ..usual.clone()
    };
    let heading =
        format!("running {} on {} ({})\n", counted(tests.len() as u64, "test"), info.name, info.driver);
    let printed = output::print(heading);

    let totals = Mutex::<Totals>::default();
    let take_counts = |json: &[u8]| {
        totals
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .add_json(json)
            .expect("a run writes its counts whole")
    };
    let harness = Harness {
        launcher: Launcher::new(std::env::current_exe()?, LEFTOVERS.clone(), stop::end_child),
        flags: child_flags(args, info.index),
        goal: goal(args),
        replay_flags: args.test_capture.then_some(flags_not_held),
        preloads_drivers: Device::list().is_ok_and(|all| all.iter().all(|one| one.kind == "CPU")),
        leftovers: LEFTOVERS.clone(),
        take_counts: args.coverage.is_on().then_some(&take_counts),
    };
    let jobs = args.jobs.or(std::thread::available_parallelism().ok()).map_or(1, usize::from);
    let progress = if std::io::stderr().is_terminal() {
        ProgressBar::new(tests.len() as u64)
    } else {
        ProgressBar::hidden()
    };
    progress.set_style(ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}")?);
    let mut reports = harness.run_all(&tests, jobs, |report| {
        progress.set_message(shown_name(report.test));
        progress.inc(1);
    })?;
    progress.finish_and_clear();

    reports.chunk_by_mut(|a, b| a.test.file.path == b.test.file.path).for_each(save_blessed);
    let saved = save_reports(args, &reports, Some(info));
    let totals = totals.lock().unwrap_or_else(PoisonError::into_inner);
    let saved = saved.or(super::report_failure(args.coverage.save(&totals)));
    let (text, failed) = describe(&reports);
    let printed = printed.and_then(|()| output::print(args.coverage.printed(&totals, false) + &text));
    let exit = if failed > 0 { Exit::Failed } else { Exit::Done };
    Ok(exit.or(saved).or(super::report_failure(printed)))
}

fn open_device(args: &TestArgs) -> crate::Result<Device> {
    let device = run::open_device(&args.device)?;
    args.device.subgroup_size.map_or(Ok(()), |size| device.check_subgroup_size(size))?;
    Ok(device)
}

fn goal(args: &TestArgs) -> Goal {
    match args {
        TestArgs { bless: true, .. } => Goal::Bless,
        TestArgs { test_compiler: true, .. } => Goal::Compile,
        TestArgs { test_barriers: true, .. } => Goal::EvenBarriers,
        _ => Goal::Compare,
    }
}

fn load(files: Vec<suite::Found>, args: &TestArgs) -> Result<Vec<Test>> {
    // A test may turn the checks on for itself.
    args.checks.policy.read(Some(crate::run::Checks::ALL))?;
    ensure!(
        !(args.paths.is_empty() && args.coverage.is_on()),
        "--coverage takes a file, and then the tests to run; the built-in suite has no sources of yours"
    );
    let (mut tests, mut warnings) = suite::read_all(files, args.bless || args.checks.sanitize.is_some());
    let outputs = [
        ("--junit", args.junit.as_deref()),
        ("--report", args.report.as_deref()),
        ("--coverage", args.coverage.file()),
    ];
    let outputs: Vec<(&str, &Path)> =
        outputs.into_iter().filter_map(|(flag, path)| Some((flag, path?))).collect();
    // A forgotten file name makes the first test's path the report's.
    if let Some((flag, path)) =
        outputs.iter().find(|(_, path)| path.exists() && frontend::is_shader_source(path))
    {
        bail!("{flag} would overwrite the shader {}; name another file", path.display());
    }
    output::check_files(&outputs, tests.iter().flat_map(Test::inputs))?;
    if let Some(filter) = args.filter.as_ref().filter(|_| !tests.is_empty()) {
        tests.retain(|test| test.name().contains(filter));
        ensure!(!tests.is_empty(), "no test matches --filter {filter}");
        let is_chosen = |file: &str| tests.iter().any(|test| test.file.path == Path::new(file));
        warnings.retain(|warning| warning.location.as_ref().is_some_and(|place| is_chosen(&place.file)));
    }
    report::warnings(&warnings);
    let paths: Vec<String> = args.paths.iter().map(|path| path.display().to_string()).collect();
    ensure!(!tests.is_empty(), "there is no test in {}", paths.join(", "));
    Ok(tests)
}

/// Where every test is malformed, the input is bad.
fn refuse<'a>(tests: impl IntoIterator<Item = &'a Test>, args: &TestArgs) -> Result<Exit> {
    let mut reports = Vec::new();
    for (test, fault) in tests.into_iter().filter_map(|test| Some((test, test.fault.as_ref()?))) {
        report::error(fault.diagnostic());
        reports.push(Report { test, verdict: Verdict::Failed(fault.to_string()), time: Duration::ZERO });
    }
    save_reports(args, &reports, None);
    Ok(Exit::BadInput)
}

/// A file that cannot be written costs no other.
fn save_reports(args: &TestArgs, reports: &[Report], device: Option<&DeviceInfo>) -> Exit {
    let (name, driver) = device.map_or(("", ""), |info| (&info.name, &info.driver));
    let write_junit = |path| output::write_file(path, |file| suite::write_junit(reports, name, driver, file));
    let saved = [args.junit.as_deref().map_or(Ok(()), write_junit), save_json(args, reports, device, None)];
    saved.into_iter().map(super::report_failure).fold(Exit::Done, Exit::or)
}

fn save_json(
    args: &TestArgs,
    reports: &[Report],
    device: Option<&DeviceInfo>,
    error: Option<String>,
) -> Result<()> {
    let Some(path) = &args.report else { return Ok(()) };
    let run = RunFacts {
        built_in: args.paths.is_empty(),
        filter: args.filter.as_deref(),
        validated: args.device.validate,
        error,
    };
    output::write_file(path, |file| suite::write_json_report(reports, device, &run, file))
}

/// Takes the reports of one file. Its blessed tests fail if it cannot be written.
fn save_blessed(reports: &mut [Report]) {
    let mut blessed: Vec<(&Test, &[String])> = Vec::new();
    for report in reports.iter() {
        if let Verdict::Blessed(block) = &report.verdict {
            blessed.push((report.test, block));
        }
    }
    let Some((test, _)) = blessed.first() else { return };
    if let Err(error) = output::write_file(&test.file.path, |file| file.write_all(&suite::rewrite(&blessed)))
    {
        for report in reports.iter_mut().filter(|report| matches!(report.verdict, Verdict::Blessed(_))) {
            report.verdict = Verdict::Failed(format!("{error:#}"));
        }
    }
}

fn child_flags(args: &TestArgs, device: usize) -> Vec<String> {
    let passes = &args.passes;
    let switches = [
        ("--validate", args.device.validate),
        ("--hash-formats", args.hash_formats),
        ("--test-clone", passes.test_clone),
        ("--test-serialize", passes.test_serialize),
    ];
    let mut flags = vec![format!("--device={device}")];
    flags.extend(switches.iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| (*flag).to_owned()));
    flags.extend(
        args.checks
            .sanitize
            .map(|checks| format!("--sanitize={}", Vec::from_iter(checks.iter().map(Check::name)).join(","))),
    );
    flags.extend(args.checks.policy.flags());
    flags.extend(args.device.subgroup_size.map(|size| format!("--subgroup-size={size}")));
    flags.extend(args.tolerance.map(|tolerance| format!("--tolerance={tolerance}")));
    flags.extend(args.rtol.map(|rtol| format!("--rtol={rtol}")));
    flags.extend(passes.print_passes.map(|level| format!("--print-passes={level}")));
    flags.extend(passes.skip_pass.iter().map(|pass| format!("--skip-pass={pass}")));
    flags
}

/// On one line. A report that is piped to a log is read on a terminal too, so it is always escaped.
fn shown_name(test: &Test) -> String {
    report::escape_controls(&test.name()).replace('\n', "\\n").replace('\t', "\\t")
}

/// The text for standard output, and how many failed.
fn describe(reports: &[Report]) -> (String, usize) {
    let mut text = String::new();
    let (mut failed, mut skipped, stdout) = (0, 0, std::io::stdout());
    for Report { test, verdict, .. } in reports {
        let (label, colour, detail) = match verdict {
            Verdict::Passed => continue,
            Verdict::Blessed(_) => ("BLESSED", Colour::Green, String::new()),
            Verdict::Skipped(reason) => ("SKIP", Colour::Yellow, format!(": {reason}")),
            Verdict::Failed(why) => {
                ("FAIL", Colour::Red, why.lines().flat_map(|line| ["\n    ", line]).collect())
            }
        };
        failed += usize::from(matches!(verdict, Verdict::Failed(_)));
        skipped += usize::from(matches!(verdict, Verdict::Skipped(_)));
        let line = shown_name(test) + &report::escape_controls(&detail);
        text += &format!("{} {line}\n", report::paint(label, colour, &stdout));
    }
    text += &format!("{} passed, {failed} failed, {skipped} skipped\n", reports.len() - failed - skipped);
    (text, failed)
}

/// Of some flags of `run`, those whose effect a capture does not hold. Shaders are left out too.
fn flags_not_held(words: &[String]) -> Vec<String> {
    #[rustfmt::skip]
    const HELD: [&str; 23] = [
        "--set", "--len", "--sampler", "--groups", "--then", "--bind", "--steps", "--swap", "--each", "--size",
        "--vertices", "--indices", "--entry", "--stage", "--language", "--target-env", "--compiler-flag", "-D", "-I",
        "--subgroup-size", "--instances", "--per-instance", "--blend",
    ];
    let command = RunArgs::augment_args(clap::Command::new("run"));
    let takes_the_next_word = |word: &str| {
        let is_named =
            |flag: &&clap::Arg| flag.get_long().is_some_and(|long| Some(long) == word.strip_prefix("--"));
        let flag = command.get_arguments().find(is_named);
        HELD.contains(&word)
            || flag.is_some_and(|flag| flag.get_action().takes_values() && !flag.is_require_equals_set())
    };
    let (mut words, mut kept) = (words.iter(), Vec::new());
    while let Some(word) = words.next() {
        let value = takes_the_next_word(word).then(|| words.next()).flatten();
        if word.starts_with("--") && !HELD.contains(&word.split('=').next().unwrap_or(word)) {
            kept.extend([word].into_iter().chain(value).cloned());
        }
    }
    kept
}
