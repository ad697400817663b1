//! What a recording must know of its run, to be read with no plan beside it.

use bytes::Bytes;

use crate::data::{self, Contents, Memory};
use crate::ir::Stage;
use crate::recording::{self, Descriptor, Draw, Header, Image, Pass, Resource};
use crate::run::capture::manifest::CapturedSlot;
use crate::run::compile::{CompiledPlan, workgroups_of};
use crate::run::launch::Launch;
use crate::run::resolve::resolved::{BoundShader, Resolved, ResolvedPass};
use crate::spirv::Id;
use crate::vulkan::resources::Usage;

const MOST_SCALARS_LAID_OUT: usize = 64;

/// `addresses` are by memory, for those that have one.
pub fn header(compiled: &CompiledPlan, addresses: &[(usize, u64)]) -> Header {
    let plan = &*compiled.plan;
    let mut resources = Vec::from_iter(
        plan.store.memories.iter().enumerate().map(|(index, memory)| resource(plan, index, memory)),
    );
    addresses.iter().for_each(|&(memory, address)| resources[memory].address = Some(address));
    let mut shaders: Vec<recording::Shader> = Vec::new();
    for (number, (pass, own)) in plan.passes.iter().zip(&*compiled.passes).enumerate() {
        for (shader, module) in pass.shaders.iter().zip(&own.modules) {
            for (slot, memory) in shader
                .slots
                .iter()
                .filter_map(|(binding, memory)| Some((slot_name(binding.slot)?, (*memory)?)))
            {
                resources[memory].slots.push(format!("pass {number}, {slot}"));
            }
            shaders.extend(module.program.iter().map(|program| {
                recording::Shader {
                    pass: number as u32,
                    stage: stage(shader.stage),
                    workgroups: workgroups_of(plan, shader),
                    descriptors: program
                        .variables
                        .iter()
                        .map(|variable| descriptors(pass, shader, Id(variable.id)))
                        .collect(),
                    program: program.clone(),
                }
            }));
        }
    }
    let (passes, arrangements) = (plan.passes.iter().map(pass).collect(), plan.arrangements.clone());
    Header { steps: plan.steps, passes, shaders, resources, arrangements, ..Header::default() }
}

pub fn stage(stage: Stage) -> recording::Stage {
    match stage {
        Stage::Vertex => recording::Stage::Vertex,
        Stage::Fragment => recording::Stage::Fragment,
        _ => recording::Stage::Compute,
    }
}

fn slot_name(slot: CapturedSlot) -> Option<String> {
    match slot {
        CapturedSlot::Descriptor { set, binding } => Some(format!("descriptor {set}.{binding}")),
        CapturedSlot::Output(location) => Some(format!("output {location}")),
        _ => None,
    }
}

fn pass(pass: &ResolvedPass) -> Pass {
    let Launch::Draw { draw, clears, .. } = &pass.launch else {
        return Pass::Dispatch { groups: pass.launch.workgroups().groups };
    };
    Pass::Draw(Box::new(Draw {
        state: draw.state.clone(),
        targets: draw.targets.clone(),
        depth: draw.depth,
        clears: clears.clone(),
    }))
}

fn descriptors(pass: &ResolvedPass, shader: &BoundShader, variable: Id) -> Vec<Descriptor> {
    let binding =
        shader.pipeline.bindings.get(&variable).map(|&binding| &pass.bound.bindings[binding as usize]);
    let elements = binding.into_iter().flat_map(|binding| &binding.elements);
    elements.map(|element| Descriptor { resource: element.blob, sampler: element.sampler }).collect()
}

pub fn image(memory: &Memory) -> Option<Image> {
    match memory.usage? {
        Usage::Image(shape) => {
            let channels = memory.texel().scalars as u32;
            Some(Image {
                extent: shape.extent,
                dimensions: shape.dimensions as u32,
                channels,
                levels: shape.levels,
            })
        }
        Usage::Texels { .. } => {
            let (_, texel, stride) = memory.layout.runtime_array()?;
            Some(Image {
                extent: [(memory.size / stride) as u32, 1, 1],
                dimensions: 1,
                channels: texel.scalars as u32,
                levels: 1,
            })
        }
        _ => None,
    }
}

/// A view of an image's other levels or layers counts as an image of its own.
fn resource(plan: &Resolved, index: usize, memory: &Memory) -> Resource {
    let (image, depth_of_copy) = (image(memory), original_depth(plan, index));
    let window = memory.window.filter(|window| match window.view {
        Some(view) => (view.first_level, view.first_layer) == (0, 0),
        None => image.is_none(),
    });
    let (base, offset) =
        window.map_or((depth_of_copy.unwrap_or(index), 0), |window| (window.base, window.offset));
    Resource {
        name: memory.name.clone(),
        slots: Vec::new(),
        base,
        offset,
        size: memory.size,
        image,
        layout: layout(plan, index),
        address: None,
        digest: None,
    }
}

/// Of a runtime array, only the first element. Integers of one size count as one type.
fn layout(plan: &Resolved, memory: usize) -> Vec<(u64, String, String)> {
    let (own, mut scalars) = (&plan.store.memories[memory], Vec::new());
    if plan.readbacks.results.iter().flatten().all(|&written| written != memory)
        && own.usage != Some(Usage::Storage)
    {
        return scalars;
    }
    let end = own.layout.runtime_array().map_or(own.size, |(offset, _, stride)| offset + stride);
    data::walk(&own.layout, 0, end, &mut |run| {
        let ty = if run.leaf.is_integer() {
            format!("an integer of {} bytes", run.leaf.size())
        } else {
            run.leaf.described()
        };
        let offsets =
            (0..run.count).map(|index| run.offset_of(index)).take(MOST_SCALARS_LAID_OUT - scalars.len());
        scalars.extend(
            offsets.map(|offset| (offset, plan.store.describe(memory, offset, Some(run.leaf)), ty.clone())),
        );
        scalars.len() < MOST_SCALARS_LAID_OUT
    });
    scalars
}

/// For the copy of a depth target that later passes read.
fn original_depth(plan: &Resolved, memory: usize) -> Option<usize> {
    plan.passes.iter().find_map(|pass| match &pass.launch {
        Launch::Draw { draw, .. } => {
            draw.depth.filter(|_| draw.depth_copy.is_some_and(|copy| copy.image == memory))
        }
        Launch::Compute { .. } => None,
    })
}

pub fn first_depths(plan: &Resolved) -> Vec<Option<Bytes>> {
    let mut all: Vec<Option<Bytes>> = Vec::new();
    for pass in &plan.passes {
        let Launch::Draw { draw, .. } = &pass.launch else { continue };
        let Some(depth) = draw.depth.filter(|_| pass.is_of_a_program) else { continue };
        let (numbers, channels) = (
            Contents::new(&plan.store, &[], plan.store.whole(depth)).numbers(),
            plan.store.memories[depth].texel().scalars,
        );
        let depths = numbers
            .iter()
            .step_by(channels.max(1) as usize)
            .flat_map(|depth| (depth.to_f64() as f32).to_le_bytes());
        all.resize(plan.store.memories.len(), None);
        all[depth] = Some(depths.collect());
    }
    all
}
