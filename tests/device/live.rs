//! `run --order arrival`, which prints while the shader runs.

use crate::support::Folder;

/// Each invocation prints twice, with work between that makes the whole dispatch outlast the first look.
const SLOW: &str = r#"layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint spins; };
void main() {
    debugPrintfEXT("%u starts\n", gl_GlobalInvocationID.x);
    for (uint step = 0u; step < 10000u; step++) atomicAdd(spins, 1u);
    debugPrintfEXT("%u ends\n", gl_GlobalInvocationID.x);
}"#;

#[test]
fn every_message_comes_once_whether_or_not_the_run_repeats() {
    let folder = Folder::new();
    folder.shader("slow.comp", SLOW);
    let mut expected: Vec<String> =
        (0..8000).flat_map(|id| [format!("{id} starts"), format!("{id} ends")]).collect();
    expected.sort();
    for size in ["1MiB", "32KiB"] {
        let ran =
            folder.vkprintf(&format!("run slow.comp --groups 1000 --order arrival --buffer-size {size}"));
        assert_eq!(ran.stderr, "");
        let mut lines: Vec<String> = ran.ok().lines().map(str::to_owned).collect();
        lines.sort();
        assert!(lines == expected, "with a log of {size}");
    }
}
