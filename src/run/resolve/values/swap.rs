//! Resources that change places after every step. Nothing is copied: the passes are bound anew.

use crate::api_names::{LENGTHS, SWAPS};
use crate::data::{Memory, Sizing, Store, View};
use crate::diagnostic::{counted, ensure, error};
use crate::run::resolve::bindings::resource_type::ResourceType;
use crate::run::resolve::{PlanBuilder, agreement};
use crate::{Result, limits};

pub struct Swap {
    pub memories: [usize; 2],
    names: [String; 2],
}

impl Swap {
    fn within(&self) -> impl FnOnce(crate::Error) -> crate::Error {
        move |error| error.within(format_args!("{SWAPS} {}", self.names.join(",")))
    }
}

/// Finds each pair, and makes either fit for all that the other does.
pub fn pair_up(builder: &mut PlanBuilder) -> Result<Vec<Swap>> {
    let mut swaps: Vec<Swap> = Vec::new();
    for (first, second) in &builder.asked.options.swaps {
        let mut swap = Swap { memories: [0; 2], names: [first.clone(), second.clone()] };
        let found =
            whole_memory(builder, first).and_then(|first| Ok([first, whole_memory(builder, second)?]));
        swap.memories = found.map_err(swap.within())?;
        swaps.push(swap);
    }
    unite_all(&mut builder.store, swaps)
}

/// As [`pair_up`], for pairs that are known already.
pub fn of_memories(store: &mut Store, pairs: Vec<[usize; 2]>) -> Result<Vec<Swap>> {
    let named = |memories: [usize; 2]| Swap {
        memories,
        names: memories.map(|memory| store.memories[memory].name.clone()),
    };
    let swaps = Vec::from_iter(pairs.into_iter().map(named));
    for swap in &swaps {
        swap.memories
            .iter()
            .zip(&swap.names)
            .try_for_each(|(&memory, name)| take_part(&mut store.memories[memory], name))
            .map_err(swap.within())?;
    }
    unite_all(store, swaps)
}

fn unite_all(store: &mut Store, swaps: Vec<Swap>) -> Result<Vec<Swap>> {
    ensure!(swaps.len() <= limits::VARIANTS, Limit, "{SWAPS}: they are past the limit of 256 pairs");
    // What one pair settles may matter to an earlier one of a chain.
    for swap in std::iter::repeat_n(&swaps, swaps.len()).flatten() {
        unite(store, swap).map_err(swap.within())?;
    }
    Ok(swaps)
}

/// Fails if a memory cannot be swapped.
fn take_part(memory: &mut Memory, name: &str) -> Result<()> {
    // The inputs of a fragment shader have a memory with no name.
    ensure!(memory.usage.is_some() && !memory.name.is_empty(), Usage, "`{name}` is no buffer and no image");
    ensure!(
        memory.declarations().all(|(_, layout)| !layout.has_references),
        Usage,
        "`{name}` holds buffer references; swap what they point at"
    );
    memory.is_used = true;
    Ok(())
}

fn whole_memory(builder: &mut PlanBuilder, name: &str) -> Result<usize> {
    let place = builder.hit_to_read(name)?.place;
    let memory = &mut builder.store.memories[place.memory];
    take_part(memory, name)?;
    if place.offset != 0
        || agreement::of_blocks(name, &place.layout, &memory.layout, false).is_some()
        || agreement::members(&place.layout).len() < agreement::members(&memory.layout).len()
    {
        return Err(
            error!(Usage, "`{name}` is only a part of `{}`", memory.name).help("name the whole block")
        );
    }
    Ok(place.memory)
}

fn unite(store: &mut Store, Swap { memories: [first, second], names }: &Swap) -> Result<()> {
    ensure!(first != second, Usage, "both names stand for one resource");
    let (Some(own), Some(other)) =
        (ResourceType::of_memory(store, *first), ResourceType::of_memory(store, *second))
    else {
        return Ok(());
    };
    if let Some(difference) = own.difference(&other, &names[0], false) {
        let [own, other] = &difference.sides;
        let other_path = difference.path.replacen(&names[0], &names[1], 1);
        return Err(error!(
            Usage,
            "they differ: `{}` is {own}, but `{other_path}` is {other}", difference.path
        ));
    }
    // A buffer keeps its own members' names, and is sized later.
    let for_views = room_for_views(store, *first).max(room_for_views(store, *second));
    let sizes = [first, second].map(|&memory| store.memories[memory].size.max(for_views));
    other.join(store, *first)?;
    own.join(store, *second)?;
    if matches!(
        own.usage,
        crate::vulkan::resources::Usage::Storage
            | crate::vulkan::resources::Usage::Uniform
            | crate::vulkan::resources::Usage::Pointee
    ) {
        (store.memories[*first].size, store.memories[*second].size) = sizes.into();
    }
    share_open_view(store, *first, *second);
    share_open_view(store, *second, *first);
    Ok(())
}

/// A buffer's size, if a second view has made that more than its own layout takes. The view sees both in turn.
fn room_for_views(store: &Store, memory: usize) -> u64 {
    let own = &store.memories[memory];
    if own.size > store.default_size(&own.layout) { own.size } else { 0 }
}

/// Lets the length of a second view's runtime array size both buffers.
fn share_open_view(store: &mut Store, from: usize, to: usize) {
    let open_view = store.memories[from].open_view().filter(|_| store.memories[to].open_view().is_none());
    if let Some((name, layout)) = open_view {
        let view = View { name: name.to_owned(), layout: layout.clone(), is_written: false, is_alias: true };
        store.memories[to].add_view(view);
    }
}

/// One whose size nobody chose takes the other's.
pub fn equalize(store: &mut Store, swaps: &[Swap]) -> Result<()> {
    std::iter::repeat_n(swaps, swaps.len())
        .flatten()
        .try_for_each(|swap| equalize_one(store, swap).map_err(swap.within()))
}

fn equalize_one(store: &mut Store, swap: &Swap) -> Result<()> {
    let say = |memory: &usize| {
        let memory = &store.memories[*memory];
        let is_fixed = memory.image().is_none() && memory.open_array().is_none();
        (memory.has_chosen_size() || is_fixed, memory.size)
    };
    let mut by_say = swap.memories;
    by_say.sort_by_key(say);
    let ([follower, leader], (is_chosen, _)) = (by_say, say(&by_say[0]));
    let sizes = swap.memories.map(|memory| size_of(store, memory));
    if sizes[0] != sizes[1] && is_chosen {
        return Err(error!(
            Usage,
            "they differ in size: `{}` has {}, but `{}` has {}",
            swap.names[0],
            sizes[0],
            swap.names[1],
            sizes[1]
        )
        .help(format!("give both the same {LENGTHS}, or give only one")));
    }
    let (own, size) = (&store.memories[follower], store.memories[leader].size);
    let loses_values =
        if own.image().is_some() { !own.bytes.is_empty() } else { own.bytes.len() as u64 > size };
    if sizes[0] != sizes[1] && loses_values {
        let [leader, follower] = [leader, follower].map(|memory| usize::from(memory == swap.memories[1]));
        let (name, other, size) = (&swap.names[follower], &swap.names[leader], &sizes[leader]);
        return Err(error!(Usage, "`{name}` takes the size of `{other}`, {size}, and a part of it that was given a value does not fit")
            .help(format!("give both their size with {LENGTHS}")));
    }
    let sizing = if say(&leader).0 { Sizing::Length } else { store.memories[leader].sizing };
    store.memories[follower].follows_a_swap |= !is_chosen;
    match (store.memories[leader].image(), store.memories[follower].image()) {
        _ if is_chosen => Ok(()),
        _ if sizes[0] == sizes[1] => {
            store.memories[follower].sizing = sizing;
            Ok(())
        }
        (Some(shape), Some(own)) => store.resize_image(follower, own, &shape.extent.map(u64::from), sizing),
        // The two may count in different elements.
        _ if store.memories[follower].is_open_through_an_alias() => {
            let own = &mut store.memories[follower];
            (own.size, own.sizing) = (size, sizing);
            Ok(())
        }
        _ => {
            let whole = store.whole(follower);
            let (offset, _, stride) = whole.layout.runtime_array().unwrap_or((0, &whole.layout, 1));
            store.resize_array(
                &whole,
                store.memories[leader].size.saturating_sub(offset).div_ceil(stride),
                sizing,
            )
        }
    }
}

/// In words, which are equal if the sizes are.
fn size_of(store: &Store, memory: usize) -> String {
    let (whole, held) = (store.whole(memory), &store.memories[memory]);
    let array = whole.at(0, agreement::unwrapped(&whole.layout));
    match (held.image(), store.runtime_length(&whole), store.length(&array)) {
        (Some(shape), ..) => {
            Vec::from_iter(shape.extent[..shape.rank()].iter().map(u32::to_string)).join("x") + " texels"
        }
        _ if held.is_open_through_an_alias() => counted(held.size, "byte"),
        (None, Some(length), _) | (None, None, length @ 1..) => counted(length, "element"),
        (None, None, 0) => counted(held.size, "byte"),
    }
}

/// For each step until all are back in their places: the memory that stands in each one's.
pub fn arrangements(store: &Store, swaps: &[Swap]) -> Result<Vec<Vec<usize>>> {
    let mut all = vec![Vec::from_iter(0..store.memories.len())];
    loop {
        let mut next = all[all.len() - 1].clone();
        swaps.iter().for_each(|swap| next.swap(swap.memories[0], swap.memories[1]));
        if next == all[0] {
            return Ok(all);
        }
        ensure!(
            all.len() < limits::VARIANTS,
            Limit,
            "{SWAPS}: they come round only past the limit of 256 steps"
        );
        all.push(next);
    }
}
