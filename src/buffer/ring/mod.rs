//! The ring: a log that the host empties while shaders write to it. `docs/formats.md` has the protocol.

#[cfg_attr(not(has_layer), allow(dead_code, reason = "only the lowering is built"))]
pub mod layout;
#[cfg(has_layer)]
mod reader;
#[cfg(all(test, has_layer))]
mod tests;

#[cfg(has_layer)]
pub use reader::{Batch, Reader};
