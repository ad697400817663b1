//! The memory that a capture's copies go to. The parent maps it too, so where the device writes to those very
//! pages, what was copied outlasts a crash or a hang in the command itself.

use std::os::fd::OwnedFd;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

use crate::device::Device;
use crate::mapping::Mapping;
use crate::memory::Buffer;
use crate::ring_file;

/// Of all that are in flight, unless there is only one.
const MOST_BYTES: u64 = 8 << 30;
/// A multiple of any page size.
const GRANULE: usize = 64 << 10;

static BYTES_IN_FLIGHT: AtomicU64 = AtomicU64::new(0);

pub struct Staging {
    pub buffer: Buffer,
    shared: Mapping,
    /// Where the device cannot write to `shared`.
    own: Option<&'static [AtomicU32]>,
}

impl Staging {
    /// With the file for the parent.
    pub unsafe fn new(device: &Device, bytes: u64) -> Result<(Self, OwnedFd), String> {
        let in_flight = BYTES_IN_FLIGHT.load(Ordering::Relaxed);
        if in_flight > 0 && in_flight + bytes > MOST_BYTES {
            return Err("resources that take the captures in flight past the limit of 8 GiB".to_owned());
        }
        let bytes = (bytes as usize).next_multiple_of(GRANULE);
        let no_room = |cause: &dyn std::fmt::Display| {
            format!("{bytes} bytes of resources, and there is no memory for their copies ({cause})")
        };
        let file = ring_file::create(bytes).map_err(|cause| no_room(&cause))?;
        let (shared, maker) =
            (Mapping::new(&file, bytes, 0).map_err(|cause| no_room(&cause))?, device.maker());
        let imported = maker.import(shared.words()).map(|buffer| (buffer, None));
        let made = imported.or_else(|_| maker.mapped(bytes).map(|(buffer, words)| (buffer, Some(words))));
        let (buffer, own) = made.map_err(|failure| no_room(&format!("VkResult {}", failure.as_raw())))?;
        BYTES_IN_FLIGHT.fetch_add(bytes as u64, Ordering::Relaxed);
        Ok((Self { buffer, shared, own }, file))
    }

    /// Once the device is done with it.
    pub unsafe fn finish(self, device: &Device) {
        let shared = self.shared.words();
        if let Some(own) = self.own {
            shared.as_ptr().cast_mut().copy_from_nonoverlapping(own.as_ptr(), shared.len());
        }
        self.buffer.destroy(&device.below);
        BYTES_IN_FLIGHT.fetch_sub(size_of_val(shared) as u64, Ordering::Relaxed);
    }
}
