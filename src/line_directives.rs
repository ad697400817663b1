//! The file and the number that a compiler gives each line of a source, which `#line` may change.

/// A line of text, at the place that the compiler knows it by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NumberedLine<'a> {
    pub file: &'a str,
    pub number: u32,
    pub text: &'a str,
}

/// One for each of `lines`, which are those of `own_file`.
pub fn number_lines<'a>(
    own_file: &'a str,
    lines: impl IntoIterator<Item = &'a str>,
) -> impl Iterator<Item = NumberedLine<'a>> {
    let (mut file, mut next) = (own_file, 1_u32);
    lines.into_iter().map(move |text| {
        let line = NumberedLine { file, number: next, text };
        let (number, named) = directive(text, own_file).unwrap_or((next.saturating_add(1), None));
        (next, file) = (number, named.unwrap_or(file));
        line
    })
}

/// The number of the next line, and its file if one is given. glslang takes any number for `own_file`.
fn directive<'a>(text: &'a str, own_file: &'a str) -> Option<(u32, Option<&'a str>)> {
    let arguments = text.trim_start().strip_prefix('#')?.trim_start().strip_prefix("line")?.trim_start();
    let (digits, rest) = arguments.split_at(arguments.bytes().take_while(u8::is_ascii_digit).count());
    let quoted = rest.trim_start().strip_prefix('"').and_then(|open| open.split_once('"'));
    let numbered = rest.trim_start().starts_with(|first: char| first.is_ascii_digit()).then_some(own_file);
    Some((digits.parse().ok()?, quoted.map(|(name, _)| name).or(numbered)))
}

#[cfg(test)]
mod tests {
    use super::number_lines;

    #[test]
    fn a_directive_places_the_lines_that_follow_it() {
        let text = "a\n#line 10\nb\n # line 3 \"x y.h\" // why\nc\n#line 7 0\nd\n// #line 1\n#linear\ne";
        let places = number_lines("main", text.lines()).filter(|line| !line.text.contains('#'));
        assert_eq!(
            Vec::from_iter(places.map(|line| (line.file, line.number))),
            [("main", 1), ("main", 10), ("x y.h", 3), ("main", 7), ("main", 10)]
        );
    }
}
