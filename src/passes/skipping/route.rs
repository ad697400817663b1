//! Works out where a halted invocation goes in a function, and what it does on the way.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{BarrierGraph, Site};
use crate::ir::analysis::Flow;
use crate::ir::{Block, Function};
use crate::spirv::{Id, Instruction, Op};

/// What an instruction is to a halted invocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It skips this.
    Plain,
    /// It skips this, and any other invocation may halt here.
    Halting,
    /// It runs this, and goes on halted.
    Needed,
    /// It runs this, and any invocation may be halted afterwards.
    NeededAndHalting,
    /// It runs this, and gets no further.
    VoteBarrier,
}

impl Role {
    pub fn may_halt(self) -> bool {
        matches!(self, Self::Halting | Self::NeededAndHalting)
    }
}

/// Where a halted invocation leaves a function, once it has no barrier ahead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    AtOnce,
    /// Where the function ends anyway, having skipped the rest.
    AtAnEnd,
    /// As that, and with the function's own result, which is a handle.
    WithTheResult,
}

/// What a halted invocation must still do in a function.
pub struct Errand {
    /// By block, and by instruction.
    pub roles: Vec<Vec<Role>>,
    /// Whether it may be halted when the function is called.
    pub starts_halted: bool,
    pub exit: Exit,
    /// The blocks whose branch it cannot work out and cannot meet before. It takes their shortest way out.
    pub strays: FxHashSet<usize>,
}

impl Errand {
    pub fn new(function: &Function, role_of: impl Fn(&Instruction) -> Role) -> Self {
        let roles = function.blocks.iter().map(|block| block.body.iter().map(&role_of).collect());
        Self {
            roles: roles.collect(),
            starts_halted: false,
            exit: Exit::AtOnce,
            strays: FxHashSet::default(),
        }
    }

    /// Where an invocation may newly be halted.
    pub fn starts(&self, function: &Function, barrier_graph: &BarrierGraph) -> Vec<Site> {
        let mut starts = Vec::from_iter(self.starts_halted.then(|| (0, function.blocks[0].opening())));
        for block in barrier_graph.blocks().filter(|&block| barrier_graph.is_reached(block)) {
            let halting = self.roles[block].iter().enumerate().filter(|(_, role)| role.may_halt());
            starts.extend(halting.map(|(at, _)| (block, at + 1)));
        }
        starts
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Return before the instruction.
    Return,
    /// Branch to this merge block of a loop before the instruction.
    Break(Id),
    Skip,
    /// At a terminator: go to this block.
    Steer(Id),
}

pub struct Route {
    pub errand: Errand,
    /// An instruction with no step runs as it is.
    pub steps: FxHashMap<Site, Step>,
    /// The headers of the loops that it goes around, so that they stay as fast as they were.
    pub bypassed: Vec<Id>,
}

impl Route {
    /// After an instruction that `lingers`, it stays until it is back among invocations that may be running.
    pub fn new(
        function: &Function,
        barrier_graph: &BarrierGraph,
        errand: Errand,
        lingers: impl Fn(&Instruction) -> bool,
    ) -> Self {
        let pending = errand.starts(function, barrier_graph);
        let route = Self { errand, steps: FxHashMap::default(), bypassed: Vec::new() };
        let first_halt = |block: &Block| block.body.iter().position(&lingers);
        let first_halts: Vec<Option<usize>> = function.blocks.iter().map(first_halt).collect();
        let mut running = barrier_graph.flow.clone();
        running.cut(|from, _| first_halts[from].is_some());
        let mut walk = RouteBuilder { function, barrier_graph, first_halts, running, route, pending };
        let mut seen: FxHashSet<Site> = FxHashSet::default();
        while let Some(site) = walk.pending.pop() {
            if seen.insert(site) {
                walk.visit(site);
            }
        }
        walk.route
    }

    pub fn only_returns(&self) -> bool {
        self.steps.values().all(|step| *step == Step::Return)
    }
}

struct RouteBuilder<'a> {
    function: &'a Function,
    barrier_graph: &'a BarrierGraph,
    /// The first instruction of each block that it lingers after, and the edges of those who do not.
    first_halts: Vec<Option<usize>>,
    running: Flow,
    route: Route,
    /// Instructions that a halted invocation may be about to run.
    pending: Vec<Site>,
}

impl RouteBuilder<'_> {
    fn visit(&mut self, site @ (block, at): Site) {
        let lingers = self.lingers(site);
        if self.can_return(site) && !lingers {
            self.route.steps.insert(site, Step::Return);
        } else if let Some(merge) = self.loop_to_break(block).filter(|_| !lingers) {
            self.route.steps.insert(site, Step::Break(self.function.blocks[merge].label));
            self.enter(merge, None);
        } else if at >= self.function.blocks[block].ending() {
            self.branch(block);
        } else {
            match self.route.errand.roles[block][at] {
                Role::Plain | Role::Halting => _ = self.route.steps.insert(site, Step::Skip),
                Role::Needed | Role::NeededAndHalting => {}
                Role::VoteBarrier => return,
            }
            self.pending.push((block, at + 1));
        }
    }

    fn lingers(&self, (block, at): Site) -> bool {
        let is_after_halt = self.first_halts[block].is_some_and(|halt| at > halt);
        let is_deserted = !self.running.is_entered(block);
        // It never iterates a loop that nobody else is in.
        let has_way_on =
            !self.barrier_graph.flow.successors[block].is_empty() && !self.is_in_deserted_loop(block);
        (is_after_halt || is_deserted) && has_way_on
    }

    fn is_in_deserted_loop(&self, block: usize) -> bool {
        self.barrier_graph
            .nesting
            .innermost_loop(block)
            .is_some_and(|header| !self.running.is_entered(header))
    }

    fn can_return(&self, site @ (block, _): Site) -> bool {
        let next = &self.function.blocks[block].body[site.1];
        let is_an_exit = match self.route.errand.exit {
            Exit::AtOnce => true,
            Exit::AtAnEnd => next.is_terminator() && self.barrier_graph.flow.successors[block].is_empty(),
            Exit::WithTheResult => next.op() == Op::Unreachable,
        };
        // It would never come to the end of a loop that has none.
        let is_trapped = |header: usize| !self.barrier_graph.is_reached(self.barrier_graph.merge_of(header));
        let must_leave =
            is_an_exit || self.barrier_graph.nesting.innermost_loop(block).is_some_and(is_trapped);
        must_leave
            && !self.barrier_graph.has_barrier_ahead(site)
            && self.barrier_graph.nesting.continued_loop(block).is_none()
    }

    /// The merge block of the innermost loop, if that holds no barrier and can be left from here.
    fn loop_to_break(&self, block: usize) -> Option<usize> {
        let nesting = &self.barrier_graph.nesting;
        let header =
            nesting.innermost_loop(block).filter(|&header| nesting.continued_loop(block) != Some(header))?;
        self.is_avoidable(header).then(|| self.barrier_graph.merge_of(header))
    }

    fn is_avoidable(&self, header: usize) -> bool {
        !self.barrier_graph.holds_a_barrier(header)
            && self.barrier_graph.is_reached(self.barrier_graph.merge_of(header))
    }

    /// At a deciding branch it goes where the others go. At any other, all ways lead to the same barrier.
    fn branch(&mut self, block: usize) {
        let successors = &self.barrier_graph.flow.successors[block];
        let way = match self.route.errand.strays.contains(&block) {
            true => self.barrier_graph.control.way_out(block),
            false => self.barrier_graph.way_on(block).filter(|_| !self.barrier_graph.must_follow(block)),
        };
        match way.filter(|_| successors.len() > 1) {
            Some(next) => {
                let terminator = (block, self.function.blocks[block].body.len() - 1);
                self.route.steps.insert(terminator, Step::Steer(self.function.blocks[next].label));
                self.enter(next, Some(block));
            }
            None => successors.iter().for_each(|&next| self.enter(next, Some(block))),
        }
    }

    fn enter(&mut self, mut block: usize, from: Option<usize>) {
        let nesting = &self.barrier_graph.nesting;
        let is_back_edge = from.is_some_and(|from| nesting.holds(block, from));
        let start_of = |block: usize| (block, self.function.blocks[block].opening());
        while !is_back_edge
            && nesting.is_loop(block)
            && self.is_avoidable(block)
            && !self.can_return(start_of(block))
        {
            let label = self.function.blocks[block].label;
            if !self.route.bypassed.contains(&label) {
                self.route.bypassed.push(label);
            }
            block = self.barrier_graph.merge_of(block);
        }
        self.pending.push(start_of(block));
    }
}
