//! What only a draw has: vertices, targets, and the inputs of a fragment shader that runs alone.

pub mod attributes;
pub mod fullscreen;
pub mod mesh;
pub mod shadertoy;
pub mod targets;
#[cfg(all(test, feature = "frontend"))]
mod tests;
