//! The findings that a user has allowed: by a comment in the shader, or by a rule from outside it.

use std::collections::BTreeMap;
use std::str::FromStr;

use rustc_hash::FxHashMap;

use super::Checks;
use super::catalog::Spot;
use crate::comments::{comments_of, outer_comments_of, without_comments};
use crate::diagnostic::{ensure, error};
use crate::line_directives::LineMap;
use crate::passes::module_names::{ModuleNames, matches_file};
use crate::{Error, Location, Result};

const MARKER: &str = "vkprintf:";
const RULE_FORM: &str = "write CHECK:SHADER, CHECK:SHADER:LINE or CHECK:SHADER:%ID, as each finding shows";
const COMMENT_FORM: &str = "write it as `// vkprintf: allow(nan, race)`";

/// Lets findings pass in code that cannot be edited. [`str::parse`] takes `CHECK:SHADER[:PLACE]`, where the place
/// is a line or `%ID`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Allow {
    checks: Checks,
    shader: String,
    place: Option<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Place {
    Line(u32),
    Id(u32),
}

impl Place {
    /// What follows a colon in a shader's own name has a letter in its first word.
    fn is_meant_by(text: &str) -> bool {
        let first_word = text.split_whitespace().next().unwrap_or_default();
        first_word.starts_with('%') || !first_word.contains(|one: char| one.is_alphabetic() || one == '*')
    }

    fn read(text: &str) -> Option<Self> {
        match text.strip_prefix('%') {
            Some(id) => id.parse().ok().map(Self::Id),
            None => text.parse().ok().filter(|&line| line != 0).map(Self::Line),
        }
    }
}

impl FromStr for Allow {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let malformed = |what: &str| error!(Usage, "`{text}` {what}").help(RULE_FORM);
        let (checks, rest) = text.split_once(':').ok_or_else(|| malformed("names no shader"))?;
        let (shader, place) = match rest.rsplit_once(':').filter(|(_, last)| Place::is_meant_by(last)) {
            Some((shader, place)) => {
                let unreadable = || malformed("does not end in one line or one `%ID`");
                (shader.trim(), Some(Place::read(place.trim()).ok_or_else(unreadable)?))
            }
            None => (rest.trim(), None),
        };
        if shader.is_empty() {
            return Err(malformed("names no shader"));
        }
        Ok(Self { checks: checks.parse()?, shader: shader.to_owned(), place })
    }
}

impl Allow {
    /// Those that it allows at a spot of a module.
    pub(crate) fn checks_at(&self, names: &ModuleNames, spot: &Spot) -> Checks {
        let is_at_its_place = match (self.place, &spot.location) {
            (None, _) => true,
            (Some(Place::Id(id)), _) => id == spot.id,
            // Where the rule names one file of several, the line is of that file.
            (Some(Place::Line(line)), Some(at)) => {
                at.line == line && (matches_file(&self.shader, &at.file) || !names.match_a_file(&self.shader))
            }
            (Some(Place::Line(_)), None) => false,
        };
        if is_at_its_place && names.match_pattern(&self.shader) { self.checks } else { Checks::default() }
    }
}

/// The checks that comments allow, by file and line.
#[derive(Default)]
pub struct AllowComments(FxHashMap<Location, Checks>);

impl AllowComments {
    /// `sources` has each file's text by its name.
    pub fn read(sources: &BTreeMap<String, String>) -> Result<Self> {
        let mut comments = Self::default();
        for (file, text) in sources.iter().filter(|(_, text)| text.to_ascii_lowercase().contains(MARKER)) {
            // What comments that stand alone allow in the next line of code.
            let mut from_above = Checks::default();
            let views = [without_comments(text), comments_of(text), outer_comments_of(text)];
            let [code, all, outer] = views.each_ref().map(|view| view.split('\n'));
            let line_map = LineMap::of(file, text);
            for ((code, (all, outer)), row) in code.zip(all.zip(outer)).zip(1..) {
                let has_code = !code.trim().is_empty();
                let at_its_row = |error: Error| error.at_row(Location { file: file.clone(), line: row });
                from_above =
                    from_above.union(checks_in(if has_code { all } else { outer }).map_err(at_its_row)?);
                if has_code && !from_above.is_empty() {
                    comments.add(line_map.place_of(row), std::mem::take(&mut from_above));
                }
            }
        }
        Ok(comments)
    }

    fn add(&mut self, place: Option<Location>, checks: Checks) {
        if let Some(place) = place {
            let allowed = self.0.entry(place).or_default();
            *allowed = allowed.union(checks);
        }
    }

    pub fn at(&self, location: &Location) -> Checks {
        self.0.get(location).copied().unwrap_or_default()
    }
}

fn checks_in(comment: &str) -> Result<Checks> {
    let mut checks = Checks::default();
    for after_marker in comment.to_ascii_lowercase().split(MARKER).skip(1) {
        let Some(arguments) = after_marker.trim_start().strip_prefix("allow") else { continue };
        let list = arguments.trim_start().strip_prefix('(').and_then(|open| open.split_once(')'));
        let names = list.map_or("", |(names, _)| names.trim());
        ensure!(!names.is_empty(), Usage, "this `allow` names no check; {COMMENT_FORM}");
        checks = checks.union(names.parse()?);
    }
    Ok(checks)
}

/// The rule that allows one finding. `shader` replaces its file's name, where several modules share that.
#[cfg(feature = "cli")]
pub fn rule_for(check: super::Check, spot: &Spot, shader: Option<&str>) -> String {
    let line = spot.location.as_ref().filter(|at| at.line != 0);
    let shader = shader.or(line.map(|at| at.file.as_str())).unwrap_or(&spot.module);
    match line {
        Some(at) => format!("{check}:{shader}:{}", at.line),
        None => format!("{check}:{shader}:%{}", spot.id),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allowed_lines(text: &str) -> Result<Vec<(u32, String)>> {
        let comments = AllowComments::read(&BTreeMap::from([("a".to_owned(), text.to_owned())]))?;
        let mut lines =
            Vec::from_iter(comments.0.iter().map(|(at, checks)| (at.line, format!("{checks:?}"))));
        lines.sort();
        Ok(lines)
    }

    #[test]
    fn a_comment_is_for_its_own_line_or_else_for_the_next_line_of_code() {
        let text = "a; // vkprintf: allow(nan)\nb;\n  //VKPRINTF:Allow ( Race,uninit ) why\n// more\n\nc;\nd;\n\
                    /* vkprintf: allow(bounds) */ e;\nf(\"// vkprintf: allow(x)\"); // vkprintf: a tool";
        let expected = [(1, "{Nan}"), (6, "{Uninit, Race}"), (8, "{Bounds}")];
        assert_eq!(allowed_lines(text).unwrap(), expected.map(|(line, checks)| (line, checks.to_owned())));
    }

    #[test]
    fn a_block_comment_may_span_lines() {
        let text =
            "/* vkprintf: allow(nan)\n   since it is meant */\na;\n/*\n * vkprintf: allow(race)\n */\nb;";
        assert_eq!(allowed_lines(text).unwrap(), [(3, "{Nan}".to_owned()), (7, "{Race}".to_owned())]);
    }

    #[test]
    fn code_that_is_commented_out_takes_its_allow_with_it() {
        let text = "// a; // vkprintf: allow(nan)\nb;\n/* old:\n// vkprintf: allow(race)\nc; // vkprintf: allow(nan)\n*/\nd;\n\
                    e; // meant // vkprintf: allow(bounds)\n/// vkprintf: allow(uninit)\nf;";
        assert_eq!(allowed_lines(text).unwrap(), [(8, "{Bounds}".to_owned()), (10, "{Uninit}".to_owned())]);
    }

    #[test]
    fn a_url_or_a_path_in_a_comment_opens_no_other() {
        let text =
            "// https://example.org/a vkprintf: allow(nan)\na;\n/* in b/*.comp vkprintf: allow(race) */\nb;";
        assert_eq!(allowed_lines(text).unwrap(), [(2, "{Nan}".to_owned()), (4, "{Race}".to_owned())]);
    }

    #[test]
    fn a_comment_that_names_no_known_check_is_an_error_at_its_line() {
        for comment in ["allow(nans)", "allow()", "allow nan", "allow(nan", "allowed(nan)"] {
            let error = allowed_lines(&format!("a;\nb; // vkprintf: {comment}")).unwrap_err();
            assert_eq!(error.diagnostic().location.as_ref().map(|at| at.line), Some(2), "{comment}");
        }
    }

    #[test]
    fn a_rule_ends_in_a_place_only_if_that_is_a_number() {
        let parts = |text: &str| text.parse::<Allow>().map(|rule| (rule.shader, rule.place)).ok();
        assert_eq!(parts("nan:a.comp:12"), Some(("a.comp".into(), Some(Place::Line(12)))));
        assert_eq!(parts("NaN,race: c702d5 :%7"), Some(("c702d5".into(), Some(Place::Id(7)))));
        assert_eq!(parts("nan:C:\\a.hlsl"), Some(("C:\\a.hlsl".into(), None)));
        assert_eq!(parts("nan:123456"), Some(("123456".into(), None)));
        assert_eq!(["nan", "nan:", "nan::3", "nan:a:%", "nans:a"].map(parts), [const { None }; 5]);
        assert_eq!(parts("nan:12:30/a.comp:5"), Some(("12:30/a.comp".into(), Some(Place::Line(5)))));
        assert_eq!(parts("nan:x:1.comp"), Some(("x:1.comp".into(), None)));
        for place in ["5,6", "4-6", "", "0", "5 // why"] {
            assert_eq!(parts(&format!("nan:a.comp:{place}")), None, "{place}");
        }
    }
}
