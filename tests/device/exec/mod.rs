//! `vkprintf exec` on the program in `tests/program`. The validation layer stands below ours, and
//! prints what it finds among the messages, so each comparison of them is a check of that too.

mod aborts;
mod captures;
mod commands;
mod coverage;
mod driver_faults;
mod endings;
mod follow;
mod harm;
mod load;
mod losses;
mod queues;
mod replace;
mod rings;
mod sanitize;
mod selection;
mod shell;
mod stages;
