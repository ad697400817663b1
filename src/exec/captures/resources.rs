//! Turns the ranges and views that a command uses into the resources of its capture.
//!
//! One that has its bytes to itself is a resource like any run's. The others are parts of one that holds the bytes.

use ash::vk::{ComponentSwizzle, ImageViewType as ViewType};
use bytes::Bytes;

use super::staging::Staging;
use crate::Result;
use crate::data::TexelFormat;
use crate::diagnostic::{ensure, error};
use crate::exec::notices::{BufferRange, CopiedBuffer, CopiedCommand, CopiedImage, Staged, ViewOfImage};
use crate::run::capture::manifest::{CapturedKind, CapturedPart, CapturedResource, SizedBy, StoredBytes};
use crate::vulkan::resources::{Aspects, Format};
use crate::vulkan::state::ImageView;
use crate::vulkan::texels::{Texels, extent_of_level};

/// A multiple of every texel's size, since a texel buffer cannot be empty.
const UNBOUND_BYTES: u64 = 96;

pub struct Resources<'a> {
    pub copied: &'a CopiedCommand,
    /// The names of those that are no array, and had no resource.
    pub null_bindings: Vec<String>,
    staging: &'a Staging,
    keeps_results: bool,
    all: Vec<CapturedResource>,
    /// By the copied buffer or image: the resources that lie in it.
    ranges: Vec<Vec<(usize, BufferRange)>>,
    views: Vec<Vec<(usize, ImageView)>>,
}

impl<'a> Resources<'a> {
    pub fn new(copied: &'a CopiedCommand, staging: &'a Staging, keeps_results: bool) -> Self {
        let (ranges, views) = (vec![Vec::new(); copied.buffers.len()], vec![Vec::new(); copied.images.len()]);
        Self { copied, null_bindings: Vec::new(), staging, keeps_results, all: Vec::new(), ranges, views }
    }

    fn add(&mut self, name: String, kind: CapturedKind, size: u64) -> usize {
        self.all.push(CapturedResource {
            given: vec![[0, size]],
            ..CapturedResource::new(name, kind, size, SizedBy::Value)
        });
        self.all.len() - 1
    }

    pub fn add_bytes(&mut self, name: String, bytes: Bytes) -> usize {
        let number = self.add(name, CapturedKind::Buffer, bytes.len() as u64);
        self.all[number].contents = Some(StoredBytes::new(bytes));
        number
    }

    pub fn add_unbound(&mut self, name: String, kind: CapturedKind) -> usize {
        self.add(name, kind, UNBOUND_BYTES)
    }

    pub fn add_array(&mut self, name: String, elements: Vec<usize>) -> usize {
        let size = (elements.len() * size_of::<u64>()) as u64;
        self.add(name, CapturedKind::DescriptorArray(elements), size)
    }

    pub fn add_range(&mut self, name: String, kind: CapturedKind, range: BufferRange) -> Result<usize> {
        self.buffer_of(range)?;
        let number = self.add(name, kind, range.size);
        self.ranges[range.buffer].push((number, range));
        Ok(number)
    }

    /// For a shader that takes it as a view of this type.
    pub fn add_view(
        &mut self,
        name: String,
        own @ ViewOfImage { image, mut view }: ViewOfImage,
        ty: ViewType,
    ) -> Result<usize> {
        let texels = self.texels_of(own)?;
        view.layers = match ty {
            ViewType::TYPE_1D_ARRAY | ViewType::TYPE_2D_ARRAY | ViewType::CUBE_ARRAY => view.layers,
            ViewType::CUBE => view.layers.min(6),
            _ => 1,
        };
        for (swizzle, own) in view.swizzle.iter_mut().zip(ComponentSwizzle::R.as_raw()..) {
            *swizzle = if *swizzle == own { ComponentSwizzle::IDENTITY.as_raw() } else { *swizzle };
        }
        let mut extent = extent_of_level(texels.extent, view.first_level);
        let size = Texels { extent, levels: 1, layers: view.layers, samples: 1, ..texels }.bytes();
        extent.iter_mut().skip(dimensions_of(view)).take(1).for_each(|length| *length = view.layers);
        let number = self.add(name, CapturedKind::Image { format: view.format, extent }, size);
        self.views[image].push((number, view));
        Ok(number)
    }

    pub fn texels_of(&self, view: ViewOfImage) -> Result<Texels> {
        Ok(self
            .copied
            .images
            .get(view.image)
            .ok_or_else(|| error!(Malformed, "the layer has named no image"))?
            .texels)
    }

    fn buffer_of(&self, range: BufferRange) -> Result<&'a CopiedBuffer> {
        let buffer = self
            .copied
            .buffers
            .get(range.buffer)
            .filter(|own| range.offset.saturating_add(range.size) <= own.size);
        buffer.ok_or_else(|| error!(Malformed, "the layer has named no buffer"))
    }

    /// As it was before the command.
    pub fn read(&self, range: BufferRange) -> Result<Bytes> {
        self.staging.read(self.buffer_of(range)?.staged.before.saturating_add(range.offset), range.size)
    }

    /// So many from an offset in a range.
    pub fn words<const N: usize>(&self, range: BufferRange, offset: u64) -> Result<[u32; N]> {
        let size = size_of::<[u32; N]>() as u64;
        ensure!(
            offset.saturating_add(size) <= range.size,
            Usage,
            "its arguments are past the end of their buffer"
        );
        let bytes = self.read(BufferRange { offset: range.offset.saturating_add(offset), size, ..range })?;
        Ok(std::array::from_fn(|index| u32::from_ne_bytes(bytes.as_chunks().0[index])))
    }

    pub fn finish(mut self) -> Result<Vec<CapturedResource>> {
        for (buffer, ranges) in self.copied.buffers.iter().zip(std::mem::take(&mut self.ranges)) {
            self.place_ranges(buffer, &ranges)?;
        }
        for (image, views) in self.copied.images.iter().zip(std::mem::take(&mut self.views)) {
            self.place_views(image, &views)?;
        }
        Ok(self.all)
    }

    fn place_ranges(&mut self, buffer: &CopiedBuffer, ranges: &[(usize, BufferRange)]) -> Result<()> {
        let (start, end) = match (buffer.address, ranges) {
            (Some(_), _) => (0, buffer.size),
            (None, []) => return Ok(()),
            (None, &[(only, range)]) => return self.fill(only, buffer.staged, range.offset),
            (None, _) => ranges.iter().fold((u64::MAX, 0), |(start, end), (_, own)| {
                (start.min(own.offset), end.max(own.offset + own.size))
            }),
        };
        let by_address = buffer.address.map(|address| format!("the buffer at {address:#x}"));
        let name = buffer.name.clone().or(by_address).unwrap_or_else(|| self.all[ranges[0].0].name.clone());
        let base = self.add(name, CapturedKind::Buffer, end - start);
        self.all[base].address = buffer.address;
        for &(number, range) in ranges {
            self.all[number].part_of =
                Some(CapturedPart { resource: base, offset: range.offset - start, view: None });
        }
        self.fill(base, buffer.staged, start)
    }

    fn place_views(&mut self, image: &CopiedImage, views: &[(usize, ImageView)]) -> Result<()> {
        let Some(&(first, view)) = views.first() else { return Ok(()) };
        // The bytes are the same in any format that a view may have.
        let have_one_format = views.iter().all(|(_, other)| other.format == view.format);
        let texels = Texels {
            format: if have_one_format { view.format } else { image.texels.format },
            ..image.texels
        };
        let has_channels =
            |aspect: Aspects| TexelFormat::of_aspect(Format::from_raw(texels.format), aspect, 1).is_some();
        let is_plain =
            matches!(texels.levels()[..], [only] if has_channels(only.aspect)) && texels.samples == 1;
        if is_plain && views.len() == 1 && view.layers == texels.layers && view.swizzle == [0; 4] {
            return self.fill(first, image.staged, 0);
        }
        let name = image.name.clone().unwrap_or_else(|| self.all[first].name.clone());
        let base = self.add(
            name,
            CapturedKind::WholeImage { texels, dimensions: dimensions_of(view) },
            texels.bytes(),
        );
        for &(number, view) in views {
            self.all[number].part_of = Some(CapturedPart { resource: base, offset: 0, view: Some(view) });
        }
        self.fill(base, image.staged, 0)
    }

    /// A result that is the same as the first contents is left out.
    fn fill(&mut self, number: usize, Staged { before, after }: Staged, offset: u64) -> Result<()> {
        let (own, staging) = (&mut self.all[number], self.staging);
        let read = |start: u64| staging.read(start.saturating_add(offset), own.size);
        let (contents, result) = (read(before)?, after.filter(|_| self.keeps_results).map(read).transpose()?);
        own.result = result.filter(|result| *result != contents).map(StoredBytes::new);
        own.contents = Some(StoredBytes::new(contents));
        Ok(())
    }
}

fn dimensions_of(view: ImageView) -> usize {
    match ViewType::from_raw(view.view_type) {
        ViewType::TYPE_1D | ViewType::TYPE_1D_ARRAY => 1,
        ViewType::TYPE_3D => 3,
        _ => 2,
    }
}
