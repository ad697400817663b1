//! glslang gives some of HLSL's operations the meaning of GLSL's nearest one.
//!
//! `WavePrefixSum` and `WavePrefixProduct` leave out the lane's own value, and `%` and `fmod` take the
//! sign of the dividend. HLSL has no other way to write what glslang emits for them.

use crate::Result;
use crate::ir::Shader;
use crate::ir::emit::Emitter;
use crate::spirv::view::{self, Operation};
use crate::spirv::{GroupOperation, Id, Instruction, Op};

fn is_inclusive_scan(one: &Instruction) -> bool {
    view::GroupArithmetic::of(one).is_some_and(|scan| scan.operation == GroupOperation::InclusiveScan)
}

fn is_wrong(one: &Instruction) -> bool {
    is_inclusive_scan(one) || matches!(one.op(), Op::SMod | Op::FMod)
}

pub fn mend(shader: &mut Shader) -> Result<()> {
    shader.rewrite_where(is_wrong, mend_one).map(drop)
}

fn mend_one(e: &mut Emitter, mut one: Instruction) -> Result<()> {
    match (view::GroupArithmetic::of(&one), &one.ids().collect::<Vec<Id>>()[..]) {
        (Some(scan), _) => {
            one.set(view::GroupArithmetic { operation: GroupOperation::ExclusiveScan.into(), ..scan })
        }
        // Vulkan leaves `OpSRem` of a negative number undefined.
        (None, &[dividend, divisor]) if one.op() == Op::SMod => {
            let quotient = e.value(one.ty, Operation(Op::SDiv, &[dividend, divisor]));
            let whole = e.value(one.ty, Operation(Op::IMul, &[quotient, divisor]));
            one.set(Operation(Op::ISub, &[dividend, whole]));
        }
        (None, operands) => one.set(Operation(Op::FRem, operands)),
    }
    e.push(one);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::super::from_glslang;

    #[test]
    fn is_still_needed() {
        for value in
            ["WavePrefixSum(n[0])", "WavePrefixProduct(n[0])", "n[0] % n[1]", "fmod(1.0 * n[0], 2.0)"]
        {
            let text =
                format!("RWStructuredBuffer<int> n; [numthreads(1, 1, 1)] void main() {{ n[0] = {value}; }}");
            assert!(from_glslang(&text, Some("main")).instructions().any(super::is_wrong), "{value}");
        }
    }
}
