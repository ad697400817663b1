//! `exec --follow`.

use crate::support::Folder;
use crate::support::exec::BUFFER;

#[test]
fn a_chosen_command_has_its_path_and_the_program_its_results() {
    let folder = Folder::new();
    let body = "uint id = gl_GlobalInvocationID.x;\nwords[id] += id * value;";
    folder.spirv("a.comp", &format!("{BUFFER} layout(local_size_x = 2) in; void main() {{ {body} }}"));
    let steps = "value=5 compute=a.comp.spv value=7 compute=a.comp.spv show=2";
    let printed = folder.exec("--follow 1 --at-command 1", steps).ok();
    let events =
        printed.lines().filter_map(|line| Some(line.split_once("a.comp:")?.1.split_once(' ')?.1.trim()));
    assert_eq!(Vec::from_iter(events), ["id = 1", "words[1] = 12"], "{printed}");
    assert!(printed.contains("[0, 12]"), "{printed}");
}
