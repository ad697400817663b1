//! What a buffer or an image is for, as both its data and its device must know.

pub use ash::vk::{Format, ImageAspectFlags as Aspects, ImageUsageFlags as ImageUses};

use super::state::ImageView;
use super::texels::{FormatFacts, Texels};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Usage {
    Storage,
    Uniform,
    /// Reached through its address alone.
    Pointee,
    /// Attributes, indices, or what stands in for them.
    Vertices,
    Texels {
        format: Format,
        storage: bool,
    },
    Image(ImageShape),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ImageShape {
    pub uses: ImageUses,
    pub format: Format,
    /// 1, 2 or 3.
    pub dimensions: usize,
    pub cube: bool,
    pub arrayed: bool,
    /// Width, height and depth; the one after the image's own dimensions counts layers or faces.
    pub extent: [u32; 3],
    pub levels: u32,
    pub samples: u32,
}

/// Where a buffer's range, or an image's view, lies in another that holds the bytes: its *base*.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window {
    pub base: usize,
    /// In a buffer.
    pub offset: u64,
    /// Of an image.
    pub view: Option<ImageView>,
}

impl ImageShape {
    /// Of two dimensions, with one level and one sample.
    pub fn flat(uses: ImageUses, format: Format, [width, height]: [u32; 2]) -> Self {
        Self {
            uses,
            format,
            dimensions: 2,
            cube: false,
            arrayed: false,
            extent: [width, height, 1],
            levels: 1,
            samples: 1,
        }
    }

    pub fn texels(&self) -> Texels {
        let extent = [0, 1, 2].map(|axis| if axis < self.dimensions { self.extent[axis] } else { 1 });
        let layers = if self.is_layered() { self.extent[self.rank() - 1] } else { 1 };
        Texels { format: self.format.as_raw(), extent, levels: self.levels, layers, samples: self.samples }
    }

    pub fn aspects(&self) -> Aspects {
        FormatFacts::of(self.format.as_raw()).map_or(Aspects::COLOR, FormatFacts::aspects)
    }

    /// Down to one texel.
    pub fn all_levels(&self) -> u32 {
        self.texels().extent.into_iter().max().unwrap_or(1).ilog2() + 1
    }

    pub fn is_layered(&self) -> bool {
        self.cube || self.arrayed
    }

    /// Whether a draw writes it, so that it has the draw's size.
    pub fn is_attached(&self) -> bool {
        self.uses.intersects(ImageUses::COLOR_ATTACHMENT | ImageUses::DEPTH_STENCIL_ATTACHMENT)
    }

    /// How many of `extent`'s numbers mean something.
    pub fn rank(&self) -> usize {
        (self.dimensions + usize::from(self.is_layered())).min(3)
    }
}
