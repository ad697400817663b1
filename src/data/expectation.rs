//! What some scalars should be after a run.

use bytes::Bytes;

use super::held::Held;
use super::runs::{self, Run};
use super::{Place, Store, Undeclared};

#[derive(Clone, Debug, Default)]
pub struct Expectation {
    pub pieces: Vec<Piece>,
    /// Differences in length or size, which are known before the run.
    pub wrong_sizes: Vec<String>,
    /// If every byte of a memory is expected.
    pub undeclared: Option<Undeclared>,
}

/// The first scalars of a place, or some that lie apart.
#[derive(Clone, Debug)]
pub struct Piece {
    pub place: Place,
    pub count: u64,
    /// From the place's start, as they lie in memory. The rest are zero.
    pub bytes: Held,
    /// If they lie apart: a bit for each byte, which is set where one starts.
    pub starts: Option<Held>,
}

impl Expectation {
    /// The memory of which every byte is expected, if there is one.
    pub fn whole_memory(&self) -> Option<usize> {
        self.undeclared.as_ref().map(|undeclared| undeclared.memory)
    }

    pub fn count(&self) -> u64 {
        self.pieces.iter().map(|piece| piece.count).sum()
    }
}

impl Piece {
    /// Every scalar of a view of a whole memory.
    pub fn whole(store: &Store, place: Place, bytes: Bytes) -> Self {
        Self::up_to(store.memories[place.memory].size, place, bytes)
    }

    /// As [`Self::whole`], where a runtime array stops at the byte `end`.
    pub fn up_to(end: u64, place: Place, bytes: Bytes) -> Self {
        let mut count = 0;
        runs::walk(&place.layout, 0, end, &mut |run| {
            count += run.count;
            true
        });
        Self { place, count, bytes: Held::Shared(bytes), starts: None }
    }

    /// With no scalar yet.
    pub fn sparse(place: Place) -> Self {
        Self { place, count: 0, bytes: Held::default(), starts: Some(Held::default()) }
    }

    /// Lets a sparse piece have the scalars of a run. None if the host has no room.
    pub fn include(&mut self, run: Run) -> Option<()> {
        for index in 0..run.count {
            let at = (run.offset_of(index) - self.place.offset) as usize;
            let (byte, bit) = (&mut self.starts.as_mut()?.room(at / 8, at / 8 + 1)?[0], 1 << (at % 8));
            self.count += u64::from(*byte & bit == 0);
            *byte |= bit;
        }
        Some(())
    }

    /// Visits each run of its scalars, with the bytes that are expected from there on.
    pub fn each_run(&self, store: &Store, mut visit: impl FnMut(Run, &[u8])) {
        let (Place { memory, offset, layout }, mut left) = (&self.place, self.count);
        runs::walk(layout, *offset, store.memories[*memory].size, &mut |run| {
            let mut take = |run: Run| {
                visit(
                    run.at_most(left),
                    self.bytes.get((run.offset - offset) as usize..).unwrap_or_default(),
                );
                left = left.saturating_sub(run.count);
            };
            match &self.starts {
                None => take(run),
                Some(starts) => {
                    let is_included = |at: &u64| {
                        let at = (at - offset) as usize;
                        starts.get(at / 8).is_some_and(|byte| byte >> (at % 8) & 1 == 1)
                    };
                    let included = (0..run.count).map(|index| run.offset_of(index)).filter(is_included);
                    included.for_each(|offset| take(Run { offset, count: 1, ..run }));
                }
            }
            left > 0
        });
    }
}
