//! Warnings about a shader that hold on some drivers only.

use crate::Diagnostic;
use crate::gpu::Adapter;
use crate::ir::analysis::{Flow, usage};
use crate::ir::{EntryPoint, Function, Shader};
use crate::spirv::{Id, Op};

/// lavapipe ends a subgroup's loops, silently, after this many rounds in all.
const LAVAPIPE_LOOP_BUDGET: u64 = 65_535;
/// The lanes that share the budget on most processors.
const LAVAPIPE_LANES: u64 = 8;

#[derive(Clone, Copy, Debug)]
pub struct Hazards {
    has_loops: bool,
    has_long_loop: bool,
}

impl Hazards {
    /// Takes the shader as its author wrote it: lowering adds no loop.
    pub fn of(shader: &Shader, entry: &EntryPoint) -> Self {
        let functions = usage::functions(shader, entry);
        let contains = |op: Op| functions.iter().flat_map(|one| one.instructions()).any(|one| one.op() == op);
        Self {
            has_loops: contains(Op::LoopMerge),
            has_long_loop: functions.iter().any(|function| has_long_loop(shader, function)),
        }
    }

    /// `messages_each` is about how many messages an invocation printed.
    pub fn after_run(self, adapter: &Adapter, messages_each: u64) -> Option<Diagnostic> {
        let may_have_hit =
            self.has_long_loop || (self.has_loops && messages_each >= LAVAPIPE_LOOP_BUDGET / LAVAPIPE_LANES);
        (may_have_hit && adapter.limits_loops()).then(|| {
            Diagnostic::new("this lavapipe silently ends a shader's loops after 65,535 rounds in all, and this shader may have that many")
                .help("use a GPU or a current lavapipe")
        })
    }
}

/// Whether a loop's exit compares with a constant that is past the budget.
fn has_long_loop(shader: &Shader, function: &Function) -> bool {
    let is_large = |id: Id| {
        shader.constants().bits(id).is_some_and(|bits| (LAVAPIPE_LOOP_BUDGET..1 << 31).contains(&bits))
    };
    let graph = Flow::new(shader, function);
    let mut exits = graph
        .loops()
        .flat_map(|one| &graph.predecessors[one.merge])
        .flat_map(|&block| &function.blocks[block].body);
    exits.any(|one| one.orders_integers() && one.ids().any(is_large))
}
