//! `vkprintf diff`.

use serde_json::{Value, json};

use super::of_kind;
use crate::support::{Folder, files_under, json_lines, project};

const PASSES: &str = "first.comp --set given=3,1,4,1 --then second.comp";
const DRAW: &str = "layers.vert layers.frag --vertices 9 --size 2x2";
const SOFTMAX: &str = "softmax.comp --set width=5 --set logits=0.3,-1.7,2.9,0.01,4.2 --len shares=5";

fn fixtures() -> Folder {
    let folder = Folder::new();
    for file in files_under(&project("tests/fixtures/recordings-v1")) {
        folder.write(file.file_name().unwrap().to_str().unwrap(), std::fs::read(&file).unwrap());
    }
    folder.copy("shaders/softmax.comp");
    folder
}

fn edit(folder: &Folder, name: &str, old: &str, new: &str) {
    let text = String::from_utf8(folder.read(name)).unwrap();
    assert!(text.contains(old));
    folder.write(name, text.replace(old, new));
}

/// Its name, its invocation, and each side's line and value.
fn difference(folder: &Folder, line: &str) -> Value {
    let ran = folder.vkprintf(&format!("diff {line} --json")).fails(1, "");
    let lines = json_lines(&ran.stdout);
    let found = of_kind(&lines, "difference").next().unwrap_or_else(|| panic!("{ran:#?}"));
    json!([
        found["name"],
        found["invocation"],
        found["a"]["line"],
        found["a"]["value"],
        found["b"]["line"],
        found["b"]["value"]
    ])
}

#[test]
fn recordings_of_version_1_open_and_show_what_has_changed_since() {
    let folder = fixtures();
    for (run, name) in [(PASSES, "passes"), (DRAW, "draw")] {
        assert!(
            folder
                .vkprintf(&format!("diff {run} --against {name}.rec"))
                .ok()
                .ends_with("the results agree\n")
        );
    }
    edit(&folder, "first.comp", "2u * x", "3u * x");
    assert_eq!(
        difference(&folder, &format!("{PASSES} --against passes.rec")),
        json!(["twice()", [0, 0, 0], 8, 9, 8, 6])
    );
    edit(&folder, "layers.vert", "layer + 1", "layer + 5");
    assert_eq!(
        difference(&folder, &format!("{DRAW} --against draw.rec")),
        json!(["shade", [0, 0, 0], 7, 5.0, 7, 1.0])
    );
    folder.refuses(
        "diff --set given=0,0,0,1 first.comp --then second.comp --against passes.rec",
        2,
        "started with other values",
    );
}

/// The fixture is SwiftShader's.
#[test]
fn a_sound_softmax_on_another_driver_is_no_difference() {
    fixtures().vkprintf(&format!("diff {SOFTMAX} --against softmax.rec --rtol 1e-5")).ok();
}

#[test]
fn it_names_the_cause_and_not_an_earlier_difference_that_leads_nowhere() {
    let folder = fixtures();
    folder.write("new.comp", folder.read("second.comp"));
    edit(&folder, "new.comp", "    uint own =", "    // A note.\n    uint unused = 7u;\n    uint mine =");
    edit(&folder, "new.comp", "own", "mine");
    folder.vkprintf(&format!("diff {PASSES} --against 1=new.comp")).ok();
    edit(&folder, "new.comp", "> 6u", "> 8u");
    assert_eq!(
        difference(&folder, &format!("{PASSES} --against 1=new.comp")),
        json!(["if (own > 6u)", [0, 0, 0], 8, true, 10, false])
    );
    folder.refuses(&format!("diff {PASSES} --against new.comp"), 2, "could be a version of several shaders");
}

#[test]
fn a_statement_that_one_side_lacks_is_the_difference() {
    let folder = fixtures();
    folder.vkprintf(&format!("run {PASSES} --capture saved")).ok();
    edit(&folder, "first.comp", "    middle[me] =", "    sum += 100u;\n    middle[me] =");
    assert_eq!(
        difference(&folder, "saved --against first.comp"),
        json!(["sum", [0, 0, 0], null, null, 15, 106])
    );
}

#[test]
fn a_saved_recording_says_when_it_lacks_a_path() {
    let folder = Folder::new();
    let source = |wrong: u32| {
        format!(
            "layout(local_size_x = 4) in; layout(binding = 0) buffer Data {{ uint data[]; }};
        void main() {{ uint me = gl_GlobalInvocationID.x;\ndata[me] = uint(me == {wrong}u); }}"
        )
    };
    folder.shader("a.comp", &source(398)).shader("b.comp", &source(399));
    folder.vkprintf("run b.comp --groups 100 --at 0 --record b.rec").ok();
    folder.vkprintf("diff a.comp --groups 100 --against b.rec").fails(1, "record it again with --at 398,0,0");
    folder.vkprintf("run b.comp --groups 100 --at 398 --record b.rec").ok();
    assert_eq!(
        difference(&folder, "a.comp --groups 100 --against b.rec"),
        json!(["data[398]", [398, 0, 0], 6, 1, 6, 0])
    );
}

#[test]
fn subgroups_of_another_size_part_at_the_subgroup_operation_on_lavapipe() {
    let folder = Folder::new();
    folder.shader("a.comp", "#extension GL_KHR_shader_subgroup_arithmetic : require
        layout(local_size_x = 8) in; layout(binding = 0) buffer Data { uint data[8]; };
        void main() { uint me = gl_LocalInvocationIndex;\nuint total = subgroupAdd(me);\ndata[me] = 2u * total; }");
    let line = "a.comp --subgroup-size 8 --against-subgroup-size 4";
    match vkprintf::run::Device::open(None).unwrap().supports("lavapipe") {
        true => assert_eq!(difference(&folder, line), json!(["total", [0, 0, 0], 7, 28, 7, 6])),
        false => _ = folder.vkprintf(&format!("diff {line}")).fails(6, "subgroup"),
    }
}

#[test]
fn bad_usage_is_refused_once() {
    let folder = fixtures();
    folder.refuses("diff first.comp", 2, "nothing to compare with");
    folder.refuses("diff first.comp --against second.comp --dump middle", 2, "--dump is for `run`");
    folder.refuses("diff first.comp --against gone.comp", 2, "gone.comp");
    folder.refuses("diff first.comp --set gone=1 --against first.comp", 2, "nothing named `gone`");
}

/// Two versions of a workgroup of 4, whose bodies start at line 6.
fn versions(a: &str, b: &str) -> Folder {
    let folder = Folder::new();
    for (name, body) in [("a.comp", a), ("b.comp", b)] {
        let head = "layout(local_size_x = 4) in; layout(binding = 0) buffer Given { float given[4]; }; layout(binding = 1) buffer Results { float results[4]; };";
        folder.shader(name, &format!("{head}\nvoid main() {{ uint me = gl_LocalInvocationIndex;\n{body} }}"));
    }
    folder
}

const VERSIONS: &str = "a.comp --against b.comp --set given=1,2,3,4";

#[test]
fn what_only_the_other_side_does_is_found_too() {
    let doubles = "results[me] = 2.0 * given[me];";
    let with = |b: String| difference(&versions(doubles, &b), VERSIONS);
    assert_eq!(
        with(format!("{doubles} given[me] = 0.0;")),
        json!(["given[0]", [0, 0, 0], null, null, 6, 0.0])
    );
    assert_eq!(
        with(format!("if (me == 2u) return;\n{doubles}")),
        json!(["if (me == 2u)", [2, 0, 0], null, null, 6, true])
    );
    assert_eq!(with(String::new()), json!(["results[0]", [0, 0, 0], 6, 2.0, null, null]));
}

#[test]
fn a_variable_that_is_renamed_and_changed_is_still_paired() {
    let folder = versions(
        "float x = given[me];\nresults[me] = 2.0 * x;",
        "float y = given[me] + 1.0;\nresults[me] = 2.0 * y;",
    );
    assert_eq!(difference(&folder, VERSIONS), json!(["x", [0, 0, 0], 6, 1.0, 6, 2.0]));
}

#[test]
fn a_cause_may_be_smaller_than_the_tolerance_of_the_results() {
    let scaled = |by: u32| format!("float small = given[me] / {by}.0;\nresults[me] = 1024.0 * small;");
    let found = difference(&versions(&scaled(256), &scaled(128)), &format!("{VERSIONS} --tolerance 0.01"));
    assert_eq!(found, json!(["small", [0, 0, 0], 6, 1.0 / 256.0, 6, 1.0 / 128.0]));
}

#[test]
fn results_are_compared_only_where_both_sides_lay_them_out_alike() {
    let folder = Folder::new();
    for (name, members) in [("a", "float x, y;"), ("swapped", "float y, x;"), ("longer", "float x, y, z;")] {
        let source =
            format!("layout(binding = 0) buffer Data {{ {members} }}; void main() {{ x = 1.0; y = 2.0; }}");
        folder.shader(&format!("{name}.comp"), &source);
    }
    folder.refuses("diff a.comp --against swapped.comp", 2, "lay out a result otherwise");
    assert!(folder.vkprintf("diff a.comp --against longer.comp").ok().contains("only b has `z`"));
}
