//! The counters of a program's modules. Each module has the same slots on every device, after the ring.

use std::sync::atomic::{AtomicU32, Ordering};

use rustc_hash::FxHashMap;

use crate::Result;
use crate::diagnostic::ensure;
use crate::passes::coverage::map::{Map, SLOT_BYTES};
use crate::passes::sanitize::ring::checker::ModuleKey;

const MOST_SLOTS: u32 = 1 << 19;
pub const COUNTER_BYTES: u32 = MOST_SLOTS * SLOT_BYTES;

#[derive(Default)]
pub struct Counters {
    /// Each with its first slot.
    modules: FxHashMap<ModuleKey, (u32, Map)>,
    /// By slot, over the devices that have been closed.
    totals: Vec<u64>,
}

impl Counters {
    /// Where a module's slots start, in bytes. It holds until another module is kept.
    pub fn offset_of(&self, key: &ModuleKey) -> u32 {
        self.modules.get(key).map_or(self.totals.len() as u32, |&(first, _)| first) * SLOT_BYTES
    }

    pub fn keep(&mut self, key: ModuleKey, map: Map) -> Result<()> {
        if self.modules.contains_key(&key) {
            return Ok(());
        }
        let first = self.totals.len() as u32;
        ensure!(map.slots <= MOST_SLOTS - first, Limit, "coverage is past its limit of 524,288 counters");
        self.totals.resize((first + map.slots) as usize, 0);
        self.modules.insert(key, (first, map));
        Ok(())
    }

    /// Takes what a device has counted, as it is closed.
    pub fn take_in(&mut self, words: &[AtomicU32]) {
        for (total, halves) in self.totals.iter_mut().zip(words.as_chunks::<2>().0) {
            let [low, high] = halves.each_ref().map(|half| u64::from(half.load(Ordering::Acquire)));
            *total = total.saturating_add(high << u32::BITS | low);
        }
    }

    pub fn each(&self) -> impl Iterator<Item = (&Map, &[u64])> {
        self.modules.values().map(|(first, map)| (map, &self.totals[*first as usize..][..map.slots as usize]))
    }
}
