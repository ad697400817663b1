//! A shadow has the shape of its value, with a word for each scalar. The word of a sound scalar is zero.

use rustc_hash::FxHashMap;

use crate::format::Scalar;
use crate::ir::Shader;
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::parts::TypeInfo;
use crate::passes::sanitize::layout::ORIGIN_COUNT;
use crate::passes::sanitize::pass::values::{count_of, count_up, spread, test_bits};
use crate::spirv::{Id, Op, StorageClass, view};

/// A bit for each [origin](super::super::origins) that has spoiled it.
pub const ORIGINS: u32 = (1 << ORIGIN_COUNT) - 1;
/// It is surely poison, and is reported if it matters. So a fault that comes of it need not be.
pub const EXPLAINS: u32 = 1 << ORIGIN_COUNT;
/// Nothing has written it, and its author has not yet read it.
pub const UNWRITTEN: u32 = 1 << 30;
/// It stays bad whatever its value. Without this, it is bad only while it is a NaN or an infinity.
pub const POISON: u32 = 1 << 31;

/// Of an array that is given as one constant.
const MOST_ELEMENTS: u64 = 4096;
/// Of a value whose parts are handled one by one.
const MOST_PARTS: u64 = 64;

/// Types that differ only in their layout get one shadow type, so that a copy between them is plain.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Aggregate {
    Array { element: Id, length: Id },
    Struct(Vec<Id>),
}

#[derive(Default)]
pub struct ShadowTypes(FxHashMap<Aggregate, Id>);

/// Whether values and variables of a type can have shadows.
pub fn can_shadow(shader: &Shader, ty: Id) -> bool {
    match shader.types().info(ty) {
        TypeInfo::Scalar(_)
        | TypeInfo::OddFloat { .. }
        | TypeInfo::Vector { .. }
        | TypeInfo::Matrix { .. } => true,
        TypeInfo::Pointer { class, .. } => class == Some(StorageClass::PhysicalStorageBuffer),
        TypeInfo::Array { element, length } => length.is_some() && can_shadow(shader, element),
        TypeInfo::Struct(members) => {
            !members.is_empty() && members.iter().all(|&one| can_shadow(shader, one))
        }
        _ => false,
    }
}

impl ShadowTypes {
    pub fn of(&mut self, shader: &mut Shader, ty: Id) -> Id {
        let aggregate = match shader.types().info(ty) {
            TypeInfo::Vector { count, .. } => return shader.declare().vector_type(Scalar::U32, count),
            TypeInfo::Matrix { column, count } => Aggregate::Array {
                element: self.of(shader, column),
                length: shader.declare().const_u32(count),
            },
            TypeInfo::Array { element, length } => {
                Aggregate::Array { element: self.of(shader, element), length }
            }
            TypeInfo::Struct(members) => {
                let members: Vec<Id> = members.to_vec();
                Aggregate::Struct(members.iter().map(|&member| self.of(shader, member)).collect())
            }
            _ => return shader.declare().scalar_type(Scalar::U32),
        };
        *self.0.entry(aggregate).or_insert_with_key(|aggregate| match *aggregate {
            Aggregate::Array { element, length } => shader.declare().ty(view::TypeArray { element, length }),
            Aggregate::Struct(ref members) => shader.declare().ty(view::TypeStruct { members }),
        })
    }
}

pub fn sound(shader: &mut Shader, shadow_type: Id) -> Id {
    match shader.types().shape(shadow_type) {
        Some((scalar, count)) => shader.declare().splat(scalar, 0, count),
        None => shader.declare().value(shadow_type, Op::ConstantNull),
    }
}

/// False if it has an array that is long, or whose length a pipeline may choose. [`fill`] takes those.
pub fn can_be_constant(shader: &Shader, ty: Id) -> bool {
    match shader.types().info(ty) {
        TypeInfo::Array { element, length } => {
            shader.constants().bits(length).is_some_and(|length| length <= MOST_ELEMENTS)
                && can_be_constant(shader, element)
        }
        TypeInfo::Struct(members) => members.iter().all(|&member| can_be_constant(shader, member)),
        _ => true,
    }
}

/// None unless it [can be a constant](can_be_constant).
pub fn unwritten(shader: &mut Shader, shadow_type: Id) -> Option<Id> {
    let parts = match shader.types().info(shadow_type) {
        TypeInfo::Array { element, length } => {
            let length = shader.constants().bits(length).filter(|&length| length <= MOST_ELEMENTS)?;
            vec![unwritten(shader, element)?; length as usize]
        }
        TypeInfo::Struct(members) => {
            let members: Vec<Id> = members.to_vec();
            members.iter().map(|&member| unwritten(shader, member)).collect::<Option<_>>()?
        }
        _ => {
            let (scalar, count) = shader.types().shape(shadow_type)?;
            return Some(shader.declare().splat(scalar, UNWRITTEN.into(), count));
        }
    };
    Some(shader.declare().value(shadow_type, view::ConstantComposite { parts: &parts }))
}

/// Gives `visit` a pointer to each scalar or vector of a shadow in memory, in a loop for each array.
fn for_each_leaf(e: &mut Emitter, pointer: Id, visit: &mut dyn FnMut(&mut Emitter, Id)) {
    let ty = e.types().pointee_of(pointer);
    match e.types().info(ty) {
        TypeInfo::Array { length, .. } => count_up(e, 0, length, 1, |e, index| {
            let element = part_pointer(e, pointer, index);
            for_each_leaf(e, element, visit);
        }),
        TypeInfo::Struct(members) => {
            for index in 0..members.len() as u32 {
                let member = part_pointer(e, pointer, index);
                for_each_leaf(e, member, visit);
            }
        }
        _ => visit(e, pointer),
    }
}

pub fn part_pointer(e: &mut Emitter, base: Id, index: impl IntoId) -> Id {
    let (index, class) = (index.into_id(e), e.types().class_of(base).unwrap_or(StorageClass::Function));
    let member = e.shader.constants().bits(index).unwrap_or(0);
    let part = e.types().child(e.types().pointee_of(base), member as usize);
    let ty = e.declare().pointer_type(class, part);
    e.value(ty, view::AccessChain { base, element: None, indices: &[index] })
}

/// Stores one word all over a shadow in memory.
pub fn fill(e: &mut Emitter, pointer: Id, word: Id) {
    for_each_leaf(e, pointer, &mut |e, leaf| {
        let words = splat(e, word, e.types().pointee_of(leaf));
        e.store(leaf, words);
    });
}

/// The shadow that has one word all over.
pub fn splat(e: &mut Emitter, word: Id, shadow_type: Id) -> Id {
    if let Some((_, count)) = e.types().shape(shadow_type) {
        return if count == 1 { word } else { e.construct(shadow_type, &vec![word; count as usize]) };
    }
    if !has_few_parts(e.shader, shadow_type) {
        let variable = e.local_variable(shadow_type);
        fill(e, variable, word);
        return e.load(variable);
    }
    let count = e.types().child_count(shadow_type).unwrap_or(0) as usize;
    let parts = Vec::from_iter((0..count).map(|index| splat(e, word, e.types().child(shadow_type, index))));
    e.construct(shadow_type, &parts)
}

/// The bits that any of its words has.
pub fn union(e: &mut Emitter, shadow: Id) -> Id {
    fold_any(e, Op::BitwiseOr, 0, shadow)
}

/// The bits that all its words have.
pub fn intersection(e: &mut Emitter, shadow: Id) -> Id {
    fold_any(e, Op::BitwiseAnd, u32::MAX, shadow)
}

fn fold_any(e: &mut Emitter, op: Op, identity: u32, shadow: Id) -> Id {
    if has_few_parts(e.shader, e.types().of(shadow)) {
        return fold(e, op, shadow);
    }
    let identity = identity.into_id(e);
    let (copy, so_far) = (e.local_holding(shadow), e.local_holding(identity));
    for_each_leaf(e, copy, &mut |e, leaf| {
        let (earlier, words) = (e.load(so_far), e.load(leaf));
        let own = fold(e, op, words);
        let both = e.binary(op, earlier, own);
        e.store(so_far, both);
    });
    e.load(so_far)
}

/// Joins all the words of a shadow that [has few parts](has_few_parts).
fn fold(e: &mut Emitter, op: Op, shadow: Id) -> Id {
    let count = e.types().child_count(e.types().of(shadow)).unwrap_or(count_of(e, shadow).into());
    if e.types().shape_of(shadow).is_some_and(|(_, count)| count == 1) {
        return shadow;
    }
    let of_part = |index: u32| {
        let part = e.extract(shadow, index);
        fold(e, op, part)
    };
    let words = Vec::from_iter((0..count as u32).map(of_part));
    words.into_iter().reduce(|a, b| e.binary(op, a, b)).expect("a shadow has a word")
}

/// Makes a shadow anew from each scalar or vector of it, and the same part of `other`. One with many parts stays.
pub fn map_leaves(
    e: &mut Emitter,
    shadow: Id,
    other: Id,
    change: &mut dyn FnMut(&mut Emitter, Id, Id) -> Id,
) -> Id {
    let ty = e.types().of(shadow);
    match e.types().child_count(ty).filter(|_| e.types().shape(ty).is_none()) {
        None if e.types().shape(ty).is_some() => change(e, shadow, other),
        Some(count) if has_few_parts(e.shader, ty) => {
            let of_part = |index: u32| {
                let (shadow, other) = (e.extract(shadow, index), e.extract(other, index));
                map_leaves(e, shadow, other, change)
            };
            let parts = Vec::from_iter((0..count as u32).map(of_part));
            e.construct(ty, &parts)
        }
        _ => shadow,
    }
}

/// For each word of a scalar's or a vector's shadow: whether it has any of these bits.
pub fn has_any(e: &mut Emitter, words: Id, bits: u32) -> Id {
    let own = masked(e, words, bits);
    test_bits(e, Op::INotEqual, own, 0)
}

pub fn masked(e: &mut Emitter, words: Id, bits: u32) -> Id {
    let mask = e.constant_like(words, bits.into());
    e.binary(Op::BitwiseAnd, words, mask)
}

/// Zeros where the condition does not hold.
pub fn only_where(e: &mut Emitter, condition: Id, words: Id) -> Id {
    let (condition, zeros) = (spread(e, condition, count_of(e, words)), e.constant_like(words, 0));
    e.select(condition, words, zeros)
}

pub fn has_few_parts(shader: &Shader, ty: Id) -> bool {
    count_parts(shader, ty) <= MOST_PARTS
}

/// Its scalars and vectors.
fn count_parts(shader: &Shader, ty: Id) -> u64 {
    match shader.types().info(ty) {
        TypeInfo::Struct(members) => {
            members.iter().map(|&one| count_parts(shader, one)).fold(0, u64::saturating_add)
        }
        TypeInfo::Array { element, length } => {
            count_parts(shader, element).saturating_mul(shader.constants().bits(length).unwrap_or(u64::MAX))
        }
        TypeInfo::Matrix { count, .. } => count.into(),
        _ => 1,
    }
}
