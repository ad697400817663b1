//! The three policies of `--on-abort`.

use crate::support::exec::{BUFFER, DRAW, Running, drawing, sorted};
use crate::support::{Folder, Ran, example};

/// With an odd value, invocation 1 aborts. The rest of its workgroup waits at a barrier.
pub fn aborting() -> Folder {
    let folder = Folder::new();
    let source = r#"layout(local_size_x = 2) in;
void main() {
    uint id = gl_GlobalInvocationID.x;
    if (id == 1u) debugPrintfEXT("checking %u\n", value);
    if (id == 1u && value % 2u == 1u) abortEXT("%u is odd", value);
    barrier();
    words[id] += 1u;
}"#;
    folder.spirv("a.comp", &format!("{BUFFER}\n{source}"));
    folder
}

#[test]
fn stop_prints_the_abort_last_and_ends_the_program_before_it_goes_on() {
    let folder = aborting();
    let ran = folder
        .exec("", "compute=a.comp.spv value=5 compute=a.comp.spv say=after")
        .fails(3, "abort: 5 is odd");
    assert!(
        ran.stderr.contains("a.comp:10") && ran.stderr.contains("(1,0,0) of a compute shader"),
        "{ran:#?}"
    );
    assert_eq!(ran.stdout, "checking 0\nchecking 5\n");
    folder.assert_layer_is_removed();
}

#[test]
fn stop_ends_a_program_that_never_waits_and_the_script_that_started_it() {
    let script = "-- sh -c '$PROGRAM minor=3 value=1 start=a.comp.spv until=9; echo next'";
    let ran = Ran::from(aborting().exec_command(script).output().unwrap());
    assert_eq!(ran.fails(3, "abort: 1 is odd").stdout, "checking 1\n");
}

#[test]
fn stop_ends_a_program_whose_main_thread_has_ended() {
    let ran =
        Running::start(aborting().steps_command("", "behead value=1 compute=a.comp.spv say=after")).finish();
    assert_eq!(ran.fails(3, "abort: 1 is odd").stdout, "checking 1\n");
}

#[test]
fn an_abort_survives_a_full_ring() {
    let folder = Folder::new();
    let source = r#"void main() { for (uint k = 0u; k < 5000u; k++) debugPrintfEXT("%u\n", k); abortEXT("at last %u", 7u); }"#;
    let ran = folder.spirv("a.comp", source).exec("--buffer-size 16 --json", "compute=a.comp.spv");
    let ran = ran.fails(3, "abort: at last 7");
    let kinds: Vec<&str> = ran.stdout.lines().map(|line| line.split('"').nth(3).unwrap()).collect();
    assert!(kinds == ["abort", "summary"] && ran.stdout.contains(r#""dropped":5000"#), "{ran:#?}");
}

#[test]
fn continue_halts_only_the_workgroup_that_waits_and_later_work_runs_and_aborts_again() {
    let run = "compute=a.comp.spv,2 show=4";
    let ran = aborting().exec("--on-abort continue", &format!("value=1 {run} value=2 {run} value=3 {run}"));
    let ran = ran.fails(3, "abort: 1 is odd").fails(3, "abort: 3 is odd");
    assert_eq!(ran.stdout, "checking 1\n[0, 0, 1, 1]\nchecking 2\n[1, 1, 2, 2]\nchecking 3\n[1, 1, 3, 3]\n");
}

#[test]
fn continue_frees_a_waiting_loop_and_spares_the_same_loop_in_the_next_dispatch() {
    let folder = Folder::new();
    let source = r#"layout(local_size_x = 1) in;
void main() {
    if (gl_GlobalInvocationID.x == 0u) {
        if (value == 1u) abortEXT("no hand-over");
        atomicExchange(words[0], 1u);
    } else {
        // It reads what others write, and goes round before it may end.
        while (atomicAdd(words[0], 0u) == 0u || atomicAdd(words[1], 1u) < 200u) {}
        debugPrintfEXT("handed over in %u\n", value);
    }
}"#;
    folder.spirv("a.comp", &format!("{BUFFER}\n{source}"));
    let ran = folder.exec("--on-abort continue", "value=1 twice=a.comp.spv,2 exit=0");
    assert_eq!(ran.fails(3, "abort: no hand-over").stdout, "handed over in 2\n");
}

#[test]
fn continue_keeps_the_programs_own_failure() {
    aborting().exec("--on-abort continue", "value=1 compute=a.comp.spv exit=7").fails(7, "abort: 1 is odd");
}

#[test]
fn a_fragment_that_aborts_leaves_the_others_be() {
    let folder = drawing();
    let source =
        r#"void main() { if (gl_FragCoord.xy == vec2(0.5)) abortEXT("corner"); debugPrintfEXT("pixel\n"); }"#;
    let ran = folder.spirv("a.frag", source).exec("--on-abort continue --at 0..2", DRAW);
    assert_eq!(sorted(&ran.fails(3, "(0,0,0) of a fragment shader").stdout), ["pixel"; 3]);
}

#[test]
fn lose_device_fails_the_wait_and_every_later_submission_but_no_other_device() {
    let run = "compute=a.comp.spv";
    let steps = format!("open open value=1 {run} value=2 start=a.comp.spv swap value=4 {run}");
    let ran = aborting().exec("--on-abort lose-device", &steps).fails(3, "abort: 1 is odd");
    assert_eq!(ran.stdout, "checking 1\ncompute: ERROR_DEVICE_LOST\nstart: ERROR_DEVICE_LOST\nchecking 4\n");
}

#[test]
fn lose_device_reaches_a_program_that_polls_a_timeline() {
    let ran = aborting().exec("--on-abort lose-device", "with=read-only value=1 late=a.comp.spv");
    assert_eq!(ran.fails(3, "abort: 1 is odd").stdout, "checking 1\nlate: ERROR_DEVICE_LOST\n");
}

#[test]
fn lose_device_frees_work_and_threads_that_wait_for_a_signal_which_will_not_come() {
    let run = |value: u32| -> Ran {
        let steps = format!("with=read-only value={value} ahead=a.comp.spv close say=closed");
        Running::start(aborting().steps_command("--on-abort lose-device", &steps)).finish()
    };
    assert_eq!(run(2).ok(), "checking 2\nidle: Ok(())\nclosed\n");
    let ran = run(1).fails(3, "abort: 1 is odd");
    assert_eq!(ran.stdout, "checking 1\nidle: Err(ERROR_DEVICE_LOST)\nahead: ERROR_DEVICE_LOST\nclosed\n");
    assert!(!ran.stderr.contains("warning:"), "{ran:#?}");
}

#[test]
fn the_example_reads_the_message_in_its_own_handler() {
    let (folder, program) = (Folder::new(), example("abort_message"));
    let ran =
        folder.exec_command(&format!("--on-abort lose-device -- {}", program.display())).output().unwrap();
    let ran = Ran::from(ran).fails(3, "abort: slot 7 is past the last, 6");
    assert_eq!(ran.stdout, "handler: the device is lost\nhandler: slot 7 is past the last, 6\n");
}

#[test]
fn the_abort_extensions_are_offered_and_a_module_that_is_not_selected_still_aborts() {
    let names = ["VK_KHR_shader_abort", "VK_KHR_shader_constant_data", "VK_KHR_device_fault"];
    let steps = format!("with={} has={} value=1 compute=a.comp.spv", names.join(","), names.join(" has="));
    assert_eq!(
        aborting().exec("--shader other.comp", &steps).fails(3, "abort: 1 is odd").stdout,
        "true\n".repeat(3)
    );
}
