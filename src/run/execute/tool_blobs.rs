//! The memories of a run's tools, as blobs of its workload. They follow those of the shaders' own resources.

use crate::gpu::{Blob, Draw};
use crate::passes::channel::tool_memory::{Tool, ToolMemory};
use crate::run::compile::CompiledPlan;
use crate::run::launch::Launch;
use crate::vulkan::resources::{Format, ImageShape, ImageUses, Usage};

const TEXEL_BYTES: u64 = 16;

#[derive(Clone, Copy)]
pub struct ToolBlob {
    pub number: usize,
    pub pass: usize,
    /// Among those of its pass.
    pub shader: usize,
    pub tool: Tool,
    pub memory: ToolMemory,
}

/// In their order, from the number `first` on.
pub fn all(compiled: &CompiledPlan, first: usize) -> Vec<ToolBlob> {
    let mut blobs: Vec<ToolBlob> = Vec::new();
    for (pass, own) in compiled.passes.iter().enumerate() {
        for (shader, module) in own.modules.iter().enumerate() {
            for &(tool, memory) in &module.tool_memories {
                blobs.push(ToolBlob { number: first + blobs.len(), pass, shader, tool, memory });
            }
        }
    }
    blobs
}

impl ToolBlob {
    /// `launch` is that of its pass.
    pub fn blob(&self, launch: &Launch) -> Blob<'static> {
        let (usage, size) = match (self.memory, launch) {
            (ToolMemory::Buffer { bytes, .. }, _) => (Usage::Pointee, bytes),
            (ToolMemory::Target { .. }, Launch::Draw { draw, .. }) => {
                let flat =
                    ImageShape::flat(ImageUses::COLOR_ATTACHMENT, Format::R32G32B32A32_UINT, draw.size);
                let shape = ImageShape { samples: draw.state.samples, ..flat };
                let texels = u64::from(draw.size[0]) * u64::from(draw.size[1]) * u64::from(shape.samples);
                (Usage::Image(shape), texels * TEXEL_BYTES)
            }
            (ToolMemory::Target { .. }, Launch::Compute { .. }) => unreachable!("only a draw gets targets"),
        };
        let name = match self.tool {
            Tool::Coverage => "the counters",
            Tool::Plots | Tool::Marks => "the plot",
        };
        let (initial, further_levels, window, addresses) = Default::default();
        Blob { name, usage, size, gap: 0, initial, further_levels, window, addresses, read_back: true }
    }

    /// The `SpecId`s that get its address, and its number, if it is a buffer.
    pub fn address(&self) -> Option<([u32; 2], usize)> {
        let ToolMemory::Buffer { address_ids, .. } = self.memory else { return None };
        Some((address_ids, self.number))
    }

    pub fn location(&self) -> Option<usize> {
        let ToolMemory::Target { location } = self.memory else { return None };
        Some(location as usize)
    }

    /// Makes it one of a draw's targets, if it is a target.
    pub fn attach(&self, draw: &mut Draw) {
        let Some(location) = self.location() else { return };
        draw.targets.resize(location, None);
        draw.targets.push(Some(self.number));
        draw.state.blends.truncate(location);
    }
}
