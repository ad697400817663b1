//! The buffer that holds a ring: in the parent's pages, or in the driver's memory, exported if it can be.

use std::os::fd::{FromRawFd, OwnedFd};
use std::sync::atomic::AtomicU32;

use ash::ext::external_memory_host;
use ash::prelude::VkResult;
use ash::vk::{self, BufferUsageFlags as Usage, MemoryPropertyFlags as Flags};

use crate::enable::Physical;

const PAGES: vk::ExternalMemoryHandleTypeFlags = vk::ExternalMemoryHandleTypeFlags::HOST_ALLOCATION_EXT;
pub const DMA_BUF: vk::ExternalMemoryHandleTypeFlags = vk::ExternalMemoryHandleTypeFlags::DMA_BUF_EXT;
pub const USAGE: Usage = Usage::from_raw(
    Usage::STORAGE_BUFFER.as_raw() | Usage::SHADER_DEVICE_ADDRESS.as_raw() | Usage::TRANSFER_DST.as_raw(),
);
const COHERENT: Flags = Flags::from_raw(Flags::HOST_VISIBLE.as_raw() | Flags::HOST_COHERENT.as_raw());
/// These need a feature that the program may not have enabled.
const SPECIAL: Flags = Flags::from_raw(Flags::DEVICE_COHERENT_AMD.as_raw() | Flags::PROTECTED.as_raw());

/// What a ring's buffer is made with.
pub struct Maker<'a> {
    pub device: &'a ash::Device,
    pub get_below: vk::PFN_vkGetDeviceProcAddr,
    pub physical: &'a Physical,
    /// Of all the device's queues, any of which may print.
    pub families: &'a [u32],
    pub is_device_group: bool,
}

#[derive(Default)]
pub struct Buffer {
    pub raw: vk::Buffer,
    memory: vk::DeviceMemory,
    pub address: u64,
}

impl Buffer {
    /// Nothing may use it afterwards.
    pub unsafe fn destroy(&self, device: &ash::Device) {
        device.destroy_buffer(self.raw, None);
        device.free_memory(self.memory, None);
    }
}

impl Maker<'_> {
    /// A buffer in these pages, which must outlive it.
    pub unsafe fn import(&self, pages: &[AtomicU32]) -> VkResult<Buffer> {
        let query = (self.get_below)(self.device.handle(), c"vkGetMemoryHostPointerPropertiesEXT".as_ptr());
        let query = query.filter(|_| self.physical.has(external_memory_host::NAME));
        let query: vk::PFN_vkGetMemoryHostPointerPropertiesEXT =
            std::mem::transmute(query.ok_or(vk::Result::ERROR_EXTENSION_NOT_PRESENT)?);
        let (start, size) = (pages.as_ptr().cast_mut().cast(), size_of_val(pages) as u64);
        let mut properties = vk::MemoryHostPointerPropertiesEXT::default();
        query(self.device.handle(), PAGES, start, &mut properties).result()?;

        let mut external = vk::ExternalMemoryBufferCreateInfo::default().handle_types(PAGES);
        self.make(self.buffer_info(size).push_next(&mut external), |_, needs| {
            let index = self.memory_type(needs.memory_type_bits & properties.memory_type_bits)?;
            if needs.size > size {
                return Err(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY);
            }
            let mut import =
                vk::ImportMemoryHostPointerInfoEXT::default().handle_type(PAGES).host_pointer(start);
            self.allocate(
                vk::MemoryAllocateInfo::default()
                    .allocation_size(size)
                    .memory_type_index(index)
                    .push_next(&mut import),
            )
        })
    }

    /// A cleared buffer in the driver's own memory, and its words, which last until it is destroyed.
    pub unsafe fn mapped(&self, bytes: usize) -> VkResult<(Buffer, &'static [AtomicU32])> {
        let buffer =
            self.make(self.buffer_info(bytes as u64), |_, needs| self.allocate(self.memory_info(needs)?))?;
        self.map(buffer, bytes)
    }

    /// As [`Self::mapped`], with the memory's dma-buf.
    pub unsafe fn export(&self, bytes: usize) -> VkResult<(Buffer, &'static [AtomicU32], OwnedFd)> {
        let export = (self.get_below)(self.device.handle(), c"vkGetMemoryFdKHR".as_ptr());
        let export = export.filter(|_| self.physical.exports_dma_bufs);
        let export: vk::PFN_vkGetMemoryFdKHR =
            std::mem::transmute(export.ok_or(vk::Result::ERROR_EXTENSION_NOT_PRESENT)?);

        let mut external = vk::ExternalMemoryBufferCreateInfo::default().handle_types(DMA_BUF);
        let buffer =
            self.make(self.buffer_info(bytes as u64).push_next(&mut external), |buffer, needs| {
                let mut exported = vk::ExportMemoryAllocateInfo::default().handle_types(DMA_BUF);
                // Some drivers export nothing else, and the file then starts where the buffer does.
                let mut dedicated = vk::MemoryDedicatedAllocateInfo::default().buffer(buffer);
                self.allocate(self.memory_info(needs)?.push_next(&mut exported).push_next(&mut dedicated))
            })?;
        let (buffer, words) = self.map(buffer, bytes)?;
        let (info, mut file) =
            (vk::MemoryGetFdInfoKHR::default().memory(buffer.memory).handle_type(DMA_BUF), -1);
        export(self.device.handle(), &info, &mut file)
            .result()
            .inspect_err(|_| buffer.destroy(self.device))?;
        Ok((buffer, words, OwnedFd::from_raw_fd(file)))
    }

    fn memory_info(&self, needs: vk::MemoryRequirements) -> VkResult<vk::MemoryAllocateInfo<'_>> {
        let index = self.memory_type(needs.memory_type_bits)?;
        Ok(vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index))
    }

    unsafe fn map(&self, buffer: Buffer, bytes: usize) -> VkResult<(Buffer, &'static [AtomicU32])> {
        let mapped = self.device.map_memory(buffer.memory, 0, vk::WHOLE_SIZE, Default::default());
        let start = mapped.inspect_err(|_| buffer.destroy(self.device))?;
        start.write_bytes(0, bytes);
        Ok((buffer, std::slice::from_raw_parts(start.cast(), bytes / size_of::<u32>())))
    }

    fn buffer_info(&self, size: u64) -> vk::BufferCreateInfo<'_> {
        let info = vk::BufferCreateInfo::default().size(size).usage(USAGE);
        match self.families {
            [] | [_] => info,
            several => info.sharing_mode(vk::SharingMode::CONCURRENT).queue_family_indices(several),
        }
    }

    unsafe fn make(
        &self,
        info: vk::BufferCreateInfo,
        allocate: impl FnOnce(vk::Buffer, vk::MemoryRequirements) -> VkResult<vk::DeviceMemory>,
    ) -> VkResult<Buffer> {
        let device = self.device;
        let mut buffer = Buffer { raw: device.create_buffer(&info, None)?, ..Buffer::default() };
        let bound =
            allocate(buffer.raw, device.get_buffer_memory_requirements(buffer.raw)).and_then(|memory| {
                buffer.memory = memory;
                device.bind_buffer_memory(buffer.raw, memory, 0)
            });
        bound.inspect_err(|_| buffer.destroy(device))?;
        buffer.address =
            device.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(buffer.raw));
        Ok(buffer)
    }

    unsafe fn allocate(&self, info: vk::MemoryAllocateInfo) -> VkResult<vk::DeviceMemory> {
        let mut addressed =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        self.device.allocate_memory(&{ info }.push_next(&mut addressed), None)
    }

    /// A coherent one, and if there is a choice one that the host reads quickly.
    fn memory_type(&self, allowed: u32) -> VkResult<u32> {
        let memory = &self.physical.memory;
        // A group has a copy of such memory on each device, and cannot map it.
        let is_replicated = |ty: &vk::MemoryType| {
            let heap = memory.memory_heaps[ty.heap_index as usize];
            self.is_device_group && heap.flags.contains(vk::MemoryHeapFlags::MULTI_INSTANCE)
        };
        let types = (0..).zip(memory.memory_types_as_slice()).filter(|(_, ty)| !is_replicated(ty));
        let types = types.map(|(index, ty)| (index, ty.property_flags));
        let fit = types.filter(|(index, flags)| {
            allowed >> index & 1 == 1 && flags.contains(COHERENT) && !flags.intersects(SPECIAL)
        });
        let best = fit.min_by_key(|(_, flags)| !flags.contains(Flags::HOST_CACHED));
        best.map(|(index, _)| index).ok_or(vk::Result::ERROR_FEATURE_NOT_PRESENT)
    }
}
