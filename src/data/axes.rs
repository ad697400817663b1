//! Whether the rows and axes of some data agree with the elements that it is to fill.

use super::columns::{self, ElementShape};
use super::grid::{Grid, Origin, Wrapping};
use crate::Result;
use crate::diagnostic::{counted, error};
use crate::ir::layout::{Layout, Shape};

/// Fails if filling the scalars in order would shift the elements.
pub fn check(grid: &Grid, layout: &Layout, path: &str) -> Result<()> {
    let axes = axes_of(layout);
    let innermost = axes.last().copied().flatten().unwrap_or(0);
    if axes.len() < 2 || innermost == 0 {
        return Ok(());
    }
    let spell = |lengths: Vec<String>| format!("({})", lengths.join(", "));
    let own =
        spell(axes.iter().map(|length| length.map_or("N".to_owned(), |length| length.to_string())).collect());
    let inner: Vec<u64> = axes[1..].iter().flatten().copied().collect();
    match grid.origin {
        Origin::Array | Origin::Bytes if !array_agrees(&grid.shape, &inner) => {
            let given = spell(grid.shape.iter().map(usize::to_string).collect());
            Err(error!(Usage, "the data has the shape {given}, and `{path}` the shape {own}")
                .help("transpose or reshape it; a flat array fills the scalars in order"))
        }
        Origin::Table(wrapping) if !rows_agree(&grid.shape, &inner, wrapping) => {
            let row = counted(grid.shape[1] as u64, "value");
            Err(error!(Usage, "a row has {row}, and `{path}` has the shape {own}")
                .help(columns::help_by_number(&ElementShape { path, layout })))
        }
        _ => Ok(()),
    }
}

/// The lengths of nested arrays, none for a runtime one. A struct's scalars make one last axis.
fn axes_of(mut layout: &Layout) -> Vec<Option<u64>> {
    let mut axes = Vec::new();
    loop {
        layout = match &layout.shape {
            Shape::Array { element, length, .. } => {
                axes.push(*length);
                element
            }
            Shape::Struct(members) if members.len() == 1 => &members[0].layout,
            Shape::Struct(_) | Shape::Packed(_) => {
                axes.push(Some(layout.scalars));
                return axes;
            }
            Shape::Leaf(_) | Shape::Reference(_) => return axes,
        };
    }
}

/// A flat array agrees with anything. Otherwise its last axes must make the innermost one, or its
/// very last several whole ones, as 16 does for a 4x4 matrix.
fn array_agrees(shape: &[usize], inner: &[u64]) -> bool {
    let shape: Vec<u64> = shape.iter().map(|&length| length as u64).filter(|&length| length != 1).collect();
    let products = |axes: &[u64]| -> Vec<u64> {
        (0..axes.len()).map(|from| axes[from..].iter().copied().fold(1, u64::saturating_mul)).collect()
    };
    let (given, own) = (products(&shape), products(inner));
    // With an axis for each of the element's, those must hold one element.
    let has_every_axis = inner.len() > 1 && shape.len() > inner.len();
    if has_every_axis && !given.contains(&own[0]) {
        return false;
    }
    let innermost = own.last().copied().unwrap_or(1);
    shape.len() < 2
        || innermost == 1
        || given.contains(&innermost)
        || shape.last().is_some_and(|last| own.contains(last))
}

/// A row is one element, or one of its own rows. A single column is a plain list.
fn rows_agree(shape: &[usize], inner: &[u64], wrapping: Wrapping) -> bool {
    let &[_, width @ (2..)] = shape else { return true };
    let mut sizes = (0..inner.len()).map(|from| inner[from..].iter().copied().fold(1, u64::saturating_mul));
    match wrapping {
        Wrapping::None => sizes.any(|size| size == width as u64 || size == 1),
        Wrapping::Elements => sizes.any(|size| (width as u64).is_multiple_of(size)),
        Wrapping::Any => true,
    }
}
