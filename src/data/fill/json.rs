//! Lays JSON over a place, following its shape.

use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

use super::Filler;
use crate::data::Place;
use crate::data::grid::{Origin, json_grid};
use crate::data::number::json_number;
use crate::data::numbers::Numbers;
use crate::diagnostic::{counted, ensure, error};
use crate::ir::layout::{Member, Shape};
use crate::{Diagnostic, Result};

impl Filler<'_> {
    pub(super) fn json(&mut self, place: Place, value: &Value, path: &str) -> Result<()> {
        let is_a_null_reference = value.is_null() && matches!(place.layout.shape, Shape::Reference(_));
        let place = self.store.follow(place)?;
        let items = match value {
            Value::Null if is_a_null_reference => return Ok(()),
            Value::Null => {
                self.warn_of_null(&place, path);
                return Ok(());
            }
            Value::Array(items) => items,
            Value::Object(fields) => return self.json_object(&place, fields, path),
            _ => {
                let number = json_number(value)
                    .ok_or_else(|| error!(Usage, "`{path}` is given {value}, which is not a number"))?;
                return self.flat(&place, &Numbers::Mixed(vec![number]), Origin::List, path);
            }
        };
        let holds_scalars = matches!(&place.layout.shape, Shape::Array { element, .. } if matches!(element.shape, Shape::Leaf(_)));
        let is_flat = !items.iter().any(|item| item.is_array() || item.is_object());
        if let Some(grid) = (is_flat || holds_scalars || self.store.whole_image(&place).is_some())
            .then(|| json_grid(value))
            .flatten()
        {
            return self.grid(place, &grid, path);
        }
        self.warn_of_short_rows(&place, items, path);
        match &place.layout.shape {
            Shape::Struct(members) if members.len() == 1 => return self.json(place.part(0), value, path),
            Shape::Array { length: None, .. } => self.fit_length(&place, items.len() as u64, path)?,
            _ => {
                let room = self.store.parts(&place).take(items.len()).count();
                ensure!(
                    items.len() <= room,
                    Usage,
                    "{} do not fit in `{path}`, which holds {room}",
                    counted(items.len() as u64, "element")
                );
            }
        }
        let parts = self.store.parts(&place).zip(items).enumerate();
        parts
            .into_iter()
            .try_for_each(|(index, (part, item))| self.json(part, item, &format!("{path}[{index}]")))
    }

    /// Keys go as the columns of a table do: in any case, and text that names no member is left out.
    fn json_object(&mut self, place: &Place, fields: &Map<String, Value>, path: &str) -> Result<()> {
        if matches!(place.layout.shape, Shape::Array { length: None | Some(5..), .. }) && !fields.is_empty() {
            return Err(error!(Usage, "`{path}` is an array, and is given an object")
                .help("give a list of its elements; in pandas, use to_json(orient=\"records\")"));
        }
        let members: &[Member] = if let Shape::Struct(members) = &place.layout.shape { members } else { &[] };
        let by_name: FxHashMap<&str, &Member> = members.iter().rev().map(|one| (&*one.name, one)).collect();
        let find = |key: &str| {
            if let Some(member) = by_name.get(key) {
                return Ok(place.at(member.offset, &member.layout));
            }
            let in_any_case = members
                .iter()
                .find(|member| member.name.eq_ignore_ascii_case(key) && !fields.contains_key(&member.name));
            self.store.member(place, path, key).or_else(|missing| {
                let member = in_any_case.ok_or(missing)?;
                Ok(place.at(member.offset, &member.layout))
            })
        };
        let parts: Vec<Result<Place>> = fields.keys().map(|key| find(key)).collect();
        let names_any = parts.iter().any(Result::is_ok);
        for ((key, field), part) in fields.iter().zip(parts) {
            let is_text = field.is_string() && json_number(field).is_none();
            if part.is_ok() || !(is_text && names_any) {
                self.json(part?, field, &format!("{path}.{key}"))?;
            }
        }
        Ok(())
    }

    /// One short list is filled up with zeros, but a whole array of them may be transposed.
    fn warn_of_short_rows(&mut self, place: &Place, rows: &[Value], path: &str) {
        let Shape::Array { element, .. } = &place.layout.shape else { return };
        let is_short = |row: &Value| {
            row.as_array()
                .is_some_and(|row| (row.len() as u64) < element.scalars && row.iter().all(Value::is_number))
        };
        if rows.len() > 1 && rows.iter().all(is_short) {
            let finding = format!(
                "each element of `{path}` has {} values, and is given fewer; the rest are zero",
                element.scalars
            );
            self.warnings.push(Diagnostic::new(finding));
        }
    }

    /// pandas writes NaN as `null`. One warning tells of them all.
    fn warn_of_null(&mut self, place: &Place, path: &str) {
        if matches!(place.layout.shape, Shape::Leaf(_)) && !std::mem::replace(&mut self.has_seen_null, true) {
            let effect = if self.expectation.is_some() { "is not compared" } else { "is not set" };
            self.warnings.push(
                Diagnostic::new(format!("`{path}` is given null, so it {effect}")).help("for NaN, write NaN"),
            );
        }
    }
}
