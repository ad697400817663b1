//! Many passes and steps, on resources that stay on the device.

use std::sync::Arc;

use super::resolve::resolved::Resolved;
use super::{Pass, RunOptions, resolve};
use crate::format::Registry;
use crate::{Diagnostic, Result};

/// Passes and their inputs, checked and lowered. It can run any number of times, on any device.
///
/// ```no_run
/// use vkprintf::run::{Data, Device, Pass, Plan, RunOptions};
///
/// # let (forces, motion): (Vec<u32>, Vec<u32>) = Default::default();
/// let mut options = RunOptions::default();
/// options.steps = Some(500);
/// options.set.push(("now".into(), Data::from_file("start.npy")?));
/// options.swaps.push(("now".into(), "next".into()));
///
/// let plan = Plan::new(vec![Pass::new(&forces)?, Pass::new(&motion)?], &options)?;
/// Device::open(None)?.stream_plan(&plan, |message| println!("{:?}: {message}", message.step()))?;
/// # Ok::<(), vkprintf::Error>(())
/// ```
#[derive(Clone)]
pub struct Plan(pub(crate) Arc<Resolved>);

impl Plan {
    /// Every step runs the passes in this order. Bad names and values, and passes that do not fit
    /// together, are found here, before any device is opened.
    pub fn new(passes: Vec<Pass>, options: &RunOptions) -> Result<Self> {
        resolve::resolve(passes, options).map(Arc::new).map(Self)
    }

    /// The formats of all its shaders, which decode a saved log.
    pub fn formats(&self) -> &Registry {
        &self.0.formats
    }

    /// About its shaders and their inputs.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }
}
