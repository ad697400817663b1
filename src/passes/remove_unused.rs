//! Removes what a pass has left without a use. It never touches anything else of the user's.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Progress;
use crate::ir::Shader;
use crate::spirv::view::View;
use crate::spirv::{Id, Instruction};

/// Removes those of `suspects` that nothing uses, then what only they used, and so on.
pub fn remove_unused(shader: &mut Shader, suspects: Vec<Id>) {
    remove_unused_where(shader, suspects, is_part_of_a_message);
}

/// As [`remove_unused`], among the instructions that pass the test.
pub fn remove_unused_where(
    shader: &mut Shader,
    mut suspects: Vec<Id>,
    is_removable: impl Fn(&Instruction) -> bool,
) {
    let mut use_counts: FxHashMap<Id, usize> = FxHashMap::default();
    let mut removable: FxHashMap<Id, &Instruction> = FxHashMap::default();
    for instruction in shader.instructions().filter(|one| one.annotated().is_none()) {
        for used in uses(instruction) {
            *use_counts.entry(used).or_default() += 1;
        }
        if is_removable(instruction) {
            removable.insert(instruction.result, instruction);
        }
    }

    let mut unused = FxHashSet::default();
    while let Some(id) = suspects.pop() {
        if use_counts.get(&id).is_some_and(|count| *count > 0) {
            continue;
        }
        let Some(definition) = removable.remove(&id) else { continue };
        unused.insert(id);
        for used in uses(definition) {
            use_counts.entry(used).and_modify(|count| *count -= 1);
            suspects.push(used);
        }
    }
    shader.remove_definitions(&unused);
}

fn uses(instruction: &Instruction) -> impl Iterator<Item = Id> {
    instruction.possible_ids().chain([instruction.ty])
}

/// The values and types that a message is put together from. None of them has an effect.
fn is_part_of_a_message(instruction: &Instruction) -> bool {
    matches!(
        instruction.view(),
        View::Construct(_)
            | View::CopyValue(_)
            | View::Constant(_)
            | View::ConstantComposite(_)
            | View::ConstantData(_)
            | View::TypeInt(_)
            | View::TypeArray(_)
            | View::TypeStruct(_)
    )
}

/// Removes instruction sets with their instructions, and their extension once no set needs it.
pub fn remove_non_semantic_sets(shader: &mut Shader, sets: &[Id]) -> Progress {
    if sets.is_empty() {
        return false;
    }
    let mut unwanted: FxHashSet<Id> =
        shader.instructions().filter(|one| one.is_of_set(sets)).map(|one| one.result).collect();
    unwanted.extend(sets);
    shader.remove_definitions(&unwanted);
    if shader.globals.imports(|name| name.starts_with("NonSemantic.")).is_empty() {
        shader.preamble.remove_extension("SPV_KHR_non_semantic_info");
        shader.preamble.remove_extension("SPV_KHR_relaxed_extended_instruction");
    }
    true
}
