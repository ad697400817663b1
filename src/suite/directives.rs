//! Finds the directives in a test file's comments, and the comments that only look like one.

use std::path::Path;

const KEYWORDS: [&str; 9] =
    ["RUN", "CHECK", "LINES", "STDERR", "EXIT", "FINDING", "REQUIRES", "CASE", "SHADER"];
/// Directives of other test runners, which resemble none of ours.
const FOREIGN_KEYWORDS: [&str; 7] = ["XFAIL", "UNSUPPORTED", "STDOUT", "OUTPUT", "EXPECT", "ARGS", "FLAGS"];

/// How a kind of file writes its comments.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Syntax {
    Shader,
    Assembly,
    /// A `.test` file, which holds no code.
    Script,
}

pub struct Directive<'a> {
    /// From 1. A continued `RUN` ends on a later line than it starts on.
    pub line: usize,
    pub last_line: usize,
    /// The code before the comment.
    pub code: &'a str,
    pub keyword: &'a str,
    pub text: String,
}

#[derive(Default)]
pub struct Scan<'a> {
    pub directives: Vec<Directive<'a>>,
    /// Each with its line.
    pub near_misses: Vec<(usize, NearMiss)>,
}

/// A comment that seems meant as a directive, and is none.
pub struct NearMiss {
    /// How a directive is written.
    pub advice: String,
    /// False if it may be prose, as `Check: the bounds` is.
    pub is_certain: bool,
}

impl Syntax {
    pub fn of(path: &Path) -> Self {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("spvasm") => Self::Assembly,
            Some("test") => Self::Script,
            _ => Self::Shader,
        }
    }

    pub fn mark(self) -> &'static str {
        match self {
            Self::Shader => "//",
            Self::Assembly => ";",
            Self::Script => "#",
        }
    }

    pub fn scan(self, text: &str) -> Scan<'_> {
        let mut scan = Scan::default();
        let mut lines = (1..).zip(text.lines()).peekable();
        while let Some((number, line)) = lines.next() {
            let Some(mut directive) = self.directive(number, line) else {
                let follows_a_run = scan
                    .directives
                    .last()
                    .is_some_and(|last| last.keyword == "RUN" && last.last_line + 1 == number);
                let miss = self.near_miss(line).or_else(|| self.stray_flags(line).filter(|_| follows_a_run));
                scan.near_misses.extend(miss.map(|miss| (number, miss)));
                continue;
            };
            while directive.keyword == "RUN"
                && let Some(start) = without_continuation(&directive.text)
                && let Some(rest) = lines.peek().and_then(|(_, next)| self.continuation(next))
            {
                directive.text = format!("{start} {rest}");
                directive.last_line += 1;
                lines.next();
            }
            scan.directives.push(directive);
        }
        scan
    }

    /// The code before a line's comment, and the comment without its mark.
    fn comment(self, line: &str) -> Option<(&str, &str)> {
        let mark = self.mark();
        let is_outside_strings = |at: &usize| {
            line[..*at].replace("\\\\", "").replace("\\\"", "").matches('"').count().is_multiple_of(2)
        };
        let start = match self {
            Self::Script => line.len() - line.trim_start().len(),
            _ => line.match_indices(mark).map(|(at, _)| at).find(is_outside_strings)?,
        };
        Some((&line[..start], line[start..].trim_start_matches(|c| mark.contains(c)).trim_start()))
    }

    fn directive(self, number: usize, line: &str) -> Option<Directive<'_>> {
        let (code, comment) = self.comment(line)?;
        let (keyword, text) = comment.split_once(':').filter(|(keyword, _)| self.has(keyword))?;
        let text = text.strip_prefix(' ').unwrap_or(text).to_owned();
        Some(Directive { line: number, last_line: number, code, keyword, text })
    }

    fn has(self, keyword: &str) -> bool {
        match keyword {
            "SHADER" => self == Self::Script,
            "FINDING" => self != Self::Script,
            _ => KEYWORDS.contains(&keyword),
        }
    }

    /// The flags on the line after a backslash. It may repeat `RUN:`, as in LLVM's tests.
    fn continuation(self, line: &str) -> Option<String> {
        match self.directive(0, line) {
            Some(directive) => (directive.keyword == "RUN").then_some(directive.text),
            None => self.comment(line).map(|(_, comment)| comment.to_owned()),
        }
    }

    fn stray_flags(self, line: &str) -> Option<NearMiss> {
        let flag = self.comment(line)?.1.strip_prefix('-')?;
        let is_a_flag = flag.strip_prefix('-').unwrap_or(flag).starts_with(char::is_alphabetic);
        let advice = "end the RUN line above with `\\` to go on with it".to_owned();
        is_a_flag.then_some(NearMiss { advice, is_certain: flag.starts_with('-') })
    }

    /// For a line that is no directive.
    fn near_miss(self, line: &str) -> Option<NearMiss> {
        // Another language's comment mark, or a block comment, is a near miss too.
        let unmarked = line.trim_start().strip_prefix(['/', '*', '#', ';']);
        let comment = self.comment(line).map(|(_, comment)| comment).or(unmarked)?;
        let comment = comment.trim_start_matches(['/', '*', '#', ';', '!', ' ', '\t']);
        let end = comment.find(|c: char| !(c.is_alphanumeric() || "-_".contains(c))).unwrap_or(comment.len());
        let (word, rest) = (&comment[..end], comment[end..].trim_start());
        let (capitals, has_colon) = (word.to_ascii_uppercase(), rest.starts_with(':'));
        let is_in_capitals = word == capitals;
        let resembles = |keyword: &&str| {
            let is_varied = capitals.split(['-', '_']).next() == Some(keyword);
            let is_misspelt = strsim::damerau_levenshtein(&capitals, keyword) <= 1;
            match (is_in_capitals, has_colon) {
                (true, true) => is_varied || is_misspelt,
                (true, false) | (false, true) => is_varied,
                (false, false) => false,
            }
        };
        if has_colon && FOREIGN_KEYWORDS.contains(&word) {
            return Some(NearMiss {
                advice: format!("the directives are {}", KEYWORDS.join(", ")),
                is_certain: false,
            });
        }
        let keyword = KEYWORDS.into_iter().filter(|keyword| self.has(keyword)).find(resembles)?;
        let order = if keyword == "CHECK" { "; each one matches the next line of output" } else { "" };
        let advice = format!("write `{} {keyword}: ...`{order}", self.mark());
        // A word that only resembles a keyword may be prose, as `EDIT:` and `EXIT_CODE:` are.
        let has_keyword = is_in_capitals && word.split('-').next() == Some(keyword);
        Some(NearMiss { advice, is_certain: has_keyword && (has_colon || rest.starts_with("--")) })
    }
}

/// The text before a last backslash, unless that is itself escaped.
pub fn without_continuation(text: &str) -> Option<&str> {
    let text = text.trim_end();
    let backslashes = text.len() - text.trim_end_matches('\\').len();
    (backslashes % 2 == 1).then(|| &text[..text.len() - 1])
}

#[cfg(test)]
mod tests {
    use super::Syntax;

    #[test]
    fn what_seems_meant_as_a_directive_is_a_near_miss_and_prose_is_not() {
        let misses = |line: &str| Syntax::Shader.scan(line).near_misses.len();
        for line in [
            "// RUN --groups 2",
            "// CHECK-NEXT: b",
            "x = 1; // CHECK_NOT: b",
            "// CHECK : b",
            "// check: b",
            "// CHEKC: b",
            "// REQUIRE: slangc",
            "/* EXIT: 3 */",
            " * LINES: 2",
            "# RUN: --raw",
            "// XFAIL: *",
            "// STDOUT: b",
            "// RUN: -D A\n//   --expect v=2",
        ] {
            assert_eq!(misses(line), 1, "{line}");
        }
        for line in
            ["// Run this twice.", "// NOTE: slow", "// SHADER: blur", "case 1: break;", "// RUN: -D A"]
        {
            assert_eq!(misses(line), 0, "{line}");
        }
    }

    #[test]
    fn a_run_goes_on_after_a_backslash_but_not_into_another_directive() {
        let scan = Syntax::Script.scan("# RUN: a \\ \n#  b \\\n# RUN: #7\n# RUN: d \\\n# CHECK: e \\\n# f");
        let found: Vec<_> = scan.directives.iter().map(|one| (one.line, one.last_line, &*one.text)).collect();
        assert_eq!(found, [(1, 3, "a  b  #7"), (4, 4, "d \\"), (5, 5, "e \\")]);
    }
}
