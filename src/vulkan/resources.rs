//! What a buffer or an image is for, as both its data and its device must know.

pub use ash::vk::{Format, ImageUsageFlags as ImageUses};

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
}

impl ImageShape {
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
