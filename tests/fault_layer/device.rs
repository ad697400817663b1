//! Faults in what the device says of itself.
//!
//! | Fault | The device |
//! |---|---|
//! | `hide=EXTENSION` | lacks it |
//! | `small-limits` | has about the least that Vulkan allows, and allocations of 1 MiB at most |
//! | `no-linear-filter` | can filter no format |
//! | `portability` | has a portability subset with none of its features; `portability=all` has them all |
//! | `discrete` | says that it is a discrete GPU. Without this, any device says that it is a CPU |
//! | `old-addresses` | also has `VK_EXT_buffer_device_address`, as NVIDIA's do, which must not be enabled beside core's |
//! | `needs-stores` | cannot be made without the features for stores in vertex and fragment shaders |
//! | `slow-open=MS` | takes so long to be made |

use std::ffi::{CStr, c_char};

use ash::vk;

use crate::{addresses, find, has, instance, memory_types, values};

const PORTABILITY: &CStr = ash::khr::portability_subset::NAME;
const UNCACHED: &CStr = ash::amd::device_coherent_memory::NAME;
const OLD_ADDRESSES: &CStr = ash::ext::buffer_device_address::NAME;

fn is_hidden(name: &CStr) -> bool {
    values("hide").iter().any(|hidden| hidden.as_bytes() == name.to_bytes())
}

fn pretended() -> Vec<&'static CStr> {
    let all = [
        (has("portability"), PORTABILITY),
        (memory_types::has_uncached(), UNCACHED),
        (has("old-addresses"), OLD_ADDRESSES),
        (has("dma-buf"), ash::ext::external_memory_dma_buf::NAME),
    ];
    all.into_iter().filter(|(is_on, _)| *is_on).map(|(_, name)| name).collect()
}

pub unsafe extern "system" fn extensions(
    physical: vk::PhysicalDevice,
    _layer: *const c_char,
    count: *mut u32,
    listed: *mut vk::ExtensionProperties,
) -> vk::Result {
    let mut all = instance(physical).enumerate_device_extension_properties(physical).unwrap();
    let is_real = |name: &CStr| !is_hidden(name) && !pretended().contains(&name);
    all.retain(|one| is_real(one.extension_name_as_c_str().unwrap()));
    all.extend(
        pretended().into_iter().map(|name| vk::ExtensionProperties::default().extension_name(name).unwrap()),
    );
    if !listed.is_null() {
        all.truncate(*count as usize);
        listed.copy_from(all.as_ptr(), all.len());
    }
    *count = all.len() as u32;
    vk::Result::SUCCESS
}

/// Those of a new device's extensions that the driver has. Fails as a driver with these faults would.
pub unsafe fn real_extensions(info: &vk::DeviceCreateInfo) -> Result<Vec<*const c_char>, vk::Result> {
    let names = (0..info.enabled_extension_count as usize)
        .map(|index| CStr::from_ptr(*info.pp_enabled_extension_names.add(index)));
    let names: Vec<&CStr> = names.collect();
    if names.iter().any(|name| is_hidden(name)) || has("portability") != names.contains(&PORTABILITY) {
        return Err(vk::Result::ERROR_EXTENSION_NOT_PRESENT);
    }
    let compares =
        portability_features(info.p_next).any(|features| (*features).mutable_comparison_samplers != 0);
    let is_uncached = uncached_features(info.p_next).any(|features| (*features).device_coherent_memory != 0);
    if compares != (values("portability") == ["all"]) || is_uncached != names.contains(&UNCACHED) {
        return Err(vk::Result::ERROR_FEATURE_NOT_PRESENT);
    }
    if names.contains(&OLD_ADDRESSES) {
        return Err(vk::Result::ERROR_VALIDATION_FAILED_EXT);
    }
    if has("needs-stores") && !enables_stores(info) {
        return Err(vk::Result::ERROR_FEATURE_NOT_PRESENT);
    }
    // The driver would refuse features that it knows and lacks.
    portability_features(info.p_next).for_each(|features| set_portability(features, false));
    uncached_features(info.p_next).for_each(|features| (*features).device_coherent_memory = vk::FALSE);
    Ok(names.into_iter().filter(|name| !pretended().contains(name)).map(CStr::as_ptr).collect())
}

unsafe fn enables_stores(info: &vk::DeviceCreateInfo) -> bool {
    let chained =
        find::<vk::PhysicalDeviceFeatures2>(info.p_next, vk::StructureType::PHYSICAL_DEVICE_FEATURES_2);
    let mut stated = chained.map(|features| &(*features).features).chain(info.p_enabled_features.as_ref());
    stated.any(|core| core.vertex_pipeline_stores_and_atomics != 0 && core.fragment_stores_and_atomics != 0)
}

type Portability = vk::PhysicalDevicePortabilitySubsetFeaturesKHR<'static>;
type Uncached = vk::PhysicalDeviceCoherentMemoryFeaturesAMD<'static>;

unsafe fn portability_features(chain: *const std::ffi::c_void) -> impl Iterator<Item = *mut Portability> {
    find(chain, vk::StructureType::PHYSICAL_DEVICE_PORTABILITY_SUBSET_FEATURES_KHR)
}

unsafe fn uncached_features(chain: *const std::ffi::c_void) -> impl Iterator<Item = *mut Uncached> {
    find(chain, vk::StructureType::PHYSICAL_DEVICE_COHERENT_MEMORY_FEATURES_AMD)
}

unsafe fn set_portability(features: *mut Portability, has_them: bool) {
    (*features).mutable_comparison_samplers = has_them.into();
    (*features).shader_sample_rate_interpolation_functions = has_them.into();
}

pub unsafe extern "system" fn features(
    physical: vk::PhysicalDevice,
    features: *mut vk::PhysicalDeviceFeatures2,
) {
    (instance(physical).fp_v1_1().get_physical_device_features2)(physical, features);
    portability_features((*features).p_next)
        .for_each(|found| set_portability(found, values("portability") == ["all"]));
    uncached_features((*features).p_next)
        .for_each(|found| (*found).device_coherent_memory = memory_types::has_uncached().into());
    addresses::describe(features);
    let ty = vk::StructureType::PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES_EXT;
    find::<vk::PhysicalDeviceBufferDeviceAddressFeaturesEXT>((*features).p_next, ty)
        .for_each(|found| (*found).buffer_device_address |= u32::from(has("old-addresses")));
}

fn spoil(properties: &mut vk::PhysicalDeviceProperties) {
    properties.device_type =
        if has("discrete") { vk::PhysicalDeviceType::DISCRETE_GPU } else { vk::PhysicalDeviceType::CPU };
    if has("small-limits") {
        let limits = &mut properties.limits;
        limits.max_compute_shared_memory_size = 16_384;
        limits.max_compute_work_group_invocations = 128;
        limits.max_per_stage_descriptor_storage_buffers = 4;
        limits.max_push_constants_size = 128;
    }
}

pub unsafe extern "system" fn properties(
    physical: vk::PhysicalDevice,
    properties: *mut vk::PhysicalDeviceProperties,
) {
    *properties = instance(physical).get_physical_device_properties(physical);
    spoil(&mut *properties);
}

pub unsafe extern "system" fn chained_properties(
    physical: vk::PhysicalDevice,
    properties: *mut vk::PhysicalDeviceProperties2,
) {
    (instance(physical).fp_v1_1().get_physical_device_properties2)(physical, properties);
    spoil(&mut (*properties).properties);
    let ty = vk::StructureType::PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES;
    for found in
        find::<vk::PhysicalDeviceVulkan11Properties>((*properties).p_next, ty).filter(|_| has("small-limits"))
    {
        (*found).max_memory_allocation_size = 1 << 20;
    }
}

pub unsafe extern "system" fn format_properties(
    physical: vk::PhysicalDevice,
    format: vk::Format,
    properties: *mut vk::FormatProperties,
) {
    *properties = instance(physical).get_physical_device_format_properties(physical, format);
    if has("no-linear-filter") {
        (*properties).optimal_tiling_features &= !vk::FormatFeatureFlags::SAMPLED_IMAGE_FILTER_LINEAR;
    }
}
