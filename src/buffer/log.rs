//! Whole records that have been found, seen as messages.

use std::io::{self, Write};

use super::catalog::FormatTable;
use super::layout::{self, HEADER_BYTES, word};
use super::{Message, seal};
use crate::format::Registry;

/// The messages that did not fit in a log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dropped {
    /// How many. A log without a trailer, such as Mesa's, does not count them.
    pub count: Option<u64>,
    /// The capacity, header included, that would have held every message.
    pub needed_capacity: u64,
}

impl Dropped {
    /// With those of another filling of the same buffer.
    #[cfg(feature = "gpu")]
    pub(crate) fn and(self, other: Self) -> Self {
        Self {
            count: self.count.zip(other.count).map(|(own, more)| own.saturating_add(more)),
            needed_capacity: self.needed_capacity.max(other.needed_capacity),
        }
    }
}

/// What a log says beside its records.
#[derive(Debug, Default)]
pub(super) struct Ending<'a> {
    /// The header's words.
    pub size: u32,
    pub aborted: u32,
    pub trailer: Option<&'a [u8]>,
    pub dropped: Option<Dropped>,
}

/// A decoded log. It borrows the bytes and renders each message on demand.
#[derive(Debug)]
pub struct Log<'a> {
    /// Whole records, and nothing else.
    pub(super) records: &'a [u8],
    /// Where each record starts, in the order that messages are given out.
    pub(super) offsets: Vec<u32>,
    pub(super) catalog: FormatTable<'a>,
    pub(super) ending: Ending<'a>,
    separator: Vec<u8>,
}

impl<'a> Log<'a> {
    /// The whole records at the start of `bytes`, with no abort and no drop.
    pub(super) fn of_records(bytes: &'a [u8], formats: &'a Registry) -> Self {
        let catalog = FormatTable::new(formats);
        let (offsets, end) = catalog.find_records(bytes);
        let separator = if formats.from_mesa { "," } else { ", " };
        Self {
            records: &bytes[..end],
            offsets,
            catalog,
            ending: Ending::default(),
            separator: separator.into(),
        }
    }

    /// The messages: in buffer order, until [`Self::sort_by_invocation`] is called.
    pub fn messages(&self) -> impl ExactSizeIterator<Item = Message<'_>> {
        self.offsets.iter().map(|&offset| self.message_at(offset))
    }

    /// Whether any invocation aborted.
    pub fn aborted(&self) -> bool {
        self.ending.aborted != 0
    }

    /// The first abort's message. A log without a trailer has the flag alone.
    pub fn abort_message(&self) -> Option<Message<'_>> {
        let trailer = self.ending.trailer.filter(|_| self.aborted())?;
        self.message_in(&trailer[layout::ABORT_RECORD as usize..])
    }

    /// What did not fit, if anything.
    pub fn dropped(&self) -> Option<Dropped> {
        self.ending.dropped
    }

    /// Sets the text between the scalars of a vector: `", "` at first, or `","` with a Mesa table.
    pub fn set_vector_separator(&mut self, separator: &str) {
        self.separator = separator.into();
        for entry in &mut self.catalog.entries {
            entry.template.take();
            #[cfg(feature = "cli")]
            entry.json.take();
        }
    }

    /// Writes the log without its unused room. The result decodes to the same messages, and if it has
    /// a trailer, refuses a registry that would give others.
    pub fn save(&self, out: &mut impl Write) -> io::Result<()> {
        let Ending { size, aborted, trailer, dropped } = self.ending;
        // A size past the last record is what shows that the log overflowed.
        let size = if dropped.is_some() { size } else { HEADER_BYTES + self.records.len() as u32 };
        out.write_all(&size.to_le_bytes())?;
        out.write_all(&aborted.to_le_bytes())?;
        out.write_all(self.records)?;
        let Some(trailer) = trailer else { return Ok(()) };
        out.write_all(&seal::of(self.catalog.registry))?;
        out.write_all(&trailer[..layout::MARKER as usize])?;
        out.write_all(&layout::SEALED_MARKER_VALUE.to_le_bytes())
    }

    /// A sum over its records, whatever their order.
    #[cfg(feature = "gpu")]
    pub(crate) fn digest(&self) -> u64 {
        self.messages().map(|message| xxhash_rust::xxh3::xxh3_64(message.record())).fold(0, u64::wrapping_add)
    }

    /// For the last piece of a run that was given out in pieces: counts what the earlier ones dropped.
    #[cfg(feature = "gpu")]
    pub(crate) fn add_dropped(&mut self, earlier: Option<Dropped>) {
        self.ending.dropped = self.ending.dropped.into_iter().chain(earlier).reduce(Dropped::and);
    }

    /// Keeps only how the log ends.
    #[cfg(feature = "gpu")]
    pub(crate) fn forget_messages(&mut self) {
        (self.records, self.offsets) = (&[], Vec::new());
    }

    /// For a log whose records were no messages.
    #[cfg(feature = "gpu")]
    pub(crate) fn forget_drops(&mut self) {
        self.ending.dropped = None;
    }

    #[inline]
    pub(super) fn message_at(&self, offset: u32) -> Message<'_> {
        self.message_in(&self.records[offset as usize..]).expect("a record was found here")
    }

    /// `bytes` start with a whole record, unless its id is unknown.
    #[inline]
    fn message_in<'b>(&'b self, bytes: &'b [u8]) -> Option<Message<'b>> {
        let entry = self.catalog.entry(word(bytes, 0))?;
        Some(Message::new(entry, &bytes[..entry.record_size], &self.separator))
    }
}
