//! A directed graph on ids, and what can be reached in it.

use petgraph::Directed;
use petgraph::graphmap::GraphMap;
use petgraph::visit::{Dfs, IntoNeighbors, Reversed};
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::spirv::Id;

#[derive(Default)]
pub struct Relation(GraphMap<Id, (), Directed, FxBuildHasher>);

impl Relation {
    pub fn add(&mut self, from: Id, to: Id) {
        self.0.add_edge(from, to, ());
    }

    /// `starts`, and all that they lead to.
    pub fn downstream(&self, starts: impl IntoIterator<Item = Id>) -> FxHashSet<Id> {
        reachable(&self.0, starts)
    }

    /// `ends`, and all that leads to them.
    pub fn upstream(&self, ends: impl IntoIterator<Item = Id>) -> FxHashSet<Id> {
        reachable(Reversed(&self.0), ends)
    }

    /// An id that leads to itself, if there is one.
    pub fn in_a_cycle(&self) -> Option<Id> {
        petgraph::algo::toposort(&self.0, None).err().map(|cycle| cycle.node_id())
    }
}

fn reachable(graph: impl IntoNeighbors<NodeId = Id>, starts: impl IntoIterator<Item = Id>) -> FxHashSet<Id> {
    let mut search = Dfs::from_parts(starts.into_iter().collect(), FxHashSet::default());
    while search.next(graph).is_some() {}
    search.discovered
}
