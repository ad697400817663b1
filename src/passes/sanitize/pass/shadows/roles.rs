//! What an instruction means for an operand that may be bad.
//!
//! Compilers load and move what nothing wrote where the author did no such thing: to fill a vector in
//! parts, to pass an `inout` argument, or through a phi. A move therefore carries that state along, and
//! only what the author can be seen to read gives birth to a bad value.

use rustc_hash::{FxHashMap, FxHashSet};

use super::words::can_shadow;
use crate::ir::Shader;
use crate::ir::analysis::Provenance;
use crate::ir::parts::TypeInfo;
use crate::passes::sanitize::catalog::Sink;
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Instruction, Op, StorageClass};

/// For an operand that may be unwritten.
#[derive(Clone, Copy, PartialEq)]
pub enum OperandRole {
    /// The result, or the variable that is stored to, gets the operand's shadow.
    Carries,
    /// As `Carries` if some of it is written. If none is, it is read.
    Settles,
    NeedsAll,
    NeedsSome,
    Ignores,
}

#[derive(Default)]
pub struct Roles {
    /// Whether outputs have shadows, as an invocation's own variables do.
    pub follows_outputs: bool,
    /// Variables and parameters whose every use cannot be followed.
    pub escaped: FxHashSet<Id>,
    /// The variables that a compiler has made for `out` and `inout` arguments, each with its parameter.
    pub temporaries: FxHashMap<Id, Id>,
    /// Values that were loaded from those.
    pub copied_out: FxHashSet<Id>,
    /// Values that may come from an `OpUndef`, which an optimizer puts wherever it does not care.
    pub from_undef: FxHashSet<Id>,
    /// Parts of structs and arrays, each with its whole. A copy between layouts is made part by part.
    pub wholes: FxHashMap<Id, Id>,
    /// The results of loads and phis.
    pub read: FxHashSet<Id>,
}

impl Roles {
    /// The variable or parameter that a pointer into an invocation's own memory was made from.
    pub fn own_root(&self, shader: &Shader, provenance: &Provenance, pointer: Id) -> Option<Id> {
        let is_own = match shader.types().class_of(pointer)? {
            StorageClass::Function | StorageClass::Private => true,
            class => class == StorageClass::Output && self.follows_outputs,
        };
        is_own.then(|| provenance.path(pointer).root)
    }

    pub fn of(
        &self,
        shader: &Shader,
        provenance: &Provenance,
        instruction: &Instruction,
        operand: Id,
    ) -> OperandRole {
        let is_moved = shader.preamble.is_from_slang()
            || self.from_undef.contains(&operand)
            || self.copied_out.contains(&operand)
            || self.wholes.contains_key(&operand);
        let is_at = |position: usize| instruction.ids().nth(position) == Some(operand);
        match instruction.view() {
            View::Select(select) if select.condition == operand => self.of_use(shader, instruction, operand),
            View::Extract(_)
            | View::Insert(_)
            | View::Shuffle(_)
            | View::CopyValue(_)
            | View::Phi(_)
            | View::Select(_) => {
                if can_shadow(shader, instruction.ty) {
                    OperandRole::Carries
                } else {
                    OperandRole::Ignores
                }
            }
            View::Construct(_) if can_shadow(shader, instruction.ty) => {
                let is_spelled_out =
                    shader.types().shape(instruction.ty).is_some() && self.read.contains(&operand);
                if is_moved && !is_spelled_out { OperandRole::Carries } else { OperandRole::Settles }
            }
            View::Store(store) if store.value == operand => {
                match self.own_root(shader, provenance, store.pointer) {
                    Some(root) if self.escaped.contains(&root) && is_moved => OperandRole::Ignores,
                    Some(root) if self.escaped.contains(&root) => OperandRole::NeedsSome,
                    Some(root) if is_moved || self.temporaries.contains_key(&root) => OperandRole::Carries,
                    Some(_) => OperandRole::Settles,
                    None if self.wholes.contains_key(&operand) => OperandRole::NeedsSome,
                    None => self.of_use(shader, instruction, operand),
                }
            }
            View::Call(_) if self.from_undef.contains(&operand) => OperandRole::Carries,
            View::Call(_) | View::ReturnValue(_) => OperandRole::Settles,
            _ => match instruction.op() {
                Op::VectorExtractDynamic if is_at(0) => OperandRole::Carries,
                Op::VectorInsertDynamic if !is_at(2) => OperandRole::Carries,
                Op::Transpose => OperandRole::Carries,
                _ => self.of_use(shader, instruction, operand),
            },
        }
    }

    fn of_use(&self, shader: &Shader, instruction: &Instruction, operand: Id) -> OperandRole {
        let may_have_gaps = match shader.types().info(shader.types().of(operand)) {
            TypeInfo::Struct(_) | TypeInfo::Array { .. } => true,
            TypeInfo::Matrix { .. } => instruction.op() == Op::Store,
            _ => false,
        };
        if may_have_gaps || self.from_undef.contains(&operand) {
            OperandRole::NeedsSome
        } else {
            OperandRole::NeedsAll
        }
    }

    /// Where a bad operand matters. None if it only spoils the result, a variable, a callee or a caller.
    pub fn sink(
        &self,
        shader: &Shader,
        provenance: &Provenance,
        instruction: &Instruction,
        operand: Id,
    ) -> Option<Sink> {
        let is_at = |position: usize| instruction.ids().nth(position) == Some(operand);
        let of_memory = |pointer: Id| match shader.types().class_of(pointer) {
            _ if operand == pointer => Sink::Index,
            Some(StorageClass::Workgroup) => Sink::SharedMemory,
            Some(StorageClass::Image) => Sink::Image,
            Some(
                StorageClass::StorageBuffer | StorageClass::Uniform | StorageClass::PhysicalStorageBuffer,
            ) => Sink::Buffer,
            Some(StorageClass::Function | StorageClass::Private) => Sink::Unfollowed,
            _ => Sink::Output,
        };
        match instruction.view() {
            View::Store(view::Store { pointer, .. }) => {
                let root = self.own_root(shader, provenance, pointer);
                root.is_none_or(|root| self.escaped.contains(&root)).then(|| of_memory(pointer))
            }
            View::Atomic(atomic) => Some(of_memory(atomic.pointer)),
            View::ImageChange(_) if instruction.op() == Op::ImageWrite && is_at(2) => Some(Sink::Image),
            View::AccessChain(_) | View::Load(_) | View::ImageRead(_) | View::ImageFetch(_) => {
                Some(Sink::Index)
            }
            View::ImageChange(_) => Some(Sink::Index),
            View::BranchIf(_) | View::Switch(_) => Some(Sink::Branch),
            View::Print(_) => Some(Sink::Message),
            View::Call(_) | View::ReturnValue(_) => None,
            View::Select(select)
                if shader.types().shape(instruction.ty).is_none() && select.condition == operand =>
            {
                Some(Sink::Branch)
            }
            _ => match instruction.op() {
                Op::VectorExtractDynamic if is_at(1) => Some(Sink::Index),
                Op::VectorInsertDynamic if is_at(2) => Some(Sink::Index),
                Op::GroupNonUniformAll | Op::GroupNonUniformAny => Some(Sink::Vote),
                Op::GroupNonUniformAllEqual | Op::GroupNonUniformBallot => Some(Sink::Vote),
                // No code may stand before it.
                Op::Phi => None,
                _ => (!can_shadow(shader, instruction.ty)).then_some(Sink::Unfollowed),
            },
        }
    }
}
