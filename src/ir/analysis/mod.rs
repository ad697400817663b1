//! Questions about a shader that several passes ask. An answer describes the shader as it was when
//! the question was put, and borrows nothing, so a pass may keep it while it rewrites.

mod anchors;
mod call_graph;
mod constant_values;
mod control;
mod copies;
mod crashes;
pub mod divergence;
mod dominators;
mod flow;
mod iterations;
mod nesting;
mod provenance;
mod relation;
#[cfg(all(test, feature = "frontend"))]
mod tests;
mod trip_counts;
mod uniformity;
pub mod usage;

pub use call_graph::CallGraph;
pub use constant_values::ConstantValues;
pub use control::Control;
pub use copies::{inlined_copies, inlined_sum};
pub use crashes::Crashes;
pub use dominators::Dominators;
pub use flow::{Flow, Loop, reach, successor_labels};
pub use iterations::most_iterations;
pub use nesting::Nesting;
pub use provenance::{Path, Provenance, Step};
pub use relation::Relation;
pub use trip_counts::TripCounts;
pub use uniformity::{Premises, Trust, Uniformity};
