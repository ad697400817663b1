//! The one descriptor set of a pass.

use std::sync::Arc;

use ash::vk;

use super::context::Owned;
use super::resources::{LAYOUT, Resource};
use super::{Binding, Context, Doing, Stages, sampler};
use crate::Result;
use crate::diagnostic::ensure;
use crate::vulkan::state::SamplerState;

pub struct Descriptors {
    pub set: vk::DescriptorSet,
    pub layout: Owned<vk::DescriptorSetLayout>,
    _pool: Owned<vk::DescriptorPool>,
    samplers: Vec<(SamplerState, Owned<vk::Sampler>)>,
}

impl Descriptors {
    pub fn new(context: &Arc<Context>, bindings: &[Binding], resources: &[&Resource]) -> Result<Self> {
        for stage in [Stages::COMPUTE, Stages::VERTEX, Stages::FRAGMENT] {
            check_counts(&context.adapter.limits, bindings, stage)?;
        }
        let device = &context.device;
        let declare = |(binding, number): (&Binding, u32)| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(number)
                .descriptor_type(binding.ty)
                .descriptor_count(binding.elements.len() as u32)
                .stage_flags(binding.stage)
        };
        let declared: Vec<_> = bindings.iter().zip(0..).map(declare).collect();
        // A pool may not be empty.
        let mut sizes = vec![vk::DescriptorPoolSize { ty: vk::DescriptorType::SAMPLER, descriptor_count: 1 }];
        sizes.extend(declared.iter().map(|one| vk::DescriptorPoolSize {
            ty: one.descriptor_type,
            descriptor_count: one.descriptor_count,
        }));
        // SAFETY: each create info is valid and lives through its call; the pool has room for the one set.
        let mut descriptors = unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&declared);
            let layout =
                context.own(device.create_descriptor_set_layout(&info, None), "lay out the descriptors")?;
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            let pool = context.own(device.create_descriptor_pool(&info, None), "create a descriptor pool")?;
            let info = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(pool.raw)
                .set_layouts(std::slice::from_ref(&layout.raw));
            let set = device.allocate_descriptor_sets(&info).doing("allocate the descriptors")?[0];
            Self { set, layout, _pool: pool, samplers: Vec::new() }
        };
        for (binding, number) in bindings.iter().zip(0..) {
            descriptors.write(context, binding, number, resources)?;
        }
        Ok(descriptors)
    }

    fn write(
        &mut self,
        context: &Arc<Context>,
        binding: &Binding,
        number: u32,
        resources: &[&Resource],
    ) -> Result<()> {
        let (mut buffers, mut texel_views, mut images) = (Vec::new(), Vec::new(), Vec::new());
        for element in &binding.elements {
            let sampler = element.sampler.map(|sampler| self.sampler(context, sampler)).transpose()?;
            let sampled = vk::DescriptorImageInfo::default().sampler(sampler.unwrap_or_default());
            match element.blob.map(|blob| resources[blob]) {
                Some(Resource::Buffer { view: Some(view), .. }) => texel_views.push(view.raw),
                Some(&Resource::Buffer { ref buffer, offset, size, .. }) => {
                    let range = range_of(size, binding.ty, &context.adapter.limits);
                    buffers.push(vk::DescriptorBufferInfo { buffer: buffer.raw(), offset, range })
                }
                Some(Resource::Image { views: Some(views), .. }) => {
                    let is_stored_to = binding.ty == vk::DescriptorType::STORAGE_IMAGE;
                    images.push(
                        sampled
                            .image_view(if is_stored_to { views.written() } else { views.sampled.raw })
                            .image_layout(LAYOUT),
                    )
                }
                _ => images.push(sampled),
            }
        }
        let write = vk::WriteDescriptorSet::default()
            .dst_set(self.set)
            .dst_binding(number)
            .descriptor_type(binding.ty);
        let write = match (&buffers[..], &texel_views[..]) {
            ([], []) => write.image_info(&images),
            ([], _) => write.texel_buffer_view(&texel_views),
            _ => write.buffer_info(&buffers),
        };
        // SAFETY: the write matches the set's layout, and the set is not yet in use.
        unsafe { context.device.update_descriptor_sets(&[write], &[]) };
        Ok(())
    }

    fn sampler(&mut self, context: &Arc<Context>, state: SamplerState) -> Result<vk::Sampler> {
        if let Some((_, made)) = self.samplers.iter().find(|(known, _)| *known == state) {
            return Ok(made.raw);
        }
        let made = sampler::create(context, &state)?;
        let raw = made.raw;
        self.samplers.push((state, made));
        Ok(raw)
    }
}

/// An empty runtime array still gets a byte, which holds no element. What another pass takes as a storage
/// buffer may be too large for a uniform one.
fn range_of(size: u64, ty: vk::DescriptorType, limits: &vk::PhysicalDeviceLimits) -> u64 {
    let as_uniform = size.max(1).next_multiple_of(16).min(limits.max_uniform_buffer_range.into());
    if ty == vk::DescriptorType::UNIFORM_BUFFER { as_uniform } else { size.max(1) }
}

fn check_counts(limits: &vk::PhysicalDeviceLimits, bindings: &[Binding], stage: Stages) -> Result<()> {
    use vk::DescriptorType as Type;
    let kinds: [(&str, u32, &[Type]); 5] = [
        ("storage buffers", limits.max_per_stage_descriptor_storage_buffers, &[Type::STORAGE_BUFFER]),
        ("uniform buffers", limits.max_per_stage_descriptor_uniform_buffers, &[Type::UNIFORM_BUFFER]),
        (
            "samplers",
            limits.max_per_stage_descriptor_samplers,
            &[Type::SAMPLER, Type::COMBINED_IMAGE_SAMPLER],
        ),
        (
            "storage images",
            limits.max_per_stage_descriptor_storage_images,
            &[Type::STORAGE_IMAGE, Type::STORAGE_TEXEL_BUFFER],
        ),
        (
            "sampled images",
            limits.max_per_stage_descriptor_sampled_images,
            &[Type::SAMPLED_IMAGE, Type::COMBINED_IMAGE_SAMPLER, Type::UNIFORM_TEXEL_BUFFER],
        ),
    ];
    for (name, limit, types) in kinds {
        let count: usize = bindings
            .iter()
            .filter(|one| one.stage == stage && types.contains(&one.ty))
            .map(|one| one.elements.len())
            .sum();
        ensure!(count <= limit as usize, Limit, "{count} {name} are past the device's limit of {limit}");
    }
    Ok(())
}
