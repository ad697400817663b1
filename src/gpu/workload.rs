//! All that a run needs of a device, as plain data. Every attempt starts from it afresh.

use super::{DescriptorType, Stages};
use crate::vulkan::resources::{Format, Usage, Window};
use crate::vulkan::state::{DrawCall, DrawState, SamplerState};

pub struct Workload<'a> {
    pub blobs: Vec<Blob<'a>>,
    pub passes: Vec<PipelineDescription<'a>>,
    /// Each way that swaps leave the blobs: for each blob, the one that stands in its place. The first
    /// moves none.
    pub arrangements: Vec<Vec<usize>>,
    /// For the control block.
    pub filter_words: Option<Vec<u32>>,
}

/// A dispatch or a draw. It names blobs by their place in the workload.
pub struct PipelineDescription<'a> {
    pub shaders: Vec<StageDescription>,
    /// What each of its pipelines sets on top of the shaders' own constants, by shader. Never empty.
    pub variants: Vec<Vec<Constants>>,
    pub work: Work,
    /// Its size is a multiple of 4, and its usage means nothing.
    pub push_constants: Option<Blob<'a>>,
    /// The bindings of set 0, from binding 0 on.
    pub bindings: Vec<Binding>,
    /// Whether it will run a region at a time.
    pub in_regions: bool,
}

/// The `SpecId` and bytes of some specialization constants.
pub type Constants = Vec<(u32, Vec<u8>)>;

pub struct StageDescription {
    pub stage: Stages,
    pub spirv: Vec<u32>,
    pub entry: String,
    pub constants: Constants,
    /// The `SpecId`s of more, in pairs that get the low and the high word of a blob's address.
    pub addresses: Vec<([u32; 2], usize)>,
    /// None leaves it to the device.
    pub subgroup_size: Option<u32>,
}

/// What one pass is to do in one step, beside what it always does.
#[derive(Default)]
pub struct StepParameters {
    /// Whether the step and the pass go in the control block.
    pub announces: bool,
    pub step: u32,
    pub pass: usize,
    pub arrangement: usize,
    pub variant: usize,
    pub push_patches: Vec<Patch>,
    /// Each with its blob.
    pub blob_patches: Vec<(usize, Patch)>,
    /// Images that start the pass as zeros, or as the farthest depth.
    pub clears: Vec<usize>,
    /// Images whose further levels are then made from their first.
    pub mipmaps: Vec<usize>,
}

#[derive(Clone, Copy)]
pub struct Patch {
    pub offset: u64,
    pub value: PatchValue,
}

#[derive(Clone, Copy)]
pub enum PatchValue {
    Bits { bits: u64, bytes: u64 },
    AddressOf(usize),
}

/// A box of a pass's workgroups or pixels.
#[derive(Clone, Copy, PartialEq)]
pub struct Region {
    pub start: [u32; 3],
    pub size: [u32; 3],
}

#[allow(clippy::large_enum_variant, reason = "there is one for each pass")]
pub enum Work {
    Dispatch { groups: [u32; 3], full_subgroups: bool },
    Draw(Draw),
}

#[derive(Clone)]
pub struct Draw {
    pub state: DrawState,
    pub size: [u32; 2],
    /// The blob of each colour output, by location.
    pub targets: Vec<Option<usize>>,
    pub depth: Option<usize>,
    pub depth_copy: Option<super::DepthCopy>,
    /// None for the one triangle that covers the target.
    pub mesh: Option<Mesh>,
}

#[derive(Clone)]
pub struct Mesh {
    /// Each is one past the highest index that a shader sees.
    pub vertices: u32,
    pub instances: u32,
    /// The lowest index of each.
    pub first_vertex: u32,
    pub first_instance: u32,
    pub attributes: Vec<Attribute>,
    /// A blob of 32-bit indices.
    pub indices: Option<usize>,
    /// Never empty. Several are made by one indirect command, so that each has its `DrawIndex`.
    pub calls: Vec<DrawCall>,
}

impl Mesh {
    /// The bits by which each vertex of each instance makes sure that it prints once. None if they would be too
    /// many, or if two calls may both draw it.
    pub fn claims(&self) -> Option<u32> {
        let all = self
            .vertices
            .checked_mul(self.instances)
            .filter(|&all| u64::from(all) <= crate::limits::VERTICES);
        all.filter(|_| self.calls.len() == 1)
    }

    /// The features that it needs.
    pub fn features(&self) -> impl Iterator<Item = &'static str> {
        let starts_later = self.calls.iter().any(|call| call.first_instance > 0);
        let all =
            ["multiDrawIndirect"].into_iter().chain(starts_later.then_some("drawIndirectFirstInstance"));
        all.filter(|_| self.calls.len() > 1)
    }
}

#[derive(Clone, Copy)]
pub struct Attribute {
    pub location: u32,
    pub format: Format,
    pub blob: usize,
    pub offset: u64,
    pub stride: u32,
    pub is_per_instance: bool,
}

/// A buffer or an image.
pub struct Blob<'a> {
    pub name: &'a str,
    pub usage: Usage,
    pub size: u64,
    /// Bytes after a buffer that no other may have.
    pub gap: u64,
    /// The first bytes; the rest are zero.
    pub initial: &'a [u8],
    /// Of an image: the bytes that follow its `size`.
    pub further_levels: &'a [u8],
    /// Where its bytes are another blob's. It is then neither filled nor read back itself.
    pub window: Option<Window>,
    /// Offsets that get the address of another blob.
    pub addresses: Vec<(u64, usize)>,
    pub read_back: bool,
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub ty: DescriptorType,
    pub stage: Stages,
    pub elements: Vec<Descriptor>,
}

#[derive(Clone, Copy, Debug)]
pub struct Descriptor {
    pub blob: Option<usize>,
    pub sampler: Option<SamplerState>,
}
