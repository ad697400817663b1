//! `vkprintf test` itself.

use crate::support::shaders::PRINTS;
use crate::support::{Folder, HEADER, binary};

#[test]
fn a_report_has_the_device_and_every_result_as_one_json_file() {
    let folder = Folder::new();
    for (name, directives) in
        [("a", "LINES: 2"), ("b", "CHECK: other"), ("c", "LINES: 2\n// REQUIRES: sparseTimeTravel")]
    {
        folder.shader(&format!("{name}.comp"), &format!("// {directives}\n{PRINTS}"));
    }
    folder.vkprintf("test . --report report.json").fails(1, "");
    let report: serde_json::Value = serde_json::from_slice(&folder.read("report.json")).unwrap();
    let results = report["results"].as_array().unwrap();
    assert!(results.iter().map(|one| &one["result"]).eq(["passed", "failed", "skipped"]), "{report}");
    assert!(results[1]["reason"].as_str().unwrap().contains("+a <&> \x01"), "{report}");
    assert!(results[2]["reason"].as_str().unwrap().contains("sparseTimeTravel"), "{report}");
    assert_eq!(["version", "passed", "failed", "skipped"].map(|key| &report[key]), [1; 4]);

    let (device, listed) = (&report["device"], folder.vkprintf("devices").ok());
    let line = listed.lines().find(|line| line.contains(device["name"].as_str().unwrap())).unwrap();
    assert!(line.contains(device["driver"].as_str().unwrap()), "{line}");
    assert!(line.ends_with(&format!("subgroup size {}]", device["subgroup_size"])), "{line}");
    assert!(device["subgroup_size"].as_u64().unwrap().is_power_of_two());

    folder.vkprintf("test . --report none.json --device nonesuch").fails(6, "no device matches");
    let report: serde_json::Value = serde_json::from_slice(&folder.read("none.json")).unwrap();
    assert!(report["device"].is_null() && report["error"].as_str().unwrap().contains("nonesuch"), "{report}");

    folder.refuses("test --report a.comp", 2, "--report would overwrite the shader");
    folder.refuses("test . --report same --junit same", 2, "would both write");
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
fn a_folder_of_includes_alone_is_an_error_beside_a_folder_of_tests() {
    let folder = Folder::new();
    for name in ["good", "includes"] {
        std::fs::create_dir(folder.path(name)).unwrap();
    }
    folder.shader("good/a.comp", &format!("// EXIT: 0\n{PRINTS}"));
    folder.write("includes/one.glsl", "int one() { return 1; }\n");
    folder.vkprintf("test good").ok();
    folder.vkprintf("test good includes").fails(2, "no test in includes");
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

#[test]
fn stderr_does_not_match_the_source_that_a_diagnostic_quotes() {
    let folder = Folder::new();
    let aborts = "// EXIT: 3\nvoid main() { int secret = 4; abortEXT(\"slot %d\", secret); }";
    folder.shader("a.comp", &format!("// STDERR: slot 4\n{aborts}")).vkprintf("test a.comp").ok();
    folder.shader("a.comp", &format!("// STDERR: secret\n{aborts}")).vkprintf("test a.comp").fails(1, "");
    let slang = "// EXIT: 2\n[numthreads(1, 1, 1)] void main() { int secret = missing; }";
    folder.write("a.slang", format!("// STDERR: missing\n{slang}")).vkprintf("test a.slang").ok();
    folder.write("a.slang", format!("// STDERR: secret\n{slang}")).vkprintf("test a.slang").fails(1, "");
}

#[test]
fn a_malformed_test_fails_alone_and_stands_in_the_report() {
    let folder = Folder::new();
    folder.copy("shaders/hello.comp").shader("empty.comp", PRINTS).write("lost.test", "# SHADER: no.comp");
    folder.write("slashes.test", "// SHADER: hello.comp");
    folder
        .shader("slip.comp", &format!("// REQUIRES: sparseTimeTravel shaderFlaot64\n// LINES: 2\n{PRINTS}"));
    folder
        .shader("cases.comp", &format!("// CASE: bad\n// EXIT: zero\n// CASE: good\n// LINES: 2\n{PRINTS}"));
    let stdout = folder.vkprintf("test . --junit report.xml").fails(1, "").stdout;
    let junit = String::from_utf8(folder.read("report.xml")).unwrap();
    for text in ["checks nothing", "no shader at", "did you mean `shaderFloat64`?", "cases.comp::bad"] {
        assert!(stdout.contains(text) && junit.contains(text), "`{text}` in {stdout}{junit}");
    }
    assert!(stdout.ends_with("2 passed, 5 failed, 0 skipped\n"), "{stdout}");
    folder.refuses("test slip.comp", 2, "did you mean `shaderFloat64`?");
}

#[test]
fn a_mistyped_directive_fails_its_test_and_what_may_be_prose_draws_a_warning() {
    let folder = Folder::new();
    for line in ["RUN --groups 2", "CHECK-NEXT: b", "CHECK : b"] {
        folder.shader("a.comp", &format!("// LINES: 2\n// {line}\n{PRINTS}"));
        folder.vkprintf("test a.comp").fails(2, "error: this is no directive\n --> a.comp:5");
    }
    for line in
        ["Check: the bounds", "EDIT: a", "BASE: a", "SUN: a", "EXIT_CODE: a", "CHECKS: a", "-x is left"]
    {
        folder.shader("a.comp", &format!("// RUN:\n// {line}\n// LINES: 2\n{PRINTS}"));
        folder.vkprintf("test a.comp").fails(0, "warning: this is no directive").fails(0, "a.comp:5");
    }
}

#[test]
fn a_check_that_differs_only_by_white_space_shows_it() {
    let (folder, long) = (Folder::new(), "x".repeat(500));
    for (directives, printed, shown) in [
        ("CHECK: a", "a ", "-a\n    +a\\u{20}\n"),
        ("CHECK: a  ", "a", "-a\\u{20}\\u{20}\n    +a\n"),
        ("CHECK: a b", "a\u{a0}b\u{200b}", "+a\\u{a0}b\\u{200b}\n"),
        ("CHECK: a\\t", "a\\t\\r", "-a\\t\n    +a\\u{9}\\u{d}\n"),
        ("CHECK: नमस्ते", "नमस्ते ", "-नमस्ते\n    +नमस्ते\\u{20}\n"),
        ("LINES: 1\n// CHECK: a", "a ", "standard output:\n    a\\u{20}\n"),
        (&format!("CHECK: {long}"), &format!("{long} "), "xx\\u{20}\n"),
    ] {
        folder
            .shader("a.comp", &format!("// {directives}\nvoid main() {{ debugPrintfEXT(\"{printed}\"); }}"));
        let stdout = folder.vkprintf("test a.comp").fails(1, "").stdout;
        assert!(stdout.contains(shown), "`{shown}` in {stdout}");
    }
}

/// Whether it holds a control character other than those that end a line.
fn has_controls(text: &str) -> bool {
    text.contains(|c: char| c.is_control() && !matches!(c, '\r' | '\n'))
}

#[test]
#[cfg(target_os = "linux")]
fn test_name_escapes_terminal_and_every_report() {
    let folder = Folder::new();
    let cases = "// CASE: a\x1b]0;T\x07\n// LINES: 0\n// CASE: b\u{9b}2J\n// LINES: 1\nvoid main() {}";
    folder.shader("t\x1b]0;F\x07.comp", cases);
    let line = format!("{} test . --junit r.xml --report r.json", binary().display());
    let mut on_a_terminal = std::process::Command::new("script");
    on_a_terminal.args(["-qec", &line, "/dev/null"]).env("TERM", "xterm").current_dir(folder.path("."));
    let shown = crate::support::Ran::from(on_a_terminal.output().unwrap()).fails(1, "").stdout;
    assert!(shown.contains("b\\x9b2J") && !shown.contains("\x1b]") && !shown.contains('\u{9b}'), "{shown:?}");

    let [junit, json] = ["r.xml", "r.json"].map(|name| String::from_utf8(folder.read(name)).unwrap());
    let piped = folder.vkprintf("test .").stdout;
    assert!([&junit, &json, &piped].iter().all(|text| !has_controls(text)), "{junit:?} {json:?} {piped:?}");
    let report: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert!(report["results"][1]["name"].as_str().unwrap().ends_with("\x07.comp::b\u{9b}2J"), "{report}");
}

#[test]
fn json_escapes_every_control_and_keeps_its_value() {
    let (folder, name) = (Folder::new(), "a\u{9b}.comp");
    let prints =
        "debugPrintfEXT(\"\u{9b}2J\u{7f}\"); debugPrintfEXT(\"%c\", 127); abortEXT(\"\u{85}\u{9d}x\");";
    folder.shader(name, &format!("void main() {{ {prints} }}"));
    let stdout = folder.vkprintf(&format!("run {name} --json --formats f.json")).fails(3, "").stdout;
    assert!(
        !has_controls(&stdout) && !has_controls(str::from_utf8(&folder.read("f.json")).unwrap()),
        "{stdout:?}"
    );
    let lines: Vec<serde_json::Value> =
        stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(
        lines[..3].iter().map(|line| &line["text"]).eq(["\u{9b}2J\u{7f}", "\u{7f}", "\u{85}\u{9d}x"]),
        "{stdout}"
    );
    assert_eq!(lines[0]["file"], name);
}

#[test]
fn with_no_hlsl_compiler_a_test_is_skipped_only_if_it_says_that_it_needs_one() {
    let folder = Folder::new();
    let alone = |arguments: &str| {
        crate::support::Ran::from(folder.command(arguments).env("PATH", folder.path(".")).output().unwrap())
    };
    let built_in = alone("test --filter hlsl").ok();
    assert!(
        built_in.contains("needs dxc or slangc") && built_in.contains("\n0 passed, 0 failed"),
        "{built_in}"
    );
    folder.write("own.hlsl", "// LINES: 0\n[numthreads(1, 1, 1)] void main() {}");
    assert!(alone("test own.hlsl").fails(1, "").stdout.contains("needs `dxc` or `slangc`"));
}

#[test]
fn a_folder_holds_tests_of_every_form_beside_their_includes_and_kernels() {
    let folder = Folder::new();
    let kernel = "layout(local_size_x = 1) in;\nvoid main() { debugPrintfEXT(\"%d\", A + B); }";
    folder.write("include.glsl", "float twice(float x);").shader("kernel.comp", kernel);
    folder.shader("plain.glsl", &format!("// RUN: -D A=1 -D B=1\n// CHECK: 2\n{kernel}"));
    let script = "# SHADER: kernel.comp\n# RUN: -D A=10\n\n# CASE: one\n# RUN: -D \\\n#   B=1\n# CHECK: 11\n\
        # CASE: broken\n# EXIT: 2\n";
    folder.write("kernel.test", script.replace('\n', "\r\n"));
    assert!(folder.vkprintf("test .").ok().ends_with("3 passed, 0 failed, 0 skipped\n"));
    assert!(folder.vkprintf("test . --filter ::one").ok().ends_with("1 passed, 0 failed, 0 skipped\n"));
    folder.write("kernel.test", script.replace("11", "12")).vkprintf("test .").fails(1, "");
}

#[test]
fn bless_gives_each_case_its_own_checks() {
    let folder = Folder::new();
    folder.shader("a.comp", "void main() { debugPrintfEXT(\"start\\n%d\", N); }");
    let script = |one: &str, two: &str| {
        format!(
            "# SHADER: a.comp\n# CHECK: start\n# CASE: one\n# RUN: -D \\\n# N=1\n{one}\n# CASE: two\n{two}# RUN: -D N=2\n"
        )
    };
    folder.write("a.test", script("", "# CHECK: old\n# CHECK: older\n")).vkprintf("test . --bless").ok();
    assert_eq!(String::from_utf8(folder.read("a.test")).unwrap(), script("# CHECK: 1\n", "# CHECK: 2\n"));
    assert!(!String::from_utf8(folder.read("a.comp")).unwrap().contains("CHECK"));
}
