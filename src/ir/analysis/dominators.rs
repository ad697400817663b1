//! Which blocks lie on every way from a function's start to another block.

use std::ops::Range;

use petgraph::algo::dominators::simple_fast;
use petgraph::graph::{DiGraph, NodeIndex};

use super::Flow;

pub struct Dominators {
    /// The immediate dominator of each block. None for the start, and for a block that is never reached.
    parents: Vec<Option<usize>>,
    /// The numbers that each block and those it dominates have in a preorder of the dominator tree.
    /// None for a block that is never reached.
    spans: Vec<Option<Range<usize>>>,
}

impl Dominators {
    pub fn new(flow: &Flow) -> Self {
        Self::of_graph(&flow.successors, 0)
    }

    /// For any graph, given as the successors of each node.
    pub(super) fn of_graph(successors: &[Vec<usize>], start: usize) -> Self {
        let parents = immediate_dominators(successors, start);
        Self { spans: preorder_spans(&parents, start), parents }
    }

    /// Whether every way to `block` passes `dominator`. A block dominates itself, and any block
    /// dominates one that is never reached.
    pub fn dominates(&self, dominator: usize, block: usize) -> bool {
        match (&self.spans[dominator], &self.spans[block]) {
            (_, None) => true,
            (None, Some(_)) => false,
            (Some(outer), Some(inner)) => outer.contains(&inner.start),
        }
    }

    pub fn immediate(&self, block: usize) -> Option<usize> {
        self.parents[block]
    }

    /// For each block, those where its dominance ends: it dominates a predecessor of theirs, but
    /// does not strictly dominate them. `successors` is the graph that this was made from.
    pub fn frontiers(&self, successors: &[Vec<usize>]) -> Vec<Vec<usize>> {
        let mut frontiers: Vec<Vec<usize>> = vec![Vec::new(); successors.len()];
        for (from, targets) in successors.iter().enumerate().filter(|(from, _)| self.spans[*from].is_some()) {
            for &join in targets {
                let ancestors = std::iter::successors(Some(from), |&block| self.parents[block]);
                for block in ancestors.take_while(|&block| Some(block) != self.parents[join]) {
                    if frontiers[block].contains(&join) {
                        break;
                    }
                    frontiers[block].push(join);
                }
            }
        }
        frontiers
    }
}

fn immediate_dominators(successors: &[Vec<usize>], start: usize) -> Vec<Option<usize>> {
    let mut graph: DiGraph<(), ()> = DiGraph::new();
    let nodes: Vec<NodeIndex> = successors.iter().map(|_| graph.add_node(())).collect();
    for (from, targets) in successors.iter().enumerate() {
        graph.extend_with_edges(targets.iter().map(|&to| (nodes[from], nodes[to])));
    }
    let Some(&start) = nodes.get(start) else { return Vec::new() };
    let dominators = simple_fast(&graph, start);
    nodes.iter().map(|&node| dominators.immediate_dominator(node).map(NodeIndex::index)).collect()
}

fn preorder_spans(parents: &[Option<usize>], start: usize) -> Vec<Option<Range<usize>>> {
    let mut children: Vec<Vec<usize>> = vec![Vec::new(); parents.len()];
    for (block, parent) in parents.iter().enumerate() {
        if let Some(parent) = *parent {
            children[parent].push(block);
        }
    }
    let mut spans: Vec<Option<Range<usize>>> = vec![None; parents.len()];
    let mut next_number = 0;
    // A block is met twice: before the blocks below it, to open its span, and after them.
    let mut pending = if parents.is_empty() { Vec::new() } else { vec![start] };
    while let Some(block) = pending.pop() {
        match &mut spans[block] {
            Some(span) => span.end = next_number,
            unseen => {
                *unseen = Some(next_number..next_number);
                next_number += 1;
                pending.push(block);
                pending.extend(&children[block]);
            }
        }
    }
    spans
}
