//! Fills the resources with the caller's values, and says what changes between steps.

pub mod each;
pub mod inputs;
pub mod names;
pub mod swap;
#[cfg(all(test, feature = "frontend"))]
mod tests;
pub mod unchosen_sizes;
