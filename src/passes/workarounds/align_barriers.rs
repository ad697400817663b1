//! Makes each barrier wait for the whole workgroup, on a driver that [only yields](Quirks::yields_at_barriers).
//!
//! Each subgroup notes its arrival in shared memory, and passes the barrier again until all have arrived or
//! ended. None ends before all are done. Where barriers work, each of these loops makes one iteration.
//!
//! A shader whose subgroups are shown to pass the same barriers is left as it is.

use rustc_hash::FxHashSet;

use crate::Result;
use crate::diagnostic::error;
use crate::format::Scalar;
use crate::ir::analysis::{CallGraph, Premises, Trust, Uniformity, usage};
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::{EntryPoint, Shader, Stage, variables};
use crate::passes::abort::halt_together::{is_workgroup_barrier, plain_barrier, shared_atomic};
use crate::passes::context::Evenness;
use crate::passes::skipping::is_call_to;
use crate::passes::{Context, Progress, entry_exit, shared_memory};
use crate::quirks::Quirks;
use crate::spirv::view::{self, Operation, View};
use crate::spirv::{self, Capability, Id, Instruction, Intrinsic, LoopControl, Op, Scope};

/// Looks at the author's code, since the branches that an abort adds would all seem to diverge.
pub fn survey(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    if context.settings.quirks.yields_at_barriers {
        context.barriers = evenness(shader, context.settings.quirks);
    }
    Ok(false)
}

fn evenness(shader: &Shader, quirks: Quirks) -> Evenness {
    let yields = |one: &Instruction| {
        one.op() == Op::ControlBarrier || (quirks.yields_at_fences && orders_memory(shader, one))
    };
    if workgroup_entries(shader).is_empty() || !shader.functions.instructions().any(yields) {
        return Evenness::Even;
    }
    // An invocation that aborts goes on only to the workgroup's own barriers.
    let is_skipped = |one: &Instruction| yields(one) && !is_workgroup_barrier(shader, one);
    if shader.contains(Intrinsic::PrintfAbort) && shader.functions.instructions().any(is_skipped) {
        return Evenness::Uneven;
    }
    // Past that, only these can stand in an arm that aborts.
    let with_barriers = CallGraph::new(shader).reaching(shader, |one| is_workgroup_barrier(shader, one));
    let is_barrier = |one: &Instruction| is_workgroup_barrier(shader, one) || is_call_to(one, &with_barriers);
    let are_all_uniform = |trust: Trust| {
        let uniformity = Uniformity::new(shader, Premises { is_barrier: &is_barrier, trust });
        let mut blocks = shader.functions.iter().flat_map(|function| &function.blocks);
        blocks.all(|block| uniformity.is_uniform(block.label) || !block.body.iter().any(yields))
    };
    if are_all_uniform(Trust::Nothing) {
        Evenness::Even
    } else if are_all_uniform(Trust::Branches) {
        Evenness::EvenIfValid
    } else {
        Evenness::Uneven
    }
}

fn orders_memory(shader: &Shader, one: &Instruction) -> bool {
    match one.view() {
        View::MemoryBarrier(_) => true,
        View::Atomic(atomic) => shader.constants().bits(atomic.semantics) != Some(0),
        // Under the Vulkan memory model, any of these may make a value available or visible.
        View::Load(view::Load { access, .. }) | View::Store(view::Store { access, .. }) => access.non_private,
        View::ImageRead(_) | View::ImageChange(_) => shader.preamble.has_vulkan_memory_model(),
        _ => false,
    }
}

fn workgroup_entries(shader: &Shader) -> Vec<EntryPoint> {
    let mut entries = shader.entries.all();
    entries.retain(|entry| entry.stage.is_some_and(Stage::has_workgroups));
    entries
}

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    let entries = workgroup_entries(shader);
    if context.barriers == Evenness::Even || !context.works_around_quirks() || entries.is_empty() {
        return Ok(false);
    }
    if let Some(obstacle) = shared_memory::obstacle(shader, context.settings, &entries) {
        if context.barriers == Evenness::EvenIfValid {
            return Ok(false);
        }
        let cause = "this driver gives wrong results where subgroups may pass unequal numbers of barriers";
        return Err(error!(Driver, "{cause}, and the shader {obstacle}, so they cannot be kept in step")
            .help("use a GPU, leave 16 bytes of plain shared memory free, or keep each barrier out of branches and loops that depend on an invocation"));
    }
    shader.preamble.require_version(spirv::version(1, 3));
    shader.preamble.require_capability(Capability::GroupNonUniform);
    let reached = entries.iter().flat_map(|entry| usage::functions(shader, entry));
    let reached: FxHashSet<Id> = reached.map(|function| function.id()).collect();

    let counters = Counters::declare(shader, &entries);
    let [enter, wait, leave] = [
        ("count_subgroups", Counters::enter as fn(Counters, &mut Emitter)),
        ("wait_for_subgroups", Counters::wait),
        ("wait_for_the_end", Counters::leave),
    ]
    .map(|(name, emit)| {
        shader.add_function(name, None, &[], |e, _| {
            emit(counters, e);
            None
        })
    });
    for function in shader.functions.indices_where(|function| reached.contains(&function.id())) {
        shader.rewrite_function(function, |e, _, instruction| {
            // The barrier stays, for the memory that it orders.
            if is_workgroup_barrier(e.shader, &instruction) {
                e.call(wait, &[]);
            }
            e.push(instruction);
            Ok(())
        })?;
    }
    entry_exit::surround(shader, &entries, Some(enter), leave)?;
    Ok(true)
}

/// Shared words.
#[derive(Clone, Copy)]
struct Counters {
    /// The subgroups that have not ended, and those of them that have yet to come to a barrier.
    running: Id,
    awaited: Id,
    /// It changes when the last arrives.
    generation: Id,
}

impl Counters {
    fn declare(shader: &mut Shader, entries: &[EntryPoint]) -> Self {
        let word = shader.declare().scalar_type(Scalar::U32);
        let [running, awaited, generation] = ["running_subgroups", "awaited_subgroups", "barrier_generation"]
            .map(|name| variables::add_shared(shader, name, word, entries));
        Self { running, awaited, generation }
    }

    fn enter(self, e: &mut Emitter) {
        once_in_a_subgroup(e, |e| {
            store(e, self.running, 0);
            store(e, self.awaited, 0);
            store(e, self.generation, 0);
        });
        pass_barrier(e);
        once_in_a_subgroup(e, |e| {
            update(e, Op::AtomicIAdd, self.running, 1);
            update(e, Op::AtomicIAdd, self.awaited, 1);
        });
        pass_barrier(e);
    }

    fn wait(self, e: &mut Emitter) {
        let before = load(e, self.generation);
        once_in_a_subgroup(e, |e| self.arrive(e));
        e.do_while(LoopControl::DONT_UNROLL, |e| {
            pass_barrier(e);
            let now = load(e, self.generation);
            e.compare(Op::IEqual, now, before)
        });
    }

    fn leave(self, e: &mut Emitter) {
        once_in_a_subgroup(e, |e| {
            update(e, Op::AtomicISub, self.running, 1);
            self.arrive(e);
        });
        e.do_while(LoopControl::DONT_UNROLL, |e| {
            pass_barrier(e);
            let running = load(e, self.running);
            e.compare(Op::INotEqual, running, 0)
        });
    }

    fn arrive(self, e: &mut Emitter) {
        let awaited = update(e, Op::AtomicISub, self.awaited, 1);
        let is_last = e.compare(Op::IEqual, awaited, 1);
        e.if_then(is_last, |e| {
            let running = load(e, self.running);
            store(e, self.awaited, running);
            update(e, Op::AtomicIAdd, self.generation, 1);
        });
    }
}

/// Subgroups are counted, and not invocations, so a barrier that only some lanes reach cannot hang.
fn once_in_a_subgroup(e: &mut Emitter, emit: impl FnOnce(&mut Emitter)) {
    let scope = e.declare().const_u32(Scope::Subgroup as u32);
    let is_elected = e.typed(Scalar::Bool, 1, Operation(Op::GroupNonUniformElect, &[scope]));
    e.if_then(is_elected, emit);
}

fn pass_barrier(e: &mut Emitter) {
    let barrier = plain_barrier(e.shader);
    e.push(barrier);
}

fn load(e: &mut Emitter, word: Id) -> Id {
    let load = shared_atomic(e, Op::AtomicLoad, word, None);
    e.typed(Scalar::U32, 1, load)
}

fn store(e: &mut Emitter, word: Id, value: impl IntoId) {
    let value = value.into_id(e);
    let store = shared_atomic(e, Op::AtomicStore, word, Some(value));
    e.effect(store);
}

/// Gives the old value.
fn update(e: &mut Emitter, op: Op, word: Id, amount: u32) -> Id {
    let amount = amount.into_id(e);
    let update = shared_atomic(e, op, word, Some(amount));
    e.typed(Scalar::U32, 1, update)
}

#[cfg(all(test, feature = "frontend"))]
mod tests {
    use super::*;
    use crate::ir::testing::glsl;
    use crate::passes::testing::after;

    fn is_uneven(quirks: Quirks, code: &str) -> bool {
        evenness_of(quirks, code) != Evenness::Even
    }

    fn evenness_of(quirks: Quirks, code: &str) -> Evenness {
        let shader = glsl(&format!(
            "#extension GL_KHR_shader_subgroup_basic : require
            #define ME gl_LocalInvocationIndex
            layout(binding = 0) buffer Given {{ uint given[]; }};
            layout(binding = 1) buffer Changed {{ uint changed; uint kept; }};
            layout(push_constant) uniform Pushed {{ uint n; }};
            shared uint flag;
            void wait_if(bool wanted) {{ if (wanted) barrier(); }}
            void set(out uint variable, uint value) {{ variable = value; }}
            void main() {{ changed = 1u; {code} }}"
        ));
        evenness(&after("lift_abort", shader), quirks)
    }

    #[test]
    fn barriers_under_uniform_control_are_even() {
        for code in [
            "for (uint k = 0u; k < n; k++) { barrier(); if (ME < k) flag = k; }",
            "for (uint k = ME; k < n; k++) flag++; barrier();",
            "if (gl_WorkGroupID.x >= given.length()) return; wait_if(given[n] > 0u);",
            "for (uint k = 0u; k < n; k++) { if (given[ME] == k) abortEXT(); barrier(); }",
            "barrier(); if (ME > n) return; memoryBarrier();",
            "for (uint k = 0u; k < kept; k++) barrier();",
        ] {
            assert!(!is_uneven(Quirks::default(), code), "{code}");
        }
    }

    #[test]
    fn any_other_may_be_uneven() {
        for code in [
            "for (uint k = ME; k < 40u; k += 8u) wait_if(false);",
            "if (ME >= n) return; barrier();",
            "for (uint k = gl_SubgroupID; k < 4u; k++) subgroupBarrier();",
            "for (uint k = 0u; k < n; k++) { barrier(); if (given[ME] == k) break; }",
            "uint iterations = 1u; if (ME == 0u) iterations = 2u; while (iterations-- > 0u) barrier();",
            "uint last; for (last = 0u; last < ME; last++) {} wait_if(last > 3u);",
            "uint own; set(own, ME); wait_if(own > 3u);",
            "wait_if(flag == 0u);",
            "wait_if(changed == 0u);",
            "if (ME == n) abortEXT(); subgroupBarrier();",
        ] {
            assert!(is_uneven(Quirks::default(), code), "{code}");
        }
    }

    #[test]
    fn a_branch_that_decides_a_barrier_is_even_in_a_valid_shader_but_not_one_further_out() {
        let of = |code: &str| evenness_of(Quirks::default(), code);
        assert_eq!(of("do { barrier(); } while (flag == 0u);"), Evenness::EvenIfValid);
        assert_eq!(of("for (uint k = ME; k < n; k++) if (flag == 0u) barrier();"), Evenness::Uneven);
        assert_eq!(of("while (flag == 0u) subgroupBarrier();"), Evenness::Uneven);
    }

    #[test]
    fn fences_count_on_a_driver_that_yields_at_them() {
        let fences = Quirks { yields_at_fences: true, ..Quirks::default() };
        assert!(is_uneven(fences, "for (uint k = ME; k < n; k++) memoryBarrier();"));
    }
}
