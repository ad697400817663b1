//! Every stage, every way to give SPIR-V, every version, and several of everything.

use crate::support::exec::{
    COUNT, DRAW, DRAWN, FRAGMENT, VERTEX, assert_computes_and_draws, counting, distinct, drawing, driver_has,
    program, sorted,
};
use crate::support::{Folder, Ran};

const LIBRARIES: &str = "VK_EXT_graphics_pipeline_library";
const OBJECTS: &str = "VK_EXT_shader_object";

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
fn inline_modules_and_pipeline_libraries_print() {
    if driver_has(LIBRARIES) {
        assert_computes_and_draws(&drawing(), "way=inline");
        assert_computes_and_draws(&drawing(), "way=library");
    }
}

#[test]
fn shader_objects_print() {
    if driver_has(OBJECTS) {
        assert_computes_and_draws(&drawing(), "way=object");
    }
}

#[test]
fn a_cached_binary_of_a_lowered_shader_is_refused_in_the_next_run_and_any_other_fails_the_run() {
    if !driver_has(OBJECTS) {
        return;
    }
    let (folder, steps) = (counting(), "way=binary compute=a.comp.spv");
    for _ in 0..2 {
        assert_eq!(folder.lines("", steps), ["0: 0", "0: 1"]);
    }
    // Alone, the program must not run code that writes to a ring which is gone.
    let mut alone = std::process::Command::new(program());
    alone.arg("minor=3").args(steps.split(' ')).current_dir(folder.path("."));
    assert_eq!(Ran::from(alone.output().unwrap()).ok(), "");
    assert_eq!(folder.exec("", steps).fails(5, "a shader made from a binary was left as it was").stdout, "");
}

#[test]
fn a_prefix_and_json_name_the_stage() {
    let folder = drawing();
    let lines = folder.lines("--prefix", "compute=a.comp.spv");
    assert_eq!(lines, ["a.comp:7 compute (0,0,0): 0: 0", "a.comp:7 compute (1,0,0): 0: 1"]);
    let lines = distinct(folder.lines("--prefix --at 1,0 --at-vertex 2 --vector-separator /", DRAW));
    assert_eq!(
        lines,
        ["a.frag:5 fragment (1,0,0): pixel 1.500000/0.500000", "a.vert:7 vertex (2,0,0): vertex 2"]
    );

    let json = folder.exec("--json --at 1", "value=4 compute=a.comp.spv").ok();
    let lines: Vec<serde_json::Value> =
        json.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let message = serde_json::json!({
        "kind": "message", "text": "4: 1\n", "args": [4, 1], "stage": "compute",
        "invocation": [1, 0, 0], "file": "a.comp", "line": 7,
    });
    assert_eq!(lines[0], message);
    let summary = ["kind", "status", "messages", "dropped", "exit"].map(|key| lines[1][key].to_string());
    assert_eq!((lines.len(), summary), (2, ["\"summary\"", "\"ok\"", "1", "0", "0"].map(str::to_owned)));
}

/// The stage of each line.
fn stages(lines: &[String]) -> Vec<String> {
    let mut stages: Vec<String> =
        lines.iter().map(|line| line.split(' ').nth(1).unwrap().to_owned()).collect();
    stages.sort();
    distinct(stages)
}

#[test]
fn tessellation_and_geometry_shaders_print() {
    if !driver_has("VK_EXT_transform_feedback") {
        return;
    }
    let folder = drawing();
    folder.spirv(
        "a.tesc",
        r#"layout(vertices = 3) out;
void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    gl_TessLevelInner[0] = gl_TessLevelOuter[gl_InvocationID] = 1.0;
    debugPrintfEXT("corner %d\n", gl_InvocationID);
}"#,
    );
    folder.spirv(
        "a.tese",
        r#"layout(triangles) in;
void main() {
    vec3 at = gl_TessCoord;
    gl_Position = at.x * gl_in[0].gl_Position + at.y * gl_in[1].gl_Position + at.z * gl_in[2].gl_Position;
    debugPrintfEXT("weights add up to %.0f\n", at.x + at.y + at.z);
}"#,
    );
    folder.spirv(
        "a.geom",
        r#"layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
void main() {
    for (int k = 0; k < 3; k++) { gl_Position = gl_in[k].gl_Position; EmitVertex(); }
    debugPrintfEXT("a triangle\n");
}"#,
    );
    let steps = "with=patches draw=a.vert.spv,a.tesc.spv,a.tese.spv,a.geom.spv,a.frag.spv";
    let own = ["a triangle", "corner 0", "corner 1", "corner 2"];
    assert_eq!(distinct(folder.lines("", steps)), [&own[..], &DRAWN, &["weights add up to 1"]].concat());
    let named = stages(&folder.lines("--prefix", steps));
    assert_eq!(named, ["fragment", "geometry", "tess_control", "tess_evaluation", "vertex"]);
}

pub const MESHES: &str = "with=mesh draw=a.task.spv,a.mesh.spv,a.frag.spv";

/// The value 1 aborts in the task shader, and 2 in the mesh shader.
pub fn meshes() -> Folder {
    let folder = drawing();
    folder.spirv(
        "a.task",
        r#"#extension GL_EXT_mesh_shader : require
layout(local_size_x = 2) in;
taskPayloadSharedEXT uint handed;
void main() {
    if (value == 1u && gl_LocalInvocationIndex == 1u) abortEXT("in the task");
    if (gl_LocalInvocationIndex == 0u) handed = 42u;
    debugPrintfEXT("task %u\n", gl_LocalInvocationIndex);
    EmitMeshTasksEXT(1, 1, 1);
}"#,
    );
    folder.spirv(
        "a.mesh",
        r#"#extension GL_EXT_mesh_shader : require
layout(local_size_x = 3) in;
layout(triangles, max_vertices = 3, max_primitives = 1) out;
taskPayloadSharedEXT uint handed;
void main() {
    uint k = gl_LocalInvocationIndex;
    if (value == 2u && k == 1u) abortEXT("in the mesh");
    SetMeshOutputsEXT(3, 1);
    gl_MeshVerticesEXT[k].gl_Position = vec4(k == 1u ? 3.0 : -1.0, k == 2u ? 3.0 : -1.0, 0.0, 1.0);
    if (k == 0u) gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
    debugPrintfEXT("mesh %u has %u\n", k, handed);
}"#,
    );
    folder
}

#[test]
fn task_and_mesh_shaders_print_and_abort() {
    if !driver_has("VK_EXT_mesh_shader") {
        return;
    }
    let (folder, own) = (meshes(), ["mesh 0 has 42", "mesh 1 has 42", "mesh 2 has 42"]);
    assert_eq!(folder.lines("", MESHES), [&own, &DRAWN[..4], &["task 0", "task 1"]].concat());
    assert_eq!(stages(&folder.lines("--prefix", MESHES)), ["fragment", "mesh", "task"]);
    for (value, stage) in [(1, "task"), (2, "mesh")] {
        let ran = folder.exec("--on-abort continue", &format!("value={value} {MESHES} say=after"));
        let ran = ran.fails(3, &format!("abort: in the {stage}"));
        assert!(ran.stdout.ends_with("after\n") && !ran.stdout.contains("pixel"), "{ran:#?}");
    }
}

#[test]
fn all_six_ray_tracing_stages_print_and_a_hit_aborts() {
    if !driver_has("VK_KHR_ray_tracing_pipeline") {
        return;
    }
    let folder = Folder::new();
    let shader = |stage: &str, declared: &str, body: &str| {
        let source = format!("#extension GL_EXT_ray_tracing : require\n{declared}\nvoid main() {{ {body} }}");
        let source = format!("{}{source}", crate::support::HEADER);
        let words = vkprintf::frontend::compile(format!("a.{stage}"), source.as_bytes(), &Default::default());
        folder.write(&format!("a.{stage}.spv"), bytemuck::cast_slice(&words.unwrap().spirv));
    };
    let pushed = "layout(push_constant) uniform Pushed { uint value; uvec2 scene; };";
    let incoming = format!("{pushed} layout(location = 0) rayPayloadInEXT float depth;");
    shader(
        "rgen",
        &format!(
            "{pushed} layout(location = 0) rayPayloadEXT float depth; layout(location = 0) callableDataEXT uint ray;"
        ),
        r#"ray = gl_LaunchIDEXT.x;
        vec3 from = vec3(0.5 + float(ray), 0.5, -2.0);
        traceRayEXT(accelerationStructureEXT(scene), 0u, 255u, 0u, 0u, 0u, from, 0.0, vec3(0, 0, 1), 9.0, 0);
        executeCallableEXT(0u, 0);
        debugPrintfEXT("ray %u ends at %.1f\n", ray, depth);"#,
    );
    shader("rmiss", &incoming, r#"depth = -1.0; debugPrintfEXT("missed\n");"#);
    shader(
        "rcall",
        "layout(location = 0) callableDataInEXT uint ray;",
        r#"debugPrintfEXT("called for %u\n", ray);"#,
    );
    shader("rint", "", r#"debugPrintfEXT("in the box\n"); reportIntersectionEXT(2.5, 0u);"#);
    shader("rahit", &incoming, r#"debugPrintfEXT("maybe at %.1f\n", gl_HitTEXT);"#);
    shader(
        "rchit",
        &incoming,
        r#"if (value == 1u) abortEXT("bad hit"); depth = gl_HitTEXT; debugPrintfEXT("hit\n");"#,
    );

    let steps = "with=rays rays=a.rgen.spv,a.rmiss.spv,a.rcall.spv,a.rint.spv,a.rahit.spv,a.rchit.spv";
    let expected = "called for 0\ncalled for 1\nhit\nin the box\nmaybe at 2.5\nmissed\nray 0 ends at 2.5\nray 1 ends at -1.0";
    assert_eq!(distinct(folder.lines("", steps)), sorted(expected));
    let named = stages(&folder.lines("--prefix", steps));
    assert_eq!(named, ["any_hit", "callable", "closest_hit", "intersection", "miss", "raygen"]);
    assert_eq!(stages(&folder.lines("--prefix --at 1", steps)), ["callable", "miss", "raygen"]);
    folder.exec("", &format!("value=1 {steps}")).fails(3, "of a closest_hit shader");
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
    let script = format!("--at 0 -- sh -c '{}; (sleep 0.2; {}) & {}'", child(1), child(2), child(3));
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
