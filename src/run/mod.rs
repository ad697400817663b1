//! Runs a compute or fragment shader with no host program: binds its resources from reflection,
//! dispatches it, and repeats with a larger log until every message fits.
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

mod alias;
mod attempt;
mod bind;
mod checks;
pub(crate) mod compare;
mod device;
mod fit;
mod fullscreen;
mod hazards;
mod inputs;
mod inspect;
mod interrupt;
mod job;
mod launch;
mod options;
mod outcome;
pub(crate) mod plan;
mod samplers;
mod snapshot;
mod step;
mod unset_constants;
mod waiter;

pub use device::{Device, DeviceInfo};
pub use interrupt::Interrupt;
pub use job::Job;
pub use options::{Order, RunOptions};
pub use outcome::{Outcome, Status};

pub use crate::data::{Contents, Data};
pub use crate::sanitize::{Check, Checks, Finding, OtherAccess};
