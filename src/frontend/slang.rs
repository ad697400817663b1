//! Slang through `slangc`.

use std::path::PathBuf;
use std::process::Command;

use super::workarounds::{signed_remainders, slang_append_buffers, slang_integers};
use super::{Included, Output, Source, hlsl, tool};
use crate::ir::parts::Variable;
use crate::ir::{Shader, Stage};
use crate::spirv::Decoration;
use crate::{Diagnostic, Result};

/// Words from two of slangc's warnings.
const OVERLAP: &str = "overlaps with parameter";
const REGISTER: &str = "' has a 'register' specified";
const NEXT_WARNING: &str = "\nwarning";

/// slangc finds entry points that are marked with their stage; any other must be named.
pub(super) fn marks_its_entries(text: &str) -> bool {
    text.contains("[shader(")
}

pub(super) fn compile(source: &Source, included: &mut Vec<Included>) -> Result<Output> {
    let mut command = command(tool::require_program("slangc", source, tool::HOW_TO_GET_SLANGC)?, source);
    let (flags, text) = tool::preprocessed(source, included)?;
    command.args(flags);
    if !marks_its_entries(&source.text) {
        command.args(entry_flags(hlsl::entry_and_stage(source)));
    }
    let output = tool::run(command, "-o", &[("vkprintf_input.slang", &text)], source)?;
    let Mended { mut output, do_registers_overlap } = mend(output, source)?;
    if do_registers_overlap {
        let warning = Diagnostic::new(format!(
            "{}: registers of different classes share a Vulkan binding",
            source.name
        ));
        output
            .warnings
            .push(warning.help("a run keeps them apart; an application needs `vk::binding` or a shift"));
    }
    Ok(output)
}

pub(super) fn command(slangc: PathBuf, source: &Source) -> Command {
    let mut command = Command::new(slangc);
    // Some builds of slangc come without the optimizer, and work only at -O0.
    command.args(["-target", "spirv", "-O0", "-fvk-use-entrypoint-name"]);
    command.arg(if source.options.traceable { "-g2" } else { "-g1" });
    if let Some(target) = source.options.target_env {
        command.args(["-profile", &format!("spirv_1_{}", target.spirv_minor())]);
    }
    command
}

pub(super) fn entry_flags((entry, stage): (String, Stage)) -> [String; 4] {
    ["-entry", &entry, "-stage", hlsl::stage_names(stage).1].map(str::to_owned)
}

pub(super) struct Mended {
    pub output: Output,
    /// Whether resources that are placed by their registers share a binding.
    do_registers_overlap: bool,
}

/// Mends what slangc has made, and takes out its warnings of bindings.
pub(super) fn mend(mut output: Output, source: &Source) -> Result<Mended> {
    let said = output.warnings.pop().map(|warning| warning.message).unwrap_or_default();
    let (of_bindings, others): (Vec<&str>, Vec<&str>) =
        said.split(NEXT_WARNING).partition(|one| one.contains(OVERLAP) || one.contains(REGISTER));
    // The first is only a heading, unless it is all that was said.
    if others.len() > 1 || (of_bindings.is_empty() && !said.is_empty()) {
        output.warnings.push(Diagnostic::new(others.join(NEXT_WARNING)));
    }
    let by_register: Vec<&str> =
        of_bindings.iter().filter_map(|one| one.split_once(REGISTER)?.0.rsplit('\'').next()).collect();
    let has_overlap = said.contains(OVERLAP);
    let output = output.mended(source, |shader| {
        slang_append_buffers::mend(shader);
        if has_overlap {
            mark_aliases(shader, &by_register);
        }
        signed_remainders::mend(shader)?;
        slang_integers::mend(shader)
    })?;
    Ok(Mended { output, do_registers_overlap: has_overlap && !by_register.is_empty() })
}

/// `t0` and `u0` come out at one binding, and a run parts them. The resources that are not placed
/// `by_register` share a binding because their author said so.
fn mark_aliases(shader: &mut Shader, by_register: &[&str]) {
    let is_placed_on_purpose = |variable: &Variable| {
        shader.annotations.name(variable.id).is_none_or(|name| !by_register.contains(&name))
    };
    let binding_of = |variable: Variable| Some((variable.id, shader.annotations.binding(variable.id)?));
    let bound: Vec<_> =
        shader.globals.variables().filter(is_placed_on_purpose).filter_map(binding_of).collect();
    for (variable, binding) in &bound {
        let is_shared = bound.iter().any(|(other, its)| other != variable && its == binding);
        if is_shared && !shader.annotations.has(*variable, Decoration::Aliased) {
            shader.annotations.decorate(*variable, Decoration::Aliased, &[]);
        }
    }
}
