//! The size of a shader as a driver sees it.

use rustc_hash::FxHashMap;

use crate::ir::{Function, Shader};
use crate::spirv::{Id, Instruction, view};

/// How often each function stands in the code once a driver has inlined every call.
pub fn inlined_copies(shader: &Shader, roots: &[Id]) -> FxHashMap<Id, u32> {
    let callees = |function: &Function| {
        Vec::from_iter(function.instructions().filter_map(view::Call::of).map(|call| call.function))
    };
    let callees: FxHashMap<Id, Vec<Id>> =
        shader.functions.iter().map(|function| (function.id(), callees(function))).collect();
    let mut copies: FxHashMap<Id, u32> = FxHashMap::default();
    // One depth of calls at a time. No function calls itself.
    let mut at_depth: FxHashMap<Id, u32> = roots.iter().map(|&root| (root, 1)).collect();
    while !at_depth.is_empty() {
        let add = |map: &mut FxHashMap<Id, u32>, function: Id, more: u32| {
            map.entry(function).and_modify(|count| *count = count.saturating_add(more)).or_insert(more);
        };
        for (function, count) in std::mem::take(&mut at_depth) {
            add(&mut copies, function, count);
            callees
                .get(&function)
                .into_iter()
                .flatten()
                .for_each(|&callee| add(&mut at_depth, callee, count));
        }
    }
    copies
}

/// The weight of all instructions, each as often as its function has `copies`.
pub fn inlined_sum(
    shader: &Shader,
    copies: &FxHashMap<Id, u32>,
    weight: impl Fn(&Instruction) -> u64,
) -> u64 {
    let of_function = |function: &Function| {
        let count = *copies.get(&function.id())?;
        let own: u64 = function.instructions().map(&weight).sum();
        Some(own.saturating_mul(count.into()))
    };
    shader.functions.iter().filter_map(of_function).fold(0, u64::saturating_add)
}
