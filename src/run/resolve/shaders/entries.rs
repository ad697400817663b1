//! Chooses the entry points of a pass.

use super::reflected::port_names;
use crate::api_names::{ENTRY, INSTRUMENT, NEXT_PASS, SET, VERTICES};
use crate::diagnostic::{ensure, error};
use crate::ir::analysis::ConstantValues;
use crate::ir::reflect::Reflector;
use crate::ir::{EntryPoint, Stage};
use crate::run::pass::PassShader;
use crate::run::resolve::PlanBuilder;
use crate::spirv::StorageClass;
use crate::{Diagnostic, Result};

/// An entry point, with the index of its shader.
type Candidate = (usize, EntryPoint);

/// One entry point, or a vertex and then a fragment one.
pub fn choose(
    builder: &mut PlanBuilder,
    pass: usize,
    mut shaders: Vec<PassShader>,
) -> Result<Vec<(PassShader, EntryPoint)>> {
    let own = &builder.asked.passes[pass];
    let names = if own.entries.is_empty() { builder.asked.options.entry.as_slice() } else { &own.entries };
    let mut candidates: Vec<Candidate> = Vec::new();
    for (index, shader) in shaders.iter().enumerate() {
        candidates.extend(shader.get().entries.all().into_iter().map(|entry| (index, entry)));
    }
    if let Some(name) = names.iter().find(|name| candidates.iter().all(|(_, entry)| entry.name != **name)) {
        return Err(error!(Usage, "the module has no entry point `{name}`")
            .suggest(name, candidates.iter().map(|(_, entry)| &entry.name)));
    }
    if names.len() > 1 || shaders.len() == 1 {
        candidates.retain(|(_, entry)| names.is_empty() || names.contains(&entry.name));
    }
    if shaders.len() > 1 || names.len() > 1 {
        let pair = pair(&candidates, names, shaders.len())?;
        return Ok(pair.map(|(index, entry)| (shaders[index].clone(), entry)).into());
    }

    let shader = shaders.remove(0);
    let mut entries = Vec::from_iter(candidates.into_iter().map(|(_, entry)| entry));
    if entries.iter().any(|entry| entry.stage == own.stage) {
        entries.retain(|entry| entry.stage == own.stage);
    }
    let of_stage = |stage: Stage| Vec::from_iter(entries.iter().filter(|entry| entry.stage == Some(stage)));
    let chosen =
        match (&of_stage(Stage::Compute)[..], &of_stage(Stage::Vertex)[..], &of_stage(Stage::Fragment)[..]) {
            ([], &[vertex], &[fragment]) if is_fed(builder, &shader, vertex, fragment)? => {
                return Ok(vec![(shader.clone(), vertex.clone()), (shader, fragment.clone())]);
            }
            (&[only], _, _) | ([], _, &[only]) | ([], &[only], []) => only.clone(),
            _ => shader.get().entries.choose(names.first().map(String::as_str))?,
        };
    if !matches!(chosen.stage, Some(Stage::Compute | Stage::Vertex | Stage::Fragment)) {
        return Err(error!(Usage, "{chosen} cannot be run: only compute, vertex and fragment shaders can")
            .help(format!("{INSTRUMENT} prepares any stage for your own application")));
    }
    Ok(vec![(shader, chosen)])
}

/// Of a pass that was given two shaders or two names.
fn pair(candidates: &[Candidate], names: &[String], shaders: usize) -> Result<[Candidate; 2]> {
    let mut listed = Vec::from_iter(candidates.iter().map(|(_, entry)| entry.to_string()));
    if names.len() > 1 {
        listed.sort();
        listed.dedup();
    }
    let listed = listed.join(", ");
    let only = |stage: Stage, other_than: Option<usize>| {
        let is_free = |index: usize| shaders == 1 || Some(index) != other_than;
        let mut found = Vec::from_iter(
            candidates.iter().filter(|(index, entry)| entry.stage == Some(stage) && is_free(*index)),
        );
        if found.iter().any(|(_, entry)| names.contains(&entry.name)) {
            found.retain(|(_, entry)| names.contains(&entry.name));
        }
        match found[..] {
            [] => Err(error!(
                Usage,
                "two shaders make one pass only as a vertex and a fragment shader, and these are {listed}"
            )
            .help(format!("to run one after the other, give the second as {NEXT_PASS}"))),
            // One file may stand for both stages.
            [first, ..] if found.iter().all(|(_, entry)| entry.name == first.1.name) => Ok(first.clone()),
            _ => Err(error!(Usage, "the draw has several {stage} shaders: {listed}")
                .help(format!("choose two with {ENTRY}"))),
        }
    };
    ensure!(shaders <= 2 && names.len() <= 2, Usage, "a pass has at most two shaders, not {listed}");
    let vertex = only(Stage::Vertex, None)?;
    Ok([vertex.clone(), only(Stage::Fragment, Some(vertex.0))?])
}

/// With no vertices, a module's draw would show nothing. Its fragment shader then runs alone.
fn is_fed(
    builder: &mut PlanBuilder,
    shader: &PassShader,
    vertex: &EntryPoint,
    fragment: &EntryPoint,
) -> Result<bool> {
    let (asked, shader) = (builder.asked, shader.get());
    let (options, own) = (asked.options, &asked.passes[0]);
    let constants = ConstantValues::new(shader, &Default::default());
    let mut ports = Reflector { shader, entry: vertex }.ports(StorageClass::Input, &constants)?;
    ports.retain(|port| port.is_used);
    let names = Vec::from_iter(ports.iter().flat_map(port_names).map(|(name, _)| name));
    let starts = |path: &str| names.iter().any(|name| path.split('[').next() == Some(name));
    let is_asked_for = options.vertices.or(own.vertices).or(own.instances).is_some()
        || options.indices.is_some()
        || own.indices.is_some()
        || options.filter_of_vertices().is_set();
    if ports.is_empty()
        || is_asked_for
        || asked.passes.len() > 1
        || asked.settings().any(|one| starts(one.name))
    {
        return Ok(true);
    }
    let text = format!("`{}` runs alone, since `{}` was given no vertices", fragment.name, vertex.name);
    let help = format!("to draw, give `{}` with {SET}, or give {VERTICES}", names[0]);
    builder.warnings.push(Diagnostic::new(text).help(help));
    Ok(false)
}
