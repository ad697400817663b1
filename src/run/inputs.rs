//! Applies the user's lengths and values to the memories of a run.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::RunOptions;
use crate::api_names::{EXPECT, LENGTHS, READ_BACK, SET};
use crate::data::{self, Expectation, Place, Rank, Sizing, Store};
use crate::diagnostic::ensure;
use crate::ir::layout::{Layout, Leaf, Shape};
use crate::ir::reflect::SpecConstant;
use crate::spirv::Id;
use crate::{Diagnostic, Result};

/// The specialization constants that were set.
pub struct Specialization {
    pub bits: FxHashMap<Id, u64>,
    /// Each one's `SpecId` and bytes.
    pub entries: Vec<(u32, Vec<u8>)>,
}

fn option_error<'a>(option: &'a str, name: &'a str) -> impl FnOnce(crate::Error) -> crate::Error + 'a {
    move |error| error.within(format_args!("{option} {name}"))
}

/// These come first, since the sizes of arrays and workgroups may depend on them.
pub fn specialize(
    constants: &[SpecConstant],
    options: &RunOptions,
    store: &mut Store,
) -> Result<Specialization> {
    let mut memories: FxHashMap<u32, usize> = FxHashMap::default();
    for constant in constants {
        let (leaf, numbered) = (Leaf::Plain(constant.scalar), format!("#{}", constant.spec_id));
        if let Entry::Vacant(unseen) = memories.entry(constant.spec_id) {
            let memory = store.add(
                constant.name.clone().unwrap_or(numbered.clone()),
                Layout::new(Shape::Leaf(leaf)),
                None,
                true,
            )?;
            leaf.store(store.memories[memory].room(0, leaf.size())?, constant.default);
            store.name(numbered, Rank::Variable, memory, None);
            unseen.insert(memory);
        }
        constant
            .name
            .iter()
            .for_each(|name| store.name(name, Rank::Variable, memories[&constant.spec_id], None));
    }
    let mut changed = Vec::new();
    for (name, value) in &options.set {
        if store.has_name(name) {
            data::set(store, name, value, &mut Vec::new()).map_err(option_error(SET, name))?;
            changed.push(store.resolve(name)?.memory);
        }
    }
    memories.retain(|_, memory| changed.contains(memory));
    let bytes = |spec_id: &u32| memories.get(spec_id).map(|&memory| store.memories[memory].bytes.clone());
    let bits =
        |constant: &SpecConstant| Some((constant.id, constant.scalar.load_bits(&bytes(&constant.spec_id)?)));
    Ok(Specialization {
        bits: constants.iter().filter_map(bits).collect(),
        entries: memories.keys().filter_map(|spec_id| Some((*spec_id, bytes(spec_id)?))).collect(),
    })
}

/// What is to be looked at after the run.
pub struct Readings {
    pub places: Vec<(String, Place)>,
    pub expectations: Vec<(String, Expectation)>,
}

pub fn apply(
    options: &RunOptions,
    spent_lengths: &[String],
    store: &mut Store,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Readings> {
    for (name, size) in options.lengths.iter().filter(|(name, _)| !spent_lengths.contains(name)) {
        store
            .resolve(name)
            .and_then(|place| resize(store, &place, size))
            .map_err(option_error(LENGTHS, name))?;
    }
    for (name, value) in &options.set {
        data::set(store, name, value, warnings).map_err(option_error(SET, name))?;
    }
    let mut readings = Readings { places: Vec::new(), expectations: Vec::new() };
    // These go first, since they may lengthen what is read back.
    for (name, value) in &options.expect {
        readings.expectations.push((
            name.clone(),
            data::expect(store, name, value, warnings).map_err(option_error(EXPECT, name))?,
        ));
    }
    for name in &options.read_back {
        readings.places.push((name.clone(), store.resolve(name).map_err(option_error(READ_BACK, name))?));
    }
    store.link_remaining_references()?;
    Ok(readings)
}

fn resize(store: &mut Store, place: &Place, size: &[u64]) -> Result<()> {
    if let Some(image) = store.whole_image(place) {
        return store.resize_image(place.memory, image, size, Sizing::Length);
    }
    let is_a_list = matches!(&place.layout.shape, Shape::Array { element, .. } if matches!(element.shape, Shape::Reference(_)));
    if is_a_list && store.is_descriptor_array(place) {
        return store
            .parts(place)
            .try_for_each(|element| store.follow(element).and_then(|element| resize(store, &element, size)));
    }
    ensure!(size.len() == 1, Usage, "an array has one length");
    store.resize_array(place, size[0], Sizing::Length)
}

impl Readings {
    /// For each memory, whether it must come back from the device.
    pub fn wanted(&self, store: &Store) -> Vec<bool> {
        let mut wanted = vec![false; store.memories.len()];
        let mut pending: Vec<usize> = self.places.iter().map(|(_, place)| place.memory).collect();
        while let Some(memory) = pending.pop() {
            if !std::mem::replace(&mut wanted[memory], true) {
                pending.extend(store.memories[memory].links.values());
            }
        }
        self.expectations
            .iter()
            .flat_map(|(_, expected)| &expected.scalars)
            .for_each(|scalar| wanted[scalar.0] = true);
        wanted
    }
}
