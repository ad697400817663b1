//! What a device can hold, so that a size past it is refused before any data is read or converted.

use super::deferred::Amount;
use super::{Memory, Place, Store};
use crate::Result;
use crate::diagnostic::{ensure, error};
use crate::vulkan::resources::Usage;

/// A device's limits for one resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capacity {
    pub storage_bytes: u64,
    pub uniform_bytes: u64,
    pub allocation_bytes: u64,
    /// Of a texel buffer.
    pub texels: u64,
    /// Of an image with one, two and three dimensions, and of a cube.
    pub sides: [u32; 4],
}

impl Capacity {
    /// The most bytes that a memory can have in this use.
    pub fn most_bytes(&self, memory: &Memory, usage: Usage) -> u64 {
        match usage {
            Usage::Storage => self.storage_bytes,
            Usage::Uniform => self.uniform_bytes,
            Usage::Texels { .. } => {
                self.texels * memory.layout.runtime_array().map_or(1, |(.., stride)| stride)
            }
            Usage::Pointee | Usage::Vertices | Usage::Image(_) => self.allocation_bytes,
        }
    }

    /// Fails if a memory that is in use cannot have this size.
    pub fn check_bytes(&self, memory: &Memory, size: u64) -> Result<()> {
        let Some(usage) = memory.usage.filter(|_| memory.is_used) else { return Ok(()) };
        let limit = self.most_bytes(memory, usage);
        if size <= limit {
            return Ok(());
        }
        let error = error!(
            Limit,
            "`{}` takes {size} bytes, which is past the device's limit of {limit}", memory.name
        );
        let fits_behind_a_reference = usage == Usage::Storage && size <= self.allocation_bytes;
        Err(if fits_behind_a_reference {
            error.help("a buffer reference can reach that much")
        } else {
            error
        })
    }

    /// As `check_bytes`, for an image's size from the width on.
    pub(super) fn check_image(&self, memory: &Memory, size: &[u64]) -> Result<()> {
        let Some(shape) = memory.image().filter(|_| memory.is_used) else { return Ok(()) };
        let limit = self.sides[if shape.cube { 3 } else { shape.dimensions - 1 }];
        let longest = size.iter().take(shape.dimensions).copied().max().unwrap_or(0);
        ensure!(
            longest <= limit.into(),
            Limit,
            "a side of `{}` is {longest}, which is past the device's limit of {limit}",
            memory.name
        );
        self.check_bytes(memory, size.iter().copied().fold(memory.texel().size, u64::saturating_mul))
    }
}

impl Store {
    /// Fails if so much is surely more than a place can hold.
    pub(super) fn check_room(&self, place: &Place, amount: Amount) -> Result<()> {
        let (Some(capacity), memory) = (self.capacity, &self.memories[place.memory]) else { return Ok(()) };
        let texel = memory.texel();
        let (start, scalars, stride) = match (self.whole_image(place), place.layout.runtime_array(), amount) {
            (Some(shape), _, Amount::Pixels { width, height }) if shape.rank() == 2 => {
                return capacity.check_image(memory, &[width, height]);
            }
            (Some(_), ..) => (0, texel.scalars, texel.size),
            (None, Some((offset, element, stride)), _) => (place.offset + offset, element.scalars, stride),
            (None, None, _) => return Ok(()),
        };
        let fixed = if memory.image().is_some() { 0 } else { place.layout.scalars };
        let of_values = |count: u64| (count.saturating_sub(fixed) / scalars.max(1)).saturating_mul(stride);
        let size = match amount {
            Amount::Bytes(count) => place.offset + count,
            Amount::Values(count) => of_values(count).saturating_add(start),
            Amount::Pixels { width, height } => of_values(width * height).saturating_add(start),
        };
        capacity.check_bytes(memory, size)
    }
}
