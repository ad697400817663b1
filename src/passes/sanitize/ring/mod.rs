//! The checks of modules whose events come through a ring, mixed with those of other dispatches.

pub mod checker;
pub mod workgroups;
