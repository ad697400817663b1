//! Captures. `vkprintf test --test-capture` also saves, moves and runs again each run of the suite.

mod folders;
mod options;
mod replacing;

use vkprintf::run::{Capture, Checks, Data, Device, Job, Plan, RunOptions};

use crate::support::{Folder, files_under, glsl, project};

const APPEND_A_DIGIT: &str =
    "override digit: u32 = 7; @group(0) @binding(0) var<storage, read_write> number: u32;
    @compute @workgroup_size(1) fn main() { number = 10 * number + digit; }";
const SCALE: &str = "layout(local_size_x = 2) in;
    layout(constant_id = 0) const float GAIN = 1.0;
    layout(binding = 0) readonly buffer In { float values[]; };
    layout(binding = 1) buffer Out { float scaled[]; };
    void main() {
        uint i = gl_GlobalInvocationID.x;
        scaled[i] = values[i] * GAIN;
        debugPrintfEXT(\"%g\", scaled[i]);
    }";

/// With the capture `bug` of [`SCALE`], which prints 3 and 6.
fn captured() -> Folder {
    let folder = Folder::new();
    let flags = "--set values=1,2 --len scaled=2 --set GAIN=3 --capture bug";
    assert_eq!(
        folder.shader("scale.comp", SCALE).vkprintf(&format!("run scale.comp {flags}")).ok(),
        "3\n6\n"
    );
    folder
}

fn run_fixture(name: &str, flags: &str) -> crate::support::Ran {
    let capture = project(&format!("tests/fixtures/captures-v1/{name}"));
    Folder::new().vkprintf(&format!("run '{}' --validate {flags}", capture.display()))
}

#[test]
fn captures_of_version_1_open_whole() {
    // next = now * (2, then 3) + (10, then 11) + (100, 200) + 1000, from now = 1, 2. The sum adds 5.
    assert_eq!(
        run_fixture("steps", "--expect-captured --dump now").ok(),
        "next 1112\nnext 1214\nsum 2331\nnext 4447\nnext 4853\nsum 9305\nnow = [4447,4853]\n"
    );
    // A linear sampler that repeats reads halfway between 2 and 4.
    assert_eq!(run_fixture("draw", "--expect-captured --dump shade").ok(), "shade = [[3.0,4.0]]\n");
    run_fixture("aborted", "").fails(3, "abortEXT(\"code %u\", code)").fails(3, "abort: code 7");
    assert_eq!(run_fixture("wgsl", "--expect-captured --dump values").ok(), "values = [1.0,3.0,3.0]\n");
    run_fixture("wgsl", "--sanitize=bounds").fails(1, "`weights[2]` is read");
}

#[test]
fn captures_of_version_2_open_whole() {
    let folder = Folder::new();
    let dump = |name: &str, flags: &str| {
        let capture = project(&format!("tests/fixtures/captures-v2/{name}"));
        folder.vkprintf(&format!("run '{}' --validate {flags}=dump.bin", capture.display())).ok();
        folder.words("dump.bin")
    };
    // As `tests/program/bindings.rs` fills its resources.
    assert_eq!(
        dump("bindings", "--expect-captured --dump 0.0")[..9],
        [128, 193, 258, 121, 110, 100, 323, 324, 72]
    );
    // The second of two dispatches, each of which adds its number and a word's index modulo 4.
    assert_eq!(dump("packed", "--expect-captured --dump 0.0"), [1, 3, 5, 7].repeat(1 << 14));
    // Nothing is drawn in the first pixel. In pixel (5,3), the blue of 0.2 has had 0 and then 0.1 laid over it.
    let pixels = dump("samples", "--dump colour");
    assert_eq!(pixels[0].to_le_bytes(), [0, 0, 51, 255]);
    assert!(pixels[3 * 8 + 5].to_le_bytes()[2].abs_diff(23) <= 1, "{pixels:x?}");
}

#[test]
fn the_library_and_the_binary_lower_a_capture_alike() {
    let capture = project("tests/fixtures/captures-v1/steps");
    let printed = std::sync::Arc::new(std::sync::Mutex::new(String::new()));
    let (mut options, sink) = (RunOptions::default(), printed.clone());
    options.sanitize = Checks::ALL;
    options.debug.print_passes(1, move |text| sink.lock().unwrap().push_str(text));
    let plan = Plan::from_capture(&Capture::open(&capture).unwrap(), &options).unwrap();
    let compiled = Device::open(None).unwrap().compile(&plan).unwrap();
    assert_eq!(compiled.spirv().count(), 2);

    let ran = run_fixture("steps", "--sanitize --print-passes");
    let by_the_library = printed.lock().unwrap();
    assert!(by_the_library.contains("lower_printf_buffer\n") && by_the_library.contains("printf_"));
    assert_eq!(ran.stderr, *by_the_library);
}

#[test]
fn the_library_saves_what_the_binary_runs() {
    let (folder, mut options) = (Folder::new(), RunOptions::default());
    options.set.push(("values".into(), Data::parse("4,5").unwrap()));
    options.keep_results = true;
    let outcome = Device::open(None).unwrap().run(&Job::new(&glsl(SCALE), &options).unwrap()).unwrap();
    outcome.capture().unwrap().save(folder.path("deep/bug")).unwrap();
    assert_eq!(folder.vkprintf("run deep/bug --expect-captured").ok(), "4\n5\n");
}

#[test]
fn a_capture_has_no_path_of_its_machine_and_still_shows_its_lines() {
    let folder = Folder::new();
    folder.write("half.h", "float half_of(float x) {\n    return 1.0 / x;\n}\n");
    folder.shader(
        "a.comp",
        "#extension GL_GOOGLE_include_directive : require\n#include \"half.h\"
        layout(binding = 0) buffer B { float v[]; }; void main() { v[1] = half_of(v[0]); }",
    );
    folder.write(
        "a.slang",
        "#include \"half.h\"\nRWStructuredBuffer<float> v;
        [shader(\"compute\")] [numthreads(1, 1, 1)] void main() { float part = half_of(v[0]); v[1] = part; }",
    );
    let home = folder.path("").display().to_string();
    for shader in ["a.comp", "a.slang"] {
        folder.vkprintf(&format!("run '{home}{shader}' -I '{home}' --len v=2 --capture bug")).ok();
        for file in files_under(&folder.path("bug")) {
            let text = String::from_utf8_lossy(&std::fs::read(&file).unwrap()).into_owned();
            let temporary = std::env::temp_dir().display().to_string();
            assert!(!text.contains(&temporary) && !text.contains("-I "), "{}", file.display());
        }
        let elsewhere = Folder::new();
        std::fs::rename(folder.path("bug"), elsewhere.path("bug")).unwrap();
        elsewhere.write("half.h", "another\nfile of that name\n");
        elsewhere.vkprintf("run bug --sanitize").fails(1, "half.h:2").fails(1, "return 1.0 / x;");
        if shader == "a.slang" {
            assert_eq!(elsewhere.vkprintf("run bug --set v=4,0 --trace part").ok(), "part = 0.25\n");
        }
    }
}

#[test]
fn test_holds_each_capture_to_its_results_within_the_tolerance() {
    let folder = captured();
    folder.vkprintf("run scale.comp --set values=1,2 --len scaled=2 --capture caps/a").ok();
    folder.vkprintf("run bug --capture caps/b").ok();
    assert!(folder.vkprintf("test caps").ok().ends_with("2 passed, 0 failed, 0 skipped\n"));

    folder.write("caps/b/result-0.bin", bytemuck::cast_slice(&[3.0f32, 6.5]));
    let failed = folder.vkprintf("test caps").fails(1, "").stdout;
    assert!(failed.contains("FAIL caps/b") && failed.contains("scaled[1] is 6.0, expected 6.5"), "{failed}");
    folder.vkprintf("test caps/b --rtol 0.1").ok();

    let manifest = folder.read("caps/a/capture.json");
    folder.vkprintf("test caps/a --bless").ok();
    assert_eq!(folder.read("caps/a/capture.json"), manifest);
}

#[test]
fn a_capture_with_no_results_is_no_test() {
    let folder = Folder::new();
    Job::new(&glsl(SCALE), &RunOptions::default())
        .unwrap()
        .capture()
        .unwrap()
        .save(folder.path("bug"))
        .unwrap();
    folder.refuses("test bug", 2, "holds no results");
    folder.refuses("run bug --expect-captured", 2, "holds no results");
}

#[test]
fn results_that_a_default_size_cut_off_pass_no_test() {
    let folder = Folder::new();
    let storing_at = |index: u32| {
        format!("layout(binding = 0) buffer B {{ uint cells[]; }}; void main() {{ cells[{index}] = 0u; }}")
    };
    folder.shader("far.comp", &storing_at(4999)).shader("near.comp", &storing_at(0));
    folder.vkprintf("run far.comp --capture bug").fails(0, "has no results").fails(0, "--len cells=5000");
    folder.refuses("test bug", 2, "holds no results");
    folder.vkprintf("run bug --len cells=5000 --capture bug").ok();
    folder.vkprintf("test bug").ok();

    folder.vkprintf("run near.comp --capture bug").ok();
    folder.vkprintf("run bug --replace far.comp --expect-captured").fails(1, "stored past its end");
}

#[test]
fn results_that_were_cut_off_behind_a_reference_are_not_kept() {
    let folder = Folder::new();
    folder.shader(
        "a.comp",
        "#extension GL_EXT_buffer_reference : require
        layout(buffer_reference) buffer Cells { uint cells[]; }; layout(push_constant) uniform P { Cells to; };
        void main() { to.cells[4999] = 1u; }",
    );
    folder.vkprintf("run a.comp --capture bug").fails(0, "has no results").fails(0, "cells=5000");
}

#[test]
fn an_array_that_only_a_second_view_declares_is_compared_and_sized_as_any() {
    let folder = Folder::new();
    let storing = |index: u32, value: &str| {
        format!(
            "layout(binding = 0) buffer Header {{ uint count; }} header;
            layout(binding = 0) buffer Whole {{ uint count; float values[]; }} whole;
            void main() {{ header.count = 1u; whole.values[{index}] = {value}; }}"
        )
    };
    folder.shader("a.comp", &storing(2, "1.0")).shader("b.comp", &storing(2, "1.000001"));
    folder.vkprintf("run a.comp --capture bug").ok();
    folder.vkprintf("run bug --replace b.comp --expect-captured --rtol 1e-5").ok();
    folder.vkprintf("run bug --replace b.comp --expect-captured").fails(1, "whole.values[2] is 1.000001");

    folder.shader("far.comp", &storing(4999, "1.0"));
    folder.vkprintf("run far.comp --capture bug").fails(0, "--len whole.values=5000");
    folder.refuses("run far.comp --dump whole.values", 2, "--len whole.values=5000");
    folder.vkprintf("run far.comp --len whole.values=5000 --dump whole.values").ok();
}

#[test]
fn a_buffer_with_two_views_is_compared_in_the_type_that_is_written() {
    let folder = Folder::new();
    let aliased = |read: &str, written: &str| {
        format!(
            "layout(constant_id = 0) const {written} VALUE = {written}(-1);
            layout(binding = 0) readonly buffer Read {{ {read} read[2]; }};
            layout(binding = 0) buffer Written {{ {written} written[2]; }};
            void main() {{ if (read[0] == 0) written[1] = VALUE; }}"
        )
    };
    folder.shader("ints.comp", &aliased("float", "int")).shader("floats.comp", &aliased("int", "float"));
    // As floats, -1 and -77 are both NaN, and 1 and 2 are within any tolerance.
    folder.vkprintf("run ints.comp --capture bug").ok();
    folder.vkprintf("run bug --set VALUE=-77 --expect-captured").fails(1, "written[1] is -77, expected -1");
    folder.vkprintf("run ints.comp --set VALUE=1 --capture bug").ok();
    folder.vkprintf("run bug --set VALUE=2 --expect-captured --tolerance 1e-6").fails(1, "is 2, expected 1");

    folder.vkprintf("run floats.comp --capture bug").ok();
    folder.vkprintf("run bug --set VALUE=-1.000001 --expect-captured --tolerance 1e-3").ok();
}

#[test]
fn floats_that_arrive_by_a_swap_or_a_reference_keep_their_tolerance_beside_a_view_of_integers() {
    let folder = Folder::new();
    let declarations = "layout(constant_id = 0) const float K = 1.0;
        layout(binding = 0) readonly buffer Now { float values[]; } now;
        layout(binding = 0) readonly buffer Bits { uvec4 bits[]; }; layout(binding = 1) buffer Next { float values[]; } next;";
    folder.shader(
        "step.comp",
        &format!("{declarations} void main() {{ next.values[0] = now.values[0] + bits[1].x + K; }}"),
    );
    folder.shader(
        "fill.comp",
        "#extension GL_EXT_buffer_reference : require
        layout(constant_id = 0) const float K = 1.0; layout(buffer_reference) buffer Now { float values[]; };
        layout(push_constant) uniform P { Now now; }; void main() { now.values[0] = K; }",
    );
    for run in ["step.comp --swap now,next --steps 2", "fill.comp --then step.comp"] {
        folder.vkprintf(&format!("run {run} --capture bug")).ok();
        folder.vkprintf("run bug --set K=1.000001 --expect-captured --tolerance 1e-3").ok();
        folder.vkprintf("run bug --set K=2 --expect-captured --tolerance 1e-3").fails(1, "differs in 1 of");
    }
}

#[test]
fn an_address_is_not_compared_where_another_view_takes_it_for_numbers() {
    let folder = Folder::new();
    folder.shader(
        "a.comp",
        "#extension GL_EXT_buffer_reference : require
        layout(buffer_reference) buffer Cell { int value; };
        layout(binding = 0) readonly buffer Typed { Cell cell; int count; } typed;
        layout(binding = 0) buffer Raw { uvec2 address; int count; } raw;
        void main() { typed.cell.value = 1; raw.count = 2; }",
    );
    folder.vkprintf("run a.comp --capture bug").ok();
    folder.vkprintf("test bug").ok();
}
