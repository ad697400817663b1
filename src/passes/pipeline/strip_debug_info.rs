//! Removes what only tools read. A driver has no use for it, and older drivers and layers reject
//! newer source languages and debug instructions.

use crate::Result;
use crate::ir::Shader;
use crate::passes::remove_unused::remove_non_semantic_sets;
use crate::passes::{Context, Progress};
use crate::spirv::view::View;
use crate::spirv::{Decoration, Instruction, Op};

pub fn run(shader: &mut Shader, _: &mut Context) -> Result<Progress> {
    let sets = shader.globals.debug_sets();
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

#[cfg(all(test, feature = "frontend"))]
mod tests {
    use crate::ir::testing::assembly;
    use crate::passes::context::KnownPipeline;
    use crate::passes::testing::try_after;
    use crate::spirv::Op;

    #[test]
    fn notes_for_tools_go_and_names_and_lines_stay() {
        let shader = assembly(
            r#"%file = OpString "a.comp" OpSource Unknown 1 %file "text" OpSourceExtension "more""#,
            "%source = OpExtInst %void %debug DebugSource %file
        %main = OpFunction %void None %fn %b = OpLabel OpLine %file 1 0
        %none = OpExtInst %void %debug DebugNoLine OpReturn OpFunctionEnd",
        );
        let pipeline = KnownPipeline::of(shader.entries.choose(None).unwrap());
        let stripped = try_after("strip_debug_info", shader, |settings| settings.pipeline = Some(pipeline))
            .unwrap()
            .shader;
        let has = |op: Op| stripped.instructions().any(|one| one.op() == op);
        assert_eq!(
            [Op::Source, Op::SourceExtension, Op::ExtInst, Op::ExtInstImport, Op::Extension].map(has),
            [false; 5]
        );
        assert_eq!([Op::Name, Op::Line].map(has), [true; 2]);
    }
}
