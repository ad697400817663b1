//! Traces two rays in a scene of one box, from (0,0,0) to (1,1,1).

use ash::khr::{acceleration_structure, ray_tracing_pipeline};
use ash::prelude::VkResult;
use ash::vk::{self, BufferUsageFlags as Usage};

use crate::gpu::Gpu;
use crate::shaders::{self, Shader};

const POINT: vk::PipelineBindPoint = vk::PipelineBindPoint::RAY_TRACING_KHR;
/// As large as any alignment that a device may ask of these buffers.
const ALIGNMENT: u64 = 256;

/// The shaders are `rgen`, `rmiss`, `rcall`, `rint`, `rahit` and `rchit`. The scene's address follows the value, at offset 8.
pub unsafe fn trace(gpu: &Gpu, paths: &[&str], value: u32) -> VkResult<()> {
    let tracing = ray_tracing_pipeline::Device::new(&gpu.instance, &gpu.device);
    let shaders: Vec<Shader> = paths.iter().map(|path| Shader::read(path)).collect();
    let none = vk::SHADER_UNUSED_KHR;
    let general = vk::RayTracingShaderGroupCreateInfoKHR::default()
        .intersection_shader(none)
        .any_hit_shader(none)
        .closest_hit_shader(none);
    let hit = general.ty(vk::RayTracingShaderGroupTypeKHR::PROCEDURAL_HIT_GROUP).general_shader(none);
    let groups = [
        general.general_shader(0),
        general.general_shader(1),
        general.general_shader(2),
        hit.intersection_shader(3).any_hit_shader(4).closest_hit_shader(5),
    ];
    let pipeline = shaders::pipeline(gpu, &shaders, |stages| {
        let info = vk::RayTracingPipelineCreateInfoKHR::default().stages(stages).groups(&groups);
        let info = info.max_pipeline_ray_recursion_depth(1).layout(gpu.layout);
        tracing.create_ray_tracing_pipelines(Default::default(), Default::default(), &[info], None)
    })?;

    let mut limits = vk::PhysicalDeviceRayTracingPipelinePropertiesKHR::default();
    gpu.instance.get_physical_device_properties2(
        gpu.physical,
        &mut vk::PhysicalDeviceProperties2::default().push_next(&mut limits),
    );
    let size = u64::from(limits.shader_group_handle_size);
    let table = |group: u32| -> VkResult<vk::StridedDeviceAddressRegionKHR> {
        let handle = tracing.get_ray_tracing_shader_group_handles(pipeline, group, 1, size as usize)?;
        let device_address = upload(gpu, &handle, Usage::SHADER_BINDING_TABLE_KHR)?;
        Ok(vk::StridedDeviceAddressRegionKHR { device_address, stride: size, size })
    };
    let (generators, misses, callables, hits, scene) =
        (table(0)?, table(1)?, table(2)?, table(3)?, scene(gpu)?);
    gpu.wait(gpu.start(|commands| {
        gpu.device.cmd_bind_pipeline(commands, POINT, pipeline);
        gpu.feed(commands, POINT, &[value, 0, scene as u32, (scene >> 32) as u32]);
        tracing.cmd_trace_rays(commands, &generators, &misses, &hits, &callables, 2, 1, 1);
    })?)
}

/// The address of a copy of the values.
unsafe fn upload<T>(gpu: &Gpu, values: &[T], usage: Usage) -> VkResult<u64> {
    let buffer = gpu.buffer(size_of_val(values) as u64 + ALIGNMENT, usage | Usage::SHADER_DEVICE_ADDRESS)?;
    let start = gpu.address(buffer.raw);
    let aligned = start.next_multiple_of(ALIGNMENT);
    buffer.mapped.add((aligned - start) as usize).copy_from(values.as_ptr().cast(), size_of_val(values));
    Ok(aligned)
}

unsafe fn scene(gpu: &Gpu) -> VkResult<u64> {
    let input = Usage::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR;
    let corners = [0.0_f32, 0.0, 0.0, 1.0, 1.0, 1.0];
    let data = vk::DeviceOrHostAddressConstKHR { device_address: upload(gpu, &corners, input)? };
    let aabbs = vk::AccelerationStructureGeometryAabbsDataKHR::default()
        .data(data)
        .stride(size_of_val(&corners) as u64);
    let level = vk::AccelerationStructureTypeKHR::BOTTOM_LEVEL;
    let device_handle =
        build(gpu, level, vk::GeometryTypeKHR::AABBS, vk::AccelerationStructureGeometryDataKHR { aabbs })?;

    let instance = vk::AccelerationStructureInstanceKHR {
        transform: vk::TransformMatrixKHR { matrix: [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0.] },
        instance_custom_index_and_mask: vk::Packed24_8::new(0, 0xff),
        instance_shader_binding_table_record_offset_and_flags: vk::Packed24_8::new(0, 0),
        acceleration_structure_reference: vk::AccelerationStructureReferenceKHR { device_handle },
    };
    let data = vk::DeviceOrHostAddressConstKHR { device_address: upload(gpu, &[instance], input)? };
    let instances = vk::AccelerationStructureGeometryInstancesDataKHR::default().data(data);
    let level = vk::AccelerationStructureTypeKHR::TOP_LEVEL;
    build(gpu, level, vk::GeometryTypeKHR::INSTANCES, vk::AccelerationStructureGeometryDataKHR { instances })
}

/// The address of a structure that holds one thing.
unsafe fn build(
    gpu: &Gpu,
    level: vk::AccelerationStructureTypeKHR,
    ty: vk::GeometryTypeKHR,
    data: vk::AccelerationStructureGeometryDataKHR,
) -> VkResult<u64> {
    let structures = acceleration_structure::Device::new(&gpu.instance, &gpu.device);
    let geometries = [vk::AccelerationStructureGeometryKHR::default().geometry_type(ty).geometry(data)];
    let info = vk::AccelerationStructureBuildGeometryInfoKHR::default().ty(level).geometries(&geometries);
    let mut sizes = vk::AccelerationStructureBuildSizesInfoKHR::default();
    structures.get_acceleration_structure_build_sizes(
        vk::AccelerationStructureBuildTypeKHR::DEVICE,
        &info,
        &[1],
        &mut sizes,
    );

    let size = sizes.acceleration_structure_size;
    let storage =
        gpu.buffer(size, Usage::ACCELERATION_STRUCTURE_STORAGE_KHR | Usage::SHADER_DEVICE_ADDRESS)?;
    let place = vk::AccelerationStructureCreateInfoKHR::default().buffer(storage.raw).size(size).ty(level);
    let structure = structures.create_acceleration_structure(&place, None)?;
    let owner = structures.clone();
    gpu.at_the_end(move |_| owner.destroy_acceleration_structure(structure, None));

    let device_address = upload(gpu, &vec![0_u8; sizes.build_scratch_size as usize], Usage::STORAGE_BUFFER)?;
    let info = info
        .dst_acceleration_structure(structure)
        .scratch_data(vk::DeviceOrHostAddressKHR { device_address });
    let range = [vk::AccelerationStructureBuildRangeInfoKHR::default().primitive_count(1)];
    gpu.wait(gpu.start(|commands| {
        structures.cmd_build_acceleration_structures(commands, &[info], &[&range]);
        gpu.barrier(commands, vk::PipelineStageFlags::ALL_COMMANDS, vk::AccessFlags::MEMORY_READ);
    })?)?;
    let info = vk::AccelerationStructureDeviceAddressInfoKHR::default().acceleration_structure(structure);
    Ok(structures.get_acceleration_structure_device_address(&info))
}
