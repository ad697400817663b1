//! Parses the wanted cells of every row, and refuses a row that is not like the others.

use super::ambiguity::ambiguous;
use super::cells::{Rows, line_number, unquoted};
use super::header::Header;
use super::marks::{self, DecimalMark};
use super::sample::Sample;
use crate::data::columns::MOST_LISTED;
use crate::data::number::parse_number;
use crate::data::numbers::{Gatherer, Numbers};
use crate::diagnostic::{counted, ensure, error};
use crate::format::Number;
use crate::{Error, Result};

const TOTALS: [&str; 6] = ["total", "totals", "grand total", "sum", "mean", "average"];
/// A common word otherwise, so it counts only as pandas writes it, before the values.
const PANDAS_TOTAL: &str = "All";

/// Which rows may be of another length than the first.
#[derive(Clone, Copy, PartialEq)]
pub enum Uneven {
    None,
    /// As the last line of a wrapped list is.
    ShortLast,
    Any,
}

pub struct Body<'a> {
    text: &'a str,
    separator: u8,
    /// The offset after the header, or of the first row.
    start: usize,
    has_a_header: bool,
    width: usize,
    /// None if no number tells, so that one with a comma has two readings.
    mark: Option<DecimalMark>,
    /// None for every cell.
    columns: Option<&'a [usize]>,
    /// By column: its number in the row under way, if it is wanted.
    wanted: Vec<Option<Number>>,
    numbers: Gatherer,
}

/// What reading a row has shown of it.
#[derive(Clone, Copy, Default)]
struct Row<'a> {
    start: usize,
    cells: usize,
    /// Without the empty cells at its end.
    extent: usize,
    /// Of the wanted cells.
    first_empty: Option<usize>,
    /// The first of the other cells that has a word.
    label: &'a str,
}

impl<'a> Body<'a> {
    pub fn new(
        sample: &Sample<'a>,
        header: Option<&Header>,
        columns: Option<&'a [usize]>,
        numbers: Gatherer,
    ) -> Self {
        let (start, width) = match header {
            Some(header) => (header.end, header.headings.len()),
            None => (sample.titles_end(), sample.after_titles().width()),
        };
        let mut wanted = vec![None; columns.map_or(0, |_| width)];
        columns.into_iter().flatten().for_each(|&column| wanted[column] = Some(Number::Uint(0)));
        let Sample { text, separator, .. } = *sample;
        Self {
            text,
            separator,
            start,
            has_a_header: header.is_some(),
            width,
            mark: None,
            columns,
            wanted,
            numbers,
        }
    }

    fn rows(&self) -> Rows<'a> {
        Rows::new(self.text, self.start, self.separator)
    }

    fn is_wanted(&self, column: usize) -> bool {
        self.columns.is_none() || matches!(self.wanted.get(column), Some(Some(_)))
    }

    /// That of the first wanted number that has only one reading. Semicolons go with decimal commas.
    fn decimal_mark(&self) -> Result<Option<DecimalMark>> {
        let signs: &[char] = match self.separator {
            b',' => &['"'],
            b';' => &[',', '.'],
            _ => &[','],
        };
        if !signs.iter().any(|&sign| self.text[self.start..].contains(sign)) {
            return Ok(None);
        }
        let (mut rows, mut mark, mut first_point) = (self.rows(), None, None);
        while mark.is_none() && rows.advance(|_, _| Ok(()))? {
            let start = rows.at;
            rows.read(|column, cell| {
                let cell = unquoted(cell);
                if self.is_wanted(column) {
                    mark = mark.or_else(|| DecimalMark::shown_by(cell));
                    first_point =
                        first_point.or((cell.contains('.') && marks::is_number(cell)).then_some(start));
                }
                Ok(())
            })?;
        }
        match (mark, first_point) {
            (None, Some(at)) if self.separator == b';' => {
                Err(ambiguous(self.text, at, "beside semicolons, its point could group thousands")
                    .help("take out the points between thousands, or give one fraction a fourth digit"))
            }
            (None, None) if self.separator == b';' => Ok(Some(DecimalMark::Comma)),
            _ => Ok(mark),
        }
    }

    /// With the number of rows, if they have one length.
    pub fn read(mut self, uneven: Uneven) -> Result<(Numbers, Option<usize>)> {
        self.mark = self.decimal_mark()?;
        let (mut rows, mut count, mut are_even) = (self.rows(), 0, true);
        let [mut first, mut before, mut last] = [Row::default(); 3];
        while rows.advance(|at, comment| self.check_is_no_row(at, comment, count > 0))? {
            let row = self.read_row(&mut rows)?;
            if count == 0 {
                first = row;
                // The sample has only the start of a very long row.
                self.width = if self.columns.is_none() { row.extent.max(1) } else { self.width };
            }
            if !are_even && uneven == Uneven::ShortLast {
                return Err(self.uneven(last, first));
            }
            self.check_has_no_gap(row)?;
            if row.extent > self.width || row.cells < self.width {
                are_even = false;
                if uneven == Uneven::None || (uneven == Uneven::ShortLast && row.extent > self.width) {
                    return Err(self.uneven(row, first));
                }
            }
            let in_order = self.columns.into_iter().flatten().map(|&column| self.wanted[column]);
            in_order.flatten().try_for_each(|number| self.numbers.push(number))?;
            (count, before, last) = (count + 1, last, row);
        }
        ensure!(count > 0, Malformed, "it holds no row of numbers under its header");
        if count > 1 {
            self.check_is_no_total(before, last)?;
        }
        Ok((self.numbers.finish(), are_even.then_some(count)))
    }

    fn read_row(&mut self, rows: &mut Rows<'a>) -> Result<Row<'a>> {
        let (mut row, mut has_values) = (Row { start: rows.at, ..Row::default() }, false);
        let has_points = self.mark != Some(DecimalMark::Comma);
        row.cells = rows.read(|column, cell| {
            let is_wanted = self.is_wanted(column);
            let plain = if is_wanted && has_points { parse_number(cell) } else { None };
            if plain.is_none() && unquoted(cell).is_empty() {
                row.first_empty = row.first_empty.or(is_wanted.then_some(column));
                return Ok(());
            }
            (row.extent, has_values) = (column + 1, has_values || is_wanted);
            if is_wanted {
                let number = plain.map_or_else(|| self.number(row.start, column, unquoted(cell)), Ok)?;
                match self.wanted.get_mut(column) {
                    Some(own) => *own = Some(number),
                    None => self.numbers.push(number)?,
                }
            } else if !row.label.contains(char::is_alphabetic) {
                row.label = if has_values && unquoted(cell) == PANDAS_TOTAL { "" } else { cell };
            }
            Ok(())
        })?;
        Ok(row)
    }

    fn number(&self, row: usize, column: usize, cell: &str) -> Result<Number> {
        let mark = self.mark;
        let likely = mark.or((!cell.contains(',')).then_some(DecimalMark::Point));
        likely.and_then(|mark| mark.parse(cell)).ok_or_else(|| {
            let shown = String::from_iter(cell.chars().take(80));
            let place =
                format!("line {}, column {} is `{}`", self.line(row), column + 1, shown.escape_debug());
            match (marks::is_number(cell), mark) {
                (false, _) => {
                    error!(Malformed, "{place}, which is not a number").help(self.help_with_text(column))
                }
                (true, Some(_)) => {
                    error!(Malformed, "{place}, but an earlier number has the other decimal mark")
                }
                (true, None) => error!(Malformed, "{place}, which is ambiguous: thousands, or a fraction")
                    .help("write decimal points and no thousands separators"),
            }
        })
    }

    fn help_with_text(&self, column: usize) -> String {
        if self.columns.is_some() || self.width == 1 {
            return "write nan for a missing value; start a line of units or notes with `# `".to_owned();
        }
        let others = (0..self.width).filter(|&other| other != column).take(MOST_LISTED);
        let others = Vec::from_iter(others.map(|other| other.to_string())).join(",");
        format!(
            "start a title with `# `; to leave out labels, add the other columns to the file's name, as in `:{others}`"
        )
    }

    fn line(&self, at: usize) -> usize {
        line_number(self.text, at)
    }

    fn check_has_no_gap(&self, row: Row) -> Result<()> {
        let is_a_gap =
            |&column: &usize| column < row.extent || (column < self.width && row.cells >= self.width);
        match row.first_empty.filter(is_a_gap) {
            Some(column) => {
                Err(error!(Malformed, "line {}, column {} is empty", self.line(row.start), column + 1))
            }
            None => Ok(()),
        }
    }

    fn uneven(&self, row: Row, first: Row) -> Error {
        let (line, cells, width) = (self.line(row.start), counted(row.extent as u64, "cell"), self.width);
        if self.has_a_header {
            return error!(Malformed, "line {line} has {cells}, but the header has {width}");
        }
        error!(Malformed, "line {line} has {cells}, but line {} has {width}", self.line(first.start))
            .help("start a title with #; to take a wrapped list as it is, add `:*` to the file's name")
    }

    /// A row may start with `#` too: with a colour, a rank, or a spreadsheet's `#NV` or `###`.
    fn check_is_no_row(&self, at: usize, comment: &str, is_below_a_row: bool) -> Result<()> {
        if comment == "#" || comment.trim_start_matches('#').starts_with(' ') || !comment.starts_with('#') {
            return Ok(());
        }
        let mut has_a_value = self.width == 1 && (self.has_a_header || is_below_a_row);
        let cells = Rows::new(comment, 0, self.separator).read(|_, cell| {
            has_a_value = has_a_value || marks::is_number(unquoted(cell));
            Ok(())
        });
        let fits =
            |cells: usize| cells == self.width || (cells > self.width && comment.ends_with([',', ';']));
        if has_a_value && cells.is_ok_and(fits) {
            return Err(ambiguous(self.text, at, "it could be a comment or a row")
                .help("quote its first cell, or put a space after the #"));
        }
        Ok(())
    }

    fn check_is_no_total(&self, before: Row, last: Row) -> Result<()> {
        let label = unquoted(last.label);
        let is_a_total =
            label == PANDAS_TOTAL || TOTALS.contains(&label.to_lowercase().trim_end_matches(':'));
        if is_a_total && label != unquoted(before.label) {
            let line = self.line(last.start);
            return Err(error!(Malformed, "line {line} is labelled `{label}`, so it seems to be no element")
                .help("start the line with `# `; if it is an element, rename it"));
        }
        Ok(())
    }
}
