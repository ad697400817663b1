//! HLSL and Slang give a remainder the sign of its dividend. Their compilers emit `OpSRem`, which Vulkan
//! leaves undefined for a negative operand: on NVIDIA, `-7 % 3` is then 0. So `a % b` becomes `a - a / b * b`.

use rustc_hash::FxHashMap;

use crate::Result;
use crate::format::Scalar;
use crate::ir::Shader;
use crate::ir::emit::Emitter;
use crate::spirv::view::{self, Operation};
use crate::spirv::{Id, Instruction, Op};

pub fn mend(shader: &mut Shader) -> Result<()> {
    mend_constants(shader);
    shader.rewrite_where(|one| one.op() == Op::SRem, mend_in_code).map(drop)
}

/// Where the language too leaves it undefined, the remainder stays, for the checks to report as it was written.
fn mend_in_code(e: &mut Emitter, mut remainder: Instruction) -> Result<()> {
    let (ty, operands) = (remainder.ty, Vec::from_iter(remainder.ids()));
    if let (&[dividend, divisor], Some((scalar, count))) = (&operands[..], e.types().shape(ty)) {
        let mut original = remainder.clone();
        original.result = e.fresh_id();
        let then = original.result;
        e.push(original);

        let [zero, one, minus_one] = [0, 1, u64::MAX].map(|bits| e.constant_like(divisor, bits));
        let least = e.constant_like(dividend, 1 << (scalar.bits() - 1));
        let [divides_by_zero, negates, is_least] = [[divisor, zero], [divisor, minus_one], [dividend, least]]
            .map(|pair| e.typed(Scalar::Bool, count, Operation(Op::IEqual, &pair)));
        let overflows = e.binary(Op::LogicalAnd, negates, is_least);
        let condition = e.binary(Op::LogicalOr, divides_by_zero, overflows);

        let safe_divisor = e.select(condition, one, divisor);
        let quotient = e.value(ty, Operation(Op::SDiv, &[dividend, safe_divisor]));
        let multiple = e.value(ty, Operation(Op::IMul, &[quotient, divisor]));
        let otherwise = e.value(ty, Operation(Op::ISub, &[dividend, multiple]));
        remainder.set(view::Select { condition, then, otherwise });
    }
    e.push(remainder);
    Ok(())
}

fn mend_constants(shader: &mut Shader) {
    let as_remainder = |one: &Instruction| match view::SpecConstantOp::of(one)? {
        view::SpecConstantOp { op, operands: &[dividend, divisor] } if op == Op::SRem => {
            Some((one.ty, one.result, dividend, divisor))
        }
        _ => None,
    };
    let remainders = Vec::from_iter(shader.globals.declarations().iter().filter_map(as_remainder));
    let mut expansions: FxHashMap<Id, Vec<Instruction>> = FxHashMap::default();
    for (ty, result, dividend, divisor) in remainders {
        let define = |result: Id, op: Op, operands: &[u32]| {
            Instruction::value(ty, result, view::SpecConstantOp { op: op.into(), operands })
        };
        let (quotient, multiple) = (shader.ids.fresh(), shader.ids.fresh());
        let steps = vec![
            define(quotient, Op::SDiv, &[dividend, divisor]),
            define(multiple, Op::IMul, &[quotient.0, divisor]),
            define(result, Op::ISub, &[dividend, multiple.0]),
        ];
        expansions.insert(result, steps);
    }
    shader.declare().expand(expansions);
}

#[cfg(test)]
mod tests {
    use crate::ir::Shader;
    use crate::spirv::{Instruction, Op, view};

    fn remainders(shader: &Shader) -> usize {
        let op_of =
            |one: &Instruction| view::SpecConstantOp::of(one).map_or(Some(one.op()), |of| of.op.known());
        shader.instructions().filter(|one| op_of(one) == Some(Op::SRem)).count()
    }

    #[test]
    fn is_still_needed() {
        let text = "RWStructuredBuffer<int2> n;
            [shader(\"compute\")] [numthreads(1, 1, 1)] void main() { n[0] = n[1] % n[2]; }";
        assert_eq!(remainders(&super::super::from_slangc(text)), 1);
    }

    #[test]
    fn none_is_left_among_specialization_constants() {
        let text = "RWStructuredBuffer<int> n; [vk::constant_id(0)] const int A = -7;
            [shader(\"compute\")] [numthreads(1, 1, 1)] void main() { n[0] = A % 3; }";
        let mut shader = super::super::from_slangc(text);
        assert_eq!(remainders(&shader), 1);
        super::mend(&mut shader).unwrap();
        assert_eq!(remainders(&shader), 0);
    }
}
