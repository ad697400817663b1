//! Runs that do not end by themselves: timeouts, Ctrl-C, crashes, closed pipes and `--watch`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Duration;

use vkprintf::frontend::compile_file;
use vkprintf::run::{Device, Job, RunOptions, Status};

use crate::support::{Folder, Ran, glsl, project};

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
    (options.groups, options.timeout) = (Some([500, 1, 1]), Some(Duration::from_secs(3)));
    let outcome = Device::open(Some("lavapipe")).unwrap().run(&Job::new(&words, &options).unwrap()).unwrap();
    assert_eq!((outcome.status(), outcome.log().aborted()), (Status::Timeout, false));
    assert_eq!(
        outcome.log().messages().map(|message| message.to_string()).collect::<Vec<_>>(),
        ["about to wait\n"]
    );
}

#[test]
fn a_job_runs_again_after_a_cancel() {
    let options = RunOptions::default();
    let job = Job::new(&glsl("void main() { debugPrintfEXT(\"ran\"); }"), &options).unwrap();
    let mut device = Device::open(None).unwrap();
    let mut run =
        || device.run(&job).map(|outcome| (outcome.status(), outcome.log().messages().len())).unwrap();
    for _ in 0..2 {
        options.interrupt.cancel();
        assert_eq!(run(), (Status::Interrupted, 0));
        assert_eq!(run(), (Status::Ok, 1));
    }
    assert!(!options.interrupt.was_abandoned() && !options.interrupt.is_waiting());
}

#[test]
fn a_job_runs_again_after_a_cancel_in_mid_dispatch() {
    let spinning = glsl(
        "layout(binding = 0) coherent buffer B { uint done; };
        void main() { if (gl_NumWorkGroups.y > 1u) abortEXT(); while (atomicAdd(done, 0u) == 0u) {} }",
    );
    let mut options = RunOptions::default();
    options.groups = Some([1000, 1, 1]);
    let (job, interrupt) = (Job::new(&spinning, &options).unwrap(), options.interrupt.clone());
    let mut device = Device::open(Some("lavapipe")).unwrap();
    std::thread::spawn(move || {
        while !interrupt.is_waiting() {
            std::thread::yield_now();
        }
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

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let folder = Folder::new();
    let mut child = folder
        .copy("shaders/hello.comp")
        .command("run hello.comp --groups 60000")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let ran = Ran::from(child.wait_with_output().unwrap());
    assert_eq!((ran.code, ran.stderr.as_str()), (Some(0), ""));
}

#[test]
fn watch_runs_again_when_an_include_or_an_input_changes() {
    let folder = Folder::new();
    folder.shader("a.comp", "#include \"n.glsl\"\nlayout(binding = 0) buffer B { int v; };\nvoid main() { debugPrintfEXT(\"%d %d\", N, v); }");
    folder.write("n.glsl", "#define N 1").write("v.txt", "5");
    // A watch outlives its errors, so one would hang this test.
    folder.vkprintf("run a.comp --set v=@v.txt").ok();
    let mut child = folder
        .command("run a.comp --watch --set v=@v.txt")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut stdout, mut stderr) = (
        BufReader::new(child.stdout.take().unwrap()).lines(),
        BufReader::new(child.stderr.take().unwrap()).lines(),
    );
    let mut next_run = || {
        stderr.find(|line| line.as_ref().unwrap().contains("watching"));
        stdout.next().unwrap().unwrap()
    };
    let first = next_run();
    folder.write("n.glsl", "#define N 22");
    let second = next_run();
    folder.write("v.txt", "66");
    let runs = [first, second, next_run()];
    child.kill().and(child.wait()).unwrap();
    assert_eq!(runs, ["1 5", "22 5", "22 66"]);
}
