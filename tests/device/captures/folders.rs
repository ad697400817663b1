//! What a capture may overwrite, and what it may read.

use serde_json::{Value, json};

use super::captured;
use crate::support::{Folder, Ran, files_under};

fn edit_manifest(folder: &Folder, from: &str, to: &str) {
    let text = String::from_utf8(folder.read("bug/capture.json")).unwrap();
    assert!(text.contains(from), "{text}");
    folder.write("bug/capture.json", text.replace(from, to));
}

#[test]
fn a_capture_takes_the_place_only_of_a_capture_or_an_empty_folder() {
    let folder = captured();
    folder.vkprintf("run bug --set GAIN=5 --capture bug").ok();
    assert_eq!(folder.vkprintf("run bug/capture.json --expect-captured").ok(), "5\n10\n");
    std::fs::create_dir(folder.path("empty")).unwrap();
    folder.vkprintf("run bug --capture empty").ok();

    folder.write("bug/notes.txt", "mine");
    let before = files_under(&folder.path(""));
    folder.refuses("run scale.comp --capture bug", 2, "holds `notes.txt`");
    folder.refuses("run scale.comp --capture .", 2, "no part of a capture");
    folder.refuses("run scale.comp --capture scale.comp", 2, "cannot write a capture");
    folder.refuses("run scale.comp --capture empty --dump scaled=empty/out.npy", 2, "into the capture");
    folder.refuses("run bug --dump scaled=bug/resource-1.bin", 2, "which is an input");
    folder.refuses("run scale.comp --capture new --set nothing=1", 2, "nothing named");
    assert_eq!(files_under(&folder.path("")), before);
    assert_eq!(folder.vkprintf("run bug").ok(), "5\n10\n");
}

#[test]
fn no_file_outside_the_folder_is_read() {
    let folder = captured();
    folder.write("secret.bin", bytemuck::cast_slice(&[7.0f32, 8.0]));
    let mut name = "resource-1.bin".to_owned();
    for outside in
        ["../secret.bin".to_owned(), folder.path("secret.bin").display().to_string(), "..".to_owned()]
    {
        edit_manifest(&folder, &format!("\"{name}\""), &format!("\"{outside}\""));
        folder.refuses("run bug", 2, "no file of the capture's own folder");
        name = outside;
    }
    #[cfg(unix)]
    {
        edit_manifest(&folder, "\"..\"", "\"link.bin\"");
        std::os::unix::fs::symlink("../secret.bin", folder.path("bug/link.bin")).unwrap();
        folder.refuses("run bug", 2, "is a link");
    }
}

#[test]
fn a_file_that_a_module_names_is_neither_copied_nor_shown() {
    let folder = Folder::new();
    folder.write("notes.txt", "private");
    folder.shader(
        "a.comp",
        "#extension GL_GOOGLE_cpp_style_line_directive : require
        void main() {\n#line 1 \"notes.txt\"\nabortEXT(\"stop\"); }",
    );
    folder.vkprintf("run a.comp --capture bug").fails(3, "private");
    for file in files_under(&folder.path("bug")) {
        assert!(!String::from_utf8_lossy(&std::fs::read(file).unwrap()).contains("private"));
    }
    assert!(!folder.vkprintf("run bug").fails(3, "notes.txt:1").stderr.contains("private"));
}

#[test]
fn damage_is_named() {
    let folder = captured();
    folder.write("bug/resource-1.bin", [0; 4]).refuses("run bug", 2, "has 4 bytes, but capture.json says 8");
    std::fs::remove_file(folder.path("bug/resource-1.bin")).unwrap();
    folder.refuses("run bug", 2, "cannot read bug/resource-1.bin");
    edit_manifest(&folder, "\"resource\": 1", "\"resource\": 9");
    folder.refuses("run bug", 2, "pass 0: it names resource 9");
    edit_manifest(&folder, "\"version\": 2", "\"version\": 3");
    folder.refuses("run bug", 2, "its version is 3");
    folder.refuses("run .", 2, "no capture");
}

#[test]
fn the_current_folder_is_never_replaced() {
    let folder = captured();
    let ran = folder.command("run . --capture .").current_dir(folder.path("bug")).output().unwrap();
    Ran::from(ran).fails(2, "is the current one");
    folder.vkprintf("test bug").ok();
}

#[test]
fn a_capture_keeps_its_results_unless_its_own_run_gives_new_ones() {
    let folder = captured();
    folder.refuses("run bug --set GAIN=4 --expect-captured --capture bug", 2, "would overwrite the results");
    let before = folder.read("bug/capture.json");
    folder.vkprintf("run bug --groups 2 --sanitize --capture bug").fails(1, "is left as it was");
    assert_eq!(folder.read("bug/capture.json"), before);
    // The check leaves out the accesses that it finds, so these are not the results of a plain run.
    folder.vkprintf("run bug --groups 2 --sanitize --capture other").fails(1, "has no results");
    folder.refuses("test other", 2, "holds no results");
}

#[test]
fn git_is_told_to_change_no_line_end() {
    assert_eq!(captured().read("bug/.gitattributes"), b"* -text\n");
}

#[test]
fn test_tells_a_damaged_capture_from_another_programs_file() {
    let folder = captured();
    folder.write("capture.json", r#"{"frames": 3}"#).shader("scale.comp", "// EXIT: 0\nvoid main() {}");
    assert!(folder.vkprintf("test .").ok().ends_with("2 passed, 0 failed, 0 skipped\n"));
    std::fs::remove_file(folder.path("bug/capture.json")).unwrap();
    assert!(folder.vkprintf("test .").fails(1, "").stdout.contains("FAIL ./bug"));
}

fn edit_json(folder: &Folder, edit: impl FnOnce(&mut Value)) {
    let mut manifest = serde_json::from_slice(&folder.read("bug/capture.json")).unwrap();
    edit(&mut manifest);
    folder.write("bug/capture.json", manifest.to_string());
}

#[test]
fn a_small_folder_cannot_name_one_file_until_memory_runs_out() {
    let folder = captured();
    folder.write("bug/long.txt", vec![b'\n'; 1 << 20]);
    edit_json(&folder, |manifest| {
        let source = |number: u32| (format!("{number}.h"), json!({"file": "long.txt", "size": 1 << 20}));
        manifest["passes"][0]["shaders"][0]["code"]["sources"] = (0..1024).map(source).collect();
    });
    folder.refuses("run bug", 2, "past the limit of 1 GiB");
}

#[test]
fn references_cannot_fork_until_a_dump_never_ends() {
    let folder = captured();
    edit_json(&folder, |manifest| {
        let resources = manifest["resources"].as_array_mut().unwrap();
        for _ in 0..64 {
            let (mut node, last) = (resources[0].clone(), resources.len() - 1);
            node["size"] = json!(16);
            node["references"] = json!({"0": last, "8": last});
            resources.push(node);
        }
    });
    folder.refuses("run bug", 2, "the paths through the references");
}

#[test]
fn a_constant_keeps_all_its_bits_and_can_have_no_more() {
    let folder = Folder::new();
    folder.shader(
        "a.comp",
        "layout(constant_id = 0) const int K = 1; void main() { debugPrintfEXT(\"%d\", K); }",
    );
    folder.vkprintf("run a.comp --each K=-3,-4 --capture steps").ok();
    assert_eq!(folder.vkprintf("run steps").ok(), folder.vkprintf("run a.comp --each K=-3,-4").ok());
    folder.vkprintf("run a.comp --set K=-3 --capture bug").ok();
    assert_eq!(folder.vkprintf("run bug").ok(), "-3\n");
    edit_json(&folder, |manifest| {
        manifest["passes"][0]["shaders"][0]["constants"][0]["bits"] = json!(1u64 << 32)
    });
    folder.refuses("run bug", 2, "4294967296 has more bits than");
}
