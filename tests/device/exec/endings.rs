//! However the program ends, what it wrote is printed, its status is kept, and nothing is left behind.

use crate::support::exec::{Running, counting, send};
use crate::support::{Folder, Ran};

#[test]
fn the_programs_status_is_kept() {
    let folder = counting();
    assert_eq!(folder.exec("--at 0", "compute=a.comp.spv exit=42").fails(42, "").stdout, "0: 0\n");
    folder.assert_layer_is_removed();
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
