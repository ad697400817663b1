//! The report that a device's owner can send: the device, its driver and every result, as one JSON file.

use std::io::{self, Write};

use serde::Serialize;

use super::{Report, Verdict};
use crate::run::DeviceInfo;

const VERSION: u32 = 1;

#[derive(Serialize)]
struct File<'a> {
    version: u32,
    vkprintf: &'static str,
    system: &'static str,
    architecture: &'static str,
    /// None if none could be opened, or no test was fit to run.
    device: Option<Device<'a>>,
    #[serde(flatten)]
    run: &'a RunFacts<'a>,
    passed: usize,
    failed: usize,
    skipped: usize,
    results: Vec<TestResult<'a>>,
}

/// What was asked of the run.
#[derive(Serialize)]
pub struct RunFacts<'a> {
    pub built_in: bool,
    pub filter: Option<&'a str>,
    pub validated: bool,
    /// Why no device could be opened.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Serialize)]
struct Device<'a> {
    name: &'a str,
    kind: &'a str,
    driver: &'a str,
    vulkan: String,
    vendor_id: u32,
    device_id: u32,
    subgroup_size: u32,
}

#[derive(Serialize)]
struct TestResult<'a> {
    name: String,
    result: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    seconds: f64,
}

impl<'a> Device<'a> {
    fn new(info: &'a DeviceInfo) -> Self {
        let (major, minor) = info.vulkan_version;
        Self {
            name: &info.name,
            kind: info.kind,
            driver: &info.driver,
            vulkan: format!("{major}.{minor}"),
            vendor_id: info.vendor_id,
            device_id: info.device_id,
            subgroup_size: info.subgroup_size,
        }
    }
}

impl<'a> TestResult<'a> {
    fn new(Report { test, verdict, time }: &'a Report) -> Self {
        let (result, reason) = match verdict {
            Verdict::Passed | Verdict::Blessed(_) => ("passed", None),
            Verdict::Failed(why) => ("failed", Some(why.as_str())),
            Verdict::Skipped(why) => ("skipped", Some(why.as_str())),
        };
        Self { name: test.name(), result, reason, seconds: time.as_millis() as f64 / 1000.0 }
    }
}

pub fn write_json_report(
    reports: &[Report],
    device: Option<&DeviceInfo>,
    run: &RunFacts,
    mut out: impl Write,
) -> io::Result<()> {
    let results: Vec<TestResult> = reports.iter().map(TestResult::new).collect();
    let count = |result: &str| results.iter().filter(|one| one.result == result).count();
    let file = File {
        version: VERSION,
        vkprintf: env!("CARGO_PKG_VERSION"),
        system: std::env::consts::OS,
        architecture: std::env::consts::ARCH,
        device: device.map(Device::new),
        run,
        passed: count("passed"),
        failed: count("failed"),
        skipped: count("skipped"),
        results,
    };
    out.write_all(crate::json::pretty(&file).as_bytes())
}
