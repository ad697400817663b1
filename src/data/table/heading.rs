//! Tells a table's title and header from its data, and takes out the columns that hold no values.

use super::marks::{is_numbers, marks_missing_value, number};
use super::rows::{BLANKS, Line, Row};
use crate::Result;
use crate::data::grid::{Header, UNNAMED_COUNT};
use crate::diagnostic::error;

/// What pandas calls its index once it has read it back.
const READ_BACK_INDEX: &str = "Unnamed: 0";

/// How many of the comments nearest to the data may be its header.
const MOST_COMMENTS: usize = 20;

fn is_a_number(cell: &str) -> bool {
    !cell.is_empty() && is_numbers(cell)
}

fn has_a_number(row: &Row) -> bool {
    row.cells.iter().any(|cell| is_a_number(cell))
}

/// pandas numbers the columns that have no name, after the empty heading of its index.
fn numbers_columns(row: &Row) -> bool {
    let names = row.cells.iter().skip(1);
    row.cells.len() > 1
        && row.cell(0).is_empty()
        && names.enumerate().all(|(index, name)| *name == index.to_string())
}

/// The first row of data: the first of numbers alone, unless a header stands over rows that hold text too.
pub fn first_data_row(rows: &[Row]) -> Option<usize> {
    let is_from_pandas = |at: usize| {
        numbers_columns(&rows[at]) && rows.get(at + 1).is_some_and(|next| !next.cell(0).is_empty())
    };
    let is_plain = |at: &usize| {
        has_a_number(&rows[*at])
            && rows[*at].cells.iter().all(|cell| is_numbers(cell))
            && !is_from_pandas(*at)
    };
    let plain = (0..rows.len()).find(is_plain);
    if plain.is_some_and(|at| at == 0 || !has_a_number(&rows[at - 1]) || is_from_pandas(at - 1)) {
        return plain;
    }
    let width = rows.last()?.width;
    let follows_a_header = |&at: &usize| {
        let (header, row) = (&rows[at - 1], &rows[at]);
        let is_whole =
            header.cells.len() == header.width && !header.cells.iter().any(|cell| marks_missing_value(cell));
        let fits = width > 1 && row.width == width && (header.width == width || header.width + 1 == width);
        let has_names = !has_a_number(header) || is_from_pandas(at - 1);
        fits && has_names
            && has_a_number(row)
            && (is_whole
                || header.cells.len() >= row.cells.len()
                || row_over_units(&rows[..at], row).is_some())
    };
    let first = (1..plain.unwrap_or(rows.len())).find(follows_a_header).or(plain)?;
    let (above, data) = rows.split_at(first);
    Some(if ends_in_a_row_without_values(above, data) { first - 1 } else { first })
}

/// Under `name,mass`, the row `Sun,` gives no units: it starts as a name below does, and lacks its value.
fn ends_in_a_row_without_values(above: &[Row], data: &[Row]) -> bool {
    let [higher @ .., header, last] = above else { return false };
    // Under two rows of headings, pandas gives the name of its index such a row.
    let has_two_headers = higher.last().is_some_and(|row| row.cells.len() == header.cells.len());
    let start = |cell: &str| (cell.starts_with(char::is_alphabetic), cell.starts_with(char::is_numeric));
    let is_empty_or_a_name = |(column, own): (usize, &String)| {
        let mut below = data.iter().map(|row| row.cell(column));
        own.is_empty() || below.any(|cell| !is_numbers(cell) && start(cell) == start(own))
    };
    row_over_units(above, &data[0]).is_some()
        && !has_two_headers
        && last.cells.iter().enumerate().all(is_empty_or_a_name)
}

/// A first row with a typing slip in it must not be passed over as a header.
pub fn check_is_no_damaged_data(header: &Row, first: &Row) -> Result<()> {
    // A no-break space or a minus sign that was not saved as UTF-8 stands as U+FFFD.
    let starts_as_number = |cell: &&String| {
        cell.trim_start_matches(['-', '+', '.', '\u{fffd}']).starts_with(|c: char| c.is_ascii_digit())
    };
    let numeric = header.cells.iter().filter(starts_as_number).count();
    let is_title = header.cells.len() != first.cells.len() && numeric * 2 < header.cells.len();
    let is_prose = matches!(&header.cells[..], [only] if only.contains(' '));
    let lacks_value = header.cells.iter().any(|cell| marks_missing_value(cell));
    if !lacks_value && (numeric == 0 || is_title || is_prose || numbers_columns(header)) {
        return Ok(());
    }
    let slip = header.cells.iter().position(|cell| number(cell, cell.contains(',')).is_none()).unwrap_or(0);
    let (line, shown) = (header.line, header.cells[slip].escape_debug());
    Err(error!(Malformed, "line {line}, column {} is `{shown}`, which is not a number", slip + 1)
        .help("if the line is a title, start it with #"))
}

/// What the lines above a table say of its columns.
#[derive(Default)]
pub struct Columns {
    /// The likeliest first.
    pub headers: Vec<Header>,
    /// For each column of the file, whether it holds row names, text or nothing at all.
    pub is_left_out: Vec<bool>,
    /// Those that hold text, and where that shows.
    pub text: Vec<(usize, String)>,
}

impl Columns {
    /// `above` has the rows and `comments` the comments that stand before the data.
    pub fn read(above: &[Row], comments: &[Line], rows: &[Row], delimiter: u8) -> Self {
        let mut columns = above.last().map(|header| Self::under(header, rows, delimiter)).unwrap_or_default();
        if let Some(upper) = row_over_units(above, &rows[0]) {
            columns.headers.push(columns.header(upper.cells.clone(), true));
        }
        let from_comments =
            comments.iter().rev().take(MOST_COMMENTS).map(|(_, comment)| names_in_comment(comment));
        for names in from_comments.filter(|names| names.len() == rows[0].cells.len()) {
            if !names.iter().any(|name| is_a_number(name)) {
                columns.headers.push(columns.header(names, true));
            }
        }
        columns
    }

    pub fn keeps(&self, column: usize) -> bool {
        self.is_left_out.get(column) != Some(&true)
    }

    fn under(header: &Row, rows: &[Row], delimiter: u8) -> Self {
        let mut names = header.cells.clone();
        let mut is_doubtful = delimiter == BLANKS && !header.text.contains('"');
        if is_doubtful {
            names.retain(|word| !word.starts_with(['(', '[']));
        }
        // R gives its row names no heading at all, and nor does pandas between blanks.
        if rows.iter().all(|row| row.cells.len() == names.len() + 1) {
            let is_quoted = |row: &Row| row.text.starts_with('"');
            let is_from_r =
                is_quoted(header) && is_quoted(&rows[0]) && (names.len() > 1 || !rows[0].text.ends_with('"'));
            let counts_from = |first: usize| {
                rows.iter().zip(first..).all(|(row, number)| row.cell(0) == number.to_string())
            };
            if is_from_r || first_word(rows, 0).is_some() {
                names.insert(0, String::new());
            } else if counts_from(0) || counts_from(1) {
                // It may as well be a title over such a column, so the names must bear it out.
                names.insert(0, UNNAMED_COUNT.to_owned());
                is_doubtful = true;
            }
        }
        let mut columns = Self::default();
        if rows.iter().all(|row| row.cells.len() > names.len() || row.width < names.len()) {
            is_doubtful = true;
        } else {
            columns.find_those_without_values(&names, rows);
        }
        columns.headers.push(columns.header(names, is_doubtful));
        columns
    }

    fn find_those_without_values(&mut self, names: &[String], rows: &[Row]) {
        let row_names = names.iter().take_while(|name| name.is_empty() || *name == READ_BACK_INDEX).count();
        for (column, name) in names.iter().enumerate() {
            let word = first_word(rows, column);
            let is_blank = || name.is_empty() && rows.iter().all(|row| row.cell(column).is_empty());
            self.is_left_out.push(column < row_names || word.is_some() || is_blank());
            self.text.extend(word.map(|row| {
                (
                    column,
                    format!(
                        "line {}, column {} is `{}`",
                        row.line,
                        column + 1,
                        row.cell(column).escape_debug()
                    ),
                )
            }));
        }
    }

    /// `names` has one for each column of the file.
    fn header(&self, names: Vec<String>, is_doubtful: bool) -> Header {
        let text_columns = self
            .text
            .iter()
            .filter_map(|(column, place)| Some((names.get(*column)?.clone(), place.clone())))
            .collect();
        let kept = names.into_iter().enumerate().filter(|(column, _)| self.keeps(*column));
        Header { names: kept.map(|(_, name)| name).collect(), text_columns, is_doubtful }
    }
}

/// The row before the last one above the data, if it has a word for each column too. Either may be the
/// one with the names: over units, or under groups.
pub fn row_over_units<'a>(above: &'a [Row], first: &Row) -> Option<&'a Row<'a>> {
    let [.., upper, lower] = above else { return None };
    let is_whole = upper.cells.len() == upper.width && upper.width > 1 && !has_a_number(upper);
    (is_whole && upper.width == first.width && lower.width == first.width).then_some(upper)
}

/// NumPy's `savetxt` writes its header as a comment.
fn names_in_comment(comment: &str) -> Vec<String> {
    let names = comment.trim_start().trim_start_matches('#');
    match names.contains([',', ';', '\t']) {
        true => names.split([',', ';', '\t']).map(|name| name.trim().to_owned()).collect(),
        false => names.split_whitespace().map(str::to_owned).collect(),
    }
}

/// The first row with text in a column, if the column has more text than numbers.
pub fn first_word<'a>(rows: &'a [Row], column: usize) -> Option<&'a Row<'a>> {
    let is_a_word = |row: &&Row| !is_numbers(row.cell(column)) && !marks_missing_value(row.cell(column));
    let first = rows.iter().find(is_a_word)?;
    let numbers = rows.iter().filter(|row| is_a_number(row.cell(column))).count();
    (rows.iter().filter(is_a_word).count() > numbers).then_some(first)
}
