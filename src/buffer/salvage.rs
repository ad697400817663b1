//! Makes a sound log from one whose dispatch never ended.
//!
//! A record whose writer was stopped, or whose stores a cache held back, leaves a gap that starts with a
//! zero id and may hold any arguments. Those must never pass for a record. So every way to divide the
//! words into records and gaps is followed, and only a record that all of them agree on is kept.

use std::collections::BTreeSet;

use super::catalog::Catalog;
use super::layout::{self, HEADER_BYTES, WORD_BYTES, set_word, word};
use crate::format::{Format, Registry, Tag};

const WORD: usize = WORD_BYTES as usize;
/// The smallest piece of memory that a GPU's cache writes back or keeps.
const SECTOR_BYTES: usize = 32;

pub struct Salvage {
    /// A header, whole records and the trailer.
    pub log: Vec<u8>,
    /// How many bytes were taken for messages and give none.
    pub lost_bytes: usize,
}

/// What can have written to a log. The less that is, the fewer ways there are to read a gap.
pub struct Writers<'a> {
    pub formats: &'a Registry,
    /// The ids of the printf calls. An abort's record stands elsewhere.
    pub message_ids: BTreeSet<u32>,
    /// The most invocations that one dispatch has.
    pub invocations: u64,
}

/// What tells one kind of record from another when its id is missing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Shape {
    size: usize,
    ends_in_invocation: bool,
}

impl Shape {
    fn of(format: &Format) -> Self {
        Self {
            size: format.record_size() as usize,
            ends_in_invocation: matches!(format.tag, Tag::Linear { .. }),
        }
    }

    /// Where a record of this shape ends, if one can start here.
    fn end_from(self, body: &[u8], at: usize, invocations: u64) -> Option<usize> {
        let end = at + self.size;
        let is_anyones = !self.ends_in_invocation || u64::from(word(body, end - WORD)) < invocations;
        (end <= body.len() && is_anyones).then_some(end)
    }
}

/// `body` is the header and the room for records. It may stop short of `capacity` where only zeros
/// follow, but not within the header's size or a record's length of the last word that is set.
pub fn salvage(body: &[u8], capacity: usize, trailer: &[u8], writers: &Writers) -> Salvage {
    let catalog = Catalog::new(writers.formats);
    let size = word(body, layout::SIZE as usize) as usize;
    let written =
        body.iter().rposition(|&byte| byte != 0).map_or(0, |last| (last + 1).next_multiple_of(WORD));
    let header = HEADER_BYTES as usize;
    let (offsets, length) = catalog.find_records(&body[header..]);
    let first_gap = header + length;
    // The size may be stale, but whatever it was, a record ended there.
    let stated_end = (written.max(first_gap)..=capacity).contains(&size).then_some(size);
    let tiling = Tiling::new(body, &catalog, writers, first_gap, written, stated_end);

    let last = offsets.last().map(|&last| header + last as usize);
    let sound_length = last.filter(|&last| is_torn(body, last..first_gap, tiling.end)).unwrap_or(first_gap);
    let (mut log, mut at) = (body[..sound_length].to_vec(), first_gap);
    while at < tiling.end {
        let record = catalog
            .entry(word(body, at))
            .filter(|_| tiling.is_certain(at))
            .map(|entry| at..at + entry.record_size);
        at = record.as_ref().map_or(at + WORD, |record| record.end);
        if let Some(record) = record.filter(|record| !is_torn(body, record.clone(), tiling.end)) {
            log.extend(&body[record]);
        }
    }

    // The record that first overflowed leaves room that was never a message's.
    let has_drops = layout::counter(trailer, layout::DROPPED_COUNT) != 0;
    let reserved =
        if has_drops { capacity.saturating_sub(catalog.largest_record()) } else { size.min(capacity) };
    let uncounted = if has_drops { 0 } else { size.saturating_sub(capacity).min(catalog.largest_record()) };
    let lost_bytes = reserved.max(tiling.end) - log.len() + uncounted;
    // What no division explains is damage, which the decoder reports.
    log.extend(body.get(tiling.end..written).unwrap_or_default());

    let has_aborted =
        word(body, layout::ABORTED as usize) | word(trailer, layout::ABORT_RECORD as usize) != 0;
    let length = log.len() as u32;
    set_word(&mut log, layout::SIZE as usize, length);
    set_word(&mut log, layout::ABORTED as usize, has_aborted.into());
    log.extend(trailer);
    Salvage { log, lost_bytes }
}

/// Whether a record ends in a sector that is all zeros, though more was written or reserved in it.
fn is_torn(body: &[u8], record: std::ops::Range<usize>, end: usize) -> bool {
    let start = record.end / SECTOR_BYTES * SECTOR_BYTES;
    let is_shared = record.start < start && start < record.end && start + SECTOR_BYTES <= end;
    is_shared && body[start..start + SECTOR_BYTES].iter().all(|&byte| byte == 0)
}

/// The ways to divide the words from the first gap on. Offsets are in bytes.
struct Tiling {
    start: usize,
    /// How far the words can be explained.
    end: usize,
    /// By word: whether every way has a record or a gap start there.
    certain: Vec<bool>,
}

impl Tiling {
    fn new(
        body: &[u8],
        catalog: &Catalog,
        writers: &Writers,
        start: usize,
        written: usize,
        stated_end: Option<usize>,
    ) -> Self {
        let shape_of = |id: u32| {
            catalog
                .entry(id)
                .filter(|_| writers.message_ids.contains(&id))
                .map(|entry| Shape::of(entry.format))
        };
        let shapes: BTreeSet<Shape> = writers.message_ids.iter().filter_map(|&id| shape_of(id)).collect();
        let last_start = stated_end.unwrap_or(written).max(start);
        let place = |offset: usize| (offset - start) / WORD;
        let starts = || (start..last_start).step_by(WORD);
        // Where the piece that starts at an offset may end.
        let ends_of = |at: usize| {
            let id = word(body, at);
            let gaps = shapes.iter().copied().take_while(move |_| id == 0);
            gaps.chain(shape_of(id)).filter_map(move |shape| shape.end_from(body, at, writers.invocations))
        };

        let mut reached = vec![false; place(body.len()) + 1];
        reached[0] = true;
        for at in starts() {
            if reached[place(at)] {
                ends_of(at).for_each(|end| reached[place(end)] = true);
            }
        }
        let offsets = (start..=body.len()).step_by(WORD).filter(|&offset| reached[place(offset)]);
        let furthest = offsets.clone().last().unwrap_or(start);
        let last_ends: Vec<usize> = match stated_end.filter(|&end| reached.get(place(end)) == Some(&true)) {
            Some(end) => vec![end],
            None => offsets.filter(|&offset| offset >= written.min(furthest)).collect(),
        };

        let mut leads_to_end = vec![false; reached.len()];
        last_ends.iter().for_each(|&end| leads_to_end[place(end)] = true);
        for at in starts().rev().filter(|&at| reached[place(at)]) {
            leads_to_end[place(at)] |= ends_of(at).any(|end| leads_to_end[place(end)]);
        }

        let mut certain = vec![false; reached.len()];
        let mut covered_until = start;
        for at in starts().filter(|&at| leads_to_end[place(at)]) {
            certain[place(at)] = covered_until <= at;
            covered_until =
                ends_of(at).filter(|&end| leads_to_end[place(end)]).fold(covered_until, usize::max);
        }
        Self { start, end: last_ends[0], certain }
    }

    fn is_certain(&self, offset: usize) -> bool {
        self.certain[(offset - self.start) / WORD]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::buffer::decode;

    /// Format 1 takes one word, format 2 three, and format 3 eight.
    fn registry(count: usize) -> Registry {
        let entry = |(id, words): (usize, &usize)| {
            let args = vec![r#"{"type": "u32", "size": 4}"#; *words].join(",");
            format!(r#"{{"id": {}, "format": "{}", "args": [{args}]}}"#, id + 1, vec!["%u"; *words].join(" "))
        };
        let formats: Vec<String> = [1, 3, 8].iter().take(count).enumerate().map(entry).collect();
        Registry::from_bytes(format!(r#"{{"version": 1, "formats": [{}]}}"#, formats.join(",")).as_bytes())
            .unwrap()
    }

    fn salvaged(formats: &Registry, size: usize, words: &[u32]) -> (Vec<String>, usize) {
        let mut log = vec![0; 8192];
        layout::reset(&mut log);
        log[8..8 + 4 * words.len()].copy_from_slice(bytemuck::cast_slice(words));
        set_word(&mut log, 0, size as u32);
        let (body, trailer) = log.split_at(8192 - layout::TRAILER_BYTES as usize);
        let writers = Writers { formats, message_ids: [1, 2, 3].into(), invocations: 1 };
        let found = salvage(body, body.len(), trailer, &writers);
        (
            decode(&found.log, formats).unwrap().messages().map(|one| one.to_string()).collect(),
            found.lost_bytes,
        )
    }

    #[test]
    fn records_past_a_stale_size_are_found() {
        for size in [8, 16, 32] {
            assert_eq!(
                salvaged(&registry(2), size, &[1, 10, 2, 0, 0, 0]),
                (vec!["10".into(), "0 0 0".into()], 0)
            );
        }
    }

    #[test]
    fn the_arguments_of_an_unfinished_record_are_no_record() {
        let (messages, lost) = salvaged(&registry(1), 40, &[1, 10, 0, 1, 1, 12, 1, 13]);
        assert_eq!((messages, lost), (vec!["10".into(), "12".into(), "13".into()], 8));
        // The gap may be of two words and a record, or of four words, so only the last is sure.
        assert_eq!(salvaged(&registry(2), 32, &[0, 7, 1, 8, 1, 9]), (vec!["9".into()], 16));
    }

    #[test]
    fn a_record_whose_end_a_cache_kept_is_left_out() {
        let words = [1, 10, 1, 11, 2, 12, 0, 0, 0, 0, 0, 0, 0, 0, 0, 9, 1, 13];
        let (messages, _) = salvaged(&registry(2), 80, &words);
        assert_eq!(messages[..2], ["10", "11"]);
        assert!(!messages.contains(&"12 0 0".to_owned()), "{messages:?}");
    }

    #[test]
    fn no_message_is_ever_made_up_and_most_are_kept() {
        let (mut rng, formats) = (fastrand::Rng::with_seed(12), registry(3));
        let (mut whole_in_all, mut kept_in_all) = (0, 0);
        for _ in 0..2000 {
            let (mut words, mut whole, mut ends) = (Vec::new(), Vec::new(), vec![8]);
            for _ in 0..rng.u8(..60) {
                let (id, count) = [(1, 1), (2, 3), (3, 8)][rng.usize(..3)];
                let arguments: Vec<u32> = (0..count).map(|_| rng.u32(..12)).collect();
                let is_whole = rng.u8(..12) > 0;
                words.push(if is_whole { id } else { 0 });
                words.extend(
                    arguments.iter().map(|&argument| if is_whole || rng.bool() { argument } else { 0 }),
                );
                whole.extend(
                    is_whole.then(|| arguments.iter().map(u32::to_string).collect::<Vec<_>>().join(" ")),
                );
                ends.push(8 + 4 * words.len());
            }
            let size = if rng.bool() { ends[ends.len() - 1] } else { ends[rng.usize(..ends.len())] };
            let (kept, lost) = salvaged(&formats, size, &words);
            let mut remaining = whole.iter();
            assert!(
                kept.iter().all(|message| remaining.any(|true_one| true_one == message)),
                "{words:?}: {kept:?}"
            );
            assert!(kept.len() == whole.len() || lost > 0, "{words:?}: a loss went unreported");
            (whole_in_all, kept_in_all) = (whole_in_all + whole.len(), kept_in_all + kept.len());
        }
        assert!(kept_in_all * 10 > whole_in_all * 9, "{kept_in_all} of {whole_in_all}");
    }
}
