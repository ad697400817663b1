//! What a table's rows are to fill, and the parts of one element.

use crate::format::Scalar;
use crate::ir::layout::{Layout, Leaf, Shape};

/// What the rows are to fill.
pub struct ElementShape<'a> {
    /// What the user called it.
    pub path: &'a str,
    pub layout: &'a Layout,
}

impl<'a> ElementShape<'a> {
    /// What one row stands for. A lone vector is one row, unless a column is to fill it.
    pub fn element(&self) -> &'a Layout {
        fn within(layout: &Layout, is_inner: bool) -> &Layout {
            match &layout.shape {
                Shape::Struct(members) if members.len() == 1 && !is_inner => {
                    within(&members[0].layout, false)
                }
                Shape::Array { element, .. } if !is_inner || holds_structs(element) => within(element, true),
                _ => layout,
            }
        }
        within(self.layout, false)
    }

    pub fn is_scalar(&self) -> bool {
        self.element().scalars == 1
    }

    pub fn is_integer(&self) -> bool {
        self.element().dense.is_some_and(Leaf::is_integer)
    }

    pub fn holds_only_floats(&self) -> bool {
        fn is_floats(layout: &Layout) -> bool {
            match &layout.shape {
                Shape::Array { element, .. } => is_floats(element),
                Shape::Struct(members) => members.iter().all(|member| is_floats(&member.layout)),
                _ => layout.dense == Some(Leaf::Plain(Scalar::F32)),
            }
        }
        is_floats(self.layout)
    }
}

pub fn holds_structs(layout: &Layout) -> bool {
    match &layout.shape {
        Shape::Array { element, .. } => holds_structs(element),
        shape => matches!(shape, Shape::Struct(_)),
    }
}

/// A scalar of an element, or an array of `count` scalars.
pub struct ElementPart {
    /// From the element on, such as `inner.position` or `turn[1]`.
    pub path: String,
    pub count: Option<usize>,
}

/// It stops once there are more than `most`.
pub fn list_parts(layout: &Layout, path: String, most: usize, parts: &mut Vec<ElementPart>) {
    match &layout.shape {
        _ if parts.len() > most || layout.scalars == 0 => {}
        Shape::Struct(members) => {
            for member in members {
                let path = format!("{path}.{}", member.name).trim_start_matches('.').to_owned();
                list_parts(&member.layout, path, most, parts);
            }
        }
        Shape::Array { element, length, .. } if !matches!(element.shape, Shape::Leaf(_)) => {
            for index in (0..length.unwrap_or(0)).take(most + 1) {
                list_parts(element, format!("{path}[{index}]"), most, parts);
            }
        }
        Shape::Leaf(_) => parts.push(ElementPart { path, count: None }),
        _ => parts.push(ElementPart { path, count: Some(layout.scalars as usize) }),
    }
}
