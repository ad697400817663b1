//! Which of a capture's resources a shader's variable gets, and the note of what each variable did get.

use crate::ir::Stage;
use crate::ir::reflect::{Resource, ResourceKind};
use crate::run::capture::manifest::{CapturedBinding, CapturedDraw, CapturedShader, CapturedSlot};
use crate::run::resolve::shaders::reflected::ReflectedShader;
use crate::run::resolve::{PlanBuilder, RunRequest};

/// What a shader of the run has in one slot.
pub struct SlotUse {
    pub module: usize,
    /// Its `resource` is that of the capture which the run was made from, if any.
    pub binding: CapturedBinding,
    pub memory: Option<usize>,
    /// Whether it is a slot of a captured pass, and the capture has nothing for it.
    pub is_new: bool,
    /// Where the capture has a variable of its name, if that is only in another slot.
    pub moved_from: Option<CapturedSlot>,
}

pub fn of_resource(resource: &Resource) -> CapturedSlot {
    match (&resource.kind, resource.binding) {
        (ResourceKind::PushConstants(_), _) => CapturedSlot::PushConstants,
        (_, Some((set, binding))) => CapturedSlot::Descriptor { set, binding },
        (_, None) => CapturedSlot::Unplaced,
    }
}

impl<'a> RunRequest<'a> {
    pub fn captured_shader(self, pass: usize, stage: Stage) -> Option<&'a CapturedShader> {
        self.capture?.passes.get(pass)?.shaders.iter().find(|shader| shader.stage == stage.name())
    }

    /// Whether a pass is a program's command.
    pub fn is_of_a_program(self, pass: usize) -> bool {
        self.capture.is_some_and(|capture| capture.command.is_some() && pass < capture.passes.len())
    }

    pub fn program_draw(self, pass: usize) -> Option<&'a CapturedDraw> {
        self.capture?.passes.get(pass)?.draw.as_ref()
    }
}

/// A shader's variable, as a capture knows it.
pub struct SlotVariable {
    pub slot: CapturedSlot,
    pub name: String,
    pub is_used: bool,
    /// Whether its shader uses no other in its slot. Only then may it have changed its name.
    pub is_alone: bool,
}

impl SlotVariable {
    pub fn alone(slot: CapturedSlot, name: &str) -> Self {
        Self { slot, name: name.to_owned(), is_used: true, is_alone: true }
    }
}

impl PlanBuilder<'_> {
    /// Notes a variable, with all that the capture says of it. Gives the index among [`Self::slots`], where
    /// its memory is yet to be put.
    pub fn enter_slot(&mut self, shader: &ReflectedShader, variable: SlotVariable) -> usize {
        let SlotVariable { slot, name, is_used, is_alone } = variable;
        let captured = self.asked.captured_shader(shader.pass, shader.stage);
        let in_slot = captured.iter().flat_map(|shader| &shader.bindings).filter(|one| one.slot == slot);
        let own_slots =
            self.slots.iter().filter(|one| one.module == shader.number && one.binding.slot == slot);
        let namesakes_before = own_slots.filter(|one| one.binding.name == name).count();
        let by_name = in_slot.clone().filter(|one| one.name == name).nth(namesakes_before);
        let only = match Vec::from_iter(in_slot.filter(|one| !one.unused))[..] {
            [only] if is_used && is_alone => Some(only),
            _ => None,
        };
        let found = only.or(by_name);
        let mut used = captured.iter().flat_map(|shader| &shader.bindings).filter(|one| !one.unused);
        let may_have_moved = is_used && by_name.is_none() && !name.is_empty();
        let moved_from = used.find(|one| may_have_moved && one.name == name).map(|one| one.slot);
        let held = found.cloned().unwrap_or_else(|| CapturedBinding::new(slot, String::new()));
        let binding = CapturedBinding { name, unused: !is_used, ..held };
        let is_new = captured.is_some() && found.is_none();
        self.slots.push(SlotUse { module: shader.number, binding, memory: None, is_new, moved_from });
        self.slots.len() - 1
    }

    /// The captured resource that a reference in a shader's constants points at.
    pub fn captured_target(&self, holder: usize, offset: u64) -> Option<usize> {
        let mut own = self.slots.iter().filter(|one| one.memory == Some(holder));
        let resource = own.find_map(|one| one.binding.resource)?;
        self.asked.capture?.resources[resource].references.get(&offset).copied()
    }
}
