//! Turns `NonSemantic.DebugPrintf` calls into intrinsics, and removes the instruction set.

use crate::Result;
use crate::diagnostic::error;
use crate::ir::Shader;
use crate::ir::emit::Emitter;
use crate::passes::remove_unused::remove_non_semantic_sets;
use crate::passes::{Context, Progress};
use crate::spirv::{DEBUG_PRINTF_SET, Instruction, Intrinsic, view};

/// rust-gpu reports a panic through printf, with this at its start.
const RUST_PANIC: &[u8] = b"[Rust panicked at";

pub fn is_its_import(one: &Instruction) -> bool {
    view::Import::of(one).is_some_and(|set| set.name == DEBUG_PRINTF_SET)
}

pub fn run(shader: &mut Shader, _: &mut Context) -> Result<Progress> {
    let sets = shader.globals.imports(|name| name == DEBUG_PRINTF_SET);
    shader.rewrite_where(|one| one.is_of_set(&sets), lift_call)?;
    Ok(remove_non_semantic_sets(shader, &sets))
}

fn lift_call(e: &mut Emitter, original: Instruction) -> Result<()> {
    let no_format = || error!(Malformed, "the format of printf {} is not a string literal", original.result);
    let call = view::Extended::of(&original).and_then(view::Extended::as_debug_printf);
    let (format, arguments) = call.ok_or_else(no_format)?;
    let text = e.shader.constants().string(format).ok_or_else(no_format)?;
    let is_panic = text.trim_ascii_start().starts_with(RUST_PANIC);
    let intrinsic = if is_panic { Intrinsic::PrintfAbort } else { Intrinsic::Printf };
    let mut lifted = e.print_call(intrinsic, format, arguments);
    (lifted.result, lifted.origin) = (original.result, original.origin);
    e.push(lifted);
    Ok(())
}

#[cfg(all(test, feature = "frontend"))]
mod tests {
    use crate::ir::testing::{assembly, glsl};
    use crate::passes::testing::{after, prints, try_after};

    #[test]
    fn a_call_becomes_an_intrinsic_with_its_line_and_the_extension_goes() {
        let shader = after("lift_printf", glsl("void main() {\ndebugPrintfEXT(\"%v2f %d\", vec2(1), 2);\n}"));
        assert_eq!(prints(&shader), ["2: printf %v2f %d (f32x2, i32)"]);
        assert_eq!(shader.globals.imports(|name| name.starts_with("NonSemantic")), []);
        assert_eq!(shader.preamble.extensions().count(), 0);
    }

    #[test]
    fn only_a_format_that_starts_as_a_rust_panic_aborts() {
        let source = r#"void main() { debugPrintfEXT("\n[Rust panicked at a"); debugPrintfEXT("no [Rust panicked at"); }"#;
        let lifted = prints(&after("lift_printf", glsl(source)));
        assert_eq!(lifted, ["1: abort \n[Rust panicked at a ()", "1: printf no [Rust panicked at ()"]);
    }

    #[test]
    fn a_format_that_is_no_string_is_refused() {
        let code = "%main = OpFunction %void None %fn %b = OpLabel %p = OpExtInst %void %printf 1 %c0 OpReturn OpFunctionEnd";
        let error = try_after("lift_printf", assembly("", code), |_| {}).err().unwrap();
        assert!(error.to_string().ends_with("is not a string literal"), "{error}");
    }
}
