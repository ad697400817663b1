//! Tests that may hang or crash a driver, and those that are about lavapipe itself. None uses a GPU.
//!
//! Modules are named as in `tests/device`, so that `scripts/test` chooses from both with the same filters.

mod abort_barriers;
mod compiling;
mod driver_faults;
mod endings;
#[cfg(has_layer)]
mod exec;
#[cfg(target_os = "linux")]
mod faults;
mod live;
mod many_calls;
mod recorder;
mod runner;
mod sanitize;
#[cfg(target_os = "linux")]
mod signals;
mod steps;

#[path = "../support/mod.rs"]
mod support;

/// For a test that does not choose lavapipe by name.
fn assert_no_gpu() {
    let gpu = vkprintf::run::Device::list().unwrap().into_iter().find(|device| device.kind != "CPU");
    assert!(
        gpu.is_none(),
        "this test is not for a GPU: run `scripts/test`, or choose a CPU driver with VK_DRIVER_FILES"
    );
}
