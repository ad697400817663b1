//! `run --capture`: saves a run before it starts, so that a crash loses nothing, and again with its results.

use anyhow::{Result, ensure};

use super::args::RunArgs;
use super::run::output_files;
use super::stop::LEFTOVERS;
use crate::files;
use crate::run::Capture;
use crate::run::capture::folder::Destination;

/// Fails, before any work is done, if the capture would overwrite anything but a capture.
pub fn check_destination(args: &RunArgs) -> Result<()> {
    let Some(folder) = &args.captures.capture else { return Ok(()) };
    let destination = Destination::new(folder)?;
    for (flag, path) in output_files(args) {
        ensure!(
            !files::identity(path).starts_with(destination.path()),
            "{flag} would write {} into the capture, which must have its folder to itself",
            path.display()
        );
    }
    Ok(())
}

/// Does nothing without `--capture`.
pub fn save(args: &RunArgs, capture: impl FnOnce() -> crate::Result<Capture>) -> Result<()> {
    let Some(folder) = &args.captures.capture else { return Ok(()) };
    let destination = Destination::new(folder)?;
    let (staging, _listed) =
        LEFTOVERS.path(|| destination.make_staging()).map_err(destination.cannot_write())?;
    destination.fill(staging.path(), &capture()?.0)?;
    // A signal must not sweep the staging folder away while the only whole capture is in it.
    let sweeping = LEFTOVERS.lock();
    let committed = destination.commit(staging.path());
    drop(sweeping);
    Ok(committed?)
}
