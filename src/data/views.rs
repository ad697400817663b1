//! The ways in which the variables that are bound to one buffer declare its bytes.

use std::sync::Arc;

use super::{Memory, Place, Store};
use crate::ir::layout::{Layout, Referent};

#[derive(Clone, Debug)]
pub struct View {
    pub name: String,
    pub layout: Arc<Layout>,
    pub is_written: bool,
    /// Whether its shader uses another at the same binding. Other views agree in their types.
    pub is_alias: bool,
}

impl Memory {
    /// A view that several passes have counts once.
    pub fn add_view(&mut self, view: View) {
        let is_the_same =
            |known: &&mut View| known.name == view.name && reach(&known.layout) == reach(&view.layout);
        match self.views.iter_mut().find(is_the_same) {
            Some(known) => {
                known.is_written |= view.is_written;
                known.is_alias |= view.is_alias;
            }
            None => self.views.push(view),
        }
    }

    /// Empty if the memory's own layout stands for them all.
    pub fn differing_views(&self) -> &[View] {
        if self.views.iter().any(|view| view.is_alias) { &self.views } else { &[] }
    }

    /// Its own name and layout, and then those of the views that differ.
    pub fn declarations(&self) -> impl DoubleEndedIterator<Item = (&str, &Arc<Layout>)> {
        let others = self.differing_views().iter().map(|view| (view.name.as_str(), &view.layout));
        [(self.name.as_str(), &self.layout)].into_iter().chain(others)
    }

    /// The name and layout whose runtime array the memory's size goes by.
    pub fn open_view(&self) -> Option<(&str, &Arc<Layout>)> {
        self.declarations().find(|(_, layout)| layout.runtime_array().is_some())
    }

    /// The offset and stride of that array.
    pub fn open_array(&self) -> Option<(u64, u64)> {
        let (offset, _, stride) = self.open_view()?.1.runtime_array()?;
        Some((offset, stride))
    }

    /// Whether that array is only a second view's.
    pub fn is_open_through_an_alias(&self) -> bool {
        self.layout.runtime_array().is_none() && self.open_view().is_some()
    }
}

impl Store {
    /// Two views may have references of different types at one offset, so there each sees the target in its own.
    pub(super) fn view_through(&self, reference: &Place, ty: Referent) -> Option<&Arc<Layout>> {
        self.pointees.get(&ty).filter(|_| !self.memories[reference.memory].differing_views().is_empty())
    }

    /// Gives `target` the room that such a view takes.
    pub(super) fn add_view_through(&mut self, reference: &Place, ty: Referent, target: usize) {
        let is_new = |layout: &&Arc<Layout>| !Arc::ptr_eq(layout, &self.memories[target].layout);
        let Some(layout) = self.view_through(reference, ty).filter(is_new).cloned() else { return };
        let (name, size) = (self.describe_reference(reference, ty), self.default_size(&layout));
        let target = &mut self.memories[target];
        if target.window.is_none() {
            target.size = target.size.max(if target.has_chosen_size() { layout.size } else { size });
        }
        target.add_view(View { name, layout, is_written: true, is_alias: true });
        if !target.lineage.contains(&ty) {
            target.lineage.push(ty);
        }
    }

    /// Gives each buffer the layout of the view that reaches furthest, since its size goes by that.
    /// One that is `swapped` keeps the layout that it has in common with the other.
    pub fn take_widest_views(&mut self, swapped: &[usize]) {
        for (index, memory) in self.memories.iter_mut().enumerate() {
            if swapped.contains(&index) {
                continue;
            }
            for View { name, layout, .. } in memory.differing_views().to_vec() {
                if reach(&layout) > reach(&memory.layout) {
                    (memory.name, memory.layout) = (name, layout);
                }
            }
        }
    }
}

/// How many bytes a layout can span.
pub fn reach(layout: &Layout) -> u64 {
    layout.runtime_array().map_or(layout.size, |_| u64::MAX)
}
