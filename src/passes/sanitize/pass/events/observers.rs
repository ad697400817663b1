//! Finds the atomic reads that only copy a result out, so that a barrier must stand between them and a write.
//!
//! WGSL can read an atomic in no other way. A read on which any choice may rest is a flag's or a lock's, where any
//! order is meant. So is one whose value goes where it is not followed.

use rustc_hash::FxHashSet;

use super::atomics;
use crate::format::Scalar;
use crate::ir::Shader;
use crate::passes::sanitize::pass::code::Code;
use crate::passes::sanitize::pass::uses::Uses;
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Instruction, Op, StorageClass};

/// Gives their results.
pub fn find(code: &Code) -> FxHashSet<Id> {
    let only_reads = |one: &&Instruction| {
        view::Atomic::of(one).is_some_and(|atomic| atomics::only_reads(code.shader, atomic))
    };
    let mut observers = FxHashSet::default();
    for function in code.functions() {
        let reads = Vec::from_iter(code.instructions_of(function).filter(only_reads).map(|one| one.result));
        if !reads.is_empty() {
            let uses = Uses::new(code.shader, function);
            observers.extend(reads.into_iter().filter(|&value| is_only_copied_out(code, &uses, value)));
        }
    }
    observers
}

/// A test may skip the copying, as of an empty bin, and nothing else.
fn is_only_copied_out(code: &Code, uses: &Uses, value: Id) -> bool {
    let Some(Ends { copies, tests }) = ends_of(code.shader, uses, value) else { return false };
    let may_be_skipped = |one: &Instruction| {
        copies.iter().any(|&copy| std::ptr::eq(copy, one)) || !code.is_authored(one) || has_no_effect(one)
    };
    let only_skips =
        |test: &Instruction| uses.decided_by(test).all(may_be_skipped) && !uses.decides_a_phi(test);
    !copies.is_empty() && tests.into_iter().all(only_skips)
}

/// Where a value goes, through arithmetic and local variables.
#[derive(Default)]
struct Ends<'a> {
    copies: Vec<&'a Instruction>,
    tests: Vec<&'a Instruction>,
}

/// None if it also goes elsewhere.
fn ends_of<'a>(shader: &Shader, uses: &'a Uses, value: Id) -> Option<Ends<'a>> {
    let (mut pending, mut seen, mut ends) = (vec![value], FxHashSet::default(), Ends::default());
    while let Some(value) = pending.pop() {
        if !seen.insert(value) {
            continue;
        }
        for user in uses.users(value) {
            match user.view() {
                _ if copies_out(shader, user, value) => ends.copies.push(user),
                _ if carries_the_whole_number(user.op()) || is_a_condition(shader, user) => {
                    pending.push(user.result);
                }
                View::Store(store) => pending.extend(uses.loads_of_whole(store.pointer)?),
                View::BranchIf(_) => ends.tests.push(user),
                _ => return None,
            }
        }
    }
    Some(ends)
}

/// Whether it writes the value to a buffer or an image, where an early one would stay wrong.
fn copies_out(shader: &Shader, one: &Instruction, value: Id) -> bool {
    use StorageClass::{Image, PhysicalStorageBuffer, StorageBuffer, Uniform};
    let is_outside = |pointer: Id| {
        matches!(
            shader.types().class_of(pointer),
            Some(Uniform | StorageBuffer | PhysicalStorageBuffer | Image)
        )
    };
    match one.view() {
        View::Store(store) => is_outside(store.pointer),
        View::Atomic(atomic) => {
            is_outside(atomic.pointer) && atomic.comparator.is_none() && !atomics::is_monotonic(atomic.op)
        }
        _ => one.op() == Op::ImageWrite && one.ids().nth(2) == Some(value),
    }
}

/// A mask or a shift does not: it may take bits that no other invocation writes.
fn carries_the_whole_number(op: Op) -> bool {
    use Op::*;
    matches!(op, IAdd | ISub | IMul | UDiv | SDiv | FAdd | FSub | FMul | FDiv | VectorTimesScalar)
        || matches!(op, Bitcast | ConvertUToF | ConvertSToF | ConvertFToU | ConvertFToS | UConvert | SConvert)
        || matches!(op, FConvert | CopyObject | CompositeConstruct | CompositeInsert | CompositeExtract | Phi)
}

fn is_a_condition(shader: &Shader, one: &Instruction) -> bool {
    one.is_arithmetic() && shader.types().shape_of(one.result) == Some((Scalar::Bool, 1))
}

fn has_no_effect(one: &Instruction) -> bool {
    one.is_arithmetic()
        || one.is_line()
        || matches!(one.view(), View::Load(_) | View::AccessChain(_))
        || matches!(one.op(), Op::Branch | Op::Return | Op::ImageTexelPointer)
}
