//! Tests of the binary and the harness. They need a device, `spirv-val`, `spirv-opt`,
//! `glslangValidator` and `slangc`, and fail without them; `scripts/test` installs all of these.
//!
//! A name ends in `on_a_cpu` if the test hangs or crashes a driver on purpose, or is about lavapipe.

mod abort_barriers;
mod abort_programs;
mod algorithms;
mod bad_input;
mod buffers;
mod capabilities;
mod compiling;
mod data_files;
mod driver_faults;
mod encodings;
mod endings;
#[cfg(has_layer)]
mod exec;
#[cfg(target_os = "linux")]
mod faults;
mod large_data;
mod live;
mod many_calls;
mod modules;
mod mutants;
mod passes;
mod runner;
mod samples;
mod sanitize;
#[cfg(target_os = "linux")]
mod signals;
mod steps;
mod threads;

#[path = "../support/mod.rs"]
mod support;

/// For a test that is `on_a_cpu`, and does not choose lavapipe by name.
fn assert_no_gpu() {
    let gpu = vkprintf::run::Device::list().unwrap().into_iter().find(|device| device.kind != "CPU");
    assert!(gpu.is_none(), "this test is not for a GPU: run `scripts/test`, or give `--skip on_a_cpu`");
}
