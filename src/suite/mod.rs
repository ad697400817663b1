//! Test files: shaders whose comments say what must happen. `docs/testing.md` gives the directives.
//!
//! Each run is a child `vkprintf run`, so that one hang or crash costs one test.

mod bless;
mod compare;
mod directives;
mod discover;
mod file;
mod findings;
mod harness;
mod json_report;
mod junit;
mod launcher;
mod requires;

pub use bless::rewrite;
pub use discover::{Found, discover, discover_under, read_all, unpack_built_in};
pub use file::Test;
pub use harness::{Goal, Harness, Report, Verdict};
pub use json_report::{RunFacts, write_json_report};
pub use junit::write_junit;
pub use launcher::Launcher;
#[cfg(target_os = "linux")]
pub use launcher::{Request, server::FLAG as SERVER_FLAG};
pub use requires::unmet;

/// Starts each of the validation layer's errors. They fail a test whatever its exit code.
pub const VALIDATION_MARK: &str = "validation layer: ";
/// Starts the error of a run that lost its device.
pub const LOST_DEVICE: &str = "the device was lost or reset";
