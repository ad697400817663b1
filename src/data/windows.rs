//! Memories that are parts of another, as a program's are: a range of a buffer, or a view of an image.
//!
//! The device has only the *base*. A window has its own type and names, and a copy of its bytes for the host.

use std::sync::Arc;

use bytes::Bytes;

use super::texel::{channels_of, store_rounded};
use super::{Held, Memory, Place, Sizing, Store, TexelFormat};
use crate::Result;
use crate::diagnostic::error;
use crate::format::Scalar;
use crate::ir::layout::{Layout, Leaf, Member, Referent, Shape};
use crate::vulkan::resources::{Aspects, ImageShape, Usage, Window};
use crate::vulkan::texels::Level;

/// So many references are followed unasked, which is only to compare what they lead to by its type.
const MOST_POINTEES: usize = 1024;

fn bytes_layout(length: Option<u64>) -> Arc<Layout> {
    Layout::array(Layout::new(Shape::Leaf(Leaf::Plain(Scalar::U8))), length, 1)
}

/// Layers, slices, rows, columns and samples. An outer axis of length 1, and one sample, are left out.
fn level_layout(shape: ImageShape, level: Level) -> Arc<Layout> {
    let texels = shape.texels();
    let Some(texel) = TexelFormat::of_aspect(shape.format, level.aspect, shape.samples) else {
        return bytes_layout(Some(level.layer_bytes * u64::from(texels.layers)));
    };
    let several = |count: u32| Some(count).filter(|&count| count > 1);
    let axes = several(shape.samples)
        .into_iter()
        .chain(level.extent.into_iter().take(shape.dimensions))
        .chain(several(texels.layers));
    axes.fold(texel.layout, |inner, length| Layout::array(inner.clone(), Some(length.into()), inner.size))
}

impl Memory {
    /// Whether it is an image whose texels are compressed in blocks, which the host cannot read.
    pub fn is_compressed(&self) -> bool {
        self.image().is_some_and(|shape| {
            shape.aspects() == Aspects::COLOR
                && TexelFormat::of_aspect(shape.format, Aspects::COLOR, 1).is_none()
        })
    }
}

impl Store {
    /// Buffer references may lead into one that has an `address`.
    pub fn add_base_buffer(&mut self, name: String, size: u64, address: Option<u64>) -> Result<usize> {
        let usage = if address.is_some() { Usage::Pointee } else { Usage::Vertices };
        let base = self.add(name, bytes_layout(None), Some(usage), address.is_some())?;
        let own = &mut self.memories[base];
        (own.size, own.sizing, own.address) = (size, Sizing::Length, address);
        self.addressed.extend(address.map(|address| (address, base)));
        Ok(base)
    }

    /// It has all its aspects, levels and samples, and no use of its own.
    pub fn add_base_image(&mut self, name: String, shape: ImageShape) -> Result<usize> {
        let member = |level: Level| {
            let aspect = match level.aspect {
                Aspects::DEPTH => "depth",
                Aspects::STENCIL => "stencil",
                _ => "",
            };
            let number = if shape.levels > 1 { format!("level{}", level.number) } else { String::new() };
            let name = [aspect, &number].join("_").trim_matches('_').to_owned();
            Member { name, offset: level.offset, layout: level_layout(shape, level) }
        };
        let layout = match Vec::from_iter(shape.texels().levels().into_iter().map(member)) {
            members if members.len() == 1 => members[0].layout.clone(),
            members => Layout::new(Shape::Struct(members)),
        };
        let base = self.add(name, layout, None, false)?;
        let own = &mut self.memories[base];
        (own.size, own.sizing, own.usage) =
            (shape.texels().bytes(), Sizing::Length, Some(Usage::Image(shape)));
        Ok(base)
    }

    /// Makes a memory, which has its size already, a window.
    pub fn open_window(&mut self, memory: usize, window: Window) {
        self.memories[window.base].is_used |= self.memories[memory].is_used;
        self.memories[memory].window = Some(window);
        self.refresh_window(memory);
    }

    pub fn refresh_window(&mut self, memory: usize) {
        let Some(window) = self.memories[memory].window else { return };
        let whole = self.memories[window.base].bytes.share();
        self.memories[memory].bytes = Held::Shared(self.window_bytes(memory, &whole));
    }

    pub fn base_of(&self, memory: usize) -> usize {
        self.memories[memory].window.map_or(memory, |window| window.base)
    }

    /// The same for places that have the same first byte, through whichever window.
    pub fn origin_of(&self, place: &Place) -> (usize, u64) {
        match self.memories[place.memory].window {
            Some(window) => (window.base, self.span_of(window).0 as u64 + place.offset),
            None => (place.memory, place.offset),
        }
    }

    /// Where a window's bytes start in its base, and how many samples each of its texels has there.
    fn span_of(&self, Window { base, offset, view }: Window) -> (usize, usize) {
        let Some((shape, view)) = self.memories[base].image().zip(view) else { return (offset as usize, 1) };
        let is_seen =
            |level: &Level| level.number == view.first_level && level.aspect.as_raw() & view.aspects != 0;
        let level =
            shape.texels().levels().into_iter().find(is_seen).expect("a view has been held to its image");
        ((level.offset + u64::from(view.first_layer) * level.layer_bytes) as usize, shape.samples as usize)
    }

    /// Of the `whole` of its base. An image has its first level, with the mean of each texel's samples.
    pub fn window_bytes(&self, memory: usize, whole: &Bytes) -> Bytes {
        let own = &self.memories[memory];
        let Some((start, samples)) =
            own.window.filter(|_| !own.is_compressed()).map(|window| self.span_of(window))
        else {
            return Bytes::new();
        };
        let bytes =
            whole.slice(start.min(whole.len())..(start + own.size as usize * samples).min(whole.len()));
        if samples == 1 { bytes } else { resolve(&own.texel(), samples, &bytes) }
    }

    /// Puts a window's bytes in its base. Each sample of a texel gets its value.
    pub fn write_back(&mut self, memory: usize) -> Result<()> {
        let own = &self.memories[memory];
        let Some(window) = own.window else { return Ok(()) };
        let ((start, samples), mut bytes) = (self.span_of(window), own.bytes.to_vec());
        bytes.resize(own.size as usize, 0);
        if samples > 1 {
            bytes = bytes.chunks(own.texel().size as usize).flat_map(|texel| texel.repeat(samples)).collect();
        }
        self.memories[window.base].room(start as u64, bytes.len() as u64)?.copy_from_slice(&bytes);
        Ok(())
    }

    /// What a reference to a memory holds in the program, if that had any.
    pub fn program_address(&self, memory: usize) -> Option<u64> {
        let window = self.memories[memory].window?;
        Some(self.memories[window.base].address? + window.offset)
    }

    /// The window that the program's own address in a reference leads to.
    pub(super) fn open_pointee(&mut self, place: &Place, ty: Referent, layout: Arc<Layout>) -> Result<usize> {
        let (name, holder) = (self.describe_reference(place, ty), &self.memories[place.memory]);
        let address = Scalar::U64.load_bits(holder.bytes.get(place.offset as usize..).unwrap_or_default());
        let nearest =
            self.addressed.range(..=address).next_back().map(|(start, &base)| (base, address - start));
        let (base, offset) = nearest
            .filter(|&(base, offset)| offset < self.memories[base].size)
            .ok_or_else(|| error!(Usage, "`{name}` is {address:#x}, which is in no buffer of the program"))?;
        let rest = self.memories[base].size - offset;
        let size = if layout.runtime_array().is_some() { rest } else { layout.size.min(rest) };
        let target = self.add(name, layout, Some(Usage::Pointee), holder.is_used)?;
        (self.memories[target].size, self.memories[target].sizing) = (size, Sizing::Length);
        self.open_window(target, Window { base, offset, view: None });
        Ok(target)
    }

    /// Follows the first references that a shader declares, and passes over those that lead nowhere.
    pub fn link_program_references(&mut self) {
        let (mut next, mut left) = (0, MOST_POINTEES);
        while let Some(memory) = self.memories.get(next) {
            let is_data = memory.is_used && (memory.usage.is_some() || memory.is_constant());
            let mut pending = Vec::from_iter(
                memory.declarations().filter(|_| is_data).map(|(_, layout)| self.whole(next).at(0, layout)),
            );
            while let Some(place) = pending.pop().filter(|_| left > 0) {
                match &place.layout.shape {
                    Shape::Reference(ty) if !self.memories[next].lineage.contains(ty) => {
                        left -= 1;
                        _ = self.follow(place);
                    }
                    _ if place.layout.has_references => pending.extend(self.parts(&place).take(left)),
                    _ => {}
                }
            }
            next += 1;
        }
    }
}

/// Integers have no mean, so they are those of the first sample.
fn resolve(texel: &Layout, samples: usize, bytes: &[u8]) -> Bytes {
    let (size, channels) = (texel.size as usize, channels_of(texel));
    let mut resolved = Vec::with_capacity(bytes.len() / samples);
    for all in bytes.chunks_exact(size * samples) {
        let start = resolved.len();
        resolved.extend_from_slice(&all[..size]);
        let are_alike = all[size..] == all[..all.len() - size];
        for &(offset, leaf) in channels.iter().filter(|(_, leaf)| !are_alike && !leaf.is_integer()) {
            let sum: f64 =
                all.chunks(size).map(|sample| leaf.decode(leaf.load(&sample[offset..])).to_f64()).sum();
            store_rounded(leaf, &mut resolved[start + offset..], sum / samples as f64);
        }
    }
    resolved.into()
}
