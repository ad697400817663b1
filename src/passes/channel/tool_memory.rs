//! Memory that a tool has for itself in a run. It starts each attempt as zeros, and is read back with the results.

use super::WordBufferDeclaration;
use super::lower_printf_buffer::spec_constant;
use crate::Result;
use crate::format::Scalar;
use crate::ir::Shader;
use crate::passes::Context;
use crate::spirv::Op;
use crate::spirv::view::Operation;

/// Past the ids that the log and the report buffer usually get.
const FIRST_SPEC_ID: u32 = 2300;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Coverage,
    Plots,
    /// Where the checks have fired.
    Marks,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "gpu"), allow(dead_code, reason = "only a run makes the memory"))]
pub enum ToolMemory {
    /// With the `SpecId`s of its address.
    Buffer { address_ids: [u32; 2], bytes: u64 },
    /// One more colour target, of four words a pixel. It is cleared for each draw.
    Target { location: u32 },
}

impl ToolMemory {
    pub fn declare_buffer(
        shader: &mut Shader,
        context: &mut Context,
        bytes: u64,
    ) -> Result<(Self, WordBufferDeclaration)> {
        let mut free = (FIRST_SPEC_ID..).filter(|&id| context.spec_ids.insert(id));
        let address_ids: [u32; 2] =
            std::array::from_fn(|_| free.next().expect("a module has fewer than 2^31 constants"));
        let halves = address_ids.map(|id| spec_constant(shader, id));
        let pair = shader.declare().vector_type(Scalar::U32, 2);
        let address = shader.declare().value(pair, Operation(Op::SpecConstantComposite, &halves));
        let declaration = WordBufferDeclaration::of_words_at(shader, context.settings, address)?;
        Ok((Self::Buffer { address_ids, bytes }, declaration))
    }
}
