//! Makes the capture of a resolved run.

use bytes::Bytes;
use rustc_hash::FxHashMap;

use super::restore::kind_of;
use crate::Result;
use crate::data::Sizing;
use crate::gpu::Draw;
use crate::ir::layout::{Leaf, Shape};
use crate::run::Series;
use crate::run::capture::manifest::{
    CapturedBinding, CapturedConstant, CapturedDraw, CapturedKind, CapturedPart, CapturedPass,
    CapturedResource, CapturedScalar, CapturedShader, CapturedStatus, Code, Manifest, SizedBy, StepValues,
    StoredBytes, VERSION,
};
use crate::run::capture::paths;
use crate::run::launch::Launch;
use crate::run::resolve::resolved::{BoundShader, Resolved, ResolvedPass};
use crate::run::resolve::values::each::Varied;
use crate::vulkan::resources::{Usage, Window};

/// `results` has what came back for each memory, and is empty if nothing did.
pub fn describe(
    plan: &Resolved,
    status: Option<CapturedStatus>,
    results: &[Option<Bytes>],
) -> Result<Manifest> {
    let mut describer = Describer { plan, memories: Vec::new(), numbers: FxHashMap::default() };
    let passes = Vec::from_iter(plan.passes.iter().map(|pass| describer.pass(pass)));
    let swaps = Vec::from_iter(plan.swaps.iter().map(|pair| pair.map(|memory| describer.number(memory))));
    plan.store.addressed.values().for_each(|&base| _ = describer.number(base));
    let mut resources: Vec<CapturedResource> = Vec::new();
    // Describing one may number those that it points at.
    while let Some(&memory) = describer.memories.get(resources.len()) {
        let is_kept = plan.readbacks.results.as_ref().is_some_and(|kept| kept.contains(&memory));
        let result = results.get(memory).cloned().flatten().filter(|_| is_kept);
        resources.push(describer.resource(memory, result));
    }
    let size = plan.passes.iter().find_map(|pass| match &pass.launch {
        Launch::Draw { draw, .. } if pass.has_fragments() || pass.is_of_a_program => Some(draw.size),
        _ => None,
    });
    let mut manifest = Manifest {
        version: VERSION,
        device: None,
        command: plan.command.clone(),
        status,
        steps: plan.steps,
        size,
        subgroup_size: plan.subgroup_size,
        passes,
        resources,
        swaps,
    };
    paths::remove_from(&mut manifest)?;
    Ok(manifest)
}

struct Describer<'a> {
    plan: &'a Resolved,
    /// By resource.
    memories: Vec<usize>,
    /// By memory.
    numbers: FxHashMap<usize, usize>,
}

impl Describer<'_> {
    fn number(&mut self, memory: usize) -> usize {
        *self.numbers.entry(memory).or_insert_with(|| {
            self.memories.push(memory);
            self.memories.len() - 1
        })
    }

    fn pass(&mut self, pass: &ResolvedPass) -> CapturedPass {
        let (groups, workgroup_size, mesh) = match &pass.launch {
            Launch::Compute { groups, workgroup } => (Some(*groups), Some(workgroup.size), None),
            Launch::Draw { draw, .. } => (None, None, draw.mesh.as_ref()),
        };
        let draw = match &pass.launch {
            Launch::Draw { draw: Draw { state, mesh: Some(mesh), .. }, .. } if pass.is_of_a_program => {
                Some(CapturedDraw {
                    state: state.clone(),
                    calls: mesh.calls.clone(),
                    index_bytes: mesh.indices.map(|_| size_of::<u32>() as u32),
                })
            }
            _ => None,
        };
        let all_indices = mesh
            .and_then(|mesh| mesh.indices)
            .map(|memory| self.plan.store.memories[memory].bytes.to_bytes());
        // Any other draw may add indices of its own, to make whole triangles.
        let indices = match draw {
            Some(_) => all_indices,
            None => all_indices
                .zip(pass.given_mesh.indices)
                .map(|(all, count)| all.slice(..count * size_of::<u32>())),
        };
        let shaders = pass.shaders.iter().map(|shader| self.shader(shader)).collect();
        CapturedPass {
            shaders,
            groups,
            workgroup_size,
            first_group: pass.first_group,
            vertices: pass.given_mesh.vertices,
            instances: pass.given_mesh.instances,
            blend: pass.blend.filter(|_| draw.is_none()),
            draw,
            indices: indices.map(StoredBytes::new),
            bind: pass.bind.clone(),
        }
    }

    fn shader(&mut self, bound: &BoundShader) -> CapturedShader {
        let (plan, shader) = (self.plan, bound.shader.get());
        let constant = |&(id, memory): &(u32, usize)| {
            let own = &plan.store.memories[memory];
            let Shape::Leaf(leaf @ Leaf::Plain(scalar)) = own.layout.shape else { return None };
            let each = plan.varied.iter().find(|one| one.memory == memory).map(step_values);
            Some(CapturedConstant { id, scalar: scalar.name().to_owned(), bits: leaf.load(&own.bytes), each })
        };
        let own_code = || Code {
            name: shader.name.clone(),
            module: StoredBytes::of_words(&shader.to_words()),
            ..Code::default()
        };
        CapturedShader {
            stage: bound.stage.name().to_owned(),
            entry: bound.pipeline.entry.name.clone(),
            code: bound.code.as_deref().map_or_else(own_code, Code::clone),
            constants: bound.set_constants.iter().filter_map(constant).collect(),
            bindings: (bound.slots.iter())
                .map(|(binding, memory)| CapturedBinding {
                    resource: memory.map(|memory| self.number(memory)),
                    ..binding.clone()
                })
                .collect(),
        }
    }

    fn resource(&mut self, memory: usize, result: Option<Bytes>) -> CapturedResource {
        let (plan, own) = (self.plan, &self.plan.store.memories[memory]);
        let part_of = own.window.map(|Window { base, offset, view }| CapturedPart {
            resource: self.number(base),
            offset,
            view,
        });
        // A program's own addresses are among the bytes.
        let links = own.links.iter().filter(|(_, target)| {
            plan.store.memories[**target].usage != Some(Usage::Pointee) || plan.store.addressed.is_empty()
        });
        let links = links.map(|(&offset, &target)| (offset, self.number(target)));
        let (kind, references) = match kind_of(own) {
            CapturedKind::DescriptorArray(_) => (
                CapturedKind::DescriptorArray(links.map(|(_, element)| element).collect()),
                Default::default(),
            ),
            kind => (kind, links.collect()),
        };
        let inside = |offset: u64| offset.min(own.size);
        let filled = plan.filled.iter().filter(|place| place.memory == memory);
        let mut given = Vec::from_iter(
            filled.map(|place| [place.offset, place.offset + plan.store.extent(place)].map(inside)),
        );
        given.sort_unstable();
        given.dedup();
        let scalar = |one: &Varied| {
            let Leaf::Plain(scalar) = one.leaf else { return None };
            Some(CapturedScalar {
                offset: one.offset,
                scalar: scalar.name().to_owned(),
                each: step_values(one),
            })
        };
        let stored = |bytes: Bytes| StoredBytes::new(bytes.slice(..inside(bytes.len() as u64) as usize));
        CapturedResource {
            name: own.name.clone(),
            kind,
            size: own.size,
            sized_by: match own.sizing {
                Sizing::Default | Sizing::Expectation => SizedBy::Default,
                Sizing::Length if own.follows_a_swap => SizedBy::Default,
                Sizing::Length => SizedBy::Length,
                Sizing::Value => SizedBy::Value,
            },
            address: own.address,
            contents: (!own.bytes.is_empty() && part_of.is_none()).then(|| stored(own.bytes.to_bytes())),
            given,
            references,
            shapes: own.given_shapes.clone(),
            varied: plan.varied[..plan.chosen_varied]
                .iter()
                .filter(|one| one.memory == memory)
                .filter_map(scalar)
                .collect(),
            result: result.filter(|_| part_of.is_none()).map(stored),
            part_of,
        }
    }
}

fn step_values(varied: &Varied) -> StepValues {
    match &varied.series {
        Series::List(numbers) => {
            StepValues::Bits((0..numbers.len() as u32).map(|step| varied.bits(step)).collect())
        }
        Series::Range(range) => StepValues::Range(range.start, range.end),
    }
}
