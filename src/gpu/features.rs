//! Device features by their Vulkan names, such as `shaderFloat64`.
//!
//! Every feature structure is a type, a link and then booleans, so one shape serves for them all.

use std::ffi::{CStr, c_void};

use ash::vk;

/// One of Vulkan's feature structures.
pub struct Group {
    structure_type: vk::StructureType,
    /// The version that has it, or the extension.
    pub version: u32,
    pub extension: Option<&'static CStr>,
    /// Each member's name as ash spells it, and its offset.
    members: &'static [(&'static str, usize)],
}

macro_rules! group {
    ($structure:ident, $version:ident, $extension:expr, [$($member:ident)*]) => {
        Group {
            structure_type: <vk::$structure as vk::TaggedStructure>::STRUCTURE_TYPE,
            version: vk::$version,
            extension: $extension,
            members: &[$((stringify!($member), std::mem::offset_of!(vk::$structure, $member))),*],
        }
    };
    ($structure:ident, $extension:literal, [$($member:ident)*]) => {
        group!($structure, API_VERSION_1_2, Some($extension), [$($member)*])
    };
}

macro_rules! core_members {
    ($($member:ident)*) => {
        &[$((stringify!($member), std::mem::offset_of!(vk::PhysicalDeviceFeatures2, features.$member))),*]
    };
}

/// The first is the head of the chain.
pub static GROUPS: &[Group] = &[
    Group {
        structure_type: vk::StructureType::PHYSICAL_DEVICE_FEATURES_2,
        version: vk::API_VERSION_1_1,
        extension: None,
        members: core_members!(
            robust_buffer_access full_draw_index_uint32 image_cube_array independent_blend geometry_shader
            tessellation_shader sample_rate_shading dual_src_blend logic_op multi_draw_indirect depth_clamp
            depth_bounds wide_lines large_points multi_viewport sampler_anisotropy texture_compression_etc2
            texture_compression_astc_ldr texture_compression_bc vertex_pipeline_stores_and_atomics
            fragment_stores_and_atomics shader_tessellation_and_geometry_point_size shader_image_gather_extended
            shader_storage_image_extended_formats shader_storage_image_multisample
            shader_storage_image_read_without_format shader_storage_image_write_without_format
            shader_uniform_buffer_array_dynamic_indexing shader_sampled_image_array_dynamic_indexing
            shader_storage_buffer_array_dynamic_indexing shader_storage_image_array_dynamic_indexing
            shader_clip_distance shader_cull_distance shader_float64 shader_int64 shader_int16
            shader_resource_residency shader_resource_min_lod sparse_binding
        ),
    },
    group!(PhysicalDeviceVulkan11Features, API_VERSION_1_2, None, [
        storage_buffer16_bit_access uniform_and_storage_buffer16_bit_access storage_push_constant16
        storage_input_output16 multiview variable_pointers_storage_buffer variable_pointers protected_memory
        shader_draw_parameters
    ]),
    group!(PhysicalDeviceVulkan12Features, API_VERSION_1_2, None, [
        storage_buffer8_bit_access uniform_and_storage_buffer8_bit_access storage_push_constant8
        shader_buffer_int64_atomics shader_shared_int64_atomics shader_float16 shader_int8 descriptor_indexing
        shader_uniform_texel_buffer_array_dynamic_indexing shader_storage_texel_buffer_array_dynamic_indexing
        shader_uniform_buffer_array_non_uniform_indexing shader_sampled_image_array_non_uniform_indexing
        shader_storage_buffer_array_non_uniform_indexing shader_storage_image_array_non_uniform_indexing
        shader_uniform_texel_buffer_array_non_uniform_indexing shader_storage_texel_buffer_array_non_uniform_indexing
        runtime_descriptor_array scalar_block_layout uniform_buffer_standard_layout shader_subgroup_extended_types
        buffer_device_address vulkan_memory_model vulkan_memory_model_device_scope
        vulkan_memory_model_availability_visibility_chains shader_output_viewport_index shader_output_layer
        subgroup_broadcast_dynamic_id
    ]),
    group!(PhysicalDeviceVulkan13Features, API_VERSION_1_3, None, [
        robust_image_access shader_demote_to_helper_invocation shader_terminate_invocation subgroup_size_control
        shader_zero_initialize_workgroup_memory shader_integer_dot_product maintenance4
    ]),
    group!(PhysicalDeviceShaderAtomicFloatFeaturesEXT, c"VK_EXT_shader_atomic_float", [
        shader_buffer_float32_atomics shader_buffer_float32_atomic_add shader_buffer_float64_atomics
        shader_buffer_float64_atomic_add shader_shared_float32_atomics shader_shared_float32_atomic_add
        shader_shared_float64_atomics shader_shared_float64_atomic_add shader_image_float32_atomics
        shader_image_float32_atomic_add
    ]),
    group!(PhysicalDeviceShaderAtomicFloat2FeaturesEXT, c"VK_EXT_shader_atomic_float2", [
        shader_buffer_float16_atomics shader_buffer_float16_atomic_add shader_buffer_float16_atomic_min_max
        shader_buffer_float32_atomic_min_max shader_buffer_float64_atomic_min_max shader_shared_float16_atomics
        shader_shared_float16_atomic_add shader_shared_float16_atomic_min_max shader_shared_float32_atomic_min_max
        shader_shared_float64_atomic_min_max shader_image_float32_atomic_min_max
    ]),
    group!(
        PhysicalDeviceShaderImageAtomicInt64FeaturesEXT,
        c"VK_EXT_shader_image_atomic_int64",
        [shader_image_int64_atomics]
    ),
    group!(PhysicalDeviceShaderClockFeaturesKHR, c"VK_KHR_shader_clock", [shader_subgroup_clock shader_device_clock]),
    group!(PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR, c"VK_KHR_workgroup_memory_explicit_layout", [
        workgroup_memory_explicit_layout workgroup_memory_explicit_layout_scalar_block_layout
        workgroup_memory_explicit_layout8_bit_access workgroup_memory_explicit_layout16_bit_access
    ]),
    group!(PhysicalDeviceFragmentShaderInterlockFeaturesEXT, c"VK_EXT_fragment_shader_interlock", [
        fragment_shader_sample_interlock fragment_shader_pixel_interlock
    ]),
    group!(
        PhysicalDeviceFragmentShaderBarycentricFeaturesKHR,
        c"VK_KHR_fragment_shader_barycentric",
        [fragment_shader_barycentric]
    ),
    group!(PhysicalDeviceComputeShaderDerivativesFeaturesNV, c"VK_KHR_compute_shader_derivatives", [
        compute_derivative_group_quads compute_derivative_group_linear
    ]),
    group!(PhysicalDeviceCooperativeMatrixFeaturesKHR, c"VK_KHR_cooperative_matrix", [cooperative_matrix]),
    group!(PhysicalDeviceShaderSubgroupRotateFeaturesKHR, c"VK_KHR_shader_subgroup_rotate", [
        shader_subgroup_rotate shader_subgroup_rotate_clustered
    ]),
    group!(
        PhysicalDeviceShaderExpectAssumeFeaturesKHR,
        c"VK_KHR_shader_expect_assume",
        [shader_expect_assume]
    ),
    group!(
        PhysicalDeviceShaderFloatControls2FeaturesKHR,
        c"VK_KHR_shader_float_controls2",
        [shader_float_controls2]
    ),
    group!(
        PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR,
        c"VK_KHR_shader_maximal_reconvergence",
        [shader_maximal_reconvergence]
    ),
    group!(PhysicalDeviceShaderQuadControlFeaturesKHR, c"VK_KHR_shader_quad_control", [shader_quad_control]),
    group!(
        PhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR,
        c"VK_KHR_shader_subgroup_uniform_control_flow",
        [shader_subgroup_uniform_control_flow]
    ),
];

/// A feature, as the index of its group and its offset there.
pub type Feature = (usize, usize);

/// Finds a feature, whatever the case and underscores of `name`.
pub fn find(name: &str) -> Option<Feature> {
    let letters = |name: &str| {
        name.bytes().filter(|&byte| byte != b'_').map(|byte| byte.to_ascii_lowercase()).collect::<Vec<u8>>()
    };
    let wanted = letters(name);
    GROUPS.iter().enumerate().find_map(|(index, group)| {
        group.members.iter().find(|member| letters(member.0) == wanted).map(|member| (index, member.1))
    })
}

pub fn of_group(group: usize) -> impl Iterator<Item = Feature> {
    GROUPS[group].members.iter().map(move |member| (group, member.1))
}

#[repr(C)]
struct Structure {
    structure_type: vk::StructureType,
    next: *mut c_void,
    flags: [vk::Bool32; 64],
}

/// Feature structures for some groups, linked for a call to Vulkan.
pub struct Chain {
    groups: Vec<usize>,
    structures: Vec<Structure>,
}

impl Chain {
    /// The core group is always included.
    pub fn new(includes: impl Fn(usize) -> bool) -> Self {
        let groups: Vec<usize> = (0..GROUPS.len()).filter(|&group| group == 0 || includes(group)).collect();
        let blank = |&group: &usize| Structure {
            structure_type: GROUPS[group].structure_type,
            next: std::ptr::null_mut(),
            flags: [0; 64],
        };
        Self { structures: groups.iter().map(blank).collect(), groups }
    }

    pub fn flag(&mut self, (group, offset): Feature) -> Option<&mut vk::Bool32> {
        let structure = &mut self.structures[self.groups.iter().position(|&held| held == group)?];
        Some(&mut structure.flags[(offset - std::mem::offset_of!(Structure, flags)) / 4])
    }

    /// The head, which is good until the chain is next used.
    pub fn link(&mut self) -> *mut vk::PhysicalDeviceFeatures2<'static> {
        let first = self.structures.as_mut_ptr();
        for index in 1..self.structures.len() {
            // SAFETY: both indices are inside the vector.
            unsafe { (*first.add(index - 1)).next = first.add(index).cast() };
        }
        first.cast()
    }
}
