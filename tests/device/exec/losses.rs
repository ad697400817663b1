//! Programs that cut the layer off, or never reach it. Their messages print, or the run tells the cause.

use super::shell::bash;
use crate::support::exec::{BUFFER, Running, assert_last_words, counting, program, with_faults};
use crate::support::faults::{COPIED, add_faults};
use crate::support::{Folder, Ran, with_enough_time};

const RUN: &str = "compute=a.comp.spv";
/// vkprintf looks at each process ten times a second. One that it misses raises no alarm either.
const LINGER: &str = "sleep=300";
const UNREACHED: &str = "warning: `test_program` used Vulkan without the layer";

/// `vkprintf exec` of a script, in which `$P` is the test program.
fn script(folder: &Folder, lines: &str) -> Ran {
    folder.write("script", format!("P=\"$PROGRAM minor=3\"\n{lines}"));
    bash(folder, "$VKPRINTF exec --at 0 -- sh script")
}

#[test]
fn exec_child_unreached_by_one_search_path_is_reached_by_the_other() {
    let lines = format!(
        "$P {RUN}; env -u XDG_CONFIG_DIRS $P value=1 {RUN}; XDG_DATA_DIRS=/usr/share $P value=2 {RUN}"
    );
    assert_eq!(script(&counting(), &lines).ok(), "0: 0\n1: 0\n2: 0\n");
}

#[test]
fn a_child_that_never_reaches_the_layer_is_named_though_another_did() {
    for child in [
        "env -u VKPRINTF_SOCKET $P",
        "env -u XDG_CONFIG_DIRS -u XDG_DATA_DIRS $P",
        "$P extensions unset=VKPRINTF_SOCKET",
    ] {
        let lines = format!("$P {RUN}; {child} value=1 {RUN}");
        let run = |seconds: f64| script(&counting(), &format!("{lines} sleep={:.0}", 1000.0 * seconds));
        let ran = with_enough_time(run, |ran| ran.stderr.contains(UNREACHED));
        assert_eq!(ran.fails(0, UNREACHED).stdout, "0: 0\n");
    }
}

#[test]
fn a_child_that_has_no_messages_to_lose_raises_no_alarm() {
    let lines = format!(
        "env -i sleep 0.3 & $P extensions {LINGER} & VKPRINTF_DISABLE=1 $P open {LINGER} &
        $P unset=VKPRINTF_SOCKET instance {LINGER} & $P {RUN} fork {LINGER} </dev/null; wait"
    );
    let ran = script(&counting(), &lines);
    assert!(!ran.stderr.contains("without the layer"), "{ran:#?}");
    assert_eq!(ran.ok(), "0: 0\n");
}

#[test]
fn a_child_that_outlives_the_run_fails_it_only_if_it_holds_an_instance() {
    let check = |(steps, code): (&str, i32)| {
        let (folder, program) = (counting(), program());
        let child = format!("{} minor=3 {steps} say=up pause", program.display());
        folder.write("script", format!("mkfifo said; exec 3<&0; {child} <&3 >said & read line <said"));
        let mut running = Running::start(folder.exec_command("-- sh script"));
        // The child lives until its input is closed, which `wait` would do.
        let input = running.child.stdin.take();
        running.child.wait().unwrap();
        drop(input);
        running.finish().fails(code, "the program left 1 of its children running");
    };
    // The second has had a device, whose ring must not be waited for.
    let cases = [("extensions", 0), ("open exec", 0), ("instance", 5)];
    // All at once, since vkprintf gives each child some time to open a device.
    std::thread::scope(|scope| cases.into_iter().for_each(|case| _ = scope.spawn(move || check(case))));
}

#[test]
fn a_child_that_is_left_behind_is_waited_for_while_its_driver_opens_a_device() {
    let folder = counting();
    let mut command = folder.exec_command(&format!("--at 0 -- sh -c '$PROGRAM minor=3 {RUN} &'"));
    add_faults(&mut command, &folder, "slow-open=3000");
    assert_eq!(Ran::from(command.output().unwrap()).ok(), "0: 0\n");
}

#[test]
fn exec_closed_descriptors_are_left_to_the_program_and_its_messages_print_in_order() {
    for faults in ["", COPIED] {
        let folder = counting();
        let steps = format!("{RUN} reopen=own value=1 {RUN} say=between append=a");
        assert_eq!(with_faults(&folder, faults, "--at 0", &steps).ok(), "0: 0\n1: 0\nbetween\n");
        with_faults(&folder, faults, "", "open reopen=own close append=b").ok();
        assert_eq!(folder.read("own"), b"ab");
    }
}

#[test]
fn a_ring_is_read_on_though_its_program_never_connects_again() {
    let folder = Folder::new();
    let source = r#"void main() { debugPrintfEXT("late\n"); atomicAdd(words[0], 1u); }"#;
    folder.spirv("a.comp", &format!("{BUFFER}\n{source}"));
    let ran = folder.exec("", "open reopen=own sleep=100 start=a.comp.spv until=0 raise=9");
    assert_last_words(&ran.fails(137, "SIGKILL"), "late\n");
}

#[test]
fn exec_no_ring_exits_with_5_and_the_true_cause() {
    // Only vkprintf runs out.
    let program = format!("ulimit -S -n 1000; $PROGRAM minor=3 {}{RUN}", "open ".repeat(12));
    let ran = bash(&counting(), &format!("ulimit -S -n 24; $VKPRINTF exec -- bash -c '{program}'"));
    assert!(!ran.fails(5, "Too many open files").stderr.contains("--buffer-size"));
}

#[test]
fn a_loss_is_told_even_when_vkprintf_cannot_be_reached() {
    let folder = counting();
    let steps = format!("{RUN} pause reopen=own value=1 {RUN}");
    let mut command = folder.steps_command("--at 0", &steps);
    command.env_remove("VK_INSTANCE_LAYERS");
    let mut running = Running::start(command);
    assert_eq!(running.next_lines(1), ["0: 0"]);
    std::fs::remove_dir_all(folder.path("tmp")).unwrap();
    running.resume();
    running.finish().fails(5, "will print nothing: the program cannot reach vkprintf");
}

#[test]
fn a_program_that_replaces_itself_prints_in_both_lives() {
    let ran = counting().exec("--at 0", &format!("{RUN} exec minor=3 value=1 {RUN}"));
    assert_eq!(ran.ok(), "0: 0\n1: 0\n");
}

#[test]
fn a_copied_ring_fails_the_run_only_if_the_program_is_cut_off_with_work_in_flight() {
    let ending = |steps: &str| with_faults(&counting(), COPIED, "--at 0", steps);
    assert_eq!(ending(&format!("{RUN} exit=0")).ok(), "0: 0\n");
    ending("open exec").ok();
    assert_eq!(ending(&format!("{RUN} {RUN} exec")).ok(), "0: 0\n0: 0\n");
    assert!(!ending(&format!("{RUN} raise=9")).fails(137, "SIGKILL").stderr.contains("missing"));
    ending("start=a.comp.spv exec").fails(5, "after the program's last wait may be missing");
}

#[test]
fn a_traced_range_that_passes_the_end_is_not_said_to_match_nothing() {
    let folder = Folder::new();
    folder.spirv("a.comp", "shared float a[4]; void main() { a[gl_LocalInvocationIndex] = 1.0; }");
    for pattern in ["a[0..8]", "a[7]"] {
        folder.exec(&format!("--trace {pattern}"), RUN).fails(0, "past the end").fails(0, "length is 4");
    }
}
