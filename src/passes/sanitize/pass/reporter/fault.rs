//! What a check hands over: a test, and the words for when it holds.

use std::rc::Rc;

use crate::ir::emit::Emitter;
use crate::passes::channel::pack;
use crate::passes::sanitize::Check;
use crate::passes::sanitize::catalog::{Advice, Role, Site, Spot};
use crate::passes::sanitize::pass::message_builder::MessageBuilder;
use crate::passes::sanitize::pass::scene::Scene;
use crate::passes::sanitize::pass::suspects::Chain;
use crate::spirv::Id;

/// Emits a costlier test, for when a fault is suspected.
pub type Confirm = Rc<dyn Fn(&mut Emitter) -> Id>;

/// Emits a test of each component of a scalar or a vector. None if it cannot hold of that type.
pub type LeafTest = fn(&mut Emitter, Id) -> Option<Id>;

#[derive(Clone)]
pub struct Fault {
    check: Check,
    spot: Spot,
    /// A boolean, or one for each component of the result.
    pub(super) is_suspected: Id,
    pub(super) confirm: Option<Confirm>,
    description: MessageBuilder,
    pub(super) chain: Chain,
    /// For each component, or for all: whether a fault there counts.
    pub(super) counts: Option<Id>,
    pub(super) role: Role,
    copies: u32,
    caller: Option<Id>,
    time: Option<Id>,
    advice: Advice,
}

impl Fault {
    /// Of the instruction at hand.
    pub fn new(
        e: &mut Emitter,
        scene: &Scene,
        check: Check,
        is_suspected: Id,
        description: MessageBuilder,
    ) -> Self {
        Self {
            check,
            spot: scene.spot(e),
            is_suspected,
            confirm: None,
            description,
            chain: Chain::default(),
            counts: None,
            role: Role::Fault,
            copies: scene.copies,
            caller: scene.caller(e),
            time: scene.module.clock.map(|clock| e.load(clock)),
            advice: Advice::default(),
        }
    }

    pub fn with_note(self, note: Option<&'static str>) -> Self {
        Self { advice: Advice { note, ..self.advice }, ..self }
    }

    pub fn with_help(self, help: Option<&'static str>) -> Self {
        Self { advice: Advice { help, ..self.advice }, ..self }
    }

    pub fn in_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub fn confirmed_by(self, confirm: Confirm) -> Self {
        Self { confirm: Some(confirm), ..self }
    }

    pub fn passed_on(self, chain: Chain) -> Self {
        Self { chain, ..self }
    }

    pub(super) fn is_allowed(&self) -> bool {
        self.spot.allowed.contains(self.check)
    }

    /// `spoils` is the value whose shadow it sets, if it waits for a sink.
    pub(super) fn site(&self, spoils: Option<Id>) -> Site {
        let Self { check, role, copies, advice, .. } = *self;
        Site {
            check,
            spot: self.spot.clone(),
            template: self.description.template.clone(),
            role,
            spoils,
            is_hot: false,
            has_time: self.time.is_some(),
            copies,
            advice,
        }
    }

    pub(super) fn pack_values(&self, e: &mut Emitter) -> Vec<Id> {
        let mut words = Vec::from_iter(self.time.into_iter().chain(self.caller));
        self.description.values.iter().for_each(|&value| pack::pack_value(e, value, &mut words));
        words
    }
}
