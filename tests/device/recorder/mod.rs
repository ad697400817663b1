//! `--follow`, `--why` and `diff`.

mod diff;
mod follow;
mod generated;
mod mutants;
mod why;

use serde_json::Value;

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
