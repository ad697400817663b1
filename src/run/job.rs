//! One shader, dispatched once: the public face of a plan with a single step.

use std::sync::{Arc, OnceLock};

use super::RunOptions;
use super::plan::Plan;
use crate::ir::{Shader, ValidShader};
use crate::{Lowered, Result};

/// A shader and its inputs, checked and lowered. It can run any number of times, on any device.
#[derive(Clone)]
pub struct Job {
    pub(crate) plan: Arc<Plan>,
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
        Plan::of_one(ValidShader::new(shader)?, options).map(Self::from_plan)
    }

    pub(crate) fn from_plan(plan: Plan) -> Self {
        Self { plan: Arc::new(plan), lowered: Arc::default() }
    }

    /// The module as it goes to the driver, with its formats and the warnings about it and its inputs.
    pub fn lowered(&self) -> &Lowered {
        self.lowered.get_or_init(|| {
            let module = self.plan.steps[0].module.clone().with_formats(self.plan.formats.clone());
            Lowered { warnings: self.plan.warnings.clone(), ..module }
        })
    }
}
