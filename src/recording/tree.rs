//! Chooses how much of a graph of causes is shown, nearest first.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::causes::{Cause, CauseId, Causes};
use crate::Location;

/// Of one cause, in a tree that has had to be folded.
const MOST_CAUSES_SHOWN: usize = 6;
/// A shorter run of a loop's iterations is shown whole.
const LEAST_FOLDED: usize = 3;
/// So many causes may lie between a statement and its own previous iteration.
const MOST_BETWEEN_ITERATIONS: usize = 32;

#[derive(Clone, Copy)]
pub enum Extent {
    /// So many levels below the root, and no more.
    Depth(usize),
    /// About so many causes.
    Causes(usize),
    /// So many lines. Where that is not all, loops and long lists are folded.
    Lines(usize),
}

#[derive(Clone)]
pub enum Entry {
    Cause(CauseId),
    /// So many iterations of one statement, and then the first of them.
    Iterations {
        count: usize,
        location: Location,
        first: CauseId,
    },
    /// So many causes that are left out of a list.
    Others(usize),
}

pub struct Tree {
    pub root: CauseId,
    /// Each that is shown, in the order in which they were reached.
    pub order: Vec<CauseId>,
    pub causes: FxHashMap<CauseId, Cause>,
    /// What stands under each cause whose own causes are shown, or that has none.
    pub entries: FxHashMap<CauseId, Vec<Entry>>,
}

impl Tree {
    pub fn new(graph: &mut Causes, root: CauseId, extent: Extent) -> Self {
        let missing = graph.inquiry.missing.clone();
        let (mut order, mut entries, is_whole) = select(graph, root, extent, false);
        if !is_whole && matches!(extent, Extent::Lines(_)) {
            graph.inquiry.missing = missing;
            (order, entries, _) = select(graph, root, extent, true);
        }
        let causes = order.iter().map(|&id| (id, graph.describe(id))).collect();
        Self { root, order, causes, entries }
    }

    /// Whether every cause that is shown has all its own.
    pub fn is_whole(&self) -> bool {
        self.entries.len() == self.order.len()
            && self.entries.values().flatten().all(|entry| matches!(entry, Entry::Cause(_)))
    }
}

/// The last says whether it had room for all.
fn select(
    graph: &mut Causes,
    root: CauseId,
    extent: Extent,
    folds: bool,
) -> (Vec<CauseId>, FxHashMap<CauseId, Vec<Entry>>, bool) {
    let (mut order, mut entries) = (vec![root], FxHashMap::default());
    let mut parents: FxHashMap<CauseId, Option<CauseId>> = FxHashMap::from_iter([(root, None)]);
    let (mut pending, mut size, mut has_room) = (VecDeque::from([(root, 0)]), 1, true);
    while let Some((id, depth)) = pending.pop_front() {
        let Some(causes) = graph.causes(id) else { continue };
        let own = if folds {
            fold(graph, id, causes, &parents)
        } else {
            causes.into_iter().map(Entry::Cause).collect()
        };
        let lines: usize =
            own.iter().map(|entry| if matches!(entry, Entry::Iterations { .. }) { 2 } else { 1 }).sum();
        let fits = match extent {
            Extent::Depth(most) => depth < most,
            Extent::Causes(most) => size < most,
            Extent::Lines(most) => size + lines <= most,
        };
        if !fits && !own.is_empty() {
            has_room = false;
            continue;
        }
        size += lines;
        for entry in &own {
            if let Entry::Cause(cause) | Entry::Iterations { first: cause, .. } = *entry
                && !parents.contains_key(&cause)
            {
                parents.insert(cause, Some(id));
                order.push(cause);
                pending.push_back((cause, depth + 1));
            }
        }
        entries.insert(id, own);
    }
    (order, entries, has_room)
}

fn fold(
    graph: &mut Causes,
    id: CauseId,
    mut causes: Vec<CauseId>,
    parents: &FxHashMap<CauseId, Option<CauseId>>,
) -> Vec<Entry> {
    let others = causes.len().saturating_sub(MOST_CAUSES_SHOWN);
    let others = Some(others + 1).filter(|_| others > 0);
    causes.truncate(causes.len() - others.unwrap_or(0));
    let above =
        Vec::from_iter(std::iter::successors(Some(id), |id| parents[id]).filter_map(|id| graph.site(id)));
    let entry = |cause: CauseId| {
        if graph.site(cause).is_none_or(|site| !above.contains(&site)) {
            return Entry::Cause(cause);
        }
        let (mut first, mut count, mut seen) = (cause, 0, FxHashSet::default());
        while let Some(earlier) = previous_iteration(graph, first).filter(|&earlier| seen.insert(earlier)) {
            (first, count) = (earlier, count + 1);
        }
        match graph.describe(cause).made.filter(|_| count >= LEAST_FOLDED) {
            Some((location, _)) => Entry::Iterations { count, location, first },
            None => Entry::Cause(cause),
        }
    };
    causes.into_iter().map(entry).chain(others.map(Entry::Others)).collect()
}

/// The nearest cause of one that has its site and its invocation.
fn previous_iteration(graph: &mut Causes, id: CauseId) -> Option<CauseId> {
    let (own, mut pending) = (graph.site(id)?, VecDeque::from([id]));
    for _ in 0..MOST_BETWEEN_ITERATIONS {
        for cause in graph.causes(pending.pop_front()?)? {
            match graph.site(cause) {
                Some(site) if site == own => return Some(cause),
                Some((who, _)) if who == own.0 => pending.push_back(cause),
                _ => {}
            }
        }
    }
    None
}
