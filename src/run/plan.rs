//! Many passes and steps, on resources that stay on the device.

use std::sync::Arc;

use super::compile::{self, Compiled, Target};
use super::resolve::resolved::Resolved;
use super::{Pass, RunOptions, resolve};
use crate::Result;

/// Passes and their inputs, with every name resolved. It is lowered for each device that it runs on.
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

    /// Lowers it with no device, as for a GPU with no quirks. That finds a trace which matches nothing, and
    /// each format that does not fit its arguments.
    pub fn compile(&self) -> Result<Compiled> {
        compile::compile(&self.0, Target::default(), Vec::new())
    }
}
