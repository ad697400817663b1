//! A Vulkan layer that makes a device misbehave, for the tests in `tests/device/faults.rs`.
//!
//! `FAULTS` lists its faults, with spaces between. Each module has a table of its own.

#![allow(
    clippy::missing_safety_doc,
    reason = "each function has the contract of the Vulkan command that it stands for"
)]
#![allow(unsafe_op_in_unsafe_fn, reason = "nearly every line follows a pointer from the loader")]

mod addresses;
mod device;
mod dma_buf;
mod memory;
mod memory_types;
mod queue;
mod shaders;

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_void};
use std::sync::{Arc, Mutex};

use ash::vk::{self, Handle};

/// What follows `=` in each fault of that name; empty for one with no value.
fn values(name: &str) -> Vec<String> {
    let faults = std::env::var("FAULTS").unwrap_or_default();
    let pairs = faults.split_whitespace().map(|fault| fault.split_once('=').unwrap_or((fault, "")));
    pairs.filter(|(own, _)| *own == name).map(|(_, value)| value.to_owned()).collect()
}

fn has(name: &str) -> bool {
    !values(name).is_empty()
}

fn number(name: &str) -> Option<u64> {
    values(name).first().map(|value| value.parse().expect("the fault takes a number"))
}

/// The layer or driver below this one, by the dispatch table that an instance or a device shares with its children.
type Below<Lookup, Functions> = Mutex<BTreeMap<usize, (Lookup, Arc<Functions>)>>;

static INSTANCES: Below<vk::PFN_vkGetInstanceProcAddr, ash::Instance> = Mutex::new(BTreeMap::new());
static DEVICES: Below<vk::PFN_vkGetDeviceProcAddr, ash::Device> = Mutex::new(BTreeMap::new());

unsafe fn key(dispatchable: impl Handle) -> usize {
    (dispatchable.as_raw() as *const usize).as_ref().copied().unwrap_or(0)
}

unsafe fn instance(physical: vk::PhysicalDevice) -> Arc<ash::Instance> {
    INSTANCES.lock().unwrap()[&key(physical)].1.clone()
}

unsafe fn device(handle: impl Handle) -> Arc<ash::Device> {
    DEVICES.lock().unwrap()[&key(handle)].1.clone()
}

/// An array as Vulkan passes it.
unsafe fn array<'a, T>(first: *const T, count: u32) -> &'a [T] {
    if count == 0 { &[] } else { std::slice::from_raw_parts(first, count as usize) }
}

/// The loader's `VkLayerInstanceCreateInfo` and `VkLayerDeviceCreateInfo`, where they hold a link.
#[repr(C)]
struct LayerInfo {
    s_type: vk::StructureType,
    p_next: *mut c_void,
    function: u32,
    link: *mut Link,
}

#[repr(C)]
struct Link {
    next: *mut Link,
    instance_proc: vk::PFN_vkGetInstanceProcAddr,
    /// Only in a device's link.
    device_proc: Option<vk::PFN_vkGetDeviceProcAddr>,
}

/// The structures of a chain that have one type.
unsafe fn find<T>(chain: *const c_void, ty: vk::StructureType) -> impl Iterator<Item = *mut T> {
    let nonnull = |link: *mut vk::BaseOutStructure<'static>| (!link.is_null()).then_some(link);
    let all = std::iter::successors(nonnull(chain.cast_mut().cast()), move |&link| nonnull((*link).p_next));
    all.filter(move |&link| (*link).s_type == ty).map(|link| link.cast())
}

/// Takes this layer's link, and leaves the next for the layer below.
unsafe fn take_link<'a>(chain: *const c_void, ty: vk::StructureType) -> &'a Link {
    const LINK_INFO: u32 = 0;
    let info = find::<LayerInfo>(chain, ty)
        .find(|&info| (*info).function == LINK_INFO)
        .expect("the loader gives a link");
    let link = &*(*info).link;
    (*info).link = link.next;
    link
}

unsafe extern "system" fn create_instance(
    info: *const vk::InstanceCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    created: *mut vk::Instance,
) -> vk::Result {
    let get = take_link((*info).p_next, vk::StructureType::LOADER_INSTANCE_CREATE_INFO).instance_proc;
    let create: vk::PFN_vkCreateInstance =
        std::mem::transmute(get(vk::Instance::null(), c"vkCreateInstance".as_ptr()));
    let result = create(info, allocator, created);
    if result == vk::Result::SUCCESS {
        let below = ash::Instance::load(&ash::StaticFn { get_instance_proc_addr: get }, *created);
        INSTANCES.lock().unwrap().insert(key(*created), (get, Arc::new(below)));
    }
    result
}

unsafe extern "system" fn create_device(
    physical: vk::PhysicalDevice,
    info: *const vk::DeviceCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    created: *mut vk::Device,
) -> vk::Result {
    let link = take_link((*info).p_next, vk::StructureType::LOADER_DEVICE_CREATE_INFO);
    let get = link.device_proc.expect("a device's link has one");
    let create: vk::PFN_vkCreateDevice =
        std::mem::transmute((link.instance_proc)(instance(physical).handle(), c"vkCreateDevice".as_ptr()));
    let extensions = match addresses::check(&*info).and_then(|()| device::real_extensions(&*info)) {
        Ok(extensions) => extensions,
        Err(refusal) => return refusal,
    };
    std::thread::sleep(std::time::Duration::from_millis(number("slow-open").unwrap_or(0)));
    let queues = queue::real_queues(&*info);
    let real = (*info).enabled_extension_names(&extensions).queue_create_infos(&queues);
    let result = create(physical, &real, allocator, created);
    if result == vk::Result::SUCCESS {
        // As many layers do, it asks the one below for that one's own way to look things up.
        let get: vk::PFN_vkGetDeviceProcAddr =
            std::mem::transmute(get(*created, c"vkGetDeviceProcAddr".as_ptr()));
        let load = |name: &CStr| {
            get(*created, name.as_ptr()).map_or(std::ptr::null(), |function| function as *const c_void)
        };
        DEVICES
            .lock()
            .unwrap()
            .insert(key(*created), (get, Arc::new(ash::Device::load_with(load, *created))));
    }
    result
}

fn intercepted(name: &CStr) -> vk::PFN_vkVoidFunction {
    let function: *const () = match name.to_bytes() {
        b"vkGetInstanceProcAddr" => vkGetInstanceProcAddr as _,
        b"vkGetDeviceProcAddr" => vkGetDeviceProcAddr as _,
        b"vkCreateInstance" => create_instance as _,
        b"vkCreateDevice" => create_device as _,
        b"vkEnumerateDeviceExtensionProperties" => device::extensions as _,
        b"vkGetPhysicalDeviceFeatures2" => device::features as _,
        b"vkGetPhysicalDeviceProperties" => device::properties as _,
        b"vkGetPhysicalDeviceProperties2" => device::chained_properties as _,
        b"vkGetPhysicalDeviceFormatProperties" => device::format_properties as _,
        b"vkGetPhysicalDeviceMemoryProperties" => memory_types::properties as _,
        b"vkGetBufferMemoryRequirements" => memory_types::buffer_requirements as _,
        b"vkGetImageMemoryRequirements" => memory_types::image_requirements as _,
        b"vkGetPhysicalDeviceExternalBufferProperties" if has("dma-buf") => dma_buf::properties as _,
        b"vkCreateBuffer" if has("dma-buf") => dma_buf::create_buffer as _,
        b"vkGetMemoryFdKHR" if has("dma-buf") => dma_buf::export as _,
        b"vkBindBufferMemory" if shaders::has_dead_atomics() => shaders::bind_buffer as _,
        b"vkCreateShaderModule" if shaders::has_dead_atomics() => shaders::create_module as _,
        b"vkCreateComputePipelines" => shaders::create_pipelines as _,
        b"vkUpdateDescriptorSets" if has("rounded-ranges") => shaders::update_descriptors as _,
        b"vkGetPhysicalDeviceQueueFamilyProperties" if has("compute-queue") => queue::families as _,
        b"vkGetDeviceQueue" if has("compute-queue") => queue::get as _,
        b"vkCreateCommandPool" if has("compute-queue") => queue::create_pool as _,
        b"vkGetPhysicalDeviceQueueFamilyProperties" if has("two-queues") => queue::family_of_two as _,
        b"vkGetDeviceQueue" if has("two-queues") => queue::get_one_of_two as _,
        b"vkCmdDispatchBase" => queue::dispatch_base as _,
        b"vkAllocateMemory" => memory::allocate as _,
        b"vkFreeMemory" => memory::free as _,
        b"vkMapMemory" => memory::map as _,
        b"vkFlushMappedMemoryRanges" => memory::flush as _,
        b"vkInvalidateMappedMemoryRanges" => memory::invalidate as _,
        b"vkCmdDispatch" => queue::dispatch as _,
        b"vkCmdFillBuffer" => queue::fill_buffer as _,
        b"vkCmdCopyBuffer" => queue::copy_buffer as _,
        b"vkQueueSubmit" => queue::submit as _,
        b"vkWaitForFences" => queue::wait_for_fences as _,
        b"vkDeviceWaitIdle" => queue::wait_idle as _,
        _ => return None,
    };
    // SAFETY: the caller casts it back to the type of the command that it named.
    unsafe { std::mem::transmute(function) }
}

#[unsafe(no_mangle)]
pub unsafe extern "system" fn vkGetInstanceProcAddr(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    let below = INSTANCES.lock().unwrap().get(&key(instance)).cloned();
    intercepted(CStr::from_ptr(name)).or_else(|| below?.0(instance, name))
}

#[unsafe(no_mangle)]
pub unsafe extern "system" fn vkGetDeviceProcAddr(
    device: vk::Device,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    let below = DEVICES.lock().unwrap().get(&key(device)).cloned();
    intercepted(CStr::from_ptr(name)).or_else(|| below?.0(device, name))
}
