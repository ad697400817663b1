//! Makes an image's further levels by a box filter: each texel is the mean of the area that it covers.

use bytes::Bytes;

use super::Memory;
use super::numbers::room_for;
use super::texel::{channels_of, store_rounded};
use crate::Result;
use crate::vulkan::texels::extent_of_level;

/// As they follow the first level, which is the memory's own bytes.
pub fn further_levels(memory: &Memory) -> Result<Bytes> {
    let Some(texels) = memory.image().map(|shape| shape.texels()).filter(|_| !memory.bytes.is_empty()) else {
        return Ok(Bytes::new());
    };
    let (texel_bytes, channels) = (memory.texel().size as usize, channels_of(&memory.texel()));
    let mut values: Vec<f32> = room_for(memory.size as usize / texel_bytes * channels.len())?;
    for start in (0..memory.size as usize).step_by(texel_bytes) {
        let held = |offset: usize| memory.bytes.get(start + offset..).unwrap_or_default();
        values.extend(
            channels.iter().map(|&(offset, leaf)| leaf.decode(leaf.load(held(offset))).to_f64() as f32),
        );
    }
    let mut bytes: Vec<u8> = room_for((texels.bytes() - memory.size) as usize)?;
    for level in &texels.levels()[1..] {
        let (before, mut inner) = (extent_of_level(texels.extent, level.number - 1), channels.len());
        for (before, after) in before.into_iter().zip(level.extent) {
            values = shrink(values, inner, before as usize, after as usize);
            inner *= after as usize;
        }
        bytes.resize((level.offset - memory.size) as usize, 0);
        for texel in values.chunks(channels.len()) {
            let start = bytes.len();
            bytes.resize(start + texel_bytes, 0);
            channels.iter().zip(texel).for_each(|(&(offset, leaf), &value)| {
                store_rounded(leaf, &mut bytes[start + offset..], value.into())
            });
        }
    }
    Ok(bytes.into())
}

/// Along the axis whose steps are `inner` values apart, from one length to another.
fn shrink(values: Vec<f32>, inner: usize, before: usize, after: usize) -> Vec<f32> {
    if before == after {
        return values;
    }
    let mut shrunk = vec![0.0; values.len() / before * after];
    for (line, out) in values.chunks(before * inner).zip(shrunk.chunks_mut(after * inner)) {
        for (index, sums) in out.chunks_mut(inner).enumerate() {
            // In units of which an old texel has `after`, and a new one `before`.
            let (start, end) = (index * before, (index + 1) * before);
            for old in start / after..end.div_ceil(after) {
                let weight = (end.min((old + 1) * after) - start.max(old * after)) as f32 / before as f32;
                sums.iter_mut().zip(&line[old * inner..]).for_each(|(sum, value)| *sum += weight * value);
            }
        }
    }
    shrunk
}

#[cfg(test)]
mod tests {
    use super::shrink;

    #[test]
    fn an_odd_texel_is_shared_between_its_neighbours() {
        assert_eq!(shrink(vec![5.0, 0.0, 10.0, 0.0, 20.0], 1, 5, 2), [4.0, 10.0]);
        assert_eq!(shrink(vec![1.0, 2.0, 3.0, 6.0], 2, 2, 1), [2.0, 4.0]);
    }
}
