//! Commands and captures that need an extension.

use serde_json::json;

use crate::support::captures::{
    SCENE_VERTEX, assert_captures_bindings, captured, fields, flags_to_capture, scene,
};
use crate::support::exec::{BUFFER, DRAW, drawing};
use crate::support::{Folder, Ran};

pub fn pushed_descriptors_are_captured() {
    for way in ["push", "push-template"] {
        assert_captures_bindings(&format!("with=VK_KHR_push_descriptor bindings=a.comp.spv,{way}"));
    }
}

fn assert_numbers_and_captures(way: &str) {
    let steps = format!("way={way} twice=a.comp.spv {DRAW}");
    for flags in ["--json", "--json --sanitize --at-command 1..3"] {
        let mut said = fields(&drawing().exec(flags, &steps), "message", "command stage");
        said.sort_by_key(ToString::to_string);
        said.dedup();
        let all =
            [json!([0, "compute"]), json!([1, "compute"]), json!([2, "fragment"]), json!([2, "vertex"])];
        assert_eq!(said, all[usize::from(flags.contains("--at"))..], "{way} {flags}");
    }
    let folder = Folder::new();
    folder.spirv("a.comp", &format!("{BUFFER} void main() {{ words[0] += value; }}"));
    folder.spirv("a.vert", "void main() { gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0, 1); }");
    folder.spirv("a.frag", "void main() {}");
    assert_eq!(captured(&folder, "--at-command 1..3", &format!("value=3 {steps} show=1")), [7]);
}

pub fn inline_modules_and_libraries_are_numbered_and_captured() {
    ["inline", "library"].into_iter().for_each(assert_numbers_and_captures);
}

pub fn shader_objects_are_numbered_and_captured() {
    assert_numbers_and_captures("object");
}

pub fn the_first_finding_names_one_draw_of_one_frame_and_its_flags_capture_it() {
    let (folder, steps) = (scene(), "with=recent,headless scene=a.vert.spv,a.frag.spv,presented,5,24");
    let ran = folder.exec("--sanitize", steps).fails(1, "in command 73 of frame 3, vkCmdDrawIndexed");
    folder.exec(&flags_to_capture(&ran), steps).ok();
    let replay = folder.vkprintf("run caps/73 --sanitize --json");
    assert_eq!(fields(&replay, "finding", "check line invocation"), [json!(["undefined", 9, [2, 5, 0]])]);

    let ran = folder.exec("--list --json --output list --at-frame 2", steps);
    let list = Ran { stdout: String::from_utf8(folder.read("list")).unwrap(), ..ran };
    assert_eq!(
        fields(&list, "command", "command frame"),
        Vec::from_iter((48..72).map(|one| json!([one, 2])))
    );
    folder.exec("--sanitize --at-frame 4", steps).ok();
}

/// The later draws leave some of the first one's depths as they are, and those slope.
pub fn multisampled_depths_of_24_bits_are_restored_exactly() {
    let folder = scene();
    let sloping = "depth - 0.37 * corner.x * float(value == 0u) - 0.11 * corner.y, 1.0";
    folder.spirv("a.vert", &SCENE_VERTEX.replace("depth, 1.0", sloping));
    captured(&folder, "--at-command 1..3", "with=recent scene=a.vert.spv,a.frag.spv,samples+d24,1,3");
}
