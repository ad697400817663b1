//! Takes whole records out of a ring. Anyone may be writing anything to its words.

use std::sync::atomic::{AtomicU32, Ordering};

use super::layout;
use crate::buffer::catalog::Catalog;
use crate::buffer::layout::WORD_BYTES;
use crate::format::{Registry, Tag};

/// Room is freed at least this often, and a batch takes no more memory.
const BATCH_WORDS: usize = 1 << 19;

/// Records as a log has them, with no salt and no check word.
#[derive(Default)]
pub struct Batch {
    pub messages: Vec<u32>,
    /// The abort that follows the messages, if one does.
    pub abort: Vec<u32>,
}

impl Batch {
    pub fn is_empty(&self) -> bool {
        self.messages.is_empty() && self.abort.is_empty()
    }
}

pub struct Reader<'a> {
    header: &'a [AtomicU32],
    records: &'a [AtomicU32],
    /// The position of the next record.
    tail: u32,
    has_read_spare: bool,
}

impl<'a> Reader<'a> {
    /// `words` are the whole of a new ring, and `capacity` is a power of two.
    pub fn new(words: &'a [AtomicU32], capacity: u32) -> Self {
        let (header, rest) = words.split_at(index(layout::RECORDS));
        Self { header, records: &rest[..index(capacity)], tail: 0, has_read_spare: false }
    }

    #[cfg(test)]
    pub fn starting_at(words: &'a [AtomicU32], capacity: u32, tail: u32) -> Self {
        Self { tail, ..Self::new(words, capacity) }
    }

    pub fn tail(&self) -> u32 {
        self.tail
    }

    pub fn head(&self) -> u32 {
        self.load(layout::HEAD)
    }

    /// The bytes from the tail up to a position. None if no sound ring could hold that position.
    pub fn bytes_until(&self, position: u32) -> Option<u32> {
        let bytes = position.wrapping_sub(self.tail);
        (bytes as usize <= size_of_val(self.records) && bytes.is_multiple_of(WORD_BYTES)).then_some(bytes)
    }

    pub fn has_aborted(&self) -> bool {
        self.load(layout::ABORTED) != 0
    }

    /// Whether an abort that found the ring full has yet to be taken. It comes after all the rest.
    pub fn has_unread_spare(&self) -> bool {
        !self.has_read_spare && self.load(layout::SPARE_TAKEN) != 0
    }

    /// Exact once nothing writes.
    pub fn dropped(&self) -> u64 {
        u64::from(self.load(layout::DROPPED)) | u64::from(self.load(layout::DROPPED + WORD_BYTES)) << 32
    }

    /// Replaces the batch with the next whole records, up to an abort. Their room stays taken.
    pub fn take(&mut self, formats: &Registry, batch: &mut Batch) {
        let catalog = Catalog::new(formats);
        batch.messages.clear();
        batch.abort.clear();
        while batch.messages.len() < BATCH_WORDS {
            let start = batch.messages.len();
            let Some(found) = read(self.records, self.tail, &catalog, &mut batch.messages) else { break };
            self.tail = self.tail.wrapping_add(found.bytes);
            if found.aborts {
                return batch.abort.extend(batch.messages.drain(start..));
            }
        }
        if batch.is_empty() && self.has_unread_spare() {
            let spare = &self.header[index(layout::SPARE)..];
            self.has_read_spare = copy_whole(|at| spare.get(at), 0, &catalog, &mut batch.abort).is_some();
        }
    }

    /// Lets shaders use the room of all that was taken.
    pub fn free(&self) {
        self.header[index(layout::FREED)].store(self.tail, Ordering::Release);
    }

    /// Tells the layer that all that was taken has been printed.
    pub fn mark_printed(&self) {
        self.header[index(layout::PRINTED)].store(self.tail, Ordering::Release);
    }

    /// Moves on to the next whole record, by `most` bytes at most, and says by how many.
    pub fn pass_gap(&mut self, formats: &Registry, most: u32) -> u32 {
        let (catalog, mut scratch) = (Catalog::new(formats), Vec::new());
        let starts_a_record = |&bytes: &u32| {
            read(self.records, self.tail.wrapping_add(bytes), &catalog, &mut scratch).is_some()
        };
        let passed = (0..most).step_by(WORD_BYTES as usize).find(starts_a_record).unwrap_or(most);
        self.tail = self.tail.wrapping_add(passed);
        passed
    }

    fn load(&self, offset: u32) -> u32 {
        self.header[index(offset)].load(Ordering::Acquire)
    }
}

fn index(bytes: u32) -> usize {
    (bytes / WORD_BYTES) as usize
}

struct Found {
    /// In the ring, with the check word.
    bytes: u32,
    aborts: bool,
}

#[inline]
fn read(records: &[AtomicU32], position: u32, catalog: &Catalog, out: &mut Vec<u32>) -> Option<Found> {
    let (first, mask) = (index(position), records.len() - 1);
    copy_whole(|at| records.get((first + at) & mask), position, catalog, out)
}

/// Appends the record whose words `word_at` gives, if it is whole.
#[inline]
fn copy_whole<'a>(
    word_at: impl Fn(usize) -> Option<&'a AtomicU32>,
    position: u32,
    catalog: &Catalog,
    out: &mut Vec<u32>,
) -> Option<Found> {
    let load = |at: usize| word_at(at).map_or(0, |word| word.load(Ordering::Relaxed));
    let unsalted = |at: usize| load(at).wrapping_sub(layout::salt(position));
    let id = unsalted(0);
    let entry = catalog.entry(id)?;
    let (start, length) = (out.len(), entry.record_size / WORD_BYTES as usize);
    out.push(id);
    out.extend((1..length).map(unsalted));
    if out[start..].iter().copied().fold(position, layout::mix) != load(length) {
        out.truncate(start);
        return None;
    }
    let aborts = entry.format.tag == Tag::Staged { aborts: true };
    Some(Found { bytes: entry.record_size as u32 + WORD_BYTES, aborts })
}
