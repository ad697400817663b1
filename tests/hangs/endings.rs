//! Runs that do not end by themselves: timeouts, cancels and crashes.

use std::time::Duration;

use vkprintf::frontend::compile_file;
use vkprintf::run::{Device, Job, RunOptions, Status};

use crate::support::{Folder, glsl, project, with_enough_time};

/// Runs a command whose standard output takes nothing: a closed pipe, or else a full disk.
#[cfg(target_os = "linux")]
fn unheard(folder: &Folder, arguments: &str, is_pipe: bool) -> crate::support::Ran {
    let stdout: std::process::Stdio = match is_pipe {
        true => std::io::pipe().unwrap().1.into(),
        false => std::fs::File::create("/dev/full").unwrap().into(),
    };
    folder.command(arguments).stdout(stdout).output().unwrap().into()
}

#[test]
fn a_timeout_is_an_outcome_that_holds_the_messages() {
    // It can abort, so it stops spinning once the harness has given up and raised the flag.
    let source = std::fs::read_to_string(project("shaders/suite/abort/abort_hang.comp")).unwrap();
    let source = source.replace("layout(local", "#extension GL_EXT_abort : require\nlayout(local").replace(
        "    while",
        "    if (gl_GlobalInvocationID.y > 0u) abortEXT();\n    if (gl_WorkGroupID.x < 500u) while",
    );
    let folder = Folder::new();
    let words =
        compile_file(folder.write("hang.comp", source).path("hang.comp"), &Default::default()).unwrap().spirv;
    let mut options = RunOptions::default();
    let run = |seconds| {
        (options.groups, options.timeout) = (Some([500, 1, 1]), Some(Duration::from_secs_f64(seconds)));
        Device::open(Some("lavapipe")).unwrap().run(&Job::new(&words, &options).unwrap()).unwrap()
    };
    let outcome = with_enough_time(run, |outcome| outcome.log().messages().next().is_some());
    assert_eq!((outcome.status(), outcome.log().aborted()), (Status::Timeout, false));
    assert_eq!(
        outcome.log().messages().map(|message| message.to_string()).collect::<Vec<_>>(),
        ["about to wait\n"]
    );
}

#[test]
fn a_hang_that_dropped_messages_names_each_size_to_raise() {
    let folder = Folder::new();
    folder.copy("shaders/suite/abort/abort_hang.comp");
    for (flag, advice) in [
        ("--buffer-size", "raise --buffer-size\n"),
        ("--max-buffer-size", "raise --buffer-size and --max-buffer-size\n"),
    ] {
        let hang = format!("run abort_hang.comp --device lavapipe --groups 65535 {flag} 8");
        let run = |seconds| folder.vkprintf(&format!("{hang} --timeout {seconds}"));
        with_enough_time(run, |ran| ran.stderr.contains("dropped")).fails(4, advice);
    }
}

#[test]
fn a_job_runs_again_after_a_cancel_in_mid_dispatch() {
    let spinning = glsl(
        "layout(binding = 0) coherent buffer B { uint done; };
        void main() { if (gl_NumWorkGroups.y > 1u) abortEXT(); while (atomicAdd(done, 0u) == 0u) {} }",
    );
    let mut options = RunOptions::default();
    options.groups = Some([65_535, 1, 1]);
    let (job, interrupt) = (Job::new(&spinning, &options).unwrap(), options.interrupt.clone());
    let mut device = Device::open(Some("lavapipe")).unwrap();
    std::thread::spawn(move || {
        while !interrupt.is_waiting() {
            std::thread::yield_now();
        }
        // To land after the compilation. An earlier or a later cancel gives the same results.
        std::thread::sleep(Duration::from_millis(100));
        interrupt.cancel();
    });
    assert_eq!(device.run(&job).unwrap().status(), Status::Interrupted);

    options.groups = None;
    let outcome = device.run(&Job::new(&glsl("void main() { debugPrintfEXT(\"ran\"); }"), &options).unwrap());
    assert_eq!(outcome.map(|one| (one.status(), one.log().messages().len())).unwrap(), (Status::Ok, 1));
}

#[test]
fn a_crash_ends_its_json_with_a_summary() {
    let folder = Folder::new();
    let ran = folder
        .copy("shaders/suite/abort/abort_wild_pointer.comp")
        .vkprintf("run abort_wild_pointer.comp --device lavapipe --json");
    let stdout = ran.fails(4, "the driver crashed").stdout;
    assert!(
        stdout
            .lines()
            .last()
            .unwrap()
            .starts_with(r#"{"kind":"summary","status":"crashed","messages":1,"dropped":0,"#),
        "{stdout}"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_closed_pipe_or_a_full_disk_ends_only_the_messages() {
    let folder = Folder::new();
    folder.copy("shaders/suite/abort/abort_hang.comp").shader(
        "a.comp",
        r#"// CHECK: other
        layout(binding = 0) buffer B { int v; };
        void main() { debugPrintfEXT("hello"); if (v == 1) abortEXT("gave up"); }"#,
    );
    for is_pipe in [true, false] {
        for (arguments, code, saying) in [
            ("run a.comp --set v=1 --save-buffer log.bin --formats a.json", 3, "gave up"),
            ("decode log.bin --formats a.json --json", 3, "gave up"),
            ("run a.comp --expect v=7 --dump v --json", 1, "v is 0, expected 7"),
            ("run a.comp --groups 9 --max-buffer-size 16", 5, "dropped 8 messages"),
            ("run abort_hang.comp --device lavapipe --groups 65535 --timeout 0.1", 4, "timeout"),
            ("test a.comp", 1, ""),
        ] {
            let ran = unheard(&folder, arguments, is_pipe).fails(code, saying);
            assert!(
                is_pipe != ran.stderr.contains("cannot write to standard output") || code == 4,
                "{ran:#?}"
            );
        }
    }
    let quiet = unheard(&folder, "run a.comp", true);
    assert_eq!((quiet.code, quiet.stderr.as_str()), (Some(0), ""));
    unheard(&folder, "run a.comp", false).fails(2, "cannot write to standard output");
}
