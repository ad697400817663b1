//! Tests an operand that may be unwritten, and names where it came from.

use super::Shadows;
use super::roles::OperandRole;
use super::words::{self, UNWRITTEN, has_any, has_few_parts};
use crate::ir::emit::Emitter;
use crate::passes::place_name::PlaceName;
use crate::passes::sanitize::Check;
use crate::passes::sanitize::catalog::Role;
use crate::passes::sanitize::pass::message_builder::MessageBuilder;
use crate::passes::sanitize::pass::reporter::{Fault, Reporter, Taint};
use crate::passes::sanitize::pass::scene::Scene;
use crate::passes::sanitize::pass::values::{and, count_of, not, spread};
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Instruction, Op, StorageClass};

const MOST_NAMES: usize = 3;
/// Of the moves that are followed back to a name.
const MOST_MOVES: usize = 64;

impl Shadows {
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
        let is_large = !has_few_parts(e.shader, e.types().of(shadow));
        if matches!(role, OperandRole::Carries | OperandRole::Ignores)
            || (is_large && role == OperandRole::Settles)
        {
            return;
        }
        let shape = e.types().shape_of(shadow);
        let decisive = match role {
            OperandRole::NeedsAll if shape.is_some() => shadow,
            OperandRole::NeedsAll => words::union(e, shadow),
            _ => words::intersection(e, shadow),
        };
        let is_at_fault = has_any(e, decisive, UNWRITTEN);
        if role == OperandRole::NeedsSome && is_store_to_shared(e, instruction) {
            leave_out_gaps(e, scene, reporter, shadow, is_at_fault);
        }
        let may_be_partial = role == OperandRole::NeedsAll && shape.is_none_or(|(_, count)| count > 1);
        let description = self.describe(e, scene, instruction, tested, may_be_partial);
        let fault = Fault::new(e, scene, Check::Uninit, is_at_fault, description);
        let born = reporter.bear(e, fault, Taint::Poison, operand);

        // What has been read is poison from here on, and no later read is a birth.
        let own = self.of(e, operand);
        if let Some(born) = born.filter(|_| !has_few_parts(e.shader, e.types().of(own))) {
            let settled = e.if_else(is_at_fault, |e| words::splat(e, born, e.types().of(own)), |_| own);
            self.settled.insert(operand, settled);
            return;
        }
        let settled = words::map_leaves(e, own, own, &mut |e, leaf, _| {
            let is_unwritten = has_any(e, leaf, UNWRITTEN);
            let is_read = and(e, is_unwritten, is_at_fault);
            let (is_read, ty) = (spread(e, is_read, count_of(e, leaf)), e.types().of(leaf));
            let anew = match born {
                Some(born) if e.types().of(born) == ty => born,
                Some(born) => words::splat(e, born, ty),
                None => words::sound(e.shader, ty),
            };
            e.select(is_read, anew, leaf)
        });
        self.settled.insert(operand, settled);
    }

    fn describe(
        &self,
        e: &Emitter,
        scene: &Scene,
        instruction: &Instruction,
        value: Id,
        may_be_partial: bool,
    ) -> MessageBuilder {
        let definition = scene.uses.definition(value).or(e.shader.globals.get(value));
        if instruction.op() == Op::ReturnValue && definition.is_some_and(|one| one.op() == Op::Undef) {
            let function =
                scene.function.as_ref().map_or("a function".to_owned(), |name| format!("`{name}`"));
            return MessageBuilder::default().text(&format!("{function} ends without returning a value"));
        }
        self.subject(e, scene, value).text(match may_be_partial {
            true => " is read before all of it has been written",
            false => " is read, but nothing has written it",
        })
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

fn is_store_to_shared(e: &Emitter, instruction: &Instruction) -> bool {
    let class = view::Store::of(instruction).and_then(|store| e.types().class_of(store.pointer));
    class == Some(StorageClass::Workgroup)
}

/// Shared memory has no shadow, so all that is stored there counts as written.
fn leave_out_gaps(e: &mut Emitter, scene: &Scene, reporter: &mut Reporter, shadow: Id, is_all_unwritten: Id) {
    let of_any_part = words::union(e, shadow);
    let (lacks_some, has_some) = (has_any(e, of_any_part, UNWRITTEN), not(e, is_all_unwritten));
    let has_gaps = and(e, lacks_some, has_some);
    let text = "whether anything reads the unwritten parts of what is copied to shared memory here";
    let fault = Fault::new(e, scene, Check::Uninit, has_gaps, MessageBuilder::default().text(text));
    reporter.raise(e, scene, fault.in_role(Role::Unchecked), Id::NONE);
}
