//! Tables of text, as people, spreadsheets, pandas, R and NumPy save them.
//!
//! A table has one reading or is refused. It stays text until a layout tells which columns are wanted,
//! and only those are parsed.

mod body;
mod cells;
mod head;
mod marks;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use super::columns::{self, Choice, Heading, Selection, Target};
use super::grid::{Grid, Origin, Wrapping};
use super::numbers::Gatherer;
use crate::Result;
use crate::diagnostic::error;
use body::{Body, Uneven};
use cells::{BLANKS, Rows, line_number, unquoted};
use head::{Head, Row};
use marks::DecimalMark;

#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    text: Arc<String>,
    separator: u8,
    /// None if no number tells, so that one with a comma has two readings.
    mark: Option<DecimalMark>,
    /// The offset of the rows.
    body: usize,
    /// The cells of a row, without the empty ones at its end.
    width: usize,
    has_one_row: bool,
    /// Whether tabs count as blanks, so that only the length of a row shows that it lacks a value.
    has_aligning_tabs: bool,
    header: Option<Vec<Heading>>,
    /// The words of each comment or title that may be a header.
    remarks: Vec<Vec<Heading>>,
    /// Whether the separator may be a decimal comma, or stand between thousands.
    may_be_one_column: bool,
    /// Whether a cell such as `05` or `000` speaks for that, whatever the target.
    has_padded_cells: bool,
    /// Whether the first row may be the numbers that pandas gives to columns.
    may_number_columns: bool,
    selection: Option<Selection>,
}

impl Table {
    /// In a file that `is_tsv` by its name, every tab ends a cell.
    pub fn read(mut text: String, is_tsv: bool, columns: Option<&str>) -> Result<Self> {
        let separator = head::separator(&text, is_tsv);
        let has_aligning_tabs = separator == BLANKS && text.contains('\t');
        if has_aligning_tabs {
            let mut bytes = text.into_bytes();
            bytes.iter_mut().filter(|byte| **byte == b'\t').for_each(|tab| *tab = BLANKS);
            text = String::from_utf8(bytes).expect("one ASCII character has replaced another");
        }
        let Head { mut header, is_short, mut remarks, rows, body } = Head::read(&text, separator)?;
        let width = header.as_ref().map_or(rows[0].extent(), Vec::len);
        remarks
            .retain(|remark| !remark.starts_with('#') || !words_of(remark).into_iter().any(marks::is_number));

        // NumPy's `savetxt` writes its header as a comment.
        let words = |remark: &str| head::headings(&words_of(remark), &rows);
        let is_a_header = |remark: &&&str| {
            let is_separated = separator != BLANKS && remark.contains(char::from(separator));
            remark.starts_with('#') && is_separated && words(remark).len() == width
        };
        header = header.or_else(|| remarks.iter().find(is_a_header).map(|remark| words(remark)));
        let is_of_use = |remark: &&&str| !remark.starts_with('#') || words_of(remark).len() == width;
        let remarks = Vec::from_iter(remarks.iter().filter(is_of_use).map(|remark| words(remark)));

        let named = header.as_ref().or(remarks.iter().find(|words| words.len() == width));
        let selection = columns.map(|list| Selection::parse(list, named.map(Vec::as_slice), width));
        Ok(Self {
            mark: decimal_mark(&text, body, separator)?,
            has_one_row: rows.len() == 1,
            may_be_one_column: (header.is_none() || is_short) && may_be_one_column(&rows, separator),
            has_padded_cells: rows.iter().flat_map(|row| &row.cells[1..]).any(|cell| is_padded(cell)),
            may_number_columns: header.is_none() && may_number_columns(&rows),
            selection: selection.transpose()?,
            text: Arc::new(text),
            separator,
            has_aligning_tabs,
            body,
            width,
            header,
            remarks,
        })
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    /// How many numbers each row gives to a vector that may be shorter or longer. None for a plain list.
    pub fn row_length(&self, target: &Target, others: &[&str]) -> Option<usize> {
        let named = |headings: &Vec<Heading>| columns::row_length(headings, target, others);
        match (&self.selection, &self.header) {
            (Some(Selection::These(columns)), _) => Some(columns.len()),
            (Some(Selection::All), Some(header)) => Some(columns::all(header).len()),
            (None, Some(header)) => named(header),
            (_, None) => self.remarks.iter().find_map(named).or((!self.has_one_row).then_some(self.width)),
        }
    }

    /// The numbers that are for a target.
    pub fn grid(&self, target: &Target) -> Result<Grid> {
        if self.may_number_columns && self.selection != Some(Selection::All) {
            let line = line_number(&self.text, self.body);
            return Err(error!(
                Malformed,
                "line {line} is ambiguous: it could be values, or number the columns"
            )
            .help("add `:*` to the file's name to take it as values, or start it with # to leave it out"));
        }
        let (columns, origin) = match &self.selection {
            Some(Selection::All) => (self.header.as_deref().map(columns::all), Origin::Table(Wrapping::Any)),
            Some(Selection::These(columns)) => (Some(columns.clone()), Origin::Table(Wrapping::Elements)),
            None => match self.choose(target)? {
                Some(Choice::ByName(columns)) => (Some(columns), Origin::List),
                Some(Choice::InOrder(columns)) => (Some(columns), Origin::Table(Wrapping::None)),
                None => (None, Origin::Table(Wrapping::None)),
            },
        };
        let uneven = match (&columns, origin) {
            (None, Origin::Table(Wrapping::Any)) => Uneven::Any,
            (None, _) if target.is_scalar() && !self.has_aligning_tabs => Uneven::ShortLast,
            _ => Uneven::None,
        };
        let body = Body::new(self, columns.as_deref(), Gatherer::new(target.holds_only_floats()));
        let (numbers, rows) = body.read(uneven)?;
        let shape = match rows.filter(|&rows| origin != Origin::List && (rows > 1 || columns.is_some())) {
            Some(rows) => vec![rows, numbers.len() / rows.max(1)],
            None => vec![numbers.len()],
        };
        Ok(Grid::new(numbers, shape, origin))
    }

    /// None for all the columns of a table with no header.
    fn choose(&self, target: &Target) -> Result<Option<Choice>> {
        let is_of_scalars = target.is_scalar();
        let takes_fractions =
            is_of_scalars && !target.is_integer() && self.separator == b',' && !self.has_one_row;
        if self.may_be_one_column && (takes_fractions || self.has_padded_cells) {
            let line = line_number(&self.text, self.body);
            return Err(error!(
                Malformed,
                "line {line} is ambiguous: each row could be several values or one"
            )
            .help("add `:*` to the file's name to take several; to take one, write it as 1234.5"));
        }
        if let Some(header) = &self.header {
            return columns::choose(header, target).map(Some);
        }
        if is_of_scalars && (self.has_one_row || self.width == 1) {
            return Ok(None);
        }
        // A remark is no header if it names nothing, unless it would keep columns from being interleaved.
        let mut doubt = None;
        for words in &self.remarks {
            let fits = words.len() == self.width;
            match columns::choose(words, target) {
                Ok(choice @ Choice::ByName(_)) if fits => return Ok(Some(choice)),
                Err(error) if fits && is_of_scalars && self.separator == BLANKS => doubt = Some(error),
                _ if !is_of_scalars && columns::names_a_part(words, target) => {
                    let text =
                        "the line above the rows names some of the values, but not one for each column";
                    doubt = Some(error!(Usage, "{text}").help(columns::help_by_number(target)));
                }
                _ => {}
            }
        }
        doubt.map_or(Ok(None), Err)
    }
}

/// That of the first number that has only one reading. Semicolons go with decimal commas.
fn decimal_mark(text: &str, body: usize, separator: u8) -> Result<Option<DecimalMark>> {
    if !text[body..].contains(if separator == b',' { '"' } else { ',' }) {
        return Ok(None);
    }
    let (mut rows, mut mark, mut has_points) = (Rows::new(text, body, separator), None, false);
    let mut has_commas = false;
    while mark.is_none() && rows.advance(|_, _| Ok(()))? {
        rows.read(|_, cell| {
            let cell = unquoted(cell);
            mark = mark.or_else(|| DecimalMark::shown_by(cell));
            has_points |= cell.contains('.') && marks::is_number(cell);
            has_commas |= cell.contains(',') && marks::is_number(cell);
            Ok(())
        })?;
    }
    Ok(mark.or((separator == b';' && has_commas && !has_points).then_some(DecimalMark::Comma)))
}

fn words_of(remark: &str) -> Vec<&str> {
    let remark = remark.trim_start_matches('#').trim_end_matches([',', ';', '|']);
    match remark.contains([',', ';', '\t', '|']) {
        true => remark.split([',', ';', '\t', '|']).map(|word| unquoted(word.trim())).collect(),
        false => remark.split_whitespace().filter(|word| !word.starts_with(['(', '['])).collect(),
    }
}

/// As the rows `1,5` and `2,25` may be, or `1 000` and `2 500`.
fn may_be_one_column(rows: &[Row], separator: u8) -> bool {
    let is_one_number = |row: &Row| {
        let unsigned = row.cells.iter().map(|cell| cell.trim_start_matches('-'));
        let wholes = unsigned.map(|cell| cell.split(['.', 'e', 'E']).next().unwrap_or(cell));
        let has_a_decimal_comma = separator == b','
            && matches!(row.cells[..], [_] | [_, _])
            && wholes.clone().all(marks::is_digits)
            && !row.cells.iter().any(|cell| cell.contains('.'));
        let is_signed_later = row.cells[1..].iter().any(|cell| cell.starts_with('-'));
        let has_an_early_point = row.cells.iter().rev().skip(1).any(|cell| cell.contains('.'));
        let is_grouped = !has_an_early_point && (row.cells.len() == 1 || marks::are_thousands(wholes));
        !is_signed_later && (has_a_decimal_comma || is_grouped)
    };
    let is_split = rows.iter().any(|row| row.cells.len() > 1);
    matches!(separator, b',' | BLANKS) && is_split && rows.iter().all(is_one_number)
}

fn is_padded(cell: &str) -> bool {
    matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..])
}

/// With no index, pandas's numbers for its columns differ from its floats only in having no point.
fn may_number_columns(rows: &[Row]) -> bool {
    let is_floats = |row: &Row| row.cells.iter().all(|cell| cell.contains(['.', ',', 'e']));
    rows.len() > 1 && head::counts_from(0, rows[0].cells.iter().copied()) && rows[1..].iter().all(is_floats)
}
