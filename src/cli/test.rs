//! `vkprintf test`.

use std::io::{IsTerminal, Write};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

use super::args::TestArgs;
use super::output::{self, Pending};
use super::report::{self, Colour};
use super::stop::{self, LEFTOVERS};
use super::{Exit, run};
use crate::diagnostic::{counted, ensure};
use crate::suite::{self, Harness, Report, Verdict};

pub fn test(args: &TestArgs) -> Result<Exit> {
    let built_in = args.paths.is_empty().then(|| suite::unpack_built_in(&LEFTOVERS)).transpose()?;
    let files = match &built_in {
        Some((folder, _)) => suite::discover_under(folder.path())?,
        None => suite::discover(&args.paths)?,
    };
    let tests = load(files, args)?;
    report::warnings(&tests.iter().filter_map(|test| test.warning.clone()).collect::<Vec<_>>());
    args.junit.iter().try_for_each(|path| Pending::new(path).map(drop))?;
    let device = run::open_device(&args.device)?;
    let info = device.info();
    let heading =
        format!("running {} on {} ({})\n", counted(tests.len() as u64, "test"), info.name, info.driver);
    let printed = output::print(heading);

    let harness = Harness {
        program: std::env::current_exe()?,
        flags: child_flags(args, info.index),
        bless: args.bless,
        leftovers: LEFTOVERS.clone(),
        end_child: stop::end_child,
    };
    let jobs = args.jobs.or(std::thread::available_parallelism().ok()).map_or(1, usize::from);
    let progress = if std::io::stderr().is_terminal() {
        ProgressBar::new(tests.len() as u64)
    } else {
        ProgressBar::hidden()
    };
    progress.set_style(ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}")?);
    let mut reports = harness.run_all(
        &tests,
        jobs,
        |word| device.supports(word),
        |report| {
            progress.set_message(report.test.name.clone());
            progress.inc(1);
        },
    )?;
    progress.finish_and_clear();

    for report in &mut reports {
        if let Verdict::Blessed(bytes) = &report.verdict
            && let Err(error) = output::write_file(&report.test.path, |file| file.write_all(bytes))
        {
            report.verdict = Verdict::Failed(format!("{error:#}"));
        }
    }
    let write_junit =
        |path| output::write_file(path, |file| suite::write_junit(&reports, &info.name, &info.driver, file));
    let saved = args.junit.as_deref().map_or(Ok(()), write_junit);
    let (text, failed) = describe(&reports);
    let printed = printed.and_then(|()| output::print(text));
    let exit = if failed > 0 { Exit::Failed } else { Exit::Done };
    Ok([saved, printed].map(super::report_failure).into_iter().fold(exit, Exit::or))
}

fn load(files: Vec<suite::Found>, args: &TestArgs) -> crate::Result<Vec<suite::Test>> {
    let filter = args.filter.as_deref().unwrap_or_default();
    let chosen = files.into_iter().filter(|found| found.name.contains(filter));
    let tests =
        chosen.map(|found| suite::Test::read(found, args.bless)).collect::<crate::Result<Vec<_>>>()?;
    ensure!(!tests.is_empty(), Usage, "no test matches --filter {filter}");
    Ok(tests)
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
    flags.extend(passes.print_passes.map(|level| format!("--print-passes={level}")));
    flags.extend(passes.skip_pass.iter().map(|pass| format!("--skip-pass={pass}")));
    flags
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
        let line = format!("{}{detail}", test.name);
        text += &format!("{} {}\n", report::paint(label, colour, &stdout), report::safe_for(&line, &stdout));
    }
    text += &format!("{} passed, {failed} failed, {skipped} skipped\n", reports.len() - failed - skipped);
    (text, failed)
}
