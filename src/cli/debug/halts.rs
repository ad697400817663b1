//! Every place in a thread where it halts or prints, whichever way it is going.

use rustc_hash::FxHashMap;

use super::breakpoints::{Breakpoint, Breakpoints, Rules, Target};
use super::exchange::Finding;
use super::timeline::{Position, Timeline};
use super::variables;
use crate::cli::recording::events;
use crate::passes::record::program::{Role, SiteId};
use crate::recording::Ending;
use crate::recording::path::EventId;
use crate::recording::stepping::place::Place;
use crate::recording::stepping::{StopKind, Time, Trace, after, before};

/// A place that a data breakpoint may be set on.
#[derive(Clone)]
pub struct Watched {
    pub name: String,
    pub shader: u32,
    pub place: Place,
}

#[derive(Clone)]
pub struct Exception {
    pub id: String,
    pub text: String,
    pub notes: Vec<String>,
}

#[derive(Clone)]
pub enum Reason {
    /// With the protocol's word for its kind, and what more there is to say.
    Breakpoint {
        id: u64,
        kind: &'static str,
        detail: Option<String>,
    },
    Exception(Exception),
    /// A logpoint's text. The thread goes on.
    Log(String),
}

#[derive(Clone)]
pub struct Halt {
    pub position: Position,
    pub reason: Reason,
}

/// In their order.
pub fn of_thread(
    timeline: &Timeline,
    thread: usize,
    breakpoints: &Breakpoints,
    watched: &FxHashMap<String, Watched>,
) -> Vec<Halt> {
    let (mut halts, mut hits) = (exceptions(timeline, thread, breakpoints), vec![0; breakpoints.all.len()]);
    for (invocation, trace) in timeline.all_traces(thread).take_while(|_| !breakpoints.all.is_empty()) {
        for (breakpoint, hits) in breakpoints.all.iter().zip(&mut hits) {
            let Ok(rules) = &breakpoint.rules else { continue };
            let (kind, times) = candidates(timeline, &trace, breakpoint, watched);
            for (time, detail) in times {
                let reason = judge(timeline, (&trace, time), rules, hits).map(|verdict| match verdict {
                    Verdict::Stops => Reason::Breakpoint { id: breakpoint.id, kind, detail },
                    Verdict::Fails(cause) => {
                        Reason::Breakpoint { id: breakpoint.id, kind, detail: Some(cause) }
                    }
                    Verdict::Logs(text) => Reason::Log(text),
                });
                halts.extend(reason.map(|reason| Halt { position: Position { invocation, time }, reason }));
            }
        }
    }
    halts.sort_by_key(|halt| halt.position);
    halts
}

enum Verdict {
    Stops,
    /// A condition that cannot be worked out stops, so that it never passes for false.
    Fails(String),
    Logs(String),
}

fn judge(
    timeline: &Timeline,
    (trace, time): (&Trace, Time),
    rules: &Rules,
    hits: &mut u64,
) -> Option<Verdict> {
    let view = || timeline.top_view(trace, time);
    match rules.condition.as_ref().map_or(Ok(true), |condition| view().holds(condition)) {
        Ok(true) => *hits += 1,
        Ok(false) => return None,
        Err(error) => return Some(Verdict::Fails(format!("the breakpoint's condition fails: {error}"))),
    }
    let pieces = rules.counts(*hits).then_some(&rules.log)?;
    let spell = |(text, expression): &(String, Option<_>)| {
        let value = expression
            .as_ref()
            .map(|own| view().evaluate(own).map(|value| variables::spell(&view().moment, &value)));
        text.clone()
            + &value.map(|value| value.unwrap_or_else(|error| format!("<{error}>"))).unwrap_or_default()
    };
    Some(pieces.as_ref().map_or(Verdict::Stops, |pieces| Verdict::Logs(pieces.iter().map(spell).collect())))
}

/// Its kind, and where it would stop with no condition and no hit count.
fn candidates(
    timeline: &Timeline,
    trace: &Trace,
    breakpoint: &Breakpoint,
    watched: &FxHashMap<String, Watched>,
) -> (&'static str, Vec<(Time, Option<String>)>) {
    let (program, lines) =
        (trace.path.program, trace.stops.iter().filter(|stop| stop.kind == StopKind::Line));
    match &breakpoint.target {
        Target::Line(..) => {
            let place = breakpoint.place(timeline).ok();
            let is_there = |site: SiteId| {
                let location = trace.location(site);
                place.is_some_and(|(source, line)| {
                    line == location.line && timeline.sources.find(trace.who.shader, location) == Some(source)
                })
            };
            ("breakpoint", lines.filter(|stop| is_there(stop.site)).map(|stop| (stop.time, None)).collect())
        }
        Target::Function(name) => {
            let mut seen = vec![false; trace.frames.len()];
            let firsts = lines.filter(|stop| !std::mem::replace(&mut seen[stop.frame as usize], true));
            let own = firsts
                .filter(|stop| program.functions[trace.frame(stop.frame).function as usize].name == *name);
            ("function breakpoint", own.map(|stop| (stop.time, None)).collect())
        }
        Target::Data(id) => {
            let own = watched.get(id).filter(|own| own.shader == trace.who.shader);
            ("data breakpoint", own.map(|own| changes(timeline, trace, own)).unwrap_or_default())
        }
    }
}

/// A thread stops just after an assignment, on its line. After a call's, that is at the function's first line.
fn changes(
    timeline: &Timeline,
    trace: &Trace,
    Watched { name, place, .. }: &Watched,
) -> Vec<(Time, Option<String>)> {
    let stop_after = |event: EventId| match trace.path.site(event).role {
        Role::Call | Role::Parameter | Role::Given => {
            trace.stops[trace.stops_by(after(event)).min(trace.stops.len() - 1)].time
        }
        _ => after(event).max(trace.stops[0].time),
    };
    let events = timeline.moment(trace, 0).changes_of(*place);
    let mut all = Vec::from_iter(
        events.into_iter().map(|event| (stop_after(event), Some(format!("`{name}` has changed")))),
    );
    all.dedup_by_key(|(time, _)| *time);
    all
}

pub fn exceptions(timeline: &Timeline, thread: usize, breakpoints: &Breakpoints) -> Vec<Halt> {
    let (own, mut halts) = (&timeline.threads[thread], Vec::new());
    let findings = timeline
        .run
        .facts
        .findings
        .iter()
        .filter(|one| breakpoints.stops_at_findings && one.thread == own.key);
    halts.extend(findings.filter_map(|finding| of_finding(timeline, thread, finding)));
    if timeline.header().ending == Ending::Finished
        && !timeline.header().is_cut_short
        && timeline.run.facts.aborter.is_none()
    {
        return halts;
    }
    // An abort or a hang ends a run in its last pass.
    let last = own.invocations.last().map(|who| who.dispatch());
    let of_the_last =
        (0..own.invocations.len()).filter(|&index| Some(own.invocations[index].dispatch()) == last);
    for (invocation, trace) in timeline.traces(thread, of_the_last) {
        let found = abort_of(timeline, &trace)
            .filter(|_| breakpoints.stops_at_aborts)
            .or_else(|| cut_of(timeline, &trace));
        halts.extend(found.map(|(time, exception)| Halt {
            position: Position { invocation, time },
            reason: Reason::Exception(exception),
        }));
    }
    halts
}

/// A race or a barrier is found with no count of lines, so that stops where its line is first come to.
fn of_finding(timeline: &Timeline, thread: usize, finding: &Finding) -> Option<Halt> {
    let (header, location) = (timeline.header(), finding.location.as_ref()?);
    let invocations = timeline.threads[thread].invocations.iter().enumerate();
    let of_its_pass =
        invocations.filter(|(_, who)| (who.step, header.shader(**who).pass) == (finding.step, finding.pass));
    let there = |trace: &Trace| {
        Vec::from_iter(
            trace
                .stops
                .iter()
                .filter(|stop| stop.kind == StopKind::Line && trace.location(stop.site) == location)
                .map(|stop| stop.time),
        )
    };
    let traces = Vec::from_iter(
        timeline
            .traces(thread, of_its_pass.map(|(index, _)| index))
            .filter(|(_, trace)| !there(trace).is_empty()),
    );
    let (invocation, trace) = traces.first()?;
    let (times, mut notes) = (there(trace), finding.notes.clone());
    let exact = finding.lines_passed.and_then(|lines| trace.stop_by_count(location, lines));
    if traces.len() > 1 {
        notes.push(format!(
            "{} of the pixel's fragments come to this line, and this is the first",
            traces.len()
        ));
    } else if exact.is_none() && times.len() > 1 {
        notes.push(format!("the thread comes to this line {} times, and this is the first", times.len()));
    }
    let exception = Exception { id: finding.check.clone(), text: finding.text.clone(), notes };
    Some(Halt {
        position: Position { invocation: *invocation, time: exact.unwrap_or(times[0]) },
        reason: Reason::Exception(exception),
    })
}

fn abort_of(timeline: &Timeline, trace: &Trace) -> Option<(Time, Exception)> {
    let path = &trace.path;
    let (&abort, earlier) =
        trace.remarks.split_last().filter(|(last, _)| path.site(**last).role == Role::Abort)?;
    let message =
        earlier.last().filter(|&&event| path.site(event).role == Role::Message && path.site(event).is_hidden);
    let text = message
        .map(|&event| events::message_text(path, event, timeline.run.facts.vector_separator.as_deref()));
    let text = text
        .map(|text| text.trim_end().to_owned())
        .filter(|text| !text.is_empty())
        .unwrap_or("the shader aborted".to_owned());
    Some((before(abort), Exception { id: "abort".to_owned(), text, notes: Vec::new() }))
}

/// A thread always stops where its path ends early, since that is not where it would have.
pub fn cut_of(timeline: &Timeline, trace: &Trace) -> Option<(Time, Exception)> {
    let header = timeline.header();
    let (id, text) = match header.ending {
        _ if trace.path.is_whole => return None,
        Ending::Stopped if !header.is_cut_short => {
            ("unfinished", "the run was ended here, by its timeout or by a crash")
        }
        Ending::Stopped => ("unfinished", "the run did not end, and its recording goes no further"),
        Ending::Aborted if !header.is_cut_short => {
            ("abort", "another invocation's abort has stopped this one")
        }
        _ => ("cut", "the recording goes no further, since it is past its limit"),
    };
    Some((trace.end(), Exception { id: id.to_owned(), text: text.to_owned(), notes: Vec::new() }))
}
