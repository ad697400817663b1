//! The ranges of buffers and the parts of images that a capture copies, and the commands that copy them.
//!
//! Those that overlap are merged, so that what a shader writes through one it reads through the other.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use ash::vk::{self, CommandBuffer, Handle, ImageAspectFlags as Aspects, ImageLayout};

use super::bound::BoundBuffer;
use super::layouts::Submitter;
use super::resources::{Backing, Buffer, Image, Memory, View};
use crate::device::Device;
use crate::notices::{BufferRange, CopiedBuffer, CopiedCommand, CopiedImage, Staged, ViewOfImage};
use crate::vulkan::samples::SampleReader;
use crate::vulkan::state::ImageView;
use crate::vulkan::texels::{FormatFacts, Texels, extent_of_level};

/// A multiple of every format's block, and of a word. The first so many bytes are for the progress word.
const ALIGNMENT: u64 = 96;

/// What a command has that a capture cannot hold, such as "descriptor buffers".
pub type Refusal = String;

/// Gathers what a command uses. The places that it gives out stand only until [`Self::finish`].
pub struct CopyList<'a> {
    pub device: &'a Device,
    buffers: Vec<BufferUse>,
    images: Vec<ImagePart>,
    memories: Vec<Arc<Memory>>,
}

struct BufferUse {
    buffer: Arc<Buffer>,
    range: Range<u64>,
    is_written: bool,
    is_addressed: bool,
}

struct ImagePart {
    image: Arc<Image>,
    levels: Range<u32>,
    layers: Range<u32>,
    is_written: bool,
}

/// All that is to be copied.
#[derive(Default)]
pub struct Copies {
    /// Each copy goes to the place of the first contents, and `after` has that of the results.
    buffers: Vec<(vk::Buffer, vk::BufferCopy, Option<u64>)>,
    images: Vec<(ImagePart, Texels, Staged, Option<SampleReader>)>,
    _held: (Vec<BufferUse>, Vec<Arc<Memory>>),
}

impl BufferUse {
    /// Some memory, and its range in that. Two buffers may be in one place.
    fn place(&self) -> ((bool, u64), Range<u64>) {
        let backing = self
            .buffer
            .backing
            .0
            .get()
            .and_then(|(memory, offset)| Some((memory.upgrade()?.handle.as_raw(), *offset)));
        let (memory, offset) = backing.unwrap_or((self.buffer.handle.as_raw(), 0));
        ((backing.is_some(), memory), offset + self.range.start..offset + self.range.end)
    }
}

impl ImagePart {
    fn overlaps(&self, other: &Self) -> bool {
        let meet = |a: &Range<u32>, b: &Range<u32>| a.start < b.end && b.start < a.end;
        Arc::ptr_eq(&self.image, &other.image)
            && meet(&self.levels, &other.levels)
            && meet(&self.layers, &other.layers)
    }

    fn take_in(&mut self, other: &Self) {
        let both = |a: &Range<u32>, b: &Range<u32>| a.start.min(b.start)..a.end.max(b.end);
        (self.levels, self.layers) = (both(&self.levels, &other.levels), both(&self.layers, &other.layers));
        self.is_written |= other.is_written;
    }

    fn obstacle(&self, submitter: Submitter) -> Option<&'static str> {
        if submitter.may_be_reordered {
            return Some("an image, and work on a second queue that cannot be waited for");
        }
        self.image.layouts.obstacle(self.levels.clone(), self.layers.clone(), submitter.family)
    }

    fn texels(&self) -> Texels {
        let (levels, layers) = (self.levels.len() as u32, self.layers.len() as u32);
        Texels {
            extent: extent_of_level(self.image.texels.extent, self.levels.start),
            levels,
            layers,
            ..self.image.texels
        }
    }
}

impl<'a> CopyList<'a> {
    pub fn new(device: &'a Device) -> Self {
        Self { device, buffers: Vec::new(), images: Vec::new(), memories: Vec::new() }
    }

    /// False if the memory has been freed.
    fn hold(&mut self, backing: &Backing) -> bool {
        backing
            .0
            .get()
            .is_none_or(|(memory, _)| memory.upgrade().map(|own| self.memories.push(own)).is_some())
    }

    /// None for one that is gone, or of no bytes. `size` may be `VK_WHOLE_SIZE`.
    pub fn buffer(
        &mut self,
        buffer: Arc<Buffer>,
        offset: u64,
        size: u64,
        is_written: bool,
    ) -> Option<BufferRange> {
        let size = size.min(buffer.size.saturating_sub(offset));
        if size == 0 || !self.hold(&buffer.backing) {
            return None;
        }
        self.buffers.push(BufferUse {
            buffer,
            range: offset..offset + size,
            is_written,
            is_addressed: false,
        });
        Some(BufferRange { buffer: self.buffers.len() - 1, offset: 0, size })
    }

    pub fn bound_buffer(&mut self, bound: BoundBuffer) -> Option<BufferRange> {
        self.buffer(self.device.resources.buffers.get(bound.buffer)?, bound.offset, bound.size, false)
    }

    pub fn addressed_buffers(&mut self) {
        for buffer in self.device.resources.addressed_buffers() {
            if self.hold(&buffer.backing) {
                self.buffers.push(BufferUse {
                    range: 0..buffer.size,
                    buffer,
                    is_written: true,
                    is_addressed: true,
                });
            }
        }
    }

    /// None for a view of an image that is gone.
    pub fn image(&mut self, view: &View, is_written: bool) -> Result<Option<ViewOfImage>, Refusal> {
        let Some(image) = view.image.upgrade().filter(|image| self.hold(&image.backing)) else {
            return Ok(None);
        };
        if let Some(obstacle) = image.obstacle.or(view.obstacle) {
            return Err(obstacle.into());
        }
        let ImageView { first_level, levels, first_layer, layers, .. } = view.state;
        let (levels, layers) = (first_level..first_level + levels, first_layer..first_layer + layers);
        self.images.push(ImagePart { image, levels, layers, is_written });
        Ok(Some(ViewOfImage { image: self.images.len() - 1, view: view.state }))
    }

    pub fn attachment(&mut self, view: &View, is_written: bool) -> Result<ViewOfImage, Refusal> {
        let aspects =
            FormatFacts::of(view.state.format).map_or(view.state.aspects, |facts| facts.aspects().as_raw());
        let state = ImageView { aspects, levels: 1, layers: 1, ..view.state };
        self.image(&View { state, image: view.image.clone(), ..*view }, is_written)?
            .ok_or("a target that is gone".into())
    }

    /// Gives `command` its buffers and images, and makes its places those of the merged ones.
    pub unsafe fn finish(self, command: &mut CopiedCommand, submitter: Submitter) -> Result<Copies, Refusal> {
        let mut copies = Copies::default();
        command.staging_bytes = ALIGNMENT;
        let buffer_places = merge_buffers(&self.buffers, command, &mut copies);
        let mut merged: Vec<ImagePart> = Vec::new();
        for part in &self.images {
            let mut grown = ImagePart {
                image: part.image.clone(),
                levels: part.levels.clone(),
                layers: part.layers.clone(),
                ..*part
            };
            while let Some(other) = merged.iter().position(|other| other.overlaps(&grown)) {
                grown.take_in(&merged.swap_remove(other));
            }
            merged.push(grown);
        }
        let (ranges, views) = places_in(command);
        for range in ranges {
            (range.buffer, range.offset) = buffer_places[range.buffer];
        }
        for ViewOfImage { image, view } in views {
            *image = merged
                .iter()
                .position(|whole| whole.overlaps(&self.images[*image]))
                .expect("each was merged");
            view.first_level -= merged[*image].levels.start;
            view.first_layer -= merged[*image].layers.start;
        }
        for part in merged {
            if let Some(obstacle) = part.obstacle(submitter) {
                return Err(obstacle.into());
            }
            let (texels, device) = (part.texels(), self.device);
            let staged = reserve(command, texels.bytes(), part.is_written);
            let reader = (texels.samples > 1)
                .then(|| SampleReader::new(&device.below, &device.physical.memory, texels));
            let reader =
                reader.transpose().map_err(|_| "a multisampled image whose samples cannot be read")?;
            command.images.push(CopiedImage { name: part.image.name.get(), texels, staged });
            copies.images.push((part, texels, staged, reader));
        }
        Ok(Copies { _held: (self.buffers, self.memories), ..copies })
    }
}

fn reserve(command: &mut CopiedCommand, bytes: u64, is_written: bool) -> Staged {
    let mut take = || {
        let end = (command.staging_bytes + bytes).next_multiple_of(ALIGNMENT);
        std::mem::replace(&mut command.staging_bytes, end)
    };
    Staged { before: take(), after: is_written.then(take) }
}

/// Gives each use's merged buffer, and its offset in that.
fn merge_buffers(uses: &[BufferUse], command: &mut CopiedCommand, copies: &mut Copies) -> Vec<(usize, u64)> {
    let mut in_order = Vec::from_iter(uses.iter().map(BufferUse::place).enumerate());
    in_order.sort_by_key(|(_, (memory, range))| (*memory, range.start));
    let (mut places, mut rest) = (vec![(0, 0); uses.len()], &in_order[..]);
    while let Some((_, (memory, first))) = rest.first() {
        let mut end = first.end;
        let joins = |(_, (other, range)): &&(usize, (_, Range<u64>))| {
            let overlaps = other == memory && range.start < end;
            end = if overlaps { end.max(range.end) } else { end };
            overlaps
        };
        let group = rest.split_off(..rest.iter().take_while(joins).count()).unwrap_or_default();
        let staged =
            reserve(command, end - first.start, group.iter().any(|(index, _)| uses[*index].is_written));
        let mut whole = CopiedBuffer { name: None, size: end - first.start, address: None, staged };
        let mut copied_to = first.start;
        for (index, (_, range)) in group {
            let (own, offset) = (&uses[*index], range.start - first.start);
            places[*index] = (command.buffers.len(), offset);
            whole.name = whole.name.or(own.buffer.name.get());
            if own.is_addressed {
                whole.address =
                    whole.address.or(Some(own.buffer.address.load(Ordering::Relaxed).wrapping_sub(offset)));
            }
            if let Some(size @ 1..) = range.end.checked_sub(copied_to) {
                let (src_offset, into) = (own.range.end - size, copied_to - first.start);
                let copy = vk::BufferCopy { src_offset, dst_offset: staged.before + into, size };
                copies.buffers.push((own.buffer.handle, copy, staged.after.map(|after| after + into)));
                copied_to = range.end;
            }
        }
        command.buffers.push(whole);
    }
    places
}

fn places_in(command: &mut CopiedCommand) -> (Vec<&mut BufferRange>, Vec<&mut ViewOfImage>) {
    let (mut ranges, mut views) = (Vec::new(), Vec::new());
    for descriptor in command.descriptors.iter_mut().flatten() {
        ranges.extend(&mut descriptor.buffer);
        views.extend(&mut descriptor.image);
    }
    if let Some(indirect) = &mut command.indirect {
        ranges.extend([&mut indirect.arguments].into_iter().chain(&mut indirect.count));
    }
    if let Some(draw) = &mut command.draw {
        ranges.extend(draw.attributes.iter_mut().flat_map(|one| &mut one.range).chain(&mut draw.indices));
        views.extend(draw.targets.iter_mut().flatten().chain(&mut draw.depth));
    }
    (ranges, views)
}

impl Copies {
    /// Outside a render pass, between full barriers. Says whether it has bound anything of its own.
    pub unsafe fn record(
        &self,
        device: &Device,
        commands: CommandBuffer,
        staging: vk::Buffer,
        is_after: bool,
    ) -> bool {
        for &(buffer, copy, after) in &self.buffers {
            if let Some(offset) = if is_after { after } else { Some(copy.dst_offset) } {
                device.below.cmd_copy_buffer(commands, buffer, staging, &[copy.dst_offset(offset)]);
            }
        }
        let mut has_bound = false;
        for (part, texels, staged, reader) in &self.images {
            let Some(offset) = (if is_after { staged.after } else { Some(staged.before) }) else { continue };
            ImageCopy {
                device,
                commands,
                part,
                texels: *texels,
                reader: reader.as_ref(),
                to: (staging, offset),
            }
            .record();
            has_bound |= reader.is_some();
        }
        has_bound
    }
}

struct ImageCopy<'a> {
    device: &'a Device,
    commands: CommandBuffer,
    part: &'a ImagePart,
    texels: Texels,
    reader: Option<&'a SampleReader>,
    to: (vk::Buffer, u64),
}

impl ImageCopy<'_> {
    unsafe fn record(&self) {
        let ImagePart { image, levels, layers, .. } = self.part;
        for level in levels.clone() {
            let (all, mut first) =
                (Vec::from_iter(layers.clone().map(|layer| image.layouts.of(level, layer))), layers.start);
            for run in all.chunk_by(|a, b| a == b) {
                self.record_run(level, first..first + run.len() as u32, run[0]);
                first += run.len() as u32;
            }
        }
    }

    /// Layers that are all in the same layouts. What is in none has no contents, and stays zeros.
    unsafe fn record_run(&self, level: u32, layers: Range<u32>, [main, stencil]: [ImageLayout; 2]) {
        let (image, below) = (&self.part.image, &self.device.below);
        let all = FormatFacts::of(image.texels.format).map_or(Aspects::COLOR, FormatFacts::aspects);
        let mut parts = if main == stencil {
            vec![(all, main)]
        } else {
            vec![(all & !Aspects::STENCIL, main), (all & Aspects::STENCIL, stencil)]
        };
        parts.retain(|&(aspects, layout)| {
            !aspects.is_empty() && !matches!(layout, ImageLayout::UNDEFINED | ImageLayout::PREINITIALIZED)
        });
        let defined = parts.iter().fold(Aspects::NONE, |defined, &(aspects, _)| defined | aspects);
        let is_general = parts.iter().all(|&(_, layout)| layout == ImageLayout::GENERAL);
        let source = if is_general { ImageLayout::GENERAL } else { ImageLayout::TRANSFER_SRC_OPTIMAL };
        parts.retain(|&(_, layout)| layout != source);
        let range = vk::ImageSubresourceRange::default().base_mip_level(level).level_count(1);
        let range = range.base_array_layer(layers.start).layer_count(layers.len() as u32);
        parts
            .iter()
            .for_each(|&(aspects, layout)| self.transition(range.aspect_mask(aspects), layout, source));

        let (number, skipped) = (level - self.part.levels.start, layers.start - self.part.layers.start);
        if let Some(reader) = self.reader {
            for (layer, own) in layers.clone().zip(skipped..).filter(|_| defined == all) {
                reader.record(self.commands, (image.handle, source, layer), own, self.to);
            }
        } else {
            let copies = self.texels.copies(self.to.1, self.part.levels.start, layers.start);
            for (mut copy, own) in copies.into_iter().zip(self.texels.levels()) {
                copy.buffer_offset += u64::from(skipped) * own.layer_bytes;
                copy.image_subresource.layer_count = layers.len() as u32;
                if own.number == number && defined.contains(own.aspect) {
                    below.cmd_copy_image_to_buffer(self.commands, image.handle, source, self.to.0, &[copy]);
                }
            }
        }
        parts
            .iter()
            .for_each(|&(aspects, layout)| self.transition(range.aspect_mask(aspects), source, layout));
    }

    unsafe fn transition(&self, range: vk::ImageSubresourceRange, old: ImageLayout, new: ImageLayout) {
        let (all, written) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::AccessFlags::MEMORY_WRITE);
        let barrier = vk::ImageMemoryBarrier::default()
            .src_access_mask(written)
            .dst_access_mask(written | vk::AccessFlags::MEMORY_READ)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .old_layout(old)
            .new_layout(new)
            .image(self.part.image.handle)
            .subresource_range(range);
        self.device.below.cmd_pipeline_barrier(
            self.commands,
            all,
            all,
            Default::default(),
            &[],
            &[],
            &[barrier],
        );
    }
}
