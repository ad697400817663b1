//! Reads the directives in a test file's comments.

use std::path::PathBuf;

use super::Found;
use crate::diagnostic::{ensure, error};
use crate::{Diagnostic, Location, Result, files, limits, spirv, text};

const KEYWORDS: [&str; 6] = ["RUN", "CHECK", "LINES", "STDERR", "EXIT", "REQUIRES"];

#[derive(Default)]
pub struct Test {
    pub name: String,
    pub path: PathBuf,
    /// The flags of each run.
    pub runs: Vec<Vec<String>>,
    pub checks: Vec<String>,
    pub lines: Option<usize>,
    pub stderr: Vec<String>,
    pub exit: Option<i32>,
    pub requires: Vec<String>,
    /// If the file is not UTF-8.
    pub warning: Option<Diagnostic>,
    pub(super) bytes: Vec<u8>,
}

pub(super) struct Directive<'a> {
    /// The code before the comment.
    pub code: &'a str,
    pub keyword: &'a str,
    pub text: &'a str,
}

impl Test {
    /// A file that asserts nothing is an error, unless it is about to be blessed.
    pub fn read(Found { name, path }: Found, will_bless: bool) -> Result<Self> {
        let bytes = files::read(&path, limits::SOURCE_BYTES, "shader source")?;
        let text = text::decode(&bytes);
        let mut test = Self { name, warning: text.warning(path.display()), path, bytes, ..Self::default() };
        for (line, number) in text.content.lines().zip(1..) {
            if let Some(directive) = test.directive(line) {
                test.add(&directive).map_err(|error| {
                    error.at(Some(Location { file: test.path.display().to_string(), line: number }))
                })?;
            }
        }
        let expects =
            test.runs.iter().flatten().any(|flag| flag == "--expect" || flag.starts_with("--expect="));
        if !(will_bless || expects || test.checks_output() || !test.stderr.is_empty() || test.exit.is_some())
        {
            if let Some(error) = text.binary_error().filter(|_| !spirv::has_magic(&test.bytes)) {
                return Err(error.within(&test.name));
            }
            return Err(error!(Usage, "{} checks nothing", test.name).help(
                "add a CHECK, LINES, STDERR or EXIT line, or --expect; --bless writes the CHECK lines",
            ));
        }
        if test.runs.is_empty() {
            test.runs.push(Vec::new());
        }
        Ok(test)
    }

    pub(super) fn checks_output(&self) -> bool {
        self.lines.is_some() || !self.checks.is_empty()
    }

    pub(super) fn comment_mark(&self) -> &'static str {
        if self.path.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("spvasm")) {
            ";"
        } else {
            "//"
        }
    }

    pub(super) fn directive<'a>(&self, line: &'a str) -> Option<Directive<'a>> {
        let mark = self.comment_mark();
        let is_outside_strings = |at: &usize| {
            line[..*at].replace("\\\\", "").replace("\\\"", "").matches('"').count().is_multiple_of(2)
        };
        let start = line.match_indices(mark).map(|(at, _)| at).find(is_outside_strings)?;
        let (keyword, text) =
            line[start..].trim_start_matches(|c| mark.contains(c)).trim_start().split_once(':')?;
        KEYWORDS.contains(&keyword).then(|| Directive {
            code: &line[..start],
            keyword,
            text: text.strip_prefix(' ').unwrap_or(text),
        })
    }

    fn add(&mut self, &Directive { keyword, text, .. }: &Directive) -> Result<()> {
        let not_a_number = |_| error!(Usage, "{keyword} takes a whole number, not `{}`", text.trim());
        match keyword {
            "RUN" => {
                // A shell would take a word that starts with # for a comment, but here it names a constant.
                let flags = shlex::split(&text.replace('#', "\0"))
                    .ok_or_else(|| error!(Usage, "RUN has a quote that is never closed"))?;
                self.runs.push(flags.iter().map(|flag| flag.replace('\0', "#")).collect());
            }
            "CHECK" => self.checks.push(text.to_owned()),
            "LINES" => ensure!(
                self.lines.replace(text.trim().parse().map_err(not_a_number)?).is_none(),
                Usage,
                "LINES is given twice"
            ),
            "EXIT" => ensure!(
                self.exit.replace(text.trim().parse().map_err(not_a_number)?).is_none(),
                Usage,
                "EXIT is given twice"
            ),
            "STDERR" => {
                ensure!(!text.trim().is_empty(), Usage, "STDERR needs some text to look for");
                self.stderr.push(text.trim_end().to_owned());
            }
            _ => self
                .requires
                .extend(text.split([' ', '\t', ',']).filter(|word| !word.is_empty()).map(str::to_owned)),
        }
        Ok(())
    }
}
