//! Faults of the memory that the host can see.
//!
//! | Fault | Memory |
//! |---|---|
//! | `not-coherent` | is seen through a copy, which only a flush or an invalidation brings up to date |
//! | `no-import` | cannot be imported, though the extension is there |
//! | `largest=BYTES` | runs out at any larger allocation |
//! | `stale-size` | after a loss, shows a log's size as it was at the start, unless its type is uncached |
//! | `gap=OFFSET` | likewise shows the 4 bytes at that offset of a log as zeros |
//! | `stale-head` | shows a ring only after a loss, and even then with the head that it had at the start |

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ops::Range;
use std::sync::Mutex;

use ash::vk::{self, StructureType};

use crate::dma_buf::Pages;
use crate::{device, find, has, memory_types, number, values};

const EMPTY_LOG_SIZE: u32 = 8;
/// Of a ring: the bytes that only the device changes, less its head and the counter beside that.
const RING_LESS_HEAD: [Range<usize>; 3] = [0..64, 72..256, 512..usize::MAX];

#[derive(Default)]
pub struct Allocation {
    size: usize,
    /// As the layer above knows it.
    pub type_index: u32,
    pub is_addressable: bool,
    /// The address of the driver's mapping, or 0.
    mapped: usize,
    /// The address of what the host sees in place of that, or 0.
    view: usize,
    /// Holds the view, unless that is in pages that were to be imported or exported.
    copy: Vec<u32>,
    pub exported: Option<Pages>,
}

pub static ALLOCATIONS: Mutex<BTreeMap<vk::DeviceMemory, Allocation>> = Mutex::new(BTreeMap::new());

pub unsafe extern "system" fn allocate(
    own: vk::Device,
    info: *const vk::MemoryAllocateInfo,
    _: *const vk::AllocationCallbacks,
    allocated: *mut vk::DeviceMemory,
) -> vk::Result {
    let (info, ty) = (*info, StructureType::IMPORT_MEMORY_HOST_POINTER_INFO_EXT);
    let import = find::<vk::ImportMemoryHostPointerInfoEXT>(info.p_next, ty).next();
    if has("no-import") && import.is_some() {
        return vk::Result::ERROR_INVALID_EXTERNAL_HANDLE;
    }
    if number("largest").is_some_and(|largest| info.allocation_size > largest) {
        return vk::Result::ERROR_OUT_OF_DEVICE_MEMORY;
    }
    let mut allocation = Allocation {
        size: info.allocation_size as usize,
        type_index: info.memory_type_index,
        is_addressable: find::<()>(info.p_next, StructureType::MEMORY_ALLOCATE_FLAGS_INFO).next().is_some(),
        exported: Pages::of(&info),
        ..Default::default()
    };
    let exported = allocation.exported.as_ref().map(|pages| pages.start);
    let is_stale = has("stale-head") && allocation.is_addressable;

    let mut real = info.memory_type_index(memory_types::real(info.memory_type_index).0);
    let mut addressed = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
    let mut pages = vk::ImportMemoryHostPointerInfoEXT::default()
        .handle_type(vk::ExternalMemoryHandleTypeFlags::HOST_ALLOCATION_EXT)
        .host_pointer(exported.unwrap_or(0) as *mut c_void);
    if is_stale || exported.is_some() {
        real.p_next = std::ptr::null();
        real = real.push_next(&mut addressed);
    }
    if !is_stale && exported.is_some() {
        real = real.push_next(&mut pages);
    }
    match device(own).allocate_memory(&real, None) {
        Ok(memory) => *allocated = memory,
        Err(refusal) => return refusal,
    }
    if is_stale {
        allocation.map(own, *allocated, 0);
        let shared = exported.or(import.map(|import| (*import).p_host_pointer as usize));
        allocation.view = shared.unwrap_or_else(|| allocation.make_a_copy());
    }
    ALLOCATIONS.lock().unwrap().insert(*allocated, allocation);
    vk::Result::SUCCESS
}

impl Allocation {
    unsafe fn map(&mut self, own: vk::Device, memory: vk::DeviceMemory, filling: u8) {
        let mapped = device(own).map_memory(memory, 0, vk::WHOLE_SIZE, Default::default()).unwrap();
        mapped.cast::<u8>().write_bytes(filling, self.size);
        self.mapped = mapped as usize;
    }

    fn make_a_copy(&mut self) -> usize {
        self.copy = vec![0xabab_abab; self.size.div_ceil(4)];
        self.copy.as_mut_ptr() as usize
    }
}

pub unsafe extern "system" fn free(
    own: vk::Device,
    memory: vk::DeviceMemory,
    _: *const vk::AllocationCallbacks,
) {
    let _pages = ALLOCATIONS.lock().unwrap().remove(&memory);
    device(own).free_memory(memory, None);
}

pub unsafe extern "system" fn map(
    own: vk::Device,
    memory: vk::DeviceMemory,
    offset: u64,
    size: u64,
    _: vk::MemoryMapFlags,
    mapped: *mut *mut c_void,
) -> vk::Result {
    assert_eq!((offset, size), (0, vk::WHOLE_SIZE));
    let mut allocations = ALLOCATIONS.lock().unwrap();
    let allocation = allocations.get_mut(&memory).unwrap();
    if allocation.view == 0 {
        // New memory holds anything.
        allocation.map(own, memory, 0xcd);
        allocation.view = if has("not-coherent") { allocation.make_a_copy() } else { allocation.mapped };
    }
    *mapped = allocation.view as *mut c_void;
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
        let allocation = allocations.get_mut(&range.memory).unwrap();
        copy(allocation.view as *mut u8, allocation.mapped as *mut u8, allocation.size);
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

/// Takes back the stores to each log that a cache is to have kept. A log is known by its marker, which only the control block follows.
pub unsafe fn lose_cached_stores() {
    let is_cached = |one: &&Allocation| one.mapped != 0 && !memory_types::real(one.type_index).1;
    for allocation in ALLOCATIONS.lock().unwrap().values().filter(is_cached) {
        let words = std::slice::from_raw_parts_mut(allocation.mapped as *mut u32, allocation.size / 4);
        if !words.iter().rev().take(1 << 15).any(|word| word.to_le_bytes() == *b"vkp\x01") {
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

/// Lets each ring's records out of the cache that keeps its head.
pub unsafe fn show_stale_rings() {
    for ring in ALLOCATIONS.lock().unwrap().values().filter(|one| has("stale-head") && one.is_addressable) {
        for Range { start, end } in RING_LESS_HEAD {
            let (host, device) = ((ring.view + start) as *mut u8, (ring.mapped + start) as *const u8);
            host.copy_from(device, end.min(ring.size) - start);
        }
    }
}
