//! The table from the id in a record to its format.

use std::fmt::Display;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{Format, Tag, Template, json, mesa};
use crate::api_names::HASH_FORMATS;
use crate::diagnostic::error;
use crate::{Diagnostic, Error, Result, text};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum IdScheme {
    /// From 1, in the order that formats are added.
    #[default]
    Index,
    /// Mesa's hash, which is the same in every registry.
    Hash,
}

/// How a lowered shader finds its log. It is recorded for the application's sake; decoding ignores it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum LogBinding {
    Constants { address: u64, size: u32 },
    SpecializationConstants { address_low_id: u32, address_high_id: u32, size_id: u32 },
    Descriptor { set: u32, binding: u32 },
}

/// The formats of one or more shaders: what turns a log back into text.
#[derive(Clone, Debug, Default)]
pub struct Registry {
    /// Each format with its id. Adding one moves no other and changes no id.
    pub(crate) entries: Vec<(u32, Format)>,
    pub(crate) binding: Option<LogBinding>,
    /// Set for Mesa's tables: their logs have no trailer and their vectors another separator.
    pub(crate) from_mesa: bool,
    /// Places in `entries` by id, but for an id that counts its own place from 1, as most do.
    /// A Mesa format is found under both its hash and its index.
    pub(super) places: FxHashMap<u32, usize>,
    /// The id given to each format that was added, so that adding it again costs nothing. One with an index
    /// is stored as it came, so a digest finds it.
    indexed: FxHashMap<u64, u32>,
    hashed: FxHashMap<Format, u32>,
    /// For a hash that several formats have: the number that the last of them was marked with.
    marks: FxHashMap<u32, u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct Checkpoint {
    formats: usize,
    binding: Option<LogBinding>,
}

impl Registry {
    /// Reads a registry file: this crate's JSON, of any version so far, or Mesa's serialized table.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Ok(Self::read(bytes, "registry")?.0)
    }

    /// As [`Self::from_bytes`], with a warning if `file` is JSON but not UTF-8.
    pub(crate) fn read(bytes: &[u8], file: impl Display) -> Result<(Self, Option<Diagnostic>)> {
        if !is_json(bytes) {
            return Ok((mesa::read(bytes)?, None));
        }
        let text = text::decode(bytes);
        let warning = text.warning(file);
        let registry = json::read(&text.content).map_err(|error| text::explain(error, warning.as_slice()))?;
        Ok((registry, warning))
    }

    /// The registry file, in the earliest version of the JSON format that can hold it.
    pub fn to_json(&self) -> String {
        json::write(self)
    }

    /// The formats as Mesa serializes them, which leaves out types and source lines.
    pub fn to_mesa_table(&self) -> Vec<u8> {
        mesa::write(self.entries.iter().map(|(_, format)| format))
    }

    /// The id and text of each format, in the order they were added.
    pub fn formats(&self) -> impl ExactSizeIterator<Item = (u32, &[u8])> {
        self.entries.iter().map(|(id, format)| (*id, format.text()))
    }

    /// Adds the formats of other shaders that share the log.
    ///
    /// Fails if one id stands for two different formats, as is usual with indices. Where both say how
    /// their shader finds the log, this one's way is kept.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        let binding = self.binding.or(other.binding);
        self.merge_formats(other)?;
        self.binding = binding;
        Ok(())
    }

    fn merge_formats(&mut self, other: &Self) -> Result<()> {
        // With one side empty the other stays whole: Mesa's indices hold while there is one table.
        if self.entries.is_empty() {
            self.clone_from(other);
            return Ok(());
        }
        if other.entries.is_empty() {
            return Ok(());
        }
        let mut merged = Self { from_mesa: self.from_mesa && other.from_mesa, ..Self::default() };
        for (id, format) in self.entries.iter().chain(&other.entries) {
            merged.insert(*id, format.clone())?;
        }
        *self = merged;
        Ok(())
    }

    pub(crate) fn place_of(&self, id: u32) -> Option<usize> {
        let counted = (id as usize).wrapping_sub(1);
        match self.entries.get(counted) {
            Some((own, _)) if *own == id => Some(counted),
            _ => self.places.get(&id).copied(),
        }
    }

    pub(crate) fn holder_of(&self, id: u32) -> Option<&Format> {
        self.place_of(id).map(|place| &self.entries[place].1)
    }

    /// Registers the format of one call and returns its id. An equal format gets the same id again.
    pub(crate) fn add(&mut self, format: Format, scheme: IdScheme) -> Result<u32> {
        match scheme {
            IdScheme::Index => self.add_with_an_index(format),
            IdScheme::Hash => self.add_with_a_hash(format),
        }
    }

    fn add_with_an_index(&mut self, format: Format) -> Result<u32> {
        let digest = FxBuildHasher.hash_one(&format);
        if let Some(&id) = self.indexed.get(&digest).filter(|&&id| self.holder_of(id) == Some(&format)) {
            return Ok(id);
        }
        let id = self.unused_index();
        self.insert(id, format)?;
        self.indexed.insert(digest, id);
        Ok(id)
    }

    fn add_with_a_hash(&mut self, format: Format) -> Result<u32> {
        if let Some(&id) = self.hashed.get(&format) {
            return Ok(id);
        }
        let (id, stored) = self.with_a_hash(format.clone());
        self.insert(id, stored)?;
        self.hashed.insert(format, id);
        Ok(id)
    }

    /// For a copy of `original`, which has since grown: adds what that gained.
    #[cfg(has_layer)]
    pub(crate) fn catch_up_with(&mut self, original: &Self) {
        original.entries[self.entries.len()..].iter().for_each(|&(id, _)| self.copy_from(original, id));
    }

    /// Gives an id the format that it has in `original`, unless it has one already.
    #[cfg(has_layer)]
    pub(crate) fn copy_from(&mut self, original: &Self, id: u32) {
        if self.place_of(id).is_none()
            && let Some(format) = original.holder_of(id)
        {
            self.push(id, format.clone());
        }
    }

    pub(crate) fn checkpoint(&self) -> Checkpoint {
        Checkpoint { formats: self.entries.len(), binding: self.binding }
    }

    /// Forgets the formats that were added since the checkpoint. One that has lost its source line
    /// since, by sharing its hash, stays without.
    pub(crate) fn roll_back(&mut self, to: Checkpoint) {
        let lost = FxHashSet::from_iter(self.entries.drain(to.formats..).map(|(id, _)| id));
        self.places.retain(|_, place| *place < to.formats);
        self.indexed.retain(|_, id| !lost.contains(id));
        self.hashed.retain(|_, id| !lost.contains(id));
        self.binding = to.binding;
    }

    /// The next index, unless a hash happens to be that small.
    fn unused_index(&self) -> u32 {
        let next = self.entries.len() as u32 + 1;
        (next..).find(|&id| self.place_of(id).is_none()).expect("fewer than 2^32 formats")
    }

    /// The hash to register a format under, and the format to register.
    ///
    /// Mesa's hash covers strings and sizes alone. A call that shares those with another, yet must
    /// be told apart from it, gains a string that no argument points at, and with it its own hash.
    fn with_a_hash(&mut self, mut format: Format) -> (u32, Format) {
        // Another shader may pass other types of these sizes, and this registry would never know.
        if !print_alike(&format, &mesa::with_inferred_types(&format)) {
            let types: Vec<String> = format.args.iter().map(ToString::to_string).collect();
            format.push_string(format!("#{}", types.join(",")).as_bytes());
        }
        let hash = mesa::hash(&format);
        if !self.holder_of(hash).is_some_and(|holder| must_be_told_apart(holder, &format)) {
            return (hash, format);
        }
        loop {
            let mark = self.marks.entry(hash).or_insert(1);
            *mark += 1;
            let mut marked = format.clone();
            marked.push_string(format!("#{mark}").as_bytes());
            let own_hash = mesa::hash(&marked);
            if self.place_of(own_hash).is_none() {
                return (own_hash, marked);
            }
        }
    }

    /// For an id that no format has.
    fn push(&mut self, id: u32, format: Format) {
        self.entries.push((id, format));
        if id as usize != self.entries.len() {
            self.places.insert(id, self.entries.len() - 1);
        }
    }

    /// Gives an id to a format. If another has it, the two must print alike, and then share it.
    pub(super) fn insert(&mut self, id: u32, format: Format) -> Result<()> {
        let Some(place) = self.place_of(id) else {
            self.push(id, format);
            return Ok(());
        };
        let (_, holder) = &mut self.entries[place];
        if !print_alike(holder, &format) {
            return Err(clash(id, holder, &format));
        }
        // No place is better than the wrong one.
        if holder.location != format.location {
            holder.location = None;
        }
        Ok(())
    }
}

/// A Mesa table starts with a count of four bytes. One of them is zero, as none is in UTF-8 JSON.
fn is_json(bytes: &[u8]) -> bool {
    let is_utf16 = bytes.starts_with(b"\xff\xfe{\0") || bytes.starts_with(b"\xfe\xff\0{");
    is_utf16 || !bytes.iter().take(4).any(|&byte| byte == 0)
}

/// For a format that has the same hash as `holder`: whether it needs an id of its own.
fn must_be_told_apart(holder: &Format, format: &Format) -> bool {
    // Formats that differ in what is hashed have truly collided, which `insert` reports.
    let hashed_parts_agree = mesa::write([holder]) == mesa::write([format]);
    // An untagged record is Mesa's own, and keeps Mesa's hash at the price of its source line.
    let may_share = holder == format || (format.tag == Tag::None && print_alike(holder, format));
    hashed_parts_agree && !may_share
}

/// Whether any record gives the same text under both, as with a `%u` of an int and of a uint.
fn print_alike(a: &Format, b: &Format) -> bool {
    let same_record =
        (&a.strings, a.tag, a.origin, a.record_size()) == (&b.strings, b.tag, b.origin, b.record_size());
    same_record && (a.args == b.args || Template::new(a, b",") == Template::new(b, b","))
}

fn clash(id: u32, first: &Format, second: &Format) -> Error {
    let describe = |format: &Format| {
        let types: Vec<String> = format.args.iter().map(ToString::to_string).collect();
        let place = format.location.as_ref().map(|place| format!(" at {place}")).unwrap_or_default();
        format!("{format} ({}){place}", types.join(", "))
    };
    let both = format!("{} and {}", describe(first), describe(second));
    if id == mesa::hash(first) {
        error!(Usage, "two different formats have the hash {id:#010x}: {both}").help("reword one of them")
    } else {
        error!(Usage, "two different formats have the id {id}: {both}")
            .help(format!("lower shaders that share a log with {HASH_FORMATS}"))
    }
}
