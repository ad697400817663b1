//! Chooses the subgroup size of each shader, and refuses one that would not be true, or would not work.

use crate::api_names::SUBGROUP_SIZE;
use crate::diagnostic::{ensure, error};
use crate::gpu::{Adapter, Stages};
use crate::run::compile::LoweredShader;
use crate::run::launch::{Launch, stages_of, volume};
use crate::run::resolve::resolved::ResolvedPass;
use crate::spirv::Capability;
use crate::{Error, Result};

/// Is in each refusal of a run that the device could make with another size.
pub const UNFIT_SUBGROUPS: &str = "cannot run this with subgroups of";

/// The sizes that a device can give a compute shader, lavapipe's other ones too.
pub fn all_sizes(adapter: &Adapter) -> Vec<u32> {
    match adapter.quirks.widest_subgroup {
        Some(widest) => vec![widest / 4, widest / 2, widest],
        None => adapter.subgroups.sizes_for(Stages::COMPUTE).to_vec(),
    }
}

pub fn check_is_offered(adapter: &Adapter, size: u32) -> Result<()> {
    if adapter.subgroups.sizes_for(Stages::COMPUTE).contains(&size) {
        return Ok(());
    }
    let (error, sizes) =
        (error!(Device, "{} cannot give subgroups of {size}", adapter.name), all_sizes(adapter));
    Err(if sizes.contains(&size) {
        error.help(format!("it can if LP_NATIVE_VECTOR_WIDTH is {} as it is loaded", size * u32::BITS))
    } else if sizes.is_empty() {
        error.help("it lets no compute shader choose")
    } else {
        error.help(format!("{SUBGROUP_SIZE} may be {}", listed(&sizes)))
    })
}

/// Such as `4, 8 or 16`.
fn listed(sizes: &[u32]) -> String {
    match &Vec::from_iter(sizes.iter().map(u32::to_string))[..] {
        [] => String::new(),
        [only] => only.clone(),
        [others @ .., last] => format!("{} or {last}", others.join(", ")),
    }
}

/// What a pass's shaders must ask the device for, if anything.
pub fn of_pass(
    pass: &ResolvedPass,
    modules: &[LoweredShader],
    adapter: &Adapter,
    asked: Option<u32>,
) -> Result<Option<u32>> {
    let has = |capability: Capability| {
        modules.iter().any(|module| module.lowered.requirements.capabilities.contains(&capability))
    };
    // The driver's own code for them has such casts.
    if adapter.quirks.crashes_on_packing && has(Capability::RayQueryKHR) {
        return Err(unfit(adapter, adapter.subgroups.default, "it would crash on ray queries")
            .help(usual_size_works()));
    }
    let size = match &pass.launch {
        Launch::Compute { workgroup, .. } => {
            let has_matrices = has(Capability::CooperativeMatrixKHR);
            let size = if has_matrices { for_matrices(workgroup.size[0], adapter, asked)? } else { asked };
            let subgroups =
                size.map_or(0, |size| volume(workgroup.size.map(u64::from)).div_ceil(size.into()));
            let most = adapter.subgroups.most_in_a_workgroup;
            ensure!(
                subgroups <= most.into(),
                Limit,
                "{subgroups} subgroups in a workgroup are past the device's limit of {most}"
            );
            size
        }
        Launch::Draw { draw, .. } => {
            let size = asked.unwrap_or(adapter.subgroups.default);
            let has_attachments = draw.depth.is_some() || draw.targets.iter().any(Option::is_some);
            if adapter.quirks.crashes_on_attachments && has_attachments && pass.has_fragments() {
                return Err(unfit(adapter, size, "it would crash on drawing colours or depths")
                    .help(usual_size_works()));
            }
            let cannot_choose = |stage: Stages| !adapter.subgroups.sizes_for(stage).contains(&size);
            // Before SPIR-V 1.6, a shader that asks for none has the default.
            let has_it_anyway = size == adapter.subgroups.default
                && modules.iter().all(|module| module.lowered.requirements.spirv_version < (1, 6));
            match pass.shaders.iter().find(|shader| cannot_choose(stages_of(shader.stage))) {
                Some(shader) if asked.is_some() && !has_it_anyway => {
                    let why = format!("it lets no {} shader choose", shader.stage);
                    return Err(unfit(adapter, size, &why).help(format!("leave out {SUBGROUP_SIZE}")));
                }
                Some(_) => None,
                None => asked,
            }
        }
    };
    Ok(size.filter(|_| adapter.subgroups.vary()))
}

/// Cooperative matrices need full subgroups. Of the sizes that fit, the largest is taken.
fn for_matrices(width: u32, adapter: &Adapter, asked: Option<u32>) -> Result<Option<u32>> {
    let subgroups = &adapter.subgroups;
    let usual = asked.unwrap_or(subgroups.default);
    if adapter.quirks.crashes_on_matrices {
        return Err(unfit(adapter, usual, "it would crash on cooperative matrices").help(usual_size_works()));
    }
    let offered = subgroups.sizes_for(Stages::COMPUTE);
    let fitting = Vec::from_iter(offered.iter().copied().filter(|&size| width.is_multiple_of(size)));
    let size = asked.or(fitting.iter().copied().rfind(|&size| size <= usual));
    let size = size.or(offered.first().copied()).unwrap_or(usual);
    if !width.is_multiple_of(size) {
        let error = error!(
            Limit,
            "cooperative matrices need full subgroups, so the workgroup size in x, {width}, must be a multiple of the subgroup size, {size}"
        );
        return Err(if fitting.is_empty() {
            error
        } else {
            error.help(format!("{SUBGROUP_SIZE} may be {}", listed(&fitting)))
        });
    }
    Ok(Some(size).filter(|size| offered.contains(size)))
}

fn unfit(adapter: &Adapter, size: u32, why: &str) -> Error {
    error!(Device, "{} {UNFIT_SUBGROUPS} {size}: {why}", adapter.name)
}

fn usual_size_works() -> String {
    format!("set {SUBGROUP_SIZE} to 8")
}
