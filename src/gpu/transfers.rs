//! The copies that fill a workload's resources and fetch them.
//!
//! Small contents wait in one staging buffer. Large ones pass through a window in it, a piece to a
//! submission, so that they are never held a third time.

use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use bytes::Bytes;

use super::memory::{Buffer, Home};
use super::resources::{LAYOUT, Resource, Resources, write_addresses};
use super::{Blob, Context, Workload};
use crate::Result;
use crate::diagnostic::error;
use crate::vulkan::resources::{ImageShape, Usage};
use crate::vulkan::texels::FormatFacts;

/// The last command of each submission writes its number to the start of the staging buffer.
const END_MARK_BYTES: usize = size_of::<u32>();
const WINDOW_BYTES: u64 = 2 << 20;
/// A multiple of every format's block.
const ALIGNMENT: u64 = 96;

pub struct Transfers<'a> {
    staging: Buffer,
    /// By blob.
    routes: Vec<Route>,
    window: u64,
    pub pieces: Vec<Piece<'a>>,
}

struct Route {
    size: u64,
    is_a_window: bool,
    /// How many of its first bytes are uploaded, either way.
    filled: u64,
    /// In the staging buffer; either may be empty.
    upload: Range<u64>,
    download: Range<u64>,
    is_read_in_place: bool,
}

/// A part of a large upload. For an image it is whole rows of one layer or slice, or whole ones of those.
pub struct Piece<'a> {
    blob: usize,
    range: Range<u64>,
    /// Those of the whole blob.
    initial: &'a [u8],
}

impl<'a> Transfers<'a> {
    pub fn new(context: &Arc<Context>, workload: &Workload<'a>, resources: &Resources) -> Result<Self> {
        let mut end = END_MARK_BYTES as u64;
        let mut reserve = |length: u64| {
            let start = u64::next_multiple_of(end, ALIGNMENT);
            end = start + length;
            start..end
        };
        let (mut routes, mut pieces) = (Vec::new(), Vec::new());
        for (index, blob) in workload.blobs.iter().enumerate() {
            let filled = bytes_to_upload(blob);
            let is_in_pieces = filled > WINDOW_BYTES && blob.addresses.is_empty() && is_only_rows(blob.usage);
            if is_in_pieces {
                pieces.extend(cut(blob, filled).map(|range| Piece {
                    blob: index,
                    range,
                    initial: blob.initial,
                }));
            }
            let is_on_the_host = |blobs: &Vec<usize>| resources.all[blobs[index]].host_buffer().is_some();
            let is_read_in_place = blob.read_back && workload.arrangements.iter().all(is_on_the_host);
            routes.push(Route {
                size: blob.size,
                is_a_window: blob.window.is_some(),
                filled,
                upload: reserve(if is_in_pieces { 0 } else { filled }),
                download: reserve(if blob.read_back && !is_read_in_place { blob.size } else { 0 }),
                is_read_in_place,
            });
        }
        let window = reserve(if pieces.is_empty() { 0 } else { WINDOW_BYTES }).start;

        let mut staging = Buffer::new(context, end, vk::BufferUsageFlags::empty(), Home::Host)?;
        // SAFETY: the device has not seen the buffer yet.
        let staged = unsafe { staging.bytes_mut() };
        staged[..END_MARK_BYTES].fill(0);
        for (blob, Route { upload, .. }) in workload.blobs.iter().zip(&routes) {
            let bytes = &mut staged[upload.start as usize..upload.end as usize];
            let (own, further) = bytes.split_at_mut(bytes.len().min(blob.size as usize));
            fill_up(own, blob.initial);
            fill_up(further, blob.further_levels);
            write_addresses(bytes, &blob.addresses, |blob| &resources.all[blob]);
        }
        staging.host().flush()?;
        Ok(Self { staging, routes, window, pieces })
    }

    /// Zeros what no upload will fill, and gives images their layout.
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass.
    pub unsafe fn record_clear(
        &self,
        device: &ash::Device,
        commands: vk::CommandBuffer,
        resources: &Resources,
    ) {
        for (resource, route) in
            resources.all.iter().zip(&self.routes).filter(|(_, route)| !route.is_a_window)
        {
            // A buffer is never empty, so its last filled word is there to start from.
            let from = route.filled.saturating_sub(1) & !3;
            // SAFETY: the caller's promise.
            unsafe { resource.record_clear(device, commands, from) };
        }
    }

    /// Puts a piece in the window, and records its copy.
    ///
    /// # Safety
    /// As for `record_uploads`, and the device is idle.
    pub unsafe fn stage_piece(
        &self,
        device: &ash::Device,
        commands: vk::CommandBuffer,
        resources: &Resources,
        Piece { blob, range, initial }: &Piece,
    ) -> Result<()> {
        // SAFETY: the caller's promise. The window is inside the mapping, and nothing else refers to it.
        unsafe {
            let start = self.staging.mapped().add(self.window as usize).as_ptr();
            let window = std::slice::from_raw_parts_mut(start, (range.end - range.start) as usize);
            fill_up(window, initial.get(range.start as usize..).unwrap_or_default());
            let size = self.routes[*blob].size;
            self.record_upload(device, commands, &resources.all[*blob], size, self.window, range.clone());
        }
        self.staging.host().flush()
    }

    /// Of all that is not in pieces.
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass, and `record_clear` came before.
    pub unsafe fn record_uploads(
        &self,
        device: &ash::Device,
        commands: vk::CommandBuffer,
        resources: &Resources,
    ) {
        for (resource, route) in
            resources.all.iter().zip(&self.routes).filter(|(_, route)| !route.upload.is_empty())
        {
            // SAFETY: the caller's promise.
            unsafe {
                self.record_upload(
                    device,
                    commands,
                    resource,
                    route.size,
                    route.upload.start,
                    0..route.filled,
                )
            };
        }
    }

    /// Fills `range` of a resource of `size` bytes with what is `staged_at` an offset.
    ///
    /// # Safety
    /// As for `record_uploads`.
    unsafe fn record_upload(
        &self,
        device: &ash::Device,
        commands: vk::CommandBuffer,
        resource: &Resource,
        size: u64,
        staged_at: u64,
        range: Range<u64>,
    ) {
        // SAFETY: the caller's promise; `new` made each range for its resource.
        unsafe {
            match resource {
                Resource::Buffer { buffer, .. } => {
                    let copy = vk::BufferCopy {
                        src_offset: staged_at,
                        dst_offset: range.start,
                        size: range.end - range.start,
                    };
                    device.cmd_copy_buffer(commands, self.staging.raw(), buffer.raw(), &[copy]);
                }
                Resource::Image { image, .. } => {
                    let (staging, raw, shape) = (self.staging.raw(), image.image.raw, &image.shape);
                    let copies = match &image.samples {
                        Some(samples) => return samples.record_upload(commands, raw, (staging, staged_at)),
                        None if range.end - range.start < size => {
                            vec![piece_copy(shape, size, range).buffer_offset(staged_at)]
                        }
                        None => shape.texels().copies(staged_at, 0, 0),
                    };
                    device.cmd_copy_buffer_to_image(commands, staging, raw, LAYOUT, &copies);
                }
            }
        }
    }

    /// `arranged` has the resource that stands in each blob's place.
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass.
    pub unsafe fn record_downloads(
        &self,
        device: &ash::Device,
        commands: vk::CommandBuffer,
        arranged: &[&Resource],
    ) {
        for (resource, Route { size, download, .. }) in arranged.iter().zip(&self.routes) {
            // SAFETY: the caller's promise; `new` made each range for its resource.
            unsafe {
                match resource {
                    _ if download.is_empty() => {}
                    Resource::Buffer { buffer, .. } => {
                        let copy = vk::BufferCopy { src_offset: 0, dst_offset: download.start, size: *size };
                        device.cmd_copy_buffer(commands, buffer.raw(), self.staging.raw(), &[copy]);
                    }
                    Resource::Image { image, .. } => {
                        let (staging, raw) = (self.staging.raw(), image.image.raw);
                        let mut copies = image.shape.texels().copies(download.start, 0, 0);
                        copies.retain(|level| level.buffer_offset < download.end);
                        match &image.samples {
                            Some(samples) => {
                                samples.record_download(commands, raw, (staging, download.start))
                            }
                            None => device.cmd_copy_image_to_buffer(commands, raw, LAYOUT, staging, &copies),
                        }
                    }
                }
            }
        }
    }

    /// # Safety
    /// `commands` is recording, outside a render pass, and a barrier has followed all other work.
    pub unsafe fn record_end_mark(&self, device: &ash::Device, commands: vk::CommandBuffer, mark: u32) {
        // SAFETY: the caller's promise; the buffer starts with room for the mark.
        unsafe { device.cmd_fill_buffer(commands, self.staging.raw(), 0, END_MARK_BYTES as u64, mark) };
    }

    /// Also shows the host all else that the submission wrote.
    ///
    /// # Safety
    /// The submission has ended.
    pub unsafe fn has_end_mark(&self, mark: u32) -> bool {
        // SAFETY: the caller's promise.
        self.staging.host().invalidate().is_ok()
            && unsafe { self.staging.bytes() }.starts_with(&mark.to_ne_bytes())
    }

    /// One for each blob, after [`Self::has_end_mark`].
    ///
    /// # Safety
    /// The dispatch has ended, and the device will not use the resources again.
    pub unsafe fn downloads(&self, arranged: &[&Resource]) -> Result<Vec<Download>> {
        // SAFETY: the caller's promise.
        let staged = unsafe { self.staging.bytes() };
        let bytes_of = |resource: &Resource, route: &Route| match resource.host_buffer() {
            Some(buffer) if route.is_read_in_place => {
                Ok(Bytes::from_owner(Idle(buffer.clone())).slice(..route.size as usize))
            }
            _ => copy_of(&staged[route.download.start as usize..route.download.end as usize]),
        };
        let download = |(resource, route): (&&Resource, &Route)| {
            Ok(Download { bytes: bytes_of(resource, route)?, address: resource.address() })
        };
        arranged.iter().zip(&self.routes).map(download).collect()
    }
}

/// A blob after the last dispatch.
pub struct Download {
    /// Empty if it was not to be read back.
    pub bytes: Bytes,
    /// What a reference to it held.
    pub address: Option<u64>,
}

fn copy_of(bytes: &[u8]) -> Result<Bytes> {
    let mut copy: Vec<u8> = Vec::new();
    copy.try_reserve_exact(bytes.len()).map_err(|_| {
        error!(Limit, "there is not enough memory to read back {} bytes of results", bytes.len())
    })?;
    copy.extend_from_slice(bytes);
    Ok(copy.into())
}

/// A buffer in coherent memory that the device is done with.
struct Idle(Arc<Buffer>);

impl AsRef<[u8]> for Idle {
    fn as_ref(&self) -> &[u8] {
        // SAFETY: it is made only on the promise that `downloads` is given.
        unsafe { self.0.bytes() }
    }
}

fn bytes_to_upload(blob: &Blob) -> u64 {
    let ends_of_addresses = blob.addresses.iter().map(|(offset, _)| offset + 8);
    match blob.usage {
        _ if blob.window.is_some() => 0,
        Usage::Image(shape) => shape.texels().bytes(),
        _ => ends_of_addresses.fold(blob.initial.len() as u64, u64::max).min(blob.size),
    }
}

/// False for an image of several levels, aspects or samples, or of blocks.
fn is_only_rows(usage: Usage) -> bool {
    let Usage::Image(shape) = usage else { return true };
    let has_blocks = FormatFacts::of(shape.format.as_raw()).is_none_or(|facts| facts.block_extent != [1, 1]);
    shape.texels().levels().len() == 1 && shape.samples == 1 && !has_blocks
}

/// With the first of `given`, and then zeros.
fn fill_up(bytes: &mut [u8], given: &[u8]) {
    let (start, rest) = bytes.split_at_mut(given.len().min(bytes.len()));
    start.copy_from_slice(&given[..start.len()]);
    rest.fill(0);
}

/// The bytes of a row, and of a layer or a slice, in an image of `size` bytes.
fn strides(shape: &ImageShape, size: u64) -> (u64, u64) {
    let texels = shape.texels();
    let slice = size / u64::from(texels.extent[2] * texels.layers);
    (slice / u64::from(texels.extent[1]), slice)
}

/// The ranges of the pieces of a blob's first `length` bytes.
fn cut(blob: &Blob, length: u64) -> impl Iterator<Item = Range<u64>> {
    // A piece is a whole number of units, and stays within one span.
    let (unit, span) = match blob.usage {
        Usage::Image(shape) => match strides(&shape, length) {
            (_, slice) if slice <= WINDOW_BYTES => (slice, length),
            row_and_slice => row_and_slice,
        },
        _ => (1, length),
    };
    let most = WINDOW_BYTES / unit * unit;
    let from =
        move |start: u64| (start < length).then(|| start..(start + most).min((start / span + 1) * span));
    std::iter::successors(from(0), move |last| from(last.end))
}

/// For a piece of an image of `size` bytes.
fn piece_copy(shape: &ImageShape, size: u64, range: Range<u64>) -> vk::BufferImageCopy {
    let (row, slice) = strides(shape, size);
    let length = range.end - range.start;
    let (first_slice, slices) = ((range.start / slice) as u32, length.div_ceil(slice) as u32);
    let (first_row, rows) = ((range.start % slice / row) as i32, (length.min(slice) / row) as u32);
    let (z, depth, first_layer, layers) =
        if shape.dimensions == 3 { (first_slice, slices, 0, 1) } else { (0, 1, first_slice, slices) };
    let subresource = vk::ImageSubresourceLayers::default().aspect_mask(shape.aspects());
    vk::BufferImageCopy::default()
        .image_subresource(subresource.base_array_layer(first_layer).layer_count(layers))
        .image_offset(vk::Offset3D { x: 0, y: first_row, z: z as i32 })
        .image_extent(vk::Extent3D { width: shape.extent[0], height: rows, depth })
}
