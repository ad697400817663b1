//! `vkprintf test` on shaders that hang and crash.

use crate::assert_no_gpu;
use crate::support::Folder;
use crate::support::shaders::PRINTS;

#[test]
fn failures_skips_hangs_and_crashes_are_counted_apart() {
    let folder = Folder::new();
    folder.copy("shaders/hello.comp").shader("wrong.comp", &format!("// CHECK: other\n{PRINTS}"));
    folder.shader("skipped.comp", &format!("// REQUIRES: sparseTimeTravel\n// EXIT: 0\n{PRINTS}"));
    for name in ["abort_hang.comp", "abort_wild_pointer.comp"] {
        let source = folder.copy(&format!("shaders/suite/abort/{name}")).read(name);
        let source = String::from_utf8(source).unwrap().replace("--timeout 2", "--timeout 0.1");
        folder.write(name, source.replace("EXIT: 4", "EXIT: 0"));
    }
    let ran = folder.vkprintf("test . --device lavapipe --jobs 2 --junit report.xml").fails(1, "");
    for text in [
        "tests on llvmpipe",
        "    -other\n    +a <&>",
        "needs sparseTimeTravel",
        "exit code 4, expected 0",
        "1 passed, 3 failed, 1 skipped\n",
    ] {
        assert!(ran.stdout.contains(text), "`{text}` in {}", ran.stdout);
    }
    let junit = String::from_utf8(folder.read("report.xml")).unwrap();
    assert!(
        junit.contains("failures=\"3\"")
            && junit.contains("+a &lt;&amp;&gt; \\u{1}")
            && junit.contains("<skipped"),
        "{junit}"
    );
    assert!(folder.vkprintf("test . --filter hello").ok().ends_with("1 passed, 0 failed, 0 skipped\n"));
}

#[test]
fn a_test_with_an_uneven_barrier_must_be_kept_from_gpus_and_one_that_cannot_run_is_no_pass() {
    assert_no_gpu();
    let folder = Folder::new();
    let uneven = "layout(local_size_x = 32) in; void main() { if (gl_LocalInvocationIndex < 9u) barrier(); }";
    let judged = |source: &str| folder.shader("a.comp", source).vkprintf("test a.comp --test-barriers");
    assert!(
        judged(&format!("// EXIT: 0\n{uneven}")).fails(1, "").stdout.contains("it needs `REQUIRES: cpu`")
    );
    assert!(judged(&format!("// EXIT: 0\n// REQUIRES: cpu\n{uneven}")).ok().ends_with("1 skipped\n"));
    assert!(
        judged("// EXIT: 0\nvoid main() { nonsense; }")
            .fails(1, "")
            .stdout
            .contains("barriers are unchecked")
    );
}
