//! Refuses an option that nothing in the run could take.

use super::RunRequest;
use super::stages::Stages;
use crate::Result;
use crate::api_names::{BLEND, GROUPS, INDICES, INSTANCES, PER_INSTANCE, SIZE, VERTEX_FILTER, VERTICES};
use crate::diagnostic::{ensure, error};
use crate::ir::Stage;

pub fn check(asked: RunRequest, all: &[Stages]) -> Result<()> {
    let (options, has) = (asked.options, |stage: Stage| all.iter().any(|one| one.of_stage(stage).is_some()));
    let takes = |stage: Stage| match stage {
        Stage::Compute => format!("a compute shader takes {GROUPS}"),
        Stage::Vertex => format!("a vertex shader takes {VERTICES}"),
        _ => format!("a fragment shader takes {SIZE}"),
    };
    for stages in all.iter().filter(|stages| stages.of_stage(Stage::Compute).is_none()) {
        let is_given =
            asked.passes[stages.pass].groups.is_some() || (options.groups.is_some() && !has(Stage::Compute));
        if is_given {
            let error = error!(
                Usage,
                "{GROUPS} is for compute shaders; {}",
                takes(stages.reflected_shaders[0].stage)
            );
            let help = format!("{GROUPS} belongs to the pass that it follows");
            return Err(asked.in_pass(stages.pass)(if has(Stage::Compute) {
                error.help(help)
            } else {
                error
            }));
        }
    }
    for (stages, own) in all.iter().zip(asked.passes) {
        for (option, is_given, stage) in [
            (INSTANCES, own.instances.is_some(), Stage::Vertex),
            (PER_INSTANCE, !own.per_instance.is_empty(), Stage::Vertex),
            (BLEND, own.blend.is_some(), Stage::Fragment),
        ] {
            if is_given && stages.of_stage(stage).is_none() {
                let error = error!(Usage, "{option} is for a draw that has a {stage} shader");
                return Err(asked.in_pass(stages.pass)(error.help("it belongs to the pass that it follows")));
            }
        }
    }
    let instead = takes(all[0].reflected_shaders[0].stage);
    ensure!(
        options.size.is_none() || has(Stage::Fragment),
        Usage,
        "{SIZE} is for fragment shaders; {instead}"
    );
    for (option, is_given) in [
        (VERTICES, options.vertices.is_some()),
        (INDICES, options.indices.is_some()),
        (VERTEX_FILTER, options.filter_of_vertices().is_set()),
    ] {
        ensure!(
            !is_given || has(Stage::Vertex),
            Usage,
            "{option} is for vertex shaders, and the run has none"
        );
    }
    Ok(())
}
