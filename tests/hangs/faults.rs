//! A hang under the layer in `tests/fault_layer`.

use crate::assert_no_gpu;
use crate::support::Folder;
use crate::support::faults::with_faults;

#[test]
fn a_hang_shows_its_messages_through_memory_that_is_not_coherent() {
    assert_no_gpu();
    let folder = Folder::new();
    folder.copy("shaders/suite/abort/abort_hang.comp");
    let ran = with_faults(
        &folder,
        "not-coherent",
        "run abort_hang.comp --groups 65535 --timeout 2 --buffer-size 4096",
    );
    assert_eq!(ran.fails(4, "timeout").stdout, "about to wait\n");
}
