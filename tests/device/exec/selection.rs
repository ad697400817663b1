//! `--trace`, `--at`, `--shader`, `--save-shaders` and `--output`.

use crate::support::Folder;
use crate::support::exec::{BUFFER, DRAW, counting, distinct, drawing};

const BOTH: &str = "value=5 compute=double.comp.spv compute=square.comp.spv show=2";

/// Two modules that print nothing of their own.
fn silent() -> Folder {
    let folder = Folder::new();
    for (file, name, value) in
        [("double.comp", "doubled", "2u * value"), ("square.comp", "squared", "value * value")]
    {
        let body =
            format!("uint id = gl_GlobalInvocationID.x; uint {name} = {value} + id; words[id] += {name};");
        folder.spirv(file, &format!("{BUFFER} layout(local_size_x = 2) in; void main() {{ {body} }}"));
    }
    folder
}

#[test]
fn a_trace_need_match_only_one_module_and_changes_no_result() {
    let folder = silent();
    assert_eq!(folder.lines("", BOTH), ["[35, 37]"]);
    assert_eq!(folder.lines("--trace doubled", BOTH), ["[35, 37]", "doubled = 10", "doubled = 11"]);
    assert_eq!(
        folder.lines("--trace doubled,squared --at 1", BOTH),
        ["[35, 37]", "doubled = 11", "squared = 26"]
    );
}

#[test]
fn a_shader_pattern_selects_by_file_entry_point_or_hash() {
    let folder = silent();
    let traced =
        |pattern: &str| folder.lines(&format!("--trace words --at 0 --shader {pattern}"), BOTH)[1..].to_vec();
    assert_eq!(traced("square.comp"), ["words[0] = 35"]);
    assert_eq!(traced("doub*"), ["words[0] = 10"]);
    assert_eq!(traced("main"), ["words[0] = 10", "words[0] = 35"]);
    let hash = format!("{:016x}", xxhash_rust::xxh3::xxh3_64(&folder.read("double.comp.spv")));
    assert_eq!([traced(&hash), traced(&hash[..6].to_uppercase())], [["words[0] = 10"]; 2]);
}

#[test]
fn a_pattern_that_never_matches_is_warned_of_with_a_suggestion() {
    let ran = silent().exec("--trace dubled --shader double.comp,sqare.comp", BOTH);
    let ran = ran.fails(0, "--trace `dubled` matched no store").fails(0, "`doubled`");
    let ran = ran.fails(0, "--shader `sqare.comp` matched no module").fails(0, "`square.comp`");
    assert_eq!(ran.stderr.matches("warning:").count(), 2, "{ran:#?}");
    silent().exec("--trace doubled --shader square.comp", BOTH).fails(0, "any module that --shader selects");
    assert!(!silent().exec("--trace doubled --shader none", BOTH).stderr.contains("--trace"));
}

#[test]
fn each_filter_alone_silences_the_other_kind_of_stage() {
    let folder = drawing();
    assert_eq!(folder.lines("--at 1,1", DRAW), ["pixel 1.500000, 1.500000"]);
    assert_eq!(distinct(folder.lines("--at-vertex 1..3", DRAW)), ["vertex 1", "vertex 2"]);
}

#[test]
fn a_saved_module_is_the_programs_own_and_runs() {
    let folder = counting();
    folder.lines("--save-shaders kept/here", "compute=a.comp.spv compute=a.comp.spv");
    let given = folder.read("a.comp.spv");
    let name = format!("kept/here/{:016x}.spv", xxhash_rust::xxh3::xxh3_64(&given));
    assert_eq!(crate::support::files_under(&folder.path("kept")), [folder.path(&name)]);
    assert_eq!(folder.read(&name), given);
    assert_eq!(folder.vkprintf(&format!("run {name} --set value=3")).ok(), "3: 0\n3: 1\n");
}

#[test]
fn a_module_with_no_file_name_goes_by_its_hash() {
    let folder = Folder::new();
    folder
        .write("a.comp", "#version 460\n#extension GL_EXT_debug_printf : require\nvoid main() { debugPrintfEXT(\"bare\"); }")
        .tool("glslangValidator -V a.comp -o a.comp.spv");
    let hash = xxhash_rust::xxh3::xxh3_64(&folder.read("a.comp.spv"));
    assert_eq!(
        folder.lines("--prefix", "compute=a.comp.spv"),
        [format!("{hash:016x}:0 command 0 compute (0,0,0): bare")]
    );
}

#[test]
fn an_output_file_keeps_messages_apart_and_a_full_one_is_an_error() {
    let (folder, steps) = (counting(), "compute=a.comp.spv say=own");
    assert_eq!(folder.exec("--at 1 --output log.txt", steps).ok(), "own\n");
    assert_eq!(folder.read("log.txt"), b"0: 1\n");
    assert_eq!(folder.exec("--output /dev/full", steps).fails(2, "cannot write /dev/full").stdout, "own\n");
}
