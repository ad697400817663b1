//! Answers each request, but for those that start a run or end the server.

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Server;
use super::breakpoints::{ABORTS, Asked, Breakpoint, Breakpoints, FINDINGS, Target};
use super::motion::Motion;
use super::session::Session;
use super::sources::SourceName;
use super::wire::{Client, Request};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct InitializeArguments {
    lines_start_at1: Option<bool>,
    columns_start_at1: Option<bool>,
    path_format: Option<String>,
}

#[derive(Deserialize)]
struct BreakpointArguments {
    source: Option<SourceName>,
    breakpoints: Option<Vec<Asked>>,
    lines: Option<Vec<u32>>,
}

#[derive(Deserialize)]
struct ExceptionArguments {
    filters: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ThreadArguments {
    thread_id: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SourceArguments {
    source: Option<SourceName>,
    source_reference: Option<u32>,
}

pub fn not_launched() -> anyhow::Error {
    anyhow!("no shader has been launched")
}

fn capabilities() -> Value {
    let filter = |name: &str, label: &str| json!({"filter": name, "label": label, "default": true});
    json!({
        "supportsConfigurationDoneRequest": true,
        "supportsConditionalBreakpoints": true,
        "supportsHitConditionalBreakpoints": true,
        "supportsFunctionBreakpoints": true,
        "supportsDataBreakpoints": true,
        "supportsLogPoints": true,
        "supportsStepBack": true,
        "supportsEvaluateForHovers": true,
        "supportsExceptionInfoRequest": true,
        "supportsRestartRequest": true,
        "supportsTerminateRequest": true,
        "exceptionBreakpointFilters": [filter(FINDINGS, "Findings of --sanitize"), filter(ABORTS, "Aborts")],
    })
}

fn describe(breakpoint: &Breakpoint, session: Option<&Session>, client: &Client) -> Value {
    let is_watched = |id: &str| session.is_some_and(|session| session.watched.contains_key(id));
    breakpoint.describe(session.map(|session| &session.timeline), is_watched, client)
}

impl Server {
    pub(super) fn handle(&mut self, request: &Request, mut session: Option<&mut Session>) -> Result<Value> {
        match request.command.as_str() {
            "initialize" => self.initialize(request.arguments()?),
            "setBreakpoints"
            | "setFunctionBreakpoints"
            | "setDataBreakpoints"
            | "setExceptionBreakpoints" => {
                session.iter_mut().for_each(|session| session.forget_halts());
                self.set_breakpoints(request, session.as_deref())
            }
            "configurationDone" => {
                self.is_configured = true;
                session.into_iter().for_each(|session| self.start_if_ready(session));
                Ok(Value::Null)
            }
            "threads" => Ok(session.map_or(json!({"threads": []}), |session| session.threads())),
            "terminate" => {
                session.into_iter().for_each(Session::abandon);
                self.client.queue("terminated", json!({}));
                Ok(Value::Null)
            }
            "attach" => bail!(
                "a shader cannot be attached to; capture it with `vkprintf exec --capture`, and launch that"
            ),
            _ => self.handle_in_a_run(request, session.ok_or_else(not_launched)),
        }
    }

    fn handle_in_a_run(&mut self, request: &Request, session: Result<&mut Session>) -> Result<Value> {
        let thread_of = |session: &Session| session.thread(request.arguments::<ThreadArguments>()?.thread_id);
        if let Some(motion) = Motion::of_command(&request.command) {
            let session = session?;
            session.go(motion, thread_of(session)?, &self.breakpoints, &mut self.client)?;
            return Ok(if motion == Motion::Continue {
                json!({"allThreadsContinued": true})
            } else {
                Value::Null
            });
        }
        match request.command.as_str() {
            "stackTrace" => session?.stack_trace(request.arguments()?, &self.client),
            "scopes" => session?.scopes(request.arguments()?),
            "variables" => session?.variables(request.arguments()?),
            "evaluate" => session?.evaluate(request.arguments()?),
            "dataBreakpointInfo" => session?.data_breakpoint_info(request.arguments()?),
            "exceptionInfo" => session.and_then(|session| session.exception_info(thread_of(session)?)),
            // A recording is never running.
            "pause" => session.and_then(|session| thread_of(session)).map(|_| Value::Null),
            "source" => source(session?, request.arguments()?),
            other => bail!("vkprintf does not know the request `{other}`"),
        }
    }

    fn initialize(&mut self, arguments: InitializeArguments) -> Result<Value> {
        ensure!(
            arguments.path_format.is_none_or(|format| format == "path"),
            "only the `pathFormat` `path` is known"
        );
        self.client.first_line = arguments.lines_start_at1.unwrap_or(true).into();
        self.client.first_column = arguments.columns_start_at1.unwrap_or(true).into();
        self.client.queue("initialized", json!({}));
        Ok(capabilities())
    }

    /// Tells what a new run has printed, and where the breakpoints are in it.
    pub(super) fn greet(&mut self, session: &mut Session) -> Value {
        if !session.timeline.run.text.is_empty() {
            self.client.tell("stderr", &session.timeline.run.text);
        }
        for breakpoint in &self.breakpoints.all {
            let described = describe(breakpoint, Some(session), &self.client);
            self.client.queue("breakpoint", json!({"reason": "changed", "breakpoint": described}));
        }
        self.start_if_ready(session);
        Value::Null
    }

    fn start_if_ready(&mut self, session: &mut Session) {
        let Some(arguments) = self.arguments.as_ref().filter(|_| self.is_configured && session.is_waiting())
        else {
            return;
        };
        match arguments.no_debug.unwrap_or(false) {
            true => session.end(&mut self.client),
            false => {
                session.start(arguments.stop_on_entry.unwrap_or(false), &self.breakpoints, &mut self.client)
            }
        }
    }

    fn set_breakpoints(&mut self, request: &Request, session: Option<&Session>) -> Result<Value> {
        let Self { breakpoints, client, .. } = self;
        if request.command == "setExceptionBreakpoints" {
            return set_exception_filters(breakpoints, request.arguments()?);
        }
        let BreakpointArguments { source, breakpoints: asked, lines } = request.arguments()?;
        let asked = asked.unwrap_or_else(|| lines.into_iter().flatten().map(Asked::at_line).collect());
        let source = source.map(|source| source.essence());
        let target_of = |asked: &Asked| match request.command.as_str() {
            "setBreakpoints" => Ok(Target::Line(
                source.clone().context("`source` is missing")?,
                client.own_line(asked.line.context("a `line` is missing")?),
            )),
            "setFunctionBreakpoints" => {
                Ok(Target::Function(asked.name.as_ref().context("a `name` is missing")?.trim().to_owned()))
            }
            _ => asked.data_id.clone().map(Target::Data).context("a `dataId` is missing"),
        };
        let new = asked.into_iter().map(|asked| Ok((target_of(&asked)?, asked))).collect::<Result<_>>()?;
        let is_replaced = |target: &Target| match target {
            Target::Line(own, _) => request.command == "setBreakpoints" && Some(own) == source.as_ref(),
            Target::Function(_) => request.command == "setFunctionBreakpoints",
            Target::Data(_) => request.command == "setDataBreakpoints",
        };
        let set = breakpoints.replace(is_replaced, new).iter();
        Ok(
            json!({"breakpoints": Vec::from_iter(set.map(|breakpoint| describe(breakpoint, session, client)))}),
        )
    }
}

fn set_exception_filters(
    breakpoints: &mut Breakpoints,
    ExceptionArguments { filters }: ExceptionArguments,
) -> Result<Value> {
    let has = |name: &str| filters.iter().any(|own| own == name);
    (breakpoints.stops_at_findings, breakpoints.stops_at_aborts) = (has(FINDINGS), has(ABORTS));
    let described = filters.iter().map(|name| json!({"verified": name == FINDINGS || name == ABORTS}));
    Ok(json!({"breakpoints": Vec::from_iter(described)}))
}

fn source(session: &Session, SourceArguments { source, source_reference }: SourceArguments) -> Result<Value> {
    let sources = &session.timeline.sources;
    let names = source.into_iter().chain([SourceName { path: None, source_reference }]);
    let text = names.filter_map(|name| sources.text(sources.named(&name)?)).next();
    Ok(json!({"content": text.context("the run has no such source")?}))
}
