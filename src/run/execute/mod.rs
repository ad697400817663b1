//! Runs a compiled plan on a device.
//!
//! [`retry`] has the one loop that starts a run again. Each time round, an [`executor`] makes one attempt
//! from the first step, and [`delivery`] hands the messages over as they come.

mod checks;
pub mod delivery;
pub mod device_limits;
pub mod ended;
mod executor;
pub mod fit;
mod log_sizes;
mod pace;
pub mod retry;
mod schedule;
mod snapshot;
mod splitter;
pub mod subgroup_size;
mod submitter;
pub mod tool_blobs;
