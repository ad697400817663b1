//! Shares the report buffer's room among the streams of a batch of workgroups.
//!
//! Each local index gets a multiple of the most that it has been seen to need, since one lane often
//! does far more than the rest. A stream that overflows all the same costs a restart.

use std::ops::Range;

use rayon::prelude::*;

use crate::buffer::layout::WORD_BYTES;
use crate::limits;
use crate::passes::sanitize::layout::{self, LONGEST_EVENT_WORDS};

const MOST_WORDS: u64 = limits::EVENT_BYTES / WORD_BYTES as u64;
/// A batch of this size is worth its submission, and its pages serve again for the next.
pub const BATCH_WORDS: u64 = 4 << 20;
/// Workgroups that wait for each other must be in one batch. Few devices run more than these at once.
const LEAST_BATCH: u64 = 64;
const CACHE_LINE_WORDS: u64 = 16;
/// Streams grow with each, so by then they have all the room that there is.
const MOST_RESTARTS: u32 = 24;
/// Fewer are not worth waking it.
const LEAST_STREAMS_A_THREAD: usize = 2048;
const SPARE: usize = LONGEST_EVENT_WORDS as usize;

pub struct StreamAllocator {
    /// By local index, in words.
    needs: Vec<u64>,
    restarts: u32,
}

/// Where the streams of each workgroup of a batch stand.
pub struct WorkgroupBatch {
    pub groups: Range<u32>,
    pub words_each: usize,
    /// Among a workgroup's words. Room for one more event follows each.
    pub streams: Vec<Range<usize>>,
    /// Whether the streams have all the room that there is.
    pub is_at_limit: bool,
}

impl StreamAllocator {
    pub fn new(lanes: u32) -> Self {
        Self { needs: vec![0; lanes as usize], restarts: 0 }
    }

    /// For as many of the first of these workgroups as is best.
    pub fn batch(&self, groups: Range<u32>) -> WorkgroupBatch {
        let (lanes, left) = (self.needs.len() as u64, u64::from(groups.end - groups.start));
        let (most, greatest_need) =
            (MOST_WORDS - 3 * CACHE_LINE_WORDS * lanes, self.needs.iter().copied().max().unwrap_or(0));
        let least = match self.restarts {
            _ if greatest_need == 0 => BATCH_WORDS / left.min(LEAST_BATCH) / lanes,
            0 | 1 => 2 * CACHE_LINE_WORDS,
            // Which lane is busy seems to depend on the data.
            _ => (2 * greatest_need).min(most / 2 / lanes),
        };
        let mut capacities: Vec<u64> =
            self.needs.iter().map(|&need| (need << (self.restarts / 2 + 1)).max(least)).collect();

        let needed: u64 = self.needs.iter().sum();
        if capacities.iter().sum::<u64>() > most {
            // A lane that needs little keeps all of it, and the rest share what there is.
            let share = |need: u64| {
                u128::from(need) * u128::from(most - CACHE_LINE_WORDS * lanes) / u128::from(needed)
            };
            capacities = self.needs.iter().map(|&need| share(need) as u64 + CACHE_LINE_WORDS).collect();
        }
        let mut streams: Vec<Range<usize>> = Vec::new();
        let mut end = 0;
        for capacity in capacities {
            // An odd number of lines spreads the streams over a cache.
            let words =
                (((capacity + SPARE as u64).div_ceil(CACHE_LINE_WORDS) | 1) * CACHE_LINE_WORDS) as usize;
            streams.push(end..end + words - SPARE);
            end += words;
        }
        let count = (BATCH_WORDS / end as u64).max(LEAST_BATCH).min(MOST_WORDS / end as u64).clamp(1, left);
        let is_at_limit = needed > most || self.restarts >= MOST_RESTARTS;
        WorkgroupBatch {
            groups: groups.start..groups.start + count as u32,
            words_each: end,
            streams,
            is_at_limit,
        }
    }

    /// Notes what each stream needed, and says whether all had room.
    pub fn note_needs(&mut self, batch: &WorkgroupBatch, words: &[u32], lengths: &[u32]) -> bool {
        let mut all_fit = true;
        for (index, (group, lengths)) in
            words.chunks(batch.words_each).zip(lengths.chunks(batch.streams.len())).enumerate()
        {
            for ((stream, &length), need) in batch.streams.iter().zip(lengths).zip(&mut self.needs) {
                let spare = &group[stream.end..][..(length as usize).saturating_sub(stream.len())];
                let own = match *spare {
                    [] | [0, ..] => u64::from(length),
                    [layout::END, offset, ..] => {
                        let start =
                            (layout::STREAMS / WORD_BYTES) as usize + index * batch.words_each + stream.start;
                        u64::from(offset / WORD_BYTES).saturating_sub(start as u64) + SPARE as u64
                    }
                    // It never ended, so only an overflow is known.
                    _ => 4 * stream.len() as u64,
                };
                all_fit &= matches!(spare, [] | [0, ..]);
                *need = own.max(*need);
            }
        }
        all_fit
    }

    pub fn note_restart(&mut self) {
        self.restarts += 1;
    }
}

/// A stream less most of the zeros after it. No event is all zeros, and none is longer than a chunk.
fn used(stream: &[u32]) -> &[u32] {
    let (chunks, _) = stream.as_chunks::<SPARE>();
    &stream[..chunks.partition_point(|chunk| *chunk != [0; SPARE]) * SPARE]
}

impl WorkgroupBatch {
    pub fn words(&self) -> usize {
        self.words_each * self.groups.len()
    }

    pub fn streams_of<'a>(&self, group: &'a [u32]) -> impl Iterator<Item = &'a [u32]> {
        self.streams.iter().map(|stream| &group[stream.clone()])
    }

    /// How many words each stream and the room after it have in use, by workgroup. `words` are the batch's.
    pub fn lengths(&self, words: &[u32]) -> Vec<u32> {
        let mut all = vec![0; self.groups.len() * self.streams.len()];
        let groups = words.par_chunks(self.words_each).zip(all.par_chunks_mut(self.streams.len()));
        groups.with_min_len(self.groups_a_thread()).for_each(|(group, lengths)| {
            for (stream, length) in self.streams.iter().zip(lengths) {
                *length = used(&group[stream.start..stream.end + SPARE]).len() as u32;
            }
        });
        all
    }

    /// Makes the batch's words zeros again, and touches no page that the streams did not.
    pub fn clear(&self, words: &mut [u32], lengths: &[u32]) {
        let groups = words.par_chunks_mut(self.words_each).zip(lengths.par_chunks(self.streams.len()));
        groups.with_min_len(self.groups_a_thread()).for_each(|(group, lengths)| {
            for (stream, &length) in self.streams.iter().zip(lengths) {
                group[stream.start..][..length as usize].fill(0);
            }
        });
    }

    fn groups_a_thread(&self) -> usize {
        LEAST_STREAMS_A_THREAD.div_ceil(self.streams.len())
    }
}
