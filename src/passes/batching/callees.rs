//! Copies a function that only computes and prints for each of its calls, so that each has slots of its own.
//!
//! A driver inlines them all anyway. With a flush in each, it would take far longer over them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::hazards::Hazards;
use crate::Result;
use crate::ir::analysis::{inlined_copies, inlined_sum};
use crate::ir::{Function, Shader};
use crate::quirks::Quirks;
use crate::spirv::{Id, Instruction, view};

/// In all the copies. Past it, none is made.
const MOST_INSTRUCTIONS: u64 = 1 << 18;

pub struct Callees {
    /// The index of each function that may run. One with a single call comes after its caller.
    pub order: Vec<usize>,
    /// Those that print and now have a single call.
    pub single: FxHashMap<Id, usize>,
}

/// The first call of each keeps the original.
pub fn copy_for_each_call(shader: &mut Shader, entry: Id, quirks: Quirks) -> Result<Callees> {
    let mut printers = printers_to_copy(shader, entry, quirks);
    let (mut order, mut single) = (Vec::from_iter(shader.functions.index_of(entry)), FxHashMap::default());
    let (mut seen, mut next) = (FxHashSet::default(), 0);
    while let Some(&caller) = order.get(next) {
        next += 1;
        shader.rewrite_function(caller, |e, _, mut instruction| {
            if let Some(call) = view::Call::of(&instruction)
                && let Some(mut callee) = e.shader.functions.index_of(call.function)
            {
                let mut function = call.function;
                if single.contains_key(&function) {
                    callee = e.shader.copy_function(callee);
                    function = e.shader.functions[callee].id();
                    printers.insert(function);
                    let arguments = call.arguments.to_vec();
                    instruction.set(view::Call { function, arguments: &arguments });
                }
                single.extend(printers.contains(&function).then_some((function, callee)));
                order.extend(seen.insert(function).then_some(callee));
            }
            e.push(instruction);
            Ok(())
        })?;
    }
    Ok(Callees { order, single })
}

fn printers_to_copy(shader: &Shader, entry: Id, quirks: Quirks) -> FxHashSet<Id> {
    let (printers, mut copies) = (Hazards::new(shader, quirks).printers(), inlined_copies(shader, &[entry]));
    copies.retain(|function, _| printers.contains(function));
    let code = || shader.functions.iter().filter(|function| printers.contains(&function.id()));
    let can_copy = inlined_sum(shader, &copies, |_| 1) <= MOST_INSTRUCTIONS
        && !code().flat_map(Function::instructions).any(Instruction::is_opaque);
    if can_copy { printers } else { FxHashSet::default() }
}
