//! The resources of a run, and the requests that each has met.

use super::request::{BindingRequest, StorageNames};
use super::resource_type::ResourceType;
use crate::api_names::BIND;
use crate::data::Store;
use crate::diagnostic::error;
use crate::gpu::DepthCopy;
use crate::run::resolve::RunRequest;
use crate::run::resolve::agreement::{self, Difference};

use crate::vulkan::resources::{ImageUses, Usage};
use crate::{Diagnostic, Error, Result};

/// The name of a draw's depths.
pub const DEPTH: &str = "depth";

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
    request: BindingRequest,
    memory: usize,
    /// Whether it is a draw's depths, under a name that nobody chose.
    is_default_depth: bool,
}

impl Sharing {
    /// The earlier requests for the same resource, the latest first.
    fn matches(&self, request: &BindingRequest) -> Vec<&Known> {
        if request.captured.is_some() {
            return Vec::from_iter(
                self.known.iter().rfind(|known| known.request.captured == request.captured),
            );
        }
        let mut all = Vec::from_iter(
            self.known
                .iter()
                .rev()
                .filter(|known| known.request.is_for_the_same(request, &self.storage_names)),
        );
        // A pass may have a `0.0` or an `Out` of its own beside the one that it binds to.
        if request.bound.is_some() && all.iter().any(|known| known.request.pass != request.pass) {
            all.retain(|known| known.request.pass != request.pass || known.request.bound.is_some());
        }
        // The last draw's depths are `depth` to a shader's image, if nothing else has that name.
        let (depths, others): (Vec<&Known>, Vec<&Known>) =
            all.into_iter().partition(|known| known.is_default_depth);
        let takes_depths = matches!(request.resource_type.usage, Usage::Image(shape) if !shape.is_attached() || request.bound.is_some());
        if others.is_empty() && takes_depths { depths.into_iter().take(1).collect() } else { others }
    }

    /// For a request that judges for itself whether it can use a memory.
    pub fn earlier(&self, request: &BindingRequest) -> Result<Option<(&BindingRequest, usize)>> {
        Ok(self.only_match(request)?.map(|known| (&known.request, known.memory)))
    }

    /// Fails if the request would make one resource of two.
    fn only_match(&self, request: &BindingRequest) -> Result<Option<&Known>> {
        let matches = self.matches(request);
        let Some(&latest) = matches.first() else { return Ok(None) };
        if request.captured.is_some() {
            return Ok(Some(latest));
        }
        let is_a_copy =
            |other: &Known| self.copy_of(other.memory).is_some_and(|copy| copy.image == latest.memory);
        let is_a_source =
            |other: &Known| self.copy_of(latest.memory).is_some_and(|copy| copy.image == other.memory);
        let conflict = matches
            .into_iter()
            .find(|other| other.memory != latest.memory && !is_a_copy(other) && !is_a_source(other));
        let sharers = || self.known.iter().filter(|other| other.memory == latest.memory);
        let namesake = || {
            sharers()
                .find(|other| other.request.is_named_apart_from(request) && latest.request.bound.is_none())
        };
        let all = || sharers().map(|other| &other.request).chain([request]);
        let twin = |loose| Some((loose, all().find(|block| block.is_one_of_several_for(loose))?));
        if let Some((loose, block)) = all().find_map(twin).filter(|_| conflict.is_none()) {
            let (name, owner) = (loose.name(), &loose.owner);
            return Err(error!(
                Usage,
                "`{name}` {owner} is ambiguous: it could be `{}` {}, or another block there",
                block.name(),
                block.owner
            )
            .help(format!("say which it is, or keep it apart, with {BIND} {name}=NAME")));
        }
        let (between, [first, second]) = match (conflict, namesake()) {
            (Some(conflict), _) => (request, [&conflict.request, &latest.request]),
            (None, Some(named)) => (&latest.request, [&named.request, request]),
            (None, None) => return Ok(Some(latest)),
        };
        let [own, first, second] =
            [between, first, second].map(|one| format!("`{}` {}", one.name(), one.owner));
        Err(error!(Usage, "{own} is ambiguous: it could be {first} or {second}").help(format!(
            "give those that are one a name of their own, with {BIND} {}=NAME",
            between.own_name()
        )))
    }

    /// The length of the descriptor array that a request would share.
    pub fn known_count(&self, request: &BindingRequest) -> Option<u64> {
        self.matches(request).first()?.request.count
    }

    /// The memory of an earlier request for the same resource, which is made to serve this one too.
    pub fn join(&mut self, store: &mut Store, request: &BindingRequest) -> Result<Option<usize>> {
        let Some(Known { request: earlier, memory, .. }) = self.only_match(request)? else { return Ok(None) };
        let (earlier, mut memory) = (earlier.clone(), *memory);
        if matches!(request.resource_type.usage, Usage::Image(shape) if shape.uses.contains(ImageUses::STORAGE))
        {
            memory = self.storable(store, memory)?;
        }
        let elements = match earlier.count {
            Some(_) => store.memories[memory].links.values().copied().collect(),
            None => vec![memory],
        };
        let held = ResourceType::of_memory(store, elements[0]).unwrap_or(earlier.resource_type.clone());
        if let Some(difference) = earlier.difference(&held, request) {
            return Err(self.refusal(request, (&earlier, memory), difference));
        }
        elements.into_iter().try_for_each(|element| request.resource_type.join(store, element))?;
        Ok(Some(memory))
    }

    /// A memory holds what several requests have asked for, so this names one that differs by itself.
    fn refusal(
        &self,
        request: &BindingRequest,
        (known, memory): (&BindingRequest, usize),
        difference: Difference,
    ) -> Error {
        let mut sharers =
            self.known.iter().rev().filter(|other| other.memory == memory).map(|other| &other.request);
        let culprit =
            sharers.find_map(|other| Some((other, other.difference(&other.resource_type, request)?)));
        let (earlier, difference) = culprit.unwrap_or((known, difference));
        request.refusal(earlier, &difference)
    }

    /// Whether a pass has a resource, other than a block of uniforms, that goes by this name in the run.
    pub fn has_resource(&self, pass: usize, name: &str) -> bool {
        let mut requests = self.known.iter().map(|known| &known.request);
        requests.any(|request| {
            request.pass == pass && request.resource_type.usage != Usage::Uniform && request.name() == name
        })
    }

    /// Lets later requests share a memory.
    pub fn remember(&mut self, store: &Store, request: BindingRequest, memory: usize) {
        let is_default_depth =
            request.bound.is_none() && request.name() == DEPTH && self.holds_depths(store, memory);
        self.known.push(Known { request, memory, is_default_depth });
    }

    /// Fails if a pass binds a name that it lacks.
    pub fn check_binds(&self, asked: RunRequest) -> Result<()> {
        for (pass, binds) in asked.passes.iter().map(|pass| &pass.bind).enumerate() {
            let own = Vec::from_iter(self.offered.iter().filter(|(of, _)| *of == pass).map(|(_, name)| name));
            // A shader that replaces a captured one need not have its names.
            let captured =
                asked.capture.and_then(|capture| capture.passes.get(pass)).map_or(0, |pass| pass.bind.len());
            let Some((name, _)) = binds.iter().skip(captured).find(|(name, _)| !own.contains(&name)) else {
                continue;
            };
            let missing = asked.in_pass(pass)(error!(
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
    pub fn check_unfilled(&self, store: &Store, swaps: &[[usize; 2]]) -> Result<Vec<Diagnostic>> {
        let is_empty = |known: &&Known| {
            let memory = &store.memories[known.memory];
            let is_alone = self
                .known
                .iter()
                .filter(|other| other.memory == known.memory)
                .all(|other| other.request.is_read_only);
            is_alone
                && memory.bytes.is_empty()
                && memory.links.is_empty()
                && swaps.iter().all(|swap| !swap.contains(&known.memory))
        };
        let warning = |Known { request, .. }: &Known| {
            let text =
                format!("`{}` is read {}, but nothing sets or writes it", request.name(), request.owner);
            if request.bound.is_some() {
                let others = self
                    .known
                    .iter()
                    .filter(|other| !other.request.is_read_only)
                    .map(|other| other.request.name());
                let (others, warning) = (Vec::from_iter(others), error!(Usage, "{text}"));
                return Some(
                    if others.is_empty() { warning } else { warning.suggest(&request.name(), others) }
                        .diagnostic()
                        .clone(),
                );
            }
            let could_be_meant = |other: &&BindingRequest| {
                let is_buffer =
                    |request: &BindingRequest| matches!(request.resource_type.usage, Usage::Storage);
                let looks_alike = match is_buffer(request) && is_buffer(other) {
                    true => agreement::of_blocks(
                        "",
                        &request.resource_type.layout,
                        &other.resource_type.layout,
                        false,
                    )
                    .is_none(),
                    false => {
                        matches!(request.resource_type.usage, Usage::Image(_))
                            && request.resource_type.difference(&other.resource_type, "", false).is_none()
                    }
                };
                other.pass < request.pass && !other.is_read_only && looks_alike
            };
            let likeness = |other: &BindingRequest| {
                strsim::sorensen_dice(&other.name().to_lowercase(), &request.name().to_lowercase())
            };
            let candidates = self.known.iter().map(|other| &other.request).filter(could_be_meant);
            let meant = candidates.max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
            let help = format!(
                "if it is `{0}`, which is written {1}, give this pass {BIND} {2}={0}",
                meant.name(),
                meant.owner,
                request.name()
            );
            Some(Diagnostic::new(text).help(help))
        };
        let unfilled = self.known.iter().filter(is_empty);
        let is_an_image_of_depth = |Known { request, .. }: &&Known| {
            request.name() == DEPTH && matches!(request.resource_type.usage, Usage::Image(_))
        };
        for Known { request, .. } in unfilled.clone().filter(is_an_image_of_depth) {
            if let Some(draw) =
                self.known.iter().find(|other| other.is_default_depth && other.request.pass > request.pass)
            {
                let help = format!(
                    "for the depths that pass {} left in the step before, give both passes {BIND} depth=NAME",
                    draw.request.pass
                );
                return Err(error!(
                    Usage,
                    "`depth` is read {}, but nothing sets or writes it", request.owner
                )
                .help(help));
            }
        }
        Ok(unfilled.filter_map(warning).collect())
    }
}
