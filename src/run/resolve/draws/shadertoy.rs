//! The values that a Shadertoy shader's inputs have unless they are set.

use crate::Result;
use crate::data::{self, Data};
use crate::format::Number;
use crate::ir::layout::Shape;
use crate::run::Series;
use crate::run::capture::manifest::{CapturedSampler, CapturedWrap};
use crate::run::resolve::PlanBuilder;
use crate::run::resolve::bindings::samplers::{self, Samplers};
use crate::run::resolve::bindings::slots::SlotUse;
use crate::run::resolve::shaders::reflected::ReflectedShader;
use crate::run::resolve::stages::Stages;
use crate::run::resolve::values::each::Varied;
use crate::vulkan::resources::ImageUses;

/// The front end puts it before a file that has only a `mainImage`.
const SHADERTOY_BLOCK: &str = "ShadertoyInputs";
/// Steps in a second.
const FRAME_RATE: f64 = 60.0;
const CHANNELS: usize = 4;

/// Enters the scope of the pass's Shadertoy shader, if it has one.
fn enter<'a>(builder: &mut PlanBuilder, stages: &'a Stages) -> Option<&'a ReflectedShader> {
    let has_block = |reflected: &&ReflectedShader| {
        reflected.resources.iter().any(|one| one.block_name.as_deref() == Some(SHADERTOY_BLOCK))
    };
    stages
        .reflected_shaders
        .iter()
        .find(has_block)
        .inspect(|reflected| builder.store.scope = reflected.scope())
}

/// Unless it has been given a value.
fn set(builder: &mut PlanBuilder, member: &str, values: &[f64]) -> Result<()> {
    let path = format!("{SHADERTOY_BLOCK}.{member}");
    let place = builder.store.resolve(&path)?;
    if builder.is_filled(&place) {
        return Ok(());
    }
    data::set(&mut builder.store, &path, &Data::from_numbers(values.iter().copied().map(Number::Double)))
}

/// Shadertoy's own: a picture has mip levels and repeats, and what a pass has drawn does neither.
pub fn set_samplers(builder: &mut PlanBuilder, stages: &mut Stages) -> Result<()> {
    let Some(reflected) = enter(builder, stages) else { return Ok(()) };
    let is_captured = builder.asked.captured_shader(reflected.pass, reflected.stage).is_some();
    let mut channels: Vec<(u32, CapturedSampler)> = Vec::new();
    for resource in reflected.resources.iter().filter(|one| one.display_name().starts_with("iChannel")) {
        let is_its_own = |slot: &&mut SlotUse| {
            slot.module == reflected.number && slot.binding.name == resource.display_name()
        };
        let Some(slot) = builder.slots.iter_mut().find(is_its_own).filter(|slot| !is_captured || slot.is_new)
        else {
            continue;
        };
        let Some(shape) = slot.memory.and_then(|memory| builder.store.memories[memory].image()) else {
            continue;
        };
        let is_a_picture = shape.uses == ImageUses::SAMPLED;
        let wrap = if is_a_picture && !shape.cube { CapturedWrap::Repeat } else { CapturedWrap::Clamp };
        let captured = [(resource.variable, CapturedSampler { linear: true, mipmap: is_a_picture, wrap })]
            .into_iter()
            .collect();
        let sampler = Samplers { resources: &reflected.resources, options: builder.asked.options, captured }
            .of(resource)?;
        slot.binding.sampler = Some(sampler);
        channels.extend(reflected.binding_of.get(&resource.variable).map(|&binding| (binding, sampler)));
    }
    for (binding, sampler) in channels {
        stages.bound.bindings[binding as usize].elements[0].sampler =
            Some(samplers::state_of(sampler, false));
        stages.bound.filtered.extend(sampler.linear.then_some(binding));
        stages.bound.mipmapped.extend(sampler.mipmap.then_some(binding));
    }
    Ok(())
}

/// Call it before the caller's values apply.
pub fn set_defaults(builder: &mut PlanBuilder, stages: &Stages) -> Result<()> {
    if enter(builder, stages).is_none() {
        return Ok(());
    }
    for memory in stages.bound.memories().chain(stages.targets.iter().flatten().copied()) {
        builder.store.memories[memory].is_bottom_up = true;
    }
    let [width, height] = builder.asked.target_size()?.map(f64::from);
    set(builder, "iResolution", &[width, height, 1.0])?;
    set(builder, "iTimeDelta", &[1.0 / FRAME_RATE])?;
    set(builder, "iFrameRate", &[FRAME_RATE])
}

/// Call it once the channels have their sizes.
pub fn finish(builder: &mut PlanBuilder, stages: &Stages, varied: &mut Vec<Varied>) -> Result<()> {
    if enter(builder, stages).is_none() {
        return Ok(());
    }
    for channel in 0..CHANNELS {
        let (image, member) = (
            builder.store.resolve(&format!("iChannel{channel}"))?.memory,
            format!("iChannelResolution[{channel}]"),
        );
        if let Some(shape) = builder.store.memories[image].image() {
            set(builder, &member, &shape.extent.map(f64::from))?;
        }
    }
    for (member, rate) in [("iFrame", None), ("iTime", Some(FRAME_RATE))] {
        let place = builder.store.resolve(&format!("{SHADERTOY_BLOCK}.{member}"))?;
        if let (Shape::Leaf(leaf), true) =
            (&place.layout.shape, builder.steps > 1 && !builder.is_filled(&place))
        {
            let series = Series::Range(0..builder.steps.into());
            varied.push(Varied { memory: place.memory, offset: place.offset, leaf: *leaf, series, rate });
        }
    }
    Ok(())
}
