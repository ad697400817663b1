//! glslang finds a binding only for a resource that is used. One that is not, and states none, gets
//! binding 0, where it would pass for a view of the resource that is there.
//!
//! So glslang is told to shift every binding that is stated or found. What is left at 0 has none yet.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::Shader;
use crate::spirv::{Decoration, Id, view};

pub(in crate::frontend) const SHIFT: u32 = 1;

/// Takes the shift back, and gives each resource with no binding the lowest that is free in its set.
pub(in crate::frontend) fn mend(shader: &mut Shader) {
    let placed = |id: Id| {
        let (set, shifted) = shader.annotations.binding(id)?;
        Some((id, set, shifted.checked_sub(SHIFT)))
    };
    let resources: Vec<(Id, u32, Option<u32>)> =
        shader.globals.variables().filter_map(|variable| placed(variable.id)).collect();
    let taken: FxHashSet<(u32, u32)> =
        resources.iter().filter_map(|&(_, set, binding)| Some((set, binding?))).collect();
    let mut untried = FxHashMap::default();
    let mut next_free = |set: u32| {
        let bindings = untried.entry(set).or_insert(0..);
        bindings.find(|&binding| !taken.contains(&(set, binding))).expect("few of all the numbers are taken")
    };

    let placing = [Decoration::Binding, Decoration::DescriptorSet];
    let is_placing = |one: view::Decorate| placing.iter().any(|&kind| one.decoration == kind);
    shader.annotations.remove_where(|one| view::Decorate::of(one).is_some_and(is_placing));
    for (id, set, binding) in resources {
        shader.annotations.decorate(id, Decoration::Binding, &[binding.unwrap_or_else(|| next_free(set))]);
        shader.annotations.decorate(id, Decoration::DescriptorSet, &[set]);
    }
}

#[cfg(test)]
mod tests {
    use super::super::from_glslang;
    use crate::ir::Shader;

    const SOURCE: &str = "#version 460
    buffer A { uint n; } used;
    buffer B { uint n; } unused;
    layout(binding = 0) buffer C { uint n; } stated;
    layout(binding = 0) buffer D { float f; } view;
    uniform E { uint n; } block;
    layout(r32f) uniform image2D picture;
    layout(set = 1) uniform sampler2D elsewhere;
    void main() { used.n = 1u; }";

    fn bindings(shader: &Shader) -> [(u32, u32); 7] {
        ["used", "unused", "stated", "view", "block", "picture", "elsewhere"].map(|name| {
            let named = shader.globals.variables().find(|one| shader.annotations.name(one.id) == Some(name));
            shader.annotations.binding(named.unwrap().id).unwrap()
        })
    }

    #[test]
    fn is_still_needed() {
        assert_eq!(bindings(&from_glslang(SOURCE))[1], (0, 0));
    }

    #[test]
    fn a_resource_that_states_no_binding_gets_its_own_and_stated_ones_stay() {
        let mut shader = from_glslang(SOURCE);
        super::mend(&mut shader);
        assert_eq!(bindings(&shader), [(0, 1), (0, 2), (0, 0), (0, 0), (0, 3), (0, 4), (1, 0)]);
    }
}
