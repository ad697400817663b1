//! The breakpoints that the editor has set. They outlast a restart.

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;
use serde_json::{Value, json};

use super::sources::{SourceId, SourceName};
use super::timeline::Timeline;
use super::wire::Client;
use crate::recording::stepping::expression::{self, Expression};

pub const FINDINGS: &str = "findings";
pub const ABORTS: &str = "aborts";

/// One of any kind, as a request has it.
#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Asked {
    pub line: Option<u32>,
    pub name: Option<String>,
    pub data_id: Option<String>,
    condition: Option<String>,
    hit_condition: Option<String>,
    log_message: Option<String>,
}

#[derive(Clone, PartialEq)]
pub enum Target {
    Line(SourceName, u32),
    Function(String),
    /// By the id of something watched.
    Data(String),
}

pub struct Breakpoint {
    pub id: u64,
    pub target: Target,
    /// The error says why it was not understood.
    pub rules: Result<Rules, String>,
}

pub struct Rules {
    pub condition: Option<Expression>,
    hits: HitTest,
    /// A logpoint prints these in turn, and does not stop.
    pub log: Option<Vec<(String, Option<Expression>)>>,
}

/// Hits count from 1, from the thread's start, and only where the condition holds.
#[derive(Clone, Copy)]
enum HitTest {
    Between(u64, u64),
    Every(u64),
}

pub struct Breakpoints {
    pub all: Vec<Breakpoint>,
    pub stops_at_findings: bool,
    pub stops_at_aborts: bool,
    last_id: u64,
}

impl Default for Breakpoints {
    fn default() -> Self {
        Self { all: Vec::new(), stops_at_findings: true, stops_at_aborts: true, last_id: 0 }
    }
}

impl Breakpoints {
    /// Puts new ones in the place of those that pass a test, and gives them.
    pub fn replace(
        &mut self,
        is_replaced: impl Fn(&Target) -> bool,
        new: Vec<(Target, Asked)>,
    ) -> &[Breakpoint] {
        self.all.retain(|one| !is_replaced(&one.target));
        let first = self.all.len();
        for (target, asked) in new {
            self.last_id += 1;
            self.all.push(Breakpoint {
                id: self.last_id,
                target,
                rules: Rules::of(&asked).map_err(|error| format!("{error:#}")),
            });
        }
        &self.all[first..]
    }
}

impl Asked {
    pub fn at_line(line: u32) -> Self {
        Self { line: Some(line), ..Self::default() }
    }
}

impl Rules {
    fn of(asked: &Asked) -> Result<Self> {
        let given = |text: &'_ Option<String>| text.clone().filter(|text| !text.trim().is_empty());
        Ok(Self {
            condition: given(&asked.condition)
                .map(|text| expression::parse(&text))
                .transpose()
                .context("the condition")?,
            hits: given(&asked.hit_condition).map_or(Ok(HitTest::Every(1)), |text| HitTest::parse(&text))?,
            log: given(&asked.log_message)
                .map(|text| log_pieces(&text))
                .transpose()
                .context("the message")?,
        })
    }

    pub fn counts(&self, hit: u64) -> bool {
        match self.hits {
            HitTest::Between(first, last) => (first..=last).contains(&hit),
            HitTest::Every(period) => hit.is_multiple_of(period),
        }
    }
}

impl HitTest {
    fn parse(text: &str) -> Result<Self> {
        let wrong = || anyhow!("the hit count `{text}` is none of N, >N, >=N, <N, <=N and %N");
        let (operator, digits) =
            text.split_at(text.find(|letter: char| letter.is_ascii_digit()).ok_or_else(wrong)?);
        let number: u64 = digits.trim().parse().map_err(|_| wrong())?;
        Ok(match operator.trim() {
            "" | "=" | "==" => Self::Between(number, number),
            ">" => Self::Between(number.saturating_add(1), u64::MAX),
            ">=" => Self::Between(number, u64::MAX),
            "<" => Self::Between(0, number.saturating_sub(1)),
            "<=" => Self::Between(0, number),
            "%" if number > 0 => Self::Every(number),
            _ => return Err(wrong()),
        })
    }
}

/// Each text, with the expression in braces that follows it.
fn log_pieces(mut text: &str) -> Result<Vec<(String, Option<Expression>)>> {
    let mut pieces = Vec::new();
    while let Some((before, rest)) = text.split_once('{') {
        let (inside, after) = rest.split_once('}').context("a `{` has no `}`")?;
        pieces.push((before.to_owned(), Some(expression::parse(inside)?)));
        text = after;
    }
    pieces.push((text.to_owned(), None));
    Ok(pieces)
}

impl Breakpoint {
    /// The line with code that one of a line stands at.
    pub fn place(&self, timeline: &Timeline) -> Result<(SourceId, u32), &'static str> {
        let Target::Line(name, line) = &self.target else { return Err("it is at no line") };
        let source =
            timeline.sources.named(name).ok_or("the run has no code from this file, as it now is")?;
        Ok((source, timeline.sources.line_with_code(source, *line).ok_or("the shader has no code here")?))
    }

    /// `timeline` is None before the launch. `is_watched` tests the id of a data breakpoint.
    pub fn describe(
        &self,
        timeline: Option<&Timeline>,
        is_watched: impl Fn(&str) -> bool,
        client: &Client,
    ) -> Value {
        let mut described = json!({"id": self.id, "verified": true});
        if let Target::Line(_, line) = self.target {
            described["line"] = client.shown_line(line).into();
        }
        let fault = match (&self.rules, timeline, &self.target) {
            (Err(fault), ..) => Some(fault.as_str()),
            (_, None, _) => Some("the shader has not been launched yet"),
            (_, Some(timeline), Target::Line(..)) => self
                .place(timeline)
                .map(|(source, line)| {
                    (described["source"], described["line"]) =
                        (timeline.sources.describe(source), client.shown_line(line).into())
                })
                .err(),
            (_, Some(timeline), Target::Function(name)) => {
                let mut functions =
                    timeline.header().shaders.iter().flat_map(|shader| &shader.program.functions);
                functions
                    .all(|function| function.name != *name)
                    .then_some("the shader calls no function of that name")
            }
            (_, _, Target::Data(id)) => (!is_watched(id)).then_some("it is of a variable of another run"),
        };
        if let Some(fault) = fault {
            (described["verified"], described["message"]) = (false.into(), fault.into());
        }
        described
    }
}
