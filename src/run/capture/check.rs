//! Holds a manifest's numbers to each other, so that later code can index and allocate by them.

use petgraph::algo::toposort;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxBuildHasher;

use super::check_state;
use super::manifest::{
    CapturedDraw, CapturedKind, CapturedPass, CapturedResource, CapturedShader, Manifest, StepValues,
};
use crate::diagnostic::{ensure, error};
use crate::{Result, limits};

/// As NumPy's.
const MOST_AXES: usize = 64;

pub fn check(manifest: &Manifest) -> Result<()> {
    let count = manifest.resources.len();
    ensure!(!manifest.passes.is_empty() && manifest.steps > 0, Malformed, "it has no pass, or no step");
    ensure!(count <= limits::RESOURCES, Limit, "it is past the limit of {} resources", limits::RESOURCES);
    for (number, pass) in manifest.passes.iter().enumerate() {
        let of_draw = |draw| check_state::check_draw(draw, manifest.size);
        check_pass(pass, count)
            .and_then(|()| pass.draw.iter().try_for_each(of_draw))
            .map_err(|error| error.within(format_args!("pass {number}")))?;
    }
    ensure!(
        manifest.passes.iter().map(file_bytes).fold(0, u64::saturating_add) <= limits::PASS_FILE_BYTES,
        Limit,
        "the modules, sources and indices of its passes are past the limit of 1 GiB"
    );
    for (number, resource) in manifest.resources.iter().enumerate() {
        check_resource(resource, &manifest.resources)
            .map_err(|error| error.within(format_args!("resource {number}")))?;
    }
    manifest.swaps.iter().flatten().try_for_each(|&resource| check_exists(resource, count))?;
    check_references_end(&manifest.resources)
}

fn check_exists(resource: usize, count: usize) -> Result<()> {
    ensure!(resource < count, Malformed, "it names resource {resource}, but there are {count}");
    Ok(())
}

fn check_pass(pass: &CapturedPass, resources: usize) -> Result<()> {
    let stages = Vec::from_iter(pass.shaders.iter().map(|shader| shader.stage.as_str()));
    ensure!(
        matches!(stages[..], ["compute" | "vertex" | "fragment"] | ["vertex", "fragment"]),
        Malformed,
        "the stages {stages:?} are no dispatch and no draw"
    );
    ensure!(
        pass.groups.is_some() == (stages == ["compute"]),
        Malformed,
        "a dispatch has `groups`, and a draw has none"
    );
    let has_its_indices =
        |draw: &CapturedDraw| stages[0] == "vertex" && draw.index_bytes.is_some() == pass.indices.is_some();
    ensure!(
        pass.draw.as_ref().is_none_or(has_its_indices),
        Malformed,
        "`draw` needs a vertex shader, and `index_bytes` its indices"
    );
    for binding in pass.shaders.iter().flat_map(|shader| &shader.bindings) {
        binding.resource.map_or(Ok(()), |resource| check_exists(resource, resources))?;
        let has_a_vector = binding.components.is_none_or(|count| (1..=4).contains(&count));
        ensure!(has_a_vector, Malformed, "an attribute has 1 to 4 components");
        binding.samplers.iter().try_for_each(check_state::check_sampler)?;
    }
    let constants = pass.shaders.iter().flat_map(|shader| &shader.constants);
    constants.flat_map(|constant| &constant.each).try_for_each(check_has_values)
}

/// A file is stored once, and is copied for each use.
fn file_bytes(pass: &CapturedPass) -> u64 {
    let files = pass.shaders.iter().flat_map(|CapturedShader { code, .. }| {
        [&code.module].into_iter().chain(&code.for_bounds).chain(&code.for_trace).chain(code.sources.values())
    });
    files.chain(&pass.indices).map(|stored| stored.size).fold(0, u64::saturating_add)
}

fn check_has_values(values: &StepValues) -> Result<()> {
    let has_any = match values {
        StepValues::Bits(bits) => !bits.is_empty(),
        StepValues::Range(start, end) => start < end,
    };
    ensure!(has_any, Malformed, "`each` has no values");
    Ok(())
}

fn check_resource(resource: &CapturedResource, all: &[CapturedResource]) -> Result<()> {
    let (size, resources) = (resource.size, all.len());
    ensure!(size <= limits::RESOURCE_BYTES, Limit, "{size} bytes are past the limit of 4 GiB");
    for stored in resource.contents.iter().chain(&resource.result) {
        ensure!(
            stored.size.max(stored.plain_size()) <= size,
            Malformed,
            "{} is larger than its size of {size} bytes",
            stored.file
        );
    }
    if let CapturedKind::WholeImage { texels, dimensions } = resource.kind {
        check_state::check_whole_image(texels, dimensions, size)?;
    }
    if let Some(part) = &resource.part_of {
        check_exists(part.resource, resources)?;
        check_state::check_part(resource, part, &all[part.resource])?;
    }
    let has_room =
        |address: u64| resource.kind == CapturedKind::Buffer && address.checked_add(size).is_some();
    ensure!(
        resource.address.is_none_or(has_room),
        Malformed,
        "only a buffer has an `address`, and ends before 2^64"
    );
    let is_inside = |&[start, end]: &[u64; 2]| start <= end && end <= size;
    ensure!(resource.given.iter().all(is_inside), Malformed, "a range in `given` is outside it");
    for (offset, target) in resource.links() {
        ensure!(is_inside(&[offset, offset.saturating_add(8)]), Malformed, "a reference is outside it");
        check_exists(target, resources)?;
    }
    for shape in resource.shapes.values() {
        let count = shape.iter().try_fold(1u64, |count, &length| count.checked_mul(length.max(1)));
        let is_an_array =
            shape.len() <= MOST_AXES && count.is_some_and(|count| count <= limits::RESOURCE_BYTES);
        ensure!(is_an_array, Malformed, "a shape is larger than any resource");
    }
    resource.varied.iter().try_for_each(|scalar| check_has_values(&scalar.each))
}

/// A dump follows every reference to its end.
fn check_references_end(resources: &[CapturedResource]) -> Result<()> {
    let edges =
        resources.iter().enumerate().flat_map(|(from, one)| one.links().map(move |(_, to)| (from, to)));
    let graph = DiGraphMap::<usize, (), FxBuildHasher>::from_edges(edges);
    let in_order = toposort(&graph, None).map_err(|cycle| {
        error!(Malformed, "the references of resource {} lead back to it", cycle.node_id())
    })?;
    let (mut depths, mut paths) = (vec![0; resources.len()], vec![0; resources.len()]);
    for holder in in_order.into_iter().rev() {
        for (_, target) in resources[holder].links() {
            depths[holder] = depths[holder].max(depths[target] + 1);
            paths[holder] += paths[target] + 1;
        }
        let most = limits::REFERENCE_DEPTH;
        ensure!(depths[holder] <= most, Limit, "a chain of references is past the limit of {most}");
        let most = limits::REFERENCE_PATHS;
        ensure!(
            paths[holder] <= most,
            Limit,
            "the paths through the references of resource {holder} are past the limit of {most}"
        );
    }
    Ok(())
}
