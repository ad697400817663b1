//! What real GPUs and their drivers do, under the layer in `tests/fault_layer`.

use std::process::Stdio;
use std::time::Duration;

use crate::support::faults::{NO_PAGES, add_faults, with_faults};
use crate::support::{Folder, Ran};

const RADV: &str = "discrete radv-memory";

fn run(source: &str, faults: &str, flags: &str) -> Ran {
    with_faults(Folder::new().shader("a.comp", source), faults, &format!("run a.comp {flags}"))
}

/// Its messages need atomic adding, and its finding an atomic maximum.
const DIVIDING: &str = r#"layout(local_size_x = 3) in;
void main() { debugPrintfEXT("%u\n", 6u / (2u - gl_LocalInvocationIndex)); }"#;

fn dividing(faults: &str) -> Ran {
    run(DIVIDING, &format!("{RADV} {faults}"), "--sanitize=undefined --at 0..2")
}

fn each_type(fault: &str, types: impl IntoIterator<Item = u32>) -> String {
    types.into_iter().map(|index| format!("{fault}={index} ")).collect()
}

#[test]
fn on_radv_the_log_is_in_the_one_type_that_is_uncached_and_device_local() {
    let source = r#"void main() { debugPrintfEXT("a"); debugPrintfEXT("b"); }"#;
    let lost = |faults: &str| {
        run(source, &format!("{RADV} lost=wait gap=8 {faults}"), "").fails(4, "was lost").stdout
    };
    assert_eq!(lost(""), "a\nb\n");
    // Types 8 and 10 are uncached too, and would have kept the first record.
    assert_eq!(lost("dead-atomics=9"), "b\n");
}

#[test]
fn memory_in_which_any_atomic_does_nothing_is_passed_over() {
    for fault in ["dead-atomics", "dead-or-and-max"] {
        for types in [vec![8, 10], vec![5, 6, 8, 9, 10]] {
            let ran = dividing(&each_type(fault, types)).fails(1, "`6 / 0` is undefined");
            assert_eq!(ran.fails(1, "in invocation (2,0,0)").stdout, "3\n6\n", "{fault}");
        }
    }
}

#[test]
fn a_device_whose_atomics_work_nowhere_is_refused() {
    let ran =
        dividing(&each_type("dead-atomics", 0..11)).fails(6, "that the host can see and atomics work in");
    assert_eq!(ran.stdout, "");
}

/// 1,500 workgroups take 1.5 s, where the watchdog allows one.
const WATCHDOG: &str = "discrete workgroup=1000 watchdog=1000";
/// The second workgroup waits for another.
const CHAINED: &str = r#"layout(local_size_x = 64) in;
layout(binding = 0) buffer B { uint done; };
void main() {
    if (gl_LocalInvocationIndex != 0u) return;
    if (gl_WorkGroupID.x == 0u) debugPrintfEXT("first");
    while (gl_WorkGroupID.x == 1u && atomicAdd(done, 0u) == 0u) {}
    atomicAdd(done, 1u);
}"#;

#[test]
fn compute_work_takes_the_queue_that_only_computes() {
    let ran = run(CHAINED, &format!("{WATCHDOG} compute-queue"), "--groups 1500 --dump done");
    assert_eq!(ran.ok(), "first\ndone = 1500\n");
}

#[test]
fn a_dispatch_that_may_wait_for_another_workgroup_stays_whole_and_its_reset_is_explained() {
    let ran = run(CHAINED, WATCHDOG, "--groups 1500").fails(4, "a GPU's watchdog may reset it");
    let ran = ran.fails(4, "The pass was not split");
    assert_eq!(ran.fails(4, "lavapipe has no such limit").stdout, "first\n");
}

/// Workgroup `n` of all adds `n + 1`.
const SUMMING: &str = r#"layout(local_size_x = 64) in;
layout(binding = 0) buffer B { uint sum; };
void main() {
    uvec3 id = gl_WorkGroupID, all = gl_NumWorkGroups;
    uint n = (id.z * all.y + id.y) * gl_NumWorkGroups.x + id.x;
    if (gl_LocalInvocationIndex != 0u) return;
    atomicAdd(sum, n + 1u);
    if (n % 1000u == 499u) debugPrintfEXT("%u of %v3u", n, all);
}"#;

#[test]
fn a_long_dispatch_is_split_with_no_change_in_what_it_does() {
    let (lines, sum) = ("499 of 30, 10, 5\n1499 of 30, 10, 5\n", 1500 * 1501 / 2);
    for (flags, steps) in [("", 1), ("--sanitize=bounds", 1), ("--buffer-size 40", 1), ("--steps 2", 2)] {
        let ran = run(SUMMING, WATCHDOG, &format!("--groups 30,10,5 --dump sum {flags}"));
        assert_eq!(ran.ok(), format!("{}sum = {}\n", lines.repeat(steps), steps * sum), "{flags}");
    }
}

#[test]
fn a_reset_that_no_call_reports_is_noticed_in_any_region() {
    // The first submission only uploads.
    for at in 1..=3 {
        run(SUMMING, &format!("discrete reset at={at}"), "--groups 1500 --dump sum")
            .fails(4, "lost or reset");
    }
}

#[test]
fn a_slow_reader_does_not_use_up_the_timeout_of_a_split_pass() {
    let folder = Folder::new();
    folder.shader(
        "a.comp",
        r#"layout(local_size_x = 64) in; void main() { debugPrintfEXT("a line of some length"); }"#,
    );
    let mut command = folder.command("run a.comp --groups 1000 --order arrival --timeout 3");
    add_faults(&mut command, &folder, "discrete workgroup=1000");
    let child = command.stdout(Stdio::piped()).spawn().unwrap();
    std::thread::sleep(Duration::from_secs(5));
    assert_eq!(Ran::from(child.wait_with_output().unwrap()).ok().lines().count(), 64_000);
}

#[test]
fn the_timeout_is_for_all_the_submissions_of_a_pass() {
    run(SUMMING, WATCHDOG, "--groups 30000 --timeout 1").fails(4, "still running after 1 s");
}

#[test]
fn a_picture_that_is_drawn_in_regions_has_each_pixel_once() {
    let folder = Folder::new();
    let source = "layout(binding = 0) buffer B { uint count; }; layout(location = 0) out vec4 colour;
        void main() { atomicAdd(count, 1u); colour = vec4(gl_FragCoord.xy, dFdy(gl_FragCoord.y), 1.0); }";
    let flags = "--size 201x99 --dump count --dump colour[20][75] --dump colour[98][200]";
    let ran = with_faults(folder.shader("a.frag", source), "discrete", &format!("run a.frag {flags}"));
    assert_eq!(
        ran.ok(),
        "count = 19899\ncolour[20][75] = [75.5,20.5,1.0,1.0]\ncolour[98][200] = [200.5,98.5,1.0,1.0]\n"
    );
}

#[test]
fn a_length_is_exact_though_the_driver_rounds_its_range() {
    let source = r#"#extension GL_EXT_shader_8bit_storage : require
        layout(binding = 0) buffer Empty { uint none[]; };
        layout(binding = 1) buffer Bytes { uint8_t bytes[]; } rows[3];
        layout(push_constant) uniform P { uint place; };
        void main() {
            debugPrintfEXT("%d:", none.length());
            for (int row = 0; row < 3; row++) debugPrintfEXT("%d", rows[row].bytes.length());
            if (place > 0u) rows[0].bytes[place] = uint8_t(place);
            if (place > 0u) none[0] = 1u;
        }"#;
    let lengths = "--len none=0 --len rows[0].bytes=5 --len rows[1].bytes=8 --len rows[2].bytes=6";
    assert_eq!(run(source, "rounded-ranges", lengths).ok(), "0:\n5\n8\n6\n");
    run(source, "rounded-ranges", &format!("{lengths} --set place=5 --sanitize=bounds"))
        .fails(1, "but `none` has 0 elements")
        .fails(1, "has 5 elements");
}

#[test]
fn the_checks_start_with_little_memory_and_take_more_when_they_need_it() {
    // Each pass of the loop lists two events of 8 bytes or more in each of 4,096 invocations.
    let source = r#"layout(local_size_x = 64) in;
        layout(push_constant) uniform P { uint rounds; };
        shared uint tile[64];
        void main() {
            uint me = gl_LocalInvocationIndex;
            for (uint k = 0u; k < rounds; k++) { tile[me] = k; barrier(); }
            tile[me / 2u] = me;
        }"#;
    let checked = |faults: &str, rounds: u32| {
        run(
            source,
            &format!("{NO_PAGES} {faults}"),
            &format!("--groups 64 --sanitize=race --set rounds={rounds}"),
        )
    };
    checked("largest=42000000", 1).fails(1, "error[race]");
    checked("largest=42000000", 600).fails(2, "the device's memory");
    checked("", 600).fails(1, "error[race]");
}
