//! The wait for lavapipe's compiler: apart from the shader's timeout, and spared where it can be.

use crate::assert_no_gpu;
use crate::support::{Folder, files_under, with_enough_time};

/// Statements that take lavapipe seconds to compile, and no time to run.
fn slow_stores() -> String {
    (0..200).map(|n| format!("values[(me + {n}u) * 3u % 61u] += {n}u;")).collect()
}

const BUFFER: &str = "layout(binding = 0) buffer Data { uint values[64]; };";

fn run_cold(folder: &Folder, arguments: &str) -> crate::support::Ran {
    folder.command(arguments).env("MESA_SHADER_CACHE_DISABLE", "true").output().unwrap().into()
}

#[test]
fn a_slow_compilation_has_a_limit_and_a_message_of_its_own() {
    assert_no_gpu();
    let folder = Folder::new();
    for (file, me) in [
        ("a.comp", "gl_LocalInvocationIndex"),
        ("a.frag", "uint(gl_FragCoord.x)"),
        ("a.vert", "gl_VertexIndex"),
    ] {
        folder.shader(file, &format!("{BUFFER} void main() {{ uint me = {me}; {} }}", slow_stores()));
        let run = |seconds| (seconds, run_cold(&folder, &format!("run {file} --timeout {seconds}")));
        let (seconds, ran) = with_enough_time(run, |(_, ran)| ran.code == Some(0));
        ran.ok();
        // What was enough to run it is far too little to compile it.
        let limit = seconds / 2.0;
        let ran = run_cold(&folder, &format!("run {file} --compile-timeout {limit} --json"));
        let ran = ran.fails(4, &format!("the driver was still compiling the shader after {limit} s"));
        assert!(
            ran.stdout.contains(r#""status":"timeout""#) && ran.stdout.contains(r#""compiling":true"#),
            "{ran:#?}"
        );
    }
}

#[test]
fn other_filters_need_no_new_compilation() {
    assert_no_gpu();
    let folder = Folder::new();
    folder.shader(
        "a.comp",
        "layout(local_size_x = 8) in; void main() { debugPrintfEXT(\"%v2u\", gl_GlobalInvocationID.xy); }",
    );
    let run = |filters: &str| {
        let mut command = folder.command(&format!("run a.comp --groups 2,3 --steps 4 {filters}"));
        command.env("MESA_SHADER_CACHE_DIR", folder.path("cache")).env_remove("MESA_SHADER_CACHE_DISABLE");
        (crate::support::Ran::from(command.output().unwrap()).ok(), files_under(&folder.path("cache")).len())
    };
    let (_, cached) = run("--at 1,0 --at-step 0");
    assert_eq!(run("--at 9..11,2 --at-step 3"), ("9, 2\n10, 2\n".to_owned(), cached));
    assert_eq!(run("--at 15 --at-step 2..3"), ("15, 0\n15, 1\n15, 2\n".to_owned(), cached));
}

#[test]
fn hints_to_unroll_are_dropped_unless_they_are_kept_or_a_result_hangs_on_them() {
    assert_no_gpu();
    let folder = Folder::new();
    let kernel = |rounds: u32| {
        format!(
            "#extension GL_EXT_control_flow_attributes : require
            {BUFFER} void main() {{
                uint sum = 0u;
                for (uint i = 0u; i < {rounds}u; i++) [[unroll]] for (uint j = 0u; j < 40u; j++) sum += values[j] + 1u;
                debugPrintfEXT(\"%u\", sum);
            }}"
        )
    };
    // A pass that has changed the shader is followed by its listing.
    let drops_hints = |flags: &str| {
        let passes = folder.vkprintf(&format!("run a.comp --print-passes {flags}")).stderr;
        !passes.split_once("\ndrop_hints\n").unwrap().1.starts_with("reload_images\n")
    };
    folder.shader("a.comp", &kernel(3));
    assert!(drops_hints("") && !drops_hints("--keep-hints"));
    // Rolled, its 80,000 rounds would be past the budget of lavapipe 22.3.
    assert_eq!(folder.shader("a.comp", &kernel(2000)).vkprintf("run a.comp").ok(), "80000\n");
}

#[test]
fn a_driver_that_a_wild_store_has_damaged_does_not_change_the_ending() {
    assert_no_gpu();
    let folder = Folder::new();
    folder.shader(
        "a.comp",
        "shared uint tile[4]; layout(binding = 0) buffer B { uint count; };
        void main() { for (uint i = 0u; i < count; i++) tile[i] = ~0u; debugPrintfEXT(\"%x\", tile[count % 4u]); }",
    );
    let ran = folder.vkprintf("run a.comp --set count=12");
    assert_eq!((ran.code, &*ran.stdout, &*ran.stderr), (Some(0), "ffffffff\n", ""));
}
