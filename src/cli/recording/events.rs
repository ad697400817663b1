//! Prints an invocation's path, as text or as JSON Lines.

use std::io::Write;

use serde::Serialize;

use super::InvocationFields;
use crate::buffer::{Argument, decode_records};
use crate::cli::args::StyleArgs;
use crate::cli::{messages, report};
use crate::json;
use crate::passes::record::program::Role;
use crate::recording::path::{EventId, Path};
use crate::recording::shown::Shown;

/// Of a path that may have been going round one loop for ever: so many events at each end.
const ENDS_OF_A_HANG: usize = 200;

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum What<'a> {
    Call {
        function: &'a str,
        args: Shown,
    },
    Return {
        function: &'a str,
        value: Shown,
    },
    Branch {
        taken: Shown,
        text: &'a str,
    },
    Value {
        name: String,
        value: Shown,
        #[serde(skip_serializing_if = "Option::is_none")]
        op: Option<&'a str>,
    },
    Iteration {
        index: u32,
    },
    Barrier,
    Discard,
    Abort,
    #[serde(untagged)]
    Message {
        text: String,
        args: Vec<Argument>,
    },
}

#[derive(Serialize)]
struct Line<'a> {
    kind: &'static str,
    #[serde(flatten)]
    what: &'a What<'a>,
    file: &'a str,
    line: u32,
    depth: u16,
    #[serde(flatten)]
    whose: &'a InvocationFields,
}

pub struct PathPrinter<'a> {
    pub style: &'a StyleArgs,
    pub is_terminal: bool,
    pub whose: InvocationFields,
    /// For each line of JSON, each with a comma before it.
    pub more_fields: Vec<u8>,
    /// Whether the invocation may never have ended.
    pub may_hang: bool,
}

impl PathPrinter<'_> {
    /// Gives the number of messages. `heading` is for text.
    pub fn print(&self, path: &Path, heading: Option<&str>, out: &mut Vec<u8>) -> u64 {
        let mut shown =
            Vec::from_iter((0..path.events.len() as EventId).filter(|&event| is_shown(path, event)));
        let left_out =
            if self.may_hang && !path.is_whole { shown.len().saturating_sub(2 * ENDS_OF_A_HANG) } else { 0 };
        if left_out > 0 {
            shown.drain(ENDS_OF_A_HANG..ENDS_OF_A_HANG + left_out);
        }
        let place = |event: EventId| path.location(event).to_string();
        let width = shown.iter().map(|&event| place(event).chars().count()).max().unwrap_or(0);
        heading
            .filter(|_| !self.style.json)
            .into_iter()
            .for_each(|heading| self.push_text(&format!("{heading}:"), out));
        let mut messages = 0;
        for (index, &event) in shown.iter().enumerate() {
            if left_out > 0 && index == ENDS_OF_A_HANG {
                self.push_gap(left_out, out);
            }
            let (what, depth) = (self.what(path, event), path.event(event).depth);
            messages += u64::from(matches!(what, What::Message { .. }));
            if self.style.json {
                let (kind, location) = (
                    if matches!(what, What::Message { .. }) { "message" } else { "event" },
                    path.location(event),
                );
                self.push_json(
                    &Line {
                        kind,
                        what: &what,
                        file: &location.file,
                        line: location.line,
                        depth,
                        whose: &self.whose,
                    },
                    out,
                );
            } else {
                let margin = format!("{:width$}  {}", place(event), "  ".repeat(depth.into()));
                spell(&what).lines().for_each(|line| self.push_text(&format!("{margin}{line}"), out));
            }
        }
        messages
    }

    fn push_json(&self, line: &impl Serialize, out: &mut Vec<u8>) {
        out.extend_from_slice(json::line(line).as_bytes());
        messages::extend_json(out, &self.more_fields);
    }

    fn push_text(&self, line: &str, out: &mut Vec<u8>) {
        _ = writeln!(
            out,
            "{}",
            if self.is_terminal { report::escape_controls(line) } else { line.to_owned() }
        );
    }

    fn push_gap(&self, events: usize, out: &mut Vec<u8>) {
        match self.style.json {
            true => self.push_json(&serde_json::json!({"kind": "gap", "events": events}), out),
            false => self.push_text(&format!("... {events} events are left out"), out),
        }
    }

    fn what<'a>(&self, path: &'a Path, event: EventId) -> What<'a> {
        let site = path.site(event);
        match site.role {
            Role::Call => {
                let parameters = (event + 1..path.events.len() as EventId)
                    .take_while(|&next| path.site(next).role == Role::Parameter);
                What::Call {
                    function: &site.name,
                    args: Shown::Struct(parameters.map(|one| (path.name(one), path.value(one))).collect()),
                }
            }
            Role::Return => What::Return {
                function: &path.program.functions[site.function as usize].name,
                value: path.value(event),
            },
            Role::Branch | Role::Switch => What::Branch { taken: path.value(event), text: &site.name },
            Role::Loop => What::Iteration { index: path.event(event).number },
            Role::Barrier { .. } => What::Barrier,
            Role::Discard => What::Discard,
            Role::Abort => What::Abort,
            Role::Message => {
                let (text, args) = decode_message(path, event, self.style.vector_separator.as_deref());
                What::Message { text, args }
            }
            _ => What::Value {
                name: path.name(event),
                value: path.value(event),
                op: site.operation.as_deref(),
            },
        }
    }
}

fn decode_message(path: &Path, event: EventId, vector_separator: Option<&str>) -> (String, Vec<Argument>) {
    let record = &path.messages[path.event(event).number as usize];
    let mut log =
        decode_records(bytemuck::cast_slice(record), &path.program.formats).ok().map(|(log, _)| log);
    log.iter_mut().zip(vector_separator).for_each(|(log, separator)| log.set_vector_separator(separator));
    let message = log.as_ref().and_then(|log| log.messages().next());
    message.map(|message| (message.to_string(), message.arguments())).unwrap_or_default()
}

pub fn message_text(path: &Path, event: EventId, vector_separator: Option<&str>) -> String {
    decode_message(path, event, vector_separator).0
}

fn is_shown(path: &Path, event: EventId) -> bool {
    let site = path.site(event);
    // The return from an entry point that a compiler has wrapped is its end.
    let ends_it = site.role == Role::Return && path.event(event).depth == 0;
    !site.is_hidden && site.role != Role::Parameter && !ends_it
}

fn spell(what: &What) -> String {
    match what {
        What::Call { function, args } => {
            let all = args.to_string();
            format!("{function}({})", &all[1..all.len() - 1])
        }
        What::Return { value: Shown::Unknown, .. } => "return".to_owned(),
        What::Return { value, .. } => format!("return {value}"),
        What::Branch { taken, text } => {
            format!("{text}{} {taken}", if text.ends_with('?') { "" } else { ":" })
        }
        What::Value { name, value, op: Some(op) } => format!("{name} = {value} ({op})"),
        What::Value { name, value, op: None } => format!("{name} = {value}"),
        What::Iteration { index } => format!("iteration {index}"),
        What::Barrier => "barrier".to_owned(),
        What::Discard => "discard".to_owned(),
        What::Abort => "abort".to_owned(),
        What::Message { text, .. } => format!("printf: {text}"),
    }
}
