//! Random shaders with aborts among barriers, whose flow Vulkan defines.

use crate::support::barrier_programs::{self as programs, Flow};

#[test]
fn a_workgroup_passes_the_same_barriers_whoever_aborts_where() {
    programs::check_as_compiled(Flow::Defined);
}

#[test]
fn so_does_one_in_an_optimized_module() {
    programs::check_optimized(Flow::Defined);
}

#[test]
fn so_does_one_whose_shared_memory_is_full_and_that_keeps_its_contents() {
    programs::check_with_full_shared_memory(Flow::Defined);
}

#[test]
fn an_idle_abort_changes_nothing_beside_unreached_barriers_floats_and_opaque_returns() {
    programs::check_idle_with_extras();
}

#[test]
fn an_abort_beside_those_halts_its_workgroup_by_the_next_barrier() {
    programs::check_with_extras(Flow::Defined);
}
