//! Takes a halted invocation out of a function with no further effect.
//!
//! `halt` sets a private flag, and where it can, the invocation then returns. It cannot from a continue
//! construct, or while its workgroup waits for it at a barrier. There it skips what it passes, and is
//! steered along the shortest way.

mod dead_ends;
mod rewrite;
mod route;
mod terrain;

use rustc_hash::FxHashSet;

pub use dead_ends::{IsBarrier, lead_on};
pub use route::{Errand, Role};
pub use terrain::{Site, Terrain};

use crate::Result;
use crate::ir::analysis::CallGraph;
use crate::ir::{Function, Shader, variables};
use crate::spirv::{Id, Instruction, Intrinsic, view};
use route::Route;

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

pub fn halting_functions(shader: &Shader) -> FxHashSet<Id> {
    CallGraph::new(shader).reaching(shader, is_halt)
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
        Self { flag: Flag(variables::add_private(shader, flag_name, no)), halting, always_halting, rejoins }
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
        let plan =
            |shader: &Shader| {
                let function = &shader.functions[function];
                let errand = Errand::new(function, |one| {
                    if halts_by(one, &self.halting) { Role::Halting } else { Role::Plain }
                });
                self.route(function, &Terrain::new(shader, function, |_| false), errand)
            };
        if !self.rejoins {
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
        terrain: &Terrain,
        errand: Errand,
    ) -> Result<()> {
        let route = self.route(&shader.functions[function], terrain, errand);
        self.follow_and_mend(shader, function, &route)
    }

    fn route(&self, function: &Function, terrain: &Terrain, errand: Errand) -> Route {
        let surely_halts = |one: &Instruction| self.rejoins && halts_by(one, &self.always_halting);
        Route::new(function, terrain, errand, surely_halts)
    }

    fn follow_and_mend(&self, shader: &mut Shader, function: usize, route: &Route) -> Result<()> {
        rewrite::follow(shader, function, self.flag, route)?;
        rewrite::add_bypasses(shader, function, self.flag, &route.bypassed);
        shader.order_blocks(function);
        shader.restore_dominance(function);
        Ok(())
    }
}
