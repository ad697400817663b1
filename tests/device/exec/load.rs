//! Many messages: each is printed once or counted, in flat memory.

use crate::support::Folder;
use crate::support::exec::{Running, counting};
use crate::support::processes::wait_until;

/// 1,000 submissions of 2,000 messages each, three in flight.
const TWO_MILLION: &str = "stream=a.comp.spv,40,1000";
const PER_SUBMISSION: usize = 2000;

fn flooding() -> Folder {
    let folder = Folder::new();
    let body = r#"uint id = gl_GlobalInvocationID.x;
        if (id % 3u == 0u) debugPrintfEXT("%u\n", value * 2000u + id); else debugPrintfEXT("%u %u\n", value * 2000u + id, value);"#;
    folder.spirv("a.comp", &format!("layout(local_size_x = 50) in; void main() {{ {body} }}"));
    folder
}

/// The number of lines, each of which must be whole, and none of which may come twice.
fn count_distinct(text: &str) -> usize {
    let mut is_seen = vec![false; 1000 * PER_SUBMISSION];
    for line in text.lines() {
        let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
        let number: usize = first.parse().unwrap_or_else(|_| panic!("{line}"));
        let (value, id) = (number / PER_SUBMISSION, number % PER_SUBMISSION);
        assert_eq!(rest.parse().ok(), (id % 3 != 0).then_some(value), "{line}");
        assert!(!std::mem::replace(&mut is_seen[number], true), "{line} came twice");
    }
    text.lines().count()
}

#[test]
fn two_million_messages_all_arrive_once() {
    assert_eq!(count_distinct(&flooding().exec("", TWO_MILLION).ok()), 2_000_000);
}

#[test]
fn a_ring_of_4_kib_prints_or_counts_each() {
    let ran = flooding().exec("--buffer-size 4096", TWO_MILLION).fails(5, "its ring is full");
    let printed = count_distinct(&ran.stdout);
    let told =
        ran.stderr.split_once("error: dropped ").unwrap().1.split(' ').next().unwrap().replace(',', "");
    assert_eq!((printed + told.parse::<usize>().unwrap(), printed > 1000), (2_000_000, true));
}

fn is_asleep(process: i32) -> bool {
    let threads = std::fs::read_dir(format!("/proc/{process}/task")).unwrap();
    let mut states = threads.filter_map(|one| std::fs::read_to_string(one.ok()?.path().join("status")).ok());
    states.all(|status| status.contains("State:\tS"))
}

#[test]
fn a_slow_reader_holds_the_program_back_and_loses_nothing() {
    // The ring holds four submissions, and the pipe about as many.
    let folder = flooding();
    let running = Running::start(folder.steps_command("--buffer-size 128KiB", "stream=a.comp.spv,40,100"));
    running.wait_until_its_output_is_full();
    // A program that was not held back would stay busy until it had overrun the ring.
    let program = running.program();
    wait_until(|| is_asleep(program));
    assert_eq!(count_distinct(&running.finish().ok()), 200_000);
}

#[test]
fn a_reader_that_goes_away_lets_the_program_run_on() {
    let folder = flooding();
    let Running { child, stdout, _watchdog } =
        Running::start(folder.steps_command("", "stream=a.comp.spv,40,100 exit=9"));
    drop(stdout);
    assert_eq!(child.wait_with_output().unwrap().status.code(), Some(9));
}

#[test]
fn messages_come_before_what_the_program_prints_after_its_wait() {
    let steps: String = (0..20).map(|turn| format!("value={turn} compute=a.comp.spv say=after ")).collect();
    let expected: String = (0..20).map(|turn| format!("{turn}: 1\nafter\n")).collect();
    assert_eq!(counting().exec("--at 1", &steps).ok(), expected);
}

fn resident_kib(process: i32) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    line.trim().trim_end_matches(" kB").parse().unwrap()
}

#[test]
fn memory_stays_flat_over_messages_modules_and_devices() {
    let folder = flooding();
    // Kept, the messages of the later rounds would take 22 MB, and their rings 10 MB.
    let round = "stream=a.comp.spv,40,75 close ";
    let steps = format!("{} say=warm pause {} say=done pause", round.repeat(2), round.repeat(10));
    let mut running = Running::start(folder.steps_command("--buffer-size 1MiB --output /dev/null", &steps));
    let mut measure = |mark: &str| {
        assert_eq!(running.next_lines(1), [mark]);
        let parent = resident_kib(running.child.id() as i32);
        let maps = std::fs::read_to_string(format!("/proc/{}/maps", running.program())).unwrap();
        assert!(!maps.contains("vkprintf-ring"), "a ring has outlived its device");
        running.resume();
        parent
    };
    let (warm, done) = (measure("warm"), measure("done"));
    assert!(done < warm + 6 * 1024, "{warm} KiB grew to {done}");
    running.finish().ok();
}
