//! Descriptor update templates, which say what a pointer to `void` leads to.

use ash::vk::{self, DescriptorType as Type};

use crate::device::DEVICES;
use crate::{Allocator, Hook, array, guarded};

pub struct Template {
    pub entries: Vec<vk::DescriptorUpdateTemplateEntry>,
    /// For one that pushes.
    pub bind_point: vk::PipelineBindPoint,
}

impl Template {
    pub fn data_bytes(&self) -> usize {
        let end = |entry: &vk::DescriptorUpdateTemplateEntry| {
            let count = entry.descriptor_count as usize;
            let last = match entry.descriptor_type {
                Type::INLINE_UNIFORM_BLOCK => return entry.offset + count,
                Type::UNIFORM_TEXEL_BUFFER | Type::STORAGE_TEXEL_BUFFER => size_of::<vk::BufferView>(),
                Type::ACCELERATION_STRUCTURE_KHR | Type::ACCELERATION_STRUCTURE_NV => size_of::<u64>(),
                _ => size_of::<vk::DescriptorBufferInfo>().max(size_of::<vk::DescriptorImageInfo>()),
            };
            entry.offset + count.saturating_sub(1) * entry.stride + last
        };
        self.entries.iter().map(end).max().unwrap_or(0)
    }
}

pub fn hook(name: &[u8]) -> Option<Hook> {
    (name == b"vkCreateDescriptorUpdateTemplate").then_some(create as _)
}

unsafe extern "system" fn create(
    handle: vk::Device,
    info: *const vk::DescriptorUpdateTemplateCreateInfo,
    allocator: Allocator,
    created: *mut vk::DescriptorUpdateTemplate,
) -> vk::Result {
    guarded(|| {
        let device = DEVICES.of(handle);
        let result =
            (device.below.fp_v1_1().create_descriptor_update_template)(handle, info, allocator, created);
        if result == vk::Result::SUCCESS {
            let entries =
                array((*info).p_descriptor_update_entries, (*info).descriptor_update_entry_count).to_vec();
            device.templates.insert(*created, Template { entries, bind_point: (*info).pipeline_bind_point });
        }
        result
    })
}
