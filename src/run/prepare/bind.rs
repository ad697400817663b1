//! Gives each reflected resource its memory, its names and its binding.

use std::sync::Arc;

use super::claim::{self, Claim};
use super::holding::{self, Holding};
use super::samplers::{is_filtered, sampler_for};
use super::survey::Survey;
use super::{Draft, Setting, Wishes, alias, push};
use crate::data::{Rank, Store};
use crate::diagnostic::{ensure, error};
use crate::format::Number;
use crate::gpu::{Binding, Descriptor, DescriptorType};
use crate::ir::layout::{Layout, Member, Referent, Shape};
use crate::ir::reflect::{Resource, ResourceKind};
use crate::run::fit::stages_of;
use crate::{Error, Result};

const DEFAULT_DESCRIPTORS: u64 = 16;
const MOST_SLOTS_IMPLIED: u64 = 4096;

/// Where the resources of a pass went. A descriptor's `blob` is the index of a memory.
#[derive(Default)]
pub struct Bound {
    pub bindings: Vec<Binding>,
    pub push_constants: Option<usize>,
    /// The bindings of the images that a linear sampler reads.
    pub filtered: Vec<u32>,
    /// The memories that its shaders may store to.
    pub written: Vec<usize>,
}

impl Bound {
    /// Those behind its descriptors.
    pub fn memories(&self) -> impl Iterator<Item = usize> {
        self.bindings.iter().flat_map(|binding| &binding.elements).filter_map(|element| element.blob)
    }
}

/// The variables of a shader that are views of one descriptor, or of one array of them.
struct Group<'a> {
    survey: &'a Survey,
    views: Vec<&'a Resource>,
}

pub fn bind(draft: &mut Draft, survey: &mut Survey, bound: &mut Bound) -> Result<()> {
    draft.store.scope = survey.scope();
    let groups = alias::groups(&survey.resources, survey.has_registers);
    if !survey.has_registers {
        alias::check_none_are_apart(&groups)?;
    }
    let (mut binding_of, mut memory_of) = (Vec::new(), Vec::new());
    for views in groups {
        let (group, binding) = (Group { survey, views }, bound.bindings.len() as u32);
        let memory = match &group.views[0].kind {
            ResourceKind::PushConstants(layout) => {
                Some(push::bind(&mut draft.store, group.views[0], layout, bound)?)
            }
            _ => group.bind(draft, bound)?,
        };
        let has_binding = bound.bindings.len() as u32 > binding;
        for variable in group.views.iter().filter(|view| view.is_used).map(|view| view.variable) {
            binding_of.extend(has_binding.then_some((variable, binding)));
            memory_of.extend(memory.map(|memory| (variable, memory)));
        }
    }
    survey.binding_of.extend(binding_of);
    survey.memory_of.extend(memory_of);
    Ok(())
}

pub fn names(resource: &Resource) -> impl Iterator<Item = (String, Rank)> {
    let binding = resource.binding.map(|(set, binding)| format!("{set}.{binding}"));
    let push = matches!(resource.kind, ResourceKind::PushConstants(_)).then(|| "push".to_owned());
    // Slang's name for a parameter of the entry point.
    let parameter =
        resource.name.as_ref().and_then(|name| name.strip_prefix("entryPointParams.")).map(str::to_owned);
    let ranked = [
        (resource.name.clone(), Rank::Variable),
        (binding, Rank::Variable),
        (resource.block_name.clone(), Rank::Block),
        (push, Rank::Block),
        (parameter, Rank::Member),
    ];
    ranked.into_iter().filter_map(|(name, rank)| Some((name?, rank)))
}

impl Group<'_> {
    /// Returns the memory that all the views stand for, unless they are samplers.
    fn bind(&self, draft: &mut Draft, bound: &mut Bound) -> Result<Option<usize>> {
        let (resource, resources, options) = (self.views[0], &self.survey.resources, draft.wishes.options);
        let Some((ty, holding)) = holding::descriptor_for(resource).map_err(self.within())? else {
            return Ok(None);
        };
        let has_sampler = matches!(ty, DescriptorType::SAMPLER | DescriptorType::COMBINED_IMAGE_SAMPLER);
        let sampler = has_sampler
            .then(|| sampler_for(resource, resources, options))
            .transpose()
            .map_err(self.within())?;
        let claim = holding.map(|holding| Claim::of_descriptor(draft, self.survey, &self.views, holding));
        let count = resource
            .array
            .map(|_| self.descriptor_count(draft, claim.as_ref()))
            .transpose()
            .map_err(self.within())?;
        let memory = claim.map(|claim| self.claim_memory(draft, claim.of_array(count))).transpose()?;

        if resource.is_used {
            let blobs: Vec<Option<usize>> = match (memory, count) {
                (Some(list), Some(_)) => {
                    draft.store.memories[list].links.values().copied().map(Some).collect()
                }
                _ => vec![memory; count.unwrap_or(1) as usize],
            };
            let is_written = self.views.iter().any(|view| view.is_written());
            bound.written.extend(blobs.iter().flatten().filter(|_| is_written));
            let is_filtered = self.views.iter().any(|view| is_filtered(view, resources, options));
            bound.filtered.extend(is_filtered.then_some(bound.bindings.len() as u32));
            let elements = blobs.into_iter().map(|blob| Descriptor { blob, sampler }).collect();
            bound.bindings.push(Binding { ty, stage: stages_of(self.survey.stage), elements });
        }
        Ok(memory)
    }

    fn within(&self) -> impl FnOnce(Error) -> Error {
        move |error| error.within(format_args!("cannot bind `{}`", self.views[0].display_name()))
    }

    fn claim_memory(&self, draft: &mut Draft, claim: Claim) -> Result<usize> {
        let is_used = self.views[0].is_used;
        let shared = if is_used { draft.sharing.join(&mut draft.store, &claim)? } else { None };
        let memory =
            shared.map_or_else(|| self.add_memory(&mut draft.store, &claim).map_err(self.within()), Ok)?;
        let elements = Vec::from_iter(
            claim.count.iter().flat_map(|_| draft.store.memories[memory].links.values().copied()),
        );
        for element in if claim.count.is_some() { elements } else { vec![memory] } {
            self.make_room_for_views(&mut draft.store, element);
        }
        self.name(&mut draft.store, memory, claim.bound.as_ref());
        check_namesakes(&self.survey.resources, &self.views, draft.wishes)?;
        if is_used {
            draft.sharing.remember(&draft.store, claim, memory);
        }
        Ok(memory)
    }

    /// For a descriptor array, that is the list of its elements.
    fn add_memory(&self, store: &mut Store, claim: &Claim) -> Result<usize> {
        let resource = self.views[0];
        let own_name =
            alias::numbered_name(&self.survey.resources, resource).unwrap_or(resource.display_name());
        let (name, holding) = match &claim.bound {
            Some(bound) => renamed(own_name, &claim.holding, bound, resource),
            None => (own_name, claim.holding.clone()),
        };
        let Some(count) = claim.count else { return holding.add(store, name, resource.is_used) };
        let elements =
            (0..count).map(|index| holding.clone().add(store, format!("{name}[{index}]"), resource.is_used));
        let elements = elements.collect::<Result<Vec<usize>>>()?;
        let list = store.add(name, self.list_of(resource, count), None, resource.is_used)?;
        store.memories[list].links = (0..).step_by(8).zip(elements).collect();
        Ok(list)
    }

    fn make_room_for_views(&self, store: &mut Store, memory: usize) {
        for layout in self.views.iter().filter_map(|view| view.layout()) {
            store.memories[memory].size = store.memories[memory].size.max(store.default_size(layout));
        }
    }

    /// The names of a resource that is `bound` to another name give way to any others of the run.
    fn name(&self, store: &mut Store, memory: usize, bound: Option<&claim::Binding>) {
        let ranked = |rank: Rank| if bound.is_some() { Rank::Fallback } else { rank };
        for view in &self.views {
            let layout = self.layout_of_view(view, memory, store);
            let numbered =
                alias::numbered_name(&self.survey.resources, view).map(|name| (name, Rank::Variable));
            for (name, rank) in names(view).chain(numbered) {
                store.name(name, ranked(rank), memory, layout.as_ref());
            }
            if let Some(layout) = &layout {
                // A value reaches every uniform of its name.
                let rank = if view.may_be_written() { ranked(Rank::Member) } else { Rank::Member };
                store.name_members(&store.whole(memory).at(0, layout), rank);
            }
        }
        let Some(bound) = bound else { return };
        let layout = self.layout_of_view(self.views[0], memory, store);
        match layout.as_deref().and_then(|layout| only_member(layout, &bound.own)) {
            Some(member) => store.name_part(
                &bound.shared,
                Rank::Variable,
                &store.whole(memory).at(member.offset, &member.layout),
            ),
            None => store.name(&bound.shared, Rank::Variable, memory, layout.as_ref()),
        }
    }

    /// How a buffer's variable sees the memory, which for a descriptor array is the list of its elements.
    fn layout_of_view(&self, view: &Resource, memory: usize, store: &mut Store) -> Option<Arc<Layout>> {
        let layout = view.layout()?;
        if view.array.is_none() {
            return Some(layout.clone());
        }
        store.descriptor_views.insert(self.referent(view), layout.clone());
        Some(self.list_of(view, store.memories[memory].links.len() as u64))
    }

    /// A descriptor array reads as an array of references to its elements.
    fn list_of(&self, resource: &Resource, count: u64) -> Arc<Layout> {
        Layout::array(Layout::new(Shape::Reference(self.referent(resource))), Some(count), 8)
    }

    fn referent(&self, resource: &Resource) -> Referent {
        Referent { module: self.survey.number, id: resource.variable }
    }

    /// Enough for each view of a descriptor array.
    fn descriptor_count(&self, draft: &mut Draft, claim: Option<&Claim>) -> Result<u64> {
        let stated = self.views.iter().filter_map(|view| view.array?).max().unwrap_or(0);
        let mut count = stated;
        if self.views.iter().any(|view| view.array == Some(None)) {
            let shared = claim.and_then(|claim| claim.bound.as_ref()).map(|bound| bound.shared.clone());
            let own = Vec::from_iter(
                self.views.iter().flat_map(|view| names(view)).map(|(name, _)| name).chain(shared),
            );
            let given =
                Vec::from_iter(draft.wishes.options.lengths.iter().filter(|(name, _)| own.contains(name)));
            draft.spent_lengths.extend(given.iter().map(|(name, _)| name.clone()));
            let chosen = given.last().map(|(_, length)| if let [count] = length[..] { count } else { 0 });
            let known = claim.and_then(|claim| draft.sharing.known_count(claim));
            count = chosen
                .or(known)
                .unwrap_or_else(|| default_descriptors(self.views[0], draft.wishes))
                .max(stated);
        }
        ensure!((1..=1 << 16).contains(&count), Limit, "its length is not within the limit of 1 to 65536");
        Ok(count)
    }
}

fn only_member<'a>(block: &'a Layout, name: &str) -> Option<&'a Member> {
    let Shape::Struct(members) = &block.shape else { return None };
    members.first().filter(|member| members.len() == 1 && member.name == name)
}

/// So that errors and differences spell the caller's name.
fn renamed(
    own_name: String,
    holding: &Holding,
    bound: &claim::Binding,
    resource: &Resource,
) -> (String, Holding) {
    match only_member(&holding.layout, &bound.own).filter(|_| resource.array.is_none()) {
        Some(member) if member.offset == 0 => {
            (bound.shared.clone(), Holding { layout: member.layout.clone(), ..holding.clone() })
        }
        Some(_) => (own_name, holding.clone()),
        None => (bound.shared.clone(), holding.clone()),
    }
}

/// A name that several views of one heap have does not tell which type is meant.
fn check_namesakes(resources: &[Resource], views: &[&Resource], wishes: Wishes) -> Result<()> {
    let (namesakes, name) = (alias::namesakes(resources, views[0]), views[0].display_name());
    let given = wishes.options.expect.iter().map(|(path, _)| path).chain(&wishes.options.read_back);
    let given = given.map(String::as_str).chain(wishes.settings().map(|one| one.name));
    let is_used = given
        .filter_map(|path| path.strip_prefix(&name))
        .any(|rest| rest.is_empty() || rest.starts_with('['));
    let has_other_types = views.iter().any(|view| alias::describe(view) != alias::describe(views[0]));
    let spell = |one: &&Resource| {
        Some(format!("`{}` for {}", alias::numbered_name(resources, one)?, alias::describe(one)))
    };
    let choices: Vec<String> = namesakes.iter().filter_map(spell).collect();
    if is_used && has_other_types && !choices.is_empty() {
        return Err(error!(Usage, "`{name}` is ambiguous: it has several types")
            .help(format!("write {}", choices.join(", "))));
    }
    Ok(())
}

/// Slang's heap has a slot for each value that may be a handle: an index, and then 0.
fn default_descriptors(resource: &Resource, wishes: Wishes) -> u64 {
    let slot_of = |one: Setting| match one.data.few_numbers()?[..] {
        [Number::Uint(slot @ ..MOST_SLOTS_IMPLIED), Number::Uint(0)] => Some(slot + 1),
        _ => None,
    };
    let is_a_heap = resource.name.as_deref() == Some("__slang_resource_heap");
    let implied = wishes.settings().filter(|_| is_a_heap).filter_map(slot_of);
    implied.fold(DEFAULT_DESCRIPTORS, u64::max)
}
