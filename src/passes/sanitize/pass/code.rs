//! The author's code that may run, as the analyses before the sweep see it.

use rustc_hash::FxHashMap;

use super::spots::Sources;
use crate::ir::analysis::Provenance;
use crate::ir::{EntryPoint, Function, Shader};
use crate::passes::Settings;
use crate::spirv::{Id, Instruction};

pub struct Code<'a> {
    pub shader: &'a Shader,
    pub settings: &'a Settings,
    pub sources: &'a Sources,
    pub entries: &'a [EntryPoint],
    /// The indices of its functions, and by their ids, how often each stands once calls are inlined.
    pub live: &'a [usize],
    pub copies: &'a FxHashMap<Id, u32>,
    pub provenance: &'a Provenance,
    pub debug_sets: Vec<Id>,
}

impl<'a> Code<'a> {
    pub fn functions(&self) -> impl Iterator<Item = &'a Function> + use<'a> {
        let shader = self.shader;
        self.live.iter().map(move |&index| &shader.functions[index])
    }

    pub fn is_root(&self, function: Id) -> bool {
        self.entries.iter().any(|entry| entry.function == function)
    }

    pub fn is_authored(&self, one: &Instruction) -> bool {
        !one.is_generated() && !one.is_of_set(&self.debug_sets)
    }

    pub fn instructions_of(&self, function: &'a Function) -> impl Iterator<Item = &'a Instruction> {
        function.instructions().filter(|one| self.is_authored(one))
    }

    pub fn instructions(&self) -> impl Iterator<Item = &'a Instruction> {
        self.functions().flat_map(|function| self.instructions_of(function))
    }

    /// Whether an operand is data. A function is not, though its id has the type that it returns.
    pub fn is_value(&self, id: Id) -> bool {
        let ty = self.shader.types().of(id);
        ty.is_some() && self.shader.types().is_data(ty) && !self.copies.contains_key(&id)
    }
}
