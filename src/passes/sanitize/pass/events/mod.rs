//! For `race`, `barrier`, and `uninit` in shared memory: each invocation lists its barriers and its
//! accesses to watched memory, for the host to judge.

mod access;
mod batched;
pub mod footprint;
mod spaces;
mod streams;
mod tickets;

use rustc_hash::FxHashMap;

use super::places::Reach;
use super::report_buffer::ReportBuffer;
use super::reporter::Reporter;
use super::scene::Scene;
use super::uses::Gate;
use super::values::{any, test, through};
use crate::Result;
use crate::buffer::layout::WORD_BYTES;
use crate::format::Scalar;
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::{EntryPoint, Shader, variables};
use crate::passes::Settings;
use crate::passes::invocation::{at_each_start, load_coordinates};
use crate::passes::sanitize::catalog::{Access, Event, EventKind, Needs, Signal, Space};
use crate::passes::sanitize::{Check, layout};
use crate::quirks::Quirks;
use crate::spirv::{self, BuiltIn, Capability, Id, Instruction, Op, Scope, view};
pub use spaces::Spaces;
use spaces::{AccessedRange, scope_of_barrier};
use streams::Streams;
use tickets::Tickets;

enum Transport<'a> {
    Streams(Streams<'a>),
    Ring(Tickets<'a>),
}

pub struct Events<'a> {
    spaces: Spaces<'a>,
    /// None if no invocation has any to list.
    sink: Option<Transport<'a>>,
    /// Why some invocations that have events do not list them.
    gap: Option<&'static str>,
    /// The private variable with the subgroup's id, in a module that has subgroup barriers.
    subgroup: Option<Id>,
    events: Vec<Event>,
    /// The helper for each number of words.
    helpers: FxHashMap<usize, Id>,
    /// The events of loads that count only once they are chosen, by that choice.
    waiting: FxHashMap<Id, Vec<(Vec<Id>, Gate)>>,
    /// By pointer: what a load needs that shares the event of the store after it.
    updates: FxHashMap<Id, Needs>,
}

impl<'a> Events<'a> {
    pub fn new(
        shader: &mut Shader,
        settings: &Settings,
        report_buffer: &'a ReportBuffer,
        spaces: Spaces<'a>,
        entries: &[EntryPoint],
    ) -> Result<Self> {
        let mut events = Self {
            spaces,
            sink: None,
            gap: None,
            subgroup: None,
            events: Vec::new(),
            helpers: FxHashMap::default(),
            waiting: FxHashMap::default(),
            updates: FxHashMap::default(),
        };
        let counts_barriers = settings.sanitize.checks.contains(Check::Barrier) && events.spaces.has_barriers;
        if events.spaces.all.is_empty() && !counts_barriers {
            return Ok(events);
        }
        let mut followed: Vec<EntryPoint> = Vec::new();
        for entry in entries {
            if !events.spaces.can_follow(entry) {
                events.gap = Some("races, barriers and shared memory outside compute shaders");
            } else if settings.channel.ring().is_some() && !tickets::has_room(shader, settings, entry) {
                events.gap =
                    Some("races, barriers and shared memory, where a workgroup has no shared word to spare");
            } else {
                followed.push(entry.clone());
            }
        }
        if !followed.is_empty() {
            events.subgroup = declare_subgroup(shader, &followed)?;
            events.sink = Some(match settings.channel.ring() {
                Some(ring) => {
                    Transport::Ring(Tickets::new(shader, settings, ring, report_buffer, &followed)?)
                }
                None => Transport::Streams(Streams::new(shader, report_buffer, &followed)?),
            });
        }
        Ok(events)
    }

    /// Lists a barrier that is about to be pushed.
    pub fn before(
        &mut self,
        e: &mut Emitter,
        scene: &Scene,
        reporter: &mut Reporter,
        instruction: &Instruction,
    ) {
        if self.spaces.is_unseen_use(instruction) {
            reporter.leave_out(
                e,
                scene,
                Check::Race,
                "races and unwritten reads, where memory is reached in a way that cannot be followed",
            );
        }
        let writes_a_busy_image = instruction.op() == Op::ImageWrite
            && instruction.ids().any(|id| self.spaces.busy_images.contains(&id));
        if writes_a_busy_image && scene.checks.contains(Check::Race) {
            reporter.leave_out(e, scene, Check::Race, "races in images");
        }
        match (scope_of_barrier(e.shader, instruction), self.subgroup) {
            (Some(Scope::Workgroup), _) => {
                self.tell_of_gap(e, scene, reporter);
                let head = self.add(e, scene, EventKind::Barrier);
                self.write(e, &[head, head]);
            }
            (Some(Scope::Subgroup), Some(subgroup)) => {
                let words = [layout::SUBGROUP_BARRIER.into_id(e), e.load(subgroup)];
                self.write(e, &words);
            }
            _ => {}
        }
    }

    /// Lists a load, a store or an atomic that is about to be pushed.
    pub fn access(
        &mut self,
        e: &mut Emitter,
        scene: &Scene,
        reporter: &mut Reporter,
        reach: &Reach,
        instruction: &Instruction,
    ) {
        let signal = access::signal(e.shader, scene, instruction, self.spaces.has_fences);
        let parts =
            view::Load::of(instruction).and_then(|_| scene.uses.parts_used(e.shader, instruction.result));
        let Some(target) =
            self.spaces.target(e.shader, reach.place.root, &reach.place.steps, reach.pointer, parts)
        else {
            let may_hand_over =
                self.spaces.has_receipts && !self.spaces.all.is_empty() && scene.checks.contains(Check::Race);
            if let Some(signal) = signal.filter(|_| may_hand_over) {
                let head = self.add(e, scene, EventKind::Signal(signal));
                self.write_unless_repeated(e, &[head, head]);
            }
            return;
        };
        self.tell_of_gap(e, scene, reporter);
        self.note_granule(e.shader, reach, &target);

        let gates = view::Load::of(instruction).and_then(|_| scene.uses.gates(instruction.result));
        let gate = match gates.as_deref() {
            Some([gate]) if scene.uses.are_adjacent(instruction.result, gate.last) => Some(gate.clone()),
            _ => None,
        };
        let may_be_dropped = gates.is_some() && gate.is_none();
        if may_be_dropped && self.spaces.all[target.space].starts_unwritten {
            reporter.leave_out(
                e,
                scene,
                Check::Uninit,
                "whether shared memory is written, where a later select may drop what is read",
            );
        }
        let is_a_guess = access::is_a_guess(e.shader, scene, instruction);
        let needs = if may_be_dropped { Needs::Nothing } else { access::needs(e.shader, scene, instruction) };
        if gates.is_none() && parts.is_none() && !is_a_guess && scene.uses.is_updated(instruction) {
            self.updates.insert(reach.pointer, needs);
            return;
        }
        let of_update = self.updates.remove(&reach.pointer);
        let (offset, region) = access::position(e, reach, &target);
        let stored = view::Store::of(instruction).map(|store| access::hash(e, store.value));
        let access = Access {
            space: target.space,
            name: access::template(e.shader, scene, reach, &target),
            has_region: region.is_some(),
            reads: view::Atomic::of(instruction)
                .map_or(stored.is_none() || of_update.is_some(), view::Atomic::reads),
            writes: signal.map_or(stored.is_some(), |signal| signal.sends),
            signal: signal.or(is_a_guess.then(Signal::default)),
            is_coherent: access::is_coherent(e.shader, reach, instruction),
            needs: of_update.unwrap_or(needs),
            runs: target.footprint.runs,
        };
        let head = self.add(e, scene, EventKind::Access(access));
        let first = stored.filter(|_| of_update.is_none()).map_or(head, |hash| {
            let kept = e.binary(Op::BitwiseAnd, hash, !self.spaces.head_mask);
            e.binary(Op::BitwiseOr, kept, head)
        });
        let words: Vec<Id> = [first, offset].into_iter().chain(region).chain(region).collect();
        match gate {
            Some(gate) => self.waiting.entry(gate.last).or_default().push((words, gate)),
            None if signal.is_some_and(|signal| signal.receives) => self.write_unless_repeated(e, &words),
            None => self.write(e, &words),
        }
    }

    /// Call it after each instruction.
    pub fn after_choice(&mut self, e: &mut Emitter, result: Id) {
        for (mut words, gate) in self.waiting.remove(&result).unwrap_or_default() {
            let yes = e.declare().const_bool(true);
            let is_chosen = through(e, yes, Some(&gate));
            words[1] = e.select(is_chosen, words[1], layout::NO_OFFSET);
            self.write(e, &words);
        }
    }

    /// What stands for a load, if anything must.
    pub fn replace_load(
        &self,
        e: &mut Emitter,
        reach: &Reach,
        instruction: &Instruction,
    ) -> Option<Instruction> {
        let Some(Transport::Streams(streams)) = &self.sink else { return None };
        streams.replace_load(e, reach, instruction)
    }

    /// For an invocation that is about to end.
    pub fn end(&mut self, e: &mut Emitter) {
        let head = layout::END.into_id(e);
        let cursor =
            if let Some(Transport::Streams(streams)) = &self.sink { e.load(streams.cursor) } else { head };
        self.write(e, &[head, cursor]);
    }

    /// Call it once the entry point's `function` has all its events.
    pub fn batch_up(&self, shader: &mut Shader, function: usize, quirks: Quirks) -> Result<()> {
        let Some(Transport::Streams(streams)) = &self.sink else { return Ok(()) };
        batched::batch_up(shader, function, streams, quirks, &self.helpers().collect())
    }

    pub fn helpers(&self) -> impl Iterator<Item = Id> {
        self.helpers.values().copied()
    }

    pub fn finish(self) -> (Vec<Event>, Vec<Space>) {
        if self.sink.is_some() { (self.events, self.spaces.all) } else { Default::default() }
    }

    fn tell_of_gap(&self, e: &Emitter, scene: &Scene, reporter: &mut Reporter) {
        self.gap.into_iter().for_each(|gap| reporter.leave_out(e, scene, Check::Race, gap));
    }

    /// Gives its head.
    fn add(&mut self, e: &mut Emitter, scene: &Scene, kind: EventKind) -> Id {
        self.events.push(Event { spot: scene.spot(e), kind });
        (layout::FIRST_EVENT + self.events.len() as u32 - 1).into_id(e)
    }

    fn note_granule(
        &mut self,
        shader: &Shader,
        reach: &Reach,
        AccessedRange { space, footprint, .. }: &AccessedRange,
    ) {
        // A reference may point at any scalar.
        let start = if access::is_by_reference(shader, reach) {
            footprint.least_size.min(WORD_BYTES)
        } else {
            footprint.constant
        };
        let strides = footprint.terms.iter().map(|term| term.stride);
        let edges = footprint.runs.iter().flat_map(|run| [run.start, run.end]);
        let granule = &mut self.spaces.all[*space].granule;
        *granule = strides.chain(edges).chain([start]).fold(*granule, num_integer::gcd);
    }

    /// `words` are pairs. Where a pair has only one word to tell, it has that twice.
    fn write(&mut self, e: &mut Emitter, words: &[Id]) {
        let Some(sink) = &self.sink else { return };
        let helper = *self.helpers.entry(words.len()).or_insert_with(|| {
            let parameters = vec![e.declare().scalar_type(Scalar::U32); words.len()];
            e.shader.add_function(&format!("list_{}_words", words.len()), None, &parameters, |e, words| {
                match sink {
                    Transport::Streams(streams) => streams.write(e, words),
                    Transport::Ring(tickets) => tickets.write(e, words),
                }
                None
            })
        });
        e.call(helper, words);
    }

    /// A loop that waits on an atomic lists it once, however long it takes.
    fn write_unless_repeated(&mut self, e: &mut Emitter, words: &[Id]) {
        let progress = match &self.sink {
            Some(Transport::Streams(streams)) => streams.cursor,
            Some(Transport::Ring(tickets)) => tickets.events_sent,
            None => return,
        };
        let state = |e: &mut Emitter| {
            let parts = [e.load(progress), words[1], words[words.len() - 1]];
            e.typed(Scalar::U32, 3, view::Construct { parts: &parts })
        };
        let never = e.declare().splat(Scalar::U32, u32::MAX.into(), 3);
        let last = variables::add_private(e.shader, "sanitize_last_atomic", never);
        let (then, now) = (e.load(last), state(e));
        let differs = test(e, Op::INotEqual, then, now);
        let is_new = any(e, differs);
        e.if_then(is_new, |e| {
            self.write(e, words);
            let after = state(e);
            e.store(last, after);
        });
    }
}

fn declare_subgroup(shader: &mut Shader, entries: &[EntryPoint]) -> Result<Option<Id>> {
    if !shader.functions.instructions().any(|one| scope_of_barrier(shader, one) == Some(Scope::Subgroup)) {
        return Ok(None);
    }
    shader.preamble.require_version(spirv::version(1, 3));
    shader.preamble.require_capability(Capability::GroupNonUniform);
    let zero = shader.declare().const_u32(0);
    let variable = variables::add_private(shader, "sanitize_subgroup", zero);
    let is_chosen = |entry: &EntryPoint| {
        entry.stage.is_some_and(|stage| stage.has_workgroups())
            && entries.iter().any(|one| one.function == entry.function)
    };
    at_each_start(shader, is_chosen, |e, entry, twins| {
        let id = load_coordinates(e, entry, twins, (BuiltIn::SubgroupId, Scalar::U32, 1))[0];
        e.store(variable, id);
    })?;
    Ok(Some(variable))
}
