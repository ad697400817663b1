//! The module's ids: the next free one, and the type of each value.

use super::Globals;
use crate::spirv::{Id, Instruction};

/// A map from ids, which are dense: indexing beats hashing, and stays in cache on large modules.
///
/// It grows to the largest id put in it, which the reader has held to the module's checked bound.
#[derive(Clone, Debug)]
pub struct IdTable<T>(Vec<Option<T>>);

impl<T> Default for IdTable<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy> IdTable<T> {
    pub fn get(&self, id: Id) -> Option<T> {
        *self.0.get(id.0 as usize)?
    }

    /// Returns what the id had before.
    pub fn insert(&mut self, id: Id, value: T) -> Option<T> {
        let index = id.0 as usize;
        if index >= self.0.len() {
            self.0.resize(index + 1, None);
        }
        self.0[index].replace(value)
    }
}

/// An id is never used twice, so a value's type stays true when its instruction is removed.
#[derive(Clone, Debug)]
pub struct Ids {
    bound: u32,
    types: IdTable<Id>,
}

impl PartialEq for Ids {
    fn eq(&self, other: &Self) -> bool {
        self.bound == other.bound
    }
}

impl Ids {
    pub(in crate::ir) fn new(bound: u32) -> Self {
        Self { bound, types: IdTable::default() }
    }

    /// One more than the largest id.
    pub fn bound(&self) -> u32 {
        self.bound
    }

    pub fn fresh(&mut self) -> Id {
        let id = Id(self.bound);
        self.bound += 1;
        id
    }

    pub(super) fn type_of(&self, value: Id) -> Id {
        self.types.get(value).unwrap_or(Id::NONE)
    }

    /// Enters the type of an instruction's result. That of a function is its return type.
    pub(in crate::ir) fn note(&mut self, instruction: &Instruction, globals: &Globals) {
        if instruction.ty.is_some() {
            self.types.insert(instruction.result, instruction.ty);
        } else if let Some([ty, value]) = instruction.presumed_type_and_result() {
            // With its type known, a value from a later grammar can still be printed.
            let is_plausible = globals.get(ty).is_some() && value.0 < self.bound;
            if is_plausible && self.types.get(value).is_none() {
                self.types.insert(value, ty);
            }
        }
    }
}
