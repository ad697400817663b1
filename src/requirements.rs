//! What a module asks of a device, read from its capabilities and extensions.

use std::collections::BTreeSet;

use crate::ir::{Shader, Stage};
use crate::spirv::{self, Capability, Instruction, Intrinsic, Op, Scope, StorageClass, view};
use crate::vulkan::{CAPABILITIES, CapabilityRow, GROUPS, Group};

/// A pipeline for a module that needs this feature must ask for full subgroups too.
pub const FULL_SUBGROUPS: &str = "computeFullSubgroups";

/// Vulkan's names for what a module needs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Requirements {
    /// Members of Vulkan's feature structures, such as `bufferDeviceAddress`. With
    /// `computeFullSubgroups`, the pipeline must ask for full subgroups too.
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
        let capabilities: BTreeSet<Capability> = declared.collect();
        let stages: Vec<Stage> = shader.entries.all().iter().filter_map(|entry| entry.stage).collect();
        let mut features = of_capabilities(&capabilities);
        features.extend(stages.iter().flat_map(|&stage| of_stage(stage)));
        features.extend(stages.iter().filter(|_| writes_log).filter_map(|&stage| for_stores(stage)));
        features.extend(of_atomics(shader));
        features.extend(of_clocks(shader));
        if features.contains("variablePointers") {
            features.insert("variablePointersStorageBuffer");
        }
        // From SPIR-V 1.6 on, subgroups are full without being asked.
        if capabilities.contains(&Capability::CooperativeMatrixKHR)
            && shader.preamble.version() < spirv::version(1, 6)
        {
            features.insert(FULL_SUBGROUPS);
        }
        let mut properties: BTreeSet<&str> = capabilities.iter().copied().filter_map(property).collect();
        let for_subgroups = match stages[..] {
            [Stage::Fragment] => Some("subgroupsInFragmentShaders"),
            [Stage::Vertex] => Some("subgroupsInVertexShaders"),
            _ => None,
        };
        let has_subgroups = || shader.functions.instructions().any(Instruction::is_subgroup_operation);
        properties.extend(for_subgroups.filter(|_| has_subgroups()));
        Self {
            features,
            spirv_extensions: shader.preamble.extensions().map(|name| name.to_string()).collect(),
            spirv_version: spirv::major_and_minor(shader.preamble.version()),
            properties,
            capabilities,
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

/// Where any of several features allows a capability, none is named here.
fn of_capabilities(capabilities: &BTreeSet<Capability>) -> BTreeSet<&'static str> {
    let is_declared = |row: &&CapabilityRow| row.capability().is_some_and(|one| capabilities.contains(&one));
    let mut features = BTreeSet::new();
    for row in CAPABILITIES.iter().filter(|row| row.needs_a_feature).filter(is_declared) {
        let names: BTreeSet<&str> = row.features.iter().map(|&(_, name)| name).collect();
        features.extend(names.first().filter(|_| names.len() == 1));
    }
    features
}

/// Atomics on anything but 32-bit integers have a feature for each type, operation and kind of memory.
fn of_atomics(shader: &Shader) -> Vec<&'static str> {
    let types = shader.types();
    let feature = |atomic: view::Atomic| {
        let (scalar, _) = types.shape(types.pointee_of(atomic.pointer))?;
        let memory = match types.class_of(atomic.pointer)? {
            StorageClass::Workgroup => "Shared",
            StorageClass::Image => "Image",
            _ => "Buffer",
        };
        let (kind, operation) = match atomic.op {
            Op::AtomicFAddEXT => ("Float", "Add"),
            Op::AtomicFMinEXT | Op::AtomicFMaxEXT => ("Float", "MinMax"),
            _ => (if scalar.is_float() { "Float" } else { "Int" }, "s"),
        };
        Some(format!("shader{memory}{kind}{}Atomic{operation}", scalar.bits()))
    };
    let used: BTreeSet<String> =
        shader.functions.instructions().filter_map(view::Atomic::of).filter_map(feature).collect();
    used.iter().filter_map(|used| GROUPS.iter().flat_map(Group::members).find(|name| name == used)).collect()
}

/// The registry ties these stages to an extension, and only the specification's text to its features.
fn of_stage(stage: Stage) -> &'static [&'static str] {
    match stage {
        Stage::Task => &["taskShader", "meshShader"],
        Stage::Mesh => &["meshShader"],
        _ => &[],
    }
}

pub(crate) fn for_stores(stage: Stage) -> Option<&'static str> {
    match stage {
        Stage::Fragment => Some("fragmentStoresAndAtomics"),
        Stage::Vertex | Stage::TessellationControl | Stage::TessellationEvaluation | Stage::Geometry => {
            Some("vertexPipelineStoresAndAtomics")
        }
        _ => None,
    }
}

fn of_clocks(shader: &Shader) -> impl Iterator<Item = &'static str> {
    let scopes =
        shader.functions.instructions().filter(|one| one.op() == Op::ReadClockKHR).flat_map(Instruction::ids);
    scopes.map(|scope| match shader.constants().stated_bits(scope) {
        Some(bits) if bits == Scope::Device as u64 => "shaderDeviceClock",
        _ => "shaderSubgroupClock",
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
        SignedZeroInfNanPreserve => "shaderSignedZeroInfNanPreserve",
        RoundingModeRTE => "shaderRoundingModeRTE",
        RoundingModeRTZ => "shaderRoundingModeRTZ",
        StorageImageReadWithoutFormat => "shaderStorageImageReadWithoutFormat",
        StorageImageWriteWithoutFormat => "shaderStorageImageWriteWithoutFormat",
        _ => return None,
    })
}
