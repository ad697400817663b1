//! Removes what a pass has left without a use. It never touches anything else of the user's.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::Shader;
use crate::spirv::{Id, Instruction, Op, grammar};

fn is_annotation(one: &Instruction) -> bool {
    matches!(one.op(), Op::Name | Op::MemberName | Op::Decorate | Op::MemberDecorate | Op::DecorateString)
}

pub fn remove_with_annotations(shader: &mut Shader, ids: &FxHashSet<Id>) {
    shader.remove_where(|one| ids.contains(&if is_annotation(one) { one.id(0) } else { one.result }));
}

fn uses(one: &Instruction) -> Vec<Id> {
    match one.is_opaque() {
        true => one.ids_from(0).collect(),
        false => grammar::id_indices(one).map(|index| one.id(index)).chain([one.ty]).collect(),
    }
}

/// Removes those of `suspects` that nothing uses, then what only they used, and so on.
pub fn remove_unused(shader: &mut Shader, mut suspects: Vec<Id>) {
    let mut use_counts: FxHashMap<Id, usize> = FxHashMap::default();
    let mut removable: FxHashMap<Id, &Instruction> = FxHashMap::default();
    for one in shader.instructions().filter(|one| !is_annotation(one)) {
        uses(one).into_iter().for_each(|id| *use_counts.entry(id).or_default() += 1);
        let is_pure = matches!(one.op(), Op::CompositeConstruct | Op::CopyObject | Op::CopyLogical)
            || matches!(one.op(), Op::Constant | Op::ConstantComposite | Op::SpecConstantComposite)
            || matches!(one.op(), Op::TypeInt | Op::TypeArray | Op::TypeStruct)
            || super::lift_abort::is_constant_data(one);
        removable.extend(is_pure.then_some((one.result, one)));
    }
    let mut unused = FxHashSet::default();
    while let Some(id) = suspects.pop() {
        let is_unused = use_counts.get(&id).is_none_or(|count| *count == 0);
        if let Some(definition) = is_unused.then(|| removable.remove(&id)).flatten() {
            unused.insert(id);
            for used in uses(definition) {
                use_counts.entry(used).and_modify(|count| *count -= 1);
                suspects.push(used);
            }
        }
    }
    remove_with_annotations(shader, &unused);
}
