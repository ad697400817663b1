//! How runs end: cancels, failed expectations and `--watch`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;
use vkprintf::run::{Device, Job, RunOptions, Status};

use crate::support::{Folder, glsl};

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
fn json_names_a_failed_expectation_and_the_exit_code() {
    let folder = Folder::new();
    folder.shader("a.comp", "layout(binding = 0) buffer B { int v[3], w; };\nvoid main() { v[1] = 5; }");
    let stdout =
        folder.vkprintf("run a.comp --json --expect v=0,6,0 --expect w=0").fails(1, "differs").stdout;
    let lines: Vec<serde_json::Value> =
        stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let text = "`v` differs in 1 of 3 values\n  v[1] is 5, expected 6";
    assert_eq!(
        lines[0],
        json!({"kind": "mismatch", "name": "v", "different": 1, "compared": 3, "text": text})
    );
    assert_eq!((&lines[1]["status"], &lines[1]["exit"], lines.len()), (&json!("ok"), &json!(1), 2));
    assert!(folder.vkprintf("run a.comp --json").ok().contains(r#""exit":0"#));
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
    let third = next_run();
    // The new include is not there yet, so this run fails.
    folder.write("n.glsl", "#include \"later.glsl\"");
    stderr.find(|line| line.as_ref().unwrap().contains("watching"));
    let mut after_writing = |text: &str| {
        folder.write("later.glsl", text);
        stderr.find(|line| line.as_ref().unwrap().contains("watching"));
        stdout.next().unwrap().unwrap()
    };
    let runs = [first, second, third, after_writing("#define N 3"), after_writing("#define N 44")];
    child.kill().and(child.wait()).unwrap();
    assert_eq!(runs, ["1 5", "22 5", "22 66", "3 66", "44 66"]);
}
