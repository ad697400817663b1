//! The form that every reader gives its numbers in.

use serde_json::Value;

use super::number::json_number;
use crate::format::Number;

/// Numbers in row-major order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Grid {
    pub numbers: Vec<Number>,
    /// Outermost first. A plain list has one entry.
    pub shape: Vec<usize>,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Origin {
    /// The shape says what the axes are.
    #[default]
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
    Some(Grid {
        numbers: level.into_iter().map(json_number).collect::<Option<_>>()?,
        shape,
        origin: Origin::Array,
    })
}
