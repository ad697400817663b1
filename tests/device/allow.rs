//! What users decide about findings, and what a run says of all that it did not judge.

use serde_json::{Value, json};
use vkprintf::run::{Check, Checks, Device, Job, RunOptions};

use crate::support::{Folder, glsl, json_lines};

/// It has a `nan` on line 6, and an `undefined` on line 7.
const FAULTY: &str = "layout(binding = 0) buffer Data { float zero, far, root; };
void main() {
    far = 1.0 / zero;
    root = sqrt(zero - 1.0);
}";

/// The lines of the findings, and the summary's count of those that were allowed.
fn outcome(folder: &Folder, arguments: &str) -> (Vec<Value>, Value) {
    let mut lines = json_lines(&folder.vkprintf(&format!("run {arguments} --sanitize --json")).stdout);
    let summary = lines.pop().unwrap();
    assert_eq!(summary["exit"], u8::from(!lines.is_empty()));
    (lines.iter().map(|line| line["line"].clone()).collect(), summary["allowed"].clone())
}

#[test]
fn a_rule_allows_its_check_in_its_shader_at_its_line() {
    let folder = Folder::new();
    folder.shader("a.comp", FAULTY).write(
        "rules.txt",
        "\u{feff}# Known\r\n\r\n NaN:a.comp:6 # far away\r\n--allow 'undefined:main'\r\n",
    );
    let with = |rules: &str| outcome(&folder, &format!("a.comp {rules}"));
    assert_eq!(with("--allow nan:a.comp:7 --allow undefined:b.comp"), (vec![json!(6), json!(7)], json!(0)));
    assert_eq!(with("--allow nan:./a.comp:6"), (vec![json!(7)], json!(1)));
    assert_eq!(with("--allow @rules.txt"), (vec![], json!(2)));
}

#[test]
fn the_rule_that_a_finding_shows_allows_it_in_a_module_with_no_lines() {
    let folder = Folder::new();
    folder.write("a.comp", format!("#version 460\n{FAULTY}")).tool("glslangValidator -V -g0 a.comp -o a.spv");
    let lines = json_lines(&folder.vkprintf("run a.spv --sanitize --json").stdout);
    let rule = lines[0]["allow"].as_str().unwrap();
    assert!(rule.starts_with("nan:a.spv:%"), "{rule}");
    assert_eq!(outcome(&folder, &format!("a.spv --allow {rule}")), (vec![Value::Null], json!(1)));
}

#[test]
fn a_comment_allows_in_an_included_file_in_slang_and_in_a_capture() {
    let folder = Folder::new();
    folder.write("far.h", "// vkprintf: allow(nan)\nfloat far_of(float x) { return 1.0 / x; }\n");
    let include = "#extension GL_GOOGLE_include_directive : require\n#include \"far.h\"\n";
    folder.shader(
        "a.comp",
        &format!("{include}layout(binding = 0) buffer Data {{ float x; }}; void main() {{ x = far_of(x); }}"),
    );
    let main = "[shader(\"compute\")] [numthreads(1, 1, 1)] void main() { x[0] = far_of(x[0]); }";
    folder.write("a.slang", format!("#include \"far.h\"\nRWStructuredBuffer<float> x;\n{main}"));
    for arguments in ["a.comp", "a.slang --capture kept"] {
        assert_eq!(outcome(&folder, arguments), (vec![], json!(1)), "{arguments}");
    }
    std::fs::remove_file(folder.path("far.h")).unwrap();
    assert_eq!(outcome(&folder, "kept"), (vec![], json!(1)));
}

#[test]
fn an_unknown_check_or_a_malformed_rule_is_refused_with_its_place() {
    let folder = Folder::new();
    folder.shader("a.comp", FAULTY).write("rules.txt", "nan:a.comp\nrace\n");
    folder.shader("b.comp", &FAULTY.replace("/ zero;", "/ zero; // vkprintf: allow(nan, raec)"));
    folder.vkprintf("run b.comp --sanitize").fails(2, "there is no check `raec`").fails(2, "b.comp:6");
    folder.refuses("run a.comp --sanitize --allow nam:a.comp", 2, "`nan`");
    folder.refuses("run a.comp --sanitize --allow @rules.txt", 2, "rules.txt:2");
    folder.refuses("run a.comp --allow nan:a.comp", 2, "--allow needs --sanitize");
}

#[test]
fn what_is_left_out_stands_once_in_json_and_fails_only_a_strict_run() {
    let folder = Folder::new();
    let body = "if (gl_GlobalInvocationID.x == 0u) flag = 1u; else seen = flag + flag;";
    folder.shader(
        "a.comp",
        &format!("layout(binding = 0) coherent buffer Data {{ uint flag, seen; }}; void main() {{ {body} }}"),
    );
    let lines = json_lines(&folder.vkprintf("run a.comp --groups 2 --steps 2 --sanitize --json").ok());
    let text = "coherent or volatile accesses of different workgroups, such as this one";
    assert_eq!(
        lines[0],
        json!({"kind": "unchecked", "check": "race", "text": text, "file": "a.comp", "line": 4})
    );
    assert_eq!((lines.len(), &lines[1]["unchecked"]), (2, &json!(1)));
    folder.vkprintf("run a.comp --groups 2 --sanitize --strict").fails(5, "not checked: coherent");
    folder.vkprintf("run a.comp --groups 2 --sanitize --strict --allow race:a.comp:4").ok();
}

#[test]
fn a_pair_that_is_left_out_stands_at_its_later_line_and_is_allowed_at_either() {
    let folder = Folder::new();
    let source = "layout(binding = 0) coherent buffer Data { uint first, second, seen[2]; };
        void main() {
            if (gl_WorkGroupID.x == pushed) first = 1u;
            else seen[0] = first;
            if (gl_WorkGroupID.x == pushed) second = 1u;
            else seen[1] = second;
        }";
    folder.shader("a.comp", &format!("layout(push_constant) uniform Push {{ uint pushed; }}; {source}"));
    for writer in [0, 1] {
        let left_out = |flags: &str| {
            let command = format!("run a.comp --groups 2 --set pushed={writer} --sanitize --json {flags}");
            let lines = json_lines(&folder.vkprintf(&command).ok());
            Vec::from_iter(lines.iter().filter_map(|line| line["line"].as_u64()))
        };
        assert_eq!(left_out(""), [7]);
        assert_eq!(left_out("--allow race:a.comp:6"), [9]);
        assert_eq!(left_out("--allow race:a.comp:7"), [9]);
        assert_eq!(left_out("--strict --allow race:a.comp:7 --allow race:a.comp:8"), [0; 0]);
    }
}

#[test]
fn the_gaps_of_a_struct_in_shared_memory_are_said_to_be_left_out() {
    let folder = Folder::new();
    let source = "layout(binding = 0) buffer Data { float weight; };
        struct Sample { float value, weight; }; shared Sample samples[1];
        void main() {
            Sample own; own.value = 1.0; if (weight > 0.0) own.weight = weight;
            samples[0] = own;
            weight = samples[0].weight;
        }";
    folder.shader("a.comp", source);
    folder.vkprintf("run a.comp --sanitize --strict --validate --set weight=1").ok();
    let ran = folder.vkprintf("run a.comp --sanitize --strict --validate --set weight=0");
    ran.fails(5, "the unwritten parts of what is copied to shared memory here\n --> a.comp:8");
    let lines = json_lines(&folder.vkprintf("run a.comp --sanitize --json --set weight=0").ok());
    assert_eq!([&lines[0]["kind"], &lines[0]["line"]], [&json!("unchecked"), &json!(8)]);
}

#[test]
fn comments_quotes_and_declarations_are_found_past_a_line_directive() {
    let folder = Folder::new();
    let source = "#version 460
// What an engine puts in front.
#define STEPS 2
#line 1
layout(binding = 0) buffer Data { float zero, far, root, sum; };
void main() {
    far = 1.0 / zero;  // vkprintf: allow(nan)
    root = sqrt(zero - 1.0);
    for (int i = 0; i < STEPS; i++) {
        float part;
        if (i == 0) part = 1.0;
        sum += part;
    }
}";
    folder.write("a.comp", source);
    assert_eq!(outcome(&folder, "a.comp"), (vec![json!(4), json!(8)], json!(1)));
    folder.vkprintf("run a.comp --sanitize").fails(1, "4 |     root = sqrt(zero - 1.0);");

    let marked = source
        .replace("1.0);", "1.0);  // FINDING: undefined")
        .replace("+= part;", "+= part;  // FINDING: uninit");
    folder.write("marked.comp", format!("{marked}\n// RUN: --sanitize"));
    folder.vkprintf("test marked.comp").ok();
    folder.write("b.comp", source.replace("allow(nan)", "allow(nna)"));
    folder.refuses("run b.comp --sanitize", 2, "7 |     far = 1.0 / zero;");

    folder.write("c.comp", source.replace("#line 1", "#ifdef ENGINE\n#line 1\n#endif"));
    let unclear = folder.vkprintf("run c.comp --sanitize").fails(1, "where `#line` leaves its line unclear");
    assert!(!unclear.stderr.contains(" | "), "{}", unclear.stderr);
}

#[test]
fn dead_code_with_a_line_directive_neither_allows_a_finding_nor_is_quoted() {
    let folder = Folder::new();
    let source = "#version 460
layout(binding = 0) buffer Data { float zero, far; };
void main() {
#if 0
#line 8
    far = 1.0 / zero;  // vkprintf: allow(nan)
#endif
    far = 2.0 / zero;
}";
    folder.write("a.comp", source);
    folder.vkprintf("run a.comp --sanitize").fails(1, "`2 / 0` gives inf\n --> a.comp:8\n  = note");
}

#[test]
fn test_passes_rules_on_to_the_runs_that_have_checks() {
    let folder = Folder::new();
    folder
        .shader("a.comp", &format!("// RUN: --sanitize\n{FAULTY}"))
        .shader("b.comp", &format!("// EXIT: 0\n{FAULTY}"));
    folder
        .write("rules.txt", "nan,undefined:a.comp")
        .vkprintf("test a.comp b.comp --strict --allow @rules.txt")
        .ok();
}

#[test]
fn the_library_keeps_allowed_findings_apart() {
    let mut options = RunOptions::default();
    (options.sanitize, options.allow) = (Checks::ALL, vec!["nan:*".parse().unwrap()]);
    let outcome =
        Device::open_validated(None).unwrap().run(&Job::new(&glsl(FAULTY), &options).unwrap()).unwrap();
    let ([found], [allowed]) = (outcome.findings(), outcome.allowed()) else {
        panic!("{:?}", outcome.findings())
    };
    assert_eq!([found.check, allowed.check], [Check::Undefined, Check::Nan]);
    assert_eq!(found.reached.as_ref().map(|reached| reached.what), Some("a buffer"));
    assert!(outcome.left_out().is_empty());
}
