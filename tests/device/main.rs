//! Tests of the binary and the harness. They need a device, `spirv-val`, `spirv-opt`,
//! `glslangValidator` and `slangc`, and fail without them; `scripts/test` installs all of these.
//!
//! All are safe on a GPU. One that may hang or crash a driver goes in `tests/hangs`.

mod abort_barriers;
mod abort_programs;
mod algorithms;
mod allow;
mod bad_input;
mod buffers;
mod capabilities;
mod captures;
mod compiling;
mod coverage;
mod data_files;
mod driver_faults;
mod encodings;
mod endings;
#[cfg(has_layer)]
mod exec;
#[cfg(target_os = "linux")]
mod faults;
#[cfg(target_os = "linux")]
mod gpus;
mod large_data;
mod live;
mod many_calls;
mod model;
mod modules;
mod mutants;
mod passes;
mod plots;
mod recorder;
mod runner;
mod samples;
mod sanitize;
#[cfg(target_os = "linux")]
mod signals;
mod steps;
mod subgroups;
mod threads;

#[path = "../support/mod.rs"]
mod support;
