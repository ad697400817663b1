//! Halts invocations that would otherwise wait for an aborted one, or run on without its work.
//!
//! In a shader that can abort, the flag is tested after each barrier and in each loop that may wait.

use rustc_hash::FxHashSet;

use super::{Context, Progress};
use crate::Result;
use crate::format::Scalar;
use crate::ir::analysis::{CallGraph, Flow, Provenance};
use crate::ir::emit::Emitter;
use crate::ir::parts::{Target, TypeInfo};
use crate::ir::{Function, Shader, variables};
use crate::spirv::view::{self, View};
use crate::spirv::{Decoration, Id, ImageOperands, Instruction, Intrinsic, Op, StorageClass};

/// A loop that reads shared memory may only be counting, not waiting. It gets this many rounds
/// after an abort to finish as usual, far fewer than lavapipe 22.3 would silently end it at.
const GRACE_ROUNDS: u32 = 1024;

pub fn run(shader: &mut Shader, _: &mut Context) -> Result<Progress> {
    if !shader.contains(Intrinsic::PrintfAbort) {
        return Ok(false);
    }
    let had_loops = poll_in_waiting_loops(shader)?;
    let had_barriers = poll_after_barriers(shader)?;
    Ok(had_loops || had_barriers)
}

fn poll_in_waiting_loops(shader: &mut Shader) -> Result<Progress> {
    let waiting = waiting_loops(shader);
    if waiting.is_empty() {
        return Ok(false);
    }
    let zero = shader.declare().const_u32(0);
    let rounds = variables::add_private(shader, "rounds_since_abort", zero);
    let poll = add_poll(shader, "halt_if_waiting_in_vain", |e| {
        let before = e.load(rounds);
        let after = e.binary(Op::IAdd, before, 1);
        e.store(rounds, after);
        let is_spent = e.compare(Op::UGreaterThan, after, GRACE_ROUNDS);
        e.if_then(is_spent, Emitter::halt);
    });
    for WaitingLoops { function, headers } in waiting {
        shader.prepend_to_blocks(function, &headers, |e| {
            e.call(poll, &[]);
        })?;
    }
    Ok(true)
}

fn poll_after_barriers(shader: &mut Shader) -> Result<Progress> {
    if !shader.contains(Op::ControlBarrier) {
        return Ok(false);
    }
    let poll = add_poll(shader, "halt_if_aborted", |e| e.halt());
    shader.rewrite_where(
        |one| one.op() == Op::ControlBarrier,
        |e, barrier| {
            e.push(barrier);
            e.call(poll, &[]);
            Ok(())
        },
    )
}

/// Adds a function that runs `when_aborted` if any invocation has aborted.
fn add_poll(shader: &mut Shader, name: &str, when_aborted: impl FnOnce(&mut Emitter)) -> Id {
    shader.add_function(name, None, &[], |e, _| {
        let aborted = e.typed(Scalar::Bool, 1, Intrinsic::LoadPrintfAborted);
        e.if_then(aborted, when_aborted);
        None
    })
}

/// The loops of one function that may wait. Both the function and the blocks go by their index.
struct WaitingLoops {
    function: usize,
    headers: FxHashSet<usize>,
}

/// A loop may wait if it, or a function that it calls, reads what another invocation may write.
fn waiting_loops(shader: &Shader) -> Vec<WaitingLoops> {
    let reads = reads_of_other_invocations(shader);
    let is_read = |one: &Instruction| reads.contains(&one.result);
    let readers = CallGraph::new(shader).reaching(shader, is_read);
    let calls_reader =
        |one: &Instruction| view::Call::of(one).is_some_and(|call| readers.contains(&call.function));

    let mut waiting = Vec::new();
    for function in shader.functions.indices_where(|function| readers.contains(&function.id())) {
        let headers =
            loops_holding(shader, &shader.functions[function], |one| is_read(one) || calls_reader(one));
        if !headers.is_empty() {
            waiting.push(WaitingLoops { function, headers });
        }
    }
    waiting
}

/// The headers of the loops that hold, at any depth, an instruction which passes the test.
fn loops_holding(
    shader: &Shader,
    function: &Function,
    test: impl Fn(&Instruction) -> bool,
) -> FxHashSet<usize> {
    let flow = Flow::new(shader, function);
    let holds: Vec<bool> = function.blocks.iter().map(|block| block.body.iter().any(&test)).collect();
    let mut headers = FxHashSet::default();
    for one in flow.loops() {
        let blocks = flow.region(one.header, &[one.merge]);
        if blocks.iter().any(|&block| holds[block]) {
            headers.insert(one.header);
        }
    }
    headers
}

/// The results of atomics and of volatile, coherent and shared reads. One that is never used, as
/// that of a plain `atomicAdd(total, 1)`, cannot be waited on and is left out.
fn reads_of_other_invocations(shader: &Shader) -> FxHashSet<Id> {
    let shared = shared_places(shader);
    let shared_texel = ImageOperands::VOLATILE_TEXEL | ImageOperands::NON_PRIVATE_TEXEL;
    let reads_others = |one: &&Instruction| match one.view() {
        View::Load(view::Load { pointer, access }) => {
            let is_shared = shared.contains(&pointer) || access.volatile || access.non_private;
            is_shared && shader.types().is_data(one.ty)
        }
        View::ImageRead(read) => {
            shared.contains(&read.image) || read.operands.is_some_and(|mask| mask.intersects(shared_texel))
        }
        View::Atomic(atomic) => atomic.reads(),
        _ => false,
    };
    let used: FxHashSet<Id> = shader.functions.instructions().flat_map(Instruction::ids).collect();
    let reads = shader.functions.instructions().filter(|one| !one.is_generated()).filter(reads_others);
    reads.map(|read| read.result).filter(|result| used.contains(result)).collect()
}

/// The pointers and images through which another invocation's writes may become visible.
fn shared_places(shader: &Shader) -> FxHashSet<Id> {
    let types = shader.types();
    let is_marked = |target: Target| {
        shader.annotations.has(target, Decoration::Coherent)
            || shader.annotations.has(target, Decoration::Volatile)
    };
    let has_marked_member = |&ty: &Id| match types.info(ty) {
        TypeInfo::Struct(members) => (0..members.len()).any(|member| is_marked((ty, member).into())),
        _ => false,
    };
    let marked_blocks: FxHashSet<Id> = types.all().filter(has_marked_member).collect();
    let is_shared = |&value: &Id| {
        is_marked(value.into())
            || types.class_of(value) == Some(StorageClass::Workgroup)
            || marked_blocks.contains(&types.without_arrays(types.pointee_of(value)))
    };
    let values = shader.instructions().filter(|one| one.ty.is_some()).map(|one| one.result);
    Provenance::new(shader).derived_from(values.filter(is_shared))
}

#[cfg(all(test, feature = "frontend"))]
mod tests {
    use crate::ir::testing::{calls, glsl};
    use crate::passes::testing::after;

    /// How many of the shader's loops poll, given its declarations and a loop's condition.
    fn polled_loops(declarations: &str, condition: &str) -> usize {
        let source = format!("{declarations}\nvoid main() {{ while ({condition}) {{}} abortEXT(); }}");
        let shader = after("poll_abort", glsl(&source));
        calls(&shader, "main").iter().filter(|callee| **callee == "halt_if_waiting_in_vain").count()
    }

    #[test]
    fn a_loop_polls_if_it_reads_what_others_write() {
        for (declarations, condition) in [
            ("shared uint flag;", "flag == 0u"),
            ("layout(binding = 0) coherent buffer B { uint flags[]; };", "flags[3] == 0u"),
            ("layout(binding = 0) buffer B { volatile uint flag; };", "flag == 0u"),
            ("layout(binding = 0) buffer B { uint flag; };", "atomicAdd(flag, 0u) == 0u"),
            ("layout(binding = 0, r32ui) coherent uniform uimage1D flags;", "imageLoad(flags, 0).x == 0u"),
            ("shared uint flag;\nbool is_set() { return flag != 0u; }", "!is_set()"),
        ] {
            assert_eq!(polled_loops(declarations, condition), 1, "{declarations}");
        }
    }

    #[test]
    fn a_loop_that_cannot_be_waiting_does_not() {
        assert_eq!(polled_loops("layout(binding = 0) buffer B { uint count; };", "count++ < 9u"), 0);
        let unused_result = "layout(binding = 0) buffer B { uint sum; };\nuint k;";
        assert_eq!(polled_loops(unused_result, "atomicAdd(sum, 1u), k++ < 9u"), 0);
    }

    #[test]
    fn each_barrier_polls_but_only_in_a_shader_that_can_abort() {
        let shader = after("poll_abort", glsl("void main() { barrier(); barrier(); abortEXT(); }"));
        assert_eq!(calls(&shader, "main"), ["halt_if_aborted"; 2]);
        let calm = glsl("void main() { barrier(); }");
        assert_eq!(after("poll_abort", calm.clone()), calm);
    }
}
