//! The declarations in a source's text, and how far each reaches. A module need not have scopes, so the debugger goes
//! by these. It reads only what all the shading languages have in common.

use rustc_hash::FxHashMap;

use crate::comments;

/// A statement that starts with one of these declares nothing.
const JUMPS: [&str; 3] = ["return", "break", "continue"];

/// Of a variable between braces. The innermost of several that are in scope is the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Declaration {
    /// Of its name, among the tokens.
    place: usize,
    pub line: u32,
    /// The last whose code can use it.
    pub last_line: u32,
    pub is_of_a_loop: bool,
}

#[derive(Default)]
pub struct Outline {
    /// By name, in their order.
    declarations: FxHashMap<String, Vec<Declaration>>,
    /// The lines in which a function or a struct ends.
    ends: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a str,
    line: u32,
    starts_its_line: bool,
}

impl Token<'_> {
    fn is_a_word(self) -> bool {
        self.text.starts_with(is_of_a_word)
    }

    /// What it adds to the number of open brackets of any kind.
    fn nesting(self) -> i32 {
        i32::from(matches!(self.text, "(" | "[" | "{")) - i32::from(matches!(self.text, ")" | "]" | "}"))
    }
}

fn is_of_a_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Words and single signs, less the preprocessor's lines.
fn tokens(code: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut is_continued) = (Vec::new(), false);
    for (line, text) in (1..).zip(code.lines().map(str::trim)) {
        let is_a_directive = is_continued || text.starts_with('#');
        is_continued = is_a_directive && text.ends_with('\\');
        let mut rest = if is_a_directive { "" } else { text };
        while let Some(first) = rest.chars().next() {
            let word = rest.find(|letter| !is_of_a_word(letter)).unwrap_or(rest.len());
            let (own, later) = rest.split_at(word.max(first.len_utf8()));
            tokens.push(Token { text: own, line, starts_its_line: rest.len() == text.len() });
            rest = later.trim_start();
        }
    }
    tokens
}

/// The places of the names that the statement at `start` declares, as in `float a[2], b = f(c, d);` or `var a: f32;`.
fn declared_names(tokens: &[Token], start: usize) -> Vec<usize> {
    let (mut words, mut depth, mut at) = (Vec::new(), 0, start);
    while let Some(token) = tokens.get(at) {
        match token.text {
            "=" | ";" | "," | ":" if depth == 0 => break,
            "<" | "[" => depth += 1,
            ">" | "]" if depth > 0 => depth -= 1,
            "{" | "}" | ";" | "(" => return Vec::new(),
            _ if depth > 0 || token.text == "*" => {}
            text if token.is_a_word() && !JUMPS.contains(&text) => words.push(at),
            _ => return Vec::new(),
        }
        at += 1;
    }
    let [_, .., first] = words[..] else { return Vec::new() };
    let mut names = vec![first];
    for (place, token) in tokens.iter().enumerate().skip(at) {
        depth += token.nesting();
        match token.text {
            _ if depth < 0 => break,
            ";" => break,
            "," if depth == 0 && tokens.get(place + 1).is_some_and(|next| next.is_a_word()) => {
                names.push(place + 1)
            }
            _ => {}
        }
    }
    names
}

/// The place of the last token of the statement at `start`.
fn end_of_statement(tokens: &[Token], start: usize) -> usize {
    let mut depth = 0;
    let is_the_end = |&place: &usize| {
        depth += tokens[place].nesting();
        let goes_on = tokens.get(place + 1).is_some_and(|next| next.text == "else");
        depth <= 0 && matches!(tokens[place].text, ";" | "}") && !goes_on
    };
    (start..tokens.len()).find(is_the_end).unwrap_or(tokens.len() - 1)
}

impl Outline {
    pub fn of(text: &str) -> Self {
        let code = comments::code_of(text);
        let (tokens, mut outline) = (tokens(&code), Self::default());
        // For each block that is open: the names that it has declared so far.
        let mut blocks: Vec<Vec<usize>> = Vec::new();
        for (place, token) in tokens.iter().enumerate() {
            match token.text {
                "{" => blocks.push(Vec::new()),
                "}" => {
                    let names = blocks.pop().unwrap_or_default();
                    outline.ends.extend(blocks.is_empty().then_some(token.line));
                    // What follows an inner block on its line, as in `} while (more);`, is outside it.
                    let last_line = token.line - u32::from(token.starts_its_line && !blocks.is_empty());
                    outline.declare(&tokens, &names, last_line, false);
                }
                "for" if tokens.get(place + 1).is_some_and(|next| next.text == "(") => {
                    let last_line = tokens[end_of_statement(&tokens, place)].line;
                    outline.declare(&tokens, &declared_names(&tokens, place + 2), last_line, true);
                }
                _ => {}
            }
            let starts_a_statement =
                tokens.get(place + 1).is_some_and(|next| !matches!(next.text, "else" | "do" | "case"));
            if let Some(block) = blocks
                .last_mut()
                .filter(|_| matches!(token.text, "{" | "}" | ";" | ":") && starts_a_statement)
            {
                block.extend(declared_names(&tokens, place + 1));
            }
        }
        outline.declarations.values_mut().for_each(|namesakes| namesakes.sort());
        outline
    }

    fn declare(&mut self, tokens: &[Token], names: &[usize], last_line: u32, is_of_a_loop: bool) {
        for &place in names {
            let declaration = Declaration { place, line: tokens[place].line, last_line, is_of_a_loop };
            self.declarations.entry(tokens[place].text.to_owned()).or_default().push(declaration);
        }
    }

    /// That of the variable which a line assigns. Of several on that line, `earlier` are passed over.
    pub fn declaration_of(&self, name: &str, line: u32, earlier: usize) -> Option<Declaration> {
        let in_scope = self.declarations.get(name)?.iter().filter(|own| own.covers(line));
        in_scope.clone().filter(|own| own.line == line).nth(earlier).or(in_scope.max()).copied()
    }

    /// Whether a function or a struct ends in one of the lines from `first` to before `last`.
    pub fn closes_all_between(&self, first: u32, last: u32) -> bool {
        self.ends.iter().any(|end| (first..last).contains(end))
    }
}

impl Declaration {
    pub fn covers(self, line: u32) -> bool {
        (self.line..=self.last_line).contains(&line)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "void f() {\n  int a; // }\n  for (int i;;) {\n    int b;\n  } if (a) {\n    int c; }\n#define X {\n  for (int j;;)\n    a++;\n  for (int k;;)\n  {\n  }\n}\nvoid g() {}";

    #[test]
    fn a_scope_ends_at_the_brace_that_closes_its_block_or_its_loop() {
        let end = |(name, line)| Outline::of(TEXT).declaration_of(name, line, 0).unwrap().last_line;
        let ends = [("a", 9), ("i", 3), ("b", 4), ("c", 6), ("j", 8), ("k", 10)].map(end);
        assert_eq!(ends, [13, 5, 4, 6, 9, 12]);
    }

    #[test]
    fn each_languages_declarations_are_told_from_its_other_statements() {
        let text = "void f(int p) { const float[2] a = float[](x, y), b; vector<float, 3> c; var<function> d: f32; let e = 1;
            int* g; x = y; x[0] = p > y; x *= y; *x = y; h(x, y); if (p) x = 1; else y = 2; switch (p) { case x: int i; } return x; }";
        let mut names = Vec::from_iter(Outline::of(text).declarations.into_keys());
        names.sort();
        assert_eq!(names, ["a", "b", "c", "d", "e", "g", "i"]);
    }

    #[test]
    fn only_the_end_of_a_function_parts_two_lines() {
        assert!(!Outline::of(TEXT).closes_all_between(1, 13) && Outline::of(TEXT).closes_all_between(12, 14));
    }
}
