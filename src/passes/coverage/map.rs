//! What a module's counters say of its source.

use std::collections::BTreeMap;

use crate::Location;

/// Each slot takes 64 bits of the buffer.
pub const SLOT_BYTES: u32 = 8;
/// An invocation keeps so many bits in a slot, so that those of a whole subgroup add up within a word.
pub const BITS_OF_A_SLOT: u32 = 24;

/// An index into [`Map::counts`].
pub type CountId = u32;
pub const NEVER: CountId = 0;

/// How often something happened. Each comes after those that it is worked out from.
#[derive(Clone, Copy, Debug)]
pub enum Count {
    Never,
    /// One that `is_wide` has its higher bits in the next slot.
    Counted {
        slot: u32,
        is_wide: bool,
    },
    Sum(CountId, CountId),
    Difference(CountId, CountId),
}

#[derive(Debug)]
pub struct Map {
    pub slots: u32,
    pub counts: Vec<Count>,
    pub functions: Vec<FunctionCount>,
    /// A line stands once for each function that has code on it.
    pub lines: Vec<LineCount>,
    pub branches: Vec<BranchCount>,
    /// The text of the files that the module holds.
    pub sources: BTreeMap<String, String>,
}

#[derive(Debug)]
pub struct FunctionCount {
    pub name: String,
    pub location: Location,
    pub calls: CountId,
}

#[derive(Debug)]
pub struct LineCount {
    pub location: Location,
    /// The line has run as often as the greatest of these.
    pub candidates: Vec<CountId>,
}

#[derive(Debug)]
pub struct BranchCount {
    pub location: Location,
    /// True and then false; or a switch's cases and then its default.
    pub ways: Vec<CountId>,
}

impl Map {
    pub(super) fn new(sources: BTreeMap<String, String>) -> Self {
        let (functions, lines, branches) = Default::default();
        Self { slots: 0, counts: vec![Count::Never], functions, lines, branches, sources }
    }

    pub(super) fn add(&mut self, count: Count) -> CountId {
        match count {
            Count::Sum(NEVER, only) | Count::Sum(only, NEVER) | Count::Difference(only, NEVER) => only,
            _ => {
                self.counts.push(count);
                self.counts.len() as CountId - 1
            }
        }
    }

    /// By count, from what the shader has left in its slots.
    pub fn evaluate(&self, slots: &[u64]) -> Vec<u64> {
        let slot_at = |index: u32| slots.get(index as usize).copied().unwrap_or(0);
        let mut values: Vec<u64> = Vec::with_capacity(self.counts.len());
        for &count in &self.counts {
            values.push(match count {
                Count::Never => 0,
                Count::Counted { slot, is_wide: false } => slot_at(slot),
                Count::Counted { slot, is_wide: true } => {
                    slot_at(slot).saturating_add(slot_at(slot + 1).saturating_mul(1 << BITS_OF_A_SLOT))
                }
                Count::Sum(a, b) => values[a as usize].saturating_add(values[b as usize]),
                Count::Difference(a, b) => values[a as usize].saturating_sub(values[b as usize]),
            });
        }
        values
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wide_count_joins_its_slots_past_32_bits() {
        let mut map = Map::new(BTreeMap::new());
        let all = map.add(Count::Counted { slot: 0, is_wide: true });
        let taken = map.add(Count::Counted { slot: 2, is_wide: false });
        let rest = map.add(Count::Difference(all, taken));
        assert_eq!(map.evaluate(&[7, 1 << 10, 2])[rest as usize], (1 << 34) + 5);
    }
}
