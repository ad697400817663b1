//! One dispatch with each kind of binding. It needs `with=recent`.
//!
//! Word `n` of the data is `n`. Bindings 0 and 1 are words 0 to 127 and 64 to 127 of the results. Binding 2 is a
//! uniform buffer from word 128 of the data, and 3 an array of storage buffers from words 192 and 256. Binding 4
//! samples 3 levels of 2 layers, and 5 is a storage image, both as `Image::number` fills them. Bindings 6 and 7
//! are a uniform and a storage texel buffer from word 320. At offset 8, the push constants have the address of
//! 16 bytes that hold the address of the words 70 to 73.

use ash::khr::push_descriptor;
use ash::prelude::VkResult;
use ash::vk::{self, BufferUsageFlags as Usage, DescriptorType as Type, ImageLayout, ImageUsageFlags};

use crate::gpu::{Gpu, PUSHED};
use crate::images::{self, Image};
use crate::shaders::{self, Shader};

const POINT: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;
/// As large as any alignment of an offset.
const STEP: u64 = 256;
const RESULTS: usize = 12;

/// As a template reads them.
#[derive(Clone, Copy)]
#[repr(C)]
union Descriptor {
    buffer: vk::DescriptorBufferInfo,
    image: vk::DescriptorImageInfo,
    texels: vk::BufferView,
}

struct Binding {
    ty: Type,
    elements: Vec<Descriptor>,
}

/// The way is `writes`, `copies`, `template`, `push` or `push-template`. Gives the first results.
pub unsafe fn dispatch(gpu: &Gpu, path: &str, way: &str) -> VkResult<Vec<u32>> {
    let (device, is_pushed) = (&gpu.device, way.starts_with("push"));
    let results = gpu.buffer(3 * STEP, Usage::STORAGE_BUFFER)?;
    let bindings = bindings(gpu, results.raw, is_pushed)?;
    let (set_layout, layout) = layouts(gpu, &bindings, is_pushed)?;
    let pipeline = pipeline(gpu, path, layout)?;
    let words = gpu.buffer_of(&[70_u32, 71, 72, 73], Usage::SHADER_DEVICE_ADDRESS)?;
    let node = gpu.buffer_of(&[gpu.address(words), 0], Usage::SHADER_DEVICE_ADDRESS)?;

    let all = Vec::from_iter(bindings.iter().flat_map(|binding| binding.elements.iter().copied()));
    let template = || template(gpu, &bindings, (set_layout, layout), is_pushed);
    let new_set = || set(gpu, &bindings, set_layout);
    let set = if is_pushed { vk::DescriptorSet::null() } else { new_set()? };
    match way {
        "writes" => device.update_descriptor_sets(&writes(&bindings, set), &[]),
        "template" => device.update_descriptor_set_with_template(set, template()?, all.as_ptr().cast()),
        "copies" => {
            let first = new_set()?;
            let writes = writes(&bindings, first);
            let copy = |write: &vk::WriteDescriptorSet| {
                let copy = vk::CopyDescriptorSet::default().src_set(first).dst_set(set).descriptor_count(1);
                let copy = copy.src_binding(write.dst_binding).dst_binding(write.dst_binding);
                copy.src_array_element(write.dst_array_element).dst_array_element(write.dst_array_element)
            };
            device.update_descriptor_sets(&writes, &[]);
            device.update_descriptor_sets(&[], &Vec::from_iter(writes.iter().map(copy)));
        }
        _ => {}
    }
    let pushed_template = (way == "push-template").then(template).transpose()?;
    gpu.wait(gpu.start(|commands| {
        let pusher = push_descriptor::Device::new(&gpu.instance, device);
        device.cmd_bind_pipeline(commands, POINT, pipeline);
        if let Some(template) = pushed_template {
            pusher.cmd_push_descriptor_set_with_template(commands, template, layout, 0, all.as_ptr().cast());
        } else if is_pushed {
            pusher.cmd_push_descriptor_set(commands, POINT, layout, 0, &writes(&bindings, set));
        } else {
            device.cmd_bind_descriptor_sets(commands, POINT, layout, 0, &[set], &[STEP as u32]);
        }
        let pushed = [0, gpu.address(node)];
        device.cmd_push_constants(commands, layout, PUSHED.stage_flags, 0, bytemuck::cast_slice(&pushed));
        device.cmd_dispatch(commands, 1, 1, 1);
    })?)?;
    Ok(std::slice::from_raw_parts(results.mapped.add(STEP as usize).cast(), RESULTS).to_vec())
}

unsafe fn bindings(gpu: &Gpu, results: vk::Buffer, is_pushed: bool) -> VkResult<Vec<Binding>> {
    let device = &gpu.device;
    let texel_usage = Usage::UNIFORM_TEXEL_BUFFER | Usage::STORAGE_TEXEL_BUFFER;
    let data = gpu.buffer_of(
        &Vec::from_iter(0..384_u32),
        Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER | texel_usage,
    )?;
    let view = vk::BufferViewCreateInfo::default().buffer(data).format(vk::Format::R32_UINT);
    let texels = device.create_buffer_view(&view.offset(5 * STEP).range(STEP), None)?;
    let sampler =
        device.create_sampler(&vk::SamplerCreateInfo::default().max_lod(vk::LOD_CLAMP_NONE), None)?;
    gpu.at_the_end(move |device| {
        device.destroy_buffer_view(texels, None);
        device.destroy_sampler(sampler, None);
    });

    let image = |usage: ImageUsageFlags, levels: u32, layers: u32, image_layout: ImageLayout| {
        let info = images::square(4, vk::Format::R32_UINT, usage | ImageUsageFlags::TRANSFER_DST);
        let image =
            Image::new(gpu, &info.mip_levels(levels).array_layers(layers), vk::ImageAspectFlags::COLOR)?;
        gpu.wait(gpu.start(|commands| image.number(gpu, commands, image_layout))?)?;
        VkResult::Ok(Descriptor {
            image: vk::DescriptorImageInfo { sampler, image_view: image.view, image_layout },
        })
    };
    let part = |buffer: vk::Buffer, first: u64, steps: u64| Descriptor {
        buffer: vk::DescriptorBufferInfo { buffer, offset: first * STEP, range: steps * STEP },
    };
    // Pushed descriptors have no dynamic offsets.
    let uniform = if is_pushed {
        (Type::UNIFORM_BUFFER, vec![part(data, 2, 1)])
    } else {
        (Type::UNIFORM_BUFFER_DYNAMIC, vec![part(data, 1, 1)])
    };
    let all = [
        (Type::STORAGE_BUFFER, vec![part(results, 1, 2)]),
        (Type::STORAGE_BUFFER, vec![part(results, 2, 1)]),
        uniform,
        (Type::STORAGE_BUFFER, vec![part(data, 3, 1), part(data, 4, 1)]),
        (
            Type::COMBINED_IMAGE_SAMPLER,
            vec![image(ImageUsageFlags::SAMPLED, 3, 2, ImageLayout::SHADER_READ_ONLY_OPTIMAL)?],
        ),
        (Type::STORAGE_IMAGE, vec![image(ImageUsageFlags::STORAGE, 1, 1, ImageLayout::GENERAL)?]),
        (Type::UNIFORM_TEXEL_BUFFER, vec![Descriptor { texels }]),
        (Type::STORAGE_TEXEL_BUFFER, vec![Descriptor { texels }]),
    ];
    Ok(all.map(|(ty, elements)| Binding { ty, elements }).into())
}

unsafe fn layouts(
    gpu: &Gpu,
    bindings: &[Binding],
    is_pushed: bool,
) -> VkResult<(vk::DescriptorSetLayout, vk::PipelineLayout)> {
    let declared = Vec::from_iter((0..).zip(bindings).map(|(number, binding)| {
        let one = vk::DescriptorSetLayoutBinding::default().binding(number).descriptor_type(binding.ty);
        one.descriptor_count(binding.elements.len() as u32).stage_flags(vk::ShaderStageFlags::COMPUTE)
    }));
    let mut info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&declared);
    if is_pushed {
        info.flags = vk::DescriptorSetLayoutCreateFlags::PUSH_DESCRIPTOR_KHR;
    }
    let set_layouts = [gpu.device.create_descriptor_set_layout(&info, None)?];
    let info =
        vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts).push_constant_ranges(&[PUSHED]);
    let layout = gpu.device.create_pipeline_layout(&info, None)?;
    gpu.at_the_end(move |device| {
        device.destroy_pipeline_layout(layout, None);
        device.destroy_descriptor_set_layout(set_layouts[0], None);
    });
    Ok((set_layouts[0], layout))
}

/// It requires the smallest subgroup size, where the device lets it.
unsafe fn pipeline(gpu: &Gpu, path: &str, layout: vk::PipelineLayout) -> VkResult<vk::Pipeline> {
    let mut sizes = vk::PhysicalDeviceSubgroupSizeControlProperties::default();
    let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut sizes);
    gpu.instance.get_physical_device_properties2(gpu.physical, &mut properties);
    shaders::pipeline(gpu, &[Shader::read(path)], |stages| {
        let mut size = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default()
            .required_subgroup_size(sizes.min_subgroup_size);
        let mut stage = stages[0];
        if sizes.required_subgroup_size_stages.contains(vk::ShaderStageFlags::COMPUTE) {
            stage = stage.push_next(&mut size);
        }
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
        gpu.device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None)
    })
}

unsafe fn set(
    gpu: &Gpu,
    bindings: &[Binding],
    layout: vk::DescriptorSetLayout,
) -> VkResult<vk::DescriptorSet> {
    let size =
        |one: &Binding| vk::DescriptorPoolSize { ty: one.ty, descriptor_count: one.elements.len() as u32 };
    let sizes = Vec::from_iter(bindings.iter().map(size));
    let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
    let (pool, layouts) = (gpu.device.create_descriptor_pool(&info, None)?, [layout]);
    gpu.at_the_end(move |device| device.destroy_descriptor_pool(pool, None));
    let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
    Ok(gpu.device.allocate_descriptor_sets(&info)?[0])
}

/// Vulkan reads only the pointer that the type calls for.
fn writes(bindings: &[Binding], set: vk::DescriptorSet) -> Vec<vk::WriteDescriptorSet<'_>> {
    let mut writes = Vec::new();
    for (number, binding) in (0..).zip(bindings) {
        // lavapipe 22 pushes every write to the first element.
        let count = if set == vk::DescriptorSet::null() { binding.elements.len() } else { 1 };
        for (index, element) in (0..).zip(&binding.elements).step_by(count) {
            let write =
                vk::WriteDescriptorSet::default().dst_set(set).dst_binding(number).dst_array_element(index);
            let (mut write, element) =
                (write.descriptor_type(binding.ty).descriptor_count(count as u32), &raw const *element);
            (write.p_buffer_info, write.p_image_info) = (element.cast(), element.cast());
            write.p_texel_buffer_view = element.cast();
            writes.push(write);
        }
    }
    writes
}

unsafe fn template(
    gpu: &Gpu,
    bindings: &[Binding],
    (set_layout, layout): (vk::DescriptorSetLayout, vk::PipelineLayout),
    is_pushed: bool,
) -> VkResult<vk::DescriptorUpdateTemplate> {
    let (mut entries, mut offset, stride) = (Vec::new(), 0, size_of::<Descriptor>());
    for (number, Binding { ty, elements }) in (0..).zip(bindings) {
        let entry = vk::DescriptorUpdateTemplateEntry::default().dst_binding(number).descriptor_type(*ty);
        entries.push(entry.descriptor_count(elements.len() as u32).offset(offset).stride(stride));
        offset += elements.len() * stride;
    }
    let mut info = vk::DescriptorUpdateTemplateCreateInfo::default().descriptor_update_entries(&entries);
    info = info.descriptor_set_layout(set_layout).pipeline_bind_point(POINT).pipeline_layout(layout);
    if is_pushed {
        info.template_type = vk::DescriptorUpdateTemplateType::PUSH_DESCRIPTORS_KHR;
    }
    let template = gpu.device.create_descriptor_update_template(&info, None)?;
    gpu.at_the_end(move |device| device.destroy_descriptor_update_template(template, None));
    Ok(template)
}
