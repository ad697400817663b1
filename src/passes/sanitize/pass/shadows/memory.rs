//! The shadows of variables: how they start, and loads and stores.

use super::{Shadows, words};
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::{Shader, variables};
use crate::passes::sanitize::pass::places::CheckedPointer;
use crate::passes::sanitize::pass::values::holds_a_pointer;
use crate::spirv::{Id, Instruction, Op, StorageClass, view};

impl Shadows {
    /// For a variable or an `OpUndef`.
    pub(super) fn declare_global(&mut self, shader: &mut Shader, declaration: &Instruction) -> Id {
        if declaration.op() == Op::Undef {
            let ty = self.types.of(shader, declaration.ty);
            return words::unwritten(shader, ty).unwrap_or_else(|| words::sound(shader, ty));
        }
        let initial = self.initial_shadow(shader, declaration.result);
        variables::add_private(shader, "sanitize_shadow", initial)
    }

    pub(super) fn declare_local(&mut self, e: &mut Emitter, variable: Id, shadow: Id) {
        let (ty, initial) = (self.pointer_type(e.shader, variable), self.initial_shadow(e.shader, variable));
        let declaration = view::Variable { class: StorageClass::Function.into(), initializer: Some(initial) };
        e.push(Instruction::value(ty, shadow, declaration));
    }

    /// One that no constant can describe is among the resets.
    fn initial_shadow(&mut self, shader: &mut Shader, variable: Id) -> Id {
        let ty = self.types.of(shader, shader.types().pointee_of(variable));
        let unwritten =
            self.unset.variables.contains(&variable).then(|| words::unwritten(shader, ty)).flatten();
        unwritten.unwrap_or_else(|| words::sound(shader, ty))
    }

    /// Call it where code may first stand in a block.
    pub fn start_block(&mut self, e: &mut Emitter, label: Id) {
        for variable in self.unset.resets.remove(&label).unwrap_or_default() {
            let pointer = self.shadows[&variable];
            match words::unwritten(e.shader, e.shader.types().pointee_of(pointer)) {
                Some(constant) => e.store(pointer, constant),
                None => {
                    let word = words::UNWRITTEN.into_id(e);
                    words::fill(e, pointer, word);
                }
            }
        }
    }

    /// Makes a variable that may be read unwritten start as zero, so that all drivers go on alike.
    pub(super) fn zero_variable(&self, e: &mut Emitter, instruction: &mut Instruction) {
        let Some(variable) = view::Variable::of(instruction) else { return };
        let held = e.types().pointee_of(instruction.result);
        if self.unset.variables.contains(&instruction.result) && !holds_a_pointer(e.shader, held) {
            let zero = e.declare().value(held, Op::ConstantNull);
            instruction.set(view::Variable { initializer: Some(zero), ..variable });
        }
    }

    /// Of the shadow of a pointer.
    pub(super) fn pointer_type(&mut self, shader: &mut Shader, pointer: Id) -> Id {
        let class = match shader.types().class_of(pointer) {
            Some(StorageClass::Function) | None => StorageClass::Function,
            Some(_) => StorageClass::Private,
        };
        let ty = self.types.of(shader, shader.types().pointee_of(pointer));
        shader.declare().pointer_type(class, ty)
    }

    /// None unless the place is in a variable that has a shadow.
    fn shadow_pointer(&mut self, e: &mut Emitter, place: &CheckedPointer, pointer: Id) -> Option<Id> {
        let base = *self.shadows.get(&place.root).filter(|_| !e.types().is_data(e.types().of(place.root)))?;
        if place.steps.is_empty() {
            return Some(base);
        }
        let indices: Vec<Id> = place.steps.iter().map(|step| step.index).collect();
        let ty = self.pointer_type(e.shader, pointer);
        Some(e.value(ty, view::AccessChain { base, element: None, indices: &indices }))
    }

    /// What lies outside is zero, and so is sound.
    pub(super) fn load(&mut self, e: &mut Emitter, place: &CheckedPointer, pointer: Id) -> Option<Id> {
        let pointer = self.shadow_pointer(e, place, pointer)?;
        let shadow = e.load(pointer);
        let Some(is_inside) = place.is_inside(e) else { return Some(shadow) };
        Some(words::map_leaves(e, shadow, shadow, &mut |e, leaf, _| words::only_where(e, is_inside, leaf)))
    }

    /// With no value, the place becomes sound.
    pub(super) fn store(&mut self, e: &mut Emitter, place: &CheckedPointer, pointer: Id, value: Option<Id>) {
        let Some(target) = self.shadow_pointer(e, place, pointer) else { return };
        let shadow = match value {
            Some(value) => self.of(e, value),
            None => self.sound_like(e, e.types().pointee_of(pointer)),
        };
        match place.is_inside(e) {
            Some(is_inside) => e.if_then(is_inside, |e| e.store(target, shadow)),
            None => e.store(target, shadow),
        }
    }
}
