//! The resources of a run, and the claims that each has met.

use super::Wishes;
use super::agreement::{self, Difference};
use super::claim::{Claim, StorageNames};
use super::holding::Holding;
use super::swap::Swap;
use super::targets::DEPTH;
use crate::api_names::BIND;
use crate::data::Store;
use crate::diagnostic::error;
use crate::gpu::DepthCopy;
use crate::vulkan::resources::{ImageUses, Usage};
use crate::{Diagnostic, Error, Result};

#[derive(Default)]
pub struct Sharing {
    pub storage_names: StorageNames,
    known: Vec<Known>,
    /// The names that each pass has offered to be bound.
    pub offered: Vec<(usize, String)>,
    /// The depth image of the draws to each first target.
    pub depths: Vec<(Option<usize>, usize)>,
    /// Of each depth image that a shader has as a storage image.
    pub depth_copies: Vec<(usize, DepthCopy)>,
}

struct Known {
    claim: Claim,
    memory: usize,
    /// Whether it is a draw's depths, under a name that nobody chose.
    is_default_depth: bool,
}

impl Sharing {
    /// The earlier claims for the same resource, the latest first.
    fn matches(&self, claim: &Claim) -> Vec<&Known> {
        let mut all = Vec::from_iter(
            self.known.iter().rev().filter(|known| known.claim.is_for_the_same(claim, &self.storage_names)),
        );
        // A pass may have a `0.0` or an `Out` of its own beside the one that it binds to.
        if claim.bound.is_some() && all.iter().any(|known| known.claim.pass != claim.pass) {
            all.retain(|known| known.claim.pass != claim.pass || known.claim.bound.is_some());
        }
        // The last draw's depths are `depth` to a shader's image, if nothing else has that name.
        let (depths, others): (Vec<&Known>, Vec<&Known>) =
            all.into_iter().partition(|known| known.is_default_depth);
        let takes_depths = matches!(claim.holding.usage, Usage::Image(shape) if !shape.is_attached() || claim.bound.is_some());
        if others.is_empty() && takes_depths { depths.into_iter().take(1).collect() } else { others }
    }

    /// For a claim that judges for itself whether it can use a memory.
    pub fn earlier(&self, claim: &Claim) -> Result<Option<(&Claim, usize)>> {
        Ok(self.only_match(claim)?.map(|known| (&known.claim, known.memory)))
    }

    /// Fails if the claim would make one resource of two.
    fn only_match(&self, claim: &Claim) -> Result<Option<&Known>> {
        let matches = self.matches(claim);
        let Some(&latest) = matches.first() else { return Ok(None) };
        let is_a_copy =
            |other: &Known| self.copy_of(other.memory).is_some_and(|copy| copy.image == latest.memory);
        let is_a_source =
            |other: &Known| self.copy_of(latest.memory).is_some_and(|copy| copy.image == other.memory);
        let rival = matches
            .into_iter()
            .find(|other| other.memory != latest.memory && !is_a_copy(other) && !is_a_source(other));
        let sharers = || self.known.iter().filter(|other| other.memory == latest.memory);
        let namesake =
            || sharers().find(|other| other.claim.is_named_apart_from(claim) && latest.claim.bound.is_none());
        let all = || sharers().map(|other| &other.claim).chain([claim]);
        let twin = |loose| Some((loose, all().find(|block| block.is_one_of_several_for(loose))?));
        if let Some((loose, block)) = all().find_map(twin).filter(|_| rival.is_none()) {
            let (name, owner) = (loose.name(), &loose.owner);
            return Err(error!(
                Usage,
                "`{name}` {owner} is ambiguous: it could be `{}` {}, or another block there",
                block.name(),
                block.owner
            )
            .help(format!("say which it is, or keep it apart, with {BIND} {name}=NAME")));
        }
        let (between, [first, second]) = match (rival, namesake()) {
            (Some(rival), _) => (claim, [&rival.claim, &latest.claim]),
            (None, Some(named)) => (&latest.claim, [&named.claim, claim]),
            (None, None) => return Ok(Some(latest)),
        };
        let [own, first, second] =
            [between, first, second].map(|one| format!("`{}` {}", one.name(), one.owner));
        Err(error!(Usage, "{own} is ambiguous: it could be {first} or {second}").help(format!(
            "give those that are one a name of their own, with {BIND} {}=NAME",
            between.own_name()
        )))
    }

    /// The length of the descriptor array that a claim would share.
    pub fn known_count(&self, claim: &Claim) -> Option<u64> {
        self.matches(claim).first()?.claim.count
    }

    /// The memory of an earlier claim for the same resource, which is made to serve this one too.
    pub fn join(&mut self, store: &mut Store, claim: &Claim) -> Result<Option<usize>> {
        let Some(Known { claim: earlier, memory, .. }) = self.only_match(claim)? else { return Ok(None) };
        let (earlier, mut memory) = (earlier.clone(), *memory);
        if matches!(claim.holding.usage, Usage::Image(shape) if shape.uses.contains(ImageUses::STORAGE)) {
            memory = self.storable(store, memory)?;
        }
        let elements = match earlier.count {
            Some(_) => store.memories[memory].links.values().copied().collect(),
            None => vec![memory],
        };
        let held = Holding::of_memory(store, elements[0]).unwrap_or(earlier.holding.clone());
        if let Some(difference) = earlier.difference(&held, claim) {
            return Err(self.refusal(claim, (&earlier, memory), difference));
        }
        elements.into_iter().try_for_each(|element| claim.holding.join(store, element))?;
        Ok(Some(memory))
    }

    /// A memory holds what several claims have asked for, so this names one that differs by itself.
    fn refusal(&self, claim: &Claim, (known, memory): (&Claim, usize), difference: Difference) -> Error {
        let mut sharers =
            self.known.iter().rev().filter(|other| other.memory == memory).map(|other| &other.claim);
        let culprit = sharers.find_map(|other| Some((other, other.difference(&other.holding, claim)?)));
        let (earlier, difference) = culprit.unwrap_or((known, difference));
        claim.refusal(earlier, &difference)
    }

    /// Whether a pass has a resource, other than a block of uniforms, that goes by this name in the run.
    pub fn has_resource(&self, pass: usize, name: &str) -> bool {
        let mut claims = self.known.iter().map(|known| &known.claim);
        claims
            .any(|claim| claim.pass == pass && claim.holding.usage != Usage::Uniform && claim.name() == name)
    }

    /// Lets later claims share a memory.
    pub fn remember(&mut self, store: &Store, claim: Claim, memory: usize) {
        let is_default_depth =
            claim.bound.is_none() && claim.name() == DEPTH && self.holds_depths(store, memory);
        self.known.push(Known { claim, memory, is_default_depth });
    }

    /// Fails if a pass binds a name that it lacks.
    pub fn check_binds(&self, wishes: Wishes) -> Result<()> {
        for (pass, binds) in wishes.passes.iter().map(|pass| &pass.bind).enumerate() {
            let own = Vec::from_iter(self.offered.iter().filter(|(of, _)| *of == pass).map(|(_, name)| name));
            let Some((name, _)) = binds.iter().find(|(name, _)| !own.contains(&name)) else { continue };
            let missing = wishes.in_pass(pass)(error!(
                Usage,
                "{BIND} {name}: no buffer, image or attribute is named `{name}`"
            ));
            return Err(match self.offered.iter().find(|(_, offered)| offered == name) {
                Some((other, _)) => missing
                    .help(format!("pass {other} has one, and {BIND} belongs to the pass that it follows")),
                None => missing.suggest(name, own),
            });
        }
        Ok(())
    }

    /// Of resources that are only read and hold nothing, and that seem meant to be another. Fails if one
    /// has the very name of a later draw's depths.
    pub fn check_unfilled(&self, store: &Store, swaps: &[Swap]) -> Result<Vec<Diagnostic>> {
        let is_empty = |known: &&Known| {
            let memory = &store.memories[known.memory];
            let is_alone = self
                .known
                .iter()
                .filter(|other| other.memory == known.memory)
                .all(|other| other.claim.is_read_only);
            is_alone
                && memory.bytes.is_empty()
                && memory.links.is_empty()
                && swaps.iter().all(|swap| !swap.memories.contains(&known.memory))
        };
        let doubt = |Known { claim, .. }: &Known| {
            let text = format!("`{}` is read {}, but nothing sets or writes it", claim.name(), claim.owner);
            if claim.bound.is_some() {
                let others = self
                    .known
                    .iter()
                    .filter(|other| !other.claim.is_read_only)
                    .map(|other| other.claim.name());
                let (others, doubt) = (Vec::from_iter(others), error!(Usage, "{text}"));
                return Some(
                    if others.is_empty() { doubt } else { doubt.suggest(&claim.name(), others) }
                        .diagnostic()
                        .clone(),
                );
            }
            let could_be_meant = |other: &&Claim| {
                let is_buffer = |claim: &Claim| matches!(claim.holding.usage, Usage::Storage);
                let looks_alike = match is_buffer(claim) && is_buffer(other) {
                    true => agreement::of_blocks("", &claim.holding.layout, &other.holding.layout, false)
                        .is_none(),
                    false => {
                        matches!(claim.holding.usage, Usage::Image(_))
                            && claim.holding.difference(&other.holding, "", false).is_none()
                    }
                };
                other.pass < claim.pass && !other.is_read_only && looks_alike
            };
            let likeness = |other: &Claim| {
                strsim::sorensen_dice(&other.name().to_lowercase(), &claim.name().to_lowercase())
            };
            let candidates = self.known.iter().map(|other| &other.claim).filter(could_be_meant);
            let meant = candidates.max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
            let help = format!(
                "if it is `{0}`, which is written {1}, give this pass {BIND} {2}={0}",
                meant.name(),
                meant.owner,
                claim.name()
            );
            Some(Diagnostic::new(text).help(help))
        };
        let unfilled = self.known.iter().filter(is_empty);
        let is_an_image_of_depth = |Known { claim, .. }: &&Known| {
            claim.name() == DEPTH && matches!(claim.holding.usage, Usage::Image(_))
        };
        for Known { claim, .. } in unfilled.clone().filter(is_an_image_of_depth) {
            if let Some(draw) =
                self.known.iter().find(|other| other.is_default_depth && other.claim.pass > claim.pass)
            {
                let help = format!(
                    "for the depths that pass {} left in the step before, give both passes {BIND} depth=NAME",
                    draw.claim.pass
                );
                return Err(error!(Usage, "`depth` is read {}, but nothing sets or writes it", claim.owner)
                    .help(help));
            }
        }
        Ok(unfilled.filter_map(doubt).collect())
    }
}
