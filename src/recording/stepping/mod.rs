//! A path as a debugger walks it: the places where it stops, the calls that are under way, and the variables there.

pub mod expression;
pub mod memory;
pub mod place;
pub mod scopes;
pub mod source_text;

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Who;
use super::path::{EventId, Path};
use crate::Location;
use crate::passes::record::program::{FunctionId, Role, SiteId, VariableId};

/// Twice an event's number is the moment before it, and one more the moment after it.
pub type Time = u32;
pub type FrameId = u32;

pub fn before(event: EventId) -> Time {
    2 * event
}

pub fn after(event: EventId) -> Time {
    2 * event + 1
}

/// How many events have happened by then.
pub fn events_by(time: Time) -> EventId {
    time.div_ceil(2)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StopKind {
    /// A line is about to run.
    Line,
    /// A line goes on: after a call, or after the later lines of its statement.
    Resumed,
    /// The invocation's last line has run, or its path is cut here.
    End,
}

#[derive(Clone, Copy)]
pub struct Stop {
    pub time: Time,
    pub kind: StopKind,
    pub frame: FrameId,
    /// That of its line.
    pub site: SiteId,
}

/// One call of a function.
#[derive(Clone, Copy)]
pub struct Frame {
    pub function: FunctionId,
    /// With the line that it is at, unless it has none.
    pub caller: Option<(FrameId, Option<SiteId>)>,
    /// From its call to past its return.
    pub first_event: EventId,
    pub end_event: EventId,
}

pub struct Trace<'a> {
    pub who: Who,
    pub path: Path<'a>,
    /// Never empty.
    pub stops: Vec<Stop>,
    pub frames: Vec<Frame>,
    /// By the site of each value that has a name and no variable.
    named_values: FxHashMap<SiteId, Vec<EventId>>,
    /// By variable: the site of the earliest line that assigns it.
    declarations: FxHashMap<VariableId, SiteId>,
    /// Its messages, aborts and discards.
    pub remarks: Vec<EventId>,
    /// The time of each stop, by its site and its context.
    times: OnceCell<FxHashMap<(SiteId, u64), Time>>,
}

/// A frame that has not returned yet.
struct OpenFrame<'a> {
    id: FrameId,
    line: Option<SiteId>,
    /// The lines that it has come to since it began, or an iteration did.
    visited: FxHashSet<&'a Location>,
}

impl<'a> Trace<'a> {
    /// None for a path that comes to no line.
    pub fn new(who: Who, path: Path<'a>) -> Option<Self> {
        let count = path.events.len() as EventId;
        let root = Frame {
            function: path.site(path.events.first().map(|_| 0)?).function,
            caller: None,
            first_event: 0,
            end_event: count,
        };
        let (stops, named_values, declarations, remarks, times) = Default::default();
        let mut trace =
            Self { who, path, stops, frames: vec![root], named_values, declarations, remarks, times };
        let mut open = vec![OpenFrame { id: 0, line: None, visited: FxHashSet::default() }];
        (0..count).for_each(|event| trace.take_in(event, &mut open));
        let last = *trace.stops.last()?;
        trace.stops.push(Stop { time: before(count), kind: StopKind::End, ..last });
        Some(trace)
    }

    fn take_in(&mut self, event: EventId, open: &mut Vec<OpenFrame<'a>>) {
        let (program, site) = (self.path.program, self.path.event(event).site);
        let top = open.last_mut().expect("the first frame has no return");
        match program.site(site).role {
            Role::Line => {
                // A call's event does not say whose it is.
                self.frames[top.id as usize].function = program.site(site).function;
                let location = &program.site(site).location;
                let is_the_same =
                    top.line.replace(site).is_some_and(|line| program.site(line).location == *location);
                let kind = if top.visited.insert(location) { StopKind::Line } else { StopKind::Resumed };
                if kind == StopKind::Line || !is_the_same {
                    self.stops.push(Stop { time: before(event), kind, frame: top.id, site });
                }
            }
            Role::Loop => top.visited.clear(),
            Role::Call => {
                let (caller, end_event) = (Some((top.id, top.line)), self.path.events.len() as EventId);
                open.push(OpenFrame {
                    id: self.frames.len() as FrameId,
                    line: None,
                    visited: FxHashSet::default(),
                });
                self.frames.push(Frame {
                    function: program.site(site).function,
                    caller,
                    first_event: event,
                    end_event,
                });
            }
            Role::Return if open.len() > 1 => {
                let ended = open.pop().expect("there are several");
                self.frames[ended.id as usize].end_event = event + 1;
                let caller = open.last().expect("there were several");
                let stop = |site: SiteId| Stop {
                    time: after(event),
                    kind: StopKind::Resumed,
                    frame: caller.id,
                    site,
                };
                self.stops.extend(caller.line.map(stop));
            }
            Role::Assignment | Role::Given if self.path.event(event).pointer.is_none() => {
                self.named_values.entry(site).or_default().push(event)
            }
            Role::Assignment => {
                let variable = self.path.pointer(event).expect("it is no named value").variable;
                let first = self.declarations.entry(variable).or_insert(site);
                *first = site.min(*first);
            }
            Role::Message | Role::Abort | Role::Discard => self.remarks.push(event),
            _ => {}
        }
    }

    pub fn frame(&self, frame: FrameId) -> &Frame {
        &self.frames[frame as usize]
    }

    pub fn location(&self, site: SiteId) -> &'a Location {
        &self.path.program.site(site).location
    }

    pub fn end(&self) -> Time {
        before(self.path.events.len() as EventId)
    }

    /// How many stops there have been by then.
    pub fn stops_by(&self, time: Time) -> usize {
        self.stops.partition_point(|stop| stop.time <= time)
    }

    /// The latest one by then, or else the first.
    pub fn stop_at(&self, time: Time) -> Stop {
        self.stops[self.stops_by(time).saturating_sub(1)]
    }

    /// How many events there had been when a frame came to the line that it is at.
    fn start_of_line(&self, frame: FrameId, time: Time) -> EventId {
        let passed = &self.stops[..self.stops_by(time)];
        let own = passed.iter().rfind(|stop| stop.frame == frame && stop.kind == StopKind::Line);
        own.map_or(0, |stop| events_by(stop.time))
    }

    /// The frames that are under way, each with its line, the innermost first. A compiler's wrapper is left out.
    pub fn stack(&self, time: Time) -> Vec<(FrameId, SiteId)> {
        let stop = self.stop_at(time);
        let frames = std::iter::successors(Some((stop.frame, Some(stop.site))), |&(frame, _)| {
            self.frame(frame).caller
        });
        frames.filter_map(|(frame, line)| Some((frame, line?))).collect()
    }

    /// Whether a frame is another, or one of its callers.
    pub fn is_around(&self, outer: FrameId, inner: FrameId) -> bool {
        let (outer, inner) = (self.frame(outer), self.frame(inner));
        outer.first_event <= inner.first_event && outer.end_event >= inner.end_event
    }

    /// Whether its last line does anything that a stop after it would show.
    pub fn has_work_at_the_end(&self) -> bool {
        let last_line = self
            .stops
            .iter()
            .rfind(|stop| stop.kind == StopKind::Line)
            .map_or(0, |stop| events_by(stop.time));
        let is_shown = |event: EventId| {
            matches!(self.path.site(event).role, Role::Assignment | Role::AtomicWrite { .. })
        };
        (last_line..self.path.events.len() as EventId).any(is_shown)
    }

    /// Where this invocation was when another was at `time`: at the latest line that both came to in the same calls and
    /// iterations.
    pub fn in_step_with(&self, other: &Trace, time: Time) -> Time {
        if time == other.end() {
            return self.end();
        }
        let times = self.times.get_or_init(|| self.lines().rev().collect());
        let passed = other.lines().rev().skip_while(|&(_, own)| own > time);
        passed.filter_map(|(identity, _)| times.get(&identity).copied()).next().unwrap_or(self.stops[0].time)
    }

    fn lines(&self) -> impl DoubleEndedIterator<Item = ((SiteId, u64), Time)> {
        let at_lines = self.stops.iter().filter(|stop| stop.kind == StopKind::Line);
        at_lines.map(|stop| ((stop.site, self.path.event(events_by(stop.time)).context), stop.time))
    }

    /// The stop at a line that is under way, or was the last there, once so many lines have been come to.
    pub fn stop_by_count(&self, location: &Location, lines_passed: u32) -> Option<Time> {
        let lines =
            (0..self.path.events.len() as EventId).filter(|&event| self.path.site(event).role == Role::Line);
        let passed = &self.stops[..self.stops_by(before(lines.take(lines_passed as usize).last()?))];
        let is_there = |stop: &&Stop| stop.kind == StopKind::Line && self.location(stop.site) == location;
        passed.iter().rfind(is_there).or(passed.last()).map(|stop| stop.time)
    }

    fn first_assignment(&self, variable: VariableId) -> Option<&'a Location> {
        self.declarations.get(&variable).map(|&site| self.location(site))
    }

    /// The latest event of a named value, among those from `since` on.
    fn latest_of(&self, site: SiteId, since: EventId, time: Time) -> Option<EventId> {
        let events = self.named_values.get(&site)?;
        let passed = &events[..events.partition_point(|&event| event < events_by(time))];
        passed.last().copied().filter(|&event| event >= since)
    }
}
