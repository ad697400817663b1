//! Gives further levels to the images that a sampler with `mipmap` reads.

use std::collections::BTreeSet;

use super::bind::Bound;
use crate::Result;
use crate::api_names::SAMPLERS;
use crate::data::{self, Store};
use crate::run::resolve::captured::program;
use crate::run::resolve::stages::Stages;
use crate::vulkan::resources::{ImageShape, Usage};

fn mipmapped(bound: &Bound) -> impl Iterator<Item = usize> {
    bound
        .mipmapped
        .iter()
        .flat_map(|&binding| &bound.bindings[binding as usize].elements)
        .filter_map(|element| element.blob)
}

/// Call it once every image has its size and its values. The host makes the levels of those that are not `written`,
/// and the device those of the others, before each pass that reads them.
pub fn add(
    store: &mut Store,
    all: &mut [Stages],
    arrangements: &[Vec<usize>],
    written: &BTreeSet<usize>,
) -> Result<()> {
    for memory in all.iter().flat_map(|stages| mipmapped(&stages.bound)) {
        for memory in BTreeSet::from_iter(arrangements.iter().map(|places| places[memory])) {
            let own = &store.memories[memory];
            let Some(shape) = own.image().filter(|shape| shape.levels == 1 && shape.all_levels() > 1) else {
                continue;
            };
            if own.is_compressed() {
                continue;
            }
            if own.window.is_some() {
                program::detach(store, memory)
                    .map_err(|error| error.within(format_args!("{SAMPLERS} mipmap")))?;
            }
            store.memories[memory].usage =
                Some(Usage::Image(ImageShape { levels: shape.all_levels(), ..shape }));
        }
    }
    let has_own_levels = |store: &Store, memory: usize| {
        let own = &store.memories[memory];
        own.window.is_none() && own.image().is_some_and(|shape| shape.levels > 1 && !shape.uses.is_empty())
    };
    for memory in 0..store.memories.len() {
        if has_own_levels(store, memory) && !written.contains(&memory) {
            store.memories[memory].further_levels = data::further_levels(&store.memories[memory])?;
        }
    }
    for Stages { bound, .. } in all {
        bound.remade_levels = mipmapped(bound)
            .filter(|memory| has_own_levels(store, *memory) && written.contains(memory))
            .collect();
    }
    Ok(())
}
