//! Chooses each pass's entry points, and reflects them.

pub mod already_lowered;
pub mod entries;
pub mod linkage;
pub mod reflected;
#[cfg(all(test, feature = "frontend"))]
mod tests;
pub mod unset_constants;
