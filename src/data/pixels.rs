//! Fits a grid of numbers to an image: its size, and its number of channels.

use std::borrow::Cow;

use super::grid::{Grid, Origin};
use super::numbers::{Column, Numbers};
use crate::Result;
use crate::diagnostic::ensure;
use crate::vulkan::resources::ImageShape;

/// The image size, from the width on, that a grid implies, and the channels that it has to a texel.
/// A plain list implies no size.
pub fn size_and_channels(
    grid: &Grid,
    image: ImageShape,
    channels: usize,
) -> Result<(Option<Vec<u64>>, usize)> {
    let (axes, given): (Vec<usize>, usize) = match (grid.origin, &grid.shape[..]) {
        (_, [] | [_]) => return Ok((None, channels)),
        // A cube's faces, or the layers of an array of them, stand one under the other.
        (Origin::Picture { .. }, &[height, width, given]) if image.cube => {
            (vec![height / width, width, width], given)
        }
        (Origin::Picture { .. }, &[height, width, given]) => (vec![height, width], given),
        (Origin::Table(_), &[rows, columns]) if columns.is_multiple_of(channels) => {
            match columns == channels {
                true => return Ok((None, channels)),
                false => (vec![rows, columns / channels], channels),
            }
        }
        (_, [axes @ .., given]) if axes.len() >= image.rank() => (axes.to_vec(), *given),
        (_, axes) => (axes.to_vec(), 1),
    };
    let is_picture = matches!(grid.origin, Origin::Picture { .. });
    ensure!(
        given > 0 && (given <= channels || is_picture),
        Usage,
        "the data has {given} channels, and the image {channels}"
    );
    Ok((Some(axes.iter().rev().map(|&length| length as u64).collect()), given))
}

/// The grid's numbers with `wanted` channels to a texel. Grey fills red, green and blue, and a
/// missing alpha is opaque.
pub fn with_channels(grid: &Grid, given: usize, wanted: usize) -> Result<Cow<'_, Numbers>> {
    if given == wanted {
        return Ok(Cow::Borrowed(&grid.numbers));
    }
    let (is_picture, opaque) = match grid.origin {
        Origin::Picture { white } => (true, white),
        Origin::Bytes => (false, 255),
        _ => (false, 1),
    };
    let channel = |index: usize| match (given, index) {
        (1, 0..3) => Column::At(0),
        (2, 0..3) if is_picture && wanted > 2 => Column::At(0),
        (2, 3) if is_picture => Column::At(1),
        _ if index < given => Column::At(index),
        _ => Column::Always(if index == 3 { opaque } else { 0 }),
    };
    grid.numbers.columns(given, &Vec::from_iter((0..wanted).map(channel))).map(Cow::Owned)
}
