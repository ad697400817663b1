//! Refuses a pass that is past what a device can do.

use crate::Result;
use crate::data::{Capacity, Store};
use crate::diagnostic::ensure;
use crate::gpu::{Adapter, Draw, Mesh};
use crate::passes::channel::tool_memory::{Tool, ToolMemory};
use crate::run::compile::LoweredShader;
use crate::run::launch::{Launch, Workgroup, volume};
use crate::run::resolve::check_samplers_on_device;
use crate::run::resolve::resolved::ResolvedPass;

pub fn capacity(adapter: &Adapter) -> Capacity {
    let limits = &adapter.limits;
    Capacity {
        storage_bytes: limits.max_storage_buffer_range.into(),
        uniform_bytes: limits.max_uniform_buffer_range.into(),
        allocation_bytes: adapter.largest_allocation,
        texels: limits.max_texel_buffer_elements.into(),
        sides: [
            limits.max_image_dimension1_d,
            limits.max_image_dimension2_d,
            limits.max_image_dimension3_d,
            limits.max_image_dimension_cube,
        ],
    }
}

pub fn check(pass: &ResolvedPass, modules: &[LoweredShader], store: &Store, adapter: &Adapter) -> Result<()> {
    match &pass.launch {
        Launch::Compute { groups, workgroup } => check_dispatch(*groups, *workgroup, adapter)?,
        Launch::Draw { draw, .. } => {
            check_draw(draw, store, adapter).and_then(|()| check_plot_targets(draw, modules, adapter))?
        }
    }
    for (shader, _) in pass.shaders.iter().zip(modules).filter(|(_, module)| module.has_events()) {
        let invocations = volume(shader.grid);
        ensure!(
            invocations < u32::MAX.into(),
            Limit,
            "{invocations} invocations are past the limit of 4,294,967,294 for checks of races, barriers and shared memory"
        );
    }
    check_samplers_on_device(&pass.bound, store, adapter)?;
    let push_bytes = pass.bound.push_constants.map_or(0, |memory| store.memories[memory].size);
    within("the size of the push constants", push_bytes, adapter.limits.max_push_constants_size)
}

fn within(what: &str, asked: impl Into<u64>, limit: u32) -> Result<()> {
    let asked: u64 = asked.into();
    ensure!(asked <= limit.into(), Limit, "{what}, {asked}, is past the device's limit of {limit}");
    Ok(())
}

fn check_dispatch(groups: [u32; 3], workgroup: Workgroup, adapter: &Adapter) -> Result<()> {
    let (limits, Workgroup { size, shared_bytes }) = (&adapter.limits, workgroup);
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        within(
            &format!("the number of workgroups in {name}"),
            groups[axis],
            limits.max_compute_work_group_count[axis],
        )?;
        within(
            &format!("the workgroup size in {name}"),
            size[axis],
            limits.max_compute_work_group_size[axis],
        )?;
    }
    let invocations = volume(size.map(u64::from));
    within(
        "the number of invocations in a workgroup",
        invocations,
        limits.max_compute_work_group_invocations,
    )?;
    within("the size of shared memory", shared_bytes, limits.max_compute_shared_memory_size)
}

fn check_plot_targets(draw: &Draw, modules: &[LoweredShader], adapter: &Adapter) -> Result<()> {
    let location_of = |(_, memory): &(Tool, ToolMemory)| match *memory {
        ToolMemory::Target { location } => Some(location),
        ToolMemory::Buffer { .. } => None,
    };
    let Some(last) = modules.iter().flat_map(|module| &module.tool_memories).filter_map(location_of).max()
    else {
        return Ok(());
    };
    let has_room = !draw.state.features().any(|feature| matches!(feature, "logicOp" | "dualSrcBlend"));
    ensure!(has_room, Usage, "a draw with a logic operation or with dual-source blending cannot be plotted");
    within(
        "the number of colour outputs, with those for the plots,",
        last + 1,
        adapter.limits.max_color_attachments,
    )
}

fn check_draw(draw: &Draw, store: &Store, adapter: &Adapter) -> Result<()> {
    let (limits, stage) = (&adapter.limits, if draw.mesh.is_some() { "vertex" } else { "fragment" });
    ensure!(adapter.can_draw(), Device, "{} cannot draw, which a {stage} shader needs", adapter.name);
    within("the target's width", draw.size[0], limits.max_framebuffer_width)?;
    within("the target's height", draw.size[1], limits.max_framebuffer_height)?;
    within("the number of colour outputs", draw.targets.len() as u64, limits.max_color_attachments)?;
    for (target, _) in draw.targets.iter().zip(&draw.state.blends).filter(|(_, blend)| blend.enable) {
        let Some((own, shape)) =
            target.map(|memory| &store.memories[memory]).and_then(|own| Some((own, own.image()?)))
        else {
            continue;
        };
        ensure!(
            adapter.can_blend(shape.format),
            Device,
            "{} cannot blend `{}`, whose format is {:?}",
            adapter.name,
            own.name,
            shape.format
        );
    }
    draw.mesh.iter().try_for_each(|mesh| check_mesh(mesh, store, adapter))
}

fn check_mesh(mesh: &Mesh, store: &Store, adapter: &Adapter) -> Result<()> {
    let limits = &adapter.limits;
    within("the number of attributes", mesh.attributes.len() as u64, limits.max_vertex_input_bindings)?;
    within("the number of draws", mesh.calls.len() as u64, limits.max_draw_indirect_count)?;
    for attribute in &mesh.attributes {
        let (name, format) = (&store.memories[attribute.blob].name, attribute.format);
        within(
            &format!("the location of `{name}`"),
            attribute.location,
            limits.max_vertex_input_attributes - 1,
        )?;
        within(&format!("the stride of `{name}`"), attribute.stride, limits.max_vertex_input_binding_stride)?;
        if !adapter.takes_attributes_of(format) {
            return Err(adapter.lacks(&format!("attributes of format {format:?}, as `{name}` is")));
        }
    }
    mesh.indices
        .map_or(Ok(()), |_| within("the last vertex", mesh.vertices - 1, limits.max_draw_indexed_index_value))
}
