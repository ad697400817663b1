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

/// An early end to a run. Dispatches count the passes of all steps.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the command line's tools end a run early"))]
pub enum Stop {
    /// When so many have run.
    After(u64),
    /// As the one with this number is about to run. Every buffer is then read back, with no regard to swaps.
    Before(u64),
}
