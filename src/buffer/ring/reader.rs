//! Takes whole records out of a ring. Anyone may be writing anything to its words.

use std::sync::atomic::{AtomicU32, Ordering};

use super::layout;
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
    /// The checks' events, which have no order among the messages.
    pub events: Vec<u32>,
    /// Only those of these records, since decoding takes time for each format that it is given.
    pub formats: Registry,
}

impl Batch {
    pub fn is_empty(&self) -> bool {
        self.messages.is_empty() && self.abort.is_empty() && self.events.is_empty()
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

    /// Where reservations are known to reach. The records that have been taken outrank a stale `HEAD`.
    pub fn head(&self) -> u32 {
        if self.has_stale_head() { self.tail } else { self.load(layout::HEAD) }
    }

    /// As [`Self::head`], once nothing writes. If a wild store has set `HEAD` back, `TAKEN` still counts all
    /// that was printed since.
    pub fn last_head(&self) -> u32 {
        let taken = self.load(layout::TAKEN);
        if self.has_stale_head() && !self.has_passed(taken) { taken } else { self.head() }
    }

    pub fn has_stale_head(&self) -> bool {
        self.has_passed(self.load(layout::HEAD))
    }

    fn has_passed(&self, position: u32) -> bool {
        position.is_multiple_of(WORD_BYTES) && position.wrapping_sub(self.tail).cast_signed() < 0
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
        batch.messages.clear();
        batch.abort.clear();
        batch.events.clear();
        batch.formats = Registry::default();
        while batch.messages.len() + batch.events.len() < BATCH_WORDS {
            let Some(shape) = self.shape_at(self.tail, formats) else { break };
            if shape.id >= layout::EVENT_IDS {
                if !self.take_run(shape, &mut batch.events) {
                    break;
                }
                continue;
            }
            let out = if shape.aborts { &mut batch.abort } else { &mut batch.messages };
            if !self.take_run(shape, out) {
                break;
            }
            batch.formats.copy_from(formats, shape.id);
            if shape.aborts {
                return;
            }
        }
        if batch.is_empty() && self.has_unread_spare() {
            self.take_spare(formats, batch);
        }
    }

    /// Takes the whole records of one format that come next, or one abort. Says whether there were any.
    fn take_run(&mut self, shape: RecordShape, out: &mut Vec<u32>) -> bool {
        let (start, mut tail) = (out.len(), self.tail);
        let most = if shape.aborts { 1 } else { BATCH_WORDS };
        while out.len() < most && copy_whole(self.words_from(tail), tail, shape, out) {
            tail = tail.wrapping_add(shape.bytes_in_ring());
        }
        self.tail = tail;
        out.len() > start
    }

    fn take_spare(&mut self, formats: &Registry, batch: &mut Batch) {
        let spare = &self.header[index(layout::SPARE)..];
        let word_at = |at: usize| spare.get(at).map_or(0, |word| word.load(Ordering::Relaxed));
        let Some(shape) = RecordShape::of(word_at(0), 0, formats) else { return };
        self.has_read_spare = copy_whole(word_at, 0, shape, &mut batch.abort);
        batch.formats.copy_from(formats, shape.id);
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
        let passed = self.bytes_until_a_record(formats, most).unwrap_or(most);
        self.tail = self.tail.wrapping_add(passed);
        passed
    }

    /// From the tail to the next whole record, if one starts in fewer than `most`.
    pub fn bytes_until_a_record(&self, formats: &Registry, most: u32) -> Option<u32> {
        let mut scratch = Vec::new();
        let starts_a_record = |&bytes: &u32| {
            let position = self.tail.wrapping_add(bytes);
            let shape = self.shape_at(position, formats);
            shape.is_some_and(|shape| copy_whole(self.words_from(position), position, shape, &mut scratch))
        };
        (0..most).step_by(WORD_BYTES as usize).find(starts_a_record)
    }

    fn shape_at(&self, position: u32, formats: &Registry) -> Option<RecordShape> {
        RecordShape::of(self.words_from(position)(0), position, formats)
    }

    #[inline]
    fn words_from(&self, position: u32) -> impl Fn(usize) -> u32 {
        let (records, first) = (self.records, index(position));
        move |at| records[(first + at) & (records.len() - 1)].load(Ordering::Relaxed)
    }

    fn load(&self, offset: u32) -> u32 {
        self.header[index(offset)].load(Ordering::Acquire)
    }
}

fn index(bytes: u32) -> usize {
    (bytes / WORD_BYTES) as usize
}

/// What a format says of its records.
#[derive(Clone, Copy)]
struct RecordShape {
    id: u32,
    /// With the id, and without the check word.
    words: usize,
    aborts: bool,
}

impl RecordShape {
    /// Of the record that starts with this word. None if it holds no format's id, and no event's.
    fn of(first_word: u32, position: u32, formats: &Registry) -> Option<Self> {
        let id = first_word.wrapping_sub(layout::salt(position));
        if let Some(more_words) = id.checked_sub(layout::EVENT_IDS) {
            return Some(Self { id, words: 1 + more_words as usize, aborts: false });
        }
        let format = formats.holder_of(id)?;
        let aborts = format.tag == Tag::Staged { aborts: true };
        Some(Self { id, words: index(format.record_size()), aborts })
    }

    fn bytes_in_ring(self) -> u32 {
        WORD_BYTES * (self.words as u32 + 1)
    }
}

/// Appends the record whose words `word_at` gives, if it has this shape and is whole.
#[inline]
fn copy_whole(word_at: impl Fn(usize) -> u32, position: u32, shape: RecordShape, out: &mut Vec<u32>) -> bool {
    let (start, salt, mut check) = (out.len(), layout::salt(position), position);
    if word_at(0).wrapping_sub(salt) != shape.id {
        return false;
    }
    out.extend((0..shape.words).map(|at| {
        let word = word_at(at).wrapping_sub(salt);
        check = layout::mix(check, word);
        word
    }));
    let is_whole = check == word_at(shape.words) && out[start] == shape.id;
    if !is_whole {
        out.truncate(start);
    }
    is_whole
}
