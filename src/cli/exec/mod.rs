//! `vkprintf exec`.

mod commands;
mod family;
mod follower;
mod printer;
mod supervise;
mod unreached;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::args::SourceArgs;
use super::checks::Conclusion;
use super::coverage::Totals;
use super::exec_args::{ExecArgs, OnAbortArg, OnFindingArg};
use super::load::{self, Purpose};
use super::messages::Summary;
use super::report::Colour;
use super::{Exit, output, pass_debug, report};
use crate::Diagnostic;
use crate::diagnostic::{counted, error};
use crate::exec::{
    CommandFilter, DISABLE_VARIABLE, Folder, LIBRARY_FILE, OnAbort, Options, Replacement, Session, Tally,
};
use printer::ProgramPrinter;
use supervise::{Ending, Supervisor};
use unreached::Unreached;

const RING_BYTES: u64 = 64 << 20;
/// Accesses to shared memory go through it too.
const RING_BYTES_WITH_CHECKS: u64 = 256 << 20;

/// Gives the exit code, which may be the program's own.
pub fn exec(args: &ExecArgs) -> Result<u8> {
    let printer = Arc::new(ProgramPrinter::new(args));
    let session = Session::new(options(args)?, printer.clone())?;
    let [program, arguments @ ..] = &args.command[..] else { unreachable!("clap requires a program") };
    let cannot_start = || format!("cannot start {}", program.display());
    // Before the output is opened, so that a mistyped program costs no earlier file.
    let found = find_program(program.as_ref()).with_context(cannot_start)?;
    let named_files = arguments.iter().map(PathBuf::from).filter(|path| path.is_file());
    let inputs =
        Vec::from_iter(named_files.chain([found]).chain(args.replace.iter().map(|(_, file)| file.clone())));
    let outputs = [("--output", args.output.as_deref()), ("--coverage", args.coverage.file())];
    args.coverage.check()?;
    output::check_files(
        &Vec::from_iter(outputs.into_iter().filter_map(|(flag, path)| Some((flag, path?)))),
        inputs,
    )?;
    printer.open()?;
    // From here on no signal leaves the folder behind.
    let supervisor = Supervisor::new().context("cannot listen for signals")?;
    let (folder, listener) = Folder::new(&temporary_places(), args.as_validation_layer)
        .context("cannot make a folder for the layer")?;
    session.serve(listener);

    let mut command = Command::new(program);
    command.args(arguments).envs(folder.environment(|name| std::env::var_os(name)));
    let child = command.spawn().with_context(cannot_start)?;
    let mut unreached = Unreached::new(folder.socket());
    let ending = supervisor.wait(child, &session, &mut unreached);
    unreached.report(&session);
    folder.read_mailbox().into_iter().for_each(|cause| session.report_lost(&Diagnostic::new(cause)));
    tell_of_survivors(&ending, &session);
    drop(folder);
    supervisor.give_way();
    let mut tally = session.finish();
    tally.messages += printer.finish_paths(tally.dropped > 0);
    // To a script, a program that prints nothing is no news.
    if std::io::stderr().is_terminal()
        && let Some(cause) = session.explain_silence()
    {
        report::diagnostic("note", Colour::Cyan, &cause, &[]);
    }
    if args.coverage.is_on() {
        let mut totals = Totals::default();
        session.visit_counts(|map, slots| totals.add(map, slots, |_| None));
        tally.has_refused |= super::report_failure(args.coverage.save(&totals)) != Exit::Done;
        printer.text(&args.coverage.printed(&totals, args.style.json));
    }
    let (found, verdict) = session.verdict();
    let conclusion = Conclusion::new(args.sanitize, &args.policy, &verdict);
    found.iter().for_each(|found| printer.whole_finding(found));
    printer.unchecked(&conclusion);
    conclusion.report();
    tell_of_the_end(&tally, &ending);
    Ok(conclude(&printer, &tally, !found.is_empty(), &conclusion, &ending))
}

fn find_program(program: &Path) -> Result<PathBuf> {
    if let Ok(found) = which::which(program) {
        return Ok(found);
    }
    let is_bare = program.components().count() == 1;
    match std::fs::metadata(program) {
        Ok(_) if is_bare => bail!("it is not on the PATH; for the one here, write ./{}", program.display()),
        Err(_) if is_bare => bail!("it is not on the PATH"),
        Ok(_) => bail!("it is not an executable file"),
        Err(cause) => Err(cause.into()),
    }
}

fn options(args: &ExecArgs) -> Result<Options> {
    let [followed, followed_vertex] = args.following.filters();
    Ok(Options {
        at: followed.or(args.at.clone()),
        at_vertex: followed_vertex.or(args.at_vertex.clone()),
        follows: args.following.is_on(),
        trace: args.trace.clone(),
        checks: args.sanitize.unwrap_or_default(),
        policy: args.policy.read(args.sanitize)?,
        counts_lines: args.coverage.is_on(),
        shaders: args.shader.clone(),
        commands: CommandFilter {
            numbers: args.at_command.clone(),
            frames: args.at_frame.clone(),
            labels: args.at_label.clone(),
        },
        lists: args.list,
        capture_folder: args.capture.clone(),
        replacements: args
            .replace
            .iter()
            .map(|(pattern, file)| replacement(args, pattern, file))
            .collect::<Result<_>>()?,
        stops_on_finding: args.on_finding == OnFindingArg::Stop,
        tag_invocations: args.style.prefix || args.style.json || args.following.is_on(),
        ring_bytes: args.buffer_size.unwrap_or(args.sanitize.map_or(RING_BYTES, |_| RING_BYTES_WITH_CHECKS)),
        on_abort: match args.on_abort {
            OnAbortArg::Stop => OnAbort::Stop,
            OnAbortArg::Continue => OnAbort::Continue,
            OnAbortArg::LoseDevice => OnAbort::LoseDevice,
        },
        debug: pass_debug::read(&args.passes)?,
    })
}

fn replacement(args: &ExecArgs, pattern: &str, file: &Path) -> Result<Replacement> {
    let source = SourceArgs {
        defines: args.defines.clone(),
        include_dirs: args.include_dirs.clone(),
        ..SourceArgs::default()
    };
    let purpose = Purpose {
        is_traced: !args.trace.is_empty() || args.following.is_on() || args.coverage.is_on(),
        checks: args.sanitize.unwrap_or_default(),
        ..Purpose::default()
    };
    let loaded = load::load(file, &source, purpose, &mut Vec::new())?;
    if let Some(name) = loaded.overrides.first() {
        let cause = error!(
            Usage,
            "{} has the `override` `{name}`, and the program's value for it is not known",
            file.display()
        );
        return Err(cause.help("make it a `const` of that value").into());
    }
    report::warnings(&loaded.warnings);
    Ok(Replacement {
        pattern: pattern.to_owned(),
        file: file.display().to_string(),
        shader: loaded.shader.get().clone(),
    })
}

fn temporary_places() -> Vec<PathBuf> {
    let own = ["XDG_RUNTIME_DIR", "HOME"].into_iter().filter_map(std::env::var_os).map(PathBuf::from);
    [std::env::temp_dir(), "/tmp".into(), "/var/tmp".into()].into_iter().chain(own).collect()
}

fn tell_of_survivors(Ending { survivors, .. }: &Ending, session: &Session) {
    let left = survivors.len();
    let text = format!("the program left {left} of its children running, whose shaders will not print");
    // One that has since run another program has the layer no more.
    let has_layer = |child| family::read_proc(child, "maps").is_some_and(|maps| maps.contains(LIBRARY_FILE));
    if survivors.iter().any(|&child| session.has_reached_the_layer(child) && has_layer(child)) {
        session.report_lost(&Diagnostic::new(text).help("one uses Vulkan; make the program wait for it"));
    } else if left > 0 {
        report::warnings(&[Diagnostic::new(text)]);
    }
}

fn tell_of_the_end(tally: &Tally, ending: &Ending) {
    if tally.instances == 0 && !tally.is_incomplete {
        let help = match std::env::var_os(DISABLE_VARIABLE) {
            Some(_) => "VKPRINTF_DISABLE is set, which turns the layer off",
            None => {
                "it may not use Vulkan, fail to make an instance, load a driver without the loader, or \
                     clear its environment"
            }
        };
        report::warnings(
            &[Diagnostic::new("no Vulkan instance of the program reached the layer").help(help)],
        );
    }
    if tally.dropped > 0 {
        let dropped = Diagnostic::new(format!("dropped {}", counted(tally.dropped, "message")));
        report::error(&dropped.help("raise --buffer-size, or print less with --at or --shader"));
    }
    // A shell would have told of it, and is as quiet of these two.
    let is_news = |signal: &i32| !tally.must_stop && ![libc::SIGINT, libc::SIGPIPE].contains(signal);
    if let Some(signal) = ending.signal.filter(is_news) {
        let name =
            signal_hook::low_level::signal_name(signal).map_or(format!("signal {signal}"), str::to_owned);
        report::error(&Diagnostic::new(format!("the program was killed by {name}")));
    }
}

/// Prints the summary, and gives the exit code.
fn conclude(
    printer: &ProgramPrinter,
    tally: &Tally,
    has_found: bool,
    conclusion: &Conclusion,
    ending: &Ending,
) -> u8 {
    let own = match tally {
        Tally { has_driver_fault: true, .. } => Exit::Died,
        Tally { aborts: 1.., .. } => Exit::Aborted,
        Tally { dropped: 1.., .. } | Tally { is_incomplete: true, .. } => Exit::Dropped,
        _ if conclusion.is_incomplete() => Exit::Dropped,
        Tally { has_refused: true, .. } => Exit::BadInput,
        _ if has_found => Exit::Failed,
        Tally { is_damaged: true, .. } | Tally { missing_bytes: 1.., .. } => Exit::Failed,
        _ if printer.has_failed() => Exit::BadInput,
        _ => Exit::Done,
    };
    let code = if tally.must_stop || ending.code == 0 { own as u8 } else { ending.code };
    let status = match tally.aborts {
        _ if tally.has_driver_fault => "cut-short",
        1.. => "aborted",
        _ if tally.must_stop => "stopped",
        _ if ending.signal.is_some() => "killed",
        _ if ending.code != 0 => "failed",
        _ => "ok",
    };
    printer.summary(&Summary {
        status,
        messages: tally.messages,
        dropped: Some(tally.dropped),
        device: tally.device.as_deref(),
        exit: code,
        missing_bytes: Some(tally.missing_bytes).filter(|&bytes| bytes > 0),
        checks: conclusion.counts(),
        ..Summary::new(status, None, None, own)
    });
    if code == 0 && printer.has_failed() { Exit::BadInput as u8 } else { code }
}
