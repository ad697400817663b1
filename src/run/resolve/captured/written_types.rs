//! The types in which a buffer's results are compared, where several variables declare it.
//!
//! Those are the types that are written. An integer that is compared as a float could pass for any other, as a NaN
//! or within a tolerance, and a float that is compared as an integer has no tolerance.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::data::{Memory, Place, Store, reach};
use crate::ir::layout::Layout;
use crate::run::resolve::agreement;

pub struct WrittenTypes<'a> {
    store: &'a Store,
    arrangements: &'a [Vec<usize>],
    behind_references: FxHashSet<usize>,
}

impl<'a> WrittenTypes<'a> {
    pub fn new(store: &'a Store, arrangements: &'a [Vec<usize>]) -> Self {
        let behind_references = store.memories.iter().flat_map(Memory::referenced).collect();
        Self { store, arrangements, behind_references }
    }

    /// The whole memory, once in each type.
    pub fn views_of(&self, memory: usize) -> Vec<Place> {
        let (memories, whole) = (&self.store.memories, self.store.whole(memory));
        let swapped_with = BTreeSet::from_iter(self.arrangements.iter().map(|places| places[memory]));
        if swapped_with.iter().all(|&one| memories[one].differing_views().is_empty()) {
            return vec![whole];
        }
        let mut layouts = Vec::from_iter(swapped_with.into_iter().flat_map(|one| self.written_layouts(one)));
        if layouts.is_empty() {
            layouts.push(&memories[memory].layout);
            layouts.extend(memories[memory].views.iter().map(|view| &view.layout));
        }
        layouts.sort_by_key(|layout| Reverse(reach(layout)));
        let mut views: Vec<Place> = Vec::new();
        for layout in layouts {
            if views.iter().all(|wider| agreement::of_blocks("", &wider.layout, layout, false).is_some()) {
                views.push(whole.at(0, layout));
            }
        }
        views
    }

    fn written_layouts(&self, memory: usize) -> impl Iterator<Item = &'a Arc<Layout>> {
        let own = &self.store.memories[memory];
        // A reference agrees with the first view of the buffer that it points at.
        let first = own.views.first().map_or(&own.layout, |view| &view.layout);
        let written = own.views.iter().filter(|view| view.is_written).map(|view| &view.layout);
        written.chain(self.behind_references.contains(&memory).then_some(first))
    }
}
