//! Prints what the checks found, as diagnostics or as JSON Lines.

use serde::Serialize;

use super::messages::{StepAndPassFields, spell_step_and_pass};
use super::report::{self, Colour};
use crate::diagnostic::counted;
use crate::ir::Stage;
use crate::run::{Check, Finding};
use crate::{Diagnostic, Location};

#[derive(Serialize)]
struct FindingLine<'a> {
    kind: &'static str,
    check: &'static str,
    text: &'a str,
    #[serde(flatten)]
    step_and_pass: StepAndPassFields,
    #[serde(skip_serializing_if = "Option::is_none")]
    stage: Option<&'static str>,
    #[serde(flatten)]
    access: AccessFields<'a>,
    count: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    other: Option<AccessFields<'a>>,
}

#[derive(Serialize)]
struct AccessFields<'a> {
    file: Option<&'a str>,
    line: Option<u32>,
    invocation: [u32; 3],
    #[serde(skip_serializing_if = "Option::is_none")]
    instruction: Option<&'a str>,
}

impl<'a> AccessFields<'a> {
    fn new(location: &'a Option<Location>, invocation: [u32; 3], instruction: &'a Option<String>) -> Self {
        Self {
            file: location.as_ref().map(|at| at.file.as_str()),
            line: location.as_ref().map(|at| at.line).filter(|&line| line != 0),
            invocation,
            instruction: instruction.as_deref(),
        }
    }

    fn place(&self) -> String {
        match (self.file.zip(self.line), self.instruction) {
            (Some((file, line)), _) => format!("{file}:{line}"),
            (None, instruction) => instruction.unwrap_or("an unknown place").to_owned(),
        }
    }
}

fn fields(finding: &Finding) -> FindingLine<'_> {
    let other = finding.other.as_ref();
    FindingLine {
        kind: "finding",
        check: finding.check.name(),
        text: &finding.text,
        stage: finding.stage.map(Stage::name),
        step_and_pass: StepAndPassFields::new(finding.step, finding.pass),
        access: AccessFields::new(&finding.location, finding.invocation, &finding.instruction),
        count: finding.count,
        other: other.map(|other| AccessFields::new(&other.location, other.invocation, &other.instruction)),
    }
}

pub fn json_line(finding: &Finding) -> String {
    crate::json::line(&fields(finding))
}

pub fn level(finding: &Finding) -> String {
    format!("error[{}]", finding.check)
}

pub fn report(finding: &Finding) {
    let (diagnostic, notes) = describe(finding, "");
    report::diagnostic(&level(finding), Colour::Red, &diagnostic, &notes);
}

/// With its notes.
pub fn describe(finding: &Finding, after_count: &str) -> (Diagnostic, Vec<String>) {
    let FindingLine { stage, access, other, .. } = fields(finding);
    let id = |[x, y, z]: [u32; 3]| format!("invocation ({x},{y},{z})");
    let stage = stage.map(|stage| format!(" of a {stage} shader")).unwrap_or_default();
    let times = counted(finding.count, if finding.check == Check::Barrier { "workgroup" } else { "time" });

    let mut notes = Vec::from_iter(access.instruction.map(|instruction| format!("at {instruction}")));
    let step_and_pass = spell_step_and_pass(", ", finding.step, finding.pass);
    notes.push(format!("in {}{stage}{step_and_pass}; {times}{after_count}", id(access.invocation)));
    notes.extend(
        other.map(|other| format!("the other access is at {}, in {}", other.place(), id(other.invocation))),
    );
    let mut diagnostic = Diagnostic::new(&finding.text).at(finding.location.clone());
    if access.line.is_none() {
        diagnostic =
            diagnostic.help("compile the shader with debug information, such as -g, to see its line");
    }
    (diagnostic, notes)
}
