//! The IR: SPIR-V's own instructions, arranged in functions and blocks, and a few intrinsics beside them.
//!
//! Ids are never renumbered and a replacement takes the result id of what it replaces, so
//! instructions that this crate has never heard of stay correct.
//!
//! rspirv supplies only the grammar: its loader rejects too many real modules. The intrinsics are `printf`,
//! `printf_abort`, `halt`, `load_printf_buffer_address`, `load_printf_buffer_size` and `load_printf_aborted`.
//! A private extended instruction set carries them through serialization.

// For a pass's author:
//
// | To | Use |
// |---|---|
// | Read or make an instruction | Its view in `spirv/view`, such as `view::Store { pointer, .. }`. A new view is one row there |
// | Look up or add a type, constant, decoration or entry point | That part of the `Shader`, in `parts` |
// | Change code | `rewrite_where` or `rewrite_function`, with an `Emitter`. They mend what splitting a block breaks |
// | Change a function's edges | `Shader::relink`, between `demote_phis` and `restore_dominance` |
// | Ask about branches, constructs, uniformity, pointers, dominance or calls | `Control`, `Nesting`, `Uniformity`, `Provenance`, `Dominators`, `Flow` and `CallGraph` in `analysis` |
// | Run code at an invocation's end | `passes/entry_exit.rs` |
// | Tell the author's code from a pass's | `Instruction::is_generated` |
// | Find an instruction's line | `lines` |

pub(crate) mod analysis;
mod builder;
pub(crate) mod code_lines;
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
mod sources;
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
pub(crate) use print::Listing;
pub use shader::Shader;

pub(crate) use parts::{Block, EntryPoint, Function};
pub(crate) use validate::{ValidShader, check_dominance};
