//! Warns of specialization constants whose defaults are not what their author would run with.

use rustc_hash::FxHashMap;

use crate::Diagnostic;
use crate::api_names::SET;
use crate::ir::analysis::usage;
use crate::ir::reflect::{Reflector, SpecConstant};
use crate::spirv::Id;

/// `given` has the constants that were set.
pub fn warnings(reflector: &Reflector, given: &FxHashMap<Id, u64>) -> Vec<Diagnostic> {
    let sizes = usage::workgroup_size_constants(reflector.shader, reflector.entry);
    let mut unset = reflector.spec_constants();
    unset.retain(|constant| !given.contains_key(&constant.id));
    unset.sort_by_key(|constant| constant.spec_id);
    unset.chunk_by(|a, b| a.spec_id == b.spec_id).filter_map(|sharers| warning(sharers, &sizes)).collect()
}

/// `sharers` have one id, so a host gives them one value. `sizes` has the workgroup's constant for each axis.
fn warning(sharers: &[SpecConstant], sizes: &[Id]) -> Option<Diagnostic> {
    let axis_of =
        |constant: &SpecConstant| Some(["x", "y", "z"][sizes.iter().position(|id| *id == constant.id)?]);
    let name_of = |constant: &SpecConstant| constant.name.clone().unwrap_or(format!("#{}", constant.spec_id));
    let default_of = |constant: &SpecConstant| constant.scalar.number(constant.default);
    let spell = |constant: &SpecConstant| match axis_of(constant) {
        Some(axis) => format!("the workgroup's size in {axis} is {}", default_of(constant)),
        None => format!("`{}` is {}", name_of(constant), default_of(constant)),
    };
    // The author's own constant has the default that was meant. glslang may repeat the size's, with no name.
    let size = sharers.iter().find(|one| axis_of(one).is_some());
    let is_own =
        |one: &&SpecConstant| size.is_none_or(|size| one.name.is_some() || one.default != size.default);
    let meant = sharers.iter().find(is_own).or(size)?;
    let id = meant.spec_id;
    if let Some(other) = size.into_iter().chain(sharers).find(|other| other.default != meant.default) {
        let message =
            format!("{} but {}: they share constant id {id}, which is not set", spell(meant), spell(other));
        let cure =
            format!("give both one value with {SET} {}={}", quoted(&name_of(meant)), default_of(meant));
        return Some(Diagnostic::new(message).help(cure));
    }
    let has_no_default = axis_of(meant).is_some() && meant.name.is_none() && meant.default == 1;
    has_no_default.then(|| {
        Diagnostic::new(format!("{}, since constant id {id} is not set", spell(meant)))
            .help(format!("give the size with {SET} '#{id}'=N"))
    })
}

/// A shell takes a word that starts with `#` for a comment.
fn quoted(name: &str) -> String {
    if name.starts_with('#') { format!("'{name}'") } else { name.to_owned() }
}
