//! How an image's texels lie in a buffer or a file. The layer compiles this file too.
//!
//! Aspects follow each other, depth before stencil. Each has its levels, a level its layers, and a layer its
//! rows, with no gaps. The samples of a texel are adjacent.

use ash::vk::{self, ImageAspectFlags as Aspects};

use super::codec::encoded;

#[path = "formats.rs"]
mod formats;

#[derive(Clone, Copy)]
pub struct FormatFacts {
    block_bytes: u32,
    pub block_extent: [u32; 2],
    /// Whether its channels are fields of one number, the highest first.
    pub is_packed: bool,
    channels: &'static str,
}

/// A letter of `RGBADS`, its bits, and how they are read, such as `UNORM`.
pub type Channel = (char, u8, &'static str);

impl FormatFacts {
    /// None for a format of several planes, and one that is newer than the table.
    pub fn of(format: i32) -> Option<Self> {
        let row = formats::FORMATS.binary_search_by_key(&format, |row| row.0).ok()?;
        let (_, bytes, extent, is_packed, channels) = formats::FORMATS[row];
        Some(Self { block_bytes: bytes.into(), block_extent: extent.map(u32::from), is_packed, channels })
    }

    /// None if it is compressed.
    pub fn channels(self) -> impl Iterator<Item = Channel> {
        self.channels.split(' ').filter_map(|channel| {
            let (name, numbers) = channel.split_once(':')?;
            Some((name.chars().next()?, name[1..].parse().ok()?, numbers))
        })
    }

    pub fn aspects(self) -> Aspects {
        let aspect = |(letter, ..): Channel| match letter {
            'D' => Aspects::DEPTH,
            'S' => Aspects::STENCIL,
            _ => Aspects::COLOR,
        };
        self.channels().map(aspect).reduce(|all, one| all | one).unwrap_or(Aspects::COLOR)
    }

    /// Of one sample. A shader copies multisampled depths, so those are floats in any format.
    pub fn bytes_of(self, aspect: Aspects, samples: u32) -> u32 {
        match aspect {
            Aspects::STENCIL => 1,
            Aspects::DEPTH if samples == 1 && self.channels.starts_with("D16") => 2,
            Aspects::DEPTH => 4,
            _ => self.block_bytes,
        }
    }
}

encoded! {
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    #[cfg_attr(feature = "gpu", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
    pub struct Texels {
        pub format: i32,
        /// Of the first level.
        pub extent: [u32; 3],
        pub levels: u32,
        pub layers: u32,
        pub samples: u32,
    }
}

/// One aspect of one level, with all its layers.
#[derive(Clone, Copy)]
pub struct Level {
    pub aspect: Aspects,
    pub number: u32,
    pub extent: [u32; 3],
    pub offset: u64,
    pub layer_bytes: u64,
}

pub fn extent_of_level(extent: [u32; 3], level: u32) -> [u32; 3] {
    extent.map(|length| length.checked_shr(level).unwrap_or(0).max(1))
}

impl Texels {
    /// Empty for an unknown format.
    pub fn levels(&self) -> Vec<Level> {
        let Some(facts) = FormatFacts::of(self.format) else { return Vec::new() };
        let (mut all, mut end) = (Vec::new(), 0_u64);
        for aspect in [Aspects::COLOR, Aspects::DEPTH, Aspects::STENCIL] {
            for number in (0..self.levels.min(u32::BITS)).filter(|_| facts.aspects().contains(aspect)) {
                let extent @ [width, height, depth] = extent_of_level(self.extent, number);
                let [columns, rows] =
                    [width.div_ceil(facts.block_extent[0]), height.div_ceil(facts.block_extent[1])];
                let factors = [columns, rows, depth, self.samples, facts.bytes_of(aspect, self.samples)];
                let layer_bytes = factors.map(u64::from).into_iter().fold(1, u64::saturating_mul);
                // Vulkan copies depths and stencils only from whole words.
                let offset = if aspect == Aspects::COLOR { end } else { end.saturating_add(3) & !3 };
                all.push(Level { aspect, number, extent, offset, layer_bytes });
                end = offset.saturating_add(layer_bytes.saturating_mul(self.layers.into()));
            }
        }
        all
    }

    pub fn bytes(&self) -> u64 {
        let end =
            |last: &Level| last.offset.saturating_add(last.layer_bytes.saturating_mul(self.layers.into()));
        self.levels().last().map_or(0, end)
    }

    /// Between a buffer, from `offset` on, and an image whose levels and layers may start later than these.
    pub fn copies(&self, offset: u64, first_level: u32, first_layer: u32) -> Vec<vk::BufferImageCopy> {
        let copy = |Level { aspect, number, extent: [width, height, depth], offset: own, .. }: Level| {
            let subresource = vk::ImageSubresourceLayers {
                aspect_mask: aspect,
                mip_level: first_level + number,
                base_array_layer: first_layer,
                layer_count: self.layers,
            };
            vk::BufferImageCopy::default()
                .buffer_offset(offset + own)
                .image_subresource(subresource)
                .image_extent(vk::Extent3D { width, height, depth })
        };
        self.levels().into_iter().map(copy).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offsets(format: vk::Format, extent: [u32; 3], levels: u32, layers: u32) -> (Vec<u64>, u64) {
        let texels = Texels { format: format.as_raw(), extent, levels, layers, samples: 1 };
        (texels.levels().iter().map(|level| level.offset).collect(), texels.bytes())
    }

    #[test]
    fn levels_hold_whole_blocks_and_a_stencil_starts_at_a_word() {
        assert_eq!(offsets(vk::Format::R8G8B8A8_SRGB, [4, 2, 1], 3, 2), (vec![0, 64, 80], 88));
        assert_eq!(offsets(vk::Format::BC1_RGB_UNORM_BLOCK, [10, 4, 1], 3, 1), (vec![0, 24, 40], 48));
        assert_eq!(offsets(vk::Format::D16_UNORM_S8_UINT, [3, 1, 1], 1, 1), (vec![0, 8], 11));
    }
}
