//! Gives a float that is divided by zero its infinity or its NaN, which the check `nan` then finds.
//!
//! It is for a driver that [would give any number](crate::quirks::Quirks::folds_division_by_zero).

use super::formula::{Formula, Kind};
use super::nan;
use super::scene::Scene;
use super::values::{constant_float, test_bits, test_float};
use crate::ir::Shader;
use crate::ir::emit::Emitter;
use crate::passes::sanitize::Check;
use crate::spirv::view::Operation;
use crate::spirv::{Decoration, Id, Instruction, Op};

/// Pushes a formula's instruction. Any other divisor leaves its result as it is.
pub fn push(e: &mut Emitter, scene: &Scene, formula: &Formula, instruction: Instruction) {
    let is_needed = scene.module.settings.quirks.folds_division_by_zero && scene.checks.contains(Check::Nan);
    let Some((is_by_zero, if_by_zero)) = is_needed.then(|| result_by_zero(e, formula)).flatten() else {
        return e.push(instruction);
    };
    let (result, of_driver) = (instruction.result, e.fresh_id());
    copy_decorations(e.shader, result, of_driver);
    e.push(instruction.copy_as(of_driver));
    let chosen = e.select(is_by_zero, if_by_zero, of_driver);
    // The result's id may have decorations that only arithmetic takes.
    let one = constant_float(e, chosen, 1.0).expect("it is a float");
    e.push(Instruction::value(instruction.ty, result, Operation(Op::FMul, &[chosen, one])));
}

/// For each component, whether the divisor is +0, and the result if so. None if it cannot be. Drivers get -0 right.
fn result_by_zero(e: &mut Emitter, formula: &Formula) -> Option<(Id, Id)> {
    let (Kind::Core(op @ (Op::FDiv | Op::FMod | Op::FRem)), &[dividend, divisor]) =
        (formula.kind, &formula.operands[..])
    else {
        return None;
    };
    if nan::is_nonzero_literal(e.shader, divisor) {
        return None;
    }
    let (bits, _) = nan::telling_bits(e, divisor)?;
    let is_zero = test_bits(e, Op::IEqual, bits, 0);
    let result =
        if op == Op::FDiv { quotient_by_zero(e, dividend) } else { constant_float(e, divisor, f64::NAN) };
    Some((is_zero, result?))
}

/// It is selected, since a driver may fold any arithmetic on what it knows of the dividend.
fn quotient_by_zero(e: &mut Emitter, dividend: Id) -> Option<Id> {
    let mut quotient = constant_float(e, dividend, f64::NAN)?;
    for (sign_test, infinity) in [(Op::FOrdGreaterThan, f64::INFINITY), (Op::FOrdLessThan, f64::NEG_INFINITY)]
    {
        let has_sign = test_float(e, sign_test, dividend, 0.0)?;
        let infinity = constant_float(e, dividend, infinity)?;
        quotient = e.select(has_sign, infinity, quotient);
    }
    Some(quotient)
}

fn copy_decorations(shader: &mut Shader, from: Id, to: Id) {
    for (decoration, parameter) in shader.annotations.all(from).to_vec() {
        match decoration {
            Decoration::FPFastMathMode => shader.annotations.decorate(to, decoration, &[parameter]),
            Decoration::NoContraction | Decoration::RelaxedPrecision => {
                shader.annotations.decorate(to, decoration, &[])
            }
            _ => {}
        }
    }
}
