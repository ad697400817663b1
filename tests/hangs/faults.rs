//! A hang under the layer in `tests/fault_layer`.

use crate::assert_no_gpu;
use crate::support::faults::with_faults;
use crate::support::{Folder, with_enough_time};

#[test]
fn a_hang_shows_its_messages_through_memory_that_is_not_coherent() {
    assert_no_gpu();
    let folder = Folder::new();
    folder.copy("shaders/suite/abort/abort_hang.comp");
    let hang = "run abort_hang.comp --groups 65535 --buffer-size 4096";
    let run = |seconds| with_faults(&folder, "not-coherent", &format!("{hang} --timeout {seconds}"));
    let ran = with_enough_time(run, |ran| !ran.stdout.is_empty());
    assert_eq!(ran.fails(4, "timeout").stdout, "about to wait\n");
}
