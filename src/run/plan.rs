//! Many passes and steps, on resources that stay on the device.

use std::sync::Arc;

use super::capture::manifest::Manifest;
use super::compile::{self, Build, CompileTarget, CompiledPlan};
use super::resolve::captured::describe::describe;
use super::resolve::captured::passes;
use super::resolve::resolved::Resolved;
use super::{Capture, Pass, RunOptions, resolve};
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
        Self::resolve(passes, options, None)
    }

    /// The captured run, with the options on top: a value, a size or a number of steps takes the place of
    /// the capture's own.
    pub fn from_capture(Capture(capture): &Capture, options: &RunOptions) -> Result<Self> {
        passes::check_overrides(capture, options.set.iter())?;
        Self::resolve(passes::of_capture(capture, options)?, options, Some(capture))
    }

    /// The first passes are those of the capture, if there is one.
    pub(crate) fn resolve(
        passes: Vec<Pass>,
        options: &RunOptions,
        capture: Option<&Manifest>,
    ) -> Result<Self> {
        resolve::resolve(passes, options, capture).map(Arc::new).map(Self)
    }

    /// Its capture, with no results; see [`Outcome::capture`](super::Outcome::capture).
    pub fn capture(&self) -> Result<Capture> {
        describe(&self.0, None, &[]).map(Capture)
    }

    /// Lowers it with no device, as for a GPU with no quirks. That finds a trace which matches nothing, and
    /// each format that does not fit its arguments.
    pub fn compile(&self) -> Result<CompiledPlan> {
        compile::compile(&self.0, CompileTarget::default(), Build::Plain, Vec::new())
    }
}
