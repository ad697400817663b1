//! The JUnit report.

use std::io::{self, Write};

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{Report, Verdict};

/// XML cannot hold control characters or non-characters, so they are spelled out rather than lost.
fn as_text(text: &str) -> String {
    let is_barred =
        |c: char| (c.is_control() && !matches!(c, '\n' | '\t')) || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.chars().map(|c| if is_barred(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

pub fn write_junit(reports: &[Report], device: &str, driver: &str, out: impl Write) -> io::Result<()> {
    let mut suite = TestSuite::new("vkprintf");
    suite
        .add_properties([("device", device), ("driver", driver)])
        .set_time(reports.iter().map(|report| report.time).sum());
    for Report { test, verdict, time } in reports {
        let (mut status, detail) = match verdict {
            Verdict::Passed | Verdict::Blessed(_) => (TestCaseStatus::success(), None),
            Verdict::Skipped(reason) => (TestCaseStatus::skipped(), Some(reason)),
            Verdict::Failed(why) => (TestCaseStatus::non_success(NonSuccessKind::Failure), Some(why)),
        };
        if let Some(detail) = detail {
            status
                .set_message(as_text(detail.lines().next().unwrap_or_default()))
                .set_description(as_text(detail));
        }
        let mut case = TestCase::new(as_text(&test.name()), status);
        case.set_classname(as_text(test.file.name.rsplit_once('/').map_or("vkprintf", |(folder, _)| folder)))
            .set_time(*time);
        suite.add_test_case(case);
    }
    let mut report = quick_junit::Report::new("vkprintf");
    report.add_test_suite(suite);
    report.serialize(out).map_err(io::Error::other)
}
