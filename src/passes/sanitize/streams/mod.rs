//! Events in streams, one for each invocation of a dispatch whose size is known.
//!
//! The dispatch runs a batch of workgroups at a time, each analyzed before the next, so that memory does
//! not grow with it.

pub mod allocator;
pub mod grid;
pub mod monitor;
