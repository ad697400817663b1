//! The memories of one run, with their sizes, first contents and the references between them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bytes::Bytes;
use rustc_hash::FxHashMap;

use super::capacity::Capacity;
use super::held::Held;
use super::numbers::out_of_memory;
use super::views::View;
use crate::api_names::{LENGTHS, SIZE};
use crate::diagnostic::{ensure, error};
use crate::ir::layout::{Layout, Referent, Shape};
use crate::vulkan::resources::{ImageShape, Usage, Window};
use crate::{Result, limits};

/// Buffer references, each by the memory that holds it and its offset there.
pub type ReferenceSet = BTreeSet<(usize, u64)>;

/// What settled a memory's size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sizing {
    Default,
    Length,
    Value,
    /// The default, made larger for what is expected of it.
    Expectation,
}

/// How much say a user of an image has in its format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Firmness {
    /// Any format of its kind of number will do.
    #[default]
    Open,
    /// That of a fragment shader's output, which knows only its number of channels.
    Implied,
    Declared,
}

#[derive(Clone, Debug)]
pub struct Memory {
    pub name: String,
    pub layout: Arc<Layout>,
    /// None for one that is no buffer or image: a constant, or the list of a descriptor array.
    pub usage: Option<Usage>,
    pub is_used: bool,
    pub size: u64,
    pub sizing: Sizing,
    /// Whether its size is only that of the memory which it is swapped with.
    pub follows_a_swap: bool,
    /// What its views, and the shaders that share it, have declared with fixed lengths.
    pub least_size: u64,
    /// The first bytes; the rest are zero.
    pub bytes: Held,
    /// Those of the variables in use, if it is a buffer with a descriptor.
    pub views: Vec<View>,
    /// The memory that the reference at each offset points at.
    pub links: BTreeMap<u64, usize>,
    /// The shape of the array that filled the part at each offset.
    pub given_shapes: BTreeMap<u64, Vec<u64>>,
    /// For an image or a texel buffer.
    pub firmness: Firmness,
    /// Whether its first row is the last of a picture, as in Shadertoy.
    pub is_bottom_up: bool,
    /// Of an image that has several: those after its first, unless the device makes them.
    pub further_levels: Bytes,
    /// These two are for the resources of a program. The address is the one that it had there.
    pub window: Option<Window>,
    pub address: Option<u64>,
    /// The reference types that led here.
    pub(super) lineage: Vec<Referent>,
}

/// A part of a memory.
#[derive(Clone, Debug)]
pub struct Place {
    pub memory: usize,
    pub offset: u64,
    pub layout: Arc<Layout>,
}

/// Where names collide, the lowest rank wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Variable,
    Member,
    Block,
    /// Of a fragment shader that runs alone.
    Input,
    /// It counts only if no shader of the run has the name otherwise.
    Fallback,
}

#[derive(Clone, Debug)]
pub(super) struct Root {
    pub name: String,
    pub rank: Rank,
    pub scope: usize,
    pub memory: usize,
    /// The offset and layout, unless it is the whole memory, whose layout a new size may change.
    pub part: Option<(u64, Arc<Layout>)>,
}

#[derive(Clone, Debug, Default)]
pub struct Store {
    pub memories: Vec<Memory>,
    pub pointees: FxHashMap<Referent, Arc<Layout>>,
    /// For a descriptor array of buffers, by its variable: the layout of each one.
    pub descriptor_views: FxHashMap<Referent, Arc<Layout>>,
    /// The length of a runtime array that nothing else gives.
    pub default_length: u64,
    /// Names are given and looked up in this one. Each shader has its own, and so have a draw's outputs.
    pub scope: usize,
    /// Of the device, if that is known.
    pub capacity: Option<Capacity>,
    /// Those that [`Self::follow`] has gone through.
    pub followed: ReferenceSet,
    /// The memories that have an address, by that. If there are any, references hold the program's own.
    pub addressed: BTreeMap<u64, usize>,
    pub(super) roots: Vec<Root>,
}

impl Place {
    pub fn at(&self, offset: u64, layout: &Arc<Layout>) -> Self {
        Self { memory: self.memory, offset: self.offset.saturating_add(offset), layout: layout.clone() }
    }
}

impl Memory {
    pub fn image(&self) -> Option<ImageShape> {
        if let Some(Usage::Image(shape)) = self.usage { Some(shape) } else { None }
    }

    /// An image's layout inside its rows, columns and layers.
    pub fn texel(&self) -> Arc<Layout> {
        (0..self.image().map_or(0, |shape| shape.rank())).fold(self.layout.clone(), |layout, _| match &layout
            .shape
        {
            Shape::Array { element, .. } => element.clone(),
            _ => layout,
        })
    }

    /// Whether a pass takes it as push or specialization constants.
    pub fn is_constant(&self) -> bool {
        self.usage.is_none()
            && !matches!(&self.layout.shape, Shape::Array { element, .. } if element.has_references)
    }

    /// The memories that its buffer references point at. A descriptor array's links are no references.
    pub fn referenced(&self) -> impl Iterator<Item = usize> {
        let holds_data = self.usage.is_some() || self.is_constant();
        self.links.values().copied().filter(move |_| holds_data)
    }

    /// Whether the user gave its size.
    pub fn has_chosen_size(&self) -> bool {
        matches!(self.sizing, Sizing::Length | Sizing::Value)
    }

    /// The bytes from `offset` on, grown to hold `length` of them.
    pub fn room(&mut self, offset: u64, length: u64) -> Result<&mut [u8]> {
        self.bytes.room(offset as usize, (offset + length) as usize).ok_or_else(out_of_memory)
    }
}

impl Store {
    /// For an image, `layout` is that of one texel.
    pub fn add(
        &mut self,
        name: String,
        layout: Arc<Layout>,
        usage: Option<Usage>,
        is_used: bool,
    ) -> Result<usize> {
        if self.memories.len() >= limits::RESOURCES {
            return Err(error!(
                Limit,
                "`{name}` is past the limit of {} buffers and images",
                limits::RESOURCES
            )
            .help(format!("each buffer reference has a buffer; shorten arrays of them with {LENGTHS}")));
        }
        let (bytes, links, given_shapes, lineage) = Default::default();
        let (index, size) = (self.memories.len(), self.default_size(&layout));
        ensure!(
            layout.size <= limits::RESOURCE_BYTES,
            Limit,
            "`{name}` is past the limit of 4 GiB for a buffer"
        );
        self.memories.push(Memory {
            name,
            layout: layout.clone(),
            usage,
            is_used,
            size,
            sizing: Sizing::Default,
            follows_a_swap: false,
            least_size: 0,
            bytes,
            views: Vec::new(),
            links,
            given_shapes,
            firmness: Firmness::default(),
            is_bottom_up: false,
            further_levels: Bytes::new(),
            window: None,
            address: None,
            lineage,
        });
        if let Some(Usage::Image(shape)) = usage {
            self.lay_out_image(index, layout, shape)?;
        }
        Ok(index)
    }

    pub fn default_size(&self, layout: &Layout) -> u64 {
        let Some((offset, _, stride)) = layout.runtime_array() else { return layout.size };
        offset + stride * self.default_length.min(limits::RESOURCE_BYTES.saturating_sub(offset) / stride)
    }

    pub fn whole(&self, memory: usize) -> Place {
        Place { memory, offset: 0, layout: self.memories[memory].layout.clone() }
    }

    /// Whether a place is a whole image, which takes its size from what is put in it.
    pub fn whole_image(&self, place: &Place) -> Option<ImageShape> {
        let memory = &self.memories[place.memory];
        memory.image().filter(|_| Arc::ptr_eq(&place.layout, &memory.layout))
    }

    /// The length of the array at a place.
    pub fn length(&self, place: &Place) -> u64 {
        match place.layout.shape {
            Shape::Array { length: Some(length), .. } => length,
            Shape::Array { stride, .. } => {
                self.memories[place.memory].size.saturating_sub(place.offset) / stride
            }
            _ => 0,
        }
    }

    /// The place's size in bytes, with its runtime array.
    pub fn extent(&self, place: &Place) -> u64 {
        let rest = self.memories[place.memory].size.saturating_sub(place.offset);
        match place.layout.shape {
            _ if place.layout.runtime_array().is_some() => rest,
            // The last element's padding belongs to an array too.
            Shape::Array { length: Some(length), stride, ref element } if stride >= element.size => {
                (length * stride).min(rest)
            }
            _ => place.layout.size,
        }
    }

    /// Whether any of `others` has a byte of a place.
    pub fn overlaps(&self, others: &[Place], place: &Place) -> bool {
        let end = |place: &Place| place.offset + self.extent(place);
        others
            .iter()
            .any(|one| one.memory == place.memory && one.offset < end(place) && place.offset < end(one))
    }

    /// Sets the length of the runtime array that ends a place.
    pub fn resize_array(&mut self, place: &Place, length: u64, sizing: Sizing) -> Result<()> {
        let memory = &mut self.memories[place.memory];
        let (offset, _, stride) = place
            .layout
            .runtime_array()
            .ok_or_else(|| error!(Usage, "it has no runtime array and is no image"))?;
        let size = length.saturating_mul(stride).saturating_add(place.offset + offset);
        ensure!(
            size <= limits::RESOURCE_BYTES,
            Limit,
            "{length} elements are past the limit of 4 GiB for a buffer"
        );
        ensure!(
            size >= memory.least_size || sizing != Sizing::Length,
            Usage,
            "{length} elements are too few for a fixed array that `{}` is shared or swapped with",
            memory.name
        );
        ensure!(
            memory.window.is_none(),
            Usage,
            "`{}` shares its bytes with another binding, so it keeps its length",
            memory.name
        );
        self.capacity.map_or(Ok(()), |capacity| capacity.check_bytes(memory, size))?;
        memory.bytes.truncate(size as usize);
        memory.links.split_off(&size);
        (memory.size, memory.sizing) = (size.max(memory.least_size), sizing);
        Ok(())
    }

    /// Makes a runtime array whose length nobody chose hold at least `length` elements. Says whether
    /// it is such an array.
    pub fn grow_unchosen(&mut self, place: &Place, length: u64) -> Result<bool> {
        let is_unchosen = matches!(self.memories[place.memory].sizing, Sizing::Default | Sizing::Expectation);
        let Some(actual) = self.runtime_length(place).filter(|_| is_unchosen) else { return Ok(false) };
        if length > actual {
            self.resize_array(place, length, Sizing::Expectation)?;
        }
        Ok(true)
    }

    /// Sets an image's size, from the width on. What is left out is 1, or a cube's 6 faces.
    pub fn resize_image(
        &mut self,
        memory: usize,
        shape: ImageShape,
        size: &[u64],
        sizing: Sizing,
    ) -> Result<()> {
        ensure!(!shape.is_attached(), Usage, "a fragment shader's outputs take their size from {SIZE}");
        let significant = size.iter().rposition(|&length| length != 1).map_or(0, |last| last + 1);
        ensure!(
            significant <= shape.rank(),
            Usage,
            "the image has {} dimensions, not {significant}",
            shape.rank()
        );
        ensure!(!size.contains(&0), Usage, "an image cannot be empty");
        let length = |axis: usize| {
            size.get(axis).map_or(if shape.cube && axis == 2 { 6 } else { 1 }, |&length| {
                length.min(u32::MAX.into()) as u32
            })
        };
        let extent = [0, 1, 2].map(length);
        let is_cube =
            extent[0] == extent[1] && if shape.arrayed { extent[2] % 6 == 0 } else { extent[2] == 6 };
        ensure!(is_cube || !shape.cube, Usage, "a cube has 6 square faces, such as 64x64x6");
        self.memories[memory].sizing = sizing;
        self.memories[memory].bytes = Held::default();
        self.lay_out_image(memory, self.memories[memory].texel(), ImageShape { extent, ..shape })?;
        self.capacity.map_or(Ok(()), |capacity| capacity.check_image(&self.memories[memory], size))
    }

    pub fn lay_out_image(&mut self, memory: usize, texel: Arc<Layout>, shape: ImageShape) -> Result<()> {
        let nest =
            |inner: Arc<Layout>, &length: &u32| Layout::array(inner.clone(), Some(length.into()), inner.size);
        let (layout, memory) =
            (shape.extent[..shape.rank()].iter().fold(texel, nest), &mut self.memories[memory]);
        ensure!(
            layout.size <= limits::RESOURCE_BYTES,
            Limit,
            "`{}` is past the limit of 4 GiB for an image",
            memory.name
        );
        (memory.size, memory.layout, memory.usage) = (layout.size, layout, Some(Usage::Image(shape)));
        Ok(())
    }

    /// The length of the runtime array that ends a place, if one does.
    pub fn runtime_length(&self, place: &Place) -> Option<u64> {
        let (offset, _, stride) = place.layout.runtime_array()?;
        Some(self.memories[place.memory].size.saturating_sub(place.offset + offset) / stride)
    }

    pub fn is_descriptor_array(&self, place: &Place) -> bool {
        let memory = &self.memories[place.memory];
        let Shape::Array { element, .. } = &memory.layout.shape else { return false };
        memory.usage.is_none() && matches!(element.shape, Shape::Reference(_))
    }

    /// What the reference at a place points at, unless it is null.
    pub fn target(&self, place: &Place) -> Option<Place> {
        let Shape::Reference(id) = place.layout.shape else { return None };
        let whole = self.whole(*self.memories[place.memory].links.get(&place.offset)?);
        let view = self.descriptor_views.get(&id).or_else(|| self.view_through(place, id));
        Some(view.map_or(whole.clone(), |view| whole.at(0, view)))
    }

    /// What a reference points at, which is made if need be. Any other place stands for itself.
    pub fn follow(&mut self, place: Place) -> Result<Place> {
        let Shape::Reference(ty) = place.layout.shape else { return Ok(place) };
        self.followed.insert((place.memory, place.offset));
        if let Some(target) = self.target(&place) {
            self.add_view_through(&place, ty, target.memory);
            return self.follow(target);
        }
        let layout = self
            .pointees
            .get(&ty)
            .cloned()
            .ok_or_else(|| error!(Usage, "the reference has no known type"))?;
        let (name, holder) = (self.describe_reference(&place, ty), &self.memories[place.memory]);
        let (lineage, is_used) = ([&holder.lineage[..], &[ty]].concat(), holder.is_used);
        let target = match self.addressed.is_empty() {
            true => self.add(name, layout, Some(Usage::Pointee), is_used)?,
            false => self.open_pointee(&place, ty, layout)?,
        };
        self.memories[target].lineage = lineage;
        self.memories[place.memory].links.insert(place.offset, target);
        Ok(self.whole(target))
    }

    /// Gives every reference in use zeroed memory to point at. In a type that refers to itself the
    /// chain must end, so there it stays null.
    pub fn link_remaining_references(&mut self) -> Result<()> {
        // A program's own point where they did.
        let mut next = if self.addressed.is_empty() { 0 } else { self.memories.len() };
        while let Some(memory) = self.memories.get(next) {
            let views = memory.declarations().filter(|_| memory.is_used);
            // Where two views have a reference at one offset, the first says what it points at.
            let mut pending = Vec::from_iter(views.rev().map(|(_, layout)| self.whole(next).at(0, layout)));
            while let Some(place) = pending.pop() {
                match &place.layout.shape {
                    Shape::Reference(ty) if !self.memories[next].lineage.contains(ty) => {
                        drop(self.follow(place)?)
                    }
                    _ if place.layout.has_references => {
                        pending.extend(self.parts(&place).take(limits::RESOURCES + 1))
                    }
                    _ => {}
                }
            }
            next += 1;
        }
        Ok(())
    }

    /// The members, elements or channels of a place, in order.
    pub fn parts<'a>(&self, place: &'a Place) -> impl Iterator<Item = Place> + use<'a> {
        let count = match &place.layout.shape {
            Shape::Struct(members) => members.len() as u64,
            Shape::Packed(channels) => channels.len() as u64,
            _ => self.length(place),
        };
        (0..count).map(|index| place.part(index))
    }
}

impl Place {
    /// A member, element or channel; `index` must be one that it has.
    pub fn part(&self, index: u64) -> Self {
        match &self.layout.shape {
            Shape::Array { element, stride, .. } => self.at(index * stride, element),
            Shape::Struct(members) => {
                self.at(members[index as usize].offset, &members[index as usize].layout)
            }
            Shape::Packed(channels) => self.at(0, &Layout::new(Shape::Leaf(channels[index as usize]))),
            Shape::Leaf(_) | Shape::Reference(_) => self.clone(),
        }
    }
}
