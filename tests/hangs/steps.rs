//! A hang in a run of many steps and passes.

use serde_json::json;

use crate::support::shaders::COUNTS;
use crate::support::{Folder, json_lines, with_enough_time};

#[test]
fn a_hang_names_its_step_and_pass_and_keeps_the_messages_before_it() {
    let folder = Folder::new();
    let hangs = r#"layout(binding = 0) coherent buffer Data { uint counts[]; };
    void main() { while (atomicAdd(counts[0], 0u) == 4u) {} }"#;
    folder.shader("a.comp", COUNTS).shader("b.comp", hangs);
    let hang = "run a.comp --then b.comp --groups 65535,4 --steps 9 --at 0 --json --device lavapipe";
    let run = |seconds| (seconds, folder.vkprintf(&format!("{hang} --timeout {seconds}")));
    let (seconds, ran) = with_enough_time(run, |(_, ran)| ran.stderr.contains("step 3, pass 1"));
    let lines = json_lines(&ran.fails(4, &format!("after {seconds} s in step 3, pass 1")).stdout);
    assert_eq!(Vec::from_iter(lines[..4].iter().map(|line| &line["text"])), ["1", "2", "3", "4"]);
    assert_eq!(json!([lines[4]["status"], lines[4]["step"], lines[4]["pass"]]), json!(["timeout", 3, 1]));
}
