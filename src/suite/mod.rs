//! Test files: shaders whose comments say what must happen. `docs/testing.md` gives the directives.
//!
//! Each run is a child `vkprintf run`, so that one hang or crash costs one test.

mod bless;
mod compare;
mod directives;
mod discover;
mod harness;
mod junit;

pub use directives::Test;
pub use discover::{Found, discover, discover_under, unpack_built_in};
pub use harness::{Harness, Report, Verdict};
pub use junit::write_junit;

/// Starts each of the validation layer's errors. They fail a test whatever its exit code.
pub const VALIDATION_MARK: &str = "validation layer: ";
