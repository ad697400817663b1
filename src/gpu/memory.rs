//! Device memory, and buffers in it.

use std::ptr::NonNull;
use std::sync::Arc;

use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use super::context::Owned;
use super::host_pages::HostPages;
use super::{Context, Doing};
use crate::Result;
use crate::diagnostic::{ensure, error};

pub struct Memory {
    backing: Option<Backing>,
    context: Arc<Context>,
}

enum Backing {
    Allocated(Allocation),
    Imported(Owned<vk::DeviceMemory>, HostPages),
}

impl Memory {
    pub fn new(
        context: &Arc<Context>,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Self> {
        let (size, largest) = (requirements.size, context.adapter.largest_allocation);
        ensure!(
            size <= largest,
            Limit,
            "{size} bytes are past the device's limit of {largest} for one allocation"
        );
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let allocation = context.allocator().allocate(&AllocationCreateDesc {
            name: "",
            requirements,
            location,
            linear,
            allocation_scheme,
        });
        let allocation = allocation.map_err(|cause| {
            error!(Limit, "{size} bytes are past the limit of the device's memory: {cause}")
        })?;
        Ok(Self { backing: Some(Backing::Allocated(allocation)), context: context.clone() })
    }

    fn import(context: &Arc<Context>, requirements: vk::MemoryRequirements) -> Result<Self> {
        let size = requirements.size;
        let pages = HostPages::new(size as usize)
            .ok_or_else(|| error!(Limit, "{size} bytes are past the limit of the host's memory"))?;
        let mut import = vk::ImportMemoryHostPointerInfoEXT::default()
            .handle_type(vk::ExternalMemoryHandleTypeFlags::HOST_ALLOCATION_EXT)
            .host_pointer(pages.start.as_ptr().cast());
        let mut flags = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(pages.length as u64)
            .memory_type_index(requirements.memory_type_bits.trailing_zeros())
            .push_next(&mut import)
            .push_next(&mut flags);
        // SAFETY: the pages are aligned and outlive the memory object, which drops first.
        let memory = context.own(unsafe { context.device.allocate_memory(&info, None) }, "import memory")?;
        Ok(Self { backing: Some(Backing::Imported(memory, pages)), context: context.clone() })
    }

    /// The memory object and offset to bind, and the host's view if there is one.
    pub fn place(&self) -> (vk::DeviceMemory, u64, Option<NonNull<u8>>) {
        match self.backing.as_ref().expect("taken only on drop") {
            // SAFETY: the handle is used only to bind a resource to this allocation's own range.
            Backing::Allocated(one) => {
                (unsafe { one.memory() }, one.offset(), one.mapped_ptr().map(NonNull::cast))
            }
            Backing::Imported(memory, pages) => (memory.raw, 0, Some(pages.start)),
        }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        match self.backing.take() {
            backing if self.context.is_abandoned() => std::mem::forget(backing),
            Some(Backing::Allocated(allocation)) => drop(self.context.allocator().free(allocation)),
            _ => {}
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    Device,
    /// Mapped, coherent and, where the device allows, cached.
    Host,
    /// As `Host`, in pages that start as zeros.
    Pages,
}

pub struct Buffer {
    handle: Owned<vk::Buffer>,
    memory: Memory,
    pub size: u64,
    pub address: u64,
}

impl Buffer {
    pub fn new(context: &Arc<Context>, size: u64, usage: vk::BufferUsageFlags, home: Home) -> Result<Self> {
        let device = &context.device;
        let always = vk::BufferUsageFlags::TRANSFER_SRC
            | vk::BufferUsageFlags::TRANSFER_DST
            | vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS;
        // Whole words, so that a fill covers it, and never empty, which Vulkan forbids.
        let mut info =
            vk::BufferCreateInfo::default().size(size.max(1).next_multiple_of(4)).usage(usage | always);
        let mut external = vk::ExternalMemoryBufferCreateInfo::default()
            .handle_types(vk::ExternalMemoryHandleTypeFlags::HOST_ALLOCATION_EXT);
        if home == Home::Pages {
            info = info.push_next(&mut external);
        }
        // SAFETY: the create info is valid, and the buffer is bound once, to memory that meets its requirements.
        unsafe {
            let handle = context.own(device.create_buffer(&info, None), "create a buffer")?;
            let requirements = device.get_buffer_memory_requirements(handle.raw);
            let memory = match home {
                Home::Device => Memory::new(context, requirements, MemoryLocation::GpuOnly, true),
                Home::Host => Memory::new(context, requirements, MemoryLocation::GpuToCpu, true),
                Home::Pages => Memory::import(context, requirements),
            }?;
            let (object, offset, _) = memory.place();
            device.bind_buffer_memory(handle.raw, object, offset).doing("bind a buffer's memory")?;
            let address =
                device.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(handle.raw));
            Ok(Self { handle, memory, size, address })
        }
    }

    pub fn raw(&self) -> vk::Buffer {
        self.handle.raw
    }

    pub fn mapped(&self) -> NonNull<u8> {
        self.memory.place().2.expect("only buffers at home on the host are read or written")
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
