//! JSON, with the words that Python writes for numbers that are not finite.
//!
//! A document stays text, and is walked a value at a time: a tree of it would take sixteen times as much.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use serde::de::{self, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::grid::{Grid, Origin};
use super::number::parse_number;
use super::numbers::{Gatherer, out_of_memory};
use crate::diagnostic::error;
use crate::format::Number;
use crate::{Error, Result};

const PYTHON_WORDS: [&str; 3] = ["NaN", "Infinity", "-Infinity"];
/// Of arrays and objects, as serde_json has it.
pub const MOST_NESTING: usize = 128;

/// Valid JSON.
#[derive(Clone, Debug, PartialEq)]
pub struct Document(Arc<String>);

/// One value of a document.
#[derive(Clone, Copy)]
pub struct Json<'a>(&'a str);

impl Document {
    pub fn read(mut text: String) -> Result<Self> {
        let check = |text: &str| serde_json::from_str::<IgnoredAny>(text).map(drop);
        let mut checked = check(&text);
        if checked.is_err() && PYTHON_WORDS.iter().any(|word| text.contains(word)) {
            text = with_words_quoted(&text)?;
            checked = check(&text);
        }
        checked.map(|()| Self(Arc::new(text))).map_err(not_json)
    }

    pub fn root(&self) -> Json<'_> {
        Json(self.0.trim_ascii())
    }
}

fn not_json(cause: serde_json::Error) -> Error {
    error!(Malformed, "not valid JSON: {cause}")
}

impl<'a> Json<'a> {
    pub fn is_array(self) -> bool {
        self.0.starts_with('[')
    }

    pub fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    pub fn is_string(self) -> bool {
        self.0.starts_with('"')
    }

    pub fn is_null(self) -> bool {
        self.0 == "null"
    }

    /// A string may spell one, as `"0xff"` and `"nan"` do.
    pub fn number(self) -> Option<Number> {
        match self.is_string() {
            true => parse_number(&serde_json::from_str::<Key>(self.0).ok()?.0),
            false if self.is_array() || self.is_object() => None,
            false => parse_number(self.0),
        }
    }

    /// Visits an array's items, whose keys are empty, or an object's fields, and counts them.
    pub fn each(self, visit: impl FnMut(&str, Self) -> Result<()>) -> Result<usize> {
        let mut walk = PartVisitor { visit, failure: None };
        let count = serde_json::Deserializer::from_str(self.0).deserialize_any(&mut walk);
        count.map_err(|cause| walk.failure.unwrap_or_else(|| not_json(cause)))
    }

    /// Of an array.
    pub fn first(self) -> Option<Self> {
        let mut rest = serde_json::Deserializer::from_str(self.0.strip_prefix('[')?);
        <&RawValue>::deserialize(&mut rest).ok().map(|item| Self(item.get()))
    }

    /// The field of that name, if it is an object with one. Otherwise, itself.
    pub fn part_for(self, name: &str) -> Self {
        let mut part = self;
        if self.is_object() {
            _ = self.each(|key, field| {
                part = if key == name { field } else { part };
                Ok(())
            });
        }
        part
    }

    /// Of the first row, in an array of arrays of numbers.
    pub fn row_length(self) -> Option<usize> {
        let row = self.first().filter(|row| row.first().is_some_and(|cell| cell.number().is_some()))?;
        row.each(|_, _| Ok(())).ok()
    }

    /// Nested arrays of numbers as a grid, if they are rectangular.
    pub fn grid(self, is_for_floats: bool) -> Result<Option<Grid>> {
        let rank = self.0.bytes().take_while(|byte| *byte == b'[' || byte.is_ascii_whitespace());
        let rank = rank.filter(|byte| *byte == b'[').count().min(MOST_NESTING);
        let (mut shape, mut numbers) = (vec![None; rank], Gatherer::new(is_for_floats));
        match self.gather(&mut shape, &mut numbers) {
            Ok(()) => {
                let origin = if rank > 1 { Origin::Array } else { Origin::List };
                Ok(Some(Grid::new(numbers.finish(), shape.into_iter().flatten().collect(), origin)))
            }
            Err(error) if error.kind() == crate::ErrorKind::Limit => Err(error),
            Err(_) => Ok(None),
        }
    }

    /// `shape` has the lengths of its own axis and the inner ones, once they have been seen.
    fn gather(self, shape: &mut [Option<usize>], numbers: &mut Gatherer) -> Result<()> {
        let uneven = || error!(Usage, "it is no rectangle of numbers");
        match shape {
            [] => numbers.push(self.number().ok_or_else(uneven)?),
            [own, inner @ ..] if self.is_array() => {
                let length = self.each(|_, item| item.gather(inner, numbers))?;
                if *own.get_or_insert(length) == length { Ok(()) } else { Err(uneven()) }
            }
            _ => Err(uneven()),
        }
    }
}

impl fmt::Display for Json<'_> {
    /// Its start, fit for a terminal.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = self.0.chars().take(80).map(|one| if one.is_control() { '\u{fffd}' } else { one });
        f.write_str(&String::from_iter(shown))
    }
}

/// A string, which is copied only if it has an escape.
#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

/// Hands each part of an array or an object to `visit`, and keeps its error, for which serde has no room.
struct PartVisitor<F> {
    visit: F,
    failure: Option<Error>,
}

impl<'a, F: FnMut(&str, Json<'a>) -> Result<()>> PartVisitor<F> {
    fn part<E: de::Error>(&mut self, key: &str, value: &'a RawValue) -> Result<usize, E> {
        self.failure = (self.visit)(key, Json(value.get())).err();
        if self.failure.is_some() { Err(E::custom("")) } else { Ok(1) }
    }
}

impl<'a, F: FnMut(&str, Json<'a>) -> Result<()>> Visitor<'a> for &mut PartVisitor<F> {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array or an object")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<usize, A::Error> {
        let mut count = 0;
        while let Some(item) = items.next_element()? {
            count += self.part("", item)?;
        }
        Ok(count)
    }

    fn visit_map<A: MapAccess<'a>>(self, mut fields: A) -> Result<usize, A::Error> {
        let mut count = 0;
        while let Some((Key(key), field)) = fields.next_entry()? {
            count += self.part(&key, field)?;
        }
        Ok(count)
    }
}

/// As strings they are numbers to us.
fn with_words_quoted(text: &str) -> Result<String> {
    let words = text.matches("NaN").count() + text.matches("Infinity").count();
    let (mut quoted, mut rest) = (String::new(), text);
    quoted.try_reserve_exact(text.len() + 2 * words).map_err(|_| out_of_memory())?;
    let (mut is_in_a_string, mut is_escaped) = (false, false);
    while let Some(character) = rest.chars().next() {
        if let Some(word) = PYTHON_WORDS.into_iter().find(|word| !is_in_a_string && rest.starts_with(word)) {
            quoted.extend(["\"", word, "\""]);
            rest = &rest[word.len()..];
            continue;
        }
        is_in_a_string ^= character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        quoted.push(character);
        rest = &rest[character.len_utf8()..];
    }
    Ok(quoted)
}
