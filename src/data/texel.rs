//! Image formats: Vulkan's name for each, and the layout of one texel.

use std::sync::Arc;

use rspirv::spirv::ImageFormat as Spirv;

use super::runs;
use crate::format::{Number, Scalar};
use crate::ir::layout::{Encoding, Layout, Leaf, Shape};
use crate::vulkan::resources::{Aspects, Format};
use crate::vulkan::texels::{Channel, FormatFacts};

pub struct TexelFormat {
    pub format: Format,
    pub layout: Arc<Layout>,
}

const fn normalized(encoding: Encoding, bytes: u8) -> Leaf {
    Leaf::Channel { encoding, bytes, shift: 0, width: 8 * bytes }
}

/// Each kind of channel, with its formats of 1, 2 and 4 channels.
#[rustfmt::skip]
const FAMILIES: [(Leaf, [(Spirv, Format); 3]); 12] = {
    use {Encoding::*, Format as F, Leaf::Plain, Scalar::*, Spirv::*};
    [
        (Plain(F32), [(R32f, F::R32_SFLOAT), (Rg32f, F::R32G32_SFLOAT), (Rgba32f, F::R32G32B32A32_SFLOAT)]),
        (Plain(F16), [(R16f, F::R16_SFLOAT), (Rg16f, F::R16G16_SFLOAT), (Rgba16f, F::R16G16B16A16_SFLOAT)]),
        (Plain(I32), [(R32i, F::R32_SINT), (Rg32i, F::R32G32_SINT), (Rgba32i, F::R32G32B32A32_SINT)]),
        (Plain(I16), [(R16i, F::R16_SINT), (Rg16i, F::R16G16_SINT), (Rgba16i, F::R16G16B16A16_SINT)]),
        (Plain(I8), [(R8i, F::R8_SINT), (Rg8i, F::R8G8_SINT), (Rgba8i, F::R8G8B8A8_SINT)]),
        (Plain(U32), [(R32ui, F::R32_UINT), (Rg32ui, F::R32G32_UINT), (Rgba32ui, F::R32G32B32A32_UINT)]),
        (Plain(U16), [(R16ui, F::R16_UINT), (Rg16ui, F::R16G16_UINT), (Rgba16ui, F::R16G16B16A16_UINT)]),
        (Plain(U8), [(R8ui, F::R8_UINT), (Rg8ui, F::R8G8_UINT), (Rgba8ui, F::R8G8B8A8_UINT)]),
        (normalized(Unorm, 2), [(R16, F::R16_UNORM), (Rg16, F::R16G16_UNORM), (Rgba16, F::R16G16B16A16_UNORM)]),
        (normalized(Unorm, 1), [(R8, F::R8_UNORM), (Rg8, F::R8G8_UNORM), (Rgba8, F::R8G8B8A8_UNORM)]),
        (normalized(Snorm, 2), [(R16Snorm, F::R16_SNORM), (Rg16Snorm, F::R16G16_SNORM), (Rgba16Snorm, F::R16G16B16A16_SNORM)]),
        (normalized(Snorm, 1), [(R8Snorm, F::R8_SNORM), (Rg8Snorm, F::R8G8_SNORM), (Rgba8Snorm, F::R8G8B8A8_SNORM)]),
    ]
};

impl TexelFormat {
    /// The format that a shader declares. Where it declares none, four 32-bit channels hold any value.
    pub fn declared(format: u32, texel: Scalar) -> Option<Self> {
        let format = match (Spirv::from_u32(format)?, texel) {
            (Spirv::Unknown, Scalar::I64) => Spirv::R64i,
            (Spirv::Unknown, Scalar::U64) => Spirv::R64ui,
            (Spirv::Unknown, _) if texel.is_float() => Spirv::Rgba32f,
            (Spirv::Unknown, _) if texel.is_signed() => Spirv::Rgba32i,
            (Spirv::Unknown, _) => Spirv::Rgba32ui,
            (format, _) => format,
        };
        Some(match format {
            Spirv::R64i => Self::channels(Format::R64_SINT, Leaf::Plain(Scalar::I64), 1),
            Spirv::R64ui => Self::channels(Format::R64_UINT, Leaf::Plain(Scalar::U64), 1),
            Spirv::Rgb10A2 => {
                Self::packed(Format::A2B10G10R10_UNORM_PACK32, Encoding::Unorm, &[10, 10, 10, 2])
            }
            Spirv::Rgb10a2ui => {
                Self::packed(Format::A2B10G10R10_UINT_PACK32, Encoding::Uint, &[10, 10, 10, 2])
            }
            Spirv::R11fG11fB10f => {
                Self::packed(Format::B10G11R11_UFLOAT_PACK32, Encoding::Ufloat, &[11, 11, 10])
            }
            _ => FAMILIES.iter().find_map(|(leaf, formats)| {
                let index = formats.iter().position(|known| known.0 == format)?;
                Some(Self::channels(formats[index].1, *leaf, 1 << index))
            })?,
        })
    }

    /// For a colour output of `count` components. Three take the room of four, whose last is never looked at.
    pub fn target(scalar: Scalar, count: u32) -> Self {
        let family = if scalar.is_float() {
            0
        } else if scalar.is_signed() {
            2
        } else {
            5
        };
        let ((leaf, formats), index) = (FAMILIES[family], count.next_power_of_two().ilog2());
        let mut texel = Self::channels(formats[index as usize].1, leaf, count.into());
        Arc::make_mut(&mut texel.layout).size = leaf.size() << index;
        texel
    }

    /// Of any format that has channels, with red first. One whose numbers have no [`Leaf`] is read as its bytes.
    pub fn of_aspect(format: Format, aspect: Aspects, samples: u32) -> Option<Self> {
        let facts = FormatFacts::of(format.as_raw())?;
        let (channels, bytes) = (channels_in(facts, aspect), facts.bytes_of(aspect, samples) as u8);
        let &(_, width, numbers) = channels.first()?;
        if aspect == Aspects::DEPTH && (samples > 1 || numbers == "SFLOAT") {
            return Some(Self { format, ..Self::depth() });
        }
        let is_in_order =
            channels.iter().zip("RGBA".chars()).all(|(own, letter)| own.0 == letter) || channels.len() == 1;
        let fills_its_bytes =
            channels.iter().map(|own| u32::from(own.1)).sum::<u32>() == 8 * u32::from(bytes);
        let whole_leaf =
            leaf_of(numbers, width).filter(|_| is_in_order && fills_its_bytes && !facts.is_packed);
        if let Some(leaf) = whole_leaf {
            return Some(Self::channels(format, leaf, channels.len() as u64));
        }
        let fields = (fills_its_bytes || aspect == Aspects::DEPTH)
            .then(|| fields_of(channels, bytes, facts.is_packed))
            .flatten();
        Some(match fields {
            Some(fields) if fields.len() == 1 => Self::channels(format, fields[0], 1),
            Some(fields) => Self { format, layout: Layout::new(Shape::Packed(fields)) },
            None => Self::channels(format, Leaf::Plain(Scalar::U8), bytes.into()),
        })
    }

    /// What a shader reads from such texels.
    pub fn numbers_of(format: Format, aspect: Aspects) -> &'static str {
        let channels =
            FormatFacts::of(format.as_raw()).map(|facts| channels_in(facts, aspect)).unwrap_or_default();
        match channels.first() {
            Some((.., "SINT")) => "signed integers",
            Some((.., "UINT")) => "unsigned integers",
            _ => "floats",
        }
    }

    /// What takes the place of a compressed format.
    pub fn uncompressed(format: Format) -> Self {
        let is_srgb = format!("{format:?}").contains("SRGB");
        Self::channels(
            if is_srgb { Format::R8G8B8A8_SRGB } else { Format::R8G8B8A8_UNORM },
            normalized(Encoding::Unorm, 1),
            4,
        )
    }

    pub fn depth() -> Self {
        Self::channels(Format::D32_SFLOAT, Leaf::Plain(Scalar::F32), 1)
    }

    fn channels(format: Format, leaf: Leaf, count: u64) -> Self {
        let channel = Layout::new(Shape::Leaf(leaf));
        Self {
            format,
            layout: if count == 1 { channel } else { Layout::array(channel, Some(count), leaf.size()) },
        }
    }

    fn packed(format: Format, encoding: Encoding, widths: &[u8]) -> Self {
        let channel = |next: &mut u8, &width: &u8| {
            Some(Leaf::Channel { encoding, bytes: 4, shift: std::mem::replace(next, *next + width), width })
        };
        Self { format, layout: Layout::new(Shape::Packed(widths.iter().scan(0, channel).collect())) }
    }
}

fn channels_in(facts: FormatFacts, aspect: Aspects) -> Vec<Channel> {
    let letters = match aspect {
        Aspects::DEPTH => "D",
        Aspects::STENCIL => "S",
        _ => "RGBA",
    };
    facts.channels().filter(|(letter, ..)| letters.contains(*letter)).collect()
}

/// For a channel that has its bytes to itself.
fn leaf_of(numbers: &str, width: u8) -> Option<Leaf> {
    Some(match (numbers, width) {
        ("UNORM" | "SRGB", _) => normalized(Encoding::Unorm, width / 8),
        ("SNORM", _) => normalized(Encoding::Snorm, width / 8),
        ("SFLOAT", 16) => Leaf::Plain(Scalar::F16),
        ("SFLOAT", 32) => Leaf::Plain(Scalar::F32),
        ("SFLOAT", 64) => Leaf::Plain(Scalar::F64),
        _ => Leaf::Plain(Scalar::int(width.into(), numbers.starts_with('S'))?),
    })
}

/// For channels that share so many `bytes`. The first is the highest of a packed format, and else the lowest.
fn fields_of(mut channels: Vec<Channel>, bytes: u8, is_packed: bool) -> Option<Vec<Leaf>> {
    if is_packed {
        channels.reverse();
    }
    let (mut fields, mut shift) = (Vec::new(), 0);
    for (letter, width, numbers) in channels {
        let encoding = match numbers {
            "UNORM" | "SRGB" => Encoding::Unorm,
            "SNORM" => Encoding::Snorm,
            "UINT" | "USCALED" => Encoding::Uint,
            "UFLOAT" => Encoding::Ufloat,
            _ => return None,
        };
        fields.push(("RGBA".find(letter), Leaf::Channel { encoding, bytes, shift, width }));
        shift += width;
    }
    fields.sort_by_key(|(place, _)| *place);
    Some(fields.into_iter().map(|(_, leaf)| leaf).collect())
}

/// Each with its offset in the texel.
pub(super) fn channels_of(texel: &Layout) -> Vec<(usize, Leaf)> {
    let mut channels = Vec::new();
    runs::walk(texel, 0, texel.size, &mut |run| {
        channels.extend((0..run.count).map(|index| (run.offset_of(index) as usize, run.leaf)));
        true
    });
    channels
}

/// For a mean of a channel's values, which rounding may have taken a little past its range.
pub(super) fn store_rounded(leaf: Leaf, bytes: &mut [u8], mean: f64) {
    let value = match leaf {
        _ if leaf.is_integer() => mean.round(),
        Leaf::Channel { encoding: Encoding::Unorm | Encoding::Snorm, .. } => mean.clamp(-1.0, 1.0),
        _ => mean,
    };
    let nearest = leaf
        .encode(Number::Double(value))
        .or_else(|| leaf.encode(Number::Double((value * (1.0 - 1e-6)).trunc())));
    leaf.store(bytes, nearest.unwrap_or(0));
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(format: Format, aspect: Aspects, bytes: &[u8]) -> Vec<f64> {
        let texel = TexelFormat::of_aspect(format, aspect, 1).unwrap().layout;
        assert_eq!(texel.size, bytes.len() as u64);
        channels_of(&texel)
            .iter()
            .map(|&(offset, leaf)| leaf.decode(leaf.load(&bytes[offset..])).to_f64())
            .collect()
    }

    #[test]
    fn channels_come_with_red_first_wherever_a_format_has_them() {
        assert_eq!(read(Format::B8G8R8A8_SRGB, Aspects::COLOR, &[255, 0, 0, 255]), [0.0, 0.0, 1.0, 1.0]);
        assert_eq!(
            read(Format::R5G6B5_UNORM_PACK16, Aspects::COLOR, &0xf800_u16.to_le_bytes()),
            [1.0, 0.0, 0.0]
        );
        assert_eq!(
            read(Format::A2R10G10B10_UINT_PACK32, Aspects::COLOR, &0x8010_0803_u32.to_le_bytes()),
            [1.0, 2.0, 3.0, 2.0]
        );
        assert_eq!(read(Format::R8G8_SINT, Aspects::COLOR, &[255, 2]), [-1.0, 2.0]);
        assert_eq!(read(Format::D24_UNORM_S8_UINT, Aspects::DEPTH, &[255, 255, 255, 7]), [1.0]);
        assert_eq!(read(Format::D24_UNORM_S8_UINT, Aspects::STENCIL, &[7]), [7.0]);
        assert!(TexelFormat::of_aspect(Format::BC1_RGB_UNORM_BLOCK, Aspects::COLOR, 1).is_none());
    }
}
