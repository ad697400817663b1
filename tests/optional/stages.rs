//! `vkprintf exec` on the stages, and the ways to give SPIR-V, that need an extension.

use crate::support::exec::{DRAWN, assert_computes_and_draws, counting, distinct, drawing, program, sorted};
use crate::support::{Folder, Ran};

pub fn inline_modules_and_pipeline_libraries_print() {
    assert_computes_and_draws(&drawing(), "way=inline");
    assert_computes_and_draws(&drawing(), "way=library");
}

pub fn shader_objects_print() {
    assert_computes_and_draws(&drawing(), "way=object");
}

pub fn a_cached_binary_of_a_lowered_shader_is_refused_in_the_next_run_and_any_other_fails_the_run() {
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

/// The stage of each line.
fn stages(lines: &[String]) -> Vec<String> {
    let mut stages: Vec<String> =
        lines.iter().map(|line| line.split(' ').nth(3).unwrap().to_owned()).collect();
    stages.sort();
    distinct(stages)
}

pub fn tessellation_and_geometry_shaders_print() {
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

const MESHES: &str = "with=mesh draw=a.task.spv,a.mesh.spv,a.frag.spv";

/// The value 1 aborts in the task shader, and 2 in the mesh shader.
fn meshes() -> Folder {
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

pub fn task_and_mesh_shaders_print_and_abort() {
    let (folder, own) = (meshes(), ["mesh 0 has 42", "mesh 1 has 42", "mesh 2 has 42"]);
    assert_eq!(folder.lines("", MESHES), [&own, &DRAWN[..4], &["task 0", "task 1"]].concat());
    assert_eq!(stages(&folder.lines("--prefix", MESHES)), ["fragment", "mesh", "task"]);
    for (value, stage) in [(1, "task"), (2, "mesh")] {
        let ran = folder.exec("--on-abort continue", &format!("value={value} {MESHES} say=after"));
        let ran = ran.fails(3, &format!("abort: in the {stage}"));
        assert!(ran.stdout.ends_with("after\n") && !ran.stdout.contains("pixel"), "{ran:#?}");
    }
}

pub fn a_fault_in_a_task_shaders_last_instruction_is_told_among_many_sites() {
    let (folder, sites) = (meshes(), "x = x * 0.5 + 1.0;".repeat(20));
    let body = format!("float x = 1.0; {sites} uint n; if (x < 0.0) n = 1u; EmitMeshTasksEXT(n, 0u, 0u);");
    let source = format!("#extension GL_EXT_mesh_shader : require\nvoid main() {{ {body} }}");
    folder.whole_spirv("vulkan1.3", "a.task", &format!("{}{source}", crate::support::HEADER));
    folder.exec("--sanitize", MESHES).fails(1, "`n` is read");
}

pub fn all_six_ray_tracing_stages_print_and_a_hit_aborts() {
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
