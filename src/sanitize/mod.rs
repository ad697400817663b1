//! The host's side of the checks: what the pass says of a shader, and the findings made from what
//! the shader leaves. It needs no device.
//!
//! A fault that one invocation can see is a [report](reports) in the [ledger](layout). One that lies
//! between invocations is found by the [`Judge`], from each invocation's stream of events.

pub mod catalog;
mod check;
mod finding;
mod judge;
pub mod layout;
pub mod reports;
pub mod wording;

pub use catalog::Catalog;
pub use check::{Check, Checks};
pub use finding::{Finding, Findings, OtherAccess, Verdict};
pub use judge::{Group, Judge};
pub use reports::lost_reports;
