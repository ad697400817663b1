//! What `diff` has found, as text or as JSON Lines.

use std::fmt::Write;

use serde::Serialize;

use crate::cli::messages::Summary;
use crate::cli::recording::{InvocationFields, spell_invocation};
use crate::cli::{Exit, report};
use crate::diagnostic::counted;
use crate::json;
use crate::recording::difference::{Difference, Statement};
use crate::recording::shown::Shown;
use crate::recording::{Ending, Header};
use crate::run::Plan;
use crate::run::record::results::Mismatch;

const SIDES: [&str; 2] = ["a", "b"];

pub struct Report {
    labels: [String; 2],
    pub endings: [Ending; 2],
    aborts: [Option<String>; 2],
    /// The names of the results that only one side has.
    pub uncompared: [Vec<String>; 2],
    pub mismatch: Option<Mismatch>,
    /// With its invocation in words and as fields.
    difference: Option<(Difference, String, InvocationFields)>,
}

#[derive(Serialize)]
struct DifferenceLine<'a> {
    kind: &'static str,
    name: &'a str,
    #[serde(flatten)]
    whose: &'a InvocationFields,
    a: Option<SideFields<'a>>,
    b: Option<SideFields<'a>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    branch: bool,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [String],
}

#[derive(Serialize)]
struct SideFields<'a> {
    file: &'a str,
    line: u32,
    value: &'a Shown,
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    operand: Option<&'a Shown>,
    operands: Vec<Operand<'a>>,
}

#[derive(Serialize)]
struct Operand<'a> {
    name: &'a str,
    value: &'a Shown,
}

impl Report {
    pub fn new(labels: [String; 2], headers: [&Header; 2]) -> Self {
        let (endings, aborts) = (headers.map(|own| own.ending), headers.map(|own| own.abort.clone()));
        Self { labels, endings, aborts, uncompared: Default::default(), mismatch: None, difference: None }
    }

    pub fn set_difference(&mut self, mut difference: Difference, headers: [&Header; 2]) {
        let invocations = Vec::from_iter(
            headers.into_iter().zip(difference.invocations).filter_map(|(header, who)| Some((header, who?))),
        );
        let spelled = Vec::from_iter(invocations.iter().map(|&(header, who)| spell_invocation(header, who)));
        difference.notes.extend(
            spelled
                .get(1)
                .filter(|second| **second != spelled[0])
                .map(|second| format!("b's is in {second}")),
        );
        self.difference =
            Some((difference, spelled[0].clone(), InvocationFields::of(invocations[0].0, invocations[0].1)));
    }

    /// A sentence for each side that has such results.
    fn spell_uncompared(&self) -> impl Iterator<Item = String> {
        let sides = SIDES.iter().zip(&self.uncompared).filter(|(_, names)| !names.is_empty());
        sides.map(|(side, names)| {
            format!("only {side} has `{}`, so that was not compared", names.join("`, `"))
        })
    }

    /// Runs that both abort may have left their results incomplete, so they are not said to agree.
    pub fn exit(&self) -> Exit {
        match self.endings {
            endings if endings.contains(&Ending::Stopped) => Exit::Died,
            [Ending::Aborted, Ending::Aborted] => Exit::Aborted,
            [first, second] if first != second || self.mismatch.is_some() => Exit::Failed,
            _ => Exit::Done,
        }
    }

    pub fn spell(&self, plan: &Plan, as_json: bool, device: &str) -> String {
        let mismatch = self.mismatch.as_ref().map(|mismatch| {
            let ([own, other], name) =
                (mismatch.values.map(Shown::Number), mismatch.first.name(&plan.0.store));
            let count = format!("{} of {}", mismatch.different, counted(mismatch.compared, "value"));
            (mismatch, format!("the results differ: `{name}` is {own} in a and {other} in b ({count})"), name)
        });
        if !as_json {
            let text = self.text(mismatch.map(|(_, text, _)| text));
            return report::safe_for(&text, &std::io::stdout()).into_owned();
        }
        let mut lines = String::from_iter(mismatch.map(|(Mismatch { different, compared, .. }, text, name)| {
            json::line(&serde_json::json!({"kind": "mismatch", "name": name, "different": different, "compared": compared, "text": text}))
        }));
        lines.extend(self.spell_uncompared().map(|text| {
            json::line(&serde_json::json!({"kind": "unchecked", "check": "diff", "text": text}))
        }));
        lines.extend(self.difference.iter().map(|(difference, _, whose)| json_line(difference, whose)));
        let status = match self.endings {
            endings if endings.contains(&Ending::Stopped) => "timeout",
            endings if endings.contains(&Ending::Aborted) => "aborted",
            _ => "ok",
        };
        lines + &Summary::new(status, None, Some(device), self.exit()).line()
    }

    fn text(&self, mismatch: Option<String>) -> String {
        let mut text = String::new();
        for (side, name) in SIDES.iter().enumerate() {
            let ending = match self.endings[side] {
                Ending::Finished => String::new(),
                Ending::Aborted => {
                    format!(", which aborted {}", self.aborts[side].as_deref().unwrap_or("with no message"))
                }
                Ending::Stopped => {
                    ", which did not end and so has no results; `run --follow` shows how far it gets"
                        .to_owned()
                }
            };
            _ = writeln!(text, "{name}: {}{ending}", self.labels[side]);
        }
        self.spell_uncompared().for_each(|line| _ = writeln!(text, "{line}"));
        let others = if self.spell_uncompared().next().is_some() { "other " } else { "" };
        let agreement = (self.exit() == Exit::Done).then(|| format!("the {others}results agree"));
        mismatch.or(agreement).into_iter().for_each(|line| _ = writeln!(text, "{line}"));
        let Some((difference, invocation, _)) = &self.difference else { return text };
        _ = writeln!(text, "first difference: `{}`, in {invocation}", name_of(difference));
        let place = |statement: &Statement| statement.location.to_string();
        let width =
            difference.sides.iter().flatten().map(|own| place(own).chars().count()).max().unwrap_or(0);
        for (side, statement) in SIDES.iter().zip(&difference.sides) {
            let Some(statement @ Statement { name, value, operand, operands, .. }) = statement else {
                _ = writeln!(text, "  {side}  has no such statement, or does not come to it");
                continue;
            };
            let operand =
                operand.as_ref().map(|own| format!(", by an atomic with {own}")).unwrap_or_default();
            _ = writeln!(
                text,
                "  {side}  {:width$}  {name}{} {value}{operand}",
                place(statement),
                if difference.is_a_branch { ":" } else { " =" }
            );
            if !operands.is_empty() {
                let each = Vec::from_iter(
                    operands.iter().map(|(name, value)| format!("{name} = {}", value.enclosed())),
                );
                _ = writeln!(text, "     {:width$}  from {}", "", each.join(", "));
            }
        }
        difference.notes.iter().for_each(|note| _ = writeln!(text, "  note: {note}"));
        text
    }
}

fn name_of(difference: &Difference) -> &str {
    difference.sides.iter().flatten().next().map_or("", |statement| &statement.name)
}

fn json_line(difference: &Difference, whose: &InvocationFields) -> String {
    let [a, b] = difference.sides.each_ref().map(|side| {
        side.as_ref().map(|Statement { name, location, value, operand, operands }| SideFields {
            file: &location.file,
            line: location.line,
            value,
            name,
            operand: operand.as_ref(),
            operands: operands.iter().map(|(name, value)| Operand { name, value }).collect(),
        })
    });
    json::line(&DifferenceLine {
        kind: "difference",
        name: name_of(difference),
        whose,
        a,
        b,
        branch: difference.is_a_branch,
        notes: &difference.notes,
    })
}
