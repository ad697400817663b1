//! Holds a run to the results of its capture.

use std::collections::BTreeSet;

use bytes::Bytes;

use super::restore::{Restored, kind_of, spell};
use super::written_types::WrittenTypes;
use crate::Result;
use crate::data::{Expectation, Piece, Store, Undeclared};
use crate::diagnostic::{counted, ensure};
use crate::run::capture::manifest::{CapturedKind, CapturedResource, CapturedStatus};
use crate::run::resolve::{PlanBuilder, Varied};

/// That each resource which either run may write ends as it did in the captured one.
pub fn expectations(
    PlanBuilder { asked, store, steps, .. }: &PlanBuilder,
    restored: &Restored,
    written: &BTreeSet<usize>,
    varied: &[Varied],
    arrangements: &[Vec<usize>],
) -> Result<Vec<(String, Expectation)>> {
    ensure!(
        asked.capture.is_some_and(|capture| capture.status == Some(CapturedStatus::Ok)),
        Usage,
        "the capture holds no results to compare with"
    );
    let types = WrittenTypes::new(store, arrangements);
    let is_written = |memory: &usize| written.contains(memory) && store.memories[*memory].is_used;
    let of_resource = |(resource, memory): (&CapturedResource, Option<usize>)| {
        let last_bytes = match &resource.result {
            Some(result) => result.bytes.clone(),
            None => {
                let memory = memory.filter(is_written)?;
                left_alone(resource, varied.iter().filter(|one| one.memory == memory), steps - 1)
            }
        };
        Some((resource.name.clone(), expect(store, &types, resource, memory, last_bytes)))
    };
    Ok(restored.resources().filter_map(of_resource).collect())
}

/// The last bytes of a resource that no shader wrote: its first, but for what the steps change.
fn left_alone<'a>(
    resource: &CapturedResource,
    varied: impl Iterator<Item = &'a Varied>,
    last_step: u32,
) -> Bytes {
    let mut bytes = resource.contents.as_ref().map_or(Vec::new(), |stored| stored.bytes.to_vec());
    for one in varied {
        bytes.resize(bytes.len().max((one.offset + one.leaf.size()) as usize), 0);
        one.leaf.store(&mut bytes[one.offset as usize..], one.bits(last_step));
    }
    bytes.into()
}

fn expect(
    store: &Store,
    types: &WrittenTypes,
    resource: &CapturedResource,
    memory: Option<usize>,
    bytes: Bytes,
) -> Expectation {
    let say = |kind: &CapturedKind, size: u64| format!("{} with {}", spell(kind), counted(size, "byte"));
    let (held, mut expected) = (say(&resource.kind, resource.size), Expectation::default());
    match memory.map(|memory| (memory, &store.memories[memory])) {
        Some((memory, own)) if (&kind_of(own), own.size) == (&resource.kind, resource.size) => {
            let addresses = resource.references.keys().copied().collect();
            let declared = types.views_of(memory);
            expected
                .pieces
                .extend(declared.iter().map(|view| Piece::whole(store, view.clone(), bytes.clone())));
            expected.undeclared = Some(Undeclared { memory, declared, bytes, addresses });
        }
        Some((_, own)) => {
            expected.wrong_sizes.push(format!("it is {}, and was {held}", say(&kind_of(own), own.size)))
        }
        None => expected.wrong_sizes.push(format!("no shader has it, and it was {held}")),
    }
    expected
}
