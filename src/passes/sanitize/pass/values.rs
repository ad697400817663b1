//! Small computations that several checks need, on scalars and vectors alike.

use super::uses::Gate;
use crate::format::Scalar;
use crate::ir::Shader;
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::parts::TypeInfo;
use crate::ir::restore::widening;
use crate::spirv::view::{self, Operation};
use crate::spirv::{Decoration, Id, Instruction, LoopControl, Op, StorageClass};

/// 1 for all but a vector.
pub fn count_of(e: &Emitter, value: Id) -> u32 {
    e.types().shape_of(value).map_or(1, |(_, count)| count)
}

/// A comparison, component by component.
pub fn test(e: &mut Emitter, op: Op, a: Id, b: Id) -> Id {
    e.typed(Scalar::Bool, count_of(e, a), Operation(op, &[a, b]))
}

/// As [`test`], against a constant with these bits.
pub fn test_bits(e: &mut Emitter, op: Op, value: Id, bits: u64) -> Id {
    let constant = e.constant_like(value, bits);
    test(e, op, value, constant)
}

/// As [`test`], for a float of any width against a number.
pub fn test_float(e: &mut Emitter, op: Op, value: Id, against: f64) -> Option<Id> {
    let constant = constant_float(e, value, against)?;
    Some(test(e, op, value, constant))
}

/// A number in the type of a float, or of a vector of floats.
pub fn constant_float(e: &mut Emitter, like: Id, number: f64) -> Option<Id> {
    let bits = match e.types().shape_of(like)?.0 {
        Scalar::F16 => half::f16::from_f64(number).to_bits().into(),
        Scalar::F32 => (number as f32).to_bits().into(),
        Scalar::F64 => number.to_bits(),
        _ => return None,
    };
    Some(e.constant_like(like, bits))
}

/// A vector of the lowest bits.
pub fn booleans(e: &mut Emitter, bits: u32, count: u32) -> Id {
    let parts: Vec<Id> =
        (0..count).map(|component| e.declare().const_bool(bits >> component & 1 != 0)).collect();
    e.typed(Scalar::Bool, count, view::Construct { parts: &parts })
}

pub fn not(e: &mut Emitter, condition: Id) -> Id {
    e.unary(Op::LogicalNot, Scalar::Bool, count_of(e, condition), condition)
}

/// Either side may be a scalar beside a vector.
pub fn and(e: &mut Emitter, a: Id, b: Id) -> Id {
    combine(e, Op::LogicalAnd, a, b)
}

pub fn or(e: &mut Emitter, a: Id, b: Id) -> Id {
    combine(e, Op::LogicalOr, a, b)
}

fn combine(e: &mut Emitter, op: Op, a: Id, b: Id) -> Id {
    let count = count_of(e, a).max(count_of(e, b));
    let [a, b] = [a, b].map(|side| spread(e, side, count));
    e.binary(op, a, b)
}

/// A condition for `count` components.
pub fn spread(e: &mut Emitter, condition: Id, count: u32) -> Id {
    if count_of(e, condition) == count {
        return condition;
    }
    e.typed(Scalar::Bool, count, view::Construct { parts: &vec![condition; count as usize] })
}

pub fn any(e: &mut Emitter, condition: Id) -> Id {
    reduce(e, Op::Any, condition)
}

pub fn all(e: &mut Emitter, condition: Id) -> Id {
    reduce(e, Op::All, condition)
}

fn reduce(e: &mut Emitter, op: Op, condition: Id) -> Id {
    if count_of(e, condition) == 1 { condition } else { e.unary(op, Scalar::Bool, 1, condition) }
}

/// Whether any component for which `holds` is true has come through the gate.
pub fn through(e: &mut Emitter, mut holds: Id, gate: Option<&Gate>) -> Id {
    for choice in gate.iter().flat_map(|gate| &gate.choices) {
        let mut is_chosen = if choice.wanted { choice.condition } else { not(e, choice.condition) };
        if !choice.is_by_component || count_of(e, is_chosen) != count_of(e, holds) {
            is_chosen = all(e, is_chosen);
        }
        holds = and(e, holds, is_chosen);
    }
    any(e, holds)
}

/// Applies a test to a scalar or a vector. Of a matrix, an array or a struct, it says whether any part passes.
pub fn test_leaves(e: &mut Emitter, value: Id, test: fn(&mut Emitter, Id) -> Option<Id>) -> Option<Id> {
    let ty = e.types().of(value);
    if e.types().shape(ty).is_some() {
        return test(e, value);
    }
    let count = e.types().child_count(ty).filter(|_| super::shadows::words::has_few_parts(e.shader, ty))?;
    let of_part = |index: u32| {
        let part = e.extract(value, index);
        test_leaves(e, part, test).map(|holds| any(e, holds))
    };
    Vec::from_iter((0..count as u32).filter_map(of_part)).into_iter().reduce(|a, b| or(e, a, b))
}

/// For each component of a float, whether it is further from zero than `limit`.
pub fn is_beyond(e: &mut Emitter, value: Id, limit: f64) -> Option<Id> {
    let is_high = test_float(e, Op::FOrdGreaterThan, value, limit)?;
    let is_low = test_float(e, Op::FOrdLessThan, value, -limit)?;
    Some(or(e, is_high, is_low))
}

/// Emits a loop that a driver does not unroll. `body` is given the count.
pub fn count_up(
    e: &mut Emitter,
    start: impl IntoId,
    end: Id,
    step: impl IntoId,
    body: impl FnOnce(&mut Emitter, Id),
) {
    let (start, end) = (start.into_id(e), as_word(e, end));
    let (next, has_any) = (e.local_holding(start), e.compare(Op::ULessThan, start, end));
    let iteration = |e: &mut Emitter| {
        let count = e.load(next);
        let after = e.binary(Op::IAdd, count, step);
        body(e, count);
        e.store(next, after);
        e.compare(Op::ULessThan, after, end)
    };
    e.if_then(has_any, |e| e.do_while(LoopControl::DONT_UNROLL, iteration));
}

/// An integer's low 32 bits, or a narrow one widened.
pub fn as_word(e: &mut Emitter, value: Id) -> Id {
    match e.types().shape_of(value) {
        Some((Scalar::U32, _)) | None => value,
        Some((Scalar::I32, count)) => e.unary(Op::Bitcast, Scalar::U32, count, value),
        Some((scalar, count)) if scalar.is_signed() => e.unary(Op::SConvert, Scalar::U32, count, value),
        Some((_, count)) => e.unary(Op::UConvert, Scalar::U32, count, value),
    }
}

/// Pushes an instruction that runs only if `is_safe`. Otherwise its result, if it has one, is zero.
pub fn push_if_safe(e: &mut Emitter, is_safe: Id, instruction: Instruction) {
    let (ty, result) = (instruction.ty, instruction.result);
    if !result.is_some() {
        return e.if_then(is_safe, |e| e.push(instruction));
    }
    // SwiftShader crashes on a phi of references, so their addresses are joined.
    if e.types().class_of(result) == Some(StorageClass::PhysicalStorageBuffer) {
        let pair = e.declare().vector_type(Scalar::U32, 2);
        let run = |e: &mut Emitter| {
            let reference = push_copy(e, &instruction);
            e.value(pair, Operation(Op::Bitcast, &[reference]))
        };
        let address = e.if_else(is_safe, run, |e| zero(e, pair));
        let source = e.value(ty, Operation(Op::Bitcast, &[address]));
        return e.push(Instruction::value(ty, result, view::CopyValue { source }));
    }
    // A narrow type may be one that can only be loaded, stored and converted.
    let narrow = e.types().shape(ty).filter(|&(scalar, _)| !e.shader.can_compute_with(scalar));
    let run = |e: &mut Emitter| {
        let value = push_copy(e, &instruction);
        narrow.map_or(value, |(scalar, count)| e.unary(widening(scalar).1, widening(scalar).0, count, value))
    };
    let wide_type = narrow.map_or(ty, |(scalar, count)| e.declare().vector_type(widening(scalar).0, count));
    let value = e.if_else(is_safe, run, |e| zero(e, wide_type));
    let last_step = narrow.map_or(Op::CopyObject, |(scalar, _)| widening(scalar).1);
    e.push(Instruction::value(ty, result, Operation(last_step, &[value])));
}

/// Pushes an instruction that is harmless, but whose scalar or vector is zero unless `is_right`.
pub fn push_zeroed_unless(e: &mut Emitter, is_right: Id, instruction: Instruction) {
    // Its id goes to a select, which may not make these promises.
    let promises = [Decoration::NoSignedWrap, Decoration::NoUnsignedWrap];
    if promises.iter().any(|&promise| e.shader.annotations.has(instruction.result, promise)) {
        e.shader
            .annotations
            .remove_where(|one| view::Decorate::of(one).is_some_and(|one| one.target == instruction.result));
    }
    let then = push_copy(e, &instruction);
    let (condition, otherwise) = (spread(e, is_right, count_of(e, then)), e.constant_like(then, 0));
    e.push(Instruction::value(
        instruction.ty,
        instruction.result,
        view::Select { condition, then, otherwise },
    ));
}

fn push_copy(e: &mut Emitter, instruction: &Instruction) -> Id {
    let copy = e.fresh_id();
    e.shader.annotations.copy_non_uniform(instruction.result, copy);
    e.push(instruction.copy_as(copy));
    copy
}

/// SPIR-V has no null constant for what holds a buffer reference.
pub fn holds_a_pointer(shader: &Shader, ty: Id) -> bool {
    match shader.types().info(shader.types().without_arrays(ty)) {
        TypeInfo::Struct(members) => members.iter().any(|&member| holds_a_pointer(shader, member)),
        info => matches!(info, TypeInfo::Pointer { .. }),
    }
}

fn zero(e: &mut Emitter, ty: Id) -> Id {
    if !holds_a_pointer(e.shader, ty) {
        return e.declare().value(ty, Op::ConstantNull);
    }
    if matches!(e.types().info(ty), TypeInfo::Pointer { .. }) {
        let address = e.declare().splat(Scalar::U32, 0, 2);
        return e.value(ty, Operation(Op::Bitcast, &[address]));
    }
    let Some(count) = e.types().child_count(ty).filter(|&count| count <= 1024) else {
        return e.declare().value(ty, Op::Undef);
    };
    let parts: Vec<Id> = (0..count as usize).map(|index| zero(e, e.types().child(ty, index))).collect();
    e.construct(ty, &parts)
}
