//! The requests that look at a stopped run: stacks, scopes, variables and expressions.

use std::ops::Range;
use std::rc::Rc;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::exchange::{CellKey, Query};
use super::halts::Watched;
use super::session::Session;
use super::timeline::Position;
use super::variables::{self, MOST_ELEMENTS_LISTED, Part};
use super::wire::Client;
use crate::passes::record::program::SiteId;
use crate::recording::stepping::expression::{self, Value};
use crate::recording::stepping::place::{Content, Holder, Moment, Place};
use crate::recording::stepping::scopes::{Scope, View};
use crate::recording::stepping::{FrameId, Trace};

/// Of what `why` may be asked about at once.
const MOST_SCALARS_ASKED: u32 = 64;

/// A frame of a thread, where that now is.
#[derive(Clone, Copy)]
pub struct FrameHandle {
    thread: usize,
    position: Position,
    frame: (FrameId, SiteId),
}

#[derive(Clone)]
pub enum Handle {
    Frame(FrameHandle),
    Scope(FrameHandle, Scope),
    /// With the expression that gives the place.
    Parts {
        frame: FrameHandle,
        path: String,
        place: Place,
        indices: Range<u64>,
    },
}

/// The numbers that the editor knows things by until the run moves on. None is given twice.
#[derive(Default)]
pub struct Handles {
    spent: u64,
    live: Vec<Handle>,
}

impl Handles {
    fn add(&mut self, handle: Handle) -> u64 {
        self.live.push(handle);
        self.spent + self.live.len() as u64
    }

    fn get(&self, number: u64) -> Option<Handle> {
        self.live.get(number.checked_sub(self.spent + 1)? as usize).cloned()
    }

    pub fn forget(&mut self) {
        self.spent += std::mem::take(&mut self.live).len() as u64;
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StackArguments {
    thread_id: u64,
    start_frame: Option<usize>,
    levels: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ScopesArguments {
    frame_id: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct VariablesArguments {
    variables_reference: u64,
    filter: Option<String>,
    start: Option<u64>,
    count: Option<u64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EvaluateArguments {
    expression: String,
    frame_id: Option<u64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DataArguments {
    name: String,
    variables_reference: Option<u64>,
    frame_id: Option<u64>,
}

impl<'a> Session<'a> {
    fn trace_of(&self, frame: FrameHandle) -> Rc<Trace<'a>> {
        self.timeline.trace(frame.thread, frame.position.invocation).expect("a position is in a trace")
    }

    /// Gives `look` what a frame sees, and the handles to add to.
    fn with_view<T>(&mut self, frame: FrameHandle, look: impl FnOnce(View, &mut Handles) -> T) -> T {
        let trace = self.trace_of(frame);
        look(self.timeline.view(&trace, frame.position.time, frame.frame), &mut self.handles)
    }

    fn frames(&self, thread: usize) -> Result<Vec<FrameHandle>> {
        let position = self.position_of(thread)?;
        let trace = self.timeline.trace(thread, position.invocation).expect("a position is in a trace");
        Ok(trace
            .stack(position.time)
            .into_iter()
            .map(|frame| FrameHandle { thread, position, frame })
            .collect())
    }

    /// With no number, the innermost frame of the thread that has stopped.
    fn frame(&self, number: Option<u64>) -> Result<FrameHandle> {
        match number.map(|number| self.handles.get(number)) {
            None => Ok(self.frames(self.leader)?[0]),
            Some(Some(Handle::Frame(frame))) => Ok(frame),
            Some(_) => bail!("no frame has that id; each stop has ids of its own"),
        }
    }

    pub fn stack_trace(&mut self, arguments: StackArguments, client: &Client) -> Result<Json> {
        let (frames, mut described) = (self.frames(self.thread(arguments.thread_id)?)?, Vec::new());
        let levels = arguments.levels.filter(|&levels| levels > 0).unwrap_or(usize::MAX);
        for (index, &frame) in frames.iter().enumerate().skip(arguments.start_frame.unwrap_or(0)).take(levels)
        {
            let (trace, (id, line)) = (self.trace_of(frame), frame.frame);
            let mut name = trace.path.program.functions[trace.frame(id).function as usize].name.clone();
            let of_invocation = self.timeline.spell_invocation(frame.thread, frame.position.invocation);
            if index + 1 == frames.len() && !of_invocation.is_empty() {
                name += &format!(" ({of_invocation})");
            }
            let (location, id) = (trace.location(line), self.handles.add(Handle::Frame(frame)));
            let mut own = json!({"id": id, "name": name, "line": client.shown_line(location.line), "column": client.first_column});
            if let Some(source) = self.timeline.sources.find(trace.who.shader, location) {
                own["source"] = self.timeline.sources.describe(source);
            }
            described.push(own);
        }
        Ok(json!({"stackFrames": described, "totalFrames": frames.len()}))
    }

    pub fn scopes(&mut self, arguments: ScopesArguments) -> Result<Json> {
        let frame = self.frame(Some(arguments.frame_id))?;
        let scopes: Vec<Json> = self.with_view(frame, |view, handles| {
            let describe = |scope: Scope| {
                let (reference, is_memory) = (handles.add(Handle::Scope(frame, scope)), matches!(scope, Scope::Shared | Scope::Buffers));
                let mut own = json!({"name": format!("{scope:?}"), "variablesReference": reference, "expensive": is_memory});
                if scope == Scope::Locals {
                    own["presentationHint"] = "locals".into();
                }
                own
            };
            Scope::ALL.into_iter().filter(|&scope| scope == Scope::Locals || !view.names(scope).is_empty()).map(describe).collect()
        });
        Ok(json!({"scopes": scopes}))
    }

    fn container(&self, reference: u64) -> Result<(FrameHandle, Handle)> {
        match self.handles.get(reference) {
            Some(handle @ (Handle::Scope(frame, _) | Handle::Parts { frame, .. })) => Ok((frame, handle)),
            _ => bail!("no variable has that reference; each stop has references of its own"),
        }
    }

    pub fn variables(&mut self, arguments: VariablesArguments) -> Result<Json> {
        let (frame, handle) = self.container(arguments.variables_reference)?;
        let (start, count) = (arguments.start.unwrap_or(0), arguments.count.filter(|&count| count > 0));
        let page = |all: Range<u64>| {
            let first = all.start.saturating_add(start).min(all.end);
            first..count.map_or(all.end, |count| first.saturating_add(count).min(all.end))
        };
        let described: Vec<Json> = self.with_view(frame, |view, handles| {
            let is_indexed = matches!(&handle, Handle::Parts { place, .. } if variables::is_indexed(view.moment.program(), *place));
            let is_wanted = arguments.filter.as_deref().is_none_or(|filter| (filter == "indexed") == is_indexed);
            let parts = match &handle {
                _ if !is_wanted => Vec::new(),
                Handle::Parts { path, place, indices, .. } => {
                    let indices = page(indices.clone());
                    if indices.end - indices.start > MOST_ELEMENTS_LISTED * count.map_or(1, |_| MOST_ELEMENTS_LISTED / 16) {
                        return variables::groups(indices).into_iter().map(|indices| group(handles, frame, (path, *place), indices)).collect();
                    }
                    variables::parts(&view.moment, path, *place, indices)
                }
                _ => {
                    let all = members(view, &handle);
                    let Range { start, end } = page(0..all.len() as u64);
                    all.into_iter().take(end as usize).skip(start as usize).collect()
                }
            };
            let describe_part = |Part { label, path, place }| {
                let mut own = describe(&view.moment, handles, frame, (&path, &Value::Place(place)), "value");
                (own["name"], own["evaluateName"]) = (Json::String(label), Json::String(path));
                own
            };
            parts.into_iter().map(describe_part).collect()
        });
        Ok(json!({"variables": described}))
    }

    pub fn evaluate(&mut self, arguments: EvaluateArguments) -> Result<Json> {
        let (frame, text) = (self.frame(arguments.frame_id)?, arguments.expression.trim());
        if let Some(name) = text
            .strip_prefix("why ")
            .map(str::trim)
            .filter(|name| expression::parse(name).is_ok() || expression::parse(text).is_err())
        {
            return Ok(json!({"result": self.why(frame, name)?, "variablesReference": 0}));
        }
        self.with_view(frame, |view, handles| {
            Ok(describe(&view.moment, handles, frame, (text, &value_of(view, text)?), "result"))
        })
    }

    fn why(&mut self, frame: FrameHandle, name: &str) -> Result<String> {
        let trace = self.trace_of(frame);
        let view = self.timeline.view(&trace, frame.position.time, frame.frame);
        let value = value_of(view, name)?;
        let places = match &value {
            Value::Place(place) if (1..=MOST_SCALARS_ASKED).contains(&view.moment.scalars(*place).end) => {
                vec![*place]
            }
            Value::Swizzle(places) => places.clone(),
            _ => bail!("`why` takes a variable, or an element or a member of a large one"),
        };
        let (shown, mut cells, mut is_known) = (variables::spell(&view.moment, &value), Vec::new(), false);
        for (place, number) in
            places.iter().flat_map(|&place| view.moment.scalars(place).map(move |number| (place, number)))
        {
            if let Content::Bits(_, own) = view.moment.content(place, number) {
                is_known = true;
                cells.extend(own);
            }
        }
        match places[0].holder {
            _ if !is_known => bail!("`{name}` has no value here"),
            Holder::Memory { .. } if cells.is_empty() => {
                return Ok(format!(
                    "{name} = {shown}  as this pass started; ask again once the thread has read it, to go further back"
                ));
            }
            _ if cells.is_empty() => return Ok(format!("{name} = {shown}  a constant")),
            _ => {}
        }
        let key = |(who, cell): (crate::recording::Who, u32)| {
            let index = self.timeline.inquiry.namesakes(who).iter().position(|&other| other == who)?;
            let bits = if who == trace.who {
                trace.path.cell(cell).bits
            } else {
                self.timeline.inquiry.replay(who)?.cell(cell).bits
            };
            Some(CellKey { step: who.step, shader: who.shader, number: who.number, index, cell, bits })
        };
        let cells = cells.into_iter().filter_map(key).collect();
        Ok(self.timeline.link.ask(&Query::Why { name: name.to_owned(), value: shown, cells })?.value)
    }

    pub fn data_breakpoint_info(&mut self, arguments: DataArguments) -> Result<Json> {
        let container = arguments
            .variables_reference
            .filter(|&reference| reference > 0)
            .map(|own| self.container(own))
            .transpose()?;
        let frame =
            container.as_ref().map_or_else(|| self.frame(arguments.frame_id), |(frame, _)| Ok(*frame))?;
        let (shader, name) = (self.trace_of(frame).who.shader, &arguments.name);
        let found = self.with_view(frame, |view, _| {
            let path = match container {
                Some((_, Handle::Parts { path, .. })) if name.starts_with('[') => format!("{path}{name}"),
                Some((_, Handle::Parts { path, .. })) => format!("{path}.{name}"),
                _ => name.clone(),
            };
            match value_of(view, &path)? {
                Value::Place(Place { holder: Holder::Memory { descriptor: None, .. }, .. }) => {
                    bail!("name one of its buffers")
                }
                Value::Place(place) => Ok(Watched { name: path, shader, place }),
                _ => bail!("only a variable, an element or a member can be watched"),
            }
        });
        Ok(match found {
            Ok(watched) => {
                let description = watched.name.clone();
                json!({"dataId": self.watch(watched), "description": description, "accessTypes": ["write"], "canPersist": false})
            }
            Err(error) => json!({"dataId": null, "description": super::spell(&error)}),
        })
    }
}

/// A compiler may give a variable a name that is no expression, so the text is first taken as one.
fn value_of(view: View, text: &str) -> Result<Value> {
    match view.look_up(text) {
        Some(place) => Ok(Value::Place(place)),
        None => {
            Ok(view.evaluate(&expression::parse(text).with_context(|| format!("cannot read `{text}`"))?)?)
        }
    }
}

fn members(view: View, scope: &Handle) -> Vec<Part> {
    let Handle::Scope(_, scope) = scope else { return Vec::new() };
    view.names(*scope)
        .into_iter()
        .map(|named| Part { label: named.name.clone(), path: named.name, place: named.place })
        .collect()
}

fn group(
    handles: &mut Handles,
    frame: FrameHandle,
    (path, place): (&str, Place),
    indices: Range<u64>,
) -> Json {
    let name = format!("[{}..{}]", indices.start, indices.end);
    let reference = handles.add(Handle::Parts { frame, path: path.to_owned(), place, indices });
    json!({"name": name, "value": "", "variablesReference": reference})
}

/// The value's text goes in the field `field`.
fn describe(
    moment: &Moment,
    handles: &mut Handles,
    frame: FrameHandle,
    (path, value): (&str, &Value),
    field: &str,
) -> Json {
    let mut described = json!({field: variables::spell(moment, value), "variablesReference": 0});
    let &Value::Place(place) = value else { return described };
    described["type"] = variables::spell_type(moment.program(), place.ty).into();
    let place = moment.target(place).unwrap_or(place);
    let length = moment.length(place);
    if length > 0 {
        let kind = if variables::is_indexed(moment.program(), place) {
            "indexedVariables"
        } else {
            "namedVariables"
        };
        described[kind] = length.min(i32::MAX as u64).into();
        described["variablesReference"] =
            handles.add(Handle::Parts { frame, path: path.to_owned(), place, indices: 0..length }).into();
    }
    described
}
