//! Commands and captures on two queues. The fault layer gives a driver its second.

use serde_json::json;

use crate::support::captures::{fields, scene, shown};
use crate::support::exec::{BUFFER, VALIDATION, counting};
use crate::support::faults::add_faults_below;
use crate::support::{Folder, Ran};

fn on_two_queues(folder: &Folder, flags: &str, steps: &str) -> Ran {
    let mut command = folder.steps_command(flags, &format!("with=recent {steps}"));
    add_faults_below(&mut command, folder, "two-queues", &[VALIDATION]);
    command.output().unwrap().into()
}

#[test]
fn each_message_names_its_command_whichever_queue_runs_it() {
    let ran = on_two_queues(&counting(), "--json --at 0", "stream=a.comp.spv,1,12,5");
    let mut said = fields(&ran, "message", "command text");
    said.sort_by_key(|pair| pair[0].as_u64());
    assert_eq!(said, Vec::from_iter((0..60).map(|command| json!([command, format!("{command}: 0\n")]))));
}

#[test]
fn a_dispatch_is_captured_while_the_other_queue_has_work_in_flight() {
    let folder = Folder::new();
    folder.spirv("a.comp", &format!("{BUFFER} void main() {{ atomicAdd(words[value], value); }}"));
    let ran = on_two_queues(&folder, "--capture caps --at-command 3,4", "stream=a.comp.spv,1,8,1 show=8");
    assert_eq!(ran.ok(), "[0, 1, 2, 3, 4, 5, 6, 7]\n");
    folder.vkprintf("run caps/3 --expect-captured --dump 0.0=words.bin").ok();
    assert_eq!(folder.words("words.bin")[..8], [0, 1, 2, 3, 0, 0, 0, 0]);
}

#[test]
fn a_capture_does_not_wait_for_work_that_waits_for_the_host() {
    let ran = on_two_queues(&counting(), "--capture caps --at-command 0 --at 0", "late=a.comp.spv");
    assert_eq!(ran.ok(), "0: 0\n");
}

#[test]
fn an_image_is_not_captured_while_the_order_of_work_is_unknown() {
    let (folder, steps) = (scene(), "gate scene=a.vert.spv,a.frag.spv,plain,2,1");
    let ran = on_two_queues(&folder, "--capture caps --at-command 0,1", steps);
    let ran = ran.fails(2, "work on a second queue that cannot be waited for");
    assert_eq!(shown(&ran.stdout), shown(&on_two_queues(&folder, "", steps).ok()));
    assert!(!folder.path("caps/0").exists());
    folder.vkprintf("test caps/1").ok();
}
