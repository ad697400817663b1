//! Tells where a replaced shader, or an added pass, does not get what the captured ones got.

use super::restore::Restored;
use crate::api_names::{GROUPS, NEXT_PASS, SAMPLERS, SET};
use crate::data::{Place, Rank};
use crate::diagnostic::error;
use crate::run::capture::manifest::{CapturedSlot, Manifest};
use crate::run::resolve::PlanBuilder;
use crate::run::resolve::bindings::slots::SlotUse;
use crate::run::resolve::stages::Stages;
use crate::vulkan::resources::Usage;
use crate::{Diagnostic, Result};

/// None for the shaders that the capture was made with, unless a constant resizes their workgroups.
pub fn warnings(
    builder: &PlanBuilder,
    capture: &Manifest,
    restored: &Restored,
    all: &[Stages],
) -> Vec<Diagnostic> {
    let mut warnings =
        Vec::from_iter(builder.slots.iter().filter_map(|slot| of_slot(builder, restored, slot)));
    for (pass, stages) in capture.passes.iter().zip(all) {
        for (captured, shader) in pass.shaders.iter().zip(&stages.reflected_shaders) {
            let lacking =
                captured.constants.iter().filter(|one| !shader.specialization.memories.contains_key(&one.id));
            warnings.extend(lacking.map(|one| {
                Diagnostic::new(format!("the capture sets constant {}, which {} lacks", one.id, shader.label))
                    .help(format!("constants go by id; give another its value with {SET}"))
            }));
        }
        let sizes = pass.workgroup_size.zip(stages.reflected_shaders[0].workgroup.map(|own| own.size));
        if let Some(([x, y, z], [new_x, new_y, new_z])) =
            sizes.filter(|(old, new)| old != new && pass.groups == Some(stages.groups))
        {
            let text = format!(
                "the capture has workgroups of {x}x{y}x{z}, and now runs as many of {new_x}x{new_y}x{new_z}"
            );
            warnings.push(Diagnostic::new(text).help(format!("see {GROUPS}")));
        }
    }
    warnings
}

fn of_slot(builder: &PlanBuilder, restored: &Restored, slot: &SlotUse) -> Option<Diagnostic> {
    let (name, is_placed) =
        (&slot.binding.name, matches!(slot.binding.slot, CapturedSlot::Descriptor { .. }));
    if let Some(earlier) = slot.moved_from.filter(|_| is_placed) {
        let captured = match earlier {
            CapturedSlot::Descriptor { set, binding } => format!("set {set} and binding {binding}"),
            _ => "the captured one".to_owned(),
        };
        let text =
            format!("`{name}` has another binding than in the capture, so it does not get what it had");
        return Some(
            Diagnostic::new(text)
                .help(format!("resources go by set and binding: state {captured} in the shader")),
        );
    }
    let is_an_input =
        is_placed || matches!(slot.binding.slot, CapturedSlot::Unplaced | CapturedSlot::PushConstants);
    let (state, option) = match slot.memory {
        _ if !slot.is_new || slot.binding.unused || !is_an_input => return None,
        Some(memory) if restored.has(memory) || builder.is_filled(&builder.store.whole(memory)) => {
            return None;
        }
        Some(_) => ("starts as zeros", SET),
        None if builder.asked.options.samplers.is_empty() => ("is the default sampler", SAMPLERS),
        None => return None,
    };
    let text = format!("the capture has nothing in the place of `{name}`, so that {state}");
    Some(
        Diagnostic::new(text)
            .help(format!("resources go by set and binding, and by name where they share one; give a new one its value with {option}")),
    )
}

/// Fails if an added pass has a constant, an `override` or a uniform that would have taken a captured value by its
/// name. A capture has only the bytes.
pub fn check_added_passes(builder: &PlanBuilder, capture: &Manifest, restored: &Restored) -> Result<()> {
    let (store, is_added) =
        (&builder.store, |scope: usize| builder.pass_of[scope / 2] >= capture.passes.len());
    let takes_values = |(name, rank, _, place): &(&str, Rank, usize, Place)| {
        let memory = &store.memories[place.memory];
        let is_a_named_constant =
            memory.usage.is_none() && memory.layout.scalars == 1 && memory.name == *name;
        let is_a_member = *rank == Rank::Member && matches!(memory.usage, None | Some(Usage::Uniform));
        memory.is_used && (is_a_named_constant || is_a_member)
    };
    let (added, captured): (Vec<_>, Vec<_>) =
        store.names().filter(takes_values).partition(|one| is_added(one.2));
    let was_set = |name: &str| {
        capture.shaders().any(|shader| shader.code.overrides.contains_key(name))
            || captured.iter().any(|(own, _, _, place)| *own == name && builder.is_filled(place))
    };
    let unset_variables = (added.iter())
        .filter(|(.., place)| !builder.is_filled(place) && !restored.has(place.memory))
        .map(|&(name, _, scope, _)| (name, builder.pass_of[scope / 2]));
    let unset_overrides = (builder.asked.passes.iter().enumerate().skip(capture.passes.len()))
        .flat_map(|(number, pass)| pass.compiled_in.iter().map(move |name| (name.as_str(), number)))
        .filter(|&(name, pass)| {
            !builder.asked.settings().any(|one| one.name == name && one.from_pass <= pass)
        });
    if let Some((name, pass)) = unset_variables.chain(unset_overrides).find(|&(name, _)| was_set(name)) {
        return Err(error!(
            Usage,
            "the capture sets `{name}` only for its own passes, and pass {pass} has one too"
        )
        .help(format!("give {SET} {name}=VALUE after {NEXT_PASS}")));
    }
    Ok(())
}
