//! `run --order arrival` prints while the shader hangs.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::{Folder, with_enough_time};

#[test]
fn a_hanging_shader_shows_its_line_with_no_timeout() {
    let folder = Folder::new();
    folder.copy("shaders/suite/abort/abort_hang.comp");
    let mut command =
        folder.command("run abort_hang.comp --device lavapipe --groups 65535 --order arrival --timeout 0");
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next();
    let is_running = child.try_wait().unwrap().is_none();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!((first.unwrap().unwrap().as_str(), is_running), ("about to wait", true));
}

#[test]
fn a_timeout_does_not_print_the_line_again_but_counts_and_saves_it() {
    let folder = Folder::new();
    folder.copy("shaders/suite/abort/abort_hang.comp");
    let hang = "run abort_hang.comp --device lavapipe --groups 65535";
    let flags = "--order arrival --json --save-buffer log.bin --formats formats.json";
    // Nothing is printed live in a run's first 0.2 s.
    let run = |seconds| folder.vkprintf(&format!("{hang} {flags} --timeout {}", 0.2 + seconds));
    let ran = with_enough_time(run, |ran| ran.stdout.contains("about to wait"));
    let stdout = ran.fails(4, "timeout").stdout;
    let lines: Vec<serde_json::Value> =
        stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        (&lines[0]["text"], &lines[1]["messages"], lines.len()),
        (&"about to wait\n".into(), &1.into(), 2)
    );
    assert_eq!(folder.vkprintf("decode log.bin --formats formats.json").ok(), "about to wait\n");
}
