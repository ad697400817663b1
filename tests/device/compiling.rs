//! A shader that is reshaped to spare lavapipe's compiler does what it did.

use crate::support::Folder;

#[test]
fn a_long_shader_that_is_opened_with_a_barrier_prints_and_aborts_as_it_is_written() {
    let folder = Folder::new();
    let prints = String::from_iter((0..300).map(|n| format!("debugPrintfEXT(\"%u\", 1000u * me + {n}u);")));
    folder.shader(
        "a.comp",
        &format!(
            "layout(local_size_x = 21) in; layout(binding = 0) buffer B {{ uint stops; }};
            void main() {{
                uint me = gl_GlobalInvocationID.x;
                if (me % 2u == 1u) return;
                {prints}
                if (me == stops) abortEXT(\"stopped at %u\", me);
            }}"
        ),
    );
    let lines = |me: u32| (0..300).map(move |n| format!("{}\n", 1000 * me + n));
    let wanted = String::from_iter((0..42).step_by(2).flat_map(lines));
    assert!(folder.vkprintf("run a.comp --groups 2 --set stops=1 --validate").ok() == wanted);
    let ran = folder.vkprintf("run a.comp --groups 2 --set stops=40 --at 40").fails(3, "stopped at 40");
    assert_eq!(ran.stdout, String::from_iter(lines(40)));
}
