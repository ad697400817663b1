//! The values that a Shadertoy shader's inputs have unless they are set.

use super::Draft;
use super::each::Varied;
use super::stages::Stages;
use super::survey::Survey;
use crate::Result;
use crate::data::{self, Data};
use crate::format::Number;
use crate::ir::layout::Shape;
use crate::run::Series;

/// The front end puts it before a file that has only a `mainImage`.
const SHADERTOY_BLOCK: &str = "ShadertoyInputs";
/// Steps in a second.
const FRAME_RATE: f64 = 60.0;
const CHANNELS: usize = 4;

/// Enters the scope of the pass's Shadertoy shader, if it has one.
fn enter<'a>(draft: &mut Draft, stages: &'a Stages) -> Option<&'a Survey> {
    let has_block = |survey: &&Survey| {
        survey.resources.iter().any(|one| one.block_name.as_deref() == Some(SHADERTOY_BLOCK))
    };
    stages.surveys.iter().find(has_block).inspect(|survey| draft.store.scope = survey.scope())
}

fn set(draft: &mut Draft, member: &str, values: &[f64]) -> Result<()> {
    let data = Data::from_numbers(values.iter().copied().map(Number::Double));
    data::set(&mut draft.store, &format!("{SHADERTOY_BLOCK}.{member}"), &data)
}

/// Call it before the caller's values apply.
pub fn set_defaults(draft: &mut Draft, stages: &Stages) -> Result<()> {
    if enter(draft, stages).is_none() {
        return Ok(());
    }
    for memory in stages.bound.memories().chain(stages.targets.iter().flatten().copied()) {
        draft.store.memories[memory].is_bottom_up = true;
    }
    let [width, height] = draft.wishes.target_size()?.map(f64::from);
    set(draft, "iResolution", &[width, height, 1.0])?;
    set(draft, "iTimeDelta", &[1.0 / FRAME_RATE])?;
    set(draft, "iFrameRate", &[FRAME_RATE])
}

/// Call it once the channels have their sizes.
pub fn finish(draft: &mut Draft, stages: &Stages, steps: u32, varied: &mut Vec<Varied>) -> Result<()> {
    if enter(draft, stages).is_none() {
        return Ok(());
    }
    for channel in 0..CHANNELS {
        let (image, member) = (
            draft.store.resolve(&format!("iChannel{channel}"))?.memory,
            format!("iChannelResolution[{channel}]"),
        );
        let place = draft.store.resolve(&format!("{SHADERTOY_BLOCK}.{member}"))?;
        if let Some(shape) = draft.store.memories[image].image().filter(|_| !draft.is_filled(&place)) {
            set(draft, &member, &shape.extent.map(f64::from))?;
        }
    }
    for (member, rate) in [("iFrame", None), ("iTime", Some(FRAME_RATE))] {
        let place = draft.store.resolve(&format!("{SHADERTOY_BLOCK}.{member}"))?;
        if let (Shape::Leaf(leaf), true) = (&place.layout.shape, steps > 1 && !draft.is_filled(&place)) {
            let series = Series::Range(0..steps.into());
            varied.push(Varied { memory: place.memory, offset: place.offset, leaf: *leaf, series, rate });
        }
    }
    Ok(())
}
