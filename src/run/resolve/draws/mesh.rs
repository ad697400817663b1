//! Counts a draw's vertices, and gives it its indices.

use crate::api_names::{INDICES, INSTANCES, SET, VERTICES};
use crate::data::{self, Data, Rank, Store};
use crate::diagnostic::{ensure, error};
use crate::format::Scalar;
use crate::gpu::{Attribute, Mesh};
use crate::ir::layout::{Layout, Member, Shape};
use crate::ir::reflect::Resource;
use crate::ir::{Stage, interface};
use crate::run::resolve::shaders::reflected::ReflectedShader;
use crate::run::resolve::stages::{Fed, GivenMesh, Stages};
use crate::run::resolve::{PlanBuilder, RunRequest, agreement};
use crate::vulkan::resources::Usage;
use crate::vulkan::state::DrawCall;
use crate::{Diagnostic, Result, limits};

const CORNERS: usize = 3;

/// Call it once the attributes have their values.
pub fn count(builder: &mut PlanBuilder, stages: &Stages, fed: &[Fed]) -> Result<(Mesh, GivenMesh)> {
    let (options, own) = (builder.asked.options, &builder.asked.passes[stages.pass]);
    let (asked, indices) = match (own.vertices, &own.indices) {
        (None, None) => (options.vertices, &options.indices),
        own => own,
    };
    let given = indices.as_ref().map(|data| read_indices(data, &mut builder.warnings)).transpose()?;
    warn_of_unset_attributes(builder, fed);
    let (per_instance, per_vertex): (Vec<&Fed>, Vec<&Fed>) = fed.iter().partition(|one| one.is_per_instance);
    let needed = given.iter().flatten().max().map_or(CORNERS as u64, |&last| u64::from(last) + 1);
    let (vertices, source) = settle_count(&builder.store, &per_vertex, asked, needed, VERTEX_COUNT)?;
    let (instances, instance_source) =
        settle_count(&builder.store, &per_instance, own.instances, 1, INSTANCE_COUNT)?;
    ensure!(instances > 0, Usage, "there is nothing to draw: {instance_source} 0 instances");
    ensure!(vertices > 0, Usage, "there is nothing to draw: {source} 0 vertices");
    let in_all = vertices.saturating_mul(instances);
    ensure!(in_all <= limits::VERTICES, Limit, "{in_all} vertices are past the limit of 2^28");
    if let Some((at, index)) =
        given.iter().flatten().enumerate().find(|(_, index)| u64::from(**index) >= vertices)
    {
        return Err(error!(
            Usage,
            "{INDICES}: value {} is {index}, but {source} {vertices} vertices",
            at + 1
        )
        .help("indices count from 0"));
    }

    warn_of_unset_matrices(builder, &stages.reflected_shaders[0]);
    // A vertex shader may store to a buffer by its index too.
    let written = Vec::from_iter(stages.bound.memories().map(|memory| builder.store.whole(memory)));
    for place in per_vertex.iter().map(|one| &one.array).chain(&written) {
        builder.store.grow_unchosen(place, vertices)?;
    }
    for one in per_instance {
        builder.store.grow_unchosen(&one.array, instances)?;
    }
    let as_given =
        GivenMesh { vertices: asked, instances: own.instances, indices: given.as_ref().map(Vec::len) };
    let (vertices, instances) = (vertices as u32, instances as u32);
    let indices = whole_triangles(builder, stages, given, vertices);
    let count = indices.as_ref().map_or(vertices, |indices| indices.len() as u32);
    let mesh = Mesh {
        vertices,
        instances,
        first_vertex: 0,
        first_instance: 0,
        attributes: fed.iter().flat_map(|one| &one.attributes).copied().collect(),
        indices: indices.map(|indices| add_indices(&mut builder.store, &indices)).transpose()?,
        calls: vec![DrawCall { count, instances, ..DrawCall::default() }],
    };
    Ok((mesh, as_given))
}

/// Fails if draws take the run's vertices or indices, though they are of different meshes.
pub fn check_are_of_one_mesh(RunRequest { options, passes, .. }: RunRequest, all: &[Stages]) -> Result<()> {
    if options.vertices.is_none() && options.indices.is_none() {
        return Ok(());
    }
    let takes_the_runs = |pass: usize| passes[pass].vertices.is_none() && passes[pass].indices.is_none();
    let mut meshes = (all.iter().filter(|stages| takes_the_runs(stages.pass)))
        .filter_map(|stages| Some((stages.pass, stages.mesh.as_ref()?)));
    let Some((first, of_first)) = meshes.next() else { return Ok(()) };
    for (pass, mesh) in meshes {
        let is_a_mesh = !(mesh.attributes.is_empty() && of_first.attributes.is_empty());
        let is_shared = |own: &Attribute| of_first.attributes.iter().any(|other| own.blob == other.blob);
        if is_a_mesh && !mesh.attributes.iter().any(is_shared) {
            return Err(error!(Usage, "passes {first} and {pass} share no attribute, but both take the run's {VERTICES} and {INDICES}")
                .help("give each draw its own, after its file"));
        }
    }
    Ok(())
}

fn warn_of_unset_attributes(builder: &mut PlanBuilder, fed: &[Fed]) {
    for unset in fed.iter().filter(|one| !one.attributes.is_empty()) {
        let memory = &builder.store.memories[unset.array.memory];
        if memory.usage == Some(Usage::Vertices) && memory.bytes.is_empty() {
            let text = format!("the attribute `{}` is not set, so every vertex has zeros", unset.name);
            builder.warnings.push(Diagnostic::new(text).help(format!("give it with {SET}")));
        }
    }
}

/// What is counted: its option, and its word for one and for several.
type Counted = [&'static str; 3];
const VERTEX_COUNT: Counted = [VERTICES, "vertex", "vertices"];
const INSTANCE_COUNT: Counted = [INSTANCES, "instance", "instances"];

/// With what says so, as the start of a sentence.
fn settle_count(
    store: &Store,
    fed: &[&Fed],
    asked: Option<u32>,
    default: u64,
    [option, one, several]: Counted,
) -> Result<(u64, String)> {
    let has_length = |one: &&&Fed| {
        store.memories[one.array.memory].has_chosen_size() || one.array.layout.runtime_array().is_none()
    };
    let lengths =
        Vec::from_iter(fed.iter().filter(has_length).map(|one| (&one.name, store.length(&one.array))));
    if let Some(asked) = asked.map(u64::from) {
        if let Some((name, length)) = lengths.iter().find(|(_, length)| *length < asked) {
            return Err(error!(Usage, "{option} is {asked}, but `{name}` has values for {length}"));
        }
        return Ok((asked, format!("{option} gives")));
    }
    let Some(&(name, length)) = lengths.first() else { return Ok((default, "there are".to_owned())) };
    if let Some((other, other_length)) = lengths.iter().find(|(_, other)| *other != length) {
        return Err(error!(Usage, "the attributes differ in their number of {several}: `{name}` has {length}, and `{other}` has {other_length}")
            .help(format!("give each a value for every {one}, or draw fewer with {option}")));
    }
    Ok((length, format!("`{name}` has")))
}

/// A matrix of zeros puts every vertex in one place, and nothing is drawn.
fn warn_of_unset_matrices(builder: &mut PlanBuilder, vertex: &ReflectedShader) {
    let store = &builder.store;
    let is_the_callers = |memory: usize| {
        store.memories[memory].is_constant() || store.memories[memory].usage == Some(Usage::Uniform)
    };
    let own = |resource: &Resource| {
        let memory = *vertex.memory_of.get(&resource.variable).filter(|&&memory| is_the_callers(memory))?;
        Some((store.whole(memory), resource.layout()?.clone()))
    };
    let mut unset: Vec<String> = Vec::new();
    for (whole, layout) in vertex.resources.iter().filter_map(own) {
        let is_unset = |member: &&Member| {
            is_a_matrix(&member.layout) && !builder.is_filled(&whole.at(member.offset, &member.layout))
        };
        unset.extend(
            agreement::members(&layout).iter().filter(is_unset).map(|member| format!("`{}`", member.name)),
        );
    }
    if !unset.is_empty() {
        let text = format!(
            "a matrix that is not set is all zeros, so the draw may show nothing: {}",
            unset.join(", ")
        );
        builder.warnings.push(Diagnostic::new(text).help(format!("give it with {SET}")));
    }
}

fn is_a_matrix(layout: &Layout) -> bool {
    let Shape::Array { element: column, length: Some(4), .. } = &layout.shape else { return false };
    matches!(column.shape, Shape::Array { length: Some(4), .. }) && column.scalars == 4
}

/// A plain list, or a row for each triangle.
pub fn read_indices(data: &Data, warnings: &mut Vec<Diagnostic>) -> Result<Vec<u32>> {
    let has_rows = data.row_length("indices", CORNERS as u32, &[]).is_some_and(|length| length > 1);
    let set = |corners: u32| -> Result<Store> {
        let mut store = Store::default();
        let memory = store.add("indices".to_owned(), index_array(corners), Some(Usage::Vertices), true)?;
        store.name("indices", Rank::Variable, memory, None);
        data::set(&mut store, "indices", data).map(|()| store)
    };
    let store = match has_rows {
        true => set(CORNERS as u32),
        // A header may name the corners in any way.
        false => set(1).or_else(|error| set(CORNERS as u32).map_err(|_| error)),
    };
    let memory = store.map_err(|error| error.within(INDICES))?.memories.remove(0);
    warnings.extend(data.warning.clone());
    ensure!(memory.size > 0, Usage, "{INDICES}: there are none");
    let count = memory.size as usize / size_of::<u32>();
    let mut indices = data::room_for(count.next_multiple_of(CORNERS))?;
    indices.extend(memory.bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes));
    indices.resize(count, 0);
    Ok(indices)
}

fn index_array(corners: u32) -> std::sync::Arc<Layout> {
    let element = interface::vector(Scalar::U32, corners);
    Layout::array(element.clone(), None, element.size)
}

/// A device may leave out the vertices after the last triangle. They are made one with no area.
fn whole_triangles(
    builder: &mut PlanBuilder,
    stages: &Stages,
    given: Option<Vec<u32>>,
    vertices: u32,
) -> Option<Vec<u32>> {
    let (count, what) =
        given.as_ref().map_or((vertices as usize, "vertices"), |indices| (indices.len(), "indices"));
    if count.is_multiple_of(CORNERS) {
        return given;
    }
    if stages.of_stage(Stage::Fragment).is_some() {
        let text =
            format!("{count} {what} are no whole number of triangles, so what is left over is not drawn");
        builder
            .warnings
            .push(Diagnostic::new(text).help("a draw is a list of triangles, with three for each"));
    }
    let mut indices = given.unwrap_or_else(|| (0..vertices).collect());
    indices.resize(count.next_multiple_of(CORNERS), indices[count - 1]);
    Some(indices)
}

pub fn add_indices(store: &mut Store, indices: &[u32]) -> Result<usize> {
    let memory = store.add("indices".to_owned(), index_array(1), Some(Usage::Vertices), true)?;
    store.memories[memory]
        .room(0, size_of_val(indices) as u64)?
        .copy_from_slice(bytemuck::cast_slice(indices));
    store.resize_array(&store.whole(memory), indices.len() as u64, data::Sizing::Value)?;
    Ok(memory)
}
