//! What a driver would get wrong in a module that `exec` touches is right, or fails.

use vkprintf::run::Device;

use crate::support::Folder;
use crate::support::exec::{BUFFER, sorted};

#[test]
fn a_long_loop_gives_its_sum_or_fails() {
    let folder = Folder::new();
    let code =
        r#"uint sum = 0u; for (uint i = 0u; i < value; i++) sum += i & 1u; debugPrintfEXT("%u\n", sum);"#;
    folder.spirv("a.comp", &format!("void main() {{ {code} }}"));
    assert_eq!(folder.lines("", "value=60000 compute=a.comp.spv,1"), ["30000"]);
    let ran = folder.exec("", "value=200000 compute=a.comp.spv,1");
    if Device::open(None).unwrap().supports("loop-budget") {
        ran.fails(4, "the driver ended a loop early");
    } else {
        assert_eq!(ran.ok(), "100000\n");
    }
}

#[test]
fn every_invocation_prints_beside_an_unreached_barrier() {
    let folder = Folder::new();
    let code = r#"uint me = gl_LocalInvocationIndex;
        for (uint k = me; k < 40u; k += 8u) if (words[0] == 1u) barrier();
        debugPrintfEXT("%u\n", me);"#;
    let expected = sorted(&String::from_iter((0..28).map(|me| format!("{me}\n"))));
    for target in ["vulkan1.0", "vulkan1.3"] {
        folder.spirv_for(
            target,
            "a.comp",
            &format!("layout(local_size_x = 28) in; {BUFFER} void main() {{ {code} }}"),
        );
        assert_eq!(folder.lines("", "compute=a.comp.spv,1"), expected);
    }
}

#[test]
fn the_count_of_subgroups_is_right_or_fails_for_a_width_that_can_be_specialized() {
    let folder = Folder::new();
    folder.spirv(
        "a.comp",
        r#"#extension GL_KHR_shader_subgroup_basic : require
        layout(local_size_x_id = 0) in;
        void main() { debugPrintfEXT("%u\n", gl_NumSubgroups); }"#,
    );
    let ran = folder.exec("", "compute=a.comp.spv,1");
    if Device::open(None).unwrap().supports("loop-budget") {
        ran.fails(4, "numbers subgroups wrongly");
    } else {
        assert_eq!(ran.ok(), "1\n");
    }
}
