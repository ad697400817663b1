//! Which blocks lie on every way from a function's start to another block.

use std::ops::Range;

use petgraph::algo::dominators::simple_fast;
use petgraph::graph::{DiGraph, NodeIndex};

use super::Flow;

pub struct Dominators {
    /// The numbers that each block and those it dominates have in a preorder of the dominator tree.
    /// None for a block that is never reached.
    spans: Vec<Option<Range<usize>>>,
}

impl Dominators {
    pub fn new(flow: &Flow) -> Self {
        let children = dominator_tree(flow);
        let mut spans: Vec<Option<Range<usize>>> = vec![None; children.len()];
        let mut next_number = 0;
        // A block is met twice: before the blocks below it, to open its span, and after them.
        let mut pending = if children.is_empty() { Vec::new() } else { vec![0] };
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
        Self { spans }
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
}

/// The blocks that each block immediately dominates.
fn dominator_tree(flow: &Flow) -> Vec<Vec<usize>> {
    let mut graph: DiGraph<(), ()> = DiGraph::new();
    let nodes: Vec<NodeIndex> = flow.successors.iter().map(|_| graph.add_node(())).collect();
    for (from, targets) in flow.successors.iter().enumerate() {
        graph.extend_with_edges(targets.iter().map(|&to| (nodes[from], nodes[to])));
    }
    let mut children = vec![Vec::new(); nodes.len()];
    let Some(&start) = nodes.first() else { return children };
    let dominators = simple_fast(&graph, start);
    for node in nodes {
        if let Some(parent) = dominators.immediate_dominator(node) {
            children[parent.index()].push(node.index());
        }
    }
    children
}
