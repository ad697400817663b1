//! What an instruction means for an operand that may be unwritten.
//!
//! Compilers load and move what nothing wrote where the author did no such thing: to fill a vector in
//! parts, to pass an `inout` argument, or through a phi. A move therefore carries the shadow along, and
//! only what the author can be seen to read is tested.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::Shader;
use crate::ir::analysis::Provenance;
use crate::ir::parts::TypeInfo;
use crate::spirv::view::View;
use crate::spirv::{Id, Instruction, Op, StorageClass};

#[derive(Clone, Copy, PartialEq)]
pub enum OperandRole {
    /// The result, or the variable that is stored to, gets the operand's shadow.
    Carries,
    /// As `Carries` if some of it is written. If none is, that is a fault, after which it counts as written.
    Settles,
    NeedsAll,
    NeedsSome,
    Ignores,
}

#[derive(Default)]
pub struct Roles {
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

/// The variable or parameter that a pointer into an invocation's own memory was made from.
pub fn local_root(shader: &Shader, provenance: &Provenance, pointer: Id) -> Option<Id> {
    let is_local =
        matches!(shader.types().class_of(pointer), Some(StorageClass::Function | StorageClass::Private));
    is_local.then(|| provenance.path(pointer).root)
}

impl Roles {
    pub fn of(
        &self,
        shader: &Shader,
        provenance: &Provenance,
        instruction: &Instruction,
        operand: Id,
    ) -> OperandRole {
        let types = shader.types();
        let is_moved = shader.preamble.is_from_slang()
            || self.from_undef.contains(&operand)
            || self.copied_out.contains(&operand)
            || self.wholes.contains_key(&operand);
        let can_carry = || super::shadows::can_shadow_whole(shader, instruction.ty);
        match instruction.view() {
            View::Select(select) if select.condition == operand => self.of_use(shader, instruction, operand),
            View::Extract(_)
            | View::Insert(_)
            | View::Shuffle(_)
            | View::CopyValue(_)
            | View::Phi(_)
            | View::Select(_) => {
                if can_carry() {
                    OperandRole::Carries
                } else {
                    OperandRole::Ignores
                }
            }
            View::Construct(_) if can_carry() => {
                let is_spelled_out = types.shape(instruction.ty).is_some() && self.read.contains(&operand);
                if is_moved && !is_spelled_out { OperandRole::Carries } else { OperandRole::Settles }
            }
            View::Store(store) if store.value == operand => {
                match local_root(shader, provenance, store.pointer) {
                    Some(root) if self.escaped.contains(&root) => {
                        if is_moved {
                            OperandRole::Ignores
                        } else {
                            OperandRole::NeedsSome
                        }
                    }
                    Some(root) if is_moved || self.temporaries.contains_key(&root) => OperandRole::Carries,
                    Some(_) => OperandRole::Settles,
                    None if self.wholes.contains_key(&operand) => OperandRole::NeedsSome,
                    None => self.of_use(shader, instruction, operand),
                }
            }
            View::Call(_) if self.from_undef.contains(&operand) => OperandRole::Ignores,
            View::Call(_) | View::ReturnValue(_) => OperandRole::NeedsSome,
            _ => self.of_other(shader, instruction, operand),
        }
    }

    fn of_other(&self, shader: &Shader, instruction: &Instruction, operand: Id) -> OperandRole {
        use Op::*;
        let is_at = |position: usize| instruction.ids().nth(position) == Some(operand);
        match instruction.op() {
            VectorExtractDynamic if is_at(0) => OperandRole::Carries,
            VectorInsertDynamic if !is_at(2) => OperandRole::Carries,
            // These take the value of another invocation.
            GroupNonUniformBroadcast | GroupNonUniformBroadcastFirst | GroupNonUniformQuadBroadcast
                if is_at(1) =>
            {
                OperandRole::Ignores
            }
            GroupNonUniformShuffle | GroupNonUniformShuffleXor | GroupNonUniformShuffleUp if is_at(1) => {
                OperandRole::Ignores
            }
            GroupNonUniformShuffleDown | GroupNonUniformQuadSwap | GroupNonUniformRotateKHR if is_at(1) => {
                OperandRole::Ignores
            }
            SubgroupFirstInvocationKHR | SubgroupReadInvocationKHR if is_at(0) => OperandRole::Ignores,
            // The image may have fewer channels.
            ImageWrite if is_at(2) => OperandRole::NeedsSome,
            _ => self.of_use(shader, instruction, operand),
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
}
