//! Records that the binary gathers on lavapipe are written before a hang or a crash.

use crate::assert_no_gpu;
use crate::support::shaders::counting;
use crate::support::{Folder, with_enough_time};

#[test]
fn no_message_waits_behind_a_neighbours_hang() {
    assert_no_gpu();
    let folder = Folder::new();
    let hang = "if (gl_LocalInvocationIndex == 3u) { while (atomicAdd(flag, 0u) == 0u) {} }";
    folder.shader("a.comp", &format!("layout(local_size_x = 4) in; layout(binding = 0) buffer Data {{ uint flag; }}; void main() {{ {} {hang} }}", counting(0..6)));
    let printed =
        |seconds| folder.vkprintf(&format!("run a.comp --timeout {seconds}")).stdout.lines().count();
    assert_eq!(with_enough_time(printed, |&lines| lines >= 24), 24);
}

#[test]
fn no_message_waits_behind_a_crash() {
    assert_no_gpu();
    let folder = Folder::new();
    let wild = "#extension GL_EXT_buffer_reference_uvec2 : require
        layout(buffer_reference) buffer Wild { uint word; }; layout(push_constant) uniform Push { uvec2 address; };";
    folder.shader("a.comp", &format!("{wild} void main() {{ {} Wild(address).word = 1u; }}", counting(0..6)));
    assert_eq!(folder.vkprintf("run a.comp --set address=16,0").stdout.lines().count(), 6);
}
