//! Gives each reflected resource its memory, its names and its binding.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::RunOptions;
use crate::Result;
use crate::data::{Rank, Store, TexelFormat};
use crate::diagnostic::{ensure, error};
use crate::gpu::{Binding, Descriptor, DescriptorType, ImageKind, ImageShape, Sampler, Usage, Wrap};
use crate::ir::layout::{Layout, Shape};
use crate::ir::reflect::{Resource, ResourceKind, Varying};
use crate::spirv::{Dim, Id};

const DEFAULT_IMAGE_SIDE: u32 = 64;
const DEFAULT_LAYERS: u32 = 8;
const DEFAULT_DESCRIPTORS: u64 = 16;

/// Where resources went. A descriptor's `blob` is the index of a memory.
#[derive(Clone, Default)]
pub struct Bound {
    pub bindings: Vec<Binding>,
    pub binding_of: FxHashMap<Id, u32>,
    pub push_constants: Option<usize>,
    /// The names whose given lengths went to descriptor arrays.
    pub spent_lengths: Vec<String>,
}

/// A buffer that later variables at the same set and binding may alias.
struct Shared<'a> {
    resource: &'a Resource,
    memory: usize,
    binding: Option<u32>,
}

pub fn bind(
    resources: &[Resource],
    is_from_hlsl: bool,
    options: &RunOptions,
    store: &mut Store,
) -> Result<Bound> {
    check_sampler_names(resources, options)?;
    let mut bound = Bound::default();
    let mut buffers: Vec<Shared> = Vec::new();
    // Those in use go first, so that an alias of one never needs a binding of its own.
    for resource in
        resources.iter().filter(|one| one.is_used).chain(resources.iter().filter(|one| !one.is_used))
    {
        if let ResourceKind::Buffer { layout, .. } = &resource.kind
            && let Some(first) =
                buffers.iter().find(|shared| aliases(shared.resource, resource, is_from_hlsl))
        {
            store.memories[first.memory].size =
                store.memories[first.memory].size.max(store.default_size(layout));
            bound.binding_of.extend(
                first.binding.filter(|_| resource.is_used).map(|binding| (resource.variable, binding)),
            );
            name_resource(store, resource, first.memory, Some(layout));
            continue;
        }
        let within =
            |error: crate::Error| error.within(format_args!("cannot bind `{}`", resource.display_name()));
        let memory = bound.add(resource, options, store).map_err(within)?;
        let binding = bound.binding_of.get(&resource.variable).copied();
        buffers.extend(
            memory.filter(|_| matches!(resource.kind, ResourceKind::Buffer { .. })).map(|memory| Shared {
                resource,
                memory,
                binding,
            }),
        );
    }
    Ok(bound)
}

/// Two blocks at one binding are views of one buffer, but for HLSL's `t0` and `u0`.
fn aliases(a: &Resource, b: &Resource, is_from_hlsl: bool) -> bool {
    let storage = |one: &Resource| {
        if let ResourceKind::Buffer { storage, .. } = one.kind { Some(storage) } else { None }
    };
    let is_counter = |one: &Resource| one.name.as_ref().is_some_and(|name| name.ends_with("@count"));
    let same_register = a.is_read_only == b.is_read_only && !is_counter(a) && !is_counter(b);
    a.binding.is_some()
        && (a.binding, storage(a), a.array, b.array) == (b.binding, storage(b), None, None)
        && (same_register || !is_from_hlsl)
}

fn names(resource: &Resource) -> impl Iterator<Item = (String, Rank)> {
    let binding = resource.binding.map(|(set, binding)| format!("{set}.{binding}"));
    let push = matches!(resource.kind, ResourceKind::PushConstants(_)).then(|| "push".to_owned());
    let ranked = [
        (resource.name.clone(), Rank::Variable),
        (binding, Rank::Variable),
        (resource.block_name.clone(), Rank::Block),
    ];
    ranked
        .into_iter()
        .chain([(push.filter(|_| resource.name.is_none()), Rank::Block)])
        .filter_map(|(name, rank)| Some((name?, rank)))
}

fn name_resource(store: &mut Store, resource: &Resource, memory: usize, view: Option<&Arc<Layout>>) {
    names(resource).for_each(|(name, rank)| store.name(name, rank, memory, view));
    store.name_members(memory, &view.unwrap_or(&store.memories[memory].layout).clone());
}

impl Bound {
    /// Returns the memory that the resource's names stand for.
    fn add(&mut self, resource: &Resource, options: &RunOptions, store: &mut Store) -> Result<Option<usize>> {
        let (name, is_used) = (resource.display_name(), resource.is_used);
        let (ty, contents) = descriptor_for(resource)?;
        let has_sampler =
            matches!(ty, Some(DescriptorType::SAMPLER | DescriptorType::COMBINED_IMAGE_SAMPLER));
        let sampler = has_sampler.then(|| sampler_for(resource, options)).transpose()?;
        let count =
            resource.array.map(|length| length.unwrap_or_else(|| self.descriptor_count(resource, options)));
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
            elements.push(Descriptor { blob, sampler });
        }
        let mut memory = elements[0].blob;
        if count.is_some() && memory.is_some() {
            // A descriptor array reads as an array of references to its elements.
            let list = store.add(
                name,
                Layout::array(Layout::new(Shape::Reference(Id::NONE)), count, 8),
                None,
                is_used,
            )?;
            store.memories[list].links =
                (0..).step_by(8).zip(elements.iter().filter_map(|one| one.blob)).collect();
            memory = Some(list);
        }
        memory.into_iter().for_each(|memory| name_resource(store, resource, memory, None));
        match ty {
            _ if !is_used => {}
            None => self.push_constants = memory,
            Some(ty) => {
                self.binding_of.insert(resource.variable, self.bindings.len() as u32);
                self.bindings.push(Binding { ty, elements });
            }
        }
        Ok(memory)
    }

    fn descriptor_count(&mut self, resource: &Resource, options: &RunOptions) -> u64 {
        let given = options.lengths.iter().rev().find(|(name, _)| names(resource).any(|own| own.0 == *name));
        self.spent_lengths.extend(given.map(|(name, _)| name.clone()));
        given.map_or(DEFAULT_DESCRIPTORS, |(_, length)| if let [count] = length[..] { count } else { 0 })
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

fn check_sampler_names(resources: &[Resource], options: &RunOptions) -> Result<()> {
    let samplers = resources
        .iter()
        .filter(|one| matches!(one.kind, ResourceKind::Sampler | ResourceKind::Image { combined: true, .. }));
    let known: Vec<String> = samplers.flat_map(names).map(|(name, _)| name).collect();
    let mut named = options.samplers.iter().filter_map(|setting| Some(setting.split_once('=')?.0));
    let wrong = named.find(|name| !known.iter().any(|known| known == name));
    wrong
        .map_or(Ok(()), |name| Err(error!(Usage, "the shader has no sampler `{name}`").suggest(name, &known)))
}

fn sampler_for(resource: &Resource, options: &RunOptions) -> Result<Sampler> {
    let mut sampler = Sampler { compares: resource.compares, ..Sampler::default() };
    let settings = options.samplers.iter().map(|setting| setting.split_once('=').unwrap_or(("", setting)));
    let own = settings.filter(|(name, _)| name.is_empty() || names(resource).any(|own| own.0 == *name));
    for word in own.flat_map(|(_, words)| words.split(',')) {
        match word {
            "nearest" | "linear" => sampler.linear = word == "linear",
            "clamp" => sampler.wrap = Wrap::Clamp,
            "repeat" => sampler.wrap = Wrap::Repeat,
            "mirror" => sampler.wrap = Wrap::Mirror,
            "border" => sampler.wrap = Wrap::Border,
            _ => {
                let words = ["nearest", "linear", "clamp", "repeat", "mirror", "border"];
                return Err(error!(Usage, "`{word}` is not a sampler setting").suggest(word, words));
            }
        }
    }
    // Integer images cannot be filtered.
    sampler.linear &= !matches!(resource.kind, ResourceKind::Image { texel, .. } if !texel.is_float());
    Ok(sampler)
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
