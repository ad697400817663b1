//! Tests that need compilers or the binary, but no device.

mod api_errors;
mod lowering;
#[allow(dead_code, reason = "the device tests use the rest")]
#[path = "../device/support.rs"]
mod support;
