//! Compares a run's findings with a test's `FINDING` lines.

use std::path::Path;

use serde::Deserialize;

use super::Test;
use crate::line_directives::LineMap;
use crate::{files, text};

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
    let line_map = LineMap::of("", &text::decode(&test.file.bytes).content);
    let names = |found: &ListedFinding, row: usize| {
        let Some(marked) = line_map.place_of(row as u32) else { return false };
        let is_its_file =
            |file: &str| if marked.file.is_empty() { is_own_file(file) } else { file == marked.file };
        let is_here = |place: &FileAndLine| {
            place.line == Some(marked.line as usize) && place.file.as_deref().is_some_and(is_its_file)
        };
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
