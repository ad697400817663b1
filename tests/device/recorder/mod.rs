//! `--follow`, `--why` and `diff`.

mod diff;
mod follow;
mod generated;
mod model;
mod mutants;
mod why;

use serde_json::Value;

/// A multiple of the usual number of seeds and mutants. At 32 every mutant is tried.
fn thoroughness() -> usize {
    std::env::var("VKPRINTF_TEST_THOROUGHNESS").map_or(1, |text| text.parse().unwrap())
}

fn of_kind<'a>(lines: &'a [Value], kind: &'a str) -> impl Iterator<Item = &'a Value> {
    lines.iter().filter(move |line| line["kind"] == kind)
}

/// The names of the causes that are inputs, sorted.
fn inputs(lines: &[Value]) -> Vec<String> {
    let mut names = Vec::from_iter(
        of_kind(lines, "cause")
            .filter(|cause| cause["input"] == true)
            .map(|cause| cause["name"].as_str().unwrap().to_owned()),
    );
    names.sort();
    names
}
