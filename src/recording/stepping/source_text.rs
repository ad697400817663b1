//! What a source's braces say of its blocks. A module need not have scopes, so the debugger goes by these.

use crate::comments;

/// By line, counted from 0.
pub struct Blocks {
    code: Vec<String>,
    /// How many braces are open at the line's end, and the fewest that are in it.
    depths: Vec<(i64, i64)>,
}

impl Blocks {
    pub fn of(text: &str) -> Self {
        let (code, mut depth) = (Vec::from_iter(comments::code_of(text).lines().map(str::to_owned)), 0);
        let follow = |line: &String| {
            let mut least = depth;
            for letter in line.chars() {
                depth += i64::from(letter == '{') - i64::from(letter == '}');
                least = least.min(depth);
            }
            (depth, least)
        };
        Self { depths: code.iter().map(follow).collect(), code }
    }

    /// The last line in which a name can be used that this one declares. None if that is not known.
    pub fn end_of_scope(&self, line: u32) -> Option<u32> {
        let index = (line as usize).checked_sub(1)?;
        let (&(depth, least), code) = (self.depths.get(index)?, self.code[index].trim_start());
        let is_a_loop = code.strip_prefix("for").is_some_and(|rest| rest.trim_start().starts_with('('));
        let opens_next = self.code.get(index + 1).is_some_and(|next| next.trim_start().starts_with('{'));
        let (inside, first) = match is_a_loop && depth == least {
            true if code.trim_end().ends_with([';', '}']) => return Some(line),
            true if !opens_next => return Some(line + 1),
            true => (depth + 1, index + 2),
            false => (depth, index + 1),
        };
        let length = self.depths.get(first..)?.iter().position(|&(_, least)| least < inside)?;
        Some((first + length + 1) as u32)
    }

    /// Whether a function or a struct ends in one of the lines from `first` to before `last`.
    pub fn closes_all_between(&self, first: u32, last: u32) -> bool {
        let closes_all = |index: usize| {
            self.depths.get(index).is_some_and(|&(depth, _)| depth == 0 && self.code[index].contains('}'))
        };
        (first..last).any(|line| closes_all(line.saturating_sub(1) as usize))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "void f() {\n  int a; // }\n  for (int i;;) {\n    int b;\n  } else {\n    int c;\n  }\n  for (int j;;)\n    a++;\n  for (int k;;)\n  {\n  }\n}\nvoid g() {}";

    #[test]
    fn a_scope_ends_at_the_brace_that_closes_its_block_or_its_loop() {
        let ends = [2, 3, 4, 6, 8, 10].map(|line| Blocks::of(TEXT).end_of_scope(line));
        assert_eq!(ends, [13, 5, 5, 7, 9, 12].map(Some));
    }

    #[test]
    fn only_the_end_of_a_function_parts_two_lines() {
        assert!(!Blocks::of(TEXT).closes_all_between(1, 13) && Blocks::of(TEXT).closes_all_between(12, 14));
    }
}
