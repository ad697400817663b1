//! The place that a compiler gives each row of a source, which `#line` may change. Rows count from 1.

use crate::Location;
use crate::comments::without_comments;

/// Before it, desktop GLSL gives the number of a `#line` to the directive itself.
const FIRST_VERSION_LIKE_C: u32 = 330;

/// In the order of their rows. The first starts at row 1.
pub struct LineMap(Vec<Run>);

/// Rows that are numbered one after another.
struct Run {
    first_row: u32,
    /// None past a directive that an `#if` may have left out.
    start: Option<Location>,
}

impl LineMap {
    pub fn of(own_file: &str, text: &str) -> Self {
        let mut runs =
            vec![Run { first_row: 1, start: Some(Location { file: own_file.to_owned(), line: 1 }) }];
        let code = without_comments(text);
        let (mut file, mut offset, mut open_ifs) = (own_file, 0, 0_u32);
        for (row, first_row) in code.split('\n').zip(2..) {
            match directive(row) {
                Some(("if" | "ifdef" | "ifndef", _)) => open_ifs += 1,
                Some(("endif", _)) => open_ifs = open_ifs.saturating_sub(1),
                Some(("line", _)) if open_ifs > 0 => runs.push(Run { first_row, start: None }),
                Some(("version", arguments)) => {
                    let is_old =
                        |(version, profile): (u32, &str)| version < FIRST_VERSION_LIKE_C && profile != "es";
                    offset = u32::from(number_and_rest(arguments).is_some_and(is_old));
                }
                Some(("line", arguments)) => {
                    let given = number_and_rest(arguments);
                    file = given.and_then(|(_, rest)| named_file(rest, own_file)).unwrap_or(file);
                    let at = |(line, _): (u32, &str)| Location {
                        file: file.to_owned(),
                        line: line.saturating_add(offset),
                    };
                    runs.push(Run { first_row, start: given.map(at) });
                }
                _ => {}
            }
        }
        Self(runs)
    }

    /// None if only the compiler could tell.
    pub fn place_of(&self, row: u32) -> Option<Location> {
        let run = self.0[..self.0.partition_point(|run| run.first_row <= row)].last()?;
        let start = run.start.as_ref()?;
        Some(Location { file: start.file.clone(), line: start.line.checked_add(row - run.first_row)? })
    }

    /// The last may lie past the end of the text.
    pub fn rows_at(&self, place: &Location) -> impl Iterator<Item = u32> {
        let ends = self.0.iter().skip(1).map(|next| next.first_row).chain([u32::MAX]);
        self.0.iter().zip(ends).filter_map(|(run, end)| {
            let start = run.start.as_ref().filter(|start| start.file == place.file)?;
            run.first_row.checked_add(place.line.checked_sub(start.line)?).filter(|&row| row < end)
        })
    }

    /// Whether every row has a place.
    pub fn is_whole(&self) -> bool {
        self.0.iter().all(|run| run.start.is_some())
    }
}

/// Its name and its arguments.
fn directive(row: &str) -> Option<(&str, &str)> {
    let rest = row.trim_start().strip_prefix('#')?.trim_start();
    Some(rest.split_at(rest.bytes().take_while(u8::is_ascii_alphabetic).count()))
}

fn number_and_rest(arguments: &str) -> Option<(u32, &str)> {
    let arguments = arguments.trim();
    let (digits, rest) = arguments.split_at(arguments.bytes().take_while(u8::is_ascii_digit).count());
    Some((digits.parse().ok()?, rest.trim_start()))
}

/// glslang takes any number for the source's own file.
fn named_file<'a>(argument: &'a str, own_file: &'a str) -> Option<&'a str> {
    match argument.strip_prefix('"') {
        Some(open) => open.split_once('"').map(|(name, _)| name),
        None => number_and_rest(argument).map(|_| own_file),
    }
}

#[cfg(test)]
mod tests {
    use super::LineMap;

    /// Of the rows that are `x`.
    fn places(text: &str) -> Vec<String> {
        let map = LineMap::of("main", text);
        let rows = text.lines().zip(1..).filter(|(row, _)| *row == "x").map(|(_, row)| row);
        let spell = |row: u32| {
            let Some(place) = map.place_of(row) else { return "?".to_owned() };
            assert!(map.rows_at(&place).any(|found| found == row), "{place}");
            place.to_string()
        };
        rows.map(spell).collect()
    }

    #[test]
    fn a_directive_places_the_rows_that_follow_it() {
        let text = "x\n#line 10\nx\n # line 3 \"a b.h\" // why\nx\n#line 7 0\nx\n/*\n#line 1\n*/\n#linear\nx";
        assert_eq!(places(text), ["main:1", "main:10", "a b.h:3", "main:7", "main:12"]);
    }

    #[test]
    fn one_that_may_be_left_out_places_nothing() {
        let text = "#if A\n#endif\nx\n#ifdef B\n#line 20\n#if C\n#endif\nx\n#else\nx\n#endif\nx\n#line 5\nx\n#line N\nx";
        assert_eq!(places(text), ["main:3", "?", "?", "?", "main:5", "?"]);
    }

    #[test]
    fn old_glsl_numbers_the_directive_itself() {
        assert_eq!(places("#version 150\n#line 10\nx"), ["main:11"]);
        assert_eq!(places("#version 310 es\n#line 10\nx"), ["main:10"]);
    }
}
