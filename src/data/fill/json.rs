//! Lays JSON over a place, following its shape.

use smallvec::SmallVec;

use super::Filler;
use crate::Result;
use crate::data::columns::{self, ElementShape};
use crate::data::expectation::Piece;
use crate::data::grid::Origin;
use crate::data::json::{Json, MOST_NESTING};
use crate::data::numbers::Numbers;
use crate::data::{Place, last_name};
use crate::diagnostic::{counted, ensure, error};
use crate::ir::layout::{Member, Shape};
use crate::vulkan::resources::Usage;

impl Filler<'_> {
    /// An object may have several arrays, each under the name of what it fills.
    pub(super) fn document(&mut self, place: Place, root: Json) -> Result<()> {
        let is_an_array = matches!(place.layout.shape, Shape::Array { length: None | Some(5..), .. });
        self.json(place, if is_an_array { root.part_for(last_name(self.name)) } else { root }, self.name, 0)
    }

    fn json(&mut self, place: Place, value: Json, path: &str, depth: usize) -> Result<()> {
        ensure!(depth < MOST_NESTING, Limit, "the JSON is past the limit of {MOST_NESTING} levels");
        if value.is_null() && matches!(place.layout.shape, Shape::Reference(_)) {
            return Ok(());
        }
        let place = self.store.follow(place)?;
        if value.is_object() {
            return self.json_object(&place, value, path, depth);
        }
        if value.is_array() {
            return self.json_array(place, value, path, depth);
        }
        let number = value.number().ok_or_else(|| {
            let error = error!(Usage, "`{path}` is given {value}, which is not a number");
            let help =
                "for NaN, which pandas saves as null, write NaN; to leave a value out, name the others";
            if value.is_null() { error.help(help) } else { error }
        })?;
        self.flat(&place, &Numbers::Mixed(vec![number]), Origin::List, path)
    }

    fn json_array(&mut self, place: Place, items: Json, path: &str, depth: usize) -> Result<()> {
        let element =
            if let Shape::Array { element, .. } = &place.layout.shape { Some(element) } else { None };
        let is_flat = items.first().is_none_or(|first| !first.is_array() && !first.is_object());
        let has_whole_rows = element.is_some_and(|one| {
            matches!(one.shape, Shape::Leaf(_))
                || (!one.has_references && items.row_length() == Some(one.scalars as usize))
        });
        if (is_flat || has_whole_rows || self.store.whole_image(&place).is_some())
            && let Some(grid) =
                items.grid(ElementShape { path, layout: &place.layout }.holds_only_floats())?
        {
            return self.grid(place, &grid, path);
        }
        if matches!(&place.layout.shape, Shape::Struct(members) if members.len() == 1) {
            return self.json(place.part(0), items, path, depth);
        }

        let count = count_elements(items, element.map_or(0, |one| one.scalars), path)?;
        if let Shape::Array { length: None, .. } = place.layout.shape {
            self.fit_length(&place, count as u64, path)?;
        } else {
            let room = self.store.parts(&place).take(count).count();
            let given = counted(count as u64, "element");
            ensure!(count <= room, Usage, "{given} do not fit in `{path}`, which holds {room}");
        }
        // One piece takes what is expected of all the elements, however many they are.
        let is_a_buffer =
            !matches!(self.store.memories[place.memory].usage, Some(Usage::Image(_) | Usage::Texels { .. }));
        let gathers = self.expectation.is_some() && self.sparse.is_none() && is_a_buffer;
        if gathers {
            self.sparse = Some(Piece::sparse(place.clone()));
        }
        let mut parts = self.store.parts(&place).enumerate();
        items.each(|_, item| match parts.next() {
            Some((index, part)) => self.json(part, item, &format!("{path}[{index}]"), depth + 1),
            None => Ok(()),
        })?;
        if let Some(expectation) = self.expectation.as_mut().filter(|_| gathers) {
            expectation.pieces.extend(self.sparse.take());
        }
        Ok(())
    }

    /// Keys go as the columns of a table do: in any case and with any unit, and text that names no member is left out.
    fn json_object(&mut self, place: &Place, fields: Json, path: &str, depth: usize) -> Result<()> {
        if matches!(place.layout.shape, Shape::Leaf(_)) {
            return Err(error!(Usage, "`{path}` is one number, and is given an object")
                .help("give a list of numbers; in pandas, save one column with to_json(orient=\"values\")"));
        }
        let members: &[Member] = if let Shape::Struct(members) = &place.layout.shape { members } else { &[] };
        let (mut filled, mut stray_text) = (SmallVec::<[u64; 16]>::new(), None);
        fields.each(|key, field| {
            if matches!(place.layout.shape, Shape::Array { length: None | Some(5..), .. }) {
                return Err(error!(Usage, "`{path}` is an array, and is given an object")
                    .help("give a list of its elements; in pandas, use to_json(orient=\"records\")"));
            }
            // Most keys come in the members' order.
            let next = members.get(filled.len()).filter(|member| member.name == key);
            let named = || members.iter().find(|member| member.name == key);
            // Labels are many, so only a key that starts as a member's name is taken apart.
            let is_like = |name: &str| {
                key.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name))
                    && (key.len() == name.len() || columns::key(key) == columns::key(name))
            };
            let in_any_case = || members.iter().find(|member| is_like(&member.name));
            let (part, key) = match next.or_else(named).or_else(in_any_case) {
                Some(member) => (place.at(member.offset, &member.layout), member.name.as_str()),
                None if is_text(field) && (!members.is_empty() || !is_a_component(key)) => {
                    stray_text = stray_text.take().or_else(|| Some(key.escape_debug().to_string()));
                    return Ok(());
                }
                None => (self.store.member(place, path, &key.escape_debug().to_string())?, key),
            };
            let is_packed = matches!(place.layout.shape, Shape::Packed(_));
            ensure!(is_packed || !filled.contains(&part.offset), Usage, "`{path}.{key}` is given twice");
            filled.push(part.offset);
            self.json(part, field, &format!("{path}.{key}"), depth + 1)
        })?;
        match stray_text.filter(|_| filled.is_empty()) {
            Some(key) => self.store.member(place, path, &key).map(drop),
            None => Ok(()),
        }
    }
}

/// A label that is missing is null.
fn is_text(field: Json) -> bool {
    field.is_null() || (field.is_string() && field.number().is_none())
}

fn is_a_component(key: &str) -> bool {
    matches!(key, "x" | "y" | "z" | "w" | "r" | "g" | "b" | "a")
}

/// One short list is filled up with zeros. Among other rows it has lost a value, or the array is transposed.
fn count_elements(items: Json, scalars: u64, path: &str) -> Result<usize> {
    let (mut index, mut first_short) = (0, None);
    let count = items.each(|_, item| {
        if item.is_array() && first_short.is_none() {
            let mut is_flat = true;
            let length = item.each(|_, cell| {
                is_flat &= cell.number().is_some();
                Ok(())
            })?;
            first_short = (is_flat && (length as u64) < scalars).then_some(index);
        }
        index += 1;
        Ok(())
    })?;
    match first_short.filter(|_| count > 1) {
        Some(index) => Err(error!(Usage, "`{path}[{index}]` has {scalars} values, and is given fewer")
            .help("give each element all its values, or transpose the array")),
        None => Ok(count),
    }
}
