//! The form that every reader gives its numbers in.

use std::borrow::Cow;

use super::columns::{self, Choice, ElementShape, Heading, Holds, Selection};
use super::numbers::{Column, Numbers};
use crate::Result;
use crate::diagnostic::{ensure, error};

/// Numbers in row-major order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Grid {
    pub numbers: Numbers,
    /// Outermost first. A plain list has one entry.
    pub shape: Vec<usize>,
    pub origin: Origin,
    /// Of a structured array. The last axis has those that hold numbers.
    pub fields: Vec<Heading>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Origin {
    /// Numbers one after another.
    #[default]
    List,
    /// The shape says what the axes are.
    Array,
    /// An array of bytes, which a normalized image takes as pixels.
    Bytes,
    /// Rows and columns.
    Table(Wrapping),
    /// Rows, columns and channels, in which `white` stands for 1.
    Picture { white: u16 },
}

/// How far the rows of a table may differ from the elements that they fill.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wrapping {
    None,
    /// The user has listed the columns, so a row may have several whole elements.
    Elements,
    /// The user has asked for all of them, row by row.
    Any,
}

impl Origin {
    pub fn may_wrap(self) -> bool {
        matches!(self, Self::Table(Wrapping::Elements | Wrapping::Any))
    }
}

impl Grid {
    pub fn new(numbers: Numbers, shape: Vec<usize>, origin: Origin) -> Self {
        Self { numbers, shape, origin, fields: Vec::new() }
    }

    pub fn list(numbers: Numbers) -> Self {
        Self { shape: vec![numbers.len()], numbers, ..Self::default() }
    }

    pub fn upside_down(&self) -> Result<Self> {
        let (count, row) = (self.numbers.len(), self.shape[1..].iter().product::<usize>().max(1));
        let rows = (0..count / row).rev().map(|index| index * row..(index + 1) * row);
        Ok(Self::new(self.numbers.pick(count, rows)?, self.shape.clone(), self.origin))
    }

    /// The fields, or the places along the last axis, that a `:COLUMNS` lists.
    pub fn select(&self, list: &str) -> Result<Self> {
        let fields = Some(&self.fields[..]).filter(|fields| !fields.is_empty());
        let width = fields.map_or(if let [_, .., last] = self.shape[..] { last } else { 1 }, <[_]>::len);
        match Selection::parse(list, fields, width)? {
            Selection::These(columns) => self.columns(&columns, Origin::Table(Wrapping::Elements)),
            Selection::All if fields.is_some() => {
                self.columns(&Vec::from_iter(0..width), Origin::Table(Wrapping::Any))
            }
            Selection::All => Ok(Self::list(self.numbers.clone())),
        }
    }

    /// Of a structured array, the fields that are for a target.
    pub fn for_target(&self, target: &ElementShape) -> Result<Cow<'_, Self>> {
        if self.fields.is_empty() {
            return Ok(Cow::Borrowed(self));
        }
        let (Choice::ByName(columns) | Choice::InOrder(columns)) = columns::choose(&self.fields, target)?;
        self.columns(&columns, Origin::Array).map(Cow::Owned)
    }

    /// As [`Data::row_length`](super::Data::row_length).
    pub fn row_length(&self, target: &ElementShape, others: &[&str]) -> Option<usize> {
        match self.shape[..] {
            _ if !self.fields.is_empty() => columns::row_length(&self.fields, target, others),
            [_, length] => Some(length),
            _ => None,
        }
    }

    /// They count the fields of text too.
    fn columns(&self, columns: &[usize], origin: Origin) -> Result<Self> {
        let is_text = |field: &&Heading| matches!(field.holds, Holds::Text { .. });
        if let Some(field) = columns.iter().filter_map(|&column| self.fields.get(column)).find(is_text) {
            return Err(error!(Malformed, "the field `{}` holds no numbers", field.name.escape_debug()));
        }
        let place =
            |&column: &usize| Column::At(column - self.fields.iter().take(column).filter(is_text).count());
        let (mut shape, is_a_column) = (self.shape.clone(), self.fields.is_empty() && self.shape.len() < 2);
        let width = if is_a_column { 1 } else { shape.pop().unwrap_or(1) };
        ensure!(width > 0, Usage, "the array has no columns");
        // A table has two axes. An image's rows and columns stay apart.
        let origin =
            if shape.len() == 1 || origin == Origin::Table(Wrapping::Any) { origin } else { Origin::Array };
        shape.push(columns.len());
        Ok(Self::new(self.numbers.columns(width, &Vec::from_iter(columns.iter().map(place)))?, shape, origin))
    }
}
