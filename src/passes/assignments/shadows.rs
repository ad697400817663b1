//! slangc keeps a variable in SSA values, and in slots that it shares with other variables. Going by their
//! names, a trace would miss some assignments, and show others under the wrong name or line.
//!
//! With `-g2` each variable also gets a shadow, which takes every assignment. That is shown in its place.

use rustc_hash::FxHashSet;

use crate::ir::Shader;
use crate::spirv::{Id, view};

pub const PREFIX: &str = "_dbgvar_";

#[derive(Default)]
pub struct Adopted {
    pub shadows: FxHashSet<Id>,
    /// The values and variables that they stand for.
    pub shadowed: FxHashSet<Id>,
}

/// Gives each shadow its variable's name.
pub fn adopt(shader: &mut Shader) -> Adopted {
    let (mut shadows, mut shadowed): (Vec<(Id, String)>, FxHashSet<Id>) = Default::default();
    for function in shader.functions.iter() {
        let named = || {
            function.instructions().filter_map(|one| Some((one.result, shader.annotations.name(one.result)?)))
        };
        let own = Vec::from_iter(named().filter_map(|(id, name)| Some((id, name.strip_prefix(PREFIX)?))));
        let names: FxHashSet<&str> = own.iter().map(|&(_, name)| name).collect();
        shadowed.extend(named().filter(|(_, name)| names.contains(name)).map(|(id, _)| id));
        shadows.extend(own.into_iter().map(|(id, name)| (id, name.to_owned())));
    }
    if shadows.is_empty() {
        return Adopted::default();
    }
    let renamed: FxHashSet<Id> = shadows.iter().map(|&(id, _)| id).collect();
    shader
        .annotations
        .remove_where(|one| view::Name::of(one).is_some_and(|name| renamed.contains(&name.target)));
    shadows.iter().for_each(|(id, name)| shader.annotations.set_name(*id, name));
    Adopted { shadows: renamed, shadowed }
}
