//! Finds the statements that get a mark, in WGSL that naga has accepted. naga's own IR does not say where a `let` stands.

use std::ops::Range;

#[derive(Debug, PartialEq)]
pub enum Kind {
    Let,
    /// A `var` that is given a value.
    Variable,
    /// A `return`, a `discard`, a `break` or a `continue`.
    Exit,
}

#[derive(Debug, PartialEq)]
pub struct Statement<'a> {
    pub kind: Kind,
    /// What it declares.
    pub name: &'a str,
    /// From its keyword to past its semicolon.
    pub range: Range<usize>,
    /// The `for` that it starts.
    pub of_loop: Option<For>,
}

/// Offsets of a `for` statement's keyword, of its parenthesis, and past its body.
#[derive(Debug, PartialEq)]
pub struct For {
    pub keyword: usize,
    pub parenthesis: usize,
    pub end: usize,
}

fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\u{200e}' | '\u{200f}')
}

fn is_of_a_name(letter: char) -> bool {
    letter == '_' || !(is_blank(letter) || letter.is_ascii_punctuation())
}

fn word_at(code: &str, at: usize) -> Range<usize> {
    at..code[at..].find(|letter| !is_of_a_name(letter)).map_or(code.len(), |length| at + length)
}

/// Each byte keeps its place. Block comments nest, and only a format is a string.
fn blank_comments_and_strings(text: &str) -> String {
    const LINE_BREAKS: [char; 7] = ['\n', '\u{b}', '\u{c}', '\r', '\u{85}', '\u{2028}', '\u{2029}'];
    let (mut code, mut depth, mut is_quoted) = (String::with_capacity(text.len()), 0, false);
    while let Some(letter) = text[code.len()..].chars().next() {
        let rest = &text[code.len()..];
        let blanks = match letter {
            '\\' if is_quoted && (rest.starts_with(r"\\") || rest.starts_with("\\\"")) => 2,
            '"' if depth == 0 => {
                is_quoted = !is_quoted;
                1
            }
            _ if is_quoted => letter.len_utf8(),
            '/' if rest.starts_with("/*") => {
                depth += 1;
                2
            }
            '*' if depth > 0 && rest.starts_with("*/") => {
                depth -= 1;
                2
            }
            _ if depth > 0 => letter.len_utf8(),
            '/' if rest.starts_with("//") => rest.find(LINE_BREAKS).unwrap_or(rest.len()),
            _ => {
                code.push(letter);
                0
            }
        };
        code.extend(std::iter::repeat_n(' ', blanks));
    }
    code
}

/// Those of all functions, in their order.
pub fn find(text: &str) -> Vec<Statement<'_>> {
    let (code, mut all, mut depth) = (blank_comments_and_strings(text), Vec::new(), 0);
    for (at, letter) in code.char_indices() {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        if depth > 0 && is_of_a_name(letter) && !code[..at].ends_with(is_of_a_name) {
            all.extend(statement_at(text, &code, at));
        }
    }
    all
}

fn statement_at<'a>(text: &'a str, code: &str, at: usize) -> Option<Statement<'a>> {
    let keyword = word_at(code, at);
    let kind = match &code[keyword.clone()] {
        "let" => Kind::Let,
        "var" => Kind::Variable,
        "return" | "discard" | "break" | "continue" => Kind::Exit,
        _ => return None,
    };
    let range = at..at + code[at..].find(';')? + 1;
    if kind == Kind::Exit {
        return Some(Statement { kind, name: "", range, of_loop: None });
    }
    let (declared, value) = code[keyword.end..range.end].split_once('=')?;
    if value.trim_start_matches(is_blank).starts_with('&') {
        return None;
    }
    let has_a_space = declared.trim_start_matches(is_blank).starts_with('<');
    let after_space = keyword.end + if has_a_space { declared.find('>')? } else { 0 };
    let name = &text[word_at(code, after_space + code[after_space..].find(is_of_a_name)?)];
    Some(Statement { kind, name, range, of_loop: loop_started_at(code, at) })
}

fn loop_started_at(code: &str, at: usize) -> Option<For> {
    let to_parenthesis = code[..at].trim_end_matches(is_blank).strip_suffix('(')?;
    let keyword = to_parenthesis.trim_end_matches(is_blank).strip_suffix("for")?.len();
    let mut depth = 0;
    let length = code[at..].find(|letter| {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        letter == '}' && depth == 0
    })?;
    Some(For { keyword, parenthesis: to_parenthesis.len(), end: at + length + 1 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_code_in_a_function_counts() {
        let text = r#"var<private> g = 1; /* é /* */ let c = 1; */ // {
            fn f() { let नमस्ते = g; debugPrintf("\" let s = 1; //"); var unset: u32; let pointer = &g;
            for (var < function > outlet = 1u;;) { if true { return; } } }"#;
        let all = find(text);
        assert_eq!(Vec::from_iter(all.iter().map(|one| one.name)), ["नमस्ते", "outlet", ""]);
        let For { keyword, end, .. } = all[1].of_loop.as_ref().unwrap();
        assert_eq!(&text[*keyword..*end], "for (var < function > outlet = 1u;;) { if true { return; } }");
    }
}
