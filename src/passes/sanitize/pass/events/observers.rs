//! Finds the atomic reads that are taken for data, so that a barrier must stand between them and a write.
//!
//! WGSL can read an atomic in no other way. Any other atomic read is a flag's or a lock's, where any order is meant.

use rustc_hash::FxHashSet;

use super::atomics;
use crate::passes::sanitize::pass::code::Code;
use crate::passes::sanitize::pass::uses::Uses;
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Instruction, Op, StorageClass};

/// Gives their results.
pub fn find(code: &Code) -> FxHashSet<Id> {
    let with_pointer = |one: &Instruction| {
        let atomic = view::Atomic::of(one).filter(|&atomic| atomics::only_reads(code.shader, atomic))?;
        Some((one.result, atomic.pointer))
    };
    let mut observers = FxHashSet::default();
    for function in code.functions() {
        let reads = Vec::from_iter(code.instructions_of(function).filter_map(with_pointer));
        if reads.is_empty() {
            continue;
        }
        let uses = Uses::new(code.shader, function);
        let own =
            reads.into_iter().filter(|&(value, pointer)| is_taken_for_data(code, &uses, value, pointer));
        observers.extend(own.map(|(value, _)| value));
    }
    observers
}

fn is_taken_for_data(code: &Code, uses: &Uses, value: Id, pointer: Id) -> bool {
    // A workgroup has barriers, so only a loop that waits looks at its memory on purpose. Between workgroups, any test may.
    let is_shared = code.shader.types().class_of(pointer) == Some(StorageClass::Workgroup);
    let synchronizes = |end: &&Instruction| match end.view() {
        View::BranchIf(_) | View::Switch(_) => !is_shared || uses.decides(end, value),
        View::Atomic(atomic) => atomic.comparator.is_some(),
        _ => false,
    };
    let stores_it = |end: &&Instruction| match end.view() {
        View::Atomic(atomic) => !atomics::is_monotonic(atomic.op),
        _ => matches!(end.op(), Op::Store | Op::ImageWrite),
    };
    let ends = ends_of(code, uses, value);
    ends.iter().any(stores_it) && !ends.iter().any(synchronizes)
}

/// The branches, the atomics and the stores to common memory that a value goes into, through arithmetic and variables.
fn ends_of<'a>(code: &Code, uses: &'a Uses, value: Id) -> Vec<&'a Instruction> {
    let is_own = |pointer: Id| {
        matches!(code.shader.types().class_of(pointer), Some(StorageClass::Function | StorageClass::Private))
    };
    let (mut pending, mut seen, mut ends) = (vec![value], FxHashSet::default(), Vec::new());
    while let Some(value) = pending.pop() {
        for user in uses.users(value) {
            let next = match user.view() {
                View::Store(store) if is_own(store.pointer) => code.provenance.path(store.pointer).root,
                // An index only chooses the data.
                View::AccessChain(chain) if chain.base != value => continue,
                View::Atomic(_) => Id::NONE,
                _ => user.result,
            };
            if !next.is_some() {
                ends.push(user);
            } else if seen.insert(next) {
                pending.push(next);
            }
        }
    }
    ends
}
