//! Rewrites a test file's CHECK lines from a run's output, keeping its encoding and line endings.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::compare::{Ran, output_faults};
use super::directives::{Directive, Syntax};
use super::{Test, Verdict};
use crate::text;

pub fn bless(test: &Test, ran: &Ran) -> Verdict {
    if test.checks_output() && output_faults(test, ran).is_empty() {
        return Verdict::Passed;
    }
    if text::decode(&test.file.bytes).is_lossy {
        return Verdict::Failed(format!(
            "blessing would lose the bytes that are not UTF-8: {}",
            text::SAVE_AS_UTF8
        ));
    }
    let output = ran.lines();
    let checks = if test.lines.is_some() { nearest_lines(&test.checks, &output) } else { output.clone() };
    if let Some(line) =
        checks.iter().find(|line| line.contains(['\r', '\0', '\u{fffd}']) || line.ends_with('\\'))
    {
        return Verdict::Failed(format!("a comment cannot hold this line of output: {line:?}"));
    }
    let (common, own) = checks.split_at(test.common_checks.min(checks.len()));
    if common != &test.checks[..test.common_checks] {
        return Verdict::Failed(
            "the CHECK lines above the first CASE do not hold, and are not rewritten".to_owned(),
        );
    }
    let count = (test.lines.is_some() || output.is_empty()).then(|| format!("LINES: {}", output.len()));
    let check = |line: &&str| if line.is_empty() { "CHECK:".to_owned() } else { format!("CHECK: {line}") };
    Verdict::Blessed(count.into_iter().chain(own.iter().map(check)).collect())
}

/// A file's new contents, from those of its tests that were blessed, in the file's order.
pub fn rewrite(blessed: &[(&Test, &[String])]) -> Vec<u8> {
    let file = &blessed[0].0.file;
    let (source, syntax) = (text::decode(&file.bytes).content, Syntax::of(&file.path));
    let directives = syntax.scan(&source).directives;
    // What stands in place of each line of the file.
    let mut lines: Vec<Vec<String>> = source.split('\n').map(|line| vec![line.to_owned()]).collect();
    for (test, block) in blessed {
        let start = test.case.as_ref().map_or(0, |(line, _)| *line);
        let following = directives.iter().filter(|one| one.line > start);
        let own: Vec<&Directive> = following.take_while(|one| one.keyword != "CASE").collect();
        let mut first_old: Option<usize> = None;
        for old in own.iter().filter(|one| matches!(one.keyword, "CHECK" | "LINES")) {
            let code = Some(old.code.trim_end()).filter(|code| !code.is_empty());
            lines[old.line - 1] = code.into_iter().map(str::to_owned).collect();
            first_old.get_or_insert(old.line);
        }
        // New lines go at the end if they can, where they move no line that a message names.
        let last_line = match test.case {
            Some(_) => own.last().map_or(start, |one| one.last_line),
            None => source.lines().count().max(1),
        };
        let comments = block.iter().map(|directive| format!("{} {directive}", syntax.mark()));
        lines[first_old.unwrap_or(last_line) - 1].extend(comments);
    }
    encode_like(&file.bytes, &lines.concat())
}

/// With `LINES`, the checks are a sample: each becomes the likest line after the one before it.
fn nearest_lines<'a>(checks: &[String], mut output: &[&'a str]) -> Vec<&'a str> {
    let mut nearest = Vec::new();
    for (index, check) in checks.iter().enumerate() {
        let candidates =
            &output[..output.len().saturating_sub(checks.len() - index - 1).max(output.len().min(1))];
        let likest = || (0..candidates.len()).min_by_key(|&at| strsim::levenshtein(check, candidates[at]));
        let Some(at) = candidates.iter().position(|line| line == check).or_else(likest) else { break };
        nearest.push(output[at]);
        output = &output[at + 1..];
    }
    nearest
}

fn encode_like(original: &[u8], lines: &[String]) -> Vec<u8> {
    let (encoding, mark_length) = Encoding::for_bom(original).unwrap_or((UTF_8, 0));
    let text = lines.join(if encoding.decode(original).0.contains("\r\n") { "\r\n" } else { "\n" });
    // encoding_rs reads UTF-16 but does not write it.
    let body: Vec<u8> = if encoding == UTF_16LE {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    } else if encoding == UTF_16BE {
        text.encode_utf16().flat_map(u16::to_be_bytes).collect()
    } else {
        text.into_bytes()
    };
    [&original[..mark_length], &body].concat()
}
