//! The form that every reader gives its numbers in.

use std::collections::BTreeMap;

use serde_json::Value;

use super::number::json_number;
use super::numbers::{Column, Numbers};
use crate::diagnostic::counted;
use crate::{Diagnostic, Result};

/// Numbers in row-major order.
#[derive(Clone, Debug, Default)]
pub struct Grid {
    pub numbers: Numbers,
    /// Outermost first. A plain list has one entry.
    pub shape: Vec<usize>,
    pub origin: Origin,
    /// The lines that may name its columns, the likeliest first.
    pub headers: Vec<Header>,
    /// Of text: each length that a row has, and the first line that has it.
    pub row_lengths: BTreeMap<usize, usize>,
    /// Of how the file was read.
    pub doubts: Vec<Diagnostic>,
}

/// The name that a first column gets if it counts the rows, and the header is one name short.
pub const UNNAMED_COUNT: &str = "#";

/// The names of a table's columns, or of a structured array's fields.
#[derive(Clone, Debug, Default)]
pub struct Header {
    /// Those whose numbers are in the grid.
    pub names: Vec<String>,
    /// The name of each that was left out for holding text, and where that shows.
    pub text_columns: Vec<(String, String)>,
    /// Whether it may be a title or a comment.
    pub is_doubtful: bool,
}

impl Grid {
    pub fn new(numbers: Numbers, shape: Vec<usize>, origin: Origin) -> Self {
        Self { numbers, shape, origin, ..Self::default() }
    }

    /// The header, if it surely is one.
    pub fn header(&self) -> Option<&Header> {
        self.headers.first().filter(|header| !header.is_doubtful)
    }

    /// The index of the one that has this name, in any case.
    #[cfg(feature = "cli")]
    pub fn column_named(&self, name: &str) -> Option<usize> {
        let names = &self.header().filter(|header| self.shape.get(1) == Some(&header.names.len()))?.names;
        names.iter().position(|own| own.trim().eq_ignore_ascii_case(name))
    }

    /// Names the first row that is not as long as the first of all.
    pub fn uneven_rows(&self) -> Option<String> {
        let mut rows = Vec::from_iter(self.row_lengths.iter().map(|(&length, &line)| (line, length)));
        rows.sort_unstable();
        let [(first, usual), (line, length), ..] = rows[..] else { return None };
        Some(format!("line {line} has {}, but line {first} has {usual}", counted(length as u64, "value")))
    }

    /// Some of each row's numbers, where a row has `width`.
    pub fn columns(&self, width: usize, columns: &[usize]) -> Result<Numbers> {
        self.numbers.columns(width, &Vec::from_iter(columns.iter().copied().map(Column::At)))
    }

    pub fn upside_down(&self) -> Result<Self> {
        let (count, row) = (self.numbers.len(), self.shape[1..].iter().product::<usize>().max(1));
        let rows = (0..count / row).rev().map(|index| index * row..(index + 1) * row);
        Ok(Self::new(self.numbers.pick(count, rows)?, self.shape.clone(), self.origin))
    }

    pub fn list(numbers: Numbers) -> Self {
        Self { shape: vec![numbers.len()], numbers, ..Self::default() }
    }
}

/// How the numbers were labelled and laid out in their file does not count.
impl PartialEq for Grid {
    fn eq(&self, other: &Self) -> bool {
        (&self.numbers, &self.shape, self.origin) == (&other.numbers, &other.shape, other.origin)
    }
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
    /// Rows and columns of text.
    Table,
    /// As `Table`, but each row could also be one number with a decimal comma.
    DoubtfulTable,
    /// Rows, columns and channels, in which `white` stands for 1.
    Picture { white: u16 },
}

/// Nested arrays of numbers as a grid, if they are rectangular.
pub fn json_grid(value: &Value) -> Option<Grid> {
    let shape: Vec<usize> =
        std::iter::successors(value.as_array(), |items| items.first()?.as_array()).map(Vec::len).collect();
    let mut level = vec![value];
    for &length in &shape {
        let arrays = level.iter().map(|value| value.as_array().filter(|items| items.len() == length));
        level = arrays.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect();
    }
    let origin = if shape.len() > 1 { Origin::Array } else { Origin::List };
    Some(Grid::new(Numbers::Mixed(level.into_iter().map(json_number).collect::<Option<_>>()?), shape, origin))
}
