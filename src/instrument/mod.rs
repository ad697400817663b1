//! Words in; lowered words, their format registry and their requirements out.

mod instrumenter;
mod lowered;
mod options;

use std::fmt::Display;

pub use instrumenter::Instrumenter;
pub use lowered::{Instrumented, Lowered};
pub use options::Options;

use crate::diagnostic::{ensure, error};
use crate::format::Registry;
use crate::ir::{Shader, ValidShader};
use crate::passes::{self, Phase, Products, Settings};
use crate::spirv::{DEBUG_PRINTF_SET, abort};
use crate::{Requirements, Result};

/// Lowers the printf and abort calls of a SPIR-V module of any stage.
///
/// For many modules that share a log, an [`Instrumenter`] is faster.
pub fn instrument(words: &[u32], options: &Options) -> Result<Lowered> {
    instrument_shader(Shader::from_words(words)?, options)
}

/// As [`instrument`], for a shader in memory, whose name and `internal` flag pass debugging then sees.
pub fn instrument_shader(shader: Shader, options: &Options) -> Result<Lowered> {
    passes::refuse_specializable_data(&shader)?;
    instrument_valid(ValidShader::new(shader)?, options)
}

pub(crate) fn instrument_valid(shader: ValidShader, options: &Options) -> Result<Lowered> {
    let mut formats = options.formats.clone();
    let (module, _) = lower(shader, &options.settings()?, &mut formats)?;
    Ok(module.with_formats(formats))
}

/// Runs every pass: the one way from a shader to words for a driver. `formats` gains the shader's.
/// The warnings move from the products to the module.
pub(crate) fn lower(
    shader: ValidShader,
    settings: &Settings,
    formats: &mut Registry,
) -> Result<(Instrumented, Products)> {
    let (shader, mut products) = passes::run(shader, settings, formats, Phase::Lower)?;
    let needs_rebinding = settings.pipeline.as_ref().is_some_and(|pipeline| !pipeline.bindings.is_empty());
    ensure!(
        products.rebound || !needs_rebinding,
        Usage,
        "the shader is left unlowered: it needs the pass assign_bindings, which was skipped"
    );
    check_ready_for_a_driver(&shader)?;
    let module = Instrumented {
        spirv: shader.to_words(),
        requirements: Requirements::of(&shader, products.writes_out()),
        warnings: std::mem::take(&mut products.warnings),
        binding: formats.binding.filter(|_| products.writes_log),
    };
    Ok((module, products))
}

/// Finds what a skipped pass has left, and an instruction that has outgrown SPIR-V.
fn check_ready_for_a_driver(shader: &Shader) -> Result<()> {
    let unlowered = |name: &dyn Display| {
        error!(Usage, "the shader is left unlowered: `{name}` remains")
            .help("a pass that it needs was skipped")
    };
    let printf_sets = shader.globals.imports(|name| name == DEBUG_PRINTF_SET);
    for instruction in shader.instructions() {
        let opcode = instruction.opcode;
        if instruction.intrinsic().is_some() || opcode == abort::ABORT {
            return Err(unlowered(&opcode));
        }
        if instruction.is_of_set(&printf_sets) {
            return Err(unlowered(&"DebugPrintf"));
        }
        ensure!(
            instruction.fits_its_length_field(),
            Limit,
            "lowering takes an {opcode} past SPIR-V's limit of 65,535 words"
        );
    }
    Ok(())
}
