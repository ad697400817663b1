//! The vertex shader that covers a fragment shader's target with one triangle, and gives it its inputs.

use crate::Result;
use crate::data::Rank;
use crate::diagnostic::error;
use crate::format::Scalar;
use crate::gpu::{Binding, Descriptor, DescriptorType, Stages};
use crate::ir::interface::{self, LOCATION_BYTES, Port, Slot};
use crate::ir::layout::{Layout, Member, Shape};
use crate::ir::{BinaryOp, Builder, BuiltIn, Cursor, Place, Shader, Type, Value};
use crate::run::capture::manifest::CapturedSlot;
use crate::run::resolve::PlanBuilder;
use crate::run::resolve::bindings::bind::Bound;
use crate::run::resolve::bindings::slots::SlotVariable;
use crate::run::resolve::shaders::reflected::{ReflectedShader, port_names};
use crate::spirv::{Decoration, Id};
use crate::vulkan::resources::Usage;

/// Adds the buffer that has the inputs' values, each at its location.
pub fn add_stand_ins(builder: &mut PlanBuilder, fragment: &ReflectedShader) -> Result<usize> {
    let member = |port: &Port| Member {
        name: port_names(port).remove(0).0,
        offset: port.offset,
        layout: port.layout.clone(),
    };
    let layout = Layout::new(Shape::Struct(fragment.inputs.iter().map(member).collect()));
    let store = &mut builder.store;
    // With no name of its own, errors spell each input by its name alone.
    let memory = store.add(String::new(), layout, Some(Usage::Vertices), true)?;
    store.memories[memory].size = store.memories[memory].size.next_multiple_of(2 * LOCATION_BYTES);
    store.scope = fragment.scope();
    for port in &fragment.inputs {
        let place = store.whole(memory).at(port.offset, &port.layout);
        port_names(port).into_iter().for_each(|(name, _)| store.name_part(name, Rank::Input, &place));
        store.name_members(&place, Rank::Input);
    }
    let slot = builder.enter_slot(fragment, SlotVariable::alone(CapturedSlot::FragmentInputs, ""));
    builder.slots[slot].memory = Some(memory);
    Ok(memory)
}

/// `bound` gains the buffer of stand-ins, if the caller has filled any.
pub fn cover(
    builder: &mut PlanBuilder,
    fragment: &ReflectedShader,
    stand_ins: usize,
    bound: &mut Bound,
) -> Result<Shader> {
    let (whole, binding) = (builder.store.whole(stand_ins), bound.bindings.len() as u32);
    let is_set = builder.is_filled(&whole);
    builder.store.memories[stand_ins].is_used = is_set;
    if is_set {
        let elements = vec![Descriptor { blob: Some(stand_ins), sampler: None }];
        bound.bindings.push(Binding { ty: DescriptorType::STORAGE_BUFFER, stage: Stages::VERTEX, elements });
    }
    let has_coordinates = !builder.is_filled(&whole.at(0, &interface::vector(Scalar::U32, 4)));
    vertex_shader(fragment, is_set.then_some(binding), has_coordinates)
}

/// An input comes from the buffer at `binding`, or else is zero. Location 0 may get the screen
/// coordinate, from 0 to 1.
fn vertex_shader(fragment: &ReflectedShader, binding: Option<u32>, has_coordinates: bool) -> Result<Shader> {
    let mut shader = Shader::vertex();
    (shader.name, shader.internal) = (Some("fullscreen_triangle".to_owned()), true);
    shader.edit(Cursor::End, |b| {
        let (u, v) = (coordinate(b, 1)?, coordinate(b, 0)?);
        let (zero, one) = (b.constant(0f32), b.constant(1f32));
        let [x, y] = [u, v].map(|unit| {
            b.binary(BinaryOp::Add, unit, unit).and_then(|twice| b.binary(BinaryOp::Sub, twice, one))
        });
        let (position, clip) = (b.position()?, b.vector(&[x?, y?, zero, one])?);
        b.store(position, clip)?;
        let words = binding.map(|binding| b.storage_buffer("inputs", 0, binding, Type::U32)).transpose()?;
        for port in &fragment.inputs {
            let mut values: Vec<Value> = Vec::new();
            for &slot in &port.slots {
                let (ty, count) = (input_type(port, slot)?, slot.count as usize);
                let components = match words {
                    _ if slot.location == 0 && has_coordinates && slot.scalar.is_float() => [u, v]
                        .into_iter()
                        .chain(std::iter::repeat(zero))
                        .skip(slot.component as usize)
                        .take(count)
                        .collect(),
                    Some(words) => load_components(b, words, slot, ty.vector(1))?,
                    None => vec![zero; count],
                };
                let value = if count == 1 { components[0] } else { b.vector(&components)? };
                values.push(b.convert(value, ty)?);
            }
            b.feed(fragment.shader.get(), port, values)?;
        }
        Ok(())
    })?;
    // Otherwise it would take the feature for stores in vertex shaders.
    let has_binding = |id: &Id| shader.annotations.binding(*id).is_some();
    for buffer in Vec::from_iter(shader.globals.variables().map(|variable| variable.id).filter(has_binding)) {
        let block = shader.types().pointee_of(buffer);
        shader.annotations.decorate((block, 0), Decoration::NonWritable, &[]);
    }
    Ok(shader)
}

fn load_components(b: &mut Builder, words: Place, slot: Slot, scalar: Type) -> Result<Vec<Value>> {
    let words_each = slot.scalar.size() / 4;
    let mut indices = slot.location * (LOCATION_BYTES / 4) as u32 + slot.component..;
    let mut component = || {
        let mut parts: Vec<Value> = Vec::new();
        for index in indices.by_ref().take(words_each as usize) {
            let index = b.constant(index);
            let word = b.element(words, index)?;
            parts.push(b.load(word)?);
        }
        let bits = if let [only] = parts[..] { only } else { b.vector(&parts)? };
        if scalar == Type::U32 { Ok(bits) } else { b.bitcast(bits, scalar) }
    };
    (0..slot.count).map(|_| component()).collect()
}

/// The corners are (0, 0), (2, 0) and (0, 2): bit 1 of the vertex index, after a shift.
fn coordinate(b: &mut Builder, shift: u32) -> Result<Value> {
    let (index, shift, two) = (b.builtin(BuiltIn::VertexIndex)?, b.constant(shift), b.constant(2u32));
    let shifted = b.binary(BinaryOp::Shl, index, shift)?;
    let corner = b.binary(BinaryOp::And, shifted, two)?;
    b.convert(corner, Type::F32)
}

fn input_type(input: &Port, slot: Slot) -> Result<Type> {
    let scalar = match slot.scalar {
        Scalar::F32 => Type::F32,
        Scalar::I32 => Type::I32,
        Scalar::U32 => Type::U32,
        Scalar::F64 => Type::F64,
        Scalar::I64 => Type::I64,
        Scalar::U64 => Type::U64,
        other => {
            return Err(error!(
                Usage,
                "cannot feed the input `{}`: it is {}",
                input.name.as_deref().unwrap_or("?"),
                other.described()
            ));
        }
    };
    Ok(scalar.vector(slot.count as u8))
}
