//! Whether the filters let an invocation print.
//!
//! Where there is a control block, an invocation reads them from it as it starts, so that other values need
//! no new compilation.

use crate::Result;
use crate::buffer::control_block;
use crate::buffer::layout::WORD_BYTES;
use crate::ir::emit::Emitter;
use crate::ir::{Shader, Stage, variables};
use crate::passes::Settings;
use crate::passes::channel::{WordBuffer, WordBufferDeclaration, lower_command};
use crate::passes::invocation::{self, Invocation};
use crate::spirv::{Id, Op};

#[derive(Clone, Copy)]
pub enum Selection {
    Everyone,
    CompiledIn(Invocation),
    /// The private variable that has the answer.
    FromControlBlock(Id),
}

impl Selection {
    pub fn declare(
        shader: &mut Shader,
        settings: &Settings,
        log: &WordBufferDeclaration,
        invocation: Option<Invocation>,
    ) -> Result<Self> {
        if !settings.channel.has_control_block() {
            return Ok(invocation.map_or(Self::Everyone, Self::CompiledIn));
        }
        if !settings.filter.is_set() && !settings.has_step_filter {
            return Ok(Self::Everyone);
        }
        let no = shader.declare().const_bool(false);
        let variable = variables::add_private(shader, "printf_is_chosen", no);
        invocation::at_each_start(
            shader,
            |_| true,
            |e, entry, twins| {
                let (log, mut is_chosen) = (log.open(e), e.declare().const_bool(true));
                let mut narrow = |e: &mut Emitter, value: Id, range_at: u32| {
                    let is_inside = is_within_control_blocks_range(e, &log, value, range_at);
                    is_chosen = e.binary(Op::LogicalAnd, is_chosen, is_inside);
                };
                if settings.has_step_filter {
                    let step = log.load_from_control_block(e, control_block::STEP);
                    narrow(e, step, control_block::CHOSEN_STEPS);
                }
                if settings.filter.is_set() {
                    let id = invocation::load_id(e, entry, twins);
                    let is_vertex = entry.stage == Some(Stage::Vertex);
                    let ranges = if is_vertex {
                        control_block::CHOSEN_VERTICES
                    } else {
                        control_block::CHOSEN_INVOCATIONS
                    };
                    for axis in 0..3 {
                        let coordinate = e.extract(id, axis);
                        narrow(e, coordinate, ranges + axis * control_block::RANGE_BYTES);
                    }
                }
                e.store(variable, is_chosen);
            },
        )?;
        Ok(Self::FromControlBlock(variable))
    }

    pub fn is_chosen(self, e: &mut Emitter, settings: &Settings) -> Id {
        let is_chosen = match self {
            Self::Everyone => e.declare().const_bool(true),
            Self::CompiledIn(invocation) => invocation.is_chosen(e, settings),
            Self::FromControlBlock(variable) => e.load(variable),
        };
        lower_command::and_is_chosen(e, settings, is_chosen)
    }
}

fn is_within_control_blocks_range(e: &mut Emitter, log: &WordBuffer, value: Id, range_at: u32) -> Id {
    let (start, length) =
        (log.load_from_control_block(e, range_at), log.load_from_control_block(e, range_at + WORD_BYTES));
    invocation::is_within(e, value, start, length)
}
