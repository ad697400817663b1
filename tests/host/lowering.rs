//! The IR after each pass that makes progress, for small shaders that between them reach every pass.

use std::sync::{Arc, Mutex};

use vkprintf::frontend::{CompileOptions, compile};
use vkprintf::run::{Job, RunOptions};
use vkprintf::{BufferPlace, Filter, Options, PassDebug, instrument};

use crate::support::{assert_valid, project};

/// Compares what pass debugging prints, while `lower` runs, with the shader's snapshot.
fn assert_passes(name: &str, lower: impl FnOnce(&[u32], PassDebug) -> Vec<u32>) {
    let source = std::fs::read(project(&format!("tests/host/shaders/{name}"))).unwrap();
    let words = compile(name, &source, &CompileOptions::default()).unwrap().spirv;
    let printed = Arc::new(Mutex::new(Vec::new()));
    let (mut debug, sink) = (PassDebug::default(), printed.clone());
    debug.print_passes(1, move |text| sink.lock().unwrap().push(text.to_owned()));
    assert_valid(&lower(&words, debug), name);

    // Each pass prints its name, on one line, and then the shader if it made progress.
    let printed = printed.lock().unwrap();
    let with_progress = printed.windows(2).filter(|pair| pair[1].lines().count() > 1);
    let passes: String = with_progress.map(|pair| format!("==== {}{}\n", pair[0], pair[1])).collect();
    insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(name, passes);
    });
}

fn assert_lowering(name: &str, choose: impl FnOnce(&mut Options)) {
    assert_passes(name, |words, debug| {
        let mut options = Options::default();
        options.debug = debug;
        choose(&mut options);
        instrument(words, &options).unwrap().spirv
    });
}

fn assert_job(name: &str, choose: impl FnOnce(&mut RunOptions)) {
    assert_passes(name, |words, debug| {
        let mut options = RunOptions::default();
        options.debug = debug;
        choose(&mut options);
        Job::new(words, &options).unwrap().compile().unwrap().spirv().next().unwrap().to_vec()
    });
}

/// A descriptor leaves `lower_printf_buffer` nothing to do, which keeps a snapshot short.
fn by_descriptor(options: &mut Options) {
    options.buffer = BufferPlace::Descriptor { set: 1, binding: 0 };
}

fn tracing(pattern: &str) -> impl FnOnce(&mut Options) {
    move |options| {
        by_descriptor(options);
        options.trace = vec![pattern.to_owned()];
    }
}

#[test]
fn a_run_reserves_by_subgroup_and_tags_with_one_word() {
    assert_job("one_printf.comp", |options| options.reserve_by_subgroup = Some(true));
}

#[test]
fn a_run_keeps_one_entry_point_and_rebinds_its_resources() {
    assert_job("two_entry_points.wgsl", |options| options.entry = Some("second".into()));
}

#[test]
fn narrow_and_wide_arguments_are_packed_into_words() {
    assert_lowering("packed_arguments.comp", by_descriptor);
}

#[test]
fn the_vulkan_memory_model_with_a_log_at_a_known_address() {
    assert_lowering("memory_model.comp", |options| {
        options.buffer = BufferPlace::Constants { address: 0x1_0000_2000, size: 8192 };
    });
}

#[test]
fn a_fragment_shader_is_filtered_and_tagged_by_pixel() {
    assert_lowering("pixel.frag", |options| {
        by_descriptor(options);
        options.tag_invocations = true;
        options.filter = Filter::new([Some(2..4), None, None]);
    });
}

#[test]
fn an_abort_in_a_helper_ends_its_caller() {
    assert_lowering("abort_in_helper.comp", by_descriptor);
}

#[test]
fn an_abort_in_a_continue_construct_leaves_by_the_header() {
    assert_lowering("abort_in_continue.comp", by_descriptor);
}

#[test]
fn a_barrier_polls_the_abort_flag() {
    assert_lowering("abort_and_barrier.comp", by_descriptor);
}

#[test]
fn a_waiting_loop_polls_the_abort_flag() {
    assert_lowering("abort_and_waiter.comp", by_descriptor);
}

#[test]
fn a_member_is_traced_alone_and_inside_its_struct() {
    assert_lowering("trace_members.comp", tracing("mass"));
}

#[test]
fn an_atomic_is_traced_with_the_value_that_it_left() {
    assert_lowering("trace_atomics.comp", tracing("total"));
}

#[test]
fn a_store_is_traced_through_buffer_references() {
    assert_lowering("trace_references.comp", tracing("value"));
}

#[test]
fn checks_add_shadows_reports_and_events() {
    assert_job("checked.comp", |options| options.sanitize = vkprintf::run::Checks::ALL);
}
