//! Memory that can be exported. A sealed memfd, which the driver imports, stands for the dma-buf.
//!
//! | Fault | The device |
//! |---|---|
//! | `dma-buf` | has `VK_EXT_external_memory_dma_buf` |
//! | `dma-buf=unmappable`, `dma-buf=other` | exports a file that cannot be mapped, or one with other bytes |

use std::ffi::c_int;
use std::fs::File;
use std::os::fd::{AsRawFd, FromRawFd, IntoRawFd};

use ash::vk::{self, ExternalMemoryHandleTypeFlags as Handles, StructureType};

use crate::{device, find, memory, values};

/// The pages of an allocation that may be exported.
pub struct Pages {
    file: File,
    pub start: usize,
    size: usize,
}

impl Pages {
    /// None unless the allocation is for export.
    pub unsafe fn of(info: &vk::MemoryAllocateInfo) -> Option<Self> {
        let mut exports =
            find::<vk::ExportMemoryAllocateInfo>(info.p_next, StructureType::EXPORT_MEMORY_ALLOCATE_INFO);
        exports.find(|&export| {
            (*export).handle_types == Handles::DMA_BUF_EXT && !values("dma-buf").is_empty()
        })?;
        let size = info.allocation_size as usize;
        let (file, access) = (sealed_file(size), libc::PROT_READ | libc::PROT_WRITE);
        let start = libc::mmap(std::ptr::null_mut(), size, access, libc::MAP_SHARED, file.as_raw_fd(), 0);
        assert_ne!(start, libc::MAP_FAILED);
        Some(Self { file, start: start as usize, size })
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: the memory that imported the mapping has been freed.
        unsafe { libc::munmap(self.start as *mut _, self.size) };
    }
}

unsafe fn sealed_file(size: usize) -> File {
    let file = File::from_raw_fd(libc::memfd_create(
        c"dma-buf".as_ptr(),
        libc::MFD_CLOEXEC | libc::MFD_ALLOW_SEALING,
    ));
    file.set_len(size as u64).unwrap();
    libc::fcntl(file.as_raw_fd(), libc::F_ADD_SEALS, libc::F_SEAL_SHRINK);
    file
}

pub unsafe extern "system" fn properties(
    _: vk::PhysicalDevice,
    info: *const vk::PhysicalDeviceExternalBufferInfo,
    properties: *mut vk::ExternalBufferProperties,
) {
    use vk::ExternalMemoryFeatureFlags as Features;
    let features =
        if (*info).handle_type == Handles::DMA_BUF_EXT { Features::EXPORTABLE } else { Features::IMPORTABLE };
    (*properties).external_memory_properties = vk::ExternalMemoryProperties::default()
        .external_memory_features(features)
        .compatible_handle_types((*info).handle_type);
}

pub unsafe extern "system" fn create_buffer(
    own: vk::Device,
    info: *const vk::BufferCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    created: *mut vk::Buffer,
) -> vk::Result {
    let mut real = *info;
    let imported = vk::ExternalMemoryBufferCreateInfo::default().handle_types(Handles::HOST_ALLOCATION_EXT);
    if find::<()>(real.p_next, StructureType::EXTERNAL_MEMORY_BUFFER_CREATE_INFO).next().is_some() {
        real.p_next = (&raw const imported).cast();
    }
    (device(own).fp_v1_0().create_buffer)(own, &real, allocator, created)
}

pub unsafe extern "system" fn export(
    _: vk::Device,
    info: *const vk::MemoryGetFdInfoKHR,
    file: *mut c_int,
) -> vk::Result {
    let allocations = memory::ALLOCATIONS.lock().unwrap();
    let pages = allocations[&(*info).memory].exported.as_ref().expect("the memory is for export");
    let exported = match &*values("dma-buf")[0] {
        "unmappable" => File::open("/dev/null").unwrap(),
        "other" => sealed_file(pages.size),
        _ => pages.file.try_clone().unwrap(),
    };
    *file = exported.into_raw_fd();
    vk::Result::SUCCESS
}
