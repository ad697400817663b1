//! Turns `OpAbortKHR` into the `printf_abort` intrinsic, and removes every sign of its extensions.

mod constant_data;
mod message;
mod placement;

use crate::Result;
use crate::ir::Shader;
use crate::ir::analysis::ConstantValues;
use crate::ir::printf::Mismatch;
use crate::passes::remove_unused::remove_unused;
use crate::passes::{Context, Progress};
use crate::spirv::view::{self, View};
use crate::spirv::{Capability, Id, Instruction, Intrinsic, Op, abort};
#[cfg(has_layer)]
pub use constant_data::has_specializable_data;
pub use constant_data::refuse_specializable_data;
use message::{Composites, Message};
pub use placement::Placement;

/// Whether it is a capability, extension or decoration that only these extensions have.
pub fn declares_them(one: &Instruction) -> bool {
    match one.view() {
        View::Capability(declared) => abort::CAPABILITIES.contains(&declared.capability.number),
        View::Extension(extension) => abort::EXTENSIONS.iter().any(|name| extension.name == *name),
        View::Decorate(view::Decorate { decoration, .. })
        | View::MemberDecorate(view::MemberDecorate { decoration, .. }) => {
            decoration.number == abort::UTF_ENCODED
        }
        _ => false,
    }
}

fn is_of_the_extensions(one: &Instruction) -> bool {
    matches!(one.view(), View::Abort(_) | View::ConstantData(_)) || declares_them(one)
}

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    if !shader.instructions().any(is_of_the_extensions) {
        return Ok(false);
    }
    let leftovers = definitions_for_messages(shader);
    let composites = Composites::new(shader);
    let constants =
        context.settings.lists_abort_placements.then(|| ConstantValues::new(shader, &Default::default()));
    shader.rewrite_where(
        |one| view::Abort::of(one).is_some(),
        |e, original| {
            let abort = view::Abort::of(&original).expect("the test chose it");
            let Message { text, format, arguments } = composites.message(e, abort.message);
            let call = e.checked_print_call(Intrinsic::PrintfAbort, &format, &arguments, Mismatch::WarnLater);
            let mut call = call.map_err(|error| error.at(e.line.location(e.shader)))?;
            call.origin = original.origin;
            if let Some(constants) = &constants {
                let placement = Placement::new(e.shader, constants, abort.layout, text.as_deref());
                context.placements.extend(placement.map(|placement| (call.result, placement)));
            }
            e.push(call);
            // The abort ended its block, and the intrinsic does not.
            e.effect(Op::Unreachable);
            Ok(())
        },
    )?;
    shader.remove_where(declares_them);
    remove_unused(shader, leftovers);
    constant_data::expand(shader)?;

    // Compilers ask for 8-bit integers for the message's sake.
    let mut integers = shader.globals.declarations().iter().filter_map(view::TypeInt::of);
    if !integers.any(|int| int.bits == 8) {
        shader.preamble.remove_capability(Capability::Int8);
    }
    Ok(true)
}

/// The values and types that may serve only aborts. Compilers leave some behind even when they drop
/// an unreachable abort.
fn definitions_for_messages(shader: &Shader) -> Vec<Id> {
    let mut ids = Vec::new();
    for instruction in shader.instructions() {
        match instruction.view() {
            View::Abort(abort) => ids.extend([abort.layout, abort.message]),
            View::ConstantData(_) => ids.push(instruction.result),
            _ if declares_them(instruction) => ids.extend(instruction.annotated()),
            _ => {}
        }
    }
    ids
}

#[cfg(all(test, feature = "frontend"))]
mod tests {
    use super::*;
    use crate::ir::testing::glsl;
    use crate::passes::testing::{after, prints};

    #[test]
    fn an_abort_becomes_an_intrinsic_and_leaves_no_sign_of_its_extensions() {
        let shader =
            after("lift_abort", glsl("void main() {\nabortEXT(\"at %u\", gl_LocalInvocationIndex);\n}"));
        assert_eq!(prints(&shader), ["2: abort at %u (u32)"]);
        assert!(!shader.instructions().any(is_of_the_extensions));
        assert!(!shader.preamble.has_capability(Capability::Int8));
    }

    #[test]
    fn a_message_with_no_text_prints_its_values() {
        let shader = after("lift_abort", glsl("void main() { abortEXT(\"\", -1, vec2(2)); }"));
        assert_eq!(prints(&shader), ["1: abort %d, %v2g (i32, f32x2)"]);
    }

    #[test]
    fn a_shader_that_uses_8_bit_integers_itself_keeps_them() {
        let source = "#extension GL_EXT_shader_explicit_arithmetic_types : require
        void main() { abortEXT(\"%d\", int8_t(gl_LocalInvocationIndex) + int8_t(1)); }";
        assert!(after("lift_abort", glsl(source)).preamble.has_capability(Capability::Int8));
    }
}
