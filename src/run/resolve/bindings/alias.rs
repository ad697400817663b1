//! Finds the variables that are views of one resource, and parts those that only share a name.

use rustc_hash::FxHashMap;

use crate::Result;
use crate::diagnostic::error;
use crate::ir::layout::{Layout, Shape};
use crate::ir::reflect::{Resource, ResourceKind};

/// Each resource's variables. Those in use come first, so that the first decides on the binding.
pub fn groups(resources: &[Resource], has_registers: bool) -> Vec<Vec<&Resource>> {
    let (used, unused): (Vec<&Resource>, Vec<&Resource>) = resources.iter().partition(|one| one.is_used);
    let mut groups: Vec<Vec<&Resource>> = Vec::new();
    for resource in used.into_iter().chain(unused) {
        match groups.iter_mut().find(|group| aliases(group[0], resource, has_registers)) {
            Some(group) => group.push(resource),
            None => groups.push(vec![resource]),
        }
    }
    groups
}

/// Variables that take the same descriptor at one binding are views of it, but for HLSL's `t0` and `u0`.
fn aliases(a: &Resource, b: &Resource, has_registers: bool) -> bool {
    let is_at_one_binding =
        a.binding.is_some() && a.binding == b.binding && a.array.is_some() == b.array.is_some();
    let is_counter = |one: &Resource| one.name.as_ref().is_some_and(|name| name.ends_with("@count"));
    let is_one_register = || {
        let is_one_variable = a.name.is_some() && a.name == b.name;
        let is_one_class = a.is_read_only == b.is_read_only && !is_counter(a) && !is_counter(b);
        is_one_variable || is_one_class || (a.is_aliased && b.is_aliased)
    };
    // glslang puts whatever is unused and has no stated place at binding 0.
    let may_be_unplaced = !b.is_used
        && b.binding == Some((0, 0))
        && (has_registers || !matches!(b.kind, ResourceKind::Buffer { .. }));
    is_at_one_binding
        && !may_be_unplaced
        && take_one_descriptor(a, b)
        && (!has_registers || is_one_register())
}

fn take_one_descriptor(a: &Resource, b: &Resource) -> bool {
    use ResourceKind::{Buffer, Image};
    match (&a.kind, &b.kind) {
        (Buffer { storage, .. }, Buffer { storage: other, .. }) => storage == other,
        (
            Image { image, texel, combined },
            Image { image: other, texel: other_texel, combined: other_combined },
        ) => (image, texel, combined, a.compares) == (other, other_texel, other_combined, b.compares),
        _ => false,
    }
}

/// Fails for variables at one binding that a host could give one resource, but that a run cannot.
pub fn check_none_are_apart(groups: &[Vec<&Resource>]) -> Result<()> {
    let is_storage = |one: &Resource| match one.kind {
        ResourceKind::Buffer { storage, .. } => storage.then_some("buffers"),
        ResourceKind::Image { image, .. } => image.storage.then_some("images"),
        _ => None,
    };
    let mut first_at = FxHashMap::default();
    for resource in groups.iter().map(|views| views[0]).filter(|one| one.is_used) {
        let Some(key @ (_, kind)) = resource.binding.zip(is_storage(resource)) else { continue };
        if let Some(first) = first_at.insert(key, resource) {
            let (a, b) = (first.display_name(), resource.display_name());
            return Err(error!(Usage, "`{a}` and `{b}` share a binding, but are {kind} of two kinds")
                .help("views of one resource need the same format, and must both be arrays or neither"));
        }
    }
    Ok(())
}

/// The descriptor arrays that have this one's name, as the views of Slang's heap do. Empty if it is alone.
pub fn namesakes<'a>(resources: &'a [Resource], resource: &Resource) -> Vec<&'a Resource> {
    let is_namesake =
        |one: &&Resource| one.array.is_some() && one.name.is_some() && one.name == resource.name;
    let all: Vec<&Resource> = resources.iter().filter(is_namesake).collect();
    if all.len() > 1 { all } else { Vec::new() }
}

/// A name of its own for one of several namesakes, such as `heap#2`.
pub fn numbered_name(resources: &[Resource], resource: &Resource) -> Option<String> {
    let index = namesakes(resources, resource).iter().position(|one| one.variable == resource.variable)?;
    Some(format!("{}#{}", resource.display_name(), index + 1))
}

/// What a resource holds, in a few words.
pub fn describe(resource: &Resource) -> String {
    fn first_scalar(layout: &Layout) -> String {
        match &layout.shape {
            Shape::Leaf(leaf) => leaf.described(),
            Shape::Array { element, .. } => first_scalar(element),
            Shape::Struct(members) if !members.is_empty() => first_scalar(&members[0].layout),
            _ => "no number".to_owned(),
        }
    }
    match &resource.kind {
        ResourceKind::Buffer { layout, .. } | ResourceKind::PushConstants(layout) => {
            format!(
                "{}buffers that start with {}",
                if resource.is_read_only { "read-only " } else { "" },
                first_scalar(layout)
            )
        }
        ResourceKind::Image { image, .. } if image.storage => "storage images".to_owned(),
        ResourceKind::Image { .. } => "textures".to_owned(),
        ResourceKind::Sampler => "samplers".to_owned(),
    }
}
