//! `exec --coverage`. A source starts on line 5.

use crate::support::Folder;
use crate::support::exec::{BUFFER, DRAW, drawing};

const STEPS: &str = "value=5 compute=a.comp.spv value=7 compute=a.comp.spv compute=a.comp.spv show=2";

fn with_a_branch() -> Folder {
    let folder = Folder::new();
    let body = "uint id = gl_GlobalInvocationID.x;\nif (value == 7u)\nwords[id] += value;\nif (value == 0u)\nwords[id] = 1u;\n";
    folder.spirv("a.comp", &format!("{BUFFER} layout(local_size_x = 2) in; void main() {{ {body} }}"));
    folder
}

#[test]
fn a_programs_commands_are_summed_and_its_results_stay() {
    let folder = with_a_branch();
    assert!(folder.exec("--coverage out.info", STEPS).ok().contains("[14, 14]"));
    let counts = folder.lcov("out.info").into_values().next().unwrap();
    assert_eq!((counts.of_lines([5, 6, 7, 9]), &counts.branches[&6]), ([6, 6, 4, 0], &vec![4, 2]));
}

#[test]
fn only_the_chosen_commands_count() {
    let folder = with_a_branch();
    folder.exec("--coverage out.info --at-command 1", STEPS).ok();
    assert_eq!(folder.lcov("out.info").into_values().next().unwrap().of_lines([5, 7]), [2, 2]);
}

#[test]
fn threads_and_checks_change_no_count() {
    let folder = with_a_branch();
    folder.exec("--coverage out.info --sanitize", "threads=3 value=7 compute=a.comp.spv").ok();
    assert_eq!(folder.lcov("out.info").into_values().next().unwrap().of_lines([5, 7]), [6, 6]);
}

#[test]
fn a_draw_counts_its_pixels() {
    let folder = drawing();
    let printed = folder.exec("--coverage - --json", DRAW);
    let counts = crate::support::captures::fields(&printed, "coverage", "file functions");
    let of_the_fragments = counts.iter().find(|own| own[0] == "a.frag").expect(&printed.stdout);
    assert_eq!(of_the_fragments[1]["5"]["main"], 4);
}
