//! The flags of `run`, on top of a capture.

use super::{APPEND_A_DIGIT, SCALE, captured, run_fixture};
use crate::support::Folder;

#[test]
fn a_value_takes_the_place_of_the_captured_one() {
    let folder = captured();
    assert_eq!(folder.vkprintf("run bug --set values[1]=5").ok(), "3\n15\n");
    assert_eq!(folder.vkprintf("run bug --each GAIN=1,2 --at 1").ok(), "2\n4\n");
    assert_eq!(folder.vkprintf("run bug --groups 2 --set 0.0=1,2,3,4 --len scaled=4").ok(), "3\n6\n9\n12\n");
    folder.vkprintf("run bug --set GAIN=4 --expect-captured").fails(1, "scaled[0] is 4.0, expected 3.0");
}

#[test]
fn a_size_that_nobody_chose_grows_with_the_workgroups() {
    let folder = Folder::new();
    folder.shader("scale.comp", SCALE).vkprintf("run scale.comp --capture bug").ok();
    assert_eq!(
        folder.vkprintf("run bug --groups 1000 --at 0 --dump scaled[1999]").ok(),
        "0\nscaled[1999] = 0.0\n"
    );
}

#[test]
fn steps_may_be_fewer_and_a_value_that_varied_may_be_fixed() {
    assert_eq!(run_fixture("steps", "--steps 1 --swap now,next").ok(), "next 1112\nnext 1214\nsum 2331\n");
    run_fixture("steps", "--steps 3").fails(2, "2 values for 3 steps");
    let fixed = run_fixture("steps", "--steps 3 --set GAIN=0 --set add=0 --at-step 2").ok();
    assert_eq!(fixed, "next 1100\nnext 1200\nsum 2305\n");
    run_fixture("steps", "--groups 2").fails(2, "--groups could be for pass 0 or for pass 1");
}

#[test]
fn a_draw_takes_another_sampler_size_and_mesh() {
    assert_eq!(
        run_fixture("draw", "--sampler clamp --size 3x1 --dump shade").ok(),
        "shade = [[4.0,5.0,6.0]]\n"
    );
    assert_eq!(run_fixture("draw", "--indices 0,1,2 --dump shade").ok(), "shade = [[3.0,0.0]]\n");
    run_fixture("draw", "--groups 2").fails(2, "--groups is for compute shaders");
}

#[test]
fn a_further_pass_shares_by_name() {
    let folder = captured();
    folder.shader(
        "sum.comp",
        "layout(binding = 7) buffer S { float scaled[]; };
        void main() { debugPrintfEXT(\"sum %g\", scaled[0] + scaled[1]); }",
    );
    assert_eq!(folder.vkprintf("run bug --then sum.comp --capture both").ok(), "3\n6\nsum 9\n");
    assert_eq!(folder.vkprintf("run both").ok(), "3\n6\nsum 9\n");
}

#[test]
fn what_was_compiled_in_cannot_be_changed_in_silence() {
    run_fixture("wgsl", "--set SCALE=2").fails(2, "compiled in as 0.5");
    run_fixture("wgsl", "--set SCALE=0.5").ok();
    for flags in ["-D FAST", "-D FAST --then a.comp", "--entry other --then a.comp"] {
        run_fixture("steps", flags).fails(2, "compiled already");
    }
}

#[test]
fn a_swaps_partner_follows_new_data_of_another_length() {
    let ran = run_fixture("steps", "--steps 1 --set now=1,2,3 --dump next");
    assert!(ran.ok().ends_with("next = [1,2,3]\n"));
}

#[test]
fn an_image_keeps_its_contents_or_is_given_others() {
    assert_eq!(run_fixture("draw", "--len ramp=2x1 --dump shade").ok(), "shade = [[3.0,4.0]]\n");
    run_fixture("draw", "--len ramp=1x1").fails(2, "cannot keep its captured contents");
    assert_eq!(
        run_fixture("draw", "--len ramp=1x1 --set ramp=7,0,0,0 --dump shade").ok(),
        "shade = [[7.0,8.0]]\n"
    );
}

#[test]
fn a_further_pass_never_misses_a_captured_constant_in_silence() {
    let folder = captured();
    folder.refuses("run bug --then scale.comp", 2, "sets `GAIN` only for its own passes");
    assert_eq!(folder.vkprintf("run bug --then scale.comp --set GAIN=5").ok(), "3\n6\n5\n10\n");
}

#[test]
fn a_default_size_gives_way_to_the_device_as_it_did_in_the_captured_run() {
    let folder = Folder::new();
    // An element for each invocation would be 256 MiB, which is twice what lavapipe binds.
    folder.shader(
        "a.comp",
        "layout(local_size_x = 64) in; layout(binding = 0) readonly buffer B { float rows[][1024]; };
        void main() { debugPrintfEXT(\"%d\", rows.length()); }",
    );
    let captured = folder.vkprintf("run a.comp --groups 1024 --at 0 --capture bug").ok();
    assert_eq!(folder.vkprintf("run bug --at 0").ok(), captured);
    assert_eq!(folder.vkprintf("run bug --groups 1 --at 0").ok(), captured);
}

#[test]
fn a_further_pass_never_misses_a_captured_override_in_silence() {
    let folder = Folder::new();
    folder.write("a.wgsl", APPEND_A_DIGIT);
    folder.vkprintf("run a.wgsl --set digit=1 --capture bug").ok();
    folder.refuses("run bug --then a.wgsl", 2, "sets `digit` only for its own passes");
    assert_eq!(folder.vkprintf("run bug --then a.wgsl --set digit=2 --dump number").ok(), "number = 12\n");
}
