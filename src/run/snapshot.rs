//! Copies the log of a dispatch that never ended, and that may still be writing to it.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use crate::buffer::layout::{self, WORD_BYTES};
use crate::buffer::salvage::{Salvage, Writers, salvage};
use crate::gpu::LogBuffer;

/// How long to wait, in turn, for the writers of records that are reserved but not yet whole.
const PATIENCE_MILLISECONDS: [u64; 4] = [5, 20, 75, 400];

/// None if the log is in the device's own memory. Afterwards the shader is asked to stop.
pub fn take(log: &LogBuffer, writers: &Writers) -> Option<Salvage> {
    let (mut found, mut moment) = copy(log.live_words()?, writers, None);
    for patience in PATIENCE_MILLISECONDS.map(Duration::from_millis) {
        if found.lost_bytes > 0 {
            std::thread::sleep(patience);
            (found, moment) = copy(log.live_words()?, writers, moment);
        }
    }
    log.request_abort();
    Some(found)
}

/// Also gives the size that the copy stops at, if the log is still growing. Later copies keep to it,
/// or a shader that prints for ever would always have a record under way.
fn copy(words: &[AtomicU32], writers: &Writers, moment: Option<u32>) -> (Salvage, Option<u32>) {
    let (body, trailer) = words.split_at(words.len() - (layout::TRAILER_BYTES / WORD_BYTES) as usize);
    let read_size = || body[(layout::SIZE / WORD_BYTES) as usize].load(Ordering::Acquire);
    let size = moment.unwrap_or_else(read_size);
    let reserved = (size.max(layout::HEADER_BYTES) / WORD_BYTES) as usize;

    // A cache may have kept the size back and let the records through, so it is no bound on them.
    let last_set = || body.iter().rposition(|word| word.load(Ordering::Relaxed) != 0).unwrap_or(0);
    // The trailer is longer than any record.
    let written = moment.map_or_else(last_set, |_| 0) + trailer.len();
    let is_growing = moment.is_some() || (read_size() != size && reserved <= body.len());
    let length = if is_growing { reserved } else { reserved.max(written) };

    let (mut copied, mut copied_trailer) = (bytes_of(&body[..length.min(body.len())]), bytes_of(trailer));
    layout::set_word(&mut copied, layout::SIZE as usize, size);
    if is_growing {
        // Whatever has been dropped since came after the moment that this copy shows.
        copied_trailer[layout::DROPPED_COUNT as usize..layout::MARKER as usize].fill(0);
    }
    (salvage(&copied, size_of_val(body), &copied_trailer, writers), is_growing.then_some(size))
}

/// Words are read in order, and an id is written after its arguments, so no record is torn.
fn bytes_of(words: &[AtomicU32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.load(Ordering::Acquire).to_le_bytes()).collect()
}
