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
use crate::diagnostic::error;
use crate::{Error, Result};
use body::{Body, Uneven};
use cells::{BLANKS, line_number};
use head::{Fit, Head, Line};

#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    text: Arc<String>,
    /// For errors, which come only once the table is used.
    file: String,
    separator: u8,
    /// Whether tabs count as blanks, so that only the length of a row shows that it lacks a value.
    has_aligning_tabs: bool,
    head: Box<Head>,
    /// The `:COLUMNS` after the file's name.
    list: Option<String>,
}

impl Table {
    /// In a file that `is_tsv` by its name, every tab ends a cell.
    pub fn read(mut text: String, file: String, is_tsv: bool, list: Option<&str>) -> Result<Self> {
        let separator = head::separator(&text, is_tsv);
        let has_aligning_tabs = separator == BLANKS && text.contains('\t');
        if has_aligning_tabs {
            let mut bytes = text.into_bytes();
            bytes.iter_mut().filter(|byte| **byte == b'\t').for_each(|tab| *tab = BLANKS);
            text = String::from_utf8(bytes).expect("one ASCII character has replaced another");
        }
        let (head, list) = (Box::new(Head::read(&text, separator)?), list.map(str::to_owned));
        Ok(Self { text: Arc::new(text), file, separator, has_aligning_tabs, head, list })
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    /// How many numbers each row gives to a vector that may be shorter or longer. None for a plain list.
    pub fn row_length(&self, target: &Target, others: &[&str]) -> Option<usize> {
        let header = self.header(target);
        let unnamed = (header.is_none() && !self.head.has_one_row).then_some(self.width(None));
        match self.selection(header).ok()? {
            Some(Selection::These(columns)) => Some(columns.len()),
            Some(Selection::All) => header.map(|line| columns::all(&line.headings).len()).or(unnamed),
            None => self
                .candidates()
                .find_map(|line| columns::row_length(&line.headings, target, others))
                .or(unnamed),
        }
    }

    /// The numbers that are for a target.
    pub fn grid(&self, target: &Target) -> Result<Grid> {
        self.read_for(target).map_err(|error| error.within(&self.file))
    }

    fn read_for(&self, target: &Target) -> Result<Grid> {
        let header = self.header(target);
        let (headings, selection) = (header.map(|line| &line.headings[..]), self.selection(header)?);
        if header.is_none_or(|line| matches!(line.fit, Fit::Short { .. })) && selection.is_none() {
            self.check_is_not_one_column(target)?;
        }
        let (columns, origin) = match (selection, headings) {
            (Some(Selection::All), _) => (headings.map(columns::all), Origin::Table(Wrapping::Any)),
            (Some(Selection::These(columns)), _) => (Some(columns), Origin::Table(Wrapping::Elements)),
            (None, Some(headings)) => match columns::choose(headings, target)? {
                Choice::ByName(columns) => (Some(columns), Origin::List),
                Choice::InOrder(columns) => (Some(columns), Origin::Table(Wrapping::None)),
            },
            (None, None) => (None, Origin::Table(Wrapping::None)),
        };
        match header {
            Some(header) => self.check_is_not_shifted(header, columns.as_deref().unwrap_or_default())?,
            None => self.check_has_no_header(target)?,
        }
        let uneven = match (&columns, origin) {
            (None, Origin::Table(Wrapping::Any)) => Uneven::Any,
            (None, _) if target.is_scalar() && !self.has_aligning_tabs => Uneven::ShortLast,
            _ => Uneven::None,
        };
        let body = Body::new(self, header, columns.as_deref(), Gatherer::new(target.holds_only_floats()));
        let (numbers, rows) = body.read(uneven)?;
        let shape = match rows.filter(|&rows| origin != Origin::List && (rows > 1 || columns.is_some())) {
            Some(rows) => vec![rows, numbers.len() / rows.max(1)],
            None => vec![numbers.len()],
        };
        Ok(Grid::new(numbers, shape, origin))
    }

    fn candidates(&self) -> impl Iterator<Item = &Line> {
        self.head.lines.iter().filter(|line| line.fit != Fit::None)
    }

    /// The line that names what is wanted, or else the one that looks like a header.
    fn header(&self, target: &Target) -> Option<&Line> {
        let is_a_position =
            |item: &str| item == "*" || item.trim().parse().is_ok_and(|at: usize| at < self.width(None));
        let names_it = |line: &&Line| match &self.list {
            Some(list) => !list.split(',').all(is_a_position) && self.selection(Some(line)).is_ok(),
            None => !self.is_a_lists_remark(line, target) && is_named_in(&line.headings, target),
        };
        self.candidates().find(names_it).or(self.head.header.as_ref())
    }

    /// Above one row or column of scalars, only what is laid out as a header can be one.
    fn is_a_lists_remark(&self, line: &Line, target: &Target) -> bool {
        let is_laid_out = line.fit != Fit::None && (line.fit != Fit::Comment || self.separator != BLANKS);
        target.is_scalar() && (self.head.has_one_row || self.width(None) == 1) && !is_laid_out
    }

    fn selection(&self, header: Option<&Line>) -> Result<Option<Selection>> {
        let parse = |list| Selection::parse(list, header.map(|line| &line.headings[..]), self.width(header));
        self.list.as_deref().map(parse).transpose()
    }

    fn width(&self, header: Option<&Line>) -> usize {
        header.map_or(self.head.first_row.1, |line| line.headings.len())
    }

    fn ambiguous(&self, at: usize, readings: &str) -> Error {
        error!(Malformed, "line {} is ambiguous: {readings}", line_number(&self.text, at))
    }

    fn check_is_not_one_column(&self, target: &Target) -> Result<()> {
        let Head { may_be_one_column, seems_one_column, has_one_row, first_row, .. } = *self.head;
        let takes_fractions =
            target.is_scalar() && !target.is_integer() && self.separator == b',' && !has_one_row;
        if may_be_one_column && (takes_fractions || seems_one_column) {
            return Err(self
                .ambiguous(first_row.0, "each row could be several values or one")
                .help("add `:*` to the file's name to take several; to take one, write it as 1234.5"));
        }
        Ok(())
    }

    /// The cell that a row has too many may be its last, or half of `1,5`. It is a row's name only if the
    /// first heading is wanted, and so cannot be that of labels.
    fn check_is_not_shifted(&self, header: &Line, columns: &[usize]) -> Result<()> {
        match header.fit {
            Fit::Short { has_labels } if !columns.contains(&1) || (!has_labels && self.separator == b',') => {
                Err(self
                    .ambiguous(header.start, "it has a heading too few, for the first column or for another")
                    .help("give every column a heading, and quote numbers that have a comma"))
            }
            _ => Ok(()),
        }
    }

    /// Fails if taking every cell in order would pass over names, or take headings for values.
    fn check_has_no_header(&self, target: &Target) -> Result<()> {
        let (head, is_scalar) = (&self.head, target.is_scalar());
        let first = head.first_row.0;
        let is_a_row = "it could be values, or head the columns";
        if self.list.is_some() && head.may_have_numeric_headings {
            let help = "add the columns to the file's name by these headings, or put a header above it";
            return Err(self.ambiguous(first, is_a_row).help(help));
        }
        if head.may_number_columns && self.list.as_deref() != Some("*") {
            let help = "to take it as values, add `:*` to the file's name or write its 0 as 0.0; to leave it out, start it with `# `";
            return Err(self.ambiguous(first, is_a_row).help(help));
        }
        if self.list.is_some() {
            return Ok(());
        }
        let may_head = |line: &&Line| line.fit != Fit::FirstRow && !self.is_a_lists_remark(line, target);
        for Line { start, fit, headings, .. } in head.lines.iter().rev().filter(may_head) {
            if is_named_in(headings, target) || (!is_scalar && columns::names_a_part(headings, target)) {
                let text = "it names some of the values, but not one for each column";
                return Err(self.ambiguous(*start, text).help(columns::help_by_number(target)));
            }
            if is_scalar && matches!(fit, Fit::Comment | Fit::Short { .. }) {
                let last = headings[headings.len() - 1].name.escape_debug();
                return Err(self.ambiguous(*start, "it could be a remark, or name the columns").help(format!(
                    "add `:*` to the file's name to take all, row by row, or `:{last}` for that column alone"
                )));
            }
        }
        Ok(())
    }
}

fn is_named_in(headings: &[Heading], target: &Target) -> bool {
    matches!(columns::choose(headings, target), Ok(Choice::ByName(_)))
}
