//! What a device asks before it gives addresses.
//!
//! | Fault | The device |
//! |---|---|
//! | `named-addresses` | cannot be made without `VK_KHR_buffer_device_address`, where RADV 22.3 would lose the ring |
//! | `group` | may be listed twice in a group, which then needs `bufferDeviceAddressMultiDevice`; `group=bare` lacks that |

use std::ffi::CStr;

use ash::vk::{self, StructureType};

use crate::{array, find, has, values};

/// The feature for groups, and the one for any address, wherever a chain has them.
unsafe fn features<'a>(chain: *const std::ffi::c_void) -> impl Iterator<Item = (&'a mut u32, u32)> {
    let core =
        find::<vk::PhysicalDeviceVulkan12Features>(chain, StructureType::PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    let ty = StructureType::PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES;
    let own = find::<vk::PhysicalDeviceBufferDeviceAddressFeatures>(chain, ty);
    core.map(|one| (&mut (*one).buffer_device_address_multi_device, (*one).buffer_device_address))
        .chain(own.map(|one| (&mut (*one).buffer_device_address_multi_device, (*one).buffer_device_address)))
}

pub unsafe fn describe(described: *mut vk::PhysicalDeviceFeatures2) {
    for (for_groups, _) in features((*described).p_next).filter(|_| has("group")) {
        *for_groups = (values("group") != ["bare"]).into();
    }
}

/// Fails as a driver with these faults would, and leaves what the real one takes.
pub unsafe fn check(info: &vk::DeviceCreateInfo) -> Result<(), vk::Result> {
    let mut names = array(info.pp_enabled_extension_names, info.enabled_extension_count).iter();
    if has("named-addresses")
        && !names.any(|&name| CStr::from_ptr(name) == ash::khr::buffer_device_address::NAME)
    {
        return Err(vk::Result::ERROR_EXTENSION_NOT_PRESENT);
    }
    for group in
        find::<vk::DeviceGroupDeviceCreateInfo>(info.p_next, StructureType::DEVICE_GROUP_DEVICE_CREATE_INFO)
    {
        (*group).physical_device_count = 1;
        for (for_groups, for_any) in features(info.p_next) {
            if std::mem::take(for_groups) != for_any {
                return Err(vk::Result::ERROR_FEATURE_NOT_PRESENT);
            }
        }
    }
    Ok(())
}
