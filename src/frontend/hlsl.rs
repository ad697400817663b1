//! HLSL through `dxc` where it is installed. Else through glslang, whose HLSL is deprecated, and
//! through `slangc` where that falls short.

use std::process::Command;

use super::hlsl_functions::Outline;
use super::workarounds::hlsl_legality::{self, Fault};
use super::workarounds::hlsl_operations;
use super::{Included, Output, Source, TargetEnv, glslang, slang, tool};
use crate::api_names::SOURCE_ENTRY;
use crate::diagnostic::error;
use crate::ir::Stage;
use crate::{Diagnostic, Error, ErrorKind, Result};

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
    // Optimizing would remove the variables that a trace names. Without the second, `uint16_t` is refused.
    command.args(["-O0", "-enable-16bit-types"]);
    command.args(["-T", &format!("{}_6_6", stage_names(stage).0)]);
    tool::run(command, "-Fo", "hlsl", &text, source)
}

fn compile_without_dxc(
    source: &Source,
    entry: &str,
    stage: Stage,
    included: &mut Vec<Included>,
) -> Result<Output> {
    let (name, mut fault) = (&source.name, None);
    let embedded = glslang::compile(source, stage, Some(entry), included).and_then(|output| {
        output.mended(source, |shader| {
            fault = hlsl_legality::find(shader, source);
            if fault.as_ref().is_some_and(|fault| fault.is_fatal) {
                Ok(())
            } else {
                hlsl_operations::mend(shader)
            }
        })
    });
    let (mut output, Fault { cause, is_fatal }) = match (embedded, fault) {
        (Ok(output), Some(fault)) => (output, fault),
        (Err(failure), _) if failure.diagnostic().message.contains("Entry point not found") => {
            return Err(no_entry_point(source, entry));
        }
        (Err(failure), _) if failure.kind() == ErrorKind::Compile => {
            let why = format!("the embedded glslang refuses it: {failure}");
            return through_slangc(source, &why, included).map_err(|_| failure);
        }
        (embedded, _) => return embedded,
    };
    let has_slangc = which::which("slangc").is_ok();
    let cure =
        if has_slangc { "install `dxc`, since `slangc` refuses it" } else { "install `dxc` or `slangc`" };
    let finding =
        Diagnostic::new(format!("the embedded glslang compiles {name} wrongly: {cause}")).help(cure);
    match through_slangc(source, cause, included) {
        Err(_) if !is_fatal => output.warnings.push(finding),
        Err(_) if !has_slangc => return Err(Error::new(ErrorKind::Compile, finding)),
        compiled => return compiled,
    }
    Ok(output)
}

fn through_slangc(source: &Source, why: &str, included: &mut Vec<Included>) -> Result<Output> {
    // The other flags were glslang's.
    let mut options = source.options.clone();
    options.compiler_flags.retain(|flag| flag.starts_with("-D"));
    let mut output = slang::compile(&Source { options: &options, ..source.clone() }, included)?;
    output.warnings.push(Diagnostic::new(format!("{} is compiled with slangc, since {why}", source.name)));
    Ok(output)
}

fn no_entry_point(source: &Source, entry: &str) -> Error {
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
