//! The passes, and the table that gives their order to every command.
//!
//! Each tool has a folder: [`printf`], [`abort`], [`trace`], [`record`], [`coverage`], [`plot`] and [`sanitize`]. All
//! send their data out through [`channel`].
//!
//! A pass changes a valid shader into a valid shader, and says whether it did anything.

mod abort;
mod assignments;
mod batching;
pub mod channel;
mod context;
#[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the command line counts"))]
pub mod coverage;
mod entry_exit;
mod invocation;
#[cfg_attr(not(has_layer), allow(dead_code, reason = "only a program gives its modules names"))]
pub mod module_names;
pub mod pipeline;
pub mod place_name;
#[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the command line plots"))]
pub mod plot;
mod printf;
#[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the command line records"))]
pub mod record;
mod remove_unused;
mod runner;
#[cfg_attr(
    not(feature = "gpu"),
    allow(dead_code, unused_imports, reason = "only a run or a program asks for checks")
)]
pub mod sanitize;
mod shared_memory;
mod skipping;
mod stepping;
#[cfg(all(test, feature = "frontend"))]
mod testing;
mod trace;
mod workarounds;

#[cfg(has_layer)]
pub use abort::lift_abort::has_specializable_data;
pub use abort::lift_abort::{Placement, refuse_specializable_data};
#[cfg(feature = "frontend")]
pub use assignments::shadows::PREFIX as SLANG_SHADOW_PREFIX;
pub use context::{Alias, BufferPlace, Products, Settings, TexelFormat};
#[cfg(feature = "gpu")]
pub use context::{KnownPipeline, Measured, OddRange};
pub use invocation::Filter;
pub use runner::{PassDebug, may_have_work, run};
#[cfg(has_layer)]
pub use trace::{check_patterns as check_trace_patterns, pattern::matches as matches_pattern};
#[cfg(feature = "gpu")]
pub use trace::{past_the_end as trace_past_the_end, with_trace_help};

use crate::Result;
use crate::ir::Shader;
use crate::spirv::{INTRINSIC_SET, Instruction, view};
use abort::{halt_together, lift_abort, lower_halt, poll_abort};
use channel::{lower_command, lower_printf_buffer};
use context::Context;
use pipeline::{
    allow_regions, assign_bindings, exact_lengths, measure_overruns, offset_groups, strip_debug_info,
    translate_addresses,
};
use printf::{lift_printf, lower_printf};
use stepping::list_ir;
use workarounds::{
    align_barriers, delay_depth_test, drop_hints, end_absent_lanes, end_after_emits, expand_copies,
    expand_packs, hold_loop_reads, limit_nesting, localize_state, probe_loops, reload_images,
};

#[rustfmt::skip]
pub const PASSES: &[CompilerPass] = {
    use {Phase::*, When::*};
    &[
        row("list_ir",             Lift,  Asked(list_ir::is_on),                list_ir::run),
        row("lift_printf",         Lift,  Declared(lift_printf::is_its_import), lift_printf::run),
        row("lift_abort",          Lift,  Declared(lift_abort::declares_them),  lift_abort::run),
        row("add_clock",           Lift,  Asked(stepping::has_a_clock),         stepping::add_clock),
        row("coverage",            Lift,  Asked(coverage::is_on),               coverage::run),
        row("plot",                Lift,  Asked(plot::is_on),                   plot::run),
        row("trace",               Lift,  Asked(trace::is_on),                  trace::run),
        row("record",              Lift,  Asked(record::is_on),                 record::run),
        row("offset_groups",       Lower, ForAPipeline,                         offset_groups::run),
        row("drop_hints",          Lower, ForAPipeline,                         drop_hints::run),
        row("reload_images",       Lower, ForAPipeline,                         reload_images::run),
        row("allow_regions",       Lower, ForAPipeline,                         allow_regions::run),
        row("survey_barriers",     Lower, AfterOthers,                          align_barriers::survey),
        row("sanitize",            Lower, Asked(sanitize::pass::is_on),         sanitize::pass::run),
        row("strip_debug_info",    Lower, ForAPipeline,                         strip_debug_info::run),
        row("assign_bindings",     Lower, ForAPipeline,                         assign_bindings::run),
        row("translate_addresses", Lower, ForAPipeline,                         translate_addresses::run),
        row("poll_abort",          Lower, INTRINSICS,                           poll_abort::run),
        row("lower_printf",        Lower, INTRINSICS,                           lower_printf::run),
        row("halt_together",       Lower, INTRINSICS,                           halt_together::run),
        row("lower_halt",          Lower, INTRINSICS,                           lower_halt::run),
        row("flush_counts",        Lower, Asked(coverage::is_on),               coverage::flush::run),
        row("flush_plots",         Lower, Asked(plot::is_on),                   plot::flush::run),
        row("measure_overruns",    Lower, ForAPipeline,                         measure_overruns::run),
        row("exact_lengths",       Lower, ForAPipeline,                         exact_lengths::run),
        row("delay_depth_test",    Lower, ForAPipeline,                         delay_depth_test::run),
        row("align_barriers",      Lower, AfterOthers,                          align_barriers::run),
        row("probe_loops",         Lower, AfterOthers,                          probe_loops::run),
        row("end_absent_lanes",    Lower, AfterOthers,                          end_absent_lanes::run),
        row("end_after_emits",     Lower, AfterOthers,                          end_after_emits::run),
        row("expand_copies",       Lower, AfterOthers,                          expand_copies::run),
        row("expand_packs",        Lower, AfterOthers,                          expand_packs::run),
        row("hold_loop_reads",     Lower, AfterOthers,                          hold_loop_reads::run),
        row("limit_nesting",       Lower, AfterOthers,                          limit_nesting::run),
        row("lower_command",       Lower, INTRINSICS,                           lower_command::run),
        row("lower_printf_buffer", Lower, INTRINSICS,                           lower_printf_buffer::run),
        row("localize_state",      Lower, Asked(localize_state::has_much_state), localize_state::run),
    ]
};

/// Whether a pass changed the shader.
type Progress = bool;
type PassFunction = fn(&mut Shader, &mut Context) -> Result<Progress>;

pub struct CompilerPass {
    pub name: &'static str,
    phase: Phase,
    when: When,
    run: PassFunction,
}

const fn row(name: &'static str, phase: Phase, when: When, run: PassFunction) -> CompilerPass {
    CompilerPass { name, phase, when, run }
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Phase {
    /// Leaves every message as an intrinsic. `print` shows the shader after these.
    Lift,
    /// Leaves no intrinsic.
    Lower,
}

/// When a pass applies. A module to which none does is not even parsed by an `Instrumenter`.
#[derive(Clone, Copy)]
enum When {
    /// If a capability, extension or import of the module passes this test. Once any pass applies,
    /// these all run, since an earlier one may have made work for them.
    Declared(fn(&Instruction) -> bool),
    /// If an option asks for it.
    Asked(fn(&Settings) -> bool),
    /// Only where the pipeline is known.
    ForAPipeline,
    /// Wherever another pass does. It guards against a driver's fault, which is no reason to touch a module.
    AfterOthers,
}

/// For a pass that works on intrinsics. A module comes with them only from the builder.
const INTRINSICS: When =
    When::Declared(|one| view::Import::of(one).is_some_and(|set| set.name == INTRINSIC_SET));
