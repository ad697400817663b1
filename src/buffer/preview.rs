//! Gives a log's messages while a shader writes it, and takes them out of the log that the run ends with.
//!
//! That may be another log, since one that overflows is given up for a larger one.

use std::sync::atomic::{AtomicU32, Ordering};

use rustc_hash::FxHashMap;

use super::Log;
use super::catalog::FormatTable;
use super::layout::{self, HEADER_BYTES, WORD_BYTES};
use super::salvage::SECTOR_BYTES;
use crate::format::Registry;

const WORD: usize = WORD_BYTES as usize;
/// The most that is taken at once, so that printing never holds up a timeout for long.
const PIECE_BYTES: usize = 4 << 20;

#[derive(Default)]
pub struct Preview {
    /// The records of the current log that have been given out.
    shown: Vec<u8>,
    /// How often each record of a log that was given up has been given out and not yet been met again.
    unmatched: FxHashMap<Vec<u8>, u64>,
}

impl Preview {
    /// The messages that have become whole since the last call. `log` has a trailer.
    /// `may_be_torn` if a cache may let a record's id through and keep its arguments.
    pub fn next<'a>(&'a mut self, log: &[AtomicU32], may_be_torn: bool, formats: &'a Registry) -> Log<'a> {
        let capacity = size_of_val(log) - layout::TRAILER_BYTES as usize;
        let size = log[layout::SIZE as usize / WORD].load(Ordering::Acquire) as usize;
        let start = HEADER_BYTES as usize + self.shown.len();
        let end = size.clamp(start, capacity).min(start + PIECE_BYTES);
        let piece = layout::copy_live(&log[start / WORD..end / WORD]);

        let (offsets, length) = FormatTable::new(formats).find_records(&piece);
        let torn = if may_be_torn { first_torn(&piece, start, &offsets, length) } else { None };
        let before = self.shown.len();
        self.shown.extend(&piece[..torn.unwrap_or(length)]);
        Log::of_records(&self.shown[before..], formats)
    }

    /// Leaves out of `log`, which is in arrival order, what has been given out. The next call to
    /// [`Self::next`] starts on an empty log.
    pub fn deduct_from_piece(&mut self, log: &mut Log) {
        let shown = std::mem::take(&mut self.shown);
        if self.unmatched.is_empty() && log.records.starts_with(&shown) {
            if !shown.is_empty() {
                log.offsets.retain(|&offset| offset as usize >= shown.len());
            }
            return;
        }
        for offset in log.catalog.find_records(&shown).0 {
            *self.unmatched.entry(record_at(&shown, offset, &log.catalog).to_vec()).or_default() += 1;
        }
        log.offsets.retain(|&offset| {
            match self.unmatched.get_mut(record_at(log.records, offset, &log.catalog)) {
                Some(count @ 1..) => {
                    *count -= 1;
                    false
                }
                _ => true,
            }
        });
        self.unmatched.retain(|_, count| *count > 0);
    }

    /// As [`Self::deduct_from_piece`], for the log that a run ends with. Gives the number of messages
    /// that were given out, and that the run neither printed nor counted as dropped.
    pub fn deduct_from(&mut self, log: &mut Log) -> u64 {
        self.deduct_from_piece(log);
        let mut strays: u64 = self.unmatched.values().sum();
        if let Some(dropped) = log.ending.dropped.as_mut().and_then(|dropped| dropped.count.as_mut()) {
            let among_dropped = strays.min(*dropped);
            (*dropped, strays) = (*dropped - among_dropped, strays - among_dropped);
        }
        log.ending.dropped.take_if(|dropped| dropped.count == Some(0));
        strays
    }
}

fn record_at<'a>(records: &'a [u8], offset: u32, catalog: &FormatTable) -> &'a [u8] {
    let rest = &records[offset as usize..];
    &rest[..catalog.entry(layout::word(rest, 0)).map_or(0, |entry| entry.record_size)]
}

/// The first record that reaches into a sector of nothing but zeros. `piece` lies at `start` in its log.
fn first_torn(piece: &[u8], start: usize, offsets: &[u32], length: usize) -> Option<usize> {
    let is_blank = |at: &usize| piece[*at..].iter().take(SECTOR_BYTES).all(|&byte| byte == 0);
    let first_sector = start.next_multiple_of(SECTOR_BYTES) - start;
    let blank = (first_sector..length).step_by(SECTOR_BYTES).find(is_blank)?;
    offsets.iter().map(|&offset| offset as usize).rfind(|&offset| offset <= blank)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::buffer::decode;

    /// Format 1 prints one word.
    fn formats() -> Registry {
        let entry = r#"{"id": 1, "format": "%u", "args": [{"type": "u32", "size": 4}]}"#;
        let wide = r#"{"id": 2, "format": "%v2u", "args": [{"type": "u32x2", "size": 8}]}"#;
        Registry::from_bytes(format!(r#"{{"version": 1, "formats": [{entry}, {wide}]}}"#).as_bytes()).unwrap()
    }

    /// A log that these records fill.
    fn log_of(records: &[u32], dropped: u32) -> Vec<u32> {
        let mut trailer = vec![0; layout::TRAILER_BYTES as usize / WORD];
        trailer[layout::DROPPED_COUNT as usize / WORD] = dropped;
        trailer[layout::MARKER as usize / WORD] = layout::MARKER_VALUE;
        [&[8 + size_of_val(records) as u32 + 8 * dropped, 0], records, &trailer].concat()
    }

    fn texts(log: &Log) -> Vec<String> {
        log.messages().map(|message| message.to_string()).collect()
    }

    fn look(preview: &mut Preview, records: &[u32], may_be_torn: bool) -> Vec<String> {
        let live: Vec<AtomicU32> = log_of(records, 0).into_iter().map(AtomicU32::new).collect();
        texts(&preview.next(&live, may_be_torn, &formats()))
    }

    /// What is left to print, the drops and the strays.
    fn end(shown: &[u32], records: &[u32], dropped: u32) -> (Vec<String>, Option<u64>, u64) {
        let (mut preview, formats, bytes) = (Preview::default(), formats(), log_of(records, dropped));
        look(&mut preview, shown, false);
        let mut log = decode(bytemuck::cast_slice(&bytes), &formats).unwrap();
        let strays = preview.deduct_from(&mut log);
        (texts(&log), log.dropped().and_then(|dropped| dropped.count), strays)
    }

    #[test]
    fn each_message_comes_once_and_none_past_an_unfinished_one() {
        let mut preview = Preview::default();
        assert_eq!(look(&mut preview, &[1, 10, 0, 1, 1, 12], false), ["10"]);
        assert!(look(&mut preview, &[1, 10, 0, 1, 1, 12], false).is_empty());
        assert_eq!(look(&mut preview, &[1, 10, 1, 1, 1, 12], false), ["1", "12"]);
    }

    #[test]
    fn a_record_waits_for_a_sector_that_a_cache_may_hold() {
        // The first sector ends after the third record's first argument.
        let mut preview = Preview::default();
        assert_eq!(look(&mut preview, &[1, 10, 1, 0, 2, 5, 0, 0, 0], true), ["10", "0"]);
        assert_eq!(look(&mut preview, &[1, 10, 1, 0, 2, 5, 0, 1, 13], true), ["5, 0", "13"]);
    }

    #[test]
    fn a_repeat_in_another_order_gives_only_the_rest() {
        assert_eq!(end(&[1, 7], &[1, 7, 1, 7], 0), (vec!["7".into()], None, 0));
        assert_eq!(end(&[1, 7, 1, 8], &[1, 8, 1, 9, 1, 7, 1, 8], 0), (vec!["9".into(), "8".into()], None, 0));
    }

    #[test]
    fn a_shown_message_that_the_repeat_lacks_is_one_of_its_drops_or_else_a_stray() {
        assert_eq!(end(&[1, 7], &[1, 8], 3), (vec!["8".into()], Some(2), 0));
        assert_eq!(end(&[1, 7], &[1, 8], 1), (vec!["8".into()], None, 0));
        assert_eq!(end(&[1, 7], &[1, 8], 0), (vec!["8".into()], None, 1));
    }
}
