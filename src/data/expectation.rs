//! What some scalars should be after a run.

use super::held::Held;
use super::runs::{self, Run};
use super::{Place, Store};

#[derive(Clone, Debug, Default)]
pub struct Expectation {
    pub pieces: Vec<Piece>,
    /// Differences in length or size, which are known before the run.
    pub wrong_sizes: Vec<String>,
}

/// The first scalars of a place.
#[derive(Clone, Debug)]
pub struct Piece {
    pub place: Place,
    pub count: u64,
    /// From the place's start, as they lie in memory. The rest are zero.
    pub bytes: Held,
}

impl Expectation {
    pub fn count(&self) -> u64 {
        self.pieces.iter().map(|piece| piece.count).sum()
    }
}

impl Piece {
    /// Visits each run of its scalars, with the bytes that are expected from there on.
    pub fn each_run(&self, store: &Store, mut visit: impl FnMut(Run, &[u8])) {
        let (Place { memory, offset, layout }, mut left) = (&self.place, self.count);
        runs::walk(layout, *offset, store.memories[*memory].size, &mut |run| {
            visit(run.at_most(left), self.bytes.get((run.offset - offset) as usize..).unwrap_or_default());
            left = left.saturating_sub(run.count);
            left > 0
        });
    }
}
