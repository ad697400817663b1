//! Refuses a module that `lower` has written, whose messages and aborts would go to a log that nobody reads.

use super::Draft;
use super::survey::Survey;
use crate::Result;
use crate::api_names::READ_BACK;
use crate::diagnostic::error;
use crate::ir::analysis::usage;
use crate::passes::{LOG_VARIABLE, is_writer_name};

/// One whose log is a descriptor may run, if the caller reads that back.
pub fn check(draft: &Draft, survey: &Survey) -> Result<()> {
    let shader = survey.shader.get();
    let functions = usage::functions(shader, &survey.entry);
    if !functions.iter().filter_map(|function| shader.annotations.name(function.id())).any(is_writer_name) {
        return Ok(());
    }
    let log = survey.resources.iter().find(|resource| resource.name.as_deref() == Some(LOG_VARIABLE));
    let help = match log.and_then(|log| log.binding) {
        Some((set, binding)) => {
            let names = [format!("{set}.{binding}"), LOG_VARIABLE.to_owned()];
            if draft.wishes.options.read_back.iter().any(|name| names.contains(name)) {
                return Ok(());
            }
            format!("run the original, or keep the log with {READ_BACK} {set}.{binding} and decode it")
        }
        None => "run the original".to_owned(),
    };
    Err(error!(Usage, "the module is already lowered, so its messages and aborts would not be shown")
        .help(help))
}
