//! Works out a result's shadow from those of its operands.
//!
//! A NaN or an infinity is its own shadow: its origins are dropped once the value is finite. Poison is dropped
//! only where an operation passes over its operand.

use super::Shadows;
use super::words::{self, ORIGINS, POISON, UNWRITTEN, has_any, masked, only_where};
use crate::ir::emit::Emitter;
use crate::passes::sanitize::pass::nan;
use crate::passes::sanitize::pass::places::CheckedPointers;
use crate::passes::sanitize::pass::reporter::Born;
use crate::passes::sanitize::pass::scene::Scene;
use crate::passes::sanitize::pass::values::{and, any, as_word, count_of, not, or, test_bits};
use crate::spirv::view::{self, Operation, View};
use crate::spirv::{Id, Instruction, MathOp, Op};

/// In a shuffle, a component that has no source.
const NO_COMPONENT: u32 = u32::MAX;

/// What an operation makes of a NaN or an infinity.
#[derive(Clone, Copy, PartialEq)]
enum NonFinite {
    /// The result shows whether it has come through.
    MayPass,
    /// The result is then not finite either.
    Passes,
    /// An infinity is as good as any number, and a NaN spoils the result.
    Compares,
    /// Either spoils the result.
    Spoils,
    /// The author asks whether it is one.
    Tests,
}

impl Shadows {
    /// None if it is sound. `ty` is the shadow's.
    pub(super) fn propagate(
        &mut self,
        e: &mut Emitter,
        scene: &Scene,
        places: &CheckedPointers,
        instruction: &Instruction,
        ty: Id,
    ) -> Option<Id> {
        let is_shadowed = |id: Id| self.shadows.contains_key(&id);
        let has_shadowed_operands = instruction.ids().any(is_shadowed);
        Some(match instruction.view() {
            View::Load(load) => return self.load(e, &places.of(load.pointer), load.pointer),
            View::Call(call) => e.load(*self.shadows.get(&call.function)?),
            _ if instruction.op() == Op::Undef => return words::unwritten(e.shader, ty),
            _ if !has_shadowed_operands => return None,
            View::CopyValue(copy) => self.of(e, copy.source),
            View::Extract(one) => {
                let composite = self.of(e, one.composite);
                e.value(ty, view::Extract { composite, ..one })
            }
            View::Insert(one) => {
                let (part, composite) = (self.of(e, one.part), self.of(e, one.composite));
                e.value(ty, view::Insert { part, composite, ..one })
            }
            View::Shuffle(one) => {
                let stand_in = one.components.iter().copied().min().filter(|&least| least != NO_COMPONENT);
                let with_source = |&own: &u32| if own == NO_COMPONENT { stand_in.unwrap_or(0) } else { own };
                let components = Vec::from_iter(one.components.iter().map(with_source));
                let (first, second) = (self.of(e, one.first), self.of(e, one.second));
                e.value(ty, view::Shuffle { first, second, components: &components })
            }
            View::Construct(one) => {
                let parts = Vec::from_iter(one.parts.iter().map(|&part| self.of(e, part)));
                e.construct(ty, &parts)
            }
            View::Select(one) => self.of_select(e, one, ty),
            _ if instruction.op() == Op::MatrixTimesScalar => {
                let [matrix, factor] =
                    Vec::from_iter(instruction.ids().map(|operand| self.of(e, operand)))[..]
                else {
                    return None;
                };
                let factors = words::splat(e, factor, ty);
                words::map_leaves(e, matrix, factors, &mut |e, a, b| e.binary(Op::BitwiseOr, a, b))
            }
            _ if instruction.op() == Op::Transpose => {
                let matrix = self.of(e, instruction.ids().next()?);
                transposed(e, matrix, ty)
            }
            _ if matches!(instruction.op(), Op::VectorExtractDynamic | Op::VectorInsertDynamic) => {
                self.of_dynamic_component(e, instruction, ty)
            }
            _ => return self.of_computation(e, scene, instruction, ty),
        })
    }

    fn of_select(&mut self, e: &mut Emitter, select: view::Select, ty: Id) -> Id {
        let (then, otherwise) = (self.of(e, select.then), self.of(e, select.otherwise));
        let chosen = e.value(ty, view::Select { then, otherwise, ..select });
        if !self.tainted.contains(&select.condition) || e.types().shape(ty).is_none() {
            return chosen;
        }
        let of_condition = self.of(e, select.condition);
        let of_condition = fit(e, of_condition, ty, true);
        e.binary(Op::BitwiseOr, chosen, of_condition)
    }

    /// Its index is its last operand.
    fn of_dynamic_component(&mut self, e: &mut Emitter, instruction: &Instruction, ty: Id) -> Id {
        let mut operands = Vec::from_iter(instruction.ids());
        let (index, values) = operands.split_last_mut().expect("it has an index");
        values.iter_mut().for_each(|value| *value = self.of(e, *value));
        let word = as_word(e, *index);
        *index = e.binary(Op::UMod, word, count_of(e, values[0]));
        e.value(ty, Operation(instruction.op(), &operands))
    }

    fn of_computation(
        &mut self,
        e: &mut Emitter,
        scene: &Scene,
        instruction: &Instruction,
        ty: Id,
    ) -> Option<Id> {
        let (rule, is_by_component) = (non_finite(scene, instruction), is_by_component(scene, instruction));
        let mut joined: Option<Id> = None;
        for operand in self.shadowed_operands(e, instruction) {
            if !self.tainted.contains(&operand)
                || self.roles.sink(e.shader, scene.provenance, instruction, operand).is_some()
            {
                continue;
            }
            let mut shadow = self.of(e, operand);
            shadow =
                words::map_leaves(e, shadow, operand, &mut |e, leaf, value| as_operand(e, rule, leaf, value));
            shadow = self.unless_outvoted(e, instruction, operand, shadow);
            if e.types().shape_of(shadow).is_none()
                && matches!(instruction.op(), Op::MatrixTimesVector | Op::VectorTimesMatrix)
            {
                shadow = of_product(e, shadow, ty, instruction.op());
            } else if e.types().shape(ty).is_some() {
                shadow = fit(e, shadow, ty, is_by_component);
            } else {
                shadow = words::union(e, shadow);
            }
            if self.unwritten.contains(&operand) {
                shadow = masked(e, shadow, !UNWRITTEN);
            }
            joined = Some(joined.map_or(shadow, |so_far| e.binary(Op::BitwiseOr, so_far, shadow)));
        }
        let shadow = if e.types().shape(ty).is_some() { joined? } else { words::splat(e, joined?, ty) };
        Some(if rule == NonFinite::MayPass { unless_finite(e, shadow, instruction.result) } else { shadow })
    }

    /// In `a && b`, `a || b`, `a & b` and an integer's `a * b`, one sound operand may settle the result.
    fn unless_outvoted(&mut self, e: &mut Emitter, instruction: &Instruction, operand: Id, shadow: Id) -> Id {
        if matches!(instruction.op(), Op::Any | Op::All) {
            return unless_a_component_settles(e, instruction.op(), operand, shadow);
        }
        let Some(other) = instruction.ids().find(|&id| id != operand) else { return shadow };
        let mut settles = match instruction.op() {
            Op::LogicalOr => other,
            Op::LogicalAnd => not(e, other),
            Op::BitwiseAnd | Op::IMul => test_bits(e, Op::IEqual, other, 0),
            _ => return shadow,
        };
        if self.tainted.contains(&other) {
            let of_other = self.of(e, other);
            let is_sound = test_bits(e, Op::IEqual, of_other, 0);
            settles = and(e, settles, is_sound);
        }
        let counts = not(e, settles);
        only_where(e, counts, shadow)
    }
}

/// For `any` and `all`.
fn unless_a_component_settles(e: &mut Emitter, op: Op, vector: Id, shadow: Id) -> Id {
    let is_decisive = if op == Op::Any { vector } else { not(e, vector) };
    let is_sound = test_bits(e, Op::IEqual, shadow, 0);
    let settles = and(e, is_decisive, is_sound);
    let is_settled = any(e, settles);
    let counts = not(e, is_settled);
    only_where(e, counts, shadow)
}

fn columns(e: &mut Emitter, matrix: Id) -> Vec<Id> {
    (0..e.types().child_count(e.types().of(matrix)).unwrap_or(0) as u32)
        .map(|index| e.extract(matrix, index))
        .collect()
}

fn transposed(e: &mut Emitter, matrix: Id, ty: Id) -> Id {
    let columns = columns(e, matrix);
    let rows = Vec::from_iter((0..count_of(e, columns[0])).map(|row| {
        let parts = Vec::from_iter(columns.iter().map(|&column| e.extract(column, row)));
        e.construct(e.types().child(ty, 0), &parts)
    }));
    e.construct(ty, &rows)
}

/// What a matrix's shadow adds to its product with a vector: each component has one row, or one column.
fn of_product(e: &mut Emitter, matrix: Id, ty: Id, op: Op) -> Id {
    let columns = columns(e, matrix);
    if op == Op::MatrixTimesVector {
        return columns.into_iter().reduce(|a, b| e.binary(Op::BitwiseOr, a, b)).expect("it has columns");
    }
    let parts = Vec::from_iter(columns.into_iter().map(|column| words::union(e, column)));
    e.construct(ty, &parts)
}

/// Gives a shadow the type `ty`, which is a scalar's or a vector's.
fn fit(e: &mut Emitter, shadow: Id, ty: Id, is_by_component: bool) -> Id {
    if is_by_component && e.types().of(shadow) == ty {
        return shadow;
    }
    let word = words::union(e, shadow);
    words::splat(e, word, ty)
}

fn as_operand(e: &mut Emitter, rule: NonFinite, shadow: Id, value: Id) -> Id {
    let spoils = match rule {
        NonFinite::MayPass | NonFinite::Passes => return shadow,
        NonFinite::Compares => nan::is_nan(e, value),
        NonFinite::Spoils => Some(has_any(e, shadow, ORIGINS)),
        NonFinite::Tests => None,
    };
    let is_poison = has_any(e, shadow, POISON);
    let Some(spoils) = spoils else { return only_where(e, is_poison, shadow) };
    let (has_origins, poison) = (has_any(e, shadow, ORIGINS), e.constant_like(shadow, POISON.into()));
    let (is_spoiled, as_poison) = (and(e, spoils, has_origins), e.binary(Op::BitwiseOr, shadow, poison));
    let stays = or(e, is_poison, is_spoiled);
    only_where(e, stays, as_poison)
}

/// Drops all but poison where the value is a finite float.
pub fn unless_finite(e: &mut Emitter, shadow: Id, value: Id) -> Id {
    words::map_leaves(e, shadow, value, &mut |e, shadow, value| {
        let Some(is_not_finite) = nan::is_not_finite(e, value) else { return shadow };
        let is_poison = test_bits(e, Op::UGreaterThanEqual, shadow, POISON.into());
        let stays = or(e, is_not_finite, is_poison);
        only_where(e, stays, shadow)
    })
}

/// The whole shadow of a result, which is of the type `ty`.
pub fn add_births(e: &mut Emitter, result: Id, ty: Id, inherited: Option<Id>, born: &[Born]) -> Id {
    let mut shadow = inherited;
    for &Born { words: own, is_bad } in born {
        let mut own =
            if e.types().shape(ty).is_some() { fit(e, own, ty, true) } else { words::splat(e, own, ty) };
        if let Some(is_bad) = is_bad.filter(|_| e.types().shape(ty).is_none()) {
            own = words::map_leaves(e, own, result, &mut |e, leaf, value| {
                let condition = is_bad(e, value).unwrap_or_else(|| e.declare().const_bool(false));
                only_where(e, condition, leaf)
            });
        }
        let join = &mut |e: &mut Emitter, a: Id, b: Id| e.binary(Op::BitwiseOr, a, b);
        shadow = Some(shadow.map_or(own, |so_far| words::map_leaves(e, so_far, own, join)));
    }
    shadow.unwrap_or_else(|| words::sound(e.shader, ty))
}

fn non_finite(scene: &Scene, instruction: &Instruction) -> NonFinite {
    use MathOp::*;
    if let Some(op) = scene.math_op(instruction) {
        return match op {
            Step | FSign | FaceForward => NonFinite::Compares,
            PackSnorm4x8 | PackUnorm4x8 | PackSnorm2x16 | PackUnorm2x16 => NonFinite::Compares,
            FAbs | Fma | Floor | Ceil | Trunc | Round | RoundEven => NonFinite::Passes,
            _ => NonFinite::MayPass,
        };
    }
    let is_a_comparison =
        (Op::IEqual as u32..=Op::FUnordGreaterThanEqual as u32).contains(&(instruction.op() as u32));
    match instruction.op() {
        Op::FAdd | Op::FSub | Op::FMul | Op::FNegate | Op::VectorTimesScalar | Op::Dot => NonFinite::Passes,
        Op::IsNan | Op::IsInf => NonFinite::Tests,
        Op::ConvertFToS | Op::ConvertFToU => NonFinite::Spoils,
        _ if is_a_comparison && is_with_itself(scene, instruction) => NonFinite::Tests,
        _ if is_a_comparison || instruction.is_of_an_image() => NonFinite::Compares,
        _ => NonFinite::MayPass,
    }
}

/// As in `x != x`, where each side is loaded on its own.
fn is_with_itself(scene: &Scene, comparison: &Instruction) -> bool {
    let mut operands = comparison.ids();
    operands.next().zip(operands.next()).is_some_and(|(left, right)| scene.uses.are_alike(left, right))
}

/// Whether each component of the result comes from the same one of the operands that are as wide.
fn is_by_component(scene: &Scene, instruction: &Instruction) -> bool {
    use MathOp::*;
    match scene.math_op(instruction) {
        Some(op) => !matches!(op, Cross | Normalize | FaceForward | Reflect | Refract),
        None if matches!(instruction.op(), Op::VectorTimesMatrix | Op::MatrixTimesVector) => false,
        None => instruction.is_arithmetic() || instruction.is_derivative(),
    }
}
