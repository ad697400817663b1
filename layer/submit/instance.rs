//! An instance of a render pass, and how it is interrupted for what cannot be recorded inside one.

use std::sync::Arc;

use ash::vk::{self, CommandBuffer, RenderingAttachmentInfo as Attachment};

use crate::array;
use crate::calls::{Call, Name, address_of};
use crate::device::Device;
use crate::render_passes::{RenderPass, loaded, stored};

pub struct Instance<'a> {
    pub begin: Call<'a>,
    /// None for dynamic rendering.
    pub pass: Option<Arc<RenderPass>>,
    pub subpass: usize,
    /// These must end in the instance that began them.
    open_queries: u32,
    has_transform_feedback: bool,
    /// Whether it has state that a new instance would reset.
    has_remapped_attachments: bool,
}

impl<'a> Instance<'a> {
    pub unsafe fn begun_by(device: &Device, begin: Call<'a>) -> Option<Self> {
        let pass = match begin.row.name {
            Name::BeginRendering => None,
            Name::BeginRenderPass | Name::BeginRenderPass2 => {
                Some(device.render_passes.get(begin.info::<vk::RenderPassBeginInfo>(0).render_pass)?)
            }
            _ => return None,
        };
        let (subpass, open_queries, has_transform_feedback, has_remapped_attachments) = Default::default();
        Some(Self { begin, pass, subpass, open_queries, has_transform_feedback, has_remapped_attachments })
    }

    pub fn follow(&mut self, call: Call) {
        match call.row.name {
            Name::NextSubpass | Name::NextSubpass2 => self.subpass += 1,
            Name::BeginQuery | Name::BeginQueryIndexedEXT | Name::BeginConditionalRenderingEXT => {
                self.open_queries += 1
            }
            Name::EndQuery | Name::EndQueryIndexedEXT | Name::EndConditionalRenderingEXT => {
                self.open_queries = self.open_queries.saturating_sub(1)
            }
            Name::BeginTransformFeedbackEXT => self.has_transform_feedback = true,
            Name::EndTransformFeedbackEXT => self.has_transform_feedback = false,
            Name::SetRenderingAttachmentLocations | Name::SetRenderingInputAttachmentIndices => {
                self.has_remapped_attachments = true
            }
            _ => {}
        }
    }

    /// What keeps it from being interrupted here.
    pub unsafe fn obstacle(&self, device: &Device) -> Option<&'static str> {
        let of_calls = [
            (self.open_queries > 0, "a query or a condition that began inside its render pass"),
            (self.has_transform_feedback, "transform feedback"),
            (self.has_remapped_attachments, "remapped attachments"),
        ];
        let first =
            |all: &[(bool, &'static str)]| all.iter().find(|(holds, _)| *holds).map(|&(_, what)| what);
        first(&of_calls).or_else(|| match &self.pass {
            Some(pass) => {
                // Ending the instance would run these before or after their time.
                let mut others =
                    pass.subpasses.iter().enumerate().filter(|&(number, _)| number != self.subpass);
                let resolves_elsewhere = others.any(|(_, other)| other.resolves);
                pass.obstacle.or(first(&[
                    (resolves_elsewhere, "a render pass that resolves in another subpass"),
                    (pass.variants(device).is_none(), "a render pass that cannot be made a second time"),
                ]))
            }
            None => {
                let info: &vk::RenderingInfo = self.begin.info(0);
                let in_parts = vk::RenderingFlags::SUSPENDING | vk::RenderingFlags::RESUMING;
                first(&[
                    (info.flags.intersects(in_parts), "a render pass that is suspended or resumed"),
                    (info.view_mask != 0, "a render pass with multiview"),
                    (!info.p_next.is_null(), "a render pass with an extension's attachments"),
                ])
            }
        })
    }

    /// Records its beginning so that it can be interrupted. If it `resumes`, it goes on where that happened.
    pub unsafe fn open(&self, device: &Device, commands: CommandBuffer, resumes: bool) {
        let with_info = |info: u64| {
            let words = [&[info], &self.begin.words[1..]].concat();
            Call { words: &words, ..self.begin }.pass_down(device, commands);
        };
        if let Some(pass) = &self.pass {
            let variants = pass.variants(device).expect("it has no obstacle");
            let variant = if resumes { variants.resuming } else { variants.opening };
            let info = self.begin.info::<vk::RenderPassBeginInfo>(0).render_pass(variant);
            with_info(address_of(&info));
            return (0..self.subpass)
                .for_each(|_| device.below.cmd_next_subpass(commands, vk::SubpassContents::INLINE));
        }
        let vary = |own: &Attachment<'static>| {
            own.store_op(stored(own.store_op)).load_op(if resumes {
                loaded(own.load_op, own.store_op)
            } else {
                own.load_op
            })
        };
        let mut info: vk::RenderingInfo = *self.begin.info(0);
        let colours =
            Vec::from_iter(array(info.p_color_attachments, info.color_attachment_count).iter().map(vary));
        let others = [info.p_depth_attachment, info.p_stencil_attachment].map(|one| one.as_ref().map(vary));
        [info.p_depth_attachment, info.p_stencil_attachment] =
            others.each_ref().map(|one| one.as_ref().map_or(std::ptr::null(), std::ptr::from_ref));
        info.p_color_attachments = colours.as_ptr();
        with_info(address_of(&info));
    }

    pub unsafe fn interrupt(&self, device: &Device, commands: CommandBuffer) {
        let Some(pass) = &self.pass else { return device.below.cmd_end_rendering(commands) };
        for _ in self.subpass + 1..pass.subpasses.len() {
            device.below.cmd_next_subpass(commands, vk::SubpassContents::INLINE);
        }
        device.below.cmd_end_render_pass(commands);
    }
}
