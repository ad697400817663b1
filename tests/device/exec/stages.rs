//! The stages that every driver has, every version, and several of everything. `tests/optional` has the rest.

use crate::support::exec::{
    COUNT, DRAW, FRAGMENT, VERTEX, assert_computes_and_draws, counting, distinct, drawing, sorted,
};
use crate::support::{Folder, Ran};

#[test]
fn each_version_of_vulkan_prints_with_no_feature_of_the_programs() {
    for minor in 0..=4 {
        let (folder, target) = (Folder::new(), format!("vulkan1.{}", minor.min(3)));
        for (name, source) in [("a.comp", COUNT), ("a.vert", VERTEX), ("a.frag", FRAGMENT)] {
            folder.spirv_for(&target, name, source);
        }
        assert_computes_and_draws(&folder, &format!("minor={minor}"));
    }
}

#[test]
fn a_prefix_and_json_name_the_stage() {
    let folder = drawing();
    let lines = folder.lines("--prefix", "compute=a.comp.spv");
    assert_eq!(
        lines,
        ["a.comp:7 command 0 compute (0,0,0): 0: 0", "a.comp:7 command 0 compute (1,0,0): 0: 1"]
    );
    let lines = distinct(folder.lines("--prefix --at 1,0 --at-vertex 2 --vector-separator /", DRAW));
    assert_eq!(
        lines,
        [
            "a.frag:5 command 0 fragment (1,0,0): pixel 1.500000/0.500000",
            "a.vert:7 command 0 vertex (2,0,0): vertex 2"
        ]
    );

    let json = folder.exec("--json --at 1", "value=4 compute=a.comp.spv").ok();
    let lines: Vec<serde_json::Value> =
        json.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let message = serde_json::json!({
        "kind": "message", "text": "4: 1\n", "args": [4, 1], "stage": "compute",
        "invocation": [1, 0, 0], "file": "a.comp", "line": 7,
        "command": 0, "frame": null, "name": null, "labels": [],
    });
    assert_eq!(lines[0], message);
    let summary = ["kind", "status", "messages", "dropped", "exit"].map(|key| lines[1][key].to_string());
    assert_eq!((lines.len(), summary), (2, ["\"summary\"", "\"ok\"", "1", "0", "0"].map(str::to_owned)));
}

#[test]
fn several_instances_and_devices_print_at_once_and_in_turn() {
    let run = "compute=a.comp.spv";
    let steps = format!("open open value=1 {run} swap value=2 {run} close value=3 {run} close value=4 {run}");
    let ran = counting().exec("--at 0", &steps);
    assert_eq!(ran.ok(), "1: 0\n2: 0\n3: 0\n4: 0\n");
}

#[test]
fn threads_print_on_one_device_and_on_one_each() {
    let expected: Vec<String> =
        (0..4).flat_map(|thread| (0..6).map(move |id| format!("{thread}: {id}"))).collect();
    for before in ["open", ""] {
        assert_eq!(counting().lines("", &format!("{before} threads=4 compute=a.comp.spv,3")), expected);
    }
}

#[test]
fn children_print_even_when_the_program_has_left_them_behind() {
    let folder = counting();
    let child = |value: u32| format!("$PROGRAM minor=3 value={value} compute=a.comp.spv");
    // It holds one device, and opens another when the script's end has closed its input.
    let left = "$PROGRAM minor=3 open say=up pause open value=2 compute=a.comp.spv <go >said";
    let start_it = format!("mkfifo go said; {left} & exec 3>go; read line <said");
    let script = format!("--at 0 -- sh -c '{}; {start_it}; {}'", child(1), child(3));
    let ran = Ran::from(folder.exec_command(&script).output().unwrap());
    assert_eq!(sorted(&ran.ok()), ["1: 0", "2: 0", "3: 0"]);
}

#[test]
fn work_that_is_submitted_before_its_signal_does_not_deadlock() {
    assert_eq!(counting().exec("--at 0", "with=read-only late=a.comp.spv say=after").ok(), "0: 0\nafter\n");
}

#[test]
fn shaders_with_and_without_the_memory_model_print_on_a_device_that_has_it() {
    let folder = counting();
    let pragma = "#extension GL_KHR_memory_scope_semantics : require\n#pragma use_vulkan_memory_model";
    folder.spirv("b.comp", &format!("{pragma}\n{}", COUNT));
    let steps = "with=memory-model compute=a.comp.spv value=1 compute=b.comp.spv";
    assert_eq!(folder.lines("--at 0", steps), ["0: 0", "1: 0"]);
}
