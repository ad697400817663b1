//! The checks inside a program.

use serde_json::{Value, json};

use crate::support::exec::{BUFFER, DRAW, VERTEX, findings, found_in_sharing, sharing, with_faults};
use crate::support::{Folder, Ran};

/// With the value 0, each check of one invocation's faults has a finding, on lines 7 to 10.
fn faulty() -> Folder {
    let body = "uint me = gl_GlobalInvocationID.x, unset;
        words[me] = 7u / (me + value);
        words[me + 100000000u * (1u - value)] = 1u;
        words[me] = floatBitsToUint(1.0 / float(me + value));
        if (value > 0u) unset = 1u; words[me] = unset;";
    let folder = Folder::new();
    folder.spirv("a.comp", &format!("layout(local_size_x = 2) in; {BUFFER}\nvoid main() {{ {body} }}"));
    folder
}

fn assert_finds_all_twice(ran: &Ran) {
    let at = |check: &str, line: u32, count: u32| json!([check, "compute", line, [0, 0, 0], count]);
    let expected = [at("undefined", 7, 2), at("bounds", 8, 4), at("nan", 9, 2), at("uninit", 10, 4)];
    assert_eq!((ran.code, findings(ran)), (Some(1), expected.to_vec()), "{ran:#?}");
}

#[test]
fn findings_add_up_over_modules_and_devices() {
    let folder = faulty();
    assert_finds_all_twice(&folder.exec("--sanitize --json", "compute=a.comp.spv compute=a.comp.spv"));
    assert_finds_all_twice(&folder.exec("--sanitize --json", "compute=a.comp.spv close compute=a.comp.spv"));
    assert_eq!(folder.lines("--sanitize", "value=1 compute=a.comp.spv"), [""; 0]);
}

#[test]
fn findings_outlast_a_program_that_is_killed_and_its_own_status_stands() {
    let ran = faulty().exec("--sanitize", "compute=a.comp.spv raise=9").fails(137, "`7 / 0` is undefined");
    assert!(ran.stderr.contains("in invocation (0,0,0) of a compute shader; 1 time"), "{ran:#?}");
}

#[test]
fn a_ledger_is_copied_where_memory_cannot_be_imported() {
    let steps = "compute=a.comp.spv compute=a.comp.spv exit=0";
    assert_finds_all_twice(&with_faults(&faulty(), "discrete no-import", "--sanitize --json", steps));
}

#[test]
fn vertex_and_fragment_shaders_are_checked() {
    let vertex = "void main() {
        vec2 corners[2] = vec2[](vec2(-1.0), vec2(3.0, -1.0));
        gl_Position = vec4(corners[gl_VertexIndex] + (gl_VertexIndex == 2 ? vec2(-1.0, 3.0) : vec2(0.0)), 0.0, 1.0);
    }";
    let fragment = "void main() { if (sqrt(1.0 - gl_FragCoord.y) > 9.0) discard; }";
    let folder = Folder::new();
    let ran = folder.spirv("a.vert", vertex).spirv("a.frag", fragment).exec("--sanitize --json", DRAW);
    let mut found = findings(&ran);
    // A driver may run a vertex more than once.
    found[1][4] = json!(1);
    assert_eq!(
        found,
        [json!(["undefined", "fragment", 5, [0, 1, 0], 2]), json!(["bounds", "vertex", 7, [2, 0, 0], 1])]
    );
}

#[test]
fn races_are_checked_only_when_named_and_unwritten_shared_memory_always() {
    assert_eq!(found_in_sharing("=race,barrier,uninit", 0), [] as [Value; 0]);
    assert_eq!(found_in_sharing("", 1), [] as [Value; 0]);
    assert_eq!(found_in_sharing("=race", 1), [json!(["race", "compute", 10, [0, 0, 0], 96])]);
    assert_eq!(found_in_sharing("", 3), [json!(["uninit", "compute", 10, [0, 0, 0], 3])]);
}

#[test]
fn a_ring_with_no_room_for_the_accesses_is_never_a_clean_run() {
    let ran =
        sharing().exec("--sanitize --buffer-size 256", "compute=a.comp.spv,100").fails(5, "ran out of room");
    assert!(!ran.stderr.contains("error["), "{ran:#?}");
}

#[test]
fn a_module_that_is_not_selected_is_not_checked() {
    let folder = sharing();
    folder.spirv("b.comp", "void main() {}");
    let steps = "value=3 compute=b.comp.spv compute=a.comp.spv";
    assert_eq!(folder.lines("--sanitize --shader b.comp", steps), [""; 0]);
    folder.exec("--sanitize --shader a.comp", steps).fails(1, "error[uninit]");
}

/// Enough sites that a CPU driver's reports are deferred. `root` is on line 5, and `pad` never has a fault.
fn with_many_sites(head: &str, body: &str) -> String {
    let padding = "x = x * 0.5 + 1.0; ".repeat(20);
    format!(
        "float root(float x) {{ return sqrt(x); }}
        float pad(float x) {{ {padding} return x; }} {head}
        void main() {{ {body} }}"
    )
}

#[test]
fn a_site_among_many_keeps_its_count_and_the_latest_values_of_its_lowest_invocation() {
    let body = "float me = float(gl_GlobalInvocationID.x), sum = pad(me) + root(4.0 - me) + root(3.5 - me);
        for (uint k = 0u; k < value; k++) sum += root(-1.0 - float(k)) * 0.0;
        if (me == 6.0) return;
        words[gl_GlobalInvocationID.x] = floatBitsToUint(sum) + 1u / (gl_GlobalInvocationID.x & 1u);";
    let folder = Folder::new();
    folder.spirv("a.comp", &with_many_sites(&format!("layout(local_size_x = 8) in; {BUFFER}"), body));
    // Invocations from 4 on fail in the first two calls, and the sum of invocation 6 is never stored.
    for (iterations, lowest, count, text) in [(0, 4, 3, "sqrt(-0.5)"), (3, 0, 7, "sqrt(-3)")] {
        let ran = folder.exec("--sanitize --json", &format!("value={iterations} compute=a.comp.spv"));
        let mut found = findings(&ran);
        found.sort_by_key(|one| one[2].as_u64());
        let expected = [
            json!(["undefined", "compute", 5, [lowest, 0, 0], count]),
            json!(["undefined", "compute", 10, [0, 0, 0], 3]),
        ];
        assert_eq!(found, expected, "{ran:#?}");
        assert!(ran.stdout.contains(text), "{ran:#?}");
    }
}

#[test]
fn a_fault_among_many_sites_is_told_though_its_fragment_is_discarded() {
    let body = "if (pad(gl_FragCoord.x) + root(1.0 - gl_FragCoord.y) != 9.0) discard;";
    let folder = Folder::new();
    folder
        .spirv("a.vert", &VERTEX.replace("debugPrintfEXT", "//"))
        .spirv("a.frag", &with_many_sites("", body));
    assert_eq!(
        findings(&folder.exec("--sanitize --json", DRAW)),
        [json!(["undefined", "fragment", 5, [0, 1, 0], 2])]
    );
}

#[test]
fn a_fault_among_many_sites_is_told_though_its_invocation_never_ends() {
    let body = "words[2] = floatBitsToUint(pad(float(value)) + root(float(value) - 1.0));
        for (uint k = 0u; k != 1u; k += 2u * (value + 1u)) { memoryBarrierBuffer(); atomicExchange(words[0], 1u); }";
    let folder = Folder::new();
    folder.spirv("a.comp", &with_many_sites(BUFFER, body));
    folder.exec("--sanitize", "start=a.comp.spv until=0 sleep=100 raise=9").fails(137, "sqrt(-1)");
}

#[test]
fn a_fault_among_many_sites_is_told_where_code_is_added_before_it() {
    let straight = "words[0] = floatBitsToUint(pad(float(value)) + root(float(value) - 1.0));";
    let sharing = format!("tile[gl_LocalInvocationIndex] = 1u; barrier(); {straight} words[1] = tile[0];");
    for (body, checks) in [(straight, ""), (&sharing, ""), (&sharing, "=undefined,nan,barrier")] {
        let folder = Folder::new();
        folder.spirv("a.comp", &with_many_sites(&format!("{BUFFER} shared uint tile[1];"), body));
        let ran = folder.exec(&format!("--sanitize{checks} --json"), "compute=a.comp.spv");
        assert_eq!(findings(&ran), [json!(["undefined", "compute", 5, [0, 0, 0], 1])], "{body} {checks}");
    }
}

#[test]
fn invocations_with_unequal_numbers_of_faults_go_on_from_each_flush() {
    let body = "uint me = gl_GlobalInvocationID.x; float sum = pad(float(me));
        for (uint k = 0u; k < value; k++) { words[me] += floatBitsToUint(sum + root(-1.0)) + 1u / (me & 1u); }";
    let folder = Folder::new();
    folder.spirv("a.comp", &with_many_sites(&format!("layout(local_size_x = 4) in; {BUFFER}"), body));
    let mut found = findings(&folder.exec("--sanitize --json", "value=3 compute=a.comp.spv"));
    found.sort_by_key(|one| one[2].as_u64());
    let at = |line: u32, count: u32| json!(["undefined", "compute", line, [0, 0, 0], count]);
    assert_eq!(found, [at(5, 4), at(8, 6)]);
}

#[test]
fn a_varying_that_a_vertex_leaves_unwritten_is_a_finding_where_a_fragment_uses_it() {
    let vertex = VERTEX.replace("debugPrintfEXT", "tint.x = 1.0; //");
    let found = |used: &str| {
        let folder = Folder::new();
        folder.spirv("a.vert", &format!("layout(location = 1) out vec2 tint; {vertex}"));
        folder.spirv(
            "a.frag",
            &format!("layout(location = 1) in vec2 tint; void main() {{ if (tint.{used} > 2.0) discard; }}"),
        );
        folder.exec("--sanitize", DRAW)
    };
    found("y").fails(1, "ends without writing `tint.y`").fails(1, "it reaches a branch at a.frag:5");
    assert_eq!(found("x").stderr, "");
}

#[test]
fn rules_allow_findings_and_the_summary_counts_them_and_what_was_left_out() {
    let rules = "--allow undefined,nan:a.comp --allow bounds:*.comp:8 --allow uninit:main:10";
    let run =
        |flags: &str| faulty().exec(&format!("--sanitize=all --json {rules} {flags}"), "compute=a.comp.spv");
    let lines = crate::support::json_lines(&run("--allow race:a.comp:99").ok());
    let [unchecked, summary] = &lines[..] else { panic!("{lines:?}") };
    assert_eq!([&unchecked["kind"], &unchecked["check"]], ["unchecked", "race"]);
    assert_eq!([&summary["unchecked"], &summary["allowed"]], [1, 4]);
    run("--strict").fails(5, "which --strict does not accept");
}

#[test]
fn a_module_with_an_allow_of_an_unknown_check_is_never_a_clean_run() {
    let folder = Folder::new();
    let source = "#version 460\nvoid main() {} // vkprintf: allow(nans)";
    folder.write("a.comp", source).whole_spirv("vulkan1.2", "a.comp", source);
    let ran = folder.exec("--sanitize", "compute=a.comp.spv");
    assert!(ran.code != Some(0) && ran.stderr.contains("there is no check `nans`"), "{ran:#?}");
}
