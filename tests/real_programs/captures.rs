//! Every command of a program is captured, gives the program's results bit for bit, and runs on another driver.

use std::path::PathBuf;
use std::process::Command;

use crate::support::exec::sorted;
use crate::support::{Folder, Ran, project};
use crate::{VKPRINTF, run};

/// The manifest of a driver that the tests do not otherwise run on.
const OTHER_DRIVER: &str = "VKPRINTF_TEST_OTHER_DRIVER";

/// `before` starts both the program and `vkprintf`. The program must have at least `least` commands.
fn assert_captures(folder: &Folder, before: &str, program: &str, least: usize) {
    let alone = run(folder, &format!("{before} {program}"));
    let flags = "--output log --capture caps --at-command 0..100";
    assert_eq!(run(folder, &format!("{before} {VKPRINTF} exec {flags} -- {program}")), alone);
    let captures =
        Vec::from_iter(std::fs::read_dir(folder.path("caps")).unwrap().map(|one| one.unwrap().path()));
    assert!(captures.len() >= least, "{captures:?}");

    let report = folder.vkprintf("test caps").ok();
    assert!(report.contains(&format!("{} passed", captures.len())), "{report}");
    let driver = std::env::var(OTHER_DRIVER).expect("scripts/test names another driver");
    for capture in captures {
        let mut replay = Command::new(VKPRINTF);
        replay.arg("run").arg(capture).env("VK_DRIVER_FILES", &driver).env("VK_ICD_FILENAMES", &driver);
        Ran::from(replay.output().unwrap()).ok();
    }
}

/// Where a variable names the driver, ncnn loads it past every layer. After these words the loader is left to find it.
pub fn with_the_loaders_driver() -> String {
    let manifest = PathBuf::from(std::env::var("VK_DRIVER_FILES").expect("scripts/test names the driver"));
    let data = manifest.ancestors().nth(3).expect("it is in `vulkan/icd.d`");
    format!("env -u VK_DRIVER_FILES -u VK_ICD_FILENAMES XDG_DATA_DIRS='{}'", data.display())
}

fn assert_captures_script(script: &str, least: usize) {
    let folder = Folder::new();
    folder.copy(&format!("tests/real_programs/{script}"));
    assert_captures(&folder, &with_the_loaders_driver(), &format!("python3 {script}"), least);
}

#[test]
fn slangpy_is_captured() {
    assert_captures_script("scale_with_slangpy.py", 1);
}

#[test]
fn ncnn_is_captured() {
    assert_captures_script("infer_with_ncnn.py", 4);
}

#[test]
fn pygfx_is_captured() {
    assert_captures_script("render_with_pygfx.py", 3);
}

#[test]
fn vkcube_is_captured() {
    assert_captures(&Folder::new(), "xvfb-run --auto-servernum", "vkcube --c 4", 4);
}

/// What follows each `start` in a text, up to the end of its block.
fn blocks<'a>(text: &'a str, start: &str) -> Vec<&'a str> {
    text.split(start).skip(1).map(|rest| rest.split_once("```").unwrap().0).collect()
}

/// The two streams are read apart, and a count so far depends on how far the device has come.
fn steady_lines(text: &str) -> Vec<String> {
    let mut lines = sorted(text);
    for line in lines.iter_mut().filter(|line| line.ends_with("so far")) {
        line.truncate(line.rfind(';').unwrap());
    }
    lines
}

#[test]
fn the_tutorials_commands_print_what_it_shows_of_its_python_program() {
    let (folder, page) =
        (Folder::new(), std::fs::read_to_string(project("docs/tutorial-program.md")).unwrap());
    let (shaders, scripts) = (blocks(&page, "```wgsl\n"), blocks(&page, "```python\n"));
    folder.write("softmax.wgsl", shaders[0]).write("fixed.wgsl", shaders[1]).write("layers.py", scripts[0]);
    let mut sessions = blocks(&page, "```console\n$ ");
    sessions.retain(|session| !session.contains("vkcube"));
    assert_eq!(sessions.len(), 8);
    for (line, shown) in sessions.iter().map(|session| session.split_once('\n').unwrap()) {
        let words = shlex::split(line).unwrap();
        let mut command = Command::new(if words[0] == "vkprintf" { VKPRINTF } else { &words[0] });
        let ran = Ran::from(command.args(&words[1..]).current_dir(folder.path(".")).output().unwrap());
        assert_eq!(steady_lines(&(ran.stdout + &ran.stderr)), steady_lines(shown), "{line}");
    }
}
