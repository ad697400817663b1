//! How a pass starts its invocations: as workgroups, or as vertices and pixels.

use crate::gpu::{Draw, Mesh, Stages};
use crate::ir::{Shader, Stage};
use crate::passes::sanitize::streams::grid::Grid;

/// So many take about as long as one on any GPU.
pub const INVOCATIONS_AT_ONCE: u32 = 4096;

#[allow(clippy::large_enum_variant, reason = "there is one for each pass")]
pub enum Launch {
    Compute {
        groups: [u32; 3],
        workgroup: Workgroup,
    },
    Draw {
        /// It has memories in place of blobs.
        draw: Draw,
        /// The vertex shader for a fragment shader that runs alone.
        cover: Option<Box<Shader>>,
        /// The images that it starts afresh in each step.
        clears: Vec<usize>,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub struct Workgroup {
    pub size: [u32; 3],
    pub shared_bytes: u64,
}

impl Workgroup {
    pub fn grid(self, groups: [u32; 3]) -> [u64; 3] {
        [0, 1, 2].map(|axis| u64::from(groups[axis]) * u64::from(self.size[axis]))
    }
}

impl Launch {
    /// A stage's invocations, vertices or pixels along each axis.
    pub fn grid(&self, stage: Stage) -> [u64; 3] {
        match self {
            Self::Compute { groups, workgroup } => workgroup.grid(*groups),
            Self::Draw { draw: Draw { mesh: Some(mesh), .. }, .. } if stage == Stage::Vertex => {
                [mesh.vertices.into(), mesh.instances.into(), 1]
            }
            Self::Draw { draw, .. } => [draw.size[0].into(), draw.size[1].into(), 1],
        }
    }

    /// Where the ids in [`Self::grid`] that run begin. A program's draw may leave out the lowest.
    pub fn first_ids(&self, stage: Stage) -> [u64; 3] {
        match self {
            Self::Draw { draw: Draw { mesh: Some(mesh), .. }, .. } if stage == Stage::Vertex => {
                [mesh.first_vertex.into(), mesh.first_instance.into(), 0]
            }
            _ => [0; 3],
        }
    }

    /// For the checks, to which a pixel is a workgroup of one.
    pub fn workgroups(&self) -> Grid {
        match self {
            Self::Compute { groups, workgroup } => Grid { groups: *groups, workgroup: workgroup.size },
            Self::Draw { draw, .. } => Grid { groups: [draw.size[0], draw.size[1], 1], workgroup: [1; 3] },
        }
    }

    /// Its workgroups or pixels, if a part of them would end sooner than all. Each part of a mesh's draw
    /// would shade every vertex again.
    pub fn groups_to_split(&self) -> Option<[u32; 3]> {
        let Grid { groups, workgroup } = self.workgroups();
        let count = volume(groups.map(u64::from));
        let is_large = count.saturating_mul(volume(workgroup.map(u64::from))) > INVOCATIONS_AT_ONCE.into();
        (is_large && count <= u32::MAX.into() && !self.has_mesh()).then_some(groups)
    }

    /// Whether it draws vertices of the user's.
    pub fn has_mesh(&self) -> bool {
        self.mesh().is_some()
    }

    /// Whether it has a depth or a stencil test, and one sample in each pixel.
    pub fn tests_one_sample(&self) -> bool {
        let Self::Draw { draw: Draw { state, depth: Some(_), .. }, .. } = self else { return false };
        (state.depth_test || state.stencil_test) && state.samples == 1
    }

    pub fn mesh(&self) -> Option<&Mesh> {
        if let Self::Draw { draw, .. } = self { draw.mesh.as_ref() } else { None }
    }
}

/// For a stage that can run.
pub fn stages_of(stage: Stage) -> Stages {
    match stage {
        Stage::Vertex => Stages::VERTEX,
        Stage::Fragment => Stages::FRAGMENT,
        _ => Stages::COMPUTE,
    }
}

pub fn volume(lengths: [u64; 3]) -> u64 {
    lengths.into_iter().fold(1, u64::saturating_mul)
}
