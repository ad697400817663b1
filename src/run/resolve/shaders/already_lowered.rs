//! Refuses a module that `lower` has written, whose messages and aborts would go to a log that nobody reads.

use super::reflected::ReflectedShader;
use crate::Result;
use crate::api_names::READ_BACK;
use crate::buffer::layout::MARKER_VALUE;
use crate::diagnostic::error;
use crate::ir::Function;
use crate::ir::analysis::{Provenance, usage};
use crate::run::resolve::PlanBuilder;
use crate::spirv::{Id, view};

/// One whose log is a descriptor may run, if the caller reads that back.
pub fn check(builder: &PlanBuilder, reflected: &ReflectedShader) -> Result<()> {
    let shader = reflected.shader.get();
    let code = usage::functions(shader, &reflected.entry).into_iter().flat_map(Function::instructions);
    // Names may have been stripped, but whatever writes to a log also stores its trailer's marker.
    let is_marker = |value: Id| shader.constants().bits(value) == Some(MARKER_VALUE.into());
    let Some(marking) = code.filter_map(view::Atomic::of).find(|atomic| atomic.value.is_some_and(is_marker))
    else {
        return Ok(());
    };
    let variable = Provenance::new(shader).path(marking.pointer).root;
    let log = reflected.resources.iter().find(|resource| resource.variable == variable);
    let help = match log.and_then(|log| log.binding) {
        Some((set, binding)) => {
            let names = Vec::from_iter(
                log.and_then(|log| log.name.clone()).into_iter().chain([format!("{set}.{binding}")]),
            );
            if builder.asked.options.read_back.iter().any(|name| names.contains(name)) {
                return Ok(());
            }
            format!("run the original, or keep the log with {READ_BACK} {set}.{binding} and decode it")
        }
        None => "run the original".to_owned(),
    };
    Err(error!(Usage, "the module is already lowered, so its messages and aborts would not be shown")
        .help(help))
}
