//! Checks the structure that passes rely on, and that they could break. It is no copy of `spirv-val`.
//!
//! After it passes, types form no cycle except through pointers and nest at most 255 deep, so code
//! may recurse over them.

mod arithmetic;
mod code;
mod declarations;
mod dominance;
mod ids;

use std::fmt;

pub use dominance::check_dominance;

use super::Shader;
use crate::diagnostic::error;
use crate::spirv::{self, Instruction};
use crate::{Error, Result};

/// A shader that has passed [`Shader::validate`], which so need not run again.
#[derive(Clone)]
pub struct ValidShader(Shader);

impl ValidShader {
    pub fn new(shader: Shader) -> Result<Self> {
        shader.validate()?;
        Ok(Self(shader))
    }

    #[cfg(feature = "gpu")]
    pub fn get(&self) -> &Shader {
        &self.0
    }

    pub fn into_inner(self) -> Shader {
        self.0
    }
}

impl Shader {
    /// Checks the module's structure: ids, types, blocks, phis and calls, and the types of its arithmetic.
    pub fn validate(&self) -> Result<()> {
        self.preamble.memory_model().ok_or_else(spirv::no_memory_model)?;
        declarations::check_sections(self)?;
        ids::check_ids(self)?;
        declarations::check_types(self)?;
        code::check_functions(self)?;
        arithmetic::check_arithmetic(self)
    }
}

fn invalid(instruction: &Instruction, fault: impl fmt::Display) -> Error {
    let result =
        if instruction.result.is_some() { format!(" {}", instruction.result) } else { String::new() };
    error!(Malformed, "invalid SPIR-V: {}{result} {fault}", instruction.opcode)
}

/// Returns an error that names the instruction, unless the condition holds.
macro_rules! require {
    ($condition:expr, $instruction:expr, $($fault:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(super::invalid($instruction, format_args!($($fault)+)));
        }
    };
}

use require;
