//! The code of a vote barrier: a barrier that also tells a whole workgroup whether to halt.
//!
//! Vote barriers are numbered, and whoever wants a halt stores the next number in a shared word before the
//! barrier. One who runs ahead can then store only a later number, so no second barrier is needed.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::borrowed_word::BorrowedWord;
use super::survey::{Calls, HaltAnalysis};
use super::teams::Team;
use crate::format::Scalar;
use crate::ir::emit::Emitter;
use crate::ir::{EntryPoint, Shader, variables};
use crate::passes::skipping::{Flag, Site};
use crate::passes::{Context, invocation};
use crate::spirv::view::{self, ControlBarrier};
use crate::spirv::{BuiltIn, Id, Instruction, MemorySemantics, Op, Scope};
use crate::{Diagnostic, Result};

/// Numbers are odd, so that even one that has wrapped around differs from the word's first value.
const NO_VOTE_BARRIER: u32 = 0;
const FIRST_NUMBER: u32 = 1;
const NUMBER_STEP: u32 = 2;
/// The log's abort flag may lie across a bus. One invocation reads it, at one vote barrier in so many.
const VOTE_BARRIERS_A_POLL: u32 = 256;

pub struct VoteBarriers {
    voter: Voter,
    helpers: FxHashMap<Kind, Id>,
}

/// What a helper does. Its result is whether to halt.
#[derive(PartialEq, Eq, Hash)]
enum Kind {
    /// It meets at this barrier.
    At(Instruction),
    /// These two have no barrier. A halted invocation goes on after a vote, and returns after a lone exit.
    Vote,
    LoneExit,
}

/// What every vote barrier of a team goes by.
struct Voter {
    ballot: Ballot,
    flag: Flag,
    /// Private: whether this is the workgroup's first invocation.
    is_leader: Id,
    abort_reader: Option<Id>,
}

enum Ballot {
    /// `next_number` is private, and `word` shared.
    Own {
        word: Id,
        next_number: Id,
    },
    Borrowed(BorrowedWord),
    /// With no shared memory there is no vote barrier. Where one is needed, a halted invocation leaves alone.
    None,
}

impl VoteBarriers {
    pub fn new(shader: &mut Shader, context: &Context, team: &Team, flag: Flag) -> Result<Self> {
        let ballot = if !team.shares_memory() {
            Ballot::None
        } else if let Some(word) = BorrowedWord::if_needed(shader, context.settings, team)? {
            Ballot::Borrowed(word)
        } else {
            let (ty, first) =
                (shader.declare().scalar_type(Scalar::U32), shader.declare().const_u32(FIRST_NUMBER));
            let word = variables::add_shared(shader, "last_vote_barrier", ty, &team.entries);
            Ballot::Own { word, next_number: variables::add_private(shader, "next_vote_barrier", first) }
        };
        let no = shader.declare().const_bool(false);
        let is_leader = variables::add_private(shader, "leads_workgroup", no);
        // A borrowed word has no other way to learn of a halt in its own workgroup.
        let hears_others = matches!(ballot, Ballot::Borrowed(_)) || !context.settings.goes_on_after_abort;
        let voter =
            Voter { ballot, flag, is_leader, abort_reader: context.abort_reader.filter(|_| hears_others) };
        Ok(Self { voter, helpers: FxHashMap::default() })
    }

    /// Puts a call to a helper at each vote barrier and each vote of a function.
    pub fn hold(
        &mut self,
        shader: &mut Shader,
        function: usize,
        survey: &HaltAnalysis,
        calls: &mut Calls,
        warnings: &mut Vec<Diagnostic>,
    ) {
        let replaced = if calls.meets_at_barriers {
            barriers_to_meet_at(shader, function, survey)
        } else {
            BTreeSet::new()
        };
        let sites: BTreeSet<&Site> =
            replaced.iter().chain(&survey.added).chain(&survey.lone_exits).chain(&survey.votes).collect();
        // From the last, so that an insertion moves nothing that is still to do.
        for site @ &(block, at) in sites.into_iter().rev() {
            let kind = match site {
                _ if replaced.contains(site) => {
                    Kind::At(shader.functions[function].blocks[block].body.remove(at))
                }
                _ if survey.added.contains(site) => Kind::At(plain_barrier(shader)),
                _ if survey.lone_exits.contains(site) => Kind::LoneExit,
                _ => Kind::Vote,
            };
            let known = if kind == Kind::Vote { &mut calls.votes } else { &mut calls.vote_barriers };
            let helper = self.helper(shader, kind);
            known.insert(helper);
            let (boolean, result) = (shader.declare().scalar_type(Scalar::Bool), shader.ids.fresh());
            let call = Instruction::value(boolean, result, view::Call { function: helper, arguments: &[] });
            shader.relink(function).insert(block, at, call);
        }
        if !calls.meets_at_barriers && !survey.added.is_empty() {
            let warning = "an abort may come before a barrier in a branch or a loop, which tessellation control code cannot leave together";
            warnings
                .push(Diagnostic::new(warning).help("move the barrier out to the top level of its function"));
        }
    }

    fn helper(&mut self, shader: &mut Shader, kind: Kind) -> Id {
        *self.helpers.entry(kind).or_insert_with_key(|kind| match kind {
            Kind::At(barrier) => {
                let operands = ControlBarrier::of(barrier).expect("a vote_barrier is at a barrier");
                shader.add_function("vote_barrier", Some(Scalar::Bool), &[], |e, _| {
                    Some(self.voter.meet(e, operands))
                })
            }
            Kind::Vote | Kind::LoneExit => {
                shader.add_function("vote_and_stray", Some(Scalar::Bool), &[], |e, _| {
                    Some(self.voter.vote_ahead(e))
                })
            }
        })
    }

    /// Starts each entry point by choosing the leader, who clears the word.
    pub fn open(&self, shader: &mut Shader, team: &Team) -> Result<()> {
        if !team.shares_memory() {
            return Ok(());
        }
        let opening = shader.add_function("open_vote_barriers", None, &[], |e, _| {
            self.voter.clear(e);
            None
        });
        let is_member = |entry: &EntryPoint| team.entries.iter().any(|member| member.index == entry.index);
        invocation::at_each_start(shader, is_member, |e, entry, twins| {
            let index =
                invocation::load_built_in(e, entry, twins, (BuiltIn::LocalInvocationIndex, Scalar::U32, 1));
            let is_first = e.compare(Op::IEqual, index, 0);
            e.store(self.voter.is_leader, is_first);
            e.call(opening, &[]);
        })
    }
}

/// Those that a halted invocation may come to, and enough others to hear of aborts elsewhere.
fn barriers_to_meet_at(shader: &Shader, function: usize, survey: &HaltAnalysis) -> BTreeSet<Site> {
    let blocks = &shader.functions[function].blocks;
    let is_barrier = |&(block, at): &Site| super::is_workgroup_barrier(shader, &blocks[block].body[at]);
    survey.first_barriers().union(&survey.halted).copied().filter(is_barrier).collect()
}

impl Voter {
    fn clear(&self, e: &mut Emitter) {
        let Ballot::Own { word, .. } = self.ballot else { return };
        let is_leader = e.load(self.is_leader);
        e.if_then(is_leader, |e| {
            let none = e.declare().const_u32(NO_VOTE_BARRIER);
            let store = shared_atomic(e, Op::AtomicStore, word, Some(none));
            e.effect(store);
        });
        let barrier = plain_barrier(e.shader);
        e.push(barrier);
    }

    /// For an invocation that may not come to the others' next vote barrier. A borrowed word takes no votes.
    fn vote_ahead(&self, e: &mut Emitter) -> Id {
        let has_halted = e.load(self.flag.0);
        if let Ballot::Own { word, next_number } = self.ballot {
            e.if_then(has_halted, |e| {
                let number = e.load(next_number);
                let store = shared_atomic(e, Op::AtomicStore, word, Some(number));
                e.effect(store);
            });
        }
        has_halted
    }

    fn meet(&self, e: &mut Emitter, barrier: ControlBarrier) -> Id {
        let has_halted = e.load(self.flag.0);
        match &self.ballot {
            &Ballot::Own { word, next_number } => {
                self.meet_by_number(e, barrier, has_halted, word, next_number)
            }
            Ballot::Borrowed(word) => {
                // A halt follows an abort, so the log's flag tells the leader of it.
                pass_ordering(
                    e,
                    barrier,
                    MemorySemantics::WORKGROUP_MEMORY | MemorySemantics::UNIFORM_MEMORY,
                );
                let is_leader = e.load(self.is_leader);
                let is_told = word.broadcast(e, is_leader, |e| self.has_any_aborted(e));
                e.binary(Op::LogicalOr, is_told, has_halted)
            }
            Ballot::None => has_halted,
        }
    }

    fn meet_by_number(
        &self,
        e: &mut Emitter,
        barrier: ControlBarrier,
        has_halted: Id,
        word: Id,
        next_number: Id,
    ) -> Id {
        let number = e.load(next_number);
        let next = e.binary(Op::IAdd, number, NUMBER_STEP);
        e.store(next_number, next);

        let phase = e.binary(Op::BitwiseAnd, number, VOTE_BARRIERS_A_POLL * NUMBER_STEP - 1);
        let is_due = e.compare(Op::IEqual, phase, FIRST_NUMBER);
        let may_vote = e.binary(Op::LogicalOr, has_halted, is_due);
        // lavapipe runs a short branch whether or not it is taken, so the leader is chosen inside this one.
        e.if_then(may_vote, |e| {
            let is_leader = e.load(self.is_leader);
            let has_heard =
                e.if_else(is_leader, |e| self.has_any_aborted(e), |e| e.declare().const_bool(false));
            let wants_halt = e.binary(Op::LogicalOr, has_halted, has_heard);
            e.if_then(wants_halt, |e| {
                let store = shared_atomic(e, Op::AtomicStore, word, Some(number));
                e.effect(store);
            });
        });
        pass_ordering(e, barrier, MemorySemantics::WORKGROUP_MEMORY);
        let load = shared_atomic(e, Op::AtomicLoad, word, None);
        let last = e.typed(Scalar::U32, 1, load);
        e.compare(Op::IEqual, last, number)
    }

    fn has_any_aborted(&self, e: &mut Emitter) -> Id {
        match self.abort_reader {
            Some(reader) => e.call(reader, &[]),
            None => e.declare().const_bool(false),
        }
    }
}

pub fn shared_atomic(e: &mut Emitter, op: Op, pointer: Id, value: Option<Id>) -> view::Atomic {
    let scope = e.declare().const_u32(Scope::Workgroup as u32);
    let semantics = e.declare().const_u32(MemorySemantics::RELAXED.bits());
    view::Atomic { op, pointer, scope, semantics, unequal_semantics: None, value, comparator: None }
}

/// The semantics that order a workgroup's accesses to some kinds of memory.
fn ordering(shader: &Shader, memory: MemorySemantics) -> MemorySemantics {
    let mut semantics = MemorySemantics::ACQUIRE_RELEASE | memory;
    semantics.set(
        MemorySemantics::MAKE_AVAILABLE | MemorySemantics::MAKE_VISIBLE,
        shader.preamble.has_vulkan_memory_model(),
    );
    semantics
}

/// As GLSL's `barrier()`.
pub fn plain_barrier(shader: &mut Shader) -> Instruction {
    let semantics = ordering(shader, MemorySemantics::WORKGROUP_MEMORY).bits();
    let (scope, semantics) =
        (shader.declare().const_u32(Scope::Workgroup as u32), shader.declare().const_u32(semantics));
    Instruction::effect(ControlBarrier { execution: scope, memory: scope, semantics })
}

/// Emits a barrier, between memory barriers if it does not order that memory itself.
fn pass_ordering(e: &mut Emitter, barrier: ControlBarrier, memory: MemorySemantics) {
    let (wanted, constants) = (ordering(e.shader, memory).bits(), e.shader.constants());
    let has_semantics = constants.bits(barrier.semantics).is_some_and(|bits| bits as u32 & wanted == wanted);
    let has_scope = constants.bits(barrier.memory) == Some(Scope::Workgroup as u64);
    if has_semantics && has_scope {
        return e.effect(barrier);
    }
    let fence = view::MemoryBarrier {
        memory: e.declare().const_u32(Scope::Workgroup as u32),
        semantics: e.declare().const_u32(wanted),
    };
    e.effect(fence);
    e.effect(barrier);
    e.effect(fence);
}
