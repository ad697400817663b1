//! The log as generated code sees it: an array of words, behind an address or a descriptor.

use super::{Addressing, LowerPrintf};
use crate::Result;
use crate::buffer::layout;
use crate::diagnostic::ensure;
use crate::format::Scalar;
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::{Section, Shader};
use crate::spirv::{
    self, AddressingModel, Capability, Id, Intrinsic, MemoryAccess, MemoryModel, MemorySemantics, Op, Scope,
    StorageClass,
};

/// The types and the variable that all helpers share.
pub struct LogDeclaration {
    block_type: Id,
    variable: Option<Id>,
    fixed_size: Option<u32>,
    vulkan_memory_model: bool,
}

/// The log inside one helper.
pub struct Log {
    block: Id,
    word_pointer_type: Id,
    by_address: bool,
    vulkan_memory_model: bool,
    /// False if the application gave no buffer; nothing may be touched then.
    pub exists: Id,
    pub has_trailer: Id,
    /// In bytes: the end of the room for records, and the start of the trailer.
    pub capacity: Id,
}

impl LogDeclaration {
    pub fn new(shader: &mut Shader, options: &LowerPrintf) -> Result<Self> {
        let model = &shader.section(Section::MemoryModel)[0];
        let is_for_vulkan =
            [AddressingModel::Logical, AddressingModel::PhysicalStorageBuffer64].map(|one| one as u32);
        ensure!(
            is_for_vulkan.contains(&model.word(0)),
            Usage,
            "the module is an OpenCL kernel, not a Vulkan shader"
        );
        let vulkan_memory_model = model.word(1) == MemoryModel::Vulkan as u32;

        let word = shader.declare().scalar_type(Scalar::U32);
        let block_type = crate::ir::variables::add_array_block_type(shader, word);
        let variable = match options.addressing {
            Addressing::Descriptor { set, binding } => Some(crate::ir::variables::add_storage_buffer(
                shader,
                "printf_log",
                block_type,
                (set, binding),
            )?),
            Addressing::DeviceAddress => {
                shader.preamble.require_capability(Capability::PhysicalStorageBufferAddresses);
                if shader.preamble.version() < spirv::version(1, 5) {
                    shader.preamble.require_extension("SPV_KHR_physical_storage_buffer");
                }
                let mut model = shader.preamble.memory_model().expect("a valid shader has one");
                model.addressing = AddressingModel::PhysicalStorageBuffer64.into();
                shader.preamble.set_memory_model(model);
                None
            }
        };
        if options.by_subgroup {
            shader.preamble.require_version(spirv::version(1, 3));
            shader.preamble.require_capability(Capability::GroupNonUniformBallot);
        }
        Ok(Self { block_type, variable, fixed_size: options.fixed_size, vulkan_memory_model })
    }

    pub fn open(&self, e: &mut Emitter) -> Log {
        let class = if self.variable.is_some() {
            StorageClass::StorageBuffer
        } else {
            StorageClass::PhysicalStorageBuffer
        };
        let block = self.variable.unwrap_or_else(|| {
            // Two words, so that no shader needs 64-bit integers for our sake.
            let address = e.raw_typed(Intrinsic::LoadPrintfBufferAddress, Scalar::U32, 2, &[]);
            let pointer_type = e.declare().pointer_type(class, self.block_type);
            e.raw_value(Op::Bitcast, pointer_type, &[address.0])
        });
        let size = match (self.fixed_size, self.variable) {
            (Some(size), _) => e.declare().const_u32(size),
            (None, None) => e.raw_typed(Intrinsic::LoadPrintfBufferSize, Scalar::U32, 1, &[]),
            (None, Some(variable)) => {
                let words = e.raw_typed(Op::ArrayLength, Scalar::U32, 1, &[variable.0, 0]);
                e.binary(Op::IMul, words, 4)
            }
        };
        let size = e.binary(Op::BitwiseAnd, size, !3);
        let has_trailer = e.compare(Op::UGreaterThanEqual, size, layout::SMALLEST_WITH_TRAILER);
        let trailer = e.select(has_trailer, layout::TRAILER_BYTES, 0);
        let word = e.declare().scalar_type(Scalar::U32);
        Log {
            block,
            word_pointer_type: e.declare().pointer_type(class, word),
            by_address: self.variable.is_none(),
            vulkan_memory_model: self.vulkan_memory_model,
            exists: e.compare(Op::UGreaterThanEqual, size, layout::HEADER_BYTES),
            has_trailer,
            capacity: e.binary(Op::ISub, size, trailer),
        }
    }
}

impl Log {
    /// A pointer to the word at `base + offset`, both in bytes.
    pub fn word(&self, e: &mut Emitter, base: impl IntoId, offset: u32) -> Id {
        let base = e.binary(Op::ShiftRightLogical, base, 2);
        let (index, member) = (e.binary(Op::IAdd, base, offset / 4), e.declare().const_u32(0));
        e.raw_value(Op::AccessChain, self.word_pointer_type, &[self.block.0, member.0, index.0])
    }

    pub fn store(&self, e: &mut Emitter, pointer: Id, value: Id) {
        let mut access = MemoryAccess::empty();
        access.set(MemoryAccess::ALIGNED, self.by_address);
        access.set(MemoryAccess::NON_PRIVATE_POINTER, self.vulkan_memory_model);
        e.raw_effect(Op::Store, &[pointer.0, value.0, access.bits(), 4][..3 + usize::from(self.by_address)]);
    }

    /// Stores a word after all the stores before it.
    pub fn publish(&self, e: &mut Emitter, pointer: Id, value: impl IntoId) {
        let mut order = MemorySemantics::RELEASE | MemorySemantics::UNIFORM_MEMORY;
        order.set(MemorySemantics::MAKE_AVAILABLE, self.vulkan_memory_model);
        let operands = [pointer, self.scope(e), e.declare().const_u32(order.bits()), value.into_id(e)];
        e.raw_effect(Op::AtomicStore, &operands.map(|id| id.0));
    }

    pub fn atomic_load(&self, e: &mut Emitter, pointer: Id) -> Id {
        let operands = [pointer, self.scope(e), e.declare().const_u32(0)];
        e.raw_typed(Op::AtomicLoad, Scalar::U32, 1, &operands.map(|id| id.0))
    }

    /// A relaxed read-modify-write, giving the old value.
    pub fn atomic(&self, e: &mut Emitter, op: Op, pointer: Id, value: impl IntoId) -> Id {
        let operands = [pointer, self.scope(e), e.declare().const_u32(0), value.into_id(e)];
        e.raw_typed(op, Scalar::U32, 1, &operands.map(|id| id.0))
    }

    /// Under the Vulkan memory model, device scope would cost a feature and gain nothing.
    fn scope(&self, e: &mut Emitter) -> Id {
        e.declare()
            .const_u32(if self.vulkan_memory_model { Scope::QueueFamily } else { Scope::Device } as u32)
    }
}
