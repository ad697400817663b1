//! Slang through `slangc`.

use std::process::Command;

use super::{Included, Output, Source, hlsl, tool};
use crate::Result;
use crate::ir::Shader;
use crate::ir::parts::Variable;
use crate::spirv::Decoration;

/// Words from two of slangc's warnings.
const OVERLAP: &str = "overlaps with parameter";
const REGISTER_WITHOUT_BINDING: &str = "'register'";

pub(super) fn compile(source: &Source, included: &mut Vec<Included>) -> Result<Output> {
    let how = "install it with the Vulkan SDK, or from `pip install slangtorch`, whose `bin` folder holds it";
    let mut command = Command::new(tool::require_program("slangc", source, how)?);
    let (flags, text) = tool::preprocessed(source, included)?;
    // Some builds of slangc come without the optimizer, and work only at -O0.
    command.args(["-target", "spirv", "-O0", "-g1", "-fvk-use-entrypoint-name"]).args(flags);
    if let Some(target) = source.options.target_env {
        command.args(["-profile", &format!("spirv_1_{}", target.spirv_minor())]);
    }
    // slangc finds entry points that are marked with their stage; any other must be named.
    if !source.text.contains("[shader(") {
        let (entry, stage) = hlsl::entry_and_stage(source);
        let stage = hlsl::stage_names(stage).1;
        command.args(["-entry", &entry, "-stage", stage]);
    }
    let output = tool::run(command, "-o", "slang", &text, source)?;
    let said = |text: &str| output.warnings.iter().any(|warning| warning.message.contains(text));
    if said(OVERLAP) && !said(REGISTER_WITHOUT_BINDING) {
        output.mended(source, mark_aliases)
    } else {
        Ok(output)
    }
}

/// `t0` and `u0` come out at one binding, and `run` parts them. With no such registers, resources
/// share a binding because their author said so.
fn mark_aliases(shader: &mut Shader) -> Result<()> {
    let binding_of = |variable: Variable| Some((variable.id, shader.annotations.binding(variable.id)?));
    let bound: Vec<_> = shader.globals.variables().filter_map(binding_of).collect();
    for (variable, binding) in &bound {
        let is_shared = bound.iter().any(|(other, its)| other != variable && its == binding);
        if is_shared && !shader.annotations.has(*variable, Decoration::Aliased) {
            shader.annotations.decorate(*variable, Decoration::Aliased, &[]);
        }
    }
    Ok(())
}
