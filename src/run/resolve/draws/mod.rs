//! What only a draw has: vertices, targets, and the inputs of a fragment shader that runs alone.

pub mod attributes;
pub mod fullscreen;
pub mod mesh;
pub mod program_mesh;
pub mod shadertoy;
pub mod state;
pub mod targets;
#[cfg(all(test, feature = "frontend"))]
mod tests;
