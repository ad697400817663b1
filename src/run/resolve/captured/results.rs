//! Holds a run to the results of its capture.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;

use super::restore::{Restored, kind_of, spell};
use super::written_types::WrittenTypes;
use crate::Result;
use crate::data::{Expectation, Memory, Piece, Store, Undeclared};
use crate::diagnostic::{counted, ensure};
use crate::run::capture::manifest::{CapturedKind, CapturedResource, CapturedStatus};
use crate::run::resolve::{PlanBuilder, Varied};
use crate::vulkan::resources::Usage;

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
    let is_of_a_program = asked.is_of_a_program(0);
    let windows = store.memories.iter().filter_map(|memory| memory.window);
    let bases =
        BTreeSet::from_iter(windows.map(|window| window.base).chain(store.addressed.values().copied()));
    let is_written = |memory: &usize| written.contains(memory) && store.memories[*memory].is_used;
    let of_resource = |(resource, memory): (&CapturedResource, Option<usize>)| {
        // A window is compared with its base. What a program never bound has nothing to compare.
        if is_of_a_program && resource.contents.is_none() {
            return None;
        }
        let last_bytes = match &resource.result {
            Some(result) => result.bytes.clone(),
            None => {
                let memory = memory.filter(is_written)?;
                left_alone(resource, varied.iter().filter(|one| one.memory == memory), steps - 1)
            }
        };
        Some((
            resource.name.clone(),
            match memory.filter(|memory| bases.contains(memory)) {
                Some(base) => expect_of_base(store, &types, written, base, last_bytes),
                None => expect(store, &types, resource, memory, last_bytes, is_of_a_program),
            },
        ))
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
    is_of_a_program: bool,
) -> Expectation {
    let say = |kind: &CapturedKind, size: u64| format!("{} with {}", spell(kind), counted(size, "byte"));
    // A program may bind less than its shader declares.
    let least_size = |own: &Memory| if is_of_a_program { own.layout.size.max(own.least_size) } else { 0 };
    let (held, mut expected) = (say(&resource.kind, resource.size), Expectation::default());
    match memory.map(|memory| (memory, &store.memories[memory])) {
        Some((memory, own))
            if kind_of(own) == resource.kind && own.size == resource.size.max(least_size(own)) =>
        {
            let addresses = resource.references.keys().copied().collect();
            let declared = types.views_of(memory);
            expected
                .pieces
                .extend(declared.iter().map(|view| Piece::whole(store, view.clone(), bytes.clone())));
            expected.undeclared =
                Some(Undeclared { memory, declared, in_windows: Vec::new(), bytes, addresses });
        }
        Some((_, own)) => {
            expected.wrong_sizes.push(format!("it is {}, and was {held}", say(&kind_of(own), own.size)))
        }
        None => expected.wrong_sizes.push(format!("no shader has it, and it was {held}")),
    }
    expected
}

/// An image has types of its own. A buffer has those of its windows that are written, and is bytes elsewhere.
fn expect_of_base(
    store: &Store,
    types: &WrittenTypes,
    written: &BTreeSet<usize>,
    base: usize,
    bytes: Bytes,
) -> Expectation {
    let mut expected = Expectation::default();
    if store.memories[base].image().is_some() {
        expected.pieces.push(Piece::whole(store, store.whole(base), bytes));
        return expected;
    }
    let offset_of = |&memory: &usize| {
        Some((store.memories[memory].window.filter(|own| own.base == base)?.offset, memory))
    };
    let windows: BTreeMap<u64, usize> = written.iter().rev().filter_map(offset_of).collect();
    let mut in_windows = Vec::new();
    for (&offset, &memory) in &windows {
        let own = &store.memories[memory];
        // Nothing says where the array behind a reference ends, but that another begins.
        let next = windows.range(offset + 1..).next().filter(|_| own.usage == Some(Usage::Pointee));
        let size = next.map_or(own.size, |(next, _)| own.size.min(next - offset));
        let pieces = types
            .views_of(memory)
            .into_iter()
            .map(|view| Piece::up_to(size, view, store.window_bytes(memory, &bytes)));
        expected.pieces.extend(pieces);
        in_windows.push(
            offset
                ..offset
                    + own.layout.runtime_array().map_or(own.layout.size.min(size), |(start, _, stride)| {
                        size - size.saturating_sub(start) % stride
                    }),
        );
    }
    expected.undeclared =
        Some(Undeclared { memory: base, declared: Vec::new(), in_windows, bytes, addresses: Vec::new() });
    expected
}
