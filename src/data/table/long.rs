//! Reads a long table of plain numbers in one pass, in the way that its first lines are written.
//!
//! It gives up at any line that could make the whole read otherwise than its start, or need a message.

use std::collections::BTreeMap;

use super::marks::Doubt;
use super::rows::BLANKS;
use super::{Dialect, is_comment, read_with_dialect};
use crate::data::grid::{Grid, Origin};
use crate::data::number::parse_number;
use crate::data::numbers::Gatherer;
use crate::format::Number;
use crate::text::{self, Text};

/// So many are read with every care. A file that is not much longer is read whole in that way.
const HEAD_BYTES: usize = 128 << 10;
const LEAST_HEAD_LINES: usize = 4;

/// With the text of its start.
pub fn read(bytes: &[u8], is_tsv: bool) -> Option<(Grid, Text)> {
    let head = text::decode(head_of(bytes)?);
    let (start, dialect) = read_with_dialect(&head.content, is_tsv).ok()?;
    let dialect = dialect.filter(|_| start.doubts.is_empty())?;
    let skipped: usize =
        bytes.split_inclusive(|&byte| byte == b'\n').take(dialect.first_line - 1).map(<[u8]>::len).sum();
    // A bare carriage return ends a line too.
    if memchr::memchr_iter(b'\r', bytes).any(|at| bytes.get(at + 1) != Some(&b'\n')) {
        return None;
    }
    let body = str::from_utf8(&bytes[skipped..]).ok()?.trim_start_matches('\u{feff}');

    let numbers = Gatherer::new(start.numbers.len() * (bytes.len() / head.content.len() + 1));
    let mut reader = Reader { doubt: dialect.doubt, dialect: &dialect, numbers, spelled: String::new() };
    let (mut rows, mut last_length, mut row_lengths) = (0, 0, BTreeMap::new());
    for (line, text) in (dialect.first_line..).zip(body.lines()) {
        // A row of empty cells draws a warning.
        let is_blank = text.trim_ascii().is_empty() && (dialect.delimiter != b'\t' || !text.contains('\t'));
        if is_blank || (text.trim_ascii_start().starts_with('#') && is_comment(text)) {
            continue;
        }
        let length = reader.row(text)?;
        if length != std::mem::replace(&mut last_length, length) {
            row_lengths.entry(length).or_insert(line);
        }
        rows += 1;
    }
    // A lone row may be a header, which only the rows below it can show.
    if rows > 1 && start.row_lengths.contains_key(&start.numbers.len()) {
        return None;
    }
    let origin = if reader.doubt.is_some() { start.origin } else { Origin::Table };
    let numbers = reader.numbers.finish();
    let shape = super::shape_of(rows, &row_lengths, numbers.len());
    Some((Grid { numbers, shape, origin, row_lengths, ..start }, head))
}

/// Several whole lines, however wide; or the first cells of a file that is one line.
fn head_of(bytes: &[u8]) -> Option<&[u8]> {
    let start = bytes.get(..2 * HEAD_BYTES).map(|_| &bytes[..HEAD_BYTES])?;
    if memchr::memchr(b'\n', bytes.trim_ascii_end()).is_none() {
        let ends_a_cell = |pair: &[u8]| pair[0].is_ascii_digit() && b",;|\t ".contains(&pair[1]);
        return Some(&start[..=start.windows(2).rposition(ends_a_cell)?]);
    }
    let end = memchr::memchr_iter(b'\n', bytes).skip(LEAST_HEAD_LINES).find(|&end| end >= HEAD_BYTES)?;
    Some(&bytes[..end])
}

struct Reader<'a> {
    dialect: &'a Dialect,
    /// Until a row settles it.
    doubt: Option<Doubt>,
    numbers: Gatherer,
    /// A cell with a point for its decimal comma.
    spelled: String,
}

impl Reader<'_> {
    /// Gives how many numbers it has.
    fn row(&mut self, mut text: &str) -> Option<usize> {
        let delimiter = self.dialect.delimiter;
        if self.dialect.ends_in_a_delimiter {
            text = text.trim_ascii_end().strip_suffix(char::from(delimiter))?;
        }
        if delimiter == BLANKS {
            return self.cells(text.split_ascii_whitespace());
        }
        let mut start = 0;
        let cells = text.as_bytes().split(move |&byte| byte == delimiter).map(move |cell| {
            let range = start..start + cell.len();
            start = range.end + 1;
            text[range].trim_ascii()
        });
        self.cells(cells)
    }

    fn cells<'a>(&mut self, cells: impl Iterator<Item = &'a str> + Clone) -> Option<usize> {
        let cells =
            cells.map(|cell| cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell));
        if let Some(doubt) = self.doubt {
            let cells = smallvec::SmallVec::<[&str; 4]>::from_iter(cells.clone());
            if !doubt.holds_of(&cells) {
                self.doubt = None;
            } else if doubt.is_deepened_by(&cells) {
                return None;
            }
        }
        let (mut width, mut kept) = (0, 0);
        for cell in cells {
            let number = self.number(cell)?;
            if self.dialect.is_left_out.get(width) != Some(&true) {
                self.numbers.push(number).ok()?;
                kept += 1;
            }
            width += 1;
        }
        self.dialect.width.is_none_or(|own| own == width).then_some(kept)
    }

    fn number(&mut self, cell: &str) -> Option<Number> {
        if !self.dialect.has_decimal_commas {
            return parse_number(cell);
        }
        self.spelled.clear();
        self.spelled.extend(cell.chars().map(|character| if character == ',' { '.' } else { character }));
        parse_number(&self.spelled).filter(|_| !cell.contains('.'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROWS: usize = 40_000;

    fn table(heading: &str, row: impl Fn(usize) -> String) -> String {
        heading.to_owned() + &String::from_iter((0..ROWS).map(row))
    }

    /// Whether it was read in one pass. If so, that has given what the careful reading does.
    fn is_read_alike(text: &str) -> bool {
        assert!(text.len() > 2 * HEAD_BYTES);
        let Some((quick, _)) = read(text.as_bytes(), false) else { return false };
        let careful = super::super::read(&text::decode(text.as_bytes()).content, false).unwrap();
        let values =
            |grid: &Grid| Vec::from_iter(grid.numbers.iter().map(|number| number.to_f64().to_bits()));
        let rest = |grid: &Grid| {
            format!("{:?}", (&grid.shape, grid.origin, &grid.headers, &grid.row_lengths, &grid.doubts))
        };
        assert!(values(&quick) == values(&careful));
        assert_eq!(rest(&quick), rest(&careful));
        true
    }

    #[test]
    fn the_usual_ways_to_save_numbers_are_read_in_one_pass() {
        for text in [
            table("", |n| format!("{n}.25e-3\n")),
            table("", |n| format!("{n}.5,")) + "1",
            table("\u{feff}", |n| format!("{n}, -{n}.5, nan\r\n")),
            table("A title\n\nx,y,z\n", |n| format!("{n},1,-0\n\n")) + "# the end",
            table(",a,b\n", |n| format!("{n},0.5,{}\n", u64::MAX - n as u64)),
            table("a;b\n", |n| format!("{n},5;-1,25\n")),
            table("\"\",\"a\",\"b\"\n", |n| format!("\"{n}\",\"{n}.5\",2\n")),
            table("", |n| format!("\"{n},5\";\"-1,25\"\n")),
            table("# x y\n", |n| format!("  {n}.5   7\n")),
            table("", |n| format!("{n}\t{n}\n")),
            table("", |n| format!("{n},{n},2,\n")),
            table("", |n| format!("{n},{}\n", n + 1)),
            table("", |n| format!("{n},{}\n", n + 1)) + "1,-2\n3,04",
            table("", |n| format!("1.5,{}\n", ["1", "1,2,3"][n % 2])),
        ] {
            assert!(is_read_alike(&text), "{}", &text[..40]);
        }
    }

    #[test]
    fn a_first_row_of_any_width_may_be_the_numbers_of_the_columns() {
        let row = |cell: fn(usize) -> String| Vec::from_iter((0..ROWS).map(cell)).join(",") + "\n";
        let text = row(|n| n.to_string()) + &row(|_| "0.5".to_owned()).repeat(9);
        for above in ["", "\n\n\n\n", "# a\n# b\n# c\n# d\n"] {
            assert!(!is_read_alike(&format!("{above}{text}")), "{above}");
        }
    }

    #[test]
    fn a_late_line_that_is_not_like_the_others_is_left_to_the_careful_reading() {
        let (pairs, floats) = (table("", |n| format!("{n},{n}\n")), table("a,b\n", |n| format!("{n}.5,1\n")));
        let (column, commas) = (table("", |n| format!("{n}000\n")), table("", |n| format!("{n},5;1\n")));
        for (text, last) in [
            (&pairs, "1,05"),
            (&pairs, "1"),
            (&floats, "1,"),
            (&floats, "1,2,3"),
            (&floats, ","),
            (&floats, "total,3"),
            (&floats, "\"1,5\""),
            (&pairs, "\"1\",\"05\""),
            (&floats, "#N/A,3"),
            (&column, "1 000"),
            (&column, "1,5"),
            (&commas, "1.5;1"),
            (&floats, "# more\r7,8"),
            (&table("", |n| format!("{n}.5\t1\n")), "\t\n1\t2"),
        ] {
            assert!(!is_read_alike(&format!("{text}{last}\n")), "{last}");
        }
    }
}
