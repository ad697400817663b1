//! Random shaders in which an abort may leave the rest of a workgroup at other barriers.

use crate::assert_no_gpu;
use crate::support::barrier_programs::{self as programs, Flow};

#[test]
fn a_workgroup_that_may_stray_halts_by_the_next_barrier() {
    assert_no_gpu();
    programs::check_as_compiled(Flow::MayStray);
}

#[test]
fn so_does_one_in_an_optimized_module() {
    assert_no_gpu();
    programs::check_optimized(Flow::MayStray);
}

#[test]
fn so_does_one_whose_shared_memory_is_full_and_that_keeps_its_contents() {
    assert_no_gpu();
    programs::check_with_full_shared_memory(Flow::MayStray);
}

#[test]
fn an_abort_beside_unreached_barriers_floats_and_opaque_returns_halts_it_too() {
    assert_no_gpu();
    programs::check_with_extras(Flow::MayStray);
}
