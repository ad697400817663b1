//! Finds the resources where a store past a default size would lose data that somebody looks at.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::Result;
use crate::api_names::LENGTHS;
use crate::buffer::control_block;
use crate::data::{Memory, Store};
use crate::diagnostic::error;
use crate::ir::analysis::usage::Handles;
use crate::ir::reflect::Resource;
use crate::passes::pipeline::measure_overruns::written_and_read;
use crate::run::Check;
use crate::run::overruns::{Overruns, Watched};
use crate::run::resolve::shaders::reflected::ReflectedShader;
use crate::run::resolve::stages::Stages;
use crate::run::resolve::{PlanBuilder, Readbacks};
use crate::spirv::Id;
use crate::vulkan::resources::Usage;

/// Vulkan's least limits.
const LEAST_STORAGE_BYTES: u64 = 1 << 27;
const LEAST_TEXELS: u32 = 1 << 16;

/// What the elements of a descriptor array must have in common to be watched as one.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Treatment {
    size: u64,
    extent: Option<[u32; 3]>,
    is_dumped: bool,
    swap_group: Option<usize>,
}

pub fn watch(
    builder: &PlanBuilder,
    all: &[Stages],
    readbacks: &Readbacks,
    arrangements: &[Vec<usize>],
    swapped: &[usize],
) -> Result<Overruns> {
    let (store, options) = (&builder.store, builder.asked.options);
    // Memories that are swapped count as one.
    let group = |memory: usize| arrangements.iter().map(|places| places[memory]).min().unwrap_or(memory);
    let asked = readbacks.places.iter().filter(|(name, _)| options.read_back.contains(name));
    let to_the_end = asked.filter(|(name, place)| {
        let is_whole = place.layout.runtime_array().is_some() || store.whole_image(place).is_some();
        is_whole || place.layout.has_references || name.ends_with("..]")
    });
    let mut dumped: FxHashSet<usize> =
        with_targets(store, to_the_end.map(|(_, place)| place.memory)).map(group).collect();
    let compared = readbacks.expectations.iter().filter_map(|(_, expected)| expected.whole_memory());
    let kept: FxHashSet<usize> =
        readbacks.results.iter().flatten().copied().chain(compared).map(group).collect();

    let treatment = |memory: usize| Treatment {
        size: store.memories[memory].size,
        extent: store.memories[memory].image().map(|shape| shape.extent),
        is_dumped: dumped.contains(&group(memory)),
        swap_group: swapped.contains(&memory).then(|| group(memory)),
    };

    // That check reports each access past a buffer itself, though no store past an image.
    let checks_buffers = options.sanitize.contains(Check::Bounds);
    let (mut watched, mut written, mut read) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
    let mut sampled_groups = Vec::new();
    for reflected in all.iter().flat_map(|stages| &stages.reflected_shaders) {
        let unchecked = reflected.resources.iter().filter(|one| !checks_buffers || one.layout().is_none());
        let own = Vec::from_iter(unchecked.flat_map(|one| describe(store, reflected, one, group, treatment)));
        if own.is_empty() {
            continue;
        }
        let shader = reflected.shader.get();
        let ([stored_to, loaded], sampled) =
            (written_and_read(shader), Handles::new(shader, &reflected.entry).sampled);
        let groups_of = |variables: &FxHashSet<Id>| {
            Vec::from_iter(own.iter().filter(|one| variables.contains(&one.variable)).map(|one| one.group))
        };
        written.extend(groups_of(&stored_to));
        read.extend(groups_of(&loaded));
        sampled_groups.extend(groups_of(&sampled));
        watched.extend(own);
    }
    // A sampler spreads its coordinates over whatever size the image has.
    dumped.extend(sampled_groups);
    watched.retain(|one| {
        written.contains(&one.group)
            && [&dumped, &kept, &read].iter().any(|groups| groups.contains(&one.group))
    });
    if watched.len() > control_block::MOST_EXTENTS as usize {
        let most = control_block::MOST_EXTENTS;
        return Err(error!(
            Limit,
            "the passes are past the limit of {most} bindings that are written and have no size"
        )
        .help(format!("give sizes with {LENGTHS}")));
    }
    let is_open_reference = |&memory: &usize| {
        let memory = &store.memories[memory];
        !checks_buffers && memory.usage == Some(Usage::Pointee) && has_default_size(memory)
    };
    let referenced =
        (0..store.memories.len()).filter(is_open_reference).map(|memory| (memory, group(memory))).collect();
    Ok(Overruns::new(watched, dumped, kept, referenced))
}

/// Some memories, and all that their references lead to.
fn with_targets(store: &Store, memories: impl Iterator<Item = usize>) -> impl Iterator<Item = usize> {
    let (mut pending, mut reached) = (Vec::from_iter(memories), FxHashSet::default());
    while let Some(memory) = pending.pop() {
        if reached.insert(memory) {
            pending.extend(store.memories[memory].links.values());
        }
    }
    reached.into_iter()
}

fn has_default_size(memory: &Memory) -> bool {
    let can_be_sized = memory.image().map_or(memory.open_array().is_some(), |shape| !shape.is_attached());
    can_be_sized && !memory.has_chosen_size()
}

/// Those of a variable's memories whose size nobody chose, by their treatment.
fn describe(
    store: &Store,
    reflected: &ReflectedShader,
    resource: &Resource,
    group: impl Fn(usize) -> usize,
    treatment: impl Fn(usize) -> Treatment,
) -> Vec<Watched> {
    let Some(&bound) = reflected.memory_of.get(&resource.variable) else { return Vec::new() };
    let all = match resource.array {
        Some(_) => Vec::from_iter(store.memories[bound].links.values().copied()),
        None => vec![bound],
    };
    let mut alike: BTreeMap<Treatment, BTreeMap<u32, usize>> = BTreeMap::new();
    for (index, memory) in (0..).zip(all).filter(|&(_, memory)| has_default_size(&store.memories[memory])) {
        alike.entry(treatment(memory)).or_default().insert(index, memory);
    }
    let watch_as_one = |elements: BTreeMap<u32, usize>| {
        let memory = *elements.values().next()?;
        let held = &store.memories[memory];
        let view = resource
            .layout()
            .unwrap_or(&held.layout)
            .runtime_array()
            .map(|(offset, _, stride)| (offset, stride));
        let array = view.filter(|_| held.image().is_none());
        (array.is_some() || held.image().is_some()).then(|| Watched {
            module: reflected.number,
            variable: resource.variable,
            elements,
            memory,
            group: group(memory),
            array,
            surely_kept: match (held.usage, array) {
                (Some(Usage::Storage), Some((offset, stride))) => {
                    (LEAST_STORAGE_BYTES.saturating_sub(offset) / stride) as u32
                }
                _ => LEAST_TEXELS,
            },
            size: Watched::size_of(held, array, held.size),
        })
    };
    alike.into_values().filter_map(watch_as_one).collect()
}
