//! Abort, for devices that have none: the record is written as a printf's is, and the invocation halts.
//!
//! | Pass | Does |
//! |---|---|
//! | [`lift_abort`] | Turns `OpAbortKHR` into an intrinsic |
//! | [`poll_abort`] | Tests the abort flag now and then in loops that may wait |
//! | [`halt_together`] | Takes a halted invocation to its workgroup's next barrier, where all halt |
//! | [`lower_halt`] | Turns `halt` into a flag and returns, or into skipped code |

pub mod halt_together;
pub mod lift_abort;
pub mod lower_halt;
pub mod poll_abort;
