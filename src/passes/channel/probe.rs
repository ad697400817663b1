//! A tiny shader that tries each kind of atomic that the channels and the checks use.

use super::WordBufferDeclaration;
use super::lower_printf_buffer::spec_constant;
use crate::Result;
use crate::buffer::layout::{HEADER_BYTES, WORD_BYTES};
use crate::format::Scalar;
use crate::ir::Shader;
use crate::ir::emit::IntoId;
use crate::passes::{Settings, invocation};
use crate::spirv::view::{self, Operation};
use crate::spirv::{self, AddressingModel, Capability, MemoryModel, Op};

const INVOCATIONS: u32 = 64;
/// What it leaves in the words after a log's header. The first needs no atomic, and says that it ran.
pub const EXPECTED: [u32; 6] = {
    let sum_of_tickets = INVOCATIONS * (INVOCATIONS - 1) / 2;
    [1, INVOCATIONS, sum_of_tickets.wrapping_neg(), u32::MAX, INVOCATIONS - 1, 1]
};
/// The `SpecId`s of the two halves of the log's address.
pub const ADDRESS_IDS: [u32; 2] = [0, 1];

/// A device that has Vulkan's memory model without its device scope takes only a shader of that model.
pub fn spirv(needs_memory_model: bool) -> Result<Vec<u32>> {
    let mut shader = Shader::compute([INVOCATIONS, 1, 1]);
    shader.preamble.require_version(spirv::version(1, 5));
    if needs_memory_model {
        shader.preamble.require_capability(Capability::VulkanMemoryModel);
        let (addressing, model) = (AddressingModel::Logical.into(), MemoryModel::Vulkan.into());
        shader.preamble.set_memory_model(view::MemoryModel { addressing, model });
    }
    let halves = ADDRESS_IDS.map(|id| spec_constant(&mut shader, id));
    let pair = shader.declare().vector_type(Scalar::U32, 2);
    let address = shader.declare().value(pair, Operation(Op::SpecConstantComposite, &halves));
    let declaration = WordBufferDeclaration::of_words_at(&mut shader, &Settings::default(), address)?;
    invocation::at_each_start(
        &mut shader,
        |_| true,
        |e, _, _| {
            let log = declaration.open(e);
            let [ran, count, debt, bits, most, flag] =
                [0, 1, 2, 3, 4, 5].map(|index| log.word(e, HEADER_BYTES, index * WORD_BYTES));
            let one = 1.into_id(e);
            log.atomic_store(e, ran, one);
            let ticket = log.atomic_update(e, Op::AtomicIAdd, count, 1);
            log.atomic_update(e, Op::AtomicISub, debt, ticket);
            let place = e.binary(Op::UMod, ticket, u32::BITS);
            let bit = e.binary(Op::ShiftLeftLogical, 1, place);
            log.atomic_update(e, Op::AtomicOr, bits, bit);
            log.atomic_update(e, Op::AtomicUMax, most, ticket);
            log.atomic_update(e, Op::AtomicExchange, flag, 1);
        },
    )?;
    Ok(shader.to_words())
}
