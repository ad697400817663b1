//! For `race`, `barrier`, and `uninit` in shared memory: each invocation lists its barriers and its
//! accesses to watched memory, for the host to judge.

mod access;
mod atomics;
mod batched;
mod fences;
pub mod footprint;
mod iterations;
mod listing;
mod observers;
mod own_texels;
mod spaces;
mod streams;
mod tickets;

use rustc_hash::FxHashMap;

use super::places::Reach;
use super::report_buffer::ReportBuffer;
use super::reporter::Reporter;
use super::scene::Scene;
use super::shared_fill;
use super::uses::Gate;
use super::values::{any, test, through};
use crate::Result;
use crate::format::Scalar;
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::{EntryPoint, Shader, variables};
use crate::passes::Settings;
use crate::passes::invocation::{at_each_start, load_coordinates};
use crate::passes::sanitize::catalog::{Event, EventKind, Needs, Space};
use crate::passes::sanitize::{Check, layout};
use crate::quirks::Quirks;
use crate::spirv::{self, BuiltIn, Capability, Id, Instruction, Op, Scope, view};
use fences::scope_of_barrier;
use iterations::Iterations;
use listing::Located;
pub use listing::Tile;
pub use spaces::Spaces;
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
    /// By the pointer to a texel: where its atomic goes.
    texel_pointers: FxHashMap<Id, Located>,
    iterations: Iterations,
    /// Where a loop may wait on an atomic: the private variables that count the other events, and the atomics.
    progress: Option<[Id; 2]>,
}

impl<'a> Events<'a> {
    pub fn new(
        shader: &mut Shader,
        settings: &Settings,
        report_buffer: &'a ReportBuffer,
        spaces: Spaces<'a>,
        entries: &[EntryPoint],
        live: &[usize],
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
            texel_pointers: FxHashMap::default(),
            iterations: Iterations::default(),
            progress: None,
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
            shared_fill::add(shader, &followed, &events.spaces.filled)?;
            if counts_barriers {
                events.iterations = Iterations::declare(shader, live);
            }
            if events.spaces.has_receipts {
                let zero = shader.declare().const_u32(0);
                events.progress = Some(
                    ["sanitize_events", "sanitize_atomics"]
                        .map(|name| variables::add_private(shader, name, zero)),
                );
            }
        }
        Ok(events)
    }

    /// Call it where code may first stand in a block.
    pub fn start_block(&self, e: &mut Emitter, label: Id) {
        self.iterations.start_block(e, label);
    }

    /// Lists a barrier or a fence that is about to be pushed.
    pub fn before(
        &mut self,
        e: &mut Emitter,
        scene: &Scene,
        reporter: &mut Reporter,
        instruction: &Instruction,
    ) {
        for (check, what) in self.spaces.left_out_at(instruction) {
            reporter.leave_out(e, scene, check, what);
        }
        self.iterations.note_call(e, scene, instruction);
        let (scope, fence) = (scope_of_barrier(e.shader, instruction), fences::of(e.shader, instruction));
        if scope == Some(Scope::Workgroup) {
            self.tell_of_gap(e, scene, reporter);
            let words = [self.add(e, scene, EventKind::Barrier(fence)), self.iterations.hash(e, scene)];
            return self.write(e, &words);
        }
        if let Some(subgroup) = self.subgroup.filter(|_| scope == Some(Scope::Subgroup)) {
            let words = [layout::SUBGROUP_BARRIER.into_id(e), e.load(subgroup)];
            self.write(e, &words);
        }
        if matches!(instruction.op(), Op::MemoryBarrier | Op::ControlBarrier) && self.spaces.may_need(fence) {
            let head = self.add(e, scene, EventKind::Fence(fence));
            self.write_fence(e, head);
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
        let check =
            [Check::Race, Check::Barrier, Check::Uninit].into_iter().find(|&one| scene.checks.contains(one));
        self.gap.zip(check).into_iter().for_each(|(gap, check)| reporter.leave_out(e, scene, check, gap));
    }

    /// Gives its head.
    fn add(&mut self, e: &mut Emitter, scene: &Scene, kind: EventKind) -> Id {
        self.events.push(Event { spot: scene.spot(e), kind });
        (layout::FIRST_EVENT + self.events.len() as u32 - 1).into_id(e)
    }

    /// `words` are pairs. Where a pair has only one word to tell, it has that twice.
    fn write(&mut self, e: &mut Emitter, words: &[Id]) {
        self.progress.iter().for_each(|&[events, _]| count_one(e, events));
        self.send(e, words);
    }

    fn send(&mut self, e: &mut Emitter, words: &[Id]) {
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
    fn write_signal(&mut self, e: &mut Emitter, words: &[Id]) {
        let Some([events, atomics]) = self.progress else { return self.send(e, words) };
        let state = [e.load(events), words[1], words[words.len() - 1]];
        if_changed(e, state, |e| {
            count_one(e, atomics);
            self.send(e, words);
        });
    }

    /// Nor does a fence in that loop stand more than once on each side of the atomic.
    fn write_fence(&mut self, e: &mut Emitter, head: Id) {
        let Some([events, atomics]) = self.progress else { return self.send(e, &[head, head]) };
        let state = [e.load(events), e.load(atomics), head];
        if_changed(e, state, |e| self.send(e, &[head, head]));
    }
}

fn count_one(e: &mut Emitter, counter: Id) {
    let count = e.load(counter);
    let more = e.binary(Op::IAdd, count, 1);
    e.store(counter, more);
}

/// Emits code that runs unless the three words are as they were when it last did.
fn if_changed(e: &mut Emitter, state: [Id; 3], then: impl FnOnce(&mut Emitter)) {
    let never = e.declare().splat(Scalar::U32, u32::MAX.into(), 3);
    let last = variables::add_private(e.shader, "sanitize_last_listed", never);
    let (earlier, now) = (e.load(last), e.typed(Scalar::U32, 3, view::Construct { parts: &state }));
    let differs = test(e, Op::INotEqual, earlier, now);
    let is_new = any(e, differs);
    e.store(last, now);
    e.if_then(is_new, then);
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
