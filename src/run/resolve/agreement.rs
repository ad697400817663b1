//! Whether two shaders lay one buffer out alike. Only bytes count, not how a language wraps them.

use std::sync::Arc;

use crate::ir::layout::{Layout, Member, Shape};

/// The first place where two layouts part, and what each has there.
pub struct Difference {
    pub path: String,
    pub sides: [String; 2],
}

impl Difference {
    pub fn new(path: &str, first: impl Into<String>, second: impl Into<String>) -> Self {
        Self { path: path.to_owned(), sides: [first.into(), second.into()] }
    }

    /// Each owner is such as "in pass 0".
    pub fn spell(&self, owners: [&str; 2]) -> String {
        format!("`{}` is {} {}, but {} {}", self.path, self.sides[0], owners[0], self.sides[1], owners[1])
    }
}

/// A block may leave out members at its end. With `same_names`, members must also be called alike.
pub fn of_blocks(
    name: &str,
    first: &Arc<Layout>,
    second: &Arc<Layout>,
    same_names: bool,
) -> Option<Difference> {
    of_members(name, &members(first), &members(second), same_names)
}

/// Those of a block, however deep a compiler has wrapped it. Anything else is its own only member.
pub fn members(block: &Arc<Layout>) -> Vec<Member> {
    match &block.shape {
        Shape::Struct(all) => match &all[..] {
            [only] if only.offset == 0 && matches!(only.layout.shape, Shape::Struct(_)) => {
                members(&only.layout)
            }
            _ => all.clone(),
        },
        _ => vec![Member { name: "0".to_owned(), offset: 0, layout: block.clone() }],
    }
}

/// Without the structs of one member around it.
pub fn unwrapped(layout: &Arc<Layout>) -> &Arc<Layout> {
    match &layout.shape {
        Shape::Struct(members) if members.len() == 1 && members[0].offset == 0 => {
            unwrapped(&members[0].layout)
        }
        _ => layout,
    }
}

fn of_members(name: &str, first: &[Member], second: &[Member], same_names: bool) -> Option<Difference> {
    let has = |all: &[Member], member: &Member| all.iter().any(|one| one.name == member.name);
    let of_pairs = first.iter().zip(second).find_map(|(own, other)| {
        let is_alone = first.len() == 1 || !own.has_name();
        let path = if is_alone { name.to_owned() } else { format!("{name}.{}", own.name) };
        let are_named_apart = own.has_name() && other.has_name() && own.name != other.name;
        if are_named_apart && (same_names || has(second, own) || has(first, other)) {
            let [own, other] = [own, other].map(|member| format!("`{}`", member.name));
            return Some(Difference::new(
                name,
                format!("a struct with {own}"),
                format!("one with {other} in its place"),
            ));
        }
        if own.offset != other.offset {
            return Some(Difference::new(
                &path,
                format!("at byte {}", own.offset),
                format!("at byte {}", other.offset),
            ));
        }
        let mut difference = of_parts(&path, &own.layout, &other.layout)?;
        if are_named_apart && !is_alone {
            difference.sides[1] += &format!(", as a part of `{}`,", other.name);
        }
        Some(difference)
    });
    of_pairs.or_else(|| of_ends(name, first, second))
}

/// A runtime array that ends the shorter block would cover the members that it leaves out.
fn of_ends(name: &str, first: &[Member], second: &[Member]) -> Option<Difference> {
    let common = first.len().min(second.len());
    let next = first.get(common).or(second.get(common))?;
    let spell = |all: &[Member]| match all.len() > common {
        true => Some(format!("followed by `{}`", next.name)),
        false => all.last()?.layout.runtime_array().map(|_| "a runtime array".to_owned()),
    };
    let last = &first.get(common.checked_sub(1)?)?.name;
    let path = if common == 1 { name } else { last };
    Some(Difference::new(path, spell(first)?, spell(second)?))
}

pub fn of_parts(path: &str, first: &Arc<Layout>, second: &Arc<Layout>) -> Option<Difference> {
    let [first, second] =
        [first, second].map(unwrapped).map(|one| as_rows(one).unwrap_or_else(|| one.clone()));
    match (&first.shape, &second.shape) {
        (Shape::Leaf(own), Shape::Leaf(other)) if own == other => None,
        (Shape::Reference(_), Shape::Reference(_)) => None,
        (Shape::Struct(own), Shape::Struct(other)) if own.len() == other.len() => {
            of_members(path, own, other, false)
        }
        (
            Shape::Array { element, length, stride },
            Shape::Array { element: other, length: other_length, stride: other_stride },
        ) if length == other_length || length.is_none() || other_length.is_none() => {
            let spell = |stride: &u64| format!("an array with a stride of {stride} bytes");
            let of_strides = || {
                (stride != other_stride).then(|| Difference::new(path, spell(stride), spell(other_stride)))
            };
            of_parts(&format!("{path}[i]"), element, other).or_else(of_strides)
        }
        _ => Some(Difference::new(path, describe(&first), describe(&second))),
    }
}

/// Of two layouts whose bytes agree: a matrix that only one of them has row-major.
pub fn of_matrix_orders(path: &str, first: &Arc<Layout>, second: &Arc<Layout>) -> Option<Difference> {
    let (first, second) = (unwrapped(first), unwrapped(second));
    if as_rows(first).is_some() != as_rows(second).is_some() {
        return Some(Difference::new(path, "a matrix", "its transpose"));
    }
    if let (Shape::Array { element, .. }, Shape::Array { element: other, .. }) = (&first.shape, &second.shape)
    {
        return of_matrix_orders(&format!("{path}[i]"), element, other);
    }
    let is_a_struct = |layout: &Layout| matches!(layout.shape, Shape::Struct(_));
    if !is_a_struct(first) && !is_a_struct(second) {
        return None;
    }
    let mut pairs = members(first).into_iter().zip(members(second));
    pairs.find_map(|(own, other)| {
        of_matrix_orders(&format!("{path}.{}", own.name), &own.layout, &other.layout)
    })
}

/// A row-major matrix as the array of its rows, which is how another language may declare it.
fn as_rows(layout: &Layout) -> Option<Arc<Layout>> {
    let Shape::Array { element: column, length: columns, stride: outer } = &layout.shape else { return None };
    let Shape::Array { element: scalar, length: rows, stride: inner } = &column.shape else { return None };
    (inner > outer).then(|| Layout::array(Layout::array(scalar.clone(), *columns, *outer), *rows, *inner))
}

pub fn describe(layout: &Layout) -> String {
    match &layout.shape {
        Shape::Leaf(leaf) => leaf.described(),
        Shape::Array { length: Some(length), element, .. } => match &element.shape {
            Shape::Leaf(leaf) => format!("{length} times {}", leaf.described()),
            _ => format!("an array of {length}"),
        },
        Shape::Array { .. } => "a runtime array".to_owned(),
        Shape::Struct(members) => format!("a struct of {} members", members.len()),
        Shape::Packed(_) => "a packed texel".to_owned(),
        Shape::Reference(_) => "a buffer reference".to_owned(),
    }
}
