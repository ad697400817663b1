//! SPIR-V assembly through `spirv-as`.

use std::process::Command;

use super::{Output, Source, tool};
use crate::Result;
use crate::diagnostic::error;

pub(super) fn assemble(source: &Source) -> Result<Output> {
    let how = "install SPIRV-Tools: `apt install spirv-tools`, or the Vulkan SDK";
    let mut command = Command::new(tool::require_program("spirv-as", source, how)?);
    let target = match source.options.target_env {
        Some(target) => format!("spv1.{}", target.spirv_minor()),
        None => format!("spv{}", version(&source.text)),
    };
    command.args(["--preserve-numeric-ids", "--target-env", &target]);
    tool::run(command, "-o", &[("vkprintf_input.spvasm", &source.text)], source).map_err(|failure| {
        // Its errors read `error: LINE: COLUMN: TEXT`.
        let placed = failure.diagnostic().message.split_once("error: ").and_then(|(_, rest)| {
            let (line, rest) = rest.split_once(": ")?;
            Some(error!(Compile, "{}", rest.split_once(": ")?.1).at(Some(source.line(line.parse().ok()?))))
        });
        placed.unwrap_or(failure)
    })
}

/// The version that `spirv-dis` noted. Hand-written assembly gets 1.3, whose rules are the loosest,
/// unless it lists other variables than inputs and outputs in an entry point, as 1.4 requires.
fn version(text: &str) -> &str {
    let noted = text.lines().find_map(|line| line.strip_prefix("; Version: ")).map(str::trim);
    let lines_with = |word: &'static str| text.lines().filter(move |line| line.contains(word));
    let interface: rustc_hash::FxHashSet<&str> =
        lines_with("OpEntryPoint").flat_map(str::split_whitespace).collect();
    let mut others = lines_with("OpVariable")
        .filter(|line| !line.split_whitespace().any(|word| word == "Input" || word == "Output"));
    let lists_all =
        others.any(|line| line.split_whitespace().next().is_some_and(|id| interface.contains(id)));
    noted.unwrap_or(if lists_all { "1.5" } else { "1.3" })
}
