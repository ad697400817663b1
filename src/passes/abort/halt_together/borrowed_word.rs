//! A vote barrier for a shader that can be given no shared word: its memory is full, or is all blocks that
//! overlap. The leader borrows one of the shader's own and puts it back, for three more barriers.

use super::teams::Team;
use super::vote_barrier::plain_barrier;
use crate::Result;
use crate::diagnostic::error;
use crate::format::Scalar;
use crate::ir::Shader;
use crate::ir::emit::Emitter;
use crate::ir::parts::{TypeInfo, Types, Variable};
use crate::ir::restore::widening;
use crate::passes::Settings;
use crate::passes::shared_memory::{self, Obstacle};
use crate::spirv::view::{self, Access};
use crate::spirv::{Id, Op, StorageClass};

/// The first scalar of a shared variable.
pub struct BorrowedWord {
    variable: Id,
    /// How many indices, all 0, lead to it.
    depth: usize,
    scalar: Scalar,
}

impl BorrowedWord {
    pub fn if_needed(shader: &Shader, settings: &Settings, team: &Team) -> Result<Option<Self>> {
        let Some(obstacle) = shared_memory::obstacle(shader, settings, &team.entries) else {
            return Ok(None);
        };
        let types = shader.types();
        let used = Vec::from_iter(team.entries.iter().map(|entry| shared_memory::variables(shader, entry)));
        let is_used_by_all =
            |variable: &&Variable| used.iter().all(|list| list.iter().any(|one| one.id == variable.id));
        let words =
            used[0].iter().filter(is_used_by_all).filter_map(|variable| Self::first_in(types, variable.id));
        // A narrow float may have to be converted, which need not keep its bits.
        match words.min_by_key(|word| word.scalar.size() < 4) {
            None if obstacle == Obstacle::Blocks => Err(error!(
                Limit,
                "{} has an abort, a barrier and shared blocks, but no shared variable that a halt can be told through",
                team.entries[0]
            )),
            word => Ok(word),
        }
    }

    fn first_in(types: Types, variable: Id) -> Option<Self> {
        let first_parts = std::iter::successors(Some(types.pointee_of(variable)), |&ty| {
            Some(types.child(ty, 0)).filter(|part| part.is_some())
        });
        first_parts.enumerate().find_map(|(depth, ty)| match types.info(ty) {
            TypeInfo::Scalar(scalar) => Some(Self { variable, depth, scalar }),
            _ => None,
        })
    }

    /// Gives every invocation the leader's answer. It must follow a barrier.
    pub fn broadcast(&self, e: &mut Emitter, is_leader: Id, answer: impl FnOnce(&mut Emitter) -> Id) -> Id {
        let ty = e.declare().scalar_type(self.scalar);
        let pointer = self.pointer(e, ty);
        let access = Access { non_private: e.shader.preamble.has_vulkan_memory_model(), ..Access::default() };
        let (scalar, conversion) = if e.shader.can_compute_with(self.scalar) {
            (self.scalar, Op::CopyObject)
        } else {
            widening(self.scalar)
        };
        let load = |e: &mut Emitter| {
            let stored = e.value(ty, view::Load { pointer, access });
            e.unary(conversion, scalar, 1, stored)
        };
        let store = |e: &mut Emitter, value: Id| {
            let value = e.unary(conversion, self.scalar, 1, value);
            e.effect(view::Store { pointer, value, access });
        };
        // A float is given 2, whose bits start alike in every width, since a denormal may be flushed.
        let yes_bits = if scalar.is_float() { 0x40 << (scalar.bits() - 8) } else { 1 };
        let [no, yes] = [0, yes_bits].map(|bits| e.declare().constant(scalar, bits));
        let barrier = plain_barrier(e.shader);

        let borrow = |e: &mut Emitter| {
            let (saved, answer) = (load(e), answer(e));
            let value = e.select(answer, yes, no);
            store(e, value);
            saved
        };
        let saved = e.if_else(is_leader, borrow, |_| no);
        e.push(barrier.clone());
        let told = load(e);
        e.push(barrier.clone());
        e.if_then(is_leader, |e| store(e, saved));
        e.push(barrier);

        let equals = match scalar {
            Scalar::Bool => Op::LogicalEqual,
            _ if scalar.is_float() => Op::FOrdEqual,
            _ => Op::IEqual,
        };
        e.compare(equals, told, yes)
    }

    fn pointer(&self, e: &mut Emitter, ty: Id) -> Id {
        let indices = vec![e.declare().const_u32(0); self.depth];
        let pointer_type = e.declare().pointer_type(StorageClass::Workgroup, ty);
        e.value(pointer_type, view::AccessChain { base: self.variable, element: None, indices: &indices })
    }
}
