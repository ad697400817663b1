//! Numbers in text, as people and spreadsheets save them.
//!
//! Where two readings would give different numbers, the file is refused with the line that shows the doubt.

mod doubts;
mod heading;
pub mod long;
mod marks;
mod rows;

use std::collections::BTreeMap;

use super::grid::{Grid, Origin};
use super::numbers::Numbers;
use crate::diagnostic::error;
use crate::format::Number;
use crate::{Error, Result};
use heading::Columns;
use marks::{Doubt, marks_missing_value};
use rows::{BLANKS, Line, Row};

/// How pandas writes a missing value in a table of one column.
const EMPTY_CELL: &str = "\"\"";

/// How the rows of a table of numbers alone are written.
struct Dialect {
    first_line: usize,
    delimiter: u8,
    ends_in_a_delimiter: bool,
    has_decimal_commas: bool,
    /// The cells of every row, where a row of another length would change the reading.
    width: Option<usize>,
    is_left_out: Vec<bool>,
    /// One that no row has settled.
    doubt: Option<Doubt>,
}

/// In a file that `is_tsv` by its name, every tab ends a cell.
pub fn read(text: &str, is_tsv: bool) -> Result<Grid> {
    read_with_dialect(text, is_tsv).map(|(grid, _)| grid)
}

fn read_with_dialect(text: &str, is_tsv: bool) -> Result<(Grid, Option<Dialect>)> {
    // No-break spaces only ever group thousands.
    let text = text.replace(['\u{a0}', '\u{202f}'], "");
    let (empty, filled): (Vec<Line>, Vec<Line>) =
        (1..).zip(text.lines()).partition(|(_, line)| is_empty(line));
    let (comments, lines): (Vec<Line>, Vec<Line>) =
        filled.into_iter().partition(|(_, line)| is_comment(line));
    let delimiter = rows::choose_delimiter(&lines, is_tsv);
    let (above, mut rows) =
        part_heading_from_data(rows::split(&lines, delimiter)?).ok_or_else(|| no_numbers(&lines))?;
    let header = above.last();

    if let Some(header) = header {
        heading::check_is_no_damaged_data(header, &rows[0])?;
    }
    if let Some(header) = header.filter(|_| delimiter == BLANKS) {
        doubts::check_comma_is_no_delimiter(header, &rows)?;
    }
    if !delimiter.is_ascii_whitespace() && header.is_some_and(|header| header.width == 1) {
        doubts::check_names_end_in_no_value(&rows, delimiter)?;
    }
    if delimiter == b'\t' && !is_tsv {
        close_up_aligning_tabs(&mut rows);
    }
    check_last_cells(header, &rows)?;
    let comments_above = &comments[..comments.partition_point(|(line, _)| *line < rows[0].line)];
    let columns = Columns::read(&above, comments_above, &rows, delimiter);
    let labels: Vec<usize> = columns.text.iter().map(|(column, _)| *column).collect();
    let left_out = Vec::from_iter((0..columns.is_left_out.len()).filter(|&column| !columns.keeps(column)));
    doubts::check_last_row_is_no_total(&rows, &left_out)?;
    if let Some(header) = header.filter(|_| labels.first() == Some(&0)) {
        doubts::check_comments_are_no_rows(&comments, header, delimiter)?;
    }
    let (width, ends_in_a_delimiter) = (rows[0].cells.len(), rows[0].width > rows[0].cells.len());
    let is_rectangular = rows.iter().all(|row| row.cells.len() == width);
    for row in &mut rows {
        let mut is_kept = (0..).map(|column| columns.keeps(column));
        row.cells.retain(|_| is_kept.next() == Some(true));
    }

    let has_every_column = !columns.is_left_out.contains(&true);
    let origin = match delimiter {
        b',' if has_every_column => marks::check_commas_are_delimiters(&rows, header)?,
        BLANKS => {
            let heads_one_column = has_every_column && header.is_some_and(|header| header.cells.len() == 1);
            marks::check_blanks_are_delimiters(&rows, is_tsv || heads_one_column).map(|()| Origin::Table)?
        }
        _ => Origin::Table,
    };
    let has_decimal_commas = marks::has_decimal_commas(&rows, delimiter)?;
    let numbers = parse_cells(&rows, &columns, has_decimal_commas)?;
    if numbers.is_empty() {
        return Err(no_numbers(&lines));
    }
    let of_first_row = doubts::of_first_row(&rows).filter(|_| header.is_none());
    let doubts = of_first_row.into_iter().chain(doubts::of_empty_rows(&empty, &rows, delimiter)).collect();

    let doubt = match delimiter {
        b',' if has_every_column => Some(Doubt::DecimalComma),
        BLANKS => Some(Doubt::Grouping),
        _ => None,
    };
    // Under a header that lacks one name, every row has a say in whether the first column counts them.
    let may_count_rows = header.is_some_and(|header| header.cells.len() + 1 == width);
    let needs_one_width = header.is_some() || ends_in_a_delimiter || (width == 1 && is_rectangular);
    let dialect = (labels.is_empty() && !may_count_rows).then(|| Dialect {
        first_line: rows[0].line,
        delimiter,
        ends_in_a_delimiter,
        has_decimal_commas,
        width: needs_one_width.then_some(width),
        is_left_out: columns.is_left_out,
        doubt: doubt.filter(|doubt| (width > 1 || !is_rectangular) && doubt.holds_of_all(&rows)),
    });
    Ok((Grid { headers: columns.headers, doubts, ..into_grid(&rows, numbers, origin) }, dialect))
}

fn is_empty(line: &str) -> bool {
    line.trim() != EMPTY_CELL && line.chars().all(|c| c.is_whitespace() || ",;\"".contains(c))
}

fn is_comment(line: &str) -> bool {
    let first_cell = line.split([',', ';', '\t']).next().unwrap_or_default();
    line.trim_start().starts_with('#') && !marks_missing_value(first_cell)
}

fn no_numbers(lines: &[Line]) -> Error {
    let example = lines
        .last()
        .map(|(line, text)| format!(": line {line} is `{}`", text.chars().take(80).collect::<String>()));
    let error = error!(Malformed, "it holds no row of numbers alone{}", example.unwrap_or_default());
    match lines.first().is_some_and(|(_, text)| text.trim_end().ends_with(char::is_numeric)) {
        true => error.help("a table with a column of text needs a header, whose names are no numbers"),
        false => error,
    }
}

/// The rows above the data, and the data. A row of one empty cell is a missing value in a table of
/// one column, and otherwise an empty row.
fn part_heading_from_data(mut rows: Vec<Row>) -> Option<(Vec<Row>, Vec<Row>)> {
    let is_one_column = rows.iter().rfind(|row| !row.cells.is_empty())?.width == 1;
    match is_one_column {
        true => {
            rows.iter_mut().filter(|row| row.cells.is_empty()).for_each(|row| row.cells.push(String::new()))
        }
        false => rows.retain(|row| !row.cells.is_empty()),
    }
    let first = heading::first_data_row(&rows)?;
    let missing = rows[..first].iter().rev().take_while(|row| row.cells == [""]).count();
    let data = rows.split_off(first - missing);
    // A column with no unit is no column of row names.
    if let Some(names) = heading::row_over_units(&rows, &data[0]).map(|upper| upper.cells.clone())
        && let Some(units) = rows.last_mut()
    {
        let or_name = |(column, name): (usize, String)| {
            Some(units.cell(column).to_owned()).filter(|unit| !unit.is_empty()).unwrap_or(name)
        };
        units.cells = names.into_iter().enumerate().map(or_name).collect();
    }
    Some((rows, data))
}

/// Tabs that indent the rows or line up the columns are no empty cells. They show by leaving the rows
/// with as many values, but not as many tabs.
fn close_up_aligning_tabs(rows: &mut [Row]) {
    let values = |row: &Row| row.cells.iter().filter(|cell| !cell.is_empty()).count();
    let is_only_indented =
        |row: &Row| row.cells.iter().skip_while(|cell| cell.is_empty()).count() == values(row);
    let is_indented = rows.iter().all(|row| row.text.starts_with('\t') && is_only_indented(row));
    let is_aligned = rows.iter().any(|row| row.width != rows[0].width);
    if (is_indented || is_aligned) && rows.iter().all(|row| values(row) == values(&rows[0])) {
        for row in rows {
            row.cells.retain(|cell| !cell.is_empty());
            row.width = row.cells.len();
        }
    }
}

/// A delimiter that ends a row is no value, unless the table has a column of numbers there.
fn check_last_cells(header: Option<&Row>, rows: &[Row]) -> Result<()> {
    let is_a_table = rows.iter().all(|row| row.width == rows[0].width);
    let widest = rows.iter().map(|row| row.cells.len()).max().filter(|_| is_a_table);
    let columns = header.map(|header| header.cells.len()).max(widest).unwrap_or(0);
    let shortest = rows.iter().filter(|row| row.width > row.cells.len()).map(|row| row.cells.len()).min();
    for column in shortest.unwrap_or(columns)..columns {
        let lacking = rows.iter().find(|row| (row.cells.len()..row.width).contains(&column));
        if let Some(row) = lacking.filter(|_| header.is_none() || heading::first_word(rows, column).is_none())
        {
            return Err(error!(Malformed, "line {}, column {} is empty", row.line, column + 1));
        }
    }
    Ok(())
}

/// The rows have lost the columns that are left out, but errors count those too.
fn parse_cells(rows: &[Row], columns: &Columns, decimal_comma: bool) -> Result<Vec<Number>> {
    let mut numbers = Vec::new();
    for Row { line, cells, .. } in rows {
        for (cell, column) in cells.iter().zip((0..).filter(|&column| columns.keeps(column))) {
            let not_a_number = || {
                let shown =
                    if cell.is_empty() { "empty".to_owned() } else { format!("`{}`", cell.escape_debug()) };
                error!(Malformed, "line {line}, column {} is {shown}, which is not a number", column + 1)
            };
            numbers.push(marks::number(cell, decimal_comma).ok_or_else(not_a_number)?);
        }
    }
    Ok(numbers)
}

fn into_grid(rows: &[Row], numbers: Vec<Number>, origin: Origin) -> Grid {
    let mut row_lengths = BTreeMap::new();
    for row in rows {
        row_lengths.entry(row.cells.len()).or_insert(row.line);
    }
    let shape = shape_of(rows.len(), &row_lengths, numbers.len());
    Grid { row_lengths, ..Grid::new(Numbers::Mixed(numbers), shape, origin) }
}

fn shape_of(rows: usize, row_lengths: &BTreeMap<usize, usize>, count: usize) -> Vec<usize> {
    if rows > 1 && row_lengths.len() == 1 { vec![rows, count / rows] } else { vec![count] }
}
