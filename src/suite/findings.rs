//! Compares a run's findings with a test's `FINDING` lines.

use std::path::Path;

use serde::Deserialize;

use super::Test;
use crate::files;

/// A finding as `run` lists it.
#[derive(Deserialize)]
pub struct ListedFinding {
    check: String,
    text: String,
    #[serde(flatten)]
    place: FileAndLine,
    other: Option<FileAndLine>,
}

#[derive(Deserialize)]
struct FileAndLine {
    file: Option<String>,
    line: Option<usize>,
}

pub fn parse(json_lines: &str) -> Vec<ListedFinding> {
    json_lines.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}

pub fn faults(test: &Test, findings: &[ListedFinding]) -> Vec<String> {
    if test.findings.is_empty() {
        return Vec::new();
    }
    let is_own_file = |file: &str| {
        files::identity(&test.file.folder().join(Path::new(file))) == files::identity(&test.file.path)
    };
    let names = |found: &ListedFinding, line: usize| {
        let is_here =
            |place: &FileAndLine| place.line == Some(line) && place.file.as_deref().is_some_and(is_own_file);
        [&found.place].into_iter().chain(&found.other).any(is_here)
    };
    let mut faults: Vec<String> = Vec::new();
    for &(line, check) in &test.findings {
        if !findings.iter().any(|found| found.check == check.name() && names(found, line)) {
            faults.push(format!("`{check}` has no finding on line {line}"));
        }
    }
    for found in findings {
        if !test.findings.iter().any(|&(line, _)| names(found, line)) {
            let FileAndLine { file, line } = &found.place;
            let place =
                file.as_ref().zip(*line).map(|(file, line)| format!(" at {file}:{line}")).unwrap_or_default();
            faults.push(format!("a finding of `{}`{place} has no FINDING line: {}", found.check, found.text));
        }
    }
    faults
}
