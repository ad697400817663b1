//! Standard error: diagnostics with their source line, in colour on a terminal.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Write as _;
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
pub use anstyle::AnsiColor as Colour;

use super::flag_names;
use crate::line_directives::LineMap;
use crate::{Diagnostic, Location, comments, files};

/// A shader with a hundred thousand bad calls has told its story long before that.
const MOST_WARNINGS: usize = 200;
const LONGEST_SOURCE_LINE: usize = 240;

/// The text of each source file, read once. It is empty if there is none.
static SOURCES: LazyLock<Mutex<HashMap<String, String>>> = LazyLock::new(Mutex::default);

/// None unless the run is that of a capture.
static REPLAY: Mutex<Option<ReplaySources>> = Mutex::new(None);

/// A capture's modules name another machine's files, so those are never looked for here.
#[derive(Default)]
struct ReplaySources {
    /// The text of each file that the capture holds. Several shaders may each have their own of one name.
    captured: Vec<(String, String)>,
    /// The files that have been compiled for this run.
    readable: Vec<PathBuf>,
}

/// Only our own words are painted. The stream is written as it is, since a pipe gets a shader's text whole.
pub fn paint<'a>(text: &'a str, colour: Colour, stream: &impl RawStream) -> Cow<'a, str> {
    let style = colour.on_default().bold();
    match AutoStream::choice(stream) {
        ColorChoice::Never => text.into(),
        _ => format!("{style}{text}{style:#}").into(),
    }
}

/// Shows control characters other than newline and tab as escapes, so no shader can drive a terminal.
pub fn escape_controls(text: &str) -> String {
    text.chars().fold(String::new(), |mut shown, character| {
        match character.is_control() && !matches!(character, '\n' | '\t') {
            true => drop(write!(shown, "\\x{:02x}", u32::from(character))),
            false => shown.push(character),
        }
        shown
    })
}

pub fn safe_for<'a>(text: &'a str, stream: &impl IsTerminal) -> Cow<'a, str> {
    if stream.is_terminal() { escape_controls(text).into() } else { text.into() }
}

/// Gives the text of a file that cannot be read again: standard input, or source inside a module.
pub fn remember_source(name: &str, text: &str) {
    SOURCES.lock().unwrap_or_else(PoisonError::into_inner).insert(name.to_owned(), text.to_owned());
}

/// Makes the text that is known by one name, or the lack of it, known by another.
#[cfg(has_layer)]
pub fn rename_source(name: &str, other: &str) {
    let mut sources = SOURCES.lock().unwrap_or_else(PoisonError::into_inner);
    let text = sources.get(name).cloned().unwrap_or_default();
    sources.insert(other.to_owned(), text);
}

fn note_replay(note: impl FnOnce(&mut ReplaySources)) {
    note(REPLAY.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_default());
}

/// From now on, no file is read for its lines but these.
pub fn read_only_sources(paths: impl IntoIterator<Item = PathBuf>) {
    note_replay(|replay| replay.readable.extend(paths.into_iter().map(|path| files::identity(&path))));
}

pub fn remember_captured_source(name: String, text: String) {
    note_replay(|replay| replay.captured.push((name, text)));
}

/// Gives `work` a file's text, as remembered or else as on disk, and the texts that a capture has by its name.
fn with_texts<T>(file: &str, work: impl FnOnce(&str, &[&str]) -> T) -> T {
    let replay = REPLAY.lock().unwrap_or_else(PoisonError::into_inner);
    let read = || {
        let is_readable =
            replay.as_ref().is_none_or(|own| own.readable.contains(&files::identity(Path::new(file))));
        is_readable.then(|| files::read_source(file))?
    };
    let mut sources = SOURCES.lock().unwrap_or_else(PoisonError::into_inner);
    let own = sources.entry(file.to_owned()).or_insert_with(|| read().unwrap_or_default());
    let captured = replay.iter().flat_map(|own| &own.captured).filter(|(name, _)| name == file);
    work(own, &Vec::from_iter(captured.map(|(_, text)| text.as_str())))
}

/// The text that a diagnostic in this file would quote.
pub fn source_text(file: &str) -> Option<String> {
    with_texts(file, |own, captured| match own {
        "" => captured.first().map(|&text| text.to_owned()),
        _ => Some(own.to_owned()),
    })
}

/// None where two lines that differ have that place, since either may be meant.
fn source_line(location: &Location, is_a_row: bool) -> Option<String> {
    with_texts(&location.file, |own, captured| {
        let mut lines = captured.iter().copied().chain([own]).flat_map(|text| {
            let rows = if is_a_row { vec![location.line] } else { likely_rows(text, location) };
            rows.into_iter().filter_map(|row| row_of(text, row))
        });
        let line = lines.next()?;
        lines.all(|other| other == line).then(|| line.chars().take(LONGEST_SOURCE_LINE).collect())
    })
}

/// A `#line 1` often follows a few directives and comments, which then share their numbers with code.
fn likely_rows(text: &str, location: &Location) -> Vec<u32> {
    let line_map = LineMap::of(&location.file, text);
    if !line_map.is_whole() {
        // Any row with no place may be the one.
        return Vec::new();
    }
    let mut rows = Vec::from_iter(line_map.rows_at(location));
    if rows.len() > 1 {
        let code = comments::code_of(text);
        rows.retain(|&row| row_of(&code, row).is_some_and(|code| !code.trim().is_empty()));
    }
    rows
}

fn row_of(text: &str, row: u32) -> Option<&str> {
    text.lines().nth(row.checked_sub(1)? as usize)
}

/// Writes text as it is. With standard error gone there is nobody left to tell of a failure.
pub fn plain(text: &str) {
    drop(std::io::stderr().write_all(safe_for(text, &std::io::stderr()).as_bytes()));
}

pub fn diagnostic(level: &str, colour: Colour, diagnostic: &Diagnostic, notes: &[String]) {
    with_more_help(level, colour, diagnostic, notes, &[]);
}

pub fn with_more_help(
    level: &str,
    colour: Colour,
    diagnostic: &Diagnostic,
    notes: &[String],
    helps: &[String],
) {
    let stderr = std::io::stderr();
    let (safe, margin) = (
        |text: &str| safe_for(text, &stderr).into_owned(),
        |text: &str| paint(text, Colour::Blue, &stderr).into_owned(),
    );
    let mut lines = vec![format!("{}: {}", paint(level, colour, &stderr), safe(&diagnostic.message))];
    let number = diagnostic.location.as_ref().map(|location| location.line.to_string()).unwrap_or_default();
    let gutter = " ".repeat(number.len().max(1));
    if let Some(location) = &diagnostic.location {
        lines.push(format!(" {} {}", margin("-->"), safe(&location.to_string())));
        if let Some(line) = source_line(location, diagnostic.is_at_a_row) {
            lines.extend([
                margin(&format!("{gutter} |")),
                format!("{} {}", margin(&format!("{number} |")), safe(line.trim_end())),
            ]);
        }
    }
    let footers = notes
        .iter()
        .map(|note| ("note", note))
        .chain(diagnostic.help.iter().chain(helps).map(|help| ("help", help)));
    lines.extend(footers.map(|(kind, text)| format!("{gutter} {} {kind}: {}", margin("="), safe(text))));
    drop(stderr.lock().write_all((lines.join("\n") + "\n").as_bytes()));
}

pub fn error(error: &Diagnostic) {
    diagnostic("error", Colour::Red, &flag_names::reword(error), &[]);
}

pub fn warnings(warnings: &[Diagnostic]) {
    let rest = warnings
        .len()
        .checked_sub(MOST_WARNINGS + 1)
        .map(|rest| Diagnostic::new(format!("and {} more", rest + 1)));
    warnings
        .iter()
        .take(MOST_WARNINGS)
        .chain(&rest)
        .for_each(|warning| diagnostic("warning", Colour::Yellow, &flag_names::reword(warning), &[]));
}
