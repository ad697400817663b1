//! Which selections and loops hold each block. A construct goes by the index of its header.

use super::Flow;

#[derive(Clone, Copy, Default)]
struct BlockNesting {
    /// The innermost construct around the block, other than one that it heads.
    parent: Option<usize>,
    /// The innermost loop around it, other than one that it heads.
    outer_loop: Option<usize>,
    /// The innermost loop whose continue construct holds it.
    continued: Option<usize>,
}

pub struct Nesting {
    places: Vec<BlockNesting>,
    is_loop: Vec<bool>,
}

impl Nesting {
    /// `flow` has all its edges. A block that not even a merge instruction leads to is in no construct.
    pub fn new(flow: &Flow) -> Self {
        let mut places: Vec<Option<BlockNesting>> = vec![None; flow.successors.len()];
        let mut pending: Vec<(usize, BlockNesting)> = Vec::new();
        let mut settle = |block: usize, place: BlockNesting, pending: &mut Vec<(usize, BlockNesting)>| {
            if let Some(unsettled @ None) = places.get_mut(block) {
                *unsettled = Some(place);
                pending.push((block, place));
            }
        };
        settle(0, BlockNesting::default(), &mut pending);
        // A header settles its merge block before anything inside it can branch there.
        while let Some((block, place)) = pending.pop() {
            let mut inside = place;
            if let [merge, continuing @ ..] = &flow.declared[block][..] {
                settle(*merge, place, &mut pending);
                inside.parent = Some(block);
                if let [continuing] = continuing {
                    inside.outer_loop = Some(block);
                    settle(*continuing, BlockNesting { continued: Some(block), ..inside }, &mut pending);
                }
            }
            for &next in &flow.successors[block] {
                settle(next, inside, &mut pending);
            }
        }
        Self {
            places: places.into_iter().map(Option::unwrap_or_default).collect(),
            is_loop: flow.declared.iter().map(|declared| declared.len() == 2).collect(),
        }
    }

    pub fn is_loop(&self, header: usize) -> bool {
        self.is_loop[header]
    }

    /// The constructs that a block's code runs in, from the innermost. A loop's header is in its own
    /// loop; a selection's comes before it.
    pub fn around(&self, block: usize) -> impl Iterator<Item = usize> {
        let innermost = if self.is_loop[block] { Some(block) } else { self.places[block].parent };
        std::iter::successors(innermost, |&header| self.places[header].parent)
    }

    /// Whether a block is a construct's header or lies inside it.
    pub fn holds(&self, header: usize, block: usize) -> bool {
        block == header || self.around(block).any(|outer| outer == header)
    }

    /// The blocks that a construct holds, in order. `flow` is the one that this was made from.
    pub fn inside(&self, flow: &Flow, header: usize) -> Vec<usize> {
        let mut blocks = Vec::from_iter(flow.region_where(header, |block| self.holds(header, block)));
        blocks.sort_unstable();
        blocks
    }

    pub fn innermost_loop(&self, block: usize) -> Option<usize> {
        if self.is_loop[block] { Some(block) } else { self.places[block].outer_loop }
    }

    /// The innermost loop whose continue construct holds the block.
    pub fn continued_loop(&self, block: usize) -> Option<usize> {
        self.places[block].continued
    }
}
