//! Faults of the memory that the host can see.
//!
//! | Fault | Memory |
//! |---|---|
//! | `not-coherent` | is seen through a copy, which only a flush or an invalidation brings up to date |
//! | `not-cached` | says that the host does not cache it |
//! | `uncached-type` | has one more type, of `VK_AMD_device_coherent_memory` |
//! | `no-import` | cannot be imported, though the extension is there |
//! | `largest=BYTES` | runs out at any larger allocation |
//! | `stale-size` | after a loss, shows a log's size as it was at the start, unless it is of that type |
//! | `gap=OFFSET` | likewise shows the 4 bytes at that offset of a log as zeros |

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::{Mutex, OnceLock};

use ash::vk::{self, Handle, MemoryPropertyFlags as Flags};

use crate::{device, find, has, instance, number, values};

const EMPTY_LOG_SIZE: u32 = 8;

#[derive(Default)]
struct Allocation {
    size: usize,
    is_uncached: bool,
    /// The address of the driver's mapping, or 0.
    mapped: usize,
    /// What the host sees where memory is not coherent.
    copy: Vec<u32>,
}

static ALLOCATIONS: Mutex<BTreeMap<u64, Allocation>> = Mutex::new(BTreeMap::new());

/// The index of the added type, and that of the driver's type which stands for it.
static UNCACHED_TYPE: OnceLock<(u32, u32)> = OnceLock::new();

pub unsafe extern "system" fn properties(
    physical: vk::PhysicalDevice,
    properties: *mut vk::PhysicalDeviceMemoryProperties,
) {
    let mut found = instance().get_physical_device_memory_properties(physical);
    let is_mappable = |ty: &vk::MemoryType| ty.property_flags.contains(Flags::HOST_VISIBLE);
    let mappable = found.memory_types.iter().position(is_mappable).unwrap();
    for (fault, flag) in [("not-coherent", Flags::HOST_COHERENT), ("not-cached", Flags::HOST_CACHED)] {
        if has(fault) {
            found.memory_types.iter_mut().for_each(|ty| ty.property_flags &= !flag);
        }
    }
    if has("uncached-type") {
        let added = found.memory_type_count as usize;
        _ = UNCACHED_TYPE.set((added as u32, mappable as u32));
        found.memory_type_count += 1;
        found.memory_types[added] = found.memory_types[mappable];
        found.memory_types[added].property_flags |= Flags::DEVICE_COHERENT_AMD | Flags::DEVICE_UNCACHED_AMD;
    }
    *properties = found;
}

pub unsafe extern "system" fn buffer_requirements(
    _: vk::Device,
    buffer: vk::Buffer,
    requirements: *mut vk::MemoryRequirements,
) {
    *requirements = device().get_buffer_memory_requirements(buffer);
    (*requirements).memory_type_bits |= UNCACHED_TYPE.get().map_or(0, |(added, _)| 1 << added);
}

pub unsafe extern "system" fn allocate(
    _: vk::Device,
    info: *const vk::MemoryAllocateInfo,
    _: *const vk::AllocationCallbacks,
    allocated: *mut vk::DeviceMemory,
) -> vk::Result {
    let info = *info;
    let mut imports = find::<()>(info.p_next, vk::StructureType::IMPORT_MEMORY_HOST_POINTER_INFO_EXT);
    if has("no-import") && imports.next().is_some() {
        return vk::Result::ERROR_INVALID_EXTERNAL_HANDLE;
    }
    if number("largest").is_some_and(|largest| info.allocation_size > largest) {
        return vk::Result::ERROR_OUT_OF_DEVICE_MEMORY;
    }
    let uncached = UNCACHED_TYPE.get().filter(|(added, _)| *added == info.memory_type_index);
    let index = uncached.map_or(info.memory_type_index, |&(_, real)| real);
    match device().allocate_memory(&info.memory_type_index(index), None) {
        Ok(memory) => *allocated = memory,
        Err(refusal) => return refusal,
    }
    let (size, is_uncached) = (info.allocation_size as usize, uncached.is_some());
    ALLOCATIONS
        .lock()
        .unwrap()
        .insert((*allocated).as_raw(), Allocation { size, is_uncached, ..Default::default() });
    vk::Result::SUCCESS
}

pub unsafe extern "system" fn free(
    _: vk::Device,
    memory: vk::DeviceMemory,
    _: *const vk::AllocationCallbacks,
) {
    ALLOCATIONS.lock().unwrap().remove(&memory.as_raw());
    device().free_memory(memory, None);
}

pub unsafe extern "system" fn map(
    _: vk::Device,
    memory: vk::DeviceMemory,
    offset: u64,
    size: u64,
    flags: vk::MemoryMapFlags,
    mapped: *mut *mut c_void,
) -> vk::Result {
    assert_eq!((offset, size), (0, vk::WHOLE_SIZE));
    let mut allocations = ALLOCATIONS.lock().unwrap();
    let allocation = allocations.get_mut(&memory.as_raw()).unwrap();
    *mapped = device().map_memory(memory, offset, size, flags).unwrap();
    allocation.mapped = *mapped as usize;
    // New memory holds anything.
    (*mapped).cast::<u8>().write_bytes(0xcd, allocation.size);
    if has("not-coherent") {
        allocation.copy = vec![0xabab_abab; allocation.size.div_ceil(4)];
        *mapped = allocation.copy.as_mut_ptr().cast();
    }
    vk::Result::SUCCESS
}

/// Calls `copy` with the host's view, the device's and their size, for each range.
unsafe fn each_range(
    count: u32,
    ranges: *const vk::MappedMemoryRange,
    copy: impl Fn(*mut u8, *mut u8, usize),
) -> vk::Result {
    for range in std::slice::from_raw_parts(ranges, count as usize).iter().filter(|_| has("not-coherent")) {
        assert_eq!((range.offset, range.size), (0, vk::WHOLE_SIZE));
        let mut allocations = ALLOCATIONS.lock().unwrap();
        let allocation = allocations.get_mut(&range.memory.as_raw()).unwrap();
        copy(allocation.copy.as_mut_ptr().cast(), allocation.mapped as *mut u8, allocation.size);
    }
    vk::Result::SUCCESS
}

pub unsafe extern "system" fn flush(
    _: vk::Device,
    count: u32,
    ranges: *const vk::MappedMemoryRange,
) -> vk::Result {
    each_range(count, ranges, |host, device, size| device.copy_from(host, size))
}

pub unsafe extern "system" fn invalidate(
    _: vk::Device,
    count: u32,
    ranges: *const vk::MappedMemoryRange,
) -> vk::Result {
    each_range(count, ranges, |host, device, size| host.copy_from(device, size))
}

/// Takes back the stores to each log that a cache is to have kept. A log is known by its marker, which only the board follows.
pub unsafe fn lose_cached_stores() {
    for allocation in ALLOCATIONS.lock().unwrap().values().filter(|one| one.mapped != 0 && !one.is_uncached) {
        let words = std::slice::from_raw_parts_mut(allocation.mapped as *mut u32, allocation.size / 4);
        if !words.iter().rev().take(8192).any(|word| word.to_le_bytes() == *b"vkp\x01") {
            continue;
        }
        if has("stale-size") {
            words[0] = EMPTY_LOG_SIZE;
        }
        for offset in values("gap") {
            words[offset.parse::<usize>().unwrap() / 4] = 0;
        }
    }
}
