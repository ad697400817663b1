//! The tables that have a second reading, which would shift their values or lose some. Each is refused.

use super::cells::{BLANKS, line_number};
use super::header::{self, Header};
use super::line::{Line, counts_from};
use super::marks::{are_thousands, is_digits, is_number};
use super::sample::Sample;
use crate::data::columns::{self, ElementShape};
use crate::diagnostic::error;
use crate::{Error, Result};

const VALUES_OR_HEADINGS: &str = "it could be values, or head the columns";

pub fn ambiguous(text: &str, at: usize, readings: &str) -> Error {
    error!(Malformed, "line {} is ambiguous: {readings}", line_number(text, at))
}

/// The rows `1,5` and `2,25` may be one number each, and so may `1 000` and `2 500`.
pub fn check_is_not_one_column(sample: &Sample, target: &ElementShape) -> Result<()> {
    let (rows, separator) = (sample.values(), sample.separator);
    let is_split = rows.iter().any(|row| row.cells.len() > 1);
    if !is_split || !rows.iter().all(|row| may_be_one_number(row, separator)) {
        return Ok(());
    }
    let takes_fractions = target.is_scalar() && !target.is_integer() && separator == b',' && rows.len() > 1;
    let has_a_leading_zero = |cell: &&str| matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..]);
    let is_no_row = |row: &Line| row.cells.len() == 1 || row.cells[1..].iter().any(has_a_leading_zero);
    if takes_fractions || rows.iter().any(is_no_row) {
        return Err(ambiguous(sample.text, rows[0].start, "each row could be several values or one")
            .help("add `:*` to the file's name to take several; to take one, write it as 1234.5"));
    }
    Ok(())
}

fn may_be_one_number(row: &Line, separator: u8) -> bool {
    let cells = row.cells.iter().enumerate().map(|(at, cell)| {
        let unsigned = if at == 0 { cell.trim_start_matches('-') } else { cell };
        unsigned.split(['e', 'E']).next().unwrap_or_default()
    });
    let has_a_decimal_comma = separator == b',' && row.cells.len() <= 2 && cells.clone().all(is_digits);
    let last = row.cells.len() - 1;
    let groups = cells.enumerate().map(|(at, cell)| match cell.split_once('.') {
        Some((whole, _)) if at == last => whole,
        _ => cell,
    });
    matches!(separator, b',' | BLANKS) && (last == 0 || has_a_decimal_comma || are_thousands(groups))
}

/// The cell that a row has too many may be its last, or half of `1,5`. It is a row's name only if the
/// first heading is wanted, and so cannot be that of labels.
pub fn check_is_not_shifted(sample: &Sample, header: &Header, wanted: &[usize]) -> Result<()> {
    let may_be_half_a_number = sample.separator == b',' && !header::has_labels(sample);
    if header.is_one_short && (may_be_half_a_number || !wanted.contains(&1)) {
        let readings = "it has a heading too few, for the first column or for another";
        return Err(ambiguous(sample.text, header.start, readings)
            .help("give every column a heading, and quote numbers that have a comma"));
    }
    Ok(())
}

/// `country,2019,2020` may be a header, where columns are taken by number.
pub fn check_first_row_has_no_headings(sample: &Sample) -> Result<()> {
    let first = sample.first();
    let is_a_year = |cell: &str| cell.parse().is_ok_and(|year: u32| (1900..2100).contains(&year));
    let has_years = first.width() > 2 && first.filled().skip(1).all(is_a_year);
    let heads_numbers = sample.values().get(1).is_some_and(|next| is_number(next.cells[0]));
    if first.is_text() && (has_years || (header::has_labels(sample) && heads_numbers)) {
        return Err(ambiguous(sample.text, first.start, VALUES_OR_HEADINGS)
            .help("add the columns to the file's name by these headings, or put a header above it"));
    }
    Ok(())
}

/// pandas writes `0,1,...` above columns that have no name, and gives every float a point or an exponent.
pub fn check_first_row_is_not_from_pandas(sample: &Sample) -> Result<()> {
    let (first, below) = (sample.first(), &sample.values()[1..]);
    let is_a_float = |cell: &&str| !is_digits(cell.trim_start_matches('-'));
    let holds_floats = |column: usize| below.iter().all(|row| row.cells.get(column).is_some_and(is_a_float));
    if !below.is_empty() && counts_from(0, first.filled()) && (0..first.width()).any(holds_floats) {
        return Err(ambiguous(sample.text, first.start, VALUES_OR_HEADINGS).help(
            "to take it as values, add `:*` to the file's name or write its 0 as 0.0; to leave it out, start it with `# `",
        ));
    }
    Ok(())
}

/// pandas writes its index even where it writes no header.
pub fn check_has_no_index(sample: &Sample, target: &ElementShape) -> Result<()> {
    let takes_floats = target.is_scalar() && !target.is_integer();
    if takes_floats && !sample.is_a_list() && sample.values().len() > 2 && header::counts_its_rows(sample) {
        return Err(ambiguous(
            sample.text,
            sample.first().start,
            "the first column could be values, or number the rows",
        )
        .help("add `:*` to the file's name to take all, row by row, or `:1` for the second column alone"));
    }
    Ok(())
}

/// With no header, every cell is taken in order. No line above may give a reason against that.
pub fn check_no_line_names_columns(sample: &Sample, target: &ElementShape) -> Result<()> {
    let rows = (0..sample.top).filter_map(|at| header::of_row(sample, at));
    let unused = Vec::from_iter(rows.chain(header::in_remarks(sample)));
    if target.is_scalar() {
        // Units stand below names, so the topmost is shown.
        let wide = unused.iter().filter(|header| header.headings.len() > 1);
        if let Some(Header { start, headings, .. }) = wide.min_by_key(|header| header.start) {
            let last = headings[headings.len() - 1].name.escape_debug();
            return Err(ambiguous(sample.text, *start, "it could be a remark, or name the columns").help(
                format!(
                    "add `:*` to the file's name to take all, row by row, or `:{last}` for that column alone"
                ),
            ));
        }
        if sample.is_a_list() {
            return Ok(());
        }
    }
    let titles = sample.titles().iter();
    let titles = titles.map(|title| (title.start, header::headings(&title.names(), sample.values())));
    for (start, headings) in titles.chain(unused.into_iter().map(|header| (header.start, header.headings))) {
        let names_a_part = !target.is_scalar() && columns::names_a_part(&headings, target);
        if names_a_part || columns::are_named_in(&headings, target) {
            let readings = "it names some of the values, but not one for each column";
            return Err(ambiguous(sample.text, start, readings).help(columns::help_by_number(target)));
        }
    }
    Ok(())
}
