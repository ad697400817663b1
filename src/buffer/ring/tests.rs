//! The reader against a writer that follows `docs/formats.md`, and against one that follows nothing.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::{Batch, Reader, layout};
use crate::format::{ArgType, Format, IdScheme, Part, Registry, Scalar, Tag};

const CAPACITY: u32 = 256;
const ABORT: u32 = 4;

/// The ids 1 to 3 have that many arguments, and [`ABORT`] has only its five words of tag.
fn formats() -> Registry {
    let mut formats = Registry::default();
    for count in 1..=3 {
        let args = vec![ArgType::new([Part { scalar: Scalar::U32, count: 1 }]); count];
        formats.add(Format { args, ..Format::new(b"%u", None) }, IdScheme::Index).unwrap();
    }
    formats
        .add(Format { tag: Tag::Staged { aborts: true }, ..Format::new(b"no", None) }, IdScheme::Index)
        .unwrap();
    formats
}

struct Ring(Vec<AtomicU32>);

impl Ring {
    fn new() -> Self {
        Self((0..(layout::RECORDS + CAPACITY) / 4).map(|_| AtomicU32::new(0)).collect())
    }

    fn word(&self, offset: u32) -> &AtomicU32 {
        &self.0[offset as usize / 4]
    }

    /// Takes room for a record, and gives the stores that would write it. None if it does not fit.
    fn reserve(&self, record: &[u32]) -> Option<Vec<(u32, u32)>> {
        let (position, bytes) = (self.word(layout::HEAD).load(Relaxed), 4 * (record.len() as u32 + 1));
        let in_use = position.wrapping_sub(self.word(layout::FREED).load(Relaxed));
        (in_use + bytes <= CAPACITY).then(|| {
            self.word(layout::HEAD).fetch_add(bytes, Relaxed);
            let place = |index: u32| layout::RECORDS + position.wrapping_add(4 * index) % CAPACITY;
            stored(record, position).into_iter().zip(0..).map(|(word, index)| (place(index), word)).collect()
        })
    }

    fn write(&self, record: &[u32]) {
        self.reserve(record)
            .unwrap()
            .into_iter()
            .for_each(|(offset, word)| self.word(offset).store(word, Relaxed));
    }
}

fn stored(record: &[u32], position: u32) -> Vec<u32> {
    let check = record.iter().copied().fold(position, layout::mix);
    record.iter().map(|word| word.wrapping_add(layout::salt(position))).chain([check]).collect()
}

fn take(reader: &mut Reader) -> Batch {
    let mut batch = Batch::default();
    reader.take(&formats(), &mut batch);
    reader.free();
    batch
}

#[test]
fn records_whose_words_land_in_any_order_come_out_whole_once_and_in_order_across_the_wrap() {
    for seed in 0..20 {
        let (mut random, ring) = (fastrand::Rng::with_seed(seed), Ring::new());
        let start = 0_u32.wrapping_sub(4 * random.u32(..2000));
        ring.word(layout::HEAD).store(start, Relaxed);
        let mut reader = Reader::starting_at(&ring.0, CAPACITY, start);
        reader.free();
        let (mut written, mut read, mut pending) = (Vec::new(), Vec::new(), Vec::new());
        while written.len() < 5000 || !pending.is_empty() {
            if written.len() < 5000 && random.u8(..4) == 0 {
                // Few values, so that a stale word often looks right.
                let id = random.u32(1..=3);
                let record: Vec<u32> = [id].into_iter().chain((0..id).map(|_| random.u32(..2))).collect();
                if let Some(stores) = ring.reserve(&record) {
                    written.extend(record);
                    pending.extend(stores);
                }
            } else if !pending.is_empty() {
                let (offset, word) = pending.swap_remove(random.usize(..pending.len()));
                ring.word(offset).store(word, Relaxed);
            }
            read.extend(take(&mut reader).messages);
            assert!(!pending.is_empty() || read.len() == written.len(), "seed {seed}: the reader is stuck");
        }
        assert!(read == written, "seed {seed}");
    }
}

#[test]
fn an_abort_ends_a_batch() {
    let ring = Ring::new();
    [&[1, 7][..], &[ABORT, 9, 6, 1, 2, 3], &[1, 8]].into_iter().for_each(|record| ring.write(record));
    let mut reader = Reader::new(&ring.0, CAPACITY);
    let (first, second) = (take(&mut reader), take(&mut reader));
    assert_eq!((first.messages, first.abort), (vec![1, 7], vec![ABORT, 9, 6, 1, 2, 3]));
    assert_eq!((second.messages, second.abort), (vec![1, 8], vec![]));
}

#[test]
fn the_spare_record_is_read_once_after_the_rest() {
    let (ring, abort) = (Ring::new(), [ABORT, 9, 6, 1, 2, 3]);
    ring.write(&[1, 7]);
    ring.word(layout::SPARE_TAKEN).store(1, Relaxed);
    for (word, index) in stored(&abort, 0).into_iter().zip(0..) {
        ring.word(layout::SPARE + 4 * index).store(word, Relaxed);
    }
    let mut reader = Reader::new(&ring.0, CAPACITY);
    assert_eq!(take(&mut reader).messages, [1, 7]);
    assert_eq!(take(&mut reader).abort, abort);
    assert!(take(&mut reader).is_empty());
}

#[test]
fn a_gap_is_passed_up_to_the_next_whole_record() {
    let ring = Ring::new();
    ring.reserve(&[3, 1, 2, 3]);
    ring.write(&[1, 7]);
    let mut reader = Reader::new(&ring.0, CAPACITY);
    assert!(take(&mut reader).is_empty());
    assert_eq!(reader.pass_gap(&formats(), 32), 20);
    assert_eq!(take(&mut reader).messages, [1, 7]);
}

#[test]
fn a_spoiled_word_costs_only_its_own_record_and_is_never_printed() {
    for seed in 0..500 {
        let (mut random, ring) = (fastrand::Rng::with_seed(seed), Ring::new());
        let mut records: Vec<[u32; 3]> = (0..16).map(|number| [2, number, random.u32(..)]).collect();
        records.iter().for_each(|record| ring.write(record));
        let spoiled = random.u32(..CAPACITY / 4);
        ring.word(layout::RECORDS + 4 * spoiled).fetch_xor(random.u32(1..), Relaxed);
        records.remove(spoiled as usize / 4);

        let mut reader = Reader::new(&ring.0, CAPACITY);
        let mut read = take(&mut reader).messages;
        assert_eq!(reader.pass_gap(&formats(), reader.bytes_until(CAPACITY).unwrap()), 16);
        read.extend(take(&mut reader).messages);
        assert_eq!(read, records.concat(), "seed {seed}");
    }
}
