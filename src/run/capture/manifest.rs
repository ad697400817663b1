//! What `capture.json` says. These types are the stored format: a change to one needs a new [`VERSION`].

use std::collections::BTreeMap;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::run::Blending;
use crate::vulkan::state::{DrawCall, DrawState, ImageView, SamplerState};
use crate::vulkan::texels::Texels;

/// Each so far has only added fields, so these types read them all.
pub const VERSION: u32 = 2;
/// The index that starts a new strip or fan, where that is on.
pub const RESTART: u32 = u32::MAX;

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub version: u32,
    /// The one that gave the results, for people to read.
    #[serde(default, skip_serializing_if = "is_default")]
    pub device: Option<String>,
    /// The command of a program that it was made of, if it was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<CapturedCommand>,
    /// None if the run gave no results, and did not abort.
    #[serde(default, skip_serializing_if = "is_default")]
    pub status: Option<CapturedStatus>,
    pub steps: u32,
    /// Of the targets, in a run that has a fragment shader.
    #[serde(default, skip_serializing_if = "is_default")]
    pub size: Option<[u32; 2]>,
    /// Only if the run asked for one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub subgroup_size: Option<u32>,
    pub passes: Vec<CapturedPass>,
    pub resources: Vec<CapturedResource>,
    /// The pairs of resources that change places after every step.
    #[serde(default, skip_serializing_if = "is_default")]
    pub swaps: Vec<[usize; 2]>,
}

/// For people to read.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CapturedCommand {
    pub number: u64,
    pub frame: Option<u64>,
    pub call: String,
    pub name: Option<String>,
    pub labels: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CapturedStatus {
    Ok,
    Aborted,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CapturedPass {
    /// One, or a draw's vertex and then its fragment shader.
    pub shaders: Vec<CapturedShader>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub groups: Option<[u32; 3]>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub first_group: [u32; 3],
    /// As the shader had it, so that a change can be told.
    #[serde(default, skip_serializing_if = "is_default")]
    pub workgroup_size: Option<[u32; 3]>,
    /// None for as many as the attributes have.
    #[serde(default, skip_serializing_if = "is_default")]
    pub vertices: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub instances: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub blend: Option<Blending>,
    /// A program's, which takes the place of those three.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub draw: Option<CapturedDraw>,
    /// Of 32 bits each, unless `draw` says otherwise.
    #[serde(default, skip_serializing_if = "is_default")]
    pub indices: Option<StoredBytes>,
    /// Each is a name of the pass's own, and the name that the whole run has for that resource.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bind: Vec<(String, String)>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CapturedDraw {
    pub state: DrawState,
    pub calls: Vec<DrawCall>,
    /// None if it has no indices.
    pub index_bytes: Option<u32>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CapturedShader {
    pub stage: String,
    pub entry: String,
    pub code: Code,
    /// The specialization constants that were set.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub constants: Vec<CapturedConstant>,
    pub bindings: Vec<CapturedBinding>,
}

/// A module, and what is known of how it was compiled.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Code {
    /// What messages with no line call it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    pub module: StoredBytes,
    /// The same source as its compiler must give it for the check `bounds`, and for a trace.
    #[serde(default, skip_serializing_if = "is_default")]
    pub for_bounds: Option<StoredBytes>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub for_trace: Option<StoredBytes>,
    /// The entry point that its compiler was given.
    #[serde(default, skip_serializing_if = "is_default")]
    pub source_entry: Option<String>,
    /// The macros and other flags that its compiler was given, each up to any path in it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub flags: Vec<String>,
    /// WGSL's, which are compiled in.
    #[serde(default, skip_serializing_if = "is_default")]
    pub overrides: BTreeMap<String, f64>,
    /// The text of each file, by the name that the module has for it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sources: BTreeMap<String, StoredBytes>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CapturedConstant {
    pub id: u32,
    #[serde(rename = "type")]
    pub scalar: String,
    /// In the first step.
    pub bits: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub each: Option<StepValues>,
}

/// What a scalar is in each step.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepValues {
    Bits(Vec<u64>),
    /// The whole numbers from the first up to the second, which is left out.
    Range(i64, i64),
}

/// What a shader finds in one slot.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CapturedBinding {
    pub slot: CapturedSlot,
    /// Tells apart the variables that a compiler has put in one slot.
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub unused: bool,
    /// None for a sampler alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub resource: Option<usize>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub sampler: Option<CapturedSampler>,
    /// A program's, one for each element. They take the place of `sampler`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub samplers: Vec<SamplerState>,
    /// Of a program's attribute.
    #[serde(default, skip_serializing_if = "is_default")]
    pub format: Option<i32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub per_instance: bool,
    /// Of a vertex in an attribute's own buffer, which may be fewer or more than the shader takes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub components: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum CapturedSlot {
    Descriptor {
        set: u32,
        binding: u32,
    },
    /// A variable that states no binding.
    Unplaced,
    PushConstants,
    /// These two have a location.
    Attribute(u32),
    Output(u32),
    Depth,
    /// All the inputs of a fragment shader that runs alone.
    FragmentInputs,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CapturedSampler {
    pub linear: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub mipmap: bool,
    pub wrap: CapturedWrap,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CapturedWrap {
    #[default]
    Clamp,
    Repeat,
    Mirror,
    Border,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CapturedResource {
    pub name: String,
    pub kind: CapturedKind,
    /// In bytes.
    pub size: u64,
    pub sized_by: SizedBy,
    /// Where another resource has its bytes, and its results.
    #[serde(default, skip_serializing_if = "is_default")]
    pub part_of: Option<CapturedPart>,
    /// That of a program's buffer which references may lead into.
    #[serde(default, skip_serializing_if = "is_default")]
    pub address: Option<u64>,
    /// Its first bytes; the rest are zero.
    #[serde(default, skip_serializing_if = "is_default")]
    pub contents: Option<StoredBytes>,
    /// The ranges of bytes that were given a value, if only zeros.
    #[serde(default, skip_serializing_if = "is_default")]
    pub given: Vec<[u64; 2]>,
    /// The resource that the buffer reference at each offset points at.
    #[serde(default, skip_serializing_if = "is_default")]
    pub references: BTreeMap<u64, usize>,
    /// The shape of the array that filled the part at each offset, which a dump gets too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shapes: BTreeMap<u64, Vec<u64>>,
    /// The scalars that take another value in each step.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub varied: Vec<CapturedScalar>,
    /// What it held at the end, if a shader may have written it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub result: Option<StoredBytes>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CapturedPart {
    pub resource: usize,
    /// In a buffer.
    #[serde(default, skip_serializing_if = "is_default")]
    pub offset: u64,
    /// Of a whole image.
    #[serde(default, skip_serializing_if = "is_default")]
    pub view: Option<ImageView>,
}

/// A format is the number of its `VkFormat`.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum CapturedKind {
    /// Push constants too.
    Buffer,
    TexelBuffer {
        format: i32,
    },
    Image {
        format: i32,
        extent: [u32; 3],
    },
    /// With all its aspects, levels, layers and samples. Shaders have only parts of it.
    WholeImage {
        texels: Texels,
        dimensions: usize,
    },
    /// The resources of its elements.
    DescriptorArray(Vec<usize>),
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SizedBy {
    /// Nobody chose the size, so more invocations make it larger.
    Default,
    /// A new value must fit.
    Length,
    /// A new value gives it a new size.
    Value,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CapturedScalar {
    pub offset: u64,
    #[serde(rename = "type")]
    pub scalar: String,
    pub each: StepValues,
}

/// A file of the folder. It is given its name and size as it is written.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredBytes {
    pub file: String,
    pub size: u64,
    /// The size of its bytes, if the file has them [packed](super::packing).
    #[serde(default, skip_serializing_if = "is_default")]
    pub unpacked: Option<u64>,
    #[serde(skip)]
    pub bytes: Bytes,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl StoredBytes {
    pub fn new(bytes: impl Into<Bytes>) -> Self {
        Self { bytes: bytes.into(), ..Self::default() }
    }

    pub fn plain_size(&self) -> u64 {
        self.unpacked.unwrap_or(self.size)
    }

    pub fn of_words(words: &[u32]) -> Self {
        Self::new(Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes())))
    }
}

impl Code {
    pub fn modules_mut(&mut self) -> impl Iterator<Item = &mut StoredBytes> {
        [&mut self.module].into_iter().chain(&mut self.for_bounds).chain(&mut self.for_trace)
    }
}

/// With [`RESTART`] for the highest index of so many bytes, where a draw `restarts`.
pub fn widen_indices(bytes: &[u8], index_bytes: u32, restarts: bool) -> Vec<u32> {
    let widen = |own: &[u8]| match own.iter().rev().fold(0, |index, &byte| index << 8 | u32::from(byte)) {
        _ if restarts && own.iter().all(|&byte| byte == u8::MAX) => RESTART,
        index => index,
    };
    bytes.chunks_exact(index_bytes as usize).map(widen).collect()
}

/// The highest `VertexIndex` of some calls, which lie within any `indices`.
pub fn highest_vertex(calls: &[DrawCall], indices: Option<&[u32]>, restarts: bool) -> u32 {
    extreme_vertex(calls, indices, restarts, u32::max)
}

pub fn lowest_vertex(calls: &[DrawCall], indices: Option<&[u32]>, restarts: bool) -> u32 {
    extreme_vertex(calls, indices, restarts, u32::min)
}

fn extreme_vertex(
    calls: &[DrawCall],
    indices: Option<&[u32]>,
    restarts: bool,
    pick: fn(u32, u32) -> u32,
) -> u32 {
    let of_call = |call: &DrawCall| match indices {
        Some(indices) => {
            let own = indices[call.first as usize..][..call.count as usize]
                .iter()
                .filter(|&&index| !restarts || index != RESTART);
            own.map(|index| index.wrapping_add_signed(call.vertex_offset)).reduce(pick)
        }
        None => Some(pick(call.first, call.first.saturating_add(call.count) - 1)),
    };
    calls.iter().filter(|call| call.count > 0).filter_map(of_call).reduce(pick).unwrap_or(0)
}

impl CapturedBinding {
    /// With nothing in it.
    pub fn new(slot: CapturedSlot, name: String) -> Self {
        let (unused, resource, sampler, samplers, format, per_instance, components) = Default::default();
        Self { slot, name, unused, resource, sampler, samplers, format, per_instance, components }
    }
}

impl CapturedResource {
    /// Of zeros.
    #[cfg_attr(not(has_layer), allow(dead_code, reason = "only `exec` makes one of nothing"))]
    pub fn new(name: String, kind: CapturedKind, size: u64, sized_by: SizedBy) -> Self {
        let (part_of, address, contents, given, references, shapes, varied, result) = Default::default();
        Self {
            name,
            kind,
            size,
            sized_by,
            part_of,
            address,
            contents,
            given,
            references,
            shapes,
            varied,
            result,
        }
    }

    /// The resources that its references or its descriptors lead to, each with its offset.
    pub fn links(&self) -> impl Iterator<Item = (u64, usize)> {
        let elements =
            if let CapturedKind::DescriptorArray(elements) = &self.kind { &elements[..] } else { &[] };
        let descriptors = (0..).step_by(size_of::<u64>()).zip(elements.iter().copied());
        descriptors.chain(self.references.iter().map(|(&offset, &target)| (offset, target)))
    }
}

impl Manifest {
    pub fn shaders(&self) -> impl Iterator<Item = &CapturedShader> {
        self.passes.iter().flat_map(|pass| &pass.shaders)
    }

    /// Every file, with the name that it is written under.
    pub fn files_mut(&mut self) -> Vec<(String, &mut StoredBytes)> {
        let mut files: Vec<(String, &mut StoredBytes)> = Vec::new();
        for (number, pass) in self.passes.iter_mut().enumerate() {
            for CapturedShader { stage, code, .. } in &mut pass.shaders {
                let stem = format!("pass-{number}-{stage}");
                files.push((format!("{stem}.spv"), &mut code.module));
                files.extend(
                    code.for_bounds.as_mut().map(|module| (format!("{stem}-for-bounds.spv"), module)),
                );
                files.extend(code.for_trace.as_mut().map(|module| (format!("{stem}-for-trace.spv"), module)));
                let sources = code.sources.values_mut().enumerate();
                files.extend(sources.map(|(index, text)| (format!("{stem}-source-{index}.txt"), text)));
            }
            files
                .extend(pass.indices.as_mut().map(|indices| (format!("pass-{number}-indices.bin"), indices)));
        }
        for (number, CapturedResource { contents, result, .. }) in self.resources.iter_mut().enumerate() {
            files.extend(contents.as_mut().map(|bytes| (format!("resource-{number}.bin"), bytes)));
            files.extend(result.as_mut().map(|bytes| (format!("result-{number}.bin"), bytes)));
        }
        files
    }
}
