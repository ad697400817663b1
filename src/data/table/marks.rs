//! What the commas, points and blanks in a table's numbers mean.

use super::rows::Row;
use crate::data::grid::Origin;
use crate::data::number::parse_number;
use crate::diagnostic::{ensure, error};
use crate::format::Number;
use crate::{Error, Result};

/// What spreadsheets and data tools write in place of a number.
pub fn marks_missing_value(field: &str) -> bool {
    let is_cell_error = field.starts_with('#') && field.ends_with(['!', '?']) && !field.contains(' ');
    is_cell_error || ["#N/A", "N/A", "NA", "null", "None"].iter().any(|mark| field.eq_ignore_ascii_case(mark))
}

/// Whether text holds only numbers, under any of the delimiters and marks.
pub fn is_numbers(text: &str) -> bool {
    // Most cells are this plain.
    let digits = text.strip_prefix('-').unwrap_or(text).as_bytes();
    if digits.first().is_some_and(u8::is_ascii_digit)
        && digits.iter().all(|&byte| byte.is_ascii_digit() || byte == b'.')
    {
        return true;
    }
    let words = text.split(|c: char| c.is_whitespace() || ",;|\"'".contains(c));
    let is_number =
        |word: &str| parse_number(word).or_else(|| parse_number(&word.replace('.', ""))).is_some();
    words.filter(|word| !word.is_empty()).all(is_number)
}

fn ambiguous(line: usize, text: &str, readings: &str) -> Error {
    error!(Malformed, "line {line} is ambiguous: `{text}` could be {readings}")
        .help("write decimal points and no thousands separators, or separate the values with semicolons")
}

/// Whether text is one number if its spaces group thousands.
pub fn may_be_grouped(text: &str) -> bool {
    let has_only_digits = |whole: &str| {
        whole.trim_start_matches(['-', '+']).bytes().all(|byte| byte == b' ' || byte.is_ascii_digit())
    };
    let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((text, ""));
    whole.contains(' ')
        && !fraction.contains(' ')
        && has_only_digits(whole)
        && ungrouped(whole, ' ').is_some()
}

/// What a table's delimiter may be instead, as long as each row could be one number.
#[derive(Clone, Copy, PartialEq)]
pub enum Doubt {
    /// Blanks between thousands.
    Grouping,
    DecimalComma,
}

impl Doubt {
    pub fn holds_of(self, cells: &[impl AsRef<str>]) -> bool {
        let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        let is_whole = |field: &str| is_digits(field.trim_start_matches(['-', '+']));
        match (self, cells) {
            (Self::Grouping, [] | [_]) => true,
            (Self::Grouping, _) => may_be_grouped(&Vec::from_iter(cells.iter().map(AsRef::as_ref)).join(" ")),
            (Self::DecimalComma, [whole]) => is_whole(whole.as_ref()),
            (Self::DecimalComma, [whole, fraction]) => {
                is_whole(whole.as_ref()) && fraction.as_ref().split(['e', 'E']).next().is_some_and(is_digits)
            }
            (Self::DecimalComma, _) => false,
        }
    }

    /// Whether the row speaks for that reading.
    pub fn is_deepened_by(self, cells: &[impl AsRef<str>]) -> bool {
        let mut later = cells.iter().skip(1).map(AsRef::as_ref);
        match self {
            Self::Grouping => later.any(|group| group.starts_with('0')),
            Self::DecimalComma => {
                later.next().is_none_or(|fraction| fraction.len() > 1 && fraction.starts_with('0'))
            }
        }
    }

    pub fn holds_of_all(self, rows: &[Row]) -> bool {
        rows.iter().all(|row| self.holds_of(&row.cells))
    }
}

/// Fails if the blanks may be grouping thousands: every row would then be one number, and something
/// speaks for that.
pub fn check_blanks_are_delimiters(rows: &[Row], expects_one_column: bool) -> Result<()> {
    let is_likely = expects_one_column || rows.iter().any(|row| Doubt::Grouping.is_deepened_by(&row.cells));
    match rows
        .iter()
        .find(|row| row.cells.len() > 1)
        .filter(|_| is_likely && Doubt::Grouping.holds_of_all(rows))
    {
        Some(row) => Err(ambiguous(row.line, row.text.trim(), "separate values or one number")),
        None => Ok(()),
    }
}

pub fn check_commas_are_delimiters(rows: &[Row], header: Option<&Row>) -> Result<Origin> {
    let (doubt, readings) = (Doubt::DecimalComma, "separate values or numbers with a decimal comma");
    if let Some(row) = rows
        .iter()
        .find(|row| row.cells.iter().any(|field| field.split_whitespace().count() > 1 && is_numbers(field)))
    {
        return Err(ambiguous(row.line, &row.cells.join(","), readings));
    }
    let Some(pair) = rows.iter().find(|row| row.cells.len() == 2).filter(|_| doubt.holds_of_all(rows)) else {
        return Ok(Origin::Table);
    };
    let heads_one_column =
        header.is_some_and(|header| header.cells.len() == 1 && !header.cells[0].contains(' '));
    if heads_one_column || rows.iter().any(|row| doubt.is_deepened_by(&row.cells)) {
        return Err(ambiguous(pair.line, &pair.cells.join(","), readings));
    }
    Ok(if rows.len() > 1 && header.is_none() { Origin::DoubtfulTable } else { Origin::Table })
}

/// Whether the commas inside fields are decimal ones, as against thousands separators.
pub fn has_decimal_commas(rows: &[Row], delimiter: u8) -> Result<bool> {
    let fields = || rows.iter().flat_map(|row| row.cells.iter().map(move |field| (row.line, field.as_str())));
    let Some((line, with_comma)) = fields().find(|(_, field)| field.contains(',')) else { return Ok(false) };
    // A mark is surely decimal unless it could be grouping thousands.
    let is_decimal =
        |mark: char| fields().find(|(_, field)| field.contains(mark) && ungrouped(field, mark).is_none());
    match (is_decimal(','), is_decimal('.')) {
        (Some(_), None) => Ok(true),
        (None, Some(_)) => Ok(false),
        (Some((line, comma)), Some((other_line, point))) => {
            Err(match rows.iter().find(|row| row.width > 1) {
                Some(odd) if rows[0].width == 1 && line == rows[0].line => error!(
                    Malformed,
                    "line {} has `{}` between its values, but line {line} has commas",
                    odd.line,
                    char::from(delimiter).escape_debug()
                ),
                _ => error!(
                    Malformed,
                    "line {line} has a decimal comma in `{comma}`, but line {other_line} a decimal point in `{point}`"
                ),
            })
        }
        (None, None) => {
            let has_points = fields().any(|(_, field)| field.contains('.'));
            ensure!(
                delimiter == b';' && !has_points,
                Malformed,
                "{}",
                ambiguous(line, with_comma, "thousands or a decimal fraction")
            );
            Ok(true)
        }
    }
}

/// The field without its thousands separators, if `mark` stands only where one may.
fn ungrouped(field: &str, mark: char) -> Option<String> {
    let whole = field.split(if mark == ',' { '.' } else { ',' }).next()?.trim_start_matches(['-', '+']);
    let mut groups = whole.split(mark);
    let first = groups.next().filter(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'));
    let is_grouped = first.is_some()
        && groups.all(|group| group.len() == 3)
        && whole.matches(mark).count() == field.matches(mark).count();
    is_grouped.then(|| field.replace(mark, ""))
}

pub fn number(field: &str, decimal_comma: bool) -> Option<Number> {
    let grouping = if decimal_comma { '.' } else { ',' };
    if !field.contains(grouping) && !field.contains(',') {
        return parse_number(field);
    }
    let plain = if field.contains(grouping) { ungrouped(field, grouping)? } else { field.to_owned() };
    parse_number(&plain.replace(',', "."))
}
