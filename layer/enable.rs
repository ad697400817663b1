//! A device's create info, with what lowered shaders need turned on and what the layer emulates left out.

use std::ffi::{CStr, CString, c_char};

use ash::ext::{buffer_device_address as old_addresses, external_memory_dma_buf, external_memory_host};
use ash::khr::{buffer_device_address, external_memory_fd};
use ash::vk;

use crate::chain::Chain;
use crate::instance::Instance;
use crate::{array, memory, offer};

type Features2 = vk::PhysicalDeviceFeatures2<'static>;
type Features12 = vk::PhysicalDeviceVulkan12Features<'static>;
type Addresses = vk::PhysicalDeviceBufferDeviceAddressFeatures<'static>;
type MemoryModel = vk::PhysicalDeviceVulkanMemoryModelFeatures<'static>;

const FOR_EXPORT: [&CStr; 2] = [external_memory_fd::NAME, external_memory_dma_buf::NAME];
const UNREACHABLE: &str = "the program's chain of features cannot be copied";

/// What a physical device really has.
pub struct Physical {
    pub handle: vk::PhysicalDevice,
    pub properties: vk::PhysicalDeviceProperties,
    /// Zeros before Vulkan 1.2.
    pub driver: vk::PhysicalDeviceDriverProperties<'static>,
    /// None before Vulkan 1.2.
    pub ballot_stages: vk::ShaderStageFlags,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    pub features: vk::PhysicalDeviceFeatures,
    pub extensions: Vec<CString>,
    /// Whether a ring's buffer can be in one.
    pub exports_dma_bufs: bool,
}

impl Physical {
    pub unsafe fn new(instance: &Instance, handle: vk::PhysicalDevice) -> Self {
        let properties = instance.below.get_physical_device_properties(handle);
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
        if properties.api_version >= vk::API_VERSION_1_2 {
            let mut all =
                vk::PhysicalDeviceProperties2::default().push_next(&mut driver).push_next(&mut subgroups);
            instance.below.get_physical_device_properties2(handle, &mut all);
        }
        let extensions = instance.extensions(handle);
        let mut external = vk::ExternalBufferProperties::default();
        let has = |wanted: &CStr| extensions.iter().any(|name| **name == *wanted);
        if properties.api_version >= vk::API_VERSION_1_1 && FOR_EXPORT.into_iter().all(has) {
            let info = vk::PhysicalDeviceExternalBufferInfo::default()
                .usage(memory::USAGE)
                .handle_type(memory::DMA_BUF);
            instance.below.get_physical_device_external_buffer_properties(handle, &info, &mut external);
        }
        // It pointed into the query.
        driver.p_next = std::ptr::null_mut();
        let external = external.external_memory_properties.external_memory_features;
        Self {
            handle,
            properties,
            driver,
            ballot_stages: match subgroups.supported_operations.contains(vk::SubgroupFeatureFlags::BALLOT) {
                true => subgroups.supported_stages,
                false => vk::ShaderStageFlags::empty(),
            },
            memory: instance.below.get_physical_device_memory_properties(handle),
            features: instance.below.get_physical_device_features(handle),
            extensions,
            exports_dma_bufs: external.contains(vk::ExternalMemoryFeatureFlags::EXPORTABLE),
        }
    }

    pub fn name(&self) -> String {
        self.properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn has(&self, extension: &CStr) -> bool {
        self.extensions.iter().any(|name| **name == *extension)
    }
}

pub struct Request<'a> {
    original: vk::DeviceCreateInfo<'a>,
    chain: Chain,
    extensions: Vec<*const c_char>,
    /// Used unless the chain has the core features.
    core: Option<vk::PhysicalDeviceFeatures>,
    /// Whether `vulkanMemoryModelDeviceScope` has been turned on.
    pub has_device_scope: bool,
}

impl<'a> Request<'a> {
    /// The program's own, less what the driver has never heard of.
    pub unsafe fn new(original: vk::DeviceCreateInfo<'a>, physical: &Physical) -> Self {
        let mut request = Self {
            original,
            chain: Chain::new(original.p_next),
            extensions: array(original.pp_enabled_extension_names, original.enabled_extension_count).to_vec(),
            core: original.p_enabled_features.as_ref().copied(),
            has_device_scope: false,
        };
        for offer in offer::emulated(&physical.extensions) {
            request.extensions.retain(|&name| CStr::from_ptr(name) != offer.name);
            request.chain.remove(offer.features);
        }
        request
    }

    /// Adds what a ring needs, or says why the device can have none.
    pub unsafe fn add_ring(&mut self, instance: &Instance, physical: &Physical) -> Result<(), &'static str> {
        // The extension and Vulkan 1.3 each promise the feature.
        let version = physical.properties.api_version;
        let has_extension = version >= vk::API_VERSION_1_1 && physical.has(buffer_device_address::NAME);
        if !has_extension && version < vk::API_VERSION_1_3 {
            return Err("it lacks bufferDeviceAddress");
        }
        if self.has_extension(old_addresses::NAME) {
            return Err(
                "the program enables VK_EXT_buffer_device_address, which rules out bufferDeviceAddress",
            );
        }
        let is_group = self.is_device_group();
        if is_group && !has_group_addresses(instance, physical) {
            return Err("it is one of a device group, and lacks bufferDeviceAddressMultiDevice");
        }
        self.enable_addresses(is_group.into()).ok_or(UNREACHABLE)?;
        self.enable_stores(&physical.features).ok_or(UNREACHABLE)?;
        self.enable_device_scope(instance, physical).ok_or(UNREACHABLE)?;
        // Even where it is core: without the name, RADV 22.3 may leave the ring out of every submission.
        if has_extension {
            self.add_extension(buffer_device_address::NAME);
        }
        if physical.has(external_memory_host::NAME) {
            self.add_extension(external_memory_host::NAME);
        }
        if physical.exports_dma_bufs {
            FOR_EXPORT.into_iter().for_each(|name| self.add_extension(name));
        }
        Ok(())
    }

    /// It points into `self`.
    pub fn info(&self) -> vk::DeviceCreateInfo<'_> {
        let p_enabled_features = self.core.as_ref().map_or(std::ptr::null(), std::ptr::from_ref);
        vk::DeviceCreateInfo { p_next: self.chain.first, p_enabled_features, ..self.original }
            .enabled_extension_names(&self.extensions)
    }

    pub unsafe fn has_extension(&self, wanted: &CStr) -> bool {
        self.extensions.iter().any(|&name| CStr::from_ptr(name) == wanted)
    }

    unsafe fn add_extension(&mut self, name: &'static CStr) {
        if !self.has_extension(name) {
            self.extensions.push(name.as_ptr());
        }
    }

    /// A bit for each that is on, in the order of their structure.
    pub unsafe fn core_features(&self) -> u64 {
        const COUNT: usize = size_of::<vk::PhysicalDeviceFeatures>() / size_of::<vk::Bool32>();
        let core = self.chain.get::<Features2>().map(|all| all.features).or(self.core);
        let members: [vk::Bool32; COUNT] = std::mem::transmute(core.unwrap_or_default());
        members.iter().enumerate().map(|(place, &member)| u64::from(member != vk::FALSE) << place).sum()
    }

    /// Whether it spans several physical devices.
    pub unsafe fn is_device_group(&self) -> bool {
        self.chain
            .get::<vk::DeviceGroupDeviceCreateInfo>()
            .is_some_and(|group| group.physical_device_count > 1)
    }

    /// A feature may stand in only one structure of a chain.
    unsafe fn enable_addresses(&mut self, for_a_group: vk::Bool32) -> Option<()> {
        if self.chain.get::<Features12>().is_some() {
            let features = self.chain.edit::<Features12>()?;
            features.buffer_device_address = vk::TRUE;
            features.buffer_device_address_multi_device |= for_a_group;
            return Some(());
        }
        if self.chain.get::<Addresses>().is_none() {
            self.chain.prepend(Addresses::default());
        }
        let features = self.chain.edit::<Addresses>()?;
        features.buffer_device_address = vk::TRUE;
        features.buffer_device_address_multi_device |= for_a_group;
        Some(())
    }

    unsafe fn enable_stores(&mut self, supported: &vk::PhysicalDeviceFeatures) -> Option<()> {
        let core = match self.chain.get::<Features2>() {
            Some(_) => &mut self.chain.edit::<Features2>()?.features,
            None => self.core.get_or_insert_default(),
        };
        core.vertex_pipeline_stores_and_atomics |= supported.vertex_pipeline_stores_and_atomics;
        core.fragment_stores_and_atomics |= supported.fragment_stores_and_atomics;
        Some(())
    }

    /// Once a device has Vulkan's memory model, even a shader without it needs this for the ring's atomics.
    unsafe fn enable_device_scope(&mut self, instance: &Instance, physical: &Physical) -> Option<()> {
        let supported = || {
            let mut model = MemoryModel::default();
            let mut features = vk::PhysicalDeviceFeatures2::default().push_next(&mut model);
            instance.below.get_physical_device_features2(physical.handle, &mut features);
            model.vulkan_memory_model_device_scope != vk::FALSE
        };
        if self.chain.get::<Features12>().is_some_and(|features| features.vulkan_memory_model != vk::FALSE) {
            self.has_device_scope = supported();
            self.chain.edit::<Features12>()?.vulkan_memory_model_device_scope = self.has_device_scope.into();
        }
        if self.chain.get::<MemoryModel>().is_some_and(|features| features.vulkan_memory_model != vk::FALSE) {
            self.has_device_scope = supported();
            self.chain.edit::<MemoryModel>()?.vulkan_memory_model_device_scope = self.has_device_scope.into();
        }
        Some(())
    }
}

unsafe fn has_group_addresses(instance: &Instance, physical: &Physical) -> bool {
    let mut addresses = Addresses::default();
    let mut features = vk::PhysicalDeviceFeatures2::default().push_next(&mut addresses);
    instance.below.get_physical_device_features2(physical.handle, &mut features);
    addresses.buffer_device_address_multi_device != vk::FALSE
}
