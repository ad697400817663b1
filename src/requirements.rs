//! What a module asks of a device, read from its capabilities and extensions.

use std::collections::BTreeSet;

use crate::ir::{Shader, Stage};
use crate::spirv::{self, Capability, Intrinsic};

/// Vulkan's names for what a module needs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Requirements {
    /// Members of Vulkan's feature structures, such as `bufferDeviceAddress`.
    pub features: BTreeSet<&'static str>,
    /// The SPIR-V extensions that the module declares.
    pub spirv_extensions: BTreeSet<String>,
    /// The SPIR-V version, as major and minor.
    pub spirv_version: (u32, u32),
    /// Subgroup operations and float controls, which a device has or lacks but never enables.
    pub(crate) properties: BTreeSet<&'static str>,
    pub(crate) capabilities: BTreeSet<Capability>,
}

impl Requirements {
    pub(crate) fn of(shader: &Shader, writes_log: bool) -> Self {
        debug_assert!(!shader.contains(Intrinsic::Printf), "requirements are those of the lowered module");
        let declared = shader.preamble.capabilities().filter_map(|declared| declared.known());
        let mut features: BTreeSet<&str> = declared.clone().filter_map(feature).collect();
        features.extend(shader.entries.all().iter().filter(|_| writes_log).filter_map(|entry| {
            match entry.stage? {
                Stage::Fragment => Some("fragmentStoresAndAtomics"),
                Stage::Vertex
                | Stage::TessellationControl
                | Stage::TessellationEvaluation
                | Stage::Geometry => Some("vertexPipelineStoresAndAtomics"),
                _ => None,
            }
        }));
        if features.contains("variablePointers") {
            features.insert("variablePointersStorageBuffer");
        }
        Self {
            features,
            spirv_extensions: shader.preamble.extensions().map(|name| name.to_string()).collect(),
            spirv_version: spirv::major_and_minor(shader.preamble.version()),
            properties: declared.clone().filter_map(property).collect(),
            capabilities: declared.collect(),
        }
    }

    /// Adds those of another module that runs on the same device.
    #[cfg(feature = "gpu")]
    pub(crate) fn include(&mut self, other: &Self) {
        self.features.extend(&other.features);
        self.spirv_extensions.extend(other.spirv_extensions.iter().cloned());
        self.spirv_version = self.spirv_version.max(other.spirv_version);
        self.properties.extend(&other.properties);
        self.capabilities.extend(&other.capabilities);
    }
}

/// From the table in the Vulkan specification's appendix on the SPIR-V environment.
fn feature(capability: Capability) -> Option<&'static str> {
    use Capability::*;
    Some(match capability {
        Geometry => "geometryShader",
        Tessellation => "tessellationShader",
        Float64 => "shaderFloat64",
        Float16 => "shaderFloat16",
        Int64 => "shaderInt64",
        Int16 => "shaderInt16",
        Int8 => "shaderInt8",
        Int64Atomics => "shaderBufferInt64Atomics",
        Int64ImageEXT => "shaderImageInt64Atomics",
        AtomicFloat16AddEXT => "shaderBufferFloat16AtomicAdd",
        AtomicFloat32AddEXT => "shaderBufferFloat32AtomicAdd",
        AtomicFloat64AddEXT => "shaderBufferFloat64AtomicAdd",
        AtomicFloat16MinMaxEXT => "shaderBufferFloat16AtomicMinMax",
        AtomicFloat32MinMaxEXT => "shaderBufferFloat32AtomicMinMax",
        AtomicFloat64MinMaxEXT => "shaderBufferFloat64AtomicMinMax",
        TessellationPointSize | GeometryPointSize => "shaderTessellationAndGeometryPointSize",
        ImageGatherExtended => "shaderImageGatherExtended",
        StorageImageMultisample | ImageMSArray => "shaderStorageImageMultisample",
        UniformBufferArrayDynamicIndexing => "shaderUniformBufferArrayDynamicIndexing",
        SampledImageArrayDynamicIndexing => "shaderSampledImageArrayDynamicIndexing",
        StorageBufferArrayDynamicIndexing => "shaderStorageBufferArrayDynamicIndexing",
        StorageImageArrayDynamicIndexing => "shaderStorageImageArrayDynamicIndexing",
        UniformTexelBufferArrayDynamicIndexing => "shaderUniformTexelBufferArrayDynamicIndexing",
        StorageTexelBufferArrayDynamicIndexing => "shaderStorageTexelBufferArrayDynamicIndexing",
        UniformBufferArrayNonUniformIndexing => "shaderUniformBufferArrayNonUniformIndexing",
        SampledImageArrayNonUniformIndexing => "shaderSampledImageArrayNonUniformIndexing",
        StorageBufferArrayNonUniformIndexing => "shaderStorageBufferArrayNonUniformIndexing",
        StorageImageArrayNonUniformIndexing => "shaderStorageImageArrayNonUniformIndexing",
        UniformTexelBufferArrayNonUniformIndexing => "shaderUniformTexelBufferArrayNonUniformIndexing",
        StorageTexelBufferArrayNonUniformIndexing => "shaderStorageTexelBufferArrayNonUniformIndexing",
        RuntimeDescriptorArray => "runtimeDescriptorArray",
        ClipDistance => "shaderClipDistance",
        CullDistance => "shaderCullDistance",
        ImageCubeArray | SampledCubeArray => "imageCubeArray",
        SampleRateShading | InterpolationFunction => "sampleRateShading",
        SparseResidency => "shaderResourceResidency",
        MinLod => "shaderResourceMinLod",
        MultiViewport => "multiViewport",
        DrawParameters => "shaderDrawParameters",
        MultiView => "multiview",
        ShaderLayer => "shaderOutputLayer",
        ShaderViewportIndex => "shaderOutputViewportIndex",
        VariablePointersStorageBuffer => "variablePointersStorageBuffer",
        VariablePointers => "variablePointers",
        StorageBuffer16BitAccess => "storageBuffer16BitAccess",
        UniformAndStorageBuffer16BitAccess => "uniformAndStorageBuffer16BitAccess",
        StoragePushConstant16 => "storagePushConstant16",
        StorageInputOutput16 => "storageInputOutput16",
        StorageBuffer8BitAccess => "storageBuffer8BitAccess",
        UniformAndStorageBuffer8BitAccess => "uniformAndStorageBuffer8BitAccess",
        StoragePushConstant8 => "storagePushConstant8",
        VulkanMemoryModel => "vulkanMemoryModel",
        VulkanMemoryModelDeviceScope => "vulkanMemoryModelDeviceScope",
        PhysicalStorageBufferAddresses => "bufferDeviceAddress",
        DemoteToHelperInvocation => "shaderDemoteToHelperInvocation",
        DotProduct | DotProductInputAll | DotProductInput4x8Bit | DotProductInput4x8BitPacked => {
            "shaderIntegerDotProduct"
        }
        WorkgroupMemoryExplicitLayoutKHR => "workgroupMemoryExplicitLayout",
        WorkgroupMemoryExplicitLayout8BitAccessKHR => "workgroupMemoryExplicitLayout8BitAccess",
        WorkgroupMemoryExplicitLayout16BitAccessKHR => "workgroupMemoryExplicitLayout16BitAccess",
        ShaderClockKHR => "shaderSubgroupClock",
        FragmentShaderSampleInterlockEXT => "fragmentShaderSampleInterlock",
        FragmentShaderPixelInterlockEXT => "fragmentShaderPixelInterlock",
        FragmentBarycentricKHR => "fragmentShaderBarycentric",
        ComputeDerivativeGroupQuadsKHR => "computeDerivativeGroupQuads",
        ComputeDerivativeGroupLinearKHR => "computeDerivativeGroupLinear",
        CooperativeMatrixKHR => "cooperativeMatrix",
        GroupNonUniformRotateKHR => "shaderSubgroupRotate",
        ExpectAssumeKHR => "shaderExpectAssume",
        FloatControls2 => "shaderFloatControls2",
        QuadControlKHR => "shaderQuadControl",
        MeshShadingEXT | MeshShadingNV => "meshShader",
        RayTracingKHR => "rayTracingPipeline",
        RayQueryKHR => "rayQuery",
        TransformFeedback => "transformFeedback",
        GeometryStreams => "geometryStreams",
        _ => return None,
    })
}

fn property(capability: Capability) -> Option<&'static str> {
    use Capability::*;
    Some(match capability {
        GroupNonUniformVote => "subgroupVote",
        GroupNonUniformArithmetic => "subgroupArithmetic",
        GroupNonUniformBallot => "subgroupBallot",
        GroupNonUniformShuffle => "subgroupShuffle",
        GroupNonUniformShuffleRelative => "subgroupShuffleRelative",
        GroupNonUniformClustered => "subgroupClustered",
        GroupNonUniformQuad => "subgroupQuad",
        DenormPreserve => "shaderDenormPreserve",
        DenormFlushToZero => "shaderDenormFlushToZero",
        RoundingModeRTE => "shaderRoundingModeRTE",
        RoundingModeRTZ => "shaderRoundingModeRTZ",
        StorageImageReadWithoutFormat => "shaderStorageImageReadWithoutFormat",
        StorageImageWriteWithoutFormat => "shaderStorageImageWriteWithoutFormat",
        _ => return None,
    })
}
