//! The images that a draw writes: one for each colour output, and one for depth.

use crate::Result;
use crate::api_names::BIND;
use crate::data::{Firmness, Rank, TexelFormat, last_name};
use crate::diagnostic::error;
use crate::ir::interface;
use crate::run::capture::manifest::CapturedSlot;
use crate::run::resolve::PlanBuilder;
use crate::run::resolve::bindings::bind::Bound;
use crate::run::resolve::bindings::request::BindingRequest;
use crate::run::resolve::bindings::resource_type::ResourceType;
use crate::run::resolve::bindings::sharing::DEPTH;
use crate::run::resolve::bindings::slots::SlotVariable;
use crate::run::resolve::shaders::reflected::{ReflectedShader, port_names};
use crate::run::resolve::stages::Stages;
use crate::vulkan::resources::{ImageShape, ImageUses, Usage};

fn resource_type(
    builder: &PlanBuilder,
    TexelFormat { format, layout }: TexelFormat,
    uses: ImageUses,
) -> Result<ResourceType> {
    let shape = ImageShape::flat(uses, format, builder.asked.target_size()?);
    Ok(ResourceType { layout, usage: Usage::Image(shape), firmness: Firmness::Implied })
}

pub fn is_captured(builder: &PlanBuilder, shader: &ReflectedShader, slot: CapturedSlot) -> bool {
    let captured = builder.asked.captured_shader(shader.pass, shader.stage);
    captured.is_some_and(|own| {
        own.bindings.iter().any(|binding| binding.slot == slot && binding.resource.is_some())
    })
}

/// Gives the memory of each colour output, by location. `bound` has what the pass reads.
pub fn add(
    builder: &mut PlanBuilder,
    fragment: &ReflectedShader,
    bound: &Bound,
) -> Result<Vec<Option<usize>>> {
    builder.store.scope = fragment.scope_of_outputs();
    let mut targets: Vec<Option<usize>> = Vec::new();
    for (location, output) in interface::by_location(&fragment.outputs) {
        let is_of_a_program = builder.asked.is_of_a_program(fragment.pass);
        if is_of_a_program && !is_captured(builder, fragment, CapturedSlot::Output(location)) {
            continue;
        }
        let own = output.name.filter(|name| !builder.store.has_name(name));
        let short = own.as_deref().map(|name| last_name(name).to_owned());
        let mut names = Vec::from_iter(short.into_iter().chain(own).chain([format!("location{location}")]));
        names.dedup();
        let resource_type = resource_type(
            builder,
            TexelFormat::target(output.scalar, output.count),
            ImageUses::COLOR_ATTACHMENT,
        )?;
        let slot =
            builder.enter_slot(fragment, SlotVariable::alone(CapturedSlot::Output(location), &names[0]));
        let captured = builder.slots[slot].binding.resource;
        let request = BindingRequest::named(builder, fragment, &names, resource_type).of_captured(captured);
        let memory = match builder.sharing.join(&mut builder.store, &request)? {
            Some(shared) => shared,
            None => request.resource_type.clone().add(&mut builder.store, request.name(), true)?,
        };
        check_unread(fragment, &request, bound.memories().chain(targets.iter().flatten().copied()), memory)?;
        // The first output of the last draw is the run's picture, under whatever name.
        let (numbered, own) = names.split_last().expect("an output has its location for a name");
        let rank = if request.bound.is_some() { Rank::Fallback } else { Rank::Variable };
        own.iter().for_each(|name| builder.store.name(name, rank, memory, None));
        for name in request.bound.iter().map(|bound| &bound.shared).chain([numbered]) {
            builder.store.name(name, Rank::Variable, memory, None);
        }
        builder.sharing.remember(&builder.store, request, memory);
        builder.slots[slot].memory = Some(memory);
        targets.resize(location as usize, None);
        targets.push(Some(memory));
    }
    Ok(targets)
}

/// `others` are the draw's other memories.
fn check_unread(
    fragment: &ReflectedShader,
    request: &BindingRequest,
    mut others: impl Iterator<Item = usize>,
    memory: usize,
) -> Result<()> {
    if others.any(|other| other == memory) {
        let (name, own) = (request.name(), request.own_name());
        return Err(error!(
            Usage,
            "{} draws to `{name}` and has it as another of its images too", fragment.label
        )
        .help(format!("give the output a name of its own: {BIND} {own}=NAME")));
    }
    Ok(())
}

/// Draws to the same first target hide each other, unless their depths are bound apart.
pub fn depth(
    builder: &mut PlanBuilder,
    [vertex, fragment]: [&ReflectedShader; 2],
    targets: &[Option<usize>],
    bound: &Bound,
) -> Result<usize> {
    let is_an_attribute = vertex.inputs.iter().flat_map(port_names).any(|(name, _)| name == DEPTH);
    let binds_a_namesake =
        is_an_attribute || builder.sharing.offered.contains(&(fragment.pass, DEPTH.to_owned()));
    let is_taken = builder.sharing.has_resource(fragment.pass, DEPTH);
    let resource_type = resource_type(builder, TexelFormat::depth(), ImageUses::DEPTH_STENCIL_ATTACHMENT)?;
    let mut request = BindingRequest::named(
        builder,
        fragment,
        &[DEPTH.to_owned()],
        ResourceType { firmness: Firmness::Declared, ..resource_type },
    );
    request.bound.take_if(|_| binds_a_namesake);
    let slot = builder.enter_slot(fragment, SlotVariable::alone(CapturedSlot::Depth, DEPTH));
    request.captured = builder.slots[slot].binding.resource;

    let first = targets.iter().flatten().next().copied();
    let known = match request.bound {
        Some(_) => builder.sharing.join(&mut builder.store, &request)?,
        None => builder.sharing.depths.iter().find(|(target, _)| *target == first).map(|&(_, memory)| memory),
    };
    let name = request.bound.as_ref().map_or(DEPTH, |bound| &bound.shared).to_owned();
    let memory = known
        .map_or_else(|| request.resource_type.clone().add(&mut builder.store, name.clone(), true), Ok)?;
    check_unread(fragment, &request, bound.memories(), memory)?;
    builder.store.scope = fragment.scope_of_outputs();
    builder.store.name(
        name,
        if request.bound.is_some() { Rank::Variable } else { Rank::Fallback },
        memory,
        None,
    );
    builder.slots[slot].memory = Some(memory);
    builder.sharing.depths.extend(request.bound.is_none().then_some((first, memory)));
    if request.bound.is_some() || !is_taken {
        builder.sharing.remember(&builder.store, request, memory);
    }
    Ok(memory)
}

/// Fails if a draw would go on from depths that a shader has changed, since it has changed only the copy.
pub fn check_depth_copies(builder: &PlanBuilder, all: &[Stages]) -> Result<()> {
    for &(depth, copy) in &builder.sharing.depth_copies {
        let Some(writer) = all.iter().position(|stages| stages.bound.written.contains(&copy.image)) else {
            continue;
        };
        if let Some(draw) = all[writer..].iter().find(|stages| stages.depth == Some(depth)) {
            let name = &builder.store.memories[depth].name;
            return Err(error!(
                Usage,
                "pass {writer} stores to `{name}`, which the draw of pass {} cannot take back", draw.pass
            )
            .help(format!("if it is another image, give that pass {BIND} {name}=NAME")));
        }
    }
    Ok(())
}
