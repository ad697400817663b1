//! A draw's depths as a storage image, which is a copy that each draw brings up to date.

use super::resource_type::ResourceType;
use super::sharing::Sharing;
use crate::Result;
use crate::data::{Firmness, Store, TexelFormat};
use crate::format::Scalar;
use crate::gpu::DepthCopy;
use crate::ir::layout::Layout;
use crate::vulkan::resources::{ImageShape, ImageUses, Usage};

impl Sharing {
    pub fn copy_of(&self, depth: usize) -> Option<DepthCopy> {
        self.depth_copies.iter().find(|(of, _)| *of == depth).map(|&(_, copy)| copy)
    }

    /// The depths that a memory is a copy of, or else itself.
    pub fn source_of(&self, memory: usize) -> usize {
        self.depth_copies.iter().find(|(_, copy)| copy.image == memory).map_or(memory, |&(depth, _)| depth)
    }

    /// Whether a memory is a draw's depths, or their copy.
    pub fn holds_depths(&self, store: &Store, memory: usize) -> bool {
        is_depth(store, memory) || self.depth_copies.iter().any(|(_, copy)| copy.image == memory)
    }

    /// The memory that a shader can store to in place of this one.
    pub fn storable(&mut self, store: &mut Store, memory: usize) -> Result<usize> {
        let Some(shape) = store.memories[memory].image().filter(|_| is_depth(store, memory)) else {
            return Ok(memory);
        };
        if let Some(copy) = self.copy_of(memory) {
            return Ok(copy.image);
        }
        let (name, TexelFormat { format, layout }) =
            (store.memories[memory].name.clone(), TexelFormat::target(Scalar::F32, 1));
        let texels =
            Layout::array(layout.clone(), Some(shape.extent.map(u64::from).iter().product()), layout.size);
        // As an attachment, it keeps the size of the targets.
        let usage = Usage::Image(ImageShape {
            format,
            uses: ImageUses::STORAGE | ImageUses::COLOR_ATTACHMENT,
            ..shape
        });
        let image =
            ResourceType { layout, usage, firmness: Firmness::Declared }.add(store, name.clone(), true)?;
        let buffer = store.add(name, texels, Some(Usage::Vertices), true)?;
        self.depth_copies.push((memory, DepthCopy { buffer, image }));
        Ok(image)
    }
}

fn is_depth(store: &Store, memory: usize) -> bool {
    store.memories[memory]
        .image()
        .is_some_and(|shape| shape.uses.contains(ImageUses::DEPTH_STENCIL_ATTACHMENT))
}
