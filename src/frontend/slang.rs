//! Slang through `slangc`.

use std::process::Command;

use super::{Included, Output, Source, hlsl, tool};
use crate::Result;

pub(super) fn compile(source: &Source, included: &mut Vec<Included>) -> Result<Output> {
    let how = "install it with the Vulkan SDK, or from `pip install slangtorch`, whose `bin` folder holds it";
    let mut command = Command::new(tool::require_program("slangc", source, how)?);
    let (flags, text) = tool::preprocessed(source, included)?;
    // Some builds of slangc come without the optimizer, and work only at -O0.
    command.args(["-target", "spirv", "-O0", "-g1", "-fvk-use-entrypoint-name"]).args(flags);
    // slangc finds entry points that are marked with their stage; any other must be named.
    if !source.text.contains("[shader(") {
        let (entry, stage) = hlsl::entry_and_stage(source);
        let stage = hlsl::stage_names(stage).1;
        command.args(["-entry", &entry, "-stage", stage]);
    }
    tool::run(command, "-o", "slang", &text, source)
}
