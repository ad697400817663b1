//! Words in; lowered words, their format registry and their requirements out.

use crate::buffer::layout;
use crate::diagnostic::{ensure, error};
use crate::format::{IdScheme, LogBinding, Registry, Tag};
use crate::ir::Shader;
use crate::passes::lower_printf::{Addressing, LowerPrintf};
use crate::passes::{self, Filter, PassDebug, Runner};
use crate::spirv::{DEBUG_PRINTF_SET, abort, view};
use crate::{Diagnostic, Requirements, Result};

/// How a lowered shader finds its log. A size is always that of the whole buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum BufferPlace {
    /// Address and size are specialization constants; see [`Lowered::specialization`].
    #[default]
    SpecializationConstants,
    /// Address and size are compiled in.
    Constants {
        /// The buffer's device address, a multiple of 4.
        address: u64,
        /// Its size in bytes.
        size: u32,
    },
    /// A storage buffer, sized by its descriptor. It needs no buffer device address.
    Descriptor {
        /// The descriptor set.
        set: u32,
        /// A binding that the shader does not use.
        binding: u32,
    },
}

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
    let mut runner = lift(shader, options)?;
    let writes_log = lower(&mut runner, &options.lowering()?, options.buffer)?;
    finish(runner, writes_log)
}

impl Options {
    pub(crate) fn lowering(&self) -> Result<LowerPrintf> {
        let (addressing, fixed_size) = match self.buffer {
            BufferPlace::SpecializationConstants => (Addressing::DeviceAddress, self.fixed_size),
            BufferPlace::Descriptor { set, binding } => {
                (Addressing::Descriptor { set, binding }, self.fixed_size)
            }
            BufferPlace::Constants { address, size } => {
                ensure!(
                    address != 0 && address % 4 == 0,
                    Usage,
                    "the address {address:#x} is not a nonzero multiple of 4"
                );
                (Addressing::DeviceAddress, Some(size))
            }
        };
        fixed_size.into_iter().try_for_each(|size| layout::check_size(size.into()))?;
        let ids = if self.hash_formats { IdScheme::Hash } else { IdScheme::Index };
        let tag = if self.tag_invocations { Tag::Xyz } else { Tag::None };
        Ok(LowerPrintf {
            ids,
            addressing,
            fixed_size,
            tag,
            abort_tag: tag,
            filter: self.filter.clone(),
            by_subgroup: false,
        })
    }
}

/// The passes that leave every message as an intrinsic.
pub(crate) fn lift(shader: Shader, options: &Options) -> Result<Runner<'_>> {
    let mut runner = Runner::new(shader, options.formats.clone(), &options.debug)?;
    runner.run("lift_printf", |shader, _| passes::lift_printf::lift_printf(shader))?;
    runner.run("lift_abort", |shader, _| passes::lift_abort::lift_abort(shader))?;
    runner.run("trace", |shader, findings| passes::trace::trace(shader, findings, &options.trace))?;
    Ok(runner)
}

/// The passes that leave no intrinsic. Returns whether the shader now writes to a log.
pub(crate) fn lower(runner: &mut Runner, lowering: &LowerPrintf, place: BufferPlace) -> Result<bool> {
    runner.run("poll_abort", |shader, _| passes::poll_abort::poll_abort(shader))?;
    let writes_log = runner
        .run("lower_printf", |shader, found| passes::lower_printf::lower_printf(shader, found, lowering))?;
    runner.run("lower_halt", |shader, _| passes::lower_halt::lower_halt(shader))?;
    let known =
        if let BufferPlace::Constants { address, size } = place { Some((address, size)) } else { None };
    runner.run("lower_printf_buffer", |shader, found| {
        passes::lower_printf_buffer::lower_printf_buffer(shader, found, known)
    })?;
    if let BufferPlace::Descriptor { set, binding } = place {
        runner.findings.formats.binding = Some(LogBinding::Descriptor { set, binding });
    }
    Ok(writes_log)
}

pub(crate) fn check_lowered(shader: &Shader) -> Result<()> {
    let printf_sets = shader.globals.imports(|name| name == DEBUG_PRINTF_SET);
    let left = shader.instructions().find(|one| {
        one.intrinsic().is_some()
            || one.opcode == abort::ABORT
            || view::Extended::of(one).is_some_and(|call| printf_sets.contains(&call.set))
    });
    let Some(left) = left else { return Ok(()) };
    let name =
        if view::Extended::of(left).is_some() { "DebugPrintf".to_owned() } else { left.opcode.to_string() };
    Err(error!(Usage, "the shader is left unlowered: `{name}` remains")
        .help("a pass that it needs was skipped"))
}

pub(crate) fn finish(runner: Runner, writes_log: bool) -> Result<Lowered> {
    let Runner { shader, findings, .. } = runner;
    check_lowered(&shader)?;
    shader.validate()?;
    let requirements = Requirements::of(&shader, writes_log);
    Ok(Lowered {
        spirv: shader.to_words(),
        formats: findings.formats,
        requirements,
        warnings: findings.warnings,
    })
}
