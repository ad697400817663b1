//! `run --follow`, and `--trace` of what is no store.

use super::of_kind;
use crate::support::{Folder, json_lines};

/// Each line with one space after its location.
fn followed(folder: &Folder, line: &str) -> Vec<String> {
    let text = folder.vkprintf(&format!("run {line} --validate")).ok();
    text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

const GRADES: &str = "layout(location = 0) out vec4 colour;
float grade(float x, out int steps) {
    steps = 0;
    do { x -= 1.0; steps++; } while (x > 1.0);
    switch (steps) { case 2: return x; default: return 0.0; }
}
void main() {
    if (gl_FragCoord.y > 8.0) discard;
    int steps;
    colour = vec4(grade(gl_FragCoord.x, steps));
    debugPrintfEXT(\"%d steps\", steps);
}";

#[test]
fn a_path_has_calls_branches_iterations_values_and_only_its_own_messages() {
    let folder = Folder::new();
    let text = folder.shader("a.frag", GRADES).vkprintf("run a.frag --follow 2,2").ok();
    let expected = "\
a.frag:11  if (gl_FragCoord.y > 8.0): false
a.frag:13  grade(x = 2.5, steps = ?)
a.frag:6     steps = 0
a.frag:7     iteration 0
a.frag:7     x = 1.5
a.frag:7     steps = 1
a.frag:7     iteration 1
a.frag:7     x = 0.5
a.frag:7     steps = 2
a.frag:8     switch (steps): 2
a.frag:8     return 0.5
a.frag:13  steps = 2
a.frag:13  colour = 0.5, 0.5, 0.5, 0.5
a.frag:14  printf: 2 steps
";
    assert_eq!(text, expected);
    assert_eq!(
        followed(&folder, "a.frag --follow 2,9"),
        ["a.frag:11 if (gl_FragCoord.y > 8.0): true", "a.frag:11 discard"]
    );
    folder.refuses("run a.frag --follow 16,0", 2, "is not among the 16x16x1 invocations");
}

const WGSL: &str = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@group(0) @binding(1) var<uniform> by: u32;
fn part(whole: u32) -> u32 {
    let share = whole / by;
    return share;
}
@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    for (var i = 0u; i < 1u; i++) {
        if data[i] > 2u && by > 0u { data[id.x] = part(data[i]); }
    }
}";

#[test]
fn wgsl_has_its_lets_and_none_of_nagas_own_code() {
    let folder = Folder::new();
    let expected = [
        "8 i = 0",
        "8 iteration 0",
        "9 if data[i] > 2u && by > 0u: true",
        "9 part(whole = 12)",
        "4 share = 4",
        "5 return 4",
        "9 data[0] = 4",
        "8 i = 1",
    ];
    assert_eq!(
        followed(folder.write("a.wgsl", WGSL), "a.wgsl --set data=12 --set by=3 --follow 0"),
        expected.map(|line| format!("a.wgsl:{line}"))
    );
    let traced = folder.vkprintf("run a.wgsl --set data=12 --set by=3 --trace whole,share,by,id").ok();
    assert_eq!(traced, "id = 0, 0, 0\nby = 3\nwhole = 12\nby = 3\nshare = 4\n");
}

#[test]
fn slang_shows_each_assignment_once() {
    let source = "RWStructuredBuffer<int> data;\nint twice(int x) { return 2 * x; }\n[shader(\"compute\")] [numthreads(1, 1, 1)] void main() {\n\
        int sum = 1;\nfor (int i = 0; i < data[1]; i++)\nsum += twice(data[0]);\ndata[2] = sum; }";
    let expected = [
        "4 sum = 1",
        "5 i = 0",
        "5 iteration 0",
        "6 twice(x = 5)",
        "2 return 10",
        "6 sum = 11",
        "5 i = 1",
        "7 data[2] = 11",
    ];
    assert_eq!(
        followed(Folder::new().write("a.slang", source), "a.slang --set data=5,1,0 --follow 0"),
        expected.map(|line| format!("a.slang:{line}"))
    );
}

#[test]
fn a_module_goes_by_its_debug_information_or_else_by_ids() {
    let folder = Folder::new();
    let source = "#version 450\nlayout(binding = 0) buffer Data { float data[2]; };\nvoid main() {\nfloat tripled = data[0] * 3.0;\ndata[1] = tripled + 1.0; }";
    folder.write("a.comp", source).tool("glslangValidator -V -gVS a.comp -o full.spv");
    folder.tool("spirv-opt --ssa-rewrite --eliminate-dead-code-aggressive full.spv -o optimized.spv");
    let lines = followed(&folder, "optimized.spv --set 0.0=2,0 --follow 0");
    assert!(
        lines.len() == 2 && lines[0].ends_with(" tripled = 6") && lines[1].ends_with(" data[1] = 7"),
        "{lines:?}"
    );

    folder.tool("glslangValidator -V -g0 a.comp -o bare.spv");
    folder.tool("spirv-opt -O bare.spv -o stripped.spv");
    let lines = json_lines(&folder.vkprintf("run stripped.spv --set 0.0=2,0 --follow 0 --json").ok());
    let last = of_kind(&lines, "event").filter(|event| event.get("op").is_some()).last().unwrap();
    let id = last["name"].as_str().unwrap();
    assert!(id.starts_with('%') && last["value"] == 7.0, "{lines:?}");
    assert_eq!(
        folder.vkprintf(&format!("run stripped.spv --set 0.0=2,0 --trace {id}")).ok(),
        format!("{id} = 7\n")
    );
}

#[test]
fn each_fragment_of_a_pixel_has_its_own_path_and_the_nearest_has_won() {
    let folder = Folder::new();
    folder.copy("tests/fixtures/recordings-v1/layers.vert").copy("tests/fixtures/recordings-v1/layers.frag");
    let expected = [(0, "0.5, drawn over", 1), (1, "0.25, won", 2), (2, "0.75, hidden", 3)].map(
        |(index, fate, shade)| {
            [
                format!("fragment {index} at depth {fate}:"),
                format!("layers.frag:6 colour = {shade}, 1.5, 0, 1"),
            ]
        },
    );
    assert_eq!(
        followed(&folder, "layers.vert layers.frag --vertices 9 --follow 1,1"),
        expected.as_flattened()
    );
    assert_eq!(
        followed(&folder, "layers.vert layers.frag --vertices 9 --follow-vertex 4")[..3],
        ["layers.vert:6 layer = 1", "layers.vert:6 corner = 1", "layers.vert:7 shade = 2"]
    );
}

#[test]
fn a_path_ends_at_its_abort_and_says_if_the_log_cut_it_short() {
    let folder = Folder::new();
    folder.shader(
        "a.comp",
        "void main() {\nfor (uint i = 0u; i < 500u; i++) if (i == 400u) abortEXT(\"at %u\", i); }",
    );
    let ran = folder.vkprintf("run a.comp --follow 0").fails(3, "at 400");
    assert!(
        ran.stdout.ends_with("a.comp:5  iteration 400\na.comp:5  if (i == 400u): true\na.comp:5  abort\n"),
        "{}",
        ran.stdout
    );
    let cut = folder
        .vkprintf("run a.comp --follow 0 --max-buffer-size 256")
        .fails(3, "the path is cut short: the log is full");
    assert!(cut.stdout.contains("iteration 0") && ran.stdout.starts_with(&cut.stdout));
}

#[test]
fn one_workgroup_of_many_is_followed_as_it_runs_among_them() {
    let folder = Folder::new();
    folder.shader(
        "a.comp",
        "layout(local_size_x = 64) in; layout(binding = 0) buffer Data { uint data[]; };
        void main() { data[gl_GlobalInvocationID.x] = gl_NumWorkGroups.x + gl_WorkGroupID.x; }",
    );
    assert_eq!(
        followed(&folder, "a.comp --groups 100 --follow 6399 --dump data[0]"),
        ["a.comp:5 data[6399] = 199", "data[0] = 100"]
    );
}

#[test]
fn a_wgsl_let_has_the_value_of_its_own_scope() {
    let folder = Folder::new();
    folder.write(
        "a.wgsl",
        "@group(0) @binding(0) var<storage, read_write> data: array<u32, 2>; @compute @workgroup_size(1) fn main() {
    var x = 1u; let mark_0 = x; let pointer = &x; let same = pointer;
    for (let t = x; x < 3u;) { var t = 7u; let u = t; *same = u; if u > 0u { break; } let never = 5u; }
    data[0] = mark_0;
}",
    );
    let events = followed(&folder, "a.wgsl --follow 0");
    assert_eq!(
        Vec::from_iter(events.iter().map(|event| event.split_once(' ').unwrap().1)),
        [
            "x = 1",
            "mark_0 = 1",
            "t = 1",
            "iteration 0",
            "t = 7",
            "u = 7",
            "x = 7",
            "if u > 0u: true",
            "data[0] = 1"
        ]
    );
}

#[test]
fn each_wgsl_declaration_stands_at_its_own_line_and_only_where_it_is_reached() {
    let folder = Folder::new();
    folder.write(
        "a.wgsl",
        "@group(0) @binding(0) var<storage, read_write> data: array<u32, 2>; /* é /* */ let none = 1; */
fn raise(at: u32) {
    if at == 1u { data[1] = 9u; }
}
@compute @workgroup_size(1) fn main(@builtin(local_invocation_index) index: u32) {
    let me = index;
    var sum = 3u;
    sum = sum + data[me];
    let before = sum;
    let again = me;
    if before > 9u { let never = me; data[0] = never; }
    raise(again);
}",
    );
    assert_eq!(
        followed(&folder, "a.wgsl --set data=4,0 --follow 0"),
        [
            "a.wgsl:6 me = 0",
            "a.wgsl:7 sum = 3",
            "a.wgsl:8 sum = 7",
            "a.wgsl:9 before = 7",
            "a.wgsl:10 again = 0",
            "a.wgsl:11 if before > 9u: false",
            "a.wgsl:12 raise(at = 0)",
            "a.wgsl:3 if at == 1u: false",
            "a.wgsl:3 return",
        ]
    );
}
