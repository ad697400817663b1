//! Shaders that would hang or exhaust lavapipe are refused.

use vkprintf::ErrorKind;
use vkprintf::run::{Device, Job, RunOptions};

use crate::support::shaders::uneven;
use crate::support::{Folder, glsl};

#[test]
fn uneven_barriers_with_no_shared_memory_to_spare_are_refused() {
    crate::assert_no_gpu();
    let mut device = Device::open(None).unwrap();
    let words = device.info().shared_memory_limit / 4;
    let source = format!("shared uint tile[{words}];\n{}", uneven("if (tile[k] == 99u) barrier()"));
    let error = device.run(&Job::new(&glsl(&source), &RunOptions::default()).unwrap()).err().unwrap();
    assert_eq!(error.kind(), ErrorKind::Driver);
    Folder::new().shader("a.comp", &source).refuses("run a.comp", 4, "under 16 bytes of shared memory");
}

#[test]
fn more_aborts_than_lavapipe_can_compile_are_refused_at_once_for_want_of_memory() {
    let folder = Folder::new();
    let checks = |count: u32| {
        String::from_iter((0..count).map(|n| format!("if (o[{n}] == 1u) abortEXT(\"a{n}\");\n")))
    };
    let buffer = "layout(binding = 0) buffer B { uint o[]; };";
    folder.shader("a.comp", &format!("{buffer} void main() {{ {} }}", checks(3000)));
    folder.shader(
        "b.comp",
        &format!("{buffer} void f() {{ {} }} void main() {{ {} }}", checks(50), "f();".repeat(60)),
    );
    for file in ["a.comp", "b.comp"] {
        folder.refuses(&format!("run {file} --device lavapipe"), 2, "3000 aborts once its calls are inlined");
    }
}
