//! printf and abort for Vulkan shaders.
//!
//! [`instrument`] lowers a module's printf and abort calls to stores into a buffer, the log, and
//! [`buffer::decode`] turns that log into messages. Neither needs Vulkan or a C++ compiler:
//!
//! ```
//! use vkprintf::{Options, buffer};
//!
//! # let words = vkprintf::ir::Shader::compute([1, 1, 1]).to_words();
//! # let log_bytes = &mut vec![0; 1 << 16];
//! let lowered = vkprintf::instrument(&words, &Options::default())?;
//! buffer::reset(log_bytes);
//! // The application dispatches lowered.spirv, with lowered.specialization(address, size).
//! for message in buffer::decode(log_bytes, &lowered.formats)?.messages() {
//!     print!("{message}");
//! }
//! # Ok::<(), vkprintf::Error>(())
//! ```
//!
//! | Cargo feature (all default) | Adds |
//! |---|---|
//! | `frontend` | `frontend`: GLSL, HLSL, WGSL, Slang and assembly to SPIR-V |
//! | `gpu` | `run`: a Vulkan harness that binds a shader's resources and dispatches it |
//! | `cli` | the `vkprintf` binary |

#![warn(missing_docs)]
#![deny(unsafe_code)]

mod api_names;
pub mod buffer;
mod comments;
mod diagnostic;
#[cfg(any(feature = "frontend", feature = "gpu"))]
mod files;
pub mod format;
mod instrument;
pub mod ir;
mod json;
#[cfg(feature = "frontend")]
mod leftovers;
mod limits;
mod line_directives;
#[allow(unsafe_code)]
mod pages;
mod passes;
mod quirks;
mod requirements;
mod spirv;
mod text;
mod vulkan;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "gpu")]
mod data;
#[cfg(has_layer)]
mod exec;
#[cfg(feature = "frontend")]
pub mod frontend;
#[cfg(feature = "gpu")]
#[allow(unsafe_code)]
mod gpu;
#[cfg(feature = "cli")]
mod recording;
#[cfg(feature = "gpu")]
pub mod run;
#[cfg(feature = "cli")]
mod suite;

pub use diagnostic::{Diagnostic, Error, ErrorKind, Location, Result};
pub use instrument::{Instrumented, Instrumenter, Lowered, Options, instrument, instrument_shader};
pub use passes::{BufferPlace, Filter, PassDebug};
pub use requirements::Requirements;
