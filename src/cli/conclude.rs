//! Prints and saves what a run left, and says how it ended.
//!
//! Each output stands alone: a closed pipe or a full disk costs no other, and never hides the ending.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::Result;

use super::args::RunArgs;
use super::checks::Conclusion;
use super::live::Live;
use super::messages::{self, StepAndPassFields, Summary};
use super::recording::Answers;
use super::run::{Dump, dumps};
use super::{Exit, captures, findings, output, report};
use crate::buffer::{Dropped, Log};
use crate::diagnostic::counted;
use crate::run::compare::Mismatch;
use crate::run::resolve::resolved::StepAndPass;
use crate::run::{Outcome, Status};
use crate::{Diagnostic, quirks};

pub const WHY_A_COMPILER_FAILS: &str =
    "it may have run out of memory on a large shader; otherwise --validate or spirv-val may find the cause";
const TOO_BRIEF_FOR_A_WATCHDOG: Duration = Duration::from_secs(1);

pub fn conclude(args: &RunArgs, outcome: &Outcome, answers: &Answers, mut live: Live, device: &str) -> Exit {
    let (mut log, damage) = outcome.log_and_damage();
    let mut unwritten = save_files(args, outcome, &log);
    unwritten.extend(outcome.refusal.clone().map(anyhow::Error::from));
    let strays = live.deduct_from(&mut log);

    let StepAndPass { step, pass } = outcome.last_started;
    let place = messages::spell_step_and_pass(" in ", step, pass);
    let (status, mut death) = describe(outcome, args.timeout, &place);
    if outcome.ended_while_compiling() {
        death = Some(describe_while_compiling(outcome.status(), args, &place));
    }
    let mismatches = outcome.mismatches();
    let invalid = |text: &String| Diagnostic::new(format!("{}{text}", crate::suite::VALIDATION_MARK));
    let mut failures: Vec<Diagnostic> = outcome.validation_errors().iter().map(invalid).collect();
    failures.extend(damage.map(|damage| {
        Diagnostic::new(format!("the log is damaged: {damage}"))
            .help("the shader may have stored through a wild address")
    }));
    failures.extend(mismatches.iter().map(|mismatch| with_why(args, mismatch)));
    let mixed = Vec::from_iter(outcome.inconsistency().into_iter().chain(strays_error(strays)));
    let conclusion = Conclusion::new(args.checks.sanitize, &args.checks.policy, outcome.verdict());
    let ending = match messages::exit_of(&log) {
        _ if death.is_some() => Exit::Died,
        Exit::Done if conclusion.is_incomplete() => Exit::Dropped,
        Exit::Done if !failures.is_empty() || !outcome.findings().is_empty() => Exit::Failed,
        Exit::Done if !mixed.is_empty() => Exit::Dropped,
        exit => exit.or(answers.exit()),
    };

    let exit = if unwritten.is_empty() { ending } else { ending.or(Exit::BadInput) };
    let mut summary = Summary::new(status, Some(&log), Some(device), exit);
    summary.messages += live.count() + answers.messages;
    summary.interrupted = outcome.status() == Status::Interrupted;
    summary.checks = conclusion.counts();
    summary.compiling = outcome.ended_while_compiling();
    summary.missing_bytes = Some(outcome.missing_bytes()).filter(|&bytes| bytes > 0);
    summary.step_and_pass = death.as_ref().map(|_| StepAndPassFields::new(step, pass)).unwrap_or_default();
    let printed = live
        .finish(&mut log)
        .and_then(|()| output::stdout().write_all(&answers.text))
        .and_then(|()| print_results(args, outcome, &mismatches, &conclusion, &summary));
    unwritten.extend(output::unless_closed(printed).err());

    report::warnings(outcome.warnings());
    mixed.iter().for_each(report::error);
    let advice = |dropped: Dropped| match death {
        Some(_) if args.log.max_buffer_size.is_some_and(|most| dropped.needed_capacity > most) => {
            "a run that does not end cannot be repeated: raise --buffer-size and --max-buffer-size"
        }
        Some(_) => "a run that does not end cannot be repeated: raise --buffer-size",
        None => "raise --max-buffer-size, or print less with --at",
    };
    report::warnings(&hidden_nans(args, outcome));
    answers.report();
    outcome.findings().iter().for_each(findings::report);
    conclusion.report();
    messages::report_abort_and_drops(&log, |dropped| advice(dropped).to_owned());
    failures.iter().chain(&death).for_each(report::error);
    unwritten.iter().map(super::fail).fold(ending, Exit::or)
}

fn with_why(args: &RunArgs, mismatch: &Mismatch) -> Diagnostic {
    let first = mismatch.first.as_ref().filter(|_| args.recording.why.is_none());
    let quoted = first.and_then(|name| shlex::try_quote(name).ok());
    let help = quoted.map(|name| format!("to see where the first came from, add --why {name}"));
    Diagnostic { help, ..mismatch.diagnostic() }
}

fn strays_error(strays: u64) -> Option<Diagnostic> {
    let text = format!(
        "the log overflowed, and the run that repeated it lacks {} that had been printed by then",
        counted(strays, "message")
    );
    (strays > 0).then(|| Diagnostic::new(text).help("raise --buffer-size, so that all come from one run"))
}

/// A PNG file has 0 for a NaN.
fn hidden_nans(args: &RunArgs, outcome: &Outcome) -> Vec<Diagnostic> {
    let of_dump = |dump: Dump| {
        let (path, _) = dump.file.filter(|(_, suffix)| suffix.eq_ignore_ascii_case("png"))?;
        let (with_nan, all) = outcome.contents(dump.name)?.count_nan_pixels();
        let text = format!(
            "{with_nan} of the {} of {} had a NaN, which is saved as 0",
            counted(all, "pixel"),
            path.display()
        );
        let help = "--plot NAME=FILE.png shows where a variable is NaN, and --sanitize where one is born";
        (with_nan > 0).then(|| Diagnostic::new(text).help(help))
    };
    dumps(args).into_iter().filter_map(of_dump).collect()
}

/// Returns the failures.
fn save_files(args: &RunArgs, outcome: &Outcome, log: &Log) -> Vec<anyhow::Error> {
    let mut saved: Vec<Result<()>> = Vec::new();
    // Decoded later, its wrong messages would pass for right ones.
    let is_spoiled = outcome.status() == Status::CutShort || outcome.refusal.is_some();
    if let Some(path) = args.log.save_buffer.as_ref().filter(|_| !is_spoiled) {
        saved.push(output::write_file(path, |out| log.save(out)));
    }
    if let Some(path) = &args.log.formats {
        saved.push(output::write_file(path, |out| {
            out.write_all(outcome.compiled().formats().to_json().as_bytes())
        }));
    }
    if let Some(path) = &args.list_findings {
        saved.push(output::write_file(path, |out| out.write_all(finding_lines(outcome).as_bytes())));
    }
    saved.push(captures::save_after(args, outcome));
    for dump in dumps(args) {
        if let Some(((path, suffix), contents)) = dump.file.zip(outcome.contents(dump.name)) {
            saved.push(output::write_file(path, |out| contents.write(&suffix, out)));
        }
    }
    saved.into_iter().filter_map(Result::err).collect()
}

/// All that follows the messages on standard output.
fn print_results(
    args: &RunArgs,
    outcome: &Outcome,
    mismatches: &[Mismatch],
    conclusion: &Conclusion,
    summary: &Summary,
) -> io::Result<()> {
    for dump in dumps(args).iter().filter(|dump| dump.file.is_none()) {
        if let Some(contents) = outcome.contents(dump.name) {
            messages::print_dump(dump.name, &contents, &args.style)?;
        }
    }
    if args.style.json {
        let lines: String = mismatches.iter().map(messages::mismatch_line).chain([summary.line()]).collect();
        output::stdout()
            .write_all((finding_lines(outcome) + &conclusion.json_lines() + &lines).as_bytes())?;
    }
    Ok(())
}

fn finding_lines(outcome: &Outcome) -> String {
    outcome
        .findings()
        .iter()
        .map(|finding| findings::json_line(finding, &findings::rule_in_a_run(finding)))
        .collect()
}

/// The summary's status, and what to say of a dispatch that never ended.
fn describe(outcome: &Outcome, timeout: f64, place: &str) -> (&'static str, Option<Diagnostic>) {
    let died = |what: &str, help: &str| {
        Some(Diagnostic::new(format!("{what}{place}; the messages so far were printed")).help(help))
    };
    match outcome.status() {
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
            let help = if place.is_empty() {
                "look for a loop that never ends"
            } else {
                "only a run that ends has dumps"
            };
            ("timeout", died("interrupted while the shader was running", help))
        }
        Status::Crashed => (
            "crashed",
            died(
                "the driver crashed while the shader was running",
                "look for a wild buffer reference or index",
            ),
        ),
        Status::CutShort => ("cut-short", Some(quirks::cut_loops(place))),
        Status::DeviceLost => {
            ("device-lost", died(crate::suite::LOST_DEVICE, &why_a_device_is_lost(outcome)))
        }
    }
}

fn why_a_device_is_lost(outcome: &Outcome) -> String {
    let wild = "look for a wild buffer reference";
    let Some(time) = outcome.longest_submission else { return wild.to_owned() };
    let watchdog = format!(
        "the longest submission ran for {:.1} s, and a GPU's watchdog may reset it after 2 to 10 s, whatever \
         --timeout says; lavapipe has no such limit",
        time.as_secs_f64()
    );
    if time < TOO_BRIEF_FOR_A_WATCHDOG {
        return format!("{wild} ({watchdog})");
    }
    let is_whole = outcome.compiled().could_not_split(outcome.last_started.pass.unwrap_or(0) as usize);
    let unsplit = if is_whole {
        ". The pass was not split, since a loop in it may wait for another invocation"
    } else {
        ""
    };
    format!(
        "{watchdog}{unsplit}. Look for a loop that never ends, run fewer workgroups, or add --device lavapipe"
    )
}

fn describe_while_compiling(status: Status, args: &RunArgs, place: &str) -> Diagnostic {
    match status {
        Status::Timeout => slow_compilation(args, place),
        Status::Interrupted => {
            Diagnostic::new(format!("interrupted while the driver was compiling the shader{place}"))
        }
        _ => Diagnostic::new(format!("the driver failed while it was compiling the shader{place}"))
            .help(WHY_A_COMPILER_FAILS),
    }
}

pub fn slow_compilation(args: &RunArgs, place: &str) -> Diagnostic {
    let text =
        format!("timeout: the driver was still compiling the shader{place} after {} s", args.compile_timeout);
    let cause = match args {
        RunArgs { keep_hints: true, .. } => "leave out --keep-hints",
        _ if !args.selection.trace.is_empty() => "trace fewer variables",
        _ => "look for unrolled loops and for large functions with many calls",
    };
    Diagnostic::new(text).help(format!("raise --compile-timeout, or {cause}"))
}
