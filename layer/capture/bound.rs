//! What a command buffer has bound and set at each call, and the layouts that its calls leave images in.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::Arc;

use ash::vk::{
    self, ImageAspectFlags as Aspects, ImageLayout, PipelineBindPoint as Point, ShaderStageFlags as Stages,
};

use super::bindings::Set;
use super::draw_state::Settings;
use super::layouts::{Submitter, Transition};
use super::resources::View;
use crate::barriers::ends_a_pass;
use crate::calls::{Call, Name};
use crate::device::Device;
use crate::pushes::Pushes;
use crate::render_passes::RenderPass;
use crate::{array, chain};

/// A render pass object, with its attachments.
pub type OpenPass = (Arc<RenderPass>, Vec<Option<Arc<View>>>);

#[derive(Default)]
pub struct Bound {
    pub submitter: Submitter,
    pub pushes: Pushes,
    /// The rest is followed only for captures.
    pub sets: BTreeMap<(Point, u32), BoundSet>,
    /// What has taken the place of sets.
    pub other_descriptors: Option<&'static str>,
    pub vertex_buffers: BTreeMap<u32, BoundBuffer>,
    pub indices: Option<(BoundBuffer, vk::IndexType)>,
    pub dynamic: Settings,
    pub is_conditional: bool,
    pub pass: Option<OpenPass>,
}

pub struct BoundSet {
    pub set: Arc<Set>,
    pub dynamic_offsets: Vec<u32>,
    is_pushed: bool,
}

#[derive(Clone, Copy)]
pub struct BoundBuffer {
    pub buffer: vk::Buffer,
    pub offset: u64,
    pub size: u64,
}

fn points_of(stages: Stages) -> impl Iterator<Item = Point> {
    let all = [(Stages::COMPUTE, Point::COMPUTE), (Stages::ALL_GRAPHICS, Point::GRAPHICS)];
    all.into_iter().filter(move |(own, _)| stages.intersects(*own)).map(|(_, point)| point)
}

impl Bound {
    /// For calls that run as the program recorded them.
    pub unsafe fn follow_layouts(device: &Device, submitter: Submitter, calls: &[Call]) {
        let mut bound = Self { submitter, ..Self::default() };
        calls.iter().for_each(|&call| bound.follow_images(device, call));
    }

    pub unsafe fn follow(&mut self, device: &Device, call: Call) {
        if device.captures() {
            self.follow_images(device, call);
            self.follow_descriptors(device, call);
            self.follow_buffers(call);
            self.dynamic.follow(call);
        }
    }

    unsafe fn follow_buffers(&mut self, call: Call) {
        match call.row.name {
            Name::BindVertexBuffers | Name::BindVertexBuffers2 => {
                let sizes: &[u64] =
                    if call.row.name == Name::BindVertexBuffers2 { call.array(1, 4) } else { &[] };
                for (index, (&buffer, &offset)) in call.array(1, 2).iter().zip(call.array(1, 3)).enumerate() {
                    let size = sizes.get(index).copied().unwrap_or(vk::WHOLE_SIZE);
                    self.vertex_buffers
                        .insert(call.get::<u32>(0) + index as u32, BoundBuffer { buffer, offset, size });
                }
            }
            Name::BindIndexBuffer | Name::BindIndexBuffer2 => {
                let size = if call.row.name == Name::BindIndexBuffer2 { call.get(2) } else { vk::WHOLE_SIZE };
                let ty = call.get(call.words.len() - 1);
                self.indices = Some((BoundBuffer { buffer: call.get(0), offset: call.get(1), size }, ty));
            }
            Name::BeginConditionalRenderingEXT => self.is_conditional = true,
            Name::EndConditionalRenderingEXT => self.is_conditional = false,
            _ => {}
        }
    }

    unsafe fn follow_descriptors(&mut self, device: &Device, call: Call) {
        match call.row.name {
            Name::BindDescriptorSets => {
                self.bind_sets(device, call.get(0), call.get(2), call.array(3, 4), call.array(5, 6))
            }
            Name::BindDescriptorSets2 => {
                let info: &vk::BindDescriptorSetsInfoKHR = call.info(0);
                let sets = array(info.p_descriptor_sets, info.descriptor_set_count);
                let offsets = array(info.p_dynamic_offsets, info.dynamic_offset_count);
                points_of(info.stage_flags)
                    .for_each(|point| self.bind_sets(device, point, info.first_set, sets, offsets));
            }
            Name::PushDescriptorSet => {
                self.push_writes(device, call.get(0), call.get(1), call.get(2), call.array(3, 4))
            }
            Name::PushDescriptorSet2 => {
                let info: &vk::PushDescriptorSetInfoKHR = call.info(0);
                let writes = array(info.p_descriptor_writes, info.descriptor_write_count);
                points_of(info.stage_flags)
                    .for_each(|point| self.push_writes(device, point, info.layout, info.set, writes));
            }
            Name::PushDescriptorSetWithTemplate => {
                self.push_by_template(device, call.get(0), call.get(1), call.get(2), call.get(3))
            }
            Name::PushDescriptorSetWithTemplate2 => {
                let info: &vk::PushDescriptorSetWithTemplateInfoKHR = call.info(0);
                self.push_by_template(
                    device,
                    info.descriptor_update_template,
                    info.layout,
                    info.set,
                    info.p_data,
                );
            }
            Name::SetDescriptorBufferOffsetsEXT
            | Name::SetDescriptorBufferOffsets2EXT
            | Name::BindDescriptorBufferEmbeddedSamplersEXT
            | Name::BindDescriptorBufferEmbeddedSamplers2EXT => self.unbind_sets_for("descriptor buffers"),
            Name::BindResourceHeapEXT | Name::BindSamplerHeapEXT | Name::PushDataEXT => {
                self.unbind_sets_for("descriptor heaps")
            }
            _ => {}
        }
    }

    fn unbind_sets_for(&mut self, other: &'static str) {
        self.sets.retain(|_, bound| bound.is_pushed);
        self.other_descriptors = Some(other);
    }

    fn bind_sets(
        &mut self,
        device: &Device,
        point: Point,
        first: u32,
        sets: &[vk::DescriptorSet],
        mut offsets: &[u32],
    ) {
        self.other_descriptors = None;
        for (number, set) in
            (first..).zip(sets).filter_map(|(number, &set)| Some((number, device.bindings.sets.get(set)?)))
        {
            let count: u32 = set
                .layout
                .0
                .values()
                .filter(|binding| binding.is_dynamic())
                .map(|binding| binding.count)
                .sum();
            let dynamic_offsets = offsets.split_off(..count as usize).unwrap_or_default().to_vec();
            self.sets.insert((point, number), BoundSet { set, dynamic_offsets, is_pushed: false });
        }
    }

    /// A push leaves what earlier ones put in other bindings.
    fn pushed_set(
        &mut self,
        device: &Device,
        point: Point,
        layout: vk::PipelineLayout,
        number: u32,
    ) -> Option<Arc<Set>> {
        let set = Set::new(device.bindings.pipeline_layouts.get(layout)?.get(number as usize)?.clone());
        if let Some(earlier) = self.sets.get(&(point, number)).filter(|earlier| earlier.is_pushed) {
            crate::lock(&set.descriptors).clone_from(&crate::lock(&earlier.set.descriptors));
        }
        let set = Arc::new(set);
        self.sets.insert(
            (point, number),
            BoundSet { set: set.clone(), dynamic_offsets: Vec::new(), is_pushed: true },
        );
        Some(set)
    }

    unsafe fn push_writes(
        &mut self,
        device: &Device,
        point: Point,
        layout: vk::PipelineLayout,
        number: u32,
        writes: &[vk::WriteDescriptorSet],
    ) {
        if let Some(set) = self.pushed_set(device, point, layout, number) {
            writes.iter().for_each(|write| set.write(device, write));
        }
    }

    unsafe fn push_by_template(
        &mut self,
        device: &Device,
        template: vk::DescriptorUpdateTemplate,
        layout: vk::PipelineLayout,
        number: u32,
        data: *const c_void,
    ) {
        let Some(template) = device.templates.get(template) else { return };
        self.pushed_set(device, template.bind_point, layout, number)
            .inspect(|set| set.write_by_template(device, &template, data));
    }

    unsafe fn follow_images(&mut self, device: &Device, call: Call) {
        let by = self.submitter;
        let follow = |image: vk::Image, range, [old, new]: [ImageLayout; 2], [from, to]: [u32; 2]| {
            let releases = from != to && from == by.family && to != vk::QUEUE_FAMILY_IGNORED;
            let transition = Transition { range, old: Some(old), new, by: Some(by), releases };
            device.resources.images.get(image).inspect(|image| image.follow(transition));
        };
        let of_first = |all: &[vk::ImageMemoryBarrier]| {
            for one in all {
                let families = [one.src_queue_family_index, one.dst_queue_family_index];
                follow(one.image, one.subresource_range, [one.old_layout, one.new_layout], families);
            }
        };
        let of_second = |info: &vk::DependencyInfo| {
            for one in array(info.p_image_memory_barriers, info.image_memory_barrier_count) {
                let families = [one.src_queue_family_index, one.dst_queue_family_index];
                follow(one.image, one.subresource_range, [one.old_layout, one.new_layout], families);
            }
        };
        match call.row.name {
            Name::PipelineBarrier => of_first(call.array(7, 8)),
            Name::WaitEvents => of_first(call.array(8, 9)),
            Name::PipelineBarrier2 => of_second(call.info(0)),
            Name::WaitEvents2 => call.array(0, 2).iter().for_each(of_second),
            Name::BeginRenderPass | Name::BeginRenderPass2 => self.pass = open_pass(device, call.info(0)),
            name if ends_a_pass(name) => {
                self.end_pass();
                self.pass = None;
            }
            _ => {}
        }
    }

    /// Also for one that is only interrupted.
    pub fn end_pass(&self) {
        let Some((pass, views)) = &self.pass else { return };
        for (view, layouts) in views.iter().zip(&pass.final_layouts) {
            let Some((view, image)) =
                view.as_ref().and_then(|view| Some((view.state, view.image.upgrade()?)))
            else {
                continue;
            };
            for (aspect_mask, &layout) in [Aspects::COLOR, Aspects::STENCIL].into_iter().zip(layouts) {
                let range = vk::ImageSubresourceRange::default().aspect_mask(aspect_mask);
                let range = range.base_mip_level(view.first_level).level_count(1);
                let range = range.base_array_layer(view.first_layer).layer_count(view.layers);
                image.follow(Transition {
                    range,
                    old: None,
                    new: layout,
                    by: Some(self.submitter),
                    releases: false,
                });
            }
        }
    }
}

unsafe fn open_pass(device: &Device, info: &vk::RenderPassBeginInfo) -> Option<OpenPass> {
    let framebuffer = device.resources.framebuffers.get(info.framebuffer)?;
    let given = chain::find::<vk::RenderPassAttachmentBeginInfo>(info.p_next)
        .filter(|_| framebuffer.views.is_empty());
    let views =
        given.map_or(&framebuffer.views[..], |own| array((*own).p_attachments, (*own).attachment_count));
    Some((
        device.render_passes.get(info.render_pass)?,
        views.iter().map(|&view| device.resources.views.get(view)).collect(),
    ))
}
