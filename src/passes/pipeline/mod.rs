//! Passes that fit a module to the one pipeline that it will go into.

pub mod allow_regions;
pub mod assign_bindings;
mod descriptor_index;
pub mod exact_lengths;
pub mod measure_overruns;
pub mod offset_groups;
pub mod strip_debug_info;
pub mod translate_addresses;
mod unused_features;
