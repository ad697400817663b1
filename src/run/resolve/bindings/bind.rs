//! Gives each reflected resource its memory, its names and its binding.

use std::sync::Arc;

use super::request::{self, BindingRequest};
use super::resource_type::{self, ResourceType};
use super::samplers::{self, Samplers};
use super::slots::{self, SlotVariable};
use super::{alias, push};
use crate::data::{Rank, Store, View};
use crate::diagnostic::{ensure, error};
use crate::format::Number;
use crate::gpu::{Binding, Descriptor, DescriptorType};
use crate::ir::layout::{Layout, Member, Referent, Shape};
use crate::ir::reflect::{Resource, ResourceKind};
use crate::run::capture::manifest::{CapturedBinding, CapturedSampler};
use crate::run::launch::stages_of;
use crate::run::resolve::shaders::reflected::ReflectedShader;
use crate::run::resolve::{PlanBuilder, RunRequest, Setting};
use crate::vulkan::state::SamplerState;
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
    /// And of those that one with `mipmap` reads.
    pub mipmapped: Vec<u32>,
    /// The memories among those whose levels the device must make anew for this pass.
    pub remade_levels: Vec<usize>,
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
    reflected: &'a ReflectedShader,
    views: Vec<&'a Resource>,
    /// Its index among the builder's slots.
    slot: usize,
    samplers: &'a Samplers<'a>,
}

pub fn bind(builder: &mut PlanBuilder, reflected: &mut ReflectedShader, bound: &mut Bound) -> Result<()> {
    builder.store.scope = reflected.scope();
    let groups = alias::groups(&reflected.resources, reflected.has_registers);
    let is_of_a_program = builder.asked.is_of_a_program(reflected.pass);
    if !reflected.has_registers && !is_of_a_program {
        alias::check_none_are_apart(&groups)?;
    }
    let slots =
        Vec::from_iter(groups.iter().map(|views| builder.enter_slot(reflected, variable(views[0], &groups))));
    let captured_sampler = |(views, &slot): (&Vec<&Resource>, &usize)| {
        let sampler = match &builder.slots[slot].binding {
            CapturedBinding { samplers, .. } if samplers.len() == 1 => {
                Some(CapturedSampler { linear: samplers[0].is_linear(), ..Default::default() })
            }
            binding => binding.sampler,
        };
        Vec::from_iter(views.iter().filter_map(|view| Some((view.variable, sampler?))))
    };
    let captured = groups.iter().zip(&slots).flat_map(captured_sampler).collect();
    let samplers = Samplers { resources: &reflected.resources, options: builder.asked.options, captured };

    let (mut binding_of, mut memory_of) = (Vec::new(), Vec::new());
    for (views, slot) in groups.into_iter().zip(slots) {
        let (group, binding) =
            (Group { reflected, views, slot, samplers: &samplers }, bound.bindings.len() as u32);
        let memory = match &group.views[0].kind {
            ResourceKind::PushConstants(layout) => {
                Some(push::bind(&mut builder.store, group.views[0], layout, bound, is_of_a_program)?)
            }
            _ => group.bind(builder, bound)?,
        };
        builder.slots[slot].memory = memory;
        let has_binding = bound.bindings.len() as u32 > binding;
        for variable in group.views.iter().filter(|view| view.is_used).map(|view| view.variable) {
            binding_of.extend(has_binding.then_some((variable, binding)));
            memory_of.extend(memory.map(|memory| (variable, memory)));
        }
    }
    reflected.binding_of.extend(binding_of);
    reflected.memory_of.extend(memory_of);
    Ok(())
}

fn variable(resource: &Resource, groups: &[Vec<&Resource>]) -> SlotVariable {
    let slot = slots::of_resource(resource);
    let in_slot = groups.iter().filter(|views| views[0].is_used && slots::of_resource(views[0]) == slot);
    SlotVariable {
        slot,
        name: resource.display_name(),
        is_used: resource.is_used,
        is_alone: in_slot.count() == 1,
    }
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
    fn bind(&self, builder: &mut PlanBuilder, bound: &mut Bound) -> Result<Option<usize>> {
        let resource = self.views[0];
        let Some((ty, resource_type)) = resource_type::descriptor_for(resource).map_err(self.within())?
        else {
            return Ok(None);
        };
        let has_sampler = matches!(ty, DescriptorType::SAMPLER | DescriptorType::COMBINED_IMAGE_SAMPLER);
        let samplers = if has_sampler {
            self.settle_samplers(&mut builder.slots[self.slot].binding).map_err(self.within())?
        } else {
            Vec::new()
        };
        let captured = builder.slots[self.slot].binding.resource;
        if matches!(resource.kind, ResourceKind::Image { image, .. } if image.multisampled)
            && captured.is_none()
        {
            let refusal = self.within()(error!(Usage, "it is a multisampled image"));
            return if resource.is_used { Err(refusal) } else { Ok(None) };
        }
        let request = resource_type.map(|resource_type| {
            BindingRequest::of_descriptor(builder, self.reflected, &self.views, resource_type)
                .of_captured(captured)
        });
        let count = resource
            .array
            .map(|_| self.descriptor_count(builder, request.as_ref()))
            .transpose()
            .map_err(self.within())?;
        let memory =
            request.map(|request| self.request_memory(builder, request.of_array(count))).transpose()?;

        if resource.is_used {
            let blobs: Vec<Option<usize>> = match (memory, count) {
                (Some(list), Some(_)) => {
                    builder.store.memories[list].links.values().copied().map(Some).collect()
                }
                _ => vec![memory; count.unwrap_or(1) as usize],
            };
            let is_written = self.views.iter().any(|view| view.is_written());
            bound.written.extend(blobs.iter().flatten().filter(|_| is_written));
            let is_read_by = |test: fn(CapturedSampler) -> bool| {
                self.views.iter().any(|view| self.samplers.read(view, test))
            };
            bound
                .filtered
                .extend(is_read_by(|sampler| sampler.linear).then_some(bound.bindings.len() as u32));
            bound
                .mipmapped
                .extend(is_read_by(|sampler| sampler.mipmap).then_some(bound.bindings.len() as u32));
            let describe = |(index, blob)| Descriptor {
                blob,
                sampler: samplers.get(index).or(samplers.last()).copied(),
            };
            let elements = blobs.into_iter().enumerate().map(describe).collect();
            bound.bindings.push(Binding { ty, stage: stages_of(self.reflected.stage), elements });
        }
        Ok(memory)
    }

    /// Those of its first elements. The last is that of the rest too.
    fn settle_samplers(&self, binding: &mut CapturedBinding) -> Result<Vec<SamplerState>> {
        let resource = self.views[0];
        if binding.samplers.is_empty() {
            let sampler = *binding.sampler.insert(self.samplers.of(resource)?);
            return Ok(vec![samplers::state_of(sampler, resource.compares)]);
        }
        binding.samplers = self.samplers.of_program(resource, &binding.samplers)?;
        Ok(binding.samplers.clone())
    }

    fn within(&self) -> impl FnOnce(Error) -> Error {
        move |error| error.within(format_args!("cannot bind `{}`", self.views[0].display_name()))
    }

    fn request_memory(&self, builder: &mut PlanBuilder, request: BindingRequest) -> Result<usize> {
        let is_used = self.views[0].is_used;
        let shared = if is_used { builder.sharing.join(&mut builder.store, &request)? } else { None };
        let memory = shared
            .map_or_else(|| self.add_memory(&mut builder.store, &request).map_err(self.within()), Ok)?;
        self.add_views(&mut builder.store, memory, request.count.is_some());
        self.name(&mut builder.store, memory, request.bound.as_ref());
        check_namesakes(&self.reflected.resources, &self.views, builder.asked)?;
        if is_used {
            builder.sharing.remember(&builder.store, request, memory);
        }
        Ok(memory)
    }

    /// For a descriptor array, that is the list of its elements.
    fn add_memory(&self, store: &mut Store, request: &BindingRequest) -> Result<usize> {
        let resource = self.views[0];
        let own_name = self.own_name(resource);
        let (name, resource_type) = match &request.bound {
            Some(bound) => renamed(own_name, &request.resource_type, bound, resource),
            None => (own_name, request.resource_type.clone()),
        };
        let Some(count) = request.count else { return resource_type.add(store, name, resource.is_used) };
        let elements = (0..count)
            .map(|index| resource_type.clone().add(store, format!("{name}[{index}]"), resource.is_used));
        let elements = elements.collect::<Result<Vec<usize>>>()?;
        let list = store.add(name, self.list_of(resource, count), None, resource.is_used)?;
        store.memories[list].links = (0..).step_by(8).zip(elements).collect();
        Ok(list)
    }

    /// Gives the views, and room for them, to a buffer or to each element of a descriptor array.
    fn add_views(&self, store: &mut Store, memory: usize, is_an_array: bool) {
        let subscripted = |(index, &element): (usize, &usize)| (element, format!("[{index}]"));
        let buffers: Vec<(usize, String)> = if is_an_array {
            store.memories[memory].links.values().enumerate().map(subscripted).collect()
        } else {
            vec![(memory, String::new())]
        };
        let is_alias = self.views.iter().filter(|view| view.is_used).count() > 1;
        for view in &self.views {
            let Some(layout) = view.layout() else { continue };
            let (own_name, size, is_written) =
                (self.own_name(view), store.default_size(layout), view.is_written());
            for (buffer, subscript) in &buffers {
                let buffer = &mut store.memories[*buffer];
                buffer.size = buffer.size.max(size);
                if view.is_used {
                    if is_alias {
                        buffer.least_size = buffer.least_size.max(layout.size);
                    }
                    let name = format!("{own_name}{subscript}");
                    buffer.add_view(View { name, layout: layout.clone(), is_written, is_alias });
                }
            }
        }
    }

    fn own_name(&self, view: &Resource) -> String {
        alias::numbered_name(&self.reflected.resources, view).unwrap_or(view.display_name())
    }

    /// The names of a resource that is `bound` to another name give way to any others of the run.
    fn name(&self, store: &mut Store, memory: usize, bound: Option<&request::Rebinding>) {
        let ranked = |rank: Rank| if bound.is_some() { Rank::Fallback } else { rank };
        for view in &self.views {
            let layout = self.layout_of_view(view, memory, store);
            let numbered =
                alias::numbered_name(&self.reflected.resources, view).map(|name| (name, Rank::Variable));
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
        Referent { module: self.reflected.number, id: resource.variable }
    }

    /// Enough for each view of a descriptor array.
    fn descriptor_count(&self, builder: &mut PlanBuilder, request: Option<&BindingRequest>) -> Result<u64> {
        let stated = self.views.iter().filter_map(|view| view.array?).max().unwrap_or(0);
        let mut count = stated;
        if self.views.iter().any(|view| view.array == Some(None)) {
            let shared = request.and_then(|request| request.bound.as_ref()).map(|bound| bound.shared.clone());
            let own = Vec::from_iter(
                self.views.iter().flat_map(|view| names(view)).map(|(name, _)| name).chain(shared),
            );
            let given =
                Vec::from_iter(builder.asked.options.lengths.iter().filter(|(name, _)| own.contains(name)));
            builder.spent_lengths.extend(given.iter().map(|(name, _)| name.clone()));
            let chosen = given.last().map(|(_, length)| if let [count] = length[..] { count } else { 0 });
            let known = request.and_then(|request| builder.sharing.known_count(request));
            let number = builder.slots[self.slot].binding.resource;
            let captured =
                builder.asked.capture.zip(number).map(|(capture, number)| &capture.resources[number]);
            count = chosen
                .or(known)
                .or(captured.map(|resource| resource.links().count() as u64).filter(|&count| count > 0))
                .or(Some(builder.slots[self.slot].binding.samplers.len() as u64).filter(|&count| count > 0))
                .unwrap_or_else(|| default_descriptors(self.views[0], builder.asked))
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
    resource_type: &ResourceType,
    bound: &request::Rebinding,
    resource: &Resource,
) -> (String, ResourceType) {
    match only_member(&resource_type.layout, &bound.own).filter(|_| resource.array.is_none()) {
        Some(member) if member.offset == 0 => {
            (bound.shared.clone(), ResourceType { layout: member.layout.clone(), ..resource_type.clone() })
        }
        Some(_) => (own_name, resource_type.clone()),
        None => (bound.shared.clone(), resource_type.clone()),
    }
}

/// A name that several views of one heap have does not tell which type is meant.
fn check_namesakes(resources: &[Resource], views: &[&Resource], asked: RunRequest) -> Result<()> {
    let (namesakes, name) = (alias::namesakes(resources, views[0]), views[0].display_name());
    let given = asked.options.expect.iter().map(|(path, _)| path).chain(&asked.options.read_back);
    let given = given.map(String::as_str).chain(asked.settings().map(|one| one.name));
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
fn default_descriptors(resource: &Resource, asked: RunRequest) -> u64 {
    let slot_of = |one: Setting| match one.data.few_numbers()?[..] {
        [Number::Uint(slot @ ..MOST_SLOTS_IMPLIED), Number::Uint(0)] => Some(slot + 1),
        _ => None,
    };
    let is_a_heap = resource.name.as_deref() == Some("__slang_resource_heap");
    let implied = asked.settings().filter(|_| is_a_heap).filter_map(slot_of);
    implied.fold(DEFAULT_DESCRIPTORS, u64::max)
}
