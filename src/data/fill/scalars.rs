//! Writes the scalars of a place, into its memory or into an expectation.

use bytes::Bytes;

use super::Filler;
use crate::Result;
use crate::data::convert::Conversion;
use crate::data::expectation::Piece;
use crate::data::grid::Origin;
use crate::data::held::Held;
use crate::data::numbers::{Numbers, out_of_memory};
use crate::data::runs::{self, Run};
use crate::data::{Place, Store};
use crate::diagnostic::error;

/// Bytes of a memory, from some offset on.
struct Destination {
    bytes: Held,
    start: u64,
}

impl Destination {
    fn room(&mut self, run: Run) -> Result<&mut [u8]> {
        let start = (run.offset - self.start) as usize;
        self.bytes.room(start, start + run.bytes()).ok_or_else(out_of_memory)
    }

    /// Fills a run from the number at `first` on.
    fn write(
        &mut self,
        run: Run,
        conversion: Conversion,
        first: usize,
        name: impl Fn(u64) -> String,
    ) -> Result<()> {
        if let Some(bytes) = conversion.as_they_are(first..first + run.count as usize) {
            return self.bytes.write((run.offset - self.start) as usize, &bytes).ok_or_else(out_of_memory);
        }
        conversion.write(first, self.room(run)?).map_err(|index| {
            let number = conversion.meaning(conversion.numbers.get(index));
            let part = name(run.offset_of((index - first) as u64));
            error!(Usage, "{number} does not fit in `{part}`, which is {}", run.leaf.described())
        })
    }

    /// Bytes that are not held yet are zero already.
    fn clear(&mut self, run: Run) -> Result<()> {
        let held = (self.start + self.bytes.len() as u64).saturating_sub(run.offset);
        let run = run.at_most(held.div_ceil(run.leaf.size()));
        if run.count > 0 {
            self.room(run)?.chunks_exact_mut(run.leaf.size() as usize).for_each(|one| run.leaf.store(one, 0));
        }
        Ok(())
    }
}

impl Filler<'_> {
    /// The first `count` scalars of a place become the numbers, and then zeros.
    pub(super) fn write_numbers(
        &mut self,
        place: &Place,
        numbers: &Numbers,
        origin: Origin,
        count: u64,
    ) -> Result<()> {
        let mut sparse = self.sparse.as_mut().filter(|piece| piece.place.memory == place.memory);
        let mut target = match (&self.expectation, &mut sparse) {
            (_, Some(piece)) => {
                Destination { bytes: std::mem::take(&mut piece.bytes), start: piece.place.offset }
            }
            (Some(_), None) => Destination { bytes: Held::default(), start: place.offset },
            (None, None) => {
                Destination { bytes: std::mem::take(&mut self.store.memories[place.memory].bytes), start: 0 }
            }
        };
        let (store, given, mut done, mut outcome) = (&*self.store, numbers.len() as u64, 0, Ok(()));
        runs::walk(&place.layout, place.offset, store.memories[place.memory].size, &mut |run| {
            let run = run.at_most(count - done);
            let filled = run.at_most(given.saturating_sub(done));
            if filled.count > 0 {
                let name = |offset: u64| store.describe(place.memory, offset, Some(run.leaf));
                outcome =
                    target.write(filled, Conversion { numbers, origin, leaf: run.leaf }, done as usize, name);
            }
            if filled.count < run.count && outcome.is_ok() {
                outcome = target.clear(Run {
                    offset: run.offset_of(filled.count),
                    count: run.count - filled.count,
                    ..run
                });
            }
            if sparse.as_mut().is_some_and(|piece| piece.include(run).is_none()) {
                outcome = Err(out_of_memory());
            }
            done += run.count;
            done < count && outcome.is_ok()
        });
        match (&mut self.expectation, sparse) {
            (_, Some(piece)) => piece.bytes = target.bytes,
            (Some(expectation), None) => expectation.pieces.push(Piece {
                place: place.clone(),
                count: done,
                bytes: target.bytes,
                starts: None,
            }),
            (None, None) => self.store.memories[place.memory].bytes = target.bytes,
        }
        outcome
    }

    /// They lie as in memory, and end within the place.
    pub(super) fn write_bytes(&mut self, place: Place, bytes: Bytes) -> Result<()> {
        let Some(expectation) = &mut self.expectation else {
            let own = &mut self.store.memories[place.memory].bytes;
            return own.write(place.offset as usize, &bytes).ok_or_else(out_of_memory);
        };
        let count = scalars_that_start_within(self.store, &place, bytes.len() as u64);
        expectation.pieces.push(Piece { place, count, bytes: Held::Shared(bytes), starts: None });
        Ok(())
    }
}

fn scalars_that_start_within(store: &Store, place: &Place, bytes: u64) -> u64 {
    let mut count = 0;
    runs::walk(&place.layout, place.offset, store.memories[place.memory].size, &mut |run| {
        let within = run.at_most((place.offset + bytes).saturating_sub(run.offset).div_ceil(run.leaf.size()));
        count += within.count;
        within.count == run.count
    });
    count
}
