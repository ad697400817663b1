//! glslang gives some of HLSL's operations the meaning of GLSL's nearest one.
//!
//! `WavePrefixSum` and `WavePrefixProduct` leave out the lane's own value, and `%` and `fmod` take the
//! sign of the dividend. HLSL has no other way to write what glslang emits for them.

use crate::Result;
use crate::ir::Shader;
use crate::spirv::view::{self, Operation};
use crate::spirv::{GroupOperation, Id, Instruction, Op};

fn is_inclusive_scan(one: &Instruction) -> bool {
    view::GroupArithmetic::of(one).is_some_and(|scan| scan.operation == GroupOperation::InclusiveScan)
}

fn is_wrong(one: &Instruction) -> bool {
    is_inclusive_scan(one) || matches!(one.op(), Op::SMod | Op::FMod)
}

pub fn mend(shader: &mut Shader) -> Result<()> {
    let mend_one = |e: &mut crate::ir::emit::Emitter, mut one: Instruction| {
        match view::GroupArithmetic::of(&one) {
            Some(scan) => {
                one.set(view::GroupArithmetic { operation: GroupOperation::ExclusiveScan.into(), ..scan })
            }
            None => {
                let remainder = if one.op() == Op::SMod { Op::SRem } else { Op::FRem };
                one.set(Operation(remainder, &one.ids().collect::<Vec<Id>>()));
            }
        }
        e.push(one);
        Ok(())
    };
    shader.rewrite_where(is_wrong, mend_one).map(drop)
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
