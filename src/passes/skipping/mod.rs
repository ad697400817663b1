//! Takes a halted invocation out of a function with no further effect.
//!
//! `halt` sets a private flag, and where it can, the invocation then returns. It cannot from a continue
//! construct, or while its workgroup waits for it at a barrier. There it skips what it passes, and is
//! steered along the shortest way.

mod barrier_graph;
mod dead_ends;
mod rewrite;
mod route;

use rustc_hash::FxHashSet;

pub use barrier_graph::{BarrierGraph, Site};
pub use dead_ends::{IsBarrier, lead_on};
pub use route::{Errand, Role};

use crate::Result;
use crate::ir::analysis::{CallGraph, inlined_copies, inlined_sum};
use crate::ir::restore::is_reference;
use crate::ir::{Function, Shader, variables};
use crate::spirv::{Id, Instruction, Intrinsic, view};
use route::{Exit, Route};

/// Mesa nests what follows each early return in a branch. Many would take a driver past its
/// [limit](crate::quirks::Quirks::nesting_limit), or out of memory, so past this number code is skipped instead.
const MOST_EARLY_RETURNS: u64 = 16;

pub fn is_halt(one: &Instruction) -> bool {
    one.intrinsic() == Some(Intrinsic::Halt)
}

pub fn is_call_to(one: &Instruction, functions: &FxHashSet<Id>) -> bool {
    view::Call::of(one).is_some_and(|call| functions.contains(&call.function))
}

/// Whether it is a halt, or a call to one of these halting functions.
pub fn halts_by(one: &Instruction, functions: &FxHashSet<Id>) -> bool {
    is_halt(one) || is_call_to(one, functions)
}

/// Empty if nothing halts. Otherwise those that return a handle count too, since they may be called halted.
pub fn halting_functions(shader: &Shader) -> FxHashSet<Id> {
    if !shader.contains(Intrinsic::Halt) {
        return FxHashSet::default();
    }
    let handles = returning_handles(shader);
    CallGraph::new(shader).reaching(shader, |one| is_halt(one) || handles.contains(&one.result))
}

/// The functions that return an image, a sampler or a logical pointer. No phi and no placeholder can stand
/// for such a value, so a halted invocation makes each of these calls, and skips all but the handle's making.
pub fn returning_handles(shader: &Shader) -> FxHashSet<Id> {
    let gives_one = |function: &&Function| is_reference(shader, function.return_type());
    shader.functions.iter().filter(gives_one).map(Function::id).collect()
}

/// The private variable that says whether this invocation has halted.
#[derive(Clone, Copy)]
pub struct Flag(pub Id);

/// The lowering of all the halts that a module has at one time.
pub struct Halts {
    pub flag: Flag,
    /// The functions that may halt, and those that always do.
    pub halting: FxHashSet<Id>,
    always_halting: FxHashSet<Id>,
    returning_handles: FxHashSet<Id>,
    may_return_early: bool,
    /// Whether a halted invocation rejoins the others before it leaves. A device may put off a branch
    /// that never rejoins, and the abort in it, until a loop that waits for that abort has ended.
    rejoins: bool,
}

impl Halts {
    pub fn new(
        shader: &mut Shader,
        flag_name: &str,
        halting: FxHashSet<Id>,
        is_barrier: IsBarrier,
        rejoins: bool,
    ) -> Self {
        let no = shader.declare().const_bool(false);
        let always_halting = dead_ends::always_halting(shader, &halting, is_barrier);
        let flag = Flag(variables::add_private(shader, flag_name, no));
        let roots = Vec::from_iter(shader.entries.all().into_iter().map(|entry| entry.function));
        let returns =
            inlined_sum(shader, &inlined_copies(shader, &roots), |one| halts_by(one, &halting).into());
        let (returning_handles, may_return_early) =
            (returning_handles(shader), returns <= MOST_EARLY_RETURNS);
        Self { flag, halting, always_halting, returning_handles, may_return_early, rejoins }
    }

    fn exit_of(&self, function: &Function) -> Exit {
        match self.returning_handles.contains(&function.id()) {
            true => Exit::WithTheResult,
            false if self.may_return_early => Exit::AtOnce,
            false => Exit::AtAnEnd,
        }
    }

    /// Leaves a function with no phis, and with a way on from every halt.
    pub fn prepare(&self, shader: &mut Shader, function: usize, is_barrier: IsBarrier) -> Result<()> {
        shader.separate_continue_targets(function);
        shader.demote_phis(function);
        dead_ends::open_endless_loops(shader, function, self.flag, is_barrier)?;
        dead_ends::rejoin_doomed_arms(shader, function, is_barrier, &self.always_halting);
        lead_on(shader, function);
        shader.order_blocks(function);
        Ok(())
    }

    /// Lowers the halts of a function that a halted invocation has only to leave.
    pub fn lower_plain(&self, shader: &mut Shader, function: usize) -> Result<()> {
        let role = |one: &Instruction| match one {
            _ if is_call_to(one, &self.returning_handles) => Role::NeededAndHalting,
            _ if halts_by(one, &self.halting) => Role::Halting,
            _ => Role::Plain,
        };
        let plan = |shader: &Shader| {
            let function = &shader.functions[function];
            self.route(function, &BarrierGraph::new(shader, function, |_| false), Errand::new(function, role))
        };
        if !self.rejoins && self.exit_of(&shader.functions[function]) == Exit::AtOnce {
            shader.separate_continue_targets(function);
            let route = plan(shader);
            if route.only_returns() {
                return rewrite::follow(shader, function, self.flag, &route);
            }
        }
        self.prepare(shader, function, &|_, _| false)?;
        let route = plan(shader);
        self.follow_and_mend(shader, function, &route)
    }

    /// Lowers the halts of a function that has been prepared.
    pub fn lower(
        &self,
        shader: &mut Shader,
        function: usize,
        barrier_graph: &BarrierGraph,
        errand: Errand,
    ) -> Result<()> {
        let route = self.route(&shader.functions[function], barrier_graph, errand);
        self.follow_and_mend(shader, function, &route)
    }

    fn route(&self, function: &Function, barrier_graph: &BarrierGraph, mut errand: Errand) -> Route {
        errand.exit = self.exit_of(function);
        errand.starts_halted |= errand.exit == Exit::WithTheResult;
        let surely_halts = |one: &Instruction| self.rejoins && halts_by(one, &self.always_halting);
        Route::new(function, barrier_graph, errand, surely_halts)
    }

    fn follow_and_mend(&self, shader: &mut Shader, function: usize, route: &Route) -> Result<()> {
        rewrite::follow(shader, function, self.flag, route)?;
        rewrite::add_bypasses(shader, function, self.flag, &route.bypassed);
        shader.order_blocks(function);
        shader.restore_dominance(function);
        Ok(())
    }
}
