//! Device memory, and buffers in it.

use std::ptr::NonNull;
use std::sync::Arc;

use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use super::context::Owned;
use super::host_memory::{HostMemory, PAGES};
use super::{Context, Doing};
use crate::Result;
use crate::diagnostic::{ensure, error};

/// Memory that only the device touches.
pub struct Memory {
    allocation: Allocation,
    context: Arc<Context>,
}

impl Memory {
    fn new(context: &Arc<Context>, mut requirements: vk::MemoryRequirements, linear: bool) -> Result<Self> {
        let size = requirements.size;
        let ordinary = context.adapter.memory_types(requirements.memory_type_bits, Default::default());
        requirements.memory_type_bits = ordinary.map(|index| 1 << index).sum();
        let (location, allocation_scheme) = (MemoryLocation::GpuOnly, AllocationScheme::GpuAllocatorManaged);
        let wanted = AllocationCreateDesc { name: "", requirements, location, linear, allocation_scheme };
        let allocation = context.allocator().allocate(&wanted).map_err(|cause| {
            error!(Limit, "{size} bytes are past the limit of the device's memory: {cause}")
        })?;
        Ok(Self { allocation, context: context.clone() })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if !self.context.is_abandoned() {
            drop(self.context.allocator().free(std::mem::take(&mut self.allocation)));
        }
    }
}

fn check_size(context: &Context, size: u64) -> Result<()> {
    let largest = context.adapter.largest_allocation;
    ensure!(
        size <= largest,
        Limit,
        "{size} bytes are past the device's limit of {largest} for one allocation"
    );
    Ok(())
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    Device,
    Host,
    /// As `Host`, where a shader's atomics work.
    Shared,
    /// As `Shared`, and past the device's caches where it allows.
    Uncached,
    /// As `Host`, in the memory type of this index.
    OfType(u32),
    /// As `Host`, in pages that start as zeros, if possible at this address.
    Pages(u64),
}

impl Home {
    /// Makes a resource in pages, if it has an address for them and the device takes them, or else here.
    pub fn unless_in_pages<T>(
        self,
        context: &Context,
        address: Option<u64>,
        make: impl Fn(Self) -> Result<T>,
    ) -> Result<T> {
        let address = address.filter(|_| context.adapter.imports_pages());
        address.and_then(|address| make(Self::Pages(address)).ok()).map_or_else(|| make(self), Ok)
    }
}

pub enum Backing {
    Device(Memory),
    Host(HostMemory),
}

impl Backing {
    pub fn new(
        context: &Arc<Context>,
        requirements: vk::MemoryRequirements,
        home: Home,
        linear: bool,
    ) -> Result<Self> {
        check_size(context, requirements.size)?;
        match home {
            Home::Device => Memory::new(context, requirements, linear).map(Self::Device),
            Home::Pages(address) => HostMemory::import(context, requirements, address).map(Self::Host),
            Home::OfType(index) => HostMemory::allocate(context, requirements.size, index).map(Self::Host),
            Home::Host | Home::Shared | Home::Uncached => {
                HostMemory::new(context, requirements, home).map(Self::Host)
            }
        }
    }

    /// The memory object and offset to bind.
    pub fn place(&self) -> (vk::DeviceMemory, u64) {
        match self {
            // SAFETY: the handle is used only to bind a resource to this allocation's own range.
            Self::Device(Memory { allocation, .. }) => (unsafe { allocation.memory() }, allocation.offset()),
            Self::Host(memory) => (memory.raw.raw, 0),
        }
    }
}

pub struct Buffer {
    handle: Owned<vk::Buffer>,
    backing: Backing,
    pub size: u64,
    pub address: u64,
}

impl Buffer {
    pub fn new(context: &Arc<Context>, size: u64, usage: vk::BufferUsageFlags, home: Home) -> Result<Self> {
        let device = &context.device;
        let always = vk::BufferUsageFlags::TRANSFER_SRC
            | vk::BufferUsageFlags::TRANSFER_DST
            | vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS;
        // Never empty, which Vulkan forbids, and with room for a driver that reads 16 bytes at a time.
        let mut info =
            vk::BufferCreateInfo::default().size(size.max(1).next_multiple_of(16)).usage(usage | always);
        let mut external = vk::ExternalMemoryBufferCreateInfo::default().handle_types(PAGES);
        if matches!(home, Home::Pages(_)) {
            info = info.push_next(&mut external);
        }
        // SAFETY: the create info is valid, and the buffer is bound once, to memory that meets its requirements.
        unsafe {
            let handle = context.own(device.create_buffer(&info, None), "create a buffer")?;
            let requirements = device.get_buffer_memory_requirements(handle.raw);
            let backing = Backing::new(context, requirements, home, true)?;
            let (object, offset) = backing.place();
            device.bind_buffer_memory(handle.raw, object, offset).doing("bind a buffer's memory")?;
            let address =
                device.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(handle.raw));
            Ok(Self { handle, backing, size, address })
        }
    }

    pub fn raw(&self) -> vk::Buffer {
        self.handle.raw
    }

    pub fn is_on_the_host(&self) -> bool {
        matches!(self.backing, Backing::Host(_))
    }

    /// # Panics
    /// If the buffer's home is the device.
    pub fn host(&self) -> &HostMemory {
        let Backing::Host(memory) = &self.backing else {
            unreachable!("only the host's buffers are read or written")
        };
        memory
    }

    pub fn mapped(&self) -> NonNull<u8> {
        self.host().start
    }

    /// # Safety
    /// The device is not using the buffer.
    pub unsafe fn bytes(&self) -> &[u8] {
        // SAFETY: the mapping covers `size` bytes and lives as long as `self`.
        unsafe { std::slice::from_raw_parts(self.mapped().as_ptr(), self.size as usize) }
    }

    /// # Safety
    /// The device is not using the buffer.
    pub unsafe fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `bytes`, and `self` is borrowed exclusively.
        unsafe { std::slice::from_raw_parts_mut(self.mapped().as_ptr(), self.size as usize) }
    }
}
