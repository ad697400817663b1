//! What a capture needs of a draw beside its descriptors: state, vertices, indices and targets.

use std::sync::Arc;

use ash::vk::{self, ImageAspectFlags as Aspects};

use super::bound::{Bound, BoundBuffer};
use super::copies::{CopyList, Refusal};
use super::draw_state::{STIPPLE, Settings, rectangle};
use super::resources::View;
use crate::array;
use crate::calls::{Call, Name};
use crate::device::Device;
use crate::notices::{BufferRange, CopiedAttribute, CopiedDraw, Indirect};
use crate::submit::commands::Shaders;
use crate::submit::instance::Instance;
use crate::vulkan::state::{Blend, DrawCall, DrawState};
use crate::vulkan::texels::{FormatFacts, extent_of_level};

/// None unless its arguments are on the host.
pub unsafe fn direct_calls(call: Call) -> Option<Vec<DrawCall>> {
    let one = |[count, instances, first, first_instance]: [u32; 4], vertex_offset: i32| DrawCall {
        first,
        count,
        vertex_offset,
        first_instance,
        instances,
    };
    let several = |offset_of: &dyn Fn(*const u32) -> i32| {
        let (list, stride) = (call.get::<*const u32>(1), call.get::<u32>(4) as usize);
        let each = (0..if list.is_null() { 0 } else { call.get::<u32>(0) as usize })
            .map(|index| list.byte_add(index * stride));
        each.map(|own| one([*own.add(1), call.get(2), *own, call.get(3)], offset_of(own))).collect()
    };
    Some(match call.row.name {
        Name::Draw => vec![one([0, 1, 2, 3].map(|place| call.get(place)), 0)],
        Name::DrawIndexed => vec![one([0, 1, 2, 4].map(|place| call.get(place)), call.get(3))],
        Name::DrawMultiEXT => several(&|_| 0),
        Name::DrawMultiIndexedEXT => several(&|own| {
            call.get::<*const i32>(5).as_ref().map_or_else(|| own.add(2).cast::<i32>().read(), |&all| all)
        }),
        _ => return None,
    })
}

fn is_indexed(call: Call) -> bool {
    call.row.spelling.contains("Indexed")
}

/// None for a direct command.
pub unsafe fn indirect(copies: &mut CopyList, call: Call) -> Result<Option<Indirect>, Refusal> {
    let size = if is_indexed(call) {
        size_of::<vk::DrawIndexedIndirectCommand>()
    } else {
        size_of::<vk::DrawIndirectCommand>()
    };
    let (most, stride, size, has_count): (u32, u32, _, _) = match call.row.name {
        Name::DispatchIndirect => (1, 0, size_of::<vk::DispatchIndirectCommand>(), false),
        Name::DrawIndirect | Name::DrawIndexedIndirect => (call.get(2), call.get(3), size, false),
        Name::DrawIndirectCount | Name::DrawIndexedIndirectCount => (call.get(4), call.get(5), size, true),
        _ => return Ok(None),
    };
    let size = u64::from(most.saturating_sub(1)) * u64::from(stride) + size as u64;
    let mut read = |place: usize, size: u64| {
        let bound = BoundBuffer { buffer: call.get(place), offset: call.get(place + 1), size };
        copies.bound_buffer(bound).ok_or("an indirect buffer that is not known")
    };
    let count = has_count.then(|| read(2, size_of::<u32>() as u64)).transpose()?;
    Ok(Some(Indirect { arguments: read(0, size)?, stride, most, count }))
}

struct Targets {
    colours: Vec<Option<Arc<View>>>,
    depth: Option<Arc<View>>,
    /// Those of `depth` that the pass has.
    aspects: Aspects,
    area: [u32; 4],
    layers: u32,
}

impl Targets {
    unsafe fn of(device: &Device, instance: &Instance, bound: &Bound) -> Option<Self> {
        if instance.pass.is_some() {
            let (info, (pass, views)) =
                (instance.begin.info::<vk::RenderPassBeginInfo>(0), bound.pass.as_ref()?);
            let (subpass, view) =
                (&pass.subpasses[instance.subpass], |&index: &u32| views.get(index as usize)?.clone());
            let depth = view(&subpass.depth);
            return Some(Self {
                colours: subpass.colours.iter().map(view).collect(),
                aspects: depth
                    .as_ref()
                    .and_then(|own| FormatFacts::of(own.state.format))
                    .map_or(Aspects::NONE, FormatFacts::aspects),
                depth,
                area: rectangle(&info.render_area),
                layers: device.resources.framebuffers.get(info.framebuffer)?.layers,
            });
        }
        let info: &vk::RenderingInfo = instance.begin.info(0);
        let view = |own: &vk::RenderingAttachmentInfo| device.resources.views.get(own.image_view);
        let [depth, stencil] =
            [info.p_depth_attachment, info.p_stencil_attachment].map(|own| own.as_ref().and_then(view));
        let aspect =
            |view: &Option<Arc<View>>, own: Aspects| if view.is_some() { own } else { Aspects::NONE };
        Some(Self {
            colours: array(info.p_color_attachments, info.color_attachment_count).iter().map(view).collect(),
            aspects: aspect(&depth, Aspects::DEPTH) | aspect(&stencil, Aspects::STENCIL),
            depth: depth.or(stencil),
            area: rectangle(&info.render_area),
            layers: info.layer_count,
        })
    }

    /// What all of them have, or else as much as is drawn.
    fn size(&self) -> [u32; 2] {
        let extent = |view: &Arc<View>| {
            Some(extent_of_level(view.image.upgrade()?.texels.extent, view.state.first_level))
        };
        let extents = Vec::from_iter(self.colours.iter().flatten().chain(&self.depth).filter_map(extent));
        [0, 1].map(|axis| {
            extents.iter().map(|own| own[axis]).min().unwrap_or(self.area[axis] + self.area[axis + 2])
        })
    }
}

pub unsafe fn describe(
    copies: &mut CopyList,
    call: Call,
    (shaders, locations): (&Shaders, &[u32]),
    bound: &Bound,
    instance: &Instance,
) -> Result<CopiedDraw, Refusal> {
    let settings = match &shaders.all[..] {
        [pipeline] if !shaders.are_objects => bound.dynamic.with_pipeline(pipeline),
        _ => bound.dynamic.clone(),
    };
    let draws_lines = matches!(settings.draw.topology, 1 | 2 | 6 | 7) || settings.draw.polygon_mode == 1;
    if let Some(&obstacle) = settings.obstacles.iter().find(|&&name| name != STIPPLE || draws_lines) {
        return Err(obstacle.into());
    }
    let is_advanced = |blend: &Blend| blend.enable && blend.color[2] > vk::BlendOp::MAX.as_raw();
    if settings.draw.blends.iter().any(is_advanced) {
        return Err("an advanced blend operation".into());
    }
    let targets = Targets::of(copies.device, instance, bound).ok_or("a framebuffer that is not known")?;
    if targets.layers > 1 {
        return Err("a target of several layers".into());
    }
    let (state, size) = (effective_state(&settings, &targets), targets.size());
    let mut attach = |view: &Option<Arc<View>>, is_written: bool| {
        view.as_ref().map(|view| copies.attachment(view, is_written)).transpose()
    };
    let colours = targets.colours.iter().map(|view| attach(view, true)).collect::<Result<_, Refusal>>()?;
    let depth = attach(&targets.depth, state.depth_write || state.stencil_test)?;
    let (indices, index_bytes) = if is_indexed(call) { indices(copies, bound)? } else { (None, 0) };
    Ok(CopiedDraw {
        calls: direct_calls(call).unwrap_or_default(),
        attributes: locations
            .iter()
            .filter_map(|&location| attribute(copies, &settings, bound, location))
            .collect(),
        state,
        size,
        indices,
        index_bytes,
        targets: colours,
        depth,
    })
}

/// Less what the targets leave without effect.
fn effective_state(settings: &Settings, targets: &Targets) -> DrawState {
    let (mut state, area) = (settings.draw.clone(), targets.area);
    for axis in 0..2 {
        let start = state.scissor[axis].max(area[axis]);
        let end =
            state.scissor[axis].saturating_add(state.scissor[axis + 2]).min(area[axis] + area[axis + 2]);
        (state.scissor[axis], state.scissor[axis + 2]) = (start.min(end), end.saturating_sub(start));
    }
    state.depth_test &= targets.aspects.contains(Aspects::DEPTH);
    state.depth_write &= state.depth_test;
    state.depth_bounds_test &= targets.aspects.contains(Aspects::DEPTH);
    state.stencil_test &= targets.aspects.contains(Aspects::STENCIL);
    state.blends.resize(targets.colours.len(), Default::default());
    let disabled =
        state.blends.iter_mut().zip(&settings.colour_writes).filter(|(_, is_written)| !**is_written);
    disabled.for_each(|(blend, _)| blend.write_mask = 0);
    state
}

fn indices(copies: &mut CopyList, bound: &Bound) -> Result<(Option<BufferRange>, u32), Refusal> {
    let (buffer, ty) = bound.indices.ok_or("no index buffer")?;
    let bytes = match ty {
        vk::IndexType::UINT16 => 2,
        vk::IndexType::UINT32 => 4,
        _ => 1,
    };
    Ok((Some(copies.bound_buffer(buffer).ok_or("a null index buffer")?), bytes))
}

fn attribute(
    copies: &mut CopyList,
    settings: &Settings,
    bound: &Bound,
    location: u32,
) -> Option<CopiedAttribute> {
    let own = settings.attributes.iter().find(|one| one.location == location)?;
    Some(CopiedAttribute {
        location,
        format: own.format.as_raw(),
        range: bound.vertex_buffers.get(&own.binding).and_then(|&buffer| copies.bound_buffer(buffer)),
        offset: own.offset,
        stride: settings.strides.get(&own.binding).copied().unwrap_or(0),
        divisor: settings.divisors.get(&own.binding).copied(),
    })
}
