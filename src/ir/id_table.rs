//! A map from ids, which are dense: indexing beats hashing, and stays in cache on large modules.

use crate::spirv::Id;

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
        self.0.resize(self.0.len().max(id.0 as usize + 1), None);
        self.0[id.0 as usize].replace(value)
    }
}
