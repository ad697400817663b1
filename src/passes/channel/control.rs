//! The [control block](crate::buffer::control_block) as generated code sees it.

use super::{WordBuffer, WordBufferDeclaration};
use crate::Result;
use crate::buffer::{control_block, layout, ring};
use crate::ir::Shader;
use crate::ir::emit::{Emitter, IntoId};
use crate::spirv::{Id, Op};

impl WordBufferDeclaration {
    /// As [`Self::claim_vertex`], with the bits in the control block.
    pub fn claim_vertex_in_control_block(&mut self, shader: &mut Shader, of_an_instance: u32) -> Result<()> {
        self.claim_vertex(shader, of_an_instance, |e, log, offset| {
            let in_trailer = e.binary(Op::IAdd, log.capacity, offset);
            log.word(e, in_trailer, layout::TRAILER_BYTES + control_block::CLAIMS)
        })
    }
}

impl WordBuffer {
    /// The step of a run. A helper invocation has no log, and gets 0.
    pub fn load_step(&self, e: &mut Emitter) -> Id {
        let zero = 0.into_id(e);
        e.if_else(self.exists, |e| self.load_from_control_block(e, control_block::STEP), |_| zero)
    }

    /// A helper invocation has no log, so it reads some word of the records, and must make no use of it.
    pub fn load_from_control_block(&self, e: &mut Emitter, offset: u32) -> Id {
        let pointer = self.control_block_word(e, offset);
        self.load(e, pointer)
    }

    /// As [`Self::load_from_control_block`], so many bytes into the array at `offset`.
    pub fn load_from_control_blocks_array(&self, e: &mut Emitter, offset: u32, within: Id) -> Id {
        let base = e.binary(Op::IAdd, self.capacity, within);
        let pointer = self.word(e, base, layout::TRAILER_BYTES + offset);
        self.load(e, pointer)
    }

    /// The counter of the recorder's tickets.
    pub fn tickets(&self, e: &mut Emitter) -> Id {
        match self.channel.ring() {
            Some(_) => self.word(e, ring::layout::TICKETS, 0),
            None => self.control_block_word(e, control_block::TICKETS),
        }
    }

    pub fn control_block_word(&self, e: &mut Emitter, offset: u32) -> Id {
        self.word(e, self.capacity, layout::TRAILER_BYTES + offset)
    }

    /// The word that says that the driver has ended a loop early. A ring has it in its header.
    pub fn cut_loops_flag(&self, e: &mut Emitter) -> Id {
        match self.channel.ring() {
            Some(_) => self.word(e, ring::layout::CUT_LOOPS, 0),
            None => self.control_block_word(e, control_block::CUT_LOOPS),
        }
    }
}
