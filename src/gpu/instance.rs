//! The loader, the instance, and the validation layer's reports.

use std::ffi::{CStr, c_void};
use std::sync::{Arc, Mutex, PoisonError};

use ash::ext::debug_utils;
use ash::vk;

use super::lifecycle::one_at_a_time;
use super::{Adapter, Doing, loader};
use crate::diagnostic::error;
use crate::{Error, Result};

/// What later versions took in is used through their extensions.
pub(super) const API_VERSION: u32 = vk::API_VERSION_1_3;
const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

type Reports = Mutex<Vec<String>>;

pub struct Instance {
    pub(super) raw: ash::Instance,
    messenger: Option<(debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
    /// Boxed, since the layer holds its address.
    reports: Box<Reports>,
}

fn no_driver(cause: impl std::fmt::Display) -> Error {
    error!(Device, "no Vulkan device was found ({cause})")
        .help("install your GPU's driver, or lavapipe: `apt install mesa-vulkan-drivers`")
}

impl Instance {
    pub fn new(validate: bool) -> Result<Arc<Self>> {
        let loader = loader::load()?;
        let application =
            vk::ApplicationInfo::default().application_name(c"vkprintf").api_version(API_VERSION);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        let (layers, mut extensions) = ([VALIDATION_LAYER.as_ptr()], Vec::new());
        let synchronization = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut features = vk::ValidationFeaturesEXT::default().enabled_validation_features(&synchronization);
        if validate {
            extensions.extend([debug_utils::NAME.as_ptr(), ash::ext::validation_features::NAME.as_ptr()]);
            info = info.enabled_layer_names(&layers).push_next(&mut features);
        }
        // A driver with a portability subset, such as MoltenVK, is listed only on request.
        // SAFETY: the loader is loaded.
        let offered = one_at_a_time(|| unsafe { loader.enumerate_instance_extension_properties(None) })
            .unwrap_or_default();
        if offered
            .iter()
            .any(|one| one.extension_name_as_c_str() == Ok(ash::khr::portability_enumeration::NAME))
        {
            extensions.push(ash::khr::portability_enumeration::NAME.as_ptr());
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }
        // SAFETY: the create info and all that it points at live through the call.
        let raw = one_at_a_time(|| unsafe {
            loader.create_instance(&info.enabled_extension_names(&extensions), None)
        })
        .map_err(|code| match code {
            vk::Result::ERROR_LAYER_NOT_PRESENT => {
                error!(Device, "the Khronos validation layer is not installed")
                    .help("install it: `apt install vulkan-validationlayers`, or the Vulkan SDK")
            }
            _ => no_driver(format_args!("{code:?}")),
        })?;
        let mut instance = Self { raw, messenger: None, reports: Box::default() };
        if validate {
            let utils = debug_utils::Instance::new(loader, &instance.raw);
            let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
                .message_severity(vk::DebugUtilsMessageSeverityFlagsEXT::ERROR)
                .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
                .pfn_user_callback(Some(report))
                .user_data((&raw const *instance.reports).cast_mut().cast());
            // SAFETY: `reports` is dropped only after the messenger is destroyed.
            let messenger = unsafe { utils.create_debug_utils_messenger(&info, None) }
                .doing("listen to the validation layer")?;
            instance.messenger = Some((utils, messenger));
        }
        Ok(Arc::new(instance))
    }

    /// Every device, of which there is at least one.
    pub fn adapters(self: &Arc<Self>) -> Result<Vec<Adapter>> {
        // SAFETY: the instance is alive.
        let devices = one_at_a_time(|| unsafe { self.raw.enumerate_physical_devices() })
            .map_err(|code| no_driver(format_args!("{code:?}")))?;
        if devices.is_empty() {
            return Err(no_driver("no driver offers one"));
        }
        devices.into_iter().map(|device| Adapter::query(self, device)).collect()
    }

    /// The validation errors since the last call.
    pub fn take_reports(&self) -> Vec<String> {
        std::mem::take(&mut self.reports.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

unsafe extern "system" fn report(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    reports: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the user pointer that `Instance::new` gave it.
    let (message, reports) = unsafe { ((*data).message_as_c_str(), &*reports.cast::<Reports>()) };
    reports
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .push(message.unwrap_or_default().to_string_lossy().into_owned());
    vk::FALSE
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: every device holds the instance, so none is left.
        unsafe {
            if let Some((utils, messenger)) = &self.messenger {
                utils.destroy_debug_utils_messenger(*messenger, None);
            }
            one_at_a_time(|| self.raw.destroy_instance(None));
        }
    }
}
