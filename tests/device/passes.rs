//! Pass debugging in a run.

use crate::support::Folder;

#[test]
fn the_internal_vertex_shader_shows_only_at_level_2() {
    let folder = Folder::new();
    folder.shader("a.frag", "void main() { debugPrintfEXT(\"x\"); }");
    let shows_internal = |flag: &str| {
        let printed = folder.vkprintf(&format!("run a.frag --size 1x1 {flag}")).fails(0, "").stderr;
        printed.contains("internal: true\nentry_point: main\nstage: vertex")
    };
    assert_eq!((shows_internal("--print-passes"), shows_internal("--print-passes=2")), (false, true));
}
