//! Which columns of a table, or fields of a structured array, fill an element.
//!
//! A heading counts only if it is the whole name of a part. Where the names leave a choice, the error
//! shows how to make it.

mod names;
mod selection;
mod target;

use super::path::last_name;
use crate::diagnostic::error;
use crate::{Error, Result};
pub use names::key;
use names::{HeaderIndex, INDEX_NAMES, spellings};
pub use selection::Selection;
pub use target::ElementShape;
use target::{ElementPart, holds_structs, list_parts};

/// Of columns, in an error.
pub const MOST_LISTED: usize = 24;

#[derive(Clone, Debug, PartialEq)]
pub struct Heading {
    pub name: String,
    pub holds: Holds,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Holds {
    Numbers,
    /// With digits, it may be numbers in a form that cannot be read, such as `1'234`.
    Text {
        has_digits: bool,
    },
    /// Row names, or no cell at all.
    Nothing,
}

/// Every column but the row names.
pub fn all(header: &[Heading]) -> Vec<usize> {
    (0..header.len()).filter(|&column| header[column].holds != Holds::Nothing).collect()
}

pub enum Choice {
    /// One for each scalar of an element.
    ByName(Vec<usize>),
    /// The names say nothing, so these are taken as a table with no header is.
    InOrder(Vec<usize>),
}

pub fn choose(header: &[Heading], target: &ElementShape) -> Result<Choice> {
    let (names, element) = (HeaderIndex::new(header), target.element());
    let mut missing = match names.of_element(element, target.path)? {
        Ok(columns) => return Ok(Choice::ByName(columns)),
        Err(part) => part,
    };
    // Such as a lone `vec3`, whose scalars may be a row.
    if element.scalars == 1 && (2..=4).contains(&target.layout.scalars) {
        missing = target.path.to_owned();
        if let Ok(columns) = names.of_element(target.layout, target.path)? {
            return Ok(Choice::ByName(columns));
        }
    }
    let numbers = names.numbers();
    // Values follow their time or their index, and may all be unreadable.
    let may_lead_values = |column: usize| {
        let is_an_index = INDEX_NAMES.contains(&&*names.keys[column]);
        let may_be_values = |later: &Heading| is_an_index || later.holds == Holds::Text { has_digits: true };
        header[column + 1..].iter().any(may_be_values)
    };
    let is_one_list = element.scalars == 1 && matches!(numbers[..], [only] if !may_lead_values(only));
    let fills_a_vector = element.scalars > 1
        && !holds_structs(element)
        && numbers.len() as u64 == element.scalars
        && names.are_in_order();
    if is_one_list || fills_a_vector || names.are_automatic() {
        return Ok(Choice::InOrder(numbers));
    }
    Err(no_column(header, &numbers, &missing, element.scalars))
}

pub fn are_named_in(header: &[Heading], target: &ElementShape) -> bool {
    matches!(choose(header, target), Ok(Choice::ByName(_)))
}

/// How many of its components the columns give to a vertex attribute, which a device fills up. A column
/// that follows them may be one more, unless it is another vector's or has one of the `others`' names.
pub fn row_length(header: &[Heading], target: &ElementShape, others: &[&str]) -> Option<usize> {
    let (names, count) = (HeaderIndex::new(header), target.element().scalars as usize);
    if names.are_automatic() {
        return Some(names.numbers().len());
    }
    let own = names.vector(&[last_name(target.path).to_owned()], count, true).ok()??;
    let next = own.iter().max()? + 1;
    let is_anothers = |column: usize| {
        others.iter().any(|other| spellings(last_name(other)).contains(&names.keys[column]))
            || names.vectors().iter().any(|(_, columns)| columns.contains(&column))
    };
    Some(if names.numbers().contains(&next) && !is_anothers(next) { count } else { own.len().min(count) })
}

/// Whether any heading is the name of a member or a component.
pub fn names_a_part(header: &[Heading], target: &ElementShape) -> bool {
    let (names, mut parts) = (HeaderIndex::new(header), Vec::new());
    list_parts(target.element(), String::new(), header.len().max(64), &mut parts);
    let is_named = |ElementPart { path, count }: &ElementPart| match count {
        None => names.by_key.contains_key(&key(path)),
        Some(_) => [&key(path), ""].iter().any(|stem| names.by_key.contains_key(&format!("{stem}x"))),
    };
    parts.iter().any(is_named) || names.vectors().iter().any(|(_, columns)| columns.len() > 1)
}

/// For a table whose columns have no names.
pub fn help_by_number(target: &ElementShape) -> String {
    let first = Vec::from_iter((0..target.element().scalars).take(MOST_LISTED).map(|one| one.to_string()));
    format!(
        "add the columns to the file's name, as in `:{}`, or `:*` to take all, row by row",
        first.join(",")
    )
}

fn no_column(header: &[Heading], numbers: &[usize], missing: &str, scalars: u64) -> Error {
    let spell = |&column: &usize| match &header[column].name {
        name if name.is_empty() || name.contains([',', ':']) => column.to_string(),
        name => name.escape_debug().to_string(),
    };
    let listed = Vec::from_iter(numbers.iter().take(MOST_LISTED).map(spell));
    let more = if numbers.len() > MOST_LISTED { ", ..." } else { "" };
    // The first columns are mostly a time or an id.
    let last = &numbers[numbers.len().saturating_sub(scalars as usize)..];
    let example = Vec::from_iter(last.iter().take(MOST_LISTED).map(spell)).join(",");
    let order = if scalars > 1 { " in the order of an element's values" } else { "" };
    let error = error!(Usage, "no column is named for `{missing}`; it has {}{more}", listed.join(", "));
    match numbers.len() as u64 {
        0 => error!(Usage, "no column is named for `{missing}`, and none holds numbers"),
        count if count < scalars => error.help(format!(
            "an element has {scalars} values: add the columns that it lacks, or `:*` to the file's name for a flat list"
        )),
        _ => error.help(format!(
            "add the columns to the file's name{order}, as in `:{example}`, or `:*` to take all, row by row"
        )),
    }
}
