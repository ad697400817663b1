//! A signal leaves no child and no file behind.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;

use crate::support::Folder;
use crate::support::processes::{assert_nothing_is_left, processes_in, send, start, wait_until};

#[test]
fn a_compiler_is_ended_with_its_children_and_its_folder() {
    let folder = Folder::new();
    folder.write("a.slang", "// EXIT: 0").write("slangc", "#!/bin/sh\n/bin/sleep 600\n");
    std::fs::set_permissions(folder.path("slangc"), PermissionsExt::from_mode(0o755)).unwrap();
    for arguments in ["run a.slang", "run a.slang --watch", "lower a.slang -o a.spv", "test a.slang"] {
        let mut command = folder.command(arguments);
        command.env("PATH", folder.path("."));
        let mut child = start(&folder, command);
        wait_until(|| processes_in(&folder).iter().any(|stat| stat[1] == "(sleep)"));
        send(&child, libc::SIGHUP);
        assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGHUP), "{arguments}");
        assert_nothing_is_left(&folder);
    }
}

#[test]
fn the_built_in_suite_is_cleared_away() {
    let folder = Folder::new();
    let mut child = start(&folder, folder.command("test --jobs 1"));
    wait_until(|| processes_in(&folder).len() > 1);
    send(&child, libc::SIGTERM);
    assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGTERM));
    assert_nothing_is_left(&folder);
}
