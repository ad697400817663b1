//! Prints a log's messages, its abort and its drops, as text or as JSON Lines.

use std::io::{self, BufWriter, IsTerminal, Write};

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::args::StyleArgs;
use super::report::{self, Colour};
use super::{Exit, output, system};
use crate::buffer::{Dropped, Log, Message};
use crate::diagnostic::counted;
use crate::format::push_decimal;
use crate::ir::Stage;
use crate::run::Contents;
use crate::run::compare::Mismatch;
use crate::{Diagnostic, json};

/// Both, in a run that has several of either.
#[derive(Default, Serialize)]
pub struct StepAndPassFields {
    #[serde(skip_serializing_if = "Option::is_none")]
    step: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pass: Option<u32>,
}

impl StepAndPassFields {
    pub fn new(step: Option<u32>, pass: Option<u32>) -> Self {
        let first = step.or(pass).map(|_| 0);
        Self { step: step.or(first), pass: pass.or(first) }
    }
}

/// Such as ", step 2, pass 1". Empty if the run has one of each.
pub fn spell_step_and_pass(before: &str, step: Option<u32>, pass: Option<u32>) -> String {
    let parts = Vec::from_iter(
        [("step", step), ("pass", pass)]
            .into_iter()
            .filter_map(|(what, number)| Some(format!("{what} {}", number?))),
    );
    if parts.is_empty() { String::new() } else { format!("{before}{}", parts.join(", ")) }
}

/// Where messages come from, beyond what their records say.
#[derive(Default)]
pub struct Origins {
    /// By pass and stage: the files that stand in prefixes for modules that have no line information.
    files: Vec<(u32, Stage, String)>,
    /// Inside a program: by a command's word, what it adds to a prefix or to a line of JSON.
    pub commands: FxHashMap<u32, Vec<u8>>,
}

impl Origins {
    pub fn add_file(&mut self, pass: u32, stage: Stage, name: String) {
        self.files.push((pass, stage, name));
    }

    pub fn has(&self, pass: u32, stage: Stage) -> bool {
        self.files.iter().any(|file| (file.0, file.1) == (pass, stage))
    }

    fn file_of(&self, message: &Message) -> &str {
        let is_own = |(pass, stage, _): &&(u32, Stage, String)| {
            *pass == message.pass().unwrap_or(0) && message.stage().is_none_or(|own| own == *stage)
        };
        self.files.iter().find(is_own).map_or("?", |(.., name)| name)
    }

    #[inline]
    fn command_of(&self, message: &Message) -> Option<&[u8]> {
        self.commands.get(&message.command_word()?).map(Vec::as_slice)
    }
}

/// Adds fields, each with a comma before it, to the line of JSON that `out` ends with.
#[inline]
pub fn extend_json(out: &mut Vec<u8>, fields: &[u8]) {
    const END: &[u8] = b"}\n";
    out.truncate(out.len() - END.len());
    out.extend_from_slice(fields);
    out.extend_from_slice(END);
}

#[derive(Serialize)]
struct DumpLine<'a> {
    kind: &'static str,
    name: &'a str,
    value: &'a Contents<'a>,
}

#[derive(Serialize)]
struct MismatchLine<'a> {
    kind: &'static str,
    #[serde(flatten)]
    mismatch: &'a Mismatch<'a>,
}

#[derive(Serialize)]
pub struct Summary<'a> {
    pub kind: &'static str,
    pub status: &'static str,
    pub messages: u64,
    /// None where a log does not count what it dropped.
    pub dropped: Option<u64>,
    pub device: Option<&'a str>,
    pub exit: u8,
    /// Set with the status `timeout` when it was a signal that ended the wait.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub interrupted: bool,
    /// Set if it ended while the driver was compiling.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub compiling: bool,
    /// Set if a run that did not end left gaps in its log.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing_bytes: Option<u64>,
    /// Set if the checks were on.
    #[serde(flatten)]
    pub checks: Option<super::checks::Counts>,
    /// Where a run that did not end had got to.
    #[serde(flatten)]
    pub step_and_pass: StepAndPassFields,
}

impl<'a> Summary<'a> {
    pub fn new(status: &'static str, log: Option<&Log>, device: Option<&'a str>, exit: Exit) -> Self {
        let (messages, dropped) =
            (log.map_or(0, |log| log.messages().len() as u64), log.and_then(Log::dropped));
        Self {
            kind: "summary",
            status,
            messages,
            dropped: dropped.map_or(Some(0), |dropped| dropped.count),
            device,
            exit: exit as u8,
            interrupted: false,
            compiling: false,
            missing_bytes: None,
            checks: None,
            step_and_pass: StepAndPassFields::default(),
        }
    }

    pub fn line(&self) -> String {
        json::line(self)
    }
}

pub fn mismatch_line(mismatch: &Mismatch) -> String {
    json::line(&MismatchLine { kind: "mismatch", mismatch })
}

fn stage(message: &Message) -> Option<&'static str> {
    message.stage().map(Stage::name)
}

pub fn push_abort_json(message: &Message, out: &mut Vec<u8>) {
    message.push_json(br#"{"kind":"abort","text":"#, out);
}

fn push_prefix(message: &Message, origins: &Origins, out: &mut Vec<u8>) {
    let (file, line) =
        message.location().map_or_else(|| (origins.file_of(message), 0), |at| (at.file.as_str(), at.line));
    out.extend_from_slice(file.as_bytes());
    out.push(b':');
    push_decimal(out, line.into());
    out.extend_from_slice(origins.command_of(message).unwrap_or_default());
    for (what, number) in [(b" step ", message.step()), (b" pass ", message.pass())] {
        if let Some(number) = number {
            out.extend_from_slice(what);
            push_decimal(out, number.into());
        }
    }
    if let Some(stage) = stage(message) {
        out.push(b' ');
        out.extend_from_slice(stage.as_bytes());
    }
    if let Some(invocation) = message.invocation() {
        for (before, coordinate) in [&b" ("[..], b",", b","].into_iter().zip(invocation) {
            out.extend_from_slice(before);
            push_decimal(out, coordinate.into());
        }
        out.push(b')');
    }
    out.extend_from_slice(b": ");
}

#[inline]
fn push_line(message: &Message, out: &mut Vec<u8>) {
    let start = out.len();
    message.render(out);
    if out.len() == start || out.last() != Some(&b'\n') {
        out.push(b'\n');
    }
}

pub fn print(log: &mut Log, style: &StyleArgs, origins: &Origins) -> io::Result<()> {
    if log.messages().len() > 10_000 {
        system::widen_stdout_pipe();
    }
    write(log, style, origins, output::stdout(), io::stdout().is_terminal())
}

pub fn write(
    log: &mut Log,
    style: &StyleArgs,
    origins: &Origins,
    mut out: impl Write + Send,
    is_terminal: bool,
) -> io::Result<()> {
    style.vector_separator.iter().for_each(|separator| log.set_vector_separator(separator));
    if style.json {
        log.write_messages(&mut out, |message, text| {
            message.push_json(br#"{"kind":"message","text":"#, text);
            origins.command_of(message).into_iter().for_each(|fields| extend_json(text, fields));
        })?;
        let mut abort = Vec::new();
        log.abort_message().into_iter().for_each(|message| push_abort_json(&message, &mut abort));
        return out.write_all(&abort);
    }
    if !(style.prefix || style.raw || is_terminal) {
        return log.write_messages(out, push_line);
    }
    log.write_messages(out, |message, text| {
        let start = text.len();
        if style.prefix {
            push_prefix(message, origins, text);
        }
        if style.raw {
            message.render(text)
        } else {
            push_line(message, text)
        }
        if is_terminal {
            let shown = report::escape_controls(&String::from_utf8_lossy(&text[start..]));
            text.splice(start.., shown.bytes());
        }
    })
}

pub fn print_dump(name: &str, value: &Contents, style: &StyleArgs) -> io::Result<()> {
    let mut out = BufWriter::new(output::stdout());
    if style.json {
        json::write(&mut out, &DumpLine { kind: "dump", name, value })?;
    } else {
        write!(out, "{} = ", report::safe_for(name, &io::stdout()))?;
        json::write(&mut out, value)?;
    }
    writeln!(out).and_then(|()| out.flush())
}

/// The exit code that a log's abort and drops call for.
pub fn exit_of(log: &Log) -> Exit {
    match log.dropped() {
        _ if log.aborted() => Exit::Aborted,
        Some(_) => Exit::Dropped,
        None => Exit::Done,
    }
}

pub fn report_abort_and_drops(log: &Log, advice: impl FnOnce(Dropped) -> String) {
    if let Some(dropped) = log.dropped() {
        let what = dropped.count.map_or("messages (this buffer does not count them)".to_owned(), |count| {
            counted(count, "message")
        });
        let message =
            format!("dropped {what}; a log of {} bytes would have held them", dropped.needed_capacity);
        report::diagnostic("error", Colour::Red, &Diagnostic::new(message).help(advice(dropped)), &[]);
    }
    if log.aborted() {
        let (diagnostic, notes) = describe_abort(log.abort_message());
        report::diagnostic("abort", Colour::Red, &diagnostic, &notes);
    }
}

/// With its notes.
pub fn describe_abort(message: Option<Message>) -> (Diagnostic, Vec<String>) {
    let text = message.map(|message| message.to_string()).unwrap_or_default();
    let text = if text.trim().is_empty() {
        "(no message)"
    } else {
        text.trim_start_matches(['\n', '\r']).trim_end()
    };
    let invocation = message.and_then(|message| {
        let [x, y, z] = message.invocation()?;
        let stage = stage(&message).map(|stage| format!(" of a {stage} shader")).unwrap_or_default();
        Some(format!(
            "in invocation ({x},{y},{z}){stage}{}",
            spell_step_and_pass(", ", message.step(), message.pass())
        ))
    });
    let notes: Vec<String> =
        invocation.into_iter().chain(["output buffers may be incomplete".to_owned()]).collect();
    let location = message.and_then(|message| message.location().cloned());
    (Diagnostic::new(text).at(location), notes)
}
