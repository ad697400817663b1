//! A program's commands in words and in JSON: in the list, and beside a message, an abort or a finding.

use std::fmt::Write;

use serde::Serialize;

use crate::buffer::Log;
use crate::cli::args::StyleArgs;
use crate::cli::messages::Origins;
use crate::cli::report::{self, Colour};
use crate::diagnostic::counted;
use crate::exec::{Command, Commands};
use crate::{Diagnostic, json};

#[derive(Default, Serialize)]
struct Fields<'a> {
    command: Option<u64>,
    frame: Option<u64>,
    name: Option<&'a str>,
    labels: &'a [String],
}

#[derive(Serialize)]
struct Line<'a> {
    kind: &'static str,
    command: u64,
    submission: u64,
    frame: Option<u64>,
    call: &'a str,
    #[serde(flatten)]
    size: Size,
    shaders: Vec<String>,
    name: Option<&'a str>,
    labels: &'a [String],
}

/// None where the device works it out.
#[derive(Serialize)]
#[serde(untagged)]
enum Size {
    Groups { groups: Option<[u32; 3]> },
    Draw { vertices: Option<u32>, instances: Option<u32> },
}

fn size_of(command: &Command) -> Size {
    if !command.call().starts_with("vkCmdDraw") || command.call().contains("Mesh") {
        return Size::Groups { groups: command.groups() };
    }
    let both = command.vertices_and_instances();
    Size::Draw { vertices: both.map(|both| both[0]), instances: both.map(|both| both[1]) }
}

pub fn json_line(command: &Command) -> String {
    json::line(&Line {
        kind: "command",
        command: command.number(),
        submission: command.submission(),
        frame: command.frame(),
        call: command.call(),
        size: size_of(command),
        shaders: command.hashes().collect(),
        name: command.name(),
        labels: command.labels(),
    })
}

pub fn text_line(command: &Command) -> String {
    let size = match size_of(command) {
        Size::Groups { groups: Some([x, y, z]) } => format!(" {x}x{y}x{z}"),
        Size::Draw { vertices: Some(vertices), instances: Some(instances) } => {
            format!(" {vertices} vertices, {}", counted(instances.into(), "instance"))
        }
        _ => String::new(),
    };
    let frame = command.frame().map(|frame| format!(" frame {frame}")).unwrap_or_default();
    let shaders = Vec::from_iter(command.hashes()).join(" ");
    format!("command {}{frame}: {}{size}; {shaders}{}\n", command.number(), command.call(), names(command))
}

/// Such as " `blur` in `post` > `bloom`". A name stays on its line.
fn names(command: &Command) -> String {
    let quote = |name: &str| format!("`{}`", report::escape_controls(name).replace('\n', "\\n"));
    let mut text = command.name().map(|name| format!(" {}", quote(name))).unwrap_or_default();
    for (index, label) in command.labels().iter().enumerate() {
        _ = write!(text, " {} {}", if index == 0 { "in" } else { ">" }, quote(label));
    }
    text
}

pub fn describe(command: &Command) -> String {
    let frame = command.frame().map(|frame| format!(" of frame {frame}")).unwrap_or_default();
    format!("command {}{frame}, {}{}", command.number(), command.call(), names(command))
}

/// What a message, an abort and a finding have of their command, for `extend_json`.
pub fn json_fields(command: Option<&Command>) -> Vec<u8> {
    let fields = command.map(|one| Fields {
        command: Some(one.number()),
        frame: one.frame(),
        name: one.name(),
        labels: one.labels(),
    });
    let line = json::line(&fields.unwrap_or_default());
    format!(",{}", &line[1..line.trim_end().len() - 1]).into_bytes()
}

pub fn of_messages(log: &Log, commands: &Commands, style: &StyleArgs) -> Origins {
    let (mut origins, mut last) = (Origins::default(), None);
    if !style.json && !style.prefix {
        return origins;
    }
    for word in log
        .messages()
        .filter_map(|message| message.command_word())
        .filter(|&word| last.replace(word) != Some(word))
    {
        origins.commands.entry(word).or_insert_with(|| match commands.find(word) {
            command if style.json => json_fields(command),
            command => {
                command.map(|one| format!(" command {}", one.number())).unwrap_or_default().into_bytes()
            }
        });
    }
    origins
}

/// Tells of an abort or a finding, with its command and the flags that capture that.
pub fn report(
    level: &str,
    mut diagnostic: Diagnostic,
    mut notes: Vec<String>,
    mut helps: Vec<String>,
    command: Option<&Command>,
) {
    if let Some(command) = command {
        if let Some(location) = &mut diagnostic.location
            && let Some(name) = command.module_name(&location.file)
        {
            report::rename_source(&location.file, name);
            location.file = name.to_owned();
        }
        notes.insert(0, format!("in {}", describe(command)));
        helps.push(format!("to capture it, add --capture caps --at-command {}", command.number()));
    }
    report::with_more_help(level, Colour::Red, &diagnostic, &notes, &helps);
}
