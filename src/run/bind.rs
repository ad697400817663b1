//! Gives each reflected resource its memory, its names and its binding.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::samplers::{check_sampler_names, is_filtered, sampler_for};
use super::{RunOptions, alias};
use crate::data::{Data, Rank, Store, TexelFormat};
use crate::diagnostic::{ensure, error};
use crate::format::Number;
use crate::gpu::{Binding, Descriptor, DescriptorType, ImageKind, ImageShape, Usage};
use crate::ir::layout::{Layout, Shape};
use crate::ir::reflect::{Resource, ResourceKind, Varying};
use crate::spirv::{Dim, Id};
use crate::{Diagnostic, Result};

const DEFAULT_IMAGE_SIDE: u32 = 64;
const DEFAULT_LAYERS: u32 = 8;
const DEFAULT_DESCRIPTORS: u64 = 16;
const MOST_SLOTS_IMPLIED: u64 = 4096;

/// Where resources went. A descriptor's `blob` is the index of a memory.
#[derive(Clone, Default)]
pub struct Bound {
    pub bindings: Vec<Binding>,
    pub binding_of: FxHashMap<Id, u32>,
    pub push_constants: Option<usize>,
    /// The bindings of the images that a linear sampler reads.
    pub filtered: Vec<u32>,
    /// The names whose given lengths went to descriptor arrays.
    pub spent_lengths: Vec<String>,
}

/// `has_registers` says that resources of different kinds may share a binding by chance.
pub fn bind(
    resources: &[Resource],
    has_registers: bool,
    options: &RunOptions,
    store: &mut Store,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Bound> {
    check_sampler_names(resources, options)?;
    let mut bound = Bound::default();
    let groups = alias::groups(resources, has_registers);
    if !has_registers {
        warnings.extend(alias::warn_of_those_apart(&groups));
    }
    for views in groups {
        let own_name = |view: &Resource| alias::numbered_name(resources, view);
        let name = own_name(views[0]).unwrap_or(views[0].display_name());
        let within =
            |error: crate::Error| error.within(format_args!("cannot bind `{}`", views[0].display_name()));
        let Some(memory) = bound.add(&views, resources, name, options, store).map_err(within)? else {
            continue;
        };
        for (index, view) in views.iter().enumerate() {
            let layout = layout_of_view(view, memory, store).filter(|_| index > 0);
            for (name, rank) in names(view).chain(own_name(view).map(|name| (name, Rank::Variable))) {
                store.name(name, rank, memory, layout.as_ref());
            }
            store.name_members(memory, &layout.unwrap_or(store.memories[memory].layout.clone()));
        }
        warnings.extend(warn_of_namesakes(resources, &views, options));
    }
    Ok(bound)
}

/// How a buffer's variable sees the memory, which for a descriptor array is the list of its elements.
fn layout_of_view(view: &Resource, memory: usize, store: &mut Store) -> Option<Arc<Layout>> {
    let ResourceKind::Buffer { layout, .. } = &view.kind else { return None };
    if view.array.is_none() {
        return Some(layout.clone());
    }
    store.descriptor_views.insert(view.variable, layout.clone());
    Some(list_of(view, store.memories[memory].links.len() as u64))
}

/// A descriptor array reads as an array of references to its elements.
fn list_of(resource: &Resource, count: u64) -> Arc<Layout> {
    Layout::array(Layout::new(Shape::Reference(resource.variable)), Some(count), 8)
}

/// A name that several views of one heap have stands for the first, whose type may not be the one meant.
fn warn_of_namesakes(
    resources: &[Resource],
    views: &[&Resource],
    options: &RunOptions,
) -> Option<Diagnostic> {
    let (namesakes, name) = (alias::namesakes(resources, views[0]), views[0].display_name());
    let given = options.set.iter().chain(&options.expect).map(|(path, _)| path).chain(&options.read_back);
    let is_used = given
        .filter_map(|path| path.strip_prefix(&name))
        .any(|rest| rest.is_empty() || rest.starts_with('['));
    let has_other_types = views.iter().any(|view| alias::describe(view) != alias::describe(views[0]));
    let spell = |one: &&Resource| {
        Some(format!("`{}` for {}", alias::numbered_name(resources, one)?, alias::describe(one)))
    };
    let choices: Vec<String> = namesakes.iter().filter_map(spell).collect();
    (is_used && has_other_types && !choices.is_empty()).then(|| {
        Diagnostic::new(format!("`{name}` has several types, and is taken as {}", alias::describe(views[0])))
            .help(format!("write {}", choices.join(", ")))
    })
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

impl Bound {
    /// Returns the memory that all the views stand for.
    fn add(
        &mut self,
        views: &[&Resource],
        resources: &[Resource],
        name: String,
        options: &RunOptions,
        store: &mut Store,
    ) -> Result<Option<usize>> {
        let (resource, is_used) = (views[0], views[0].is_used);
        let (ty, contents) = descriptor_for(resource)?;
        let has_sampler =
            matches!(ty, Some(DescriptorType::SAMPLER | DescriptorType::COMBINED_IMAGE_SAMPLER));
        let sampler = has_sampler.then(|| sampler_for(resource, resources, options)).transpose()?;
        let count = resource.array.map(|_| self.descriptor_count(views, options));
        ensure!(
            count.is_none_or(|count| (1..=1 << 16).contains(&count)),
            Limit,
            "its length is not within the limit of 1 to 65536"
        );

        let mut elements = Vec::new();
        for index in 0..count.unwrap_or(1) {
            let name = count.map_or(name.clone(), |_| format!("{name}[{index}]"));
            let blob = contents
                .clone()
                .map(|(layout, usage)| store.add(name, layout, usage, is_used))
                .transpose()?;
            blob.into_iter().for_each(|memory| make_room_for_views(memory, views, store));
            elements.push(Descriptor { blob, sampler });
        }
        let mut memory = elements[0].blob;
        if let Some(count) = count.filter(|_| memory.is_some()) {
            let list = store.add(name, list_of(resource, count), None, is_used)?;
            store.memories[list].links =
                (0..).step_by(8).zip(elements.iter().filter_map(|one| one.blob)).collect();
            memory = Some(list);
        }
        match ty {
            _ if !is_used => {}
            None => self.push_constants = memory,
            Some(ty) => {
                let (used, binding) = (views.iter().filter(|view| view.is_used), self.bindings.len() as u32);
                self.binding_of.extend(used.map(|view| (view.variable, binding)));
                self.filtered.extend(
                    views.iter().any(|view| is_filtered(view, resources, options)).then_some(binding),
                );
                self.bindings.push(Binding { ty, elements });
            }
        }
        Ok(memory)
    }

    /// Enough for each view of a descriptor array.
    fn descriptor_count(&mut self, views: &[&Resource], options: &RunOptions) -> u64 {
        let stated = views.iter().filter_map(|view| view.array?).max().unwrap_or(0);
        if views.iter().all(|view| view.array != Some(None)) {
            return stated;
        }
        let is_own = |name: &String| views.iter().flat_map(|view| names(view)).any(|own| own.0 == *name);
        let given: Vec<_> = options.lengths.iter().filter(|(name, _)| is_own(name)).collect();
        self.spent_lengths.extend(given.iter().map(|(name, _)| name.clone()));
        let chosen = given.last().map_or(default_descriptors(views[0], options), |(_, length)| {
            if let [count] = length[..] { count } else { 0 }
        });
        chosen.max(stated)
    }
}

/// Slang's heap has a slot for each value that may be a handle: an index, and then 0.
fn default_descriptors(resource: &Resource, options: &RunOptions) -> u64 {
    let slot_of = |data: &Data| match *data.numbers()? {
        [Number::Uint(slot @ ..MOST_SLOTS_IMPLIED), Number::Uint(0)] => Some(slot + 1),
        _ => None,
    };
    let is_a_heap = resource.name.as_deref() == Some("__slang_resource_heap");
    let implied = options.set.iter().filter(|_| is_a_heap).filter_map(|(_, data)| slot_of(data));
    implied.fold(DEFAULT_DESCRIPTORS, u64::max)
}

fn make_room_for_views(memory: usize, views: &[&Resource], store: &mut Store) {
    for view in views {
        if let ResourceKind::Buffer { layout, .. } = &view.kind {
            store.memories[memory].size = store.memories[memory].size.max(store.default_size(layout));
        }
    }
}

type Contents = Option<(Arc<Layout>, Option<Usage>)>;

/// The descriptor's type, which push constants lack, and what it holds, which a sampler lacks.
fn descriptor_for(resource: &Resource) -> Result<(Option<DescriptorType>, Contents)> {
    let (ty, layout, usage) = match resource.kind.clone() {
        ResourceKind::Sampler => return Ok((Some(DescriptorType::SAMPLER), None)),
        ResourceKind::PushConstants(layout) => return Ok((None, Some((layout, None)))),
        ResourceKind::Buffer { layout, storage: true } => {
            (DescriptorType::STORAGE_BUFFER, layout, Usage::Storage)
        }
        ResourceKind::Buffer { layout, storage: false } => {
            (DescriptorType::UNIFORM_BUFFER, layout, Usage::Uniform)
        }
        ResourceKind::Image { image, texel, combined } => {
            let is_depth = (image.depth || resource.compares) && !image.storage;
            let format = if is_depth {
                Some(TexelFormat::depth())
            } else {
                TexelFormat::declared(image.format, texel)
            };
            let TexelFormat { format, layout } =
                format.ok_or_else(|| error!(Usage, "its format is unknown to Vulkan"))?;
            let dimensions = match image.dim {
                Some(Dim::Dim1D) => 1,
                Some(Dim::Dim3D) => 3,
                _ => 2,
            };
            if image.dim == Some(Dim::DimBuffer) {
                let ty = if image.storage {
                    DescriptorType::STORAGE_TEXEL_BUFFER
                } else {
                    DescriptorType::UNIFORM_TEXEL_BUFFER
                };
                (
                    ty,
                    Layout::array(layout.clone(), None, layout.size),
                    Usage::Texels { format, storage: image.storage },
                )
            } else {
                let (cube, arrayed) = (image.dim == Some(Dim::DimCube), image.arrayed && dimensions < 3);
                let layers = if cube { 6 } else { 1 } * if arrayed { DEFAULT_LAYERS } else { 1 };
                let extent = [0, 1, 2].map(|axis| {
                    if axis < dimensions {
                        DEFAULT_IMAGE_SIDE
                    } else if axis == dimensions {
                        layers
                    } else {
                        1
                    }
                });
                let (ty, kind) = match (image.storage, combined) {
                    (true, _) => (DescriptorType::STORAGE_IMAGE, ImageKind::Storage),
                    (false, true) => (DescriptorType::COMBINED_IMAGE_SAMPLER, ImageKind::Sampled),
                    (false, false) => (DescriptorType::SAMPLED_IMAGE, ImageKind::Sampled),
                };
                (ty, layout, Usage::Image(ImageShape { kind, format, dimensions, cube, arrayed, extent }))
            }
        }
    };
    Ok((Some(ty), Some((layout, Some(usage)))))
}

/// Adds an image for each colour output, and returns its memory by location.
pub fn add_targets(
    outputs: &BTreeMap<u32, Varying>,
    [width, height]: [u32; 2],
    store: &mut Store,
) -> Result<Vec<Option<usize>>> {
    let mut targets = Vec::new();
    for (&location, output) in outputs {
        let numbered = format!("location{location}");
        let name = output.name.clone().filter(|name| !store.has_name(name)).unwrap_or(numbered.clone());
        let TexelFormat { format, layout } = TexelFormat::target(output.scalar, output.count);
        let shape = ImageShape {
            kind: ImageKind::Target,
            format,
            dimensions: 2,
            cube: false,
            arrayed: false,
            extent: [width, height, 1],
        };
        let memory = store.add(name.clone(), layout, Some(Usage::Image(shape)), true)?;
        store.memories[memory].sizing = crate::data::Sizing::Length;
        [name, numbered].into_iter().for_each(|name| store.name(name, Rank::Variable, memory, None));
        targets.resize(location as usize, None);
        targets.push(Some(memory));
    }
    Ok(targets)
}
