//! Gives each input of a vertex shader a buffer: its own, or one that another shader has by that name.

use std::sync::Arc;

use crate::Result;
use crate::api_names::{BIND, PER_INSTANCE};
use crate::data::{Rank, TexelFormat};
use crate::diagnostic::{ensure, error};
use crate::format::Scalar;
use crate::gpu::Attribute;
use crate::ir::interface::{self, Port, Slot};
use crate::ir::layout::{Layout, Leaf, Shape};
use crate::run::capture::manifest::{CapturedBinding, CapturedSlot};
use crate::run::resolve::agreement::{self, Difference};
use crate::run::resolve::bindings::request::BindingRequest;
use crate::run::resolve::bindings::resource_type::{ResourceType, numbers_of};
use crate::run::resolve::bindings::slots::SlotVariable;
use crate::run::resolve::shaders::reflected::{ReflectedShader, port_names};
use crate::run::resolve::stages::Fed;
use crate::run::resolve::{PlanBuilder, Setting};
use crate::vulkan::resources::{Aspects, Format, Usage};

pub fn add(builder: &mut PlanBuilder, vertex: &ReflectedShader) -> Result<Vec<Fed>> {
    let per_instance = &builder.asked.passes[vertex.pass].per_instance;
    let all = Vec::from_iter(vertex.inputs.iter().flat_map(port_names).map(|(name, _)| name));
    if let Some(name) = per_instance.iter().find(|name| !all.contains(name)) {
        return Err(
            error!(Usage, "{PER_INSTANCE}: {} has no input `{name}`", vertex.label).suggest(name, &all)
        );
    }
    let feed_at_its_rate = |port: &Port| {
        let (slot, mut fed) = (builder.slots.len(), feed(builder, vertex, port)?);
        let binding = &mut builder.slots[slot].binding;
        binding.per_instance |= port_names(port).iter().any(|(name, _)| per_instance.contains(name));
        fed.is_per_instance = binding.per_instance;
        fed.attributes.iter_mut().for_each(|attribute| attribute.is_per_instance = binding.per_instance);
        Ok(fed)
    };
    vertex.inputs.iter().map(feed_at_its_rate).collect()
}

/// For an input that a program gave in a format of its own.
fn feed_in_format(
    builder: &mut PlanBuilder,
    vertex: &ReflectedShader,
    port: &Port,
    slot: usize,
    format: Format,
) -> Result<Fed> {
    let (ranked, scalar) = (port_names(port), port.slots[0].scalar);
    let (name, texel) = (ranked[0].0.clone(), TexelFormat::of_aspect(format, Aspects::COLOR, 1));
    let fits = |_: &TexelFormat| {
        numbers_of(&interface::vector(scalar, 1)) == TexelFormat::numbers_of(format, Aspects::COLOR)
    };
    let vector = texel
        .filter(fits)
        .ok_or_else(|| {
            error!(Usage, "the input `{name}` is {}, but its format is {format:?}", scalar.described())
        })?
        .layout;
    let element = if port.slots.len() == 1 {
        vector.clone()
    } else {
        Layout::array(vector.clone(), Some(port.slots.len() as u64), vector.size)
    };
    builder.store.scope = vertex.scope();
    let memory = builder.store.add(
        name.clone(),
        Layout::array(element.clone(), None, element.size),
        Some(Usage::Vertices),
        true,
    )?;
    builder.slots[slot].memory = Some(memory);
    ranked.into_iter().for_each(|(own, rank)| builder.store.name(own, rank, memory, None));
    let attribute = |(index, slot): (u64, &Slot)| Attribute {
        location: slot.location,
        format,
        blob: memory,
        offset: index * vector.size,
        stride: element.size as u32,
        is_per_instance: false,
    };
    Ok(Fed {
        name,
        array: builder.store.whole(memory),
        attributes: (0..).zip(&port.slots).map(attribute).collect(),
        is_per_instance: false,
    })
}

/// As if it had a value for each vertex.
fn feed(builder: &mut PlanBuilder, vertex: &ReflectedShader, port: &Port) -> Result<Fed> {
    let ranked = port_names(port);
    let names = Vec::from_iter(ranked.iter().map(|(name, _)| name.clone()));
    let (name, slot) = (&names[0], port.slots[0]);
    let is_plain = port
        .slots
        .iter()
        .all(|other| (other.component, other.scalar, other.count) == (0, slot.scalar, slot.count));
    ensure!(
        is_plain || !port.is_used,
        Usage,
        "cannot feed the input `{name}`: it shares a location, or is a struct"
    );

    let variable = SlotVariable::alone(CapturedSlot::Attribute(port.location()), name);
    let entered = builder.enter_slot(vertex, SlotVariable { is_used: port.is_used, ..variable });
    let CapturedBinding { resource: captured, components, format, .. } = builder.slots[entered].binding;
    if let Some(format) = format.filter(|_| port.is_used) {
        return feed_in_format(builder, vertex, port, entered, Format::from_raw(format));
    }
    let components = given_components(builder, vertex, port, &names).or(components).unwrap_or(slot.count);
    builder.slots[entered].binding.components = Some(components);

    let element = element(port, components);
    let resource_type =
        ResourceType::of_buffer(Layout::array(element.clone(), None, element.size), Usage::Vertices);
    let request = BindingRequest::named(builder, vertex, &names, resource_type).of_captured(captured);
    // A resource's own name may have a dot too, as its set and binding do.
    let is_a_path =
        |shared: &&String| shared.contains('.') && matches!(builder.sharing.earlier(&request), Ok(None));
    if let Some(path) = request.bound.as_ref().map(|bound| &bound.shared).filter(is_a_path) {
        return feed_from_members(builder, port, path)
            .map_err(|error| error.within(format_args!("{BIND} {name}")));
    }
    builder.store.scope = vertex.scope();
    let earlier = if port.is_used { builder.sharing.earlier(&request)? } else { None };
    let memory = match earlier {
        Some((earlier, memory)) => {
            let held = &builder.store.memories[memory];
            let is_a_buffer = matches!(
                held.usage,
                Some(Usage::Storage | Usage::Uniform | Usage::Pointee | Usage::Vertices)
            );
            let array = agreement::unwrapped(&held.layout);
            if !is_a_buffer || attributes(port, memory, array).is_none() {
                return Err(request.refusal(earlier, &difference(&request.name(), array, &element)));
            }
            memory
        }
        None => request.resource_type.clone().add(&mut builder.store, request.name(), port.is_used)?,
    };
    builder.slots[entered].memory = Some(memory);
    let array =
        builder.store.whole(memory).at(0, agreement::unwrapped(&builder.store.memories[memory].layout));
    for (own, rank) in ranked {
        builder.store.name_part(own, if request.bound.is_some() { Rank::Fallback } else { rank }, &array);
    }
    request.bound.iter().for_each(|bound| builder.store.name_part(&bound.shared, Rank::Variable, &array));
    let attributes = match port.is_used {
        true => attributes(port, memory, &array.layout).ok_or_else(|| {
            error!(Usage, "cannot feed the input `{name}`: it is {}", slot.scalar.described())
        })?,
        false => Vec::new(),
    };
    let name = request.name();
    if port.is_used {
        builder.sharing.remember(&builder.store, request, memory);
    }
    Ok(Fed { name, array, attributes, is_per_instance: false })
}

/// `path` is such as `particles.place`: one member of each struct of an array.
fn feed_from_members(builder: &mut PlanBuilder, port: &Port, path: &str) -> Result<Fed> {
    let (holder, name) = path.rsplit_once('.').unwrap_or_default();
    let place = builder.hit_to_read(holder)?.place;
    let array = place.at(0, agreement::unwrapped(&place.layout));
    let is_a_buffer = matches!(
        builder.store.memories[array.memory].usage,
        Some(Usage::Storage | Usage::Uniform | Usage::Pointee)
    );
    let (Shape::Array { element, length, stride }, true) = (&array.layout.shape, is_a_buffer) else {
        return Err(error!(Usage, "`{holder}` is no array of structs in a buffer"));
    };
    let members = agreement::members(element);
    let member = members.iter().find(|member| member.name == name).ok_or_else(|| {
        error!(Usage, "the elements of `{holder}` have no member `{name}`")
            .suggest(name, members.iter().map(|member| &member.name))
    })?;
    let mut attributes =
        attributes(port, array.memory, &Layout::array(member.layout.clone(), *length, *stride)).ok_or_else(
            || {
                let (held, taken) = (
                    agreement::describe(&member.layout),
                    agreement::describe(&self::element(port, port.slots[0].count)),
                );
                error!(Usage, "`{path}` is {held}, but the input is {taken}")
            },
        )?;
    attributes.iter_mut().for_each(|attribute| attribute.offset += array.offset + member.offset);
    attributes.retain(|_| port.is_used);
    builder.store.memories[array.memory].is_used = true;
    Ok(Fed { name: holder.to_owned(), array, attributes, is_per_instance: false })
}

/// A device fills a vector up with 0, 0, 1 or cuts it short, so its data may have other rows than it has.
fn given_components(
    builder: &PlanBuilder,
    vertex: &ReflectedShader,
    port: &Port,
    names: &[String],
) -> Option<u32> {
    let shared = builder.asked.passes[vertex.pass].bind.iter().rfind(|(own, _)| names.contains(own));
    let is_own =
        |name: &str| shared.map_or(names.iter().any(|own| own == name), |(_, shared)| shared == name);
    let given = builder.asked.settings().filter(|one| is_own(one.name)).last();
    let is_vector = port.slots.len() == 1 && port.slots[0].count > 1 && port.slots[0].scalar.size() < 8;
    let row_length =
        |one: Setting| one.data.row_length(one.name, port.slots[0].count, &builder.names_with_values());
    let length = given.filter(|_| is_vector).and_then(row_length).filter(|length| (2..=4).contains(length));
    given.map(|_| length.map_or(port.slots[0].count, |length| length as u32))
}

/// What one vertex has, tightly packed.
fn element(port: &Port, components: u32) -> Arc<Layout> {
    let vector = interface::vector(port.slots[0].scalar, components);
    match port.slots.len() as u64 {
        1 => vector,
        count => Layout::array(vector.clone(), Some(count), vector.size),
    }
}

/// None unless `array` has what the port takes in each element.
fn attributes(port: &Port, memory: usize, array: &Layout) -> Option<Vec<Attribute>> {
    let Shape::Array { element, stride, .. } = &array.shape else { return None };
    let (vector, step) = match &agreement::unwrapped(element).shape {
        _ if port.slots.len() == 1 => (agreement::unwrapped(element), 0),
        Shape::Array { element, length, stride } if *length == Some(port.slots.len() as u64) => {
            (element, *stride)
        }
        _ => return None,
    };
    let attribute = |(index, slot): (usize, &Slot)| {
        let format = format_of(slot.scalar, components_of(vector, slot.scalar)?)?;
        let (offset, stride) = (index as u64 * step, u32::try_from(*stride).ok()?);
        Some(Attribute {
            location: slot.location,
            format,
            blob: memory,
            offset,
            stride,
            is_per_instance: false,
        })
    };
    port.slots.iter().enumerate().map(attribute).collect()
}

/// Of a scalar or a packed vector of this type.
fn components_of(vector: &Layout, scalar: Scalar) -> Option<u64> {
    let is_scalar =
        |layout: &Layout| matches!(layout.shape, Shape::Leaf(leaf) if leaf == Leaf::Plain(scalar));
    match &vector.shape {
        Shape::Array { element, length, stride } if is_scalar(element) && *stride == element.size => {
            length.filter(|length| (1..=4).contains(length))
        }
        _ => is_scalar(vector).then_some(1),
    }
}

#[rustfmt::skip]
fn format_of(scalar: Scalar, components: u64) -> Option<Format> {
    use Format as F;
    let formats = match scalar {
        Scalar::F16 => [F::R16_SFLOAT, F::R16G16_SFLOAT, F::R16G16B16_SFLOAT, F::R16G16B16A16_SFLOAT],
        Scalar::I16 => [F::R16_SINT, F::R16G16_SINT, F::R16G16B16_SINT, F::R16G16B16A16_SINT],
        Scalar::U16 => [F::R16_UINT, F::R16G16_UINT, F::R16G16B16_UINT, F::R16G16B16A16_UINT],
        Scalar::F32 => [F::R32_SFLOAT, F::R32G32_SFLOAT, F::R32G32B32_SFLOAT, F::R32G32B32A32_SFLOAT],
        Scalar::I32 => [F::R32_SINT, F::R32G32_SINT, F::R32G32B32_SINT, F::R32G32B32A32_SINT],
        Scalar::U32 => [F::R32_UINT, F::R32G32_UINT, F::R32G32B32_UINT, F::R32G32B32A32_UINT],
        Scalar::F64 => [F::R64_SFLOAT, F::R64G64_SFLOAT, F::R64G64B64_SFLOAT, F::R64G64B64A64_SFLOAT],
        Scalar::I64 => [F::R64_SINT, F::R64G64_SINT, F::R64G64B64_SINT, F::R64G64B64A64_SINT],
        Scalar::U64 => [F::R64_UINT, F::R64G64_UINT, F::R64G64B64_UINT, F::R64G64B64A64_UINT],
        _ => return None,
    };
    Some(formats[components as usize - 1])
}

fn difference(name: &str, held: &Layout, element: &Layout) -> Difference {
    match &held.shape {
        Shape::Array { element: own, .. } => {
            Difference::new(&format!("{name}[i]"), agreement::describe(own), agreement::describe(element))
        }
        _ => Difference::new(name, agreement::describe(held), "an attribute"),
    }
}
