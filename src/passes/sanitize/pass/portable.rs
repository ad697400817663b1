//! The check `portable`: code that gives the right result here, and a wrong one on some GPUs.

use std::rc::Rc;

use super::formula::{Formula, Kind};
use super::message_builder::MessageBuilder;
use super::nan;
use super::reporter::{Fault, Reporter, Taint};
use super::scene::Scene;
use super::undefined::out_of_order;
use super::values::{and, any, count_of, is_beyond, not, or, test_bits, test_float, test_leaves};
use crate::format::Scalar;
use crate::ir::emit::Emitter;
use crate::passes::sanitize::Check;
use crate::passes::sanitize::dialect::Dialect;
use crate::spirv::view::{self, Operation};
use crate::spirv::{Decoration, Id, Instruction, MathOp, Op, StorageClass};

const RAISE_PRECISION: &str = "make it `highp`, or in HLSL a type that is not `min16`";
const IN_16_BITS: &str = ", which a device may keep in 16 bits, where it does not fit";

/// For an instruction that has been pushed.
pub fn check(e: &mut Emitter, scene: &Scene, reporter: &mut Reporter, instruction: &Instruction) {
    let formula = Formula::of(e.shader, scene, instruction);
    let is_relaxed = |id: Id| e.shader.annotations.has(id, Decoration::RelaxedPrecision);
    let has_relaxed_result = is_relaxed(instruction.result);
    if let Some(store) = view::Store::of(instruction) {
        // A relaxed value has been tested where it was made.
        if is_relaxed(scene.provenance.path(store.pointer).root) && !is_relaxed(store.value) {
            check_store(e, scene, reporter, store);
        }
    } else if has_relaxed_result {
        check_result(e, scene, reporter, instruction, formula.as_ref());
    }
    if let Some(formula) = formula
        && let Some((holds, why, help)) = of_built_in(e, scene, &formula, has_relaxed_result)
    {
        let description = formula.description(e.shader).text(why);
        let fault = Fault::new(e, scene, Check::Portable, holds, description).with_help(Some(help));
        reporter.bear_in_result(e, scene, fault, Taint::Poison, None);
    }
}

fn of_built_in(
    e: &mut Emitter,
    scene: &Scene,
    formula: &Formula,
    is_relaxed: bool,
) -> Option<(Id, &'static str, &'static str)> {
    let (Kind::Math(op), operands) = (formula.kind, &formula.operands[..]) else { return None };
    let may_be_half = is_relaxed || e.types().shape_of(*operands.first()?)?.0 == Scalar::F16;
    // The greatest argument of `exp` whose result fits.
    let limit = if may_be_half { 11.0 } else { 88.0 };
    let by_exp = " is worked out from `exp` on some GPUs, where that overflows";
    match (op, operands) {
        // One usual formula takes `exp` of twice the argument.
        (MathOp::Tanh, &[x]) => Some((
            is_beyond(e, x, limit / 2.0)?,
            by_exp,
            "clamp the argument, since `tanh` is 1 long before that",
        )),
        (MathOp::Sinh | MathOp::Cosh, &[x]) => Some((is_beyond(e, x, limit)?, by_exp, "clamp the argument")),
        (MathOp::SmoothStep, &[first, second, _]) if scene.module.dialect != Dialect::Wgsl => Some((
            out_of_order(e, Op::FOrdGreaterThan, first, second)?,
            " has falling edges, which the specification leaves undefined",
            "swap the edges, and take the result from 1",
        )),
        (MathOp::Length | MathOp::Normalize | MathOp::Distance, _)
            if may_be_half && count_of(e, operands[0]) > 1 =>
        {
            let vector = operands.iter().copied().reduce(|a, b| e.binary(Op::FSub, a, b))?;
            let scalar = e.types().shape_of(vector)?.0;
            let square = e.typed(scalar, 1, Operation(Op::Dot, &[vector, vector]));
            let why = " sums squares that a device may keep in 16 bits, where they do not fit";
            let help = if is_relaxed { RAISE_PRECISION } else { "convert the vector to 32 bits first" };
            let is_too_large = test_float(e, Op::FOrdGreaterThanEqual, square, nan::HALF_OVERFLOW)?;
            let came_infinite = nan::is_not_finite(e, vector)?;
            let any_came_infinite = any(e, came_infinite);
            let came_finite = not(e, any_came_infinite);
            Some((and(e, is_too_large, came_finite), why, help))
        }
        _ => None,
    }
}

fn check_store(e: &mut Emitter, scene: &Scene, reporter: &mut Reporter, store: view::Store) {
    let Some(is_too_large) = test_leaves(e, store.value, needs_more_bits) else { return };
    let subject = MessageBuilder::default().name(e.shader, &scene.name(e.shader, store.pointer));
    let description = subject.text(" is given ").value(e.shader, store.value).text(IN_16_BITS);
    let fault = Fault::new(e, scene, Check::Portable, is_too_large, description);
    reporter.raise(e, scene, fault.with_help(Some(RAISE_PRECISION)), Id::NONE);
}

fn check_result(
    e: &mut Emitter,
    scene: &Scene,
    reporter: &mut Reporter,
    instruction: &Instruction,
    formula: Option<&Formula>,
) {
    let (result, load) = (instruction.result, view::Load::of(instruction));
    let subject = match (load, formula) {
        (Some(load), _)
            if matches!(
                e.types().class_of(load.pointer),
                Some(StorageClass::Function | StorageClass::Private)
            ) =>
        {
            return;
        }
        (Some(load), _) => {
            MessageBuilder::default().name(e.shader, &scene.name(e.shader, load.pointer)).text(" is ")
        }
        (None, Some(formula)) => formula.description(e.shader).text(" gives "),
        (None, None) if view::Call::of(instruction).is_some() || !e.types().is_data(instruction.ty) => return,
        (None, None) => MessageBuilder::default().text("a result is "),
    };
    let Some(is_too_large) = test_leaves(e, result, needs_more_bits) else { return };
    let relaxed = Vec::from_iter(
        instruction.ids().filter(|&id| e.shader.annotations.has(id, Decoration::RelaxedPrecision)),
    );
    let is_born = move |e: &mut Emitter| {
        let given =
            Vec::from_iter(relaxed.iter().filter_map(|&operand| test_leaves(e, operand, needs_more_bits)));
        given.into_iter().fold(is_too_large, |is_born, was_too_large| {
            let was_too_large = any(e, was_too_large);
            let did_fit = not(e, was_too_large);
            and(e, is_born, did_fit)
        })
    };
    let description = subject.value(e.shader, result).text(IN_16_BITS);
    let fault =
        Fault::new(e, scene, Check::Portable, is_too_large, description).confirmed_by(Rc::new(is_born));
    reporter.bear_in_result(
        e,
        scene,
        fault.with_help(Some(RAISE_PRECISION)),
        Taint::Poison,
        Some(needs_more_bits),
    );
}

fn needs_more_bits(e: &mut Emitter, value: Id) -> Option<Id> {
    match e.types().shape_of(value)?.0 {
        Scalar::F32 => nan::overflows_a_half(e, value),
        Scalar::U32 => Some(test_bits(e, Op::UGreaterThan, value, u16::MAX.into())),
        Scalar::I32 => {
            let is_high = test_bits(e, Op::SGreaterThan, value, i16::MAX as u64);
            let is_low = test_bits(e, Op::SLessThan, value, i16::MIN as u64);
            Some(or(e, is_high, is_low))
        }
        _ => None,
    }
}
