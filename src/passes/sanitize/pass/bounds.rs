//! The check `bounds`: tests an index, reports it, and leaves out the access.

use super::message_builder::MessageBuilder;
use super::places::{CheckedPointer, Reach};
use super::ranges;
use super::reporter::{Fault, Reporter};
use super::scene::Scene;
use super::values::{as_word, count_of, not, push_if_safe, push_zeroed_unless};
use crate::format::Scalar;
use crate::ir::emit::Emitter;
use crate::ir::parts::TypeInfo;
use crate::passes::sanitize::Check;
use crate::spirv::{Id, Instruction, Op, StorageClass, view};

const ROBUST: &str = "the program has robust buffer access on, so a read past the buffer gives zero, or on some devices another of its values";

/// Pushes a load, a store or an atomic, which is left out if it is outside.
pub fn push_access(e: &mut Emitter, reach: &Reach, instruction: Instruction) {
    let is_handle = instruction.result.is_some() && !e.types().is_data(instruction.ty);
    let Some(is_inside) = reach.is_inside.filter(|_| !is_handle) else { return e.push(instruction) };
    let can_select =
        e.types().shape(instruction.ty).is_some_and(|(scalar, _)| e.shader.can_compute_with(scalar));
    if reach.is_harmless && can_select && instruction.op() == Op::Load {
        push_zeroed_unless(e, is_inside, instruction);
    } else {
        push_if_safe(e, is_inside, instruction);
    }
}

/// None if it is surely inside. A negative index is a large one.
pub fn test_index(e: &mut Emitter, scene: &Scene, index: Id, length: Id) -> Option<Id> {
    let greatest = ranges::greatest(e.shader, scene, index);
    if greatest.zip(e.shader.constants().bits(length)).is_some_and(|(index, length)| index < length) {
        return None;
    }
    let length = as_word(e, length);
    let (index, length) = match e.types().shape_of(index)?.0.size() {
        8 => (index, e.unary(Op::UConvert, Scalar::U64, 1, length)),
        _ => (as_word(e, index), length),
    };
    Some(e.compare(Op::ULessThan, index, length))
}

/// Of the runtime array that the place's last step leads to.
pub fn runtime_length(e: &mut Emitter, place: &CheckedPointer, chain: Id) -> Option<Id> {
    let (last, to_block) = place.steps.split_last()?;
    let member = e.shader.constants().bits(last.index)? as u32;
    let is_plain = to_block.iter().all(|step| step.container.is_some());
    if !is_plain || !matches!(e.types().info(last.container), TypeInfo::Struct(_)) {
        return None;
    }
    let mut block = place.root;
    if !to_block.is_empty() {
        let class = e.types().class_of(place.root)?;
        let ty = e.declare().pointer_type(class, last.container);
        let indices: Vec<Id> = to_block.iter().map(|step| step.index).collect();
        block = e.value(ty, view::AccessChain { base: place.root, element: None, indices: &indices });
        e.shader.annotations.copy_non_uniform(chain, block);
    }
    Some(e.typed(Scalar::U32, 1, view::ArrayLength { block, member }))
}

/// The faults spoil the value `spoils`, if there is one.
pub fn report_limits(
    e: &mut Emitter,
    scene: &Scene,
    reporter: &mut Reporter,
    place: &CheckedPointer,
    pointer: Id,
    verb: &str,
    spoils: Id,
) {
    for limit in &place.limits {
        let whole = scene.name_less_steps(e.shader, pointer, place.steps.len() - limit.depth);
        let noun = match e.types().info(place.steps[limit.depth].container) {
            TypeInfo::Vector { .. } => "component",
            // HLSL and Slang call them rows.
            TypeInfo::Matrix { .. } => "vector",
            _ => "element",
        };
        let description = MessageBuilder::default()
            .name(e.shader, &scene.name(e.shader, pointer))
            .text(&format!(" is {verb}, but "));
        let description =
            description.name(e.shader, &whole).text(" has ").counted(e.shader, limit.length, noun);
        let is_outside = not(e, limit.is_inside);
        let is_in_a_buffer =
            matches!(e.types().class_of(pointer), Some(StorageClass::StorageBuffer | StorageClass::Uniform));
        let note = (is_in_a_buffer && verb == "read" && scene.settings.sanitize.is_robust_by_choice)
            .then_some(ROBUST);
        let fault = Fault::new(e, scene, Check::Bounds, is_outside, description).with_note(note);
        reporter.raise(e, scene, fault, spoils);
    }
}

/// An index into a vector that is a value, and so has no access chain.
pub fn push_dynamic_component(
    e: &mut Emitter,
    scene: &Scene,
    reporter: &mut Reporter,
    mut instruction: Instruction,
    vector: Id,
    index: Id,
) {
    let length = count_of(e, vector);
    let length = e.declare().const_u32(length);
    let Some(is_inside) = test_index(e, scene, index, length) else { return e.push(instruction) };
    let load = scene.uses.definition(vector).and_then(view::Load::of);
    let (result, reads) = (instruction.result, instruction.op() == Op::VectorExtractDynamic);
    let description = MessageBuilder::default().text("component ").value(e.shader, index);
    let description = description.text(if reads { " is read, but " } else { " is written, but " });
    let description = match load {
        Some(load) => description.name(e.shader, &scene.name(e.shader, load.pointer)),
        None => description.text("the vector"),
    };
    let description = description.text(" has ").counted(e.shader, length, "component");

    let mut operands: Vec<Id> = instruction.ids().collect();
    let zero = e.constant_like(index, 0);
    *operands.last_mut().expect("the index is there") = e.select(is_inside, index, zero);
    instruction.set(view::Operation(instruction.op(), &operands));
    if reads {
        push_zeroed_unless(e, is_inside, instruction);
    } else {
        let (then, count) = (e.fresh_id(), count_of(e, vector));
        e.push(instruction.copy_as(then));
        let condition = super::values::spread(e, is_inside, count);
        e.push(Instruction::value(
            instruction.ty,
            result,
            view::Select { condition, then, otherwise: vector },
        ));
    }
    let is_outside = not(e, is_inside);
    let fault = Fault::new(e, scene, Check::Bounds, is_outside, description);
    reporter.raise(e, scene, fault, result);
}
