//! Instances, and what their physical devices really have.

use std::ffi::{CStr, CString};
use std::sync::Arc;

use ash::vk;

use crate::loader::{self, Owners};
use crate::parent::Reporter;
use crate::wire::Kind;
use crate::{array, as_function, device, guard, guarded, offer, parent};

pub static INSTANCES: Owners<Instance> = Owners::new();

pub struct Instance {
    pub below: ash::Instance,
    get_below: vk::PFN_vkGetInstanceProcAddr,
    /// None if there was no parent, and the layer is to change nothing.
    pub reporter: Option<Arc<Reporter>>,
    /// Whether the program can name its objects.
    pub has_names: bool,
}

impl Instance {
    pub unsafe fn function(&self, name: &CStr) -> vk::PFN_vkVoidFunction {
        let below = self.function_below(name);
        let own =
            below.and(offer::hook(name.to_bytes())).or_else(|| device::hook(name, below.is_some(), None));
        own.filter(|_| self.reporter.is_some()).map_or(below, as_function)
    }

    pub unsafe fn function_below(&self, name: &CStr) -> vk::PFN_vkVoidFunction {
        (self.get_below)(self.below.handle(), name.as_ptr())
    }

    /// Those of the driver and of the implicit layers below.
    pub unsafe fn extensions(&self, physical: vk::PhysicalDevice) -> Vec<CString> {
        let listed = self.below.enumerate_device_extension_properties(physical).unwrap_or_default();
        listed.iter().filter_map(|one| one.extension_name_as_c_str().ok()).map(CStr::to_owned).collect()
    }
}

pub unsafe extern "system" fn create(
    info: *const vk::InstanceCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    created: *mut vk::Instance,
) -> vk::Result {
    guarded(|| {
        let link = loader::take_link((*info).p_next, vk::StructureType::LOADER_INSTANCE_CREATE_INFO);
        let get_below = link.expect("the loader gives a link").instance_proc;
        let create = get_below(vk::Instance::null(), c"vkCreateInstance".as_ptr());
        let create: vk::PFN_vkCreateInstance = std::mem::transmute(create.expect("every layer has it"));
        let reporter =
            Reporter::open().ok().filter(|_| parent::ask(Kind::Instance, &[]).is_ok()).map(Arc::new);

        // Some drivers have device addresses only as a part of 1.2. The version is only the most that may be used.
        let mut application = (*info).p_application_info.as_ref().copied().unwrap_or_default();
        application.api_version = application.api_version.max(vk::API_VERSION_1_2);
        let raised = (*info).application_info(&application);
        let info = if reporter.is_some() { &raised } else { info };
        let result = parent::while_busy(|| create(info, allocator, created));
        if result == vk::Result::SUCCESS {
            let below = ash::Instance::load(&ash::StaticFn { get_instance_proc_addr: get_below }, *created);
            let extensions = array((*info).pp_enabled_extension_names, (*info).enabled_extension_count);
            let has_names =
                extensions.iter().any(|&name| CStr::from_ptr(name) == ash::ext::debug_utils::NAME);
            INSTANCES.insert(*created, Instance { below, get_below, reporter, has_names });
        }
        result
    })
}

pub unsafe extern "system" fn destroy(handle: vk::Instance, allocator: *const vk::AllocationCallbacks) {
    guard((), || {
        if let Some(instance) = INSTANCES.remove(handle) {
            parent::while_busy(|| (instance.below.fp_v1_0().destroy_instance)(handle, allocator));
        }
    })
}
