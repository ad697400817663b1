//! Shows each source with its counts beside it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use serde::Serialize;

use super::totals::{FileCounts, Share, Totals};
use crate::cli::source_file::SourceFile;
use crate::json;

pub fn text(totals: &Totals) -> String {
    let files =
        totals.0.iter().map(|(file, counts)| format!("{}\n{}", heading(file, counts), lines(file, counts)));
    Vec::from_iter(files).join("\n")
}

fn heading(file: &SourceFile, counts: &FileCounts) -> String {
    format!("{}: {}", file.shown_name(), spell_shares([counts].into_iter()))
}

pub fn spell_shares<'a>(files: impl Iterator<Item = &'a FileCounts> + Clone) -> String {
    let spell = |share_of: fn(&FileCounts) -> Share, what: &str| {
        let Share { found, hit } = files.clone().map(share_of).sum();
        format!("{hit} of {found} {what}")
    };
    let (lines, branches) =
        (spell(FileCounts::line_share, "lines"), spell(FileCounts::branch_share, "branches"));
    format!("{lines}, {branches}, {}", spell(FileCounts::function_share, "functions"))
}

fn lines(file: &SourceFile, counts: &FileCounts) -> String {
    let text = file.text().unwrap_or_default();
    let rows: BTreeMap<u32, &str> = (1..).zip(text.lines()).collect();
    let numbers: BTreeSet<u32> = rows.keys().chain(counts.lines.keys()).copied().collect();
    let count_width = counts.lines.values().max().unwrap_or(&0).to_string().len();
    let number_width = numbers.last().unwrap_or(&0).to_string().len();
    let mut shown = String::new();
    for number in numbers {
        let count = counts.lines.get(&number).map(u64::to_string).unwrap_or_default();
        let row =
            format!("{number:number_width$} | {count:>count_width$} | {}", rows.get(&number).unwrap_or(&""));
        _ = writeln!(shown, "{}", row.trim_end());
    }
    shown
}

#[derive(Serialize)]
struct JsonLine<'a> {
    kind: &'static str,
    file: String,
    #[serde(flatten)]
    counts: &'a FileCounts,
}

pub fn json_lines(totals: &Totals) -> String {
    totals
        .0
        .iter()
        .map(|(file, counts)| json::line(&JsonLine { kind: "coverage", file: file.shown_name(), counts }))
        .collect()
}
