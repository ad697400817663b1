//! Finds the resources where a store past a default size would lose data that somebody looks at.

use rustc_hash::FxHashSet;

use super::stages::Stages;
use super::survey::Survey;
use super::{Draft, Readings};
use crate::Result;
use crate::api_names::LENGTHS;
use crate::buffer::board;
use crate::data::{Memory, Store};
use crate::diagnostic::error;
use crate::gpu::Usage;
use crate::ir::reflect::Resource;
use crate::passes::measure_overruns::written_and_read;
use crate::run::Check;
use crate::run::overruns::{Overruns, Watched};

/// Vulkan's least limits.
const LEAST_STORAGE_BYTES: u64 = 1 << 27;
const LEAST_TEXELS: u32 = 1 << 16;

pub fn watch(
    draft: &Draft,
    all: &[Stages],
    readings: &Readings,
    arrangements: &[Vec<usize>],
) -> Result<Overruns> {
    let (store, options) = (&draft.store, draft.wishes.options);
    // That check reports each such access itself.
    if options.sanitize.contains(Check::Bounds) {
        return Ok(Overruns::default());
    }
    // Memories that are swapped count as one.
    let group = |memory: usize| arrangements.iter().map(|places| places[memory]).min().unwrap_or(memory);
    let is_asked_for = |name: &String| options.read_back.contains(name);
    let asked = readings.places.iter().filter(|(name, _)| is_asked_for(name)).map(|(_, place)| place);
    let whole = asked.filter(|place| {
        place.layout.runtime_array().is_some()
            || place.layout.has_references
            || store.whole_image(place).is_some()
    });
    let dumped: FxHashSet<usize> = with_targets(store, whole.map(|place| place.memory)).map(group).collect();

    let (mut watched, mut written, mut read) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
    for survey in all.iter().flat_map(|stages| &stages.surveys) {
        let own =
            Vec::from_iter(survey.resources.iter().filter_map(|one| describe(store, survey, one, group)));
        if !own.is_empty() {
            let [stored_to, loaded] = written_and_read(survey.shader.get());
            written.extend(own.iter().filter(|one| stored_to.contains(&one.variable)).map(|one| one.group));
            read.extend(own.iter().filter(|one| loaded.contains(&one.variable)).map(|one| one.group));
            watched.extend(own);
        }
    }
    watched.retain(|one| {
        written.contains(&one.group) && (dumped.contains(&one.group) || read.contains(&one.group))
    });
    if watched.len() > board::MOST_EXTENTS as usize {
        let most = board::MOST_EXTENTS;
        return Err(error!(
            Limit,
            "the passes are past the limit of {most} bindings that are written and have no size"
        )
        .help(format!("give sizes with {LENGTHS}")));
    }
    let is_open_reference = |&memory: &usize| {
        let memory = &store.memories[memory];
        memory.usage == Some(Usage::Pointee) && has_default_size(memory)
    };
    let referenced = dumped.iter().copied().filter(is_open_reference).collect();
    Ok(Overruns::new(watched, dumped, referenced))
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
    let can_be_sized =
        memory.image().map_or(memory.layout.runtime_array().is_some(), |shape| !shape.is_attached());
    can_be_sized && !memory.has_chosen_size()
}

/// Of an array of descriptors, the largest element stands for all, since the shader does not say which it used.
fn describe(
    store: &Store,
    survey: &Survey,
    resource: &Resource,
    group: impl Fn(usize) -> usize,
) -> Option<Watched> {
    let bound = *survey.memory_of.get(&resource.variable)?;
    let memory = match resource.array {
        Some(_) => {
            let rank =
                |&element: &usize| (store.memories[element].size, has_default_size(&store.memories[element]));
            store.memories[bound].links.values().copied().max_by_key(rank)?
        }
        None => bound,
    };
    let held = Some(&store.memories[memory]).filter(|held| has_default_size(held))?;
    let view =
        resource.layout().unwrap_or(&held.layout).runtime_array().map(|(offset, _, stride)| (offset, stride));
    let array = view.filter(|_| held.image().is_none());
    (array.is_some() || held.image().is_some()).then(|| Watched {
        module: survey.number,
        variable: resource.variable,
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
}
