//! Compares what a run did with what its test says.

use std::time::Duration;

use super::findings::{self, ListedFinding};
use super::{LOST_DEVICE, Test, VALIDATION_MARK};
use crate::run::execute::subgroup_size::UNFIT_SUBGROUPS;

const MOST_LINES_SHOWN: usize = 60;
/// Of a longer line, this many characters are shown from each end.
const LINE_END_SHOWN: usize = 200;

pub struct Ran {
    /// The exit code, or how the process ended without one.
    pub exit: Result<i32, String>,
    pub stdout: String,
    pub stderr: String,
    pub findings: Vec<ListedFinding>,
}

impl Ran {
    pub fn failed(cause: &std::io::Error) -> Self {
        let exit = Err(format!("cannot run it: {cause}"));
        Self { exit, stdout: String::new(), stderr: String::new(), findings: Vec::new() }
    }

    pub fn has_only_lost_the_device(&self) -> bool {
        self.exit == Ok(4) && self.stderr.contains(LOST_DEVICE) && !self.stderr.contains(VALIDATION_MARK)
    }

    /// Whether its shaders ran to their end or aborted, by the exit code.
    pub fn has_ended(&self) -> bool {
        matches!(self.exit, Ok(0 | 1 | 3 | 5))
    }

    /// The refusal of a run that the device could make with subgroups of another size.
    pub fn unfit_subgroups(&self) -> Option<&str> {
        let mut errors = self.stderr.lines().filter_map(|line| line.strip_prefix("error: "));
        errors.find(|error| error.contains(UNFIT_SUBGROUPS)).filter(|_| self.exit == Ok(6))
    }

    /// A carriage return from a shader is part of its line.
    pub fn lines(&self) -> Vec<&str> {
        self.stdout.split_terminator('\n').collect()
    }
}

pub fn shortened(text: &str) -> String {
    let shown: Vec<String> = text.lines().take(MOST_LINES_SHOWN).map(without_middle).collect();
    let hidden = text.lines().count() - shown.len();
    shown.join("\n") + &if hidden > 0 { format!("\n... and {hidden} more lines") } else { String::new() }
}

fn without_middle(line: &str) -> String {
    let characters: Vec<char> = line.chars().collect();
    if characters.len() <= 2 * LINE_END_SHOWN {
        return line.to_owned();
    }
    let ends = [&characters[..LINE_END_SHOWN], &characters[characters.len() - LINE_END_SHOWN..]];
    ends.map(String::from_iter).join(" ... ")
}

/// Spells out what the eye would miss: spaces at the line's end, and all that prints as a space or as nothing.
fn visible(line: &str) -> String {
    let spell = |c: char| if is_invisible(c) { c.escape_unicode().to_string() } else { c.to_string() };
    let body = line.trim_end_matches(' ');
    body.chars().map(spell).collect::<String>() + &r"\u{20}".repeat(line.len() - body.len())
}

fn is_invisible(c: char) -> bool {
    match c {
        ' ' | '"' | '\'' | '\\' => false,
        // These marks have no shape of their own.
        '\u{34f}' | '\u{fe00}'..='\u{fe0f}' => true,
        // Each report has its own way with the controls that are no white space.
        _ if c.is_control() => c.is_whitespace(),
        // After a letter, Rust escapes what is not printable, and leaves combining marks alone.
        _ => format!("a{c}").escape_debug().count() > 2,
    }
}

fn visible_lines(lines: &[impl AsRef<str>]) -> String {
    lines.iter().map(|line| visible(line.as_ref()) + "\n").collect()
}

/// Faults in the exit code, in the findings and on standard error.
pub fn ending_faults(test: &Test, ran: &Ran) -> Vec<String> {
    let expected = test.exit.unwrap_or(if test.findings.is_empty() { 0 } else { 1 });
    let mut faults = match &ran.exit {
        Ok(code) if *code == expected => Vec::new(),
        Ok(code) => vec![format!("exit code {code}, expected {expected}")],
        Err(how) => vec![how.clone()],
    };
    faults.extend(findings::faults(test, &ran.findings));
    let said = without_quoted_source(&ran.stderr);
    // Text that starts with the bar of a quote asks for the quote itself.
    let is_said =
        |text: &str| match text.trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit()).starts_with('|')
        {
            true => ran.stderr.lines().any(|line| line.contains(text) && !line.contains("STDERR:")),
            false => said.iter().any(|line| line.contains(text)),
        };
    let lacking = test.stderr.iter().filter(|text| !is_said(text));
    faults.extend(lacking.map(|text| format!("standard error lacks `{text}`")));
    faults.extend(
        said.iter()
            .any(|line| line.starts_with(&format!("error: {VALIDATION_MARK}")))
            .then(|| "the validation layer found errors".to_owned()),
    );
    faults
}

/// Where the run of a capture differs from the run that made it. Warnings about its sources and its data
/// files are not given again.
pub fn replay_faults(test: &Test, original: &Ran, replayed: &Ran) -> Vec<String> {
    let mut faults = ending_faults(&Test { stderr: Vec::new(), ..test.clone() }, replayed);
    // Under LINES, the lines may vary from run to run.
    if test.lines.is_some() {
        faults.extend(output_faults(test, replayed));
    } else if replayed.stdout != original.stdout {
        faults
            .push(diff(&Vec::from_iter(original.lines().into_iter().map(str::to_owned)), &replayed.lines()));
    }
    if !faults.is_empty() {
        faults.insert(0, "its capture runs otherwise:".to_owned());
        faults.push(format!("the capture's standard error:\n{}", shortened(&replayed.stderr)));
    }
    faults
}

/// The lines of standard error, less those that show source: it may hold the very text to look for.
fn without_quoted_source(stderr: &str) -> Vec<&str> {
    let lines: Vec<&str> = stderr.lines().collect();
    let (mut said, mut is_in_a_quote) = (Vec::new(), false);
    for (index, line) in lines.iter().enumerate() {
        // We and slangc open a quote with a bare bar, and put a number before the bar of each line in it.
        let margin = line.split_once('|').map(|(margin, _)| margin.trim());
        let margin = margin.filter(|margin| margin.bytes().all(|byte| byte.is_ascii_digit()));
        is_in_a_quote = margin.is_some() && (is_in_a_quote || line.trim() == "|");
        let is_numbered = is_in_a_quote && margin != Some("");
        // dxc puts a caret under it.
        let next = lines.get(index + 1).copied().unwrap_or_default();
        let is_underlined = next.contains('^') && next.chars().all(|c| "^~ \t".contains(c));
        if !is_numbered && !is_underlined {
            said.push(*line);
        }
    }
    said
}

pub fn output_faults(test: &Test, ran: &Ran) -> Vec<String> {
    let lines = ran.lines();
    let Some(count) = test.lines else {
        return Vec::from_iter(
            (test.checks_output() && test.checks != lines).then(|| diff(&test.checks, &lines)),
        );
    };
    let mut rest = lines.iter();
    let missing = test.checks.iter().find(|check| !rest.any(|line| line == check));
    let mut faults = Vec::from_iter(
        (lines.len() != count).then(|| format!("the output has {} lines, expected {count}", lines.len())),
    );
    faults
        .extend(missing.map(|check| {
            format!("the output lacks this line, or has it out of order:\n-{}", visible(check))
        }));
    faults.extend(
        (!faults.is_empty() && !lines.is_empty())
            .then(|| format!("standard output:\n{}", shortened(&visible_lines(&lines)))),
    );
    faults
}

fn diff(expected: &[String], actual: &[&str]) -> String {
    let (expected, actual) = (visible_lines(expected), visible_lines(actual));
    let diff = similar::TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(&expected, &actual);
    shortened(&diff.unified_diff().header("expected", "actual").to_string())
}
