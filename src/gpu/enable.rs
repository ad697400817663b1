//! Works out the features and extensions that a device must enable for a shader.

use std::collections::BTreeSet;
use std::ffi::CString;

use super::Adapter;
use super::adapter::{PORTABILITY_SUBSET, SIZE_CONTROL, UNCACHED_MEMORY};
use super::features::{self, Feature};
use crate::diagnostic::error;
use crate::spirv::Capability;
use crate::vulkan::{CAPABILITIES, CapabilityRow, EXTENSIONS, GROUPS, SPIRV_EXTENSIONS};
use crate::{Error, Requirements, Result};

/// No capability says whether a shader relies on these, and none can harm one, so they are on
/// wherever they exist. Without robust access, an index out of bounds crashes lavapipe.
const WELCOME: [&str; 25] = [
    "robustBufferAccess",
    "robustImageAccess",
    "scalarBlockLayout",
    "uniformBufferStandardLayout",
    "maintenance4",
    SIZE_CONTROL,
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
    "largePoints",
    "fullDrawIndexUint32",
    "textureCompressionBC",
    "textureCompressionETC2",
    "textureCompressionASTC_LDR",
    "imageCubeArray",
    "shaderBufferFloat32Atomics",
    "shaderSharedFloat32Atomics",
    "shaderImageFloat32Atomics",
];

/// With the first of these on, device scope needs the second, even in a module of the older memory model.
const MEMORY_MODEL: &str = "vulkanMemoryModel";
const DEVICE_SCOPE: &str = "vulkanMemoryModelDeviceScope";

/// A shader that needs the first may rely on the second, and its capabilities do not say.
const COMPANIONS: [(&str, &str); 5] = [
    ("storageBuffer16BitAccess", "uniformAndStorageBuffer16BitAccess"),
    ("uniformAndStorageBuffer16BitAccess", "storageBuffer16BitAccess"),
    ("uniformAndStorageBuffer8BitAccess", "storageBuffer8BitAccess"),
    ("rayQuery", "accelerationStructure"),
    (MEMORY_MODEL, DEVICE_SCOPE),
];

/// The features of the one may not be on beside those of the other.
const EXCLUSIVE_RATES: [Capability; 2] = [Capability::FragmentShadingRateKHR, Capability::FragmentDensityEXT];

const INTERPOLATION: &str = "shaderSampleRateInterpolationFunctions";

/// Parts of the names of features that only a host program can use. Some need others beside them.
const FOR_HOSTS: [&str; 3] = ["CaptureReplay", "multiviewMesh", "ShadingRateMesh"];

/// The registry leaves out the first, which SPIR-V 1.4 took in. For the second it names an extension
/// that may not be enabled beside Vulkan 1.2's addresses, which do the same.
const TAKEN_AS_THEY_ARE: [&str; 2] =
    ["SPV_KHR_no_integer_wrap_decoration", "SPV_EXT_physical_storage_buffer"];

/// What a logical device is created with.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Enabled {
    pub(super) features: BTreeSet<Feature>,
    pub(super) extensions: BTreeSet<CString>,
    pub(super) queue_family: Option<u32>,
}

impl Enabled {
    pub fn covers(&self, other: &Self) -> bool {
        self.features.is_superset(&other.features)
            && self.extensions.is_superset(&other.extensions)
            && self.queue_family == other.queue_family
            && self.forbids_device_scope() == other.forbids_device_scope()
    }

    pub(super) fn forbids_device_scope(&self) -> bool {
        self.has(MEMORY_MODEL) && !self.has(DEVICE_SCOPE)
    }

    fn has(&self, name: &str) -> bool {
        self.features.iter().any(|feature| feature.name == name)
    }
}

impl Adapter {
    /// `draws` is for work that needs a queue that does.
    pub fn enable_for(&self, needs: &Requirements, draws: bool) -> Result<Enabled> {
        if needs.spirv_version >= (1, 6) && self.minor_version() < 3 {
            return Err(self.lacks("Vulkan 1.3, for SPIR-V 1.6"));
        }
        if let Some(name) = needs.features.iter().chain(&needs.properties).find(|name| !self.has(name)) {
            return Err(self.lacks(&format!("the feature {name}")));
        }
        if needs.capabilities.contains(&Capability::InterpolationFunction) && self.leaves_out(INTERPOLATION) {
            return Err(self.lacks(&format!("the feature {INTERPOLATION}")));
        }
        if EXCLUSIVE_RATES.iter().all(|capability| needs.capabilities.contains(capability)) {
            return Err(error!(
                Device,
                "Vulkan opens no device for both a shading rate and a fragment density"
            )
            .help("read either `gl_ShadingRateEXT` or `gl_FragSizeEXT`, in all passes"));
        }
        let mut features = self.features_for_capabilities(needs)?;
        let mut extensions: BTreeSet<&str> = self.extension(PORTABILITY_SUBSET).into_iter().collect();
        for name in &needs.spirv_extensions {
            extensions.extend(self.extension_for(name)?);
        }
        // One capability often stands for several features of an extension, such as shared and image atomics.
        let is_of_an_extension = |feature: &&Feature| {
            GROUPS[feature.group].extensions().any(|name| extensions.contains(name))
                && !FOR_HOSTS.iter().any(|part| feature.name.contains(part))
        };
        features.extend(self.features.iter().filter(is_of_an_extension));

        let companions = COMPANIONS.iter().filter(|pair| needs.features.contains(pair.0)).map(|pair| pair.1);
        for name in needs
            .features
            .iter()
            .copied()
            .chain(companions)
            .chain(WELCOME)
            .chain(["bufferDeviceAddress", UNCACHED_MEMORY])
        {
            if !features.iter().any(|feature| feature.name == name) {
                features.extend(self.features.iter().find(|feature| feature.name == name));
            }
        }
        for group in features.iter().map(|feature| &GROUPS[feature.group]) {
            if !group.extensions().any(|name| extensions.contains(name)) {
                extensions.extend(group.extensions().find_map(|name| self.extension(name)));
            }
        }
        extensions.extend(self.imports_pages().then_some("VK_EXT_external_memory_host"));
        let rows = EXTENSIONS.iter().filter(|(name, _)| extensions.contains(name));
        let dependencies: Vec<&str> = rows.flat_map(|(_, needed)| needed.split_whitespace()).collect();
        extensions.extend(dependencies.into_iter().filter_map(|name| self.extension(name)));
        Ok(Enabled {
            features,
            extensions: extensions.into_iter().filter_map(|name| CString::new(name).ok()).collect(),
            queue_family: self.queue_family(draws),
        })
    }

    fn features_for_capabilities(&self, needs: &Requirements) -> Result<BTreeSet<Feature>> {
        let mut features: BTreeSet<Feature> = BTreeSet::new();
        for row @ &CapabilityRow { needs_a_feature, features: allowing, .. } in CAPABILITIES {
            if !row.capability().is_some_and(|known| needs.capabilities.contains(&known)) {
                continue;
            }
            let named = allowing
                .iter()
                .filter_map(|&(group, name)| features::of_group(group).find(|one| one.name == name));
            let present: Vec<Feature> = named.filter(|feature| self.features.contains(feature)).collect();
            // The registry may name an extension's structure alone, where this device has the core one.
            let by_name = || self.features.iter().find(|feature| feature.name == allowing[0].1).copied();
            let present = if present.is_empty() { by_name().into_iter().collect() } else { present };
            if present.is_empty() && needs_a_feature {
                return Err(self.lacks(&format!("the feature {}", allowing[0].1)));
            }
            // Where core and an extension each have a feature of one name, Vulkan may forbid both at once.
            for feature in present {
                if !features.iter().any(|taken| GROUPS[taken.group].is_core() && taken.name == feature.name) {
                    features.insert(feature);
                }
            }
        }
        Ok(features)
    }

    /// The Vulkan extension to enable for a SPIR-V extension, if one is needed.
    fn extension_for(&self, spirv_name: &str) -> Result<Option<&str>> {
        if TAKEN_AS_THEY_ARE.contains(&spirv_name) {
            return Ok(None);
        }
        let found = match SPIRV_EXTENSIONS.iter().find(|(name, ..)| *name == spirv_name) {
            Some(&(_, core, _)) if core <= self.minor_version() => return Ok(None),
            Some((.., extensions)) => extensions.split_whitespace().find_map(|name| self.extension(name)),
            // One that is newer than the tables mostly shares its name with Vulkan's.
            None => spirv_name.strip_prefix("SPV_").and_then(|name| {
                let candidates = [format!("VK_{name}"), format!("VK_{}", name.replacen('_', "_shader_", 1))];
                candidates.iter().find_map(|candidate| self.extension(candidate))
            }),
        };
        found.map(Some).ok_or_else(|| self.lacks(&format!("support for {spirv_name}")))
    }

    pub fn lacks(&self, what: &str) -> Error {
        error!(Device, "{} lacks {what}, which the shader needs", self.name)
    }
}
