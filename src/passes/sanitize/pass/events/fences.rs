//! What a barrier, a memory barrier or an atomic orders.

use crate::ir::Shader;
use crate::passes::sanitize::catalog::{Fence, MemoryKind};
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Instruction, MemorySemantics, Scope};

pub fn scope_of_barrier(shader: &Shader, instruction: &Instruction) -> Option<Scope> {
    scope(shader, view::ControlBarrier::of(instruction)?.execution)
}

fn scope(shader: &Shader, constant: Id) -> Option<Scope> {
    Scope::from_u32(shader.constants().stated_bits(constant)? as u32)
}

/// Any other instruction orders nothing.
pub fn of(shader: &Shader, instruction: &Instruction) -> Fence {
    let (memory, semantics, is_atomic) = match instruction.view() {
        View::ControlBarrier(view::ControlBarrier { memory, semantics, .. })
        | View::MemoryBarrier(view::MemoryBarrier { memory, semantics }) => (memory, semantics, false),
        View::Atomic(atomic) => (atomic.scope, atomic.semantics, true),
        _ => return Fence::default(),
    };
    let semantics =
        MemorySemantics::from_bits_truncate(shader.constants().stated_bits(semantics).unwrap_or(0) as u32);
    let both_ways = MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::SEQUENTIALLY_CONSISTENT;
    // Older compilers give a barrier no direction.
    let is_undirected =
        !is_atomic && !semantics.intersects(MemorySemantics::ACQUIRE | MemorySemantics::RELEASE);
    let reach = scope(shader, memory);
    let orders = |direction: MemorySemantics| {
        let has_direction = is_undirected || semantics.intersects(direction | both_ways);
        MemoryKind::ALL.map(|kind| {
            let own = match kind {
                MemoryKind::Shared => MemorySemantics::WORKGROUP_MEMORY,
                MemoryKind::Buffer => MemorySemantics::UNIFORM_MEMORY,
                MemoryKind::Image => MemorySemantics::IMAGE_MEMORY,
            };
            has_direction && semantics.contains(own)
        })
    };
    Fence {
        releases: orders(MemorySemantics::RELEASE),
        acquires: orders(MemorySemantics::ACQUIRE),
        crosses_groups: matches!(reach, Some(Scope::Device | Scope::QueueFamily | Scope::CrossDevice)),
    }
}
