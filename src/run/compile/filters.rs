//! Which invocations of a run print.

use std::ops::Range;

use crate::api_names::{FILTER, GROUPS, INSTANCES, SIZE, STEP_FILTER, STEPS, VERTEX_FILTER, VERTICES};
use crate::diagnostic::counted;
use crate::ir::Stage;
use crate::run::launch::volume;
use crate::run::resolve::resolved::{BoundShader, Resolved};
use crate::{Diagnostic, Filter};

/// With only one of the two filters given, the other kind of stage is silent.
pub fn of_stage(plan: &Resolved, stage: Stage) -> Filter {
    let (of_vertices, has_other) = (plan.tools.vertex_filter.clone(), plan.tools.filter.is_set());
    match stage {
        _ if plan.steps == 1 && !has_a_chosen_step(plan) => Filter::nobody(),
        Stage::Vertex if of_vertices.is_set() || !has_other => of_vertices,
        Stage::Compute | Stage::Fragment if has_other || !of_vertices.is_set() => plan.tools.filter.clone(),
        _ => Filter::nobody(),
    }
}

fn has_a_chosen_step(plan: &Resolved) -> bool {
    plan.tools.step_filter.as_ref().is_none_or(|chosen| chosen.start < chosen.end.min(plan.steps))
}

/// How many of a shader's invocations may print.
pub fn count_printers(plan: &Resolved, shader: &BoundShader) -> u64 {
    let filter = of_stage(plan, shader.stage);
    let along = |axis: usize| {
        let (first, end) = (shader.first_ids[axis], shader.grid[axis]);
        match &filter.0[axis] {
            Some(range) => end.min(range.end.into()).saturating_sub(first.max(range.start.into())),
            None => end.saturating_sub(first),
        }
    };
    volume([0, 1, 2].map(along))
}

/// The filters as the control block holds them, and then the recorder's bits. None if there are neither.
pub fn control_words(plan: &Resolved, workgroups: Option<&[u32]>) -> Option<Vec<u32>> {
    let axes_of = |of_vertices: bool| {
        let shader = plan.shaders().find(|shader| (shader.stage == Stage::Vertex) == of_vertices);
        shader.map(|shader| of_stage(plan, shader.stage).0).unwrap_or_default()
    };
    let ranges = Vec::from_iter(
        [plan.tools.step_filter.clone()].into_iter().chain(axes_of(false)).chain(axes_of(true)),
    );
    let words =
        |range: Option<Range<u32>>| range.map_or([0, u32::MAX], |range| [range.start, range.len() as u32]);
    let is_needed = ranges.iter().any(Option::is_some) || workgroups.is_some();
    is_needed.then(|| {
        ranges.into_iter().flat_map(words).chain(workgroups.unwrap_or_default().iter().copied()).collect()
    })
}

/// A warning for each filter that matches nothing.
pub fn unmatched(plan: &Resolved) -> Vec<Diagnostic> {
    let (tools, steps) = (&plan.tools, plan.steps);
    if !has_a_chosen_step(plan) {
        let text = format!("{STEP_FILTER} matches none of the {}", counted(steps.into(), "step"));
        return vec![Diagnostic::new(text).help(format!("steps count from 0; see {STEPS}"))];
    }
    let (of_vertices, others): (Vec<&BoundShader>, Vec<&BoundShader>) =
        plan.shaders().partition(|shader| shader.stage == Stage::Vertex);
    let largest_if_silent = |shaders: &[&BoundShader]| {
        let largest = shaders
            .iter()
            .map(|shader| (shader.first_ids, shader.grid))
            .max_by_key(|&(_, grid)| volume(grid));
        largest.filter(|_| shaders.iter().all(|shader| count_printers(plan, shader) == 0))
    };
    let mut warnings: Vec<Diagnostic> = Vec::new();
    if let Some((first, end)) = largest_if_silent(&of_vertices).filter(|_| tools.vertex_filter.is_set()) {
        let [vertices, instances] = [0, 1].map(|axis| format!("{}..{}", first[axis], end[axis]));
        let text =
            format!("{VERTEX_FILTER} matches none of the vertices {vertices} in the instances {instances}");
        warnings.push(Diagnostic::new(text).help(format!("see {VERTICES} and {INSTANCES}")));
    }
    if let Some((_, [x, y, z])) = largest_if_silent(&others).filter(|_| tools.filter.is_set()) {
        let text = format!("{FILTER} matches none of the {x}x{y}x{z} invocations");
        warnings.push(Diagnostic::new(text).help(format!("see {GROUPS} and {SIZE}")));
    }
    if others.is_empty() && tools.filter.is_set() {
        let text = format!("{FILTER} is for invocations and pixels, and the run has only vertices");
        warnings.push(Diagnostic::new(text).help(format!("choose those with {VERTEX_FILTER}")));
    }
    warnings
}
