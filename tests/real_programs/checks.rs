//! A working program has no finding, and gives the same results with the checks on.

use std::process::Command;

use crate::captures::with_the_loaders_driver;
use crate::support::{Folder, Ran, json_lines};
use crate::{VKPRINTF, run};

#[test]
fn ncnn_is_clean() {
    let folder = Folder::new();
    folder.copy("tests/real_programs/infer_with_ncnn.py");
    let (before, program) = (with_the_loaders_driver(), "python3 infer_with_ncnn.py");
    let line = format!("{before} {VKPRINTF} exec --sanitize --list --json --output log -- {program}");
    let words = shlex::split(&line).unwrap();
    let checked = Command::new(&words[0]).args(&words[1..]).current_dir(folder.path(".")).output().unwrap();
    assert_eq!(Ran::from(checked).ok(), run(&folder, &format!("{before} {program}")));

    let lines = json_lines(&String::from_utf8(folder.read("log")).unwrap());
    let count = |kind: &str| lines.iter().filter(|line| line["kind"] == kind).count();
    assert!(count("command") > 2 && count("finding") == 0, "{lines:?}");
}
