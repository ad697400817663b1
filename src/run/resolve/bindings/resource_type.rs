//! What a shader takes a resource to hold, and how one memory comes to serve several such takers.

use std::sync::Arc;

use crate::Result;
use crate::data::{Firmness, Sizing, Store, TexelFormat};
use crate::diagnostic::error;
use crate::gpu::DescriptorType;
use crate::ir::layout::{Layout, Leaf, Shape};
use crate::ir::parts::ImageType;
use crate::ir::reflect::{Resource, ResourceKind};
use crate::run::resolve::agreement::{self, Difference};
use crate::spirv::Dim;
use crate::vulkan::resources::{Format, ImageShape, ImageUses, Usage};

const DEFAULT_IMAGE_SIDE: u32 = 64;
const DEFAULT_LAYERS: u32 = 8;

#[derive(Clone)]
pub struct ResourceType {
    /// For an image, that of one texel.
    pub layout: Arc<Layout>,
    pub usage: Usage,
    pub firmness: Firmness,
}

/// The type of a resource's descriptor, and what it holds unless it is a sampler. None for push constants.
pub fn descriptor_for(resource: &Resource) -> Result<Option<(DescriptorType, Option<ResourceType>)>> {
    let (image, texel, combined) = match resource.kind.clone() {
        ResourceKind::PushConstants(_) => return Ok(None),
        ResourceKind::Sampler => return Ok(Some((DescriptorType::SAMPLER, None))),
        ResourceKind::Buffer { layout, storage } => {
            let (ty, usage) = match storage {
                true => (DescriptorType::STORAGE_BUFFER, Usage::Storage),
                false => (DescriptorType::UNIFORM_BUFFER, Usage::Uniform),
            };
            return Ok(Some((ty, Some(ResourceType::of_buffer(layout, usage)))));
        }
        ResourceKind::Image { image, texel, combined } => (image, texel, combined),
    };
    let is_depth = (image.depth || resource.compares) && !image.storage;
    let format =
        if is_depth { Some(TexelFormat::depth()) } else { TexelFormat::declared(image.format, texel) };
    let TexelFormat { format, layout } =
        format.ok_or_else(|| error!(Usage, "its format is unknown to Vulkan"))?;
    let firmness = if is_depth || image.format != 0 { Firmness::Declared } else { Firmness::Open };
    if image.dim == Some(Dim::DimBuffer) {
        let ty = if image.storage {
            DescriptorType::STORAGE_TEXEL_BUFFER
        } else {
            DescriptorType::UNIFORM_TEXEL_BUFFER
        };
        let (layout, usage) = (
            Layout::array(layout.clone(), None, layout.size),
            Usage::Texels { format, storage: image.storage },
        );
        return Ok(Some((ty, Some(ResourceType { layout, usage, firmness }))));
    }
    let ty = match (image.storage, combined) {
        (true, _) => DescriptorType::STORAGE_IMAGE,
        (false, true) => DescriptorType::COMBINED_IMAGE_SAMPLER,
        (false, false) => DescriptorType::SAMPLED_IMAGE,
    };
    Ok(Some((ty, Some(ResourceType { layout, usage: Usage::Image(default_shape(image, format)), firmness }))))
}

fn default_shape(image: ImageType, format: Format) -> ImageShape {
    let dimensions = match image.dim {
        Some(Dim::Dim1D) => 1,
        Some(Dim::Dim3D) => 3,
        _ => 2,
    };
    let (cube, arrayed) = (image.dim == Some(Dim::DimCube), image.arrayed && dimensions < 3);
    let layers = if cube { 6 } else { 1 } * if arrayed { DEFAULT_LAYERS } else { 1 };
    let extent = [0, 1, 2].map(|axis: usize| match axis.cmp(&dimensions) {
        std::cmp::Ordering::Less => DEFAULT_IMAGE_SIDE,
        std::cmp::Ordering::Equal => layers,
        std::cmp::Ordering::Greater => 1,
    });
    let uses = if image.storage { ImageUses::STORAGE } else { ImageUses::SAMPLED };
    ImageShape { uses, format, dimensions, cube, arrayed, extent, levels: 1, samples: 1 }
}

impl ResourceType {
    pub fn of_buffer(layout: Arc<Layout>, usage: Usage) -> Self {
        Self { layout, usage, firmness: Firmness::Open }
    }

    /// None for constants.
    pub fn of_memory(store: &Store, memory: usize) -> Option<Self> {
        let memory = &store.memories[memory];
        Some(Self { layout: memory.texel(), usage: memory.usage?, firmness: memory.firmness })
    }

    pub fn add(self, store: &mut Store, name: String, is_used: bool) -> Result<usize> {
        let memory = store.add(name, self.layout, Some(self.usage), is_used)?;
        store.memories[memory].firmness = self.firmness;
        if matches!(self.usage, Usage::Image(shape) if shape.is_attached()) {
            store.memories[memory].sizing = Sizing::Length;
        }
        Ok(memory)
    }

    /// Why one memory cannot be both. See [`agreement::of_blocks`] for `same_names`.
    pub fn difference(&self, other: &Self, name: &str, same_names: bool) -> Option<Difference> {
        let [own, theirs] = [self, other].map(Self::kind);
        if own != theirs {
            return Some(Difference::new(name, own, theirs));
        }
        let Some((own, theirs)) = self.format().zip(other.format()) else {
            return agreement::of_blocks(name, &self.layout, &other.layout, same_names);
        };
        let are_both_firm = self.firmness == other.firmness && self.firmness != Firmness::Open;
        let is_only_sampled = |resource_type: &Self| matches!(resource_type.usage, Usage::Image(shape) if shape.uses == ImageUses::SAMPLED);
        let has_depth = [(own, other), (theirs, self)]
            .iter()
            .any(|(format, taker)| *format == Format::D32_SFLOAT && !is_only_sampled(taker));
        if own != theirs && (are_both_firm || has_depth) {
            return Some(Difference::new(
                name,
                format!("of format {own:?}"),
                format!("of format {theirs:?}"),
            ));
        }
        let [own, theirs] = [self, other].map(|resource_type| numbers_of(&resource_type.layout));
        (own != theirs).then(|| Difference::new(name, format!("of {own}"), format!("of {theirs}")))
    }

    /// Makes a memory, which has no [`Self::difference`] from this, serve it too.
    pub fn join(&self, store: &mut Store, memory: usize) -> Result<()> {
        let Some(held) = Self::of_memory(store, memory) else { return Ok(()) };
        let firmer = if self.firmness > held.firmness { self } else { &held };
        let format = firmer.format().unwrap_or_default();
        store.memories[memory].firmness = firmer.firmness;
        let (layout, usage) = match (held.usage, self.usage) {
            (Usage::Image(shape), Usage::Image(own)) => {
                let extent = if own.is_attached() { own.extent } else { shape.extent };
                if own.is_attached() {
                    store.memories[memory].sizing = Sizing::Length;
                }
                let shape = ImageShape { uses: shape.uses | own.uses, format, extent, ..shape };
                return store.lay_out_image(memory, firmer.layout.clone(), shape);
            }
            (Usage::Texels { storage, .. }, Usage::Texels { storage: own, .. }) => {
                store.memories[memory].size = 0;
                (firmer.layout.clone(), Usage::Texels { format, storage: storage || own })
            }
            (usage, own) => {
                let reach = |layout: &Arc<Layout>| {
                    (agreement::members(layout).len(), layout.runtime_array().is_some())
                };
                let fuller = if reach(&self.layout) > reach(&held.layout) { self } else { &held };
                (fuller.layout.clone(), if usage == own { usage } else { Usage::Storage })
            }
        };
        let least_size = store.default_size(&layout).max(self.layout.size);
        let memory = &mut store.memories[memory];
        memory.least_size = memory.least_size.max(held.layout.size).max(self.layout.size);
        (memory.layout, memory.usage, memory.size) = (layout, Some(usage), memory.size.max(least_size));
        Ok(())
    }

    fn kind(&self) -> String {
        match self.usage {
            Usage::Texels { .. } => "a texel buffer".to_owned(),
            Usage::Image(ImageShape { dimensions, cube, arrayed, .. }) => {
                let shape = if cube { "cube".to_owned() } else { format!("{dimensions}D") };
                format!("a {shape} image{}", if arrayed { " array" } else { "" })
            }
            _ => "a buffer".to_owned(),
        }
    }

    fn format(&self) -> Option<Format> {
        match self.usage {
            Usage::Texels { format, .. } | Usage::Image(ImageShape { format, .. }) => Some(format),
            _ => None,
        }
    }
}

/// What a shader reads from a texel.
pub fn numbers_of(texel: &Layout) -> &'static str {
    let leaf = match &texel.shape {
        Shape::Array { element, .. } => return numbers_of(element),
        Shape::Packed(channels) => channels[0],
        &Shape::Leaf(leaf) => leaf,
        Shape::Struct(_) | Shape::Reference(_) => return "no numbers",
    };
    match leaf {
        Leaf::Plain(scalar) if scalar.is_signed() => "signed integers",
        _ if leaf.is_integer() => "unsigned integers",
        _ => "floats",
    }
}
