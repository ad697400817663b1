//! `vkprintf exec` on a program whose shaders hang, crash the driver or damage the ring.

use serde_json::json;

use crate::assert_no_gpu;
use crate::support::exec::{BUFFER, Running, assert_last_words, found_in_sharing, send};
use crate::support::faults::{COPIED, add_faults};
use crate::support::{Folder, Ran};

/// Prints, tells the host, and then never ends. lavapipe cuts off any one loop, and older ones all of an invocation's.
fn hanging() -> Folder {
    let folder = Folder::new();
    let source = r#"layout(local_size_x = 1) in;
void main() {
    if (gl_GlobalInvocationID.x == 0u) {
        debugPrintfEXT("first\n");
        debugPrintfEXT("second\n");
        atomicAdd(words[0], 1u);
    }
    while (atomicAdd(words[1], 0u) == 0u) while (atomicAdd(words[2], 0u) == 0u) {}
}"#;
    folder.spirv("a.comp", &format!("{BUFFER}\n{source}"));
    folder
}

const HANG: &str = "compute=a.comp.spv,65535";

#[test]
fn a_crash_or_a_kill_in_the_middle_of_a_dispatch_costs_no_message() {
    assert_no_gpu();
    for (signal, name) in [(libc::SIGABRT, "SIGABRT"), (libc::SIGKILL, "SIGKILL")] {
        let folder = hanging();
        let ran = folder.exec("", &format!("start=a.comp.spv,65535 until=0 raise={signal}"));
        assert_last_words(&ran.fails(128 + signal, &format!("killed by {name}")), "first\nsecond\n");
        folder.assert_layer_is_removed();
    }
}

#[test]
fn a_shader_that_crashes_the_driver_costs_no_message() {
    assert_no_gpu();
    let folder = Folder::new();
    let source = r#"#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
layout(buffer_reference) buffer Wild { uint word; };
void main() { debugPrintfEXT("about to fall\n"); Wild(uvec2(64u + value, 0u)).word = 1u; }"#;
    assert_last_words(&folder.spirv("a.comp", source).exec("", "compute=a.comp.spv"), "about to fall\n");
    let ran = folder.exec("--json", "compute=a.comp.spv");
    let summary = format!(r#""status":"killed","messages":{}"#, ran.stdout.matches("about to fall").count());
    assert!(ran.stdout.lines().last().unwrap().contains(&summary), "{ran:#?}");
}

#[test]
fn a_hang_shows_its_lines_at_once_and_each_signal_ends_it() {
    assert_no_gpu();
    enum To {
        Vkprintf,
        Program,
        Both,
    }
    for (to, signal) in [
        (To::Both, libc::SIGINT),
        (To::Vkprintf, libc::SIGTERM),
        (To::Vkprintf, libc::SIGHUP),
        (To::Program, libc::SIGKILL),
    ] {
        let folder = hanging();
        let mut running = Running::start(folder.steps_command("", HANG));
        assert_eq!(running.next_lines(2), ["first", "second"]);
        let own = running.child.id() as i32;
        send(
            match to {
                To::Vkprintf => own,
                To::Program => running.program(),
                To::Both => -own,
            },
            signal,
        );
        assert_eq!(running.finish().fails(128 + signal, "").stdout, "");
        folder.assert_layer_is_removed();
    }
}

#[test]
fn a_copied_ring_shows_a_hang_and_says_what_a_kill_may_have_cost() {
    assert_no_gpu();
    let folder = hanging();
    let mut command = folder.steps_command("", HANG);
    add_faults(&mut command, &folder, COPIED);
    let mut running = Running::start(command);
    assert_eq!(running.next_lines(2), ["first", "second"]);
    send(running.program(), libc::SIGKILL);
    running.finish().fails(137, "after the program's last wait may be missing");
}

#[test]
fn a_wild_store_into_the_ring_is_reported_and_the_program_runs_on() {
    assert_no_gpu();
    let folder = Folder::new();
    // The first ring's address, where a CPU driver imports it, and the offset of its head.
    let source = r#"#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
layout(buffer_reference, buffer_reference_align = 4) buffer Wild { uint word; };
void main() { debugPrintfEXT("before\n"); Wild(uvec2(68u + value, 0x20u)).word = 0x70000001u; }"#;
    let mut command =
        folder.spirv("a.comp", source).steps_command("--buffer-size 4096", "compute=a.comp.spv say=after");
    let ran = Ran::from(command.env("FAULTS", "").output().unwrap());
    assert_eq!(ran.fails(1, "its ring is damaged").stdout, "before\nafter\n");
}

#[test]
fn an_uneven_barrier_is_found() {
    assert_no_gpu();
    assert_eq!(found_in_sharing("=barrier", 2), [json!(["barrier", "compute", 9, [0, 0, 0], 3])]);
}

#[test]
fn a_finding_outlasts_a_wild_index_later_in_its_loop() {
    assert_no_gpu();
    let body = "for (uint i = 0u; i < 4u; i++) {
            words[0] = floatBitsToUint(sqrt(float(value) - 1.0));
            tile[100000000u * (1u - value) * i] = 1u;
        }
        words[1] = tile[value];";
    let folder = Folder::new();
    folder.spirv("a.comp", &format!("shared uint tile[4]; {BUFFER}\nvoid main() {{ {body} }}"));
    let ran = folder.exec("--sanitize=nan", "compute=a.comp.spv");
    assert!(ran.stderr.contains("`sqrt(-1)` gives"), "{ran:#?}");
}
