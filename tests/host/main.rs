//! Tests that need compilers or the binary, but no device.

mod api_errors;
mod lowering;
mod modules;
mod printer;
mod robustness;

#[path = "../support/mod.rs"]
mod support;
