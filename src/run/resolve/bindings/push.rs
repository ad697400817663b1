//! Push constants, which the stages of a draw have in common, and the buffers that constants point at.

use std::sync::Arc;

use super::bind::{self, Bound};
use super::request::BindingRequest;
use super::resource_type::ResourceType;
use crate::Result;
use crate::data::{Rank, Store};
use crate::diagnostic::error;
use crate::ir::layout::{Layout, Member, Shape};
use crate::ir::reflect::{Resource, ResourceKind};
use crate::run::resolve::PlanBuilder;
use crate::run::resolve::agreement::{self, Difference};
use crate::run::resolve::shaders::reflected::ReflectedShader;
use crate::vulkan::resources::Usage;

/// The stages of a program's draw `may_differ` in what they declare at one offset.
pub fn bind(
    store: &mut Store,
    resource: &Resource,
    layout: &Arc<Layout>,
    bound: &mut Bound,
    may_differ: bool,
) -> Result<usize> {
    let memory = match bound.push_constants.filter(|_| resource.is_used) {
        Some(memory) => {
            let earlier = &store.memories[memory].layout;
            let larger = if earlier.size < layout.size { layout } else { earlier };
            let both = overlay(earlier, layout)
                .or_else(|error| if may_differ { Ok(larger.clone()) } else { Err(error) })?;
            (store.memories[memory].size, store.memories[memory].layout) = (both.size, both);
            memory
        }
        None => store.add(resource.display_name(), layout.clone(), None, resource.is_used)?,
    };
    if resource.is_used {
        bound.push_constants = Some(memory);
    }
    bind::names(resource).for_each(|(name, rank)| store.name(name, rank, memory, Some(layout)));
    store.name_members(&store.whole(memory).at(0, layout), Rank::Member);
    Ok(memory)
}

/// The members of both stages. Those that overlap must be the same.
fn overlay(of_vertex: &Arc<Layout>, of_fragment: &Arc<Layout>) -> Result<Arc<Layout>> {
    let (mut members, end) =
        (agreement::members(of_vertex), |member: &Member| member.offset + member.layout.size);
    for own in agreement::members(of_fragment) {
        let Some(other) = members.iter().find(|other| other.offset < end(&own) && own.offset < end(other))
        else {
            members.push(own);
            continue;
        };
        let are_named_apart = own.has_name() && other.has_name() && own.name != other.name;
        let spell =
            |member: &Member| format!("`{}` in bytes {}..{}", member.name, member.offset, end(member));
        let difference = match are_named_apart || own.offset != other.offset {
            true => Some(Difference::new("push", spell(other), spell(&own))),
            false => agreement::of_parts(&own.name, &other.layout, &own.layout),
        };
        if let Some(difference) = difference {
            let sides = difference.spell(["in the vertex shader", "in the fragment shader"]);
            return Err(error!(Usage, "the stages of a draw have one block of push constants: {sides}")
                .help("declare one block for both, as global parameters in Slang, or give the members offsets that do not overlap"));
        }
    }
    Ok(Layout::new(Shape::Struct(members)))
}

/// A reference among a shader's constants names a buffer as a descriptor does.
pub fn share_references(builder: &mut PlanBuilder, reflected: &ReflectedShader) -> Result<()> {
    let is_alone = builder.pass_of.len() == 1 && builder.asked.passes[0].bind.is_empty();
    let is_alone = is_alone || builder.asked.is_of_a_program(reflected.pass);
    let holds_constants = |resource: &&Resource| {
        let kind = &resource.kind;
        resource.is_used
            && resource.array.is_none()
            && matches!(kind, ResourceKind::PushConstants(_) | ResourceKind::Buffer { storage: false, .. })
    };
    builder.store.scope = reflected.scope();
    for resource in reflected.resources.iter().filter(holds_constants).filter(|_| !is_alone) {
        let (Some(layout), Some(&holder)) = (resource.layout(), reflected.memory_of.get(&resource.variable))
        else {
            continue;
        };
        for member in agreement::members(layout).iter().filter(|member| member.has_name()) {
            share_reference(builder, reflected, holder, member)?;
        }
    }
    Ok(())
}

fn share_reference(
    builder: &mut PlanBuilder,
    reflected: &ReflectedShader,
    holder: usize,
    member: &Member,
) -> Result<()> {
    let Shape::Reference(referent) = member.layout.shape else { return Ok(()) };
    let Some(layout) = builder.store.pointees.get(&referent).cloned() else { return Ok(()) };
    let captured = builder.captured_target(holder, member.offset);
    let request = BindingRequest::named(
        builder,
        reflected,
        std::slice::from_ref(&member.name),
        ResourceType::of_buffer(layout.clone(), Usage::Pointee),
    )
    .of_captured(captured);
    let store = &mut builder.store;
    if let Some(shared) = builder.sharing.join(store, &request)? {
        store.memories[holder].links.insert(member.offset, shared);
    }
    let memory = store.follow(store.whole(holder).at(member.offset, &member.layout))?.memory;
    if let Some(bound) = &request.bound {
        store.name(&bound.shared, Rank::Variable, memory, Some(&layout));
    }
    builder.sharing.remember(&builder.store, request, memory);
    Ok(())
}
