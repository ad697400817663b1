//! The sanitizer: the [`pass`] that adds them to a shader, and the analysis of what they leave.
//! `docs/sanitize.md` defines them. Nothing here needs a device.
//!
//! The checks write to a [report buffer](layout) of their own, so the log's format knows nothing of them. The pass
//! gives the host a [`Catalog`] that turns the shader's numbers into words.
//!
//! | Fault | In the shader | On the host |
//! |---|---|---|
//! | One that matters at once, such as `bounds` | A site counts, and writes its values only if its invocation is the lowest so far | [`reports`] keeps the lowest |
//! | One that makes a bad value | A shadow follows the value, and the site reports if it reaches a sink | The same, and [`evidence`] joins what takes two |
//! | One between invocations: `race`, `barrier`, `uninit` of shared memory | Each invocation lists its accesses and barriers as events: in [`streams`] of its own, or through a [`ring`] | The [`RaceDetector`] takes a workgroup from barrier to barrier, and then compares it with those before |

pub mod allow;
pub mod catalog;
mod check;
mod detector;
mod dialect;
mod evidence;
mod finding;
pub mod layout;
pub mod pass;
pub mod reports;
pub mod rerun;
#[cfg(has_layer)]
pub mod ring;
pub mod spread;
pub mod streams;
pub mod template;
mod unchecked;

pub use allow::Allow;
pub use catalog::Catalog;
pub use check::{Check, Checks};
pub use detector::{Group, RaceDetector};
#[cfg(has_layer)]
pub use finding::FindingKey;
pub use finding::{Finding, Findings, OtherAccess, Reached, Verdict};
pub use reports::lost_reports;
pub use unchecked::Unchecked;
