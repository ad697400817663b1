//! `--replace`, in a program and in its captures.

use crate::support::Folder;
use crate::support::captures::{SCENE_FRAGMENT, captured, scene};
use crate::support::exec::{BUFFER, PUSHED};

const STEPS: &str = "value=4 compute=a.comp.spv show=1";

fn doubling() -> Folder {
    let folder = Folder::new();
    folder.spirv("a.comp", &format!("{BUFFER} void main() {{ words[0] = 2u * value; }}"));
    let body = r#"words[0] = FACTOR * value; debugPrintfEXT("got %u\n", value);"#;
    folder.shader("edited.comp", &format!("{PUSHED} {BUFFER} void main() {{ {body} }}"));
    folder
}

#[test]
fn an_edited_shader_runs_in_the_program_and_on_its_capture() {
    let folder = doubling();
    assert_eq!(folder.lines("--replace a.comp=edited.comp -D FACTOR=3u", STEPS), ["[12]", "got 4"]);
    assert_eq!(captured(&folder, "--at-command 0", STEPS), [8]);
    let replay = "run caps/0 --replace edited.comp -D FACTOR=5u --dump 0.0=words.bin";
    assert_eq!((folder.vkprintf(replay).ok().as_str(), folder.words("words.bin")[0]), ("got 4\n", 20));
}

#[test]
fn an_interface_that_does_not_fit_names_both_sides_and_the_own_shader_runs() {
    let folder = doubling();
    folder.shader(
        "other.comp",
        "layout(binding = 0, r32ui) uniform uimage2D a; void main() { imageStore(a, ivec2(0), uvec4(1)); }",
    );
    let ran = folder.exec("--replace a.comp=other.comp", STEPS).fails(2, "binding 0.0");
    assert!(
        ["other.comp", "storage image", "a storage buffer"].iter().all(|side| ran.stderr.contains(side)),
        "{ran:#?}"
    );
    assert_eq!(ran.stdout, "[8]\n");
}

#[test]
fn a_replacement_that_nothing_matched_is_an_error() {
    let ran = doubling().exec("--replace missing=edited.comp -D FACTOR=3u", STEPS).fails(2, "missing");
    assert_eq!(ran.stdout, "[8]\n");
}

#[test]
fn a_captured_draw_takes_an_edited_fragment_shader() {
    let folder = scene();
    let printing = SCENE_FRAGMENT.replace("    colour =", r#"debugPrintfEXT("draw %u\n", value); colour ="#);
    folder.shader("edited.frag", &format!("{PUSHED} {printing}"));
    captured(&folder, "--at-command 1", "with=recent scene=a.vert.spv,a.frag.spv,plain,1,2");
    let text = folder.vkprintf("run caps/1 --replace edited.frag --at 2,5").ok();
    assert_eq!(text.lines().next(), Some("draw 1"));
}

#[test]
fn an_override_never_takes_its_default_in_silence() {
    let folder = doubling();
    let source = "override factor: u32 = 1; @group(0) @binding(0) var<storage, read_write> words: array<u32>;
        @compute @workgroup_size(1) fn main() { words[0] = factor; }";
    folder.write("a.wgsl", source).exec("--replace a.comp=a.wgsl", STEPS).fails(2, "`factor`");
    captured(&folder, "--at-command 0", STEPS);
    folder.refuses("run caps/0 --replace a.wgsl", 2, "`factor`");
    folder.vkprintf("run caps/0 --replace a.wgsl --set factor=7 --dump 0.0=words.bin").ok();
    assert_eq!(folder.words("words.bin")[0], 7);
}

#[test]
fn a_replacement_may_use_a_core_feature_only_if_the_device_has_it_on() {
    let folder = doubling();
    let body = "words[0] = uint(double(value) * 2.5lf);";
    folder.shader("wide.comp", &format!("{PUSHED} {BUFFER} void main() {{ {body} }}"));
    let ran = folder.exec("--replace a.comp=wide.comp", STEPS).fails(2, "shaderFloat64");
    assert_eq!(ran.stdout, "[8]\n");
}

#[test]
fn a_binding_under_another_number_is_pointed_out() {
    let folder = doubling();
    let moved = BUFFER.replace("binding = 0", "binding = 3");
    folder.shader("moved.comp", &format!("{moved} void main() {{ words[0] = 1u; }}"));
    folder.exec("--replace a.comp=moved.comp", STEPS).fails(2, "has that name at binding 0.0");
}

#[test]
fn another_workgroup_size_does_not_fit() {
    let folder = doubling();
    for (size, saying) in [("local_size_y = 2", "has 2 at"), ("local_size_x_id = 7", "constant_id 7")] {
        folder.shader("other.comp", &format!("layout({size}) in; {BUFFER} void main() {{ words[0] = 1u; }}"));
        let ran = folder.exec("--replace a.comp=other.comp", STEPS).fails(2, "the workgroup's size");
        assert_eq!(ran.fails(2, saying).stdout, "[8]\n");
    }
}
