//! A run's results as a recording's questions take them: the scalars of a place, and the first that differs.

use bytes::Bytes;

use super::describe;
use crate::data::{self, Contents, Place, Store};
use crate::format::Number;
use crate::ir::layout::Leaf;
use crate::recording::Scalars;
use crate::recording::shown::{Part, Shown};
use crate::run::compare::Tolerance;
use crate::run::resolve::resolved::Resolved;

/// One scalar of a memory.
#[derive(Clone, Copy)]
pub struct Element {
    pub memory: usize,
    pub offset: u64,
    pub leaf: Leaf,
}

pub struct Mismatch {
    pub first: Element,
    pub values: [Number; 2],
    pub different: u64,
    pub compared: u64,
}

impl Element {
    pub fn name(self, store: &Store) -> String {
        store.describe(self.memory, self.offset, Some(self.leaf))
    }

    pub fn value(self, store: &Store, results: &[Option<Bytes>]) -> Number {
        let contents = Contents::new(store, results, store.whole(self.memory));
        self.leaf.decode(self.leaf.load(contents.bytes_at(self.memory, self.offset)))
    }

    /// Its offset and its size, as a recording counts them.
    pub fn place(self, store: &Store) -> (u64, u32) {
        let memory = &store.memories[self.memory];
        let Some(image) = describe::image(memory) else { return (self.offset, self.leaf.size() as u32) };
        let texel = memory.layout.runtime_array().map_or(&*memory.texel(), |(_, texel, _)| texel).clone();
        let (number, within) = (self.offset / texel.size.max(1), self.offset % texel.size.max(1));
        let channel =
            scalars_of(&texel, 0, texel.size).position(|own| own == (within, self.leaf)).unwrap_or(0);
        let [width, height, _] = image.extent.map(|length| u64::from(length.max(1)));
        let at = [number % width, number / width % height, number / width / height].map(|own| own as u32);
        Scalars::of_texel(at, channel as u32).unwrap_or_default()
    }
}

fn scalars_of(
    layout: &crate::ir::layout::Layout,
    offset: u64,
    end: u64,
) -> impl Iterator<Item = (u64, Leaf)> + use<> {
    let mut all: Vec<(u64, Leaf)> = Vec::new();
    data::walk(layout, offset, end, &mut |run| {
        all.extend((0..run.count).map(|index| (run.offset_of(index), run.leaf)));
        true
    });
    all.into_iter()
}

/// For a recording that has these results, and has the elements' memory as this `resource`.
pub fn scalars(store: &Store, results: &[Option<Bytes>], resource: usize, elements: &[Element]) -> Scalars {
    let bits = |element: &Element| {
        let bytes = results.get(resource)?.as_ref()?.get(element.offset as usize..)?;
        describe::image(&store.memories[element.memory]).is_none().then(|| element.leaf.load(bytes))
    };
    Scalars {
        resource,
        places: elements.iter().map(|own| own.place(store)).collect(),
        bits: elements.iter().map(bits).collect(),
    }
}

pub fn first_element(store: &Store, place: &Place) -> Option<Element> {
    let mut first: Option<Element> = None;
    data::walk(&place.layout, place.offset, store.memories[place.memory].size, &mut |run| {
        first = Some(Element { memory: place.memory, offset: run.offset, leaf: run.leaf });
        false
    });
    first
}

pub fn elements_of(store: &Store, place: &Place) -> Vec<Element> {
    let all = scalars_of(&place.layout, place.offset, store.memories[place.memory].size);
    all.map(|(offset, leaf)| Element { memory: place.memory, offset, leaf }).collect()
}

/// Some of the `elements` of something with this name, by their numbers.
pub fn parts(
    store: &Store,
    results: &[Option<Bytes>],
    (name, elements): (&str, &[Element]),
    numbers: &[u32],
) -> Vec<Part> {
    let value = |number: &u32| Shown::Number(elements[*number as usize].value(store, results));
    if numbers.len() == elements.len() {
        let value =
            if let [only] = numbers { value(only) } else { Shown::List(numbers.iter().map(value).collect()) };
        return vec![Part { name: name.to_owned(), value, scalars: numbers.to_vec() }];
    }
    let of_one = |number: &u32| Part {
        name: elements[*number as usize].name(store),
        value: value(number),
        scalars: vec![*number],
    };
    numbers.iter().map(of_one).collect()
}

/// Those that a run may write, each after those that an earlier pass does. A program's whole buffers come last.
pub fn written(plan: &Resolved) -> Vec<usize> {
    let mut all = Vec::from_iter(plan.readbacks.results.iter().flatten().copied());
    let is_a_base = |memory: usize| {
        plan.store.memories.iter().any(|other| other.window.is_some_and(|own| own.base == memory))
    };
    let first_pass = |memory: usize| {
        plan.passes.iter().position(|pass| pass.bound.written.contains(&memory)).unwrap_or(plan.passes.len())
    };
    all.sort_by_cached_key(|&memory| (plan.command.is_some() && is_a_base(memory), first_pass(memory)));
    all
}

/// Between a memory's bytes on two sides, as the store lays them out. Only those that pass the test count.
pub fn mismatch(
    store: &Store,
    memory: usize,
    sides: [&[u8]; 2],
    tolerance: Tolerance,
    counts: impl Fn(Element, Number) -> bool,
) -> Option<Mismatch> {
    let (own, mut found, mut compared) = (&store.memories[memory], None::<Mismatch>, 0);
    if sides[0] == sides[1] {
        return None;
    }
    data::walk(&own.layout, 0, own.size.min(sides[0].len().max(sides[1].len()) as u64), &mut |run| {
        compared += run.count;
        let [first, second] = sides.map(|side| side.get(run.offset as usize..).unwrap_or_default());
        tolerance.compare_run(memory, run, [second, first], &mut |one| {
            let first = Element { memory, offset: one.offset, leaf: one.leaf };
            if counts(first, one.found) {
                found
                    .get_or_insert(Mismatch {
                        first,
                        values: [one.wanted, one.found],
                        different: 0,
                        compared: 0,
                    })
                    .different += 1;
            }
        });
        true
    });
    found.map(|found| Mismatch { compared, ..found })
}

/// The first memory in which a recorded run has left other values than a plain one. Of a run of one region, only what
/// that has changed counts.
pub fn unlike_plain(
    plan: &Resolved,
    [plain, recorded]: [&[Option<Bytes>]; 2],
    is_of_a_region: bool,
) -> Option<Mismatch> {
    let counts = |element: Element, value: Number| {
        !is_of_a_region || !Tolerance::EXACT.allows(element.value(&plan.store, &[]), value)
    };
    written(plan).into_iter().find_map(|memory| {
        let sides = [plain.get(memory)?.as_deref()?, recorded.get(memory)?.as_deref()?];
        match is_of_a_region {
            true => changed_blocks(&plan.store.memories[memory].bytes, sides)
                .and_then(|kept| mismatch(&plan.store, memory, [sides[0], &kept], Tolerance::EXACT, counts)),
            false => mismatch(&plan.store, memory, sides, Tolerance::EXACT, counts),
        }
    })
}

/// The plain run's bytes, with each block that the recorded one has changed. That spares a look at each other value.
fn changed_blocks(first: &[u8], [plain, recorded]: [&[u8]; 2]) -> Option<Vec<u8>> {
    const BLOCK: usize = 4096;
    let mut kept = plain.to_vec();
    for (index, (kept, own)) in kept.chunks_mut(BLOCK).zip(recorded.chunks(BLOCK)).enumerate() {
        let given = first.get(index * BLOCK..).unwrap_or_default();
        let (start, rest) = own.split_at(given.len().min(own.len()));
        if !given.starts_with(start) || *rest != [0; BLOCK][..rest.len()] {
            kept.get_mut(..own.len())?.copy_from_slice(own);
        }
    }
    Some(kept)
}
