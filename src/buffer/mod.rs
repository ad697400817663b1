//! The log: the buffer that a lowered shader writes its messages to.
//!
//! Give the shader a buffer that [`reset`] has prepared, and [`decode`] it after the dispatch.
//! `docs/formats.md` states the layout.

mod decode;
pub(crate) mod layout;
mod message;
mod order;
mod write;

pub use decode::{Dropped, Log, decode, decode_damaged};
pub use layout::{reset, size_for_capacity};
pub use message::{Argument, Message};
