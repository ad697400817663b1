//! Removes what only tools read. The harness has no use for it, and older drivers and layers reject
//! newer source languages and debug instructions.

use super::remove_unused::remove_non_semantic_sets;
use super::{Context, Progress};
use crate::Result;
use crate::ir::Shader;
use crate::spirv::view::View;
use crate::spirv::{DEBUG_PRINTF_SET, Decoration, Instruction, Op};

pub fn run(shader: &mut Shader, _: &mut Context) -> Result<Progress> {
    let is_for_tools = |name: &str| name.starts_with("NonSemantic.") || name.contains("DebugInfo");
    // A printf that was never lifted must be refused later, not lost here.
    let sets = shader.globals.imports(|name| is_for_tools(name) && name != DEBUG_PRINTF_SET);
    let had_sets = remove_non_semantic_sets(shader, &sets);
    let had_notes = shader.remove_where(is_note);
    Ok(had_sets || had_notes)
}

fn is_note(instruction: &Instruction) -> bool {
    match instruction.view() {
        View::Source(_) | View::SourceContinued(_) | View::DecorateString(_) => true,
        View::Decorate(one) => one.decoration == Decoration::CounterBuffer,
        View::Extension(extension) => extension.name.starts_with("SPV_GOOGLE_"),
        _ => matches!(instruction.op(), Op::SourceExtension | Op::ModuleProcessed),
    }
}
