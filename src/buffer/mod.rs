//! The log: the buffer that a lowered shader writes its messages to.
//!
//! Give the shader a buffer that [`reset`] has prepared, and [`decode`] it after the dispatch.
//! A [`Decoder`] gives the messages sooner. `docs/formats.md` states the layout.

mod catalog;
pub(crate) mod control_block;
mod decode;
mod ending;
#[cfg(feature = "cli")]
mod json;
pub(crate) mod layout;
mod log;
mod message;
mod order;
#[cfg(feature = "cli")]
pub(crate) mod preview;
pub(crate) mod ring;
#[cfg(feature = "gpu")]
pub(crate) mod salvage;
mod seal;
mod write;

pub use decode::{Decoder, decode, decode_damaged, decode_records};
pub use layout::{reset, size_for_capacity};
pub use log::{Dropped, Log};
pub use message::{Argument, Message};
