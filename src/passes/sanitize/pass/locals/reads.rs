//! Tests an operand that may be unwritten, and names where it came from.

use super::Locals;
use super::roles::OperandRole;
use super::shadows::{is_all_written, is_any_written};
use crate::ir::emit::Emitter;
use crate::passes::place_name::PlaceName;
use crate::passes::sanitize::Check;
use crate::passes::sanitize::pass::message_builder::MessageBuilder;
use crate::passes::sanitize::pass::reporter::{Fault, Reporter};
use crate::passes::sanitize::pass::scene::Scene;
use crate::passes::sanitize::pass::uses::{choice_of, moves_components};
use crate::passes::sanitize::pass::values::{and, any, booleans, count_of, not, or};
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Instruction};

const MOST_NAMES: usize = 3;
/// Of the moves that are followed back to a name.
const MOST_MOVES: usize = 64;

impl Locals {
    pub(super) fn test_operand(
        &mut self,
        e: &mut Emitter,
        scene: &Scene,
        reporter: &mut Reporter,
        instruction: &Instruction,
        operand: Id,
    ) {
        let role = self.roles.of(e.shader, scene.provenance, instruction, operand);
        let is_copied_in_parts = role == OperandRole::NeedsSome && view::Store::of(instruction).is_some();
        let tested =
            self.roles.wholes.get(&operand).copied().filter(|_| is_copied_in_parts).unwrap_or(operand);
        let shadow = self.of(e, tested);
        let is_sound = match role {
            OperandRole::Carries | OperandRole::Ignores => None,
            OperandRole::Settles | OperandRole::NeedsSome => is_any_written(e, shadow),
            OperandRole::NeedsAll => {
                let needed = excuse_unused_components(e, scene, instruction, shadow);
                // A vector's components stay apart, for a select that chooses among them.
                if count_of(e, needed) > 1 { Some(needed) } else { is_all_written(e, needed) }
            }
        };
        let Some(is_sound) = is_sound else { return };
        let is_scalar = e.types().shape_of(shadow).is_some_and(|(_, count)| count == 1);
        if role == OperandRole::Settles {
            let settled = self.types.written_unless(e, is_sound, shadow);
            self.settled.insert(operand, settled);
        }

        let mut is_at_fault = not(e, is_sound);
        if let Some((condition, wanted)) = choice_of(instruction, operand) {
            let is_heeded = if wanted { condition } else { not(e, condition) };
            is_at_fault = and(e, is_at_fault, is_heeded);
        }
        if !keeps_components(e, instruction, is_at_fault) {
            is_at_fault = any(e, is_at_fault);
        }
        let description =
            self.subject(e, scene, tested).text(match role == OperandRole::NeedsAll && !is_scalar {
                true => " is read before all of it has been written",
                false => " is read, but nothing has written it",
            });
        let fault = Fault::new(e, scene, Check::Uninit, is_at_fault, description);
        reporter.raise(e, scene, fault, instruction.result);
    }

    fn subject(&self, e: &Emitter, scene: &Scene, value: Id) -> MessageBuilder {
        let (mut pending, mut names) = (vec![value], Vec::<PlaceName>::new());
        for _ in 0..MOST_MOVES {
            let Some(value) = pending.pop() else { break };
            match self.name_of(e, scene, value) {
                Some(name) if names.iter().all(|other| other.format != name.format) => names.push(name),
                Some(_) => {}
                // What comes into a phi is not known where the phi is used.
                None => {
                    let sources = scene.uses.definition(value).filter(|one| view::Phi::of(one).is_none());
                    pending.extend(
                        sources
                            .into_iter()
                            .flat_map(Instruction::ids)
                            .filter(|id| self.shadows.contains_key(id)),
                    );
                }
            }
        }
        let mut description =
            MessageBuilder::default().text(if names.is_empty() { "a variable" } else { "" });
        for (index, name) in names.iter().rev().take(MOST_NAMES).enumerate() {
            description = description.text(if index == 0 { "" } else { " or " }).name(e.shader, name);
        }
        description
    }

    fn name_of(&self, e: &Emitter, scene: &Scene, value: Id) -> Option<PlaceName> {
        match scene.uses.definition(value).map(Instruction::view) {
            Some(View::Load(load)) => {
                Some(scene.name(
                    e.shader,
                    self.roles.temporaries.get(&load.pointer).copied().unwrap_or(load.pointer),
                ))
            }
            _ if e.shader.annotations.name(value).is_some() => {
                Some(PlaceName::of_value(e.shader, value, None))
            }
            Some(View::Extract(view::Extract { composite, indices })) => {
                let (mut name, mut ty) = (self.name_of(e, scene, composite)?, e.types().of(composite));
                for &index in indices {
                    (name, ty) = (name.part(e.shader, ty, index.into()), e.types().child(ty, index as usize));
                }
                Some(name)
            }
            _ => None,
        }
    }
}

/// Whether each component of an instruction's result comes from the same one of an operand like `shadow`.
fn keeps_components(e: &Emitter, instruction: &Instruction, shadow: Id) -> bool {
    let is_as_wide = e.types().shape(instruction.ty).is_some_and(|(_, count)| count == count_of(e, shadow));
    is_as_wide
        && !moves_components(instruction)
        && (instruction.is_arithmetic() || view::Extended::of(instruction).is_some())
}

/// In `(v * 2.0).xy`, the rest of `v` need not have been written.
fn excuse_unused_components(e: &mut Emitter, scene: &Scene, instruction: &Instruction, shadow: Id) -> Id {
    let used = scene.uses.parts_used(e.shader, instruction.result);
    let Some(used) = used.filter(|_| keeps_components(e, instruction, shadow)) else { return shadow };
    let is_unused = booleans(e, !used, count_of(e, shadow));
    or(e, shadow, is_unused)
}
