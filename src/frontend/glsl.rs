//! GLSL as files hold it: with Godot's stage headers, and for whichever SPIR-V its extensions need.

use super::workarounds::unused_bindings;
use super::{CompileOptions, Included, Output, Source, TargetEnv, detect, glslang, shadertoy};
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
    let may_be_a_toy =
        source.stage().is_none_or(|stage| stage == Stage::Fragment) && !starts_with_a_header(&source.text);
    let Some(text) = may_be_a_toy.then(|| shadertoy::complete(&source.text)).flatten() else {
        return compile_as_written(source, included);
    };
    // Its `main` may come from an include or a macro.
    let as_written = source.text.contains("#version").then(|| compile_as_written(source, included));
    let options = CompileOptions { stage: Some(Stage::Fragment), ..source.options.clone() };
    let as_written = as_written.transpose();
    if let Ok(Some(output)) = as_written {
        return Ok(output);
    }
    let as_a_toy = compile_as_written(&Source { text, options: &options, ..source.clone() }, included);
    match as_written {
        Err(error) if included.iter().any(has_a_main) => as_a_toy.or(Err(error)),
        _ => as_a_toy,
    }
}

fn has_a_main(file: &Included) -> bool {
    std::fs::read(&file.path).is_ok_and(|bytes| shadertoy::has_a_main(&String::from_utf8_lossy(&bytes)))
}

fn compile_as_written(source: &Source, included: &mut Vec<Included>) -> Result<Output> {
    let sections: Vec<&str> = if starts_with_a_header(&source.text) {
        source.text.lines().filter_map(section_of).collect()
    } else {
        Vec::new()
    };
    let mut own = source.clone();
    let stage = if sections.is_empty() {
        detect::glsl_stage(source)?
    } else {
        let stage = choose_stage(source, &sections)?;
        own.text = only_section(&source.text, stage);
        stage
    };
    let compiled = match glslang::compile(&own, stage, included) {
        Err(error)
            if source.options.target_env.is_none() && error.to_string().contains(NEEDS_NEWER_SPIRV) =>
        {
            let newer =
                CompileOptions { target_env: Some(TargetEnv::WITH_SPIRV_1_6), ..source.options.clone() };
            glslang::compile(&Source { options: &newer, ..own }, stage, included)
        }
        compiled => compiled,
    };
    let lacks_version = sections.contains(&VERSIONS) && source.options.defines.is_empty();
    let advice = format!("give the macros of one of its `#[versions]` with {DEFINES}");
    let mut output = compiled.map_err(|error| if lacks_version { error.help(&advice) } else { error })?;
    output.warnings.retain(|warning| !is_of_a_comment_that_goes_on(warning, source));
    if lacks_version {
        output
            .warnings
            .push(Diagnostic::new(format!("{} is compiled as no version of it", source.name)).help(advice));
    }
    output.mended(source, |shader| {
        unused_bindings::mend(shader);
        Ok(())
    })
}

/// Whether a header stands before `#version`, and in no comment.
fn starts_with_a_header(text: &str) -> bool {
    let mut is_in_a_comment = false;
    for line in text.lines() {
        if !is_in_a_comment && (section_of(line).is_some() || line.trim_start().starts_with("#version")) {
            return section_of(line).is_some();
        }
        let code = if is_in_a_comment { line } else { line.split("//").next().unwrap_or_default() };
        let (opened, closed) = (code.rfind("/*"), code.rfind("*/"));
        is_in_a_comment = opened > closed || (is_in_a_comment && closed.is_none());
    }
    false
}

/// The name in a line such as `#[compute]`.
fn section_of(line: &str) -> Option<&str> {
    let name = line.trim_start().strip_prefix("#[")?.split_once(']')?.0.trim();
    (name == VERSIONS || stage_of_section(name).is_some()).then_some(name)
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
