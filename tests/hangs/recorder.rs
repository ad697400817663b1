//! `--follow` on a shader that never ends.

use crate::assert_no_gpu;
use crate::support::{Folder, with_enough_time};

#[test]
fn a_path_that_hangs_is_shown_up_to_there() {
    assert_no_gpu();
    let folder = Folder::new();
    folder.copy("shaders/suite/abort/abort_hang.comp");
    let run = |seconds| {
        folder.vkprintf(&format!("run abort_hang.comp --groups 65535 --follow 0 --timeout {seconds}"))
    };
    let ran = with_enough_time(run, |ran| ran.stdout.contains("iteration 1")).fails(4, "timeout");
    assert!(ran.stdout.contains("about to wait") && ran.stdout.contains("iteration 0"), "{ran:#?}");
}
