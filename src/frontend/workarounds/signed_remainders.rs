//! HLSL and Slang give a remainder the sign of its dividend. Their compilers emit `OpSRem`, which Vulkan
//! leaves undefined for a negative operand: on NVIDIA, `-7 % 3` is then 0.

use crate::Result;
use crate::ir::Shader;
use crate::ir::emit::Emitter;
use crate::spirv::view::Operation;
use crate::spirv::{Instruction, Op};

pub fn mend(shader: &mut Shader) -> Result<()> {
    shader.rewrite_where(|one| one.op() == Op::SRem, mend_one).map(drop)
}

fn mend_one(e: &mut Emitter, mut remainder: Instruction) -> Result<()> {
    let operands = Vec::from_iter(remainder.ids());
    if let [dividend, divisor] = operands[..] {
        let quotient = e.value(remainder.ty, Operation(Op::SDiv, &[dividend, divisor]));
        let multiple = e.value(remainder.ty, Operation(Op::IMul, &[quotient, divisor]));
        remainder.set(Operation(Op::ISub, &[dividend, multiple]));
    }
    e.push(remainder);
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::ir::Shader;
    use crate::spirv::Op;

    fn arithmetic(shader: &Shader) -> Vec<Op> {
        let all = shader.instructions().map(|one| one.op());
        all.filter(|op| matches!(op, Op::SRem | Op::SMod | Op::SDiv | Op::IMul | Op::ISub)).collect()
    }

    #[test]
    fn is_still_needed() {
        let text = "RWStructuredBuffer<int2> n;
            [shader(\"compute\")] [numthreads(1, 1, 1)] void main() { n[0] = n[1] % n[2]; }";
        let mut shader = super::super::from_slangc(text);
        assert_eq!(arithmetic(&shader), [Op::SRem]);
        super::mend(&mut shader).unwrap();
        assert_eq!(arithmetic(&shader), [Op::SDiv, Op::IMul, Op::ISub]);
    }
}
