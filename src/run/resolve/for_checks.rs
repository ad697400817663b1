//! What the checks need to know of a pass's resources, which its shaders do not say.

use rustc_hash::FxHashMap;

use super::Bound;
use crate::data::Store;
use crate::passes::{Alias, TexelFormat};
use crate::run::launch::Launch;
use crate::spirv::Id;
use crate::vulkan::texels::{Channel, FormatFacts};

/// Empty for a buffer.
fn channels(store: &Store, memory: usize) -> Vec<Channel> {
    let facts = store.memories[memory].image().and_then(|shape| FormatFacts::of(shape.format.as_raw()));
    facts.into_iter().flat_map(FormatFacts::channels).collect()
}

pub fn colour_masks(store: &Store, launch: &Launch) -> Vec<u32> {
    let Launch::Draw { draw, .. } = launch else { return Vec::new() };
    let mask = |(location, target): (usize, &Option<usize>)| {
        let channels = target.map(|memory| channels(store, memory)).unwrap_or_default();
        let present: u32 =
            channels.iter().filter_map(|&(letter, ..)| "RGBA".find(letter)).map(|at| 1 << at).sum();
        present & draw.state.blends.get(location).map_or(u32::MAX, |blend| blend.write_mask)
    };
    draw.targets.iter().enumerate().map(mask).collect()
}

/// `binding_of` is by variable.
pub fn texel_formats(
    store: &Store,
    bound: &Bound,
    binding_of: &FxHashMap<Id, u32>,
) -> FxHashMap<Id, TexelFormat> {
    let of_memory = |memory: usize| {
        let channels = channels(store, memory);
        let floats = channels.iter().filter(|(_, _, numbers)| numbers.ends_with("FLOAT"));
        TexelFormat {
            channels: channels.len() as u32,
            float_bits: floats.map(|&(_, bits, _)| bits.into()).max(),
        }
    };
    let of_variable = |(&variable, &binding): (&Id, &u32)| {
        let mut formats = memories(bound, binding).map(of_memory);
        let first =
            formats.next().filter(|first| first.channels > 0 && formats.all(|other| other == *first))?;
        Some((variable, first))
    };
    binding_of.iter().filter_map(of_variable).collect()
}

pub fn aliases(
    store: &Store,
    bound: &Bound,
    binding_of: &FxHashMap<Id, u32>,
) -> FxHashMap<Id, Option<Alias>> {
    let base_of = |memory: usize| store.memories[memory].window.map_or(memory, |window| window.base);
    // By base: the memory of each descriptor that lies in it.
    let mut sharing: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
    bound.memories().for_each(|memory| sharing.entry(base_of(memory)).or_default().push(memory));
    sharing.retain(|_, all| all.len() > 1 && all.iter().any(|memory| bound.written.contains(memory)));

    let of_variable = |(&variable, &binding): (&Id, &u32)| {
        let memory = memories(bound, binding).find(|&memory| sharing.contains_key(&base_of(memory)))?;
        let is_plain = bound.bindings[binding as usize].elements.len() == 1;
        let alias = match store.memories[memory].window {
            None => Some(Alias { memory: memory as u32, offset: 0 }),
            Some(window) if window.view.is_none() => {
                window.offset.try_into().ok().map(|offset| Alias { memory: window.base as u32, offset })
            }
            // Views of other levels or layers do not meet.
            Some(window) => {
                let is_alike = |other: &&usize| store.memories[**other].window == Some(window);
                let first = *sharing[&window.base].iter().find(is_alike)?;
                Some(Alias { memory: first as u32, offset: 0 })
            }
        };
        Some((variable, alias.filter(|_| is_plain)))
    };
    binding_of.iter().filter_map(of_variable).collect()
}

fn memories(bound: &Bound, binding: u32) -> impl Iterator<Item = usize> {
    bound.bindings[binding as usize].elements.iter().filter_map(|element| element.blob)
}
