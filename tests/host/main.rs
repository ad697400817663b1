//! Tests that need compilers or the binary, but no device.

mod api_errors;
mod bad_input;
#[cfg(unix)]
mod compilers;
mod lowering;
mod modules;
mod passes;
mod printer;
mod robustness;

#[path = "../support/mod.rs"]
mod support;
