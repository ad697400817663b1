//! A whole run as owned data, and the folder that stores it. `docs/captures.md` gives the format.
//!
//! A capture holds no lowered code and nothing that reflection can tell, so it opens in any later release.
//! A folder may come from anyone: [`folder`] reads no file outside it, [`check`] holds the numbers together,
//! and `resolve` holds them to the shaders.

mod check;
mod check_state;
pub(crate) mod folder;
pub(crate) mod manifest;
mod packing;
pub(crate) mod paths;

use std::path::Path;

use crate::Result;
use manifest::Manifest;

/// A run that can be saved, moved and run again: each module as it was before lowering, each resource's
/// first contents, the launches, and perhaps the results.
///
/// ```no_run
/// use vkprintf::run::{Capture, Checks, Device, Job, Plan, RunOptions};
///
/// # let words: Vec<u32> = Vec::new();
/// let mut options = RunOptions::default();
/// options.keep_results = true;
/// let mut device = Device::open(None)?;
/// device.run(&Job::new(&words, &options)?)?.capture()?.save("bug")?;
///
/// options.sanitize = Checks::ALL;
/// let plan = Plan::from_capture(&Capture::open("bug")?, &options)?;
/// println!("{:?}", device.run_plan(&plan)?.findings());
/// # Ok::<(), vkprintf::Error>(())
/// ```
#[derive(Clone)]
pub struct Capture(pub(crate) Manifest);

impl Capture {
    /// Reads a capture's folder whole. It fails on one that is damaged, or that a later release wrote.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        folder::read(folder.as_ref()).map(Self)
    }

    #[cfg(has_layer)]
    pub(crate) fn checked(manifest: Manifest) -> Result<Self> {
        check::check(&manifest).map(|()| Self(manifest))
    }

    /// Writes the folder whole or not at all. One that exists must be empty, or hold only a capture.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<()> {
        let destination = folder::Destination::new(folder.as_ref())?;
        let staging = destination.make_staging().map_err(destination.cannot_write())?;
        destination.fill(staging.path(), &self.0)?;
        destination.commit(staging.path())
    }
}
