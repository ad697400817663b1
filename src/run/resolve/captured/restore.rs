//! Gives the memories of a run what their resources hold in a capture, before the caller's own values apply.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::program;
use crate::api_names::SET;
use crate::data::{Held, Memory, Place, Sizing, Store};
use crate::diagnostic::{counted, ensure, error};
use crate::format::Scalar;
use crate::ir::layout::{Layout, Leaf, Shape};
use crate::run::Series;
use crate::run::capture::manifest::{CapturedKind, CapturedResource, Manifest, SizedBy, StepValues};
use crate::run::resolve::PlanBuilder;
use crate::run::resolve::stages::Stages;
use crate::run::resolve::values::each::{self, Varied};
use crate::vulkan::resources::{Format, Usage};
use crate::{Diagnostic, Error, Result};

/// The memories of a capture's resources. One has several where a shader no longer uses it.
pub struct Restored<'a> {
    capture: &'a Manifest,
    /// Each resource with each of its memories.
    pairs: BTreeSet<(usize, usize)>,
    /// By resource: the memory that is in use, if any is.
    memory_of: FxHashMap<usize, usize>,
    resource_of: FxHashMap<usize, usize>,
    /// How many of the builder's filled places are the capture's.
    pub given: usize,
}

pub fn kind_of(memory: &Memory) -> CapturedKind {
    match memory.usage {
        Some(Usage::Image(shape)) if shape.uses.is_empty() => {
            CapturedKind::WholeImage { texels: shape.texels(), dimensions: shape.dimensions }
        }
        Some(Usage::Image(shape)) => {
            CapturedKind::Image { format: shape.format.as_raw(), extent: shape.extent }
        }
        Some(Usage::Texels { format, .. }) => CapturedKind::TexelBuffer { format: format.as_raw() },
        None if !memory.is_constant() => {
            CapturedKind::DescriptorArray(memory.links.values().copied().collect())
        }
        _ => CapturedKind::Buffer,
    }
}

pub(super) fn spell(kind: &CapturedKind) -> String {
    match *kind {
        CapturedKind::Buffer => "a buffer".to_owned(),
        CapturedKind::TexelBuffer { format } => {
            format!("a texel buffer of format {:?}", Format::from_raw(format))
        }
        CapturedKind::Image { format, .. } => format!("an image of format {:?}", Format::from_raw(format)),
        CapturedKind::WholeImage { texels, .. } => {
            format!("a whole image of format {:?}", Format::from_raw(texels.format))
        }
        CapturedKind::DescriptorArray(_) => "an array of descriptors".to_owned(),
    }
}

fn is_of_the_sort(own: &Memory, resource: &CapturedResource) -> bool {
    std::mem::discriminant(&kind_of(own)) == std::mem::discriminant(&resource.kind)
}

/// With no contents, the format is no matter. A swap may still change it.
fn can_take(own: &Memory, resource: &CapturedResource) -> bool {
    is_of_the_sort(own, resource)
        && (resource.contents.is_none() || spell(&kind_of(own)) == spell(&resource.kind))
}

fn misfit(own: &Memory, resource: &CapturedResource) -> Error {
    let (taken, held) = (spell(&kind_of(own)), spell(&resource.kind));
    error!(Usage, "`{}` is {taken}, but the capture has {held} in its place", own.name)
        .help("a captured resource goes by its set and binding, or its location")
}

impl<'a> Restored<'a> {
    /// Finds each resource's memory, through the slots and then through references.
    pub fn locate(builder: &mut PlanBuilder, capture: &'a Manifest) -> Result<Self> {
        let (pairs, memory_of, resource_of) = Default::default();
        let mut restored = Self { capture, pairs, memory_of, resource_of, given: 0 };
        let in_slots = builder
            .slots
            .iter()
            .filter_map(|one| Some((one.binding.resource?, builder.sharing.source_of(one.memory?))));
        let mut pending = Vec::from_iter(in_slots);
        pending.retain(|&(resource, memory)| {
            let own = &builder.store.memories[memory];
            own.is_used || is_of_the_sort(own, &capture.resources[resource])
        });
        for &(resource, memory) in &pending {
            restored.add(&builder.store, resource, memory)?;
        }
        while let Some((resource, holder)) = pending.pop() {
            for (offset, target) in capture.resources[resource].links() {
                let Some(memory) = restored.follow(&mut builder.store, holder, offset, target)? else {
                    continue;
                };
                if restored.add(&builder.store, target, memory)? {
                    pending.push((target, memory));
                }
            }
        }
        Ok(restored)
    }

    /// Says whether the pair is new.
    fn add(&mut self, store: &Store, resource: usize, memory: usize) -> Result<bool> {
        let (own, captured) = (&store.memories[memory], &self.capture.resources[resource]);
        if !is_of_the_sort(own, captured) {
            return Err(misfit(own, captured));
        }
        let earlier = *self.resource_of.entry(memory).or_insert(resource);
        ensure!(
            earlier == resource,
            Usage,
            "`{}` would be both `{}` and `{}` of the capture",
            own.name,
            self.capture.resources[earlier].name,
            captured.name
        );
        let chosen = self.memory_of.entry(resource).or_insert(memory);
        if !store.memories[*chosen].is_used {
            *chosen = memory;
        }
        Ok(self.pairs.insert((resource, memory)))
    }

    /// The memory that a link is to lead to. None if the shader has no reference or descriptor there.
    fn follow(&self, store: &mut Store, holder: usize, offset: u64, target: usize) -> Result<Option<usize>> {
        if let Some(&linked) = store.memories[holder].links.get(&offset) {
            return Ok(Some(linked));
        }
        let is_a_buffer = kind_of(&store.memories[holder]) == CapturedKind::Buffer;
        let reference = store.find_at(holder, offset, |shape| matches!(shape, Shape::Reference(_)));
        let Some(reference) = reference.filter(|_| is_a_buffer) else { return Ok(None) };
        let can_be_pointed_at = |memory: &&usize| {
            let own = &store.memories[**memory];
            matches!(own.usage, Some(Usage::Storage | Usage::Pointee))
                && own.is_used == store.memories[holder].is_used
        };
        match self.memory_of.get(&target).filter(can_be_pointed_at) {
            Some(&known) => _ = store.memories[holder].links.insert(offset, known),
            None => _ = store.follow(reference)?,
        }
        Ok(store.memories[holder].links.get(&offset).copied())
    }

    /// The capture's swaps, as pairs of memories.
    pub fn swaps(&self) -> Result<Vec<[usize; 2]>> {
        let memory = |resource: usize| {
            self.memory_of.get(&resource).copied().ok_or_else(|| {
                error!(
                    Usage,
                    "the capture swaps `{}`, which no shader has", self.capture.resources[resource].name
                )
            })
        };
        self.capture.swaps.iter().map(|&[first, second]| Ok([memory(first)?, memory(second)?])).collect()
    }

    pub fn fill(&mut self, builder: &mut PlanBuilder) -> Result<()> {
        let (bases, is_of_a_program) =
            (program::add_bases(&mut builder.store, self.capture)?, self.capture.command.is_some());
        for &(resource, memory) in &self.pairs {
            let resource = &self.capture.resources[resource];
            let within = |error: Error| error.within(format_args!("`{}` of the capture", resource.name));
            let is_used = builder.store.memories[memory].is_used;
            if let Some(part) = &resource.part_of {
                if is_used {
                    program::open_window(&mut builder.store, memory, resource, part, bases[&part.resource])
                        .map_err(within)?;
                }
            } else {
                if is_of_a_program && is_used {
                    program::adopt_format(&mut builder.store, memory, resource).map_err(within)?;
                }
                match &builder.store.memories[memory] {
                    own if can_take(own, resource) => {}
                    own if is_used => return Err(misfit(own, resource)),
                    _ => continue,
                }
                builder.warnings.extend(fill(&mut builder.store, memory, resource).map_err(within)?);
            }
            let bytes = |&[start, end]: &[u64; 2]| {
                let byte = Layout::new(Shape::Leaf(Leaf::Plain(Scalar::U8)));
                Place { memory, offset: start, layout: Layout::array(byte, Some(end - start), 1) }
            };
            builder.filled.extend(resource.given.iter().map(bytes));
        }
        self.given = builder.filled.len();
        self.memory_of.extend(bases);
        if !builder.store.addressed.is_empty() {
            builder.store.link_program_references();
        }
        Ok(())
    }

    /// The scalars that change in each step, but for those to which the caller has given another value.
    pub fn varied(&self, builder: &mut PlanBuilder, all: &[Stages]) -> Result<Vec<Varied>> {
        let mut wanted: Vec<(usize, u64, &str, &StepValues)> = Vec::new();
        for &(resource, memory) in &self.pairs {
            let scalars = self.capture.resources[resource].varied.iter();
            wanted.extend(scalars.map(|one| (memory, one.offset, one.scalar.as_str(), &one.each)));
        }
        for shader in all.iter().flat_map(|stages| &stages.reflected_shaders) {
            let captured = builder.asked.captured_shader(shader.pass, shader.stage);
            wanted.extend(captured.iter().flat_map(|shader| &shader.constants).filter_map(|one| {
                Some((
                    *shader.specialization.memories.get(&one.id)?,
                    0,
                    one.scalar.as_str(),
                    one.each.as_ref()?,
                ))
            }));
        }
        let mut varied: Vec<Varied> = Vec::new();
        for (memory, offset, scalar, values) in wanted {
            let name = builder.store.describe(memory, offset, None);
            let place = builder.store.find_at(memory, offset, |shape| matches!(shape, Shape::Leaf(_)));
            if place
                .as_ref()
                .is_some_and(|place| builder.store.overlaps(&builder.filled[self.given..], place))
            {
                continue;
            }
            let one = vary(builder, place, scalar, values);
            varied.push(
                one.map_err(|error| error.within(format_args!("the capture changes `{name}` in each step")))?,
            );
        }
        Ok(varied)
    }

    /// Fails if a new size has cost an image its contents, and the caller has given it no others.
    pub fn check_contents_are_kept(&self, PlanBuilder { store, filled, .. }: &PlanBuilder) -> Result<()> {
        for &(resource, memory) in &self.pairs {
            let (own, had_any) =
                (&store.memories[memory], self.capture.resources[resource].contents.is_some());
            let is_emptied = had_any && own.image().is_some() && own.bytes.is_empty();
            if is_emptied && !store.overlaps(&filled[self.given..], &store.whole(memory)) {
                return Err(resized_without_contents(own));
            }
        }
        Ok(())
    }

    pub fn has(&self, memory: usize) -> bool {
        self.resource_of.contains_key(&memory)
    }

    /// Each of the capture's resources with the memory that is in use for it, if any is.
    pub fn resources(&self) -> impl Iterator<Item = (&CapturedResource, Option<usize>)> {
        let all = self.capture.resources.iter().enumerate();
        all.map(|(number, resource)| (resource, self.memory_of.get(&number).copied()))
    }
}

pub(super) fn resized_without_contents(image: &Memory) -> Error {
    error!(Usage, "`{}` cannot keep its captured contents at another size", image.name)
        .help(format!("give it new ones with {SET}"))
}

/// Gives a warning if the shader takes more than the capture has.
fn fill(store: &mut Store, memory: usize, resource: &CapturedResource) -> Result<Option<Diagnostic>> {
    let own = &store.memories[memory];
    let sizing = match resource.sized_by {
        SizedBy::Length => Sizing::Length,
        SizedBy::Value => Sizing::Value,
        // An image of the default size would take that of whatever it is compared with.
        SizedBy::Default if own.image().is_some() && resource.size > own.size => Sizing::Expectation,
        SizedBy::Default => Sizing::Default,
    };
    let mut warning = None;
    match (&resource.kind, own.image()) {
        (CapturedKind::DescriptorArray(_), _) => return Ok(None),
        (CapturedKind::Image { extent, .. }, Some(shape)) if shape.is_attached() => {
            let fits = *extent == shape.extent || resource.contents.is_none();
            ensure!(
                fits,
                Usage,
                "it holds a picture of {}x{}, so the targets must keep that size",
                extent[0],
                extent[1]
            );
        }
        (CapturedKind::Image { extent, .. }, Some(shape)) => {
            store.resize_image(memory, shape, &extent.map(u64::from), sizing)?
        }
        (kind, _) => {
            let (declared, texel) =
                (own.layout.size.max(own.least_size), own.layout.runtime_array().map_or(1, |array| array.2));
            let has_whole_texels = *kind == CapturedKind::Buffer || resource.size.is_multiple_of(texel);
            ensure!(has_whole_texels, Malformed, "{} bytes are no whole number of texels", resource.size);
            if declared > resource.size && own.is_used {
                let text = format!(
                    "`{}` takes {declared} bytes, and the capture has {}; the rest start as zeros",
                    own.name, resource.size
                );
                warning = Some(Diagnostic::new(text));
            }
            let least = if sizing == Sizing::Default { own.size } else { declared };
            // The device's limits come later, as in the captured run: a default size gives way to them.
            let own = &mut store.memories[memory];
            (own.size, own.sizing) = (resource.size.max(least), sizing);
        }
    }
    let own = &mut store.memories[memory];
    if let Some(contents) = &resource.contents {
        ensure!(contents.bytes.len() as u64 <= own.size, Malformed, "its contents are larger than it is");
        own.bytes = Held::Shared(contents.bytes.clone());
    }
    own.given_shapes = resource.shapes.clone();
    Ok(warning)
}

fn vary(
    builder: &mut PlanBuilder,
    place: Option<Place>,
    scalar: &str,
    values: &StepValues,
) -> Result<Varied> {
    let is_inside =
        |place: &Place| place.offset + place.layout.size <= builder.store.memories[place.memory].size;
    ensure!(place.as_ref().is_none_or(is_inside), Usage, "it is past the end of its array");
    let own = place.and_then(|place| match place.layout.shape {
        Shape::Leaf(leaf @ Leaf::Plain(own)) if own.name() == scalar => Some((leaf, place)),
        _ => None,
    });
    let (leaf, place) = own.ok_or_else(|| error!(Usage, "the shader has no {scalar} there"))?;
    let series = match values {
        StepValues::Bits(bits) => {
            bits.iter().try_for_each(|&bits| check_bits(leaf, bits))?;
            Series::List(bits.iter().map(|&bits| leaf.decode(bits)).collect())
        }
        StepValues::Range(start, end) => Series::Range(*start..*end),
    };
    let (length, steps) = (series.length(), builder.steps);
    ensure!(length >= steps.into(), Usage, "it has {} for {steps} steps", counted(length, "value"));
    each::vary(builder, &place, &series)
}

pub fn check_bits(leaf: Leaf, bits: u64) -> Result<()> {
    let width = u64::from(u64::BITS - bits.leading_zeros());
    ensure!(width <= 8 * leaf.size(), Malformed, "{bits} has more bits than {}", leaf.described());
    Ok(())
}
