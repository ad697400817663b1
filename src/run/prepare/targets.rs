//! The images that a draw writes: one for each colour output, and one for depth.

use super::Draft;
use super::bind::Bound;
use super::holding::Holding;
use super::sharing::Claim;
use super::survey::Survey;
use crate::Result;
use crate::api_names::BIND;
use crate::data::{Firmness, Rank, TexelFormat, last_name};
use crate::diagnostic::error;
use crate::gpu::{ImageShape, ImageUses, Usage};
use crate::ir::interface;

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
        let mut names = Vec::from_iter(own.into_iter().chain(short).chain([format!("location{location}")]));
        names.dedup();
        let holding =
            holding(draft, TexelFormat::target(output.scalar, output.count), ImageUses::COLOR_ATTACHMENT)?;
        let claim = Claim::named(draft, fragment, &names, holding);
        let memory = match draft.sharing.join(&mut draft.store, &claim)? {
            Some(shared) => shared,
            None => claim.holding.clone().add(&mut draft.store, claim.name(), true)?,
        };
        if bound.memories().chain(targets.iter().flatten().copied()).any(|used| used == memory) {
            return Err(error!(
                Usage,
                "{} draws to `{}` and has it as another of its images too",
                fragment.label,
                claim.name()
            )
            .help(format!("give the output a name of its own: {BIND} {}=NAME", names[0])));
        }
        // The first output of the last draw is the run's picture, under whatever name.
        let (numbered, own) = names.split_last().expect("an output has its location for a name");
        let rank = if claim.bound.is_some() { Rank::Fallback } else { Rank::Variable };
        own.iter().for_each(|name| draft.store.name(name, rank, memory, None));
        for name in claim.bound.iter().map(|bound| &bound.shared).chain([numbered]) {
            draft.store.name(name, Rank::Variable, memory, None);
        }
        draft.sharing.remember(claim, memory);
        targets.resize(location as usize, None);
        targets.push(Some(memory));
    }
    Ok(targets)
}

/// Draws to the same first target hide each other.
pub fn depth(draft: &mut Draft, fragment: &Survey, targets: &[Option<usize>]) -> Result<usize> {
    let first = targets.iter().flatten().next().copied();
    let memory = match draft.sharing.depths.iter().find(|(target, _)| *target == first) {
        Some(&(_, memory)) => memory,
        None => {
            let holding = holding(draft, TexelFormat::depth(), ImageUses::DEPTH_STENCIL_ATTACHMENT)?;
            holding.add(&mut draft.store, "depth".to_owned(), true)?
        }
    };
    draft.sharing.depths.push((first, memory));
    draft.store.scope = fragment.scope_of_outputs();
    draft.store.name("depth", Rank::Fallback, memory, None);
    Ok(memory)
}
