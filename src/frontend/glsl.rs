//! GLSL as files hold it: with Godot's stage headers, and for whichever SPIR-V its extensions need.

use super::{CompileOptions, Included, Output, Source, TargetEnv, detect, glslang};
use crate::api_names::{DEFINES, STAGE};
use crate::diagnostic::error;
use crate::ir::Stage;
use crate::{Diagnostic, Result};

/// glslang's words for an extension that needs a later SPIR-V.
const NEEDS_NEWER_SPIRV: &str = "not supported for current targeted SPIR-V version";
const CONTINUED_COMMENT: &str = "used at end of comment";
/// The section of a Godot shader that lists sets of macros, and the line where one of them would go.
const VERSIONS: &str = "versions";
const VERSION_DEFINES: &str = "#VERSION_DEFINES";

pub(super) fn compile(source: &Source, included: &mut Vec<Included>) -> Result<Output> {
    let sections: Vec<&str> = source.text.lines().filter_map(section_of).collect();
    let stage =
        if sections.is_empty() { detect::glsl_stage(source)? } else { choose_stage(source, &sections)? };
    let text = if sections.is_empty() { source.text.clone() } else { only_section(&source.text, stage) };
    let mut compile_for = |target_env: Option<TargetEnv>| {
        let options = CompileOptions { target_env, ..source.options.clone() };
        let own =
            Source { path: source.path, name: source.name.clone(), text: text.clone(), options: &options };
        glslang::compile(&own, stage, None, included)
    };
    let mut output = match compile_for(source.options.target_env) {
        Err(error)
            if source.options.target_env.is_none() && error.to_string().contains(NEEDS_NEWER_SPIRV) =>
        {
            compile_for(Some(TargetEnv::WITH_SPIRV_1_6))
        }
        compiled => compiled,
    }?;
    output.warnings.retain(|warning| !is_of_a_comment_that_goes_on(warning, source));
    if sections.contains(&VERSIONS) && source.options.defines.is_empty() {
        let warning = Diagnostic::new(format!("{}: none of its `#[versions]` is applied", source.name));
        output.warnings.push(warning.help(format!("give that version's macros with {DEFINES}")));
    }
    Ok(output)
}

/// The name in a line such as `#[compute]`.
fn section_of(line: &str) -> Option<&str> {
    Some(line.trim_start().strip_prefix("#[")?.split_once(']')?.0.trim())
}

fn stage_of_section(name: &str) -> Option<Stage> {
    match name {
        "tesselation_control" => Some(Stage::TessellationControl),
        "tesselation_evaluation" => Some(Stage::TessellationEvaluation),
        _ => name.parse().ok(),
    }
}

/// The stage that was asked for; or else the only one, or the one that can run.
fn choose_stage(source: &Source, sections: &[&str]) -> Result<Stage> {
    let stages: Vec<Stage> = sections.iter().copied().filter_map(stage_of_section).collect();
    let runnable = [Stage::Compute, Stage::Fragment].into_iter().find(|stage| stages.contains(stage));
    let only = stages.first().copied().filter(|_| stages.len() == 1);
    let chosen = source.stage().or(only).or(runnable).filter(|stage| stages.contains(stage));
    chosen.ok_or_else(|| {
        error!(
            Usage,
            "{} has no section for the stage; it has `#[{}]`",
            source.name,
            sections.join("]`, `#[")
        )
        .help(format!("choose one with {STAGE}"))
    })
}

/// The text with the headers and the other sections blanked, so that every line keeps its number.
fn only_section(text: &str, stage: Stage) -> String {
    let (mut kept, mut is_wanted) = (String::new(), true);
    for line in text.lines() {
        match section_of(line) {
            Some(name) => is_wanted = stage_of_section(name) == Some(stage),
            None if is_wanted && line.trim() != VERSION_DEFINES => kept += line,
            None => {}
        }
        kept.push('\n');
    }
    kept
}

/// A backslash at the end of a comment swallows no code if the next line is a comment too.
fn is_of_a_comment_that_goes_on(warning: &Diagnostic, source: &Source) -> bool {
    let place = warning.location.as_ref().filter(|place| place.file == source.name);
    let next_line = || source.text.lines().nth(place?.line as usize);
    warning.message.contains(CONTINUED_COMMENT)
        && next_line().is_some_and(|line| line.trim_start().starts_with("//"))
}
