//! Halts invocations that would otherwise wait for an aborted one, or run on without its work.
//!
//! In a shader that can abort, the flag is tested after each barrier and in each loop that may wait.

use rustc_hash::FxHashSet;

use super::Progress;
use crate::Result;
use crate::format::Scalar;
use crate::ir::analysis::Flow;
use crate::ir::emit::Emitter;
use crate::ir::parts::TypeInfo;
use crate::ir::parts::{Annotations, Target};
use crate::ir::{Function, Section, Shader};
use crate::spirv::{Decoration, Id, Instruction, Intrinsic, MemoryAccess, Op, StorageClass};

/// A loop that reads shared memory may only be counting, not waiting. It gets this many rounds
/// after an abort to finish as usual, far fewer than lavapipe 22.3 would silently end it at.
const GRACE_ROUNDS: u32 = 1024;

pub fn is_barrier(one: &Instruction) -> bool {
    one.op() == Op::ControlBarrier
}

pub fn poll_abort(shader: &mut Shader) -> Result<Progress> {
    if !shader.contains(Intrinsic::PrintfAbort) {
        return Ok(false);
    }
    let waiting = waiting_loops(shader);
    if !waiting.is_empty() {
        let zero = shader.declare().const_u32(0);
        let rounds = crate::ir::variables::add_private(shader, "rounds_since_abort", zero);
        let poll = add_poll(shader, "halt_if_waiting_in_vain", |e| {
            let before = e.load(rounds);
            let after = e.binary(Op::IAdd, before, 1);
            e.store(rounds, after);
            let is_spent = e.compare(Op::UGreaterThan, after, GRACE_ROUNDS);
            e.if_then(is_spent, Emitter::halt);
        });
        for (function, headers) in &waiting {
            shader.prepend_to_blocks(*function, headers, |e| {
                e.call(poll, &[]);
            })?;
        }
    }
    let has_barrier = shader.contains(Op::ControlBarrier);
    if has_barrier {
        let poll = add_poll(shader, "halt_if_aborted", |e| e.halt());
        shader.rewrite_where(is_barrier, |e, barrier| {
            e.push(barrier);
            e.call(poll, &[]);
            Ok(())
        })?;
    }
    Ok(has_barrier || !waiting.is_empty())
}

fn add_poll(shader: &mut Shader, name: &str, when_aborted: impl FnOnce(&mut Emitter)) -> Id {
    shader.add_function(name, None, &[], |e, _| {
        let aborted = e.raw_typed(Intrinsic::LoadPrintfAborted, Scalar::Bool, 1, &[]);
        e.if_then(aborted, when_aborted);
        None
    })
}

/// Each function that has loops which may wait, by its index, with their headers.
fn waiting_loops(shader: &Shader) -> Vec<(usize, FxHashSet<usize>)> {
    let reads = reads_of_other_invocations(shader);
    let readers = shader.functions_reaching(|one| reads.contains(&one.result));
    let may_wait = |one: &Instruction| {
        reads.contains(&one.result) || (one.op() == Op::FunctionCall && readers.contains(&one.id(0)))
    };
    let headers = |function: &Function| -> FxHashSet<usize> {
        let graph = Flow::new(shader, function);
        let waits: Vec<bool> = function.blocks.iter().map(|block| block.body.iter().any(may_wait)).collect();
        let is_waiting = |&crate::ir::analysis::Loop { header, merge, .. }: &_| {
            graph.region(header, &[merge]).iter().any(|&block| waits[block])
        };
        graph.loops().filter(is_waiting).map(|one| one.header).collect()
    };
    let candidates =
        shader.functions.iter().enumerate().filter(|(_, function)| readers.contains(&function.id()));
    candidates
        .map(|(index, function)| (index, headers(function)))
        .filter(|(_, found)| !found.is_empty())
        .collect()
}

/// The results, where they are used, of atomics and of volatile, coherent and shared loads.
fn reads_of_other_invocations(shader: &Shader) -> FxHashSet<Id> {
    let annotations = shader.annotations.clone();
    let is_marked = |target: Target| {
        [Decoration::Coherent, Decoration::Volatile].iter().any(|&mark| annotations.has(target, mark))
    };
    let has_marked_member = |ty: &Id| matches!(shader.types().info(*ty), TypeInfo::Struct(all) if (0..all.len()).any(|member| is_marked((*ty, member).into())));
    let marked_structs: FxHashSet<Id> =
        shader.section(Section::Declarations).iter().map(|ty| ty.result).filter(has_marked_member).collect();
    let visible =
        (MemoryAccess::VOLATILE | MemoryAccess::MAKE_POINTER_VISIBLE | MemoryAccess::NON_PRIVATE_POINTER)
            .bits();
    let visible_texel = {
        use rspirv::spirv::ImageOperands as Texel;
        (Texel::VOLATILE_TEXEL | Texel::MAKE_TEXEL_VISIBLE | Texel::NON_PRIVATE_TEXEL).bits()
    };

    let (mut shared, mut reads, mut used) =
        (FxHashSet::default(), FxHashSet::default(), FxHashSet::default());
    for one in shader.functions.iter().flat_map(Function::instructions) {
        used.extend(one.ids());
        let source = one.id(0);
        let is_shared = || {
            shared.contains(&source)
                || is_marked(source.into())
                || shader.types().class_of(source) == Some(StorageClass::Workgroup)
                || marked_structs.contains(&shader.types().without_arrays(shader.types().pointee_of(source)))
        };
        let (is_read, passes_on) = match one.op() {
            Op::Load if shader.types().is_data(one.ty) => (is_shared() || one.word(1) & visible != 0, false),
            Op::ImageRead => (is_shared() || one.word(2) & visible_texel != 0, false),
            Op::Load | Op::CopyObject => (false, is_shared()),
            _ => (one.is_atomic_read(), one.is_access_chain() && is_shared()),
        };
        reads.extend(is_read.then_some(one.result));
        shared.extend(passes_on.then_some(one.result));
    }
    reads.retain(|read| used.contains(read));
    reads
}
