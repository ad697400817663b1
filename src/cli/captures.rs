//! `run --capture`: saves a run before it starts, so that a crash loses nothing, and again with its results.

use std::path::Path;

use anyhow::{Result, ensure};

use super::args::RunArgs;
use super::run::output_files;
use super::stop::LEFTOVERS;
use super::{replay, report};
use crate::run::capture::folder::Destination;
use crate::run::{Capture, Outcome, Plan, Status};
use crate::{Diagnostic, files};

/// Fails, before any work is done, if the capture would overwrite anything but a capture.
pub fn check_destination(args: &RunArgs) -> Result<()> {
    let Some(folder) = &args.captures.capture else { return Ok(()) };
    let destination = Destination::new(folder)?;
    ensure!(
        !(args.captures.expect_captured && replaces_its_source(args)),
        "--capture would overwrite the results that --expect-captured compares with; name another folder"
    );
    for (flag, path) in output_files(args) {
        ensure!(
            !files::identity(path).starts_with(destination.path()),
            "{flag} would write {} into the capture, which must have its folder to itself",
            path.display()
        );
    }
    Ok(())
}

/// Whether the run is that of the very capture which it is to write.
pub fn replaces_its_source(args: &RunArgs) -> bool {
    let source = replay::folder_of(&args.shaders[0]).map(files::identity);
    source.is_some() && source == args.captures.capture.as_deref().map(files::identity)
}

/// A capture that is being run again is kept until that has ended.
pub fn save_before(args: &RunArgs, plan: &Plan) -> Result<()> {
    match &args.captures.capture {
        Some(folder) if !replaces_its_source(args) => save(folder, &plan.capture()?),
        _ => Ok(()),
    }
}

pub fn save_after(args: &RunArgs, outcome: &Outcome) -> Result<()> {
    let Some(folder) = &args.captures.capture else { return Ok(()) };
    let capture = outcome.capture()?;
    if capture.0.status.is_some() {
        return save(folder, &capture);
    }
    let shown = folder.display();
    let state = if replaces_its_source(args) { "is left as it was" } else { "has no results" };
    let warning = match outcome.spoiled_for_a_capture() {
        Some(cause) if outcome.status() == Status::Ok => {
            Diagnostic { message: format!("the capture {shown} {state}: {}", cause.message), ..cause }
        }
        _ if replaces_its_source(args) => {
            Diagnostic::new(format!("the capture {shown} {state}, since this run gave no results"))
        }
        _ => return Ok(()),
    };
    report::warnings(&[warning]);
    Ok(())
}

fn save(folder: &Path, Capture(manifest): &Capture) -> Result<()> {
    let destination = Destination::new(folder)?;
    let (staging, _listed) =
        LEFTOVERS.path(|| destination.make_staging()).map_err(destination.cannot_write())?;
    destination.fill(staging.path(), manifest)?;
    // A signal must not sweep the staging folder away while the only whole capture is in it.
    let sweeping = LEFTOVERS.lock();
    let committed = destination.commit(staging.path());
    drop(sweeping);
    Ok(committed?)
}
