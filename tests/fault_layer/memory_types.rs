//! Faults in the table of memory types. Each type that is made up stands for one of the driver's.
//!
//! | Fault | The table |
//! |---|---|
//! | `uncached-type` | has one more type, which is device-local and of `VK_AMD_device_coherent_memory` |
//! | `radv-memory` | is that of RADV on a Navi 21 |
//! | `not-coherent`, `not-cached` | lacks that flag |

use std::sync::OnceLock;

use ash::vk::{self, MemoryPropertyFlags as Flags};

use crate::{device, has, instance};

const UNCACHED: Flags =
    Flags::from_raw(Flags::DEVICE_COHERENT_AMD.as_raw() | Flags::DEVICE_UNCACHED_AMD.as_raw());
/// The sizes of its own memory, the system's, and the part of its own that the host can see.
const RADV_HEAPS: [u64; 3] = [16 << 30, 16 << 30, 256 << 20];
/// Each one's flags and heap.
#[rustfmt::skip]
const RADV_TYPES: [(u32, u32); 11] = [
    (0x01, 0), (0x01, 0), (0x06, 1), (0x07, 2), (0x07, 2), (0x0e, 1), (0x0e, 1),
    (0xc1, 0), (0xc6, 1), (0xc7, 2), (0xce, 1),
];

/// For each type: the driver's that stands for it, and whether it is uncached.
static TYPES: OnceLock<Vec<(u32, bool)>> = OnceLock::new();

pub fn has_uncached() -> bool {
    has("uncached-type") || has("radv-memory")
}

pub fn real(index: u32) -> (u32, bool) {
    TYPES.get().map_or((index, false), |types| types[index as usize])
}

pub unsafe extern "system" fn properties(
    physical: vk::PhysicalDevice,
    properties: *mut vk::PhysicalDeviceMemoryProperties,
) {
    let mut found = instance(physical).get_physical_device_memory_properties(physical);
    let mut types = Vec::from_iter(found.memory_types_as_slice().iter().copied().zip(0..));
    let first_with = |flags: Flags| *types.iter().find(|(ty, _)| ty.property_flags.contains(flags)).unwrap();
    let (local, mappable) =
        (first_with(Flags::DEVICE_LOCAL), first_with(Flags::HOST_VISIBLE | Flags::HOST_CACHED));
    if has("uncached-type") {
        let (ty, real) = mappable;
        types.push((ty.property_flags(ty.property_flags | UNCACHED | Flags::DEVICE_LOCAL), real));
    }
    if has("radv-memory") {
        let made_up = |(flags, heap_index): (u32, u32)| {
            let property_flags = Flags::from_raw(flags);
            let (_, real) = if property_flags.contains(Flags::HOST_VISIBLE) { mappable } else { local };
            (vk::MemoryType { property_flags, heap_index }, real)
        };
        types = RADV_TYPES.map(made_up).to_vec();
        found = found.memory_heaps(&RADV_HEAPS.map(|size| vk::MemoryHeap::default().size(size)));
    }
    for (fault, flag) in [("not-coherent", Flags::HOST_COHERENT), ("not-cached", Flags::HOST_CACHED)] {
        types.iter_mut().filter(|_| has(fault)).for_each(|(ty, _)| ty.property_flags &= !flag);
    }
    _ = TYPES.set(types.iter().map(|(ty, real)| (*real, ty.property_flags.contains(UNCACHED))).collect());
    *properties = found.memory_types(&Vec::from_iter(types.iter().map(|(ty, _)| *ty)));
}

fn with_own_types(real: vk::MemoryRequirements) -> vk::MemoryRequirements {
    let Some(types) = TYPES.get() else { return real };
    let allowed = (0..).zip(types).filter(|(_, (index, _))| real.memory_type_bits >> index & 1 == 1);
    real.memory_type_bits(allowed.map(|(own, _)| 1 << own).sum())
}

pub unsafe extern "system" fn buffer_requirements(
    own: vk::Device,
    buffer: vk::Buffer,
    requirements: *mut vk::MemoryRequirements,
) {
    *requirements = with_own_types(device(own).get_buffer_memory_requirements(buffer));
}

pub unsafe extern "system" fn image_requirements(
    own: vk::Device,
    image: vk::Image,
    requirements: *mut vk::MemoryRequirements,
) {
    *requirements = with_own_types(device(own).get_image_memory_requirements(image));
}
