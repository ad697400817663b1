//! What the passes are told about a shader that is recorded.

use super::Build;
use crate::Filter;
use crate::ir::Stage;
use crate::passes::Settings;
use crate::passes::record::{Recorder, Workgroups};
use crate::run::launch::{Launch, volume};
use crate::run::resolve::resolved::{BoundShader, Resolved, ResolvedPass};

/// `plain` is what they would be told with no recorder.
pub fn settings(
    plan: &Resolved,
    pass: usize,
    shader: &BoundShader,
    build: Build,
    plain: Settings,
) -> Settings {
    let (launch, is_following) = (&plan.passes[pass].launch, build == Build::Following);
    let recorder = Recorder {
        number: plan.shaders().position(|other| std::ptr::eq(other, shader)).unwrap_or(0) as u32,
        workgroups: (!is_following).then(|| workgroups_of(plan, shader)),
        lists_writes: build == Build::Recording,
        has_tickets: launch.has_mesh(),
        read_source: plan.tools.policy.read_source,
    };
    let alone = launch.groups_to_split().filter(|_| build != Build::Recording && plan.dispatches() == 1);
    Settings {
        recorder: Some(recorder),
        tag: plain.abort_tag,
        ids: Default::default(),
        trace: Vec::new(),
        sanitize: Default::default(),
        coverage: None,
        plots: Default::default(),
        filter: if is_following { plain.filter } else { Filter::default() },
        has_step_filter: is_following && plain.has_step_filter,
        groups_to_split: plain.groups_to_split.or(alone),
        ..plain
    }
}

/// Their size, and how many there are along each axis.
fn grid_of(pass: &ResolvedPass, shader: &BoundShader) -> ([u32; 3], [u32; 3]) {
    match pass.launch {
        Launch::Compute { groups, workgroup } if shader.stage == Stage::Compute => (workgroup.size, groups),
        _ => ([1; 3], shader.grid.map(|length| length as u32)),
    }
}

/// `shader` is one of the plan's own.
pub fn workgroups_of(plan: &Resolved, shader: &BoundShader) -> Workgroups {
    let mut own = Workgroups { first_bit: 0, bits_a_step: 0, size: [1; 3], counts: [1; 3] };
    for (pass, other) in
        plan.passes.iter().flat_map(|pass| pass.shaders.iter().map(move |other| (pass, other)))
    {
        let (size, counts) = grid_of(pass, other);
        if std::ptr::eq(other, shader) {
            own = Workgroups { first_bit: own.bits_a_step, size, counts, ..own };
        }
        own.bits_a_step = own.bits_a_step.wrapping_add(volume(counts.map(u64::from)) as u32);
    }
    own
}
