//! Words in; lowered words, their format registry and their requirements out.

use std::fmt::Display;

use crate::buffer::layout;
use crate::diagnostic::{ensure, error};
use crate::format::{IdScheme, LogBinding, Registry, Tag};
use crate::ir::{Shader, ValidShader};
use crate::passes::{self, BufferPlace, Filter, PassDebug, Phase, Settings};
use crate::spirv::{DEBUG_PRINTF_SET, abort, view};
use crate::{Diagnostic, Requirements, Result};

/// Options of [`instrument`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Where the log is.
    pub buffer: BufferPlace,
    /// The buffer's size in bytes, to compile in where the shader would otherwise load it.
    pub fixed_size: Option<u32>,
    /// Use Mesa's hashes as format ids, in place of indices from 1.
    pub hash_formats: bool,
    /// Record each message's invocation or pixel, for 12 more bytes a record.
    pub tag_invocations: bool,
    /// The invocations that print. Aborts are never filtered.
    pub filter: Filter,
    /// Names of variables whose stores are printed; `*` matches any run of characters.
    pub trace: Vec<String>,
    /// The formats of earlier shaders that share the log. The result holds them too.
    pub formats: Registry,
    /// Pass debugging.
    pub debug: PassDebug,
}

/// A module whose printf and abort calls have become stores to a log.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Lowered {
    /// The module, ready for a driver.
    pub spirv: Vec<u32>,
    /// What [`decode`](crate::buffer::decode) needs.
    pub formats: Registry,
    /// What the device must have and enable.
    pub requirements: Requirements,
    /// Mismatched formats, and stores that could not be traced.
    pub warnings: Vec<Diagnostic>,
}

impl Lowered {
    /// The id and 32-bit value of each specialization constant that gives the shader its log.
    /// There are none if the buffer has another place, or if nothing prints.
    pub fn specialization(&self, address: u64, size: u32) -> Vec<(u32, u32)> {
        match self.formats.binding {
            Some(LogBinding::SpecializationConstants { address_low_id, address_high_id, size_id }) => {
                vec![
                    (address_low_id, address as u32),
                    (address_high_id, (address >> 32) as u32),
                    (size_id, size),
                ]
            }
            _ => Vec::new(),
        }
    }
}

/// Lowers the printf and abort calls of a SPIR-V module of any stage.
pub fn instrument(words: &[u32], options: &Options) -> Result<Lowered> {
    instrument_shader(Shader::from_words(words)?, options)
}

/// As [`instrument`], for a shader in memory, whose name and `internal` flag pass debugging then sees.
pub fn instrument_shader(shader: Shader, options: &Options) -> Result<Lowered> {
    instrument_valid(ValidShader::new(shader)?, options)
}

pub(crate) fn instrument_valid(shader: ValidShader, options: &Options) -> Result<Lowered> {
    let mut formats = options.formats.clone();
    let module = lower(shader, &options.settings()?, &mut formats)?;
    Ok(module.with_formats(formats))
}

impl Options {
    pub(crate) fn settings(&self) -> Result<Settings> {
        let mut fixed_size = self.fixed_size;
        if let BufferPlace::Constants { address, size } = self.buffer {
            let is_aligned = address.is_multiple_of(layout::WORD_BYTES.into());
            ensure!(
                address != 0 && is_aligned,
                Usage,
                "the address {address:#x} is not a nonzero multiple of 4"
            );
            fixed_size = Some(size);
        }
        if let Some(size) = fixed_size {
            layout::check_size(size.into())?;
        }
        let tag = if self.tag_invocations { Tag::Xyz } else { Tag::None };
        Ok(Settings {
            buffer: self.buffer,
            fixed_size,
            ids: if self.hash_formats { IdScheme::Hash } else { IdScheme::Index },
            tag,
            abort_tag: tag,
            filter: self.filter.clone(),
            by_subgroup: false,
            trace: self.trace.clone(),
            harness: None,
            debug: self.debug.clone(),
        })
    }
}

/// A lowered module whose formats are in a registry that it shares with others.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Instrumented {
    /// The module, ready for a driver.
    pub spirv: Vec<u32>,
    /// What the device must have and enable.
    pub requirements: Requirements,
    /// Mismatched formats, and stores that could not be traced.
    pub warnings: Vec<Diagnostic>,
    pub(crate) can_abort: bool,
}

impl Instrumented {
    pub(crate) fn with_formats(self, formats: Registry) -> Lowered {
        Lowered { spirv: self.spirv, formats, requirements: self.requirements, warnings: self.warnings }
    }
}

/// Runs every pass: the one way from a shader to words for a driver. `formats` gains the shader's.
pub(crate) fn lower(
    shader: ValidShader,
    settings: &Settings,
    formats: &mut Registry,
) -> Result<Instrumented> {
    let (shader, products) = passes::run(shader, settings, formats, Phase::Lower)?;
    let needs_rebinding = settings.harness.as_ref().is_some_and(|harness| !harness.bindings.is_empty());
    ensure!(
        products.rebound || !needs_rebinding,
        Usage,
        "the shader is left unlowered: it needs the pass assign_bindings, which was skipped"
    );
    check_ready_for_a_driver(&shader)?;
    Ok(Instrumented {
        spirv: shader.to_words(),
        requirements: Requirements::of(&shader, products.writes_log),
        warnings: products.warnings,
        can_abort: products.can_abort,
    })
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
        if view::Extended::of(instruction).is_some_and(|call| printf_sets.contains(&call.set)) {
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
