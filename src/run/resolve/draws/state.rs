//! The fixed state of a draw: a program's, or the plain one, with the caller's blending on top.

use ash::vk::FrontFace;

use crate::Result;
use crate::api_names::BLEND;
use crate::diagnostic::ensure;
use crate::ir::{Stage, interface};
use crate::run::Blending;
use crate::run::resolve::PlanBuilder;
use crate::run::resolve::stages::Stages;
use crate::vulkan::state::{Blend, DrawState};

pub fn of_draw(builder: &PlanBuilder, stages: &Stages) -> Result<DrawState> {
    let size = builder.asked.target_size()?;
    let mut state = match builder.asked.program_draw(stages.pass) {
        Some(draw) => draw.state.clone(),
        None => {
            // The triangle that covers a target is clockwise, and faces the front.
            let front_face =
                if stages.mesh.is_some() { FrontFace::COUNTER_CLOCKWISE } else { FrontFace::CLOCKWISE };
            let rasterizer_discard = stages.of_stage(Stage::Fragment).is_none();
            DrawState {
                front_face: front_face.as_raw(),
                rasterizer_discard,
                ..DrawState::plain(size, stages.depth.is_some())
            }
        }
    };
    for own in
        stages.targets.iter().flatten().chain(&stages.depth).map(|&memory| &builder.store.memories[memory])
    {
        let fits = own.image().is_some_and(|shape| {
            shape.samples == state.samples && shape.extent[0] >= size[0] && shape.extent[1] >= size[1]
        });
        ensure!(fits, Usage, "`{}` has fewer pixels or other samples than the draw", own.name);
    }
    let [x, y, width, height] = state.scissor;
    ensure!(
        x + width <= size[0] && y + height <= size[1],
        Usage,
        "a program's draw must keep the size of its targets: it reaches to {}x{}",
        x + width,
        y + height
    );
    let Some(blending) = builder.asked.passes[stages.pass].blend else { return Ok(state) };
    state.blends.resize(stages.targets.len().max(state.blends.len()), Blend::NONE);
    let outputs = stages
        .of_stage(Stage::Fragment)
        .map(|fragment| interface::by_location(&fragment.outputs))
        .unwrap_or_default();
    let of_floats =
        Vec::from_iter(outputs.iter().filter(|(location, output)| {
            output.scalar.is_float() && (**location as usize) < state.blends.len()
        }));
    ensure!(!of_floats.is_empty(), Usage, "{BLEND} is for a fragment shader that gives floats");
    for (&location, output) in of_floats {
        let has_what_it_needs = blending != Blending::Alpha || output.count == 4;
        ensure!(has_what_it_needs, Usage, "{BLEND}: the output at location {location} has no alpha");
        state.blends[location as usize] = if blending == Blending::Alpha { Blend::ALPHA } else { Blend::ADD };
    }
    Ok(state)
}
