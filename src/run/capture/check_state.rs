//! Holds what a capture has of a program's state to the values that Vulkan takes, since a driver checks none.

use std::ops::RangeInclusive;

use super::manifest::{CapturedDraw, CapturedKind, CapturedPart, CapturedResource};
use crate::Result;
use crate::diagnostic::ensure;
use crate::vulkan::resources::Aspects;
use crate::vulkan::state::{DrawState, SamplerState};
use crate::vulkan::texels::{FormatFacts, Texels};

const COMPARISONS: RangeInclusive<i32> = 0..=7;
/// Those that leave the colour to the program.
const CUSTOM_BORDERS: RangeInclusive<i32> = 1_000_287_003..=1_000_287_004;

/// Each has a name, and whether its value is one that Vulkan has.
fn check_all(fields: &[(&str, bool)]) -> Result<()> {
    for (name, is_sound) in fields {
        ensure!(*is_sound, Malformed, "`{name}` has a value that a run cannot give Vulkan");
    }
    Ok(())
}

fn are_in(values: &[i32], range: RangeInclusive<i32>) -> bool {
    values.iter().all(|value| range.contains(value))
}

fn is_a_sample_count(samples: u32) -> bool {
    samples.is_power_of_two() && samples <= 64
}

pub fn check_sampler(own: &SamplerState) -> Result<()> {
    let borders = if own.custom_border.is_some() { CUSTOM_BORDERS } else { 0..=5 };
    check_all(&[
        ("mag_filter", are_in(&[own.mag_filter], 0..=1)),
        ("min_filter", are_in(&[own.min_filter], 0..=1)),
        ("mipmap_mode", are_in(&[own.mipmap_mode], 0..=1)),
        ("address_modes", are_in(&own.address_modes, 0..=4)),
        ("lod_range", own.lod_range[0] <= own.lod_range[1]),
        ("max_anisotropy", own.max_anisotropy.is_none_or(|most| most >= 1.0)),
        ("compare_op", are_in(own.compare_op.as_slice(), COMPARISONS)),
        ("border_color", borders.contains(&own.border_color)),
        ("reduction_mode", are_in(&[own.reduction_mode], 0..=2)),
    ])
}

pub fn check_draw(
    CapturedDraw { state, calls, index_bytes }: &CapturedDraw,
    size: Option<[u32; 2]>,
) -> Result<()> {
    let DrawState { scissor, stencil, blends, .. } = state;
    let is_inside =
        |axis: usize| size.is_some_and(|size| scissor[axis].saturating_add(scissor[axis + 2]) <= size[axis]);
    let equations = || blends.iter().flat_map(|blend| [blend.color, blend.alpha]);
    check_all(&[
        (
            "calls",
            !calls.is_empty()
                && calls.iter().all(|call| call.first_instance.checked_add(call.instances).is_some()),
        ),
        ("index_bytes", matches!(index_bytes, None | Some(1 | 2 | 4))),
        ("topology", are_in(&[state.topology], 0..=9)),
        (
            "viewport",
            state.viewport[2] > 0.0 && state.viewport[4..].iter().all(|depth| (0.0..=1.0).contains(depth)),
        ),
        ("scissor", is_inside(0) && is_inside(1)),
        ("polygon_mode", are_in(&[state.polygon_mode], 0..=2)),
        ("cull_mode", state.cull_mode <= 3),
        ("front_face", are_in(&[state.front_face], 0..=1)),
        ("line_mode", are_in(&[state.line_mode], 0..=3)),
        ("samples", is_a_sample_count(state.samples)),
        ("depth_compare_op", COMPARISONS.contains(&state.depth_compare_op)),
        (
            "stencil",
            stencil.iter().all(|face| are_in(&face.ops, 0..=7) && COMPARISONS.contains(&face.compare_op)),
        ),
        ("logic_op", are_in(&[state.logic_op], 0..=15)),
        ("blends", equations().all(|one| are_in(&one[..2], 0..=18) && are_in(&one[2..], 0..=4))),
        ("write_mask", blends.iter().all(|blend| blend.write_mask <= 0xf)),
    ])
}

pub fn check_whole_image(texels: Texels, dimensions: usize, size: u64) -> Result<()> {
    let longest = texels.extent.into_iter().max().unwrap_or(0);
    check_all(&[
        ("format", FormatFacts::of(texels.format).is_some()),
        ("dimensions", (1..=3).contains(&dimensions)),
        (
            "extent",
            !texels.extent.contains(&0) && texels.extent.iter().skip(dimensions).all(|&length| length == 1),
        ),
        ("levels", texels.levels >= 1 && longest.checked_shr(texels.levels - 1).is_some_and(|last| last > 0)),
        ("layers", texels.layers == 1 || (texels.layers > 1 && dimensions < 3)),
        (
            "samples",
            texels.samples == 1
                || (is_a_sample_count(texels.samples) && dimensions == 2 && texels.levels == 1),
        ),
        ("size", texels.bytes() == size),
    ])
}

pub fn check_part(own: &CapturedResource, part: &CapturedPart, base: &CapturedResource) -> Result<()> {
    let is_a_base =
        base.part_of.is_none() && own.contents.is_none() && own.result.is_none() && own.address.is_none();
    match (&base.kind, &own.kind, part.view) {
        (CapturedKind::Buffer, CapturedKind::Buffer | CapturedKind::TexelBuffer { .. }, None) => {
            check_all(&[("part_of", is_a_base && part.offset.saturating_add(own.size) <= base.size)])
        }
        (&CapturedKind::WholeImage { texels, .. }, CapturedKind::Image { .. }, Some(view)) => {
            let block = |format: i32| {
                FormatFacts::of(format).map(|facts| (facts.block_extent, facts.bytes_of(Aspects::COLOR, 1)))
            };
            let aspects = FormatFacts::of(texels.format).map_or(Aspects::NONE, FormatFacts::aspects);
            let is_colour =
                |format: i32| FormatFacts::of(format).is_some_and(|facts| facts.aspects() == Aspects::COLOR);
            let is_within =
                |first: u32, count: u32, all: u32| count > 0 && first.saturating_add(count) <= all;
            check_all(&[
                ("part_of", is_a_base),
                (
                    "format",
                    view.format == texels.format
                        || (block(view.format) == block(texels.format)
                            && is_colour(view.format)
                            && is_colour(texels.format)),
                ),
                ("aspects", view.aspects != 0 && aspects.contains(Aspects::from_raw(view.aspects))),
                ("levels", is_within(view.first_level, view.levels, texels.levels)),
                ("layers", is_within(view.first_layer, view.layers, texels.layers)),
                ("swizzle", are_in(&view.swizzle, 0..=6)),
            ])
        }
        _ => check_all(&[("part_of", false)]),
    }
}
