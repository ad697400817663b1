//! Moves an entry point's resources to the bindings of set 0 that the harness chose.
//!
//! That lets any set number run on any device, and parts HLSL's `t0`, `u0` and `s0`, which
//! compilers all put at binding 0.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Progress;
use super::remove_unused::remove_with_annotations;
use crate::ir::entry::EntryPoint;
use crate::ir::{Function, Section, Shader};
use crate::spirv::{Decoration, Id, Op};

/// Other entry points go, with their code, and so do resources that this one does not use.
pub fn assign_bindings(shader: &mut Shader, entry: &EntryPoint, bindings: &FxHashMap<Id, u32>) -> Progress {
    let before = shader.sections().to_vec();
    let reached: FxHashSet<Id> =
        shader.reachable_functions(entry.function).into_iter().map(Function::id).collect();
    let (kept, dead): (Vec<Function>, Vec<Function>) = std::mem::take(&mut shader.functions)
        .into_iter()
        .partition(|function| reached.contains(&function.id()));
    shader.functions = kept;

    let used: FxHashSet<Id> = shader.used_variables(entry).iter().map(|variable| variable.result).collect();
    let mut gone: FxHashSet<Id> =
        shader.global_variables().map(|one| one.result).filter(|id| !used.contains(id)).collect();
    for function in &dead {
        gone.extend(
            function
                .instructions()
                .chain([&function.definition])
                .map(|one| one.result)
                .filter(|id| id.is_some()),
        );
        gone.extend(function.blocks.iter().map(|block| block.label));
    }
    shader.edit_section(Section::EntryPoints, |entries| {
        let mut only = entries.swap_remove(entry.index);
        only.retain_interface(|variable| used.contains(&variable));
        *entries = vec![only];
    });
    shader.edit_section(Section::ExecutionModes, |modes| modes.retain(|mode| mode.id(0) == entry.function));
    remove_with_annotations(shader, &gone);

    let placing = [Decoration::DescriptorSet as u32, Decoration::Binding as u32];
    shader.edit_section(Section::Annotations, |all| {
        all.retain(|one| one.op() != Op::Decorate || !placing.contains(&one.word(1)))
    });
    let mut placed: Vec<(&Id, &u32)> = bindings.iter().collect();
    placed.sort();
    for (&variable, &binding) in placed {
        shader.decorate(variable, Decoration::DescriptorSet, &[0]);
        shader.decorate(variable, Decoration::Binding, &[binding]);
    }
    !dead.is_empty() || before != shader.sections()
}
