//! Alone in its process, so that the memory it measures is its own.
#![cfg(target_os = "linux")]

use vkprintf::frontend::compile_file;
use vkprintf::run::{Device, Job, RunOptions};

fn resident_kib() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    status.split_once("VmRSS:").unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
}

#[test]
fn one_device_runs_a_thousand_dispatches_in_flat_memory() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/suite/overflow/regrow_restores_set_values.comp");
    let job =
        Job::new(&compile_file(path, &Default::default()).unwrap().spirv, &RunOptions::default()).unwrap();
    let mut device = Device::open(None).unwrap();
    let mut resident_after = |runs: u32| {
        (0..runs).for_each(|_| assert_eq!(device.run(&job).unwrap().log().messages().len(), 3));
        resident_kib()
    };
    let (warm, later) = (resident_after(100), resident_after(900));
    println!("{warm} KiB after 100 dispatches, {later} KiB after 1,000");
    assert!(later < warm + 4096, "{warm} KiB grew to {later} KiB");
}
