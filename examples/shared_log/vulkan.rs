//! The least Vulkan that dispatches a compute shader: a stand-in for your own engine. It uses nothing of vkprintf.

use std::ffi::CStr;

use ash::prelude::VkResult;
use ash::vk;

pub struct Vulkan {
    pub device: ash::Device,
    pub instance: ash::Instance,
    _loader: ash::Entry,
    queue_family: u32,
    memory_type: u32,
}

/// A buffer that the host has mapped.
pub struct Buffer<'a> {
    pub address: u64,
    pub bytes: &'a mut [u8],
    raw: vk::Buffer,
    memory: vk::DeviceMemory,
    device: &'a ash::Device,
}

impl Vulkan {
    /// Opens the first device, with buffer device addresses.
    pub fn new() -> Result<Self, Box<dyn std::error::Error>> {
        Self::with(&[], &mut [])
    }

    /// As [`Self::new`], with these extensions and their features too.
    pub fn with(
        extensions: &[&CStr],
        features: &mut [&mut dyn vk::ExtendsDeviceCreateInfo],
    ) -> Result<Self, Box<dyn std::error::Error>> {
        // SAFETY: each create info is valid and lives through its call.
        unsafe {
            let loader = ash::Entry::load()?;
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
            let instance = loader
                .create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
            let physical = *instance.enumerate_physical_devices()?.first().ok_or("no device")?;
            let families = instance.get_physical_device_queue_family_properties(physical);
            let computes =
                |family: &vk::QueueFamilyProperties| family.queue_flags.contains(vk::QueueFlags::COMPUTE);
            let queue_family = families.iter().position(computes).ok_or("no compute queue")? as u32;
            let mappable = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
            let types = instance.get_physical_device_memory_properties(physical).memory_types;
            let memory_type = types
                .iter()
                .position(|ty| ty.property_flags.contains(mappable))
                .ok_or("no mappable memory")? as u32;

            let queues = [vk::DeviceQueueCreateInfo::default()
                .queue_family_index(queue_family)
                .queue_priorities(&[1.0])];
            let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
            let mut addresses = vk::PhysicalDeviceVulkan12Features::default().buffer_device_address(true);
            let mut info = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(&names)
                .push_next(&mut addresses);
            for structure in features {
                info = info.push_next(*structure);
            }
            let device = instance.create_device(physical, &info, None)?;
            Ok(Self { device, instance, _loader: loader, queue_family, memory_type })
        }
    }

    pub fn buffer(&self, size: usize) -> VkResult<Buffer<'_>> {
        let (device, usage) = (
            &self.device,
            vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS,
        );
        // SAFETY: the memory is bound once, and stays mapped for as long as the buffer lives.
        unsafe {
            let raw = device
                .create_buffer(&vk::BufferCreateInfo::default().size(size as u64).usage(usage), None)?;
            let mut flags =
                vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
            let info = vk::MemoryAllocateInfo::default()
                .allocation_size(device.get_buffer_memory_requirements(raw).size);
            let memory = device
                .allocate_memory(&info.memory_type_index(self.memory_type).push_next(&mut flags), None)?;
            device.bind_buffer_memory(raw, memory, 0)?;
            let mapped = device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?;
            let address =
                device.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(raw));
            Ok(Buffer {
                address,
                bytes: std::slice::from_raw_parts_mut(mapped.cast(), size),
                raw,
                memory,
                device,
            })
        }
    }

    /// Runs `main` and waits. `bound` is a buffer and its size for set 0, binding 0.
    pub fn dispatch(
        &self,
        spirv: &[u32],
        constants: &[(u32, u32)],
        bound: Option<(&Buffer, u64)>,
        groups: [u32; 3],
    ) -> VkResult<()> {
        let (device, storage) = (&self.device, vk::DescriptorType::STORAGE_BUFFER);
        let entry = |(&(constant_id, _), index): (&(u32, u32), u32)| vk::SpecializationMapEntry {
            constant_id,
            offset: 4 * index,
            size: 4,
        };
        let entries: Vec<_> = constants.iter().zip(0..).map(entry).collect();
        let values: Vec<u8> = constants.iter().flat_map(|(_, value)| value.to_ne_bytes()).collect();
        let specialization = vk::SpecializationInfo::default().map_entries(&entries).data(&values);
        // SAFETY: each create info is valid and lives through its call, and the queue is idle or lost before anything is destroyed.
        unsafe {
            let binding = [vk::DescriptorSetLayoutBinding::default()
                .descriptor_type(storage)
                .descriptor_count(1)
                .stage_flags(vk::ShaderStageFlags::COMPUTE)];
            let set_layout = [device.create_descriptor_set_layout(
                &vk::DescriptorSetLayoutCreateInfo::default().bindings(&binding),
                None,
            )?];
            let layout = device.create_pipeline_layout(
                &vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layout),
                None,
            )?;
            let module =
                device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(spirv), None)?;
            let stage = vk::PipelineShaderStageCreateInfo::default()
                .stage(vk::ShaderStageFlags::COMPUTE)
                .module(module)
                .name(c"main");
            let info = vk::ComputePipelineCreateInfo::default()
                .stage(stage.specialization_info(&specialization))
                .layout(layout);
            let pipeline = device
                .create_compute_pipelines(vk::PipelineCache::null(), &[info], None)
                .map_err(|(_, code)| code)?[0];

            let sizes = [vk::DescriptorPoolSize { ty: storage, descriptor_count: 1 }];
            let sets = device.create_descriptor_pool(
                &vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes),
                None,
            )?;
            let set = device.allocate_descriptor_sets(
                &vk::DescriptorSetAllocateInfo::default().descriptor_pool(sets).set_layouts(&set_layout),
            )?;
            if let Some((buffer, range)) = bound {
                let info = [vk::DescriptorBufferInfo { buffer: buffer.raw, offset: 0, range }];
                device.update_descriptor_sets(
                    &[vk::WriteDescriptorSet::default()
                        .dst_set(set[0])
                        .descriptor_type(storage)
                        .buffer_info(&info)],
                    &[],
                );
            }

            let pool = device.create_command_pool(
                &vk::CommandPoolCreateInfo::default().queue_family_index(self.queue_family),
                None,
            )?;
            let commands = device.allocate_command_buffers(
                &vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1),
            )?;
            device.begin_command_buffer(commands[0], &Default::default())?;
            device.cmd_bind_pipeline(commands[0], vk::PipelineBindPoint::COMPUTE, pipeline);
            device.cmd_bind_descriptor_sets(
                commands[0],
                vk::PipelineBindPoint::COMPUTE,
                layout,
                0,
                &set,
                &[],
            );
            device.cmd_dispatch(commands[0], groups[0], groups[1], groups[2]);
            // The host may read the log only after this barrier.
            let to_host = vk::MemoryBarrier::default()
                .src_access_mask(vk::AccessFlags::SHADER_WRITE)
                .dst_access_mask(vk::AccessFlags::HOST_READ);
            let (from, to) = (vk::PipelineStageFlags::COMPUTE_SHADER, vk::PipelineStageFlags::HOST);
            device.cmd_pipeline_barrier(commands[0], from, to, Default::default(), &[to_host], &[], &[]);
            device.end_command_buffer(commands[0])?;
            let queue = device.get_device_queue(self.queue_family, 0);
            device.queue_submit(
                queue,
                &[vk::SubmitInfo::default().command_buffers(&commands)],
                vk::Fence::null(),
            )?;
            let waited = device.queue_wait_idle(queue);

            device.destroy_command_pool(pool, None);
            device.destroy_descriptor_pool(sets, None);
            device.destroy_pipeline(pipeline, None);
            device.destroy_shader_module(module, None);
            device.destroy_pipeline_layout(layout, None);
            device.destroy_descriptor_set_layout(set_layout[0], None);
            waited
        }
    }
}

impl Drop for Buffer<'_> {
    fn drop(&mut self) {
        // SAFETY: every dispatch has been waited for.
        unsafe {
            self.device.destroy_buffer(self.raw, None);
            self.device.free_memory(self.memory, None);
        }
    }
}

impl Drop for Vulkan {
    fn drop(&mut self) {
        // SAFETY: buffers borrow the device, so none is left.
        unsafe {
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}
