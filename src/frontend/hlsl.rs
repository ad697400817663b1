//! HLSL through `dxc` where it is installed. Else through glslang, whose HLSL is deprecated, and
//! through `slangc` where that falls short.

use std::process::Command;

use super::workarounds::hlsl_legality::{self, CAUSE, Legality};
use super::workarounds::hlsl_operations;
use super::{Included, Output, Source, TargetEnv, glslang, slang, tool};
use crate::api_names::SOURCE_ENTRY;
use crate::diagnostic::error;
use crate::ir::Stage;
use crate::{Diagnostic, ErrorKind, Result};

const CURE: &str = "install `dxc` or `slangc`, or use the global resource directly";

pub(super) fn compile(source: &Source, included: &mut Vec<Included>) -> Result<Output> {
    let (entry, stage) = entry_and_stage(source);
    let Ok(dxc) = which::which("dxc") else { return compile_without_dxc(source, &entry, stage, included) };
    let (flags, text) = tool::preprocessed(source, included)?;
    // dxc knows no later one, and what it makes for 1.3 runs there.
    let target = source.options.target_env.unwrap_or(TargetEnv::USUAL).min(TargetEnv::WITH_SPIRV_1_6);
    let mut command = Command::new(dxc);
    command
        .args(["-spirv", &format!("-fspv-target-env={target}"), "-fspv-debug=line", "-E", &entry])
        .args(flags);
    command.args(["-T", &format!("{}_6_6", stage_names(stage).0)]);
    tool::run(command, "-Fo", "hlsl", &text, source)
}

fn compile_without_dxc(
    source: &Source,
    entry: &str,
    stage: Stage,
    included: &mut Vec<Included>,
) -> Result<Output> {
    let name = &source.name;
    let mut legality = Legality::Legal;
    let embedded = glslang::compile(source, stage, Some(entry), included).and_then(|output| {
        output.mended(source, |shader| {
            legality = hlsl_legality::judge(shader);
            if matches!(legality, Legality::Broken) { Ok(()) } else { hlsl_operations::mend(shader) }
        })
    });
    let mut through_slangc = |why: &str| {
        let mut output = slang::compile(source, included)?;
        output.warnings.push(Diagnostic::new(format!("{name} is compiled with slangc, since {why}")));
        Ok(output)
    };
    let illegal = format!("the embedded glslang makes invalid SPIR-V of {name}: {CAUSE}");
    let has_slangc = || which::which("slangc").is_ok();
    match (embedded, legality) {
        (Err(failure), _) if failure.diagnostic().message.contains("Entry point not found") => {
            Err(error!(Usage, "{name} has no entry point `{entry}`")
                .help(format!("name it with {SOURCE_ENTRY}")))
        }
        (Err(failure), _) if failure.kind() == ErrorKind::Compile && has_slangc() => {
            through_slangc(&format!("the embedded glslang refuses it: {failure}"))
                .map_err(|_: crate::Error| failure)
        }
        (failed @ Err(_), _) => failed,
        (Ok(output), Legality::Legal) => Ok(output),
        (Ok(_), Legality::Broken) if has_slangc() => through_slangc(CAUSE),
        (Ok(_), Legality::Broken) => Err(error!(Compile, "{illegal}").help(CURE)),
        (Ok(mut output), Legality::Doubtful) => through_slangc(CAUSE).or_else(|_| {
            output.warnings.push(Diagnostic::new(illegal).help(CURE));
            Ok(output)
        }),
    }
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
