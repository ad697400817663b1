//! Compares what a run did with what its test says.

use std::time::Duration;

use super::{Test, VALIDATION_MARK};

const MOST_LINES_SHOWN: usize = 60;

pub struct Ran {
    /// The exit code, or how the process ended without one.
    pub exit: Result<i32, String>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    /// A carriage return from a shader is part of its line.
    pub fn lines(&self) -> Vec<&str> {
        self.stdout.split_terminator('\n').collect()
    }
}

pub fn shortened(text: &str) -> String {
    let shown: Vec<String> =
        text.lines().take(MOST_LINES_SHOWN).map(|line| line.chars().take(400).collect()).collect();
    let hidden = text.lines().count() - shown.len();
    shown.join("\n") + &if hidden > 0 { format!("\n... and {hidden} more lines") } else { String::new() }
}

/// Faults in the exit code and on standard error.
pub fn ending_faults(test: &Test, ran: &Ran) -> Vec<String> {
    let expected = test.exit.unwrap_or(0);
    let mut faults = match &ran.exit {
        Ok(code) if *code == expected => Vec::new(),
        Ok(code) => vec![format!("exit code {code}, expected {expected}")],
        Err(how) => vec![how.clone()],
    };
    // A diagnostic quotes its source line, which may hold the very directive.
    let said: Vec<&str> = ran.stderr.lines().filter(|line| !line.contains("STDERR:")).collect();
    let lacking = test.stderr.iter().filter(|text| !said.iter().any(|line| line.contains(*text)));
    faults.extend(lacking.map(|text| format!("standard error lacks `{text}`")));
    faults.extend(
        said.iter()
            .any(|line| line.starts_with(&format!("error: {VALIDATION_MARK}")))
            .then(|| "the validation layer found errors".to_owned()),
    );
    faults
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
    faults.extend(
        missing.map(|check| format!("the output lacks this line, or has it out of order:\n-{check}")),
    );
    faults.extend(
        (!faults.is_empty() && !lines.is_empty())
            .then(|| format!("standard output:\n{}", shortened(&ran.stdout))),
    );
    faults
}

fn diff(expected: &[String], actual: &[&str]) -> String {
    let expected: String = expected.iter().flat_map(|line| [line, "\n"]).collect();
    let actual: String = actual.iter().flat_map(|line| [line, "\n"]).collect();
    let diff = similar::TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(&expected, &actual);
    shortened(&diff.unified_diff().header("expected", "actual").to_string())
}
