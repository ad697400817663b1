//! Image formats: Vulkan's name for each, and the layout of one texel.

use std::sync::Arc;

use rspirv::spirv::ImageFormat as Spirv;

use crate::format::Scalar;
use crate::ir::layout::{Encoding, Layout, Leaf, Shape};
use crate::vulkan::resources::Format;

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
