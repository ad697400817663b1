//! The IR: SPIR-V's own instructions, arranged in functions and blocks, and a few intrinsics beside them.
//!
//! Ids are never renumbered and a replacement takes the result id of what it replaces, so
//! instructions that this crate has never heard of stay correct.

pub(crate) mod annotations;
mod builder;
pub(crate) mod constants;
mod edit;
pub(crate) mod emit;
pub(crate) mod entry;
pub(crate) mod flow;
mod id_table;
mod info;
mod io;
#[cfg(feature = "gpu")]
pub(crate) mod layout;
mod print;
pub(crate) mod printf;
mod read;
#[cfg(feature = "gpu")]
pub(crate) mod reflect;
mod rewrite;
mod shader;
pub(crate) mod types;
pub(crate) mod usage;
mod validate;
mod write;

pub use builder::{BinaryOp, Builder, BuiltIn, Comparison, Constant, Place, Type, Value};
pub use edit::Cursor;
pub use entry::Stage;
pub use shader::Shader;

pub(crate) use shader::{Block, Function, Section};
