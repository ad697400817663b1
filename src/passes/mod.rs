//! The passes, one a file. Each changes a valid shader into a valid shader and says whether it did anything.

#[cfg(feature = "gpu")]
pub mod assign_bindings;
mod invocation;
pub mod lift_abort;
pub mod lift_printf;
pub mod lower_halt;
pub mod lower_printf;
pub mod lower_printf_buffer;
pub mod poll_abort;
mod remove_unused;
mod runner;
#[cfg(feature = "gpu")]
pub mod strip_debug_info;
pub mod trace;

pub use invocation::Filter;

pub use runner::{Findings, PassDebug, Runner};

/// Whether a pass changed the shader.
pub type Progress = bool;

/// Every pass, in the order they run.
#[cfg(feature = "cli")]
pub const NAMES: [&str; 9] = [
    "lift_printf",
    "lift_abort",
    "trace",
    "strip_debug_info",
    "assign_bindings",
    "poll_abort",
    "lower_printf",
    "lower_halt",
    "lower_printf_buffer",
];
