//! The paths that no CPU driver takes by itself, under the layer in `tests/fault_layer`.

use crate::support::faults::{NO_PAGES, with_faults};
use crate::support::{Folder, Ran};

/// One invocation prints `line 100` and so on, in records of 12 bytes.
const COUNTING: &str = r#"layout(binding = 0) buffer B { uint count, doubled; };
void main() {
    for (uint k = 0u; k < count; k++) debugPrintfEXT("line %u\n", 100u + k);
    doubled = 2u * count;
    if (count == 3u) abortEXT("three");
}"#;

fn lines(numbers: impl IntoIterator<Item = u32>) -> String {
    numbers.into_iter().map(|k| format!("line {}\n", 100 + k)).collect()
}

fn count(faults: &str, flags: &str) -> Ran {
    with_faults(Folder::new().shader("a.comp", COUNTING), faults, &format!("run a.comp {flags}"))
}

#[test]
fn a_reset_or_a_loss_is_no_success_whenever_it_shows_and_costs_no_message() {
    for fault in ["reset", "lost=wait", "lost=next-submit", "lost=next-wait"] {
        for memory in ["", NO_PAGES, "not-coherent", "not-cached"] {
            let ran = count(&format!("{fault} {memory}"), "--set count=5 --dump doubled --buffer-size 4096");
            assert_eq!(ran.fails(4, "the device was lost or reset").stdout, lines(0..5), "{fault} {memory}");
        }
    }
    assert_eq!(count("lost=submit", "--set count=5 --buffer-size 4096").fails(4, "was lost").stdout, "");
    let json = count("reset", "--set count=1 --json --buffer-size 4096").fails(4, "was lost").stdout;
    assert!(json.lines().last().unwrap().contains(r#""status":"device-lost","messages":1"#), "{json}");
}

#[test]
fn an_abort_is_still_told_after_a_loss() {
    let ran = count("lost=wait", "--set count=3 --buffer-size 4096").fails(4, "abort: three");
    assert_eq!(ran.stdout, lines(0..3));
}

#[test]
fn a_repeat_that_fails_leaves_the_attempt_that_holds_more() {
    let overflowing = "--set count=9 --buffer-size 56";
    assert_eq!(count("lost=wait at=1", overflowing).fails(4, "was lost").stdout, lines(0..9));
    for faults in ["lost=submit at=1", "lost=wait at=1 discrete"] {
        assert_eq!(count(faults, overflowing).fails(4, "dropped 5 messages").stdout, lines(0..4), "{faults}");
    }
    assert_eq!(
        count("no-room-to-submit at=1", overflowing)
            .fails(5, "could not be repeated")
            .fails(5, "dropped 5 messages")
            .stdout,
        lines(0..4)
    );
    count("no-room-to-submit", overflowing).fails(2, "the device's memory");
}

#[test]
fn messages_are_found_past_a_stale_size_and_past_gaps() {
    let lost =
        |faults: &str| count(&format!("lost=wait {NO_PAGES} {faults}"), "--set count=6").fails(4, "was lost");
    let whole = lost("stale-size");
    assert_eq!((whole.stderr.contains("missing"), whole.stdout), (false, lines(0..6)));
    for size in ["", "stale-size"] {
        let ran = lost(&format!("{size} gap=20 gap=44")).fails(4, "some messages are missing: 24 bytes");
        assert_eq!(ran.stdout, lines([0, 2, 4, 5]));
    }
}

#[test]
fn json_tells_of_a_gap() {
    let json =
        count(&format!("lost=wait {NO_PAGES} gap=20"), "--set count=6 --json").fails(4, "was lost").stdout;
    assert!(json.lines().last().unwrap().contains(r#""missing_bytes":12"#), "{json}");
}

#[test]
fn a_record_that_ends_in_a_lost_sector_is_left_out_only_where_a_cache_can_keep_one() {
    // The fifth record has its id before offset 64, and its invocation after.
    let sector: String = (64..96).step_by(4).map(|offset| format!("gap={offset} ")).collect();
    let lost = |kind: &str| {
        count(&format!("lost=wait {NO_PAGES} {sector} {kind}"), "--set count=9").fails(4, "missing").stdout
    };
    assert_eq!(lost("discrete"), lines([0, 1, 2, 3, 8]));
    assert_eq!(lost(""), lines([0, 1, 2, 3, 4, 8]));
}

#[test]
fn the_log_is_in_uncached_memory_where_there_is_any() {
    let ran = count("lost=wait uncached-type stale-size gap=20", "--set count=6").fails(4, "was lost");
    assert_eq!((ran.stderr.contains("missing"), ran.stdout), (false, lines(0..6)));
}

#[test]
fn any_kind_of_memory_gives_every_message_and_result() {
    let kinds = [
        "not-coherent",
        "not-cached",
        "not-coherent not-cached",
        "uncached-type",
        "no-import",
        "discrete",
        "small-limits",
        "portability",
    ];
    for faults in kinds.into_iter().flat_map(|kind| [kind.to_owned(), format!("{kind} {NO_PAGES}")]) {
        for size in [64, 65_536] {
            let ran = count(&faults, &format!("--set count=50 --dump doubled --buffer-size {size}"));
            assert_eq!(ran.ok(), lines(0..50) + "doubled = 100\n", "{faults}");
        }
    }
    let ran = count(&format!("not-cached {NO_PAGES}"), "--set count=3 --max-buffer-size 32");
    assert_eq!(ran.fails(3, "abort: three").fails(3, "dropped 1 message").stdout, lines(0..2));
}

#[test]
fn the_log_gives_way_to_small_memory_and_counts_what_it_drops() {
    assert_eq!(count("largest=5000000", "--set count=50").ok(), lines(0..50));
    // Allocations of 1 MiB leave 917,504 bytes, for 76,458 records after the header.
    let ran = count("small-limits", "--set count=50000 --groups 2").fails(5, "dropped 23542 messages");
    assert_eq!(ran.stdout.lines().count(), 76_458);
    count("small-limits", "--buffer-size 2MiB").fails(2, "the device's limit of 1048576");
}

#[test]
fn small_limits_refuse_what_is_past_them_and_nothing_else() {
    let run =
        |source: &str| with_faults(Folder::new().shader("a.comp", source), "small-limits", "run a.comp");
    run("layout(local_size_x = 256) in;\nvoid main() {}").fails(2, "256, is past the device's limit of 128");
    let five_buffers = "layout(binding = 0) buffer B { uint n; } all[5];\nvoid main() { all[4].n = 1u; }";
    run(five_buffers).fails(2, "5 storage buffers are past the device's limit of 4");
    let tiled = |length: u32| {
        format!(
            r#"layout(local_size_x = 8) in;
            shared uint tile[{length}];
            void main() {{ tile[0] = 7u; if (gl_LocalInvocationIndex == 5u) abortEXT("five"); barrier(); debugPrintfEXT("no"); }}"#
        )
    };
    assert_eq!(run(&tiled(4096)).fails(3, "abort: five").stdout, "");
    run(&tiled(4097)).fails(2, "shared memory, 16388, is past the device's limit of 16384");
}

#[test]
fn an_extension_whose_feature_is_in_core_is_left_off() {
    assert_eq!(count("old-addresses", "--set count=2").ok(), lines(0..2));
}

#[test]
fn a_missing_extension_is_named_and_makes_a_test_a_skip() {
    let folder = Folder::new();
    folder.shader(
        "a.frag",
        "// REQUIRES: VK_EXT_shader_stencil_export\n// EXIT: 0\n#extension GL_ARB_shader_stencil_export : require\nvoid main() { gl_FragStencilRefARB = 1; }",
    );
    let hidden = "hide=VK_EXT_shader_stencil_export";
    with_faults(&folder, hidden, "run a.frag").fails(6, "lacks support for SPV_EXT_shader_stencil_export");
    assert!(with_faults(&folder, hidden, "test a.frag").ok().ends_with("0 passed, 0 failed, 1 skipped\n"));
}

#[test]
fn an_image_that_cannot_be_filtered_is_refused_only_if_a_linear_sampler_reads_it() {
    let folder = Folder::new();
    folder.shader(
        "a.comp",
        r#"layout(binding = 0) uniform texture2D picture;
        layout(binding = 1) uniform sampler first;
        layout(binding = 2) uniform sampler unused;
        layout(binding = 3) uniform sampler2D combined;
        void main() { debugPrintfEXT("%g", (textureLod(sampler2D(picture, first), vec2(0), 0.0) + textureLod(combined, vec2(0), 0.0)).x); }"#,
    );
    let run = |flags: &str| with_faults(&folder, "no-linear-filter", &format!("run a.comp {flags}"));
    run("--sampler first=linear").fails(6, "cannot filter `picture`").fails(6, "--sampler");
    run("--sampler combined=linear").fails(6, "cannot filter `combined`");
    assert_eq!(run("--sampler unused=linear").ok(), "0\n");
}

#[test]
fn a_portability_subset_is_opened_with_its_features_and_names_one_that_it_lacks() {
    let folder = Folder::new();
    folder.shader(
        "a.comp",
        "layout(binding = 0) uniform sampler2DShadow depth;\nvoid main() { debugPrintfEXT(\"%g\", textureLod(depth, vec3(0), 0.0)); }",
    );
    with_faults(&folder, "portability", "run a.comp").fails(6, "lacks the feature mutableComparisonSamplers");
    assert_eq!(with_faults(&folder, "portability=all", "run a.comp").ok(), "1\n");
}
