//! Removes what only tools read. The harness has no use for it, and older drivers and layers reject
//! newer source languages and debug instructions.

use super::Progress;
use super::lift_printf::remove_non_semantic_sets;
use crate::ir::Shader;
use crate::spirv::{Decoration, Op};

pub fn strip_debug_info(shader: &mut Shader) -> Progress {
    // A printf that was never lifted must be refused later, not lost here.
    let is_for_tools = |name: &str| name.starts_with("NonSemantic.") || name.contains("DebugInfo");
    let sets = shader.imports(|name| is_for_tools(name) && name != "NonSemantic.DebugPrintf");
    let had_sets = remove_non_semantic_sets(shader, &sets);
    let had_notes = shader.remove_where(|one| match one.op() {
        Op::Source | Op::SourceContinued | Op::SourceExtension | Op::ModuleProcessed => true,
        Op::DecorateString | Op::MemberDecorateString => true,
        Op::DecorateId => one.word(1) == Decoration::CounterBuffer as u32,
        Op::Extension => one.text(0).starts_with("SPV_GOOGLE_"),
        _ => false,
    });
    had_sets || had_notes
}
