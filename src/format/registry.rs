//! The table from the id in a record to its format.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Format, Tag, Template, json, mesa};
use crate::diagnostic::error;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IdScheme {
    Index,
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
    pub(crate) entries: Vec<(u32, Format)>,
    pub(crate) binding: Option<LogBinding>,
    /// Set for Mesa's tables: their logs have no trailer and their vectors another separator.
    pub(crate) from_mesa: bool,
    /// Places in `entries` by id. A Mesa format stands here under both its hash and its index.
    pub(super) places: FxHashMap<u32, usize>,
    /// The id given to each format that was added, so that adding it again costs nothing.
    added: FxHashMap<Format, u32>,
    /// How many formats have asked for each hash.
    claims: FxHashMap<u32, u32>,
}

impl Registry {
    /// Reads a registry file: this crate's JSON, of any version so far, or Mesa's serialized table.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        // A table's count of formats holds a zero byte, which UTF-8 JSON never does.
        let is_utf16 = bytes.starts_with(b"\xff\xfe{\0") || bytes.starts_with(b"\xfe\xff\0{");
        if is_utf16 || !bytes.iter().take(4).any(|&byte| byte == 0) {
            json::read(&crate::text::decode(bytes))
        } else {
            mesa::read(bytes)
        }
    }

    /// The registry file, in the current version of the JSON format.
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
    /// Fails if one id stands for two different formats, as is usual with indices.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        let mut merged = Self { from_mesa: other.from_mesa, ..Self::default() };
        merged.from_mesa &= self.from_mesa || self.entries.is_empty();
        for (id, format) in self.entries.iter().chain(&other.entries) {
            merged.insert(*id, format.clone())?;
        }
        // Mesa's indices mean something only while there is one table.
        if let [only] = [&*self, other].iter().filter(|side| !side.entries.is_empty()).collect::<Vec<_>>()[..]
        {
            merged = (*only).clone();
        }
        *self = merged;
        Ok(())
    }

    pub(crate) fn place_of(&self, id: u32) -> Option<usize> {
        self.places.get(&id).copied()
    }

    /// Registers the format of one call and returns its id.
    pub(crate) fn add(&mut self, mut format: Format, scheme: IdScheme) -> Result<u32> {
        if let Some(&id) = self.added.get(&format).filter(|_| scheme == IdScheme::Index) {
            return Ok(id);
        }
        let key = format.clone();
        let id = match scheme {
            IdScheme::Index => {
                let unused = (self.entries.len() as u32 + 1..).find(|id| !self.places.contains_key(id));
                unused.expect("fewer than 2^32 formats")
            }
            IdScheme::Hash => self.claim_hash(&mut format),
        };
        self.insert(id, format)?;
        if scheme == IdScheme::Index {
            self.added.insert(key, id);
        }
        Ok(id)
    }

    /// Mesa's hash covers strings and sizes alone. A call that shares those with another, yet must
    /// be told apart from it, gains a string that no argument points at, and with it its own hash.
    fn claim_hash(&mut self, format: &mut Format) -> u32 {
        let hash = mesa::hash(format);
        let Some((_, holder)) = self.place_of(hash).map(|place| &self.entries[place]) else { return hash };
        let same_table = mesa::write([holder]) == mesa::write([&*format]);
        // An untagged record is Mesa's own, and keeps Mesa's hash at the price of its source line.
        let shareable = holder == format || (format.tag == Tag::None && print_alike(holder, format));
        if shareable || !same_table {
            return hash;
        }
        loop {
            let claims = self.claims.entry(hash).or_insert(1);
            *claims += 1;
            let mut marked = format.clone();
            marked.push_string(format!("#{claims}").as_bytes());
            let id = mesa::hash(&marked);
            if !self.places.contains_key(&id) {
                *format = marked;
                return id;
            }
        }
    }

    pub(super) fn insert(&mut self, id: u32, format: Format) -> Result<()> {
        match self.place_of(id).map(|place| &mut self.entries[place].1) {
            Some(holder) if !print_alike(holder, &format) => return Err(clash(id, holder, &format)),
            // No place is better than the wrong one.
            Some(holder) => drop(holder.location.take_if(|held| Some(&*held) != format.location.as_ref())),
            None => {
                self.places.insert(id, self.entries.len());
                self.entries.push((id, format));
            }
        }
        Ok(())
    }
}

fn print_alike(a: &Format, b: &Format) -> bool {
    (&a.strings, a.tag, a.record_size()) == (&b.strings, b.tag, b.record_size())
        && (a.args == b.args || Template::new(a, b",") == Template::new(b, b","))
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
            .help("lower shaders that share a log with --hash-formats")
    }
}
