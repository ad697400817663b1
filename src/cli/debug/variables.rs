//! Places as the editor shows them: a value, a type, and parts that it may ask for.

use std::ops::Range;

use crate::passes::record::program::{Program, Shape, TypeId};
use crate::recording::shown::{Shown, push_part};
use crate::recording::stepping::expression::Value;
use crate::recording::stepping::place::{Content, Holder, Moment, Place};

/// A value of more scalars shows only its first parts.
const MOST_SCALARS_SPELLED: u32 = 16;
const PARTS_OF_A_PREVIEW: u64 = 4;
const DEEPEST_PREVIEW: u32 = 3;
/// For an editor that asks for no pages, a longer array is shown in groups.
pub const MOST_ELEMENTS_LISTED: u64 = 1024;

/// A part of a place.
pub struct Part {
    pub label: String,
    /// The expression that gives it.
    pub path: String,
    pub place: Place,
}

pub fn spell(moment: &Moment, value: &Value) -> String {
    match value {
        Value::Place(place) => spell_place(moment, *place, 0),
        Value::Swizzle(places) => {
            Shown::List(places.iter().map(|&place| moment.value(place)).collect()).to_string()
        }
        Value::Computed(operand) => operand.shown().to_string(),
    }
}

fn spell_place(moment: &Moment, place: Place, depth: u32) -> String {
    let (program, scalars) = (moment.program(), moment.scalars(place));
    if has_fixed_size(program, place) && scalars.end <= MOST_SCALARS_SPELLED {
        let is_unset = scalars.clone().all(|number| moment.content(place, number) == Content::Unset);
        return match moment.value(place) {
            _ if is_unset && depth == 0 => "not set".to_owned(),
            value if depth > 0 => value.enclosed(),
            value => value.to_string(),
        };
    }
    let length = moment.length(place);
    let shown = if depth < DEEPEST_PREVIEW { length.min(PARTS_OF_A_PREVIEW) } else { 0 };
    let is_a_struct = matches!(program.ty(place.ty).shape, Shape::Struct(_));
    let spell_part = |part: Part| {
        let label = if is_a_struct { format!("{} = ", part.label) } else { String::new() };
        label + &spell_place(moment, part.place, depth + 1)
    };
    let more = (shown < length).then(|| "...".to_owned());
    let inside =
        Vec::from_iter(parts(moment, "", place, 0..shown).into_iter().map(spell_part).chain(more)).join(", ");
    match depth {
        _ if is_a_struct => format!("{{{inside}}}"),
        0 if shown < length => format!("{inside} ({length} elements)"),
        0 => inside,
        _ => format!("({inside})"),
    }
}

/// Whether it is neither an array of descriptors, nor has a runtime array.
fn has_fixed_size(program: &Program, place: Place) -> bool {
    fn is_fixed(program: &Program, ty: TypeId) -> bool {
        match &program.ty(ty).shape {
            Shape::Array { length, .. } => *length > 0,
            Shape::Struct(members) => members.last().is_none_or(|last| is_fixed(program, last.ty)),
            Shape::Scalar(_) | Shape::Opaque => true,
        }
    }
    !matches!(place.holder, Holder::Memory { descriptor: None, .. }) && is_fixed(program, place.ty)
}

/// As the printed IR has it, such as `f32x3[8]`.
pub fn spell_type(program: &Program, ty: TypeId) -> String {
    let (mut ty, mut lengths) = (ty, String::new());
    loop {
        let element = match program.ty(ty).shape {
            Shape::Scalar(scalar) => scalar.name().to_owned(),
            Shape::Array { is_vector: true, element, length, .. } => {
                format!("{}x{length}", spell_type(program, element))
            }
            Shape::Array { element, length, .. } => {
                lengths += &if length > 0 { format!("[{length}]") } else { "[]".to_owned() };
                ty = element;
                continue;
            }
            Shape::Struct(_) => "struct".to_owned(),
            Shape::Opaque => "opaque".to_owned(),
        };
        return element + &lengths;
    }
}

/// Whether its parts go by index, and so may come in pages.
pub fn is_indexed(program: &Program, place: Place) -> bool {
    matches!(program.ty(place.ty).shape, Shape::Array { is_vector: false, .. })
}

/// `path` is the expression that gives the whole.
pub fn parts(moment: &Moment, path: &str, whole: Place, indices: Range<u64>) -> Vec<Part> {
    let program = moment.program();
    let part = |index: u64| {
        let (mut label, mut path) = (String::new(), path.to_owned());
        push_part(&mut label, program, whole.ty, index as i64);
        push_part(&mut path, program, whole.ty, index as i64);
        Some(Part { label, path, place: whole.part(program, index)? })
    };
    indices.filter_map(part).collect()
}

/// Ranges that cover one, few enough to be listed.
pub fn groups(elements: Range<u64>) -> Vec<Range<u64>> {
    let mut size = MOST_ELEMENTS_LISTED;
    while (elements.end - elements.start).div_ceil(size) > MOST_ELEMENTS_LISTED {
        size *= MOST_ELEMENTS_LISTED;
    }
    elements.clone().step_by(size as usize).map(|start| start..elements.end.min(start + size)).collect()
}
