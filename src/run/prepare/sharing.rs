//! The resources of a run, and the claims that each has met.

use super::Wishes;
use super::agreement::{self, Difference};
use super::claim::{Census, Claim, Tie};
use super::holding::Holding;
use super::swap::Swap;
use crate::api_names::BIND;
use crate::data::Store;
use crate::diagnostic::error;
use crate::gpu::Usage;
use crate::{Diagnostic, Error, Result};

#[derive(Default)]
pub struct Sharing {
    pub census: Census,
    known: Vec<Known>,
    /// The names that each pass has offered to be bound.
    pub offered: Vec<(usize, String)>,
    /// The depth image of the draws to each first target.
    pub depths: Vec<(Option<usize>, usize)>,
}

struct Known {
    claim: Claim,
    memory: usize,
}

impl Sharing {
    /// The earlier claims that this one may share with, each with its memory, the likeliest first.
    fn ties(&self, claim: &Claim) -> Vec<(Tie, &Known)> {
        let mut ties = Vec::from_iter(
            self.known.iter().rev().filter_map(|known| Some((known.claim.tie(claim, &self.census)?, known))),
        );
        // A pass may have a `0.0` or an `Out` of its own beside the one that it binds to.
        ties.sort_by_key(|(tie, known)| (*tie, claim.bound.is_some() && known.claim.pass == claim.pass));
        ties
    }

    /// For a claim that judges for itself whether it can use a memory.
    pub fn likeliest(&self, claim: &Claim) -> Option<(&Claim, usize)> {
        let is_meant = |known: &&Known| !known.claim.is_an_offer || known.claim.bound.is_some();
        self.ties(claim)
            .into_iter()
            .map(|(_, known)| known)
            .find(is_meant)
            .map(|known| (&known.claim, known.memory))
    }

    /// The length of the descriptor array that a claim would share.
    pub fn known_count(&self, claim: &Claim) -> Option<u64> {
        self.likeliest(claim)?.0.count
    }

    /// The memory of an earlier claim for the same resource, which is made to serve this one too.
    pub fn join(&self, store: &mut Store, claim: &Claim) -> Result<Option<usize>> {
        for (tie, known) in self.ties(claim) {
            let elements = match known.claim.count {
                Some(_) => store.memories[known.memory].links.values().copied().collect(),
                None => vec![known.memory],
            };
            let held = Holding::of_memory(store, elements[0]).unwrap_or(known.claim.holding.clone());
            match known.claim.difference(&held, claim) {
                Some(difference) if tie == Tie::Firm => return Err(self.refusal(claim, known, difference)),
                Some(_) => continue,
                None => elements.into_iter().try_for_each(|element| claim.holding.join(store, element))?,
            }
            return Ok(Some(known.memory));
        }
        Ok(None)
    }

    /// A memory holds what several claims have asked for, so this names one that differs by itself.
    fn refusal(&self, claim: &Claim, known: &Known, difference: Difference) -> Error {
        let mut sharers =
            self.known.iter().rev().filter(|other| other.memory == known.memory).map(|other| &other.claim);
        let culprit = sharers.find_map(|other| Some((other, other.difference(&other.holding, claim)?)));
        let (earlier, difference) = culprit.unwrap_or((&known.claim, difference));
        claim.refusal(earlier, &difference)
    }

    /// Whether a pass has a resource, other than a block of uniforms, that goes by this name in the run.
    pub fn has_resource(&self, pass: usize, name: &str) -> bool {
        let mut claims = self.known.iter().map(|known| &known.claim);
        claims
            .any(|claim| claim.pass == pass && claim.holding.usage != Usage::Uniform && claim.name() == name)
    }

    /// Lets later claims share a memory.
    pub fn remember(&mut self, claim: Claim, memory: usize) {
        self.known.push(Known { claim, memory });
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

    /// Of resources that are only read and hold nothing, and that seem meant to be another.
    pub fn doubts(&self, store: &Store, swaps: &[Swap]) -> Vec<Diagnostic> {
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
            let is_a_later_depth =
                |other: &&Claim| other.is_an_offer && other.pass > claim.pass && other.name() == claim.name();
            let depth = self.known.iter().map(|other| &other.claim).find(is_a_later_depth);
            if let (Some(depth), Usage::Image(_)) = (depth, &claim.holding.usage) {
                let help = match claim.holding.difference(&depth.holding, "", false) {
                    Some(_) => "a draw's depths can only be sampled".to_owned(),
                    None => format!(
                        "for the depths that pass {} left in the step before, give both passes {BIND} depth=NAME",
                        depth.pass
                    ),
                };
                return Some(Diagnostic::new(text).help(help));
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
        self.known.iter().filter(is_empty).filter_map(doubt).collect()
    }
}
