//! Runs of many steps and passes: their JSON, their saved logs, and the library's `Plan`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;
use vkprintf::run::{Device, Pass, Plan, RunOptions, Status};

use crate::support::shaders::COUNTS;
use crate::support::{Folder, glsl, json_lines};

/// In step `LOUD` it prints a hundred times as much as in the others.
const BURSTS: &str = r#"layout(constant_id = 0) const uint LOUD = 0u;
layout(binding = 0) buffer Data { uint step; };
void main() {
    for (uint i = 0u; i < (step == LOUD ? 100u : 1u); i++) debugPrintfEXT("%u %u", step, i);
    step++;
}"#;

#[test]
fn json_has_the_step_and_the_pass_only_where_there_are_several() {
    let folder = Folder::new();
    folder.shader("a.comp", COUNTS);
    let turns = |flags: &str| {
        let lines = json_lines(&folder.vkprintf(&format!("run a.comp --json --at 1 {flags}")).ok());
        assert_eq!(lines[lines.len() - 1]["messages"], lines.len() - 1);
        json!(Vec::from_iter(lines[..lines.len() - 1].iter().map(|line| [
            &line["step"],
            &line["pass"],
            &line["text"]
        ])))
    };
    assert_eq!(turns(""), json!([[null, null, "1"]]));
    assert_eq!(turns("--steps 2"), json!([[0, 0, "1"], [1, 0, "2"]]));
    assert_eq!(turns("--then a.comp"), json!([[0, 0, "1"], [0, 1, "2"]]));
    assert_eq!(turns("--then a.comp --steps 3 --at-step 2"), json!([[2, 0, "5"], [2, 1, "6"]]));
}

#[test]
fn a_saved_log_decodes_to_the_same_steps_and_passes() {
    let folder = Folder::new();
    folder.shader("a.comp", COUNTS);
    for flags in ["", "--buffer-size 32", "--hash-formats"] {
        let saving = format!("{flags} --save-buffer log.bin --formats formats.json --prefix");
        let printed = folder.vkprintf(&format!("run a.comp --then a.comp --steps 300 {saving}")).ok();
        assert_eq!(printed.lines().count(), 1200);
        assert!(printed.ends_with("a.comp:6 step 299 pass 1 (1,0,0): 600\n"));
        assert_eq!(folder.vkprintf("decode log.bin --formats formats.json --prefix").ok(), printed);
    }
}

#[test]
fn a_late_overflow_repeats_no_message_and_no_effect() {
    let folder = Folder::new();
    folder.shader("a.comp", BURSTS);
    let lines =
        |step: u32| (0..if step == 700 { 100 } else { 1 }).map(move |index| format!("{step} {index}\n"));
    let wanted = String::from_iter((0..1000).flat_map(lines)) + "step = 1000\n";
    for flags in ["", "--order arrival", "--max-buffer-size 2008", "--sanitize"] {
        let ran = folder.vkprintf(&format!(
            "run a.comp --set LOUD=700 --steps 1000 --buffer-size 512 --dump step {flags}"
        ));
        assert_eq!(ran.stderr, "");
        assert!(ran.ok() == wanted, "with `{flags}`");
    }
}

#[test]
fn a_run_that_has_only_messages_to_give_ends_when_nobody_reads_them() {
    let folder = Folder::new();
    let mut child = folder
        .shader("a.comp", COUNTS)
        .command("run a.comp --steps 4000000000")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(), "1");
    assert!(child.wait().unwrap().success());
}

#[test]
fn stripped_modules_share_by_set_and_binding() {
    let folder = Folder::new();
    let block =
        |binding: u32, ty: &str| format!("layout(set = 1, binding = {binding}) buffer B {{ {ty} a, b; }};");
    folder.shader("write.comp", &format!("{} void main() {{ b = 7u; }}", block(2, "uint")));
    for (name, block) in
        [("same", block(2, "uint")), ("apart", block(3, "uint")), ("other", block(2, "float"))]
    {
        folder.shader(
            &format!("{name}.comp"),
            &format!(r#"{block} void main() {{ debugPrintfEXT("%u", uint(b)); }}"#),
        );
    }
    for name in ["write", "same", "apart", "other"] {
        // An older glslang does not know aborts.
        let source = String::from_utf8(folder.read(&format!("{name}.comp"))).unwrap();
        folder.write("plain.comp", source.replace("#extension GL_EXT_abort : require", ""));
        folder.tool(&format!("glslangValidator -V -g0 plain.comp -o {name}.spv"));
    }
    assert_eq!(
        folder.vkprintf("run write.spv --then same.spv --then same.comp --then apart.spv").ok(),
        "7\n7\n0\n"
    );
    assert_eq!(
        folder.vkprintf("run write.spv --then same.spv --prefix").ok(),
        "same.spv:0 pass 1 (0,0,0): 7\n"
    );
    folder.refuses("run write.spv --then other.spv", 2, "`1.2` has two layouts");
}

#[test]
fn a_flag_in_the_wrong_place_says_where_it_belongs() {
    let folder = Folder::new();
    folder.shader("a.comp", COUNTS).shader("b.comp", BURSTS);
    folder.refuses(
        "run b.comp --then a.comp --set LOUD=1",
        2,
        "put it before the --then that follows that pass",
    );
    folder.refuses("run a.comp b.comp", 2, "give the second as --then");
    folder.refuses("run --then a.comp b.comp", 2, "pass 0 has no shader");
    folder.refuses("run a.comp --then b.comp --entry scan", 2, "--entry belongs to the pass that it follows");
    folder.refuses("run a.comp --vertices 6", 2, "--vertices is for vertex shaders");
}

#[test]
fn a_plan_gives_the_same_messages_at_its_end_and_as_a_stream() {
    let mut options = RunOptions::default();
    (options.steps, options.buffer_size, options.read_back) = (Some(50), Some(64), vec!["counts[1]".into()]);
    let plan = Plan::new(vec![Pass::new(&glsl(COUNTS)).unwrap(); 2], &options).unwrap();
    let wanted = Vec::from_iter(
        (0..200).map(|index| (Some(index / 4), Some(index / 2 % 2), (index / 2 + 1).to_string())),
    );
    let (mut device, mut streamed) = (Device::open_validated(None).unwrap(), Vec::new());

    let kept = device.run_plan(&plan).unwrap();
    assert_eq!(
        Vec::from_iter(kept.log().messages().map(|one| (one.step(), one.pass(), one.to_string()))),
        wanted
    );
    let spent =
        device.stream_plan(&plan, |one| streamed.push((one.step(), one.pass(), one.to_string()))).unwrap();
    assert_eq!((streamed, spent.log().messages().len()), (wanted, 0));
    for outcome in [kept, spent] {
        assert_eq!(serde_json::to_string(&outcome.contents("counts[1]")).unwrap(), "100");
        assert_eq!((outcome.status(), outcome.validation_errors()), (Status::Ok, &[][..]));
    }
}

#[test]
fn a_buffer_with_a_wider_second_view_is_swapped_by_its_first() {
    let folder = Folder::new();
    folder.shader(
        "a.comp",
        "layout(binding = 0) buffer Now { uint count; } now; layout(binding = 1) buffer Next { uint count; } next;
        layout(binding = 0) buffer Words { uint words[]; };
        void main() { next.count = now.count + words[0] + 1u; debugPrintfEXT(\"%u\", next.count); }",
    );
    assert_eq!(folder.vkprintf("run a.comp --len words=1 --swap now,next --steps 3").ok(), "1\n3\n7\n");
}
