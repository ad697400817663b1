//! What the capture of a draw has beside its descriptors: calls, indices, attributes, targets and state.

use ash::vk::{ImageViewType, PolygonMode, PrimitiveTopology as Topology};

use super::resources::Resources;
use super::shaders::Shaders;
use crate::data::room_for;
use crate::diagnostic::{ensure, error};
use crate::exec::notices::{BufferRange, CopiedAttribute, CopiedDraw, Indirect, ViewOfImage};
use crate::ir::interface::{self, Port};
use crate::run::capture::manifest::{
    CapturedBinding, CapturedDraw, CapturedPass, CapturedSlot, StoredBytes, highest_vertex, widen_indices,
};
use crate::run::resolve::port_names;
use crate::vulkan::resources::Aspects;
use crate::vulkan::state::{Blend, DrawCall, DrawState};
use crate::vulkan::texels::FormatFacts;
use crate::{Result, limits};

/// Adds them to a pass that has its shaders. Says whether anything is drawn.
pub fn describe(
    draw: &CopiedDraw,
    shaders: &Shaders,
    resources: &mut Resources,
    pass: &mut CapturedPass,
) -> Result<bool> {
    let mut calls = match &resources.copied.indirect {
        Some(indirect) => indirect_calls(indirect, draw.indices.is_some(), resources)?,
        None => draw.calls.clone(),
    };
    // An empty one stays, since those after it have their `DrawIndex`.
    calls
        .iter_mut()
        .filter(|call| call.count == 0 || call.instances == 0)
        .for_each(|call| *call = DrawCall::default());
    if calls.iter().all(|call| call.count == 0) {
        return Ok(false);
    }
    let (state, index_bytes) = (in_effect(draw), draw.indices.map(|_| draw.index_bytes.clamp(1, 4)));
    pass.indices = draw
        .indices
        .zip(index_bytes)
        .map(|(range, bytes)| used_indices(range, bytes, &mut calls, resources))
        .transpose()?;
    let widened = pass
        .indices
        .as_ref()
        .zip(index_bytes)
        .map(|(stored, bytes)| widen_indices(&stored.bytes, bytes, state.primitive_restart));
    let vertices = u64::from(highest_vertex(&calls, widened.as_deref(), state.primitive_restart)) + 1;
    for port in shaders.0[0].inputs.iter().filter(|port| port.is_used) {
        pass.shaders[0].bindings.extend(attribute(port, &draw.attributes, (&calls, vertices), resources)?);
    }

    let outputs =
        shaders.0.get(1).map(|fragment| interface::by_location(&fragment.outputs)).unwrap_or_default();
    let colours = outputs.into_iter().map(|(location, output)| {
        let name = output.name.unwrap_or(format!("location{location}"));
        (CapturedSlot::Output(location), name, draw.targets.get(location as usize).copied().flatten())
    });
    let is_stencil_alone = draw.depth.is_some_and(|own| own.view.aspects == Aspects::STENCIL.as_raw());
    let depth_name = if is_stencil_alone { "stencil" } else { "depth" };
    let last = pass.shaders.len() - 1;
    for (slot, name, view) in colours.chain([(CapturedSlot::Depth, depth_name.to_owned(), draw.depth)]) {
        let Some(ViewOfImage { image, mut view }) = view else { continue };
        view.view_type = ImageViewType::TYPE_2D.as_raw();
        let resource =
            Some(resources.add_view(name.clone(), ViewOfImage { image, view }, ImageViewType::TYPE_2D)?);
        pass.shaders[last].bindings.push(CapturedBinding { resource, ..CapturedBinding::new(slot, name) });
    }
    pass.draw = Some(CapturedDraw { state, calls, index_bytes });
    Ok(true)
}

fn indirect_calls(
    &Indirect { arguments, stride, most, count }: &Indirect,
    is_indexed: bool,
    resources: &Resources,
) -> Result<Vec<DrawCall>> {
    let [count] = count.map_or(Ok([most]), |range| resources.words(range, 0))?;
    let call = |index: u32| {
        let offset = u64::from(index) * u64::from(stride);
        let [count, instances, first, vertex_offset, first_instance] = match is_indexed {
            true => resources.words(arguments, offset)?,
            false => {
                resources.words(arguments, offset).map(|[count, instances, first, first_instance]| {
                    [count, instances, first, 0, first_instance]
                })?
            }
        };
        Ok(DrawCall { first, count, vertex_offset: vertex_offset.cast_signed(), first_instance, instances })
    };
    (0..count.min(most)).map(call).collect()
}

/// From the first that a call uses to the last. The calls then count from there.
fn used_indices(
    range: BufferRange,
    index_bytes: u32,
    calls: &mut [DrawCall],
    resources: &Resources,
) -> Result<StoredBytes> {
    let drawing = || calls.iter().filter(|call| call.count > 0);
    let first = drawing().map(|call| call.first).min().unwrap_or(0);
    let end = drawing().map(|call| u64::from(call.first) + u64::from(call.count)).max().unwrap_or(0)
        * u64::from(index_bytes);
    ensure!(end <= range.size, Usage, "it reads past the end of its index buffer");
    calls.iter_mut().for_each(|call| call.first = call.first.saturating_sub(first));
    let start = u64::from(first) * u64::from(index_bytes);
    resources
        .read(BufferRange { offset: range.offset.saturating_add(start), size: end - start, ..range })
        .map(StoredBytes::new)
}

/// Each input gets a buffer of its own, with an element for each vertex or instance. None if no buffer feeds it.
fn attribute(
    port: &Port,
    all: &[CopiedAttribute],
    (calls, vertices): (&[DrawCall], u64),
    resources: &mut Resources,
) -> Result<Option<CapturedBinding>> {
    let name = port_names(port).swap_remove(0).0;
    let fed = |location: u32| {
        all.iter().find(|own| own.location == location).and_then(|own| Some((own, own.range?)))
    };
    let Some(columns) = port.slots.iter().map(|slot| fed(slot.location)).collect::<Option<Vec<_>>>() else {
        return Ok(None);
    };
    let &CopiedAttribute { format, divisor, .. } = columns[0].0;
    let are_alike = columns.iter().all(|(own, _)| (own.format, own.divisor) == (format, divisor));
    ensure!(are_alike, Usage, "the locations of its input `{name}` differ in format or rate");
    let facts =
        FormatFacts::of(format).ok_or_else(|| error!(Usage, "its input `{name}` has an unknown format"))?;
    let size = facts.bytes_of(Aspects::COLOR, 1) as usize;

    let drawing = || calls.iter().filter(|call| call.count > 0);
    let first = drawing().map(|call| u64::from(call.first_instance)).min().unwrap_or(0);
    let has_one_start = divisor.is_none_or(|divisor| divisor == 1)
        || drawing().all(|call| u64::from(call.first_instance) == first);
    ensure!(
        has_one_start,
        Usage,
        "its input `{name}` has a divisor, and its draws start at several instances"
    );
    let instances =
        drawing().map(|call| u64::from(call.first_instance) + u64::from(call.instances)).max().unwrap_or(0);
    let source_of = move |index: u64| match divisor {
        Some(divisor) if index > first => first + (index - first).checked_div(divisor.into()).unwrap_or(0),
        _ => index,
    };
    let sources =
        columns.iter().map(|&(own, range)| Ok((own, resources.read(range)?))).collect::<Result<Vec<_>>>()?;
    let element = |index: u64| {
        let start = move |own: &CopiedAttribute| {
            source_of(index).saturating_mul(own.stride).saturating_add(own.offset.into())
        };
        sources.iter().map(move |(own, bytes)| bytes.get(start(own) as usize..)?.get(..size))
    };
    // An index that is past a buffer stays past its copy.
    let indices = (0..if divisor.is_some() { instances } else { vertices }.min(limits::VERTICES + 1))
        .take_while(|&index| element(index).all(|own| own.is_some()));
    let count = indices.clone().count();
    ensure!(count as u64 <= limits::VERTICES, Limit, "its input `{name}` is past the limit of 2^28 vertices");
    let mut bytes: Vec<u8> = room_for(count * sources.len() * size)?;
    indices.flat_map(element).flatten().for_each(|own| bytes.extend_from_slice(own));
    let resource = Some(resources.add_bytes(name.clone(), bytes.into()));
    Ok(Some(CapturedBinding {
        resource,
        format: Some(format),
        per_instance: divisor.is_some(),
        ..CapturedBinding::new(CapturedSlot::Attribute(port.location()), name)
    }))
}

/// Less what has no effect, which might ask another device for a feature that it lacks.
fn in_effect(draw: &CopiedDraw) -> DrawState {
    let (mut state, plain) = (draw.state.clone(), DrawState::plain(draw.size, false));
    state.primitive_restart &= draw.indices.is_some();
    if state.rasterizer_discard {
        let samples = state.samples.max(1);
        return DrawState {
            topology: state.topology,
            primitive_restart: state.primitive_restart,
            rasterizer_discard: true,
            samples,
            ..plain
        };
    }
    let lines = [
        Topology::LINE_LIST,
        Topology::LINE_STRIP,
        Topology::LINE_LIST_WITH_ADJACENCY,
        Topology::LINE_STRIP_WITH_ADJACENCY,
    ];
    if !lines.contains(&Topology::from_raw(state.topology))
        && state.polygon_mode != PolygonMode::LINE.as_raw()
    {
        (state.line_width, state.line_mode) = (plain.line_width, plain.line_mode);
    }
    state.depth_clip.take_if(|clips| *clips != state.depth_clamp);
    state.min_sample_shading.take_if(|_| state.samples == 1);
    state.depth_bounds = if state.depth_bounds_test { state.depth_bounds } else { plain.depth_bounds };
    state.stencil = if state.stencil_test { state.stencil } else { plain.stencil };
    state.logic_op = if state.logic_op_enable { state.logic_op } else { plain.logic_op };
    for blend in state.blends.iter_mut().filter(|blend| !blend.enable) {
        *blend = Blend { write_mask: blend.write_mask, ..Blend::NONE };
    }
    state
}
