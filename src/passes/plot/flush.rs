//! Writes what an invocation has kept for the plots as it ends: to its own place in a buffer, or to colour targets.

use super::MOST_PIXELS;
use crate::Result;
use crate::buffer::layout::WORD_BYTES;
use crate::diagnostic::ensure;
use crate::format::Scalar;
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::{EntryPoint, Shader, variables};
use crate::passes::channel::tool_memory::{Tool, ToolMemory};
use crate::passes::channel::{WordBuffer, WordBufferDeclaration};
use crate::passes::context::KnownPipeline;
use crate::passes::invocation::Invocation;
use crate::passes::{Context, Progress, Settings, entry_exit};
use crate::spirv::{Decoration, Id, Op, StorageClass};

pub const WORDS_OF_A_TARGET: usize = 4;
const MOST_BYTES: u64 = 2 << 30;

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    let (settings, words) = (context.settings, std::mem::take(&mut context.plot_words));
    let Some(pipeline) = settings.pipeline.as_ref().filter(|_| !words.is_empty()) else { return Ok(false) };
    let entries = shader.entries.all();
    let leave = match settings.plots.use_targets {
        true => write_to_targets(shader, context, (pipeline, &entries[0]), &words)?,
        false => write_to_buffer(shader, context, &words)?,
    };
    entry_exit::surround(shader, &entries, None, leave)?;
    Ok(true)
}

/// A buffer with so many words for each invocation, in the order of x, then y, then z.
pub struct Picture {
    pub memory: ToolMemory,
    buffer: WordBufferDeclaration,
    invocation: Invocation,
    pixels: u32,
    words: u32,
}

impl Picture {
    pub fn declare(shader: &mut Shader, context: &mut Context, words: u32) -> Result<Self> {
        let grid = context.settings.pipeline.as_ref().map_or([1; 3], |own| own.grid);
        let pixels = grid.into_iter().fold(1, u64::saturating_mul);
        ensure!(pixels <= MOST_PIXELS, Limit, "a plot of {pixels} invocations is past the limit of 2^26");
        let bytes = pixels * u64::from(words * WORD_BYTES);
        ensure!(bytes <= MOST_BYTES, Limit, "the plots' values take {bytes} bytes, past the limit of 2 GiB");
        let (memory, buffer) = ToolMemory::declare_buffer(shader, context, bytes)?;
        Ok(Self {
            memory,
            buffer,
            invocation: Invocation::declare(shader, false)?,
            pixels: pixels as u32,
            words,
        })
    }

    /// Gives `write` the buffer and the offset of the invocation's own words, unless it is a helper.
    pub fn at_own_pixel(
        &self,
        e: &mut Emitter,
        settings: &Settings,
        write: impl FnOnce(&mut Emitter, &WordBuffer, Id),
    ) {
        let buffer = self.buffer.open_even_if_demoted(e);
        let pixel = self.invocation.tag_words(e, settings, settings.abort_tag)[0];
        let is_inside = e.compare(Op::ULessThan, pixel, self.pixels);
        let writes = e.binary(Op::LogicalAnd, buffer.exists, is_inside);
        e.if_then(writes, |e| {
            let offset = e.binary(Op::IMul, pixel, self.words * WORD_BYTES);
            write(e, &buffer, offset);
        });
    }
}

fn write_to_buffer(shader: &mut Shader, context: &mut Context, words: &[Id]) -> Result<Id> {
    let picture = Picture::declare(shader, context, words.len() as u32)?;
    context.products.tool_memories.push((Tool::Plots, picture.memory));
    Ok(shader.add_function("flush_plots", None, &[], |e, _| {
        picture.at_own_pixel(e, context.settings, |e, buffer, start| {
            for (index, &variable) in (0..).zip(words) {
                let (pointer, word) = (buffer.word(e, start, index * WORD_BYTES), e.load(variable));
                buffer.store(e, pointer, word);
            }
        });
        None
    }))
}

fn write_to_targets(
    shader: &mut Shader,
    context: &mut Context,
    (pipeline, entry): (&KnownPipeline, &EntryPoint),
    words: &[Id],
) -> Result<Id> {
    let first_location = pipeline.end_of_outputs.max(pipeline.colour_masks.len() as u32);
    let ty = shader.declare().vector_type(Scalar::U32, WORDS_OF_A_TARGET as u32);
    let mut outputs: Vec<Id> = Vec::new();
    for location in (first_location..).take(words.len().div_ceil(WORDS_OF_A_TARGET)) {
        let output = shader.declare().variable(StorageClass::Output, ty, None);
        shader.annotations.decorate(output, Decoration::Location, &[location]);
        variables::expose(shader, entry, output);
        context.products.tool_memories.push((Tool::Plots, ToolMemory::Target { location }));
        outputs.push(output);
    }
    Ok(shader.add_function("flush_plots", None, &[], |e, _| {
        for (output, own) in outputs.into_iter().zip(words.chunks(WORDS_OF_A_TARGET)) {
            let mut components = Vec::from_iter(own.iter().map(|&variable| e.load(variable)));
            components.resize(WORDS_OF_A_TARGET, 0.into_id(e));
            let texel = e.construct(ty, &components);
            e.store(output, texel);
        }
        None
    }))
}
