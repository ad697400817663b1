//! Finds the whole records of a log. Nothing in the bytes is trusted.

use std::sync::OnceLock;

use super::Message;
use super::layout::{self, HEADER_BYTES, word};
use crate::diagnostic::{ensure, error};
use crate::format::{Format, LogBinding, Registry, Template};
use crate::{Error, Result};

/// The messages that did not fit in a log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dropped {
    /// How many. A log without a trailer, such as Mesa's, does not count them.
    pub count: Option<u64>,
    /// The capacity, header included, that would have held every message.
    pub needed_capacity: u64,
}

/// A format, with what decoding works out from it.
#[derive(Debug)]
pub(super) struct Entry<'a> {
    pub format: &'a Format,
    pub record_size: usize,
    pub template: OnceLock<Template>,
}

/// A decoded log. It borrows the bytes and renders each message on demand.
#[derive(Debug)]
pub struct Log<'a> {
    /// The header and the whole records.
    pub(super) bytes: &'a [u8],
    /// Where each record starts, in the order that messages are given out.
    pub(super) offsets: Vec<u32>,
    pub(super) separator: Vec<u8>,
    pub(super) entries: Vec<Entry<'a>>,
    registry: &'a Registry,
    /// Whether every id is its entry's place plus one, which spares the hash look-up.
    ids_are_indices: bool,
    trailer: Option<&'a [u8]>,
    dropped: Option<Dropped>,
}

/// Decodes a log with the registry of the shaders that wrote it.
///
/// Fails on a damaged log; [`decode_damaged`] gives the messages before the damage as well.
pub fn decode<'a>(log: &'a [u8], formats: &'a Registry) -> Result<Log<'a>> {
    let (log, damage) = decode_damaged(log, formats);
    damage.map_or(Ok(log), Err)
}

/// Decodes every whole record up to the first fault, and returns the fault, with its offset, beside them.
pub fn decode_damaged<'a>(log: &'a [u8], formats: &'a Registry) -> (Log<'a>, Option<Error>) {
    let entry = |(_, format): &'a (u32, Format)| Entry {
        format,
        record_size: format.record_size() as usize,
        template: OnceLock::new(),
    };
    let mut decoded = Log {
        bytes: &[],
        offsets: Vec::new(),
        separator: if formats.from_mesa { b",".to_vec() } else { b", ".to_vec() },
        entries: formats.entries.iter().map(entry).collect(),
        registry: formats,
        ids_are_indices: formats.entries.iter().zip(1..).all(|((id, _), index)| *id == index),
        trailer: None,
        dropped: None,
    };
    let damage = decoded.read(log).err();
    (decoded, damage)
}

impl<'a> Log<'a> {
    /// The messages: in buffer order, until [`Self::sort_by_invocation`] is called.
    pub fn messages(&self) -> impl ExactSizeIterator<Item = Message<'_>> {
        self.offsets.iter().map(|&offset| self.message_at(offset))
    }

    /// Whether any invocation aborted.
    pub fn aborted(&self) -> bool {
        word(self.bytes, layout::ABORTED as usize) != 0
    }

    /// The first abort's message. A log without a trailer has the flag alone.
    pub fn abort_message(&self) -> Option<Message<'_>> {
        let record = &self.trailer.filter(|_| self.aborted())?[layout::ABORT_RECORD as usize..];
        let entry = self.entry(word(record, 0))?;
        Some(Message::new(entry, &record[..entry.record_size], &self.separator))
    }

    /// What did not fit, if anything.
    pub fn dropped(&self) -> Option<Dropped> {
        self.dropped
    }

    /// Sets the text between the scalars of a vector: `", "` at first, or `","` with a Mesa table.
    pub fn set_vector_separator(&mut self, separator: &str) {
        self.separator = separator.into();
        self.entries.iter_mut().for_each(|entry| drop(entry.template.take()));
    }

    /// Writes the log without its unused room. The result decodes to the same messages.
    pub fn save(&self, out: &mut impl std::io::Write) -> std::io::Result<()> {
        let (header, records) = self.bytes.split_at(self.bytes.len().min(HEADER_BYTES as usize));
        let size = if self.dropped.is_some() {
            word(header, layout::SIZE as usize)
        } else {
            self.bytes.len() as u32
        };
        let parts = [
            &size.to_le_bytes(),
            header.get(4..).unwrap_or_default(),
            records,
            self.trailer.unwrap_or_default(),
        ];
        parts.into_iter().try_for_each(|part| out.write_all(part))
    }

    #[inline]
    fn entry(&self, id: u32) -> Option<&Entry<'a>> {
        let place =
            if self.ids_are_indices { (id as usize).wrapping_sub(1) } else { self.registry.place_of(id)? };
        self.entries.get(place)
    }

    #[inline]
    pub(super) fn message_at(&self, offset: u32) -> Message<'_> {
        let record = &self.bytes[offset as usize..];
        let entry = self.entry(word(record, 0)).expect("`read` found this record");
        Message::new(entry, &record[..entry.record_size], &self.separator)
    }

    fn read(&mut self, log: &'a [u8]) -> Result<()> {
        ensure!(
            log.len() >= HEADER_BYTES as usize,
            Malformed,
            "the log ends at offset {}, in its header",
            log.len()
        );
        layout::check_size(log.len() as u64)?;
        let (body, trailer) = if self.registry.from_mesa { (log, None) } else { layout::split(log)? };
        let size = word(body, layout::SIZE as usize) as usize;
        ensure!(
            size >= HEADER_BYTES as usize,
            Malformed,
            "the log's size, at offset 0, is {size}; it starts at 8"
        );
        let end = self.find_records(&body[..size.min(body.len())]);
        (self.bytes, self.trailer) = (&body[..end], trailer);

        let id = word(&body[..size.min(body.len())], end);
        let count = trailer.map_or(0, |trailer| layout::counter(trailer, layout::DROPPED_COUNT));
        if let Some(trailer) = trailer.filter(|_| count > 0) {
            let needed_capacity = layout::counter(trailer, layout::DROPPED_BYTES).saturating_add(end as u64);
            self.dropped = Some(Dropped { count: Some(count), needed_capacity });
        }
        if id != 0 && self.entry(id).is_none() {
            return Err(error!(
                Malformed,
                "the record at offset {end} has the unknown format id {id} ({id:#x})"
            )
            .help("give the registry of every shader that wrote to this log"));
        }
        // The record that first overflowed leaves a gap, of zeros and smaller than itself.
        let largest = self.entries.iter().map(|entry| entry.record_size).max().unwrap_or(0);
        let is_full = body.len() - end <= largest && body[end..].iter().all(|&byte| byte == 0);
        let overflowed_uncounted = match self.registry.binding {
            _ if self.registry.from_mesa => is_full || (size > body.len() && id == 0),
            _ if !is_full || size <= log.len() || log.len() >= layout::SMALLEST_WITH_TRAILER as usize => {
                false
            }
            // A small buffer that is exactly full looks like a saved log that was cut between records.
            Some(LogBinding::Constants { .. } | LogBinding::Descriptor { .. }) => true,
            _ => end + 4 <= body.len(),
        };
        if end < size && overflowed_uncounted {
            self.dropped = Some(Dropped { count: None, needed_capacity: size as u64 });
        } else if end < size && !(count > 0 && is_full) {
            ensure!(
                id != 0 || end + 4 > body.len(),
                Malformed,
                "the record at offset {end} was never finished"
            );
            return Err(error!(
                Malformed,
                "the log is cut short at offset {end}: its header counts {size} bytes"
            ));
        }
        let abort_id = trailer.map_or(0, |trailer| word(trailer, layout::ABORT_RECORD as usize));
        ensure!(
            abort_id == 0 || self.entry(abort_id).is_some(),
            Malformed,
            "the abort record at offset {} has the unknown format id {abort_id}",
            body.len()
        );
        Ok(())
    }

    /// Notes each whole record, and returns the offset after the last.
    fn find_records(&mut self, written: &[u8]) -> usize {
        let mut offsets = Vec::new();
        let mut at = HEADER_BYTES as usize;
        while let Some(entry) =
            self.entry(word(written, at)).filter(|entry| at + entry.record_size <= written.len())
        {
            // Inside a run of one format, the next offset need not wait for the id to load.
            let (id, size) = (word(written, at), entry.record_size);
            while at + size <= written.len() && word(written, at) == id {
                offsets.push(at as u32);
                at += size;
            }
        }
        self.offsets = offsets;
        at
    }
}
