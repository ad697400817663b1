//! Applies the user's lengths and values to the memories of a run.

use std::collections::BTreeSet;

use super::names::Hit;
use super::swap::Swap;
use crate::api_names::{BIND, EXPECT, LENGTHS, NEXT_PASS, READ_BACK, SET};
use crate::data::{self, Expectation, Memory, Place, ReferenceSet, Sizing, Store};
use crate::diagnostic::{ensure, error};
use crate::ir::layout::Shape;
use crate::run::resolve::stages::Stages;
use crate::run::resolve::{PlanBuilder, Setting, option_error};
use crate::{Diagnostic, Result};

/// What is to be looked at after the run.
#[derive(Default)]
pub struct Readbacks {
    pub places: Vec<(String, Place)>,
    pub expectations: Vec<(String, Expectation)>,
    /// The place of [`RunOptions::sought`](crate::run::RunOptions), or why it has none.
    pub sought: Option<Result<Place>>,
    /// The references on the way to those.
    pub followed: ReferenceSet,
    /// The memories whose last contents a capture keeps. None if it is to keep no results.
    pub results: Option<BTreeSet<usize>>,
}

pub fn fill(builder: &mut PlanBuilder) -> Result<()> {
    for (name, size) in &builder.asked.options.lengths {
        if !builder.spent_lengths.contains(name) {
            give_length(builder, name, size).map_err(option_error(LENGTHS, name))?;
        }
    }
    let mut too_late: Vec<(Setting, Hit)> = Vec::new();
    for setting in builder.asked.settings() {
        let passed_over = give_value(builder, setting).map_err(option_error(SET, setting.name))?;
        too_late.extend(passed_over.into_iter().map(|hit| (setting, hit)));
    }
    // A specialization constant has a default of its author's.
    let is_pushed =
        |hit: &Hit| !matches!(builder.store.memories[hit.place.memory].layout.shape, Shape::Leaf(_));
    let unset = too_late.iter().filter(|(_, hit)| is_pushed(hit) && !builder.is_filled(&hit.place));
    let warnings = Vec::from_iter(unset.map(|(Setting { name, from_pass, .. }, hit)| {
        Diagnostic::new(format!(
            "`{name}` is 0 in pass {}, since it is set only from pass {from_pass} on",
            hit.pass
        ))
        .help(format!("to reach every pass, put {SET} before the first {NEXT_PASS}"))
    }));
    builder.warnings.extend(warnings);
    Ok(())
}

fn give_length(builder: &mut PlanBuilder, name: &str, size: &[u64]) -> Result<()> {
    let hits = builder.hits(name)?;
    builder.hits_to_fill(name, hits)?.iter().try_for_each(|hit| resize(&mut builder.store, &hit.place, size))
}

/// Gives the constants of that name which it comes too late for.
fn give_value(builder: &mut PlanBuilder, Setting { from_pass, name, data }: Setting) -> Result<Vec<Hit>> {
    let passes = builder.asked.passes;
    let is_compiled_in = |pass: usize| {
        data.single_number().is_some() && passes[pass].compiled_in.iter().any(|own| own == name)
    };
    let is_spent = (from_pass..passes.len()).any(is_compiled_in);
    builder.warnings.extend(data.warning.clone());
    let mut hits = builder.hits(name).or_else(|error| if is_spent { Ok(Vec::new()) } else { Err(error) })?;
    hits.retain(|hit| !is_compiled_in(hit.pass));
    let is_passed =
        |hit: &Hit| hit.pass < from_pass && builder.store.memories[hit.place.memory].is_constant();
    let (passed_over, hits): (Vec<Hit>, Vec<Hit>) = hits.into_iter().partition(is_passed);
    if let Some(last) = passed_over.last().filter(|_| hits.is_empty() && !is_spent) {
        return Err(error!(
            Usage,
            "it is a constant of pass {}, and is set only from pass {from_pass} on", last.pass
        )
        .help(format!("put it before the {NEXT_PASS} that follows that pass")));
    }
    // Only constants have a value for each pass, so an earlier pass would see this one too.
    let is_another = |one: Setting| one.name == name && one.from_pass < from_pass && one.data != data;
    let may_overwrite =
        hits.iter().any(|hit| hit.pass < from_pass) && builder.asked.settings().any(is_another);
    for hit in builder.hits_to_fill(name, hits)? {
        let memory = &builder.store.memories[hit.place.memory];
        ensure!(
            !builder.sharing.holds_depths(&builder.store, hit.place.memory)
                || builder.asked.is_of_a_program(hit.pass),
            Usage,
            "a draw starts each step with the farthest depth"
        );
        let before = (may_overwrite && !memory.is_constant()).then(|| memory.bytes.to_vec());
        builder.store.scope = hit.scope;
        data::set(&mut builder.store, name, data)?;
        let memory = &builder.store.memories[hit.place.memory];
        if before.is_some_and(|before| before[..] != memory.bytes[..] || hit.place.layout.has_references) {
            let help = format!(
                "give one pass a copy of its own: {BIND} {}=NAME, and then {SET} it by that name",
                memory.name
            );
            return Err(error!(
                Usage,
                "it is set for two passes, but only a push or specialization constant has a value for each"
            )
            .help(help));
        }
        builder.filled.push(hit.place);
    }
    Ok(passed_over)
}

pub fn readbacks(builder: &mut PlanBuilder) -> Result<Readbacks> {
    let (options, mut readbacks) = (builder.asked.options, Readbacks::default());
    builder.store.followed.clear();
    // These go first, since they may lengthen what is read back.
    for (name, value) in &options.expect {
        let expectation = hit_to_expect_in(builder, name).and_then(|hit| {
            builder.warnings.extend(value.warning.clone());
            builder.store.scope = hit.scope;
            data::expect(&mut builder.store, name, value)
        });
        readbacks.expectations.push((name.clone(), expectation.map_err(option_error(EXPECT, name))?));
    }
    for name in &options.read_back {
        readbacks
            .places
            .push((name.clone(), builder.hit_to_read(name).map_err(option_error(READ_BACK, name))?.place));
    }
    readbacks.sought = options.sought.as_ref().map(|name| Ok(builder.hit_to_read(name)?.place));
    readbacks.followed = std::mem::take(&mut builder.store.followed);
    Ok(readbacks)
}

/// Those that a shader, a draw or a swap may change.
pub fn written_memories(store: &Store, all: &[Stages], swaps: &[Swap]) -> BTreeSet<usize> {
    let of_passes = all
        .iter()
        .flat_map(|one| one.bound.written.iter().chain(one.targets.iter().flatten()).chain(&one.depth));
    let behind_references =
        store.memories.iter().filter(|memory| memory.is_used).flat_map(Memory::referenced);
    let all = of_passes.copied().chain(behind_references).chain(swaps.iter().flat_map(|swap| swap.memories));
    all.chain(store.addressed.values().copied()).flat_map(|memory| [memory, store.base_of(memory)]).collect()
}

/// An expectation may name an element that its array does not have yet.
fn hit_to_expect_in(builder: &mut PlanBuilder, path: &str) -> Result<Hit> {
    let array = path.split('[').next().unwrap_or(path);
    builder.hit_to_read(path).or_else(|error| builder.hit_to_read(array).map_err(|_| error))
}

impl PlanBuilder<'_> {
    pub fn names_with_values(&self) -> Vec<&str> {
        self.asked.settings().map(|setting| setting.name).collect()
    }

    /// Whether the caller has given a value to any part of a place.
    pub fn is_filled(&self, place: &Place) -> bool {
        self.store.overlaps(&self.filled, place)
    }
}

fn resize(store: &mut Store, place: &Place, size: &[u64]) -> Result<()> {
    if let Some(image) = store.whole_image(place) {
        // Only a capture has given it any by now.
        let contents = std::mem::take(&mut store.memories[place.memory].bytes);
        store.resize_image(place.memory, image, size, Sizing::Length)?;
        if store.memories[place.memory].image() == Some(image) {
            store.memories[place.memory].bytes = contents;
        }
        return Ok(());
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

impl Readbacks {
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
            .flat_map(|(_, expected)| &expected.pieces)
            .for_each(|piece| wanted[piece.place.memory] = true);
        self.expectations
            .iter()
            .filter_map(|(_, expected)| expected.whole_memory())
            .for_each(|memory| wanted[memory] = true);
        self.followed.iter().for_each(|&(holder, _)| wanted[holder] = true);
        self.results.iter().flatten().for_each(|&memory| wanted[store.base_of(memory)] = true);
        (0..wanted.len()).for_each(|memory| wanted[store.base_of(memory)] |= wanted[memory]);
        wanted
    }
}
