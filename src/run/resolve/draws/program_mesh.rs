//! The calls and the indices of a program's draw, with the caller's numbers on top.

use super::mesh::{add_indices, read_indices};
use crate::Result;
use crate::api_names::{INDICES, INSTANCES, VERTICES};
use crate::diagnostic::{ensure, error};
use crate::gpu::Mesh;
use crate::run::capture::manifest::{
    CapturedDraw, RESTART, StoredBytes, highest_vertex, lowest_vertex, widen_indices,
};
use crate::run::resolve::PlanBuilder;
use crate::run::resolve::stages::{Fed, Stages};
use crate::vulkan::state::DrawCall;

pub fn of_draw(builder: &mut PlanBuilder, stages: &Stages, fed: &[Fed], draw: &CapturedDraw) -> Result<Mesh> {
    let (asked, restarts) = (&builder.asked.passes[stages.pass], draw.state.primitive_restart);
    let stored = builder.asked.capture.and_then(|capture| capture.passes[stages.pass].indices.as_ref());
    let widen = |(stored, bytes): (&StoredBytes, u32)| widen_indices(&stored.bytes, bytes, restarts);
    let (mut calls, mut indices) = (draw.calls.clone(), stored.zip(draw.index_bytes).map(widen));
    if let Some(data) = &asked.indices {
        let given = indices.insert(read_indices(data, &mut builder.warnings)?);
        calls = vec![DrawCall { first: 0, count: given.len() as u32, ..calls[0] }];
    }
    for call in &mut calls {
        let count = asked.vertices.unwrap_or(call.count);
        ensure!(
            count <= call.count || indices.is_none(),
            Usage,
            "{VERTICES} is {count}, but the draw has {} indices",
            call.count
        );
        (call.count, call.instances) = (count, asked.instances.unwrap_or(call.instances));
        let end = u64::from(call.first) + u64::from(count);
        ensure!(
            end <= indices.as_ref().map_or(RESTART.into(), |all| all.len() as u64),
            Malformed,
            "a call is past the draw's indices"
        );
    }
    let vertices = highest_vertex(&calls, indices.as_deref(), restarts).saturating_add(1);
    let instances =
        calls.iter().map(|call| call.first_instance.saturating_add(call.instances)).max().unwrap_or(1);
    for one in fed.iter().filter(|one| !one.attributes.is_empty()) {
        let (option, needed, first) = match one.is_per_instance {
            true => (asked.instances.map(|_| INSTANCES), instances, i64::from(calls[0].first_instance)),
            false if asked.indices.is_some() => (Some(INDICES), vertices, calls[0].vertex_offset.into()),
            false => (asked.vertices.map(|_| VERTICES), vertices, 0),
        };
        builder.store.grow_unchosen(&one.array, needed.into())?;
        let length = builder.store.length(&one.array);
        if let Some(option) = option.filter(|_| length < needed.into()) {
            let cause = error!(Usage, "{option} needs {needed} values of `{}`, which has {length}", one.name);
            return Err(if first == 0 {
                cause
            } else {
                cause.help(format!("the program's draw adds {first} to each"))
            });
        }
    }
    Ok(Mesh {
        vertices,
        instances,
        first_vertex: lowest_vertex(&calls, indices.as_deref(), restarts),
        first_instance: calls.iter().map(|call| call.first_instance).min().unwrap_or(0),
        attributes: fed.iter().flat_map(|one| &one.attributes).copied().collect(),
        indices: indices.map(|indices| add_indices(&mut builder.store, &indices)).transpose()?,
        calls,
    })
}
