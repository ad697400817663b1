//! Compares the results of two runs, of which only the first has its plan at hand.

use bytes::Bytes;

use super::results::{self, Mismatch};
use crate::Result;
use crate::diagnostic::{ensure, error};
use crate::recording::{Header, Pass, Recording, Resource};
use crate::run::resolve::resolved::Resolved;

/// Chooses a recording's plain results, or those of its recorded run.
pub type Results = fn(&Recording) -> &[Option<Bytes>];

/// The resource that stands for one of the first header's in the second: by its name, or else by its slot.
fn twin_of(first: &Header, second: &Header, resource: usize) -> Option<usize> {
    let own = &first.resources[resource];
    let namesakes = |header: &Header| {
        Vec::from_iter((0..header.resources.len()).filter(|&index| header.resources[index].name == own.name))
    };
    let by_name = namesakes(first)
        .iter()
        .position(|&index| index == resource)
        .and_then(|place| namesakes(second).get(place).copied());
    by_name.or_else(|| {
        second.resources.iter().position(|other| other.slots.iter().any(|slot| own.slots.contains(slot)))
    })
}

/// Gives each resource the digest of its first contents, by which a recording's inputs are known.
pub fn add_digests(plan: &Resolved, header: &mut Header) {
    for (resource, memory) in header.resources.iter_mut().zip(&plan.store.memories) {
        let length = memory.bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        resource.digest =
            memory.links.is_empty().then(|| xxhash_rust::xxh3::xxh3_64(&memory.bytes[..length]));
    }
}

/// Fails unless two runs have the same launches, and the same inputs as far as both have digests.
pub fn check_inputs([own, other]: [&Header; 2]) -> Result<()> {
    let other_inputs = |what: String| {
        Err(error!(Usage, "it is of another run: {what}")
            .help("give both sides the same flags, or run one capture on both"))
    };
    if (own.steps, own.passes.len()) != (other.steps, other.passes.len()) {
        return other_inputs(format!("it has {} steps of {} passes", other.steps, other.passes.len()));
    }
    let spell = |pass: &Pass| match pass {
        Pass::Dispatch { groups: [x, y, z] } => format!("a dispatch of {x}x{y}x{z} workgroups"),
        Pass::Draw(draw) => format!("a draw of {}x{} pixels", draw.state.scissor[2], draw.state.scissor[3]),
    };
    if let Some((ours, theirs)) =
        own.passes.iter().map(spell).zip(other.passes.iter().map(spell)).find(|(ours, theirs)| ours != theirs)
    {
        return other_inputs(format!("it has {theirs}, and not {ours}"));
    }
    for (index, resource) in own.resources.iter().enumerate() {
        let twin = twin_of(own, other, index).and_then(|twin| other.resources[twin].digest);
        if twin.zip(resource.digest).is_some_and(|(theirs, ours)| theirs != ours) {
            return other_inputs(format!("`{}` started with other values", resource.name));
        }
    }
    Ok(())
}

fn result_of(side: &Recording, results: Results, resource: usize) -> Option<&[u8]> {
    results(side).get(resource)?.as_deref()
}

/// Each resource that either side writes, and its twin. Those that an earlier pass writes come first.
fn pairs(plan: &Resolved, sides: [&Recording; 2]) -> Vec<[usize; 2]> {
    let written = results::written(plan);
    let others = (0..plan.store.memories.len()).filter(|memory| !written.contains(memory));
    let with_twin = |memory: usize| Some([memory, twin_of(&sides[0].header, &sides[1].header, memory)?]);
    let is_written = |pair: &[usize; 2]| {
        (0..2).any(|side| result_of(sides[side], Recording::plain_results, pair[side]).is_some())
    };
    written.iter().copied().chain(others).filter_map(with_twin).filter(is_written).collect()
}

/// Results are compared as they lie in memory.
fn check_layouts(own: &Resource, other: &Resource) -> Result<()> {
    for (offset, name, ty) in &own.layout {
        let is_at_odds = |theirs: &&(u64, String, String)| {
            if theirs.0 == *offset { theirs.2 != *ty } else { theirs.1 == *name }
        };
        if let Some((their_offset, their_name, their_type)) = other.layout.iter().find(is_at_odds) {
            let cause = error!(
                Usage,
                "the sides lay out a result otherwise: a has `{name}`, {ty}, at byte {offset}, and b has `{their_name}`, {their_type}, at byte {their_offset}"
            );
            return Err(cause.help("results are compared as they lie in memory, so declare them alike"));
        }
    }
    Ok(())
}

/// By side: the names of the results that only it has.
pub fn uncompared(plan: &Resolved, sides: [&Recording; 2]) -> Result<[Vec<String>; 2]> {
    let pairs = pairs(plan, sides);
    ensure!(
        !pairs.is_empty(),
        Usage,
        "the two sides write no buffer or image in common, so there is nothing to compare"
    );
    let resources = sides.map(|side| &side.header.resources);
    pairs.iter().try_for_each(|&[own, other]| check_layouts(&resources[0][own], &resources[1][other]))?;
    let of_resource = |side: usize, index: usize| {
        let own = &resources[side][index];
        match pairs.iter().find(|pair| pair[side] == index).map(|pair| &resources[1 - side][pair[1 - side]]) {
            Some(twin) => {
                own.layout.iter().find(|scalar| scalar.0 >= twin.size).map(|scalar| scalar.1.clone())
            }
            None => {
                Some(own.layout.first().map_or(&own.name, |scalar| &scalar.1).split('[').next()?.to_owned())
            }
        }
    };
    let written = |side: usize| {
        (0..resources[side].len())
            .filter(move |&index| result_of(sides[side], Recording::plain_results, index).is_some())
    };
    Ok([0, 1].map(|side| written(side).filter_map(|index| of_resource(side, index)).collect()))
}

/// With its resource on the second side. What a side does not write is as it was given.
pub fn first_mismatch(
    plan: &Resolved,
    sides: [&Recording; 2],
    results: Results,
) -> Option<(Mismatch, usize)> {
    pairs(plan, sides).into_iter().find_map(|pair @ [memory, twin]| {
        let common = (0..2).map(|side| sides[side].header.resources[pair[side]].size as usize).min()?;
        let bytes = [0, 1].map(|side| {
            result_of(sides[side], results, pair[side]).unwrap_or(&plan.store.memories[memory].bytes)
        });
        let counts = |element: results::Element, _| element.offset < common as u64;
        Some((results::mismatch(&plan.store, memory, bytes, plan.tolerance, counts)?, twin))
    })
}
