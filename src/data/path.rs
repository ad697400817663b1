//! From a name such as `particles[2].pos` to its place, and from a place back to its name.

use std::sync::Arc;

use super::runs::{Run, walk};
use super::store::Root;
use super::{Place, Rank, Store};
use crate::Result;
use crate::api_names::LENGTHS;
use crate::diagnostic::error;
use crate::ir::layout::{Layout, Leaf, Referent, Shape};
use crate::ir::split_matrices;

impl Root {
    fn starts(&self, path: &str) -> bool {
        path.strip_prefix(&self.name).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    }
}

impl Store {
    /// Gives a memory a name. `view` is its layout under that name, where blocks alias one buffer.
    pub fn name(&mut self, name: impl Into<String>, rank: Rank, memory: usize, view: Option<&Arc<Layout>>) {
        self.roots.push(Root {
            name: name.into(),
            rank,
            scope: self.scope,
            memory,
            part: view.map(|layout| (0, layout.clone())),
        });
    }

    pub fn name_part(&mut self, name: impl Into<String>, rank: Rank, place: &Place) {
        let part = Some((place.offset, place.layout.clone()));
        self.roots.push(Root { name: name.into(), rank, scope: self.scope, memory: place.memory, part });
    }

    /// Lets each member of a block go by its own name.
    pub fn name_members(&mut self, block: &Place, rank: Rank) {
        let Shape::Struct(members) = &block.layout.shape else { return };
        for member in members.iter().filter(|member| member.has_name()) {
            self.name_part(&member.name, rank, &block.at(member.offset, &member.layout));
        }
    }

    /// Every name, with its rank, its scope and its place.
    pub fn names(&self) -> impl Iterator<Item = (&str, Rank, usize, Place)> {
        self.roots.iter().map(|root| (root.name.as_str(), root.rank, root.scope, self.place_of(root)))
    }

    fn place_of(&self, root: &Root) -> Place {
        let whole = self.whole(root.memory);
        root.part.as_ref().map_or(whole.clone(), |(offset, layout)| whole.at(*offset, layout))
    }

    pub fn has_name(&self, name: &str) -> bool {
        self.roots.iter().any(|root| root.scope == self.scope && root.name == name)
    }

    /// The scopes that have the best claim to a path: by the length of the name that starts it, and then
    /// by whether that is in use and no fallback.
    pub fn scopes_of(&self, path: &str) -> Vec<usize> {
        let first = path.split(['.', '[']).next().unwrap_or(path);
        let matrix = split_matrices::column_of(first).map(|(matrix, _)| matrix);
        let claim = |root: &&Root| {
            (
                std::cmp::Reverse(root.name.len()),
                !self.memories[root.memory].is_used,
                root.rank == Rank::Fallback,
            )
        };
        let roots = self.roots.iter().filter(|root| root.starts(path) || Some(root.name.as_str()) == matrix);
        let best = roots.clone().map(|root| claim(&root)).min();
        let mut scopes =
            Vec::from_iter(roots.filter(|root| Some(claim(root)) == best).map(|root| root.scope));
        scopes.sort_unstable();
        scopes.dedup();
        scopes
    }

    pub fn resolve(&mut self, path: &str) -> Result<Place> {
        self.resolve_with(path, false)
    }

    /// If it `grows`, an array whose length nobody chose gets room for the elements that the path names.
    pub(super) fn resolve_with(&mut self, path: &str, grows: bool) -> Result<Place> {
        let (mut place, mut at) = self.find_root(path)?;
        loop {
            place = self.follow(place)?;
            let (walked, rest) = path.split_at(at);
            let (step, length) = match rest.chars().next() {
                None => return Ok(place),
                Some('[') => {
                    let (index, _) =
                        rest[1..].split_once(']').ok_or_else(|| error!(Usage, "a `[` is never closed"))?;
                    (self.index(&place, walked, index, grows)?, index.len() + 2)
                }
                Some('.') => {
                    let name = rest[1..].split(['.', '[']).next().unwrap_or_default();
                    (self.member(&place, walked, name)?, name.len() + 1)
                }
                Some(_) => {
                    return Err(error!(Usage, "`{walked}` is followed by `{rest}`, not by `.` or `[`"));
                }
            };
            (place, at) = (step, at + length);
        }
    }

    /// Compilers put dots in names, so the longest name that starts the path is its root.
    fn find_root(&self, path: &str) -> Result<(Place, usize)> {
        self.find_named_root(path).or_else(|missing| {
            let name = path.split(['.', '[']).next().unwrap_or(path);
            let column =
                self.split_column(name, |matrix| self.find_named_root(matrix).ok().map(|(place, _)| place));
            column.map(|place| (place, name.len())).ok_or(missing)
        })
    }

    /// A column of a matrix with two rows, by the name that naga gives it.
    fn split_column(&self, name: &str, find: impl FnOnce(&str) -> Option<Place>) -> Option<Place> {
        let (matrix, column) = split_matrices::column_of(name)?;
        self.parts(&find(matrix)?).take(4).nth(column as usize).filter(|part| part.layout.scalars == 2)
    }

    fn find_named_root(&self, path: &str) -> Result<(Place, usize)> {
        let starts_path = |root: &&Root| root.scope == self.scope && root.starts(path);
        let preference = |root: &Root| {
            (std::cmp::Reverse(root.name.len()), !self.memories[root.memory].is_used, root.rank)
        };
        let Some(best) = self.roots.iter().filter(starts_path).min_by_key(|root| preference(root)) else {
            let first =
                path.split(['.', '[']).next().filter(|name| name.parse::<u32>().is_err()).unwrap_or(path);
            return Err(error!(Usage, "the shader has nothing named `{first}`")
                .suggest(first, self.roots.iter().map(|root| &root.name)));
        };
        let namesakes: Vec<&Root> = self
            .roots
            .iter()
            .filter(starts_path)
            .filter(|root| preference(root) == preference(best))
            .collect();
        if namesakes.iter().any(|namesake| namesake.memory != best.memory) {
            let spell = |root: &&Root| {
                let member =
                    if root.rank == Rank::Member { format!(".{}", root.name) } else { String::new() };
                format!("{}{member}", self.memories[root.memory].name)
            };
            let mut choices: Vec<String> = namesakes.iter().map(spell).collect();
            choices.dedup();
            return Err(error!(Usage, "`{}` is ambiguous", best.name)
                .help(format!("write one of: {}", choices.join(", "))));
        }
        Ok((self.place_of(best), best.name.len()))
    }

    pub(super) fn member(&self, place: &Place, walked: &str, name: &str) -> Result<Place> {
        let missing = error!(Usage, "`{walked}` has no member `{name}`");
        if let Shape::Struct(members) = &place.layout.shape {
            let find =
                |name: &str| Some(place.part(members.iter().position(|member| member.name == name)? as u64));
            let found = find(name).or_else(|| self.split_column(name, find));
            return found.ok_or_else(|| missing.suggest(name, members.iter().map(|member| &member.name)));
        }
        if let Some(column) = self.split_column(name, |matrix| matrix.is_empty().then(|| place.clone())) {
            return Ok(column);
        }
        let component =
            [["x", "r"], ["y", "g"], ["z", "b"], ["w", "a"]].iter().position(|names| names.contains(&name));
        let is_vector =
            (2..=4).contains(&place.layout.scalars) && self.parts(place).all(|part| part.layout.scalars == 1);
        match (
            component.and_then(|index| self.parts(place).nth(index)).filter(|_| is_vector),
            &place.layout.shape,
        ) {
            (Some(component), _) => Ok(component),
            (None, Shape::Array { .. }) if !is_vector => {
                Err(missing.help(format!("it is an array: write `{walked}[0].{name}`")))
            }
            _ => Err(missing),
        }
    }

    /// An element, or for `A..B` a slice.
    fn index(&mut self, place: &Place, walked: &str, index: &str, grows: bool) -> Result<Place> {
        let (element, stride) = match &place.layout.shape {
            Shape::Array { element, stride, .. } => (element, *stride),
            Shape::Struct(members) if members.len() == 1 => {
                return self.index(&place.part(0), walked, index, grows);
            }
            _ => return Err(error!(Usage, "`{walked}` is not an array")),
        };
        let length = self.length(place);
        let number = |text: &str, default: Option<u64>| {
            text.trim()
                .parse()
                .ok()
                .or(default.filter(|_| text.is_empty()))
                .ok_or_else(|| error!(Usage, "`{index}` is not an index or a range"))
        };
        let slice = index.split_once("..");
        let first = slice.map_or(number(index, None), |(first, _)| number(first, Some(0)))?;
        let end = slice.map_or(Ok(first.saturating_add(1)), |(_, end)| number(end, Some(length)))?;
        let has_grown = grows && first <= end && self.grow_unchosen(place, end)?;
        if first > end || (end > length && !has_grown) {
            let outside =
                error!(Usage, "`{walked}[{index}]` is out of range: `{walked}` has {length} elements");
            let is_resizable = place.layout.runtime_array().is_some() || self.is_descriptor_array(place);
            let help = format!("an array with no fixed length takes one from {LENGTHS}");
            return Err(if is_resizable && first <= end { outside.help(help) } else { outside });
        }
        Ok(place.at(
            first * stride,
            &slice.map_or(element.clone(), |_| Layout::array(element.clone(), Some(end - first), stride)),
        ))
    }

    /// The path of a scalar, or with no `leaf` of a reference.
    pub fn describe(&self, memory: usize, offset: u64, leaf: Option<Leaf>) -> String {
        self.describe_as(memory, offset, leaf, |shape| match *shape {
            Shape::Leaf(own) => Some(own) == leaf,
            Shape::Reference(_) => leaf.is_none(),
            _ => false,
        })
    }

    /// The path in the first view whose part at the offset passes the test, or else in the memory's own layout.
    fn describe_as(
        &self,
        memory: usize,
        offset: u64,
        leaf: Option<Leaf>,
        test: impl Fn(&Shape) -> bool,
    ) -> String {
        let (whole, own) = (self.whole(memory), &self.memories[memory]);
        let mut in_views = own
            .differing_views()
            .iter()
            .map(|view| self.describe_in(&view.name, whole.at(0, &view.layout), offset, leaf));
        let in_its_type = in_views.find(|(_, place)| place.offset == offset && test(&place.layout.shape));
        in_its_type.unwrap_or_else(|| self.describe_in(&own.name, whole.clone(), offset, leaf)).0
    }

    /// The path of a reference, in a view that gives it this type.
    pub(super) fn describe_reference(&self, place: &Place, ty: Referent) -> String {
        let is_of_the_type = |shape: &Shape| matches!(*shape, Shape::Reference(own) if own == ty);
        self.describe_as(place.memory, place.offset, None, is_of_the_type)
    }

    /// The path of the runtime array that a memory's size goes by.
    pub fn describe_open_array(&self, memory: usize) -> Option<String> {
        let (name, layout) = self.memories[memory].open_view()?;
        let (offset, _, stride) = layout.runtime_array()?;
        // No other array on the way to this element can be as long.
        let last = offset + stride * u64::from(u32::MAX);
        let (element, _) = self.describe_in(name, self.whole(memory).at(0, layout), last, None);
        element.split(&format!("[{}]", u32::MAX)).next().map(str::to_owned)
    }

    /// The path from a view's name to the part at an offset, and that part.
    fn describe_in(&self, name: &str, mut place: Place, offset: u64, leaf: Option<Leaf>) -> (String, Place) {
        let mut path = name.to_owned();
        while let Some(index) = part_towards(&place, offset, leaf) {
            path = match &place.layout.shape {
                Shape::Struct(members) => {
                    // A block with no instance name is spelled by its members alone.
                    let is_named = path.is_empty()
                        || self.roots.iter().any(|root| root.name == path && root.rank == Rank::Block);
                    let member = &members[index as usize].name;
                    if is_named { member.clone() } else { format!("{path}.{member}") }
                }
                _ => format!("{path}[{index}]"),
            };
            place = place.part(index);
        }
        (path, place)
    }

    /// The scalar or the reference that starts at an offset and passes the test, in any view of a memory.
    pub fn find_at(&self, memory: usize, offset: u64, test: impl Fn(&Shape) -> bool) -> Option<Place> {
        let whole = self.whole(memory);
        let parts = self.roots.iter().filter(|root| root.memory == memory).flat_map(|root| &root.part);
        let declared = self.memories[memory].declarations().map(|(_, layout)| whole.at(0, layout));
        let views = declared.chain(parts.map(|(start, layout)| whole.at(*start, layout)));
        let descend = |mut place: Place| {
            while let Some(index) = part_towards(&place, offset, None) {
                place = place.part(index);
            }
            place
        };
        views.map(descend).find(|place| place.offset == offset && test(&place.layout.shape))
    }
}

/// The member, element or channel of a place that holds an offset. None if it has no parts.
fn part_towards(place: &Place, offset: u64, leaf: Option<Leaf>) -> Option<u64> {
    let within = offset.saturating_sub(place.offset);
    match &place.layout.shape {
        Shape::Struct(members) => {
            let holders = (0..).zip(members).filter(|(_, member)| member.offset <= within);
            holders.max_by_key(|(_, member)| member.offset).map(|(index, _)| index)
        }
        // The columns of a row-major matrix interleave, so they are searched.
        Shape::Array { element, stride, length } if element.size > *stride => {
            let mut misses = |run: Run| !(run.offset..run.offset_of(run.count)).contains(&within);
            let holds = |index: &u64| !walk(element, index * stride, 0, &mut misses);
            Some((0..length.unwrap_or(0)).find(holds).unwrap_or(0))
        }
        Shape::Array { stride, .. } => Some(within / stride),
        Shape::Packed(channels) => {
            Some(channels.iter().position(|channel| Some(*channel) == leaf).unwrap_or(0) as u64)
        }
        Shape::Leaf(_) | Shape::Reference(_) => None,
    }
}

/// The name that a path ends in, without any index after it.
pub fn last_name(path: &str) -> &str {
    let mut parts = path.split('[').map(|part| part.rsplit(']').next().unwrap_or(part));
    parts.rfind(|part| !part.is_empty()).and_then(|part| part.rsplit('.').next()).unwrap_or(path)
}
