//! A program's descriptor sets, with what each of their descriptors names.
//!
//! A capture reads a set at the submission, so it sees what was written after the set was bound.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::{Arc, Mutex, Weak};

use ash::vk::{self, DescriptorType as Type};

use super::resources::{Buffer, BufferView, Sampler, View};
use crate::device::{DEVICES, Device};
use crate::objects::Objects;
use crate::templates::Template;
use crate::{Allocator, Hook, array, chain, guard, guarded, lock, noting};

#[derive(Default)]
pub struct Bindings {
    pub set_layouts: Objects<vk::DescriptorSetLayout, SetLayout>,
    pub pipeline_layouts: Objects<vk::PipelineLayout, Vec<Arc<SetLayout>>>,
    pub sets: Objects<vk::DescriptorSet, Set>,
    pools: Objects<vk::DescriptorPool, Objects<vk::DescriptorSet, vk::DescriptorSet>>,
}

#[derive(Default)]
pub struct SetLayout(pub BTreeMap<u32, Binding>);

pub struct Binding {
    pub ty: Type,
    /// For an inline block, its bytes.
    pub count: u32,
    pub immutable_samplers: Vec<Option<Arc<Sampler>>>,
}

pub struct Set {
    pub layout: Arc<SetLayout>,
    /// By binding and element.
    pub descriptors: Mutex<BTreeMap<(u32, u32), Descriptor>>,
}

#[derive(Clone)]
pub enum Descriptor {
    /// With the offset and the range.
    Buffer(Weak<Buffer>, u64, u64),
    Texels(Weak<BufferView>),
    Image(Weak<View>, Option<Arc<Sampler>>),
    /// Of an inline block.
    Byte(u8),
    Other,
}

impl Binding {
    pub fn is_dynamic(&self) -> bool {
        matches!(self.ty, Type::UNIFORM_BUFFER_DYNAMIC | Type::STORAGE_BUFFER_DYNAMIC)
    }
}

impl SetLayout {
    /// From an element on. An update that is too long for its binding goes on in the next.
    fn places(&self, binding: u32, element: u32) -> impl Iterator<Item = (u32, u32)> {
        let all = self
            .0
            .range(binding..)
            .flat_map(|(&number, own)| (0..own.count).map(move |index| (number, index)));
        all.skip(element as usize)
    }
}

impl Set {
    pub fn new(layout: Arc<SetLayout>) -> Self {
        Self { layout, descriptors: Mutex::default() }
    }

    /// Each descriptor is `stride` bytes after the last.
    unsafe fn update(&self, device: &Device, entry: vk::DescriptorUpdateTemplateEntry, first: *const c_void) {
        let places = self
            .layout
            .places(entry.dst_binding, entry.dst_array_element)
            .take(entry.descriptor_count as usize);
        let stride = if entry.descriptor_type == Type::INLINE_UNIFORM_BLOCK { 1 } else { entry.stride };
        let read =
            |index: usize| descriptor(device, entry.descriptor_type, first.wrapping_byte_add(index * stride));
        lock(&self.descriptors).extend(places.enumerate().map(|(index, place)| (place, read(index))));
    }

    pub unsafe fn write(&self, device: &Device, write: &vk::WriteDescriptorSet) {
        let inline = chain::find::<vk::WriteDescriptorSetInlineUniformBlock>(write.p_next);
        let (first, stride) = match write.descriptor_type {
            Type::INLINE_UNIFORM_BLOCK => (inline.map_or(std::ptr::null(), |own| (*own).p_data), 1),
            Type::UNIFORM_TEXEL_BUFFER | Type::STORAGE_TEXEL_BUFFER => {
                (write.p_texel_buffer_view.cast(), size_of::<vk::BufferView>())
            }
            ty if is_of_a_buffer(ty) => (write.p_buffer_info.cast(), size_of::<vk::DescriptorBufferInfo>()),
            _ => (write.p_image_info.cast(), size_of::<vk::DescriptorImageInfo>()),
        };
        let vk::WriteDescriptorSet {
            dst_binding, dst_array_element, descriptor_count, descriptor_type, ..
        } = *write;
        let entry = vk::DescriptorUpdateTemplateEntry {
            dst_binding,
            dst_array_element,
            descriptor_count,
            descriptor_type,
            offset: 0,
            stride,
        };
        if !first.is_null() {
            self.update(device, entry, first);
        }
    }

    pub unsafe fn write_by_template(&self, device: &Device, template: &Template, data: *const c_void) {
        for &entry in template.entries.iter().filter(|_| !data.is_null()) {
            self.update(device, entry, data.byte_add(entry.offset));
        }
    }
}

fn is_of_a_buffer(ty: Type) -> bool {
    matches!(
        ty,
        Type::UNIFORM_BUFFER
            | Type::STORAGE_BUFFER
            | Type::UNIFORM_BUFFER_DYNAMIC
            | Type::STORAGE_BUFFER_DYNAMIC
    )
}

unsafe fn descriptor(device: &Device, ty: Type, info: *const c_void) -> Descriptor {
    fn weak<T>(object: Option<Arc<T>>) -> Weak<T> {
        object.as_ref().map(Arc::downgrade).unwrap_or_default()
    }
    let resources = &device.resources;
    match ty {
        Type::INLINE_UNIFORM_BLOCK => Descriptor::Byte(*info.cast()),
        Type::UNIFORM_TEXEL_BUFFER | Type::STORAGE_TEXEL_BUFFER => Descriptor::Texels(weak(
            resources.buffer_views.get(info.cast::<vk::BufferView>().read_unaligned()),
        )),
        Type::SAMPLER | Type::COMBINED_IMAGE_SAMPLER | Type::SAMPLED_IMAGE | Type::STORAGE_IMAGE => {
            let info = info.cast::<vk::DescriptorImageInfo>().read_unaligned();
            let view = resources.views.get(info.image_view).filter(|_| ty != Type::SAMPLER);
            let has_sampler = matches!(ty, Type::SAMPLER | Type::COMBINED_IMAGE_SAMPLER);
            Descriptor::Image(weak(view), resources.samplers.get(info.sampler).filter(|_| has_sampler))
        }
        _ if is_of_a_buffer(ty) => {
            let info = info.cast::<vk::DescriptorBufferInfo>().read_unaligned();
            Descriptor::Buffer(weak(resources.buffers.get(info.buffer)), info.offset, info.range)
        }
        _ => Descriptor::Other,
    }
}

pub unsafe fn note_pipeline_layout(
    device: &Device,
    handle: vk::PipelineLayout,
    info: &vk::PipelineLayoutCreateInfo,
) {
    let set_layout =
        |&own: &vk::DescriptorSetLayout| device.bindings.set_layouts.get(own).unwrap_or_default();
    let sets = Vec::from_iter(array(info.p_set_layouts, info.set_layout_count).iter().map(set_layout));
    device.bindings.pipeline_layouts.insert(handle, sets);
}

pub fn hook(name: &[u8], device: Option<&Device>) -> Option<Hook> {
    Some(match name {
        _ if !device.is_none_or(Device::captures) => return None,
        b"vkCreateDescriptorSetLayout" => create_layout as _,
        b"vkAllocateDescriptorSets" => allocate as _,
        b"vkFreeDescriptorSets" => free as _,
        b"vkResetDescriptorPool" => reset_pool as _,
        b"vkDestroyDescriptorPool" => destroy_pool as _,
        b"vkUpdateDescriptorSets" => update as _,
        b"vkUpdateDescriptorSetWithTemplate" => update_by_template as _,
        _ => return None,
    })
}

unsafe extern "system" fn create_layout(
    handle: vk::Device,
    info: *const vk::DescriptorSetLayoutCreateInfo,
    allocator: Allocator,
    created: *mut vk::DescriptorSetLayout,
) -> vk::Result {
    let create = |device: &Device| {
        (device.below.fp_v1_0().create_descriptor_set_layout)(handle, info, allocator, created)
    };
    noting(handle, create, |device| {
        let binding = |own: &vk::DescriptorSetLayoutBinding| {
            let (ty, count) = (own.descriptor_type, own.descriptor_count);
            let has_samplers = matches!(ty, Type::SAMPLER | Type::COMBINED_IMAGE_SAMPLER);
            let samplers = array(own.p_immutable_samplers, if has_samplers { count } else { 0 });
            let immutable_samplers = samplers.iter().map(|&one| device.resources.samplers.get(one)).collect();
            (own.binding, Binding { ty, count, immutable_samplers })
        };
        let bindings = array((*info).p_bindings, (*info).binding_count).iter().map(binding).collect();
        device.bindings.set_layouts.insert(*created, SetLayout(bindings));
    })
}

unsafe extern "system" fn allocate(
    handle: vk::Device,
    info: *const vk::DescriptorSetAllocateInfo,
    created: *mut vk::DescriptorSet,
) -> vk::Result {
    let allocate = |device: &Device| (device.below.fp_v1_0().allocate_descriptor_sets)(handle, info, created);
    noting(handle, allocate, |device| {
        let (Bindings { set_layouts, sets, pools, .. }, count) =
            (&device.bindings, (*info).descriptor_set_count);
        let pool = pools.get_or_insert((*info).descriptor_pool, Objects::default());
        for (&set, &layout) in array(created, count).iter().zip(array((*info).p_set_layouts, count)) {
            sets.insert(set, Set::new(set_layouts.get(layout).unwrap_or_default()));
            pool.insert(set, set);
        }
    })
}

unsafe extern "system" fn free(
    handle: vk::Device,
    pool: vk::DescriptorPool,
    count: u32,
    all: *const vk::DescriptorSet,
) -> vk::Result {
    guarded(|| {
        let device = DEVICES.of(handle);
        let own = device.bindings.pools.get(pool).unwrap_or_default();
        array(all, count).iter().for_each(|&set| drop((own.remove(set), device.bindings.sets.remove(set))));
        (device.below.fp_v1_0().free_descriptor_sets)(handle, pool, count, all)
    })
}

fn forget_sets_of(device: &Device, pool: vk::DescriptorPool) {
    let sets = device.bindings.pools.remove(pool).unwrap_or_default().take_all();
    sets.iter().for_each(|set| drop(device.bindings.sets.remove(**set)));
}

unsafe extern "system" fn reset_pool(
    handle: vk::Device,
    pool: vk::DescriptorPool,
    flags: vk::DescriptorPoolResetFlags,
) -> vk::Result {
    guarded(|| {
        let device = DEVICES.of(handle);
        forget_sets_of(&device, pool);
        (device.below.fp_v1_0().reset_descriptor_pool)(handle, pool, flags)
    })
}

unsafe extern "system" fn destroy_pool(handle: vk::Device, pool: vk::DescriptorPool, allocator: Allocator) {
    guard((), || {
        let device = DEVICES.of(handle);
        forget_sets_of(&device, pool);
        (device.below.fp_v1_0().destroy_descriptor_pool)(handle, pool, allocator);
    })
}

unsafe extern "system" fn update(
    handle: vk::Device,
    write_count: u32,
    writes: *const vk::WriteDescriptorSet,
    copy_count: u32,
    copies: *const vk::CopyDescriptorSet,
) {
    guard((), || {
        let device = DEVICES.of(handle);
        let sets = &device.bindings.sets;
        for write in array(writes, write_count) {
            sets.get(write.dst_set).inspect(|set| set.write(&device, write));
        }
        for copy in array(copies, copy_count) {
            let Some((from, to)) = sets.get(copy.src_set).zip(sets.get(copy.dst_set)) else { continue };
            let sources = from
                .layout
                .places(copy.src_binding, copy.src_array_element)
                .take(copy.descriptor_count as usize);
            for (source, place) in sources.zip(to.layout.places(copy.dst_binding, copy.dst_array_element)) {
                let copied = lock(&from.descriptors).get(&source).cloned();
                lock(&to.descriptors).extend(copied.map(|copied| (place, copied)));
            }
        }
        (device.below.fp_v1_0().update_descriptor_sets)(handle, write_count, writes, copy_count, copies);
    })
}

unsafe extern "system" fn update_by_template(
    handle: vk::Device,
    set: vk::DescriptorSet,
    template: vk::DescriptorUpdateTemplate,
    data: *const c_void,
) {
    guard((), || {
        let device = DEVICES.of(handle);
        if let Some((set, template)) = device.bindings.sets.get(set).zip(device.templates.get(template)) {
            set.write_by_template(&device, &template, data);
        }
        (device.below.fp_v1_1().update_descriptor_set_with_template)(handle, set, template, data);
    })
}
