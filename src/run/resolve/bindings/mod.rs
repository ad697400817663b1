//! Gives each variable of a shader its resource, and finds which variables share one.

pub mod alias;
pub mod bind;
pub mod depth;
pub mod levels;
pub mod push;
pub mod request;
pub mod resource_type;
pub mod samplers;
pub mod sharing;
pub mod slots;
#[cfg(all(test, feature = "frontend"))]
mod tests;
