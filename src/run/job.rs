//! The short way to a plan of one shader.

use std::ops::Deref;

use super::{Pass, Plan, RunOptions};
use crate::Result;
use crate::ir::{Shader, ValidShader};

/// A [`Plan`] of one shader. It can run any number of times, on any device.
#[derive(Clone)]
pub struct Job(Plan);

impl Job {
    /// Takes a SPIR-V module. Bad names and values of its inputs are found here, before any device is opened.
    pub fn new(words: &[u32], options: &RunOptions) -> Result<Self> {
        Self::from_shader(Shader::from_words(words)?, options)
    }

    /// As [`Self::new`], for a shader in memory.
    pub fn from_shader(shader: Shader, options: &RunOptions) -> Result<Self> {
        let shader = ValidShader::new(shader)?;
        // A fragment shader runs alone, even if its module has a vertex shader too.
        let stage = shader.get().entries.choose(options.entry.as_deref())?.stage;
        Plan::new(vec![Pass { stage, ..Pass::of(vec![shader]) }], options).map(Self)
    }
}

impl Deref for Job {
    type Target = Plan;

    fn deref(&self) -> &Plan {
        &self.0
    }
}
