//! Slang through `slangc`.

use std::process::Command;

use super::{Included, Output, Source, hlsl, tool};
use crate::ir::Shader;
use crate::ir::parts::Variable;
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
    let how = "install it with the Vulkan SDK, or from `pip install slangtorch`, whose `bin` folder holds it";
    let mut command = Command::new(tool::require_program("slangc", source, how)?);
    let (flags, text) = tool::preprocessed(source, included)?;
    // Some builds of slangc come without the optimizer, and work only at -O0.
    command.args(["-target", "spirv", "-O0", "-g1", "-fvk-use-entrypoint-name"]).args(flags);
    if let Some(target) = source.options.target_env {
        command.args(["-profile", &format!("spirv_1_{}", target.spirv_minor())]);
    }
    if !marks_its_entries(&source.text) {
        let (entry, stage) = hlsl::entry_and_stage(source);
        let stage = hlsl::stage_names(stage).1;
        command.args(["-entry", &entry, "-stage", stage]);
    }
    let mut output = tool::run(command, "-o", "slang", &text, source)?;
    let Some(said) = output.warnings.pop_if(|warning| warning.message.contains(OVERLAP)) else {
        return Ok(output);
    };
    let (of_bindings, others): (Vec<&str>, Vec<&str>) =
        said.message.split(NEXT_WARNING).partition(|one| one.contains(OVERLAP) || one.contains(REGISTER));
    let by_register: Vec<&str> =
        of_bindings.iter().filter_map(|one| one.split_once(REGISTER)?.0.rsplit('\'').next()).collect();
    if others.len() > 1 {
        output.warnings.push(Diagnostic::new(others.join(NEXT_WARNING)));
    }
    if !by_register.is_empty() {
        let warning = Diagnostic::new(format!(
            "{}: registers of different classes share a Vulkan binding",
            source.name
        ));
        output
            .warnings
            .push(warning.help("a run keeps them apart; an application needs `vk::binding` or a shift"));
    }
    output.mended(source, |shader| {
        mark_aliases(shader, &by_register);
        Ok(())
    })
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
