//! Asks of a recording all that a `diff` could, for the fuzzer and the tests of damaged files.

use super::causes::Causes;
use super::difference::Comparison;
use super::path::EventId;
use super::{Inquiry, Recording, Scalars, align};
use crate::run::compare::Tolerance;

const INVOCATIONS_TRIED: usize = 4;
const RESULTS_TRIED: u64 = 4;
const CAUSES_TRIED: usize = 200;

/// Compares the sections of two recordings, as they are inside their files. Says whether both could be read.
pub fn exercise(sections: [&[u8]; 2]) -> bool {
    let [Ok(first), Ok(second)] = sections.map(|mut bytes| Recording::read_sections(&mut bytes)) else {
        return false;
    };
    let [own_keys, other_keys] = align::keys(&first.header, &second.header);
    let (own, other) = (&mut Inquiry::new(&first, own_keys), &mut Inquiry::new(&second, other_keys));
    for who in other.invocations().into_iter().take(INVOCATIONS_TRIED) {
        let Some(path) = other.path(who) else { continue };
        (0..path.events.len() as EventId)
            .for_each(|event| _ = (path.name(event), path.value(event).to_string()));
    }
    for resource in 0..first.header.resources.len().min(second.header.resources.len()) {
        for offset in (0..RESULTS_TRIED).map(|word| 4 * word) {
            let results = [(); 2].map(|()| Scalars { resource, places: vec![(offset, 4)], bits: vec![None] });
            let mut comparison = Comparison { sides: [own, other], tolerance: Tolerance::EXACT };
            _ = (comparison.first_difference(&results), comparison.lone_unwritten_read(&results));
            let mut graph = Causes::new(other);
            let root = graph.of_result(&results[1], &|_| Vec::new());
            super::tree::Tree::new(&mut graph, root, super::tree::Extent::Causes(CAUSES_TRIED));
        }
    }
    true
}
