//! Walks the scalars of a layout, as many at a time as lie side by side with one type.

use crate::ir::layout::{Layout, Leaf, Shape};

#[derive(Clone, Copy)]
pub struct Run {
    pub offset: u64,
    pub leaf: Leaf,
    pub count: u64,
}

impl Run {
    pub fn offset_of(self, index: u64) -> u64 {
        self.offset + index * self.leaf.size()
    }

    pub fn bytes(self) -> usize {
        (self.count * self.leaf.size()) as usize
    }

    pub fn at_most(self, count: u64) -> Self {
        Self { count: self.count.min(count), ..self }
    }
}

/// In declaration order, until `visit` returns false. A runtime array stops at `end`.
pub fn walk(layout: &Layout, offset: u64, end: u64, visit: &mut impl FnMut(Run) -> bool) -> bool {
    match &layout.shape {
        Shape::Leaf(leaf) => visit(Run { offset, leaf: *leaf, count: 1 }),
        Shape::Packed(channels) => channels.iter().all(|&leaf| visit(Run { offset, leaf, count: 1 })),
        Shape::Struct(members) => {
            members.iter().all(|member| walk(&member.layout, offset + member.offset, end, visit))
        }
        Shape::Array { element, length, stride } if element.scalars > 0 => {
            let length = length.unwrap_or(end.saturating_sub(offset) / stride);
            match layout.dense {
                Some(leaf) => length == 0 || visit(Run { offset, leaf, count: length * element.scalars }),
                None => (0..length).all(|index| walk(element, offset + index * stride, end, visit)),
            }
        }
        Shape::Array { .. } | Shape::Reference(_) => true,
    }
}
