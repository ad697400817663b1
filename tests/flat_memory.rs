//! Alone in its process, so that the memory it measures is its own.
#![cfg(target_os = "linux")]

#[path = "support/places.rs"]
mod places;

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use vkprintf::frontend::compile_file;
use vkprintf::run::{Device, Job, RunOptions};

fn kib_of(process: &str, field: &str) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    status.split_once(field).map_or(0, |(_, rest)| rest.split_whitespace().next().unwrap().parse().unwrap())
}

#[test]
fn one_device_runs_a_thousand_dispatches_in_flat_memory() {
    let path = places::project("shaders/suite/overflow/regrow_restores_set_values.comp");
    let job =
        Job::new(&compile_file(path, &Default::default()).unwrap().spirv, &RunOptions::default()).unwrap();
    let mut device = Device::open(None).unwrap();
    let mut resident_after = |runs: u32| {
        (0..runs).for_each(|_| assert_eq!(device.run(&job).unwrap().log().messages().len(), 3));
        kib_of("self", "VmRSS:")
    };
    let (warm, later) = (resident_after(100), resident_after(900));
    println!("{warm} KiB after 100 dispatches, {later} KiB after 1,000");
    assert!(later < warm + 4096, "{warm} KiB grew to {later} KiB");
}

/// The most that a run of the binary holds at once, in KiB, and the last line that it prints.
fn peak_of_a_run(flags: &str) -> (u64, String) {
    let shader = places::project("shaders/suite/steps/order.comp");
    let mut command = Command::new(places::binary());
    let mut child =
        command.arg("run").arg(shader).args(flags.split(' ')).stdout(Stdio::piped()).spawn().unwrap();
    let (mut peak, mut last) = (0, String::new());
    for (number, line) in BufReader::new(child.stdout.take().unwrap()).lines().enumerate() {
        // Once it has ended, it has no such line.
        peak = if number % 4096 == 0 { peak.max(kib_of(&child.id().to_string(), "VmHWM:")) } else { peak };
        last = line.unwrap();
    }
    assert!(child.wait().unwrap().success());
    (peak, last)
}

#[test]
fn the_messages_of_many_steps_are_not_kept() {
    // A first run fills the driver's cache. The last one's messages take 40 MB. A GPU pins its whole log,
    // so all have one size.
    let [_, (few, _), (many, last)] = [1000, 1000, 40000]
        .map(|steps| peak_of_a_run(&format!("--groups 64 --steps {steps} --buffer-size 16MiB")));
    assert_eq!(last, "63 has 2560000");
    assert!(few > 0 && many < few + 24 * 1024, "{few} KiB grew to {many} KiB");
}
