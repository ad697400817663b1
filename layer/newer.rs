//! What is newer than ash: mostly `VK_KHR_shader_abort` and the two extensions that it depends on.

use std::ffi::{CStr, c_char, c_void};

use ash::vk::{self, StructureType, TaggedStructure};

pub const SHADER_ABORT: &CStr = c"VK_KHR_shader_abort";
pub const CONSTANT_DATA: &CStr = c"VK_KHR_shader_constant_data";
pub const DEVICE_FAULT: &CStr = c"VK_KHR_device_fault";

pub const CONSTANT_DATA_FEATURES: StructureType = StructureType::from_raw(1_000_231_000);
pub const ABORT_FEATURES: StructureType = StructureType::from_raw(1_000_233_000);
pub const ABORT_PROPERTIES: StructureType = StructureType::from_raw(1_000_233_002);
pub const PIPELINE_BINARY_FEATURES: StructureType = StructureType::from_raw(1_000_483_000);
pub const FAULT_FEATURES: StructureType = StructureType::from_raw(1_000_573_000);
pub const FAULT_PROPERTIES: StructureType = StructureType::from_raw(1_000_573_001);

/// Of `VkDeviceFaultFlagBitsKHR`.
pub const DEVICE_LOST: u32 = 1;

/// A structure of features or properties.
#[repr(C)]
pub struct Described<T> {
    s_type: StructureType,
    p_next: *mut c_void,
    pub members: T,
}

#[repr(C)]
pub struct FaultInfo {
    s_type: StructureType,
    p_next: *mut c_void,
    pub flags: u32,
    pub group_id: u64,
    pub description: [c_char; vk::MAX_DESCRIPTION_SIZE],
    pub fault_address: vk::DeviceFaultAddressInfoEXT,
    pub instruction_address: vk::DeviceFaultAddressInfoEXT,
    pub vendor: vk::DeviceFaultVendorInfoEXT,
}

#[repr(C)]
pub struct FaultDebugInfo {
    s_type: StructureType,
    pub p_next: *mut c_void,
    pub vendor_binary_size: u32,
    p_vendor_binary_data: *mut c_void,
}

#[repr(C)]
pub struct AbortMessageInfo {
    s_type: StructureType,
    p_next: *mut c_void,
    pub size: u64,
    pub data: *mut u8,
}

// SAFETY: it starts with its type and `pNext`, as the specification lays it out.
unsafe impl TaggedStructure for AbortMessageInfo {
    const STRUCTURE_TYPE: StructureType = StructureType::from_raw(1_000_233_001);
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct PresentWait2Info {
    pub s_type: StructureType,
    pub p_next: *const c_void,
    pub present_id: u64,
    pub timeout: u64,
}

pub type GetFaultReports = unsafe extern "system" fn(vk::Device, u64, *mut u32, *mut FaultInfo) -> vk::Result;
pub type GetFaultDebugInfo = unsafe extern "system" fn(vk::Device, *mut FaultDebugInfo) -> vk::Result;
pub type WaitForPresent2 =
    unsafe extern "system" fn(vk::Device, vk::SwapchainKHR, *const PresentWait2Info) -> vk::Result;
