//! What a physical device is said to have: the abort extensions, and no way around SPIR-V.

use std::ffi::{CStr, CString, c_char, c_void};

use ash::vk;

use crate::instance::{INSTANCES, Instance};
use crate::newer::{self, Described};
use crate::{Hook, chain, guard, guarded};

/// An extension that the layer provides where the driver does not.
pub struct Offer {
    pub name: &'static CStr,
    pub features: vk::StructureType,
    properties: Option<vk::StructureType>,
}

const OFFERS: [Offer; 3] = [
    Offer {
        name: newer::SHADER_ABORT,
        features: newer::ABORT_FEATURES,
        properties: Some(newer::ABORT_PROPERTIES),
    },
    Offer { name: newer::CONSTANT_DATA, features: newer::CONSTANT_DATA_FEATURES, properties: None },
    Offer {
        name: newer::DEVICE_FAULT,
        features: newer::FAULT_FEATURES,
        properties: Some(newer::FAULT_PROPERTIES),
    },
];

/// With these a program makes pipelines from its caches, with no SPIR-V, and would fill those caches
/// with code that writes to a ring which is gone. Without them it falls back.
const HIDDEN: [&CStr; 2] = [ash::ext::shader_module_identifier::NAME, c"VK_KHR_pipeline_binary"];

/// The least that the specification allows.
const LARGEST_ABORT_MESSAGE: u64 = 65_536;

pub fn hook(name: &[u8]) -> Option<Hook> {
    Some(match name.strip_suffix(b"KHR").unwrap_or(name) {
        b"vkEnumerateDeviceExtensionProperties" => extensions as _,
        b"vkGetPhysicalDeviceFeatures2" => features as _,
        b"vkGetPhysicalDeviceProperties2" => properties as _,
        _ => return None,
    })
}

/// The offers that a driver with these extensions leaves to the layer.
pub fn emulated(real: &[CString]) -> Vec<&'static Offer> {
    OFFERS.iter().filter(|offer| !real.iter().any(|name| **name == *offer.name)).collect()
}

unsafe extern "system" fn extensions(
    physical: vk::PhysicalDevice,
    layer: *const c_char,
    count: *mut u32,
    listed: *mut vk::ExtensionProperties,
) -> vk::Result {
    guarded(|| {
        let instance = INSTANCES.of(physical);
        if layer.as_ref().is_some_and(|&first| first != 0) {
            return (instance.below.fp_v1_0().enumerate_device_extension_properties)(
                physical, layer, count, listed,
            );
        }
        let mut all = match instance.below.enumerate_device_extension_properties(physical) {
            Ok(all) => all,
            Err(failure) => return failure,
        };
        all.retain(|one| !one.extension_name_as_c_str().is_ok_and(|name| HIDDEN.contains(&name)));
        let described =
            |offer: &Offer| vk::ExtensionProperties::default().spec_version(1).extension_name(offer.name);
        all.extend(emulated(&instance.extensions(physical)).into_iter().flat_map(described));

        let total = all.len();
        if !listed.is_null() {
            all.truncate(*count as usize);
            listed.copy_from_nonoverlapping(all.as_ptr(), all.len());
        }
        *count = all.len() as u32;
        if all.len() < total { vk::Result::INCOMPLETE } else { vk::Result::SUCCESS }
    })
}

unsafe extern "system" fn features(physical: vk::PhysicalDevice, features: *mut vk::PhysicalDeviceFeatures2) {
    guard((), || {
        let instance = INSTANCES.of(physical);
        let ask_below = || (instance.below.fp_v1_1().get_physical_device_features2)(physical, features);
        query(&instance, physical, features.cast(), ask_below);
        for link in chain::links((*features).p_next) {
            match (*link).s_type {
                vk::StructureType::PHYSICAL_DEVICE_SHADER_MODULE_IDENTIFIER_FEATURES_EXT
                | newer::PIPELINE_BINARY_FEATURES => set(link.cast(), vk::FALSE),
                _ => {}
            }
        }
    })
}

unsafe extern "system" fn properties(
    physical: vk::PhysicalDevice,
    properties: *mut vk::PhysicalDeviceProperties2,
) {
    guard((), || {
        let instance = INSTANCES.of(physical);
        let ask_below = || (instance.below.fp_v1_1().get_physical_device_properties2)(physical, properties);
        query(&instance, physical, properties.cast(), ask_below);
    })
}

/// Fills in the structures of the emulated extensions, and hides them from the layers below meanwhile.
/// A query's chain is writable.
unsafe fn query(
    instance: &Instance,
    physical: vk::PhysicalDevice,
    head: *mut c_void,
    ask_below: impl FnOnce(),
) {
    let is_of = |offer: &Offer, ty: vk::StructureType| offer.features == ty || offer.properties == Some(ty);
    let all: Vec<_> = chain::links(head).collect();
    if !all.iter().any(|&link| OFFERS.iter().any(|offer| is_of(offer, (*link).s_type))) {
        return ask_below();
    }
    let emulated = emulated(&instance.extensions(physical));
    let (own, others): (Vec<_>, Vec<_>) =
        all.iter().partition(|&&link| emulated.iter().any(|offer| is_of(offer, (*link).s_type)));
    relink(&others);
    ask_below();
    relink(&all);
    for link in own {
        match (*link).s_type {
            // `deviceFault`, but no vendor binary and no masked faults.
            newer::FAULT_FEATURES => set(link.cast(), [vk::TRUE, vk::FALSE, vk::FALSE, vk::FALSE]),
            newer::FAULT_PROPERTIES => set(link.cast(), 1_u32),
            newer::ABORT_PROPERTIES => set(link.cast(), LARGEST_ABORT_MESSAGE),
            _ => set(link.cast(), vk::TRUE),
        }
    }
}

unsafe fn relink(links: &[*mut vk::BaseOutStructure<'static>]) {
    for (place, &link) in links.iter().enumerate() {
        (*link).p_next = links.get(place + 1).copied().unwrap_or_default();
    }
}

unsafe fn set<T>(structure: *mut Described<T>, members: T) {
    (*structure).members = members;
}
