//! Tests that need compilers or the binary, but no device.

mod lowering;
#[allow(dead_code, reason = "the device tests use the rest")]
#[path = "../device/support.rs"]
mod support;
