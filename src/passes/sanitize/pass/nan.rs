//! The check `nan`: an operation whose result has a NaN or an infinity that no operand had.
//!
//! Floats are tested by their bits, since drivers fold `isnan` away.

use std::rc::Rc;

use super::formula::{Formula, Kind};
use super::reporter::{Fault, Reporter, Taint};
use super::scene::Scene;
use super::suspects::Chain;
use super::values::{and, any, count_of, is_beyond, not, or, test_bits};
use crate::format::Scalar;
use crate::ir::Shader;
use crate::ir::emit::Emitter;
use crate::ir::parts::TypeInfo;
use crate::passes::sanitize::Check;
use crate::spirv::view::{self, Operation};
use crate::spirv::{Id, Instruction, MathOp, Op};

/// The least number that rounds to a half's infinity.
pub const HALF_OVERFLOW: f64 = 65520.0;
const F32_INFINITY: u64 = 0x7f80_0000;
/// In its high word.
const F64_INFINITY: u64 = 0x7ff0_0000;

/// Which components of the operands each component of the result comes from.
#[derive(Clone, Copy, PartialEq)]
enum Mixing {
    Same,
    All,
    /// The same one, of other invocations too.
    Subgroup,
}

/// Booleans for a float, or for each component.
#[derive(Clone, Copy)]
struct Kinds {
    is_nan: Id,
    is_not_finite: Id,
}

/// For a formula that has just been pushed. Where it `is_undefined`, that check reports it.
pub fn check(
    e: &mut Emitter,
    scene: &Scene,
    reporter: &mut Reporter,
    formula: &Formula,
    is_undefined: Option<Id>,
) {
    let Some(mixing) = mixing(e.shader, formula) else { return };
    // `-1.0 / 0.0` is how a mask is spelled.
    let is_constant = formula.operands.iter().all(|&operand| is_literal(e.shader, operand));
    if is_constant && formula.kind == Kind::Core(Op::FDiv) {
        return;
    }
    let narrowed = narrowed_to_half(e, formula);
    let tested = narrowed
        .map_or(formula.result, |wide| e.unary(Op::QuantizeToF16, Scalar::F32, count_of(e, wide), wide));
    let Some(is_suspected) = is_not_finite(e, tested) else { return };
    // A subgroup operation must not stand in the branch that confirms.
    let of_subgroup = (mixing == Mixing::Subgroup).then(|| in_subgroup(e, scene, formula)).flatten();
    let (result, operands) = (formula.result, formula.operands.clone());
    let confirm = move |e: &mut Emitter| {
        let own = kinds(e, tested).expect("it was suspected");
        let given = of_subgroup.or_else(|| of_operands(e, &operands, mixing));
        let mut is_born = given.map_or(own.is_not_finite, |given| is_born(e, own, given));
        // SwiftShader quantizes to an infinity even what rounds to the greatest half.
        if let Some(is_too_large) = narrowed.and_then(|wide| is_past_halves(e, wide)) {
            is_born = and(e, is_born, is_too_large);
        }
        let Some(is_undefined) = is_undefined else { return is_born };
        let is_defined = not(e, is_undefined);
        and(e, is_born, is_defined)
    };
    let mut description = formula.description(e.shader).text(" gives ").value(e.shader, tested);
    if mixing == Mixing::Subgroup {
        description = description.text(", with the other invocations' values");
    }
    let fault = Fault::new(e, scene, Check::Nan, is_suspected, description).confirmed_by(Rc::new(confirm));
    if is_a_conversion(formula.kind) {
        // A later clamp would hide the loss, and not mend it.
        return reporter.raise(e, scene, fault, result);
    }
    let fault = fault.passed_on(Chain { value: result, consumer: consumer(e.shader, scene, result) });
    reporter.bear_in_result(e, scene, fault, Taint::WhileNotFinite, Some(is_not_finite));
}

/// Says where a NaN or an infinity could be born unseen.
pub fn leave_out_others(e: &Emitter, scene: &Scene, reporter: &mut Reporter, instruction: &Instruction) {
    let element = match e.types().info(instruction.ty) {
        TypeInfo::Vector { element, .. } => element,
        _ => instruction.ty,
    };
    if instruction.op() == Op::AtomicFAddEXT {
        reporter.leave_out(e, scene, Check::Nan, "overflow in an atomic sum of floats");
    } else if instruction.op() == Op::FConvert && matches!(e.types().info(element), TypeInfo::OddFloat { .. })
    {
        reporter.leave_out(e, scene, Check::Nan, "overflow in floats of other kinds than IEEE 754's");
    }
}

fn is_a_conversion(kind: Kind) -> bool {
    kind == Kind::Math(MathOp::PackHalf2x16)
        || matches!(kind, Kind::Core(Op::FConvert | Op::QuantizeToF16 | Op::ConvertUToF | Op::ConvertSToF))
}

/// For each component of a 32-bit float, whether it is finite and would not be as a half.
pub fn overflows_a_half(e: &mut Emitter, value: Id) -> Option<Id> {
    e.types().shape_of(value).filter(|&(scalar, _)| scalar == Scalar::F32)?;
    let (is_large, is_not_finite) = (is_past_halves(e, value)?, is_not_finite(e, value)?);
    let is_finite = not(e, is_not_finite);
    Some(and(e, is_large, is_finite))
}

fn is_past_halves(e: &mut Emitter, value: Id) -> Option<Id> {
    is_beyond(e, value, f64::from((HALF_OVERFLOW as f32).next_down()))
}

/// What is narrowed to halves, as floats. To widen the result would not do: lavapipe drops the two steps.
fn narrowed_to_half(e: &mut Emitter, formula: &Formula) -> Option<Id> {
    let count = match (formula.kind, e.types().shape_of(formula.result)?) {
        (Kind::Core(Op::FConvert), (Scalar::F16, count)) => count,
        (Kind::Math(MathOp::PackHalf2x16), _) => 2,
        _ => return None,
    };
    let value = formula.operands[0];
    let is_a_float = e.types().shape_of(value)?.0 == Scalar::F32;
    Some(if is_a_float { value } else { e.unary(Op::FConvert, Scalar::F32, count, value) })
}

/// The value's one use, if that is surely a NaN or an infinity whenever the value is.
fn consumer(shader: &Shader, scene: &Scene, value: Id) -> Option<Id> {
    let mut users = scene.uses.users(value);
    let user =
        users.next().filter(|user| users.next().is_none() && scene.uses.are_adjacent(value, user.result))?;
    let [left, right] = Vec::from_iter(user.ids()).try_into().ok()?;
    let other = if left == value { right } else { left };
    // A driver may fold `x - x` and a product with what it finds to be zero.
    let passes_it_on = match user.op() {
        Op::FAdd | Op::FSub => true,
        Op::FMul | Op::VectorTimesScalar => is_nonzero_literal(shader, other),
        Op::FDiv => left == value,
        _ => false,
    };
    (passes_it_on && left != right).then_some(user.result)
}

pub fn is_nonzero_literal(shader: &Shader, value: Id) -> bool {
    shader.constants().component_bits(value).is_some_and(|components| !components.contains(&0))
}

/// None if it cannot give a NaN or an infinity of its own.
fn mixing(shader: &Shader, formula: &Formula) -> Option<Mixing> {
    let size = |value: Id| shader.types().shape_of(value).map(|(scalar, _)| scalar.size());
    Some(match formula.kind {
        Kind::Core(op) => match op {
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FRem | Op::FMod => Mixing::Same,
            Op::VectorTimesScalar | Op::QuantizeToF16 => Mixing::Same,
            Op::DPdx | Op::DPdxFine | Op::DPdxCoarse | Op::DPdy | Op::DPdyFine | Op::DPdyCoarse => {
                Mixing::Same
            }
            Op::Fwidth | Op::FwidthFine | Op::FwidthCoarse => Mixing::Same,
            Op::FConvert if size(formula.result)? < size(*formula.operands.first()?)? => Mixing::Same,
            Op::ConvertUToF | Op::ConvertSToF if size(formula.result)? == 2 => Mixing::Same,
            Op::MatrixTimesScalar | Op::VectorTimesMatrix | Op::MatrixTimesVector => Mixing::All,
            Op::MatrixTimesMatrix | Op::OuterProduct | Op::Dot => Mixing::All,
            Op::GroupNonUniformFAdd | Op::GroupNonUniformFMul => Mixing::Subgroup,
            _ => return None,
        },
        Kind::Math(op) => {
            use MathOp::*;
            match op {
                Fract | Degrees | Sin | Cos | Tan | Asin | Acos | Atan2 | Sinh | Cosh | Tanh => Mixing::Same,
                Asinh | Acosh | Atanh | Pow | Exp | Log | Exp2 | Log2 | Sqrt | InverseSqrt => Mixing::Same,
                FMix | SmoothStep | Fma | Ldexp | PackHalf2x16 => Mixing::Same,
                Determinant | MatrixInverse | Length | Distance | Cross | Normalize | Reflect | Refract => {
                    Mixing::All
                }
                _ => return None,
            }
        }
    })
}

pub fn is_literal(shader: &Shader, value: Id) -> bool {
    shader.constants().component_bits(value).is_some()
}

/// What a driver makes of a NaN is its own affair, so an infinity that comes from one is not born.
fn is_born(e: &mut Emitter, own: Kinds, given: Kinds) -> Id {
    let (had_no_nan, was_finite) = (not(e, given.is_nan), not(e, given.is_not_finite));
    let (has_new_nan, has_left_finite) =
        (and(e, own.is_nan, had_no_nan), and(e, own.is_not_finite, was_finite));
    or(e, has_new_nan, has_left_finite)
}

/// None if none of them is a float.
fn of_operands(e: &mut Emitter, operands: &[Id], mixing: Mixing) -> Option<Kinds> {
    let mut each: Vec<Kinds> = operands.iter().filter_map(|&operand| kinds(e, operand)).collect();
    if mixing == Mixing::All {
        each.iter_mut().for_each(|kinds| *kinds = in_any(e, *kinds));
    }
    each.into_iter().reduce(|a, b| in_either(e, a, b))
}

/// The operand's kinds among the invocations that the operation takes in: those of a like sum of flags.
fn in_subgroup(e: &mut Emitter, scene: &Scene, formula: &Formula) -> Option<Kinds> {
    let original = view::GroupArithmetic::of(scene.uses.definition(formula.result)?)?;
    let (own, count) = (kinds(e, original.value)?, count_of(e, original.value));
    let [is_nan, is_not_finite] = [own.is_nan, own.is_not_finite].map(|flag| {
        let [one, zero] = [1, 0].map(|bits| e.declare().splat(Scalar::U32, bits, count));
        let value = e.select(flag, one, zero);
        let sum = e.typed(
            Scalar::U32,
            count,
            view::GroupArithmetic { op: Op::GroupNonUniformIAdd, value, ..original },
        );
        test_bits(e, Op::INotEqual, sum, 0)
    });
    Some(Kinds { is_nan, is_not_finite })
}

fn in_any(e: &mut Emitter, kinds: Kinds) -> Kinds {
    Kinds { is_nan: any(e, kinds.is_nan), is_not_finite: any(e, kinds.is_not_finite) }
}

fn in_either(e: &mut Emitter, a: Kinds, b: Kinds) -> Kinds {
    Kinds { is_nan: or(e, a.is_nan, b.is_nan), is_not_finite: or(e, a.is_not_finite, b.is_not_finite) }
}

fn kinds(e: &mut Emitter, value: Id) -> Option<Kinds> {
    Some(Kinds { is_nan: is_nan(e, value)?, is_not_finite: is_not_finite(e, value)? })
}

pub fn is_nan(e: &mut Emitter, value: Id) -> Option<Id> {
    compare_with_infinity(e, Op::UGreaterThan, value)
}

pub fn is_not_finite(e: &mut Emitter, value: Id) -> Option<Id> {
    compare_with_infinity(e, Op::UGreaterThanEqual, value)
}

/// Compares the bits, less the sign. For a matrix: whether it holds of any component.
fn compare_with_infinity(e: &mut Emitter, op: Op, value: Id) -> Option<Id> {
    if let TypeInfo::Matrix { count, .. } = e.types().info(e.types().of(value)) {
        let mut columns: Vec<Id> = Vec::new();
        for index in 0..count {
            let column = e.extract(value, index);
            columns.push(compare_with_infinity(e, op, column)?);
        }
        let in_any_column = columns.into_iter().reduce(|a, b| or(e, a, b))?;
        return Some(any(e, in_any_column));
    }
    let (bits, infinity) = telling_bits(e, value)?;
    let magnitude = without_sign(e, bits);
    Some(test_bits(e, op, magnitude, infinity))
}

pub fn without_sign(e: &mut Emitter, telling_bits: Id) -> Id {
    let all_but_sign = e.constant_like(telling_bits, 0x7fff_ffff);
    e.binary(Op::BitwiseAnd, telling_bits, all_but_sign)
}

/// For each component of a float, a word that tells its sign and its class. Also that word for an infinity.
pub fn telling_bits(e: &mut Emitter, value: Id) -> Option<(Id, u64)> {
    Some(match e.types().shape_of(value)? {
        (Scalar::F32, count) => (e.unary(Op::Bitcast, Scalar::U32, count, value), F32_INFINITY),
        (Scalar::F16, count) => {
            let wide = e.unary(Op::FConvert, Scalar::F32, count, value);
            (e.unary(Op::Bitcast, Scalar::U32, count, wide), F32_INFINITY)
        }
        (Scalar::F64, count) => (high_words(e, value, count), F64_INFINITY),
        _ => return None,
    })
}

/// Each with its lowest bit set if the low word has any.
fn high_words(e: &mut Emitter, doubles: Id, count: u32) -> Id {
    let mut parts: Vec<Id> = Vec::new();
    for index in 0..count {
        let double = if count == 1 { doubles } else { e.extract(doubles, index) };
        let pair = e.typed(Scalar::U32, 2, Operation(Op::Bitcast, &[double]));
        let (low, high) = (e.extract(pair, 0), e.extract(pair, 1));
        let has_low_bits = e.compare(Op::INotEqual, low, 0);
        let lowest_bit = e.select(has_low_bits, 1, 0);
        parts.push(e.binary(Op::BitwiseOr, high, lowest_bit));
    }
    if count == 1 { parts[0] } else { e.typed(Scalar::U32, count, view::Construct { parts: &parts }) }
}
