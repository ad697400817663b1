//! Render pass objects, and the two variants of each with which an instance of it can be interrupted.

use std::sync::OnceLock;

use ash::vk::{self, AttachmentLoadOp as Load, AttachmentStoreOp as Store, ImageLayout};

use crate::calls::shape::Copies;
use crate::calls::table;
use crate::device::{DEVICES, Device};
use crate::{Allocator, Hook, array, chain, guarded};

pub struct RenderPass {
    /// By attachment: of its colour or depth, and of its stencil.
    pub final_layouts: Vec<[ImageLayout; 2]>,
    pub subpasses: Vec<Subpass>,
    /// What keeps it from being interrupted or captured.
    pub obstacle: Option<&'static str>,
    info: Option<Info>,
    _copies: Copies,
    variants: OnceLock<Option<Variants>>,
}

/// Attachments go by their index, which may be `VK_ATTACHMENT_UNUSED`.
pub struct Subpass {
    pub colours: Vec<u32>,
    pub depth: u32,
    pub resolves: bool,
}

#[derive(Clone, Copy)]
enum Info {
    First(*mut vk::RenderPassCreateInfo<'static>),
    Second(*mut vk::RenderPassCreateInfo2<'static>),
}

// SAFETY: it owns all that its create info points at, and nothing changes that once it is made.
unsafe impl Send for RenderPass {}
// SAFETY: as above.
unsafe impl Sync for RenderPass {}

/// Both store what they draw, and end in the layouts that the original does.
pub struct Variants {
    pub opening: vk::RenderPass,
    /// Loads what the last left.
    pub resuming: vk::RenderPass,
    destroy: vk::PFN_vkDestroyRenderPass,
    device: vk::Device,
}

impl Drop for Variants {
    fn drop(&mut self) {
        for pass in [self.opening, self.resuming] {
            // SAFETY: submissions hold it until they have finished, and it is dropped before its device is destroyed.
            unsafe { (self.destroy)(self.device, pass, std::ptr::null()) };
        }
    }
}

pub fn stored(op: Store) -> Store {
    if op == Store::DONT_CARE { Store::STORE } else { op }
}

/// An attachment that a pass neither loads nor stores is left alone.
pub fn loaded(op: Load, store: Store) -> Load {
    if op == Load::NONE_KHR && store == Store::NONE { op } else { Load::LOAD }
}

/// The two versions of an attachment's description have these fields alike.
macro_rules! vary {
    ($attachment:expr, $resumes:expr) => {{
        let own = $attachment;
        (own.store_op, own.stencil_store_op) = (stored(own.store_op), stored(own.stencil_store_op));
        if $resumes {
            own.load_op = loaded(own.load_op, own.store_op);
            own.stencil_load_op = loaded(own.stencil_load_op, own.stencil_store_op);
            own.initial_layout = own.final_layout;
        }
    }};
}

/// The same, for a subpass's description.
macro_rules! subpass_of {
    ($subpass:expr) => {{
        let (colours, resolves) = ($subpass.p_color_attachments, $subpass.p_resolve_attachments);
        let count = $subpass.color_attachment_count;
        Subpass {
            colours: array(colours, count).iter().map(|one| one.attachment).collect(),
            depth: $subpass
                .p_depth_stencil_attachment
                .as_ref()
                .map_or(vk::ATTACHMENT_UNUSED, |one| one.attachment),
            resolves: array(resolves, count).iter().any(|one| one.attachment != vk::ATTACHMENT_UNUSED),
        }
    }};
}

const MULTIVIEW: &str = "a render pass with multiview";
const EXTENDED: &str = "a render pass with an extension's attachments";

impl RenderPass {
    unsafe fn of_first(device: &Device, info: &vk::RenderPassCreateInfo<'static>) -> Self {
        let mut copies = Copies::default();
        let views = chain::find::<vk::RenderPassMultiviewCreateInfo>(info.p_next);
        let has_views = views.is_some_and(|own| {
            array((*own).p_view_masks, (*own).subpass_count).iter().any(|&mask| mask != 0)
        });
        let is_extended = chain::find::<vk::RenderPassFragmentDensityMapCreateInfoEXT>(info.p_next).is_some();
        Self {
            final_layouts: array(info.p_attachments, info.attachment_count)
                .iter()
                .map(|one| [one.final_layout; 2])
                .collect(),
            subpasses: array(info.p_subpasses, info.subpass_count)
                .iter()
                .map(|one| subpass_of!(one))
                .collect(),
            obstacle: has_views.then_some(MULTIVIEW).or(is_extended.then_some(EXTENDED)),
            info: copies.of(device, info, &table::RENDER_PASS_CREATE_INFO).map(Info::First),
            _copies: copies,
            variants: OnceLock::new(),
        }
    }

    unsafe fn of_second(device: &Device, info: &vk::RenderPassCreateInfo2<'static>) -> Self {
        type DepthResolve = vk::SubpassDescriptionDepthStencilResolve<'static>;
        let (mut copies, subpasses) = (Copies::default(), array(info.p_subpasses, info.subpass_count));
        let final_layouts = |one: &vk::AttachmentDescription2| {
            let stencil = chain::find::<vk::AttachmentDescriptionStencilLayout>(one.p_next);
            [one.final_layout, stencil.map_or(one.final_layout, |own| (*own).stencil_final_layout)]
        };
        let subpass = |one: &vk::SubpassDescription2| {
            let own = subpass_of!(one);
            Subpass { resolves: own.resolves || chain::find::<DepthResolve>(one.p_next).is_some(), ..own }
        };
        let has_views = subpasses.iter().any(|one| one.view_mask != 0);
        let mut links =
            subpasses.iter().flat_map(|one| chain::links(one.p_next)).chain(chain::links(info.p_next));
        let is_extended =
            links.any(|link| (*link).s_type != vk::StructureType::SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE);
        Self {
            final_layouts: array(info.p_attachments, info.attachment_count)
                .iter()
                .map(final_layouts)
                .collect(),
            subpasses: subpasses.iter().map(subpass).collect(),
            obstacle: has_views.then_some(MULTIVIEW).or(is_extended.then_some(EXTENDED)),
            info: copies.of(device, info, &table::RENDER_PASS_CREATE_INFO2).map(Info::Second),
            _copies: copies,
            variants: OnceLock::new(),
        }
    }

    pub unsafe fn variants(&self, device: &Device) -> Option<&Variants> {
        let make = || {
            let (destroy, none) = (device.below.fp_v1_0().destroy_render_pass, vk::RenderPass::null());
            let mut variants =
                Variants { opening: none, resuming: none, destroy, device: device.below.handle() };
            variants.opening = self.variant(device, false)?;
            variants.resuming = self.variant(device, true)?;
            Some(variants)
        };
        self.variants.get_or_init(make).as_ref()
    }

    unsafe fn variant(&self, device: &Device, resumes: bool) -> Option<vk::RenderPass> {
        let mut copies = Copies::default();
        match self.info? {
            Info::First(info) => {
                let info = &*copies.of(device, &*info, &table::RENDER_PASS_CREATE_INFO)?;
                for index in 0..info.attachment_count as usize {
                    vary!(&mut *info.p_attachments.add(index).cast_mut(), resumes);
                }
                device.below.create_render_pass(info, None).ok()
            }
            Info::Second(info) => {
                let info = &*copies.of(device, &*info, &table::RENDER_PASS_CREATE_INFO2)?;
                for index in 0..info.attachment_count as usize {
                    let attachment = info.p_attachments.add(index).cast_mut();
                    vary!(&mut *attachment, resumes);
                    let stencil = chain::find::<vk::AttachmentDescriptionStencilLayout>((*attachment).p_next);
                    if let Some(stencil) = stencil.filter(|_| resumes) {
                        (*stencil).stencil_initial_layout = (*stencil).stencil_final_layout;
                    }
                }
                device.below.create_render_pass2(info, None).ok()
            }
        }
    }
}

pub fn hook(name: &[u8]) -> Option<Hook> {
    Some(match name {
        b"vkCreateRenderPass" => create as _,
        b"vkCreateRenderPass2" => create2 as _,
        _ => return None,
    })
}

unsafe extern "system" fn create(
    handle: vk::Device,
    info: *const vk::RenderPassCreateInfo<'static>,
    allocator: Allocator,
    created: *mut vk::RenderPass,
) -> vk::Result {
    guarded(|| {
        let device = DEVICES.of(handle);
        let result = (device.below.fp_v1_0().create_render_pass)(handle, info, allocator, created);
        if result == vk::Result::SUCCESS {
            device.render_passes.insert(*created, RenderPass::of_first(&device, &*info));
        }
        result
    })
}

unsafe extern "system" fn create2(
    handle: vk::Device,
    info: *const vk::RenderPassCreateInfo2<'static>,
    allocator: Allocator,
    created: *mut vk::RenderPass,
) -> vk::Result {
    guarded(|| {
        let device = DEVICES.of(handle);
        let result = (device.below.fp_v1_2().create_render_pass2)(handle, info, allocator, created);
        if result == vk::Result::SUCCESS {
            device.render_passes.insert(*created, RenderPass::of_second(&device, &*info));
        }
        result
    })
}
