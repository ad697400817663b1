//! What the layer shares with the parent's module of this name.

#[path = "../src/vulkan/codec.rs"]
pub mod codec;
#[allow(dead_code, reason = "the parent uses the rest")]
#[path = "../src/vulkan/samples/mod.rs"]
pub mod samples;
#[path = "../src/vulkan/state.rs"]
pub mod state;
#[path = "../src/vulkan/structures.rs"]
pub mod structures;
#[allow(dead_code, reason = "the parent uses the rest")]
#[path = "../src/vulkan/texels.rs"]
pub mod texels;
