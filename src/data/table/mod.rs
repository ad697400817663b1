//! Tables of text, as people, spreadsheets, pandas, R and NumPy save them.
//!
//! A table has one reading or is refused. It stays text until a layout tells which columns are wanted.
//! Then a [`Sample`] of its first lines gives the [`header`], [`ambiguity`] rules out a second reading,
//! and the [`Body`] parses those columns alone.

mod ambiguity;
mod body;
mod cells;
mod header;
mod line;
mod marks;
mod sample;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use super::columns::{self, Choice, ElementShape, Heading, Selection};
use super::grid::{Grid, Origin, Wrapping};
use super::numbers::Gatherer;
use crate::Result;
use crate::diagnostic::ensure;
use body::{Body, Uneven};
use cells::BLANKS;
use header::{Header, without_numbers};
use line::MOST_CELLS;
use sample::Sample;

#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    text: Arc<String>,
    /// For errors, which come only once the table is used.
    file: String,
    separator: u8,
    /// Whether tabs count as blanks, so that only the length of a row shows that it lacks a value.
    has_aligning_tabs: bool,
    /// The `:COLUMNS` after the file's name.
    list: Option<String>,
}

impl Table {
    /// In a file that `is_tsv` by its name, every tab ends a cell.
    pub fn read(text: String, file: String, is_tsv: bool, list: Option<&str>) -> Result<Self> {
        let separator = sample::separator(&text, is_tsv);
        let has_aligning_tabs = separator == BLANKS && text.contains('\t');
        let text = Arc::new(if has_aligning_tabs { text.replace('\t', " ") } else { text });
        Sample::read(&text, separator)?;
        Ok(Self { text, file, separator, has_aligning_tabs, list: list.map(str::to_owned) })
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    /// How many numbers each row gives to a vector that may be shorter or longer. None for a plain list.
    pub fn row_length(&self, target: &ElementShape, others: &[&str]) -> Option<usize> {
        let sample = Sample::read(&self.text, self.separator).ok()?;
        let own_columns = |headings: &[Heading]| columns::row_length(headings, target, others);
        let header = match self.list {
            Some(_) => self.header(&sample, target),
            None => find_header(&sample, |headings| own_columns(&without_numbers(headings)).is_some()),
        };
        match (self.selection(&sample, header.as_ref()).ok()?, header) {
            (Some(Selection::These(columns)), _) => Some(columns.len()),
            (Some(Selection::All), Some(header)) => Some(columns::all(&header.headings).len()),
            (None, Some(header)) => own_columns(&header.headings),
            (_, None) => (sample.values().len() > 1).then(|| sample.after_titles().width()),
        }
    }

    /// The numbers that are for a target.
    pub fn grid(&self, target: &ElementShape) -> Result<Grid> {
        self.read_for(target).map_err(|error| error.within(&self.file))
    }

    fn read_for(&self, target: &ElementShape) -> Result<Grid> {
        let sample = Sample::read(&self.text, self.separator)?;
        let header = self.header(&sample, target);
        let headings = header.as_ref().map(|header| &header.headings[..]);
        let width = headings.map_or(0, <[Heading]>::len);
        ensure!(width < MOST_CELLS, Limit, "the header is past the limit of 131,071 columns");

        let selection = self.selection(&sample, header.as_ref())?;
        if selection.is_none() && header.as_ref().is_none_or(|header| header.is_one_short) {
            ambiguity::check_is_not_one_column(&sample, target)?;
        }
        if header.is_none() {
            check_needs_no_header(&sample, selection.as_ref(), target)?;
        }
        let (columns, origin) = wanted_columns(selection, headings, target)?;
        if let (Some(header), Some(columns)) = (&header, &columns) {
            ambiguity::check_is_not_shifted(&sample, header, columns)?;
        }

        let uneven = match (&columns, origin) {
            (None, Origin::Table(Wrapping::Any)) => Uneven::Any,
            (None, _) if target.is_scalar() && !self.has_aligning_tabs => Uneven::ShortLast,
            _ => Uneven::None,
        };
        let numbers = Gatherer::new(target.holds_only_floats());
        let (numbers, rows) =
            Body::new(&sample, header.as_ref(), columns.as_deref(), numbers).read(uneven)?;
        let shape = match rows.filter(|&rows| origin != Origin::List && (rows > 1 || columns.is_some())) {
            Some(rows) => vec![rows, numbers.len() / rows.max(1)],
            None => vec![numbers.len()],
        };
        Ok(Grid::new(numbers, shape, origin))
    }

    fn header(&self, sample: &Sample, target: &ElementShape) -> Option<Header> {
        let width = sample.after_titles().width();
        let is_a_position = |item: &str| item == "*" || item.trim().parse().is_ok_and(|at: usize| at < width);
        let is_named = |headings: &[Heading]| columns::are_named_in(&without_numbers(headings), target);
        // Above `1 2 3`, `# input for f` may well be a remark, so it is left to be refused.
        let is_one_row = sample.values().len() == 1 && self.separator == BLANKS && target.is_scalar();
        match &self.list {
            None if is_one_row => header::by_name(sample, is_named).or_else(|| header::by_place(sample)),
            None => find_header(sample, is_named),
            Some(list) if list.split(',').all(is_a_position) => header::by_place(sample),
            Some(list) => {
                find_header(sample, |headings| Selection::parse(list, Some(headings), headings.len()).is_ok())
            }
        }
    }

    fn selection(&self, sample: &Sample, header: Option<&Header>) -> Result<Option<Selection>> {
        let headings = header.map(|header| &header.headings[..]);
        let width = headings.map_or(sample.after_titles().width(), <[Heading]>::len);
        self.list.as_deref().map(|list| Selection::parse(list, headings, width)).transpose()
    }
}

fn find_header(sample: &Sample, names_what_is_wanted: impl Fn(&[Heading]) -> bool) -> Option<Header> {
    header::by_name(sample, &names_what_is_wanted)
        .or_else(|| header::in_remarks(sample).find(|header| names_what_is_wanted(&header.headings)))
        .or_else(|| header::by_place(sample))
}

fn check_needs_no_header(
    sample: &Sample,
    selection: Option<&Selection>,
    target: &ElementShape,
) -> Result<()> {
    if selection.is_some() {
        ambiguity::check_first_row_has_no_headings(sample)?;
    }
    if selection != Some(&Selection::All) {
        ambiguity::check_first_row_is_not_from_pandas(sample)?;
    }
    if selection.is_none() {
        ambiguity::check_no_line_names_columns(sample, target)?;
        ambiguity::check_has_no_index(sample, target)?;
    }
    Ok(())
}

/// None stands for every cell.
fn wanted_columns(
    selection: Option<Selection>,
    headings: Option<&[Heading]>,
    target: &ElementShape,
) -> Result<(Option<Vec<usize>>, Origin)> {
    Ok(match (selection, headings) {
        (Some(Selection::All), _) => (headings.map(columns::all), Origin::Table(Wrapping::Any)),
        (Some(Selection::These(columns)), _) => (Some(columns), Origin::Table(Wrapping::Elements)),
        (None, Some(headings)) => match columns::choose(headings, target)? {
            Choice::ByName(columns) => (Some(columns), Origin::List),
            Choice::InOrder(columns) => (Some(columns), Origin::Table(Wrapping::None)),
        },
        (None, None) => (None, Origin::Table(Wrapping::None)),
    })
}
