//! Adds global variables, with the names, decorations and places in interfaces that they need.

use rustc_hash::FxHashSet;

use super::emit::{Emitter, IntoId};
use super::{EntryPoint, Shader, Stage};
use crate::Result;
use crate::diagnostic::error;
use crate::format::Scalar;
use crate::spirv::{self, BuiltIn, Decoration, Id, StorageClass, view};

/// Lists a variable in an entry point's interface, where SPIR-V wants it there.
pub fn expose(shader: &mut Shader, entry: &EntryPoint, variable: Id) {
    let is_io = matches!(shader.types().class_of(variable), Some(StorageClass::Input | StorageClass::Output));
    let lists_every_class = shader.preamble.version() >= spirv::version(1, 4);
    if is_io || lists_every_class {
        shader.entries.add_to_interface(entry, variable);
    }
}

/// Takes variables that no code uses out of every interface.
pub fn hide(shader: &mut Shader, variables: &FxHashSet<Id>) {
    shader.entries.remove_from_interfaces(variables);
}

/// Adds a variable that each invocation has for itself, in any entry point.
pub fn add_private(shader: &mut Shader, name: &str, initial: Id) -> Id {
    let ty = shader.types().of(initial);
    let variable = shader.declare().variable(StorageClass::Private, ty, Some(initial));
    name_and_expose(shader, variable, name);
    variable
}

/// As [`add_private`], with no first value.
pub fn add_undefined_private(shader: &mut Shader, name: &str, ty: Id) -> Id {
    let variable = shader.declare().variable(StorageClass::Private, ty, None);
    name_and_expose(shader, variable, name);
    variable
}

/// A private array of `u32`, with no first value.
#[derive(Clone, Copy)]
pub struct PrivateWords(Id);

impl PrivateWords {
    pub fn add(shader: &mut Shader, name: &str, count: u32) -> Self {
        let (element, length) =
            (shader.declare().scalar_type(Scalar::U32), shader.declare().const_u32(count));
        let ty = shader.declare().ty(view::TypeArray { element, length });
        Self(add_undefined_private(shader, name, ty))
    }

    pub fn load(self, e: &mut Emitter, index: impl IntoId) -> Id {
        let pointer = self.pointer(e, index);
        e.load(pointer)
    }

    pub fn store(self, e: &mut Emitter, index: impl IntoId, word: impl IntoId) {
        let (pointer, word) = (self.pointer(e, index), word.into_id(e));
        e.store(pointer, word);
    }

    fn pointer(self, e: &mut Emitter, index: impl IntoId) -> Id {
        let (word, index) = (e.declare().scalar_type(Scalar::U32), index.into_id(e));
        let ty = e.declare().pointer_type(StorageClass::Private, word);
        e.value(ty, view::AccessChain { base: self.0, element: None, indices: &[index] })
    }
}

/// Adds a variable that a workgroup shares, for these entry points alone. It starts undefined.
pub fn add_shared(shader: &mut Shader, name: &str, ty: Id, entries: &[EntryPoint]) -> Id {
    let variable = shader.declare().variable(StorageClass::Workgroup, ty, None);
    shader.annotations.set_name(variable, name);
    entries.iter().for_each(|entry| expose(shader, entry, variable));
    variable
}

/// Adds a block that holds one runtime array of a 32-bit `element`, and returns its type.
pub fn add_array_block_type(shader: &mut Shader, element: Id) -> Id {
    let array = shader.declare().ty(view::TypeRuntimeArray { element });
    let block = shader.declare().ty(view::TypeStruct { members: &[array] });
    shader.annotations.decorate(array, Decoration::ArrayStride, &[4]);
    shader.annotations.decorate(block, Decoration::Block, &[]);
    shader.annotations.decorate((block, 0), Decoration::Offset, &[0]);
    block
}

/// Adds a storage buffer of type `block`, for any entry point. Fails if the set and binding are taken.
pub fn add_storage_buffer(
    shader: &mut Shader,
    name: &str,
    block: Id,
    (set, binding): (u32, u32),
) -> Result<Id> {
    let annotations = &shader.annotations;
    let holder = shader.globals.variables().find(|one| annotations.binding(one.id) == Some((set, binding)));
    if let Some(holder) = holder {
        let block_name = annotations.name(shader.types().pointee_of(holder.id));
        let holder = annotations.name(holder.id).or(block_name).unwrap_or("a resource");
        return Err(
            error!(Usage, "descriptor {set}.{binding} is taken by `{holder}`").help("choose a free one")
        );
    }
    if shader.preamble.version() < spirv::version(1, 3) {
        shader.preamble.require_extension("SPV_KHR_storage_buffer_storage_class");
    }
    let variable = shader.declare().variable(StorageClass::StorageBuffer, block, None);
    name_and_expose(shader, variable, name);
    shader.annotations.set_binding(variable, (set, binding));
    Ok(variable)
}

/// The entry point's variable for a built-in, which is made with type `ty` if it has none.
pub fn builtin(shader: &mut Shader, entry: &EntryPoint, builtin: BuiltIn, class: StorageClass, ty: Id) -> Id {
    let is_it = |&variable: &Id| {
        shader.annotations.get(variable, Decoration::BuiltIn) == Some(builtin as u32)
            && shader.types().class_of(variable) == Some(class)
    };
    if let Some(existing) = shader.entries.interface(entry).iter().copied().find(is_it) {
        return existing;
    }
    let variable = shader.declare().variable(class, ty, None);
    shader.annotations.decorate(variable, Decoration::BuiltIn, &[builtin as u32]);
    let is_an_integer =
        shader.types().shape(ty).is_some_and(|(scalar, _)| !scalar.is_float() && scalar != Scalar::Bool);
    if is_an_integer && class == StorageClass::Input && entry.stage == Some(Stage::Fragment) {
        shader.annotations.decorate(variable, Decoration::Flat, &[]);
    }
    shader.annotations.set_name(variable, &format!("{builtin:?}"));
    expose(shader, entry, variable);
    variable
}

fn name_and_expose(shader: &mut Shader, variable: Id, name: &str) {
    shader.annotations.set_name(variable, name);
    for entry in shader.entries.all() {
        expose(shader, &entry, variable);
    }
}
