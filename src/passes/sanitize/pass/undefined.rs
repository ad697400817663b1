//! The check `undefined`: operands for which SPIR-V or `GLSL.std.450` gives an operation no result.
//!
//! An integer result is then made zero, so that what follows is alike on every driver. A remainder is not.

use super::formula::{Formula, Kind};
use super::nan;
use super::ranges;
use super::reporter::{Fault, Reporter, Taint};
use super::scene::Scene;
use super::values::{and, as_word, not, or, push_zeroed_unless, test, test_bits, test_float};
use crate::format::Scalar;
use crate::ir::emit::Emitter;
use crate::passes::sanitize::Check;
use crate::passes::sanitize::dialect::Dialect;
use crate::spirv::{Id, Instruction, MathOp, Op};

/// When an operation is undefined, for each component, and why.
type Cause = (Id, String);

/// Pushes the formula's instruction. Gives whether it is undefined, if that is checked and can be.
pub fn push(
    e: &mut Emitter,
    scene: &Scene,
    reporter: &mut Reporter,
    formula: &Formula,
    mut instruction: Instruction,
) -> Option<Id> {
    let result = e.types().shape(instruction.ty).filter(|_| scene.checks.contains(Check::Undefined));
    let causes = result.and_then(|(scalar, _)| causes(e, scene, formula, scalar)).unwrap_or_default();
    let is_undefined = causes.iter().map(|(holds, _)| *holds).reduce(|a, b| or(e, a, b));
    match is_undefined.filter(|_| result.is_some_and(|(scalar, _)| !scalar.is_float())) {
        Some(is_undefined) => {
            if is_division(formula.kind) {
                // It is the behaviour that is undefined here, and not only the result.
                let (one, dividend) = (e.constant_like(formula.operands[1], 1), formula.operands[0]);
                let divisor = e.select(is_undefined, one, formula.operands[1]);
                instruction.set(crate::spirv::view::Operation(instruction.op(), &[dividend, divisor]));
            }
            let is_defined = not(e, is_undefined);
            push_zeroed_unless(e, is_defined, instruction);
        }
        None => super::special_values::push(e, scene, formula, instruction),
    }
    for (holds, why) in causes {
        let description = formula.description(e.shader).text(" is undefined: ").text(&why);
        let fault = Fault::new(e, scene, Check::Undefined, holds, description);
        match formula.kind {
            // A later clamp would hide the loss, and not mend it.
            Kind::Core(Op::ConvertFToU | Op::ConvertFToS) => reporter.raise(e, scene, fault, formula.result),
            kind if is_division(kind) => reporter.raise(e, scene, fault, formula.result),
            // It is an infinity at zero, and a NaN below.
            Kind::Math(MathOp::InverseSqrt) => {
                reporter.bear_in_result(e, scene, fault, Taint::WhileNotFinite, None)
            }
            _ => reporter.bear_in_result(e, scene, fault, Taint::Poison, None),
        }
    }
    if result.is_some() {
        check_remainder(e, scene, reporter, formula);
    }
    is_undefined
}

/// Drivers differ in a remainder with a negative operand. It keeps the driver's, on which a program may count.
fn check_remainder(e: &mut Emitter, scene: &Scene, reporter: &mut Reporter, formula: &Formula) {
    // The other languages define it.
    let (Kind::Core(Op::SRem | Op::SMod), Dialect::Glsl) = (formula.kind, scene.module.dialect) else {
        return;
    };
    let is_negative = formula.operands.iter().map(|&operand| test_bits(e, Op::SLessThan, operand, 0));
    let [of_dividend, of_divisor] = Vec::from_iter(is_negative)[..] else { return };
    let is_negative = or(e, of_dividend, of_divisor);
    let description = formula.description(e.shader).text(" is undefined: an operand is negative");
    let fault = Fault::new(e, scene, Check::Undefined, is_negative, description);
    let help = "add a multiple of the divisor first, or write `a - a / b * b`";
    reporter.bear_in_result(e, scene, fault.with_help(Some(help)), Taint::Poison, None);
}

fn is_division(kind: Kind) -> bool {
    matches!(kind, Kind::Core(Op::UDiv | Op::UMod | Op::SDiv | Op::SRem | Op::SMod))
}

fn causes(e: &mut Emitter, scene: &Scene, formula: &Formula, result: Scalar) -> Option<Vec<Cause>> {
    let operands = &formula.operands[..];
    let cause = match (formula.kind, operands) {
        (Kind::Core(op), &[dividend, divisor]) if is_division(formula.kind) => {
            return Some(of_division(e, op, dividend, divisor, result));
        }
        (
            Kind::Core(Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic),
            &[_, shift],
        ) => of_shift(e, scene, shift, result)?,
        (
            Kind::Core(Op::BitFieldSExtract | Op::BitFieldUExtract | Op::BitFieldInsert),
            &[.., offset, count],
        ) => of_bit_field(e, offset, count, result)?,
        (Kind::Core(op @ (Op::ConvertFToU | Op::ConvertFToS)), &[value]) => {
            of_conversion(e, value, result.bits(), op == Op::ConvertFToS)?
        }
        (Kind::Math(op), _) => of_built_in(e, op, operands).map(|(holds, why)| (holds, why.to_owned()))?,
        _ => return None,
    };
    Some(vec![cause])
}

fn of_division(e: &mut Emitter, op: Op, dividend: Id, divisor: Id, result: Scalar) -> Vec<Cause> {
    let may_be = |e: &Emitter, bits: u64| {
        e.shader.constants().component_bits(divisor).is_none_or(|fixed| fixed.contains(&bits))
    };
    let (mut causes, minus_one) = (Vec::new(), result.truncate(u64::MAX));
    if may_be(e, 0) {
        causes.push((test_bits(e, Op::IEqual, divisor, 0), "the divisor is zero".to_owned()));
    }
    if !matches!(op, Op::UDiv | Op::UMod) && may_be(e, minus_one) {
        let is_least = test_bits(e, Op::IEqual, dividend, 1 << (result.bits() - 1));
        let is_negated = test_bits(e, Op::IEqual, divisor, minus_one);
        causes.push((and(e, is_least, is_negated), "the quotient does not fit".to_owned()));
    }
    causes
}

fn of_shift(e: &mut Emitter, scene: &Scene, shift: Id, result: Scalar) -> Option<Cause> {
    // WGSL takes a shift modulo the width.
    if e.shader.preamble.is_from_naga() {
        return None;
    }
    let width = u64::from(result.bits());
    let is_short = ranges::greatest(e.shader, scene, shift).is_some_and(|greatest| greatest < width);
    let fixed = e.shader.constants().component_bits(shift);
    if is_short || fixed.is_some_and(|fixed| fixed.iter().all(|&shift| shift < width)) {
        return None;
    }
    Some((
        test_bits(e, Op::UGreaterThanEqual, shift, width),
        format!("a shift must be from 0 to {}", width - 1),
    ))
}

fn of_bit_field(e: &mut Emitter, offset: Id, count: Id, result: Scalar) -> Option<Cause> {
    let (width, constants) = (result.bits(), e.shader.constants());
    let end =
        constants.bits(offset).zip(constants.bits(count)).map(|(offset, count)| offset.saturating_add(count));
    if end.is_some_and(|end| end <= width.into()) {
        return None;
    }
    let (offset, count) = (as_word(e, offset), as_word(e, count));
    let room = e.binary(Op::ISub, width, offset);
    let (starts_past, ends_past) =
        (e.compare(Op::UGreaterThan, offset, width), e.compare(Op::UGreaterThan, count, room));
    Some((or(e, starts_past, ends_past), format!("the field does not lie within {width} bits")))
}

fn of_conversion(e: &mut Emitter, mut value: Id, bits: u32, is_signed: bool) -> Option<Cause> {
    let (scalar, count) = e.types().shape_of(value)?;
    if scalar == Scalar::F16 {
        value = e.unary(Op::FConvert, Scalar::F32, count, value);
    }
    let end = 2f64.powi(bits as i32 - i32::from(is_signed));
    let least = if is_signed { -end } else { 0.0 };
    // It rounds towards zero, so all above `least - 1` fits. Where no float lies between, that is `least`.
    let has_floats_between = bits < if scalar == Scalar::F64 { 53 } else { 24 } || !is_signed;
    let is_too_low = match has_floats_between {
        true => test_float(e, Op::FOrdLessThanEqual, value, least - 1.0)?,
        false => test_float(e, Op::FOrdLessThan, value, least)?,
    };
    let (is_too_high, is_nan) =
        (test_float(e, Op::FOrdGreaterThanEqual, value, end)?, nan::is_nan(e, value)?);
    let is_outside = or(e, is_too_low, is_too_high);
    Some((or(e, is_outside, is_nan), "the value does not fit".to_owned()))
}

fn of_built_in(e: &mut Emitter, op: MathOp, operands: &[Id]) -> Option<(Id, &'static str)> {
    use MathOp::*;
    Some(match (op, operands) {
        // `log(0)` is an infinity.
        (Sqrt | Log | Log2, &[x]) => (test_float(e, Op::FOrdLessThan, x, 0.0)?, "the argument is negative"),
        (InverseSqrt, &[x]) => {
            (test_float(e, Op::FOrdLessThanEqual, x, 0.0)?, "the argument is not above zero")
        }
        (Acosh, &[x]) => (test_float(e, Op::FOrdLessThan, x, 1.0)?, "the argument is below 1"),
        (Asin | Acos, &[x]) => {
            let (is_low, is_high) =
                (test_float(e, Op::FOrdLessThan, x, -1.0)?, test_float(e, Op::FOrdGreaterThan, x, 1.0)?);
            (or(e, is_low, is_high), "the argument is not from -1 to 1")
        }
        (Atanh, &[x]) => {
            let is_low = test_float(e, Op::FOrdLessThanEqual, x, -1.0)?;
            let is_high = test_float(e, Op::FOrdGreaterThanEqual, x, 1.0)?;
            (or(e, is_low, is_high), "the argument is not between -1 and 1")
        }
        (Atan2, &[y, x]) => {
            let (y_is_zero, x_is_zero) =
                (test_float(e, Op::FOrdEqual, y, 0.0)?, test_float(e, Op::FOrdEqual, x, 0.0)?);
            (and(e, y_is_zero, x_is_zero), "both arguments are zero")
        }
        (Pow, &[x, y]) => {
            let (is_negative, is_zero) =
                (test_float(e, Op::FOrdLessThan, x, 0.0)?, test_float(e, Op::FOrdEqual, x, 0.0)?);
            let is_no_power = test_float(e, Op::FOrdLessThanEqual, y, 0.0)?;
            let is_pole = and(e, is_zero, is_no_power);
            (
                or(e, is_negative, is_pole),
                "the base is negative, or is zero with an exponent that is not above zero",
            )
        }
        (FClamp | NClamp, &[_, low, high]) => (out_of_order(e, Op::FOrdGreaterThan, low, high)?, REVERSED),
        (UClamp, &[_, low, high]) => (out_of_order(e, Op::UGreaterThan, low, high)?, REVERSED),
        (SClamp, &[_, low, high]) => (out_of_order(e, Op::SGreaterThan, low, high)?, REVERSED),
        (SmoothStep, &[low, high, _]) => (out_of_order(e, Op::FOrdEqual, low, high)?, "the edges are equal"),
        _ => return None,
    })
}

const REVERSED: &str = "the minimum is above the maximum";

/// None for constants that are in order.
pub fn out_of_order(e: &mut Emitter, op: Op, low: Id, high: Id) -> Option<Id> {
    let (scalar, _) = e.types().shape_of(low)?;
    let is_in_order = |(low, high): (u64, u64)| scalar.number(low).to_f64() < scalar.number(high).to_f64();
    let is_as_typed = scalar.is_float() || scalar.is_signed() == (op == Op::SGreaterThan);
    let constants = e.shader.constants();
    let fixed = constants.component_bits(low).zip(constants.component_bits(high)).filter(|_| is_as_typed);
    let is_sound = fixed.is_some_and(|(low, high)| low.into_iter().zip(high).all(is_in_order));
    (!is_sound).then(|| test(e, op, low, high))
}
