//! Which functions call which, themselves or by handing an instruction a callback.

use rustc_hash::FxHashSet;

use super::relation::Relation;
use crate::ir::{Function, Shader};
use crate::spirv::{Id, Instruction};

pub struct CallGraph {
    /// From each caller to its callees.
    calls: Relation,
}

impl CallGraph {
    pub fn new(shader: &Shader) -> Self {
        let functions: FxHashSet<Id> = shader.functions.iter().map(Function::id).collect();
        let mut calls = Relation::default();
        for function in shader.functions.iter() {
            let named =
                function.instructions().filter(|one| one.may_name_a_function()).flat_map(Instruction::ids);
            for callee in named.filter(|id| functions.contains(id)) {
                calls.add(function.id(), callee);
            }
        }
        add_unknown_callbacks(shader, &functions, &mut calls);
        Self { calls }
    }

    /// A function and all that it calls, at any depth, in the module's order.
    pub fn reachable_from<'a>(&self, shader: &'a Shader, root: Id) -> Vec<&'a Function> {
        let reached = self.calls.downstream([root]);
        shader.functions.iter().filter(|function| reached.contains(&function.id())).collect()
    }

    /// These, and all that they call.
    pub fn reached_from(&self, roots: impl IntoIterator<Item = Id>) -> FxHashSet<Id> {
        self.calls.downstream(roots)
    }

    /// The functions that hold an instruction which passes the test, or call one that does.
    pub fn reaching(&self, shader: &Shader, test: impl Fn(&Instruction) -> bool) -> FxHashSet<Id> {
        let holders = shader.functions.iter().filter(|function| function.instructions().any(&test));
        self.calls.upstream(holders.map(Function::id))
    }

    /// A function that calls itself, at any depth. A valid shader has none.
    pub fn recursive_function(&self) -> Option<Id> {
        self.calls.in_a_cycle()
    }
}

/// Any word of an instruction that the grammar lacks may be a callback. It may also be a number, so it
/// counts only for a function that nothing else uses.
fn add_unknown_callbacks(shader: &Shader, functions: &FxHashSet<Id>, calls: &mut Relation) {
    if !shader.functions.instructions().any(Instruction::is_opaque) {
        return;
    }
    let used = calls.downstream(shader.entries.all().iter().map(|entry| entry.function));
    for function in shader.functions.iter().filter(|function| used.contains(&function.id())) {
        let words = function.instructions().filter(|one| one.is_opaque()).flat_map(Instruction::possible_ids);
        for callback in words.filter(|id| functions.contains(id) && !used.contains(id)) {
            calls.add(function.id(), callback);
        }
    }
}
