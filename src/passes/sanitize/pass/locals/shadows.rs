//! A shadow has the shape of its value, with a boolean for each scalar: whether that has been written.

use rustc_hash::FxHashMap;

use crate::format::Scalar;
use crate::ir::Shader;
use crate::ir::emit::Emitter;
use crate::ir::parts::TypeInfo;
use crate::passes::sanitize::pass::values::{all, and, any, not, or};
use crate::spirv::{Id, Op, StorageClass, view};

/// Of an array that is written whole.
const MOST_ELEMENTS: u64 = 4096;
/// Of a value whose parts are tested one by one.
const MOST_TESTED_PARTS: u64 = 64;

/// Types that differ only in their layout get one shadow type, so that a copy between them is plain.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Aggregate {
    Array { element: Id, length: Id },
    Struct(Vec<Id>),
}

#[derive(Default)]
pub struct ShadowTypes {
    aggregates: FxHashMap<Aggregate, Id>,
    /// By the shadow's type, and whether all is written or nothing.
    constants: FxHashMap<(Id, bool), Id>,
}

/// Whether variables of a type can have shadows.
pub fn can_shadow(shader: &Shader, ty: Id) -> bool {
    holds_only(shader, ty, &|length| length.is_some())
}

/// Whether values of a type can have shadows, which takes a constant that says all is written.
pub fn can_shadow_whole(shader: &Shader, ty: Id) -> bool {
    holds_only(shader, ty, &|length| {
        shader.constants().bits(length).is_some_and(|length| length <= MOST_ELEMENTS)
    })
}

fn holds_only(shader: &Shader, ty: Id, is_fit_length: &dyn Fn(Id) -> bool) -> bool {
    match shader.types().info(ty) {
        TypeInfo::Scalar(_)
        | TypeInfo::OddFloat { .. }
        | TypeInfo::Vector { .. }
        | TypeInfo::Matrix { .. } => true,
        TypeInfo::Pointer { class, .. } => class == Some(StorageClass::PhysicalStorageBuffer),
        TypeInfo::Array { element, length } => {
            is_fit_length(length) && holds_only(shader, element, is_fit_length)
        }
        TypeInfo::Struct(members) => {
            !members.is_empty() && members.iter().all(|&member| holds_only(shader, member, is_fit_length))
        }
        _ => false,
    }
}

impl ShadowTypes {
    pub fn of(&mut self, shader: &mut Shader, ty: Id) -> Id {
        let aggregate = match shader.types().info(ty) {
            TypeInfo::Vector { count, .. } => return shader.declare().vector_type(Scalar::Bool, count),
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
            _ => return shader.declare().scalar_type(Scalar::Bool),
        };
        *self.aggregates.entry(aggregate).or_insert_with_key(|aggregate| match *aggregate {
            Aggregate::Array { element, length } => shader.declare().ty(view::TypeArray { element, length }),
            Aggregate::Struct(ref members) => shader.declare().ty(view::TypeStruct { members }),
        })
    }

    /// The shadow, of the type `shadow_type`, that says all is written.
    pub fn written(&mut self, shader: &mut Shader, shadow_type: Id) -> Id {
        self.constant(shader, shadow_type, true)
    }

    pub fn unwritten(&mut self, shader: &mut Shader, shadow_type: Id) -> Id {
        self.constant(shader, shadow_type, false)
    }

    /// Spelled out where it can be: spirv-opt, which SwiftShader runs, takes the negation of a null for false.
    fn constant(&mut self, shader: &mut Shader, shadow_type: Id, is_written: bool) -> Id {
        if let Some((_, count)) = shader.types().shape(shadow_type) {
            return shader.declare().splat(Scalar::Bool, is_written.into(), count);
        }
        if !is_written && !can_shadow_whole(shader, shadow_type) {
            return shader.declare().value(shadow_type, Op::ConstantNull);
        }
        if let Some(&known) = self.constants.get(&(shadow_type, is_written)) {
            return known;
        }
        let count = shader.types().child_count(shadow_type).unwrap_or(0) as usize;
        let mut parts: Vec<Id> = Vec::new();
        for index in 0..count {
            let part_type = shader.types().child(shadow_type, index);
            parts.push(self.constant(shader, part_type, is_written));
        }
        let constant = shader.declare().value(shadow_type, view::ConstantComposite { parts: &parts });
        self.constants.insert((shadow_type, is_written), constant);
        constant
    }

    /// The shadow as it is if `condition` holds, and otherwise all written.
    pub fn written_unless(&mut self, e: &mut Emitter, condition: Id, shadow: Id) -> Id {
        if e.types().shape_of(shadow).is_some() {
            let is_excused = not(e, condition);
            return or(e, shadow, is_excused);
        }
        let shadow_type = e.types().of(shadow);
        let written = self.written(e.shader, shadow_type);
        e.if_else(condition, |_| shadow, |_| written)
    }
}

/// None for a value that is too large to test.
pub fn is_any_written(e: &mut Emitter, shadow: Id) -> Option<Id> {
    let each: Vec<Id> = parts(e, shadow)?.into_iter().map(|part| any(e, part)).collect();
    each.into_iter().reduce(|a, b| or(e, a, b))
}

/// None for a value that is too large to test.
pub fn is_all_written(e: &mut Emitter, shadow: Id) -> Option<Id> {
    let each: Vec<Id> = parts(e, shadow)?.into_iter().map(|part| all(e, part)).collect();
    each.into_iter().reduce(|a, b| and(e, a, b))
}

/// Its scalars and vectors.
fn parts(e: &mut Emitter, shadow: Id) -> Option<Vec<Id>> {
    if count_parts(e.shader, e.types().of(shadow)) > MOST_TESTED_PARTS {
        return None;
    }
    let (mut pending, mut found) = (vec![shadow], Vec::new());
    while let Some(value) = pending.pop() {
        match e.types().child_count(e.types().of(value)) {
            Some(count) => pending.extend((0..count as u32).map(|index| e.extract(value, index))),
            None => found.push(value),
        }
    }
    Some(found)
}

fn count_parts(shader: &Shader, ty: Id) -> u64 {
    let types = shader.types();
    match types.info(ty) {
        TypeInfo::Struct(members) => {
            members.iter().map(|&one| count_parts(shader, one)).fold(0, u64::saturating_add)
        }
        TypeInfo::Array { element, .. } => {
            count_parts(shader, element).saturating_mul(types.child_count(ty).unwrap_or(1))
        }
        _ => 1,
    }
}
