//! Passes that keep a shader right on a driver with a [quirk](crate::quirks::Quirks). Each does nothing
//! for a driver without its quirk.

pub mod align_barriers;
pub mod delay_depth_test;
pub mod drop_hints;
pub mod end_absent_lanes;
pub mod end_after_emits;
pub mod expand_copies;
pub mod expand_packs;
pub mod hold_loop_reads;
pub mod limit_nesting;
pub mod localize_state;
pub mod probe_loops;
pub mod reload_images;
