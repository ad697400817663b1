//! Finds the source of a branch in its line, such as `if (x < 1.0)`. Where that is not sure, the whole line serves.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::comments;
use crate::ir::Shader;
use crate::ir::lines::Line;
use crate::line_directives::LineMap;
use crate::passes::sanitize::pass::ReadSource;

const LONGEST_TEXT: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Construct {
    /// An `if`, or a `?:` that its compiler made a branch of.
    Selection,
    Switch,
    LoopTest,
    ShortCircuit,
}

pub struct Sources {
    embedded: BTreeMap<String, String>,
    read: Option<ReadSource>,
    /// By file: its rows with no comments, and their lines.
    files: FxHashMap<String, (Vec<String>, LineMap)>,
}

impl Sources {
    pub fn new(shader: &Shader, read: Option<ReadSource>) -> Self {
        Self { embedded: shader.embedded_sources(), read, files: FxHashMap::default() }
    }

    /// None unless one row of code has that line.
    pub fn code_at(&mut self, shader: &Shader, line: Line) -> Option<String> {
        let location = line.location(shader)?;
        let (rows, line_map) = self.files.entry(location.file.clone()).or_insert_with(|| {
            let text = self
                .embedded
                .get(&location.file)
                .cloned()
                .or_else(|| self.read?(&location.file))
                .unwrap_or_default();
            (
                comments::code_of(&text).lines().map(|row| row.trim().to_owned()).collect(),
                LineMap::of(&location.file, &text),
            )
        });
        let mut code = line_map
            .rows_at(&location)
            .filter_map(|row| rows.get(row.checked_sub(1)? as usize))
            .filter(|row| !row.is_empty());
        code.next().filter(|_| code.next().is_none() && line_map.is_whole()).cloned()
    }
}

/// Whether it starts or ends a loop that has a condition.
pub fn has_a_loop(code: &str) -> bool {
    let is_endless =
        |heading: String| heading.contains(";;") || ["while(true)", "whiletrue"].contains(&heading.as_str());
    headings(code, &["for", "while"])
        .iter()
        .any(|(_, heading)| !is_endless(heading.split_whitespace().collect()))
}

pub fn has_a_short_circuit(code: &str) -> bool {
    code.contains("&&") || code.contains("||")
}

/// A text for each of the line's branches, which are given in their order.
pub fn of_line(code: &str, constructs: &[Construct]) -> Vec<String> {
    let count = |construct: Construct| constructs.iter().filter(|&&one| one == construct).count();
    let mut selections = headings(code, &["if"]);
    if selections.len() != count(Construct::Selection) {
        selections.extend(ternaries(code));
        selections.sort_unstable();
    }
    let candidates = |construct: Construct| match construct {
        Construct::Selection => selections.clone(),
        Construct::Switch => headings(code, &["switch"]),
        Construct::LoopTest => headings(code, &["for", "while"]),
        Construct::ShortCircuit => Vec::new(),
    };
    let text_of = |(index, &construct): (usize, &Construct)| {
        let (own, all) =
            (constructs[..index].iter().filter(|&&one| one == construct).count(), candidates(construct));
        let text =
            if all.len() == count(construct) { all[own].1 } else { code.trim_matches(['{', '}', ' ', '\t']) };
        text.chars().take(LONGEST_TEXT).collect()
    };
    constructs.iter().enumerate().map(text_of).collect()
}

/// Each keyword with its condition, after where it starts. WGSL needs no parentheses, but a brace after it.
fn headings<'a>(code: &'a str, keywords: &[&str]) -> Vec<(usize, &'a str)> {
    let is_of_a_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut found: Vec<(usize, &str)> = Vec::new();
    for (start, keyword) in keywords.iter().flat_map(|keyword| code.match_indices(keyword)) {
        let rest = &code[start + keyword.len()..];
        if code[..start].ends_with(is_of_a_name) || rest.starts_with(is_of_a_name) {
            continue;
        }
        let closed = rest.trim_start().starts_with('(').then(|| closing(rest)).flatten();
        let goes_on = |&end: &usize| {
            rest[end..].trim_start().starts_with(['&', '|', '<', '>', '=', '*', '/', '%', '^'])
        };
        let length = closed.filter(|end| !goes_on(end)).or_else(|| rest.find('{')).unwrap_or(rest.len());
        found.push((start, code[start..start + keyword.len() + length].trim_end()));
    }
    found.sort_unstable();
    found
}

/// Just past the parenthesis that closes the first.
fn closing(text: &str) -> Option<usize> {
    let mut depth = 0;
    let closes = |&(_, letter): &(usize, char)| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        letter == ')' && depth == 0
    };
    text.char_indices().find(closes).map(|(at, _)| at + 1)
}

/// Each condition with its `?`, after where that stands.
fn ternaries(code: &str) -> Vec<(usize, &str)> {
    let with_condition = |(mark, _): (usize, &str)| {
        let (bytes, mut depth) = (code.as_bytes(), 0);
        let starts_after = |&at: &usize| {
            depth += i32::from(b")]".contains(&bytes[at])) - i32::from(b"([".contains(&bytes[at]));
            let is_assignment =
                bytes[at] == b'=' && bytes[at + 1] != b'=' && !code[..at].ends_with(['=', '!', '<', '>']);
            depth < 0 || (depth == 0 && (is_assignment || b",;:?{".contains(&bytes[at])))
        };
        let condition = code[(0..mark).rev().find(starts_after).map_or(0, |at| at + 1)..=mark].trim_start();
        (mark, condition.strip_prefix("return ").unwrap_or(condition))
    };
    code.match_indices('?').map(with_condition).collect()
}

#[cfg(test)]
mod tests {
    use super::Construct::*;
    use super::*;

    #[test]
    fn each_branch_of_a_line_has_its_own_condition() {
        let code =
            "for (int i = 0; i < n; i++) if (f(i) && b) x = a[i] <= 0 ? 1 : 2; else if (differ) y = 1;";
        assert_eq!(
            of_line(code, &[LoopTest, ShortCircuit, Selection, Selection, Selection]),
            ["for (int i = 0; i < n; i++)", code, "if (f(i) && b)", "a[i] <= 0 ?", "if (differ)"]
        );
    }

    #[test]
    fn a_condition_of_wgsl_ends_at_its_brace() {
        assert_eq!(of_line("} else if x > 1 { return; }", &[Selection]), ["if x > 1"]);
        assert_eq!(of_line("if (a + b) > 1 {", &[Selection]), ["if (a + b) > 1"]);
    }

    #[test]
    fn a_branch_that_its_line_does_not_show_gets_the_whole_line() {
        assert_eq!(of_line("CHECK(x); if (y) z = 1;", &[Selection, Selection])[0], "CHECK(x); if (y) z = 1;");
    }
}
