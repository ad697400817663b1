//! `--coverage`, of `run` and `test`. A source given to `shader` starts on line 4.

use std::collections::BTreeMap;

use serde_json::json;

use crate::model::{ELEMENTS, Shader, Value};
use crate::support::lcov::Counts;
use crate::support::{Folder, Ran, json_lines, thoroughness};

const PARITY: &str = "layout(local_size_x = 5) in; layout(binding = 0) buffer Data { uint words[]; };
uint unused(uint x) {
    return x + 1u;
}
void main() {
    uint me = gl_GlobalInvocationID.x;
    if (me % 2u == 0u) {
        words[me] += 1u;
    } else if (me > 100u) {
        words[me] = 2u;
    }
}";

#[track_caller]
fn counts_of(folder: &Folder, file: &str, flags: &str) -> Counts {
    folder.vkprintf(&format!("run {file} {flags} --validate --coverage out.info")).ok();
    folder.lcov("out.info").remove(file).unwrap()
}

#[test]
fn counts_agree_with_the_model() {
    let folder = Folder::new();
    for seed in 0..4 * thoroughness() as u64 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let shader = Shader::new(rng, ["given", "results"]);
        let given =
            Vec::from_iter((0..ELEMENTS).map(|_| Value { number: rng.u32(..1000), ..Value::default() }));
        let (results, invocations) = shader.run(&given);
        let spell =
            |values: &[Value]| Vec::from_iter(values.iter().map(|own| own.number.to_string())).join(",");
        let flags = format!("--groups 20 --set given={} --expect results={}", spell(&given), spell(&results));
        let counts = counts_of(folder.write("a.comp", &shader.source), "a.comp", &flags);

        let lines = Vec::from_iter(invocations.iter().flat_map(|own| &own.lines));
        let events = Vec::from_iter(invocations.iter().flat_map(|own| &own.events));
        let how_many =
            |part: &str| events.iter().filter(|event| format!(" {event}").contains(part)).count() as u64;
        for (line, text) in (1..).zip(shader.source.lines()).skip(6) {
            let context = format!("line {line} of seed {seed}:\n{}", shader.source);
            let runs = lines.iter().filter(|own| ***own == line).count() as u64;
            let rounds = how_many(&format!(" {line} iteration"));
            match text.split([' ', '(']).collect::<Vec<_>>()[..] {
                ["}", ..] => continue,
                ["uint", name, ..] => {
                    assert_eq!(counts.functions[name], how_many(&format!(" call {name} ")), "{context}");
                    continue;
                }
                ["if", ..] => {
                    let ways = [true, false].map(|way| how_many(&format!(" {line} branch {way}")));
                    assert_eq!(counts.branches[&line], ways, "{context}");
                }
                ["for", ..] => assert_eq!(counts.branches[&line], [rounds, runs - rounds], "{context}"),
                _ => {}
            }
            assert_eq!(counts.lines.get(&line), Some(&runs), "{context}");
        }
    }
}

#[test]
fn what_never_ran_is_listed_with_zero() {
    let folder = Folder::new();
    let counts = counts_of(folder.shader("a.comp", PARITY), "a.comp", "--groups 2 --len words=10");
    assert_eq!(counts.of_lines([6, 9, 10, 11, 12, 13]), [0, 10, 10, 5, 5, 0]);
    assert_eq!(counts.branches, BTreeMap::from([(10, vec![5, 5]), (12, vec![0, 5])]));
    assert_eq!(counts.functions, BTreeMap::from([("main".into(), 10), ("unused".into(), 0)]));

    let printed = folder.vkprintf("run a.comp --len words=5 --coverage -").ok();
    assert!(printed.contains("\n11 | 3 |         words[me] += 1u;\n"), "{printed}");
    let line = &json_lines(&folder.vkprintf("run a.comp --len words=5 --coverage - --json").ok())[0];
    assert_eq!((&line["kind"], &line["lines"]["11"]), (&json!("coverage"), &json!(3)));
}

#[test]
fn steps_and_passes_are_summed() {
    let flags = "--steps 3 --len words=5 --then a.comp";
    assert_eq!(
        counts_of(Folder::new().shader("a.comp", PARITY), "a.comp", flags).of_lines([9, 11]),
        [30, 18]
    );
}

#[test]
fn a_run_that_repeats_for_a_larger_log_counts_once() {
    let source = "layout(local_size_x = 64) in; void main() {
        for (int i = 0; i < 16; i++)
            debugPrintfEXT(\"%v4f %v4f\", vec4(i), vec4(i));
    }";
    let counts = counts_of(Folder::new().shader("a.comp", source), "a.comp", "--groups 512");
    assert_eq!(counts.of_lines([5, 6]), [17 << 15, 16 << 15]);
}

#[test]
fn a_count_has_more_than_32_bits() {
    let source = "layout(local_size_x = 64) in; void main() { uint sum = 0u;
        for (int i = 0; i < 32768; i++)
            sum++;
    }";
    let counts = counts_of(Folder::new().shader("a.comp", source), "a.comp", "--groups 2049");
    assert_eq!(counts.of_lines([6]), [(1 << 32) + (64 << 15)]);
}

#[test]
fn a_folder_of_tests_is_summed_over_its_variants_with_includes_as_files() {
    let folder = Folder::new();
    let main = "// RUN: -DFAST --expect result=2
// RUN: --groups 2 --expect result=0
#extension GL_GOOGLE_include_directive : require
#include \"common.glsl\"
layout(binding = 0) buffer Data { float result; };
void main() {
#ifdef FAST
    result = twice(1.0);
#else
    twice(2.0);
#endif
}";
    folder.write("common.glsl", "float twice(float x) {\n    return 2.0 * x;\n}\n");
    folder.shader("a.comp", main).shader("b.comp", main);
    folder.vkprintf("test a.comp b.comp --coverage out.info").ok();
    let files = folder.lcov("out.info");
    assert_eq!(files["a.comp"].of_lines([11, 13]), [1, 2]);
    assert_eq!((files["common.glsl"].of_lines([2]), files["common.glsl"].functions["twice"]), ([6], 6));
}

#[test]
fn a_line_runs_once_however_its_pieces_are_spread() {
    let source = "layout(local_size_x = 6) in; layout(binding = 0) buffer Data { uint words[6]; };
uint next(uint x) { return x + 1u; }
void main() { uint me = gl_LocalInvocationIndex;
    bool is_chosen = me > 1u &&
        next(me) > 4u;
    words[me] = is_chosen ? next(me) : next(0u);
    switch (me) {
    case 0u: words[me] += 1u;
    case 1u: words[me] += 2u; break;
    default: words[me] += 3u;
    }
}";
    let counts = counts_of(Folder::new().shader("a.comp", source), "a.comp", "");
    assert_eq!(counts.of_lines([5, 7, 8, 9, 10, 11, 12, 13]), [10, 6, 4, 6, 6, 1, 2, 4]);
    assert_eq!((&counts.branches[&9], &counts.branches[&10]), (&vec![2, 4], &vec![1, 1, 4]));
}

#[test]
fn a_choice_by_a_constant_lends_no_count_to_the_line_before_it() {
    let source = "layout(constant_id = 0) const bool IS_FAST = false; const bool DEBUG = false;
    layout(binding = 0) buffer Data { uint word; }; void main() { bool is_odd = word == 1u;
        if (word > 100u) {
            word = 1u;
        }
        if (CHOICE) word++;
    }";
    let folder = Folder::new();
    for choice in ["DEBUG", "true", "IS_FAST", "is_odd"] {
        let counts = counts_of(folder.shader("a.comp", source), "a.comp", &format!("-DCHOICE={choice}"));
        assert_eq!(counts.of_lines([6, 7]), [1, 0], "{choice}");
    }
}

#[test]
fn an_invocation_counts_up_to_its_abort() {
    let source = "layout(binding = 0) buffer Data { uint word; }; void main() {
        word = 1u;
        if (word == 1u) abortEXT(\"no\");
        word = 2u;
    }";
    let folder = Folder::new();
    folder
        .shader("a.comp", source)
        .vkprintf("run a.comp --validate --coverage out.info")
        .fails(3, "abort: no");
    assert_eq!(folder.lcov("out.info")["a.comp"].of_lines([5, 6, 7]), [1, 1, 0]);
}

#[test]
fn a_fragment_counts_up_to_its_end_and_a_helper_does_not_count() {
    let source = "#extension GL_EXT_demote_to_helper_invocation : require
    layout(location = 0) out vec4 colour; void main() {
        colour = vec4(dFdx(gl_FragCoord.x));
        if (gl_FragCoord.x < 1.0) ENDING;
        colour.a = 1.0;
    }";
    let folder = Folder::new();
    folder.shader("a.frag", source);
    for ending in ["discard", "demote", "return"] {
        let counts = counts_of(&folder, "a.frag", &format!("--size 3x3 -DENDING={ending}"));
        assert_eq!(counts.of_lines([6, 7, 8]), [9, 9, 6], "{ending}");
    }
}

#[test]
fn each_language_counts_its_own_lines() {
    let wgsl = "@group(0) @binding(0) var<storage, read_write> words: array<u32, 4>;
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) me: u32) {
            for (var i = 0u; i < me; i++) {
                words[me] += i;
            }
        }";
    let slang = "RWStructuredBuffer<uint> words;
        [shader(\"compute\")] [numthreads(4, 1, 1)] void main(uint me : SV_GroupIndex) {
            for (uint i = 0; i < me; i++) {
                words[me] += i;
            }
        }";
    let folder = Folder::new();
    folder.write("a.wgsl", wgsl).write("a.slang", slang);
    assert_eq!(counts_of(&folder, "a.wgsl", "").of_lines([3, 4]), [10, 6]);
    assert_eq!(counts_of(&folder, "a.slang", "--len words=4").of_lines([3, 4]), [10, 6]);

    folder.write("toy.frag", "void mainImage(out vec4 c, vec2 p) {\n c = vec4(p, 0, 1);\n}");
    let counts = counts_of(&folder, "toy.frag", "--size 3x2");
    assert_eq!((counts.of_lines([2]), counts.functions), ([6], BTreeMap::from([("mainImage".into(), 6)])));
    assert_eq!(folder.lcov("out.info").len(), 1);
}

#[test]
fn a_stripped_module_is_counted_by_its_ir() {
    let folder = Folder::new();
    folder.write(
        "a.comp",
        "#version 450\nlayout(local_size_x = 3) in; buffer Data { uint w; }; void main() { atomicAdd(w, 1u); }",
    );
    folder.tool("glslangValidator -V -g0 --auto-map-bindings a.comp -o a.spv");
    let printed = folder.vkprintf("run a.spv --coverage -").ok();
    assert!(printed.lines().any(|line| line.contains("| 3 |") && line.contains("atomic")), "{printed}");
}

#[test]
fn genhtml_reads_each_kind_of_source_with_no_warning() {
    let folder = Folder::new();
    let overloaded = "float f(float x) { return x; }\nint f(int x) { return x > 0 ? x : -x; }\n";
    let main =
        "#extension GL_GOOGLE_include_directive : require\n#include \"common.glsl\"\nvoid main() { f(1.0); }";
    folder.write("common.glsl", overloaded).shader("a.comp", main).shader("held.comp", PARITY);
    folder.write("made.comp", Shader::new(&mut fastrand::Rng::with_seed(1), ["given", "results"]).source);
    folder.tool("glslangValidator -V -g0 made.comp -o stripped.spv");
    folder.vkprintf("run held.comp --len words=5 --capture held").ok();
    std::fs::remove_file(folder.path("held.comp")).unwrap();
    for program in ["a.comp", "made.comp", "stripped.spv", "held"] {
        folder.vkprintf(&format!("run {program} --coverage out.info")).ok();
        let mut genhtml = std::process::Command::new("genhtml");
        genhtml.current_dir(folder.path(".")).args(["--branch-coverage", "-o", "html", "out.info"]);
        let ran = Ran::from(genhtml.output().expect("genhtml, of the package lcov"));
        assert!(ran.stderr.is_empty() && !ran.stdout.contains("WARNING"), "{program}: {ran:#?}");
        ran.ok();
    }
}

#[test]
fn a_forgotten_file_name_costs_no_shader() {
    let folder = Folder::new();
    folder.shader("a.comp", PARITY).shader("b.comp", PARITY).refuses(
        "test --coverage a.comp b.comp",
        2,
        "would overwrite the shader",
    );
    assert!(folder.read("a.comp").ends_with(PARITY.as_bytes()));
}
