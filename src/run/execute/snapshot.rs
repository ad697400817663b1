//! Copies the log of a dispatch that never ended, and that may still be writing to it.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use crate::buffer::layout::{self, WORD_BYTES};
use crate::buffer::salvage::{Remains, Salvage, Writers};
use crate::gpu::LogBuffer;

/// How long to wait, in turn, for the writers of records that are reserved but not yet whole.
const PATIENCE_MILLISECONDS: [u64; 4] = [5, 20, 75, 400];
const TRAILER_WORDS: usize = (layout::TRAILER_BYTES / WORD_BYTES) as usize;

/// None if the log is in the device's own memory. Afterwards the shader is asked to stop.
pub fn take(log: &LogBuffer, writers: &Writers) -> Option<Salvage> {
    let moment = Moment::now(log.live_words()?);
    let salvage = || Some(moment.copy(log.live_words()?, log.may_hold_stores_back()).salvage(writers));
    let mut found = salvage()?;
    for patience in PATIENCE_MILLISECONDS.map(Duration::from_millis) {
        if found.lost_bytes > 0 {
            std::thread::sleep(patience);
            found = salvage()?;
        }
    }
    log.request_abort();
    Some(found)
}

/// How much of a log there was at one time. Every copy keeps to that, or a shader that prints for ever
/// would always have a record under way.
struct Moment {
    size: u32,
    /// The words that may hold a record.
    length: usize,
}

impl Moment {
    fn now(words: &[AtomicU32]) -> Self {
        let body = &words[..words.len() - TRAILER_WORDS];
        let size = size_of_log(words);
        // A cache may have kept the size back and let the records through, so it is no bound on them.
        let last_set = body.iter().rposition(|word| word.load(Ordering::Relaxed) != 0).unwrap_or(0);
        let length = (size / WORD_BYTES) as usize;
        // The trailer is longer than any record.
        Self { size, length: length.max(last_set + TRAILER_WORDS).min(body.len()) }
    }

    fn copy(&self, words: &[AtomicU32], may_be_torn: bool) -> Remains {
        let (body, trailer) = words.split_at(words.len() - TRAILER_WORDS);
        let capacity = size_of_val(body);
        let (mut body, mut trailer) = (layout::copy_live(&body[..self.length]), layout::copy_live(trailer));
        layout::set_word(&mut body, layout::SIZE as usize, self.size);
        // A size that moves is not stale. Whatever was written or dropped past it came after this moment.
        if size_of_log(words) != self.size && self.size as usize <= capacity {
            body.truncate((self.size.max(layout::HEADER_BYTES) & !3) as usize);
            trailer[layout::DROPPED_COUNT as usize..layout::MARKER as usize].fill(0);
        }
        Remains { body, trailer, capacity, may_be_torn }
    }
}

fn size_of_log(words: &[AtomicU32]) -> u32 {
    words[(layout::SIZE / WORD_BYTES) as usize].load(Ordering::Acquire)
}
