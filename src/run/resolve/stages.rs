//! The shaders of one pass, while they are given their resources.

use super::bindings::bind::Bound;
use super::shaders::reflected::ReflectedShader;
use crate::data::Place;
use crate::gpu::{Attribute, Mesh};
use crate::ir::Stage;

pub struct Stages {
    pub pass: usize,
    /// One, or a draw's vertex and then its fragment shader.
    pub reflected_shaders: Vec<ReflectedShader>,
    pub groups: [u32; 3],
    pub bound: Bound,
    /// The memory of each colour output, by location.
    pub targets: Vec<Option<usize>>,
    pub depth: Option<usize>,
    /// What a fragment shader that runs alone gets as its inputs.
    pub stand_ins: Option<usize>,
    pub attributes: Vec<Fed>,
    pub mesh: Option<Mesh>,
    pub given_mesh: GivenMesh,
    pub has_wider_outputs: bool,
}

/// An input with its buffer.
pub struct Fed {
    pub name: String,
    /// The array that has an element for each vertex.
    pub array: Place,
    /// One for each location, with a memory in place of its blob. None if the shader never reads it.
    pub attributes: Vec<Attribute>,
    pub is_per_instance: bool,
}

/// As the caller gave them.
#[derive(Clone, Copy, Default)]
pub struct GivenMesh {
    pub vertices: Option<u32>,
    pub instances: Option<u32>,
    /// How many.
    pub indices: Option<usize>,
}

impl Stages {
    pub fn of_stage(&self, stage: Stage) -> Option<&ReflectedShader> {
        self.reflected_shaders.iter().find(|reflected| reflected.stage == stage)
    }
}
