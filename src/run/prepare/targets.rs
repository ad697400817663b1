//! The images that a draw writes: one for each colour output, and one for depth.

use super::bind::Bound;
use super::claim::Claim;
use super::holding::Holding;
use super::survey::Survey;
use super::{Draft, attributes};
use crate::Result;
use crate::api_names::BIND;
use crate::data::{Firmness, Rank, TexelFormat, last_name};
use crate::diagnostic::error;
use crate::ir::interface;
use crate::vulkan::resources::{ImageShape, ImageUses, Usage};

pub const DEPTH: &str = "depth";

fn holding(draft: &Draft, TexelFormat { format, layout }: TexelFormat, uses: ImageUses) -> Result<Holding> {
    let [width, height] = draft.wishes.target_size()?;
    let shape =
        ImageShape { uses, format, dimensions: 2, cube: false, arrayed: false, extent: [width, height, 1] };
    Ok(Holding { layout, usage: Usage::Image(shape), firmness: Firmness::Implied })
}

/// Gives the memory of each colour output, by location. `bound` has what the pass reads.
pub fn add(draft: &mut Draft, fragment: &Survey, bound: &Bound) -> Result<Vec<Option<usize>>> {
    draft.store.scope = fragment.scope_of_outputs();
    let mut targets: Vec<Option<usize>> = Vec::new();
    for (location, output) in interface::by_location(&fragment.outputs) {
        let own = output.name.filter(|name| !draft.store.has_name(name));
        let short = own.as_deref().map(|name| last_name(name).to_owned());
        let mut names = Vec::from_iter(short.into_iter().chain(own).chain([format!("location{location}")]));
        names.dedup();
        let holding =
            holding(draft, TexelFormat::target(output.scalar, output.count), ImageUses::COLOR_ATTACHMENT)?;
        let claim = Claim::named(draft, fragment, &names, holding);
        let memory = match draft.sharing.join(&mut draft.store, &claim)? {
            Some(shared) => shared,
            None => claim.holding.clone().add(&mut draft.store, claim.name(), true)?,
        };
        check_unread(fragment, &claim, bound.memories().chain(targets.iter().flatten().copied()), memory)?;
        // The first output of the last draw is the run's picture, under whatever name.
        let (numbered, own) = names.split_last().expect("an output has its location for a name");
        let rank = if claim.bound.is_some() { Rank::Fallback } else { Rank::Variable };
        own.iter().for_each(|name| draft.store.name(name, rank, memory, None));
        for name in claim.bound.iter().map(|bound| &bound.shared).chain([numbered]) {
            draft.store.name(name, Rank::Variable, memory, None);
        }
        draft.sharing.remember(&draft.store, claim, memory);
        targets.resize(location as usize, None);
        targets.push(Some(memory));
    }
    Ok(targets)
}

/// `others` are the draw's other memories.
fn check_unread(
    fragment: &Survey,
    claim: &Claim,
    mut others: impl Iterator<Item = usize>,
    memory: usize,
) -> Result<()> {
    if others.any(|other| other == memory) {
        let (name, own) = (claim.name(), claim.own_name());
        return Err(error!(
            Usage,
            "{} draws to `{name}` and has it as another of its images too", fragment.label
        )
        .help(format!("give the output a name of its own: {BIND} {own}=NAME")));
    }
    Ok(())
}

/// Draws to the same first target hide each other, unless their depths are bound apart.
pub fn depth(
    draft: &mut Draft,
    [vertex, fragment]: [&Survey; 2],
    targets: &[Option<usize>],
    bound: &Bound,
) -> Result<usize> {
    let is_an_attribute = vertex.inputs.iter().flat_map(attributes::names).any(|(name, _)| name == DEPTH);
    let binds_a_namesake =
        is_an_attribute || draft.sharing.offered.contains(&(fragment.pass, DEPTH.to_owned()));
    let is_taken = draft.sharing.has_resource(fragment.pass, DEPTH);
    let holding = holding(draft, TexelFormat::depth(), ImageUses::DEPTH_STENCIL_ATTACHMENT)?;
    let mut claim = Claim::named(
        draft,
        fragment,
        &[DEPTH.to_owned()],
        Holding { firmness: Firmness::Declared, ..holding },
    );
    claim.bound.take_if(|_| binds_a_namesake);

    let first = targets.iter().flatten().next().copied();
    let known = match claim.bound {
        Some(_) => draft.sharing.join(&mut draft.store, &claim)?,
        None => draft.sharing.depths.iter().find(|(target, _)| *target == first).map(|&(_, memory)| memory),
    };
    let name = claim.bound.as_ref().map_or(DEPTH, |bound| &bound.shared).to_owned();
    let memory = known.map_or_else(|| claim.holding.clone().add(&mut draft.store, name.clone(), true), Ok)?;
    check_unread(fragment, &claim, bound.memories(), memory)?;
    draft.store.scope = fragment.scope_of_outputs();
    draft.store.name(name, if claim.bound.is_some() { Rank::Variable } else { Rank::Fallback }, memory, None);
    draft.sharing.depths.extend(claim.bound.is_none().then_some((first, memory)));
    if claim.bound.is_some() || !is_taken {
        draft.sharing.remember(&draft.store, claim, memory);
    }
    Ok(memory)
}
