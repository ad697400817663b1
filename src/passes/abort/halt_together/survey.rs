//! Finds where in a function an invocation may be halted, and so where its workgroup must meet.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::shadows;
use super::steady::Steady;
use crate::ir::analysis::Uniformity;
use crate::ir::{Function, Shader};
use crate::passes::skipping::{BarrierGraph, Errand, Role, Site, halts_by, is_call_to};
use crate::spirv::{Id, Instruction, Op, view};

/// What is known of the functions that may be called.
#[derive(Default)]
pub struct Calls {
    pub with_barriers: FxHashSet<Id>,
    pub halting: FxHashSet<Id>,
    /// The helpers that hold a vote barrier, and the one that resumes an escape.
    pub vote_barriers: FxHashSet<Id>,
    pub resume: Option<Id>,
    /// The helpers that only leave a vote.
    pub votes: FxHashSet<Id>,
    pub returning_handles: FxHashSet<Id>,
    pub uniformity: Uniformity,
    /// Whether the team at hand can meet at a barrier. If not, a halted invocation passes it.
    pub meets_at_barriers: bool,
    /// The values that are likely to differ in a workgroup.
    pub divergent: FxHashSet<Id>,
    /// The functions with barriers that a halted invocation may call.
    pub entered_halted: FxHashSet<Id>,
    /// Those that one may return from.
    pub left_halted: FxHashSet<Id>,
    /// Those that one may pass right through.
    pub crossed_halted: FxHashSet<Id>,
}

impl Calls {
    /// A call that leads to a barrier counts as one.
    pub fn is_barrier(&self, shader: &Shader, one: &Instruction) -> bool {
        super::is_workgroup_barrier(shader, one)
            || is_call_to(one, &self.with_barriers)
            || is_call_to(one, &self.vote_barriers)
    }

    pub fn barrier_graph(&self, shader: &Shader, function: &Function) -> BarrierGraph {
        let mut barrier_graph = BarrierGraph::new(shader, function, |one| self.is_barrier(shader, one));
        barrier_graph.rule_out(&shadows::untaken_escapes(function, &barrier_graph, &self.divergent));
        barrier_graph
    }

    pub fn may_halt(&self, one: &Instruction) -> bool {
        halts_by(one, &self.halting)
    }

    /// A team that cannot meet at a barrier gains none, so its halted invocations may leave anywhere.
    fn may_meet_in(&self, function: &Function, block: usize) -> bool {
        !self.meets_at_barriers || self.uniformity.is_uniform(function.blocks[block].label)
    }

    fn role(&self, shader: &Shader, one: &Instruction) -> Role {
        let resumes = view::Call::of(one).is_some_and(|call| Some(call.function) == self.resume);
        let is_passed = !self.meets_at_barriers && super::is_workgroup_barrier(shader, one);
        if resumes || is_passed || is_call_to(one, &self.votes) {
            Role::Needed
        } else if is_call_to(one, &self.left_halted) || is_call_to(one, &self.returning_handles) {
            Role::NeededAndHalting
        } else if self.is_barrier(shader, one) {
            Role::VoteBarrier
        } else if self.may_halt(one) {
            Role::Halting
        } else {
            Role::Plain
        }
    }

    /// Takes in what a survey shows, and says whether any of it is new.
    pub fn learn(&mut self, function: &Function, survey: &HaltAnalysis) -> bool {
        let at = |&(block, at): &Site| &function.blocks[block].body[at];
        let ends_function =
            |site: &Site| matches!(at(site).op(), Op::Return | Op::ReturnValue | Op::Unreachable);
        // With no barrier ahead it returns at once, even from a loop that never ends.
        let returns = |site: &Site| ends_function(site) || !survey.barrier_graph.has_barrier_ahead(*site);
        let mut is_new = survey.halted.iter().any(returns) && self.left_halted.insert(function.id());
        is_new |= survey.from_start.iter().any(returns) && self.crossed_halted.insert(function.id());
        for call in survey
            .halted
            .iter()
            .filter(|site| !survey.added.contains(site))
            .map(at)
            .filter_map(view::Call::of)
        {
            is_new |=
                self.with_barriers.contains(&call.function) && self.entered_halted.insert(call.function);
        }
        is_new
    }
}

pub struct HaltAnalysis {
    pub barrier_graph: BarrierGraph,
    pub errand: Errand,
    /// The instructions that need a new vote barrier before them.
    pub added: BTreeSet<Site>,
    /// Those before which a halted invocation must vote, since it strays; and those where it leaves alone,
    /// from a loop that no branch would take it out of.
    pub votes: BTreeSet<Site>,
    pub lone_exits: BTreeSet<Site>,
    /// The instructions that a halted invocation may come to.
    pub halted: FxHashSet<Site>,
    /// Those that one comes to which was halted from the start.
    from_start: FxHashSet<Site>,
}

impl HaltAnalysis {
    pub fn new(shader: &Shader, function: &Function, calls: &Calls) -> Self {
        let barrier_graph = calls.barrier_graph(shader, function);
        let mut errand = Errand::new(function, |one| calls.role(shader, one));
        errand.starts_halted =
            [&calls.entered_halted, &calls.returning_handles].iter().any(|set| set.contains(&function.id()));
        let starts = errand.starts(function, &barrier_graph);

        let (mut stops, endless) = stops_for_loops(function, &barrier_graph, &errand, calls);
        let from_start = spread(&barrier_graph, &errand, vec![(0, 0)], &stops);
        let at_most = spread(&barrier_graph, &errand, starts.clone(), &stops);
        let steady = Steady::new(shader, function, &barrier_graph, &at_most);
        for block in barrier_graph.blocks().filter(|&block| barrier_graph.must_follow(block)) {
            let ending = (block, function.blocks[block].ending());
            if !at_most.contains(&ending) || stops.contains(&ending) {
                continue;
            }
            match steady.work_for_branch(block) {
                Some(sites) => {
                    sites.into_iter().for_each(|(block, at)| errand.roles[block][at] = Role::Needed)
                }
                None if calls.may_meet_in(function, block) => _ = stops.insert(ending),
                None => _ = errand.strays.insert(block),
            }
        }
        let halted = spread(&barrier_graph, &errand, starts, &stops);
        let added = stops.into_iter().filter(|site| halted.contains(site)).collect();
        let at_strays = errand.strays.iter().map(|&block| (block, function.blocks[block].ending()));
        let votes = at_strays.filter(|site| halted.contains(site)).collect();
        let has_no_stray =
            |&header: &usize| !errand.strays.iter().any(|&block| barrier_graph.nesting.holds(header, block));
        let in_endless = endless.into_iter().filter(has_no_stray).map(|header| (header, 0));
        let lone_exits = in_endless.filter(|site| halted.contains(site)).collect();
        Self { barrier_graph, errand, added, votes, lone_exits, halted, from_start }
    }

    /// The first barriers of the function, and of each iteration of its loops.
    pub fn first_barriers(&self) -> FxHashSet<Site> {
        let headers = self
            .barrier_graph
            .flow
            .loops()
            .map(|one| one.header)
            .filter(|&one| self.barrier_graph.holds_a_barrier(one));
        let starts = headers.chain([0]).map(|block| (block, 0)).collect();
        spread(&self.barrier_graph, &self.errand, starts, &FxHashSet::default())
    }
}

/// A workgroup meets before a loop that holds a barrier, so that the loop need not allow for halts that
/// came before it. It meets in each iteration too if a halted invocation could iterate for ever.
/// Also gives the headers of such loops where it cannot meet.
fn stops_for_loops(
    function: &Function,
    barrier_graph: &BarrierGraph,
    errand: &Errand,
    calls: &Calls,
) -> (FxHashSet<Site>, Vec<usize>) {
    let loops = || barrier_graph.flow.loops().filter(|one| barrier_graph.holds_a_barrier(one.header));
    let mut preheaders: FxHashSet<usize> = FxHashSet::default();
    for one in loops() {
        let from_outside = |&&from: &&usize| !barrier_graph.nesting.holds(one.header, from);
        preheaders.extend(barrier_graph.flow.predecessors[one.header].iter().filter(from_outside));
    }
    preheaders.retain(|&block| calls.may_meet_in(function, block));
    let surely_meets = |block: usize| {
        let mut code = function.blocks[block].body.iter().zip(&errand.roles[block]);
        preheaders.contains(&block)
            || code.any(|(one, role)| match role {
                Role::NeededAndHalting => !is_call_to(one, &calls.crossed_halted),
                role => *role == Role::VoteBarrier,
            })
    };
    let endless =
        loops().filter(|&one| barrier_graph.flow.can_iterate(one, surely_meets)).map(|one| one.header);
    let (vote_barrier, unmet): (Vec<usize>, Vec<usize>) =
        endless.partition(|&header| calls.may_meet_in(function, header));
    let before_loops = preheaders.iter().map(|&block| (block, function.blocks[block].ending()));
    (before_loops.chain(vote_barrier.into_iter().map(|header| (header, 0))).collect(), unmet)
}

/// The instructions that `starts` lead to on any way, up to and with the first vote barrier or stop.
fn spread(
    barrier_graph: &BarrierGraph,
    errand: &Errand,
    mut pending: Vec<Site>,
    stops: &FxHashSet<Site>,
) -> FxHashSet<Site> {
    let mut reached: FxHashSet<Site> = FxHashSet::default();
    while let Some(site @ (block, at)) = pending.pop() {
        let roles = &errand.roles[block];
        if !reached.insert(site) || stops.contains(&site) || roles[at] == Role::VoteBarrier {
            continue;
        }
        if at + 1 < roles.len() {
            pending.push((block, at + 1));
        } else {
            pending.extend(barrier_graph.flow.successors[block].iter().map(|&next| (next, 0)));
        }
    }
    reached
}
