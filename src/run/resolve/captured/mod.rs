//! Between a resolved run and its capture, in both directions.
//!
//! A captured run is resolved as any other, so reflection checks it and every option applies on top. The
//! capture only answers what names and defaults otherwise would: which resource is in each [slot](super::bindings::slots),
//! and what that [holds](restore).

pub mod changes;
pub mod describe;
pub mod passes;
pub mod program;
pub mod restore;
pub mod results;
mod written_types;
