//! Makes each pass final, once its resources and its invocations are settled.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::PlanBuilder;
use super::bindings::slots::SlotUse;
use super::draws::{fullscreen, state};
use super::for_checks;
use super::resolved::{BoundShader, ResolvedPass};
use super::shaders::already_lowered;
use super::shaders::reflected::{ReflectedShader, Specialization};
use super::stages::Stages;
use super::values::each::{Variants, Varied};
use crate::Result;
use crate::buffer::layout::WORD_BYTES;
use crate::gpu::{DescriptorType, Draw};
use crate::ir::interface;
use crate::ir::reflect::Resource;
use crate::passes::{KnownPipeline, OddRange};
use crate::run::launch::Launch;
use crate::run::overruns::Overruns;
use crate::spirv::Id;

pub fn finish_passes(
    builder: &mut PlanBuilder,
    all: Vec<Stages>,
    varied: &[Varied],
    overruns: &Overruns,
) -> Result<Vec<ResolvedPass>> {
    let (mut written, asked) = (FxHashSet::default(), builder.asked);
    let finish = |mut stages: Stages| {
        let in_pass = asked.in_pass(stages.pass);
        let variants = Variants::new(builder, &stages, varied).map_err(&in_pass)?;
        let launch = launch(builder, &mut stages, &mut written).map_err(&in_pass)?;
        let Stages { reflected_shaders, bound, has_wider_outputs, given_mesh, pass, .. } = stages;
        let bind = asked.passes[pass].bind.clone();
        let mut pass = ResolvedPass {
            shaders: Vec::new(),
            launch,
            bound,
            variants,
            has_wider_outputs,
            bind,
            blend: asked.passes[pass].blend,
            first_group: asked
                .capture
                .and_then(|capture| capture.passes.get(pass))
                .map_or([0; 3], |own| own.first_group),
            is_of_a_program: asked.is_of_a_program(pass),
            given_mesh,
        };
        for reflected in reflected_shaders {
            already_lowered::check(builder, &reflected).map_err(&in_pass)?;
            pass.shaders.push(bound_shader(builder, reflected, &pass, overruns));
        }
        Ok(pass)
    };
    all.into_iter().map(finish).collect()
}

/// `written` has the memories that the passes so far may have written, and gains this one's.
fn launch(builder: &mut PlanBuilder, stages: &mut Stages, written: &mut FxHashSet<usize>) -> Result<Launch> {
    // A target that something has filled, in this step or for it, is drawn over.
    let is_blank = |memory: &&usize| builder.steps > 1 && builder.store.memories[**memory].bytes.is_empty();
    let targets = stages.targets.iter().flatten();
    let fresh = targets.clone().filter(is_blank).chain(&stages.depth).copied();
    let is_of_a_program = builder.asked.is_of_a_program(stages.pass);
    let clears = Vec::from_iter(fresh.filter(|memory| !written.contains(memory) && !is_of_a_program));
    written.extend(targets.chain(&stages.depth).chain(&stages.bound.written));
    let first = &stages.reflected_shaders[0];
    if let Some(workgroup) = first.workgroup {
        return Ok(Launch::Compute { groups: stages.groups, workgroup });
    }
    let state = state::of_draw(builder, stages)?;
    let cover = stages.stand_ins.map(|memory| fullscreen::cover(builder, first, memory, &mut stages.bound));
    let (size, targets) = (builder.asked.target_size()?, stages.targets.clone());
    let depth_copy = stages.depth.and_then(|depth| builder.sharing.copy_of(depth));
    let draw = Draw { state, size, targets, depth: stages.depth, depth_copy, mesh: stages.mesh.take() };
    Ok(Launch::Draw { draw, cover: cover.transpose()?.map(Box::new), clears })
}

fn bound_shader(
    builder: &PlanBuilder,
    reflected: ReflectedShader,
    pass: &ResolvedPass,
    overruns: &Overruns,
) -> BoundShader {
    let count_descriptors = |(&variable, &binding): (&Id, &u32)| {
        (variable, pass.bound.bindings[binding as usize].elements.len() as u32)
    };
    let Specialization { set, entries, bits, .. } = reflected.specialization;
    let slots = builder.slots.iter().filter(|one| one.module == reflected.number);
    let with_memory =
        |one: &SlotUse| (one.binding.clone(), one.memory.map(|memory| builder.sharing.source_of(memory)));
    BoundShader {
        code: reflected.shader.code,
        set_constants: set,
        slots: slots.map(with_memory).collect(),
        shader: reflected.shader.valid,
        label: reflected.label,
        stage: reflected.stage,
        grid: pass.launch.grid(reflected.stage),
        first_ids: pass.launch.first_ids(reflected.stage),
        constants: entries,
        writes: reflected.resources.iter().any(Resource::is_written),
        may_write: reflected.resources.iter().any(Resource::may_be_written),
        pipeline: KnownPipeline {
            entry: reflected.entry,
            descriptor_counts: reflected.binding_of.iter().map(count_descriptors).collect(),
            odd_ranges: odd_ranges(builder, &reflected.binding_of, pass),
            end_of_outputs: interface::by_location(&reflected.outputs)
                .keys()
                .last()
                .map_or(0, |last| last + 1),
            grid: pass.launch.grid(reflected.stage),
            colour_masks: for_checks::colour_masks(&builder.store, &pass.launch),
            texel_formats: for_checks::texel_formats(&builder.store, &pass.bound, &reflected.binding_of),
            aliases: for_checks::aliases(&builder.store, &pass.bound, &reflected.binding_of),
            bindings: reflected.binding_of,
            specialization: bits,
            varies_constants: !pass.variants.constants[0].is_empty(),
            measured: overruns.measured_in(reflected.number),
            claims_of_an_instance: pass
                .launch
                .mesh()
                .filter(|mesh| mesh.claims().is_some())
                .map(|mesh| if mesh.instances > 1 { mesh.vertices } else { 0 }),
            tests_one_sample: pass.launch.tests_one_sample(),
            first_group: pass.first_group,
            addressed_buffers: builder.store.addressed.len() as u32,
        },
    }
}

fn odd_ranges(builder: &PlanBuilder, binding_of: &FxHashMap<Id, u32>, pass: &ResolvedPass) -> Vec<OddRange> {
    let mut by_variable_and_size: BTreeMap<(Id, u32), Vec<Range<u32>>> = BTreeMap::new();
    for (&variable, &binding) in binding_of {
        let binding = &pass.bound.bindings[binding as usize];
        for (index, element) in
            (0..).zip(&binding.elements).filter(|_| binding.ty == DescriptorType::STORAGE_BUFFER)
        {
            let bytes =
                element.blob.and_then(|memory| u32::try_from(builder.store.memories[memory].size).ok());
            let Some(bytes) = bytes.filter(|&bytes| bytes == 0 || !bytes.is_multiple_of(WORD_BYTES)) else {
                continue;
            };
            let descriptors = by_variable_and_size.entry((variable, bytes)).or_default();
            match descriptors.last_mut() {
                Some(last) if last.end == index => last.end += 1,
                _ => descriptors.push(index..index + 1),
            }
        }
    }
    let all = by_variable_and_size.into_iter();
    all.map(|((variable, bytes), descriptors)| OddRange { variable, bytes, descriptors }).collect()
}
