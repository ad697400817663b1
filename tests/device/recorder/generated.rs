//! Holds `--follow` and `--why` to the model of generated shaders.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use super::{inputs, of_kind};
use crate::model::{ELEMENTS, Event, Shader, Value};
use crate::support::{Folder, json_lines, thoroughness};

fn as_event(line: &Json) -> Event {
    let fields: &[&str] = match line["event"].as_str().unwrap() {
        "value" => &["name", "value"],
        "call" => &["function", "args"],
        "return" => &["value"],
        "branch" => &["taken"],
        "iteration" => &["index"],
        _ => &[],
    };
    let words = ["line", "event"]
        .iter()
        .chain(fields)
        .map(|&key| line[key].as_str().map_or(line[key].to_string(), str::to_owned));
    words.collect::<Vec<_>>().join(" ")
}

#[test]
fn paths_and_causes_agree_with_the_model() {
    let folder = Folder::new();
    for seed in 0..3 * thoroughness() as u64 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let passes = [["given", "middle"], ["middle", "results"]].map(|buffers| Shader::new(rng, buffers));
        let given = Vec::from_iter((0..ELEMENTS).map(|index| Value {
            number: rng.u32(..1000),
            inputs: BTreeSet::from([format!("given[{index}]")]),
        }));
        let (middle, first) = passes[0].run(&given);
        let (results, second) = passes[1].run(&middle);

        let (followed, asked) = (rng.usize(..ELEMENTS), rng.usize(..ELEMENTS));
        let numbers = Vec::from_iter(given.iter().map(|value| value.number.to_string())).join(",");
        let line = format!(
            "run a.comp --groups 20 --set given={numbers} --then b.comp --groups 20 --follow {followed} --why results[{asked}] --why-depth 0 --json --validate"
        );
        let ran =
            folder.write("a.comp", &passes[0].source).write("b.comp", &passes[1].source).vkprintf(&line);
        let context = format!("seed {seed}:\n{}\n{}", passes[0].source, passes[1].source);
        assert!(!ran.stderr.contains("recorded run"), "{}", ran.stderr);
        let lines = json_lines(&ran.ok());

        for (pass, expected) in [first, second].iter().enumerate() {
            let events =
                Vec::from_iter(of_kind(&lines, "event").filter(|line| line["pass"] == pass).map(as_event));
            assert_eq!(events, expected[followed].events, "{context}");
        }
        assert_eq!(of_kind(&lines, "cause").next().unwrap()["value"], results[asked].number, "{context}");
        assert_eq!(BTreeSet::from_iter(inputs(&lines)), results[asked].inputs, "{context}");
        assert!(of_kind(&lines, "cause").all(|cause| cause.get("more").is_none()), "{context}");
    }
}
