//! Passes that fit a module to the one pipeline that it will go into.

pub mod assign_bindings;
pub mod measure_overruns;
pub mod strip_debug_info;
mod unused_features;
