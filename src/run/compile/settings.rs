//! What the passes are told about one shader of a run.

use super::{CompileTarget, filters};
use crate::format::{IdScheme, Origin, Tag};
use crate::ir::Stage;
use crate::passes::Settings;
use crate::passes::channel::Channel;
use crate::passes::coverage::Counting;
use crate::passes::module_names::ModuleNames;
use crate::passes::plot::Plots;
use crate::passes::sanitize::pass::Sanitize;
use crate::run::launch::volume;
use crate::run::resolve::resolved::{BoundShader, Resolved};
use crate::run::{Check, Checks, Order};

pub fn of_shader(plan: &Resolved, pass: usize, shader: &BoundShader, target: CompileTarget) -> Settings {
    let (tools, has_mesh) = (&plan.tools, plan.passes[pass].launch.has_mesh());
    let abort_tag = smallest_tag(shader.grid);
    let names_invocations = tools.tag_invocations || tools.order == Order::Invocation;
    let stages_with_ballots = Stage::all_in(target.ballot_stages);
    let favours_subgroups = target.quirks.serializes_atomics && stages_with_ballots.contains(&shader.stage);
    let coverage = tools.counts_lines.then(|| Counting::new(None, target.quirks, &stages_with_ballots));
    let has_pixels = shader.stage != Stage::Vertex;
    let checks = if has_mesh { without_races(tools.sanitize) } else { tools.sanitize };
    Settings {
        channel: Channel::LogWithControlBlock,
        by_subgroup: shader.stage == Stage::Compute && tools.reserve_by_subgroup.unwrap_or(favours_subgroups),
        ids: if tools.hash_formats { IdScheme::Hash } else { IdScheme::Index },
        tag: if names_invocations { abort_tag } else { Tag::None },
        abort_tag,
        origin: Origin {
            has_step: plan.steps > 1,
            pass: (plan.passes.len() > 1).then_some(pass as u32),
            stage: has_mesh.then_some(shader.stage),
        },
        filter: filters::of_stage(plan, shader.stage),
        has_step_filter: tools.step_filter.is_some() && plan.steps > 1,
        trace: tools.trace.clone(),
        traces_must_match: plan.shaders().count() == 1,
        sanitize: Sanitize {
            checks,
            policy: tools.policy.clone(),
            stages_with_ballots,
            marks_invocations: tools.plots_findings && has_pixels,
            names: (!checks.is_empty()).then(|| ModuleNames::of_loaded(shader.shader.get())),
            ..Sanitize::default()
        },
        is_debugged: tools.is_debugged,
        coverage,
        plots: Plots {
            names: if has_pixels { tools.plots.clone() } else { Vec::new() },
            use_targets: has_mesh,
        },
        quirks: target.quirks,
        always_works_around: true,
        keeps_hints: tools.keep_hints,
        shared_memory_limit: target.shared_memory_limit,
        has_robust_access: true,
        groups_to_split: plan.passes[pass].launch.groups_to_split().filter(|_| target.has_watchdog),
        pipeline: Some(shader.pipeline.clone()),
        debug: tools.debug.clone(),
        ..Settings::default()
    }
}

/// A vertex or a pixel may be shaded more than once, so neither can have a stream of events.
fn without_races(checks: Checks) -> Checks {
    checks.iter().filter(|check| !matches!(check, Check::Race | Check::Barrier)).collect()
}

/// One word names the invocation in all but the very largest dispatches.
fn smallest_tag(grid: [u64; 3]) -> Tag {
    let [width, height, _] = grid;
    let fits_a_word = volume(grid) <= u32::MAX.into();
    if fits_a_word { Tag::Linear { width: width as u32, height: height as u32 } } else { Tag::Xyz }
}
