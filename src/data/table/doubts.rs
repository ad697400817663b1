//! Rows that may not be what they are read as, where no header could settle it.

use super::marks::{is_numbers, marks_missing_value};
use super::rows::{Line, Row};
use crate::diagnostic::error;
use crate::{Diagnostic, Result};

const LABELS_OF_TOTALS: [&str; 6] = ["total", "totals", "grand total", "sum", "mean", "average"];
/// A common word otherwise, so it counts only as pandas writes it: in a leading column, and once.
const PANDAS_TOTAL: &str = "All";

/// With no index, pandas's numbers for its columns look like any row.
pub fn of_first_row(rows: &[Row]) -> Option<Diagnostic> {
    let (first, rest) = rows.split_first()?;
    let counts_up = first.cells.iter().enumerate().all(|(index, cell)| *cell == index.to_string());
    let is_fractions = |row: &Row| {
        row.cells.len() == first.cells.len() && row.cells.iter().all(|cell| cell.contains(['.', ',', 'e']))
    };
    (counts_up && !rest.is_empty() && rest.iter().all(is_fractions)).then(|| {
        Diagnostic::new(format!(
            "line {} is read as values, but may be the numbers of the columns",
            first.line
        ))
        .help("in pandas, save with header=False; if they are values, write 0.0")
    })
}

/// A spreadsheet writes a blank row as pandas writes a row of missing values.
pub fn of_empty_rows(empty: &[Line], rows: &[Row], delimiter: u8) -> Option<Diagnostic> {
    let inside = rows.first()?.line..rows.last()?.line;
    let is_a_row = |(line, text): &&Line| {
        inside.contains(line) && text.contains(char::from(delimiter)) && !text.contains(' ')
    };
    let (line, _) = empty.iter().find(is_a_row)?;
    let warning = Diagnostic::new(format!(
        "line {line} has only empty cells and is passed over, so the rows after it move up"
    ));
    Some(warning.help("if its values are missing, write nan"))
}

/// `labels` are the columns of text or row names.
pub fn check_last_row_is_no_total(rows: &[Row], labels: &[usize]) -> Result<()> {
    let [_, .., last] = rows else { return Ok(()) };
    let is_of_totals = |label: &&str| LABELS_OF_TOTALS.contains(&label.to_lowercase().trim_end_matches(':'));
    let is_only_in_the_last_row =
        |column: usize| rows.iter().position(|row| row.cell(column) == PANDAS_TOTAL) == Some(rows.len() - 1);
    let mut leading = (0..).take_while(|column| labels.contains(column)).chain([0]);
    let of_pandas = leading.any(is_only_in_the_last_row).then_some(PANDAS_TOTAL);
    match labels.iter().map(|&column| last.cell(column)).find(is_of_totals).or(of_pandas) {
        Some(label) => {
            Err(error!(Malformed, "line {} is labelled `{label}`, so it seems to be no element", last.line)
                .help("remove the row; if it is an element, rename it"))
        }
        None => Ok(()),
    }
}

/// For a table whose first column is text, which may start with `#` as a colour does.
pub fn check_comments_are_no_rows(comments: &[Line], header: &Row, delimiter: u8) -> Result<()> {
    let is_a_row = |(line, text): &&Line| {
        *line > header.line
            && !text.starts_with("# ")
            && text.split(char::from(delimiter)).count() == header.width
    };
    match comments.iter().find(is_a_row) {
        Some((line, _)) => Err(error!(Malformed, "line {line} is ambiguous: it could be a comment or a row")
            .help("quote its first cell, or put a space after the #")),
        None => Ok(()),
    }
}

/// For a table whose header is one cell. In `A 1.5,2.5`, the 1.5 may be no part of the name.
pub fn check_names_end_in_no_value(rows: &[Row], delimiter: u8) -> Result<()> {
    let end_of_quoted_cell = format!("\"{}", char::from(delimiter));
    let ends_in_a_value = |row: &Row| {
        let (name, is_quoted) = (row.cell(0), row.text.contains(&end_of_quoted_cell));
        let last_word = name.rsplit_once(char::is_whitespace).map(|(_, last)| last);
        let is_a_value = |word: &str| is_numbers(word) || marks_missing_value(word);
        !is_quoted && !is_numbers(name) && last_word.is_some_and(is_a_value)
    };
    if rows.iter().all(ends_in_a_value) {
        let (line, name) = (rows[0].line, rows[0].cell(0).escape_debug());
        return Err(error!(
            Malformed,
            "line {line} is ambiguous: `{name}` could be a name, or a name and a value"
        )
        .help("quote the name; or if it ends in a value, separate that as the other values are"));
    }
    Ok(())
}

/// For a table between blanks. Under `name,score`, the row `Player 1,25` may have no decimal comma.
pub fn check_comma_is_no_delimiter(header: &Row, rows: &[Row]) -> Result<()> {
    let has_one_comma = |row: &Row| row.text.matches(',').count() == 1;
    let ends_in_its_only_number = |row: &Row| match &row.cells[..] {
        [words @ .., last] if !words.is_empty() => {
            last.contains(',') && !words.iter().any(|word| is_numbers(word))
        }
        _ => false,
    };
    if has_one_comma(header) && rows.iter().all(|row| has_one_comma(row) && ends_in_its_only_number(row)) {
        let (line, text) = (rows[0].line, rows[0].text.trim().escape_debug());
        return Err(error!(
            Malformed,
            "line {line} is ambiguous: the comma in `{text}` could end a cell or be in a number"
        )
        .help("quote the text; or if the comma is in a number, take the one out of the header"));
    }
    Ok(())
}
