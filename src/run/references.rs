//! Finds the buffer references that point elsewhere after a run than before it.
//!
//! A name is resolved before the run, so through such a reference it would show a buffer that is no longer there.

use rustc_hash::FxHashMap;

use super::resolve::resolved::Resolved;
use crate::Error;
use crate::data::ReferenceSet;
use crate::diagnostic::error;
use crate::gpu::Download;

/// Of those that came back. `blobs` has the memory of each download.
pub fn changed(plan: &Resolved, blobs: &[(usize, u64)], downloads: &[Download]) -> ReferenceSet {
    let by_memory = || blobs.iter().map(|&(memory, _)| memory).zip(downloads);
    let memory_at: FxHashMap<u64, usize> =
        by_memory().filter_map(|(memory, download)| Some((download.address?, memory))).collect();
    // A reference to a swapped memory goes from buffer to buffer with the steps.
    let stands_for =
        |found: usize, target: usize| plan.arrangements.iter().any(|places| places[target] == found);
    let mut changed = ReferenceSet::new();
    for (holder, Download { bytes, .. }) in by_memory() {
        for (&offset, &target) in &plan.store.memories[holder].links {
            let Some(address) = bytes.get(offset as usize..).and_then(<[u8]>::first_chunk) else { continue };
            let address = u64::from_le_bytes(*address);
            let is_as_it_was = match plan.store.program_address(target) {
                Some(before) => address == before,
                None => memory_at.get(&address).is_some_and(|&found| stands_for(found, target)),
            };
            if !is_as_it_was {
                changed.insert((holder, offset));
            }
        }
    }
    changed
}

/// For a run in which a name that is dumped or compared leads through a changed reference.
pub fn refusal(plan: &Resolved, changed: &ReferenceSet) -> Option<Error> {
    let &(holder, offset) = plan.readbacks.followed.intersection(changed).next()?;
    let name = plan.store.describe(holder, offset, None);
    Some(
        error!(Usage, "the run changed the reference `{name}`, so what lies behind it cannot be read back")
            .help("name that buffer by a reference that stays as it was given"),
    )
}
