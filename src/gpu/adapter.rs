//! A physical device: what it is, and what it has.

use std::collections::BTreeSet;
use std::ffi::CStr;
use std::sync::Arc;

use ash::vk;

use super::features::{self, Chain, Feature};
use super::instance::API_VERSION;
use super::subgroups::Subgroups;
use super::{Doing, Instance};
use crate::Result;
use crate::quirks::Quirks;
use crate::vulkan::GROUPS;

/// A device that has this, as MoltenVK does, must be opened with it.
pub const PORTABILITY_SUBSET: &str = "VK_KHR_portability_subset";
/// The feature of `VK_AMD_device_coherent_memory`.
pub const UNCACHED_MEMORY: &str = "deviceCoherentMemory";
/// A pipeline needs this feature to ask for a subgroup size.
pub const SIZE_CONTROL: &str = "subgroupSizeControl";

#[derive(Clone)]
pub struct Adapter {
    pub(super) instance: Arc<Instance>,
    pub(super) raw: vk::PhysicalDevice,
    pub name: String,
    pub driver: String,
    pub version: u32,
    pub limits: vk::PhysicalDeviceLimits,
    pub largest_allocation: u64,
    pub subgroups: Subgroups,
    /// The flags of the stages that have subgroup ballots.
    pub ballot_stages: u32,
    pub quirks: Quirks,
    /// Its PCI ids, or Khronos's stand-ins for them.
    pub vendor_and_model: (u32, u32),
    pub(super) memory: vk::PhysicalDeviceMemoryProperties,
    kind: vk::PhysicalDeviceType,
    driver_id: vk::DriverId,
    /// The queue families that compute and draw, and that compute alone.
    drawing_family: Option<u32>,
    computing_family: Option<u32>,
    extensions: BTreeSet<String>,
    pub(super) features: BTreeSet<Feature>,
    properties: BTreeSet<&'static str>,
}

fn text(name: std::result::Result<&CStr, std::ffi::FromBytesUntilNulError>) -> String {
    name.unwrap_or_default().to_string_lossy().into_owned()
}

impl Adapter {
    pub(super) fn query(instance: &Arc<Instance>, raw: vk::PhysicalDevice) -> Result<Self> {
        let vulkan = &instance.raw;
        let (mut v11, mut v12) = (
            vk::PhysicalDeviceVulkan11Properties::default(),
            vk::PhysicalDeviceVulkan12Properties::default(),
        );
        // SAFETY: `raw` belongs to the instance, and each structure is asked for only where its
        // version or extension exists.
        let (core, families, extensions, mut chain) = unsafe {
            let core = vulkan.get_physical_device_properties(raw);
            let listed =
                vulkan.enumerate_device_extension_properties(raw).doing("list a device's extensions")?;
            let extensions: BTreeSet<String> =
                listed.iter().map(|one| text(one.extension_name_as_c_str())).collect();
            let mut chain = Chain::new(|group| {
                let is_core = GROUPS[group].is_core();
                GROUPS[group].versions.contains(&minor_version(core.api_version))
                    && (is_core || GROUPS[group].extensions().any(|name| extensions.contains(name)))
            });
            if core.api_version >= vk::API_VERSION_1_2 {
                vulkan.get_physical_device_properties2(
                    raw,
                    &mut vk::PhysicalDeviceProperties2::default().push_next(&mut v11).push_next(&mut v12),
                );
                (vulkan.fp_v1_1().get_physical_device_features2)(raw, chain.link());
            }
            (core, vulkan.get_physical_device_queue_family_properties(raw), extensions, chain)
        };
        let both = vk::QueueFlags::COMPUTE | vk::QueueFlags::GRAPHICS;
        let family = |flags: vk::QueueFlags| {
            families.iter().position(|family| family.queue_flags & both == flags).map(|index| index as u32)
        };
        let features: BTreeSet<Feature> =
            features::all().filter(|&one| chain.flag(one).is_some_and(|flag| *flag != 0)).collect();
        let size_control = features.iter().any(|feature| feature.name == SIZE_CONTROL).then(|| {
            let mut control = vk::PhysicalDeviceSubgroupSizeControlProperties::default();
            let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut control);
            // SAFETY: a device with the feature has the structure.
            unsafe { vulkan.get_physical_device_properties2(raw, &mut all) };
            control
        });
        let quirks = Quirks::of_driver(v12.driver_id, &text(v12.driver_info_as_c_str()))
            .with_subgroups_of(v11.subgroup_size);
        Ok(Self {
            instance: instance.clone(),
            raw,
            name: text(core.device_name_as_c_str()),
            driver: format!("{} {}", text(v12.driver_name_as_c_str()), text(v12.driver_info_as_c_str()))
                .trim()
                .to_owned(),
            version: core.api_version,
            limits: core.limits,
            largest_allocation: v11.max_memory_allocation_size,
            subgroups: Subgroups::new(v11.subgroup_size, size_control, quirks),
            ballot_stages: match v11.subgroup_supported_operations.contains(vk::SubgroupFeatureFlags::BALLOT)
            {
                true => v11.subgroup_supported_stages.as_raw(),
                false => 0,
            },
            quirks,
            vendor_and_model: (core.vendor_id, core.device_id),
            // SAFETY: `raw` belongs to the instance.
            memory: unsafe { vulkan.get_physical_device_memory_properties(raw) },
            kind: core.device_type,
            driver_id: v12.driver_id,
            drawing_family: family(both),
            computing_family: family(vk::QueueFlags::COMPUTE),
            extensions,
            features,
            properties: properties(core.api_version, &v11, &v12)
                .filter_map(|(name, has)| has.then_some(name))
                .collect(),
        })
    }

    /// Whether it has a feature, a property such as `subgroupBallot`, or an extension.
    pub fn has(&self, name: &str) -> bool {
        let is_feature = self.features.iter().any(|feature| feature.goes_by(name));
        is_feature || self.properties.contains(name) || self.extensions.contains(name)
    }

    pub(super) fn buffer_features(&self, format: vk::Format) -> vk::FormatFeatureFlags {
        // SAFETY: the physical device is the instance's.
        unsafe { self.instance.raw.get_physical_device_format_properties(self.raw, format) }.buffer_features
    }

    pub fn takes_attributes_of(&self, format: vk::Format) -> bool {
        self.buffer_features(format).contains(vk::FormatFeatureFlags::VERTEX_BUFFER)
    }

    /// Why it cannot be used, if it cannot.
    pub fn unusable(&self) -> Option<&'static str> {
        match self.queue_family(false) {
            _ if self.version < vk::API_VERSION_1_2 => Some("it lacks Vulkan 1.2"),
            _ if !self.has("bufferDeviceAddress") => Some("it lacks the feature bufferDeviceAddress"),
            _ if self.subgroups.is_overstated => {
                Some("its subgroups are smaller than it says; set LP_NATIVE_VECTOR_WIDTH to 512 or less")
            }
            None => Some("it has no compute queue"),
            Some(_) => None,
        }
    }

    /// Its kind in words, and a rank that is lowest for the best.
    pub fn kind(&self) -> (u32, &'static str) {
        match self.kind {
            vk::PhysicalDeviceType::DISCRETE_GPU => (0, "discrete GPU"),
            vk::PhysicalDeviceType::INTEGRATED_GPU => (1, "integrated GPU"),
            vk::PhysicalDeviceType::VIRTUAL_GPU => (2, "virtual GPU"),
            vk::PhysicalDeviceType::CPU => (3, "CPU"),
            _ => (4, "other"),
        }
    }

    pub fn is_discrete(&self) -> bool {
        self.kind == vk::PhysicalDeviceType::DISCRETE_GPU
    }

    pub fn is_cpu(&self) -> bool {
        self.kind == vk::PhysicalDeviceType::CPU
    }

    pub fn is_lavapipe(&self) -> bool {
        self.driver_id == vk::DriverId::MESA_LLVMPIPE
    }

    pub fn is_nvidias_own(&self) -> bool {
        self.driver_id == vk::DriverId::NVIDIA_PROPRIETARY
    }

    /// The validation layer's errors since the last call.
    pub fn take_reports(&self) -> Vec<String> {
        self.instance.take_reports()
    }

    pub fn can_blend(&self, format: vk::Format) -> bool {
        // SAFETY: the physical device is the instance's.
        let properties = unsafe { self.instance.raw.get_physical_device_format_properties(self.raw, format) };
        properties.optimal_tiling_features.contains(vk::FormatFeatureFlags::COLOR_ATTACHMENT_BLEND)
    }

    pub fn can_filter(&self, format: vk::Format) -> bool {
        // SAFETY: the physical device is the instance's.
        let offered = unsafe { self.instance.raw.get_physical_device_format_properties(self.raw, format) };
        offered.optimal_tiling_features.contains(vk::FormatFeatureFlags::SAMPLED_IMAGE_FILTER_LINEAR)
    }

    /// Whether it lacks something that all of Vulkan has, by the name of its portability feature.
    pub fn leaves_out(&self, feature: &str) -> bool {
        self.extensions.contains(PORTABILITY_SUBSET) && !self.has(feature)
    }

    pub fn can_draw(&self) -> bool {
        self.drawing_family.is_some()
    }

    /// Work that only computes stays off the queue that draws the desktop, whose watchdog is often stricter.
    pub(super) fn queue_family(&self, draws: bool) -> Option<u32> {
        let (best, other) = (self.computing_family, self.drawing_family);
        if draws { other.or(best) } else { best.or(other) }
    }

    /// Whether ordinary pages can serve as its memory at no cost.
    pub fn imports_pages(&self) -> bool {
        cfg!(unix)
            && self.quirks.imports_pages_lazily
            && self.has("VK_EXT_external_memory_host")
            && !self.has_uncached_memory()
    }

    pub(super) fn has_uncached_memory(&self) -> bool {
        self.has(UNCACHED_MEMORY)
    }

    /// Those of the `allowed` memory types that have these flags. One that needs a feature is given only
    /// if it is asked for.
    pub(super) fn memory_types(
        &self,
        allowed: u32,
        wanted: vk::MemoryPropertyFlags,
    ) -> impl Iterator<Item = u32> + use<'_> {
        let special =
            (vk::MemoryPropertyFlags::DEVICE_COHERENT_AMD | vk::MemoryPropertyFlags::PROTECTED) & !wanted;
        (0..self.memory.memory_type_count).filter(move |&index| {
            let (flags, _) = self.memory_type(index);
            allowed & (1 << index) != 0 && flags.contains(wanted) && !flags.intersects(special)
        })
    }

    /// Its flags, and the size of its heap.
    pub(super) fn memory_type(&self, index: u32) -> (vk::MemoryPropertyFlags, u64) {
        let ty = self.memory.memory_types[index as usize];
        (ty.property_flags, self.memory.memory_heaps[ty.heap_index as usize].size)
    }

    pub(super) fn minor_version(&self) -> u32 {
        minor_version(self.version)
    }

    /// The name, if it has that extension.
    pub(super) fn extension(&self, name: &str) -> Option<&str> {
        self.extensions.get(name).map(String::as_str)
    }
}

fn minor_version(version: u32) -> u32 {
    vk::api_version_minor(version).min(vk::api_version_minor(API_VERSION))
}

/// Every word that [`Adapter::has`] can be true of, as far as the tables know.
#[cfg(feature = "cli")]
pub fn vulkan_names() -> impl Iterator<Item = &'static str> {
    let properties = properties(0, &Default::default(), &Default::default()).map(|(name, _)| name);
    let extensions = crate::vulkan::EXTENSIONS.iter().map(|(name, _)| *name);
    features::all().map(|feature| feature.name).chain(properties).chain(extensions)
}

#[cfg(feature = "cli")]
pub fn is_vulkan_name(word: &str) -> bool {
    vulkan_names().any(|name| name == word) || features::all().any(|feature| feature.goes_by(word))
}

/// Each one's name, and whether the device has it.
fn properties(
    version: u32,
    v11: &vk::PhysicalDeviceVulkan11Properties,
    v12: &vk::PhysicalDeviceVulkan12Properties,
) -> impl Iterator<Item = (&'static str, bool)> + use<> {
    use vk::SubgroupFeatureFlags as Subgroup;
    let subgroup = |flag: Subgroup| v11.subgroup_supported_operations.contains(flag);
    let any = |widths: [vk::Bool32; 3]| widths.contains(&vk::TRUE);
    let all = [
        ("subgroupVote", subgroup(Subgroup::VOTE)),
        ("subgroupArithmetic", subgroup(Subgroup::ARITHMETIC)),
        ("subgroupBallot", subgroup(Subgroup::BALLOT)),
        ("subgroupShuffle", subgroup(Subgroup::SHUFFLE)),
        ("subgroupShuffleRelative", subgroup(Subgroup::SHUFFLE_RELATIVE)),
        ("subgroupClustered", subgroup(Subgroup::CLUSTERED)),
        ("subgroupQuad", subgroup(Subgroup::QUAD)),
        (
            "subgroupsInFragmentShaders",
            v11.subgroup_supported_stages.contains(vk::ShaderStageFlags::FRAGMENT),
        ),
        ("subgroupsInVertexShaders", v11.subgroup_supported_stages.contains(vk::ShaderStageFlags::VERTEX)),
        (
            "shaderDenormPreserve",
            any([
                v12.shader_denorm_preserve_float16,
                v12.shader_denorm_preserve_float32,
                v12.shader_denorm_preserve_float64,
            ]),
        ),
        (
            "shaderDenormFlushToZero",
            any([
                v12.shader_denorm_flush_to_zero_float16,
                v12.shader_denorm_flush_to_zero_float32,
                v12.shader_denorm_flush_to_zero_float64,
            ]),
        ),
        (
            "shaderSignedZeroInfNanPreserve",
            any([
                v12.shader_signed_zero_inf_nan_preserve_float16,
                v12.shader_signed_zero_inf_nan_preserve_float32,
                v12.shader_signed_zero_inf_nan_preserve_float64,
            ]),
        ),
        (
            "shaderRoundingModeRTE",
            any([
                v12.shader_rounding_mode_rte_float16,
                v12.shader_rounding_mode_rte_float32,
                v12.shader_rounding_mode_rte_float64,
            ]),
        ),
        (
            "shaderRoundingModeRTZ",
            any([
                v12.shader_rounding_mode_rtz_float16,
                v12.shader_rounding_mode_rtz_float32,
                v12.shader_rounding_mode_rtz_float64,
            ]),
        ),
        // Vulkan 1.3 allows these format by format.
        ("shaderStorageImageReadWithoutFormat", version >= vk::API_VERSION_1_3),
        ("shaderStorageImageWriteWithoutFormat", version >= vk::API_VERSION_1_3),
    ];
    all.into_iter()
}
