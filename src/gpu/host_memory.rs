//! Memory that the host reads and writes, whatever kinds of it a device has.

use std::ptr::NonNull;
use std::sync::Arc;

use ash::ext::external_memory_host;
use ash::vk::{self, MemoryPropertyFlags as Flags};

use super::context::Owned;
use super::host_pages::HostPages;
use super::memory::Home;
use super::{Context, Doing, atomics};
use crate::Result;
use crate::diagnostic::error;

/// Stores to such memory bypass the device's caches, so a hang cannot hold them back.
const UNCACHED: Flags =
    Flags::from_raw(Flags::DEVICE_COHERENT_AMD.as_raw() | Flags::DEVICE_UNCACHED_AMD.as_raw());
const COHERENT_AND_CACHED: Flags =
    Flags::from_raw(Flags::HOST_COHERENT.as_raw() | Flags::HOST_CACHED.as_raw());
/// The best first. Vulkan promises one of the first two.
const PREFERENCES: [Flags; 3] = [COHERENT_AND_CACHED, Flags::HOST_COHERENT, Flags::empty()];

pub const PAGES: vk::ExternalMemoryHandleTypeFlags = vk::ExternalMemoryHandleTypeFlags::HOST_ALLOCATION_EXT;

pub struct HostMemory {
    pub raw: Owned<vk::DeviceMemory>,
    pub start: NonNull<u8>,
    flags: Flags,
    /// After `raw`, so that they outlive what imported them.
    pages: Option<HostPages>,
    context: Arc<Context>,
}

// SAFETY: the mapping is plain memory with one owner, who alone hands out references to it.
unsafe impl Send for HostMemory {}
// SAFETY: as above; `&self` gives only the pointer.
unsafe impl Sync for HostMemory {}

impl HostMemory {
    /// Tries each kind in turn, since a better one may have a small heap.
    pub fn new(context: &Arc<Context>, requirements: vk::MemoryRequirements, home: Home) -> Result<Self> {
        let adapter = &context.adapter;
        // Past its caches, a device sends atomics on the system's memory over the bus, which has few of them.
        let uncached = PREFERENCES.map(|flags| flags | UNCACHED | Flags::DEVICE_LOCAL);
        let first = if home == Home::Uncached && adapter.has_uncached_memory() { &uncached[..] } else { &[] };
        let mut untried = requirements.memory_type_bits;
        let mut failure =
            error!(Device, "{} has no memory that the host can see and atomics work in", adapter.name);
        for &wanted in first.iter().chain(&PREFERENCES) {
            for index in adapter.memory_types(untried, wanted | Flags::HOST_VISIBLE) {
                untried &= !(1 << index);
                let is_fit = if home == Home::Host { Ok(true) } else { atomics::work_in(context, index) };
                match is_fit.and_then(|is_fit| {
                    is_fit.then(|| Self::allocate(context, requirements.size, index)).transpose()
                }) {
                    Ok(Some(memory)) => return Ok(memory),
                    Ok(None) => {}
                    Err(error) if context.is_abandoned() => return Err(error),
                    Err(error) => failure = error,
                }
            }
        }
        Err(failure)
    }

    pub fn allocate(context: &Arc<Context>, size: u64, index: u32) -> Result<Self> {
        let (device, (flags, heap_size)) = (&context.device, context.adapter.memory_type(index));
        let mut addressed =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(size)
            .memory_type_index(index)
            .push_next(&mut addressed);
        // SAFETY: the type is the device's and visible to the host, and the size is within its heap.
        unsafe {
            let allocated = if size <= heap_size {
                device.allocate_memory(&info, None)
            } else {
                Err(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)
            };
            let raw = context.own(allocated, &format!("allocate {size} bytes"))?;
            let start =
                device.map_memory(raw.raw, 0, vk::WHOLE_SIZE, Default::default()).doing("map memory")?;
            let start = NonNull::new(start.cast())
                .ok_or_else(|| error!(Device, "the driver mapped memory nowhere"))?;
            Ok(Self { raw, start, flags, pages: None, context: context.clone() })
        }
    }

    /// Pages of the host's own, which start as zeros.
    pub fn import(
        context: &Arc<Context>,
        requirements: vk::MemoryRequirements,
        preferred_address: u64,
    ) -> Result<Self> {
        let (adapter, device, size) = (&context.adapter, &context.device, requirements.size);
        let pages = HostPages::new(size as usize, preferred_address)
            .ok_or_else(|| error!(Limit, "{size} bytes are past the limit of the host's memory"))?;
        let (start, mut properties) = (pages.start, vk::MemoryHostPointerPropertiesEXT::default());
        let query = external_memory_host::Device::new(&adapter.instance.raw, device)
            .fp()
            .get_memory_host_pointer_properties_ext;
        // SAFETY: the extension is enabled wherever pages are imported, and they are mapped and aligned.
        unsafe { query(device.handle(), PAGES, start.as_ptr().cast(), &mut properties) }
            .result()
            .doing("import memory")?;
        let allowed = requirements.memory_type_bits & properties.memory_type_bits;
        let index = adapter.memory_types(allowed, Flags::HOST_COHERENT).next();
        let index = index.ok_or_else(|| error!(Device, "cannot import memory: none of it is coherent"))?;

        let mut import = vk::ImportMemoryHostPointerInfoEXT::default()
            .handle_type(PAGES)
            .host_pointer(start.as_ptr().cast());
        let mut addressed =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let info =
            vk::MemoryAllocateInfo::default().allocation_size(pages.length as u64).memory_type_index(index);
        // SAFETY: the pages outlive the memory object, which drops first.
        let imported =
            unsafe { device.allocate_memory(&info.push_next(&mut import).push_next(&mut addressed), None) };
        let raw = context.own(imported, "import memory")?;
        Ok(Self { raw, start, flags: COHERENT_AND_CACHED, pages: Some(pages), context: context.clone() })
    }

    pub fn starts_as_zeros(&self) -> bool {
        self.pages.is_some()
    }

    /// Reading memory that is not is many times slower.
    pub fn is_cached_by_host(&self) -> bool {
        self.flags.contains(Flags::HOST_CACHED)
    }

    pub fn is_cached_by_device(&self) -> bool {
        !self.context.adapter.is_cpu() && !self.flags.contains(UNCACHED)
    }

    /// Shows the device what the host has written.
    pub fn flush(&self) -> Result<()> {
        // SAFETY: the range is the whole mapping.
        let flush = |range| unsafe { self.context.device.flush_mapped_memory_ranges(&[range]) };
        self.incoherent_range().map_or(Ok(()), flush).doing("flush memory")
    }

    /// Shows the host what the device has written.
    pub fn invalidate(&self) -> Result<()> {
        // SAFETY: the range is the whole mapping.
        let invalidate = |range| unsafe { self.context.device.invalidate_mapped_memory_ranges(&[range]) };
        self.incoherent_range().map_or(Ok(()), invalidate).doing("invalidate memory")
    }

    fn incoherent_range(&self) -> Option<vk::MappedMemoryRange<'static>> {
        let whole = vk::MappedMemoryRange::default().memory(self.raw.raw).size(vk::WHOLE_SIZE);
        (!self.flags.contains(Flags::HOST_COHERENT)).then_some(whole)
    }
}

impl Drop for HostMemory {
    fn drop(&mut self) {
        if self.context.is_abandoned() {
            std::mem::forget(self.pages.take());
        }
    }
}
