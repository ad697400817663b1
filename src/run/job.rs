//! One shader alone: the public face of a plan with a single pass.

use std::sync::{Arc, OnceLock};

use super::{Pass, Plan, RunOptions};
use crate::ir::{Shader, ValidShader};
use crate::{Lowered, Result};

/// A shader and its inputs, checked and lowered. It can run any number of times, on any device.
#[derive(Clone)]
pub struct Job {
    pub(super) plan: Plan,
    /// A copy of parts of the plan, made only if it is asked for.
    lowered: Arc<OnceLock<Lowered>>,
}

impl Job {
    /// Prepares a SPIR-V module. Bad names and values are found here, before any device is opened.
    pub fn new(words: &[u32], options: &RunOptions) -> Result<Self> {
        Self::from_shader(Shader::from_words(words)?, options)
    }

    /// As [`Self::new`], for a shader in memory.
    pub fn from_shader(shader: Shader, options: &RunOptions) -> Result<Self> {
        let shader = ValidShader::new(shader)?;
        // A fragment shader runs alone, even if its module has a vertex shader too.
        let stage = shader.get().entries.choose(options.entry.as_deref())?.stage;
        let plan = Plan::new(vec![Pass { stage, ..Pass::of(vec![shader]) }], options)?;
        Ok(Self { plan, lowered: Arc::default() })
    }

    /// The module as it goes to the driver, with its formats and the warnings about it and its inputs.
    pub fn lowered(&self) -> &Lowered {
        self.lowered.get_or_init(|| {
            let module = self.plan.0.passes[0].modules[0].lowered.clone();
            Lowered {
                warnings: self.plan.warnings().to_vec(),
                ..module.with_formats(self.plan.formats().clone())
            }
        })
    }
}
