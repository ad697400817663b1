//! The texels that a sample is made of, by Vulkan's rules for an image of one level.

use super::Image;
use crate::vulkan::state::SamplerState;

/// Of `VkFilter` and `VkSamplerAddressMode`.
const NEAREST: i32 = 0;
const LINEAR: i32 = 1;
const REPEAT: i32 = 0;
const MIRRORED_REPEAT: i32 = 1;
const CLAMP_TO_EDGE: i32 = 2;
const MIRROR_CLAMP_TO_EDGE: i32 = 4;
/// A device keeps 8 bits of a weight, or fewer.
const LEAST_WEIGHT: f64 = 1.0 / 512.0;

/// None where the level or the filter would depend on more than the coordinates. The border is no texel.
pub fn footprint(image: Image, sampler: SamplerState, coordinates: &[f32]) -> Option<Vec<[u32; 3]>> {
    let filter = sampler.mag_filter;
    let is_plain = image.levels == 1 && filter == sampler.min_filter && sampler.max_anisotropy.is_none();
    if !is_plain || !matches!(filter, NEAREST | LINEAR) || coordinates.iter().any(|one| !one.is_finite()) {
        return None;
    }
    let along = |axis: usize| {
        let (length, given) =
            (i64::from(image.extent[axis].max(1)), f64::from(coordinates.get(axis).copied().unwrap_or(0.0)));
        if axis >= image.dimensions as usize {
            return vec![(given.round_ties_even() as i64).clamp(0, length - 1) as u32];
        }
        let at = if sampler.unnormalized { given } else { given * length as f64 };
        let (first, fraction) = ((at - 0.5).floor() as i64, (at - 0.5).rem_euclid(1.0));
        let weighted = match filter {
            NEAREST => vec![(at.floor() as i64, 1.0)],
            _ => vec![(first, 1.0 - fraction), (first.saturating_add(1), fraction)],
        };
        let counted = weighted.into_iter().filter(|&(_, weight)| weight >= LEAST_WEIGHT);
        let mut indices =
            Vec::from_iter(counted.filter_map(|(index, _)| wrap(index, length, sampler.address_modes[axis])));
        indices.dedup();
        indices
    };
    let [xs, ys, zs] = [0, 1, 2].map(along);
    let rows = zs.iter().flat_map(|&z| ys.iter().map(move |&y| (y, z)));
    Some(rows.flat_map(|(y, z)| xs.iter().map(move |&x| [x, y, z])).collect())
}

fn wrap(index: i64, length: i64, mode: i32) -> Option<u32> {
    let mirror = |index: i64| if index < 0 { !index } else { index };
    let wrapped = match mode {
        REPEAT => index.rem_euclid(length),
        MIRRORED_REPEAT => length - 1 - mirror(index.rem_euclid(2 * length) - length),
        CLAMP_TO_EDGE => index.clamp(0, length - 1),
        MIRROR_CLAMP_TO_EDGE => mirror(index).min(length - 1),
        _ => index,
    };
    (0..length).contains(&wrapped).then_some(wrapped as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn columns(filter: i32, mode: i32, u: f32) -> Vec<u32> {
        let image = Image { extent: [4, 1, 1], dimensions: 1, channels: 4, levels: 1 };
        let sampler = SamplerState {
            mag_filter: filter,
            min_filter: filter,
            address_modes: [mode; 3],
            ..Default::default()
        };
        footprint(image, sampler, &[u]).unwrap().iter().map(|texel| texel[0]).collect()
    }

    #[test]
    fn a_linear_sample_has_two_texels_but_at_the_centre_of_one() {
        assert_eq!(columns(LINEAR, CLAMP_TO_EDGE, 0.5), [1, 2]);
        assert_eq!(columns(LINEAR, CLAMP_TO_EDGE, 0.375), [1]);
        assert_eq!(columns(NEAREST, CLAMP_TO_EDGE, 0.5), [2]);
    }

    #[test]
    fn each_address_mode_finds_its_own_texel_outside_the_image() {
        const BORDER: i32 = 3;
        let modes = [REPEAT, MIRRORED_REPEAT, CLAMP_TO_EDGE, BORDER, MIRROR_CLAMP_TO_EDGE];
        assert_eq!(
            modes.map(|mode| columns(NEAREST, mode, -0.4)),
            [vec![2], vec![1], vec![0], vec![], vec![1]]
        );
    }
}
