//! Rewrites a test file's CHECK lines from a run's output, keeping its encoding and line endings.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::compare::{Ran, output_faults};
use super::{Test, Verdict};
use crate::text;

pub fn bless(test: &Test, ran: &Ran) -> Verdict {
    if test.checks_output() && output_faults(test, ran).is_empty() {
        return Verdict::Passed;
    }
    let text::Text { content: source, is_lossy } = text::decode(&test.bytes);
    if is_lossy {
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
    let mark = test.comment_mark();
    let count =
        (test.lines.is_some() || output.is_empty()).then(|| format!("{mark} LINES: {}", output.len()));
    let check = |line: &&str| {
        if line.is_empty() { format!("{mark} CHECK:") } else { format!("{mark} CHECK: {line}") }
    };
    let block: Vec<String> = count.into_iter().chain(checks.iter().map(check)).collect();

    let (mut lines, mut place): (Vec<&str>, Option<usize>) = (Vec::new(), None);
    for line in source.split('\n') {
        match test.directive(line).filter(|directive| matches!(directive.keyword, "CHECK" | "LINES")) {
            Some(old) => {
                lines.extend(Some(old.code.trim_end()).filter(|code| !code.is_empty()));
                place.get_or_insert(lines.len());
            }
            None => lines.push(line),
        }
    }
    // New lines go at the end, where they move no line that a message names.
    let place = place.unwrap_or(lines.len() - usize::from(source.ends_with('\n')));
    lines.splice(place..place, block.iter().map(String::as_str));
    Verdict::Blessed(encode_like(&test.bytes, &lines))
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

fn encode_like(original: &[u8], lines: &[&str]) -> Vec<u8> {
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
