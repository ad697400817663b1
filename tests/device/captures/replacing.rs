//! `--replace`.

use super::{APPEND_A_DIGIT, SCALE, captured};
use crate::support::{Folder, project};

#[test]
fn an_edited_shader_gets_the_resources_by_set_and_binding() {
    let folder = captured();
    let renamed =
        SCALE.replace("values", "source").replace("In {", "Source {").replace("* GAIN", "* GAIN + BIAS");
    assert_eq!(
        folder.shader("new.comp", &renamed).vkprintf("run bug --replace new.comp -D BIAS=1").ok(),
        "4\n7\n"
    );

    folder.write("new.wgsl", "@group(0) @binding(0) var<storage> a: array<f32>;
        @group(0) @binding(1) var<storage, read_write> b: array<f32>;
        @compute @workgroup_size(2) fn triple(@builtin(local_invocation_index) i: u32) { b[i] = 3.0 * a[i]; }");
    assert_eq!(
        folder.vkprintf("run bug --replace new.wgsl --expect-captured --dump b").ok(),
        "b = [3.0,6.0]\n"
    );
}

#[test]
fn what_the_capture_cannot_give_is_said() {
    let folder = captured();
    let replaced = |source: &str| folder.shader("new.comp", source).vkprintf("run bug --replace new.comp");
    replaced(&SCALE.replace("binding = 0", "binding = 2"))
        .fails(0, "`In` has another binding")
        .fails(0, "state set 0 and binding 0");
    replaced(&SCALE.replace("binding = 0) readonly buffer In", "binding = 2) readonly buffer New"))
        .fails(0, "nothing in the place of `New`");
    replaced(&SCALE.replace("constant_id = 0", "constant_id = 1")).fails(0, "sets constant 0, which");
    replaced(&SCALE.replace("size_x = 2", "size_x = 1"))
        .fails(0, "workgroups of 2x1x1, and now runs as many of 1x1x1");
    replaced(&SCALE.replace("float values[]", "float values[4]"))
        .fails(0, "takes 16 bytes, and the capture has 8");
    replaced(&SCALE.replace("float GAIN = 1.0", "int GAIN = 1")).fails(2, "constant 0 is of type i32");
    replaced(
        "layout(binding = 0, r32f) uniform image2D a; void main() { imageStore(a, ivec2(0), vec4(1)); }",
    )
    .fails(2, "the capture has a buffer in its place");
    folder.shader("new.frag", "void main() {}").refuses("run bug --replace new.frag", 2, "of no stage");
    folder.refuses("run scale.comp --replace new.comp", 2, "is for the run of a capture");

    folder.vkprintf("run scale.comp -D TILE=4 --capture bug").ok();
    folder.vkprintf("run bug --replace scale.comp").fails(0, "compiled with -D TILE=4");
    folder.vkprintf("run scale.comp -D TILE=4 --then scale.comp -D TILE=8 --capture bug").ok();
    folder.refuses("run bug --replace scale.comp -D TILE=4", 2, "of pass 0 or of pass 1");
}

#[test]
fn among_several_passes_a_file_goes_by_its_name_or_by_a_number() {
    let (folder, steps) = (Folder::new(), project("tests/fixtures/captures-v1/steps"));
    let first = "layout(binding = 4) readonly buffer B { uint all[]; }; void main() { debugPrintfEXT(\"first %u\", all[0]); }";
    folder.shader("sum.comp", first).shader("other.comp", first);
    let run =
        |file: &str| folder.vkprintf(&format!("run '{}' --at-step 1 --replace {file}", steps.display()));
    for file in ["sum.comp", "1=other.comp"] {
        assert_eq!(run(file).ok(), "next 4447\nnext 4853\nfirst 4447\n");
    }
    run("other.comp").fails(2, "of pass 0 or of pass 1");
    run("2=other.comp").fails(2, "last pass is 1");
}

#[test]
fn one_stage_of_a_draw_is_replaced() {
    let (folder, draw) = (Folder::new(), project("tests/fixtures/captures-v1/draw"));
    folder.shader(
        "new.frag",
        "layout(binding = 0) uniform sampler2D t; layout(location = 0) out float o;
        void main() { o = -textureLod(t, vec2(1.5, 0.5), 0.0).x; }",
    );
    let ran = folder.vkprintf(&format!("run '{}' --replace new.frag --dump o", draw.display()));
    assert_eq!(ran.ok(), "o = [[-3.0,-3.0]]\n");
}

#[test]
fn a_finding_never_quotes_the_line_of_another_version() {
    let folder = Folder::new();
    let storing = |index: u32| {
        format!("layout(binding = 0) buffer B {{ uint a[]; }};\nvoid main() {{ a[{index}] = 1u; }}")
    };
    folder.shader("a.comp", &storing(0)).vkprintf("run a.comp --len a=2 --then a.comp --capture bug").ok();
    folder.shader("a.comp", &storing(9));
    assert!(
        !folder
            .vkprintf("run bug --replace 1=a.comp --sanitize")
            .fails(1, "a.comp:5")
            .stderr
            .contains("a[0]")
    );
    folder.vkprintf("run bug --replace a.comp --sanitize").fails(1, "{ a[9] = 1u; }");
}

#[test]
fn each_pass_keeps_its_own_overrides() {
    let folder = Folder::new();
    folder.write("a.wgsl", APPEND_A_DIGIT);
    folder.vkprintf("run a.wgsl --then a.wgsl --set digit=1 --then a.wgsl --set digit=2 --capture bug").ok();
    assert_eq!(folder.vkprintf("run bug --replace a.wgsl --dump number").ok(), "number = 712\n");
    assert_eq!(
        folder.vkprintf("run bug --replace a.wgsl --set digit=3 --dump number").ok(),
        "number = 333\n"
    );
}

#[test]
fn an_edit_changes_a_default_that_a_workgroup_shares() {
    let folder = Folder::new();
    let with_default = |width: u32| {
        format!(
            "layout(local_size_x_id = 0) in; layout(constant_id = 0) const uint WIDTH = {width};
            void main() {{ debugPrintfEXT(\"%u\", WIDTH); }}"
        )
    };
    folder.shader("a.comp", &with_default(2)).vkprintf("run a.comp --capture bug").ok();
    assert_eq!(folder.vkprintf("run bug").ok(), "2\n2\n");
    assert_eq!(
        folder.shader("a.comp", &with_default(3)).vkprintf("run bug --replace a.comp").ok(),
        "3\n3\n3\n"
    );
}

#[test]
fn a_result_is_compared_where_the_new_shader_declares_nothing() {
    let folder = Folder::new();
    let compared = |members: &str, code: &str, flags: &str| {
        let source = format!("layout(binding = 0) buffer B {{ {members} }}; void main() {{ {code} }}");
        folder.shader("a.comp", &source).vkprintf(&format!("run {flags}"))
    };
    compared("uint a, b, c;", "a = 1u; b = 2u; c = 3u;", "a.comp --capture bug").ok();
    let flags = "bug --replace a.comp --expect-captured";
    compared("uvec2 ab; uint c;", "ab = uvec2(1, 2); c = 3u;", flags).ok();
    compared("uint a, b;", "a = 1u; b = 2u;", flags).fails(1, "byte 8 differs");
    compared("uint a; layout(offset = 8) uint c;", "a = 1u; c = 3u;", flags).fails(1, "byte 4 differs");
}

#[test]
fn an_input_that_the_new_shader_may_write_must_stay_as_it_was() {
    let folder = captured();
    folder.vkprintf("run bug --each values[1]=5,6 --capture steps").ok();
    let writable = SCALE.replace("readonly ", "");
    folder.shader("same.comp", &writable);
    folder.shader("spoiling.comp", &writable.replace("* GAIN;", "* GAIN; values[i] = -1.0;"));
    for capture in ["bug", "steps"] {
        folder.vkprintf(&format!("run {capture} --replace same.comp --expect-captured")).ok();
    }
    folder
        .vkprintf("run bug --replace spoiling.comp --expect-captured")
        .fails(1, "values[1] is -1.0, expected 2.0");
}

#[test]
fn a_file_of_another_name_is_compiled_only_with_the_overrides_of_its_stage() {
    let folder = Folder::new();
    let writing = |factor: u32| {
        format!(
            "override width: u32; @group(0) @binding(0) var<storage, read_write> number: u32;
            @compute @workgroup_size(width) fn main() {{ number = {factor} * width; }}"
        )
    };
    folder.write("a.wgsl", writing(1)).write("b.wgsl", writing(2));
    folder.shader("show.frag", "layout(location = 0) out vec4 color; void main() { color = vec4(1); }");
    folder.vkprintf("run a.wgsl --set width=4 --then show.frag --capture bug").ok();
    assert_eq!(folder.vkprintf("run bug --replace b.wgsl --dump number").ok(), "number = 8\n");
}

#[test]
fn a_shadertoy_channel_that_was_captured_as_a_cube_stays_one() {
    let folder = Folder::new();
    let source = std::fs::read_to_string(project("shaders/suite/draws/shadertoy_cube.glsl")).unwrap();
    folder.write("a.glsl", &source).write("b.glsl", source.replace("0.0, -1.0, 0.0", "0.0, 0.0, 1.0"));
    let faces = Vec::from_iter((0..24).map(|place| (place / 4).to_string())).join(",");
    let first = format!("run a.glsl --size 1x1 --len iChannel0=cube:1 --set iChannel0={faces} --capture bug");
    assert_eq!(folder.vkprintf(&first).ok(), "3.0\n");
    assert_eq!(folder.vkprintf("run bug --replace b.glsl").ok(), "4.0\n");
}
