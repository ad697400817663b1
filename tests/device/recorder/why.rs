//! `run --why`.

use serde_json::Value;

use super::{inputs, of_kind};
use crate::support::{Folder, json_lines};

fn causes(folder: &Folder, line: &str) -> Vec<Value> {
    json_lines(&folder.vkprintf(&format!("run {line} --why-depth 0 --json --validate")).ok())
}

/// The inputs behind a result of one workgroup, with `given` and `results` declared.
fn inputs_of(lanes: u32, declarations: &str, body: &str, flags: &str) -> Vec<String> {
    let source = format!(
        "{declarations}\nlayout(local_size_x = {lanes}) in; layout(binding = 0) buffer Given {{ uint given[8]; }};
        layout(binding = 1) buffer Results {{ uint results[8]; }};\nvoid main() {{ uint me = gl_LocalInvocationIndex; {body} }}"
    );
    inputs(&causes(
        Folder::new().shader("a.comp", &source),
        &format!("a.comp --set given=1,2,3,4,5,6,7,8 {flags}"),
    ))
}

#[test]
fn each_component_has_only_its_own_sources() {
    let body = "mat2 m = mat2(given[0], given[1], given[2], given[3]); vec2 v = m * vec2(given[4], given[5]);
        results[0] = uint(v.y); results[1] = uint(transpose(m)[0][1]); results[2] = mix(given[0], given[1], given[2] > 0u);
        results[3] = uint(cross(vec3(given[0], given[1], given[2]), vec3(1, 9, 2)).x);";
    let of = |index: u32| inputs_of(1, "", body, &format!("--why results[{index}]"));
    assert_eq!(of(0), ["given[1]", "given[3]", "given[4]", "given[5]"]);
    assert_eq!([of(1), of(2), of(3)], [&["given[2]"][..], &["given[1]"], &["given[1]", "given[2]"]]);
}

#[test]
fn a_subgroup_operation_has_the_lanes_that_it_took() {
    let extensions = "#extension GL_KHR_shader_subgroup_arithmetic : require\n#extension GL_KHR_shader_subgroup_shuffle : require";
    let body = "uint own = given[me]; results[4 + me] = subgroupShuffleXor(own, 1u); if (me != 1u) results[me] = subgroupInclusiveAdd(own);";
    assert_eq!(inputs_of(4, extensions, body, "--why results[2]"), ["given[0]", "given[2]"]);
    assert_eq!(inputs_of(4, extensions, body, "--why results[6]"), ["given[3]"]);
}

#[test]
fn an_atomic_has_those_that_came_before_it_and_an_exchange_forgets_them() {
    let body = "if (me == 0u) total = given[7]; barrier();
        for (uint turn = 0u; turn < 4u; turn++) { if (me == turn) results[me] = atomicAdd(total, given[me]); barrier(); }
        if (me == 0u) { results[4] = total; atomicExchange(total, given[6]); atomicMax(total, given[5]); results[5] = total; }";
    let of = |index: u32| inputs_of(4, "shared uint total;", body, &format!("--why results[{index}]"));
    assert_eq!(of(2), ["given[0]", "given[1]", "given[7]"]);
    assert_eq!(of(4), ["given[0]", "given[1]", "given[2]", "given[3]", "given[7]"]);
    assert_eq!(of(5), ["given[5]", "given[6]"]);
}

#[test]
fn a_race_names_each_writer_and_what_nothing_wrote_is_said_to_be_so() {
    let folder = Folder::new();
    folder.shader("a.comp", "layout(local_size_x = 3) in; layout(binding = 0) buffer Data { uint data[4]; };
        void main() { uint unset; data[0] = gl_LocalInvocationIndex; if (gl_LocalInvocationIndex == 0u) data[1] = unset & 0u; }");
    let lines = causes(&folder, "a.comp --why data[0]");
    let mut writers = Vec::from_iter(
        of_kind(&lines, "cause")
            .filter(|cause| cause["of"][0] == 0)
            .map(|cause| cause["invocation"][0].clone()),
    );
    assert_eq!(writers[0], lines[0]["value"], "the winner is first");
    writers.sort_by_key(Value::as_u64);
    assert_eq!(
        (writers, &lines[0]["notes"][0]),
        (vec![0.into(), 1.into(), 2.into()], &"raced for by 3 writers".into())
    );
    assert!(
        folder
            .vkprintf("run a.comp --why data[1]")
            .ok()
            .ends_with("└ unset = ?                  nothing wrote it\n")
    );
    assert_eq!(
        folder.vkprintf("run a.comp --why data[3]").ok(),
        "data[3] = 0                  input; nothing wrote it\n"
    );
    folder.refuses("run a.comp --why data[4]", 2, "out of range");
    folder.refuses("run a.comp --why unset", 2, "for a variable, add --at");
}

#[test]
fn a_variable_is_asked_about_in_its_invocation() {
    let body = "uvec2 pair = uvec2(given[me], given[0]); pair.y = given[me + 4u];";
    assert_eq!(inputs_of(4, "", body, "--at 2 --why pair"), ["given[2]", "given[6]"]);
    assert_eq!(inputs_of(4, "", body, "--at 3 --why main.pair.y"), ["given[7]"]);
}

#[test]
fn it_goes_through_references_and_views_of_other_sizes() {
    let folder = Folder::new();
    let head = "#extension GL_EXT_buffer_reference : require\nlayout(buffer_reference) buffer List { uint items[2]; };";
    folder.shader(
        "a.comp",
        &format!(
            "{head} layout(push_constant) uniform Lists {{ List from, middle, to; }};
        void put(List list, uint value) {{ list.items[1] = value; }}
        void main() {{ put(middle, from.items[1] + 1u); to.items[0] = middle.items[1] + middle.items[0]; }}"
        ),
    );
    assert_eq!(
        inputs(&causes(&folder, "a.comp --set from.items=3,4 --why to.items[0]")),
        ["from.items[1]", "middle.items[0]"]
    );

    folder.shader("b.comp", "layout(binding = 0) buffer Pairs { uvec2 pairs[2]; }; layout(binding = 0) buffer Words { uint words[4]; };
        layout(push_constant) uniform Given { uint x, y; }; void main() { pairs[1] = uvec2(x, y); }");
    assert_eq!(inputs(&causes(&folder, "b.comp --why words[3]")), ["y"]);
}

#[test]
fn it_goes_back_through_steps_and_swaps_also_in_a_capture() {
    let folder = Folder::new();
    folder
        .copy("shaders/heat.comp")
        .vkprintf("run heat.comp --len now=640 --groups 10 --steps 3 --swap now,next --capture saved")
        .ok();
    assert_eq!(
        inputs(&causes(&folder, "saved --why now[128]")),
        (125..=131).map(|cell| format!("now[{cell}]")).collect::<Vec<_>>()
    );
}

#[test]
fn a_texel_comes_from_the_fragment_that_won_and_a_sample_from_its_texels() {
    let folder = Folder::new();
    folder.copy("tests/fixtures/recordings-v1/layers.vert").copy("tests/fixtures/recordings-v1/layers.frag");
    let draw = "layers.vert layers.frag --vertices 9 --size 4x4";
    let lines = causes(&folder, &format!("{draw} --why colour[1][2].r"));
    assert_eq!(
        (&lines[0]["line"], &lines[1]["name"], &lines[1]["value"], lines.len()),
        (&6.into(), &"shade".into(), &2.0.into(), 3)
    );

    folder.shader(
        "b.comp",
        "layout(binding = 0) uniform sampler2D colour; layout(binding = 1, r32f) uniform image2D result;
        void main() { imageStore(result, ivec2(1, 0), textureLod(colour, vec2(0.5, 0.375), 0.0).gggg); }",
    );
    let lines = causes(
        &folder,
        &format!("{draw} --then b.comp --sampler linear --len result=2x1 --why result[0][1]"),
    );
    let pixels = Vec::from_iter(
        of_kind(&lines, "cause")
            .filter(|cause| cause["pass"] == 0)
            .map(|cause| cause["invocation"].to_string()),
    );
    assert_eq!(
        (pixels, inputs(&lines)),
        (vec!["[1,1,0]".to_owned(), "[2,1,0]".to_owned()], vec!["gl_FragCoord.x".to_owned(); 2])
    );
}

#[test]
fn the_default_tree_folds_a_long_loop_to_fit_a_screen() {
    let folder = Folder::new();
    folder.shader(
        "a.comp",
        "layout(binding = 0) buffer Data { uint total, data[1000]; };
        void main() { uint sum = 0u;\nfor (uint i = 0u; i < 1000u; i++) sum += data[i]; total = sum; }",
    );
    let text = folder.vkprintf("run a.comp --why total").ok();
    assert!(
        text.lines().count() < 12
            && ["... 998 more iterations", "data[999]", "data[0]"].iter().all(|part| text.contains(part)),
        "{text}"
    );
    assert_eq!(folder.vkprintf("run a.comp --why total --why-depth 2").ok().lines().count(), 4);
    assert_eq!(inputs(&causes(&folder, "a.comp --why total")).len(), 1000);
    folder.vkprintf("run a.comp --why total --max-buffer-size 1KiB").fails(5, "the recording is cut short");
}

#[test]
fn a_counter_that_is_reset_forgets_the_atomics_before_that() {
    let body = "if (me == 0u) total = 0u; barrier(); if (me == 0u) atomicAdd(total, given[0]); barrier();
        if (me == 0u) total = 0u; barrier(); if (me == 2u) atomicAdd(total, given[1]); barrier(); if (me == 3u) results[0] = atomicAdd(total, 1u);";
    assert_eq!(inputs_of(4, "shared uint total;", body, "--why results[0]"), ["given[1]"]);
}

/// Each leaves 1, so the values alone do not tell their order.
#[test]
fn the_atomics_of_one_invocation_keep_their_order() {
    let body = "atomicAdd(results[0], given[0]); atomicExchange(results[0], given[1] - 2u); atomicExchange(results[0], given[2] - 2u);";
    assert_eq!(inputs_of(1, "", body, "--why results[0]"), ["given[2]"]);
}

#[test]
fn a_condition_that_is_cast_is_data_and_a_member_of_a_variable_has_its_own_causes() {
    assert_eq!(inputs_of(1, "", "results[0] = uint(given[3] > 1u);", "--why results[0]"), ["given[3]"]);
    let body = "Pair p; p.a = given[0]; p.w = given[1]; results[0] = p.a + p.w;";
    assert_eq!(inputs_of(1, "struct Pair { uint a; uint w; };", body, "--why p.w --at 0"), ["given[1]"]);
}
