//! A registry as decoding uses it: a quick way from an id to its record's size and template.

use std::sync::OnceLock;

use super::layout::word;
use crate::format::{Format, Registry, Template};

/// A format, with what decoding works out from it.
#[derive(Debug)]
pub(super) struct Entry<'a> {
    pub format: &'a Format,
    pub record_size: usize,
    /// Compiled when the first message is rendered.
    pub template: OnceLock<Template>,
    #[cfg(feature = "cli")]
    pub json: OnceLock<Box<super::json::JsonTemplate>>,
}

#[derive(Debug)]
pub(super) struct FormatTable<'a> {
    pub entries: Vec<Entry<'a>>,
    pub registry: &'a Registry,
    /// Whether every id is its entry's place plus one, which spares the hash look-up.
    ids_are_indices: bool,
}

impl<'a> FormatTable<'a> {
    pub fn new(registry: &'a Registry) -> Self {
        let entry = |(_, format): &'a (u32, Format)| Entry {
            format,
            record_size: format.record_size() as usize,
            template: OnceLock::new(),
            #[cfg(feature = "cli")]
            json: OnceLock::new(),
        };
        Self {
            entries: registry.entries.iter().map(entry).collect(),
            registry,
            ids_are_indices: registry.entries.iter().zip(1..).all(|((id, _), index)| *id == index),
        }
    }

    /// None for an unknown id, and for 0, which stands where a record is not yet whole.
    #[inline]
    pub fn entry(&self, id: u32) -> Option<&Entry<'a>> {
        let place =
            if self.ids_are_indices { (id as usize).wrapping_sub(1) } else { self.registry.place_of(id)? };
        self.entries.get(place)
    }

    pub fn largest_record(&self) -> usize {
        self.entries.iter().map(|entry| entry.record_size).max().unwrap_or(0)
    }

    /// Where each whole record at the start of `bytes` begins, and where the last one ends.
    /// `bytes` is shorter than 4 GiB.
    pub fn find_records(&self, bytes: &[u8]) -> (Vec<u32>, usize) {
        let mut offsets = Vec::new();
        let mut at = 0;
        loop {
            let id = word(bytes, at);
            let Some(&Entry { record_size, .. }) = self.entry(id) else { break };
            if at + record_size > bytes.len() {
                break;
            }
            // Inside a run of one format, the next offset need not wait for the id to load.
            while at + record_size <= bytes.len() && word(bytes, at) == id {
                offsets.push(at as u32);
                at += record_size;
            }
        }
        (offsets, at)
    }
}
