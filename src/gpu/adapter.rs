//! A physical device: what it is, and what it must enable for a shader.

use std::collections::BTreeSet;
use std::ffi::{CStr, CString};
use std::sync::Arc;

use ash::vk;

use super::features::{self, Chain, Feature, GROUPS};
use super::{Doing, Instance};
use crate::diagnostic::error;
use crate::{Requirements, Result};

/// No capability says whether a shader relies on these, and none can harm one, so they are on
/// wherever they exist. Without robust access, an index out of bounds crashes lavapipe.
const WELCOME: [&str; 15] = [
    "robustBufferAccess",
    "robustImageAccess",
    "scalarBlockLayout",
    "uniformBufferStandardLayout",
    "maintenance4",
    "shaderSubgroupExtendedTypes",
    "subgroupBroadcastDynamicId",
    "shaderZeroInitializeWorkgroupMemory",
    "shaderTerminateInvocation",
    "shaderStorageImageExtendedFormats",
    "shaderUniformBufferArrayDynamicIndexing",
    "shaderSampledImageArrayDynamicIndexing",
    "shaderStorageBufferArrayDynamicIndexing",
    "shaderStorageImageArrayDynamicIndexing",
    "independentBlend",
];

/// A shader that needs the first may rely on the second, and its capabilities do not say.
const COMPANIONS: [(&str, &str); 2] = [
    ("shaderBufferInt64Atomics", "shaderSharedInt64Atomics"),
    ("storageBuffer16BitAccess", "uniformAndStorageBuffer16BitAccess"),
];

/// SPIR-V extensions that Vulkan 1.2 takes as they are, less their `SPV_` prefix.
const CORE_EXTENSIONS: &str = "KHR_variable_pointers KHR_shader_draw_parameters KHR_8bit_storage KHR_16bit_storage \
    KHR_float_controls KHR_storage_buffer_storage_class EXT_shader_viewport_index_layer EXT_descriptor_indexing \
    KHR_vulkan_memory_model KHR_physical_storage_buffer EXT_physical_storage_buffer KHR_multiview KHR_device_group \
    KHR_no_integer_wrap_decoration";
const CORE_1_3_EXTENSIONS: &str =
    "EXT_demote_to_helper_invocation KHR_terminate_invocation KHR_integer_dot_product KHR_non_semantic_info";

/// SPIR-V extensions whose Vulkan extension is not named after them.
const RENAMED_EXTENSIONS: [(&str, &str); 6] = [
    ("EXT_shader_atomic_float_add", "VK_EXT_shader_atomic_float"),
    ("EXT_shader_atomic_float_min_max", "VK_EXT_shader_atomic_float2"),
    ("EXT_shader_atomic_float16_add", "VK_EXT_shader_atomic_float2"),
    ("EXT_shader_image_int64", "VK_EXT_shader_image_atomic_int64"),
    ("KHR_shader_ballot", "VK_EXT_shader_subgroup_ballot"),
    ("KHR_subgroup_vote", "VK_EXT_shader_subgroup_vote"),
];

#[derive(Clone)]
pub struct Adapter {
    pub(super) instance: Arc<Instance>,
    pub(super) raw: vk::PhysicalDevice,
    pub name: String,
    pub driver: String,
    pub version: u32,
    pub limits: vk::PhysicalDeviceLimits,
    pub largest_allocation: u64,
    kind: vk::PhysicalDeviceType,
    driver_id: vk::DriverId,
    vendor: u32,
    /// A queue family that computes, and whether it also draws.
    pub(super) queue: Option<(u32, bool)>,
    extensions: BTreeSet<String>,
    features: BTreeSet<Feature>,
    properties: BTreeSet<&'static str>,
}

/// What a logical device is created with.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Enabled {
    pub(super) features: BTreeSet<Feature>,
    pub(super) extensions: BTreeSet<CString>,
}

impl Enabled {
    pub fn covers(&self, other: &Self) -> bool {
        self.features.is_superset(&other.features) && self.extensions.is_superset(&other.extensions)
    }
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
            let has = |name: &CStr| extensions.contains(&*name.to_string_lossy());
            let mut chain = Chain::new(|group| {
                GROUPS[group].version <= core.api_version && GROUPS[group].extension.is_none_or(has)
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
        let family =
            |flags: vk::QueueFlags| families.iter().position(|family| family.queue_flags.contains(flags));
        let drawing = family(vk::QueueFlags::COMPUTE | vk::QueueFlags::GRAPHICS);
        Ok(Self {
            instance: instance.clone(),
            raw,
            name: text(core.device_name_as_c_str()),
            driver: format!("{} {}", text(v12.driver_name_as_c_str()), text(v12.driver_info_as_c_str())),
            version: core.api_version,
            limits: core.limits,
            largest_allocation: v11.max_memory_allocation_size,
            kind: core.device_type,
            driver_id: v12.driver_id,
            vendor: core.vendor_id,
            queue: drawing.or(family(vk::QueueFlags::COMPUTE)).map(|index| (index as u32, drawing.is_some())),
            extensions,
            features: (0..GROUPS.len())
                .flat_map(features::of_group)
                .filter(|&one| chain.flag(one).is_some_and(|flag| *flag != 0))
                .collect(),
            properties: properties(core.api_version, &v11, &v12),
        })
    }

    /// Whether it has a feature, a property such as `subgroupBallot`, or an extension.
    pub fn has(&self, name: &str) -> bool {
        let is_feature = features::find(name).is_some_and(|feature| self.features.contains(&feature));
        is_feature || self.properties.contains(name) || self.extensions.contains(name)
    }

    /// Why it cannot be used, if it cannot.
    pub fn unusable(&self) -> Option<&'static str> {
        match self.queue {
            _ if self.version < vk::API_VERSION_1_2 => Some("it lacks Vulkan 1.2"),
            _ if !self.has("bufferDeviceAddress") => Some("it lacks the feature bufferDeviceAddress"),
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

    pub fn is_lavapipe(&self) -> bool {
        self.driver_id == vk::DriverId::MESA_LLVMPIPE
    }

    /// Whether it is a lavapipe from before the loop budget was lifted.
    pub fn limits_loops(&self) -> bool {
        let major = self
            .driver
            .split("Mesa ")
            .nth(1)
            .and_then(|version| version.split('.').next()?.parse::<u32>().ok());
        self.is_lavapipe() && major.is_some_and(|major| major < 26)
    }

    /// The validation layer's errors since the last call.
    pub fn take_reports(&self) -> Vec<String> {
        self.instance.take_reports()
    }

    pub fn can_draw(&self) -> bool {
        self.queue.is_some_and(|(_, draws)| draws)
    }

    /// Whether a barrier is known not to wait for invocations that have returned: NVIDIA and AMD
    /// document it, and lavapipe is tested for it.
    pub fn barriers_ignore_exited(&self) -> bool {
        self.is_lavapipe() || [0x10de, 0x1002].contains(&self.vendor)
    }

    /// Whether ordinary pages can serve as its memory at no cost. A GPU would pin them all.
    pub fn imports_pages(&self) -> bool {
        cfg!(unix) && self.is_lavapipe() && self.has("VK_EXT_external_memory_host")
    }

    pub fn enable_for(&self, needs: &Requirements) -> Result<Enabled> {
        let lacks = |what: String| error!(Device, "{} lacks {what}, which the shader needs", self.name);
        if needs.spirv_version >= (1, 6) && self.version < vk::API_VERSION_1_3 {
            return Err(lacks("Vulkan 1.3, for SPIR-V 1.6".to_owned()));
        }
        let required = || needs.features.iter().chain(&needs.properties).copied();
        if let Some(name) = required().find(|name| !self.has(name)) {
            return Err(lacks(format!("the feature {name}")));
        }
        let mut wanted: Vec<&str> = required().chain(WELCOME).chain(["bufferDeviceAddress"]).collect();
        wanted.extend(COMPANIONS.iter().filter(|pair| needs.features.contains(pair.0)).map(|pair| pair.1));
        let mut features: BTreeSet<Feature> = wanted.into_iter().filter_map(features::find).collect();

        let mut extensions: BTreeSet<String> = BTreeSet::new();
        for name in &needs.spirv_extensions {
            extensions.extend(self.extension_for(name).ok_or_else(|| lacks(format!("support for {name}")))?);
        }
        let of_group = |group: usize| GROUPS[group].extension.map(|name| name.to_string_lossy().into_owned());
        extensions.extend(features.iter().filter_map(|feature| of_group(feature.0)));
        extensions.extend(
            extensions
                .contains("VK_EXT_shader_atomic_float2")
                .then(|| "VK_EXT_shader_atomic_float".to_owned()),
        );
        // One capability often stands for several features of an extension, such as shared and image atomics.
        let groups =
            (0..GROUPS.len()).filter(|&group| of_group(group).is_some_and(|name| extensions.contains(&name)));
        features.extend(groups.flat_map(features::of_group));
        features.retain(|feature| self.features.contains(feature));

        extensions.extend(self.imports_pages().then(|| "VK_EXT_external_memory_host".to_owned()));
        extensions.extend(self.extensions.get("VK_KHR_portability_subset").cloned());
        Ok(Enabled {
            features,
            extensions: extensions.into_iter().filter_map(|name| CString::new(name).ok()).collect(),
        })
    }

    /// None if the device lacks it; otherwise the Vulkan extension to enable, if one is needed.
    fn extension_for(&self, spirv_name: &str) -> Option<Option<String>> {
        let name = spirv_name.strip_prefix("SPV_")?;
        let is_in = |list: &str| list.split(' ').any(|listed| listed == name);
        if is_in(CORE_EXTENSIONS) || (is_in(CORE_1_3_EXTENSIONS) && self.version >= vk::API_VERSION_1_3) {
            return Some(None);
        }
        let renamed = RENAMED_EXTENSIONS.iter().find(|pair| pair.0 == name).map(|pair| pair.1.to_owned());
        let mut candidates = renamed
            .into_iter()
            .chain([format!("VK_{name}"), format!("VK_{}", name.replacen('_', "_shader_", 1))]);
        candidates.find(|candidate| self.extensions.contains(candidate)).map(Some)
    }
}

fn properties(
    version: u32,
    v11: &vk::PhysicalDeviceVulkan11Properties,
    v12: &vk::PhysicalDeviceVulkan12Properties,
) -> BTreeSet<&'static str> {
    use vk::SubgroupFeatureFlags as Subgroup;
    let subgroup = |flag: Subgroup| v11.subgroup_supported_operations.contains(flag);
    let all = [
        ("subgroupVote", subgroup(Subgroup::VOTE)),
        ("subgroupArithmetic", subgroup(Subgroup::ARITHMETIC)),
        ("subgroupBallot", subgroup(Subgroup::BALLOT)),
        ("subgroupShuffle", subgroup(Subgroup::SHUFFLE)),
        ("subgroupShuffleRelative", subgroup(Subgroup::SHUFFLE_RELATIVE)),
        ("subgroupClustered", subgroup(Subgroup::CLUSTERED)),
        ("subgroupQuad", subgroup(Subgroup::QUAD)),
        (
            "shaderDenormPreserve",
            v12.shader_denorm_preserve_float16 | v12.shader_denorm_preserve_float32 != 0,
        ),
        (
            "shaderDenormFlushToZero",
            v12.shader_denorm_flush_to_zero_float16 | v12.shader_denorm_flush_to_zero_float32 != 0,
        ),
        (
            "shaderRoundingModeRTE",
            v12.shader_rounding_mode_rte_float16 | v12.shader_rounding_mode_rte_float32 != 0,
        ),
        (
            "shaderRoundingModeRTZ",
            v12.shader_rounding_mode_rtz_float16 | v12.shader_rounding_mode_rtz_float32 != 0,
        ),
        // Vulkan 1.3 allows these format by format.
        ("shaderStorageImageReadWithoutFormat", version >= vk::API_VERSION_1_3),
        ("shaderStorageImageWriteWithoutFormat", version >= vk::API_VERSION_1_3),
    ];
    all.into_iter().filter(|(_, present)| *present).map(|(name, _)| name).collect()
}
