//! What a run's shaders are to tell of themselves. None of it changes what they compute.

use std::ops::Range;
use std::panic::AssertUnwindSafe;

use super::{Checks, Order, RunOptions};
use crate::passes::sanitize::pass::Policy;
use crate::{Filter, PassDebug};

/// Each field is that of [`RunOptions`] with its name.
pub struct Tools {
    pub filter: Filter,
    pub vertex_filter: Filter,
    pub step_filter: Option<Range<u32>>,
    pub trace: Vec<String>,
    pub sanitize: Checks,
    /// It has `strict` and `allow`.
    pub policy: Policy,
    pub counts_lines: bool,
    pub plots: Vec<String>,
    pub plots_findings: bool,
    pub is_debugged: bool,
    pub order: Order,
    pub tag_invocations: bool,
    pub hash_formats: bool,
    pub reserve_by_subgroup: Option<bool>,
    pub keep_hints: bool,
    /// It may hold a caller's closure, but is only ever cloned, so a plan stays unwind safe.
    pub debug: AssertUnwindSafe<PassDebug>,
}

impl Tools {
    pub fn of(options: &RunOptions) -> Self {
        Self {
            filter: options.filter.clone(),
            vertex_filter: options.filter_of_vertices(),
            step_filter: options.step_filter.clone(),
            trace: options.trace.clone(),
            sanitize: options.sanitize,
            policy: Policy {
                is_strict: options.strict,
                allowed: options.allow.clone(),
                read_source: options.read_source,
            },
            counts_lines: options.counts_lines,
            plots: options.plots.clone(),
            plots_findings: options.plots_findings,
            is_debugged: options.is_debugged,
            order: options.order,
            tag_invocations: options.tag_invocations,
            hash_formats: options.hash_formats,
            reserve_by_subgroup: options.reserve_by_subgroup,
            keep_hints: options.keep_hints,
            debug: AssertUnwindSafe(options.debug.clone()),
        }
    }
}
