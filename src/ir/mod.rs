//! The IR: SPIR-V's own instructions, arranged in functions and blocks, and a few intrinsics beside them.
//!
//! Ids are never renumbered and a replacement takes the result id of what it replaces, so
//! instructions that this crate has never heard of stay correct.

pub(crate) mod analysis;
mod builder;
mod edit;
pub(crate) mod emit;
mod info;
#[cfg(feature = "gpu")]
pub(crate) mod interface;
mod io;
#[cfg_attr(not(feature = "gpu"), allow(dead_code, reason = "only a run needs more than an abort's layout"))]
pub(crate) mod layout;
pub(crate) mod lines;
pub(crate) mod parts;
mod print;
pub(crate) mod printf;
mod read;
#[cfg(feature = "gpu")]
pub(crate) mod reflect;
pub(crate) mod relink;
pub(crate) mod restore;
mod rewrite;
mod shader;
mod signature;
mod split;
#[cfg_attr(not(feature = "gpu"), allow(dead_code, reason = "only a run splits them"))]
pub(crate) mod split_matrices;
#[cfg(all(test, feature = "frontend"))]
pub(crate) mod testing;
#[cfg(all(test, feature = "frontend"))]
mod tests;
mod validate;
pub(crate) mod variables;
mod write;

pub use crate::spirv::Stage;
pub use builder::{BinaryOp, Builder, BuiltIn, Comparison, Constant, Place, Type, Value};
pub use edit::Cursor;
pub use shader::Shader;

pub(crate) use parts::{Block, EntryPoint, Function};
pub(crate) use validate::{ValidShader, check_dominance};
