//! Moves an entry point's resources to the bindings of set 0 that its pipeline has.
//!
//! That lets any set number run on any device, and parts HLSL's `t0`, `u0` and `s0`, which
//! compilers all put at binding 0.

use rustc_hash::{FxHashMap, FxHashSet};

use super::unused_features::{self, Needs};
use crate::Result;
use crate::diagnostic::error;
use crate::ir::analysis::usage;
use crate::ir::{EntryPoint, Shader};
use crate::passes::context::KnownPipeline;
use crate::passes::{Context, Progress};
use crate::spirv::{Decoration, Id, Instruction, view};

/// Other entry points go, with their code and their features, and so do resources that this one does not use.
pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    let Some(KnownPipeline { entry, bindings, .. }) = &context.settings.pipeline else { return Ok(false) };
    let needs_of_all = (shader.entries.all().len() > 1).then(|| Needs::of(shader));
    let mut unneeded = unused_variables(shader, entry);
    let dead_code = remove_unreached_functions(shader, entry);
    let had_dead_code = !dead_code.is_empty();
    unneeded.extend(dead_code);
    let had_other_entries = shader.entries.keep_only(entry);
    let had_unneeded = shader.remove_definitions(&unneeded);
    check_none_is_used(shader, &unneeded)?;
    if let Some(needs) = needs_of_all {
        unused_features::remove(shader, &needs);
    }
    let moved = rebind(shader, bindings);
    context.products.rebound = true;
    Ok(had_dead_code || had_other_entries || had_unneeded || moved)
}

fn unused_variables(shader: &Shader, entry: &EntryPoint) -> FxHashSet<Id> {
    let mut unused: FxHashSet<Id> = shader.globals.variables().map(|variable| variable.id).collect();
    for variable in usage::variables(shader, entry) {
        unused.remove(&variable.id);
    }
    unused
}

/// Returns the ids that they defined.
fn remove_unreached_functions(shader: &mut Shader, entry: &EntryPoint) -> Vec<Id> {
    let reached: FxHashSet<Id> = usage::functions(shader, entry).iter().map(|one| one.id()).collect();
    let mut defined = Vec::new();
    for function in shader.take_functions_except(&reached) {
        defined.extend(function.instructions().map(|one| one.result).filter(|id| id.is_some()));
        defined.extend(function.blocks.iter().map(|block| block.label));
    }
    defined
}

/// Debug information, where it was not stripped, still names what has gone. So may a constant.
fn check_none_is_used(shader: &Shader, removed: &FxHashSet<Id>) -> Result<()> {
    for user in shader.instructions() {
        if let Some(id) = user.ids().find(|id| removed.contains(id)) {
            let opcode = user.opcode;
            return Err(error!(
                Usage,
                "an {opcode} refers to {id}, which a run removes as unused by its entry point"
            ));
        }
    }
    Ok(())
}

fn rebind(shader: &mut Shader, bindings: &FxHashMap<Id, u32>) -> Progress {
    let is_placing = |one: &Instruction| {
        let decoration = view::Decorate::of(one).and_then(|one| one.decoration.known());
        matches!(decoration, Some(Decoration::DescriptorSet | Decoration::Binding))
    };
    let before = shader.annotations.clone();
    shader.annotations.remove_where(is_placing);
    let mut in_order: Vec<(&Id, &u32)> = bindings.iter().collect();
    in_order.sort();
    for (&variable, &binding) in in_order {
        shader.annotations.set_binding(variable, (0, binding));
    }
    shader.annotations != before
}

#[cfg(all(test, feature = "frontend"))]
mod tests {
    use super::*;
    use crate::ir::testing::{assembly, compiled, named, names_of};
    use crate::passes::testing::try_after;

    #[test]
    fn one_entry_point_is_left_with_its_own_code_and_resources_in_set_0() {
        let source = "@group(3) @binding(7) var<storage, read_write> kept: u32;
        @group(0) @binding(0) var<storage, read_write> dropped: u32;
        fn helper() { dropped = 1u; }
        @compute @workgroup_size(4) fn first() { helper(); }
        @compute @workgroup_size(2) fn second() { kept = 2u; }";
        let shader = compiled("test.wgsl", source);
        let (entry, kept) = (shader.entries.choose(Some("second")).unwrap(), named(&shader, "kept"));
        let pipeline =
            KnownPipeline { bindings: [(kept, 1)].into_iter().collect(), ..KnownPipeline::of(entry) };
        let shader = try_after("assign_bindings", shader, |settings| settings.pipeline = Some(pipeline))
            .unwrap()
            .shader;

        assert_eq!(shader.entries.choose(None).unwrap().name, "second");
        assert_eq!(names_of(&shader, shader.annotations.named_ids()), ["kept", "second"]);
        assert_eq!((shader.functions.iter().len(), shader.annotations.binding(kept)), (1, Some((0, 1))));
    }

    fn try_assigning(notes: &str, code: &str, skipped: &[&str]) -> Result<Shader> {
        let rest = format!(
            "%pointer = OpTypePointer Private %uint
            %used = OpVariable %pointer Private %unused = OpVariable %pointer Private
            %main = OpFunction %void None %fn %b = OpLabel OpStore %used %c1 {code} OpReturn OpFunctionEnd"
        );
        let shader = assembly(notes, &rest);
        let pipeline = KnownPipeline::of(shader.entries.choose(None).unwrap());
        let after = try_after("assign_bindings", shader, |settings| {
            settings.pipeline = Some(pipeline);
            settings.debug.skip = skipped.iter().map(ToString::to_string).collect();
        });
        Ok(after?.shader)
    }

    #[test]
    fn an_unused_variable_leaves_its_decoration_group() {
        let notes = "OpDecorate %group RelaxedPrecision %group = OpDecorationGroup OpGroupDecorate %group %used %unused";
        let shader = try_assigning(notes, "", &[]).unwrap();
        let left: Vec<Id> = shader.globals.variables().map(|variable| variable.id).collect();
        assert_eq!(
            (shader.instructions().find_map(view::GroupDecorate::of).unwrap().targets, left.len()),
            (&left[..], 1)
        );
    }

    #[test]
    fn debug_information_that_would_be_left_dangling_is_refused() {
        let code = "%value = OpExtInst %void %debug DebugValue %unused %unused %unused";
        try_assigning("", code, &[]).unwrap();
        let error = try_assigning("", code, &["strip_debug_info"]).unwrap_err().to_string();
        assert!(error.starts_with("an OpExtInst refers to"), "{error}");
    }
}
