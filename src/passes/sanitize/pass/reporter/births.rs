//! The faults that make a bad value, and are reported only if that reaches a sink.

use rustc_hash::FxHashSet;

use super::{Fault, LeafTest, Reporter};
use crate::Result;
use crate::format::Scalar;
use crate::ir::Shader;
use crate::ir::emit::{Emitter, IntoId};
use crate::passes::sanitize::Check;
use crate::passes::sanitize::catalog::{Role, Sink, SinkSite, Site};
use crate::passes::sanitize::pass::message_builder::MessageBuilder;
use crate::passes::sanitize::pass::origins::{Birth, Origins};
use crate::passes::sanitize::pass::scene::Scene;
use crate::passes::sanitize::pass::shadows::{self, words};
use crate::passes::sanitize::pass::values::{and, any, count_of, spread};
use crate::spirv::{Id, Instruction, Op};

/// How long a bad value stays bad.
#[derive(Clone, Copy, PartialEq)]
pub enum Taint {
    Poison,
    /// Sound data may look the same, and only the host can tell.
    SuspectedPoison,
    WhileNotFinite,
    /// As that, but it matters only as a NaN in a colour or a position.
    Incoming,
}

/// What a birth adds to the shadow of the instruction's result.
#[derive(Clone, Copy)]
pub struct Born {
    /// For each component, or for all.
    pub words: Id,
    /// Tells the bad parts of a matrix, an array or a struct.
    pub is_bad: Option<LeafTest>,
}

pub struct Tracking {
    pub origins: Origins,
    /// Whether a flush follows each sink. Otherwise those of the deferred reports serve.
    pub flushes_at_sinks: bool,
    /// The functions that report all that is due, and one of it. They get their code once all sinks are known.
    flush_all: Id,
    flush_one: Option<Id>,
    is_due: bool,
    /// The merge labels of the short loops that have sinks.
    pub due_at_loop_ends: FxHashSet<Id>,
}

impl Tracking {
    /// A loop in a flush would spend a driver's budget, if it `has_loop_budget`.
    pub fn new(shader: &mut Shader, origins: Origins, flushes_at_sinks: bool, has_loop_budget: bool) -> Self {
        let mut declare = |name: &str| shader.add_function(name, None, &[], |_, _| None);
        Self {
            flush_all: declare("flush_origins"),
            flush_one: has_loop_budget.then(|| declare("flush_an_origin")),
            origins,
            flushes_at_sinks,
            is_due: false,
            due_at_loop_ends: FxHashSet::default(),
        }
    }

    pub fn helpers(&self) -> impl Iterator<Item = Id> {
        [self.flush_all].into_iter().chain(self.flush_one)
    }

    pub fn flush(&self, e: &mut Emitter) {
        e.call(self.flush_one.unwrap_or(self.flush_all), &[]);
    }

    /// For after the sinks of an instruction. At a flush point an invocation may hang, and at an exit it may end.
    pub fn flush_if_due(&mut self, e: &mut Emitter, is_flush_point: bool, is_exit: bool) {
        let is_due = if self.flushes_at_sinks { std::mem::take(&mut self.is_due) } else { is_flush_point };
        if is_exit && (is_due || self.flush_one.is_some()) {
            e.call(self.flush_all, &[]);
        } else if is_due {
            self.flush(e);
        }
    }
}

impl Reporter<'_> {
    /// Gives the words that a fault adds to the shadow of `value`, if it is followed in this run.
    pub fn bear(&mut self, e: &mut Emitter, fault: Fault, taint: Taint, value: Id) -> Option<Id> {
        if self.settings.sanitize.policy.is_strict && taint != Taint::Incoming {
            self.emit(e, fault, None);
            return None;
        }
        let number = self.add_birth_site(Site { is_hot: self.loop_end.is_some(), ..fault.site(Some(value)) });
        if self.is_only_a_suspect(number) {
            self.suspect(e, number, &fault, None);
            return None;
        }
        let (site, count) = (self.settings.sanitize.first_site + number, count_of(e, fault.is_suspected));
        let (is_suspected, zeros) = (any(e, fault.is_suspected), e.declare().splat(Scalar::U32, 0, count));
        let give_birth = |e: &mut Emitter| {
            let mut is_born = fault.confirm.as_ref().map_or(fault.is_suspected, |confirm| confirm(e));
            if let Some(is_sound) = self.is_unexplained(e, count) {
                is_born = and(e, is_born, is_sound);
            }
            let (values, is_any_born) = (fault.pack_values(e), any(e, is_born));
            let (is_incoming, is_sure) = (taint == Taint::Incoming, fault.role == Role::Fault);
            let birth = Birth {
                site,
                origin: None,
                is_incoming,
                may_share: is_sure && !is_incoming,
                values: &values,
            };
            let tracking = self.tracking.as_mut().expect("a site that reports is in the census");
            let bit = tracking.origins.add(e, is_any_born, birth);
            let flags = match taint {
                Taint::Poison if !fault.is_allowed() => words::POISON | words::EXPLAINS,
                Taint::Poison | Taint::SuspectedPoison => words::POISON,
                Taint::WhileNotFinite | Taint::Incoming => 0,
            };
            let word = e.binary(Op::BitwiseOr, bit, flags);
            let (is_born, all) = (spread(e, is_born, count), words::splat(e, word, e.types().of(zeros)));
            e.select(is_born, all, zeros)
        };
        Some(e.if_else(is_suspected, give_birth, |_| zeros))
    }

    /// For a fault that spoils the result of the instruction at hand, which has been pushed.
    pub fn bear_in_result(
        &mut self,
        e: &mut Emitter,
        scene: &Scene,
        fault: Fault,
        taint: Taint,
        is_bad: Option<LeafTest>,
    ) {
        if !words::can_shadow(e.shader, e.types().of(scene.result())) {
            return self.emit(e, fault, None);
        }
        let words = self.bear(e, fault, taint, scene.result());
        self.born.extend(words.map(|words| Born { words, is_bad }));
    }

    pub fn take_born(&mut self) -> Vec<Born> {
        std::mem::take(&mut self.born)
    }

    /// Where values cross lanes, the next site reports the values of one that has been passed on.
    fn add_birth_site(&mut self, site: Site) -> u32 {
        let twin = self.crosses_lanes.then(|| Site { role: Role::PassedOn, copies: 0, ..site.clone() });
        let number = self.sites.len() as u32;
        self.sites.extend([site].into_iter().chain(twin));
        number
    }

    /// For an instruction that takes values from other invocations: the site at which each component's arrive.
    pub fn adoption_sites(
        &mut self,
        e: &mut Emitter,
        scene: &Scene,
        instruction: &Instruction,
    ) -> Option<Vec<u32>> {
        (self.crosses_lanes && shadows::is_across_lanes(instruction)).then_some(())?;
        let (any_site, no) = (0.into_id(e), e.declare().const_bool(false));
        let fault = Fault::new(e, scene, Check::Nan, no, MessageBuilder::default().value(e.shader, any_site));
        let mut site = fault.in_role(Role::FromAnotherLane).site(Some(Id::NONE));
        (site.copies, site.spot.helper) = (0, None);
        let components = 0..count_of(e, instruction.result);
        Some(
            components
                .map(|_| self.settings.sanitize.first_site + self.add_birth_site(site.clone()))
                .collect(),
        )
    }

    /// Gives the bit of a value that stands for one that the site `origin` has made in another invocation.
    pub fn adopt(&mut self, e: &mut Emitter, site: u32, is_bad: Id, origin: Id) -> Option<Id> {
        let birth =
            Birth { site, origin: Some(origin), is_incoming: false, may_share: true, values: &[origin] };
        Some(self.tracking.as_mut()?.origins.add(e, is_bad, birth))
    }

    /// See [`Origins::pass_on`].
    pub fn pass_on(&mut self, e: &mut Emitter, word: Id) -> Option<(Id, Id)> {
        self.note_due();
        Some(self.tracking.as_ref()?.origins.pass_on(e, word))
    }

    /// None if nothing is followed in this run.
    pub fn number_sink(&mut self, e: &Emitter, scene: &Scene, kind: Sink) -> Option<u32> {
        self.tracking.as_ref()?;
        self.sinks.push(SinkSite { kind, spot: scene.spot(e) });
        Some(self.sinks.len() as u32 - 1)
    }

    /// For the instruction at hand, whose operand's shadows have the bits of `word`.
    pub fn reach(&mut self, e: &mut Emitter, scene: &Scene, kind: Sink, word: Id) {
        let Some(number) = self.number_sink(e, scene, kind) else { return };
        let number = number.into_id(e);
        self.reach_output(e, number, word, None);
    }

    /// See [`Origins::reach`].
    pub fn reach_output(&mut self, e: &mut Emitter, sink: Id, word: Id, of_nans: Option<Id>) {
        self.note_due();
        self.tracking.iter().for_each(|tracking| tracking.origins.reach(e, sink, word, of_nans));
    }

    fn note_due(&mut self) {
        let Some(tracking) = self.tracking.as_mut().filter(|tracking| tracking.flushes_at_sinks) else {
            return;
        };
        match self.loop_end {
            Some(label) => _ = tracking.due_at_loop_ends.insert(label),
            None => tracking.is_due = true,
        }
    }

    /// Call it after the sweep.
    pub fn write_flushes(&self, shader: &mut Shader) -> Result<()> {
        let Some(tracking) = &self.tracking else { return Ok(()) };
        for index in shader.functions.indices_where(|one| tracking.helpers().any(|own| own == one.id())) {
            let may_loop = shader.functions[index].id() == tracking.flush_all;
            let flush = |e: &mut Emitter| tracking.origins.flush(e, &self.reports, may_loop);
            shader.prepend_to_blocks(index, &FxHashSet::from_iter([0]), flush)?;
        }
        Ok(())
    }
}
