//! The checks in a run: how findings are given, and what `shaders/suite/sanitize` cannot say of itself.

use serde_json::{Value, json};
use vkprintf::run::{Check, Checks, Device, Job, RunOptions};

use crate::support::{Folder, files_under, glsl, project};

const BUFFER: &str = "layout(binding = 0) buffer Data { uint values[]; };";

/// Its race is between lines 9 and 8.
const RACY: &str = "layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint values[]; };
shared uint tile[4];
void main() {
    tile[gl_LocalInvocationIndex] = gl_LocalInvocationIndex;
    values[gl_LocalInvocationIndex] = tile[gl_LocalInvocationIndex ^ 1u];
}";

#[test]
fn each_kind_of_fault_is_found_and_its_sound_twins_pass() {
    let report =
        Folder::new().vkprintf(&format!("test --validate '{}'", project("tests/checks").display())).ok();
    assert!(report.contains(" 0 failed"), "{report}");
}

#[test]
fn a_value_that_is_one_of_too_many_is_told_where_it_matters() {
    let folder = Folder::new();
    let harmless = "sum += min(1.0 / zero, 1.0);\n".repeat(31);
    let body = format!(
        "float zero = float(values[0]), sum = 0.0;\n{harmless}values[1] = floatBitsToUint(sum + 2.0 / zero);"
    );
    folder.shader("a.comp", &format!("{BUFFER} void main() {{ {body} }}"));
    folder
        .vkprintf("run a.comp --sanitize --validate")
        .fails(1, "one of too many places to tell which\n --> a.comp:36");
    let allowed = folder.vkprintf("run a.comp --sanitize --allow nan:a.comp:36");
    assert!(allowed.stderr.contains("not checked: bad values past this allowed one"), "{}", allowed.stderr);
    allowed.ok();
    assert_eq!(
        folder.vkprintf("run a.comp --sanitize --allow nan:a.comp").stderr,
        "note: allowed 1 finding\n"
    );
}

#[test]
fn a_finding_shows_its_line_its_invocation_and_its_count() {
    let folder = Folder::new();
    folder.shader(
        "a.comp",
        &format!(
            "layout(local_size_x = 4) in; {BUFFER}\nvoid main() {{\nvalues[gl_GlobalInvocationID.x] = 1u;\n}}"
        ),
    );
    let ran = folder.vkprintf("run a.comp --sanitize --len values=2 --at 0 --dump values");
    let expected = "error[bounds]: `values[2]` is written, but `values` has 2 elements
 --> a.comp:6
  |
6 | values[gl_GlobalInvocationID.x] = 1u;
  = note: in invocation (2,0,0); 2 times
  = help: if it is meant, add --allow bounds:a.comp:6
";
    assert_eq!((ran.code, ran.stdout.as_str(), ran.stderr.as_str()), (Some(1), "values = [1,1]\n", expected));
}

#[test]
fn json_has_a_line_for_each_finding_with_both_accesses_of_a_race() {
    let folder = Folder::new();
    let ran = folder.shader("a.comp", RACY).vkprintf("run a.comp --sanitize --json").fails(1, "error[race]");
    let lines: Vec<Value> = ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let expected = json!({
        "kind": "finding",
        "check": "race",
        "text": "`tile[1]` is read here, and written by another invocation, with no barrier between",
        "file": "a.comp", "line": 9, "invocation": [0, 0, 0], "count": 4,
        "other": {"file": "a.comp", "line": 8, "invocation": [1, 0, 0]},
        "help": "if one must come first, put `barrier()` between them", "allow": "race:a.comp:9",
    });
    assert_eq!((lines.len(), &lines[0], &lines[1]["exit"]), (2, &expected, &json!(1)));
}

#[test]
fn only_the_checks_that_are_named_run() {
    let folder = Folder::new();
    folder.shader("a.comp", RACY).vkprintf("run --sanitize=nan,Bounds,uninit,barrier a.comp").ok();
    folder.vkprintf("run --sanitize a.comp").fails(1, "error[race]");
    folder.vkprintf("run a.comp --sanitize=rase").fails(2, "`race`");
}

#[test]
fn the_library_gives_typed_findings() {
    let mut options = RunOptions::default();
    options.sanitize = Checks::ALL;
    let outcome =
        Device::open_validated(None).unwrap().run(&Job::new(&glsl(RACY), &options).unwrap()).unwrap();
    let [finding] = outcome.findings() else { panic!("{:?}", outcome.findings()) };
    let lines =
        [&finding.location, &finding.other.as_ref().unwrap().location].map(|at| at.as_ref().unwrap().line);
    assert_eq!((finding.check, lines, finding.count), (Check::Race, [9, 8], 4));
    assert!(outcome.unchecked().is_empty() && outcome.validation_errors().is_empty());
}

#[test]
fn a_module_with_no_lines_names_its_instructions() {
    let folder = Folder::new();
    folder.shader("a.comp", &RACY.replace("^ 1u", "+ 1u"));
    let source =
        String::from_utf8(folder.read("a.comp")).unwrap().replace("#extension GL_EXT_abort : require", "");
    folder.write("a.comp", source).tool("glslangValidator -V -g0 a.comp -o a.spv");
    let ran = folder.vkprintf("run a.spv --sanitize --validate").fails(1, "has 4 elements");
    assert!(
        ran.stderr.contains("= OpLoad") && ran.stderr.contains("the other access is at OpStore"),
        "{ran:#?}"
    );
}

#[test]
fn a_long_shader_is_run_again_for_its_suspects_and_prints_once() {
    let folder = Folder::new();
    let body =
        format!("float x = 2.0 + float(values[0]);\n{}debugPrintfEXT(\"%f\", x);", "x *= x;\n".repeat(100));
    folder.shader("a.comp", &format!("{BUFFER} void main() {{\n{body}}}"));
    // The seventh squaring of 2 is 2^128.
    let ran = folder.vkprintf("run a.comp --sanitize --validate").fails(1, "a.comp:12\n");
    assert_eq!((ran.stdout.as_str(), ran.stderr.matches("error").count()), ("inf\n", 1), "{ran:#?}");
}

#[test]
fn a_workgroup_with_too_many_accesses_is_never_called_clean() {
    let folder = Folder::new();
    // 1024 lanes, 10,000 rounds, and 4 barriers of 8 bytes are 328 MB.
    let body = "for (uint i = 0u; i < 10000u; i++) { barrier(); barrier(); barrier(); barrier(); }";
    folder.shader("a.comp", &format!("layout(local_size_x = 1024) in; void main() {{ {body} }}"));
    folder.vkprintf("run a.comp --sanitize --timeout 0").fails(5, "ran out of room");
}

#[test]
fn a_large_picture_is_checked_in_parts_and_comes_out_the_same() {
    let folder = Folder::new();
    let body = "uvec2 at = uvec2(gl_FragCoord.xy); values[at.y * 501u + at.x] = at.y; colour = vec4(fwidth(gl_FragCoord.x), at, 1.0) / 300.0;";
    folder.shader(
        "a.frag",
        &format!("{BUFFER} layout(location = 0) out vec4 colour; void main() {{ {body} }}"),
    );
    let run = "run a.frag --size 501x301 --validate --dump values=values.bin --dump location0=colour.bin";
    let results = |flags: &str| {
        folder.vkprintf(&format!("{run} {flags}")).ok();
        (folder.read("values.bin"), folder.read("colour.bin"))
    };
    assert!(results("") == results("--sanitize"));
}

#[test]
fn optimized_modules_raise_no_false_alarm() {
    let folder = Folder::new();
    let is_sound =
        |path: &std::path::PathBuf| path.file_name().unwrap().to_str().unwrap().starts_with("sound_");
    for path in files_under(&project("shaders/suite/sanitize")).into_iter().filter(is_sound) {
        let source = std::fs::read_to_string(&path).unwrap();
        if source.contains("REQUIRES") || !source.starts_with("#version") {
            continue;
        }
        let flags = source.lines().find_map(|line| line.strip_prefix("// RUN: ")).unwrap();
        folder.tool(&format!("glslangValidator -V -g --target-env vulkan1.2 '{}' -o a.spv", path.display()));
        folder.tool("spirv-opt -O a.spv -o b.spv");
        let ran = folder.vkprintf(&format!("run b.spv --validate {flags}"));
        assert_eq!(ran.code, Some(0), "{}: {ran:#?}", path.display());
    }
}

#[test]
fn a_test_file_fails_on_a_finding_that_it_lacks_or_does_not_mark() {
    let folder = Folder::new();
    let test = |first: &str, second: &str| {
        let body = format!(
            "values[0] = 1u / values[1]; {first}\nvalues[2] = values[4096]; {second}\nvalues[3] = 1u;\n"
        );
        folder
            .shader("a.comp", &format!("// RUN: --sanitize\n{BUFFER} void main() {{\n{body}}}"))
            .vkprintf("test a.comp")
    };
    test("// FINDING: undefined", "// FINDING: bounds").ok();
    let unmarked = test("// FINDING: undefined", "");
    assert!(
        unmarked.code == Some(1) && unmarked.stdout.contains("`bounds` at a.comp:7 has no FINDING line"),
        "{unmarked:#?}"
    );
    let lacking = test("// FINDING: nan", "// FINDING: bounds");
    assert!(
        lacking.code == Some(1) && lacking.stdout.contains("`nan` has no finding on line 6"),
        "{lacking:#?}"
    );
    test("// FINDING: undefind", "").fails(2, "`undefined`");
}

#[test]
fn test_turns_the_checks_on_for_every_run() {
    let folder = Folder::new();
    folder.shader("a.comp", &format!("// EXIT: 0\n{RACY}")).vkprintf("test a.comp").ok();
    assert!(folder.vkprintf("test a.comp --sanitize").stdout.contains("error[race]"));
}

#[test]
fn a_loop_that_the_driver_cuts_is_never_a_clean_run() {
    let folder = Folder::new();
    let body = "for (uint i = 0u; i < values[0]; i++) for (uint k = 0u; k < 8u; k++) values[1u + k] += 1u;";
    folder.shader("a.comp", &format!("{BUFFER} void main() {{ {body} }}"));
    let run = |rounds: u32| {
        folder.vkprintf(&format!(
            "run a.comp --sanitize --set values={rounds} --len values=9 --expect values[8]={rounds}"
        ))
    };
    run(5_000).ok();
    let ran = run(70_000);
    assert!(
        ran.code == Some(0) || (ran.code == Some(4) && ran.stderr.contains("ended a loop early")),
        "{ran:#?}"
    );
}

#[test]
fn a_shift_that_promises_not_to_wrap_stays_valid() {
    let folder = Folder::new();
    let module = "; Version: 1.4
        OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main \"main\" %group
        OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %group BuiltIn WorkgroupId
        OpDecorate %shifted NoUnsignedWrap
        %void = OpTypeVoid
        %signature = OpTypeFunction %void
        %uint = OpTypeInt 32 0
        %uvec3 = OpTypeVector %uint 3
        %pointer = OpTypePointer Input %uvec3
        %group = OpVariable %pointer Input
        %main = OpFunction %void None %signature
        %start = OpLabel
        %id = OpLoad %uvec3 %group
        %index = OpCompositeExtract %uint %id 0
        %shifted = OpShiftLeftLogical %uint %index %index
        OpReturn
        OpFunctionEnd";
    folder.write("a.spvasm", module).vkprintf("run a.spvasm --sanitize --validate").ok();
}

#[test]
fn a_short_loop_gives_its_first_fault_and_counts_them_all_in_any_form() {
    let folder = Folder::new();
    folder.write(
        "a.comp",
        format!(
            "#version 460
            layout(local_size_x = 3) in; {BUFFER} void main() {{
            uint me = gl_LocalInvocationIndex;
            for (uint round = 0u; round < values[0]; round++) {{
                for (uint i = 0u; i < 8u; i++) {{
                    if (i == 6u) break;
                    values[me + 1u] += values[4u * me + i + round];
                }}
            }}
        }}"
        ),
    );
    folder.tool("glslangValidator -V -g --target-env vulkan1.2 a.comp -o a.spv");
    folder.tool("spirv-opt -O a.spv -o b.spv");
    // Invocation 1 reads 4 to 9 and then 5 to 10, and invocation 2 is outside in all its 12 reads.
    for module in ["a.spv", "b.spv"] {
        let ran = folder
            .vkprintf(&format!("run {module} --sanitize=bounds --validate --set values=2,0,0,0,0,0,0,0"));
        ran.fails(1, "`values[8]` is read").fails(1, "in invocation (1,0,0); 17 times");
    }
}

#[test]
fn a_race_is_found_among_many_accesses_in_a_row() {
    let folder = Folder::new();
    let own = "values[me] += 1u; if (me == 1u) values[me + 8u] = 2u;".repeat(3);
    let source = format!(
        "layout(local_size_x = 4) in; {BUFFER} void main() {{ uint me = gl_LocalInvocationIndex; {own}
        if (me == 2u) values[9] = 3u;
        {own} }}"
    );
    let ran = folder.shader("a.comp", &source).vkprintf("run a.comp --sanitize=race --validate");
    ran.fails(1, "`values[9]` is written here").fails(1, "a.comp:5");
}
