//! Gives a division by zero and a logarithm of zero IEEE 754's results, which the check `nan` then finds.
//!
//! It is for drivers whose [quirks](crate::quirks::Quirks) say that they would give a finite number.

use super::formula::{Formula, Kind};
use super::nan;
use super::scene::Scene;
use super::signs;
use super::values::{constant_float, test_bits, test_float};
use crate::ir::emit::Emitter;
use crate::passes::sanitize::Check;
use crate::spirv::view::Operation;
use crate::spirv::{Id, Instruction, MathOp, Op};

/// Booleans and floats, for each component: whether the formula is at its pole, and its result there.
struct Pole {
    is_hit: Id,
    result: Id,
}

/// Pushes a formula's instruction, which keeps the driver's result away from the pole.
pub fn push(e: &mut Emitter, scene: &Scene, formula: &Formula, instruction: Instruction) {
    let Some(pole) = pole_to_mend(e, scene, formula) else { return e.push(instruction) };
    let (result, of_driver) = (instruction.result, e.fresh_id());
    e.shader.copy_annotations(result, of_driver);
    e.push(instruction.copy_as(of_driver));
    let chosen = e.select(pole.is_hit, pole.result, of_driver);
    // The result's id may have decorations that only arithmetic takes.
    let one = constant_float(e, chosen, 1.0).expect("it is a float");
    e.push(Instruction::value(instruction.ty, result, Operation(Op::FMul, &[chosen, one])));
}

fn pole_to_mend(e: &mut Emitter, scene: &Scene, formula: &Formula) -> Option<Pole> {
    let quirks = scene.module.settings.quirks;
    let (&first, &last) = formula.operands.first().zip(formula.operands.last())?;
    let is_at_risk = match formula.kind {
        Kind::Core(Op::FDiv | Op::FMod | Op::FRem) => quirks.folds_division_by_zero,
        Kind::Math(MathOp::Log | MathOp::Log2) => quirks.has_finite_log_of_zero,
        _ => false,
    };
    let may_be_zero =
        || !nan::is_nonzero_literal(e.shader, last) && !signs::is_positive(e.shader, scene, last);
    if !(is_at_risk && scene.checks.contains(Check::Nan) && may_be_zero()) {
        return None;
    }
    match formula.kind {
        Kind::Core(Op::FDiv) => of_quotient(e, first, last),
        Kind::Core(_) => of_remainder(e, first, last),
        Kind::Math(_) => of_logarithm(e, last),
    }
}

fn of_quotient(e: &mut Emitter, dividend: Id, divisor: Id) -> Option<Pole> {
    let (bits, _) = nan::telling_bits(e, divisor)?;
    let [plus, minus, nan] =
        [f64::INFINITY, f64::NEG_INFINITY, f64::NAN].map(|number| constant_float(e, divisor, number));
    let is_plus_zero = test_bits(e, Op::IEqual, bits, 0);
    let reciprocal = e.select(is_plus_zero, plus?, minus?);
    // A driver may fold the product of zero and an infinity to zero.
    let (is_zero_too, product) =
        (test_float(e, Op::FOrdEqual, dividend, 0.0)?, e.binary(Op::FMul, dividend, reciprocal));
    Some(Pole { is_hit: is_zero(e, bits), result: e.select(is_zero_too, nan?, product) })
}

/// A dividend that is a NaN keeps its bits.
fn of_remainder(e: &mut Emitter, dividend: Id, divisor: Id) -> Option<Pole> {
    let (bits, _) = nan::telling_bits(e, divisor)?;
    let (is_nan, nan) = (nan::is_nan(e, dividend)?, constant_float(e, divisor, f64::NAN)?);
    Some(Pole { is_hit: is_zero(e, bits), result: e.select(is_nan, dividend, nan) })
}

fn of_logarithm(e: &mut Emitter, argument: Id) -> Option<Pole> {
    let (bits, _) = nan::telling_bits(e, argument)?;
    Some(Pole { is_hit: is_zero(e, bits), result: constant_float(e, argument, f64::NEG_INFINITY)? })
}

/// Of either sign. It goes by bits, since a driver may take `a - b == 0` for `a == b`, which infinities are.
fn is_zero(e: &mut Emitter, telling_bits: Id) -> Id {
    let magnitude = nan::without_sign(e, telling_bits);
    test_bits(e, Op::IEqual, magnitude, 0)
}
