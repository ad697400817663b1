//! Which command a message, an abort or a finding is of, and the flags that choose commands.

use serde_json::{Value, json};

use crate::support::Folder;
use crate::support::captures::{fields, flags_to_capture};
use crate::support::exec::{BUFFER, DRAW, counting, drawing, with_faults};

fn saying() -> Folder {
    let folder = Folder::new();
    folder.spirv("a.comp", r#"void main() { debugPrintfEXT("%u\n", value); }"#);
    folder
}

/// The value that each command has printed, in the order of their numbers, which must have no gap.
#[track_caller]
pub fn values_by_command(flags: &str, steps: &str) -> Vec<u32> {
    let ran = saying().exec(&format!("--json {flags}"), steps);
    let mut said = fields(&ran, "message", "command text");
    ran.ok();
    said.sort_by_key(|pair| pair[0].as_u64());
    assert!(
        said.windows(2).all(|two| two[0][0].as_u64().map(|one| one + 1) == two[1][0].as_u64()),
        "{said:?}"
    );
    said.iter().map(|pair| pair[1].as_str().unwrap().trim().parse().unwrap()).collect()
}

#[test]
fn a_message_names_its_command_with_work_in_flight_on_each_queue() {
    assert_eq!(values_by_command("", "stream=a.comp.spv,1,12,5"), Vec::from_iter(0..60));
    assert_eq!(values_by_command("--at-command 17..21", "stream=a.comp.spv,1,12,5"), [17, 18, 19, 20]);
}

#[test]
fn each_submission_of_a_command_buffer_has_new_commands() {
    assert_eq!(values_by_command("", "again=a.comp.spv"), [0, 1, 0, 1, 0, 1, 0, 1]);
    assert_eq!(saying().lines("--prefix --at-command 3", "again=a.comp.spv").len(), 1);
}

#[test]
fn each_execution_of_a_secondary_has_new_commands() {
    assert_eq!(values_by_command("", "nested=a.comp.spv"), [0, 1, 1, 2]);
    assert_eq!(values_by_command("--at-command 2", "nested=a.comp.spv"), [1]);
}

#[test]
fn numbers_go_on_from_one_device_to_the_next() {
    assert_eq!(values_by_command("", "value=4 compute=a.comp.spv close value=5 indirect=a.comp.spv"), [4, 5]);
}

#[test]
fn the_list_has_each_command_with_its_size() {
    let steps = format!("compute=a.comp.spv,3 indirect=a.comp.spv {DRAW}");
    let ran = drawing().exec("--list --json", &steps);
    assert_eq!(
        fields(&ran, "command", "command submission frame call groups vertices instances"),
        [
            json!([0, 0, null, "vkCmdDispatch", [3, 1, 1], null, null]),
            json!([1, 1, null, "vkCmdDispatchIndirect", null, null, null]),
            json!([2, 2, null, "vkCmdDraw", null, 3, 1]),
        ]
    );
    let ran = drawing().exec("--list --json --at-command 1", &steps);
    assert_eq!(fields(&ran, "command", "command"), [json!([1])]);
}

#[test]
fn names_and_labels_are_told_and_choose_commands() {
    let steps = "with=names labelled=a.comp.spv value=9 compute=a.comp.spv";
    let mut said = fields(&saying().exec("--json", steps), "message", "command name labels");
    said.sort_by_key(|one| one[0].as_u64());
    let blur = |command: u32, labels: Value| json!([command, "blur", labels]);
    let (post, bloom) = (blur(1, json!(["post"])), blur(2, json!(["post", "bloom"])));
    assert_eq!(said, [blur(0, json!([])), post, bloom, blur(3, json!([])), json!([4, null, []])]);
    assert_eq!(values_by_command("--at-label post", steps), [1, 2]);
    assert_eq!(values_by_command("--at-label 'bl*'", steps), [2]);
    assert_eq!(values_by_command("--shader blur", steps), [0, 1, 2, 3]);
}

#[test]
fn the_prefix_has_the_command() {
    let lines = counting().lines("--prefix --at-command 1", "twice=a.comp.spv");
    assert!(lines.len() == 2 && lines.iter().all(|line| line.contains("a.comp:7 command 1 ")), "{lines:?}");
}

#[test]
fn an_abort_names_its_command() {
    let folder = Folder::new();
    folder.spirv("a.comp", r#"void main() { if (value == 13u) abortEXT("at %u", value); }"#);
    let ran = folder.exec("--json", "chain=a.comp.spv,1,20,10");
    assert_eq!(fields(&ran, "abort", "command"), [json!([13])]);
}

/// With the value 296 a number is lost, and the logarithm on the line above fails from 350 on.
fn model() -> Folder {
    let source = "layout(binding = 0) buffer Data { float sum; float later; };
        void main() {
            later = log(349.5 - float(value));
            float scale = value == 296u ? 0.0 : 1.0; sum += scale / scale;
        }";
    let folder = Folder::new();
    folder.spirv("a.comp", source);
    folder
}

#[test]
fn the_first_finding_names_one_dispatch_of_hundreds_and_its_flags_capture_it() {
    let (folder, steps) = (model(), "chain=a.comp.spv,1,400,10");
    let ran = folder.exec("--sanitize --json", steps);
    assert_eq!(fields(&ran, "finding", "command line count"), [json!([296, 8, 1]), json!([350, 7, 50])]);

    let ran = folder.exec("--sanitize", steps).fails(1, "in command 296, vkCmdDispatch");
    assert_eq!(folder.lines(&flags_to_capture(&ran), steps), [""; 0]);
    let replay = folder.vkprintf("run caps/296 --sanitize --json");
    assert_eq!(fields(&replay, "finding", "check line"), [json!(["nan", 8])]);
}

#[test]
fn only_the_chosen_commands_are_checked() {
    let (folder, steps) = (model(), "chain=a.comp.spv,1,400,10");
    assert_eq!(folder.lines("--sanitize --at-command 200", steps), [""; 0]);
    let ran = folder.exec("--sanitize --json --at-command 360", steps);
    assert_eq!(fields(&ran, "finding", "command line count"), [json!([360, 7, 1])]);
}

#[test]
fn a_finding_stops_the_program_if_asked_to() {
    let steps = "value=296 compute=a.comp.spv sleep=200000 say=late";
    let ran = model().exec("--sanitize --on-finding stop", steps).fails(1, "in command 0");
    assert_eq!(ran.stdout, "");
}

#[test]
fn an_abort_names_its_command_although_its_pipeline_was_made_during_the_recording() {
    let folder = Folder::new();
    folder.spirv("a.comp", r#"void main() { abortEXT("late"); }"#);
    folder.exec("", "lazy=a.comp.spv").fails(3, "in command 0");
    // Long after the last module, calls are no longer kept.
    folder.spirv("b.comp", "void main() {}");
    folder.exec("", "chain=b.comp.spv,1,2000,500 lazy=a.comp.spv").fails(3, "cannot name their command");
}

#[test]
fn a_push_for_other_stages_leaves_a_dispatch_its_own() {
    let folder = Folder::new();
    folder.spirv("a.comp", &format!("{BUFFER} void main() {{ words[0] += value; }}"));
    for flags in ["", "--sanitize", "--capture caps --at-command 1"] {
        assert_eq!(folder.lines(flags, "value=3 apart=a.comp.spv show=1"), ["[6]"], "{flags}");
    }
    folder.vkprintf("test caps").ok();
}

#[test]
fn no_flag_changes_the_results() {
    let folder = Folder::new();
    folder.spirv("a.comp", &format!("{BUFFER} void main() {{ words[0] = words[0] * 3u + value + 1u; }}"));
    let steps = "again=a.comp.spv nested=a.comp.spv indirect=a.comp.spv show=1";
    let expected = [0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 1, 2, 0].iter().fold(0, |word, value| word * 3 + value + 1);
    for flags in ["", "--sanitize", "--sanitize --at-command 3..10", "--capture caps --at-command 0..13"] {
        assert_eq!(folder.lines(flags, steps), [format!("[{expected}]")], "{flags}");
    }
    assert_eq!(std::fs::read_dir(folder.path("caps")).unwrap().count(), 13);
    folder.vkprintf("test --validate caps").ok();
    let ran = with_faults(&folder, "discrete no-import", "--capture other --at-command 10", steps);
    assert_eq!(ran.ok(), format!("[{expected}]\n"));
    folder.vkprintf("test other").ok();
}

#[test]
fn a_label_may_be_chosen_within_another() {
    let steps = "with=names labelled=a.comp.spv";
    assert_eq!(values_by_command("--at-label 'p* > bloom'", steps), [2]);
    saying().exec("--at-label 'post > bloom' --at-command 9", steps).fails(0, "no command was chosen");
    saying().exec("--at-label 'bloom > post'", steps).fails(0, "matched no label");
}
