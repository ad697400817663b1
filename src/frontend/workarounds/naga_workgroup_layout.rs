//! naga gives every array a stride and every struct offsets, which Vulkan forbids in workgroup memory
//! (VUID-StandaloneSpirv-None-10684).
//!
//! Workgroup pointers get twins of those types with no layout, and a whole value is copied from one
//! kind to the other where it is loaded or stored. That needs SPIR-V 1.4.

use rustc_hash::FxHashMap;

use crate::Result;
use crate::ir::Shader;
use crate::ir::parts::TypeInfo;
use crate::spirv::view::{self, Operation, View};
use crate::spirv::{Id, Instruction, Op, StorageClass};

pub fn mend(shader: &mut Shader) -> Result<()> {
    let twins = retype_pointers(shader);
    if twins.is_empty() {
        return Ok(());
    }
    let is_an_access = |one: &Instruction| matches!(one.op(), Op::Load | Op::Store);
    let copied = shader.rewrite_where(is_an_access, |e, mut access| {
        let is_shared = |pointer: Id| e.types().class_of(pointer) == Some(StorageClass::Workgroup);
        match access.view() {
            View::Load(load) if is_shared(load.pointer) && twins.contains_key(&access.ty) => {
                let bare = e.value(twins[&access.ty], load);
                access.set(Operation(Op::CopyLogical, &[bare]));
            }
            View::Store(store)
                if is_shared(store.pointer) && twins.contains_key(&e.types().of(store.value)) =>
            {
                let value =
                    e.value(e.types().pointee_of(store.pointer), Operation(Op::CopyLogical, &[store.value]));
                access.set(view::Store { value, ..store });
            }
            _ => {}
        }
        e.push(access);
        Ok(())
    });
    copied.map(drop)
}

/// Returns the twin of each type that has one now.
fn retype_pointers(shader: &mut Shader) -> FxHashMap<Id, Id> {
    let (mut twins, mut expansions) = (FxHashMap::default(), FxHashMap::default());
    for pointer in shader.types().all().collect::<Vec<Id>>() {
        let TypeInfo::Pointer { class: Some(class @ StorageClass::Workgroup), pointee } =
            shader.types().info(pointer)
        else {
            continue;
        };
        let mut declarations = Vec::new();
        let pointee = twin(shader, pointee, &mut twins, &mut declarations);
        declarations.push(Instruction::value(
            Id::NONE,
            pointer,
            view::TypePointer { class: class.into(), pointee },
        ));
        expansions.insert(pointer, declarations);
    }
    shader.declare().expand(expansions);
    twins
}

/// The type with no layout. `declarations` gains those that are new, each after its parts.
fn twin(
    shader: &mut Shader,
    ty: Id,
    twins: &mut FxHashMap<Id, Id>,
    declarations: &mut Vec<Instruction>,
) -> Id {
    if let Some(&known) = twins.get(&ty) {
        return known;
    }
    let is_laid_out = matches!(shader.types().info(ty), TypeInfo::Array { .. } | TypeInfo::Struct(_));
    let Some(original) = shader.globals.get(ty).filter(|_| is_laid_out) else { return ty };
    let mut declaration = original.copy_as(shader.ids.fresh());
    declaration.map_ids(|part| twin(shader, part, twins, declarations));
    let id = declaration.result;
    shader.annotations.copy_names(ty, id);
    declarations.push(declaration);
    twins.insert(ty, id);
    id
}

#[cfg(test)]
mod tests {
    use crate::spirv::Decoration;

    #[test]
    fn is_still_needed() {
        let text =
            "@group(0) @binding(0) var<storage> source: array<u32, 4>; var<workgroup> staged: array<u32, 4>;
            @compute @workgroup_size(1) fn main() { staged = source; }";
        let shader = super::super::from_naga(text);
        let staged = shader.types().pointee_of(crate::ir::testing::named(&shader, "staged"));
        assert!(shader.annotations.has(staged, Decoration::ArrayStride));
    }
}
