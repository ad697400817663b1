//! slangc takes two operations on integers for others. `mad` becomes `Fma`, which only floats have, and
//! `abs` of an unsigned number becomes `SAbs`, which negates a large one.

use crate::Result;
use crate::ir::Shader;
use crate::ir::emit::Emitter;
use crate::spirv::view::{self, Operation};
use crate::spirv::{Instruction, MathOp, Op};

pub fn mend(shader: &mut Shader) -> Result<()> {
    let math_sets = shader.globals.imports(|name| name == "GLSL.std.450");
    shader.rewrite_where(|one| one.is_of_set(&math_sets), mend_one).map(drop)
}

fn mend_one(e: &mut Emitter, mut one: Instruction) -> Result<()> {
    let integer = e.types().shape(one.ty).map(|(scalar, _)| scalar).filter(|scalar| !scalar.is_float());
    if let Some((scalar, math)) = integer.zip(view::Extended::of(&one)) {
        match (MathOp::from_u32(math.number), math.arguments) {
            (Some(MathOp::Fma), &[a, b, addend]) => {
                let product = e.value(one.ty, Operation(Op::IMul, &[a, b]));
                one.set(Operation(Op::IAdd, &[product, addend]));
            }
            (Some(MathOp::SAbs), &[source]) if !scalar.is_signed() => one.set(view::CopyValue { source }),
            _ => {}
        }
    }
    e.push(one);
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::spirv::{MathOp, view};

    #[test]
    fn is_still_needed() {
        let text = "RWStructuredBuffer<uint> n;
            [shader(\"compute\")] [numthreads(1, 1, 1)] void main() { n[0] = mad(abs(n[1]), n[2], n[3]); }";
        let shader = super::super::from_slangc(text);
        let used = Vec::from_iter(shader.instructions().filter_map(view::Extended::of).map(|one| one.number));
        assert_eq!(used, [MathOp::SAbs as u32, MathOp::Fma as u32]);
    }
}
