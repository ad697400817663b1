//! Captures of a program's dispatches and draws.

use std::os::unix::process::CommandExt;

use serde_json::json;

use crate::support::captures::{assert_captures_bindings, binding_each_kind, captured, fields, scene, shown};
use crate::support::exec::{BUFFER, Running};
use crate::support::{Folder, HEADER, Ran};

#[test]
fn each_kind_of_binding_is_captured_however_its_set_was_written() {
    for way in ["writes", "copies", "template"] {
        assert_captures_bindings(&format!("bindings=a.comp.spv,{way}"));
    }
}

#[test]
fn a_reference_past_the_end_of_its_buffer_is_found_in_the_program_and_in_its_capture() {
    let steps = "with=recent bindings=a.comp.spv,writes";
    assert_eq!(binding_each_kind(3).lines("--sanitize", steps).len(), 1);
    let folder = binding_each_kind(4);
    folder.exec("--sanitize --capture caps --at-command 0", steps).fails(1, "error[bounds]");
    folder.vkprintf("run caps/0 --sanitize").fails(1, "error[bounds]");
}

fn numbering() -> Folder {
    let folder = Folder::new();
    folder.spirv(
        "a.comp",
        &format!("{BUFFER} void main() {{ words[gl_WorkGroupID.x] += value + gl_GlobalInvocationID.x; }}"),
    );
    folder
}

#[test]
fn a_dispatch_keeps_its_base_and_the_size_that_the_device_gave_it() {
    let folder = numbering();
    let steps = "value=10 indirect=a.comp.spv,3 base=a.comp.spv show=5";
    assert_eq!(captured(&folder, "--at-frame 0", steps), [10, 11, 14, 3, 0]);
    for (command, expected) in [(0, [10, 11, 12, 0, 0]), (1, [10, 11, 14, 3, 0])] {
        folder.vkprintf(&format!("run caps/{command} --dump 0.0=words.bin")).ok();
        assert_eq!(folder.words("words.bin")[..5], expected);
    }
}

#[test]
fn a_capture_that_cannot_be_written_ends_and_the_program_does_not() {
    let folder = numbering();
    let steps = "value=5 compute=a.comp.spv compute=a.comp.spv show=1";
    folder.write("caps", "a file").exec("--capture caps/in --at-command 0", steps).fails(2, "caps");

    // Like a full disk, the limit fails a write halfway. It is set once the device has its ring.
    let mut command =
        folder.steps_command("--capture full --at-frame 0", &format!("open say=open pause {steps}"));
    // SAFETY: `signal` may be called after a fork.
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
            Ok(())
        })
    };
    let mut running = Running::start(command);
    assert_eq!(running.next_lines(1), ["open"]);
    folder.tool(&format!("prlimit --pid {} --fsize=200", running.child.id()));
    running.resume();
    let ran = running.finish().fails(2, "File too large");
    assert_eq!(ran.stdout, "[10]\n");
    assert_eq!(std::fs::read_dir(folder.path("full")).into_iter().flatten().count(), 0);
}

#[test]
fn a_buffer_that_no_shader_touches_may_be_destroyed_while_it_is_being_captured() {
    let folder = Folder::new();
    let source = "#extension GL_EXT_buffer_reference : require
        layout(buffer_reference) buffer Far { uint word; };
        layout(binding = 0) buffer Data { uint ran; uint is_set; Far far; };
        void main() { ran = 1u; if (is_set != 0u) ran = far.word; }";
    folder.whole_spirv("vulkan1.2", "a.comp", &format!("{HEADER}{source}"));
    assert_eq!(captured(&folder, "--at-command 0", "with=recent destroying=a.comp.spv show=1"), [1]);
}

#[test]
fn more_captures_may_wait_than_a_process_has_descriptors() {
    let (folder, steps) = (numbering(), "open say=open pause chain=a.comp.spv,1,100,100");
    let mut running = Running::start(folder.steps_command("--capture caps --at-frame 0", steps));
    assert_eq!(running.next_lines(1), ["open"]);
    folder.tool(&format!("prlimit --pid {} --nofile=64", running.child.id()));
    running.resume();
    running.finish().ok();
    assert_eq!(std::fs::read_dir(folder.path("caps")).unwrap().count(), 100);
}

#[test]
fn a_check_that_changes_results_leaves_those_of_earlier_commands() {
    let folder = Folder::new();
    folder.spirv("a.comp", &format!("{BUFFER} void main() {{ words[value * 5000u] += 1u; }}"));
    folder.exec("--sanitize --capture caps --at-frame 0", "twice=a.comp.spv").fails(1, "it holds no results");
    folder.vkprintf("test caps/0").ok();
    folder.vkprintf("run caps/1 --sanitize").fails(1, "error[bounds]");
}

/// The fifth draw ends the frame, so its results are what the program shows.
fn assert_captures_draws(traits: &str) {
    let (folder, steps) = (scene(), format!("with=recent scene=a.vert.spv,a.frag.spv,{traits},2,5"));
    let alone = shown(&folder.lines("", &steps).concat());
    assert!(alone.iter().collect::<std::collections::BTreeSet<_>>().len() > 12, "{traits}: {alone:x?}");
    assert_eq!(captured(&folder, "--at-command 5..10", &steps), alone, "{traits}");
    folder.vkprintf("run --validate caps/9 --dump colour=pixels.bin").ok();
    let (replayed, alone) = (folder.read("pixels.bin"), bytemuck::cast_slice::<u32, u8>(&alone));
    // A driver rounds the mean of samples as it likes.
    let slack = u8::from(traits.contains("samples"));
    let is_alike = replayed.iter().zip(alone).all(|(one, other)| one.abs_diff(*other) <= slack);
    assert!(replayed.len() == alone.len() && is_alike, "{traits}: {replayed:?} {alone:?}");
}

#[test]
fn draws_are_captured_from_a_render_pass() {
    ["plain", "nested+indirect"].into_iter().for_each(assert_captures_draws);
}

#[test]
fn draws_are_captured_from_dynamic_rendering() {
    ["dynamic+indirect", "dynamic+nested"].into_iter().for_each(assert_captures_draws);
}

#[test]
fn multisampled_draws_are_captured() {
    ["samples", "samples+dynamic+nested"].into_iter().for_each(assert_captures_draws);
}

#[test]
fn a_finding_in_a_secondary_names_its_draw() {
    let ran = scene().exec("--sanitize --json", "with=recent scene=a.vert.spv,a.frag.spv,nested,4,24");
    let found = Vec::from_iter(ran.stdout.lines().filter(|line| line.starts_with('{'))).join("\n");
    assert_eq!(fields(&Ran { stdout: found, ..ran }, "finding", "command line"), [json!([73, 9])]);
}

#[test]
fn flags_on_a_programs_draw_count_from_its_vertex_offset() {
    let folder = scene();
    captured(&folder, "--at-command 0", "with=recent scene=a.vert.spv,a.frag.spv,plain,1,1");
    folder.vkprintf("run caps/0 --at-vertex 0").fails(0, "none of the vertices 1..6 in the instances 0..2");
    folder.vkprintf("run caps/0 --indices 0,1,4").ok();
    folder.refuses("run caps/0 --indices 0,1,5", 2, "--indices needs 7 values of `corner`, which has 6");
}

#[test]
fn a_workgroup_size_that_the_program_left_at_its_default_draws_no_warning() {
    let folder = Folder::new();
    folder.spirv(
        "a.comp",
        &format!("layout(local_size_y_id = 3) in; {BUFFER} void main() {{ words[0] = 1u; }}"),
    );
    captured(&folder, "--at-command 0", "compute=a.comp.spv show=1");
    assert_eq!(folder.vkprintf("run caps/0").stderr, "");
}
