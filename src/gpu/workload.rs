//! All that one submission needs, as plain data. Every attempt starts from it afresh.

use super::{DescriptorType, Format};

pub struct Workload<'a> {
    pub blobs: Vec<Blob<'a>>,
    /// They run in order, and each sees what those before it wrote.
    pub steps: Vec<Step<'a>>,
}

/// A dispatch or a draw. It names blobs by their place in the workload.
pub struct Step<'a> {
    pub spirv: &'a [u32],
    pub entry: &'a str,
    pub work: Work<'a>,
    /// Its size is a multiple of 4, and its usage means nothing.
    pub push_constants: Option<Blob<'a>>,
    pub specialization: Vec<(u32, Vec<u8>)>,
    /// The bindings of set 0, from binding 0 on.
    pub bindings: Vec<Binding>,
    /// Whether it will run a region at a time.
    pub in_regions: bool,
}

/// A box of a step's workgroups or pixels.
#[derive(Clone, Copy, PartialEq)]
pub struct Region {
    pub start: [u32; 3],
    pub size: [u32; 3],
}

pub enum Work<'a> {
    Dispatch {
        groups: [u32; 3],
        full_subgroups: bool,
    },
    /// One triangle over the whole target. `targets` has the blob of each colour output.
    Draw {
        vertex_spirv: &'a [u32],
        size: [u32; 2],
        targets: Vec<Option<usize>>,
    },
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
    /// Offsets that get the address of another blob.
    pub addresses: Vec<(u64, usize)>,
    pub read_back: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Usage {
    Storage,
    Uniform,
    /// Reached through its address alone.
    Pointee,
    Texels {
        format: Format,
        storage: bool,
    },
    Image(ImageShape),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageKind {
    Sampled,
    Storage,
    Target,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ImageShape {
    pub kind: ImageKind,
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

    /// How many of `extent`'s numbers mean something.
    pub fn rank(&self) -> usize {
        (self.dimensions + usize::from(self.is_layered())).min(3)
    }
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub ty: DescriptorType,
    pub elements: Vec<Descriptor>,
}

#[derive(Clone, Copy, Debug)]
pub struct Descriptor {
    pub blob: Option<usize>,
    pub sampler: Option<Sampler>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampler {
    pub linear: bool,
    pub wrap: Wrap,
    pub compares: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    #[default]
    Clamp,
    Repeat,
    Mirror,
    Border,
}
