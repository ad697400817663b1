//! Gives an operation its infinity or its NaN, which the check `nan` then finds or follows.
//!
//! It is for drivers whose [quirks](crate::quirks::Quirks) say that they would give another number.

use super::formula::{Formula, Kind};
use super::nan;
use super::scene::Scene;
use super::signs;
use super::values::{constant_float, test_bits, test_float};
use crate::ir::emit::Emitter;
use crate::passes::sanitize::Check;
use crate::spirv::view::Operation;
use crate::spirv::{Id, Instruction, MathOp, Op};

/// For each component: whether the operands are of this case, and the result if they are.
struct SpecialCase {
    holds: Id,
    result: Id,
}

/// Pushes a formula's instruction, which keeps the driver's result in all other cases.
pub fn push(e: &mut Emitter, scene: &Scene, formula: &Formula, instruction: Instruction) {
    let mut cases: Vec<SpecialCase> = Vec::new();
    if scene.checks.contains(Check::Nan) {
        cases.extend(at_zero(e, scene, formula));
        cases.extend(at_nans(e, scene, formula));
    }
    if cases.is_empty() {
        return e.push(instruction);
    }
    let (result, of_driver) = (instruction.result, e.fresh_id());
    e.shader.copy_annotations(result, of_driver);
    e.push(instruction.copy_as(of_driver));
    let chosen = cases.iter().fold(of_driver, |otherwise, case| e.select(case.holds, case.result, otherwise));
    // The result's id may have decorations that only arithmetic takes.
    let one = constant_float(e, chosen, 1.0).expect("it is a float");
    e.push(Instruction::value(instruction.ty, result, Operation(Op::FMul, &[chosen, one])));
}

/// For a divisor or the argument of a logarithm.
fn at_zero(e: &mut Emitter, scene: &Scene, formula: &Formula) -> Option<SpecialCase> {
    let quirks = scene.module.settings.quirks;
    let (&first, &last) = formula.operands.first().zip(formula.operands.last())?;
    let is_at_risk = match formula.kind {
        Kind::Core(Op::FDiv | Op::FMod | Op::FRem) => quirks.folds_division_by_zero,
        Kind::Math(MathOp::Log | MathOp::Log2) => quirks.has_finite_log_of_zero,
        _ => false,
    };
    if !is_at_risk || nan::is_nonzero_literal(e.shader, last) || signs::is_positive(e.shader, scene, last) {
        return None;
    }
    // It goes by bits, since a driver may take `a - b == 0` for `a == b`, which infinities are.
    let (bits, _) = nan::telling_bits(e, last)?;
    let magnitude = nan::without_sign(e, bits);
    let result = match formula.kind {
        Kind::Core(Op::FDiv) => quotient_by_zero(e, first, bits),
        Kind::Core(_) => remainder_by_zero(e, first),
        Kind::Math(_) => constant_float(e, last, f64::NEG_INFINITY),
    };
    Some(SpecialCase { holds: test_bits(e, Op::IEqual, magnitude, 0), result: result? })
}

fn quotient_by_zero(e: &mut Emitter, dividend: Id, divisor_bits: Id) -> Option<Id> {
    let [plus, minus, nan] =
        [f64::INFINITY, f64::NEG_INFINITY, f64::NAN].map(|number| constant_float(e, dividend, number));
    let is_plus_zero = test_bits(e, Op::IEqual, divisor_bits, 0);
    let reciprocal = e.select(is_plus_zero, plus?, minus?);
    // A driver may fold the product of zero and an infinity to zero.
    let (is_zero_too, product) =
        (test_float(e, Op::FOrdEqual, dividend, 0.0)?, e.binary(Op::FMul, dividend, reciprocal));
    Some(e.select(is_zero_too, nan?, product))
}

/// A dividend that is a NaN keeps its bits.
fn remainder_by_zero(e: &mut Emitter, dividend: Id) -> Option<Id> {
    let (is_nan, nan) = (nan::is_nan(e, dividend)?, constant_float(e, dividend, f64::NAN)?);
    Some(e.select(is_nan, dividend, nan))
}

/// A NaN is passed on, by `pow` too, which Vulkan derives from `exp2` and `log2`.
fn at_nans(e: &mut Emitter, scene: &Scene, formula: &Formula) -> Vec<SpecialCase> {
    use MathOp::*;
    let is_at_risk = matches!(
        formula.kind,
        Kind::Math(Pow | Exp | Exp2 | Log | Log2 | Atan | Atan2 | Cosh | Asinh | Acosh | Atanh | Fract)
    );
    if !(is_at_risk && scene.module.settings.quirks.loses_nans) {
        return Vec::new();
    }
    let of_operand = |&operand: &Id| {
        let holds = if nan::is_literal(e.shader, operand) { None } else { nan::is_nan(e, operand) };
        holds.map(|holds| SpecialCase { holds, result: operand })
    };
    formula.operands.iter().filter_map(of_operand).collect()
}
