//! Which of a pixel's fragments reached its targets. The device does not tell, so this makes the depth test again.

use rustc_hash::FxHashMap;

use super::history::Write;
use super::{Header, Recording, Who};
use crate::passes::record::program::Space;
use crate::vulkan::state::Blend;

/// What a target that is cleared starts with.
const FARTHEST: f32 = 1.0;
/// Vulkan's `VkCompareOp` has a bit for each of these.
const LESS: i32 = 1;
const EQUAL: i32 = 2;
const GREATER: i32 = 4;
/// A stored depth may have as few as 16 bits.
const STORED_RESOLUTION: f32 = 1.0 / 65_535.0;

/// Whether the depth test is all that may turn away a fragment that its shader has kept.
pub fn has_plain_tests(header: &Header, who: Who) -> bool {
    header.draw(header.shader(who)).is_some_and(|draw| {
        let state = &draw.state;
        state.samples == 1 && !(state.stencil_test || state.depth_bounds_test || state.alpha_to_coverage)
    })
}

/// For a fragment's write to a colour target.
pub fn blend_of(header: &Header, write: &Write) -> Option<Blend> {
    let Space::Attachment(Some(location)) = write.space()? else { return None };
    header.draw(header.shader(write.who))?.state.blends.get(location as usize).copied()
}

/// Those that pass. `fragments` are all of one pixel's that were not discarded, each with its depth.
pub fn passing(recording: &Recording, mut fragments: Vec<(Who, f32)>) -> Vec<Who> {
    let header = &recording.header;
    fragments.sort_by_key(|&(who, _)| who);
    /// The dispatch that last cleared it, its depth, and how near another counts as equal.
    type Target = (Option<(u32, u32)>, f32, f32);
    let mut targets: FxHashMap<usize, Target> = FxHashMap::default();
    let mut passes = |&(who, depth): &(Who, f32)| {
        let draw = header.draw(header.shader(who)).filter(|draw| draw.state.depth_test);
        let Some((state, target)) =
            draw.and_then(|draw| Some((&draw.state, header.in_step(who.step, draw.depth?))))
        else {
            return true;
        };
        let cleared = last_clear(header, target, who.dispatch());
        let first = match first_depth(recording, target, header.id_of(who)).filter(|_| cleared.is_none()) {
            Some(stored) => (cleared, stored, STORED_RESOLUTION),
            None => (cleared, FARTHEST, 0.0),
        };
        let held = targets.entry(target).or_insert(first);
        *held = if held.0 == cleared { *held } else { first };
        let relation = match depth - held.1 {
            difference if difference.abs() <= held.2 => EQUAL,
            ..0.0 => LESS,
            _ => GREATER,
        };
        let passes = state.depth_compare_op & relation != 0;
        *held = if passes && state.depth_write { (cleared, depth, 0.0) } else { *held };
        passes
    };
    fragments.iter().filter(|fragment| passes(fragment)).map(|&(who, _)| who).collect()
}

fn first_depth(recording: &Recording, target: usize, [x, y, _]: [u32; 3]) -> Option<f32> {
    let width = recording.header.resources[target].image?.extent[0];
    let depths = recording.first_depths.get(target)?.as_ref()?.as_chunks().0;
    depths.get(y as usize * width as usize + x as usize).copied().map(f32::from_le_bytes)
}

/// The latest dispatch up to `until` that starts by clearing a resource.
pub fn last_clear(header: &Header, resource: usize, until: (u32, u32)) -> Option<(u32, u32)> {
    let steps = (0..=until.0.min(header.steps.saturating_sub(1))).rev().take(header.arrangements.len() + 1);
    let dispatches =
        steps.flat_map(|step| (0..header.shaders.len() as u32).rev().map(move |shader| (step, shader)));
    dispatches.filter(|&dispatch| dispatch <= until).find(|&(step, shader)| {
        let clears = header.draw(&header.shaders[shader as usize]).map_or(&[][..], |draw| &draw.clears);
        clears.iter().any(|&cleared| header.in_step(step, cleared) == resource)
    })
}
