//! A buffer of ours as generated code sees it: an array of words, behind an address or a descriptor.

use super::Channel;
use crate::Result;
use crate::buffer::layout::{self, WORD_BYTES};
use crate::diagnostic::error;
use crate::format::Scalar;
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::{EntryPoint, Shader, Stage, variables};
use crate::passes::{BufferPlace, Settings, invocation};
use crate::spirv::view::{self, Access, Operation};
use crate::spirv::{
    self, AddressingModel, BuiltIn, Capability, Id, Intrinsic, MemorySemantics, Op, Scope, StorageClass,
};

/// The log's block has one member, the array.
const ARRAY_MEMBER: u32 = 0;

/// The type and the variable that all helpers share.
pub struct WordBufferDeclaration {
    block_type: Id,
    /// None if the log is reached by its address.
    variable: Option<Id>,
    /// None if the intrinsic gives it.
    address: Option<Id>,
    fixed_size: Option<u32>,
    /// Whether the application may leave the address at its default, which is null.
    may_be_null: bool,
    vulkan_memory_model: bool,
    scope: Scope,
    /// The private variable that marks a fragment's helper invocation, or a vertex that is shaded again.
    pub helper_flag: Option<Id>,
    may_fence: bool,
    keeps_store_order: bool,
    channel: Channel,
}

/// The log inside one helper.
pub struct WordBuffer {
    block: Id,
    word_pointer_type: Id,
    by_address: bool,
    vulkan_memory_model: bool,
    scope: Scope,
    /// False for a driver that may take a release for a barrier.
    pub may_fence: bool,
    pub keeps_store_order: bool,
    pub(super) channel: Channel,
    /// False if the application gave no buffer; nothing may be touched then.
    pub exists: Id,
    pub has_trailer: Id,
    /// In bytes: the end of the room for records, and the start of the trailer.
    pub capacity: Id,
}

impl WordBufferDeclaration {
    /// Declares the log, and whatever the module must ask of the device to reach it.
    pub fn new(shader: &mut Shader, settings: &Settings) -> Result<Self> {
        let descriptor = match settings.buffer {
            BufferPlace::Descriptor { set, binding } => Some((set, binding)),
            BufferPlace::SpecializationConstants | BufferPlace::Constants { .. } => None,
        };
        let mut log = Self::of_words(shader, settings, descriptor)?;
        log.fixed_size = settings.fixed_size;
        log.may_be_null =
            settings.buffer == BufferPlace::SpecializationConstants && settings.channel == Channel::Log;
        Ok(log)
    }

    /// Makes a vertex set its bit as it starts, and count as a helper if that was set already.
    /// `word_at` points into the bits, at an offset in bytes.
    pub fn claim_vertex(
        &mut self,
        shader: &mut Shader,
        of_an_instance: u32,
        word_at: impl Fn(&mut Emitter, &WordBuffer, Id) -> Id,
    ) -> Result<()> {
        let no = shader.declare().const_bool(false);
        let flag = variables::add_private(shader, "printf_is_repeated", no);
        let is_vertex = |entry: &EntryPoint| entry.stage == Some(Stage::Vertex);
        invocation::at_each_start(shader, is_vertex, |e, entry, twins| {
            let load = |e: &mut Emitter, index: BuiltIn| {
                invocation::load_coordinates(e, entry, twins, (index, Scalar::I32, 1))[0]
            };
            let mut vertex = load(e, BuiltIn::VertexIndex);
            if of_an_instance > 0 {
                let instance = load(e, BuiltIn::InstanceIndex);
                let earlier = e.binary(Op::IMul, instance, of_an_instance);
                vertex = e.binary(Op::IAdd, earlier, vertex);
            }
            let index = e.binary(Op::UDiv, vertex, u32::BITS);
            let place = e.binary(Op::UMod, vertex, u32::BITS);
            let (offset, bit) =
                (e.binary(Op::IMul, index, WORD_BYTES), e.binary(Op::ShiftLeftLogical, 1, place));
            let log = self.open(e);
            let pointer = word_at(e, &log, offset);
            let before = log.atomic_update(e, Op::AtomicOr, pointer, bit);
            let own = e.binary(Op::BitwiseAnd, before, bit);
            let is_repeated = e.compare(Op::INotEqual, own, 0);
            e.store(flag, is_repeated);
        })?;
        self.helper_flag = Some(flag);
        Ok(())
    }

    /// Declares other memory that is reached like a log, at a constant of two words. Its size is not known.
    pub fn of_words_at(shader: &mut Shader, settings: &Settings, address: Id) -> Result<Self> {
        Ok(Self {
            address: Some(address),
            fixed_size: Some(u32::MAX),
            ..Self::of_words(shader, settings, None)?
        })
    }

    fn of_words(shader: &mut Shader, settings: &Settings, descriptor: Option<(u32, u32)>) -> Result<Self> {
        let is_for_vulkan = |declared: &view::MemoryModel| {
            declared.addressing == AddressingModel::Logical
                || declared.addressing == AddressingModel::PhysicalStorageBuffer64
        };
        let declared = shader.preamble.memory_model().filter(is_for_vulkan);
        let declared =
            declared.ok_or_else(|| error!(Usage, "the module is an OpenCL kernel, not a Vulkan shader"))?;

        let word = shader.declare().scalar_type(Scalar::U32);
        let block_type = variables::add_array_block_type(shader, word);
        let variable = match descriptor {
            Some(place) => Some(variables::add_storage_buffer(shader, "printf_log", block_type, place)?),
            None => {
                require_device_addresses(shader, declared);
                None
            }
        };
        if settings.by_subgroup {
            shader.preamble.require_version(spirv::version(1, 3));
            shader.preamble.require_capability(Capability::GroupNonUniformBallot);
        }
        let vulkan_memory_model = shader.preamble.has_vulkan_memory_model();
        // Under the Vulkan memory model, device scope costs a feature. Only a ring serves several queue families.
        let may_span_families = settings.channel.ring().is_some_and(|ring| ring.has_device_scope);
        let scope =
            if vulkan_memory_model && !may_span_families { Scope::QueueFamily } else { Scope::Device };
        if vulkan_memory_model && may_span_families {
            shader.preamble.require_capability(Capability::VulkanMemoryModelDeviceScope);
        }
        Ok(Self {
            block_type,
            variable,
            address: None,
            fixed_size: None,
            may_be_null: false,
            vulkan_memory_model,
            scope,
            helper_flag: invocation::declare_helper_flag(shader)?,
            may_fence: !settings.quirks.yields_at_fences,
            keeps_store_order: settings.quirks.keeps_store_order,
            channel: settings.channel,
        })
    }

    /// Finds the log and works out its parts, without touching it.
    pub fn open(&self, e: &mut Emitter) -> WordBuffer {
        let (block, class) = match self.variable {
            Some(variable) => (variable, StorageClass::StorageBuffer),
            None => (self.block_at_address(e), StorageClass::PhysicalStorageBuffer),
        };
        let mut stated_size = if self.may_be_null { self.size_unless_null(e) } else { self.size(e) };
        if let Some(helper_flag) = self.helper_flag {
            // A helper has no log: its atomics would give undefined values, which nothing may branch on.
            let is_helper = e.load(helper_flag);
            stated_size = e.select(is_helper, 0, stated_size);
        }
        let size = e.binary(Op::BitwiseAnd, stated_size, !(WORD_BYTES - 1));
        let has_trailer = e.compare(Op::UGreaterThanEqual, size, layout::SMALLEST_WITH_TRAILER);
        let trailer_bytes = e.select(has_trailer, layout::TRAILER_BYTES, 0);
        let word = e.declare().scalar_type(Scalar::U32);
        WordBuffer {
            block,
            word_pointer_type: e.declare().pointer_type(class, word),
            by_address: self.variable.is_none(),
            vulkan_memory_model: self.vulkan_memory_model,
            scope: self.scope,
            may_fence: self.may_fence,
            keeps_store_order: self.keeps_store_order,
            channel: self.channel,
            exists: e.compare(Op::UGreaterThanEqual, size, layout::HEADER_BYTES),
            has_trailer,
            capacity: e.binary(Op::ISub, size, trailer_bytes),
        }
    }

    /// As [`Self::open`], where the invocation may have become a helper since it started.
    pub fn open_even_if_demoted(&self, e: &mut Emitter) -> WordBuffer {
        let is_fragment = |entry: &EntryPoint| entry.stage == Some(Stage::Fragment);
        let may_be_demoted = e.shader.preamble.has_capability(Capability::DemoteToHelperInvocation)
            && e.shader.entries.all().iter().all(is_fragment);
        if let Some(flag) = self.helper_flag.filter(|_| may_be_demoted) {
            let is_helper = e.typed(Scalar::Bool, 1, Op::IsHelperInvocationEXT);
            e.store(flag, is_helper);
        }
        self.open(e)
    }

    fn block_at_address(&self, e: &mut Emitter) -> Id {
        // Two words, so that no shader needs 64-bit integers for our sake.
        let address =
            self.address.unwrap_or_else(|| e.typed(Scalar::U32, 2, Intrinsic::LoadPrintfBufferAddress));
        let pointer_type = e.declare().pointer_type(StorageClass::PhysicalStorageBuffer, self.block_type);
        e.value(pointer_type, Operation(Op::Bitcast, &[address]))
    }

    /// A log with no address has no room, whatever size it was given.
    fn size_unless_null(&self, e: &mut Emitter) -> Id {
        let address = e.typed(Scalar::U32, 2, Intrinsic::LoadPrintfBufferAddress);
        let (low, high) = (e.extract(address, 0), e.extract(address, 1));
        let bits = e.binary(Op::BitwiseOr, low, high);
        let (is_null, size) = (e.compare(Op::IEqual, bits, 0), self.size(e));
        e.select(is_null, 0, size)
    }

    /// Of the whole buffer, in bytes.
    fn size(&self, e: &mut Emitter) -> Id {
        match (self.fixed_size, self.variable) {
            (Some(size), _) => e.declare().const_u32(size),
            (None, None) => e.typed(Scalar::U32, 1, Intrinsic::LoadPrintfBufferSize),
            (None, Some(block)) => {
                let words = e.typed(Scalar::U32, 1, view::ArrayLength { block, member: ARRAY_MEMBER });
                e.binary(Op::IMul, words, WORD_BYTES)
            }
        }
    }
}

fn require_device_addresses(shader: &mut Shader, declared: view::MemoryModel) {
    let preamble = &mut shader.preamble;
    preamble.require_capability(Capability::PhysicalStorageBufferAddresses);
    if preamble.version() < spirv::version(1, 5) {
        preamble.require_extension("SPV_KHR_physical_storage_buffer");
    }
    let addressing = AddressingModel::PhysicalStorageBuffer64.into();
    preamble.set_memory_model(view::MemoryModel { addressing, ..declared });
}

impl WordBuffer {
    /// A pointer to the word at `base + offset`. Both are in bytes, and multiples of a word.
    pub fn word(&self, e: &mut Emitter, base: impl IntoId, offset: u32) -> Id {
        let base_index = e.binary(Op::ShiftRightLogical, base, WORD_BYTES.ilog2());
        let index = e.binary(Op::IAdd, base_index, offset / WORD_BYTES);
        let array = e.declare().const_u32(ARRAY_MEMBER);
        let chain = view::AccessChain { base: self.block, element: None, indices: &[array, index] };
        e.value(self.word_pointer_type, chain)
    }

    /// A plain store, which a later [`Self::publish`] makes visible.
    pub fn store(&self, e: &mut Emitter, pointer: Id, value: Id) {
        e.effect(view::Store { pointer, value, access: self.plain_access() });
    }

    /// A plain load, of a word that only the host writes.
    pub fn load(&self, e: &mut Emitter, pointer: Id) -> Id {
        e.typed(Scalar::U32, 1, view::Load { pointer, access: self.plain_access() })
    }

    fn plain_access(&self) -> Access {
        let alignment = self.by_address.then_some(WORD_BYTES);
        Access { alignment, non_private: self.vulkan_memory_model, volatile: false }
    }

    /// Stores a word after all the stores before it. With no fence, only a CPU driver keeps that order.
    pub fn publish(&self, e: &mut Emitter, pointer: Id, value: impl IntoId) {
        let mut release = MemorySemantics::RELEASE | MemorySemantics::UNIFORM_MEMORY;
        release.set(MemorySemantics::MAKE_AVAILABLE, self.vulkan_memory_model);
        let value = Some(value.into_id(e));
        let store = self.atomic(
            e,
            Op::AtomicStore,
            pointer,
            if self.may_fence { release } else { MemorySemantics::RELAXED },
        );
        e.effect(view::Atomic { value, ..store });
    }

    /// A relaxed store, which unlike a plain one may not wait in a cache of its own for the work's end.
    pub fn atomic_store(&self, e: &mut Emitter, pointer: Id, value: Id) {
        let store = self.atomic(e, Op::AtomicStore, pointer, MemorySemantics::RELAXED);
        e.effect(view::Atomic { value: Some(value), ..store });
    }

    /// A relaxed load.
    pub fn atomic_load(&self, e: &mut Emitter, pointer: Id) -> Id {
        let load = self.atomic(e, Op::AtomicLoad, pointer, MemorySemantics::RELAXED);
        e.typed(Scalar::U32, 1, load)
    }

    /// A relaxed read-modify-write, which gives the old value.
    pub fn atomic_update(&self, e: &mut Emitter, op: Op, pointer: Id, value: impl IntoId) -> Id {
        let mut update = self.atomic(e, op, pointer, MemorySemantics::RELAXED);
        update.value = Some(value.into_id(e));
        e.typed(Scalar::U32, 1, update)
    }

    /// An atomic on the log, with no value yet.
    fn atomic(&self, e: &mut Emitter, op: Op, pointer: Id, semantics: MemorySemantics) -> view::Atomic {
        view::Atomic {
            op,
            pointer,
            scope: e.declare().const_u32(self.scope as u32),
            semantics: e.declare().const_u32(semantics.bits()),
            unequal_semantics: None,
            value: None,
            comparator: None,
        }
    }
}
