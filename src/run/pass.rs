//! One dispatch or draw of a plan, as its caller describes it.

use std::sync::Arc;

use super::Data;
use super::capture::manifest::Code;
use crate::Result;
use crate::ir::{Shader, Stage, ValidShader};

/// How a draw's colours are mixed with what its targets hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Blending {
    /// A colour covers the target's by as much as its alpha.
    Alpha,
    /// A colour is added to the target's, and so is its alpha.
    Add,
}

/// A compute shader, a vertex or a fragment shader alone, or the two of a draw.
///
/// Passes share a resource that has the same name, or in stripped modules the same set and binding.
#[derive(Clone)]
#[non_exhaustive]
pub struct Pass {
    pub(crate) shaders: Vec<PassShader>,
    /// The entry point, or the two of a draw, where there are several. By default
    /// [`RunOptions::entry`](super::RunOptions::entry).
    pub entries: Vec<String>,
    /// Passes over the entry points of other stages.
    pub stage: Option<Stage>,
    /// By default [`RunOptions::groups`](super::RunOptions::groups).
    pub groups: Option<[u32; 3]>,
    /// With either of these two, a draw takes neither of those in [`RunOptions`](super::RunOptions).
    pub vertices: Option<u32>,
    /// As [`RunOptions::indices`](super::RunOptions::indices).
    pub indices: Option<Data>,
    /// How often its vertices are drawn. By default once, or once for each value of an attribute in `per_instance`.
    pub instances: Option<u32>,
    /// The attributes that have a value for each instance, and not for each vertex.
    pub per_instance: Vec<String>,
    /// By default a colour takes the place of the target's.
    pub blend: Option<Blending>,
    /// Each is a name of this pass's own, and the name of the run's resource that it stands for.
    pub bind: Vec<(String, String)>,
    /// As [`RunOptions::set`](super::RunOptions::set), but constants keep their values in earlier passes.
    pub set: Vec<(String, Data)>,
    /// The names whose values went to the compiler.
    pub(crate) compiled_in: Vec<String>,
}

#[derive(Clone)]
pub(crate) struct PassShader {
    pub valid: ValidShader,
    /// What a capture is to keep of it, if that is more than its words.
    pub code: Option<Arc<Code>>,
}

impl PassShader {
    pub fn get(&self) -> &Shader {
        self.valid.get()
    }
}

impl Pass {
    /// Of one SPIR-V module. If that has a vertex and a fragment entry point, the pass is a draw.
    pub fn new(words: &[u32]) -> Result<Self> {
        Ok(Self::of(vec![valid(words)?]))
    }

    /// A draw whose stages are modules of their own.
    pub fn draw(vertex: &[u32], fragment: &[u32]) -> Result<Self> {
        Ok(Self::of(vec![valid(vertex)?, valid(fragment)?]))
    }

    pub(crate) fn of(shaders: Vec<ValidShader>) -> Self {
        let (entries, bind, set, compiled_in) = Default::default();
        Self {
            shaders: shaders.into_iter().map(|valid| PassShader { valid, code: None }).collect(),
            entries,
            stage: None,
            groups: None,
            vertices: None,
            indices: None,
            instances: None,
            per_instance: Vec::new(),
            blend: None,
            bind,
            set,
            compiled_in,
        }
    }
}

fn valid(words: &[u32]) -> Result<ValidShader> {
    ValidShader::new(Shader::from_words(words)?)
}
