//! Changes each statement of the kernels in `shaders/` in small ways. Where that changes a result with no race, `diff`
//! must name the changed line, or the first value that it changes.

use serde_json::Value;

use super::of_kind;
use crate::mutants::{EDITS, INITIALIZERS, KERNELS, with_numbers};
use crate::support::{Folder, json_lines, project, thoroughness};

const ARITHMETIC: [(&str, &str); 12] = [
    (" + ", " - "),
    (" - ", " + "),
    (" += ", " -= "),
    (" += ", " = "),
    (" * ", " + "),
    (" / ", " * "),
    (" == ", " != "),
    ("max(", "min("),
    ("exp(", "exp2("),
    ("0u", "1u"),
    ("1u", "2u"),
    ("0.0", "1.0"),
];
/// At the usual thoroughness, one in so many is tried.
const SAMPLED: usize = 32;

/// Each with the number of its changed line. It is moved down by a comment, which is no difference.
fn mutants(source: &str) -> Vec<(usize, String)> {
    let (mut all, code) = (Vec::new(), source.find(") {").unwrap());
    for (old, new) in
        EDITS.into_iter().chain(ARITHMETIC).chain(INITIALIZERS.map(|initializer| (initializer, ";")))
    {
        for (at, _) in source.match_indices(old).filter(|&(at, _)| at > code) {
            let (before, after) = (&source[..at], &source[at + old.len()..]);
            // These would give a loop no end.
            let line = before.rsplit('\n').next().unwrap();
            let is_in_a_step = line.contains("for (")
                && line.matches(';').count() == 2
                && line.matches('(').count() > line.matches(')').count();
            if !is_in_a_step && !line.ends_with("uint reach = ") {
                all.push((
                    before.lines().count(),
                    format!("{before}{new}{after}").replacen('\n', "\n// Moved.\n", 1),
                ));
            }
        }
    }
    all
}

/// Whether it is the read of a variable that the changed line declares with no value.
fn is_the_first_read(found: &Value, changed: &str) -> bool {
    let name = found["name"].as_str().unwrap();
    changed.ends_with(&format!(" {name};"))
        && found["notes"][0] == format!("`{name}` is read before anything has written it")
}

#[test]
fn diff_names_the_changed_statement() {
    let (folder, mut random, mut turn) = (Folder::new(), fastrand::Rng::with_seed(14), 0..);
    let (mut tried, mut named, mut wrong) = (0, 0, Vec::new());
    for kernel in KERNELS {
        let source = std::fs::read_to_string(project(&format!("shaders/{}.comp", kernel.name))).unwrap();
        let flags = with_numbers(kernel.flags.split(" --dump").next().unwrap(), &mut random);
        folder.write("a.comp", &source);
        for (line, mutant) in
            mutants(&source).into_iter().filter(|_| turn.next().unwrap() % SAMPLED < thoroughness())
        {
            tried += 1;
            // An index past shared memory may crash a driver, or reach another array as a race would.
            let checked = folder
                .write("b.comp", &mutant)
                .vkprintf(&format!("run b.comp {flags} --sanitize=race,barrier,bounds"));
            let is_shared = |name: &str| {
                source.lines().any(|line| line.starts_with("shared") && line.contains(&format!(" {name}[")))
            };
            let overruns_shared = checked
                .stderr
                .lines()
                .filter(|line| line.starts_with("error[bounds]"))
                .any(|line| line.split(['`', '[']).any(is_shared));
            if !matches!(checked.code, Some(0 | 1))
                || overruns_shared
                || ["[race]", "[barrier]"].iter().any(|check| checked.stderr.contains(check))
            {
                continue;
            }
            let ran = folder.vkprintf(&format!(
                "diff a.comp {flags} --against b.comp --rtol 1e-5 --json --compile-timeout 900"
            ));
            let lines = json_lines(&ran.stdout);
            let is_named = of_kind(&lines, "difference").any(|found| {
                found["a"]["line"] == line
                    || found["b"]["line"] == line + 1
                    || is_the_first_read(found, mutant.lines().nth(line).unwrap())
            });
            match ran.code {
                Some(0) => {}
                Some(1) if is_named => named += 1,
                _ => wrong.push(format!(
                    "{}:{line}: {}\n{}{}",
                    kernel.name,
                    mutant.lines().nth(line).unwrap(),
                    ran.stdout,
                    ran.stderr
                )),
            }
        }
    }
    println!(
        "of {tried} mutants, {} change a result with no race, and {named} are named",
        named + wrong.len()
    );
    assert!(wrong.is_empty() && named > 0, "{}", wrong.join("\n"));
}
