//! What generated code needs in order to share memory with its workgroup.

use super::values::as_word;
use crate::ir::analysis::{ConstantValues, usage};
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::{EntryPoint, Shader};
use crate::spirv::{Id, MemorySemantics, Scope, view};

/// Three `u32`, which a pipeline may specialize.
pub fn size(e: &mut Emitter, entry: &EntryPoint) -> Vec<Id> {
    let constants = usage::workgroup_size_constants(e.shader, entry);
    if !constants.is_empty() {
        return constants.into_iter().map(|constant| as_word(e, constant)).collect();
    }
    let stated = usage::workgroup_size(e.shader, entry, &ConstantValues::new(e.shader, &Default::default()));
    stated.unwrap_or([1; 3]).into_iter().map(|length| length.into_id(e)).collect()
}

/// Of a load or a store that a [`barrier`] orders.
pub fn access(shader: &Shader) -> view::Access {
    view::Access { non_private: shader.preamble.has_vulkan_memory_model(), ..view::Access::default() }
}

pub fn barrier(e: &mut Emitter) {
    let mut semantics = MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY;
    let has_memory_model = e.shader.preamble.has_vulkan_memory_model();
    semantics.set(MemorySemantics::MAKE_AVAILABLE | MemorySemantics::MAKE_VISIBLE, has_memory_model);
    let (scope, semantics) = ((Scope::Workgroup as u32).into_id(e), semantics.bits().into_id(e));
    e.effect(view::ControlBarrier { execution: scope, memory: scope, semantics });
}
