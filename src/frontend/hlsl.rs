//! HLSL through `dxc` where it is installed, else through glslang, whose HLSL is deprecated.

use std::process::Command;

use super::{Included, Output, Source, glslang, tool};
use crate::Result;
use crate::api_names::SOURCE_ENTRY;
use crate::diagnostic::error;
use crate::ir::Stage;

pub(super) fn compile(source: &Source, included: &mut Vec<Included>) -> Result<Output> {
    let (entry, stage) = entry_and_stage(source);
    let Ok(dxc) = which::which("dxc") else {
        return glslang::compile(source, stage, Some(&entry), included).map_err(|failure| {
            let missing = || {
                error!(Usage, "{} has no entry point `{entry}`", source.name)
                    .help(format!("name it with {SOURCE_ENTRY}"))
            };
            if failure.diagnostic().message.contains("Entry point not found") { missing() } else { failure }
        });
    };
    let (flags, text) = tool::preprocessed(source, included)?;
    let mut command = Command::new(dxc);
    command.args(["-spirv", "-fspv-target-env=vulkan1.2", "-fspv-debug=line", "-E", &entry]).args(flags);
    command.args(["-T", &format!("{}_6_6", stage_names(stage).0)]);
    tool::run(command, "-Fo", "hlsl", &text, source)
}

/// What the options say; failing that, the only function with a thread count, or `main`.
pub(super) fn entry_and_stage(source: &Source) -> (String, Stage) {
    let lowercase = source.text.to_ascii_lowercase();
    let kernel = |(at, _): (usize, &str)| {
        let declaration = source.text[at..].split_once("void")?.1;
        Some(declaration.split_once('(')?.0.trim())
    };
    let kernels: Vec<&str> = lowercase.match_indices("numthreads").filter_map(kernel).collect();
    let entry =
        source.options.entry.as_deref().unwrap_or(if let [only] = kernels[..] { only } else { "main" });
    let is_fragment = !kernels.contains(&entry) && lowercase.contains("sv_target");
    (entry.to_owned(), source.stage().unwrap_or(if is_fragment { Stage::Fragment } else { Stage::Compute }))
}

/// The stage as a dxc profile, and as slangc spells it.
pub(super) fn stage_names(stage: Stage) -> (&'static str, &'static str) {
    match stage {
        Stage::Vertex => ("vs", "vertex"),
        Stage::TessellationControl => ("hs", "hull"),
        Stage::TessellationEvaluation => ("ds", "domain"),
        Stage::Geometry => ("gs", "geometry"),
        Stage::Fragment => ("ps", "fragment"),
        Stage::Compute => ("cs", "compute"),
        Stage::Task => ("as", "amplification"),
        Stage::Mesh => ("ms", "mesh"),
        Stage::RayGeneration => ("lib", "raygeneration"),
        Stage::Intersection => ("lib", "intersection"),
        Stage::AnyHit => ("lib", "anyhit"),
        Stage::ClosestHit => ("lib", "closesthit"),
        Stage::Miss => ("lib", "miss"),
        Stage::Callable => ("lib", "callable"),
    }
}
