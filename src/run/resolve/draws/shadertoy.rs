//! The values that a Shadertoy shader's inputs have unless they are set.

use crate::Result;
use crate::data::{self, Data};
use crate::format::Number;
use crate::ir::layout::Shape;
use crate::run::Series;
use crate::run::resolve::PlanBuilder;
use crate::run::resolve::shaders::reflected::ReflectedShader;
use crate::run::resolve::stages::Stages;
use crate::run::resolve::values::each::Varied;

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
