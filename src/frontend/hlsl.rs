//! HLSL through `dxc`, or else through `slangc`, and the entry point and stage that either must be told.

use std::path::PathBuf;
use std::process::Command;

use super::hlsl_functions::Outline;
use super::workarounds::signed_remainders;
use super::{Included, Output, Source, TargetEnv, hlsl_as_slang, tool};
use crate::api_names::SOURCE_ENTRY;
use crate::diagnostic::error;
use crate::ir::Stage;
use crate::{Error, Result};

/// In the order of preference.
pub(crate) const COMPILERS: [&str; 2] = ["dxc", "slangc"];
/// The words of each for an entry point that does not exist.
const NO_ENTRY_POINT: [&str; 2] =
    ["missing entry point definition", "no function found matching entry point"];

pub(super) fn compile(source: &Source, included: &mut Vec<Included>) -> Result<Output> {
    let compiled = match COMPILERS.map(which::which) {
        [Ok(dxc), _] => through_dxc(dxc, source, included),
        [_, Ok(slangc)] => hlsl_as_slang::compile(slangc, source, included),
        _ => Err(error!(Compile, "{} needs `dxc` or `slangc`, and neither is on the PATH", source.name)
            .help(tool::HOW_TO_GET_SLANGC)),
    };
    compiled.map_err(|failure| {
        let lacks_entry = NO_ENTRY_POINT.iter().any(|words| failure.diagnostic().message.contains(words));
        if lacks_entry { no_entry_point(source) } else { failure }
    })
}

fn through_dxc(dxc: PathBuf, source: &Source, included: &mut Vec<Included>) -> Result<Output> {
    let (entry, stage) = entry_and_stage(source);
    let (flags, text) = tool::preprocessed(source, included)?;
    // dxc knows no later one, and what it makes for 1.3 runs there.
    let target = source.options.target_env.unwrap_or(TargetEnv::USUAL).min(TargetEnv::WITH_SPIRV_1_6);
    let mut command = Command::new(dxc);
    command
        .args(["-spirv", &format!("-fspv-target-env={target}"), "-fspv-debug=line", "-E", &entry])
        .args(flags);
    // Optimizing would remove the variables that a trace names. Without the second, `uint16_t` is refused.
    command.args(["-O0", "-enable-16bit-types"]);
    command.args(["-T", &format!("{}_6_6", stage_names(stage).0)]);
    tool::run(command, "-Fo", &[("vkprintf_input.hlsl", &text)], source)?
        .mended(source, signed_remainders::mend)
}

fn no_entry_point(source: &Source) -> Error {
    let (entry, _) = entry_and_stage(source);
    let kernels = kernels(&source.text);
    let choices = match (kernels.join(", "), Outline::of(&source.text).stages().join(", ")) {
        (kernels, _) if !kernels.is_empty() => format!("; these have a thread count: {kernels}"),
        (_, stages) if !stages.is_empty() => format!("; these exist: {stages}"),
        _ => String::new(),
    };
    error!(Usage, "{} has no entry point `{entry}`", source.name)
        .help(format!("name it with {SOURCE_ENTRY}{choices}"))
}

/// The functions that have a thread count.
fn kernels(text: &str) -> Vec<&str> {
    let kernel = |(at, _): (usize, &str)| {
        let declaration = text[at..].split_once("void")?.1;
        Some(declaration.split_once('(')?.0.trim())
    };
    text.to_ascii_lowercase().match_indices("numthreads").filter_map(kernel).collect()
}

/// The vertex and the fragment function of a file that has no other entry point.
#[cfg(feature = "cli")]
pub(super) fn draw(text: &str) -> Option<[String; 2]> {
    kernels(text).is_empty().then(|| Outline::of(text).draw())?
}

/// What the options say; failing that, the only function with a thread count, or `main`.
pub(super) fn entry_and_stage(source: &Source) -> (String, Stage) {
    let (lowercase, kernels) = (source.text.to_ascii_lowercase(), kernels(&source.text));
    let entry =
        source.options.entry.as_deref().unwrap_or(if let [only] = kernels[..] { only } else { "main" });
    let of_kernel = kernels.contains(&entry).then_some(Stage::Compute);
    let likeliest = if lowercase.contains("sv_target") { Stage::Fragment } else { Stage::Compute };
    let stage = source.stage().or(of_kernel).or_else(|| Outline::of(&source.text).stage_of(entry));
    (entry.to_owned(), stage.unwrap_or(likeliest))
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
