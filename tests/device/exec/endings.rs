//! However the program ends, what it wrote is printed, its status is kept, and nothing is left behind.

use crate::assert_no_gpu;
use crate::support::exec::{BUFFER, Running, counting, send};
use crate::support::{Folder, Ran};

/// Prints, tells the host, and then never ends. lavapipe cuts off any one loop, and older ones all of an invocation's.
pub fn hanging() -> Folder {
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
fn the_programs_status_is_kept() {
    let folder = counting();
    assert_eq!(folder.exec("--at 0", "compute=a.comp.spv exit=42").fails(42, "").stdout, "0: 0\n");
    folder.assert_layer_is_removed();
}

#[test]
fn a_crash_or_a_kill_in_the_middle_of_a_dispatch_costs_no_message_on_a_cpu() {
    assert_no_gpu();
    for (signal, name) in [(libc::SIGABRT, "SIGABRT"), (libc::SIGKILL, "SIGKILL")] {
        let folder = hanging();
        let ran = folder.exec("", &format!("start=a.comp.spv,65535 until=0 raise={signal}"));
        assert_eq!(ran.fails(128 + signal, &format!("killed by {name}")).stdout, "first\nsecond\n");
        folder.assert_layer_is_removed();
    }
}

#[test]
fn a_shader_that_crashes_the_driver_costs_no_message_on_a_cpu() {
    assert_no_gpu();
    let folder = Folder::new();
    let source = r#"#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
layout(buffer_reference) buffer Wild { uint word; };
void main() { debugPrintfEXT("about to fall\n"); Wild(uvec2(64u + value, 0u)).word = 1u; }"#;
    let ran = folder.spirv("a.comp", source).exec("--json", "compute=a.comp.spv");
    let lines: Vec<&str> = ran.stdout.lines().collect();
    assert!(lines[0].contains("about to fall"), "{ran:#?}");
    assert!(lines[1].contains(r#""status":"killed","messages":1"#), "{ran:#?}");
}

#[test]
fn a_hang_shows_its_lines_at_once_and_each_signal_ends_it_on_a_cpu() {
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
fn the_program_runs_on_when_vkprintf_is_killed() {
    let (folder, run) = (counting(), "compute=a.comp.spv");
    let steps =
        format!("{run} pause stream=a.comp.spv,100,10 close with=VK_KHR_maintenance1 open say=survived");
    let mut command = folder.steps_command("--at 0 --buffer-size 4096", &steps);
    // With no parent, modules go to the driver as they are.
    command.env_remove("VK_INSTANCE_LAYERS");
    let mut running = Running::start(command);
    assert_eq!(running.next_lines(1), ["0: 0"]);
    send(running.child.id() as i32, libc::SIGKILL);
    running.resume();
    assert_eq!(running.finish().stdout, "survived\n");
}

#[test]
fn a_program_that_cannot_start_is_refused_before_the_output_is_touched() {
    let folder = Folder::new();
    folder.write("old.log", "kept").write("plain", "no program");
    let refused = |arguments: &str| Ran::from(folder.exec_command(arguments).output().unwrap());
    refused("--output old.log -- ./missing").fails(2, "cannot start ./missing");
    refused("--output old.log -- ./plain").fails(2, "cannot start ./plain");
    refused("--output old.log -- plain").fails(2, "write ./plain");
    refused("--output old.log --buffer-size 2GiB -- true").fails(2, "past the limit of 1 GiB");
    refused("--output old.log --trace 'a[' -- true").fails(2, "a[");
    refused("--output old.log -- sh old.log").fails(2, "would overwrite old.log");
    refused("--output no/such.log -- true").fails(2, "no/such.log");
    assert_eq!(folder.read("old.log"), b"kept");
    folder.assert_layer_is_removed();
}

#[test]
fn a_program_with_no_vulkan_gets_a_warning_and_keeps_its_input_and_output() {
    let folder = Folder::new();
    let mut running = Running::start(folder.exec_command("-- sh -c 'read line; echo \"got [$line]\"'"));
    running.resume();
    assert_eq!(
        running.finish().fails(0, "no Vulkan instance of the program reached the layer").stdout,
        "got []\n"
    );
}

#[test]
fn a_layer_that_is_turned_off_is_named_as_the_cause() {
    let folder = Folder::new();
    let output = folder.steps_command("", "open").env("VKPRINTF_DISABLE", "1").output();
    Ran::from(output.unwrap()).fails(0, "VKPRINTF_DISABLE is set");
}

#[test]
fn a_forked_child_that_holds_the_devices_socket_is_not_waited_for() {
    let folder = counting();
    let mut running = Running::start(folder.steps_command("--at 0", "compute=a.comp.spv fork exit=0"));
    // The child lives until its input is closed, which `wait` would do.
    let input = running.child.stdin.take();
    assert_eq!(running.child.wait().unwrap().code(), Some(0));
    drop(input);
    assert_eq!(running.finish().fails(0, "left 1 of its children running").stdout, "0: 0\n");
}
