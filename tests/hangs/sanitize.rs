//! Findings outlast a shader that does not reach its end.

use crate::assert_no_gpu;
use crate::support::{Folder, with_enough_time};

#[test]
fn a_hang_still_gives_what_was_found() {
    assert_no_gpu();
    let folder = Folder::new();
    let body = "uint wanted = 5u / values[1];\nwhile (atomicAdd(values[0], 0u) == wanted) {}";
    folder.shader(
        "a.comp",
        &format!("layout(binding = 0) buffer Data {{ uint values[]; }}; void main() {{ {body} }}"),
    );
    let run = |seconds| folder.vkprintf(&format!("run a.comp --sanitize --timeout {seconds}"));
    let ran = with_enough_time(run, |ran| ran.stderr.contains("is undefined"));
    // A lavapipe that limits loops ends this one.
    assert!(matches!(ran.code, Some(4 | 5)) && ran.stderr.contains("`5 / 0` is undefined"), "{ran:#?}");
}

#[test]
fn a_counted_loop_that_does_not_reach_its_end_still_gives_its_findings() {
    assert_no_gpu();
    let folder = Folder::new();
    let start = "#extension GL_EXT_buffer_reference_uvec2 : require
        layout(local_size_x = 2) in; layout(constant_id = 0) const uint STEP = 1u;
        layout(buffer_reference) buffer Wild { uint word; }; layout(push_constant) uniform Push { uvec2 address; };
        layout(binding = 0) coherent buffer Data { uint flag; float x, root; };
        layout(binding = 1) buffer Plain { uint stop; }; shared float tile[2];";
    for (flags, code) in [
        (
            "",
            "if (gl_LocalInvocationIndex == 1u) abortEXT();
            for (uint j = 0u; j < 200u; j++) for (uint i = 0u; i < 200u; i++) { if (flag != 0u) break; FAULT }",
        ),
        (
            "",
            "tile[gl_LocalInvocationIndex] = -1.0; float sum = 0.0; if (gl_LocalInvocationIndex == 1u) abortEXT();
            for (uint j = 0u; j < 200u; j++) for (uint i = 0u; i < 200u; i++) { if (stop != 0u) break; sum += sqrt(tile[0]); }
            root = sum;",
        ),
        ("--set address=16,0", "for (uint i = 0u; i < 4u; i++) { FAULT if (i == 2u) Wild(address).word = 1u; }"),
        ("--each STEP=1,0 --timeout SECONDS", "for (uint i = 0u; i < 4u; i += STEP) { if (STEP == 0u) FAULT }"),
    ] {
        let code = code.replace("FAULT", "root = sqrt(x - 1.0);");
        folder.shader("a.comp", &format!("{start} void main() {{ {code} }}"));
        let line = format!("run a.comp --sanitize=nan {flags}");
        let run = |seconds: f64| folder.vkprintf(&line.replace("SECONDS", &seconds.to_string()));
        let ran = with_enough_time(run, |ran| ran.stderr.contains("gives") || !ran.stderr.contains("timeout"));
        assert!(ran.stderr.contains("`sqrt(-1)` gives"), "{code}: {ran:#?}");
    }
}
