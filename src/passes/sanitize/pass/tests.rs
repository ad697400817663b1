use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use super::*;
use crate::frontend::{CompileOptions, compile, compile_file};
use crate::ir::ValidShader;
use crate::ir::testing::{calls, function, glsl};
use crate::passes::channel::{Channel, Ring};
use crate::passes::sanitize::Check;
use crate::passes::testing::try_after;
use crate::quirks::Quirks;
use crate::spirv::{LoopControl, Op, view};
use crate::{BufferPlace, Options, instrument};

fn with_all_checks(settings: &mut Settings) {
    settings.sanitize.checks = Checks::ALL.union([Check::Portable].into_iter().collect());
    settings.sanitize.stages_with_ballots = vec![Stage::Compute, Stage::Vertex, Stage::Fragment];
}

fn in_a_program(settings: &mut Settings) {
    settings.buffer = BufferPlace::Constants { address: 1 << 32, size: 1 << 20 };
    settings.fixed_size = Some(1 << 20);
    (settings.sanitize.address, settings.sanitize.may_defer) = (Some(2 << 32), true);
    settings.channel = Channel::Ring(Ring {
        capacity: 1 << 16,
        has_device_scope: true,
        command_word: None,
        chooses_commands: false,
    });
    settings.goes_on_after_abort = true;
}

fn deferring(settings: &mut Settings) {
    in_a_program(settings);
    settings.quirks = Quirks::OF_LAVAPIPE;
}

fn without_arrays(settings: &mut Settings) {
    in_a_program(settings);
    settings.quirks =
        Quirks { compiles_arrays_slowly: true, loop_budget: Some(65_535), ..Quirks::OF_LAVAPIPE };
}

fn sanitized(source: &str) -> Option<Sanitized> {
    sanitized_for(Quirks::OF_LAVAPIPE, source)
}

fn sanitized_for(quirks: Quirks, source: &str) -> Option<Sanitized> {
    let source =
        format!("#version 460\nlayout(binding = 0) buffer Data {{ uint k; float values[]; }};\n{source}");
    let words = compile("a.comp", source.as_bytes(), &CompileOptions::default()).unwrap().spirv;
    let choose = |settings: &mut Settings| {
        with_all_checks(settings);
        (settings.quirks, settings.sanitize.reporting) = (quirks, Reporting::FirstRun);
    };
    try_after("sanitize", Shader::from_words(&words).unwrap(), choose).unwrap().products.sanitized
}

fn assert_valid(mut words: Vec<u32>, what: &Path) {
    // An older spirv-val refuses source languages that it has not heard of.
    let mut at = 5;
    while at < words.len() {
        if words[at] & 0xffff == Op::Source as u32 {
            words[at + 1] = 0;
        }
        at += (words[at] >> 16) as usize;
    }
    let mut command = Command::new("spirv-val");
    command.args(["--target-env", "vulkan1.3", "--scalar-block-layout", "-"]).stdin(Stdio::piped());
    let mut child = command.spawn().expect("spirv-val is on the PATH");
    child.stdin.take().unwrap().write_all(bytemuck::cast_slice(&words)).unwrap();
    assert!(child.wait().unwrap().success(), "{}", what.display());
}

#[test]
fn every_stage_stays_valid_in_a_program_and_with_suspects_only() {
    let only_suspects = |settings: &mut Settings| settings.sanitize.reporting = Reporting::of_none();
    let folders = [
        "tests/stages",
        "shaders/suite/abort",
        "shaders/suite/types",
        "shaders/suite/sanitize",
        "tests/checks",
    ];
    let mut pending = Vec::from(folders.map(|folder| Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)));
    let mut count = 0;
    while let Some(path) = pending.pop() {
        if let Ok(entries) = path.read_dir() {
            pending.extend(entries.map(|entry| entry.unwrap().path()));
            continue;
        }
        // The first need an entry point to be named, and the second a newer spirv-val.
        if ["checks/varyings/", "checks/matrix_"].iter().any(|folder| path.to_string_lossy().contains(folder))
        {
            continue;
        }
        let words = compile_file(&path, &CompileOptions::default()).unwrap().spirv;
        for choose in [in_a_program, deferring, without_arrays, only_suspects] {
            let mut settings = Options::default().settings().unwrap();
            with_all_checks(&mut settings);
            choose(&mut settings);
            let shader = ValidShader::new(Shader::from_words(&words).unwrap()).unwrap();
            assert_valid(
                instrument::lower(shader, &settings, &mut Default::default()).unwrap().0.spirv,
                &path,
            );
        }
        count += 1;
    }
    assert!(count > 150);
}

#[test]
fn code_that_cannot_be_at_fault_is_left_as_it_is() {
    assert!(
        sanitized("void main() { uint taps[2] = uint[](1u, 2u); atomicAdd(k, taps[1] / 3u << 4); }")
            .is_none()
    );
}

fn is_tested(size: &str, code: &str, index: &str) -> bool {
    let source = format!(
        "layout({size}) in; shared uint tile[16];
        void main() {{ uint me = gl_LocalInvocationIndex; {code} k = tile[{index}]; }}"
    );
    sanitized(&source).unwrap().catalog.sites.iter().any(|site| site.check == Check::Bounds)
}

#[test]
fn an_index_is_tested_unless_its_greatest_value_fits() {
    let fitting_and_not = [
        ("me + 8u", "me + 9u"),
        ("me * 2u + 1u", "me * 2u + 2u"),
        ("gl_LocalInvocationID.x + 12u", "gl_LocalInvocationID.x + 13u"),
        ("gl_LocalInvocationID.y * 15u", "gl_LocalInvocationID.y * 16u"),
        ("int(me)", "int(me) - 1"),
        ("k % 16u", "int(k) % 16"),
        ("k >> 28", "int(k) >> 28"),
        ("(k & 63u) / 4u", "(k & 64u) / 4u"),
        ("me / 2u", "me + 0xffffffffu"),
        ("me & k", "gl_GlobalInvocationID.x"),
    ];
    for (fitting, not) in fitting_and_not {
        let both = [fitting, not].map(|index| is_tested("local_size_x = 4, local_size_y = 2", "", index));
        assert_eq!(both, [false, true], "{fitting}, {not}");
    }
}

#[test]
fn an_index_is_tested_if_its_variable_or_the_size_of_its_workgroup_may_change() {
    assert!(is_tested("local_size_x = 4", "if (k > 0u) me = k;", "me"));
    assert!(is_tested("local_size_x = 4", "uint late; if (k > 0u) late = me;", "late"));
    assert!(is_tested("local_size_x = 4, local_size_x_id = 0", "", "me"));
}

fn is_mended(divisor: &str) -> bool {
    let source = format!(
        "layout(binding = 0) buffer Data {{ float x, y; vec2 v; }}; layout(constant_id = 0) const float BIAS = 1.0;
        void main() {{ float floored = max(x, 1e-6); v /= vec2({divisor}); }}"
    );
    let only_nan = |settings: &mut Settings| {
        (settings.quirks, settings.sanitize.checks) =
            (Quirks::OF_LAVAPIPE, [Check::Nan].into_iter().collect());
    };
    let shader = try_after("sanitize", glsl(&source), only_nan).unwrap().shader;
    function(&shader, "main").instructions().any(|one| one.op() == Op::FOrdEqual)
}

#[test]
fn a_division_is_mended_unless_its_divisor_is_kept_above_zero() {
    let positive_and_not = [
        ("floored", "max(x, 0.0)"),
        ("1.0 + exp(x)", "exp(x)"),
        ("length(v) + 1e-6", "length(v) - 1e-6"),
        ("sqrt(dot(v, v) + 0.1)", "sqrt(dot(v, v.yx) + 0.1)"),
        ("2.0 + x * x", "2.0 + x * y"),
        ("abs(x) + 1.0", "abs(x) + BIAS"),
        ("floored * abs(y) + 1.0", "floored * floored"),
        ("max(abs(x) + 1.0, floored)", "max(abs(x) + 1.0, y)"),
        ("floored, 2.0", "floored, y"),
    ];
    for (positive, other) in positive_and_not {
        assert!(!is_mended(positive), "{positive}");
        assert!(is_mended(other), "{other}");
    }
}

#[test]
fn memory_that_is_only_read_makes_no_event() {
    let catalog = sanitized("void main() { if (values[k] > 0.0) return; }").unwrap().catalog;
    assert_eq!(Vec::from_iter(catalog.sites.iter().map(|site| site.check)), [Check::Bounds]);
    assert!(catalog.events.is_empty());
}

#[test]
fn a_read_past_a_buffer_has_a_note_where_the_program_has_chosen_robust_access() {
    let source =
        "layout(binding = 0) buffer Data { uint k, values[]; }; void main() { values[k] = values[k + 1u]; }";
    let notes = |is_robust_by_choice: bool| {
        let choose = |settings: &mut Settings| {
            with_all_checks(settings);
            settings.sanitize.is_robust_by_choice = is_robust_by_choice;
        };
        let catalog =
            try_after("sanitize", glsl(source), choose).unwrap().products.sanitized.unwrap().catalog;
        Vec::from_iter(
            catalog.sites.iter().map(|site| site.advice.note.is_some_and(|note| note.contains("gives zero"))),
        )
    };
    assert_eq!([notes(true), notes(false)], [[true, false], [false, false]]);
}

#[test]
fn a_long_shader_at_first_only_marks_suspects_where_reports_compile_slowly() {
    let reporting = |quirks: Quirks, products: u32| {
        let source = format!("void main() {{ float x = float(k); {} }}", "x *= x;".repeat(products as usize));
        sanitized_for(quirks, &source).unwrap().reporting
    };
    assert_eq!(reporting(Quirks::OF_LAVAPIPE, MOST_REPORTS_AT_FIRST), Reporting::Every);
    assert_eq!(reporting(Quirks::OF_LAVAPIPE, MOST_REPORTS_AT_FIRST + 1), Reporting::of_none());
    assert_eq!(reporting(Quirks::default(), 10 * MOST_REPORTS_AT_FIRST), Reporting::Every);
}

#[test]
fn a_function_counts_once_for_each_call() {
    let source = format!(
        "float f(float x) {{ return x * x; }} float g(float x) {{ return f(f(f(x))); }} void main() {{ {} }}",
        "g(1.0);".repeat(17)
    );
    let Sanitized { catalog, reporting, .. } = sanitized(&source).unwrap();
    assert_eq!((catalog.sites[0].copies, reporting), (51, Reporting::of_none()));
}

fn is_kept_rolled(quirks: Quirks, code: &str) -> bool {
    let source = format!("layout(binding = 0) buffer Data {{ uint k, values[]; }}; void main() {{ {code} }}");
    let only_bounds = |settings: &mut Settings| {
        (settings.quirks, settings.sanitize.checks) = (quirks, [Check::Bounds].into_iter().collect());
    };
    let shader = try_after("sanitize", glsl(&source), only_bounds).unwrap().shader;
    let first = function(&shader, "main").instructions().find_map(view::LoopMerge::of).unwrap();
    first.control == LoopControl::DONT_UNROLL.bits()
}

#[test]
fn a_gpu_may_unroll_a_loop_that_reports() {
    assert!(!is_kept_rolled(Quirks::default(), "for (uint i = 0u; i < k; i++) values[i]++;"));
}

#[test]
fn only_a_loop_that_may_not_reach_its_end_soon_holds_reports_and_stays_rolled() {
    let stays_rolled = |code: &str| is_kept_rolled(Quirks::OF_LAVAPIPE, code);
    assert!(!stays_rolled("for (uint i = 0u; i < 4u; i++) for (uint j = 0u; j < 4u; j++) values[i + j]++;"));
    assert!(stays_rolled("for (uint i = 0u; i < 4u; i++) for (uint j = 0u; j < k; j++) values[i + j]++;"));
    for way_out in ["if (k == i) return;", "if (k == i) abortEXT();", "barrier();"] {
        assert!(stays_rolled(&format!("for (uint i = 0u; i < 4u; i++) {{ values[i]++; {way_out} }}")));
    }
}

/// How often `main` flushes, with this between two runs of ten sites.
fn flushes(quirks: Quirks, code: &str) -> usize {
    flushes_beside(quirks, "", code)
}

fn flushes_beside(quirks: Quirks, functions: &str, code: &str) -> usize {
    let sites = "x = float(uint(x));".repeat(10);
    let main = format!("void main() {{ float x = float(k); {sites} {code} {sites} }}");
    let choose = |settings: &mut Settings| {
        with_all_checks(settings);
        in_a_program(settings);
        settings.quirks = quirks;
    };
    let shader = try_after("sanitize", glsl(&format!("uint k; {functions} {main}")), choose).unwrap().shader;
    calls(&shader, "main").iter().filter(|callee| **callee == "flush_reports").count()
}

#[test]
fn deferred_reports_are_flushed_wherever_an_invocation_may_end_or_hang() {
    let of_lavapipe = |code: &str| flushes(Quirks::OF_LAVAPIPE, code);
    assert_eq!(of_lavapipe("for (uint i = 0u; i < 4u; i++) x *= x;"), 1);
    assert_eq!(of_lavapipe("if (x > 1.0) return;"), 2);
    assert_eq!(of_lavapipe("while (x > 1.0) x *= x;"), 2);
    assert_eq!(of_lavapipe("barrier();"), 2);
    assert_eq!(of_lavapipe("if (k > 0u) if (k > 1u) while (x > 1.0) x *= x;"), 3);
    assert_eq!(of_lavapipe(&format!("{} x *= x;", "for (uint i = 0u; i < 250u; i++)".repeat(3))), 2);
}

#[test]
fn reports_are_not_deferred_where_that_gains_nothing_or_could_lose_one() {
    assert_eq!(flushes(Quirks::default(), ""), 0);
    assert_eq!(flushes(Quirks::OF_LAVAPIPE, &"if (x > 1.0) return;".repeat(10)), 0);
    assert_eq!(flushes(Quirks::OF_LAVAPIPE, "if (x > 1.0) abortEXT();"), 0);
    let with_a_budget = Quirks { loop_budget: Some(65_535), ..Quirks::OF_LAVAPIPE };
    assert_eq!(flushes(with_a_budget, ""), 0);
}

#[test]
fn a_loop_that_calls_another_may_hang_and_so_may_a_branch_that_calls_such() {
    let functions =
        "void inner() { for (uint i = 0u; i < 250u; i++) k++; } void endless() { while (k > 1u) k *= k; }";
    let count = |code: &str| flushes_beside(Quirks::OF_LAVAPIPE, functions, code);
    assert_eq!(count("if (k > 0u) inner();"), 1);
    assert_eq!(count("for (uint i = 0u; i < 250u; i++) inner();"), 2);
    assert_eq!(count("if (k > 0u) endless();"), 2);
}

#[test]
fn origins_stay_out_of_an_array_where_that_compiles_sooner() {
    let has_an_array = |for_a_driver: fn(&mut Settings), code: &str| {
        let source = format!(
            "#extension GL_KHR_shader_subgroup_arithmetic : require
            layout(binding = 0) buffer Data {{ float x; }}; void main() {{ {code} }}"
        );
        let choose = |settings: &mut Settings| {
            with_all_checks(settings);
            for_a_driver(settings);
        };
        let shader = try_after("sanitize", glsl(&source), choose).unwrap().shader;
        shader.globals.variables().any(|one| shader.annotations.name(one.id) == Some("sanitize_origins"))
    };
    assert!(has_an_array(deferring, "x *= x;"));
    assert!(!has_an_array(without_arrays, "x *= x;"));
    assert!(has_an_array(without_arrays, "x = subgroupAdd(x * x);"));
    assert!(has_an_array(without_arrays, &format!("x *= x; {}", "if (x > 1.0) return;".repeat(100))));
}
