//! Parses the wanted cells of every row, and refuses a row that is not like the others.

use super::Table;
use super::cells::{Rows, line_number, unquoted};
use super::head::Line;
use super::marks::{self, DecimalMark};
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
    table: &'a Table,
    header: Option<&'a Line>,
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
        table: &'a Table,
        header: Option<&'a Line>,
        columns: Option<&'a [usize]>,
        numbers: Gatherer,
    ) -> Self {
        let mut wanted = vec![None; columns.map_or(0, |_| table.width(header))];
        columns.into_iter().flatten().for_each(|&column| wanted[column] = Some(Number::Uint(0)));
        Self { table, header, mark: None, columns, wanted, numbers }
    }

    fn rows(&self) -> Rows<'a> {
        let Table { text, head, separator, .. } = self.table;
        Rows::new(text, self.header.map_or(head.body, |line| line.end), *separator)
    }

    fn is_wanted(&self, column: usize) -> bool {
        self.columns.is_none() || matches!(self.wanted.get(column), Some(Some(_)))
    }

    /// That of the first wanted number that has only one reading. Semicolons go with decimal commas.
    fn decimal_mark(&self) -> Result<Option<DecimalMark>> {
        let (Table { text, separator, .. }, mut rows) = (self.table, self.rows());
        if !text[rows.at..].contains(if *separator == b',' { '"' } else { ',' }) {
            return Ok(None);
        }
        let (mut mark, mut first_point, mut has_commas) = (None, None, false);
        while mark.is_none() && rows.advance(|_, _| Ok(()))? {
            let start = rows.at;
            rows.read(|column, cell| {
                let cell = unquoted(cell);
                has_commas |= *separator == b';' && cell.contains(',') && marks::is_number(cell);
                if self.is_wanted(column) {
                    mark = mark.or_else(|| DecimalMark::shown_by(cell));
                    first_point = first_point.or(cell.contains('.').then_some(start));
                }
                Ok(())
            })?;
        }
        match (mark, first_point) {
            (None, Some(at)) if has_commas => Err(self
                .table
                .ambiguous(at, "its point could group thousands, since other numbers have commas")
                .help("write decimal points and no thousands separators")),
            _ => Ok(mark.or(has_commas.then_some(DecimalMark::Comma))),
        }
    }

    /// With the number of rows, if they have one length.
    pub fn read(mut self, uneven: Uneven) -> Result<(Numbers, Option<usize>)> {
        self.mark = self.decimal_mark()?;
        let (mut rows, mut width) = (self.rows(), self.table.width(self.header));
        let (mut count, mut are_even, mut last_two) = (0, true, [Row::default(); 2]);
        // Rows of empty cells, or a short one, may end a table.
        let mut if_a_row_follows: Option<Error> = None;
        while rows.advance(|at, comment| self.check_is_no_row(at, comment, width))? {
            let row = self.read_row(&mut rows)?;
            // pandas writes a missing value in a table of one column as `""`.
            if row.extent == 0 && (row.cells != 1 || width > 1) {
                let is_a_gap = row.cells > 1 && (count > 0 || self.header.is_some());
                if_a_row_follows = if_a_row_follows.or_else(|| is_a_gap.then(|| self.only_empty(row)));
                continue;
            }
            if_a_row_follows.take().map_or(Ok(()), Err)?;
            // The head has seen only the start of a very long row.
            if count == 0 && self.columns.is_none() {
                width = row.extent.max(1);
            }
            let is_a_gap = |&column: &usize| column < row.extent || (column < width && row.cells >= width);
            if let Some(column) = row.first_empty.filter(is_a_gap) {
                return Err(error!(
                    Malformed,
                    "line {}, column {} is empty",
                    self.line(row.start),
                    column + 1
                ));
            }
            if row.extent > width || row.cells < width {
                are_even = false;
                match uneven {
                    Uneven::Any => {}
                    Uneven::ShortLast if row.extent < width => {
                        if_a_row_follows = Some(self.uneven(row, width))
                    }
                    _ => return Err(self.uneven(row, width)),
                }
            }
            let in_order = self.columns.into_iter().flatten().map(|&column| self.wanted[column]);
            in_order.flatten().try_for_each(|number| self.numbers.push(number))?;
            (count, last_two) = (count + 1, [last_two[1], row]);
        }
        ensure!(count > 0, Malformed, "it holds no row of numbers under its header");
        if count > 1 {
            self.check_is_no_total(last_two)?;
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
            let help = match self.columns.is_none() && self.table.width(None) > 1 {
                true => "to take only some columns, add their numbers to the file's name, as in `:1,2`",
                false => "write nan for a missing value; start a line of units or notes with `# `",
            };
            match (marks::is_number(cell), mark) {
                (false, _) => error!(Malformed, "{place}, which is not a number").help(help),
                (true, Some(_)) => {
                    error!(Malformed, "{place}, but an earlier number has the other decimal mark")
                }
                (true, None) => error!(Malformed, "{place}, which is ambiguous: thousands, or a fraction")
                    .help("write decimal points and no thousands separators"),
            }
        })
    }

    fn line(&self, at: usize) -> usize {
        line_number(&self.table.text, at)
    }

    /// A spreadsheet writes a blank row as pandas writes a row of missing values.
    fn only_empty(&self, row: Row) -> Error {
        error!(Malformed, "line {} has only empty cells", self.line(row.start))
            .help("delete the line, or write nan for each missing value")
    }

    fn uneven(&self, row: Row, width: usize) -> Error {
        let (line, cells) = (self.line(row.start), counted(row.extent as u64, "cell"));
        if self.header.is_some() {
            return error!(Malformed, "line {line} has {cells}, but the header has {width}");
        }
        error!(
            Malformed,
            "line {line} has {cells}, but line {} has {width}",
            self.line(self.table.head.first_row.0)
        )
        .help("start a title with #; to take a wrapped list as it is, add `:*` to the file's name")
    }

    /// A row may start with `#` too: with a colour, a rank, or a spreadsheet's `#NV` or `###`.
    fn check_is_no_row(&self, at: usize, comment: &str, width: usize) -> Result<()> {
        if comment.trim_start_matches('#').starts_with(' ') || !comment.starts_with('#') {
            return Ok(());
        }
        let mut has_a_value = width == 1 && (self.header.is_some() || at > self.table.head.first_row.0);
        let cells = Rows::new(comment, 0, self.table.separator).read(|_, cell| {
            has_a_value = has_a_value || marks::is_number(unquoted(cell));
            Ok(())
        });
        if has_a_value
            && comment != "#"
            && cells.is_ok_and(|cells| cells >= width && (cells == width || comment.ends_with([',', ';'])))
        {
            let error = self.table.ambiguous(at, "it could be a comment or a row");
            return Err(error.help("quote its first cell, or put a space after the #"));
        }
        Ok(())
    }

    fn check_is_no_total(&self, [before, last]: [Row; 2]) -> Result<()> {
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
