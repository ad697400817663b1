//! Runs shaders with no host program: binds their resources from reflection, dispatches or draws, and
//! repeats with a larger log until every message fits. A [`Job`] is one shader, and a [`Plan`] many passes.
//!
//! ```no_run
//! use vkprintf::run::{Device, Job, RunOptions};
//!
//! # let words: Vec<u32> = Vec::new();
//! let job = Job::new(&words, &RunOptions::default())?;
//! let outcome = Device::open(None)?.run(&job)?;
//! for message in outcome.log().messages() {
//!     print!("{message}");
//! }
//! # Ok::<(), vkprintf::Error>(())
//! ```

pub(crate) mod capture;
pub(crate) mod compare;
pub(crate) mod compile;
mod device;
pub(crate) mod execute;
mod interrupt;
mod job;
mod launch;
mod options;
mod outcome;
mod overruns;
pub(crate) mod pass;
mod plan;
#[cfg(feature = "cli")]
pub(crate) mod plot;
#[cfg(feature = "cli")]
pub(crate) mod record;
mod references;
pub(crate) mod resolve;
#[cfg(feature = "cli")]
mod tool_results;
mod tools;

pub use capture::Capture;
pub use compile::CompiledPlan;
pub use device::{Device, DeviceInfo};
pub use interrupt::Interrupt;
pub use job::Job;
pub use options::{Order, RunOptions, Series};
pub use outcome::{Outcome, Status};
pub use pass::{Blending, Pass};
pub use plan::Plan;

pub use crate::data::{Contents, Data};
pub use crate::passes::sanitize::{Allow, Check, Checks, Finding, OtherAccess, Reached, Unchecked};
