//! Runs a plan on a device.

pub mod checks;
pub mod delivery;
pub mod device_limits;
pub mod executor;
pub mod fit;
pub mod retry;
pub mod schedule;
pub mod snapshot;
pub mod waiter;
