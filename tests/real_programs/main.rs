//! `vkprintf exec` on programs that others wrote. They need Python with slangpy, wgpu, pygfx and ncnn,
//! `vkcube` and `xvfb-run`, so a plain `cargo test` leaves them out.
//! `scripts/test` installs these and runs them.

mod captures;
mod checks;
#[path = "../support/mod.rs"]
mod support;

use std::collections::BTreeSet;
use std::process::Command;

use support::{Folder, Ran};

const VKPRINTF: &str = env!("CARGO_BIN_EXE_vkprintf");

/// The line's standard output, after success with no warning of ours.
fn run(folder: &Folder, line: &str) -> String {
    let words = shlex::split(line).unwrap();
    let ran =
        Ran::from(Command::new(&words[0]).args(&words[1..]).current_dir(folder.path(".")).output().unwrap());
    assert!(!ran.stderr.contains("warning:"), "{ran:#?}");
    ran.ok()
}

/// Runs a script alone and under `exec`, and gives the sorted messages.
fn python(script: &str, flags: &str, result: &str) -> Vec<String> {
    let folder = Folder::new();
    folder.copy(&format!("tests/real_programs/{script}"));
    assert_eq!(run(&folder, &format!("python3 {script}")), result);
    assert_eq!(run(&folder, &format!("{VKPRINTF} exec --output log {flags} -- python3 {script}")), result);
    let mut lines: Vec<String> =
        String::from_utf8(folder.read("log")).unwrap().lines().map(str::to_owned).collect();
    lines.sort();
    lines
}

#[test]
fn slangpy_prints() {
    let lines = python("scale_with_slangpy.py", "", "[2.0, 4.0, 6.0]\n");
    assert_eq!(lines, ["scaling 1.0", "scaling 2.0", "scaling 3.0"]);
}

#[test]
fn wgpu_is_traced_by_binding() {
    let lines = python("square_with_wgpu.py", "--trace 0.1", "[9, 16, 25]\n");
    assert_eq!(lines, ["0.1[0] = 9", "0.1[1] = 16", "0.1[2] = 25"]);
}

#[test]
fn vkcube_is_traced_in_both_stages_and_draws_the_same_picture() {
    let draw = |before: &str| {
        // A server outlives `xvfb-run`, and would delete the next one's screen from a shared folder.
        let folder = Folder::new();
        folder.copy("tests/real_programs/last_picture.py");
        let screen = "xvfb-run --auto-servernum --server-args '-screen 0 640x640x24 -fbdir .'";
        run(&folder, &format!("{screen} python3 last_picture.py {before} vkcube --c 1"));
        folder
    };
    let flags = "--json --output log --trace gl_Position,frag_pos,normal,light --at 250,250 --at-vertex 0";
    // Even alone, vkcube may end before its one frame has reached the screen.
    let cube = |before: &str| {
        let has_a_cube =
            |folder: &Folder| folder.words("picture").iter().collect::<BTreeSet<_>>().len() > 500;
        (0..30).map(|_| draw(before)).find(has_a_cube).expect("no cube was ever drawn")
    };
    let (alone, folder) = (cube(""), cube(&format!("{VKPRINTF} exec {flags} --")));
    assert!(alone.words("picture") == folder.words("picture"), "the picture has changed");

    let log = String::from_utf8(folder.read("log")).unwrap();
    let lines: Vec<serde_json::Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let traced = |stage: &str, name: &str| -> Vec<f64> {
        let is_wanted = |line: &&serde_json::Value| {
            line["stage"] == stage && line["text"].as_str().unwrap().starts_with(name)
        };
        let text = lines.iter().find(is_wanted).unwrap_or_else(|| panic!("no {name} in {log}"))["text"]
            .as_str()
            .unwrap();
        text.split_once(" = ").unwrap().1.trim().split(", ").map(|number| number.parse().unwrap()).collect()
    };
    // As vkcube's shaders define them.
    const TOWARDS_THE_LIGHT: [f64; 3] = [0.424, 0.566, 0.707];
    assert_eq!(traced("vertex", "frag_pos"), traced("vertex", "gl_Position")[..3]);
    let (normal, light) = (traced("fragment", "normal"), traced("fragment", "light")[0]);
    let dot = |other: &[f64]| normal.iter().zip(other).map(|(a, b)| a * b).sum::<f64>();
    assert!(
        (dot(&normal) - 1.0).abs() < 1e-3 && light > 0.0 && (dot(&TOWARDS_THE_LIGHT) - light).abs() < 1e-4,
        "{log}"
    );
}
