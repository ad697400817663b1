//! Prints what the checks found, as diagnostics or as JSON Lines.

use serde::Serialize;

use super::messages::{StepAndPassFields, spell_step_and_pass};
use super::report::{self, Colour};
use crate::diagnostic::counted;
use crate::ir::Stage;
use crate::passes::sanitize::allow;
use crate::run::{Check, Finding};
use crate::{Diagnostic, Location};

pub const FOR_LINES: &str = "compile the shader with debug information, such as -g, to see its line";
const MOST_CALLERS: usize = 3;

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
    #[serde(skip_serializing_if = "Option::is_none")]
    reached: Option<ReachedFields<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    function: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    callers: Vec<LineFields<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<&'a str>,
    allow: &'a str,
}

#[derive(Serialize)]
struct ReachedFields<'a> {
    what: &'a str,
    file: Option<&'a str>,
    line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    instruction: Option<&'a str>,
}

#[derive(Serialize)]
struct LineFields<'a> {
    file: &'a str,
    line: u32,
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

fn fields<'a>(finding: &'a Finding, rule: &'a str) -> FindingLine<'a> {
    let other = finding.other.as_ref();
    FindingLine {
        kind: "finding",
        check: finding.check.name(),
        text: &finding.text,
        stage: finding.stage.map(Stage::name),
        step_and_pass: StepAndPassFields::new(finding.step, finding.pass),
        access: AccessFields::new(&finding.location, finding.invocation, &finding.spot.instruction),
        count: finding.count,
        other: other
            .map(|other| AccessFields::new(&other.location, other.invocation, &other.spot.instruction)),
        reached: finding.reached.as_ref().map(|reached| {
            let AccessFields { file, line, instruction, .. } =
                AccessFields::new(&reached.location, finding.invocation, &reached.spot.instruction);
            ReachedFields { what: reached.what, file, line, instruction }
        }),
        function: finding.function.as_deref(),
        callers: finding.callers.iter().map(|at| LineFields { file: &at.file, line: at.line }).collect(),
        note: finding.note.as_deref(),
        help: finding.help.as_deref(),
        allow: rule,
    }
}

/// `rule` is the one that would allow it.
pub fn json_line(finding: &Finding, rule: &str) -> String {
    crate::json::line(&fields(finding, rule))
}

pub fn rule_in_a_run(finding: &Finding) -> String {
    allow::rule_for(finding.check, &finding.spot, None)
}

pub fn how_to_allow(rule: &str) -> String {
    let is_plain = rule.chars().all(|one| one.is_alphanumeric() || "%+-./:_".contains(one));
    let quoted = shlex::try_quote(rule).ok().filter(|_| !is_plain).unwrap_or(rule.into());
    format!("if it is meant, add --allow {quoted}")
}

pub fn lacks_a_line(finding: &Finding) -> bool {
    finding.spot.instruction.is_some()
}

pub fn level(finding: &Finding) -> String {
    format!("error[{}]", finding.check)
}

pub fn report(finding: &Finding) {
    let (diagnostic, notes) = describe(finding, "");
    let mut helps = Vec::from_iter(lacks_a_line(finding).then(|| FOR_LINES.to_owned()));
    helps.push(how_to_allow(&rule_in_a_run(finding)));
    report::with_more_help(&level(finding), Colour::Red, &diagnostic, &notes, &helps);
}

/// With its notes.
pub fn describe(finding: &Finding, after_count: &str) -> (Diagnostic, Vec<String>) {
    let FindingLine { stage, access, other, .. } = fields(finding, "");
    let id = |[x, y, z]: [u32; 3]| format!("invocation ({x},{y},{z})");
    let stage = stage.map(|stage| format!(" of a {stage} shader")).unwrap_or_default();
    let times = counted(finding.count, if finding.check == Check::Barrier { "workgroup" } else { "time" });

    let mut notes = Vec::from_iter(access.instruction.map(|instruction| format!("at {instruction}")));
    let step_and_pass = spell_step_and_pass(", ", finding.step, finding.pass);
    notes.push(format!("in {}{stage}{step_and_pass}; {times}{after_count}", id(access.invocation)));
    notes.extend(
        other.map(|other| format!("the other access is at {}, in {}", other.place(), id(other.invocation))),
    );
    notes.extend(
        finding.reached.iter().map(|one| format!("it reaches {} at {}", one.what, one.spot.describe())),
    );
    notes.extend(describe_helper(finding).into_iter().chain(finding.note.clone()));
    (
        Diagnostic {
            help: finding.help.clone(),
            ..Diagnostic::new(&finding.text).at(finding.location.clone())
        },
        notes,
    )
}

/// An instruction's description already has its function.
fn describe_helper(finding: &Finding) -> Option<String> {
    let function = finding.function.as_ref().filter(|_| !lacks_a_line(finding))?;
    let callers =
        Vec::from_iter(finding.callers.iter().take(MOST_CALLERS).map(Location::to_string)).join(" or ");
    Some(match finding.callers.len() {
        0 => format!("in `{function}`"),
        1..=MOST_CALLERS => format!("in `{function}`, called at {callers}"),
        _ => format!("in `{function}`, called at {callers} or elsewhere"),
    })
}
