//! What the commas and points in a table's numbers mean.

use crate::data::number::parse_number;
use crate::format::Number;

/// Between the whole part and the fraction. The other one may then group thousands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DecimalMark {
    Point,
    Comma,
}

/// No-break spaces only ever group thousands.
const NO_BREAK_SPACES: [char; 2] = ['\u{a0}', '\u{202f}'];

impl DecimalMark {
    /// The only one under which a cell is a number. `1,5` has one, and `1,500` and `15` have none.
    pub fn shown_by(cell: &str) -> Option<Self> {
        if !cell.contains([',', '.']) {
            return None;
        }
        match (Self::Point.parse(cell), Self::Comma.parse(cell)) {
            (Some(_), None) => Some(Self::Point),
            (None, Some(_)) => Some(Self::Comma),
            _ => None,
        }
    }

    pub fn parse(self, cell: &str) -> Option<Number> {
        let (mark, grouping) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let (whole, fraction) = cell.split_once(mark).unwrap_or((cell, ""));
        let groups = whole.trim_start_matches(['-', '+', '\u{2212}']).split(grouping);
        if fraction.contains(grouping) || (whole.contains(grouping) && !are_thousands(groups)) {
            return None;
        }
        let kept = cell.chars().filter(|one| *one != grouping && !NO_BREAK_SPACES.contains(one));
        parse_number(&String::from_iter(kept.map(|one| if one == mark { '.' } else { one })))
    }
}

/// Under either mark.
pub fn is_number(cell: &str) -> bool {
    [DecimalMark::Point, DecimalMark::Comma].iter().any(|mark| mark.parse(cell).is_some())
}

/// Whether they are the groups of a whole number such as 12,345,678.
pub fn are_thousands<'a>(mut groups: impl Iterator<Item = &'a str>) -> bool {
    let first = groups.next().filter(|first| first.len() <= 3 && !first.starts_with('0'));
    first.is_some_and(is_digits) && groups.all(|group| group.len() == 3 && is_digits(group))
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
