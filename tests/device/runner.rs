//! `vkprintf test` itself.

use crate::support::{Folder, HEADER};

const PRINTS: &str = "void main() { debugPrintfEXT(\"a <&> \\x01\\n b\\n\"); }\n";

#[test]
fn failures_skips_hangs_and_crashes_are_counted_apart() {
    let folder = Folder::new();
    folder.copy("shaders/hello.comp").shader("wrong.comp", &format!("// CHECK: other\n{PRINTS}"));
    folder.shader("skipped.comp", &format!("// REQUIRES: sparseTimeTravel\n// EXIT: 0\n{PRINTS}"));
    for name in ["abort_hang.comp", "abort_wild_pointer.comp"] {
        let source = folder.copy(&format!("shaders/suite/abort/{name}")).read(name);
        folder.write(name, String::from_utf8(source).unwrap().replace("EXIT: 4", "EXIT: 0"));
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
fn lines_checks_the_count_and_the_order() {
    let folder = Folder::new();
    for (directives, code) in [
        ("LINES: 2\n// CHECK:  b", 0),
        ("LINES: 3", 1),
        ("LINES: 2\n// CHECK:  b\n// CHECK: a <&> \x01", 1),
        ("STDERR: warning", 1),
    ] {
        folder
            .shader("a.comp", &format!("// {directives}\n{PRINTS}"))
            .vkprintf("test a.comp")
            .fails(code, "");
    }
}

#[test]
fn a_test_that_checks_nothing_and_a_path_with_no_test_are_errors() {
    let folder = Folder::new();
    folder.vkprintf("test .").fails(2, "no test in");
    folder.shader("a.comp", PRINTS).vkprintf("test .").fails(2, "checks nothing");
    folder.shader("a.comp", "// EXIT: zero\n").vkprintf("test .").fails(2, "a.comp:4");
}

#[test]
fn bless_rewrites_the_checks_and_keeps_how_the_file_was_saved() {
    let folder = Folder::new();
    let saved = |checks: &str| {
        format!("\u{feff}{HEADER}{checks}void main() {{ debugPrintfEXT(\"é\\n\\n two\"); }}\n")
            .replace('\n', "\r\n")
    };
    folder.write("a.comp", saved("// CHECK: old\n")).vkprintf("test a.comp --bless").ok();
    assert_eq!(
        String::from_utf8(folder.read("a.comp")).unwrap(),
        saved("// CHECK: é\n// CHECK:\n// CHECK:  two\n")
    );
    folder.vkprintf("test a.comp").ok();
}

#[test]
fn a_test_file_of_the_first_release_still_passes_and_can_still_fail() {
    let folder = Folder::new();
    folder.copy("tests/fixtures/v1/test_file.comp");
    assert!(folder.vkprintf("test test_file.comp").ok().ends_with("1 passed, 0 failed, 0 skipped\n"));
    let saved = String::from_utf8(folder.read("test_file.comp")).unwrap();
    for (right, wrong) in [("[2] is 6", "[2] is 7"), ("LINES: 3", "LINES: 4"), ("größe 3", "größe 4")] {
        folder
            .write("test_file.comp", saved.replace(right, wrong))
            .vkprintf("test test_file.comp")
            .fails(1, "");
    }
}
